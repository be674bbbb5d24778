"""Phrases and small tables that the analyses of counts share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.analyses.phrases import evidence
from engine.analyses.tables.base import Basis, wants_exact
from engine.arrays import Floats
from engine.results.blocks import Block, Cell, Format, Heading, Notice, Table, make_table
from engine.results.formats import counted, format_cell, p_phrase
from engine.stats.inference import ALPHA, ChiSquareTest
from engine.stats.tables.chi_square import Discrepancy
from engine.stats.tables.exact import ExactTest

FULL_SHADE = 4.0  # the residual that gets the strongest colour
NOTABLE_RESIDUAL = 1.96

Row = tuple[Cell, ...]


@dataclass(frozen=True)
class Verdict:
    """The test on which a conclusion rests."""

    name: str  # such as "Pearson's chi-square test"
    p: float
    support: str  # such as "X² = 4.81, df = 1, p = .028"
    apa: str
    is_exact: bool = False

    @property
    def is_clear(self) -> bool:
        return self.p < ALPHA

    def conclusion(self, claim: str, otherwise: str) -> str:
        """`otherwise` is the null hypothesis, which a large p-value does not establish."""
        caution = "" if self.is_clear else f" That does not show that {otherwise}."
        return evidence(claim, self.p, self.support) + caution

    def report(self, what: str) -> str:
        """`what` has {} where "significant" goes."""
        before, _, after = what.rpartition("{}")
        word = "statistically significant" if self.is_clear else "not statistically significant"
        return f"{before}{word}{after}, {self.apa}."


@dataclass(frozen=True)
class Part:
    """A share of a result."""

    verdict: Verdict
    findings: list[str]
    notices: list[Notice]
    blocks: list[Block]
    methods: str
    write_up: str


def by_chi_square(name: str, test: ChiSquareTest, n: float) -> Verdict:
    value, p = format_cell(test.statistic, "statistic"), p_phrase(test.p)
    apa = f"χ²({test.df}, N = {format_cell(n, 'integer')}) = {value}, {p}"
    return Verdict(name, test.p, f"X² = {value}, df = {test.df}, {p}", apa)


def by_exact_test(name: str, test: ExactTest) -> Verdict:
    name = f"{name}, by Monte Carlo" if test.draws else name
    # A simulated p-value that no draw exceeded is only an upper bound.
    unreached = test.draws and test.p * test.draws < 1
    p = p_phrase(test.p).replace("=", "≤") if unreached else p_phrase(test.p)
    short = name.removeprefix("the ")
    return Verdict(name, test.p, f"{short}, {p}", f"{p} ({short})", is_exact=True)


def decide(basis: Basis, fit: Discrepancy, approximate: Verdict, exact: Verdict | None) -> tuple[Verdict, list[Notice]]:
    """The verdict that the options ask for, with what the reader must know about it."""
    small = (
        f"{fit.n_small:,} of {counted(fit.expected.size, 'expected count')} {'is' if fit.n_small == 1 else 'are'} "
        f"under 5 (the smallest is {format_cell(float(fit.expected.min()), 'ratio')}), so chi-square is unreliable"
    )
    if exact and wants_exact(basis, fit.is_sparse):
        return exact, [Notice(f"{small} and the conclusion rests on the exact test.")] * fit.is_sparse
    notices = [Notice(f"{small}. Treat its p-value with caution.", "warning")] * fit.is_sparse
    if wants_exact(basis, fit.is_sparse):
        notices.append(Notice("The counts are too large for the exact test, so the conclusion rests on chi-square."))
    return approximate, notices


def chi_square_row(name: str, test: ChiSquareTest) -> Row:
    return name, test.statistic, test.df, test.p


def exact_row(name: str, test: ExactTest) -> Row:
    return f"{name}, Monte Carlo" if test.draws else name, None, None, test.p


def simulation_note(test: ExactTest | None) -> str:
    if not test or not test.draws:
        return ""
    return (
        f"There are too many possible tables to list, so the exact p-value is estimated from {test.draws:,} "
        f"drawn with a fixed seed; its standard error is {format_cell(test.se, 'number')}."
    )


def statistics_table(title: str, rows: Iterable[Row], *notes: str, guide: str = "") -> Table:
    return make_table(
        title,
        {"Test": "text", "Statistic": "statistic", "df": "integer", "p": "p"},
        rows,
        note=" ".join(filter(None, notes)),
        guide="The p-value is the chance of counts at least this far from the null hypothesis, if that were true. "
        f"Under .05 is usually taken as evidence against it. It does not measure the effect. {guide}".strip(),
    )


def estimates_table(title: str, rows: Sequence[tuple[Format, Row]], **extras: Any) -> Table:
    """Each row has a name, an estimate and two limits."""
    headings: dict[str, Format] = {
        "Measure": "text",
        "Estimate": "number",
        "95% lower": "number",
        "95% upper": "number",
    }
    return make_table(title, headings, (row for _, row in rows), row_formats=tuple(kind for kind, _ in rows), **extras)


def grid_table(
    title: str,
    stubs: Sequence[str],
    labels: Sequence[Sequence[str]],
    columns: Sequence[str],
    values: Floats,
    kind: Format,
    **extras: Any,
) -> Table:
    """Numbers under the given columns, each row led by a label for every stub. Headings may repeat."""
    headings = (*(Heading(stub, "text") for stub in stubs), *(Heading(name, kind) for name in columns))
    rows = tuple((*names, *numbers) for names, numbers in zip(labels, values.tolist(), strict=True))
    return Table(title, headings, rows, **extras)


def with_totals(counts: Floats) -> Floats:
    counts = np.column_stack([counts, counts.sum(1)])
    return np.vstack([counts, counts.sum(0)])


def shading(residuals: Floats) -> Floats:
    return np.where(np.abs(residuals) >= NOTABLE_RESIDUAL, np.clip(residuals / FULL_SHADE, -1, 1), 0.0)


def share(part: float, whole: float) -> str:
    """Such as "22.1% (31 of 140)"."""
    return f"{format_cell(part / whole, 'percent')} ({format_cell(part, 'integer')} of {format_cell(whole, 'integer')})"
