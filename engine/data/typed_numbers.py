"""Numbers as they are typed into cells, forms, expressions and tools. `readers.numerals` has those of files."""

import math
import re
from collections.abc import Callable

from engine.errors import InputError

UNSIGNED = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
MINUS_SIGNS = str.maketrans("−–", "--")
# Leading zeros, and more digits than a float holds, mark an identifier.
IDENTIFIER = re.compile(r"^(?:0\d+|\d{17,}|9\d{15})$", re.MULTILINE)

_NUMBER = re.compile(rf" *[-+]?{UNSIGNED} *")
_WITH_COMMA = re.compile(r"[-+−–]?\d+,\d+(?:[eE][-+]?\d+)?%?")


def number_in(text: str) -> float:
    """NaN unless the text is a plain, finite number."""
    number = float(text) if _NUMBER.fullmatch(text) else math.nan
    return number if math.isfinite(number) else math.nan


def typed_number(text: str) -> float:
    """A comma is a decimal mark, unless it could as well separate thousands."""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text.strip()):
        raise InputError(f'"{text}" could be read in two ways. Write it with a decimal point, or with no comma.')
    number = number_in(text.replace(",", ".").translate(MINUS_SIGNS))
    if math.isnan(number):
        raise InputError(f'"{text[:60]}" is not a number.')
    return number


def typed_amount(text: str) -> float:
    """Such as 0.25, 25% or 1/4."""
    text = text.strip()
    if text.endswith("%"):
        return typed_number(text[:-1]) / 100
    above, slash, below = text.partition("/")
    if not (above and slash and below):
        return typed_number(text)
    divisor = typed_number(below)
    if not divisor:
        raise InputError(f'"{text}" divides by zero.')
    return typed_number(above) / divisor


def typed_numbers(text: str, read: Callable[[str], float] = typed_number) -> tuple[float, ...]:
    """A list. The comma in 1,5 is a decimal mark; any other separates, as in 1,2,3 and 0.5,0.5."""
    words = [word.strip(",") for word in text.replace(";", " ").split()]
    parts = [part for word in words for part in ([word] if _WITH_COMMA.fullmatch(word) else word.split(","))]
    return tuple(read(part) for part in parts if part)
