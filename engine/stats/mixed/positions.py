"""Finds the elements of G in the flat vector that `layout` describes."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Integers

Entries = tuple[Integers, Integers]  # of a sparse coupling, in order: each one's group, and the rank that it meets


@dataclass(frozen=True)
class Span:
    """The place of some groups of one factor among all effects, and in the joint covariance matrix."""

    n_groups: int
    size: int
    effects: slice
    columns: slice


class Positions:
    """For each rank, where the flat vector holds its row of U."""

    def __init__(self, n_effects: int) -> None:
        self._n_effects = n_effects
        self._is_sparse = np.zeros(n_effects, dtype=bool)
        self._first, self._end = np.zeros((2, n_effects), dtype=np.int32)  # the ranks of its group, if in a stage
        # Added to a column's rank, these give the position inside the group's own block, and in a dense coupling.
        self.in_block, self._in_coupling = np.zeros((2, n_effects), dtype=np.int32)
        self._block_stride, self._down, self._along = np.ones((3, n_effects), dtype=np.int32)
        self._keys, self._places = np.zeros((2, 0), dtype=np.int64)  # of the sparse entries: first x effects + column

    def add_stage(self, span: Span, diagonal: int, coupling: int, entries: Entries | None) -> None:
        own, size = span.effects, span.size
        offsets = np.arange(own.stop - own.start)
        self._first[own] = own.start + offsets // size * size
        self._end[own] = self._first[own] + size
        self.in_block[own] = diagonal + offsets * size - self._first[own]
        self._block_stride[own] = size
        if entries is None:
            self._down[own] = n_later = self._n_effects - own.stop
            self._in_coupling[own] = coupling + offsets * n_later - own.stop
        else:
            self._is_sparse[own], self._along[own] = True, size
            self._keys = np.append(self._keys, (own.start + entries[0] * size) * self._n_effects + entries[1])
            self._places = np.append(self._places, coupling + np.arange(len(entries[0])) * size)

    def add_remainder(self, own: slice, start: int) -> None:
        self._block_stride[own] = self._down[own] = size = own.stop - own.start
        self.in_block[own] = self._in_coupling[own] = start + np.arange(size) * size - own.start

    def of(self, row: Integers, column: Integers) -> Integers:
        """Of G[row, column], for ranks with row <= column."""
        positions = self._in_coupling.take(row) + column
        if len(staged := np.flatnonzero(self._is_sparse.take(row))):
            first = self._first[row[staged]].astype(np.int64)
            found = np.searchsorted(self._keys, first * self._n_effects + column[staged])
            positions[staged] = self._places.take(found, mode="clip") + (row[staged] - first)
        if len(inside := np.flatnonzero(column < self._end.take(row))):
            positions[inside] = self.in_block[row[inside]] + column[inside]
        return np.asarray(positions)

    def block(self, one: Integers, other: Integers) -> tuple[Integers, Integers, Integers | int]:
        """Given the first ranks of two groups: the corner of their block, and the stride for each group's effects."""
        if one is other:
            return self.in_block.take(one) + one, self._block_stride.take(one), 1
        row, is_first = np.minimum(one, other), one < other
        down, along = self._down.take(row), self._along.take(row)
        corner = self.of(row, np.maximum(one, other))
        return corner, np.where(is_first, down, along), np.where(is_first, along, down)
