"""Two measurements of the same units: change and agreement."""

import math
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
import pandas as pd
from msgspec import Meta

from engine.analyses.phrases import limit_headings, limits_note, methods_of, sentences, write_up_of
from engine.analyses.tables.base import Basis, CountsBased, chosen_level, usual_scores, wants_exact
from engine.analyses.tables.blocks import (
    chi_square_row,
    estimates_table,
    exact_row,
    share,
    simulation_note,
    statistics_table,
)
from engine.analyses.tables.plots import bar_plot, bars, grouped_bars
from engine.analyses.tables.steps import Reasoning, worked_steps
from engine.analyses.tables.tabulation import forgotten_counts, tabulate
from engine.analyses.tables.two_way import TwoWay
from engine.analyses.tables.verdicts import Verdict, by_chi_square, by_exact_test
from engine.data.columns import levels_of
from engine.data.simulated import simulated_trials
from engine.data.typed_table import COLUMN, MOST_LEVELS, ROW, check_shape
from engine.errors import InputError
from engine.progress import Progress
from engine.results.blocks import Axis, Block, Notice, Plot, Result, Table, Text, make_table
from engine.results.formats import counted, format_cell, interval_phrase, listed
from engine.spec import Column
from engine.stats.inference import normal_p
from engine.stats.tables import paired
from engine.stats.tables.exact import ExactTest

FEWEST_CHANGES = 25  # below this, McNemar's test is exact


def squared(table: TwoWay, order: tuple[str, ...] = ()) -> TwoWay:
    """With the same labels, in one order, on both sides. `order` may add labels that have no counts."""
    sides = sorted((order, table.rows, table.columns), key=len, reverse=True)
    levels = tuple(dict.fromkeys(level for side in sides for level in side))
    levels = (
        tuple(levels[index] for index in np.argsort(usual_scores(levels))) if len(levels) > len(sides[0]) else levels
    )
    counts = np.zeros((len(levels), len(levels)))
    counts[np.ix_(*([levels.index(level) for level in side] for side in (table.rows, table.columns)))] = table.counts
    return TwoWay(table.row, table.column, levels, levels, counts, len(levels) - 1)


def _exact(table: TwoWay, basis: Basis, progress: Progress) -> ExactTest | None:
    """McNemar's always; that of a larger table only when it is wanted."""
    fit = paired.symmetry(table.counts)
    if table.is_two_by_two:
        return ExactTest(paired.exact_mcnemar(table.counts[0, 1], table.counts[1, 0]))
    if not fit.df:
        return ExactTest(1.0)
    return paired.exact_symmetry(table.counts, progress) if wants_exact(basis, fit.is_sparse) else None


def paired_tables(table: TwoWay, basis: Basis, progress: Progress) -> tuple[ExactTest | None, Table, Table]:
    """The exact test, if any, and the tables of change and of agreement."""
    fit, exact = paired.symmetry(table.counts), _exact(table, basis, progress)
    if table.is_two_by_two:
        rows = [
            chi_square_row("McNemar X²", fit.pearson),
            chi_square_row("McNemar X², corrected", fit.yates),
        ]
    else:
        rows = [chi_square_row("Bowker X²", fit.pearson)]
    if exact:
        rows.append(exact_row("McNemar exact" if table.is_two_by_two else "Exact test of symmetry", exact))
    guide = "The null hypothesis is that a change is as likely in one direction as in the other."
    kappas = {"Cohen's kappa": 0} | ({"Weighted, linear": 1, "Weighted, quadratic": 2} if len(table.rows) > 2 else {})
    found = {name: paired.kappa(table.counts, usual_scores(table.rows), power) for name, power in kappas.items()}
    weights = f" The weights assume the order {listed(table.rows)}." * (len(kappas) > 1)
    agreement = make_table(
        "Agreement",
        {"Measure": "text", "Estimate": "proportion", "SE": "proportion", **limit_headings("proportion"), "p": "p"},
        ((name, k.estimate, k.se, k.lower, k.upper, normal_p(z)) for name, (k, z) in found.items()),
        note=f"{limits_note('Wald')} The two agreed in {share(np.trace(table.counts), table.n)}.{weights}",
        guide="Kappa is 1 for perfect agreement and 0 for as much as chance would give. Weighted kappa counts a near "
        "miss on an ordered scale as less of a disagreement. The p-value tests a kappa of 0.",
    )
    return exact, statistics_table("Tests of change", rows, simulation_note(exact), guide=guide), agreement


