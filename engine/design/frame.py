"""The rows and columns that a model uses, as plain arrays."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.arrays import Floats, Integers
from engine.data.columns import as_counts, as_factor, as_numbers, column, kind_of, level_name, not_numbers, row_numbers
from engine.errors import InputError
from engine.results.formats import counted, listed


@dataclass(frozen=True)
class Factor:
    codes: Integers
    levels: tuple[str, ...]
    ordered: bool = False

    def take(self, rows: Integers | slice) -> "Factor":
        """These rows, without the levels that no longer occur."""
        codes = self.codes[rows]
        occurs = np.bincount(codes, minlength=len(self.levels)) > 0
        if occurs.all():
            return Factor(codes, self.levels, self.ordered)
        levels = tuple(level for level, kept in zip(self.levels, occurs, strict=True) if kept)
        return Factor((np.cumsum(occurs) - 1)[codes], levels, self.ordered)


@dataclass(frozen=True)
class Frame:
    """Complete rows only. Rows with a count of zero are not data, and are left out silently."""

    columns: Mapping[str, Factor | Floats]
    counts: Floats  # the frequency of each row
    rows: Integers  # each row's position in the table
    n_incomplete: float  # observations left out
    incomplete_columns: tuple[str, ...]
    index: pd.Index  # of the whole table
    unit: str = "observation"  # of `n_incomplete`; "row" if counts are missing, so that the observations are unknown

    @cached_property
    def row_numbers(self) -> Integers:
        return row_numbers(self.index)[self.rows]

    def take(self, rows: Integers) -> "Frame":
        columns = {name: v.take(rows) if isinstance(v, Factor) else v[rows] for name, v in self.columns.items()}
        return replace(self, columns=columns, counts=self.counts[rows], rows=self.rows[rows])

    def factor(self, *names: str) -> Factor:
        """A column as a factor, or the combinations of several that occur."""
        values = self.columns[names[0]]
        if not isinstance(values, Factor):
            codes, distinct = pd.factorize(values, sort=True)
            values = Factor(codes, tuple(map(level_name, distinct.tolist())))
        if len(names) == 1:
            return values
        rest = self.factor(*names[1:])
        codes, distinct = pd.factorize(values.codes * len(rest.levels) + rest.codes, sort=True)
        pairs = (divmod(code, len(rest.levels)) for code in distinct.tolist())
        return Factor(codes, tuple(f"{values.levels[a]}:{rest.levels[b]}" for a, b in pairs))

    def numbers(self, name: str) -> Floats:
        values = self.columns[name]
        if isinstance(values, Factor):
            raise not_numbers(name, values.levels)
        return values

    def left_out(self) -> str:
        """A sentence on the rows that were left out, or nothing."""
        if not self.n_incomplete:
            return ""
        names = listed(self.incomplete_columns)
        if len(self.incomplete_columns) > 1:
            names = " or ".join(names.rsplit(" and ", 1))
        return f"{counted(self.n_incomplete, self.unit)} left out for missing {names}."


def make_frame(data: pd.DataFrame, names: Iterable[str], counts: str = "", tallies: Collection[str] = ()) -> Frame:
    """`counts` names the frequency column, and `tallies` any other columns that must hold counts."""
    if not len(data):
        raise InputError("The data has no rows.")
    columns: dict[str, Factor | Floats] = {}
    incomplete = np.zeros(len(data), dtype=bool)
    with_gaps = []
    for name in dict.fromkeys(filter(None, [*names, counts])):
        values = column(data, name)
        if name == counts or name in tallies or kind_of(values) == "numeric":
            numbers = as_counts(values) if name == counts or name in tallies else as_numbers(values)
            columns[name], missing = numbers, np.isnan(numbers)
        else:
            factor = as_factor(values)
            codes = factor.codes.astype(np.intp)
            columns[name], missing = Factor(codes, tuple(factor.categories.tolist()), bool(factor.ordered)), codes < 0
        if missing.any():
            if missing.all():
                raise InputError(f'"{name}" has no values: every row is missing.')
            incomplete |= missing
            with_gaps.append(name)
    frequencies = np.asarray(columns[counts]) if counts else np.ones(len(data))
    rows = np.flatnonzero(~incomplete & (frequencies > 0))
    if not len(rows):
        cause = f"every row lacks a value of {listed(with_gaps)}" if incomplete.all() else f'"{counts}" is always 0'
        raise InputError(f"No rows are left to analyse: {cause}.")
    kept = rows if len(rows) < len(data) else slice(None)
    return Frame(
        {name: values.take(kept) if isinstance(values, Factor) else values[kept] for name, values in columns.items()},
        frequencies[kept],
        rows,
        float(incomplete.sum() if counts in with_gaps else frequencies[incomplete].sum()),
        tuple(with_gaps),
        data.index,
        "row" if counts in with_gaps else "observation",
    )
