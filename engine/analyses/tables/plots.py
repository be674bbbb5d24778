"""Plots of counts: proportions with intervals, the mosaic, the forest plot and the chi-square curve."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from engine.analyses.tables.blocks import shading, share
from engine.arrays import Floats
from engine.results.blocks import Axis, Panel, Plot, Series, make_series
from engine.results.formats import format_cell
from engine.stats.inference import ChiSquareTest
from engine.stats.intervals import Interval, wilson
from engine.stats.tables.chi_square import Discrepancy, chi_square_density, critical_chi_square

MOST_BAR_SERIES = 8
MOST_MARKS = 400
MOST_LABELLED_TILES = 36
GAP = 0.04  # of a mosaic's side, shared among its gaps


def bars(parts: Floats, wholes: Floats, offset: float = 0, width: float = 0.6, **extras: object) -> Series:
    """Percentages with Wilson intervals."""
    lower, upper = wilson(parts, wholes)
    return make_series(
        "bars",
        np.arange(len(parts)) + offset,
        100 * parts / wholes,
        lower=100 * lower,
        upper=100 * upper,
        width=[width] * len(parts),
        texts=[share(part, whole) for part, whole in zip(parts, wholes, strict=True)],
        **extras,
    )


def bar_plot(x: Axis, what: str, series: Sequence[Series], legend: str = "", caption: str = "") -> Plot:
    caption = f"Observed percentages with Wilson 95% CI. {caption}".strip()
    return Plot("Proportions", x, Axis(what), (Panel(tuple(series)),), legend, caption)


def grouped_bars(x: Axis, legend: str, names: Sequence[str], parts: Floats, wholes: Floats) -> list[Plot]:
    """`parts` has a row for each place on the axis, and a column for each name."""
    if len(names) > MOST_BAR_SERIES or parts.size > MOST_MARKS:
        return []
    width = 0.8 / len(names)
    series = [
        bars(parts[:, j], wholes, (j + 0.5) * width - 0.4, width, name=name, colour=j) for j, name in enumerate(names)
    ]
    return [bar_plot(x, "Percent", series, legend)]


def _spans(shares: Floats) -> tuple[Floats, Floats]:
    """The centres and sizes of pieces that fill 0 to 1 along the last axis, with gaps between them."""
    pieces = shares.shape[-1]
    sizes = shares * (1 - GAP)
    return sizes.cumsum(-1) - sizes / 2 + np.arange(pieces) * GAP / (pieces - 1), sizes


def mosaic(fit: Discrepancy, x: Axis, y: Axis) -> list[Plot]:
    """A strip for each row of the table, cut by its columns."""
    counts, residuals = fit.observed, fit.adjusted_residuals
    if counts.size > MOST_MARKS:
        return []
    across, widths = _spans(counts.sum(1) / counts.sum())
    down, heights = _spans(counts / counts.sum(1, keepdims=True))
    xs, widths = (np.repeat(values, counts.shape[1]) for values in (across, widths))
    texts = [
        f"{x.categories[i]}, {y.categories[j]}: {format_cell(counts[i, j], 'integer')} observed, "
        f"{format_cell(fit.expected[i, j], 'statistic')} expected, residual {format_cell(residuals[i, j], 'statistic')}"
        for i, j in product(range(counts.shape[0]), range(counts.shape[1]))
    ]
    sizes = {"width": widths, "height": heights.ravel()}
    series = [make_series("tiles", xs, down.ravel(), shading=shading(residuals).ravel(), texts=texts, **sizes)]
    if counts.size <= MOST_LABELLED_TILES:
        roomy = (heights.ravel() > 0.08) & (widths > 0.035 * len(format_cell(counts.max(), "integer")) + 0.02)
        labels = [format_cell(count, "integer") for count in counts.ravel()[roomy]]
        series.append(make_series("labels", xs[roomy], down.ravel()[roomy], texts=labels))
    return [
        Plot(
            "Mosaic",
            Axis(x.label, x.categories, tuple(across.tolist()), (0, 1)),
            Axis(y.label, y.categories, tuple(_spans(counts.sum(0) / counts.sum())[0].tolist()), (0, 1), reversed=True),
            (Panel(tuple(series)),),
            caption="Area shows the count. Blue is clearly more than independence predicts, orange clearly fewer.",
        )
    ]


def forest(layer: str, layers: dict[str, Interval], overall: dict[str, Interval], caption: str) -> Plot:
    series, top = [], 0
    for colour, estimates in enumerate((layers, overall)):
        ratios, lower, upper = np.reshape([each.with_limits for each in estimates.values()], (-1, 3)).T
        texts = [f"{name}: {format_cell(each.estimate, 'ratio')}" for name, each in estimates.items()]
        places = top + np.arange(len(ratios))
        series.append(
            make_series("points", ratios, places, lower=lower, upper=upper, horizontal=True, colour=colour, texts=texts)
        )
        top += len(ratios)
    y = Axis(layer, (*layers, *overall), reversed=True)
    return Plot(
        "Odds ratio by layer", Axis("Odds ratio", log=True), y, (Panel(tuple(series), x_guides=(1,)),), "", caption
    )


def chi_square_curve(test: ChiSquareTest) -> Plot:
    critical = critical_chi_square(test.df)
    spread = critical - test.df
    end = min(max(1.15 * test.statistic, critical + spread), critical + 5 * spread)
    start = end / 40 if test.df == 1 else max(test.df - 3 * spread, 0)  # with 1 df the density is infinite at 0
    x, tail = np.linspace(start, end, 200), np.linspace(critical, end, 100)
    density = chi_square_density(x, test.df)
    beyond = test.statistic > end
    at, height = min(test.statistic, end), float(density.max()) / 2
    series = (
        make_series("line", x, density, colour=None),
        make_series("area", tail, chi_square_density(tail, test.df), name="Top 5%", colour=1),
        make_series("line", [at, at], [0, height], name=f"X² = {format_cell(test.statistic, 'statistic')}"),
    )
    caption = (
        f"The chi-square distribution with {test.df} df. The shading starts at the critical value, "
        f"{format_cell(critical, 'statistic')}.{' X² lies beyond the right edge.' * beyond}"
    )
    return Plot("Chi-square curve", Axis("X²"), Axis("Density"), (Panel(series, x_guides=(critical,)),), "", caption)