class PairedAnalysis(CountsBased, frozen=True, tag="paired_table"):
    title = "Paired table (McNemar, kappa)"
    order = 130

    row: Annotated[Column, Meta(description="the first measurement")] = ""
    column: Annotated[Column, Meta(description="the second measurement")] = ""
    event: str = ""  # which of two categories is reported; by default the last
    test: Basis = "auto"
    steps: bool = False

    def still_needed(self) -> str:
        return "" if self.row and self.column else "Choose the two measurements."

    def label(self) -> str:
        return f"{self.row} against {self.column}" if self.row and self.column else self.title

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        progress.check()
        tabulation = tabulate(data, "", self.row, self.column, self.counts)
        found = tabulation.table
        table = self._square(
            data, TwoWay(self.row, self.column, found.levels[ROW], found.levels[COLUMN], found.counts[0])
        )
        exact, tests, agreement = paired_tables(table, self.test, progress)
        verdict, notices = self._verdict(table, exact)
        if table.is_two_by_two:
            claim = f'the share of "{table.rows[table.event]}" differs between {self.row} and {self.column}'
            conclusion = verdict.conclusion(claim, "it is the same")
            details, change = _change(table)
        else:
            claim = f"changes from {self.row} to {self.column} go one way more often than the other"
            conclusion, details, change = verdict.conclusion(claim, "they balance"), [], []
        kappa, _ = paired.kappa(table.counts, usual_scores(table.rows))
        interval = "" if math.isnan(kappa.lower) else f" ({interval_phrase(kappa.lower, kappa.upper, 'statistic')})"
        beyond = "undefined" if math.isnan(kappa.estimate) else format_cell(kappa.estimate, "statistic")
        details.append(
            f"The two agreed in {share(np.trace(table.counts), table.n)}; Cohen's kappa was {beyond}{interval}."
        )
        blocks: list[Block] = [Text(sentence, "finding") for sentence in (conclusion, " ".join(details))]
        blocks += [*forgotten_counts(found, self.counts), *notices, table.count_table(), *_plots(table)]
        if self.steps and (fit := paired.symmetry(table.counts)).df:
            blocks += worked_steps(fit, _reasoning(table), verdict)
        uncorrected = ", without continuity correction" * (table.is_two_by_two and not verdict.is_exact)
        what = "difference" if table.is_two_by_two else "asymmetry"
        return Result(
            f"Paired table of {self.label()}",
            sentences(f"{counted(table.n, 'pair')}.", tabulation.left_out, f"Tested with {verdict.name}."),
            (*blocks, tests, *change, agreement),
            methods_of(
                tabulation.left_out,
                f"We compared the paired measurements {self.row} and {self.column} with {verdict.name}{uncorrected}, "
                "two-sided at the 5% level. Agreement was measured by Cohen's kappa.",
            ),
            write_up_of(verdict.report(f"The {what} between {self.row} and {self.column}"), *details),
        )

    def _square(self, data: pd.DataFrame, table: TwoWay) -> TwoWay:
        # A category without counts keeps its place, since weighted kappa depends on the distances.
        sides = [tuple(levels_of(data[name])) for name in (self.row, self.column)]
        if not set(sides[0]) & set(sides[1]) and max(map(len, sides)) > 1:
            raise InputError(
                f'Paired measurements are matched by label, but "{self.row}" has {listed(sides[0], 4)} and '
                f'"{self.column}" has {listed(sides[1], 4)}. Give the same categories the same labels.'
            )
        order = max(sides, key=len)
        table = squared(table, order if len(order) <= MOST_LEVELS[COLUMN] else ())
        check_shape((1, *table.counts.shape))
        if len(table.rows) == 1:
            raise InputError(f'Both measurements are always "{table.rows[0]}", so there is nothing to compare.')
        if table.is_two_by_two:
            return replace(table, event=chosen_level(self.event, table.rows, -1, "event", self.row))
        return table

    def _verdict(self, table: TwoWay, exact: ExactTest | None) -> tuple[Verdict, list[Notice]]:
        fit = paired.symmetry(table.counts)
        changes = float(fit.observed.sum())
        is_sparse = changes < FEWEST_CHANGES if table.is_two_by_two or not changes else fit.is_sparse
        few = f"With {counted(changes, 'changed pair')}, chi-square is unreliable"
        if exact and (wants_exact(self.test, is_sparse) or not changes):
            verdict = by_exact_test(
                "McNemar's exact test" if table.is_two_by_two else "the exact test of symmetry", exact
            )
            return verdict, [Notice(f"{few} and the conclusion rests on the exact test.")] * is_sparse
        verdict = by_chi_square("McNemar's test" if table.is_two_by_two else "Bowker's test", fit.pearson, table.n)
        return verdict, [Notice(f"{few}. Treat its p-value with caution.", "warning")] * is_sparse

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return repeated_answers(), cls(row="first", column="second")


