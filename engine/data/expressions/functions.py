"""The functions that an expression may call."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import Floats, Integers
from engine.data import groups
from engine.data.columns import factor_from, regrouped
from engine.data.expressions.values import Value, chosen
from engine.errors import InputError

MOST_TEXT_LENGTH = 10_000


class Function(NamedTuple):
    arguments: str  # as the user sees them
    description: str
    compute: Callable[..., Value]
    fewest: int = 1
    most: float = 1


def _elementwise(operation: np.ufunc, value: Value) -> Value:
    return Value.number(operation(value.numbers))


def _round(value: Value, digits: Value | None = None) -> Value:
    """Halves go away from zero, as in a spreadsheet."""
    scale = 10.0 ** (np.floor(digits.numbers) if digits else 0)
    scaled = np.abs(value.numbers) * scale
    nudged = np.where(scaled < 1e12, scaled * (1 + 4e-16), scaled)  # 1.005 is stored just below its half
    return Value.number(np.sign(value.numbers) * np.floor(nudged + 0.5) / scale)


def _across(operation: np.ufunc, *values: Value) -> Value:
    return Value.number(reduce(operation, (value.numbers for value in values)))


def _row_mean(*values: Value) -> Value:
    total = reduce(np.add, (np.nan_to_num(value.numbers) for value in values))
    return Value.number(total / sum(1.0 * ~value.missing for value in values))


def _groups(by: tuple[Value, ...], rows: int) -> Integers:
    return groups.combinations([value.factor for value in by], rows)


def _summary(statistic: Callable[[Floats, Integers, Floats], Floats], value: Value, *by: Value) -> Value:
    codes = _groups(by, len(value.data))
    return Value.number(groups.by_row(statistic(value.numbers, codes, np.ones(len(codes))), codes))


def _row_number(*by: Value) -> Value:
    codes = _groups(by, len(by[0].data))
    return Value.number(np.where(codes >= 0, pd.Series(codes).groupby(codes).cumcount() + 1.0, np.nan))


def _previous(value: Value, *by: Value) -> Value:
    codes = _groups(by, len(value.data))
    return Value(value.kind, _taken(value, pd.Series(range(len(codes))).groupby(codes).shift(fill_value=-1), codes))


def _taken(value: Value, rows: pd.Series, codes: Integers) -> Floats | pd.Categorical:
    positions = np.where(codes >= 0, rows, -1).astype(int)
    return value.data.take(positions, allow_fill=True) if value.kind == "text" else groups.by_row(value.data, positions)


def _written(value: Value) -> str:
    if not isinstance(value.literal, str):
        raise InputError("The text to look for must be written out, in double quotes.")
    return value.literal


def _search(test: Callable[[str, str], bool], value: Value, part: Value) -> Value:
    wanted = _written(part)
    return value.tested(lambda level: test(level, wanted))


def _respelled(change: Callable[[str], str], value: Value) -> Value:
    return Value("text", regrouped(value.factor, [change(level) or None for level in value.levels]))


def _part(value: Value, first: Value, last: Value) -> Value:
    start, end = first.literal, last.literal
    if not (isinstance(start, float) and isinstance(end, float) and 1 <= start <= end):
        raise InputError("The positions in part( ) must be written out as numbers, from 1 up, the smaller first.")
    return _respelled(lambda level: level[int(start) - 1 : int(end)], value)


def _joined(*values: Value) -> Value:
    if sum(max(map(len, value.levels), default=0) for value in values) > MOST_TEXT_LENGTH:
        raise InputError(f"A joined text may have at most {MOST_TEXT_LENGTH:,} characters.")
    factors = [value.factor for value in values]
    codes = groups.combinations(factors, len(factors[0]))
    rows = groups.first_rows(codes)
    texts = ["".join(parts) or None for parts in zip(*(factor[rows].tolist() for factor in factors), strict=True)]
    return Value("text", regrouped(factor_from(codes, [str(row) for row in rows]), texts))


_MANY = math.inf
FUNCTIONS: dict[str, Function] = {
    "if_else": Function(
        "condition, then, otherwise", "One of two values", lambda test, a, b: chosen(test.truths, a, b), 3, 3
    ),
    "is_missing": Function("x", "Whether a value is missing", lambda x: Value.truth(x.missing)),
    "fill_missing": Function(
        "x, replacement", "Replace missing values", lambda x, other: chosen(1.0 * x.missing, other, x), 2, 2
    ),
    "number": Function("x", "Text as a number; TRUE is 1", lambda x: Value.number(x.readable_numbers)),
    "text": Function("x", "A number as a category", lambda x: Value("text", x.factor)),
    "log": Function("x", "Natural logarithm", partial(_elementwise, np.log)),
    "log2": Function("x", "Logarithm to base 2", partial(_elementwise, np.log2)),
    "log10": Function("x", "Logarithm to base 10", partial(_elementwise, np.log10)),
    "exp": Function("x", "Exponential", partial(_elementwise, np.exp)),
    "sqrt": Function("x", "Square root", partial(_elementwise, np.sqrt)),
    "abs": Function("x", "Absolute value", partial(_elementwise, np.abs)),
    "round": Function("x, decimals", "Round", _round, 1, 2),
    "floor": Function("x", "Round down", partial(_elementwise, np.floor)),
    "ceiling": Function("x", "Round up", partial(_elementwise, np.ceil)),
    "row_min": Function("x, y, …", "Smallest value in the row", partial(_across, np.fmin), 2, _MANY),
    "row_max": Function("x, y, …", "Largest value in the row", partial(_across, np.fmax), 2, _MANY),
    "row_mean": Function("x, y, …", "Mean of the row's values", _row_mean, 2, _MANY),
    "mean": Function("x, group, …", "Mean of a column", partial(_summary, groups.means), 1, _MANY),
    "median": Function("x, group, …", "Median of a column", partial(_summary, groups.quantiles), 1, _MANY),
    "sd": Function("x, group, …", "Standard deviation", partial(_summary, groups.standard_deviations), 1, _MANY),
    "total": Function(
        "x, group, …", "Sum of a column", partial(_summary, lambda x, codes, _: groups.totals(x, codes)), 1, _MANY
    ),
    "row_number": Function("group, …", "1, 2, 3 and so on", _row_number, 0, _MANY),
    "previous": Function("x, group, …", "The value in the row before", _previous, 1, _MANY),
    "contains": Function('x, "text"', "Whether a text has this in it", partial(_search, str.__contains__), 2, 2),
    "starts_with": Function('x, "text"', "Whether a text starts so", partial(_search, str.startswith), 2, 2),
    "ends_with": Function('x, "text"', "Whether a text ends so", partial(_search, str.endswith), 2, 2),
    "lower": Function("x", "In lower case", partial(_respelled, str.lower)),
    "upper": Function("x", "In upper case", partial(_respelled, str.upper)),
    "part": Function("x, first, last", "Some of a text's characters", _part, 3, 3),
    "length": Function("x", "Number of characters", lambda x: Value.number(x.by_level([*map(len, x.levels)]))),
    "join": Function("x, y, …", "Texts end to end", _joined, 2, _MANY),
}
