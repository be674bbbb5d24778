"""Residuals, influence, dispersion and collinearity: their plots and tables."""

import math
from typing import Literal

import numpy as np

from engine.analyses.model.fit_blocks import figure_table
from engine.analyses.model.vocabulary import scale_of
from engine.arrays import Floats, Integers
from engine.design.terms import term_label
from engine.models.fitted import FittedModel
from engine.models.goodness import fitted_values, splits
from engine.models.influence import influence
from engine.models.quantile_residuals import SIMULATIONS, quantile_residuals
from engine.progress import Progress
from engine.results.blocks import Axis, Block, Panel, Plot, Series, Text, make_series, make_table
from engine.results.formats import counted, format_cell, p_phrase
from engine.stats.collinearity import condition_number, variance_inflation
from engine.stats.discrimination import quantile_groups
from engine.stats.information import weighted_products
from engine.stats.residuals import deviance_residuals, moments, pearson_residuals
from engine.stats.whitening import has_intercept

ResidualKind = Literal["deviance", "pearson"]

MOST_POINTS = 2000  # of a scatter, besides its extremes
EXTREMES = 100  # kept at each end of each axis
MOST_BINS = 40
LISTED_ROWS = 5


def thinned(*axes: Floats) -> Integers:
    """The positions to draw: all of them, or a fixed random sample and the extremes of each axis."""
    n = len(axes[0])
    if n <= MOST_POINTS + 2 * EXTREMES * len(axes):
        return np.arange(n)
    ends = [np.argpartition(side * axis, EXTREMES)[:EXTREMES] for axis in axes for side in (1, -1)]
    return np.unique(np.concatenate([np.random.default_rng(0).choice(n, MOST_POINTS, replace=False), *ends]))


def _scatter(fit: FittedModel, x: Floats, y: Floats, what: str, rows: Integers | None = None) -> Series:
    """`rows` are the frame's rows behind the points, if there is not one point for each."""
    shown = thinned(x, y)
    rows = shown if rows is None else rows[shown]
    numbers, counts = fit.model.frame.row_numbers[rows], fit.family.counts[rows]
    tips = [
        f"Row {row:,}{f' ({count:,.0f} observations)' * bool(count > 1)}: {what} {format_cell(value)}"
        for row, count, value in zip(numbers.tolist(), counts.tolist(), y[shown].tolist(), strict=True)
    ]
    return make_series("dots", x[shown], y[shown], texts=tips, rows=fit.model.frame.rows[rows])


def _caption(series: Series, n: int, start: str = "") -> str:
    sample = f" {len(series.x):,} of {n:,} points, with the extremes." if len(series.x) < n else ""
    return f"{start}{sample}".strip()


def _fitted_axis(fit: FittedModel, own_groups: bool = True) -> tuple[Floats, str]:
    fitted = fitted_values(fit, own_groups)
    if fit.family.name == "ordinal":
        return np.arange(1, len(fitted) + 1) @ fitted, "Fitted mean category"
    if fit.family.name == "multinomial" and own_groups:
        return fitted.max(axis=0), "Highest fitted probability"
    return fitted[0], f"Fitted {scale_of(fit).response.lower()}" + " of the baseline" * (len(fitted) > 1)


def residual_plot(fit: FittedModel, kind: ResidualKind = "deviance") -> Plot:
    compute = deviance_residuals if kind == "deviance" else pearson_residuals
    name = "Residual" if fit.family.name == "gaussian" else f"{kind.capitalize()} residual"
    fitted, label = _fitted_axis(fit)
    series = _scatter(fit, fitted, compute(fit.family, fit.linear_predictor, fit.estimate.extra), "residual")
    panel = Panel((series,), y_guides=(0,))
    return Plot(f"{name}s", Axis(label), Axis(name), (panel,), caption=_caption(series, len(fitted)))