def repeated_answers() -> pd.DataFrame:
    """Simulated: whether each of 60 subjects was right on three items."""
    answers = simulated_trials(60, 3)["correct"].array
    return pd.DataFrame({name: answers[index::3] for index, name in enumerate(("first", "second", "third"))})


def _change(table: TwoWay) -> tuple[list[str], list[Table]]:
    order = [1 - table.event, table.event]
    counts, (other, event) = table.counts[np.ix_(order, order)], (table.rows[index] for index in order)
    sentence = (
        f'The share of "{event}" was {share(counts[1].sum(), table.n)} for {table.row} and '
        f"{share(counts[:, 1].sum(), table.n)} for {table.column}: {format_cell(counts[1, 0], 'integer')} changed from "
        f'"{event}" to "{other}", and {format_cell(counts[0, 1], "integer")} from "{other}" to "{event}".'
    )
    effect = estimates_table(
        "Size of the change",
        [
            ("proportion", ("Difference in proportions", *paired.paired_difference(counts).with_limits)),
            ("ratio", ("Paired odds ratio, exact interval", *paired.paired_odds_ratio(counts).with_limits)),
        ],
        note=f'The event is "{event}"; {table.column} is compared with {table.row}.',
        guide=f'The paired odds ratio is the number of changes to "{event}" for each change away from it.',
    )
    return [sentence], [effect]


def _plots(table: TwoWay) -> list[Plot]:
    x, wholes = Axis("", (table.row, table.column)), np.full(2, table.n)
    margins = np.array([table.counts.sum(1), table.counts.sum(0)])
    if table.is_two_by_two:
        return [bar_plot(x, f'Percent "{table.rows[table.event]}"', [bars(margins[:, table.event], wholes)])]
    return grouped_bars(x, "", table.rows, margins, wholes)


def _reasoning(table: TwoWay) -> Reasoning:
    cells = np.argwhere(paired.changed_cells(table.counts))
    i, j = cells[0]
    return Reasoning(
        "a change between two categories is as likely in one direction as in the other",
        "one direction is more likely",
        "Pairs that did not change say nothing about direction. The others are expected to split evenly: "
        f"({format_cell(table.counts[i, j], 'integer')} + {format_cell(table.counts[j, i], 'integer')}) / 2",
        "the number of pairs of categories with changes between them",
        [f"{table.rows[i]} to {table.rows[j]}" for i, j in cells],
    )
