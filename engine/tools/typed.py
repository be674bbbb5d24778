"""Typed numbers, within the tools' limits."""

import numpy as np

from engine.arrays import Floats
from engine.data.typed_numbers import typed_amount, typed_numbers
from engine.errors import InputError

LARGEST = 1e15
MOST_NUMBERS = 5000


def read_number(text: str) -> float:
    if not text.strip():
        raise InputError("Type a number, such as 0.25, 25% or 1/4.")
    value = typed_amount(text)
    if abs(value) > LARGEST:
        raise InputError(f'"{text.strip()[:30]}" is too large. The limit is 10¹⁵.')
    return value


def read_numbers(text: str, what: str) -> Floats:
    numbers = typed_numbers(text, read_number)
    if not numbers:
        raise InputError(f"Type the {what}, with spaces between them.")
    if len(numbers) > MOST_NUMBERS:
        raise InputError(f"There are {len(numbers):,} {what}. The limit is {MOST_NUMBERS:,}.")
    return np.array(numbers)
