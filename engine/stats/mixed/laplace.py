"""Laplace's approximation f = -l + s'b/2 + log|I + G Sigma|/2, with its exact gradient and most of its Hessian.

At the conditional mode b = Sigma s and s = Z'r. The parameters are beta, the family's own, and the free elements
of Sigma, in that order.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress
from engine.stats.families import Family, Point
from engine.stats.mixed.covariance import Covariance, Pattern
from engine.stats.mixed.elimination import Factorisation, product
from engine.stats.mixed.layout import Layout

MOST_MODE_STEPS = 200
SLOW_CONTRACTION = 0.15  # an older factorisation is kept while each step is shorter than this share of the last


@dataclass(frozen=True)
class Parameters:
    fixed: Floats  # beta, then the family's own
    covariance: Covariance

    @cached_property
    def vector(self) -> Floats:
        return np.concatenate([self.fixed, self.covariance.elements])

    def stepped(self, step: Floats) -> "Parameters":
        return Parameters(self.fixed + step[: len(self.fixed)], self.covariance.stepped(step[len(self.fixed) :]))


@dataclass(frozen=True)
class Mode:
    """A candidate for the conditional mode."""

    s: Floats
    b: Floats
    eta: Floats
    point: Point
    value: float  # -l + s'b/2


class Laplace:
    """`x` has a row for each element of eta."""

    def __init__(
        self, family: Family, x: Floats, offset: Floats | float, layout: Layout, pattern: Pattern, progress: Progress
    ) -> None:
        self.family, self.x, self.offset = family, x, offset
        self.layout, self.pattern, self.progress = layout, pattern, progress
        self.n_beta = x.shape[1]
        self.n_fixed = self.n_beta + family.n_extra

    def by_factor(self, effects: Floats) -> list[Floats]:
        return [effects[span.effects].reshape(span.n_groups, span.size) for span in self.layout.spans]

    def _mode_at(self, parameters: Parameters, fixed_eta: Floats, s: Floats) -> Mode:
        sigma = parameters.covariance.matrix
        spans = zip(self.layout.spans, self.by_factor(s), strict=True)
        b = np.concatenate([product(part, sigma[span.columns, span.columns]).ravel() for span, part in spans])
        eta = self.layout.z @ b
        eta += fixed_eta
        point = self.family.at(eta, parameters.fixed[self.n_beta :])
        return Mode(s, b, eta, point, 0.5 * (s @ b) - point.log_likelihood.sum())

    def fixed_predictor(self, parameters: Parameters) -> Floats:
        return np.asarray(self.x @ parameters.fixed[: self.n_beta] + self.offset)

    def factorise(self, point: Point, parameters: Parameters) -> Factorisation:
        return Factorisation(self.layout, point.weight, parameters.covariance, self.progress)

    @np.errstate(all="ignore")  # a trial step may overflow; it ends in LinAlgError and is taken back
    def evaluate(
        self, parameters: Parameters, tolerance: float, near: "Evaluation | Floats | None" = None
    ) -> "Evaluation":
        """Find the mode to within `tolerance`, from an evaluation nearby or from a guess at b."""
        z, z_transposed = self.layout.z, self.layout.z_transposed
        fixed_eta = self.fixed_predictor(parameters)
        factorisation, s = None, np.zeros(self.layout.n_effects)
        if isinstance(near, Evaluation):
            change = parameters.vector - near.parameters.vector
            if near.relative_change(change) < SLOW_CONTRACTION / 3:
                factorisation, s, near = near.factorisation, near.mode.s + near.mode_slopes[0] @ change, None
            else:
                near = near.mode.b + near.mode_slopes[1] @ change
        if near is not None:  # one Newton step turns any b into a consistent pair
            random_eta = z @ near
            point = self.family.at(fixed_eta + random_eta, parameters.fixed[self.n_beta :])
            factorisation = self.factorise(point, parameters)
            s = factorisation.solve(z_transposed @ (point.score + point.weigh(random_eta)))[0]

        mode, last_length = self._mode_at(parameters, fixed_eta, s), np.inf
        for _ in range(MOST_MODE_STEPS):
            self.progress.check()
            fresh = factorisation is None
            factorisation = factorisation or self.factorise(mode.point, parameters)
            s_step, b_step = factorisation.solve(z_transposed @ mode.point.score - mode.s)
            length = np.abs(b_step).max()
            if not np.isfinite(length + mode.value):
                break
            # Beside huge counts even a short step changes the value, by up to sum(w) length².
            is_close = length < tolerance and np.abs(mode.point.weight).sum() * length**2 < 1
            if is_close or (fresh and length < 1e-6 and length > last_length / 2):  # or rounding has won
                return Evaluation(self, parameters, mode, factorisation if fresh else None, b_step)
            if not fresh and length > SLOW_CONTRACTION * last_length:
                factorisation = None
                continue
            scale = min(1.0, 3 / length)
            while (trial := self._mode_at(parameters, fixed_eta, mode.s + scale * s_step)).value > mode.value:
                if scale * length < 1e-4:  # too short for the value to tell
                    break
                scale /= 2
            mode, last_length = trial, length
            if scale < 1 or length > 0.5:
                factorisation = None
        raise np.linalg.LinAlgError("the conditional mode was not found")

    def nudged(self, base: "Evaluation", parameters: Parameters) -> "Evaluation":
        """For differencing the gradient: so close to `base` that the mode's linear prediction is exact enough."""
        s = base.mode.s + base.mode_slopes[0] @ (parameters.vector - base.parameters.vector)
        return Evaluation(self, parameters, self._mode_at(parameters, self.fixed_predictor(parameters), s))


