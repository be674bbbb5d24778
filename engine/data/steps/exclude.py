"""Remove whole participants or items by a summary of their rows."""

from collections.abc import Mapping
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from engine.arrays import Booleans, Floats, Integers
from engine.data import groups
from engine.data.columns import as_factor, as_numbers, column, factor_from, level_name
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, Step, Tables
from engine.errors import InputError
from engine.results.formats import counted, listed
from engine.spec import Column

Statistic = Literal["percent", "mean", "median", "sd", "missing", "rows"]
Side = Literal["below", "at most", "above", "at least"]

STATISTICS: dict[Statistic, str] = {
    "percent": "Percentage at one level",
    "mean": "Mean",
    "median": "Median",
    "sd": "Standard deviation",
    "missing": "Percentage missing",
    "rows": "Number of observations",
}
SIDES: dict[Side, np.ufunc] = {
    "below": np.less,
    "at most": np.less_equal,
    "above": np.greater,
    "at least": np.greater_equal,
}
MOST_NAMED = 20


class Exclude(Step, frozen=True, kw_only=True, tag="exclude"):
    title: ClassVar[str] = "Exclude participants or items"
    order: ClassVar[int] = 120

    group: Column = ""
    statistic: Statistic = "percent"
    measure: Column = ""
    level: str = ""  # whose percentage is taken
    side: Side = "below"
    threshold: float = 70
    counts: Column = ""
    missing_as_other: bool = False  # count a missing value as not being at the level, rather than skip it

    def still_needed(self) -> str:
        if not self.group:
            return "Choose the column that identifies participants or items."
        if not self.measure and self.statistic != "rows":
            return "Choose the column to summarise."
        return "Choose the level to count." if self.statistic == "percent" and not self.level else ""

    @property
    def _unit(self) -> str:
        return "%" if self.statistic in ("percent", "missing") else ""

    @property
    def _summary(self) -> str:
        return {
            "percent": f'percentage of {self.measure} = "{self.level}"',
            "missing": f"percentage of missing {self.measure}",
            "rows": "number of observations",
        }.get(self.statistic, f"{STATISTICS[self.statistic].lower()} of {self.measure}")

    @property
    def _criterion(self) -> str:
        return f"{self._summary} is {self.side} {level_name(float(self.threshold))}{self._unit}"

    def label(self) -> str:
        return f"Exclude each {self.group} whose {self._criterion}"

    def summaries(self, table: pd.DataFrame) -> pd.Series:
        """By the name of each group; NaN where it has no values."""
        codes = groups.groups_of(table, [self.group])
        names = as_factor(table[self.group])[groups.first_rows(codes)].tolist()
        return pd.Series(self._summarise(table, codes, groups.weights_of(table, self.counts)), names)

    def evidence(self, table: pd.DataFrame) -> pd.DataFrame:
        summaries = self.summaries(table).sort_values(ascending=self.side in ("below", "at most"), kind="stable")
        names = factor_from(np.arange(len(summaries)), summaries.index.tolist())
        figures = summaries.round(1 if self._unit else 6).to_numpy()
        decisions = factor_from(self._is_past(summaries).astype(int), ["kept", "excluded"])
        headings = [self.group, self._summary[0].upper() + self._summary[1:], "Decision"]
        return pd.DataFrame(dict(enumerate([names, figures, decisions]))).set_axis(headings, axis=1)

    def _is_past(self, summaries: pd.Series) -> Booleans:
        # Rounding error must not push a summary that is exactly at the threshold over it.
        level = np.where(np.isclose(summaries, self.threshold, rtol=1e-12, atol=0), self.threshold, summaries)
        return np.asarray(SIDES[self.side](level, self.threshold))

    def _summarise(self, table: pd.DataFrame, codes: Integers, weights: Floats) -> Floats:
        if self.statistic == "rows":
            return groups.totals(weights, codes)
        values = column(table, self.measure)
        if self.statistic == "missing":
            return groups.means(100.0 * values.isna().to_numpy(), codes, weights)
        if self.statistic == "percent":
            factor = as_factor(values)
            if self.level not in factor.categories:
                raise InputError(f'"{self.measure}" has no level "{self.level}".')
            skipped = factor.isna() & (not self.missing_as_other)
            return groups.means(np.where(skipped, np.nan, 100.0 * (factor == self.level)), codes, weights)
        statistic = {"mean": groups.means, "median": groups.quantiles, "sd": groups.standard_deviations}
        return statistic[self.statistic](as_numbers(values), codes, weights)

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        summaries = self.summaries(table)
        excluded = summaries[self._is_past(summaries)]
        sentence = f"Excluded {len(excluded):,} of {counted(len(summaries), 'level')} of {self.group} whose "
        named = listed([f"{name} ({self._shown(value)})" for name, value in excluded.items()], MOST_NAMED)
        sentence += f"{self._criterion}: {named}." if len(excluded) else f"{self._criterion}."
        if unknown := summaries.index[summaries.isna()].tolist():
            sentence += f" Kept {listed(unknown)}, for which it could not be computed."
        return Applied(table[~as_factor(table[self.group]).isin(excluded.index)], sentence)

    def _shown(self, value: float) -> str:
        """A percentage has one decimal, unless that would put it on the threshold."""
        is_clear = self._unit and abs(value - self.threshold) >= 0.1
        return f"{round(value, 1) if is_clear else value:.4g}{self._unit}"

    def relabelled(self, column: str, labels: Mapping[str, str]) -> Self:
        return self.but(level=labels.get(self.level, self.level)) if column == self.measure else self

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(group="subject", measure="correct", level="yes", threshold=50)
