"""The small tables that the analyses of counts share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from engine.analyses.phrases import limit_headings, limits_note, sentences
from engine.arrays import Floats
from engine.results.blocks import Cell, Format, Heading, Table, make_table
from engine.results.formats import format_cell
from engine.stats.inference import ChiSquareTest
from engine.stats.tables.exact import ExactTest

FULL_SHADE = 4.0  # the residual that gets the strongest colour
NOTABLE_RESIDUAL = 1.96

Row = tuple[Cell, ...]


def chi_square_row(name: str, test: ChiSquareTest) -> Row:
    return name, test.statistic, test.df, test.p


def discrepancy_rows(pearson: ChiSquareTest, likelihood_ratio: ChiSquareTest) -> list[Row]:
    return [chi_square_row("Pearson X²", pearson), chi_square_row("Likelihood ratio G²", likelihood_ratio)]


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
        note=sentences(*notes),
        guide="The p-value is the chance of counts at least this far from the null hypothesis, if that were true. "
        f"Under .05 is usually taken as evidence against it. It does not measure the effect. {guide}".strip(),
    )


def estimates_table(title: str, rows: Sequence[tuple[Format, Row]], note: str, guide: str) -> Table:
    """Each row has a name, an estimate and two limits."""
    return make_table(
        title,
        {"Measure": "text", "Estimate": "number", **limit_headings("number")},
        (row for _, row in rows),
        row_formats=tuple(kind for kind, _ in rows),
        note=sentences(limits_note(), note),
        guide=guide,
    )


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
