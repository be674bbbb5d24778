"""Columns of a table. Each is numeric or a Categorical of text levels; an ordered Categorical is ordinal."""

import difflib
import hashlib
import itertools
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from engine.arrays import Floats, Integers
from engine.data.typed_numbers import number_in
from engine.errors import InputError

Kind = Literal["nominal", "ordinal", "numeric"]
ID_NAME = re.compile(r"(subj(ect)?|participant|pp|item|speaker|id)[_. ]?(id|nr|no|num|number)?", re.IGNORECASE)


def kind_of(values: pd.Series) -> Kind:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "ordinal" if values.dtype.ordered else "nominal"
    return "numeric" if values.dtype.kind in "iuf" else "nominal"


def column(table: pd.DataFrame, name: str) -> pd.Series:
    """The named column, or an error that suggests the nearest name."""
    if name not in table.columns:
        names = {str(other).casefold(): other for other in table.columns}
        close = difflib.get_close_matches(name.casefold(), names, n=1)
        hint = f' Did you mean "{names[close[0]]}"?' if close else ""
        raise InputError(f'There is no column called "{name}".{hint}')
    values = table[name]
    if not isinstance(values, pd.Series):
        raise InputError(f'More than one column is called "{name}". Rename one of them.')
    return values


def with_columns(table: pd.DataFrame, columns: Mapping[str, Any], position: int | None = None) -> pd.DataFrame:
    """A new table with more columns, by default at the end. Assigning them draws a warning if the table is wide."""
    position = table.shape[1] if position is None else position
    added = pd.DataFrame(dict(columns), index=table.index, copy=False)
    return pd.concat([table.iloc[:, :position], added, table.iloc[:, position:]], axis=1)


