"""Centre or standardise a number, overall or within groups."""

from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from engine.data.columns import as_numbers, column
from engine.data.groups import by_row, groups_of, means, standard_deviations, weights_of
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, ColumnStep, Tables, with_column
from engine.errors import InputError
from engine.spec import Column


class Scale(ColumnStep, frozen=True, kw_only=True, tag="scale"):
    title: ClassVar[str] = "Centre or standardise"
    order: ClassVar[int] = 230

    column: Column = ""
    method: Literal["centre", "standardise"] = "centre"
    within: Column = ""
    counts: Column = ""

    def still_needed(self) -> str:
        return "" if self.column else "Choose a numeric column."

    def suggested_names(self) -> dict[str, str]:
        return {"name": f"{self.column}_{'c' if self.method == 'centre' else 'z'}" if self.column else ""}

    @property
    def _what(self) -> str:
        return f"{self.column}{f' within each {self.within}' if self.within else ''} as {self.name}"

    def label(self) -> str:
        return f"{self.method.capitalize()} {self._what}"

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        numbers, weights = as_numbers(column(table, self.column)), weights_of(table, self.counts)
        groups = groups_of(table, [self.within] if self.within else [])
        centres = means(numbers, groups, weights)
        if np.isnan(centres).all():
            raise InputError(f'"{self.column}" has no values.')
        scaled, used = numbers - by_row(centres, groups), f"mean {centres[0]:.6g}"
        if self.method == "standardise":
            spreads = standard_deviations(numbers, groups, weights)
            spreads[~(spreads > 1e-13 * np.abs(centres))] = np.nan  # a constant's is rounding error
            if np.isnan(spreads).all():
                where = f" within any {self.within}" if self.within else ""
                raise InputError(f'"{self.column}" does not vary{where}, so it cannot be standardised.')
            scaled, used = scaled / by_row(spreads, groups), f"{used}, SD {spreads[0]:.6g}"
        sentence = f"{self.method.capitalize()}d {self._what}{'' if self.within else f' ({used})'}."
        return with_column(table, self.name, scaled, sentence)

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(column="age", method="standardise", name="age_z")
