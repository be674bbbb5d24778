"""ANOVA beside logit: one data set, analysed in every way that is in use for proportions."""

import math
from collections.abc import Mapping
from typing import Annotated, Self

import numpy as np
import pandas as pd
from msgspec import Meta
from msgspec.structs import replace

from engine.analyses.base import Analysis
from engine.analyses.model.analysis import ModelAnalysis, ModelBased
from engine.analyses.model.tables import coefficient_table, term_table
from engine.analyses.model.vocabulary import method_name, modelled, subtitle, tests_name
from engine.analyses.phrases import methods_of, test_phrase, write_up_of
from engine.analyses.resampling.anova_blocks import (
    Tests,
    condition_plots,
    condition_table,
    ratio_table,
    separate_table,
    unit_notices,
    weighted_table,
)
from engine.data.simulated import simulated_trials
from engine.design.editing import with_variable_replaced
from engine.design.frame import Factor
from engine.design.terms import Formula, Term, term_label
from engine.errors import InputError
from engine.models.adviser import maximal_random
from engine.models.centring import is_hierarchical
from engine.models.factorial import Experiment
from engine.models.fitted import FittedModel, fit_model, fitting
from engine.models.setup import set_up
from engine.models.spec import ModelSpec
from engine.models.term_tests import type2_tests
from engine.progress import Progress
from engine.results.blocks import Block, Heading, Notice, Result, Table, Text
from engine.results.formats import counted, format_cell, listed, p_phrase
from engine.spec import Column
from engine.stats.anova import SCALES, Cells, VarianceRatio, empirical_logit, proportion_tests
from engine.stats.inference import ALPHA, ChiSquareTest

F_GUIDE = "F1 treats subjects as the sample and F2 items. min F′ asks for both at once, and is the strictest."


