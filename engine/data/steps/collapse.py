"""Collapse rows to counts."""

from collections.abc import Mapping
from typing import ClassVar, Self

import pandas as pd

from engine.data.columns import as_factor, column
from engine.data.groups import first_rows, groups_of, totals, weights_of
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, Step, Tables
from engine.errors import InputError
from engine.results.formats import counted, listed
from engine.spec import Column


class Collapse(Step, frozen=True, kw_only=True, tag="collapse"):
    title: ClassVar[str] = "Collapse to counts"
    order: ClassVar[int] = 320
    reshapes: ClassVar[bool] = True

    by: tuple[Column, ...] = ()
    name: Column = ""
    counts: Column = ""  # if the rows already stand for several observations
    outcome: Column = ""  # if chosen, its events are counted too
    event: str = ""
    events_name: Column = ""

    def still_needed(self) -> str:
        if not self.by:
            return "Tick the columns whose combinations are to be counted."
        return "Choose the level to count as an event." if self.outcome and not self.event else ""

    def makes(self) -> tuple[str, ...]:
        return (self.name, self.events_name) if self.outcome else (self.name,)

    def suggested_names(self) -> dict[str, str]:
        return {"name": "count", "events_name": "events"}

    def label(self) -> str:
        return f"Count rows by {listed(self.by, 4)}"

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        groups, weights = groups_of(table, self.by, with_missing=True), weights_of(table, self.counts)
        collapsed = table[list(dict.fromkeys(self.by))].take(first_rows(groups)).reset_index(drop=True)
        sentence = f"Counted the observations in each combination of {listed(self.by)} as {self.name}"
        if not self.outcome:
            collapsed[self.name] = totals(weights, groups)
            return Applied(collapsed, f"{sentence}.")
        outcome = as_factor(column(table, self.outcome))
        if self.event not in outcome.categories:
            raise InputError(f'"{self.outcome}" has no level "{self.event}".')
        collapsed[self.name] = totals(weights * ~outcome.isna(), groups)
        collapsed[self.events_name] = totals(weights * (outcome == self.event), groups)
        sentence += f', and those with {self.outcome} = "{self.event}" as {self.events_name}.'
        if unknown := int(outcome.isna().sum()):
            sentence += f" Left out {counted(unknown, 'row')} with {self.outcome} missing."
        return Applied(collapsed, sentence)

    def relabelled(self, column: str, labels: Mapping[str, str]) -> Self:
        return self.but(event=labels.get(self.event, self.event)) if column == self.outcome else self

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        step = cls(by=("clause", "phrase"), name="trials", outcome="correct", event="yes", events_name="right")
        return simulated_trials(), step
