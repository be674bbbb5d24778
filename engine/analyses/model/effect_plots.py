"""The fitted effects over what was observed, on the scales of the outcome and of the link; and the forest plot."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analyses.model.vocabulary import (
    coefficient_labels,
    group_names,
    is_effect,
    link_name,
    link_outcomes,
    modelled,
    scale_of,
)
from engine.arrays import Floats, Integers
from engine.data.columns import level_name
from engine.models.fitted import FittedModel
from engine.models.grids import crossed, make_grid
from engine.models.marginal import factor_encoder, is_continuous, predictor_columns, quantiles, typical_values
from engine.models.predictions import Prediction, Response, on_link
from engine.results.blocks import Axis, Mark, Panel, Plot, Series, make_series
from engine.results.formats import counted, format_cell, interval_phrase, listed
from engine.stats.inference import exponentiated
from engine.stats.links import LINKS
from engine.stats.residuals import has_categories

CURVE_POINTS = 60
BINS = 8
MOST_SPLITS = 8  # colours, or panels
MOST_PANELS = 16  # where the outcome's categories take the colours
MOST_IN_FOREST = 30


@dataclass(frozen=True)
class _Dimension:
    """A predictor as it is drawn: the values to predict at, and the bin of each observed row."""

    column: str
    values: list[str] | Floats
    bins: Integers | int = 0
    is_curve: bool = False

    @cached_property
    def names(self) -> list[str]:
        """Numbers get as few digits as keep them apart."""
        if isinstance(self.values, list):
            return self.values
        for digits in range(4, 18):
            names = [level_name(float(f"{value:.{digits}g}")).replace("-", "−") for value in self.values]
            if len(set(names)) == len(names):
                break
        return names

    def heading(self, index: int) -> str:
        return f"{self.column} = {self.names[index]}" if self.column else self.names[index]


_UNUSED = _Dimension("", [""])


def _dimension(fit: FittedModel, column: str, along_axis: bool) -> _Dimension:
    if factor_encoder(fit, column):
        factor = fit.model.frame.factor(column)
        return _Dimension(column, list(factor.levels), factor.codes)
    numbers = fit.model.frame.numbers(column)
    if along_axis and is_continuous(fit, column) and len(distinct := np.unique(numbers)) > 1:
        edges = distinct if len(distinct) <= 2 * BINS else quantiles(fit, column, np.arange(1, BINS) / BINS)
        curve = np.linspace(distinct[0], distinct[-1], CURVE_POINTS)
        return _Dimension(column, curve, np.searchsorted(edges, numbers), True)
    values = np.asarray(typical_values(fit, column))
    return _Dimension(column, values, np.searchsorted((values[1:] + values[:-1]) / 2, numbers))


def _chosen(fit: FittedModel, plotted: tuple[str, ...]) -> tuple[list[_Dimension], list[str]]:
    """The axis, colour and panel, and the chosen columns that have too many levels to be either of the last two."""
    available = predictor_columns(fit)
    if not available:
        return [_Dimension("", ["All observations"], np.zeros(len(fit.family.sizes), int)), _UNUSED, _UNUSED], []
    columns = [name if name in available else "" for name in plotted[:3]]
    is_chosen = any(columns)
    if not is_chosen:  # the highest interaction or else the first two predictors, with a number along the axis
        top = [variable.column for variable in max(fit.model.spec.formula.terms, key=len)]
        columns = sorted(top if len(top) > 1 else available[:2], key=lambda name: not is_continuous(fit, name))
    while not columns[0]:
        del columns[0]
    dimensions, crowded = [_dimension(fit, columns[0], True)], []
    for index, name in enumerate([*columns, "", ""][1:3], 1):
        split = _dimension(fit, name, False) if name and name not in columns[:index] else _UNUSED
        panels = len(split.values) * len(dimensions[-1].values) if has_categories(fit.family) and index == 2 else 1
        if len(split.values) > MOST_SPLITS or panels > MOST_PANELS:
            crowded += [name] * is_chosen
            split = _UNUSED
        dimensions.append(split)
    return dimensions, crowded


class _Effects:
    """Predictions and observations in each cell of panel x colour x axis."""

    def __init__(self, fit: FittedModel, dimensions: list[_Dimension]) -> None:
        self.fit = fit
        self.x, self.colour, self.panel = dimensions
        x, family = self.x, fit.family
        self.grid = make_grid(fit, crossed({d.column: d.values for d in dimensions[::-1] if d.column}), "observed")
        shape = len(self.panel.values), len(self.colour.values), int(np.max(x.bins)) + 1
        cell = (self.panel.bins * shape[1] + self.colour.bins) * shape[2] + x.bins

        def totals(values: Floats) -> Floats:
            return np.bincount(cell, values, np.prod(shape)).reshape(shape)

        self.sizes = totals(family.sizes)
        filled = np.where(self.sizes > 0, self.sizes, np.nan)
        self.where = totals(fit.model.frame.numbers(x.column) * family.sizes) / filled if x.is_curve else None
        if has_categories(family):
            indices = range(len(fit.model.outcome.levels))
            self.observed = np.array([totals(family.counts * (family.y == k)) for k in indices]) / filled
            return
        # Observations are brought to the offset at which the predictions are made.
        y, excess = family.y, fit.model.problem.offset - np.mean(self.grid.offset)
        if family.link_name == "identity":
            y = y - excess
        elif family.link_name == "log":
            filled = np.where(self.sizes > 0, totals(family.sizes * exponentiated(excess)), np.nan)
        self.observed = totals(y * family.counts)[None] / filled

    def observed_on_link(self) -> Floats | None:
        """Pooled observations say nothing of a typical group or of a latent score. 0 and 1 are off the scale."""
        family = self.fit.family
        if self.fit.is_mixed or family.name == "ordinal":
            return None
        inside = np.where(self.observed > 0, self.observed, np.nan)
        if family.name == "binomial":
            return LINKS[family.link_name].quantile(np.where(inside < 1, inside, np.nan))
        return np.asarray(np.log(inside[1:] / inside[0] if family.name == "multinomial" else inside))

    def panels(
        self, fitted: list[Prediction], observed: Floats | None, outcomes: list[str], guides: tuple[float, ...] = ()
    ) -> tuple[Panel, ...]:
        """With named outcomes, these take the colours, and the second predictor moves to the panels."""
        by_panel: dict[str, list[Series]] = {}
        by_outcome, first = bool(outcomes[0]), len(self.observed) - len(outcomes)
        n_colours = len(outcomes) if by_outcome else len(self.colour.values)
        for k, j, which in itertools.product(*map(range, (*self.sizes.shape[:2], len(outcomes)))):
            heading = ", ".join(filter(None, [self.colour.heading(j) * by_outcome, self.panel.heading(k)]))
            place, name = (which, outcomes[which]) if by_outcome else (j, self.colour.names[j])
            colour = place + first * by_outcome
            dodge = min(0.2, 0.6 / n_colours) * (place - (n_colours - 1) / 2)
            series = by_panel.setdefault(heading, [])
            series.append(self._fitted(fitted[which], k * len(self.colour.values) + j, dodge, name, colour))
            if observed is not None:
                series.append(self._crosses(observed[which, k, j], (k, j), dodge + min(0.07, 0.25 / n_colours), colour))
        return tuple(Panel(tuple(series), heading, y_guides=guides) for heading, series in by_panel.items())

    def _fitted(self, fitted: Prediction, block: int, dodge: float, name: str, colour: int) -> Series:
        x, n = self.x, len(self.x.values)
        y, lower, upper = (v[block * n : (block + 1) * n] for v in (fitted.estimate, fitted.lower, fitted.upper))
        start = f"{name}, " * bool(name)
        tips = [
            f"{start}{x.heading(i)}: {format_cell(middle)} ({interval_phrase(a, b, 'number')})"
            for i, (middle, a, b) in enumerate(zip(y.tolist(), lower.tolist(), upper.tolist(), strict=True))
        ]
        mark: Mark = "line" if x.is_curve else "points"
        positions = x.values if x.is_curve else np.arange(n) + dodge
        return make_series(mark, positions, y, lower=lower, upper=upper, texts=tips, name=name, colour=colour)

    def _crosses(self, observed: Floats, cell: tuple[int, int], dodge: float, colour: int) -> Series:
        bins, noun = (
            np.flatnonzero(~np.isnan(observed)),
            "trial" if self.fit.family.name == "binomial" else "observation",
        )
        tips = [f"Observed: {format_cell(observed[i])} in {counted(self.sizes[cell][i], noun)}" for i in bins]
        positions = bins + dodge if self.where is None else self.where[cell][bins]
        return make_series("crosses", positions, observed[bins], texts=tips, colour=colour)


def effect_plots(fit: FittedModel, plotted: tuple[str, ...]) -> list[Plot]:
    """`plotted` names the axis, colour and panel. A linear model has one scale, and so one plot."""
    dimensions, crowded = _chosen(fit, plotted)
    effects, family, scale, outcome = _Effects(fit, dimensions), fit.family, scale_of(fit), fit.model.outcome
    x, shown = effects.x, [dimension.column for dimension in dimensions]
    axis = Axis(x.column, () if x.is_curve else tuple(x.names))
    others = [*predictor_columns(fit), *(variable.column for variable in fit.model.spec.formula.offsets)]
    others = [column for column in dict.fromkeys(others) if column not in shown]
    held = f", at the average {listed(others, 3)}" * bool(others)
    groups = group_names(fit, 3)
    dropped = f" Too many levels to split by {listed(crowded)}." * bool(crowded)

    response = Response(fit, effects.grid, averaged=True).prediction()
    parts = zip(response.estimate, response.lower, response.upper, response.se, strict=True)
    levels = list(outcome.levels) if has_categories(family) else [""]
    plots = [
        Plot(
            scale.response,
            axis,
            Axis(f"{scale.response} of {modelled(fit)}"),
            effects.panels([Prediction(*part) for part in parts], effects.observed, levels),
            outcome.name if has_categories(family) else effects.colour.column,
            f"Fitted with 95% CI{f', averaged over {groups}' * fit.is_mixed}{held}. Crosses: observed.{dropped}",
        )
    ]
    if family.link_name == "identity":
        return plots
    cuts = np.append(0, fit.estimate.extra)
    guides = tuple((cuts - cuts.mean()).tolist()) if family.name == "ordinal" else ()
    observed, fitted = effects.observed_on_link(), [on_link(fit, effects.grid, k) for k in range(family.width)]
    key = " Dotted: thresholds." if guides else " Crosses: observed." * (observed is not None)
    link = Plot(
        link_name(fit),
        axis,
        Axis(f"{link_name(fit)} of {modelled(fit)}"),
        effects.panels(fitted, observed, link_outcomes(fit), guides),
        outcome.name if family.name == "multinomial" else effects.colour.column,
        f"Fitted with 95% CI{f', for a typical {groups}' * fit.is_mixed}{held}.{key}",
    )
    return [*plots, link]


def forest_plot(fit: FittedModel) -> list[Plot]:
    rows, ratio = fit.coefficients[is_effect(fit)], scale_of(fit).ratio
    if rows.empty:
        return []
    first = f"The first {MOST_IN_FOREST} of {len(rows):,}. " * (len(rows) > MOST_IN_FOREST)
    rows = rows[:MOST_IN_FOREST]
    labels = tuple(coefficient_labels(rows))
    values = rows[["estimate", "lower", "upper"]].to_numpy().T
    middle, lower, upper = exponentiated(values) if ratio else values
    tips = [
        f"{label}: {format_cell(value, 'ratio')} ({interval_phrase(a, b)})"
        for label, value, a, b in zip(labels, middle, lower, upper, strict=True)
    ]
    series = make_series("points", middle, range(len(rows)), lower=lower, upper=upper, horizontal=True, texts=tips)
    plot = Plot(
        f"{ratio or 'Estimate'}s",
        Axis(ratio or "Estimate", log=bool(ratio)),
        Axis("", labels, reversed=True),
        (Panel((series,), x_guides=(1.0 if ratio else 0.0,)),),
        caption=f"{first}With 95% CI. The dotted line is no effect.",
    )
    return [plot]
