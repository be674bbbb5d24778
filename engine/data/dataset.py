"""A data set: the table as it was read or typed, and the recipe that prepares it for analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from engine.data.recipe import Recipe
from engine.data.steps.base import Step
from engine.data.summary import ColumnSummary, summarise
from engine.data.variables import Settings
from engine.errors import InputError
from engine.progress import Progress
from engine.results.formats import counted


@dataclass(frozen=True, eq=False)
class Dataset:
    id: str
    name: str
    raw: pd.DataFrame  # never mutated: an edit makes a new frame that shares the untouched columns
    recipe: Recipe = field(default_factory=Recipe)
    source: dict[str, Any] = field(default_factory=dict)  # the options that it was read with

    @cached_property
    def names(self) -> Mapping[str, str]:
        """The raw table's columns, by the names that the user sees."""
        renamed = {one.source: one.shown_name for one in self.recipe.variables if not one.made}
        return {renamed.get(source, source): source for source in self.raw.columns.tolist()}

    def settings(self, name: str) -> Settings:
        source = self.names.get(name)
        return self.recipe.settings(name, made=True) if source is None else self.recipe.settings(source)

    def taken_names(self) -> set[str]:
        return {*self.names, *self.recipe.made_columns()}


@dataclass(frozen=True)
class StepReport:
    sentence: str = ""  # empty if the step is switched off or was not reached
    removed: int = 0
    error: str = ""


@dataclass(frozen=True, eq=False)
class Prepared:
    """What analyses see. The index of `table` holds each row's position in the raw table, unless `reshaped`."""

    table: pd.DataFrame
    summaries: Mapping[str, ColumnSummary] = field(default_factory=dict)
    account: tuple[str, ...] = ()  # one sentence for each step: what it did and how many rows it removed
    reports: tuple[StepReport, ...] = ()  # one for each step of the recipe
    reshaped: bool = False
    error: str = ""  # why a step failed; `table` then has no rows
    original: pd.DataFrame = field(default_factory=pd.DataFrame)  # with the variables' settings, before any step
    made: Mapping[str, pd.Series] = field(default_factory=dict)  # the steps' columns, before their settings


def with_new_raw(dataset: Dataset, table: pd.DataFrame) -> Dataset:
    """The same recipe on a new file. A column keeps its kind and order, or the analyses would change their meaning."""
    recipe = dataset.recipe
    for source in table.columns.intersection(dataset.raw.columns):
        recipe = recipe.with_settings(recipe.settings(source).carried_over(dataset.raw[source], table[source]))
    return replace(dataset, raw=table, recipe=recipe)


def inputs_of(dataset: Dataset, datasets: Mapping[str, Dataset]) -> tuple[Dataset, ...]:
    """The data set and all that it is joined to, directly or not."""
    found = [dataset]
    for one in found:
        ids = dict.fromkeys(key for step in one.recipe.steps if step.enabled for key in step.reads())
        found += [datasets[key] for key in ids if key in datasets and datasets[key] not in found]
    return tuple(found)


def prepare(dataset: Dataset, datasets: Mapping[str, Dataset], progress: Progress) -> Prepared:
    """Apply the recipe. A step that fails raises InputError."""
    prepared = attempt(dataset, datasets, progress)
    if prepared.error:
        raise InputError(prepared.error)
    return prepared


def rehearse(dataset: Dataset, datasets: Mapping[str, Dataset], progress: Progress) -> Prepared:
    """The table as far as the steps got, with no summaries: for a preview, never for an analysis."""
    return _Run(dataset, datasets, progress).finish()


def attempt(dataset: Dataset, datasets: Mapping[str, Dataset], progress: Progress) -> Prepared:
    """Like `prepare`, but a failure is described in the result, so that the steps can be shown and repaired."""
    prepared = rehearse(dataset, datasets, progress)
    summaries = {}
    for name, values in prepared.table.items():
        progress.check()
        summaries[str(name)] = summarise(values)
    return replace(prepared, summaries=summaries, table=prepared.table.iloc[:0] if prepared.error else prepared.table)


