"""Chosen models side by side."""

import itertools
from typing import Self

import numpy as np
import pandas as pd

from engine.analyses.model.analysis import ModelBased
from engine.analyses.model.tables import tests_table
from engine.analyses.model.vocabulary import coefficient_labels, method_name, model_name, modelled, sample, test_name
from engine.analyses.phrases import capitalised, evidence, methods_of, sentences, test_phrase, write_up_of
from engine.data.simulated import simulated_trials
from engine.design.editing import has_term
from engine.design.terms import Formula, term_label
from engine.errors import InputError
from engine.models.comparison import fit_together, is_nested, nested_test
from engine.models.fitted import FittedModel, fitting
from engine.models.spec import ModelSpec
from engine.models.term_tests import usable
from engine.progress import Progress
from engine.results.blocks import Axis, Block, Format, Notice, Panel, Plot, Result, Table, Text, make_series, make_table
from engine.results.formats import format_cell, listed
from engine.stats.inference import ALPHA, Test

MOST_MODELS = 12
CLOSE_AIC = 2


class ModelComparison(ModelBased, frozen=True, tag="model_comparison"):
    title = "Compare models"
    order = 210
    help_page = "models"
    takes_matched_sets = True

    others: tuple[ModelSpec, ...] = ()  # they come before `model`, which is the one in the builder

    @property
    def models(self) -> tuple[ModelSpec, ...]:
        return tuple(dict.fromkeys([*self.others, self.model]))

    def still_needed(self) -> str:
        hint = "Keep this model, then change it to make another."
        return super().still_needed() or (hint if len(self.models) < 2 else "")

    def label(self) -> str:
        return f"Models of {self.model.formula.outcome}" if self.model.formula.outcome else self.title

    def built_up(self) -> Self:
        """With the models that lead to the builder's, from no predictors and a term at a time."""
        formula = self.model.formula
        sizes = range(bool(formula.strata) or not formula.intercept, len(formula.terms))
        return self.but(others=tuple(self.model.but(formula=formula.but(terms=formula.terms[:k])) for k in sizes))

    @fitting()
    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        if len(self.models) > MOST_MODELS:
            raise InputError(f"Up to {MOST_MODELS} models can be compared at once, and there are {len(self.models)}.")
        fits = fit_together(data, self.models, progress)
        tests: dict[tuple[int, int], Test] = {}
        untested = []
        for before, after in itertools.pairwise(range(len(fits))):
            smaller, larger = sorted((before, after), key=lambda index: fits[index].n_params)
            if test := nested_test(fits[smaller], fits[larger], progress):
                tests[smaller + 1, larger + 1] = test
            else:
                untested.append(f"Models {before + 1} and {after + 1} {_why_untested(fits[smaller], fits[larger])}.")
        sound = all(fit.converged for fit in fits)
        blocks: list[Block] = [Text(sentence, "finding") for sentence in _findings(fits, tests) if sound]
        blocks += [*_notices(fits), _model_table(fits)]
        if tests:
            blocks.append(_test_table(fits, tests))
        blocks += [Text(" ".join(untested), "note")] * bool(untested) + [_estimate_table(fits), _criteria_plot(fits)]
        last = max(fits, key=lambda fit: fit.is_mixed)
        listing = [f"({number}) {fit.model.spec.formula}, {model_name(fit)}" for number, fit in enumerate(fits, 1)]
        left_out = last.model.frame.left_out()
        return Result(
            f"Comparison of {len(fits)} models of {modelled(last)}",
            sentences(f"All use the same {sample(last)}.", left_out, f"Fitted by {method_name(last)}."),
            tuple(blocks),
            methods_of(
                left_out,
                f"We compared {len(fits)} models of the same {sample(last)} by AIC and BIC, and tested each against "
                f"the one before where they were nested: {'; '.join(listing)}.",
                f"All were fitted by {method_name(last)}.",
            ),
            _write_up(fits, tests) if sound else "",
        )

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(ModelSpec(Formula.parse("correct ~ clause * phrase"))).built_up()


def _why_untested(smaller: FittedModel, larger: FittedModel) -> str:
    if not (smaller.converged and larger.converged):
        return "cannot be tested, because one did not converge"
    if not is_nested(smaller, larger):
        return "are not nested, so no test applies; compare their AIC"
    return "are equivalent" if smaller.n_params == larger.n_params else "have no test with these options"


def _findings(fits: list[FittedModel], tests: dict[tuple[int, int], Test]) -> list[str]:
    aic, bic = np.array([fit.aic for fit in fits]), np.array([fit.bic for fit in fits])
    best, by_bic = aic.argmin() + 1, bic.argmin() + 1
    sentence = f"Model {best} has the lowest AIC" + (
        " and BIC." if best == by_bic else f", and model {by_bic} the lowest BIC."
    )
    if close := [str(index + 1) for index in np.flatnonzero(aic < aic.min() + CLOSE_AIC) if index + 1 != best]:
        sentence += f" AIC hardly tells model {best} from {'model' if len(close) == 1 else 'models'} {listed(close)}."
    return [sentence] + [
        evidence(
            f"model {larger}{_additions(fits[smaller - 1], fits[larger - 1])} fits better than model {smaller}", test.p
        )
        for (smaller, larger), test in tests.items()
    ]


