"""Bring in columns from a second table, matched by key."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd

from engine.data.columns import as_factor, column, kind_of, level_name, numbers_in, regrouped, stacked, with_columns
from engine.data.groups import combinations
from engine.data.simulated import simulated_trials
from engine.data.steps.base import Applied, Step, Tables
from engine.errors import InputError
from engine.results.formats import counted, listed
from engine.spec import Column, Spec


class Pair(Spec, frozen=True):
    here: Column = ""
    there: str = ""  # a column of the other data set


class Join(Step, frozen=True, kw_only=True, tag="join"):
    title: ClassVar[str] = "Join a second table"
    order: ClassVar[int] = 300

    dataset: str = ""  # its id
    keys: tuple[Pair, ...] = (Pair(),)
    taken: tuple[Pair, ...] = ()
    drop_unmatched: bool = False

    def still_needed(self) -> str:
        if not self.dataset:
            return "Choose the second table. It must be open in this project."
        if not (self.keys and all(key.here and key.there for key in self.keys)):
            return "Choose the key in both tables."
        return "" if self.taken else "Tick the columns to bring in."

    def makes(self) -> tuple[str, ...]:
        return tuple(pair.here for pair in self.taken)

    def reads(self) -> tuple[str, ...]:
        return (self.dataset,)

    @property
    def _what(self) -> str:
        return f"{listed(self.makes())} by {listed([key.here for key in self.keys])}"

    def label(self) -> str:
        return f"Join {self._what}"

    def renamed_there(self, old: str, new: str) -> Self:
        """Follow a new name in the other data set."""
        keys, taken = (
            tuple(pair.but(there=new) if pair.there == old else pair for pair in pairs)
            for pairs in (self.keys, self.taken)
        )
        return self.but(keys=keys, taken=taken)

    def apply(self, table: pd.DataFrame, tables: Tables) -> Applied:
        other = tables(self.dataset)
        for pair in (*self.keys, *self.taken):
            if pair.there not in other.columns:
                raise InputError(f'The second table has no column called "{pair.there}".')
        keys = [_common_key(column(table, key.here), other[key.there]) for key in self.keys]
        here, there = np.split(combinations(keys, len(table) + len(other)), [len(table)])

        def named(row: int) -> str:
            return " / ".join(str(key[row]) for key in keys)

        if (repeated := np.flatnonzero(pd.Index(there).duplicated() & (there >= 0))).size:
            raise InputError(
                f'The second table has more than one row for "{named(len(table) + repeated[0])}". '
                "Each key must occur there once: remove the repeats, or add another key."
            )
        known = np.flatnonzero(there >= 0)
        matches = np.append(known, -1)[pd.Index(there[known]).get_indexer(pd.Index(here))]
        if len(table) and (matches < 0).all():
            raise InputError("No row has a match in the second table. Check that the keys are spelled alike.")
        taken = {pair.here: other[pair.there].array.take(matches, allow_fill=True) for pair in self.taken}
        joined = with_columns(table, taken)
        sentence = f"Joined {self._what}."
        if (unmatched := np.flatnonzero(matches < 0)).size:
            distinct = unmatched[~pd.Index(here[unmatched]).duplicated() & (here[unmatched] >= 0)]
            examples = ", ".join(map(named, distinct[:5])) + (", …" if len(distinct) > 5 else "")
            keyless = f"the key is missing in {(here < 0).sum():,}" if (here < 0).any() else ""
            causes = "; ".join(filter(None, [examples, keyless]))
            sentence += f" {counted(len(unmatched), 'row')} had no match ({causes})."
        return Applied(joined[matches >= 0] if self.drop_unmatched else joined, sentence)

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        """The second table is the demonstration of `second_table`, under the id "second"."""
        step = cls(dataset="second", keys=(Pair("item", "word"),), taken=(Pair("frequency", "frequency"),))
        return simulated_trials(), step

    @staticmethod
    def second_table() -> pd.DataFrame:
        words = as_factor(pd.Series([f"i{number}" for number in range(1, 16)]))
        return pd.DataFrame({"word": words, "frequency": np.arange(15.0) ** 2})


def _common_key(here: pd.Series, there: pd.Series) -> pd.Categorical:
    """Both keys end to end. If either is numeric, the text "007" matches the number 7."""
    factors = [as_factor(here), as_factor(there)]
    if "numeric" in (kind_of(here), kind_of(there)):
        factors = [regrouped(factor, _respelled(factor.categories.tolist())) for factor in factors]
    return stacked(factors)


def _respelled(levels: list[str]) -> list[str]:
    numbers = numbers_in(levels)
    return [level if np.isnan(x) else level_name(x) for level, x in zip(levels, numbers, strict=True)]
