"""Rows that share the levels of some columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.arrays import Floats, Integers
from engine.data.columns import as_counts, as_factor, column, factor_from
from engine.errors import InputError


def combinations(factors: Sequence[pd.Categorical], rows: int, *, with_missing: bool = False) -> Integers:
    """Number the combinations that occur, in level order. A missing level gives -1, or else comes last."""
    codes = np.zeros(rows, dtype=np.int64)
    complete = np.ones(rows, dtype=bool)
    for factor in factors:
        size = len(factor.categories) + 1
        codes = pd.factorize(codes * size + factor.codes.astype(np.int64) % size, sort=True)[0]
        complete &= with_missing | (factor.codes >= 0)
    result = np.full(rows, -1)
    result[complete] = pd.factorize(codes[complete], sort=True)[0]
    return result


def groups_of(table: pd.DataFrame, names: Sequence[str], *, with_missing: bool = False) -> Integers:
    return combinations([as_factor(column(table, name)) for name in names], len(table), with_missing=with_missing)


def first_rows(groups: Integers) -> Integers:
    found, rows = np.unique(groups, return_index=True)
    return rows[found >= 0]


def crossed(factors: Sequence[pd.Categorical], separator: str) -> pd.Categorical:
    """A level for each combination that occurs."""
    groups = combinations(factors, len(factors[0]))
    rows = first_rows(groups)
    levels = pd.Index([separator.join(parts) for parts in zip(*(f[rows].tolist() for f in factors), strict=True)])
    if levels.has_duplicates:
        twice = levels[levels.duplicated()][0]
        raise InputError(f'Two different combinations would both be called "{twice}". Choose another separator.')
    return factor_from(groups, levels.tolist())


def weights_of(table: pd.DataFrame, counts: str) -> Floats:
    """How many observations each row stands for; none if its count is missing."""
    return np.nan_to_num(as_counts(column(table, counts))) if counts else np.ones(len(table))


def totals(numbers: Floats, groups: Integers) -> Floats:
    """The sum in each group, skipping missing values."""
    used = (groups >= 0) & ~np.isnan(numbers)
    return np.bincount(groups[used], numbers[used], groups.max(initial=-1) + 1).astype(float)


def means(numbers: Floats, groups: Integers, weights: Floats) -> Floats:
    sizes = totals(weights * ~np.isnan(numbers), groups)
    return totals(weights * numbers, groups) / np.where(sizes > 0, sizes, np.nan)


def standard_deviations(numbers: Floats, groups: Integers, weights: Floats) -> Floats:
    """With n - 1 in the denominator."""
    sizes = totals(weights * ~np.isnan(numbers), groups)
    squares = totals(weights * (numbers - by_row(means(numbers, groups, weights), groups)) ** 2, groups)
    return np.sqrt(squares / np.where(sizes > 1, sizes - 1, np.nan))


def quantiles(numbers: Floats, groups: Integers, weights: Floats, share: float | Floats = 0.5) -> Floats:
    """R's default quantile (type 7) in each group, as if each row were repeated by its weight."""
    used = np.flatnonzero((groups >= 0) & ~np.isnan(numbers) & (weights > 0))
    used = used[np.lexsort((numbers[used], groups[used]))]
    sizes = totals(weights * ~np.isnan(numbers), groups)
    place, before = (sizes - 1) * share, np.cumsum(sizes) - sizes
    ends, ordered = np.cumsum(weights[used]), np.append(numbers[used], np.nan)
    low, high = (ordered[np.searchsorted(ends, before + whole(place), "right")] for whole in (np.floor, np.ceil))
    return np.where(sizes > 0, low + (place % 1) * (high - low), np.nan)


def overall_quantiles(numbers: Floats, weights: Floats, shares: Floats) -> Floats:
    return quantiles(numbers, np.zeros(len(numbers), int), weights, shares)


def by_row(results: Floats, groups: Integers) -> Floats:
    """Give each row its group's result."""
    return np.append(results, np.nan)[groups]