def binned_residual_plot(fit: FittedModel) -> Plot:
    """Estimated group effects are shrunken, which tilts binned residuals, so mixed models use averaged predictions."""
    family, found = fit.family, splits(fit, own_groups=False)
    panels = [
        _binned(fit, split.p, split.events, split.p * (1 - split.p), split.name * (len(found) > 1)) for split in found
    ]
    if not found:
        variance = moments(family, fit.linear_predictor, fit.estimate.extra).variance
        variance = variance * (fit.sigma**2 if family.name == "gaussian" else 1)
        panels = [_binned(fit, fitted_values(fit, own_groups=False)[0], family.y * family.counts, variance, "")]
    return Plot(
        "Binned residuals",
        Axis(f"Fitted {scale_of(fit).response.lower()}"),
        Axis("Mean residual"),
        tuple(panels),
        caption="Averaged over groups. Look for a curve."
        if fit.is_mixed
        else "About 95% should lie within the dashes.",
    )


def _binned(fit: FittedModel, fitted: Floats, totals: Floats, variance: Floats, title: str) -> Panel:
    sizes = fit.family.sizes
    group = quantile_groups(fitted, sizes, min(max(int(math.sqrt(sizes.sum())), 2), MOST_BINS))
    n = np.bincount(group, sizes)
    x, y = np.bincount(group, fitted * sizes) / n, np.bincount(group, totals - fitted * sizes) / n
    tips = [f"{format_cell(value)} in {counted(size, 'observation')}" for value, size in zip(y, n, strict=True)]
    margin = 2 * np.sqrt(np.maximum(np.bincount(group, variance * sizes), 0)) / n
    limits = () if fit.is_mixed else (make_series("dashes", x, side * margin, colour=None) for side in (-1, 1))
    return Panel((*limits, make_series("points", x, y, texts=tips)), title, y_guides=(0,))


def influence_blocks(fit: FittedModel, progress: Progress) -> list[Block]:
    found, rows = influence(fit, progress), fit.model.frame.row_numbers
    family, eta, extra = fit.family, fit.linear_predictor, fit.estimate.extra
    deviance, pearson = deviance_residuals(family, eta, extra), pearson_residuals(family, eta, extra)
    top = np.argsort(-np.nan_to_num(found.cooks_distance, nan=np.inf), kind="stable")[:LISTED_ROWS]
    by_leverage = _scatter(fit, found.leverage, deviance, "residual")
    by_row = _scatter(fit, rows, found.cooks_distance, "Cook's distance")
    usual = float(np.average(found.leverage, weights=family.counts))
    return [
        make_table(
            "Most influential rows",
            {
                "Row": "integer",
                "Deviance residual": "number",
                "Pearson residual": "number",
                "Leverage": "number",
                "Cook's distance": "number",
            },
            ((rows[i], deviance[i], pearson[i], found.leverage[i], found.cooks_distance[i]) for i in top),
            note=f"The mean leverage is {format_cell(usual)}."
            + " Each figure is for one of the observations that its row stands for." * bool(fit.model.spec.counts)
            + " A dash marks a row that alone decides a coefficient." * bool(np.isnan(found.cooks_distance).any()),
            guide="Leverage is high where a row's predictors are unusual. Cook's distance is how far the coefficients "
            "would move without the row; near 1 or above, check the row for a mistake.",
        ),
        Plot(
            "Leverage",
            Axis("Leverage"),
            Axis("Deviance residual"),
            (Panel((by_leverage,), x_guides=(2 * usual,), y_guides=(0,)),),
            caption=_caption(by_leverage, len(rows), "The line is twice the mean."),
        ),
        Plot(
            "Cook's distance",
            Axis("Row"),
            Axis("Cook's distance"),
            (Panel((by_row,), y_guides=(0,)),),
            caption=_caption(by_row, len(rows)),
        ),
    ]