class Evaluation:
    """The approximation at one set of parameters.

    With h = z'Vz in each row, c = (dw/deta) h / 2 and t = (I + G Sigma)^-1 Z'c, the mode's movement adds
    c - W Z Sigma t to the derivative in eta, and df/dSigma = the sum over groups of (P - s s' + t s' + s t') / 2.
    """

    def __init__(
        self,
        laplace: Laplace,
        parameters: Parameters,
        mode: Mode,
        factorisation: Factorisation | None = None,
        mode_error: Floats | None = None,
    ) -> None:
        if not np.isfinite(mode.value):  # such as where the cuts around an empty category have crossed
            raise np.linalg.LinAlgError("the parameters are impossible")
        self.laplace, self.parameters, self.mode = laplace, parameters, mode
        layout, point, pattern = laplace.layout, mode.point, laplace.pattern
        self.factorisation = factorisation or laplace.factorise(point, parameters)
        variances, self.v_blocks, self.p_blocks = self.factorisation.invert()
        laplace.progress.check()
        self.half_h = layout.products @ variances
        c = point.tilt(self.half_h)
        # What is left of the mode's error rides along in the same solve; times huge counts, it would matter.
        residual = layout.z_transposed @ point.score - mode.s
        t, sigma_t = self.factorisation.solve(layout.z_transposed @ c - residual)
        moved = layout.z @ sigma_t
        fixed_gradient = (c - point.score - point.weigh(moved)) @ laplace.x
        if laplace.family.n_extra:
            self.extra_slopes = slopes = point.extra_slopes()
            own = slopes.weight @ self.half_h + slopes.score @ moved - slopes.log_likelihood.sum(axis=1)
            fixed_gradient = np.concatenate([fixed_gradient, own])
        half = np.zeros((pattern.size, pattern.size))
        parts = zip(
            layout.spans, laplace.by_factor(mode.s), laplace.by_factor(2 * t - mode.s), self.p_blocks, strict=True
        )
        for span, s, other, p in parts:
            half[span.columns, span.columns] = p.sum(axis=0) + s.T @ other
        self.sigma_gradient = (half + half.T) / 4
        element_gradient = self.sigma_gradient[pattern.rows, pattern.columns] * pattern.multiplicity
        self.gradient = np.concatenate([fixed_gradient, element_gradient])
        self.value = mode.value + 0.5 * self.factorisation.log_determinant
        if mode_error is not None:  # the determinant is not stationary at the mode
            self.value += residual @ (sigma_t + mode_error / 2)
        self.noise = 1e-14 * (abs(self.value) + np.abs(point.weight).sum())  # the value's rounding error
        if not np.isfinite(self.value + self.gradient.sum()):
            raise np.linalg.LinAlgError("the likelihood overflows")

    @property
    def nudge(self) -> float:
        """A step for differencing the gradient. It grows with huge counts, whose rounding would swamp a short one."""
        return max(1e-6, 0.01 * float(np.sqrt(self.noise)))

    @property
    def mode_slopes(self) -> tuple[Floats, Floats]:
        """The derivatives of s and of b in the parameters."""
        return self._second_order[:2]

    @property
    def curvature(self) -> Floats:
        """The Hessian, but for terms in dw/deta and for the determinant's terms across groups."""
        return self._second_order[2]

    def relative_change(self, change: Floats) -> float:
        """Roughly, the share by which a change in the parameters alters I + G Sigma."""
        pattern, n_fixed = self.laplace.pattern, self.laplace.n_fixed
        largest_p = max(p.max() for p in self.p_blocks)
        return float(np.abs(change[:n_fixed]).sum() + largest_p * (np.abs(change[n_fixed:]) @ pattern.multiplicity))

    @cached_property
    def _second_order(self) -> tuple[Floats, Floats, Floats]:
        laplace, point = self.laplace, self.mode.point
        layout, pattern, n_beta, n_fixed = laplace.layout, laplace.pattern, laplace.n_beta, laplace.n_fixed
        n_all = n_fixed + len(pattern)
        direct_b = np.zeros((layout.n_effects, n_all))  # db/dparameter with s held fixed
        determinant = np.zeros((n_all, n_all))
        for span, s, p in zip(layout.spans, laplace.by_factor(self.mode.s), self.p_blocks, strict=True):
            first, last = np.searchsorted(pattern.rows, [span.columns.start, span.columns.stop])
            i, j = pattern.rows[first:last] - span.columns.start, pattern.columns[first:last] - span.columns.start
            own = slice(n_fixed + first, n_fixed + last)
            blocks, index = (
                direct_b[span.effects].reshape(span.n_groups, span.size, n_all),
                np.arange(own.start, own.stop),
            )
            blocks[:, i, index], blocks[:, j, index] = s[:, j], s[:, i]
            flat = p.reshape(span.n_groups, -1)
            pp = (flat.T @ flat).reshape((span.size,) * 4)
            halves = pattern.multiplicity[first:last] / 2
            a, b = i[:, None], j[:, None]
            determinant[own, own] = (pp[a, i, b, j] + pp[a, j, b, i]) * halves * halves[:, None]
        direct_eta = layout.z @ direct_b
        direct_eta[:, :n_beta] = laplace.x
        direct_score = -point.weigh(direct_eta.T)
        hessian = -(direct_score @ direct_eta) - determinant
        if laplace.family.n_extra:
            extra = slice(n_beta, n_fixed)
            direct_score[extra] = self.extra_slopes.score
            hessian[extra] = -direct_score[extra] @ direct_eta
            hessian[:, extra] = hessian[extra].T
            hessian[extra, extra] = self.extra_slopes.curvature
        laplace.progress.check()
        right = layout.z_transposed @ direct_score.T
        s_slopes, b_slopes = self.factorisation.solve(right)
        return s_slopes, b_slopes + direct_b, hessian - right.T @ b_slopes
