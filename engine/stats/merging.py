"""Rows that agree in everything but their counts are fitted as one."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Integers
from engine.stats.problem import Problem

FEWEST_ROWS = 1000  # over all the fits; below this, looking costs more than it saves
WORTHWHILE = 0.8  # merge if no more than this share of the rows remains


def _digests(problem: Problem) -> Integers:
    """64 well-mixed bits for each row."""
    n_rows = len(problem.x)
    columns = [*problem.x.T, *problem.family.distinctions()]
    if np.ndim(problem.offset):
        columns += list(np.reshape(problem.offset, (-1, n_rows)))
    for factor in problem.random:
        columns += [factor.groups, *factor.z.T]
    digests = np.zeros(n_rows, dtype=np.uint64)
    for column in columns:
        digests ^= np.ascontiguousarray(column, dtype=float).view(np.uint64)
        digests ^= digests >> np.uint64(31)
        digests *= np.uint64(0x9E3779B97F4A7C15)
        digests ^= digests >> np.uint64(29)
    return digests


def _is_mostly_distinct(keys: Integers) -> bool:
    """Sorting alone is ten times faster than also finding where each key came from."""
    return bool(np.count_nonzero(np.diff(np.sort(keys))) >= WORTHWHILE * len(keys))


@dataclass(frozen=True)
class Merging:
    first_rows: Integers
    merged_row: Integers

    @classmethod
    def find(cls, problem: Problem, fits: int = 1) -> "Merging | None":
        if fits * len(problem.x) < FEWEST_ROWS:
            return None
        # Rows that are alone in their groups settle it quickly for most crossed designs.
        cells = np.zeros(len(problem.x), dtype=np.int64)
        for factor in problem.random:
            cells = cells * factor.n_groups + factor.groups
        if _is_mostly_distinct(cells):
            return None
        if _is_mostly_distinct(digests := _digests(problem)):
            return None
        return cls(*np.unique(digests, return_index=True, return_inverse=True)[1:])

    def suits(self, problem: Problem) -> bool:
        """Whether a variant of the problem, with other columns or outcomes, can be merged in the same way."""
        digests = _digests(problem)
        return bool(np.array_equal(digests[self.first_rows][self.merged_row], digests))

    def rows_of(self, eta: Floats) -> Floats:
        return eta.reshape(-1, len(self.merged_row))[:, self.first_rows].ravel()

    def apply(self, problem: Problem) -> Problem:
        rows = self.first_rows
        return Problem(
            problem.family.merged(rows, self.merged_row),
            problem.x.T[:, rows].T,
            self.rows_of(np.asarray(problem.offset)) if np.ndim(problem.offset) else problem.offset,
            tuple(replace(factor, groups=factor.groups[rows], z=factor.z.T[:, rows].T) for factor in problem.random),
        )
