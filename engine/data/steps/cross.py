"""Combine two factors into one."""

from typing import ClassVar, Self

import pandas as pd

from engine.data.columns import as_factor, column
from engine.data.groups import crossed
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, ColumnStep, Tables, with_column
from engine.results.formats import counted
from engine.spec import Column


class Cross(ColumnStep, frozen=True, kw_only=True, tag="cross"):
    title: ClassVar[str] = "Cross two factors"
    order: ClassVar[int] = 220

    first: Column = ""
    second: Column = ""
    separator: str = " / "

    def still_needed(self) -> str:
        return "" if self.first and self.second and self.first != self.second else "Choose two different columns."

    def suggested_names(self) -> dict[str, str]:
        return {"name": f"{self.first}_{self.second}" if self.first and self.second else ""}

    def label(self) -> str:
        return f"Cross {self.first} and {self.second} into {self.name}"

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        factor = crossed([as_factor(column(table, name)) for name in (self.first, self.second)], self.separator)
        levels = counted(len(factor.categories), "level")
        sentence = f"Crossed {self.first} and {self.second} into {self.name}, which has {levels}."
        return with_column(table, self.name, factor, sentence)

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(first="clause", second="phrase", name="condition")