def level_name(value: object) -> str:
    """How a value is spelled as a level: 1.0 is "1" and True is "TRUE"."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return repr(float(value) + 0.0).removesuffix(".0")
    return str(value)


def natural_order(level: str) -> tuple[list[str | int], str]:
    """Sort key that ignores case and puts "item2" before "item10"."""
    parts = re.split(r"(\d{1,18})", level.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], level


def as_factor(values: pd.Series) -> pd.Categorical:
    """Any column as a factor with text levels. A Categorical keeps its order; other levels are sorted."""
    if isinstance(values.array, pd.Categorical):
        factor = values.array
        if factor.categories.inferred_type == "string":
            return factor
        codes, found, sort = factor.codes, factor.categories, False
    elif kind_of(values) == "numeric":
        codes, found = pd.factorize(values, sort=True)
        sort = False
    else:
        codes, found = pd.factorize(values)
        sort = True
    names = [level_name(value) for value in found.tolist()]
    levels = sorted(set(names), key=natural_order) if sort else list(dict.fromkeys(names))
    position = {name: index for index, name in enumerate(levels)}
    recoded = np.array([*(position[name] for name in names), -1])[codes]
    return factor_from(recoded, levels, ordered=kind_of(values) == "ordinal")


def regrouped(
    factor: pd.Categorical,
    names: Sequence[str | None],
    order: Iterable[str | None] | None = None,
    *,
    ordered: bool = False,
) -> pd.Categorical:
    """Give each level a new name. Levels with one name merge, and None makes a level missing."""
    levels = [name for name in dict.fromkeys(names if order is None else order) if name is not None]
    position: dict[str | None, int] = {name: index for index, name in enumerate(levels)}
    codes = np.array([*(position.get(name, -1) for name in names), -1])[factor.codes]
    return factor_from(codes, levels, ordered=ordered)


def factor_from(codes: Integers, levels: Sequence[str], *, ordered: bool = False) -> pd.Categorical:
    """The code -1 is a missing value."""
    dtype = pd.CategoricalDtype(pd.Index(list(levels), dtype="str"), ordered=ordered)
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def stacked(factors: Sequence[pd.Categorical]) -> pd.Categorical:
    """End to end, matched by label. An order is kept if one factor has every level, and none is ordered otherwise."""
    widest = max(factors, key=lambda factor: (len(factor.categories), bool(factor.ordered)))
    levels = list(dict.fromkeys(level for factor in (widest, *factors) for level in factor.categories.tolist()))
    is_complete = len(levels) == len(widest.categories)
    index = pd.Index(levels if is_complete else sorted(levels, key=natural_order), dtype="str")
    places = [index.get_indexer(factor.categories) for factor in factors]
    agree = all((np.diff(place) > 0).all() for place, factor in zip(places, factors, strict=True) if factor.ordered)
    codes = [np.append(place, -1)[factor.codes] for place, factor in zip(places, factors, strict=True)]
    return factor_from(np.concatenate(codes), index.tolist(), ordered=bool(is_complete and widest.ordered and agree))


def check_letter_case(name: str, levels: Iterable[str], wanted: Iterable[str]) -> None:
    """Refuse a level that exists only in another case, since it would silently match nothing."""
    levels, wanted = set(levels), set(wanted)
    if absent := {level.casefold(): level for level in wanted - levels}:
        for level in levels - wanted:
            if level.casefold() in absent:
                raise InputError(f'{name} has no level "{absent[level.casefold()]}". Did you mean "{level}"?')


def numbers_in(texts: Iterable[str]) -> Floats:
    """Each text as a number, or NaN if it is not a finite number."""
    return np.array([number_in(text) for text in texts], dtype=float)


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself if it is free, or else name_2, name_3 and so on."""
    candidates = (name if number == 1 else f"{name}_{number}" for number in itertools.count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def levels_of(values: pd.Series) -> list[str]:
    """The levels that occur, in order."""
    factor = as_factor(values)
    return list(itertools.compress(np.asarray(factor.categories), (level_sizes(factor) > 0).tolist()))


def level_sizes(factor: pd.Categorical) -> Integers:
    """The number of rows at each level."""
    return np.bincount(factor.codes.astype(np.intp) + 1, minlength=len(factor.categories) + 1)[1:]


def level_chunks(factor: pd.Categorical) -> Iterator[list[str]]:
    """Free text can have a million levels, and one call over them all would keep the window's thread waiting."""
    levels = np.asarray(factor.categories)
    return (levels[start : start + 20_000].tolist() for start in range(0, len(levels), 20_000))


def row_numbers(index: pd.Index) -> Integers:
    """What the grid calls each row: its place in the raw table, which steps that remove rows do not change."""
    return np.asarray(index if index.dtype.kind == "i" else np.arange(len(index))) + 1


def not_numbers(name: str, levels: Iterable[str]) -> InputError:
    """Names a word among the levels, since one slip makes categories of a whole column."""
    word = next((level for level in levels if np.isnan(number_in(level))), "")
    example = f', such as "{word[:60]}"' if word else ""
    return InputError(f'"{name}" holds categories{example}, but numbers are needed here.')


def as_numbers(values: pd.Series) -> Floats:
    """A numeric column as floats, with NaN for missing values."""
    if kind_of(values) != "numeric":
        raise not_numbers(str(values.name), as_factor(values).categories)
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    if np.isinf(numbers).any():
        row = row_numbers(values.index)[np.isinf(numbers)][0]
        raise InputError(f'"{values.name}" has an infinite value in row {row}. Correct it or make it missing.')
    return numbers


def as_counts(values: pd.Series) -> Floats:
    """A column of frequencies: whole numbers from zero up, or NaN."""
    numbers = as_numbers(values)
    wrong = (numbers < 0) | (np.abs(numbers - np.round(numbers)) > 1e-7) | (numbers > 1e15)
    if wrong.any():
        row, value = row_numbers(values.index)[wrong][0], numbers[wrong][0]
        raise InputError(
            f'"{values.name}" must hold counts (whole numbers from 0 to 10¹⁵), but row {row} has {value:g}.'
        )
    return np.round(numbers)


def fingerprint(values: pd.Series) -> str:
    """A digest of a column's content, kind and level order; the same on every machine."""
    digest = hashlib.sha256(kind_of(values).encode())
    if not values.index.equals(pd.RangeIndex(len(values))):  # results name rows by their numbers
        digest.update(str(row_numbers(values.index).sum()).encode())
    if kind_of(values) == "numeric":
        numbers = values.to_numpy(dtype="<f8", na_value=np.nan)
        digest.update(np.where(np.isnan(numbers), np.nan, numbers).data)  # NaN has many bit patterns
    else:
        factor = as_factor(values)
        for index, levels in enumerate(level_chunks(factor)):
            digest.update(("\0" * bool(index) + "\0".join(levels)).encode(errors="replace"))
        digest.update(factor.codes.astype("<i4").data)
    return digest.hexdigest()[:32]
