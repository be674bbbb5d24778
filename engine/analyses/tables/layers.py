"""A table in layers: the association once the layer variable is held constant."""

import math
from dataclasses import dataclass

import numpy as np

from engine.analyses.phrases import evidence, limit_headings, limits_note
from engine.analyses.tables.base import Basis, wants_exact
from engine.analyses.tables.blocks import chi_square_row, estimates_table, exact_row, grid_table, statistics_table
from engine.analyses.tables.effects import odds_sentence, reported_odds_ratio
from engine.analyses.tables.pairwise import partial_test
from engine.analyses.tables.plots import forest
from engine.analyses.tables.two_way import TwoWay
from engine.analyses.tables.verdicts import Part, by_chi_square, by_exact_test
from engine.arrays import Floats
from engine.errors import InputError
from engine.progress import Progress
from engine.results.blocks import Block, Format, Notice, Table, make_table
from engine.results.formats import counted, format_cell, interval_phrase, p_phrase
from engine.stats.inference import ALPHA
from engine.stats.intervals import Interval
from engine.stats.tables import strata
from engine.stats.tables.chi_square import FEWEST_EXPECTED, independence, occupied
from engine.stats.tables.exact import ExactTest
from engine.stats.tables.two_by_two import relative_risk

MOST_LISTED = 200
MOST_PLOTTED = 28
CMH = "Cochran-Mantel-Haenszel"
TOO_SMALL = "The layers are too small for the Breslow-Day test to say whether their odds ratios differ."


