"""The bootstrap's page."""

from typing import Literal, Self

import numpy as np
import pandas as pd

from engine.analyses.model.analysis import ModelBased
from engine.analyses.model.tables import CONDITIONAL, coefficients_title
from engine.analyses.model.vocabulary import coefficient_labels, is_effect, model_name, modelled, subtitle
from engine.analyses.phrases import capitalised, limit_headings, limits_note, methods_of, sentences, write_up_of
from engine.arrays import Floats, Integers
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula
from engine.errors import InputError
from engine.models.bootstrap import (
    BootstrapTest,
    Replicates,
    bootstrap_test,
    cluster_bootstrap,
    fixed_comparisons,
    outermost_groups,
    parameters,
    parametric_bootstrap,
    random_comparisons,
)
from engine.models.fitted import FittedModel, fit_model, fitting
from engine.models.random_notices import effect_labels
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.results.blocks import Axis, Block, Format, Notice, Panel, Plot, Result, Table, Text, make_series, make_table
from engine.results.formats import counted, format_cell, interval_phrase, listed, p_phrase
from engine.spec import Column
from engine.stats.simulation import lies_within

FEWEST_REPLICATES, MOST_REPLICATES = 40, 100_000
WORRYING_FAILURES = 0.05


class BootstrapAnalysis(ModelBased, frozen=True, tag="bootstrap"):
    title = "Bootstrap"
    order = 320
    help_page = "resampling"

    scheme: Literal["parametric", "cluster"] = "parametric"
    resampled: Column = ""  # by default the outermost grouping factors, or else single observations
    replicates: int = 1000
    test_fixed: bool = False
    test_random: bool = False
    seed: int = 1

    def label(self) -> str:
        return f"Bootstrap of {self.model.formula.outcome}" if self.model.formula.outcome else self.title

    @fitting()
    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        if not FEWEST_REPLICATES <= self.replicates <= MOST_REPLICATES or self.seed < 0:
            raise InputError(
                f"The bootstrap takes {FEWEST_REPLICATES} to {MOST_REPLICATES:,} replicates, and a seed from 0 up."
            )
        resampled = (self.resampled or self.model.cluster) if self.scheme == "cluster" else ""
        if self.model.cluster and (self.scheme == "parametric" or self.test_fixed):
            raise InputError(
                f'Simulation would ignore the clusters of "{self.model.cluster}". Resample them, without tests.'
            )
        fit = fit_model(
            data, self.model.but(complete_in=(*self.model.complete_in, *filter(None, [resampled]))), progress
        )
        if not fit.converged:
            raise InputError(
                "The model did not converge, so it cannot be bootstrapped. Use the safe default for estimation."
            )
        clusters: dict[str, Integers] = {}
        if self.scheme == "parametric":
            replicates, how = parametric_bootstrap(fit, self.replicates, self.seed, progress), "parametric bootstrap"
        else:
            clusters = {resampled: fit.model.frame.factor(resampled).codes} if resampled else outermost_groups(fit)
            replicates = cluster_bootstrap(fit, clusters, self.replicates, self.seed, progress)
            how = f"bootstrap of {listed(list(clusters)) or 'single observations'}"
        comparisons = [
            *(fixed_comparisons(fit) if self.test_fixed else ()),
            *(random_comparisons(data, fit) if self.test_random else ()),
        ]
        tests = [bootstrap_test(fit, each, self.replicates, self.seed, progress) for each in comparisons]

        labels, n_fixed, shown = _labels(fit, clusters)
        values = np.column_stack(
            [parameters(fit.model.problem, fit.estimate), replicates.values.std(axis=0, ddof=1), *replicates.intervals]
        )
        effects = _effect_rows(fit)
        clear = [labels[i] for i in effects if values[i, 2] > 0 or values[i, 3] < 0]
        finding = "No predictor's 95% bootstrap interval excludes 0."
        if clear:
            finding = f"The 95% bootstrap interval excludes 0 for {listed(clear)}."
        caution = CONDITIONAL * any(len(term) > 1 for term in self.model.formula.terms)
        blocks: list[Block] = [
            Text(sentences(finding, caution), "finding"),
            *fit.notices,
            self._account(replicates),
            _fixed_table(coefficients_title(fit), labels[:n_fixed], values),
        ]
        if spreads := [i for i in shown if i >= n_fixed]:
            blocks.append(_spread_table(labels, values, spreads, fit.family.name == "negative_binomial"))
        if len(shown) < len(labels):
            text = (
                "Repeating the levels of one factor inflates the variances of factors crossed with it, so "
                "those have no interval."
            )
            blocks.append(
                Notice(text, remedies=(self.but(scheme="parametric").as_remedy("Use the parametric bootstrap"),))
            )
        if tests:
            blocks.append(_test_table(tests, self.replicates))
        blocks += [_plot(coefficients_title(fit), "Estimate", labels, values, list(range(n_fixed)))]
        blocks += [_plot("Standard deviations", "SD", labels, values, spreads)] if spreads else []

        methods = methods_of(
            fit.model.frame.left_out(),
            f"We modelled {modelled(fit)} with the {model_name(fit)} {self.model.formula}. Its 95% percentile "
            f"intervals are from a {how} with {counted(self.replicates, 'replicate')} (seed {self.seed})"
            f"{f', of which {replicates.n_failed:,} could not be fitted' * bool(replicates.n_failed)}.",
            "Likelihood ratios were referred to as many data sets simulated under each null model." * bool(tests),
        )
        write_up = write_up_of(
            *(
                f"For {labels[i]}, b = {format_cell(values[i, 0])}, bootstrap "
                f"{interval_phrase(values[i, 2], values[i, 3], 'number')}."
                for i in effects or range(n_fixed)
            ),
            caution,
            *(
                f"For {test.label}, χ²({test.observed.df}) = {format_cell(test.observed.statistic, 'statistic')}, "
                f"bootstrap {p_phrase(test.p)}."
                for test in tests
                if test.n_fitted
            ),
        )
        title = f"{capitalised(how)} for {modelled(fit)}"
        return Result(title, f"{subtitle(fit)} Seed {self.seed}.", tuple(blocks), methods, write_up)

    def _account(self, replicates: Replicates) -> Notice:
        text = f"Of {counted(self.replicates, 'replicate')}, {replicates.n_failed:,} failed"
        text += " and are left out." if replicates.n_failed else "."
        if replicates.n_rescued:
            text += f" {replicates.n_rescued:,} needed a penalty."
        if replicates.n_singular:
            text += f" {replicates.n_singular:,} were singular, and count like any other."
        if replicates.n_failed > WORRYING_FAILURES * self.replicates:
            return Notice(
                f"{text} The failures tend to be the extreme ones, so the intervals may be too narrow.", "warning"
            )
        return Notice(text)

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        formula = Formula.parse("correct ~ clause + (1 | subject) + (1 | item)")
        return simulated_trials(), cls(ModelSpec(formula), replicates=FEWEST_REPLICATES)


