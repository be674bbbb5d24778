"""Predictions at chosen values of the predictors, on the scale of the link and on that of the outcome."""

import copy
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy import special

from engine.arrays import Floats, chunks
from engine.data.columns import level_name
from engine.design.matrices import Design, Encoder, FactorEncoder, Settings
from engine.design.terms import Variable
from engine.design.transforms import learn_basis
from engine.errors import InputError
from engine.models.fitted import FittedModel
from engine.stats.families.conditional import Conditional
from engine.stats.inference import critical_value
from engine.stats.residuals import has_categories

Weighting = Literal["equal", "observed"]
Values = Mapping[str, Sequence[str] | Floats]

CELLS_AT_ONCE = 1_000_000
STEP = 1e-4  # of central differences in eta


@dataclass(frozen=True)
class Grid:
    """Rows of predictor values."""

    x: Floats  # NaN in a row that the data cannot estimate, such as an empty cell
    z: tuple[Floats, ...]  # the columns of each grouping's effects
    offset: Floats | float


@dataclass(frozen=True)
class Prediction:
    estimate: Floats
    lower: Floats
    upper: Floats
    se: Floats


@dataclass(frozen=True)
class _Averaged:
    """Stands in for an encoder, and gives every row the same mixture of its values."""

    encoder: Encoder
    values: Floats
    shares: Floats

    def columns(self, settings: Settings, n_rows: int, every_level: bool) -> Floats:
        each = self.encoder.columns({self.encoder.variable: self.values}, len(self.values), every_level)
        return np.repeat(each @ self.shares[:, None], n_rows, axis=1)


def why_no_predictions(fit: FittedModel) -> str:
    """Empty if the model has fitted values that can be shown and checked."""
    if fit.family.name == "conditional":
        return "A model of matched sets estimates only odds ratios, so it has no fitted probabilities or residuals."
    if not fit.converged:
        return "The fit did not converge, so its fitted values and residuals would mean nothing."
    return ""


def two_values(numbers: Floats) -> Floats | None:
    """The values of a column that has only two, such as 0 and 1, and so is treated as a factor."""
    low, high = numbers.min(), numbers.max()
    return np.array([low, high]) if low < high and ((numbers == low) | (numbers == high)).all() else None


class GridMaker:
    """A factor that is not set is averaged over, by `weighting`; a number that is not set is at its mean."""

    def __init__(self, fit: FittedModel, weighting: Weighting = "equal") -> None:
        self._fit, self._model, self._weighting = fit, fit.model, weighting

    def at(self, values: Values) -> Grid:
        """`values` gives, for some columns, the level or number in each row."""
        return self.of(*self._settings(values), self.offset(values))

    def changes(self, values: Values) -> Floats:
        """In x, from each odd row of the values to the next. A change may be estimable where neither row is."""
        full = self._matrix(self._model.design, *self._settings(values))
        return self._estimable(full[1::2] - full[::2])

    def offset(self, values: Values) -> Floats | float:
        frame = self._model.frame
        total: Floats | float = 0.0
        for variable in self._model.spec.formula.offsets:
            given = np.asarray(values.get(variable.column, [self.mean(variable.column)]), dtype=float)
            total = total + learn_basis(variable, frame.numbers(variable.column), frame.counts).expand(given)[:, 0]
        return total

    def of(self, settings: Settings, n_rows: int, offset: Floats | float) -> Grid:
        z = (
            np.hstack([self._matrix(design, settings, n_rows) for design in grouping.designs])[:, grouping.kept]
            for grouping in self._model.groupings
        )
        return Grid(self._estimable(self._matrix(self._model.design, settings, n_rows)), tuple(z), offset)

    def _settings(self, values: Values) -> tuple[Settings, int]:
        settings = {v: self._setting(v, values[v.column]) for v in self._model.encoders if v.column in values}
        return settings, max(map(len, values.values()), default=1)

    def _matrix(self, design: Design, settings: Settings, n_rows: int) -> Floats:
        stand_in: Any = copy.copy(design)
        stand_in.encoders = design.encoders | {v: self._averaged(v) for v in design.encoders if v not in settings}
        return np.asarray(stand_in.matrix(settings, n_rows))

    def _estimable(self, full: Floats) -> Floats:
        """The columns that were kept, with NaN in the rows that depend on the others."""
        kept = self._model.kept
        x = full[:, kept]
        if not kept.all():
            x[~np.isclose(x @ self._aliases, full[:, ~kept], rtol=1e-6, atol=1e-6).all(axis=1)] = np.nan
        return x

    def mean(self, column: str) -> float:
        return float(np.average(self._model.frame.numbers(column), weights=self._fit.family.sizes))

    @cached_property
    def _aliases(self) -> Floats:
        """The columns that were left out, as combinations of those kept."""
        model = self._model
        full = model.design.matrix(model.settings, len(model.frame.rows))
        if isinstance(self._fit.family, Conditional):
            full = self._fit.family.within_sets(full)
        kept, aliased = full[:, model.kept], full[:, ~model.kept]
        lengths = np.linalg.norm(kept, axis=0)
        return np.asarray(np.linalg.lstsq(kept / lengths, aliased)[0] / lengths[:, None])

    def _setting(self, variable: Variable, given: Sequence[str] | Floats) -> Floats:
        encoder = self._model.encoders[variable]
        if not isinstance(encoder, FactorEncoder):
            return np.asarray(given, dtype=float)
        position = {level: index for index, level in enumerate(encoder.levels)}
        levels = [level_name(value) for value in given]
        if unknown := [level for level in levels if level not in position]:
            raise InputError(f'The model has not seen the level "{unknown[0]}" of "{variable.column}".')
        return np.array([position[level] for level in levels])

    def _averaged(self, variable: Variable) -> _Averaged:
        encoder, seen = self._model.encoders[variable], self._model.settings[variable]
        if isinstance(encoder, FactorEncoder):
            values, codes = np.arange(len(encoder.levels)), seen
        elif (pair := two_values(seen)) is not None:
            values, codes = pair, seen == pair[1]
        else:
            return _Averaged(encoder, np.array([self.mean(variable.column)]), np.ones(1))
        totals = np.bincount(codes, self._fit.family.sizes) if self._weighting == "observed" else np.ones(len(values))
        return _Averaged(encoder, values, totals / totals.sum())


