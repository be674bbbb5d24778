"""Predictions at chosen values of the predictors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.data.columns import level_name
from engine.design.matrices import FactorEncoder, Settings
from engine.errors import InputError
from engine.models.fitted import FittedModel
from engine.stats.inference import critical_value

AVERAGING_POINTS = 61


@dataclass(frozen=True)
class Grid:
    """Rows of predictor values. A factor that is not set is averaged over; a number that is not set is at its mean."""

    settings: Settings
    x: Floats  # NaN in a row that the data cannot estimate, such as an empty cell


@dataclass(frozen=True)
class Prediction:
    estimate: Floats
    lower: Floats
    upper: Floats


def make_grid(fit: FittedModel, values: Mapping[str, Sequence[str] | Floats]) -> Grid:
    """`values` gives, for some columns, the level or number in each row."""
    model = fit.model
    n_rows = max(map(len, values.values()), default=1)
    settings = {}
    for variable, encoder in model.encoders.items():
        given = values.get(variable.column)
        if not isinstance(encoder, FactorEncoder):
            mean = np.average(model.settings[variable], weights=fit.family.sizes)
            settings[variable] = np.full(n_rows, mean) if given is None else np.asarray(given, dtype=float)
        elif given is not None:
            levels = [level_name(value) for value in given]
            if unknown := [level for level in levels if level not in encoder.levels]:
                raise InputError(f'The model has not seen the level "{unknown[0]}" of "{variable.column}".')
            settings[variable] = np.array([encoder.levels.index(level) for level in levels])
    full = model.design.matrix(settings, n_rows)
    x = full[:, model.kept]
    if not model.kept.all():
        aliased = model.design.matrix(model.settings, len(model.frame.rows))[:, ~model.kept]
        implied = x @ np.linalg.lstsq(model.problem.x, aliased)[0]
        x[~np.isclose(implied, full[:, ~model.kept], rtol=1e-6, atol=1e-6).all(axis=1)] = np.nan
    return Grid(settings, x)


def combine(fit: FittedModel, weights: Floats) -> Prediction:
    """Linear combinations of beta and the family's own parameters, with Wald intervals. Missing weights are 0."""
    used = weights.shape[1]
    estimate = weights @ np.concatenate([fit.estimate.beta, fit.estimate.extra])[:used]
    variance = ((weights @ fit.covariance[:used, :used]) * weights).sum(axis=1)
    margin = critical_value(fit.test_df) * np.sqrt(np.maximum(variance, 0))
    return Prediction(estimate, estimate - margin, estimate + margin)


def random_variance(fit: FittedModel, grid: Grid) -> Floats:
    """The variance of eta between groups, in each row; for a family with one linear predictor."""
    total = np.zeros(len(grid.x))
    for grouping, group in zip(fit.model.groupings, fit.estimate.groups, strict=True):
        z = grouping.matrix(grid.settings, len(total))
        total += ((z @ group.covariance) * z).sum(axis=1)
    return np.maximum(total, 0)


def mean_outcome(fit: FittedModel, eta: Floats, variance: Floats | None = None) -> Floats:
    """For a typical group or, given the variance of eta between groups, averaged over the groups."""
    if variance is None:
        return fit.family.mean(eta, fit.estimate.extra)
    nodes, weights = np.polynomial.hermite_e.hermegauss(AVERAGING_POINTS)
    spread = eta[:, None] + np.sqrt(variance)[:, None] * nodes
    return np.asarray(fit.family.mean(spread, fit.estimate.extra) @ (weights / weights.sum()))
