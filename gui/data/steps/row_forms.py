"""The forms of the steps that remove rows."""

from typing import Any

from engine.data.dataset import Prepared
from engine.data.steps.compute import FilterByExpression
from engine.data.steps.exclude import SIDES, STATISTICS, Exclude
from engine.data.steps.filter import LEVEL_TESTS, MISSING_TESTS, TESTS, Condition, Filter, Test
from engine.data.summary import MOST_LISTED_LEVELS
from gui.data.steps.expression_field import ExpressionField
from gui.data.steps.fields import Checks, NumberText, Repeated
from gui.data.steps.form import StepForm
from gui.forms.fields import Check, Choice, ColumnChoice, Number, levels
from gui.forms.form import Form
from gui.forms.live_line import LiveLine

ACTIONS = {"remove": "Remove the rows where", "keep": "Keep only the rows where"}
ORDER_TESTS: tuple[Test, ...] = ("<", "<=", ">", ">=")
MOST_CODES = 12  # a number with so few values probably stands for categories


def level_options(name: str, data: Prepared) -> dict[str, str]:
    return {"": "Choose…"} | {level: level for level in levels(name, data)[:MOST_LISTED_LEVELS]}


class ConditionForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self.add("Column", "column", ColumnChoice())
        tests = Choice(lambda spec, data: {test: TESTS[test] for test in self._tests(spec.column)})
        self.add("Test", "test", tests, lambda spec: bool(spec.column))
        self.add("Any of", "levels", Checks(lambda spec, data: levels(spec.column, data)), self._takes_levels)
        self.add("Level", "value", Choice(lambda spec, data: level_options(spec.column, data)), self._takes_rank)
        self.add("Value", "value", LiveLine(), self._takes_text)
        self.add("Number", "value", NumberText(), self._takes_number)

    def _kind(self, name: str) -> str:
        return self.data.summaries[name].kind if name in self.data.summaries else ""

    def _tests(self, name: str) -> tuple[Test, ...]:
        """Those that suit the column, the likeliest first."""
        count, kind = len(levels(name, self.data)), self._kind(name)
        equality: tuple[Test, ...] = ("in", "not in") if 0 < count <= MOST_LISTED_LEVELS else ("==", "!=")
        suited: dict[str, tuple[Test, ...]] = {
            "numeric": equality + ORDER_TESTS if 0 < count <= MOST_CODES else ORDER_TESTS + equality,
            "ordinal": (*equality, *ORDER_TESTS, "contains"),
            "nominal": (*equality, "contains"),
        }
        return (*suited[kind], "missing", "present") if kind else tuple(TESTS)

    def _takes_levels(self, spec: Condition) -> bool:
        return bool(spec.column) and spec.test in LEVEL_TESTS

    def _takes_rank(self, spec: Condition) -> bool:
        return spec.test in ORDER_TESTS and self._kind(spec.column) == "ordinal"

    def _takes_number(self, spec: Condition) -> bool:
        return spec.test not in (*LEVEL_TESTS, *MISSING_TESTS) and self._kind(spec.column) == "numeric"

    def _takes_text(self, spec: Condition) -> bool:
        return spec.test not in (*LEVEL_TESTS, *MISSING_TESTS) and not (
            self._takes_rank(spec) or self._takes_number(spec)
        )

    def adjust(self, path: str, spec: Any) -> Any:
        return Condition(spec.column, self._tests(spec.column)[0]) if path == "column" else spec


class FilterForm(StepForm):
    step = Filter
    icon = "mdi6.filter-outline"
    purpose = "Leave out rows such as practice trials, fillers or very fast responses."

    def build(self) -> None:
        self.add("Action", "action", Choice(ACTIONS))
        combine = Choice({"and": "All of these hold", "or": "Any of these holds"})
        self.add("Combine", "combine", combine, lambda spec: len(spec.conditions) > 1)
        self.add("", "conditions", Repeated(ConditionForm, Condition(), "condition"))


class FilterByExpressionForm(StepForm):
    step = FilterByExpression
    icon = "mdi6.filter-cog-outline"
    help_heading = "expressions"
    purpose = "Leave out rows by a condition that compares columns or computes something."

    def build(self) -> None:
        self.add("Action", "action", Choice(ACTIONS))
        self.add("", "expression", ExpressionField())


class ExcludeForm(StepForm):
    step = Exclude
    icon = "mdi6.account-remove-outline"
    first_tab = "Summary"
    purpose = "Leave out all rows of each participant or item whose summary, such as accuracy, is too low or high."

    def build(self) -> None:
        def is_percent(spec: Exclude) -> bool:
            return spec.statistic == "percent"

        self.add("Exclude each", "group", ColumnChoice())
        self.add("Judged on", "measure", ColumnChoice(), lambda spec: spec.statistic != "rows")
        self.add("Summary", "statistic", Choice(STATISTICS))
        self.add("Level", "level", Choice(lambda spec, data: level_options(spec.measure, data)), is_percent)
        self.add("When it is", "side", Choice({side: side for side in SIDES}))
        self.add("Threshold", "threshold", Number(-1e12, 1e12, 3))
        self.add("", "missing_as_other", Check("Count missing values as another level"), is_percent)
        self.add_counts()

    def follow(self, path: str, spec: Any) -> Any:
        summary = self.data.summaries.get(spec.measure)
        if path != "measure" or summary is None:
            return spec
        is_measured = summary.kind == "numeric" and summary.levels not in (("0", "1"), ("0",), ("1",))
        if is_measured or not summary.levels:
            return spec.but(level="", statistic="mean" if spec.statistic == "percent" else spec.statistic)
        # "correct" sorts before "incorrect", but is what an accuracy counts.
        level = next((one for one in summary.levels if one.casefold() in ("correct", "right")), summary.levels[-1])
        return spec.but(level=level, statistic="missing" if spec.statistic == "missing" else "percent")
