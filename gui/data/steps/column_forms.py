"""The forms of the steps that add one column."""

from typing import Any

from engine.data.steps.bin import MOST_BINS, Bin
from engine.data.steps.compute import Compute
from engine.data.steps.cross import Cross
from engine.data.steps.recode import Recode
from engine.data.steps.residualise import Residualise
from engine.data.steps.scale import Scale
from gui.data.steps.expression_field import ExpressionField
from gui.data.steps.fields import Checks, Recoding, number_list
from gui.data.steps.form import StepForm
from gui.forms.fields import Choice, ColumnChoice, Number, has_levels, is_numeric
from gui.forms.live_line import LiveLine


class RecodeForm(StepForm):
    step = Recode
    icon = "mdi6.call-merge"
    purpose = "Make a copy of a column in which levels are merged, renamed or missing."

    def build(self) -> None:
        self.add("Column", "column", ColumnChoice(has_levels))
        self.add_name()
        self.add("", "changes", Recoding())

    def follow(self, path: str, spec: Any) -> Any:
        return spec.but(changes=()) if path == "column" else spec


class BinForm(StepForm):
    step = Bin
    icon = "mdi6.chart-histogram"
    purpose = "Cut a number into ordered categories, such as age groups."

    def build(self) -> None:
        methods = {"quantiles": "Bins of equal size", "width": "Bins of equal width", "points": "At given points"}
        self.add("Column", "column", ColumnChoice(is_numeric))
        self.add("Cut", "method", Choice(methods))
        self.add("Bins", "bins", Number(2, MOST_BINS), lambda spec: spec.method != "points")
        self.add("Cut points", "points", number_list("such as 18, 40, 64.5"), lambda spec: spec.method == "points")
        self.add("At a cut point", "boundary", Choice({"upper": "Go to the upper bin", "lower": "Go to the lower bin"}))
        self.add_counts(lambda spec: spec.method == "quantiles")
        self.add_name()


class CrossForm(StepForm):
    step = Cross
    icon = "mdi6.grid-large"
    purpose = "Make one factor with a level for each combination of two."

    def build(self) -> None:
        self.add("First factor", "first", ColumnChoice(has_levels))
        self.add("Second factor", "second", ColumnChoice(has_levels))
        self.add("Separator", "separator", LiveLine(read=str))
        self.add_name()


class ScaleForm(StepForm):
    step = Scale
    icon = "mdi6.format-horizontal-align-center"
    purpose = "Subtract the mean and, to standardise, also divide by the standard deviation."

    def build(self) -> None:
        self.add("Column", "column", ColumnChoice(is_numeric))
        self.add("Method", "method", Choice({"centre": "Centre", "standardise": "Standardise (z-scores)"}))
        self.add("Within each", "within", ColumnChoice(none="None: over all rows"))
        self.add_counts()
        self.add_name()


class ResidualiseForm(StepForm):
    step = Residualise
    icon = "mdi6.chart-scatter-plot"
    purpose = "Keep the part of a number that a linear regression on other columns does not predict."

    def build(self) -> None:
        self.add("Column", "column", ColumnChoice(is_numeric))
        others = Checks(lambda spec, data: [name for name in data.summaries if name != spec.column], 16)
        self.add("Predictors", "predictors", others)
        self.add_counts()
        self.add_name()


class ComputeForm(StepForm):
    step = Compute
    icon = "mdi6.function-variant"
    help_heading = "expressions"
    purpose = "Work out a new column from others. Click the pieces below, or type."

    def build(self) -> None:
        self.add_name()
        self.add("", "expression", ExpressionField())
