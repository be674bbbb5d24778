"""Block elimination of I + G Sigma: its determinant, solves, and the parts of the inverse that the gradient needs.

Sigma may be singular, so it is never inverted. The random effects are b = Sigma s, their conditional covariance is
V = Sigma (I + G Sigma)^-1, and the derivative of log|I + G Sigma| in Sigma is P = G - G V G.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from engine.arrays import Floats
from engine.progress import Progress
from engine.stats.mixed.cholesky import cholesky_inverse, shifted_cholesky
from engine.stats.mixed.covariance import Covariance
from engine.stats.mixed.layout import Layout, SparseLinks, Stage


def product(a: Floats, b: Floats) -> Floats:
    """Of two stacks of matrices. Scalar effects are common, and NumPy multiplies much faster than it matmuls."""
    return np.asarray(a * b if a.shape[-1] == 1 else a @ b)


def inverse_cholesky(matrices: Floats) -> Floats:
    """C^-1 for each C C' in a stack of positive definite matrices."""
    count, size, _ = matrices.shape
    if size == 1:
        return np.asarray(1 / np.sqrt(matrices))
    if count < 12 * size:
        return np.linalg.inv(np.linalg.cholesky(matrices))
    # For many small matrices, eliminate in all of them at once.
    work = np.zeros((size, 2 * size, count))
    work[:, :size] = matrices.transpose(1, 2, 0)
    work[range(size), range(size, 2 * size)] = 1
    for j in range(size):
        row = work[j, j : size + j + 1]
        row /= np.sqrt(row[0])
        work[j + 1 :, j : size + j + 1] -= row[1 : size - j, None] * row
    return np.ascontiguousarray(work[:, size:].transpose(2, 0, 1))


class _DenseCoupling:
    """C, the block of G between an eliminated factor and the dense remainder."""

    def __init__(self, stage: Stage, values: Floats) -> None:
        span = stage.span
        self.flat = values[stage.coupling].reshape(span.n_groups * span.size, -1)
        self.blocks = self.flat.reshape(span.n_groups, span.size, self.flat.shape[1])

    def times(self, later: Floats) -> Floats:
        return self.flat @ later

    def transposed_times(self, own: Floats) -> Floats:
        return self.flat.T @ own

    def explained(self, half_variance: Floats) -> Floats:
        """C' K C, where K = half' half."""
        reduced = product(half_variance, self.blocks).reshape(self.flat.shape)
        return reduced.T @ reduced

    def propagate(self, variance: Floats, rest_variance: Floats, out: Floats) -> Floats:
        """Write -K C V into `out`, and return the diagonal blocks of C V C'."""
        spread = (self.flat @ rest_variance).reshape(self.blocks.shape)
        multiply = np.multiply if variance.shape[-1] == 1 else np.matmul
        multiply(-variance, spread, out=out.reshape(spread.shape))
        return np.asarray(spread @ self.blocks.transpose(0, 2, 1))


class _SparseCoupling:
    """C, where each group meets few of the later effects."""

    def __init__(self, stage: Stage, links: SparseLinks, values: Floats) -> None:
        self.links, places = links, links.places
        self.entries = values[stage.coupling].reshape(-1, stage.span.size)
        self.matrix = sparse.csr_array((self.entries.take(places.data), places.indices, places.indptr), places.shape)
        self.transposed = self.matrix.T

    def times(self, later: Floats) -> Floats:
        return np.asarray(self.matrix @ later)

    def transposed_times(self, own: Floats) -> Floats:
        return np.asarray(self.transposed @ own)

    def subtract_explained(self, half_variance: Floats, values: Floats) -> None:
        """Take C' K C from the later part of G."""
        links = self.links
        reduced = product(half_variance[links.group], self.entries[:, :, None])[:, :, 0]
        for column in np.ascontiguousarray(reduced.T):
            pairs = (column.take(links.pair_entry), links.pair_position, links.pair_starts)
            values -= sparse.csc_array(pairs, shape=(len(values), len(column))) @ (0.5 * column)

    def propagate(self, variance: Floats, variances: Floats, out: Floats) -> Floats:
        links = self.links
        pairs = (variances.take(links.pair_position), links.pair_entry, links.pair_starts)
        spread = (sparse.csr_array(pairs, shape=(len(self.entries),) * 2) @ self.entries)[:, :, None]
        out[:] = -product(variance[links.group], spread).ravel()
        outer = (spread * self.entries[:, None, :]).reshape(len(spread), variance[0].size)
        return np.asarray(links.totals @ outer).reshape(variance.shape)


class _EliminatedFactor:
    def __init__(self, stage: Stage, values: Floats, root: Floats) -> None:
        self.stage, span = stage, stage.span
        upper = values[stage.diagonal].reshape(span.n_groups, span.size, span.size)
        self.information = upper + upper.transpose(0, 2, 1)
        self.identity = np.eye(span.size)
        inverse = inverse_cholesky(product(root.T, product(self.information, root)) + self.identity)
        self.log_determinant = -2 * np.log(inverse.diagonal(axis1=1, axis2=2)).sum()
        self.half_variance = product(inverse, root.T)
        self.variance = product(self.half_variance.transpose(0, 2, 1), self.half_variance)  # K: V given later effects
        self.coupling = _SparseCoupling(stage, stage.links, values) if stage.links else _DenseCoupling(stage, values)

    def by_group(self, blocks: Floats, vectors: Floats) -> Floats:
        return product(blocks, vectors.reshape(*blocks.shape[:2], -1)).reshape(vectors.shape)


