"""What the analyses of counts share: their options, and the choice between chi-square and an exact test."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta

from engine.analyses.base import Analysis
from engine.arrays import Floats
from engine.data.typed_numbers import typed_amount
from engine.errors import InputError
from engine.results.formats import listed
from engine.spec import Column, Spec

Basis = Literal["auto", "chi_square", "exact"]


class LevelValues(Spec, frozen=True):
    """A number for each level. They go by label, so that reordering the levels changes nothing."""

    pairs: tuple[tuple[str, float], ...] = ()

    @classmethod
    def parse(cls, text: str) -> "LevelValues":
        """From text such as "low=1, high=3/2". A comma that no level follows is a decimal mark."""
        parts = (part.rpartition("=") for part in re.split(r",(?=[^,=]*=)", text))
        return cls(tuple((level.strip(), typed_amount(value)) for level, _, value in parts))

    def at(self, levels: Sequence[str], name: str, noun: str) -> Floats:
        values = dict(self.pairs)
        if missing := [f'"{level}"' for level in levels if level not in values]:
            raise InputError(f'Give a {noun} for {listed(missing)} of "{name}".')
        numbers = np.array([values[level] for level in levels], dtype=float)
        if not (np.abs(numbers) < 1e50).all():
            raise InputError(f'Each {noun} of "{name}" must be a number below 10⁵⁰.')
        return numbers


def usual_scores(levels: Sequence[str]) -> Floats:
    """The labels if they are all different numbers, and otherwise 1, 2, 3, ..."""
    try:
        numbers = np.array(levels, dtype=float)
    except ValueError:
        numbers = np.zeros(0)
    usable = len(set(numbers)) == len(levels) and (np.abs(numbers) < 1e50).all()
    return numbers if usable else np.arange(1.0, len(levels) + 1)


def chosen_level(wanted: str, levels: Sequence[str], default: int, role: str, name: str) -> int:
    if wanted and wanted not in levels:
        raise InputError(f'The {role} "{wanted}" is not a value of "{name}", which has {listed(levels)}.')
    return levels.index(wanted) if wanted else default % len(levels)


def wants_exact(basis: Basis, is_sparse: bool) -> bool:
    return basis == "exact" or (basis == "auto" and is_sparse)


class CountsBased(Analysis, frozen=True):
    """Base of the analyses of counts. The column of counts carries over from one of them to the next."""

    help_page = "tables"

    counts: Annotated[Column, Meta(description="a column of frequencies")] = ""

    def following(self, other: Analysis) -> Self:
        return self.but(counts=other.counts) if isinstance(other, CountsBased) else self
