"""Cheap starting values, which save the two or three evaluations that a blind start spends on overshooting."""

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats
from engine.stats.families import Point
from engine.stats.mixed.elimination import inverse_cholesky, product
from engine.stats.mixed.layout import Layout

FIRST_VARIANCE = 0.5  # of each factor's share of eta
LARGEST_VARIANCE = 4.0
ROUNDS = 2


def rough_random_effects(layout: Layout, mask: Floats, point: Point) -> tuple[Floats, Floats]:
    """Sigma and b from the residuals of a fit without random effects, one factor at a time and the coarsest first.

    With e = Z'r, P = (G^-1 + Sigma)^-1 and s = (I + G Sigma)^-1 e, Fisher scoring moves Sigma by about
    mean(P)^-1 mean(s s' - P) mean(P)^-1.
    """
    values = layout.products_transposed @ point.weight
    sigma, b = np.zeros(mask.shape), np.zeros(layout.n_effects)
    score = point.score
    for done, index in enumerate(sorted(range(len(layout.spans)), key=lambda k: layout.spans[k].n_groups)):
        span = layout.spans[index]
        if done:
            score = point.score - point.weigh(layout.z @ b)
        g = layout.diagonal_blocks(values, index)
        e = (layout.z_transposed @ score)[span.effects].reshape(span.n_groups, span.size, 1)
        identity = np.eye(span.size)
        root = identity * np.sqrt(FIRST_VARIANCE / span.size)
        for round_ in range(ROUNDS + 1):
            half = product(inverse_cholesky(product(root.T, product(g, root)) + identity), root.T)
            variance = product(half.transpose(0, 2, 1), half)
            modes = product(variance, e)
            if round_ == ROUNDS:
                break
            s = (e - product(g, modes))[:, :, 0]
            p = (g - product(g, product(variance, g))).mean(axis=0)
            inverse = np.linalg.inv(p + 1e-3 * identity)
            moved = (root @ root.T + inverse @ (s.T @ s / len(s) - p) @ inverse) * mask[span.columns, span.columns]
            variances, axes, _ = lapack.dsyevd(moved)
            # No variance starts near zero, from where it would have far to climb.
            smallest = min(0.1 / (p.trace() / span.size + 1), 0.02)
            root = axes * np.sqrt(np.clip(variances, smallest, LARGEST_VARIANCE))
        sigma[span.columns, span.columns] = root @ root.T
        b[span.effects] = modes.ravel()
    return sigma * mask, np.clip(b, -3, 3)
