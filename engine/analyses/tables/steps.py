"""A chi-square test worked step by step."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.analyses.tables.plots import chi_square_curve
from engine.analyses.tables.verdicts import Verdict
from engine.results.blocks import Block, Text, make_table
from engine.results.formats import format_cell, p_phrase
from engine.stats.inference import ALPHA
from engine.stats.tables.chi_square import Discrepancy, critical_chi_square


@dataclass(frozen=True)
class Reasoning:
    """The words that differ from one chi-square test to another."""

    null: str
    alternative: str
    expectation: str  # how an expected count comes about, and the sum for the first cell
    df: str  # the rule, and the sum
    cells: Sequence[str]


def worked_steps(fit: Discrepancy, words: Reasoning, verdict: Verdict) -> list[Block]:
    test, critical = fit.pearson, critical_chi_square(fit.df)
    statistic, threshold = format_cell(test.statistic, "statistic"), format_cell(critical, "statistic")
    observed, expected, parts = fit.observed.ravel(), fit.expected.ravel(), fit.contributions.ravel()
    working = make_table(
        "Each cell's contribution",
        {"Cell": "text", "O": "integer", "E": "number", "O − E": "number", "(O − E)² / E": "number"},
        [
            *zip(words.cells, observed, expected, observed - expected, parts, strict=True),
            ("Sum", observed.sum(), observed.sum(), 0.0, test.statistic),
        ],
        guide="O is the observed count and E the expected one. The cells with the largest contributions are where "
        "the data depart most from the null hypothesis.",
    )
    if test.p < ALPHA:
        decision = f"{statistic} is greater than {threshold} ({p_phrase(test.p)}), so the null hypothesis is rejected."
    else:
        decision = (
            f"{statistic} is not greater than {threshold} ({p_phrase(test.p)}), so the null hypothesis is not "
            "rejected. That is not the same as accepting it."
        )
    if verdict.is_exact:
        decision += (
            f" The curve is only an approximation, though, and the conclusion above rests on the exact test "
            f"({p_phrase(verdict.p)}), which {'rejects' if verdict.is_clear else 'does not reject'} it."
        )
    return [
        Text("Step 1. State the hypotheses", "heading"),
        Text(f"Null hypothesis: {words.null}. Alternative: {words.alternative}."),
        Text("Step 2. Find the counts that the null hypothesis expects", "heading"),
        Text(f"{words.expectation} = {format_cell(expected[0], 'number')}."),
        Text("Step 3. Add up how far each count is from its expectation", "heading"),
        Text(f"X² = Σ (O − E)² / E = {statistic}."),
        working,
        Text("Step 4. Find the critical value", "heading"),
        Text(
            f"The degrees of freedom are {words.df} = {fit.df}. If the null hypothesis is true, X² is greater than "
            f'{threshold} in only 5% of samples. The plot "Chi-square curve" shows both values.'
        ),
        Text("Step 5. Decide", "heading"),
        Text(decision),
        chi_square_curve(test),
    ]