def make_grid(fit: FittedModel, values: Values, weighting: Weighting = "equal") -> Grid:
    return GridMaker(fit, weighting).at(values)


def crossed(values: Values) -> dict[str, list[Any]]:
    """Every combination, with the last column varying fastest."""
    rows = list(itertools.product(*values.values()))
    return {name: [row[index] for row in rows] for index, name in enumerate(values)}


def own_grid(fit: FittedModel) -> Grid:
    """The rows that the model was fitted to."""
    problem = fit.model.problem
    return Grid(problem.x, tuple(effects.z for effects in problem.random), problem.offset)


def wald(fit: FittedModel, estimate: Floats, variance: Floats) -> Prediction:
    se = np.sqrt(np.maximum(variance, 0))
    margin = critical_value(fit.test_df) * se
    return Prediction(estimate, estimate - margin, estimate + margin, se)


def combine(fit: FittedModel, weights: Floats, shift: Floats | float = 0.0) -> Prediction:
    """Linear combinations of beta and the family's own parameters, with Wald intervals. Missing weights are 0."""
    used = weights.shape[1]
    estimate = weights @ np.concatenate([fit.estimate.beta, fit.estimate.extra])[:used] + shift
    return wald(fit, estimate, ((weights @ fit.covariance[:used, :used]) * weights).sum(axis=1))


def link_weights(fit: FittedModel, x: Floats, which: int = 0) -> Floats:
    """For `combine`: one of the linear predictors. An ordinal model's is measured from its mean threshold."""
    p = x.shape[1]
    weights = np.zeros((len(x), len(fit.covariance)))
    weights[:, which * p : (which + 1) * p] = x
    if fit.family.name == "ordinal":
        weights[:, p:] = -1 / (fit.family.n_extra + 1)
    return weights


def on_link(fit: FittedModel, grid: Grid, which: int = 0) -> Prediction:
    return combine(fit, link_weights(fit, grid.x, which), grid.offset)


def covariance_root(covariance: Floats) -> Floats:
    """L with L L' = covariance, which may be singular or a stack of matrices."""
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0))[..., None, :])


def _normal_nodes(width: int, largest_sd: float) -> tuple[Floats, Floats]:
    """The trapezoid rule, which unlike Gauss-Hermite's stays exact for a large SD; in many dimensions, fixed draws."""
    if width > 3:
        half = np.random.default_rng(0).standard_normal((2000, width))
        half = half @ np.linalg.inv(np.linalg.cholesky(half.T @ half / len(half))).T
        return np.vstack([half, -half]), np.full(2 * len(half), 0.5 / len(half))
    reach, step, most = ((7, 0.6, 400), (5.5, 1, 25), (4.5, 1.2, 9))[width - 1]
    line = np.linspace(-reach, reach, 2 * min(int(reach * max(largest_sd, 1) / step) + 1, most) + 1)
    nodes = np.array(list(itertools.product(line, repeat=width)))
    weights = np.exp(-0.5 * (nodes**2).sum(axis=1))
    return nodes, weights / weights.sum()


