"""Rename and merge levels, into a new column."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, Self

import pandas as pd

from engine.data.columns import as_factor, check_letter_case, column, regrouped
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, ColumnStep, Tables, absent_levels, with_column
from engine.results.formats import listed
from engine.spec import Column


class Recode(ColumnStep, frozen=True, kw_only=True, tag="recode"):
    title: ClassVar[str] = "Recode or merge levels"
    order: ClassVar[int] = 200

    column: Column = ""
    changes: tuple[tuple[str, str], ...] = ()  # old and new; an empty new level is missing, and other levels stay

    def still_needed(self) -> str:
        if not self.column:
            return "Choose the column to recode."
        return "" if self.changes else "Merge some levels, or give one a new label."

    def suggested_names(self) -> dict[str, str]:
        return {"name": f"{self.column}_recoded" if self.column else ""}

    def label(self) -> str:
        return f"Recode {self.column} into {self.name}"

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        factor, changes = as_factor(column(table, self.column)), dict(self.changes)
        levels = factor.categories.tolist()
        check_letter_case(f'"{self.column}"', levels, changes)
        recoded = regrouped(factor, [changes.get(one, one) or None for one in levels], ordered=bool(factor.ordered))
        said = listed([f'"{old}" as "{new}"' if new else f'"{old}" as missing' for old, new in changes.items()])
        applied = with_column(table, self.name, recoded, f"Recoded {self.column} into {self.name}, with {said}.")
        return replace(applied, afterword=absent_levels(table[self.column], changes))

    def relabelled(self, column: str, labels: Mapping[str, str]) -> Self:
        """The new column keeps its own levels, since later steps and analyses name them."""
        if column != self.column:
            return self
        former = {new: new if labels.get(new) == new else old for old, new in labels.items()}
        changes = former | {labels.get(old, old): new for old, new in self.changes}
        return self.but(changes=tuple(changes.items()))

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        changes = (("low", "not high"), ("medium", "not high"))
        return simulated_trials(), cls(column="rating", changes=changes, name="top")
