"""The steps that are written as an expression."""

from collections.abc import Mapping
from typing import ClassVar, Literal, Self

import pandas as pd

from engine.data.expressions import evaluate
from engine.data.expressions.tokens import columns_in, relabelled_in, renamed_in
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, Step, Tables, with_column
from engine.data.steps.filter import filtered
from engine.spec import Column


class ExpressionStep(Step, frozen=True, kw_only=True):
    expression: str = ""

    @property
    def one_line(self) -> str:
        return self.expression.replace("\n", " ").strip()

    def still_needed(self) -> str:
        return "" if self.expression.strip() else "Build an expression from the lists, or type one."

    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*columns_in(self.expression), *super().columns())))

    def refuse_slips(self, table: pd.DataFrame) -> None:
        evaluate(self.expression, table, strict=True)

    def renamed(self, old: str, new: str) -> Self:
        return super().renamed(old, new).but(expression=renamed_in(self.expression, old, new))

    def relabelled(self, column: str, labels: Mapping[str, str]) -> Self:
        return self.but(expression=relabelled_in(self.expression, column, labels))


class Compute(ExpressionStep, frozen=True, kw_only=True, tag="compute"):
    title: ClassVar[str] = "Compute a column"
    order: ClassVar[int] = 250

    name: Column = ""

    def makes(self) -> tuple[str, ...]:
        return (self.name,)

    def suggested_names(self) -> dict[str, str]:
        return {"name": "result"}

    def label(self) -> str:
        return f"Compute {self.name} as {self.one_line}"

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        values = evaluate(self.expression, table).column()
        return with_column(table, self.name, values, f"Computed {self.name} as {self.one_line}.")

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(name="sure", expression='correct == "yes" and rating > "low"')


class FilterByExpression(ExpressionStep, frozen=True, kw_only=True, tag="filter_expression"):
    title: ClassVar[str] = "Filter rows by an expression"
    order: ClassVar[int] = 110

    action: Literal["remove", "keep"] = "remove"

    def label(self) -> str:
        return f"{self.action.capitalize()} rows where {self.one_line}"

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        return filtered(table, evaluate(self.expression, table), self.action, self.one_line)

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(expression="looks > mean(looks, subject) + 2 * sd(looks, subject)")