class AnovaAnalysis(ModelBased, frozen=True, tag="anova"):
    title = "ANOVA beside logit"
    order = 310
    help_page = "anova"
    command = "anova"
    arguments = ("formula",)

    subject: Annotated[Column, Meta(description="the column of subjects")] = ""
    item: Annotated[Column, Meta(description="the column of items, if there are any")] = ""
    arcsine_correction: Annotated[bool, Meta(description="take 0 as 1/4n and 1 as 1 - 1/4n")] = False

    def still_needed(self) -> str:
        if needed := super().still_needed():
            return needed
        return "Choose the subjects." if not self.subject else "" if self.model.formula.terms else "Add a predictor."

    def label(self) -> str:
        return f"ANOVA and logit of {self.model.formula.outcome}" if self.model.formula.outcome else self.title

    def following(self, other: Analysis) -> Self:
        fresh = super().following(other)
        groups = dict.fromkeys(term.group[0] for term in fresh.model.formula.random if len(term.group) == 1)
        subject, item, *_ = *groups, "", ""
        return fresh.but(subject=subject, item=item)

    def experiment(self, data: pd.DataFrame) -> Experiment:
        """Its model is the ordinary logit model, on the rows that every method uses."""
        units, formula = tuple(filter(None, (self.subject, self.item))), self.model.formula.but(random=())
        if self.subject == self.item or set(units) & set(formula.columns()):
            raise InputError("Subjects and items must be columns of their own, not used for anything else.")
        if not is_hierarchical(formula.terms, intercept=True):
            raise InputError("ANOVA tests an interaction beside all its parts. Add the missing ones, as a * b does.")
        complete = (*self.model.columns(), *units)
        spec = self.model.but(formula=formula, link=None, complete_in=complete, robust=False, cluster="")
        experiment = Experiment(set_up(data, spec))
        for variable, factor in experiment.factors.items():  # all methods must test the same comparisons
            if len(factor.levels) > 2 and not isinstance(experiment.model.frame.columns[variable.column], Factor):
                formula = with_variable_replaced(formula, variable, variable.but(transform="factor", arguments=()))
        return experiment if formula == spec.formula else Experiment(set_up(data, spec.but(formula=formula)))

    def mixed_spec(self, data: pd.DataFrame, experiment: Experiment) -> ModelSpec:
        """The formula's own random terms, and the maximal ones for subjects or items where it has none."""
        model, given = experiment.model, self.model.formula.random
        missing = [unit for unit in (self.subject, self.item) if unit and all(term.group != (unit,) for term in given)]
        random = (*given, *(maximal_random(data, model, (unit,)) for unit in missing))
        return model.spec.but(formula=model.spec.formula.but(random=random))

    @fitting()
    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        experiment = self.experiment(data)
        terms = experiment.model.spec.formula.terms
        mixed = fit_model(data, self.mixed_spec(data, experiment), progress)
        ordinary = fit_model(data, experiment.model.spec, progress)
        fits = {"Ordinary logit": ordinary, "Mixed logit": mixed}
        logit = {name: type2_tests(fit, progress) for name, fit in fits.items()}

        units = {unit: experiment.cells(unit) for unit in (self.subject, self.item) if unit}
        testable = {name: cells for name, cells in zip(("F1", "F2"), units.values(), strict=False) if cells.testable}
        anovas = {title: self._anova(experiment, testable, scale) for scale, title in SCALES.items() if testable}
        p = {f"{title}, {name}": _p(own) for title, tests in anovas.items() for name, own in tests.items()}
        details: list[Block] = [
            ratio_table(title, tests, self._design(experiment, units), F_GUIDE) for title, tests in anovas.items()
        ]
        if weighted := {unit: fit for unit in units if (fit := experiment.weighted_regression(unit))}:
            p |= {f"Empirical logit by {unit}": _p(fit.tests) for unit, fit in weighted.items()}
            guide = (
                "Each cell's log-odds is weighted by its precision. Cells of one subject or item count as independent."
            )
            tests = {f"by {unit}": fit.tests for unit, fit in weighted.items()}
            details += [
                ratio_table("Empirical-logit regression", tests, "Weighted least squares.", guide),
                weighted_table(weighted),
            ]
        if cells := testable.get("F1"):
            log_odds = experiment.separate_regressions(cells)[2]
            separate = {term: cells.test(log_odds, experiment.effect(term)) for term in terms}
            p[f"Regression for each {self.subject}"] = _p(separate)
            guide = "The subjects' coefficients are tested across subjects. Items are ignored."
            details += [
                ratio_table("Separate logistic regressions", {"F1": separate}, "With Firth's penalty.", guide),
                separate_table(experiment, self.subject, cells),
            ]
        for name, ratios in logit.items():
            p[name] = _p(ratios)
            details.append(replace(term_table(fits[name], ratios), title=name))
        opener = ModelAnalysis(mixed.model.spec).as_remedy("Open the mixed model")
        findings = _findings(experiment, anovas.get("ANOVA", {}), logit["Mixed logit"]) if mixed.converged else []
        blocks: list[Block] = [Text(sentence, "finding") for sentence in findings]
        blocks += [notice for unit, own in units.items() for notice in unit_notices(experiment, unit, own)]
        blocks += mixed.notices
        blocks += [_verdicts(terms, p), condition_table(experiment, self.subject), *details, coefficient_table(mixed)]
        blocks += [Notice(f"The mixed model is {mixed.model.spec.formula}", remedies=(opener,))]
        blocks += condition_plots(experiment, self.subject)
        write_up = _write_up(anovas.get("ANOVA", {}), logit["Mixed logit"]) if mixed.converged else ""
        title = f"ANOVA beside logit for {mixed.model.outcome.event}"
        return Result(title, subtitle(mixed), tuple(blocks), self._methods(mixed, testable), write_up)

    def _anova(self, experiment: Experiment, units: dict[str, Cells], scale: str) -> Tests:
        by_term = {
            term: proportion_tests(
                list(units.values()),
                experiment.successes,
                experiment.trials,
                experiment.effect(term),
                scale,
                self.arcsine_correction,
            )
            for term in experiment.model.spec.formula.terms
        }
        names = [*units, "min F′"] if len(units) == 2 else list(units)
        return {name: {term: tests[index] for term, tests in by_term.items()} for index, name in enumerate(names)}

    @staticmethod
    def _design(experiment: Experiment, units: dict[str, Cells]) -> str:
        names = [variable.column for variable in experiment.factors]
        return " ".join(
            f"{kind} {unit}: {listed([names[f] for f in factors])}."
            for unit, cells in units.items()
            for kind, factors in (("Within", cells.within), ("Between", cells.between))
            if factors
        )

    def _methods(self, mixed: FittedModel, tests: dict[str, Cells]) -> str:
        names = {"F1": self.subject, "F2": self.item}
        units = listed([f"by {names[test]} ({test})" for test in tests])
        corrected = ", with Bartlett's correction for proportions of 0 and 1," * self.arcsine_correction
        incomplete = {names[test]: int((cells.has_gaps | cells.changes_group).sum()) for test, cells in tests.items()}
        dropped = listed([f"{counted(count, 'level')} of {name}" for name, count in incomplete.items() if count])
        return methods_of(
            mixed.model.frame.left_out(),
            f"We analysed {modelled(mixed)} with the mixed logit model {mixed.model.spec.formula}, fitted by "
            f"{method_name(mixed)}, and with an ordinary logit model, using {tests_name(mixed)}.",
            f"Raw and arcsine-square-root proportions{corrected} were submitted to Type III ANOVAs {units}, with the "
            "Greenhouse-Geisser correction of p for within effects with several degrees of freedom." * bool(tests),
            f"The ANOVAs left out {dropped} that did not fit the design." * bool(dropped),
            "Empirical logits were analysed by weighted regression.",
        )

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        formula = Formula.parse("correct ~ clause * phrase + (1 | subject) + (1 | item)")
        return simulated_trials(), cls(ModelSpec(formula), "subject", "item")


