"""Arithmetic, comparisons and three-valued logic."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from engine.arrays import Floats
from engine.data.columns import check_letter_case
from engine.data.expressions.values import Value
from engine.errors import InputError


def _arithmetic(operation: np.ufunc, left: Value, right: Value) -> Value:
    # A power would otherwise turn a missing value into 1.
    return Value.number(np.where(left.missing | right.missing, np.nan, operation(left.numbers, right.numbers)))


def negation(value: Value) -> Value:
    return Value("truth", 1 - value.truths)


def both(left: Value, right: Value) -> Value:
    """False if either is false, even where the other is unknown."""
    a, b = left.truths, right.truths
    return Value("truth", np.where((a == 0) | (b == 0), 0.0, a * b))


def either(left: Value, right: Value) -> Value:
    return negation(both(negation(left), negation(right)))


def _equal(left: Value, right: Value) -> Value:
    """Texts match by label, whatever the two lists of levels. A text matches the number that it spells."""
    if left.kind == right.kind == "text":
        same = left.factor.codes == _codes_in(right, left)
    else:
        same = left.readable_numbers == right.readable_numbers
    return Value.truth(same, left.missing | right.missing)


def check_comparable(left: Value, right: Value) -> None:
    """Refuses what would be false in every row, such as `correct == 1` on yes and no."""
    if "" in (left.literal, right.literal):
        raise InputError('Blank cells are missing values, so none is equal to "". Use is_missing( ) to find them.')
    words, numbers = (left, right) if left.kind == "text" else (right, left)
    known, are_unlike = ~words.missing, words.kind == "text" != numbers.kind
    if are_unlike and known.any() and np.isnan(words.readable_numbers).all() and not numbers.missing.all():
        word = str(words.factor[int(known.argmax())])
        other = "TRUE or FALSE" if numbers.kind == "truth" else "a number"
        raise InputError(f'Text such as "{word[:60]}" is compared with {other}, which it can never equal.')


def _codes_in(value: Value, other: Value) -> Floats:
    """The position of each row's text among the other's levels, or -1."""
    return value.by_level(other.factor.categories.get_indexer(value.factor.categories))


def _among(value: Value, *options: Value) -> Value:
    if any(one.is_na for one in (value, *options)):
        raise InputError("Nothing is equal to NA. Use is_missing( ) to find missing values.")
    if len(options) == 1 and value.literal is not None:
        value, options = options[0], (value,)
    texts = [option.literal for option in options if isinstance(option.literal, str)]
    if value.kind == "text" and value.literal is None:
        check_letter_case(value.name, value.levels, texts)
    return reduce(either, (_equal(value, option) for option in options))


def _ordered(comparison: np.ufunc, left: Value, right: Value) -> Value:
    scale = next((side for side in (left, right) if side.kind == "text" and side.factor.ordered), None)
    if scale is None:
        a, b = left.numbers, right.numbers
    elif left.kind == right.kind:
        a, b = _ranks(left, scale), _ranks(right, scale)
    elif np.array_equal(np.isnan(scale.readable_numbers), scale.missing):
        a, b = left.readable_numbers, right.readable_numbers
    else:
        raise InputError(f"The levels of {scale.name} are not numbers. Compare it with a level, in double quotes.")
    return Value.truth(comparison(a, b), left.missing | right.missing)


def _ranks(value: Value, scale: Value) -> Floats:
    ranks = _codes_in(value, scale)
    if (ranks < 0).any():
        level = value.factor[np.flatnonzero(ranks < 0)[0]]
        raise InputError(f'"{level}" is not a level of {scale.name}, so it has no place in its order.')
    places = scale.factor.categories.get_indexer(value.factor.categories)
    if value.factor.ordered and (np.diff(places[places >= 0]) < 0).any():
        raise InputError(f"{value.name} and {scale.name} have their levels in different orders.")
    return ranks


OPERATORS: dict[str, Callable[..., Value]] = {
    "+": partial(_arithmetic, np.add),
    "-": partial(_arithmetic, np.subtract),
    "*": partial(_arithmetic, np.multiply),
    "/": partial(_arithmetic, np.divide),
    "%": partial(_arithmetic, np.mod),
    "^": partial(_arithmetic, np.power),
    "negate": lambda value: Value.number(-value.numbers),
    "==": _among,
    "!=": lambda left, right: negation(_among(left, right)),
    "<": partial(_ordered, np.less),
    "<=": partial(_ordered, np.less_equal),
    ">": partial(_ordered, np.greater),
    ">=": partial(_ordered, np.greater_equal),
    "in": _among,
    "and": both,
    "or": either,
    "not": negation,
}
