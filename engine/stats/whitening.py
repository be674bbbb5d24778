"""Solvers work on orthonormal columns, which makes them blind to units, centring and coding."""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Booleans, Floats, chunks
from engine.stats.problem import Problem

ALIASED = 1e-11  # a column is aliased if less than this share of its sum of squares is its own


def has_intercept(x: Floats) -> bool:
    return x.shape[1] > 0 and bool((x[:, 0] == 1).all())


def _centred_products(x: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The means of the later columns if the first is the intercept, and the mean cross-products about them."""
    means, products = np.zeros(x.shape[1]), np.zeros((x.shape[1], x.shape[1]))
    total, unweighted = weights.sum(), (weights == 1).all()
    if has_intercept(x):
        means[1:] = weights @ x[:, 1:] / total
    for rows in chunks(len(x)):
        centred = x[rows] - means
        products += (centred.T if unweighted else centred.T * weights[rows]) @ centred
    return means, products / total


def independent_columns(x: Floats, weights: Floats) -> Booleans:
    """Which columns to keep, as R does: each one that is not a combination of those before it."""
    means, products = _centred_products(x, weights)
    needed = ALIASED * np.diag(products) + (1e-13 * means) ** 2  # centring a constant leaves rounding errors
    kept = np.ones(len(means), dtype=bool)
    factor, failed = lapack.dpotrf(products) if len(means) else (products, 0)
    if failed or np.any(np.diag(factor) ** 2 <= needed):
        for j in range(len(kept)):
            kept[j] = products[j, j] > needed[j]
            if kept[j]:
                products[j:, j:] -= np.outer(products[j:, j], products[j, j:] / products[j, j])
    return kept


def whiten(x: Floats, weights: Floats, unit: float = 1.0) -> tuple[Floats, Floats]:
    """x T and T, where T is upper triangular and x T has orthogonal columns whose root mean square is `unit`."""
    if not x.shape[1]:
        return x, np.zeros((0, 0))
    means, products = _centred_products(x, weights)
    factor, failed = lapack.dpotrf(products)
    if failed:
        raise np.linalg.LinAlgError("the columns are not independent")
    transform = lapack.dtrtri(factor)[0] * unit
    white = np.empty(x.shape[::-1])
    for rows in chunks(len(x)):
        np.matmul(transform.T, (x[rows] - means).T, out=white[:, rows])
    transform[0] -= means @ transform
    return white.T, transform


def whitened(problem: Problem) -> tuple[Problem, Floats]:
    """The problem on whitened columns, and the matrix that takes its beta and extra parameters back."""
    family = problem.family
    x, transform = whiten(problem.x, family.sizes, family.unit)
    p = len(transform)
    back = np.eye(family.width * p + family.n_extra)
    for k in range(family.width):
        back[k * p : (k + 1) * p, k * p : (k + 1) * p] = transform
    return replace(problem, x=x), back