def quantile_residual_blocks(fit: FittedModel, progress: Progress) -> list[Block]:
    found = quantile_residuals(fit, progress)
    residuals, n = found.residuals, len(found.rows)
    order = np.argsort(residuals)
    against_uniform = _scatter(fit, (np.arange(n) + 0.5) / n, residuals[order], "residual", found.rows[order])
    fitted, label = _fitted_axis(fit, own_groups=False)
    fitted = fitted[found.rows]
    group = quantile_groups(fitted, np.ones(n), min(max(n // 50, 2), 10))
    members = [np.flatnonzero(group == index) for index in range(group.max() + 1)]
    middles = [fitted[own].mean() for own in members]
    quartiles = np.array([np.quantile(residuals[own], [0.25, 0.5, 0.75]) for own in members]).T
    lines = [make_series("dashes", middles, line, colour=1) for line in quartiles]
    names = {
        "uniformity": "Largest gap from uniform",
        "dispersion": "Variance, as a ratio",
        "zeros": "Number of zeros",
    }
    unit = Axis("Quantile residual", limits=(0, 1))
    return [
        make_table(
            "Simulated residuals",
            {"Check": "text", "Observed": "number", "Simulated": "number", "p": "p"},
            ((names[name], test.observed, test.simulated, test.p) for name, test in found.tests.items()),
            note=f"From {SIMULATIONS} simulated data sets{', each with new random effects' * fit.is_mixed}."
            + f" A random sample of {n:,} observations was used." * (n < fit.n_obs),
            guide="Each observation is ranked among outcomes simulated from the model. If the model is right, these "
            "quantile residuals are spread evenly from 0 to 1. A small p says that the data differ from the "
            "simulations in that respect; it cannot fall below .004.",
        ),
        Plot(
            "Quantile residuals: Q-Q",
            Axis("Expected", limits=(0, 1)),
            unit,
            (Panel((make_series("dashes", [0, 1], [0, 1], colour=None), against_uniform)),),
            caption=f"The points should follow the line ({p_phrase(found.tests['uniformity'].p)}).",
        ),
        Plot(
            "Quantile residuals: trend",
            Axis(label),
            unit,
            (Panel((_scatter(fit, fitted, residuals, "residual", found.rows), *lines), y_guides=(0.25, 0.5, 0.75)),),
            caption="The dashed quartiles should follow the dotted lines.",
        ),
    ]


def dispersion_blocks(fit: FittedModel) -> list[Block]:
    found = fit.dispersion
    if found is None:
        reason = "Overdispersion can be measured only for counts, or successes out of several trials, with df to spare."
        return [Text(reason, "note")]
    table = figure_table(
        "Dispersion",
        {
            "Pearson X²": (found.pearson, "statistic"),
            "df": (found.df, "integer"),
            "Ratio": (found.ratio, "ratio"),
            **({} if math.isnan(found.p) else {"p": (found.p, "p")}),
        },
        note="p is from a one-sided score test of overdispersion." * (not math.isnan(found.p))
        + " The estimated group effects take up some variation, so the ratio errs on the low side." * fit.is_mixed,
        guide="The ratio is near 1 if the outcome varies as much as the model assumes. Well above 1, standard errors "
        "and p-values are too small.",
    )
    return [table]


def collinearity_blocks(fit: FittedModel) -> list[Block]:
    model, x = fit.model, fit.model.problem.x
    products = weighted_products(x, fit.family.sizes)
    place, first = np.cumsum(model.kept) - 1, int(has_intercept(x))
    columns = {
        term: [place[j] - first for j in own if model.kept[j]] for term, own in model.design.columns_of.items() if term
    }
    columns = {term: own for term, own in columns.items() if own}
    if len(columns) < 2:
        return [Text("Collinearity is between terms, and this model has fewer than two.", "note")]
    matrix = fit.estimate.covariance[first : x.shape[1], first : x.shape[1]]
    if fit.family.width > 1:  # each term has several sets of slopes, so take the predictors themselves
        matrix = weighted_products(
            x[:, first:] - first * np.average(x[:, first:], 0, fit.family.sizes), fit.family.sizes
        )
    factors = variance_inflation(matrix, columns.values())
    note = f"Condition number {format_cell(condition_number(products), 'statistic')}."
    if any(len(term) > 1 for term in columns):
        note += " An interaction inflates the terms in it, by an amount that depends on their coding and is harmless."
    table = make_table(
        "Collinearity",
        {"Term": "text", "VIF": "statistic", "df": "integer", "SE multiplied by": "statistic"},
        (
            (term_label(term), vif, len(own), vif ** (0.5 / len(own)))
            for (term, own), vif in zip(columns.items(), factors, strict=True)
        ),
        note=note + " Without an intercept, these are measured from 0." * (not first),
        guide="The variance inflation factor says how much less precise a term is because the others overlap with it. "
        "The last column is comparable between terms: 1 is ideal, and above about 3 the term's own effect is hard to "
        "tell from the others'. A condition number above 30 says the same of the model as a whole, unless it comes "
        "from a number that lies far from 0, which centring cures.",
    )
    return [table]
