"""A table of counts as one types it, and its form as a data set: a factor for each axis and a column of counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.columns import as_counts, as_factor, factor_from, kind_of
from engine.errors import InputError

LAYER, ROW, COLUMN = range(3)
NOUNS = ("layer", "row", "column")
MOST_LEVELS = (5000, 500, 500)
MOST_CELLS_IN_A_LAYER, MOST_CELLS = 10_000, 100_000
LARGEST_COUNT = 10**15

T = TypeVar("T")


def check_shape(shape: Sequence[int]) -> None:
    for noun, size, most in zip(NOUNS, shape, MOST_LEVELS, strict=True):
        if size > most:
            raise InputError(f"A table may have {most:,} {noun}s, and this one would have {size:,}.")
    if shape[ROW] * shape[COLUMN] > MOST_CELLS_IN_A_LAYER or np.prod(shape) > MOST_CELLS:
        raise InputError(
            f"A table may have {MOST_CELLS_IN_A_LAYER:,} cells in a layer and {MOST_CELLS:,} in all, and this one "
            f"would be {' × '.join(str(size) for size in shape if size > 1)}. Merge some categories first."
        )


def unused_name(stem: str, taken: Sequence[str], start: int = 2) -> str:
    return next(name for number in count(start) if (name := f"{stem} {number}") not in taken)


def _with(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])


@dataclass(frozen=True, eq=False)
class CountTable:
    """Everything is indexed by LAYER, ROW and COLUMN. Without a layer variable there is one layer, named ""."""

    names: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    counts: Floats
    ordinal: tuple[bool, ...] = (False, False, False)
    counts_name: str = "count"

    @classmethod
    def blank(cls) -> "CountTable":
        return cls(("", "group", "outcome"), (("",), ("Group 1", "Group 2"), ("yes", "no")), np.zeros((1, 2, 2)))

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, names: tuple[str, ...], counts: str) -> "CountTable | None":
        """None unless the frame holds exactly these factors and counts, with one row for every cell."""
        used = [name for name in names if name]
        if len(frame) > MOST_CELLS or sorted(frame.columns) != sorted([*used, counts]) or not all(names[ROW:]):
            return None
        if any(kind_of(frame[name]) == "numeric" or frame[name].hasnans for name in used) or frame[counts].hasnans:
            return None
        factors = [as_factor(frame[name]) if name else pd.Categorical([""] * len(frame)) for name in names]
        shape = tuple(len(factor.categories) for factor in factors)
        if not len(frame) or np.prod(shape) != len(frame) or frame.duplicated(used).any():
            return None
        cells = np.zeros(shape)
        try:
            cells[tuple(factor.codes for factor in factors)] = as_counts(frame[counts])
        except InputError:
            return None
        levels = tuple(tuple(factor.categories) for factor in factors)
        return cls(names, levels, cells, tuple(bool(factor.ordered) for factor in factors), counts)

    def to_frame(self) -> pd.DataFrame:
        codes = np.indices(self.counts.shape).reshape(3, -1)
        factors = {
            self.names[axis]: factor_from(codes[axis], self.levels[axis], ordered=self.ordinal[axis])
            for axis in (ROW, COLUMN, LAYER)
            if self.names[axis]
        }
        return pd.DataFrame({**factors, self.counts_name: self.counts.flatten()})

    def same_as(self, other: "CountTable") -> bool:
        return (self.names, self.levels) == (other.names, other.levels) and np.array_equal(self.counts, other.counts)

    def with_counts(self, layer: int, row: int, column: int, block: Floats) -> "CountTable":
        """Write a block with its corner at this cell, adding rows and columns if it needs them."""
        table, ends = self, (row + block.shape[0], column + block.shape[1])
        check_shape(np.maximum(self.counts.shape, (1, *ends)).tolist())
        for axis, end in zip((ROW, COLUMN), ends, strict=True):
            while len(table.levels[axis]) < end:
                table = table.added(axis)
        counts = table.counts.copy()
        counts[layer, row : ends[0], column : ends[1]] = block
        return replace(table, counts=counts)

    def with_name(self, axis: int, name: str) -> "CountTable":
        name = _checked(name, [self.counts_name, *_with(self.names, axis, "")], "variable")
        return replace(self, names=_with(self.names, axis, name))

    def with_level(self, axis: int, index: int, label: str) -> "CountTable":
        label = _checked(label, _with(self.levels[axis], index, ""), NOUNS[axis])
        return self._along(axis, _with(self.levels[axis], index, label), self.counts)

    def added(self, axis: int, label: str = "") -> "CountTable":
        if not self.names[axis]:
            taken = [*self.names, self.counts_name]
            named = self.with_name(axis, unused_name("layer", taken) if "layer" in taken else "layer")
            return named.with_level(axis, 0, "Layer 1").added(axis)
        levels = self.levels[axis]
        stem = "Group" if axis == ROW and levels[-1].startswith("Group ") else NOUNS[axis].capitalize()
        counts = np.insert(self.counts, len(levels), 0, axis)
        check_shape(counts.shape)
        return self._along(axis, (*levels, label or unused_name(stem, levels, len(levels) + 1)), counts)

    def removed(self, axis: int, index: int) -> "CountTable":
        if len(self.levels[axis]) == 1:
            raise InputError(f"A table needs a {NOUNS[axis]}.")
        table = self._taken(axis, [other for other in range(len(self.levels[axis])) if other != index])
        if axis == LAYER and len(table.levels[axis]) == 1:
            return replace(table._along(axis, ("",), table.counts), names=_with(self.names, axis, ""))
        return table

    def moved(self, axis: int, index: int, to: int) -> "CountTable":
        order = list(range(len(self.levels[axis])))
        order.insert(to, order.pop(index))
        return self._taken(axis, order)

    def merged(self, axis: int, index: int, other: int) -> "CountTable":
        """The level at `index` takes in the other."""
        counts, levels = self.counts.copy(), self.levels[axis]
        slices = np.moveaxis(counts, axis, 0)
        slices[index] += slices[other]
        if counts.max() > LARGEST_COUNT:
            raise InputError("A merged count would be over 10¹⁵.")
        label = f"{levels[index]} + {levels[other]}"
        label = unused_name(label, levels) if label in levels else label
        return self._along(axis, _with(levels, index, label), counts).removed(axis, other)

    def transposed(self) -> "CountTable":
        def swapped(items: tuple[T, ...]) -> tuple[T, ...]:
            return items[LAYER], items[COLUMN], items[ROW]

        counts = self.counts.swapaxes(ROW, COLUMN)
        return CountTable(swapped(self.names), swapped(self.levels), counts, swapped(self.ordinal), self.counts_name)

    def _taken(self, axis: int, order: list[int]) -> "CountTable":
        return self._along(axis, tuple(self.levels[axis][index] for index in order), self.counts.take(order, axis))

    def _along(self, axis: int, levels: tuple[str, ...], counts: Floats) -> "CountTable":
        return replace(self, levels=_with(self.levels, axis, levels), counts=counts)


def _checked(name: str, taken: Sequence[str], noun: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise InputError(f"A {noun} needs a name.")
    if name in taken:
        raise InputError(f'There is already a {noun} called "{name}".')
    return name