class _Run:
    """One pass through a recipe."""

    def __init__(
        self, dataset: Dataset, datasets: Mapping[str, Dataset], progress: Progress, waiting: tuple[str, ...] = ()
    ) -> None:
        self._dataset, self._datasets, self._progress = dataset, datasets, progress
        self._waiting = (*waiting, dataset.id)  # the data sets whose joins led here
        self._account: list[str] = []
        self._made: dict[str, pd.Series] = {}

    def finish(self) -> Prepared:
        raw, recipe = self._dataset.raw.reset_index(drop=True), self._dataset.recipe
        names, error = self._dataset.names, ""
        if len(names) < len(raw.columns):
            shown = pd.Index([recipe.settings(source).shown_name for source in raw.columns])
            error = f'More than one column is called "{shown[shown.duplicated()][0]}". Rename one of them.'
        columns = {name: self._settled(raw[source], recipe.settings(source)) for name, source in names.items()}
        table = original = pd.DataFrame(columns, index=raw.index, copy=False)
        reports, reshaped = [StepReport()] * len(recipe.steps), False
        for index, step in enumerate(recipe.steps):
            if step.enabled and not error:
                try:
                    table, reports[index] = self._apply(step, table, original)
                    reshaped |= step.reshapes
                except InputError as problem:
                    reports[index] = StepReport(error=str(problem))
                    error = f"Preparation step {index + 1} ({step.title}) failed. {problem}"
        return Prepared(table, {}, tuple(self._account), tuple(reports), reshaped, error, original, self._made)

    def _settled(self, values: pd.Series, settings: Settings) -> pd.Series:
        self._progress.check()
        values, unreadable = settings.apply(values)
        if unreadable:
            self._account.append(
                f'Treated {counted(unreadable, "value")} of "{settings.shown_name}" as missing for not being a number.'
            )
        return values

    def _apply(self, step: Step, table: pd.DataFrame, original: pd.DataFrame) -> tuple[pd.DataFrame, StepReport]:
        self._progress.report(step.title)
        if needed := step.still_needed():
            raise InputError(needed)
        for index, name in enumerate(step.makes()):
            if not name:
                raise InputError("Name the new column.")
            if name in original.columns or name in self._made or name in step.makes()[:index]:
                raise InputError(f'There is already a column called "{name}". Choose another name.')
        try:
            with np.errstate(over="raise"):
                applied = step.apply(table, self._other_table)
        except FloatingPointError as error:
            raise InputError("The numbers are too large to work with. Divide them by a constant first.") from error
        after = applied.table.copy(deep=False)
        for name in step.makes():
            self._made[name] = applied.table[name]
            after[name] = self._settled(self._made[name], self._dataset.recipe.settings(name, made=True))
        removed = 0 if step.reshapes else len(table) - len(after)
        if step.reshapes:
            rows = f"{counted(len(table), 'row')} became {len(after):,}."
        elif removed:
            rows = f"This removed {removed:,} of {counted(len(table), 'row')} ({removed / len(table):.1%})."
        else:
            rows = "No rows were removed."
        self._account.append(f"{applied.sentence} {rows} {applied.afterword}".rstrip())
        return after, StepReport(self._account[-1], removed)

    def _other_table(self, dataset_id: str) -> pd.DataFrame:
        if dataset_id not in self._datasets:
            raise InputError("The data set to join is no longer in the project.")
        other = self._datasets[dataset_id]
        if dataset_id in self._waiting:
            raise InputError(f'"{other.name}" would be joined to itself.')
        prepared = _Run(other, self._datasets, self._progress, self._waiting).finish()
        if prepared.error:
            raise InputError(f'"{other.name}" could not be prepared. {prepared.error}')
        return prepared.table
