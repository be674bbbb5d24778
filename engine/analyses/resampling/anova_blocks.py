"""The tables and plots of the analyses of proportions."""

import math
from collections.abc import Mapping

import numpy as np

from engine.design.terms import Term, term_label
from engine.models.factorial import Experiment, WeightedRegression
from engine.results.blocks import Axis, Format, Notice, Panel, Plot, Table, make_series, make_table
from engine.results.formats import listed
from engine.stats.anova import Cells, VarianceRatio, empirical_logit, empirical_logit_variance

MOST_PANELS = 9

Tests = Mapping[str, Mapping[Term, VarianceRatio]]  # by the test's name


def condition_table(experiment: Experiment, subject: str) -> Table:
    (k, n), (mean, se) = experiment.totals, experiment.unit_means(subject)
    log_odds = np.where(n > 0, empirical_logit(k, n), np.nan)
    return make_table(
        "Proportions by condition",
        {
            "Condition": "text",
            "Events": "integer",
            "Trials": "integer",
            "Pooled": "proportion",
            "Mean": "proportion",
            "SE": "proportion",
            "Log-odds": "number",
        },
        zip(map(", ".join, experiment.conditions), k, n, k / np.where(n, n, np.nan), mean, se, log_odds, strict=True),
        note=f"Mean and SE are over the levels of {subject}. Log-odds are pooled, with 0.5 added to each count.",
        guide="Near 0 or 1 a small difference in proportions is a large one in log-odds.",
    )


def ratio_table(title: str, tests: Tests, note: str, guide: str) -> Table:
    rows = [
        (
            term_label(term) * (index == 0),
            name,
            t.statistic,
            t.df1,
            t.df2,
            None if math.isnan(t.mse) else t.mse,
            t.p,
            t.epsilon,
            t.uncorrected_p,
        )
        for term in next(iter(tests.values()))
        for index, (name, own) in enumerate(tests.items())
        if (t := own[term])
    ]
    headings: dict[str, Format] = {"Term": "text", "Test": "text", "F": "statistic", "df": "integer"}
    headings |= {"Residual df": "integer", "MSE": "number", "p": "p"}
    if any(t.epsilon < 1 for own in tests.values() for t in own.values()):
        headings |= {"ε": "statistic", "Uncorrected p": "p"}
        note += " p has the Greenhouse-Geisser correction ε."
    return make_table(title, headings, (row[: len(headings)] for row in rows), note=note, guide=guide)


def weighted_table(regressions: Mapping[str, WeightedRegression]) -> Table:
    return make_table(
        "Empirical-logit coefficients",
        {"Term": "text", "By": "text", "Estimate": "number", "SE": "number"},
        (
            (label, unit, beta, se)
            for unit, fit in regressions.items()
            for label, beta, se in zip(fit.labels, fit.beta, fit.se, strict=True)
        ),
        note="With sum coding.",
        guide="Differences in log-odds from the mean of the conditions. The 0.5 added to each count pulls them to 0.",
    )


def separate_table(experiment: Experiment, subject: str, cells: Cells) -> Table:
    labels, coefficients, _ = experiment.separate_regressions(cells)
    return make_table(
        "Coefficients of the separate regressions",
        {"Term": "text", "Mean": "number", "SE": "number", "Smallest": "number", "Largest": "number"},
        (
            (label, own.mean(), own.std(ddof=1) / math.sqrt(len(own)), own.min(), own.max())
            for label, own in zip(labels, coefficients.T, strict=True)
        ),
        note=f"Over {len(coefficients):,} levels of {subject}, with sum coding.",
        guide="Each subject has a logistic regression of their own. This is how its coefficients are spread.",
    )


def unit_notices(experiment: Experiment, unit: str, cells: Cells) -> list[Notice]:
    levels, notices = np.array(experiment.model.frame.factor(unit).levels), []
    if not cells.testable:
        text = f"There is no ANOVA by {unit}: too few of its levels have every condition, or a group of them is empty."
        return [Notice(text, "warning")]
    for dropped, why in (
        (cells.has_gaps, "an empty cell"),
        (cells.changes_group, f"changing level on a between-{unit} factor"),
    ):
        if dropped.any():
            text = (
                f"Left out of the ANOVA by {unit} for {why}: {listed(levels[dropped].tolist(), 40)}. The logit "
                "models keep them."
            )
            notices.append(Notice(text, "warning"))
    return notices


def condition_plots(experiment: Experiment, subject: str) -> list[Plot]:
    """The same conditions on the scale that ANOVA uses, and on the scale that logit models use."""
    (variable, first), *others = experiment.factors.items()
    colours, legend = (others[0][1].levels, others[0][0].column) if others else (("",), "")
    shape = (len(first.levels), len(colours), -1)
    titles = [", ".join(levels[2:]) for levels in experiment.conditions]
    k, n = experiment.totals
    scales = [
        ("Proportion", *experiment.unit_means(subject), f"Means over {subject}, ± 1 SE. ANOVA compares these."),
        (
            "Log-odds",
            np.where(n > 0, empirical_logit(k, n), np.nan),
            np.sqrt(empirical_logit_variance(k, n)),
            "Pooled log-odds, ± 1 SE. Parallel lines mean no interaction in a logit model.",
        ),
    ]
    plots = []
    for name, values, errors, caption in scales:
        y, se, panels = values.reshape(shape), errors.reshape(shape), []
        for panel in range(min(y.shape[2], MOST_PANELS)):
            series = []
            for j, level in enumerate(colours):
                x = np.arange(len(y)) + min(0.06, 0.5 / len(colours)) * (j - (len(colours) - 1) / 2)
                mean, margin = y[:, j, panel], se[:, j, panel]
                series += [
                    make_series("line", x, mean, colour=j),
                    make_series("points", x, mean, lower=mean - margin, upper=mean + margin, name=level, colour=j),
                ]
            panels.append(Panel(tuple(series), titles[panel]))
        y_axis = Axis(f"{name} of {experiment.model.outcome.event}")
        plots.append(Plot(name, Axis(variable.column, first.levels), y_axis, tuple(panels), legend, caption))
    return plots
