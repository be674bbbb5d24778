"""Adaptive Gauss-Hermite quadrature for one grouping factor, with its exact gradient.

With b = L u, a group's integrand is exp(phi(u)), phi = l - |u|²/2. The nodes are u + R x around its mode u, where
R R' = H^-1 and H = I + L'GL. The gradient follows the nodes as the mode and H move.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.arrays import Floats
from engine.errors import InputError
from engine.stats.information import solve_positive
from engine.stats.mixed.covariance import Covariance
from engine.stats.mixed.elimination import inverse_cholesky, product
from engine.stats.mixed.laplace import Evaluation, Parameters
from engine.stats.mixed.optimiser import CONVERGED, MOST_ITERATIONS
from engine.stats.priors import Penalty
from engine.stats.problem import RandomEffects

MOST_POINTS = 100
MOST_NODES = 4000
CELLS_AT_ONCE = 200_000  # nodes x rows


@dataclass(frozen=True)
class Integral:
    step: Floats  # from the starting parameters
    value: float  # penalised
    gradient: Floats
    laplace: Evaluation


class Quadrature:
    """Parameters are steps from `origin`, whose axes stay fixed because the grid of nodes turns with them."""

    def __init__(self, origin: Evaluation, effects: RandomEffects, points: int, penalty: Penalty) -> None:
        self.origin, self.effects, self.penalty = origin, effects, penalty
        n_rows, size = effects.z.shape
        if points > MOST_POINTS or points**size > MOST_NODES:
            most = min(MOST_POINTS, int(MOST_NODES ** (1 / size) + 1e-9))
            raise InputError(f"With these random effects, quadrature can use at most {most} points.")
        x, weights = np.polynomial.hermite_e.hermegauss(points)
        grid = np.array(list(itertools.product(range(points), repeat=size)))
        self.nodes = x[grid]
        self.log_weights = (np.log(weights / weights.sum()) + x**2 / 2)[grid].sum(axis=1)
        members = (np.ones(n_rows), effects.groups, np.arange(n_rows + 1))
        self.totals = sparse.csc_array(members, shape=(effects.n_groups, n_rows))

    def evaluate(self, step: Floats, near: Evaluation) -> Integral:
        start, laplace = self.origin.parameters, self.origin.laplace
        n_fixed, pattern = laplace.n_fixed, laplace.pattern
        fixed, root = start.fixed + step[:n_fixed], start.covariance.stepped_root(step[n_fixed:])
        at_mode = laplace.evaluate(Parameters(fixed, Covariance(pattern, root @ root.T)), 1e-12, near)
        value, fixed_gradient, root_gradient = self._integrate(at_mode, root)
        root_gradient += 2 * self.penalty.slopes(root @ root.T)[0] * root
        gradient = np.concatenate(
            [
                fixed_gradient + self.penalty.precisions * fixed,
                (start.covariance.axes.T @ root_gradient)[pattern.rows, pattern.columns],
            ]
        )
        return Integral(step, value + self.penalty.value(fixed, root @ root.T), gradient, at_mode)

    def _integrate(self, at_mode: Evaluation, root: Floats) -> tuple[float, Floats, Floats]:
        laplace, mode, groups, z = at_mode.laplace, at_mode.mode, self.effects.groups, self.effects.z
        family, point, size = laplace.family, mode.point, z.shape[1]
        extra = at_mode.parameters.fixed[laplace.n_beta :]
        a = z @ root
        u = laplace.by_factor(mode.s)[0] @ root
        information = at_mode.factorisation.factors[0].information
        r_transposed = inverse_cholesky(product(root.T, product(information, root)) + np.eye(size))
        r = r_transposed.transpose(0, 2, 1)
        reach = _apply(r_transposed[groups], a)  # deta/dx

        # Sums over the nodes, weighted by the integrand relative to its peak.
        moments = np.zeros((1 + size + size**2, len(u)))  # of 1, x and x x'
        scores = np.zeros((1 + size, len(a)))  # of r and r x
        extra_slopes = np.zeros((family.n_extra, len(a)))
        chunk = max(1, CELLS_AT_ONCE // len(a))
        for first in range(0, len(self.nodes), chunk):
            laplace.progress.check()
            x = self.nodes[first : first + chunk]
            at = family.at(mode.eta + product(x, reach.T), extra)
            shift = product(r, x.T)
            drop = (self.totals @ (at.log_likelihood - point.log_likelihood).T).T
            drop -= np.einsum("gqk,gqk->kg", shift, u[:, :, None] + shift / 2)
            weights = np.exp(drop + self.log_weights[first : first + chunk, None])
            powers = np.column_stack([np.ones(len(x)), x, (x[:, :, None] * x[:, None]).reshape(len(x), -1)]).T
            moments += powers @ weights
            by_row = weights.take(groups, axis=1)
            scores += powers[: 1 + size] @ (by_row * at.score)
            if family.n_extra:
                extra_slopes += np.einsum("tkn,kn->tn", at.extra_slopes().log_likelihood, by_row)
        mass = moments[0].copy()
        moments /= mass
        scores /= mass[groups]
        score, score_x = scores[0], scores[1:].T
        mean_x, mean_xx = moments[1 : 1 + size].T, moments[1 + size :].T.reshape(-1, size, size)

        # How the log integral depends on the mode, and through R on H.
        by_mode = self.totals @ (score[:, None] * a) - u - _apply(r, mean_x)
        by_r = (self.totals @ (a[:, :, None] * score_x[:, None]).reshape(len(a), -1)).reshape(r.shape)
        by_r -= u[:, :, None] * mean_x[:, None] + product(r, mean_xx)
        upper = np.triu(product(r_transposed, by_r))
        inner = upper + np.triu(upper, 1).transpose(0, 2, 1) + np.eye(size)
        omega_a = _apply(product(r, product(inner, r_transposed))[groups], a)  # df/dH = omega / 2
        half_h = np.einsum("nq,nq->n", a, omega_a) / 2
        c = point.tilt(half_h)
        v = _apply(product(r, r_transposed), self.totals @ (c[:, None] * a) - by_mode)[groups]
        moved = np.einsum("nq,nq->n", a, v)
        by_eta = c - score - point.weight * moved
        by_a = by_eta[:, None] * u[groups] - _apply(r[groups], score_x)
        by_a += point.score[:, None] * v + point.weight[:, None] * omega_a
        fixed_gradient = by_eta @ laplace.x
        if family.n_extra:
            slopes = at_mode.extra_slopes
            own = slopes.weight @ half_h + slopes.score @ moved - extra_slopes @ (1 / mass[groups])
            fixed_gradient = np.concatenate([fixed_gradient, own])
        value = mode.value + 0.5 * at_mode.factorisation.log_determinant - np.log(mass).sum()
        return float(value), fixed_gradient, z.T @ by_a

    def minimise(self, hessian: Floats, largest_sd: float) -> tuple[Integral, int, bool]:
        """BFGS from Laplace's estimate and Hessian. Also gives the iterations, and whether it converged."""
        best = self.evaluate(np.zeros(len(hessian)), self.origin)
        values, vectors = np.linalg.eigh(hessian)
        hessian = (vectors * np.maximum(np.abs(values), 1e-3)) @ vectors.T
        for iteration in range(1, MOST_ITERATIONS + 1):
            self.origin.laplace.progress.report(f"Quadrature: iteration {iteration}")
            step = -solve_positive(hessian, best.gradient)
            noise = best.laplace.noise
            if -best.gradient @ step < CONVERGED / 10 + noise:
                return best, iteration, True
            trial = self._downhill(best, step / max(1, np.abs(step).max() / 2), 1e-10 + 100 * noise)
            if trial is None or best.laplace.parameters.covariance.total_sd > largest_sd:
                break
            step, change = trial.step - best.step, trial.gradient - best.gradient
            if change @ step > 0:
                bent = hessian @ step
                hessian = hessian + np.outer(change, change / (change @ step)) - np.outer(bent, bent / (bent @ step))
            best = trial
        return best, iteration, False

    def _downhill(self, start: Integral, step: Floats, noise: float) -> Integral | None:
        for halving in range(20):
            try:
                trial = self.evaluate(start.step + step / 2**halving, start.laplace)
            except np.linalg.LinAlgError:
                continue
            if trial.value <= start.value + noise:
                return trial
        return None

    def hessian(self, at: Integral) -> Floats:
        columns, nudge = [], max(1e-5, at.laplace.nudge)
        for index, step in enumerate(nudge * np.eye(len(at.step))):
            self.origin.laplace.progress.report("Standard errors", index / len(at.step))
            columns.append((self.evaluate(at.step + step, at.laplace).gradient - at.gradient) / nudge)
        return np.asarray((np.array(columns) + np.array(columns).T) / 2)


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    return product(matrices, vectors[:, :, None])[:, :, 0]
