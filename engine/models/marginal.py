"""Comparisons of marginal means, and average marginal effects."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, chunks
from engine.data.columns import level_name
from engine.design.codings import reference_level
from engine.design.matrices import FactorEncoder
from engine.design.terms import variables_of
from engine.models.fitted import FittedModel
from engine.models.grids import GridMaker, two_values
from engine.models.predictions import CELLS_AT_ONCE, Prediction, Response, wald
from engine.progress import Progress
from engine.stats.inference import ChiSquareTest

RELATIVE_STEP = 1e-4


def predictor_columns(fit: FittedModel) -> list[str]:
    return list(dict.fromkeys(variable.column for variable in variables_of(fit.model.spec.formula.terms)))


def factor_encoder(fit: FittedModel, column: str) -> FactorEncoder | None:
    encoders = (encoder for variable, encoder in fit.model.encoders.items() if variable.column == column)
    return next((encoder for encoder in encoders if isinstance(encoder, FactorEncoder)), None)


def is_continuous(fit: FittedModel, column: str) -> bool:
    return not factor_encoder(fit, column) and two_values(fit.model.frame.numbers(column)) is None


def quantiles(fit: FittedModel, column: str, shares: Floats) -> Floats:
    """Distinct values that occur in the data."""
    numbers = fit.model.frame.numbers(column)
    return np.unique(np.quantile(numbers, shares, weights=fit.family.sizes, method="inverted_cdf"))


def typical_values(fit: FittedModel, column: str) -> list[str] | Floats:
    """A factor's levels, a number's values if there are at most three, or else the middles of its three thirds."""
    if encoder := factor_encoder(fit, column):
        return list(encoder.levels)
    distinct = np.unique(fit.model.frame.numbers(column))
    if len(distinct) <= 3:
        return distinct
    middles = quantiles(fit, column, np.array([1, 3, 5]) / 6)
    return middles if len(middles) > 1 else distinct[[0, -1]]


def slope_step(fit: FittedModel, column: str, at: Floats) -> Floats:
    """Half the width of a central difference, kept inside the domain of a log or a root; NaN at its very edge."""
    step = np.full(len(at), RELATIVE_STEP * (np.std(fit.model.frame.numbers(column)) or 1.0))
    step = (at + step) - at  # a step that can be taken exactly, even far from 0
    if any(v.column == column and v.transform.startswith(("log", "sqrt")) for v in fit.model.encoders):
        step = np.minimum(step, RELATIVE_STEP * at)
    return np.where(step > 0, step, np.nan)


def joint_test(fit: FittedModel, weights: Floats) -> ChiSquareTest:
    """Wald's test that the combinations of the parameters are all 0. Rows that cannot be estimated are left out."""
    weights = weights[~np.isnan(weights).any(axis=1)]
    covariance = weights @ fit.covariance @ weights.T
    sds = np.sqrt(np.maximum(covariance.diagonal(), 0))
    if not sds.any():
        return ChiSquareTest(np.nan, 0)
    sds[sds == 0] = 1
    values, vectors = np.linalg.eigh(covariance / np.outer(sds, sds))
    kept = values > 1e-9
    scores = (weights @ np.concatenate([fit.estimate.beta, fit.estimate.extra]) / sds) @ vectors[:, kept]
    return ChiSquareTest(float(scores**2 @ (1 / values[kept])), int(kept.sum()))


@dataclass(frozen=True)
class MarginalEffect:
    column: str
    comparison: str  # such as "b − a"; empty for a slope
    change: Prediction  # in the expected outcome, or in each category's probability


def average_marginal_effects(fit: FittedModel, progress: Progress) -> Iterator[MarginalEffect]:
    """Each observation keeps its other predictors. In a mixed model the outcome is averaged over the groups."""
    maker, sizes = GridMaker(fit), fit.family.sizes
    shares = sizes / sizes.sum()

    def effect(column: str, comparison: str, difference: Floats) -> MarginalEffect:
        gradient = difference[:, 1:]
        covariance = fit.covariance[: gradient.shape[1], : gradient.shape[1]]
        variance = ((gradient @ covariance) * gradient).sum(axis=1)
        return MarginalEffect(column, comparison, wald(fit, difference[:, 0], variance))

    columns = predictor_columns(fit)
    for index, column in enumerate(columns):
        progress.report(f"Average marginal effect of {column}", index / len(columns))
        if is_continuous(fit, column):
            numbers = fit.model.frame.numbers(column)
            step = slope_step(fit, column, numbers)
            moved = (numbers + side * np.nan_to_num(step) for side in (1, -1))
            up, down = (_total(fit, maker, column, values, shares / (2 * step), progress) for values in moved)
            yield effect(column, "", up - down)
            continue
        encoder = factor_encoder(fit, column)
        values = {level_name(value): value for value in typical_values(fit, column)}
        reference = next(iter(values))
        if encoder:
            reference = reference_level(encoder.coding.but(scheme="treatment"), encoder.levels)
        totals = {name: _total(fit, maker, column, value, shares, progress) for name, value in values.items()}
        for name, total in totals.items():
            if name != reference:
                yield effect(column, f"{name} − {reference}", total - totals[reference])


def _total(
    fit: FittedModel, maker: GridMaker, column: str, value: str | Floats, weights: Floats, progress: Progress
) -> Floats:
    """The weighted sum of predictions with `column` set to `value`, and then its gradient: a row for each category."""
    model, n = fit.model, len(weights)
    settings = dict(model.settings)
    for variable, encoder in model.encoders.items():
        if variable.column == column:
            setting = encoder.levels.index(str(value)) if isinstance(encoder, FactorEncoder) else np.float64(value)
            settings[variable] = np.broadcast_to(setting, n)
    exposures = {
        v.column: value if v.column == column else model.frame.numbers(v.column) for v in model.spec.formula.offsets
    }
    offset = np.broadcast_to(maker.offset({name: np.atleast_1d(given) for name, given in exposures.items()}), n)
    parts = []
    step = max(CELLS_AT_ONCE // (len(model.kept) + 10 * len(model.outcome.levels) ** 2), 1)
    for rows in chunks(n, step):
        progress.check()
        grid = maker.of({v: values[rows] for v, values in settings.items()}, len(offset[rows]), offset[rows])
        response = Response(fit, grid, averaged=True)
        parts.append(np.column_stack([response.values @ weights[rows], response.gradient_of_sum(weights[rows])]))
    return np.asarray(np.sum(parts, axis=0))