def _p(tests: Mapping[Term, VarianceRatio | ChiSquareTest]) -> dict[Term, float]:
    return {term: test.p for term, test in tests.items()}


def _verdicts(terms: tuple[Term, ...], p: dict[str, dict[Term, float]]) -> Table:
    return Table(
        "Verdicts",
        (Heading("Method", "text"), *(Heading(term_label(term), "p") for term in terms)),
        tuple((method, *(own[term] for term in terms)) for method, own in p.items()),
        note="p-values; those below .05 are shaded.",
        guide="Only the mixed logit model both respects the bounds of a proportion and allows for subjects and items "
        "at once. Ordinary logit treats every trial as independent, so its p-values can be too small.",
        shading=tuple((0.0, *(0.6 * (own[term] < ALPHA) for term in terms)) for own in p.values()),
    )


def _findings(experiment: Experiment, anova: Tests, mixed: Mapping[Term, ChiSquareTest]) -> list[str]:
    """ANOVA finds an effect if F1 and F2 both do, which is the usual criterion."""
    if not anova:
        return ["ANOVA cannot be run on this design, so there is nothing to set beside the logit models."]
    found, agreed, untested = [], [], []
    for term, test in mixed.items():
        own = {name: tests[term].p for name, tests in anova.items() if name != "min F′"}
        is_clear = all(p < ALPHA for p in own.values())
        by_anova = f"ANOVA on proportions ({'; '.join(f'{name}: {p_phrase(p)}' for name, p in own.items())})"
        by_logit = f"the mixed logit model ({p_phrase(test.p)})"
        if any(map(math.isnan, [test.p, *own.values()])):
            untested.append(term_label(term))
        elif is_clear == (test.p < ALPHA):
            agreed.append(f"{term_label(term)} ({'evidence' if is_clear else 'no clear evidence'} in both)")
        else:
            finder, other = (by_anova, by_logit) if is_clear else (by_logit, by_anova)
            found.append(
                f"For {term_label(term)}, {finder} finds an effect, but {other} finds no clear evidence. "
                f"{_why(experiment, term)}"
            )
    if agreed:
        found.append(f"ANOVA and the mixed logit model agree on {listed(agreed)}.")
    if untested:
        found.append(f"They cannot be compared on {listed(untested)}, which one of them cannot test.")
    return found


def _why(experiment: Experiment, term: Term) -> str:
    effect = experiment.effect(term)
    if [experiment.sizes[f] for f in effect] == [2, 2]:
        k, n = (
            np.moveaxis(t.reshape(experiment.sizes), effect, (0, 1)).reshape(2, 2, -1).sum(axis=2)
            for t in experiment.totals
        )
        if n.all():
            points, log_odds = 100 * np.diff(k / n, axis=0)[0], np.diff(empirical_logit(k, n), axis=0)[0]
            one, other = experiment.factors[term[1]].levels
            a, b, c, d = (format_cell(value, "statistic") for value in (*points, *log_odds))
            return (
                f'The effect of {term[0].label} is {a} percentage points for "{one}" and {b} for "{other}"; '
                f"in log-odds it is {c} and {d}. Only proportions are squeezed near 0 and 1: compare the plots."
            )
    return (
        "ANOVA compares proportions, which are squeezed near 0 and 1, and weighs every cell alike. The logit model "
        "compares log-odds, and allows for subjects and items at once: compare the plots."
    )


def _write_up(anova: Tests, mixed: Mapping[Term, ChiSquareTest]) -> str:
    reports = []
    for term, test in mixed.items():
        if not test.df:
            continue
        ratios = [
            f"{name}({t.df1:g}, {t.df2:.4g}) = {format_cell(t.statistic, 'statistic')}, {p_phrase(t.p)}"
            for name, own in anova.items()
            if not math.isnan((t := own[term]).statistic)
        ]
        by_anova = f", and ANOVA on proportions gave {'; '.join(ratios)}" if ratios else ""
        reports.append(f"For {term_label(term)}, the mixed logit model gave {test_phrase(test)}{by_anova}.")
    return write_up_of(*reports)
