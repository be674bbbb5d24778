"""The contingency table: its options, and the order of its page."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from msgspec import Meta
from msgspec.structs import replace

from engine.analyses.base import Analysis
from engine.analyses.phrases import methods_of, write_up_of
from engine.analyses.tables import effects
from engine.analyses.tables.base import Basis, CountsBased, LevelValues, chosen_level, usual_scores, wants_exact
from engine.analyses.tables.blocks import chi_square_row, discrepancy_rows, exact_row, simulation_note, statistics_table
from engine.analyses.tables.layers import Layered
from engine.analyses.tables.paired import PairedAnalysis, paired_tables, squared
from engine.analyses.tables.pairwise import pairwise_blocks
from engine.analyses.tables.steps import worked_steps
from engine.analyses.tables.tabulation import Tabulation, forgotten_counts, tabulate
from engine.analyses.tables.two_way import TwoWay
from engine.analyses.tables.verdicts import Part, by_chi_square, by_exact_test, decide
from engine.arrays import Floats
from engine.data.simulated import simulated_trials
from engine.data.typed_table import COLUMN, LAYER, ROW
from engine.errors import InputError
from engine.models.order_notices import doubt_about_order
from engine.models.setup import identifier_error
from engine.progress import Progress
from engine.results.blocks import Block, Notice, Plot, Result, Text
from engine.spec import Column, Spec, field_types
from engine.stats.inference import normal_p
from engine.stats.tables.exact import fisher_test
from engine.stats.tables.hypergeometric import fisher_tails
from engine.stats.tables.two_by_two import two_proportion_z

FISHER = "Fisher's exact test"


class TableOutput(Spec, frozen=True):
    """What is shown besides the counts, the main tests and the effect size."""

    row_percent: bool = True
    column_percent: bool = True
    total_percent: bool = True
    expected: bool = True
    residuals: bool = True
    more_tests: Annotated[bool, Meta(description="Yates, Fisher, one-sided tests and other odds ratios")] = True
    pairwise: bool = True
    nominal: Annotated[bool, Meta(description="measures of nominal association")] = True
    ordinal: Annotated[bool, Meta(description="measures of ordinal association, and tests of trend")] = True
    paired: Annotated[bool, Meta(description="McNemar and kappa, if rows and columns share their labels")] = True


SHORT = TableOutput(**dict.fromkeys(field_types(TableOutput), False) | {"row_percent": True})


class CrosstabAnalysis(CountsBased, frozen=True, tag="table"):
    """By default it gives every statistic that applies, for the command line. The window starts from `SHORT`."""

    title = "Contingency table"
    order = 100
    command = "table"
    arguments = ("row", "column")

    row: Annotated[Column, Meta(description="the groups that are compared")] = ""
    column: Annotated[Column, Meta(description="the outcome")] = ""
    layer: Annotated[Column, Meta(description="a third variable to hold constant")] = ""
    event: Annotated[str, Meta(description="which of two columns is the event; by default the last")] = ""
    baseline: Annotated[str, Meta(description="which of two rows is the baseline; by default the first")] = ""
    test: Annotated[Basis, Meta(description="auto concludes from the exact test if expected counts are small")] = "auto"
    row_scores: Annotated[LevelValues, Meta(description='for tests of trend, such as "low=1, high=5"')] = LevelValues()
    column_scores: LevelValues = LevelValues()
    output: TableOutput = TableOutput()
    steps: Annotated[bool, Meta(description="work the chi-square test step by step")] = False

    def still_needed(self) -> str:
        return "" if self.row and self.column else "Choose the rows and the columns."

    def label(self) -> str:
        within = f" within {self.layer}" if self.layer else ""
        return f"{self.column} by {self.row}{within}" if self.row and self.column else self.title

    def following(self, other: Analysis) -> Self:
        return super().following(other).but(output=SHORT)

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        progress.check()
        tabulation = tabulate(data, self.layer, self.row, self.column, self.counts)
        counted = tabulation.table
        table = self._two_way(tabulation)
        main = pooled = self._independence(table, _order_notices(tabulation), progress)
        blocks = pooled.blocks
        if self.layer:
            layered = Layered(table, self.layer, counted.levels[LAYER], counted.counts)
            main = layered.analyse(self.test, self.output.more_tests, progress)
            heading = Text(f"All layers pooled, ignoring {self.layer}", "heading")
            blocks = [*main.blocks, heading, *map(Text, pooled.findings), *pooled.notices, *map(_as_pooled, blocks)]
        if self.steps:
            working = worked_steps(table.fit, table.reasoning(), pooled.verdict)
            blocks = [*blocks, *working] if self.layer else _with_steps_first(blocks, working)
        notices = [*forgotten_counts(counted, self.counts), *tabulation.set_aside(), *main.notices]
        return Result(
            f"Table of {self.label()}",
            f"{tabulation.size} Tested with {main.verdict.name}.",
            (*(Text(finding, "finding") for finding in main.findings), *notices, *blocks),
            methods_of(tabulation.left_out, main.methods, "Tests were two-sided, at the 5% level."),
            write_up_of(main.write_up),
        )

    def _two_way(self, tabulation: Tabulation) -> TwoWay:
        counted, empty = tabulation.table, tabulation.empty
        rows, columns = counted.levels[ROW], counted.levels[COLUMN]
        for name, levels in (self.row, rows), (self.column, columns):
            if not self.counts and len(levels) == counted.counts.sum() > 2:
                raise identifier_error(name, "a variable of a table")
            if len(levels) < 2:
                raise InputError(
                    f'Only "{levels[0]}" of "{name}" has any observations, and a table needs two rows and two columns. '
                    "For one variable, use Goodness of fit."
                )
        # A choice that was set aside for being empty gives way to the default.
        event = baseline = 0
        if len(columns) == 2:
            event = chosen_level("" if self.event in empty[COLUMN] else self.event, columns, -1, "event", self.column)
        if len(rows) == 2:
            baseline = chosen_level("" if self.baseline in empty[ROW] else self.baseline, rows, 0, "baseline", self.row)
        return TwoWay(self.row, self.column, rows, columns, counted.counts.sum(LAYER), event, baseline)

    def _independence(self, table: TwoWay, order_notices: list[Notice], progress: Progress) -> Part:
        fit, output = table.fit, self.output
        wanted = wants_exact(self.test, fit.is_sparse) or output.more_tests
        exact = fisher_test(table.counts, progress) if wanted else None
        approximate = by_chi_square("Pearson's chi-square test", fit.pearson, table.n)
        verdict, notices = decide(self.test, fit, approximate, by_exact_test(FISHER, exact) if exact else None)

        rows = discrepancy_rows(fit.pearson, fit.likelihood_ratio)
        extended = output.more_tests and table.is_two_by_two
        if extended:
            z = two_proportion_z(table.oriented(table.counts))
            rows += [
                chi_square_row("Yates' corrected X²", fit.yates),
                ("Two-proportion z", z, None, normal_p(z)),
            ]
        if exact:
            rows.append(exact_row(FISHER, exact))
        if extended and (tails := fisher_tails(table.oriented(table.counts))):
            rows += [
                ("Fisher, odds ratio < 1", None, None, tails.less),
                ("Fisher, odds ratio > 1", None, None, tails.greater),
            ]
        guide = "The null hypothesis is that the variables are unrelated. Each unit must be counted only once."
        blocks: list[Block] = [table.count_table()]
        percents = {"row": output.row_percent, "column": output.column_percent, "total": output.total_percent}
        blocks += [table.percent_table(of) for of, shown in percents.items() if shown]
        if output.expected:
            blocks.append(table.expected_table())
        blocks.append(
            statistics_table("Tests", rows, simulation_note(exact), table.legend if extended else "", guide=guide)
        )
        if table.is_two_by_two:
            blocks.append(effects.effect_table(table, verdict.is_exact, output.more_tests))
        blocks += [*table.plots(), *self._extras(table, order_notices, progress)]

        size = effects.size_of_effect(table, verdict.is_exact, verdict.is_clear)
        findings = [verdict.conclusion(f"{table.column} is related to {table.row}", "they are unrelated"), size]
        write_up = verdict.report(f"The association between {table.row} and {table.column}")
        return Part(
            verdict,
            findings,
            notices,
            blocks,
            self._methods(table, verdict.name, verdict.is_exact),
            f"{write_up} {size}",
        )

    def _extras(self, table: TwoWay, order_notices: list[Notice], progress: Progress) -> list[Block]:
        output, blocks = self.output, list[Block]()
        if output.residuals:
            blocks.append(table.residual_table())
        if output.pairwise:
            blocks += pairwise_blocks(table, self.test, progress)
        if output.nominal:
            blocks.append(effects.nominal_table(table))
        if output.ordinal:
            scores = (
                _scores(self.row_scores, table.rows, self.row),
                _scores(self.column_scores, table.columns, self.column),
            )
            blocks += [*order_notices, *effects.ordinal_tables(table, *scores)]
        rows, columns = set(table.rows), set(table.columns)
        if (rows <= columns or columns <= rows) and output.paired:
            remedy = PairedAnalysis(self.counts, self.row, self.column).as_remedy("Analyse as paired data")
            text = (
                "Rows and columns share their labels. If they are two measurements of the same units, the next tables "
                "test for change and measure agreement; otherwise ignore them."
            )
            blocks += [Notice(text, remedies=(remedy,)), *paired_tables(squared(table), self.test, progress)[1:]]
        return blocks

    def _methods(self, table: TwoWay, test: str, is_exact: bool) -> str:
        why = ", because some expected counts were small" * (is_exact and self.test == "auto")
        how = why if is_exact else ", without continuity correction" * table.is_two_by_two
        if table.is_two_by_two:
            interval = "an exact conditional" if is_exact or not table.counts.all() else "a Wald"
            size = f"The effect is given as an odds ratio with {interval} 95% confidence interval."
        else:
            size = "Its strength is given as Cramér's V."
        holm = " Pairwise comparisons were adjusted by Holm's method." * (
            self.output.pairwise and not table.is_two_by_two
        )
        return f"We tested the association between {self.row} and {self.column} with {test}{how}. {size}{holm}"

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(row="clause", column="correct")


def _scores(given: LevelValues, levels: tuple[str, ...], name: str) -> Floats:
    scores = given.at(levels, name, "score") if given.pairs else usual_scores(levels)
    if np.ptp(scores) < 1e-50:
        raise InputError(f'The scores of "{name}" must not all be the same.')
    return scores


def _order_notices(tabulation: Tabulation) -> list[Notice]:
    table = tabulation.table
    doubts = (doubt_about_order(table.names[axis], table.levels[axis], table.ordinal[axis]) for axis in (ROW, COLUMN))
    return [Notice(f"{doubt} The next two tables depend on the order.") for doubt in doubts if doubt]


def _as_pooled(block: Block) -> Block:
    """A plot is seen apart from the page, and so needs its own warning."""
    return replace(block, caption=f"All layers pooled. {block.caption}") if isinstance(block, Plot) else block


def _with_steps_first(blocks: list[Block], working: list[Block]) -> list[Block]:
    """The steps follow the counts, and their curve takes the second plot's place."""
    first_plot = [block for block in blocks if isinstance(block, Plot)][:1]
    return [blocks[0], *first_plot, *working, *(block for block in blocks[1:] if block not in first_plot)]