def _effect_rows(fit: FittedModel) -> list[int]:
    """Those of the estimated coefficients that are neither an intercept nor a threshold."""
    rows = fit.coefficients.dropna(subset="estimate")
    return np.flatnonzero(is_effect(fit)[rows.index]).tolist()


def _labels(fit: FittedModel, clusters: dict[str, Integers]) -> tuple[list[str], int, list[int]]:
    """Of `parameters`; then how many are fixed effects, and which have valid intervals."""
    rows = fit.coefficients.dropna(subset="estimate")
    labels = coefficient_labels(rows)
    valid = [True] * len(labels)
    for grouping in fit.model.groupings:
        own = [f"{label} by {grouping.name}" for label in effect_labels(fit.model, grouping)]
        labels += own
        is_intact = all(lies_within(grouping.effects.groups, codes) for codes in clusters.values())
        valid += [is_intact] * len(own)
    if name := {"gaussian": "Residual", "negative_binomial": "θ"}.get(fit.family.name):
        labels.append(name)
        valid.append(all(valid))
    return labels, len(rows), [index for index, kept in enumerate(valid) if kept]


def _fixed_table(title: str, labels: list[str], values: Floats) -> Table:
    return make_table(
        title,
        {"Term": "text", "Estimate": "number", "SE": "number", **limit_headings("number")},
        ((label, *values[i]) for i, label in enumerate(labels)),
        note=f"{limits_note('percentile')} The standard errors are the bootstrap's.",
        guide="The model was fitted again to each replicate. The interval holds the middle 95% of those estimates.",
    )


def _spread_table(labels: list[str], values: Floats, rows: list[int], has_theta: bool) -> Table:
    headings: dict[str, Format] = {"Effect": "text"}
    for name in ("SD", "Lower", "Upper", "Variance", "Lower variance", "Upper variance"):
        headings[name] = "number"
    return make_table(
        "Variances",
        headings,
        (
            (labels[i], *values[i, [0, 2, 3]], *([None] * 3 if labels[i] == "θ" else values[i, [0, 2, 3]] ** 2))
            for i in rows
        ),
        note=limits_note("percentile", "the SD") + " The row of θ gives the dispersion itself." * has_theta,
        guide="A lower limit of 0 means that the data are compatible with no such variation.",
    )


def _test_table(tests: list[BootstrapTest], count: int) -> Table:
    return make_table(
        "Bootstrap likelihood-ratio tests",
        {
            "Term": "text",
            "χ²": "statistic",
            "df": "integer",
            "Chi-square p": "p",
            "Bootstrap p": "p",
            "Failed": "integer",
        },
        ((t.label, t.observed.statistic, t.observed.df, t.observed.p, t.p, count - t.n_fitted) for t in tests),
        note=f"The bootstrap p cannot be below 1 / {count + 1:,}. Fixed terms are tested as Type II.",
        guide="Data were simulated from the model without the term. The bootstrap p is the share of them whose "
        "likelihood ratio is as large as the real one. It is the safer p with few groups, and for variances.",
    )


def _plot(title: str, what: str, labels: list[str], values: Floats, rows: list[int]) -> Plot:
    series = make_series(
        "points", values[rows, 0], np.arange(len(rows)), lower=values[rows, 2], upper=values[rows, 3], horizontal=True
    )
    axis = Axis("", tuple(labels[i] for i in rows), reversed=True)
    return Plot(title, Axis(what), axis, (Panel((series,), x_guides=(0.0,)),), caption="With bootstrap 95% CI.")
