"""The main tables of a model."""

import math
from typing import Any

from engine.analyses.model.vocabulary import scale_of
from engine.design.terms import Term, term_label
from engine.models.fitted import FittedModel
from engine.results.blocks import Format, Table, make_table
from engine.stats.inference import ChiSquareTest, exponentiated


def coefficient_table(fit: FittedModel) -> Table:
    scale, rows = scale_of(fit), fit.coefficients
    statistic = "t" if math.isfinite(fit.test_df) else "z"
    labels = rows["outcome"] + ": " + rows["label"] if "outcome" in rows else rows["label"]
    headings: dict[str, Format] = {
        "Term": "text",
        "Estimate": "number",
        "SE": "number",
        statistic: "statistic",
        "p": "p",
    }
    columns: list[Any] = [labels, rows["estimate"], rows["se"], rows["z"], rows["p"]]
    if scale.ratio:
        headings |= {scale.ratio: "ratio", "Lower": "ratio", "Upper": "ratio"}
        columns += [exponentiated(rows[name].to_numpy()) for name in ("estimate", "lower", "upper")]
    else:
        headings |= {"Lower": "number", "Upper": "number"}
        columns += [rows["lower"], rows["upper"]]
    note = f"Lower and Upper are the 95% Wald interval of the {(scale.ratio or 'estimate').lower()}."
    if any(len(term) > 1 for term in fit.model.spec.formula.terms):
        note += " A term that is part of an interaction is estimated where the other predictors in it are coded 0."
    guide = (
        f"Each estimate is a change in the {scale.link.lower()}: between the levels named, or per unit of a number. "
        "The intercept is the value where every predictor is coded 0, which with treatment coding means the reference "
        f"levels. SE is the standard error, and {statistic} is the estimate divided by it."
    )
    return make_table(
        "Fixed effects" if fit.is_mixed else "Coefficients",
        headings,
        zip(*columns, strict=True),
        note=note,
        guide=guide,
    )


def term_table(fit: FittedModel, tests: dict[Term, ChiSquareTest]) -> Table:
    return make_table(
        "Tests of terms",
        {"Term": "text", "χ²": "statistic", "df": "integer", "p": "p"},
        ((term_label(term), test.statistic, test.df, test.p) for term, test in tests.items()),
        note=f"{'Penalised l' if fit.penalised else 'L'}ikelihood-ratio tests, Type II.",
        guide="Each row compares the model with and without the term, leaving out any interaction that contains it. "
        "A small p is evidence that the term matters; a large one does not show that it has no effect.",
    )
