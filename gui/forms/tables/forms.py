"""One form for each analysis of counts."""

from typing import Any, ClassVar

from engine.analyses.tables.base import LevelValues, usual_scores
from engine.analyses.tables.binomial import BinomialAnalysis
from engine.analyses.tables.cochran import CochranAnalysis
from engine.analyses.tables.crosstab import CrosstabAnalysis
from engine.analyses.tables.goodness_of_fit import GoodnessOfFitAnalysis
from engine.analyses.tables.paired import PairedAnalysis
from engine.data.dataset import Prepared
from gui.forms.fields import (
    COUNTS_TIP,
    Check,
    Choice,
    ColumnChecks,
    ColumnChoice,
    CountsChoice,
    LevelChoice,
    Number,
    has_levels,
    levels,
)
from gui.forms.form import AnalysisForm
from gui.forms.tables.level_numbers import LevelNumbers

Resets = dict[str, dict[str, Any]]
BASES = {"auto": "Exact if counts are small", "chi_square": "Always chi-square", "exact": "Always exact"}


class CountsForm(AnalysisForm):
    resets: ClassVar[Resets] = {}  # for the path of a column, the options that name its levels

    def add_counts(self) -> None:
        self.add("Counts", "counts", CountsChoice(), tip=COUNTS_TIP)

    def add_basis(self) -> None:
        self.add("Test", "test", Choice(BASES), tip="The test on which the conclusion rests")

    def add_steps(self) -> None:
        self.add("", "steps", Check("Show the steps"), tip="Work the chi-square test by hand, as in a textbook")

    def has_two(self, name: str) -> bool:
        return len(levels(name, self.data)) == 2

    def adjust(self, path: str, spec: Any) -> Any:
        changed = path in self.resets and spec.get(path) != self.spec.get(path)
        return spec.but(**self.resets[path]) if changed else spec


class CrosstabForm(CountsForm):
    analysis = CrosstabAnalysis
    icon = "mdi6.view-grid-outline"
    keys = "Ctrl+K"
    toolbar_text = "Contingency table"
    resets: ClassVar[Resets] = {
        "row": {"baseline": "", "row_scores": LevelValues()},
        "column": {"event": "", "column_scores": LevelValues()},
    }

    def __init__(self) -> None:
        super().__init__()
        self.add("Rows", "row", ColumnChoice(has_levels), tip="The groups to compare, such as the treatment")
        self.add("Columns", "column", ColumnChoice(has_levels), tip="The outcome")
        self.add("Layers", "layer", ColumnChoice(has_levels, none="None"), tip="A third variable to hold constant")
        self.add_counts()
        self.add(
            "Event",
            "event",
            LevelChoice("column", -1),
            lambda spec: self.has_two(spec.column) or bool(spec.event),
            "The column whose odds and risk are reported",
        )
        self.add(
            "Baseline",
            "baseline",
            LevelChoice("row"),
            lambda spec: self.has_two(spec.row) or bool(spec.baseline),
            "The row with which the other is compared",
        )
        self.add_steps()
        self.fold("Cells", self._add_cells)
        self.fold("More statistics", self._add_statistics)

    def _add_cells(self) -> None:
        for name, text in {
            "row_percent": "Row percentages",
            "column_percent": "Column percentages",
            "total_percent": "Percentages of the total",
            "expected": "Expected counts",
            "residuals": "Adjusted residuals",
        }.items():
            self.add("", f"output.{name}", Check(text))

    def _add_statistics(self) -> None:
        self.add_basis()
        for name, text in {
            "more_tests": "Fisher, Yates, z and more odds ratios",
            "pairwise": "Pairwise comparisons",
            "nominal": "Nominal association (V, lambda, …)",
            "paired": "McNemar and kappa, if labels match",
            "ordinal": "Ordinal association and trend",
        }.items():
            self.add("", f"output.{name}", Check(text))
        self.add("", "row_scores", LevelNumbers("Row score", "row", usual_scores), lambda spec: spec.output.ordinal)
        scores = LevelNumbers("Column score", "column", usual_scores)
        self.add("", "column_scores", scores, lambda spec: spec.output.ordinal)


class GoodnessOfFitForm(CountsForm):
    analysis = GoodnessOfFitAnalysis
    icon = "mdi6.chart-bar"
    resets: ClassVar[Resets] = {"column": {"proportions": LevelValues()}}

    def __init__(self) -> None:
        super().__init__()
        self.add("Variable", "column", ColumnChoice(has_levels))
        self.add_counts()
        proportions = LevelNumbers("Expected share", "column", lambda found: [1] * len(found), extendable=True)
        tip = "Ratios (9, 3, 3, 1), fractions (1/6) or percentages. They are scaled to add up to 1."
        self.add("", "proportions", proportions, lambda spec: bool(spec.column), tip)
        self.add_basis()
        self.add_steps()


class BinomialForm(CountsForm):
    analysis = BinomialAnalysis
    icon = "mdi6.circle-half-full"
    resets: ClassVar[Resets] = {"column": {"event": ""}}

    def __init__(self) -> None:
        super().__init__()
        self.add("Variable", "column", ColumnChoice(has_levels))
        self.add_counts()
        self.add("Event", "event", LevelChoice("column", -1), lambda spec: bool(spec.column))
        self.add("Proportion", "proportion", Number(0.000001, 0.999999, 6, 0.05), tip="Under the null hypothesis")
        sides = {"two-sided": "Different (two-sided)", "less": "Less", "greater": "Greater"}
        self.add("Alternative", "alternative", Choice(sides))


class PairedForm(CountsForm):
    analysis = PairedAnalysis
    icon = "mdi6.link-variant"
    resets: ClassVar[Resets] = {"row": {"event": ""}}

    def __init__(self) -> None:
        super().__init__()
        self.add("First", "row", ColumnChoice(has_levels), tip="Such as the answer before, or the first rater's")
        self.add("Second", "column", ColumnChoice(has_levels), tip="The same units again, with the same labels")
        self.add_counts()
        self.add("Event", "event", LevelChoice("row", -1), lambda spec: self.has_two(spec.row) or bool(spec.event))
        self.add_basis()
        self.add_steps()


class CochranForm(CountsForm):
    analysis = CochranAnalysis
    icon = "mdi6.repeat"

    def __init__(self) -> None:
        super().__init__()
        self.heading("Measurements of the same units")
        measures = ColumnChecks(has_levels)
        measures.widget.setAccessibleName("Measurements")
        self.add("", "measures", measures)
        self.add_counts()
        self.add("Event", "event", Choice(_events), lambda spec: bool(spec.measures))
        self.add("", "pairwise", Check("Pairwise comparisons"))


def _events(spec: CochranAnalysis, data: Prepared) -> dict[str, str]:
    found = {level: level for name in spec.measures for level in levels(name, data)[:100]}
    return {"": "The last of two categories"} | found
