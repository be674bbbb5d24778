"""The fitted effects on the scale of the outcome, over what was observed, and on the scale of the link."""

from dataclasses import dataclass

import numpy as np

from engine.analyses.model.vocabulary import modelled, scale_of
from engine.arrays import Floats, Integers
from engine.data.columns import level_name
from engine.design.matrices import FactorEncoder
from engine.models.fitted import FittedModel
from engine.models.predictions import combine, make_grid, mean_outcome, random_variance
from engine.results.blocks import Axis, Mark, Panel, Plot, Series, make_series
from engine.results.formats import counted, format_cell, interval_phrase, listed

CURVE_POINTS = 60
BINS = 8
MOST_SPLITS = 8


@dataclass(frozen=True)
class _Dimension:
    """A predictor as it is drawn: the values to predict at, and the bin of each observed row."""

    column: str
    values: list[str] | Floats
    bins: Integers
    is_curve: bool = False

    def name(self, index: int) -> str:
        value = self.values[index]
        return value if isinstance(value, str) else level_name(float(f"{value:.3g}"))


def _dimension(fit: FittedModel, column: str, along_axis: bool) -> _Dimension:
    model = fit.model
    if any(v.column == column and isinstance(encoder, FactorEncoder) for v, encoder in model.encoders.items()):
        factor = model.frame.factor(column)
        return _Dimension(column, list(factor.levels), factor.codes)
    numbers = model.frame.numbers(column)
    distinct = np.unique(numbers)
    if len(distinct) <= (2 if along_axis else 3):
        return _Dimension(column, distinct, np.searchsorted(distinct, numbers))

    def quantiles(shares: Floats) -> Floats:
        return np.unique(np.quantile(numbers, shares, weights=fit.family.sizes, method="inverted_cdf"))

    if along_axis:
        edges = distinct if len(distinct) <= 2 * BINS else quantiles(np.arange(1, BINS) / BINS)
        return _Dimension(
            column, np.linspace(distinct[0], distinct[-1], CURVE_POINTS), np.searchsorted(edges, numbers), True
        )
    values = quantiles(np.array([1, 3, 5]) / 6)
    return _Dimension(column, values, np.searchsorted((values[1:] + values[:-1]) / 2, numbers))


def _chosen(fit: FittedModel, plotted: tuple[str, ...]) -> list[_Dimension]:
    """By default, the predictors of the highest interaction, or else the first two."""
    terms = fit.model.spec.formula.terms
    available = list(dict.fromkeys(variable.column for term in terms for variable in term))
    top = [variable.column for variable in max(terms, key=len, default=())]
    columns = [name for name in plotted if name in available] or (top if len(top) > 1 else available[:2])
    dimensions = [_dimension(fit, name, index == 0) for index, name in enumerate(list(dict.fromkeys(columns))[:3])]
    return dimensions[:1] + [split for split in dimensions[1:] if len(split.values) <= MOST_SPLITS]


def effect_plots(fit: FittedModel, plotted: tuple[str, ...]) -> list[Plot]:
    dimensions = _chosen(fit, plotted)
    if not dimensions or fit.family.name in ("ordinal", "multinomial"):
        return []
    whole = _Dimension("", [""], np.zeros(len(fit.model.frame.rows), dtype=int))
    x, colour, panel = (*dimensions, whole, whole)[:3]
    response_panels, link_panels = [], []
    for k in range(len(panel.values)):
        pairs = [_series(fit, x, colour, j, panel, k) for j in range(len(colour.values))]
        heading = f"{panel.column} = {panel.name(k)}" if panel.column else ""
        response_panels.append(Panel(tuple(series for pair in pairs for series in pair[0]), heading))
        link_panels.append(Panel(tuple(pair[1] for pair in pairs), heading))

    scale, shown = scale_of(fit), [dimension.column for dimension in dimensions]
    axis = Axis(x.column, () if x.is_curve else tuple(x.name(i) for i in range(len(x.values))))
    others = list(dict.fromkeys(v.column for v in fit.model.design.encoders if v.column not in shown))
    held = f", at the average of {listed(others, 4)}" if others else ""
    groups = listed([grouping.name for grouping in fit.model.groupings])
    averaged, typical = (f", averaged over {groups}", f", for a typical {groups}") if groups else ("", "")
    return [
        Plot(
            scale.response,
            axis,
            Axis(f"{scale.response} of {modelled(fit)}"),
            tuple(response_panels),
            colour.column,
            f"Fitted values with 95% intervals{averaged}{held}. Crosses are the observed values.",
        ),
        Plot(
            scale.link,
            axis,
            Axis(f"{scale.link} of {modelled(fit)}"),
            tuple(link_panels),
            colour.column,
            f"Fitted values with 95% intervals{typical}{held}.",
        ),
    ]


def _series(
    fit: FittedModel, x: _Dimension, colour: _Dimension, j: int, panel: _Dimension, k: int
) -> tuple[list[Series], Series]:
    """For one colour in one panel: fitted and observed values on the outcome's scale, and fitted ones on the link's."""
    n = len(x.values)
    grid = make_grid(
        fit, {x.column: x.values, colour.column: [colour.values[j]] * n, panel.column: [panel.values[k]] * n}
    )
    link = combine(fit, grid.x)
    offset = np.mean(fit.model.problem.offset)
    on_link = [link.estimate + offset, link.lower + offset, link.upper + offset]
    variance = random_variance(fit, grid) if fit.is_mixed else None
    dodge = 0.0 if x.is_curve else min(0.2, 0.6 / len(colour.values)) * (j - (len(colour.values) - 1) / 2)
    positions = x.values if x.is_curve else np.arange(n) + dodge

    def fitted(estimate: Floats, lower: Floats, upper: Floats) -> Series:
        tips = [
            f"Fitted at {x.name(i)}: {format_cell(estimate[i])} ({interval_phrase(lower[i], upper[i], 'number')})"
            for i in range(n)
        ]
        mark: Mark = "line" if x.is_curve else "points"
        return make_series(
            mark, positions, estimate, lower=lower, upper=upper, texts=tips, name=colour.name(j), colour=j
        )

    rows = np.flatnonzero((colour.bins == j) & (panel.bins == k))
    family, bins = fit.family, x.bins[rows]
    sizes = np.bincount(bins, family.sizes[rows])
    filled = np.flatnonzero(sizes)
    exposure = np.exp(fit.model.problem.offset - offset) if family.link_name == "log" else 1.0
    observed = (
        np.bincount(bins, (family.y * family.counts)[rows])[filled]
        / np.bincount(bins, (family.sizes * exposure)[rows])[filled]
    )
    where = filled + dodge + 0.07
    if x.is_curve:
        where = np.bincount(bins, (fit.model.frame.numbers(x.column) * family.sizes)[rows])[filled] / sizes[filled]
    tips = [
        f"Observed: {format_cell(y)} in {counted(size, 'trial')}"
        for y, size in zip(observed, sizes[filled], strict=True)
    ]
    crosses = make_series("crosses", where, observed, texts=tips, colour=j)
    return [fitted(*(mean_outcome(fit, eta, variance) for eta in on_link)), crosses], fitted(*on_link)
