"""The covariance matrices of all grouping factors, as one block-diagonal matrix Sigma, and steps away from it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats

SMALLEST_SD = 1e-10  # keeps the root invertible, and changes no likelihood


class Pattern:
    """Which elements of Sigma are free. `blocks` numbers the block of each column."""

    def __init__(self, blocks: Sequence[int]) -> None:
        labels = np.asarray(blocks)
        self.size = len(labels)
        self.mask = labels[:, None] == labels
        self.rows, self.columns = np.nonzero(np.tril(self.mask))
        self.multiplicity = np.where(self.rows == self.columns, 1.0, 2.0)
        self.same_column = self.columns[:, None] == self.columns
        members = (np.flatnonzero(labels == label) for label in dict.fromkeys(blocks))
        self.correlated = [(block, np.ix_(block, block)) for block in members if len(block) > 1]

    def __len__(self) -> int:
        return len(self.rows)


class Covariance:
    """Sigma = root root', where root = axes * sds holds each block's principal components, largest first.

    A step adds a lower-triangular matrix to diag(sds). That is a Cholesky factor pivoted afresh at every point:
    a zero variance is a smooth interior point, and no order of the effects is favoured.
    """

    def __init__(self, pattern: Pattern, matrix: Floats) -> None:
        self.pattern = pattern
        self.axes = np.eye(pattern.size)
        variances = matrix.diagonal().copy()
        for block, square in pattern.correlated:
            values, vectors, _ = lapack.dsyevd(matrix[square])
            variances[block], self.axes[square] = values[::-1], vectors[:, ::-1]
        self.sds = np.sqrt(np.maximum(variances, SMALLEST_SD**2))
        self.root = self.axes * self.sds
        self.matrix = self.root @ self.root.T
        self.elements = self.matrix[pattern.rows, pattern.columns]

    @property
    def total_sd(self) -> float:
        return float(np.sqrt(self.sds @ self.sds))

    def stepped_root(self, step: Floats) -> Floats:
        factor = np.diag(self.sds)
        factor[self.pattern.rows, self.pattern.columns] += step
        return np.asarray(self.axes @ factor)

    def stepped(self, step: Floats) -> "Covariance":
        root = self.stepped_root(step)
        return Covariance(self.pattern, root @ root.T)

    @cached_property
    def jacobian(self) -> Floats:
        """The derivatives of the free elements (rows) in a step (columns)."""
        i, j = self.pattern.rows, self.pattern.columns
        axes_i, root_j = self.axes[:, i], self.root[:, j]
        return np.asarray(axes_i[i] * root_j[j] + axes_i[j] * root_j[i])

    def bend(self, gradient: Floats) -> Floats:
        """The part of the Hessian in a step that comes from Sigma being quadratic in it, given df/dSigma."""
        i = self.pattern.rows
        return np.asarray(2 * (self.axes.T @ gradient @ self.axes)[i[:, None], i] * self.pattern.same_column)
