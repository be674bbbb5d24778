"""Remove from a number what other columns predict of it."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.columns import as_numbers, column, kind_of
from engine.data.groups import by_row, groups_of, means, weights_of
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, ColumnStep, Tables, with_column
from engine.errors import InputError
from engine.results.formats import listed
from engine.spec import Column

MOST_COEFFICIENTS = 1000
MOST_CELLS = 100_000_000


class Residualise(ColumnStep, frozen=True, kw_only=True, tag="residualise"):
    title: ClassVar[str] = "Residualise"
    order: ClassVar[int] = 240

    column: Column = ""
    predictors: tuple[Column, ...] = ()
    counts: Column = ""

    def still_needed(self) -> str:
        if not self.column:
            return "Choose a numeric column."
        if self.column in self.predictors:
            return f'"{self.column}" cannot be one of its own predictors.'
        return "" if self.predictors else "Tick at least one predictor."

    def suggested_names(self) -> dict[str, str]:
        return {"name": f"{self.column}_residual" if self.column else ""}

    def label(self) -> str:
        return f"Residualise {self.column} on {listed(self.predictors)}"

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        outcome, weights = as_numbers(column(table, self.column)), weights_of(table, self.counts)
        used = ~np.isnan(outcome) & (weights > 0)
        for name in self.predictors:
            used &= column(table, name).notna().to_numpy()
        outcome, weights = outcome[used], weights[used]
        if len(np.unique(outcome)) < 2:
            raise InputError(f'"{self.column}" does not vary in the rows that have every predictor.')
        residuals = np.full(len(table), np.nan)
        residuals[used] = _residuals(outcome, table.loc[used, list(self.predictors)], weights)
        centred, unit = outcome - np.average(outcome, weights=weights), np.ptp(outcome)
        left = weights @ (residuals[used] / unit) ** 2 / (weights @ (centred / unit) ** 2)
        if left < 1e-20:
            raise InputError(f'The predictors determine "{self.column}" exactly, so nothing would be left of it.')
        sentence = f"Residualised {self.column} on {listed(self.predictors)} as {self.name} (R² = {1 - left:.3f})."
        return with_column(table, self.name, residuals, sentence)

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(column="looks", predictors=("age", "clause"), name="extra_looks")


def _residuals(outcome: Floats, predictors: pd.DataFrame, weights: Floats) -> Floats:
    """Least squares. The factor with most levels is absorbed by centring within it (Frisch-Waugh-Lovell)."""
    numeric = [name for name in predictors.columns if kind_of(predictors[name]) == "numeric"]
    factors = sorted((groups_of(predictors, [name]) for name in predictors.columns if name not in numeric), key=np.max)
    absorbed = factors.pop() if factors else np.zeros(len(outcome), dtype=int)
    width = len(numeric) + sum(int(codes.max()) for codes in factors)
    if width > MOST_COEFFICIENTS or width * len(outcome) > MOST_CELLS:
        raise InputError(
            f"These predictors need {width:,} coefficients, too many. Leave out a factor with many levels."
        )

    def centred(numbers: Floats) -> Floats:
        numbers = numbers / (np.abs(numbers).max() or 1)
        left = numbers - by_row(means(numbers, absorbed, weights), absorbed)
        size = np.abs(left).max()
        return np.asarray(left / size) if size > 1e-12 else np.zeros(len(left))

    residuals = outcome - by_row(means(outcome, absorbed, weights), absorbed)
    if not width:
        return residuals
    design = np.column_stack(
        [centred(as_numbers(predictors[name])) for name in numeric]
        + [centred(1.0 * (codes == level)) for codes in factors for level in range(1, codes.max() + 1)]
    )
    root = np.sqrt(weights)
    fitted: Floats = design @ np.linalg.lstsq(design * root[:, None], residuals * root, rcond=1e-10)[0]
    return np.asarray(residuals - fitted)
