"""Cut a number into ordered categories."""

from itertools import pairwise
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.columns import as_numbers, column, factor_from, level_name
from engine.data.groups import overall_quantiles, weights_of
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, ColumnStep, Tables, with_column
from engine.errors import InputError
from engine.results.formats import listed
from engine.spec import Column

MOST_BINS = 100


class Bin(ColumnStep, frozen=True, kw_only=True, tag="bin"):
    title: ClassVar[str] = "Bin a number"
    order: ClassVar[int] = 210

    column: Column = ""
    method: Literal["quantiles", "width", "points"] = "quantiles"
    bins: int = 2
    points: tuple[float, ...] = ()
    boundary: Literal["upper", "lower"] = "upper"  # the bin that gets a value equal to a cut point
    counts: Column = ""

    def still_needed(self) -> str:
        if not self.column:
            return "Choose the column to bin."
        return "Give at least one cut point." if self.method == "points" and not self.points else ""

    def suggested_names(self) -> dict[str, str]:
        return {"name": f"{self.column}_bin" if self.column else ""}

    def label(self) -> str:
        return f"Bin {self.column} into {self.name}"

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        numbers = as_numbers(column(table, self.column))
        if not 2 <= (len(self.points) + 1 if self.method == "points" else self.bins) <= MOST_BINS:
            raise InputError(f"The number of bins must be from 2 to {MOST_BINS}.")
        if self.method == "points":
            cuts = np.unique(self.points)
        else:
            cuts = self._cuts(numbers, weights_of(table, self.counts))
        codes = np.searchsorted(cuts, numbers, "right" if self.boundary == "upper" else "left")
        names = [level_name(float(cut)) for cut in cuts]
        if self.boundary == "upper":
            levels = [f"under {names[0]}", *(f"{a} to under {b}" for a, b in pairwise(names)), f"{names[-1]} or more"]
        else:
            levels = [f"up to {names[0]}", *(f"over {a} to {b}" for a, b in pairwise(names)), f"over {names[-1]}"]
        sentence = f"Binned {self.column} into {self.name}, cut at {listed(names)}."
        if self.method != "points" and len(levels) < self.bins:
            sentence += f" Tied values left {len(levels)} bins rather than {self.bins}."
        binned = factor_from(np.where(np.isnan(numbers), -1, codes), levels, ordered=True)
        return with_column(table, self.name, binned, sentence)

    def _cuts(self, numbers: Floats, weights: Floats) -> Floats:
        seen = numbers[~np.isnan(numbers) & (weights > 0)]
        if not len(seen) or seen.min() == seen.max():
            raise InputError(f'"{self.column}" does not vary, so it cannot be binned.')
        shares = np.arange(1, self.bins) / self.bins
        is_even = self.method == "width"
        cuts = seen.min() + shares * np.ptp(seen) if is_even else overall_quantiles(numbers, weights, shares)
        cuts = np.unique([_shortened(cut, seen) for cut in cuts])
        cuts = cuts[cuts > seen.min()] if self.boundary == "upper" else cuts[cuts < seen.max()]
        if not len(cuts):
            raise InputError(f'Too many values of "{self.column}" are tied for these bins. Give cut points instead.')
        return np.asarray(cuts)

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(column="age", bins=3, name="age_group")


def _shortened(cut: float, numbers: Floats) -> float:
    """With as few digits, from four up, as leave every value on its side, so that the label is short and true."""
    cut = float(f"{cut:.14g}") if not (numbers == cut).any() else cut
    sides = np.sign(numbers - cut)
    rounded = (float(f"{cut:.{digits}g}") for digits in range(4, 18))
    return next(short for short in rounded if np.array_equal(np.sign(numbers - short), sides))
