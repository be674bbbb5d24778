"""Keep or remove the rows that meet some conditions."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from engine.data.columns import as_factor, check_letter_case, column, kind_of, not_numbers, numbers_in
from engine.data.expressions import evaluate
from engine.data.expressions.operators import both, either, negation
from engine.data.expressions.tokens import spelled_column, spelled_text
from engine.data.expressions.values import Value
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, Step, Tables, absent_levels
from engine.data.typed_numbers import typed_number
from engine.results.formats import counted
from engine.spec import Column, Spec

Test = Literal["in", "not in", "==", "!=", "<", "<=", ">", ">=", "contains", "missing", "present"]

TESTS: dict[Test, str] = {
    "in": "is",
    "not in": "is not",
    "==": "equals",
    "!=": "does not equal",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "contains": "contains",
    "missing": "is missing",
    "present": "is not missing",
}
LEVEL_TESTS = ("in", "not in")
MISSING_TESTS = ("missing", "present")
MOST_NAMED_LEVELS = 12


class Condition(Spec, frozen=True):
    column: Column = ""
    test: Test = "in"
    levels: tuple[str, ...] = ()  # for LEVEL_TESTS
    value: str = ""  # a number, a level of an ordinal variable, or a piece of text

    @property
    def is_complete(self) -> bool:
        wanted = self.levels if self.test in LEVEL_TESTS else self.value or self.test in MISSING_TESTS
        return bool(self.column and wanted)

    def __str__(self) -> str:
        if self.test in LEVEL_TESTS:
            named = [f'"{level}"' for level in self.levels[:MOST_NAMED_LEVELS]]
            rest = [counted(len(self.levels) - len(named), "other level")] if len(self.levels) > len(named) else []
            return f"{self.column} {TESTS[self.test]} {' or '.join(named + rest)}"
        return f"{self.column} {TESTS[self.test]} {'' if self.test in MISSING_TESTS else self.value}".rstrip()

    def holds(self, table: pd.DataFrame) -> Value:
        values, name = column(table, self.column), spelled_column(self.column)
        if self.test in MISSING_TESTS:
            return Value.truth(values.isna().to_numpy() == (self.test == "missing"))
        if self.test in LEVEL_TESTS:
            if kind_of(values) == "numeric":
                found = values.isin(numbers_in(self.levels))
            else:
                check_letter_case(f'"{self.column}"', Value.of(values).levels, self.levels)
                found = pd.Series(Value.of(values).factor).isin(self.levels)
            among = Value.truth(found.to_numpy(), values.isna().to_numpy())
            return among if self.test == "in" else negation(among)
        if self.test == "contains":
            return evaluate(f"contains({name}, {spelled_text(self.value)})", table)
        if kind_of(values) == "ordinal" or (kind_of(values) == "nominal" and self.test in ("==", "!=")):
            return evaluate(f"{name} {self.test} {spelled_text(self.value)}", table)
        if kind_of(values) == "nominal" and np.isnan(Value.of(values).readable_numbers[values.notna()]).any():
            raise not_numbers(self.column, as_factor(values).categories)
        return evaluate(f"{name} {self.test} {typed_number(self.value)!r}", table)


class Filter(Step, frozen=True, kw_only=True, tag="filter"):
    title: ClassVar[str] = "Filter rows"
    order: ClassVar[int] = 100

    action: Literal["remove", "keep"] = "remove"
    combine: Literal["and", "or"] = "and"
    conditions: tuple[Condition, ...] = (Condition(),)

    def still_needed(self) -> str:
        complete = self.conditions and all(condition.is_complete for condition in self.conditions)
        return "" if complete else "Choose a column and a value in each condition."

    def label(self) -> str:
        return f"{self.action.capitalize()} rows where {self._wording}"

    @property
    def _wording(self) -> str:
        return f", {self.combine} ".join(map(str, self.conditions))

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        holds = reduce(both if self.combine == "and" else either, (one.holds(table) for one in self.conditions))
        applied = filtered(table, holds, self.action, self._wording)
        absent = (absent_levels(table[one.column], one.levels) for one in self.conditions if one.test in LEVEL_TESTS)
        return replace(applied, afterword=" ".join(filter(None, [applied.afterword, *absent])))

    def relabelled(self, column: str, labels: Mapping[str, str]) -> Self:
        def follow(condition: Condition) -> Condition:
            levels = tuple(dict.fromkeys(labels.get(level, level) for level in condition.levels))
            value = condition.value if condition.test == "contains" else labels.get(condition.value, condition.value)
            return condition.but(levels=levels, value=value)

        return self.but(conditions=tuple(follow(one) if one.column == column else one for one in self.conditions))

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        conditions = (Condition("clause", "in", ("object",)), Condition("age", ">", value="60"))
        return simulated_trials(), cls(conditions=conditions)


def filtered(table: pd.DataFrame, condition: Value, action: str, wording: str) -> Applied:
    """A row for which the condition is unknown does not meet it."""
    truths = condition.truths
    sentence = f"{'Kept only' if action == 'keep' else 'Removed'} rows where {wording}."
    unknown, afterword = int(np.isnan(truths).sum()), ""
    if unknown and action == "keep":
        afterword = f"In {unknown:,} of these, a missing value left the condition unknown."
    elif unknown:
        afterword = f"Kept {counted(unknown, 'row')} in which a missing value left the condition unknown."
    return Applied(table[(truths == 1) == (action == "keep")], sentence, afterword)
