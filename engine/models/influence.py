"""Leverage and Cook's distance of one observation in each row."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, chunks
from engine.errors import InputError
from engine.models.fitted import FittedModel
from engine.models.grids import Grid
from engine.models.predictions import CELLS_AT_ONCE, Response
from engine.progress import Progress
from engine.stats.information import weighted_products
from engine.stats.mixed.absorbing import absorb_groups
from engine.stats.residuals import has_categories, pearson_residuals
from engine.stats.whitening import whiten

FITS_ITSELF = 1 - 1e-8  # an observation with this leverage has a parameter to itself


@dataclass(frozen=True)
class Influence:
    leverage: Floats
    cooks_distance: Floats  # NaN where the model could not be fitted without the observation


def influence(fit: FittedModel, progress: Progress) -> Influence:
    """D = r² g / (p (1 - h)²), where r is the Pearson residual and g the fixed effects' part of the leverage h."""
    if has_categories(fit.family):
        return _of_categories(fit, progress)
    family, eta, extra = fit.family, fit.linear_predictor, fit.estimate.extra
    weight = family.expected_weight(eta, extra)
    weight = family.at(eta, extra).weight if weight is None else weight
    x = whiten(fit.model.problem.x, family.sizes)[0]
    information, of_groups = weighted_products(x, weight), np.zeros(len(x))
    if fit.is_mixed:
        x, absorbed, of_groups = absorb_groups(fit.model.problem.random, fit.estimate.groups, x, weight, progress)
        information -= absorbed
    fixed = np.einsum("np,np->n", x @ np.linalg.pinv(information, hermitian=True), x) * weight / family.counts
    leverage = np.minimum(fixed + of_groups * weight / family.counts, 1)
    squares = pearson_residuals(family, eta, extra) ** 2
    if family.name == "gaussian":
        squares /= fit.sigma**2
    left = np.where(leverage < FITS_ITSELF, 1 - leverage, np.nan)
    return Influence(leverage, squares * fixed / (x.shape[1] * left**2))


def _of_categories(fit: FittedModel, progress: Progress) -> Influence:
    """Each observation has a block H of the hat matrix: its leverage is tr H, and D = r' (I-H)⁻¹ H (I-H)⁻¹ r / p."""
    if fit.is_mixed:
        raise InputError("Leverage and Cook's distance are not available for mixed ordinal and multinomial models.")
    problem, covariance, k = fit.model.problem, fit.estimate.covariance, len(fit.model.outcome.levels)
    n = len(problem.x)
    leverage, distance, offset = np.zeros(n), np.zeros(n), np.broadcast_to(problem.offset, n)
    step = CELLS_AT_ONCE // (4 * k * k)
    for rows in chunks(n, step):
        progress.report("Working out leverage", rows.start / n)
        response = Response(fit, Grid(problem.x[rows], (), offset[rows]))
        p = response.values.T
        root = np.sqrt(np.maximum(p, 1e-12))
        values, vectors = np.linalg.eigh(response.covariances(covariance) / (root[:, :, None] * root[:, None]))
        along = np.einsum("nk,nkj->nj", (np.eye(k)[fit.family.y[rows]] - p) / root, vectors)
        left = np.where(values < 1 - 1e-6, 1 - values, np.nan)
        leverage[rows], distance[rows] = values.sum(axis=1), (along**2 * values / left**2).sum(axis=1)
    return Influence(leverage, distance / len(covariance))