@dataclass(frozen=True)
class Layered:
    pooled: TwoWay
    name: str
    levels: tuple[str, ...]
    counts: Floats

    def analyse(self, basis: Basis, everything: bool, progress: Progress) -> Part:
        table, n = self.pooled, self.pooled.n
        if table.fit.df > strata.MOST_DF:
            raise InputError(f"A table in layers may have {strata.MOST_DF} degrees of freedom, not {table.fit.df:,}.")
        test = strata.cochran_mantel_haenszel(self.counts)
        if not test.df:
            raise InputError(
                f'In no layer of "{self.name}" do both "{table.row}" and "{table.column}" vary, so there is nothing '
                "to compare within layers. Choose another layer, or none."
            )
        verdict, rows = by_chi_square(f"the {CMH} test", test, n, "χ²"), [chi_square_row(CMH, test)]
        useful = strata.informative(self.counts)
        notices = []
        if idle := len(self.counts) - len(useful):
            text = f"In {counted(idle, 'layer')} only one row or one column has counts. Such a layer adds nothing."
            notices.append(Notice(text))
        if table.is_two_by_two:
            is_sparse = strata.mantel_fleiss(useful) < FEWEST_EXPECTED
            if everything:
                corrected = strata.cochran_mantel_haenszel(useful, corrected=True)
                rows.append(chi_square_row(f"{CMH}, corrected", corrected))
            exact = wants_exact(basis, is_sparse)
            if (everything or exact) and (p := strata.exact_stratified_p(useful)) is not None:
                rows.append(exact_row("Exact test in layers", ExactTest(p)))
                verdict = by_exact_test("the exact test in layers", ExactTest(p)) if exact else verdict
        else:
            is_sparse = independence(occupied(useful.sum(0))).is_sparse
        if is_sparse and verdict.is_exact:
            notices.append(Notice("The layers hold few counts, so the conclusion rests on the exact test."))
        elif is_sparse:
            notices.append(Notice(f"The layers hold few counts, so the {CMH} p-value is only rough.", "warning"))
        elif basis == "exact" and not verdict.is_exact:
            notices.append(Notice("The exact test in layers needs 2 × 2 layers of moderate size; chi-square was used."))

        claim = f"{table.column} is related to {table.row}, on average within the layers of {self.name}"
        findings = [verdict.conclusion(claim, "they are unrelated")]
        write_up = verdict.report(f"Adjusted for {self.name}, the association between {table.row} and {table.column}")
        methods = (
            f"We tested the association between {table.row} and {table.column}, stratified by {self.name}, with "
            f"{verdict.name}{'' if verdict.is_exact else ', without continuity correction'}."
        )
        blocks: list[Block] = []
        note = ""
        if table.is_two_by_two:
            cells = table.oriented(self.counts)
            common = strata.common_odds_ratio(cells)
            sentence = odds_sentence(table, common, interval_phrase(common.lower, common.upper))
            findings.append(f"Adjusted for {self.name}, {sentence}")
            methods += " The common odds ratio is Mantel and Haenszel's, with the Robins-Breslow-Greenland interval."
            if homogeneity := strata.breslow_day(cells):
                plain, tarone = homogeneity
                rows += [chi_square_row("Breslow-Day (equal odds ratios)", plain)]
                rows += [chi_square_row("Breslow-Day-Tarone", tarone)] * everything
                note = TOO_SMALL * _are_small(useful)
                findings.append(note or _homogeneity(plain.p))
                methods += " Its constancy across layers was tested with the Breslow-Day test."
            write_up = " ".join([write_up, *findings[1:]])
            crude = reported_odds_ratio(cells.sum(0), wants_exact(basis, table.fit.is_sparse))[0]
            notices += self._reversal(crude, common)
            blocks += self._effects(cells, crude, common)
        guide = f"{CMH} pools the evidence of all layers, and can miss associations that run in opposite directions."
        blocks = [self._count_table(), statistics_table("Tests in layers", rows, note, guide=guide), *blocks]
        return Part(verdict, findings, notices, blocks + self._each(basis, progress), methods, write_up)

    def _reversal(self, crude: Interval, common: Interval) -> list[Notice]:
        low, high = sorted((crude.estimate, common.estimate))
        if not (low < 1 - 1e-9 and high > 1 + 1e-9):
            return []
        text = (
            f"The pooled table points the other way: its odds ratio is {format_cell(crude.estimate, 'ratio')}, against "
            f"{format_cell(common.estimate, 'ratio')} within layers."
        )
        if all(ratio.lower < 1 < ratio.upper for ratio in (crude, common)):
            return [Notice(f"{text} Neither differs clearly from 1, so that may be chance.")]
        cause = f"{self.name} is related to both {self.pooled.row} and {self.pooled.column}"
        return [Notice(f"{text} This is Simpson's paradox. It arises when {cause}.", "warning")]

    def _count_table(self) -> Table:
        table, shown = self.pooled, self.counts[:MOST_LISTED]
        cells = shown.reshape(-1, len(table.columns))
        cut = f" Only the first {MOST_LISTED} layers are listed." * (len(shown) < len(self.counts))
        return grid_table(
            "Counts by layer",
            [self.name, table.row],
            [(level, row) for level in self.levels[:MOST_LISTED] for row in table.rows],
            (*table.columns, "Total"),
            np.column_stack([cells, cells.sum(1)]),
            "integer",
            note=f"The columns are the values of {table.column}.{cut}",
            guide=f"The table of {table.row} by {table.column}, once for each value of {self.name}.",
        )

    def _effects(self, cells: Floats, crude: Interval, common: Interval) -> list[Block]:
        estimates = {
            "Common odds ratio (Mantel-Haenszel)": common,
            "Crude odds ratio": crude,
            "Common relative risk (Mantel-Haenszel)": strata.common_relative_risk(cells),
            "Crude relative risk": relative_risk(cells.sum(0)),
        }
        table = estimates_table(
            "Adjusted and crude effects",
            [("ratio", (name, *estimate.with_limits)) for name, estimate in estimates.items()],
            note=self.pooled.legend,
            guide=f"Common values compare like with like, within layers. Crude ones ignore {self.name}. "
            "A large gap between them suggests that it is a confounder.",
        )
        each = dict(zip(self.levels, map(_layer_odds_ratio, cells), strict=True)) if len(cells) <= MOST_PLOTTED else {}
        caption = f"With 95% CI. {self.pooled.legend}"
        return [table, forest(self.name, each, {"(common)": common, "(crude)": crude}, caption)]

    def _each(self, basis: Basis, progress: Progress) -> list[Block]:
        if len(self.counts) > MOST_LISTED:
            return []
        headings: dict[str, Format] = {"Layer": "text", "N": "integer"}
        headings |= {"X²": "statistic", "df": "integer", "Test": "text", "p": "p"}
        rows = [
            [level, layer.sum(), *partial_test(layer, basis, len(self.counts), progress)]
            for level, layer in zip(self.levels, self.counts, strict=True)
        ]
        note = "The p-values are not adjusted for the number of layers."
        if self.pooled.is_two_by_two:
            headings |= {"Odds ratio": "ratio", **limit_headings("ratio")}
            for row, cells in zip(rows, self.pooled.oriented(self.counts), strict=True):
                row += _layer_odds_ratio(cells).with_limits
            note += f" {limits_note()} It is exact where expected counts are small."
        guide = f"The association within each value of {self.name}. Small layers often miss a real one."
        return [make_table("Each layer", headings, rows, note=note, guide=guide)]


def _are_small(layers: Floats) -> bool:
    expected = layers.sum(2, keepdims=True) * layers.sum(1, keepdims=True) / layers.sum((1, 2), keepdims=True)
    return bool((expected < FEWEST_EXPECTED).mean() > 0.2)


def _homogeneity(p: float) -> str:
    sentence = evidence("the odds ratio differs between layers", p, f"Breslow-Day {p_phrase(p)}")
    return sentence + " One common value hides part of the picture, so look at each layer." * (p < ALPHA)


def _layer_odds_ratio(cells: Floats) -> Interval:
    if not (cells.any(0).all() and cells.any(1).all()):
        return Interval(math.nan)
    return reported_odds_ratio(cells, independence(cells).is_sparse)[0]