class Response:
    """The expected outcome on a grid, for a typical group or averaged over the groups.

    Values are categories x rows; an outcome that is a number or an event has one "category".
    """

    def __init__(self, fit: FittedModel, grid: Grid, averaged: bool = False) -> None:
        self._fit, self._grid, width = fit, grid, fit.family.width
        self.eta = fit.estimate.beta.reshape(width, -1) @ grid.x.T + grid.offset
        self._spread = None  # the covariance of eta between groups, in each row
        if averaged and fit.is_mixed and fit.family.link_name != "identity":
            self._spread = np.zeros((len(grid.x), width, width))
            for z, group in zip(grid.z, fit.estimate.groups, strict=True):
                blocks = group.covariance.reshape(width, z.shape[1], width, z.shape[1])
                self._spread += np.einsum("nkjq,nq->nkj", np.tensordot(z, blocks, (1, 1)), z)

    def _at(self, eta: Floats, extra: Floats) -> Floats:
        family, (width, n) = self._fit.family, eta.shape
        if self._spread is None:
            return np.atleast_2d(family.mean(eta.ravel(), extra))
        if family.link_name == "log":
            return family.mean(eta + self._spread[:, 0, 0] / 2, extra)
        roots = covariance_root(self._spread) if width > 1 else np.sqrt(np.maximum(self._spread, 0))
        nodes, weights = _normal_nodes(width, np.abs(roots).max())
        parts, step = [], max(CELLS_AT_ONCE // nodes.size, 1)
        for rows in chunks(n, step):
            shifted = eta[:, rows, None] + roots[rows].transpose(1, 0, 2) @ nodes.T
            parts.append(family.mean(shifted.ravel(), extra).reshape(-1, *shifted.shape[1:]) @ weights)
        return np.hstack(parts)

    @cached_property
    def values(self) -> Floats:
        return self._at(self.eta, self._fit.estimate.extra)

    @cached_property
    def slopes(self) -> Floats:
        """The derivatives of `values` in each linear predictor and then each ordinal cut, along the first axis."""
        family, extra = self._fit.family, self._fit.estimate.extra
        if family.link_name == "identity":
            return np.ones((1, *self.eta.shape))
        slopes = []
        for step in STEP * np.eye(family.width + family.n_extra)[: family.width + self._n_cuts]:
            along, own = step[: family.width, None], step[family.width :]
            slopes.append(self._at(self.eta + along, extra + own) - self._at(self.eta - along, extra - own))
        return np.asarray(np.array(slopes) / (2 * STEP))

    @property
    def _n_cuts(self) -> int:
        return self._fit.family.n_extra if self._fit.family.name == "ordinal" else 0

    def gradient_of_sum(self, weights: Floats) -> Floats:
        """Of `values @ weights` in beta and the cuts: categories x parameters."""
        weighted, width = self.slopes * weights, self._fit.family.width
        return np.hstack([*(weighted[:width] @ self._grid.x), weighted[width:].sum(axis=2).T])

    def covariances(self, covariance: Floats) -> Floats:
        """Of `values` in each row by the delta method, given that of the parameters: rows x categories x categories."""
        x, p, width = self._grid.x, self._grid.x.shape[1], self._fit.family.width
        pieces = [(x, slice(k * p, (k + 1) * p)) for k in range(width)]
        pieces += [(np.ones((len(x), 1)), slice(p + j, p + j + 1)) for j in range(self._n_cuts)]
        inner = np.array([[((a @ covariance[i, j]) * b).sum(axis=1) for b, j in pieces] for a, i in pieces])
        return np.asarray(self.slopes.T @ inner.T @ self.slopes.transpose(2, 0, 1))

    def prediction(self) -> Prediction:
        """Intervals are the link's, transformed; for categories they are Wald intervals of each one's log-odds."""
        fit, p = self._fit, self.values
        plain = wald(fit, p, np.einsum("nkk->kn", self.covariances(fit.covariance)))
        if has_categories(fit.family):
            inside = np.clip(p, 1e-15, 1 - 1e-15)
            margin = (plain.upper - p) / (inside * (1 - inside))
            lower, upper = (special.expit(special.logit(inside) + side * margin) for side in (-1, 1))
        else:
            link = on_link(fit, self._grid)
            lower, upper = (self._at(limit[None], fit.estimate.extra) for limit in (link.lower, link.upper))
        return Prediction(p, lower, upper, plain.se)
