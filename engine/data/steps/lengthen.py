"""Wide to long: stack several columns into one."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.columns import as_factor, column, factor_from, kind_of, stacked, with_columns
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, Step, Tables
from engine.errors import InputError
from engine.results.formats import listed
from engine.spec import Column

MOST_CELLS = 500_000_000


class Lengthen(Step, frozen=True, kw_only=True, tag="lengthen"):
    title: ClassVar[str] = "Wide to long"
    order: ClassVar[int] = 310
    reshapes: ClassVar[bool] = True

    stack: tuple[Column, ...] = ()
    labels: tuple[str, ...] = ()  # of the stacked columns, once one of them has been renamed
    names_to: Column = ""
    values_to: Column = ""
    rows_to: Column = ""  # numbers the wide rows, so that they can be a grouping variable

    def still_needed(self) -> str:
        return "" if len(self.stack) > 1 else "Tick at least two columns to stack."

    def makes(self) -> tuple[str, ...]:
        return (self.rows_to, self.names_to, self.values_to)

    def suggested_names(self) -> dict[str, str]:
        return {"rows_to": "case", "names_to": "measure", "values_to": "value"}

    def label(self) -> str:
        return f"Stack {listed(self.stack, 4)} into {self.values_to}"

    def renamed(self, old: str, new: str) -> Self:
        """The levels stay as they are, since analyses name them."""
        step = super().renamed(old, new)
        return step.but(labels=self.labels or self.stack) if old in self.stack else step

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        parts, labels = [column(table, name) for name in self.stack], self.labels or self.stack
        if len(set(labels)) != len(parts):
            raise InputError("Each stacked column must be ticked once and have its own label.")
        kept, rows = table.drop(columns=list(self.stack)), len(table)
        if rows * len(parts) * (kept.shape[1] + 3) > MOST_CELLS:
            raise InputError(
                f"The long table would have over {MOST_CELLS:,} cells. Delete columns that are not needed."
            )
        row, part = np.divmod(np.arange(rows * len(parts)), len(parts))
        made: dict[str, Floats | pd.Categorical] = {
            self.rows_to: factor_from(row, [str(number + 1) for number in range(rows)]),
            self.names_to: factor_from(part, labels),
        }
        if all(kind_of(values) == "numeric" for values in parts):
            made[self.values_to] = np.column_stack([x.to_numpy(dtype=float, na_value=np.nan) for x in parts]).ravel()
        else:
            made[self.values_to] = stacked([as_factor(values) for values in parts])[part * rows + row]
        long = with_columns(kept.take(row).reset_index(drop=True), made)
        return Applied(long, f"Stacked {listed(self.stack)} into {self.values_to}, labelled by {self.names_to}.")

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(stack=("age", "looks"), names_to="measure", values_to="value", rows_to="case")
