"""Scores and information matrices, from a family's derivatives in each row."""

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats, chunks
from engine.stats.families import Point
from engine.stats.families.conditional import MatchedPoint
from engine.stats.problem import Problem


def weighted_products(x: Floats, weight: Floats, width: int = 1) -> Floats:
    """X' W X, with a block for each pair of linear predictors."""
    n, p = x.shape
    weights = weight.reshape(width, width, n)
    blocks = np.zeros((width, p, width, p))
    pairs = [(j, k) for j in range(width) for k in range(j + 1)]
    for rows in chunks(n):
        for j, k in pairs:
            blocks[j, :, k] += (x[rows].T * weights[j, k, rows]) @ x[rows]
    for j, k in pairs:
        blocks[k, :, j] = blocks[j, :, k]
    return blocks.reshape(width * p, width * p)


def beta_information(x: Floats, point: Point, width: int) -> Floats:
    return point.information(x) if isinstance(point, MatchedPoint) else weighted_products(x, point.weight, width)


def score_and_information(problem: Problem, point: Point) -> tuple[Floats, Floats]:
    """The gradient and the observed information, for beta and then the family's own parameters."""
    x, family = problem.x, problem.family
    score = (point.score.reshape(family.width, -1) @ x).ravel()
    information = beta_information(x, point, family.width)
    if not family.n_extra:
        return score, information
    slopes = point.extra_slopes()
    cross = -slopes.score @ x
    score = np.concatenate([score, slopes.log_likelihood.sum(axis=1)])
    return score, np.vstack([np.hstack([information, cross.T]), np.hstack([cross, slopes.curvature])])


def as_expected(problem: Problem, eta: Floats, extra: Floats, observed: Floats) -> Floats:
    """The expected information, for the families whose standard errors use it."""
    weight = problem.family.expected_weight(eta, extra)
    if weight is None:
        return observed
    p = problem.x.shape[1]
    expected = np.zeros_like(observed)  # in expectation, beta is orthogonal to a dispersion
    expected[:p, :p], expected[p:, p:] = weighted_products(problem.x, weight), observed[p:, p:]
    return expected


def solve_positive(matrix: Floats, right: Floats) -> Floats:
    """Solve a symmetric system. Where it is not positive definite, use its eigenvalues' sizes, so as to go uphill."""
    if not len(matrix):
        return right
    _, solution, failed = lapack.dposv(matrix, right)
    if failed:
        values, vectors = np.linalg.eigh(matrix)
        solution = (vectors / np.maximum(np.abs(values), 1e-14 * np.abs(values).max() + 1e-100)) @ (vectors.T @ right)
    return np.asarray(solution)
