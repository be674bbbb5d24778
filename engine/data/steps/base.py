"""What every preparation step provides."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import pandas as pd

from engine.arrays import Floats
from engine.data.columns import as_factor, kind_of, with_columns
from engine.data.typed_numbers import number_in
from engine.results.formats import counted, listed
from engine.spec import Column, Spec

Tables = Callable[[str], pd.DataFrame]
"""The prepared table of another data set, by its id."""


@dataclass(frozen=True)
class Applied:
    table: pd.DataFrame
    sentence: str  # what was done, for the report; the count of removed rows is added to it
    afterword: str = ""  # what is said after that count


class Step(Spec, frozen=True, tag_field="step", kw_only=True):
    """The options of one step. A subclass sets `tag`, which is stored in projects and so never changes.

    A step never overwrites a column, so a name means one thing all along the list.
    """

    title: ClassVar[str] = ""  # in the menu; empty for a base class
    order: ClassVar[int] = 0  # its place in that menu; each hundred is a section
    reshapes: ClassVar[bool] = False  # whether its rows are no longer rows of the raw table

    enabled: bool = True

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        raise NotImplementedError

    def still_needed(self) -> str:
        """What the user has yet to choose, as a sentence; empty once the step can be applied."""
        return ""

    def label(self) -> str:
        """A short description for the list of steps."""
        return self.title

    def makes(self) -> tuple[str, ...]:
        """The columns that it adds."""
        return ()

    def suggested_names(self) -> dict[str, str]:
        """For each field that names a new column."""
        return {}

    def refuse_slips(self, table: pd.DataFrame) -> None:
        """What can be done but is hardly meant. Only the preview asks, so that a saved step goes on running."""

    def evidence(self, table: pd.DataFrame) -> pd.DataFrame | None:
        """A small table that helps the user to choose the options, for the preview."""
        return None

    def reads(self) -> tuple[str, ...]:
        """The ids of the other data sets that it uses."""
        return ()

    def relabelled(self, column: str, labels: Mapping[str, str]) -> Self:
        """The same step after levels of `column` were given new labels."""
        return self

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        """Small data and complete options, for the tests that run over all steps."""
        raise NotImplementedError


class ColumnStep(Step, frozen=True, kw_only=True):
    """A step that adds one column."""

    name: Column = ""

    def makes(self) -> tuple[str, ...]:
        return (self.name,)


def absent_levels(values: pd.Series, wanted: Iterable[str]) -> str:
    """A sentence on levels that a step names and the column lacks, as when new files spell them otherwise."""
    if kind_of(values) == "numeric":
        absent = [level for level in wanted if not values.eq(number_in(level)).any()]
    else:
        levels = as_factor(values).categories
        absent = [level for level in wanted if level not in levels]
    named = listed([f'"{level}"' for level in absent])
    return f"{values.name} has no {'levels' if len(absent) > 1 else 'level'} {named}." if absent else ""


def with_column(table: pd.DataFrame, name: str, values: Floats | pd.Categorical, sentence: str) -> Applied:
    table = with_columns(table, {name: values})
    if missing := int(table[name].isna().sum()):
        sentence += f" It is missing in {counted(missing, 'row')}."
    return Applied(table, sentence)
