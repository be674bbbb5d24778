"""The percentages, fractions and lists of numbers that the tools take."""

import re

import numpy as np

from engine.arrays import Floats
from engine.data.typed_numbers import MINUS_SIGNS, UNSIGNED
from engine.errors import InputError

LARGEST = 1e15
MOST_NUMBERS = 5000

_NUMBER = re.compile(rf"([-+]?{UNSIGNED})\s*(?:(%)|/\s*({UNSIGNED}))?")


def read_number(text: str) -> float:
    """Such as 0.25, 25% or 1/4."""
    text = text.strip()
    if not text:
        raise InputError("Type a number, such as 0.25, 25% or 1/4.")
    if not (match := _NUMBER.fullmatch(text.translate(MINUS_SIGNS))):
        raise InputError(f'"{text[:30]}" is not a number. Write it as in 0.25, 25% or 1/4.')
    divisor = 100 if match[2] else float(match[3] or 1)
    if not divisor:
        raise InputError(f'"{text[:30]}" divides by zero.')
    value = float(match[1]) / divisor
    if not abs(value) <= LARGEST:
        raise InputError(f'"{text[:30]}" is too large. The limit is 10¹⁵.')
    return value


def read_numbers(text: str, what: str) -> Floats:
    """A list separated by spaces, commas or semicolons."""
    if re.search(r"\d,\d", text) and re.search(r";|\d\s+\S", text):  # "1,5 2,5" is not four numbers
        raise InputError(f"Write the {what} with decimal points, as in 1.5, and a space between them.")
    words = text.replace(",", " ").replace(";", " ").split()
    if not words:
        raise InputError(f"Type the {what}, with spaces between them.")
    if len(words) > MOST_NUMBERS:
        raise InputError(f"There are {len(words):,} {what}. The limit is {MOST_NUMBERS:,}.")
    return np.array([read_number(word) for word in words])