class Factorisation:
    """Of I + G Sigma, for the row weights w."""

    def __init__(self, layout: Layout, weight: Floats, covariance: Covariance, progress: Progress) -> None:
        self.layout, self.covariance, self.progress = layout, covariance, progress
        values = layout.products_transposed @ weight
        self.factors: list[_EliminatedFactor] = []
        for stage in layout.stages:
            progress.check()
            columns = stage.span.columns
            factor = _EliminatedFactor(stage, values, covariance.root[columns, columns])
            self.factors.append(factor)
            if isinstance(factor.coupling, _SparseCoupling):
                factor.coupling.subtract_explained(factor.half_variance, values)
        self.log_determinant = float(sum(factor.log_determinant for factor in self.factors))
        if size := layout.rest_size:
            upper = values[layout.rest_values].reshape(size, size)
            self.rest = upper + upper.T
            if isinstance(factor.coupling, _DenseCoupling):
                self.rest -= factor.coupling.explained(factor.half_variance)
            progress.check()
            self.scaled = self._sandwich(covariance.root.T, self.rest)
            self.cholesky = shifted_cholesky(self.scaled)
            self.log_determinant += 2 * np.log(self.cholesky.diagonal()).sum()

    def _apply(self, matrix: Floats, vectors: Floats) -> Floats:
        """Multiply each group's rows in the dense remainder by its factor's block of `matrix`."""
        parts = []
        for span in self.layout.rest:
            start = span.effects.start - self.layout.rest_start
            own = vectors[start : start + span.n_groups * span.size]
            block = matrix[span.columns, span.columns]
            parts.append(product(block, own.reshape(span.n_groups, span.size, -1)).reshape(own.shape))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _sandwich(self, matrix: Floats, symmetric: Floats) -> Floats:
        spans = self.layout.rest
        if all(span.size == 1 for span in spans):
            scales = np.concatenate([matrix[span.columns, span.columns].repeat(span.n_groups) for span in spans])
            scaled = symmetric * scales
            scaled *= scales[:, None]
            return np.asarray(scaled)
        if len(spans) > 1:
            return self._apply(matrix, np.ascontiguousarray(self._apply(matrix, symmetric).T))
        span = spans[0]
        block = matrix[span.columns, span.columns]
        return self._apply(matrix, (symmetric.reshape(-1, span.size) @ block.T).reshape(symmetric.shape))

    def solve(self, right: Floats) -> tuple[Floats, Floats]:
        """s = (I + G Sigma)^-1 right and b = Sigma s, for a vector or for the columns of a matrix."""
        s, b = right.take(self.layout.order, axis=0), np.empty(right.shape)
        for factor in self.factors:
            own = factor.stage.span.effects
            s[own.stop :] -= factor.coupling.transposed_times(factor.by_group(factor.variance, s[own]))
        if self.layout.rest_size:
            root, rest = self.covariance.root, slice(self.layout.rest_start, None)
            b[rest] = self._apply(root, lapack.dpotrs(self.cholesky, self._apply(root.T, s[rest]), lower=True)[0])
            s[rest] -= self.rest @ b[rest]
        for factor in reversed(self.factors):
            own = factor.stage.span.effects
            s[own] -= factor.coupling.times(b[own.stop :])
            b[own] = factor.by_group(factor.variance, s[own])
            s[own] -= factor.by_group(factor.information, b[own])
        return s.take(self.layout.ranks, axis=0), b.take(self.layout.ranks, axis=0)

    def invert(self) -> tuple[Floats, list[Floats], list[Floats]]:
        """V in the flat layout of G; then, for each factor, the diagonal blocks of V and those of P."""
        layout = self.layout
        variances = np.empty(layout.n_values)
        rest_variance, v_blocks, p_blocks = self._invert_rest()
        variances[layout.rest_values] = rest_variance.ravel()
        for factor in reversed(self.factors):
            self.progress.check()
            k, g = factor.variance, factor.information
            later = rest_variance if isinstance(factor.coupling, _DenseCoupling) else variances
            spread = factor.coupling.propagate(k, later, variances[factor.stage.coupling])
            shrink = factor.identity - product(g, k)
            v_blocks.insert(0, k + product(k, product(spread, k)))
            p_blocks.insert(0, product(shrink, g - product(spread, shrink.transpose(0, 2, 1))))
            variances[factor.stage.diagonal] = v_blocks[0].ravel()
        return variances, layout.by_factor(v_blocks), layout.by_factor(p_blocks)

    def _invert_rest(self) -> tuple[Floats, list[Floats], list[Floats]]:
        """With A = root' G root, P = root^-T A (I + A)^-1 root^-1, which stays accurate for the tiniest SDs."""
        if not self.layout.rest_size:
            return np.zeros((0, 0)), [], []
        inverse = cholesky_inverse(self.cholesky)
        variance = self._sandwich(self.covariance.root, inverse)
        unroot = self.covariance.axes / self.covariance.sds
        v_blocks, p_blocks = [], []
        for span in self.layout.rest:
            own = slice(span.effects.start - self.layout.rest_start, span.effects.stop - self.layout.rest_start)
            shape = (span.n_groups, span.size, -1)
            blocks = self.scaled[own].reshape(shape) @ inverse[own].reshape(shape).transpose(0, 2, 1)
            back = unroot[span.columns, span.columns]
            p_blocks.append(product(back, product(blocks, back.T)))
            v_blocks.append(np.einsum("gigj->gij", variance[own, own].reshape(*shape[:2], *shape[:2])))
        return variance, v_blocks, p_blocks
