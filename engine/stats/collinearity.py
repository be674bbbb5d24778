"""How far predictors repeat one another."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.arrays import Floats


def variance_inflation(matrix: Floats, blocks: Iterable[Sequence[int]]) -> list[float]:
    """Fox and Monette's generalised VIF of each block of columns, det R_11 det(R⁻¹)_11.

    R is the correlation form of `matrix`: the covariance of the slopes or, equally, that of the predictors.
    """
    sds = np.sqrt(matrix.diagonal())
    correlation = matrix / np.outer(sds, sds)
    values, vectors = np.linalg.eigh(correlation)
    values = np.maximum(values, 1e-15)  # rounding can make a nearly singular matrix singular
    both = np.stack([(vectors * values) @ vectors.T, (vectors / values) @ vectors.T])
    return [float(np.exp(min(np.linalg.slogdet(both[:, own][:, :, own])[1].sum(), 700))) for own in map(list, blocks)]


def condition_number(products: Floats) -> float:
    """Belsley's: the largest singular value of X over the smallest, with columns of unit length. Takes X'X."""
    lengths = np.sqrt(products.diagonal())
    values = np.linalg.eigvalsh(products / np.outer(lengths, lengths))
    return float(np.sqrt(values[-1] / values[0])) if values[0] > 0 else np.inf