def _additions(smaller: FittedModel, larger: FittedModel) -> str:
    """Such as ", which adds age,". Nothing unless added terms are the whole difference."""
    a, b = smaller.model.spec, larger.model.spec
    added = [term_label(term) for term in b.formula.terms if not has_term(a.formula.terms, term)]
    is_all = len(a.formula.terms) + len(added) == len(b.formula.terms) and a.formula.random == b.formula.random
    return f", which adds {listed(added, 4)}," if added and is_all and a.family == b.family else ""


def _criteria_plot(fits: list[FittedModel]) -> Plot:
    series = []
    for colour, name in enumerate(("AIC", "BIC")):
        values = np.array([getattr(fit, name.lower()) for fit in fits])
        tips = [f"{name} {format_cell(value, 'statistic')}" for value in values]
        places = np.arange(len(fits)) + 0.16 * colour - 0.08
        series.append(make_series("points", places, values - values.min(), texts=tips, name=name, colour=colour))
    numbers = tuple(str(number) for number in range(1, len(fits) + 1))
    axes = Axis("Model", numbers), Axis("Above the lowest")
    return Plot("AIC and BIC", *axes, (Panel(tuple(series), y_guides=(0.0,)),), caption="Lower is better.")


def _write_up(fits: list[FittedModel], tests: dict[tuple[int, int], Test]) -> str:
    verdicts = [
        f"Model {larger} {'fitted' if test.p < ALPHA else 'did not fit'} significantly better than model {smaller}, "
        f"{test_phrase(test)}."
        for (smaller, larger), test in tests.items()
    ]
    values = listed([format_cell(fit.aic, "statistic") for fit in fits], MOST_MODELS)
    return write_up_of(*verdicts, f"In order, the models' AIC values were {values}.")


def _notices(fits: list[FittedModel]) -> list[Notice]:
    """Without their remedies, which would change the builder's model and not the one concerned."""
    models: dict[Notice, list[str]] = {}
    for number, fit in enumerate(fits, 1):
        for notice in fit.notices:
            models.setdefault(Notice(notice.text, notice.severity), []).append(str(number))
    return [
        Notice(f"Model{'s' * (len(numbers) > 1)} {listed(numbers)}: {notice.text}", notice.severity)
        for notice, numbers in models.items()
    ]


def _model_table(fits: list[FittedModel]) -> Table:
    differ = len({(fit.family.name, fit.family.link_name) for fit in fits}) > 1
    lowest = min(fit.aic for fit in fits)
    rows = []
    for number, fit in enumerate(fits, 1):
        terms = str(fit.model.spec.formula.but(outcome="", trials="", failures="")).removeprefix("? ~ ")
        name = f"{number}: {'no predictors' if terms == '1' else terms}" + f", {model_name(fit)}" * differ
        rows.append([name, fit.n_params, fit.log_likelihood, fit.aic, fit.aic - lowest, fit.bic])
    numbers: dict[str, Format] = dict.fromkeys(("Log-likelihood", "AIC", "ΔAIC", "BIC"), "statistic")
    note = "All are penalised, so that they can be compared. " * fits[0].penalised
    note += "AIC and BIC take no account of clusters." * any(fit.model.spec.cluster != "" for fit in fits)
    return make_table(
        "Models",
        {"Model": "text", "Parameters": "integer", **numbers},
        rows,
        note=note.strip(),
        guide="AIC and BIC charge for each parameter, BIC more heavily, and lower is better. ΔAIC is the distance from "
        "the best: under 2 is little, and over 10 is a lot.",
    )


def _test_table(fits: list[FittedModel], tests: dict[tuple[int, int], Test]) -> Table:
    pairs = [(fits[smaller - 1], fits[larger - 1]) for smaller, larger in tests]
    names = dict.fromkeys(test_name(larger, usable(larger)) for _, larger in pairs)
    note = f"{capitalised(listed(list(names)))} tests."
    if any(b.n_params - len(b.estimate.beta) > a.n_params - len(a.estimate.beta) for a, b in pairs):
        note += " Where a variance or dispersion is tested, p is conservative: it may be about twice too large."
    return tests_table(
        "Tests of nested models",
        "Models",
        {f"{larger} against {smaller}": test for (smaller, larger), test in tests.items()},
        note=note,
        guide="Each model is set against its neighbour, where one is a special case of the other. A small p is "
        "evidence that the larger fits better.",
    )


def _estimate_table(fits: list[FittedModel]) -> Table:
    cells: dict[str, list[float | None]] = {}
    for index, fit in enumerate(fits):
        for label, row in zip(coefficient_labels(fit.coefficients), fit.coefficients.to_dict("records"), strict=True):
            cells.setdefault(label, [None] * (2 * len(fits)))[2 * index : 2 * index + 2] = row["estimate"], row["se"]
    headings: dict[str, Format] = {"Term": "text"}
    for number in range(1, len(fits) + 1):
        headings |= {f"Model {number}": "number", f"SE {number}": "number"}
    return make_table(
        "Estimates",
        headings,
        ([label, *values] for label, values in cells.items()),
        guide="Each model's coefficients and standard errors. A term changes its meaning when an interaction with it "
        "is added.",
    )
