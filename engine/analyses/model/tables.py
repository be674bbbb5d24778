"""The main tables of a model."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.analyses.model.vocabulary import interval_name, lacking_phrase, robust_name, scale_of, test_name, tests_name
from engine.analyses.phrases import capitalised, limits_note
from engine.design.codings import MOST_CODED_LEVELS, coding_table
from engine.design.matrices import FactorEncoder
from engine.design.terms import Term, Variable, term_label, variables_of
from engine.models.fitted import FittedModel
from engine.models.term_tests import Statistic, TestType
from engine.results.blocks import Format, Table, make_table
from engine.results.formats import listed
from engine.stats.inference import FTest, Test, exponentiated

CONDITIONAL = "A term that is part of an interaction is estimated where the other predictors in it are coded 0."


def coefficients_title(fit: FittedModel) -> str:
    return "Fixed effects" if fit.is_mixed else "Coefficients"


def coefficient_table(fit: FittedModel) -> Table:
    scale, rows = scale_of(fit), fit.coefficients
    statistic, kind = "t" if fit.is_linear else "z", "ratio" if scale.ratio else "number"
    columns: dict[str, tuple[Any, Any]] = {"Term": ("text", rows["label"])}
    if "outcome" in rows:
        columns["Outcome"] = ("text", rows["outcome"])
    columns |= {"Estimate": ("number", rows["estimate"]), "SE": ("number", rows["se"])}
    if not _has_profile_tests(fit):  # z would contradict the p beside it
        columns[statistic] = ("statistic", rows["z"])
    columns["p"] = ("p", rows["p"])
    # The exponential of a threshold is no odds ratio.
    n_blank = fit.family.n_extra + 1 if fit.family.name == "ordinal" and scale.ratio else 0
    for heading, name in ((scale.ratio, "estimate"), ("Lower", "lower"), ("Upper", "upper")):
        if heading:
            values = exponentiated(rows[name].to_numpy()) if scale.ratio else rows[name]
            columns[heading] = (kind, [None] * n_blank + list(values)[n_blank:])
    return make_table(
        coefficients_title(fit),
        {heading: kind for heading, (kind, _) in columns.items()},
        zip(*(values for _, values in columns.values()), strict=True),
        note=_coefficient_note(fit),
        guide=_coefficient_guide(fit),
    )


def _has_profile_tests(fit: FittedModel) -> bool:
    return fit.profiled is not None and not np.isnan(fit.profiled.p).all()


def _coefficient_note(fit: FittedModel) -> str:
    outcome, spec = fit.model.outcome, fit.model.spec
    of = (scale_of(fit).ratio or "estimate").lower()
    notes = [limits_note(interval_name(fit), f"the {of}")]
    if fit.profiled:
        lacking = np.isnan(fit.profiled.limits).any(axis=1) & ~np.isnan(fit.reported.weights[:, 0])
        if lacking.any():
            notes.append(f"It is Wald's for: {', '.join(np.array(fit.reported.labels)[lacking])}.")
    elif spec.intervals == "profile" and not fit.is_linear:
        notes.append("Profile intervals are not available for this fit.")
    elif fit.is_firth and not fit.is_robust:
        notes.append("Profile intervals are more accurate for a Firth fit; choose them under Tests and intervals.")
    if _has_profile_tests(fit):
        notes.append("Each p is from a penalised likelihood-ratio test.")
    if fit.is_robust:
        notes.append(f"Standard errors are {robust_name(fit)}.")
    if fit.family.name == "multinomial":
        notes.append(f'Each outcome is set against "{outcome.levels[0]}".')
    if fit.family.name == "ordinal" and spec.formula.terms:
        notes.append(f'For a predictor, a positive estimate means a shift towards "{outcome.levels[-1]}".')
    if any(len(term) > 1 for term in spec.formula.terms):
        notes.append(CONDITIONAL)
    notes += [
        f"{variable.column} is {encoder.basis.note}."
        for variable, encoder in fit.model.design.encoders.items()
        if not isinstance(encoder, FactorEncoder) and encoder.basis.note
    ]
    return " ".join(notes)


def _coefficient_guide(fit: FittedModel) -> str:
    scale = scale_of(fit)
    guide = (
        f"Each estimate is a change in the {scale.link.lower()}: between the levels named, or per unit of a number. "
    )
    if fit.family.name == "ordinal":
        guide += "A threshold is the boundary between two neighbouring categories on that scale. "
    elif () in fit.model.design.terms:
        guide += "The intercept is the value where every predictor is coded 0: with treatment coding, at the reference "
        guide += "levels. "
    if scale.ratio:
        guide += f"The {scale.ratio.lower()} is the exponential of the estimate, and 1 means no difference"
        guide += (
            f"; for the intercept it is the {scale.quantity}, not a ratio. " if () in fit.model.design.terms else ". "
        )
    return f"{guide}SE is the standard error. The interval holds the values that the data are compatible with."


def tests_table(title: str, first: str, tests: Mapping[str, Test], **extras: str) -> Table:
    if any(isinstance(test, FTest) for test in tests.values()):
        headings: dict[str, Format] = {"F": "statistic", "df": "integer", "Residual df": "integer"}
    else:
        headings = {"χ²": "statistic", "df": "integer"}
    rows = []
    for name, test in tests.items():
        residual = [test.df_residual if isinstance(test, FTest) else None] * (len(headings) - 2)
        rows.append([name, test.statistic if test.df else math.nan, test.df, *residual, test.p])
    return make_table(title, {first: "text", **headings, "p": "p"}, rows, **extras)


def term_table(
    fit: FittedModel,
    tests: Mapping[Term, Test],
    linearity: Mapping[Variable, Test] | None = None,
    kind: TestType = "II",
    statistic: Statistic = "lr",
) -> Table:
    rows = {term_label(term): test for term, test in tests.items()}
    rows |= {f"Non-linear part of {variable.column}": test for variable, test in (linearity or {}).items()}
    note = f"{tests_name(fit, kind, statistic)}."
    for term in tests:
        if lacking := lacking_phrase(fit, term):
            note += f" The model lacks {lacking}, so the test of {term_label(term)} covers that too."
    crossed = variables_of(term for term in tests if len(term) > 1)
    numbers = [v.label for v in crossed if not isinstance(fit.model.encoders[v], FactorEncoder)]
    if kind == "III" and numbers:
        note += f" A term that interacts with a number ({listed(numbers)}) is tested where that number is 0."
    if any(not test.df for test in rows.values()):
        note += " A term with 0 df adds nothing to the others, and cannot be tested."
    if any(test.df and math.isnan(test.statistic) for test in rows.values()):
        note += " A term with too many df for the clusters cannot be tested."
    how = {
        "II": "Each row compares the model with and without the term, leaving out any interaction that contains it.",
        "III": "Each row tests a term with all others kept, averaging equally over the levels of the factors that it "
        "interacts with, and at 0 of any such number.",
    }
    guide = f"{how[kind]} A small p is evidence that the term matters; a large one does not show that it has no effect."
    return tests_table("Tests of terms", "Term", rows, note=note, guide=guide)


def global_table(fit: FittedModel, tests: Mapping[str, Test]) -> Table:
    names = {"lr": test_name(fit, "lr"), "wald": test_name(fit, "wald"), "f": test_name(fit, "wald"), "score": "score"}
    return tests_table(
        "Tests of the whole model",
        "Test",
        {capitalised(names[key]): test for key, test in tests.items()},
        guide="Each sets the model against one without predictors. They agree in large samples; where they do not, "
        "trust the likelihood ratio.",
    )


def coding_tables(fit: FittedModel) -> list[Table]:
    factors = (encoder for encoder in fit.model.encoders.values() if isinstance(encoder, FactorEncoder))
    return [coding_table(f.coding, f.levels, f.coded) for f in factors if len(f.levels) <= MOST_CODED_LEVELS]
