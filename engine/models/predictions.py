"""Predictions at chosen values of the predictors, on the scale of the link and on that of the outcome."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from engine.arrays import Floats, chunks
from engine.models.fitted import FittedModel
from engine.models.grids import Grid
from engine.stats.inference import critical_value
from engine.stats.residuals import has_categories
from engine.stats.simulation import covariance_root

CELLS_AT_ONCE = 1_000_000
STEP = 1e-4  # of central differences in eta


@dataclass(frozen=True)
class Prediction:
    estimate: Floats
    lower: Floats
    upper: Floats
    se: Floats


def why_no_predictions(fit: FittedModel) -> str:
    """Empty if the model has fitted values that can be shown and checked."""
    if fit.family.name == "conditional":
        return "A model of matched sets estimates only odds ratios, so it has no fitted probabilities or residuals."
    if not fit.converged:
        return "The fit did not converge, so its fitted values and residuals would mean nothing."
    return ""


def wald(fit: FittedModel, estimate: Floats, variance: Floats) -> Prediction:
    se = np.sqrt(np.maximum(variance, 0))
    margin = critical_value(fit.test_df) * se
    return Prediction(estimate, estimate - margin, estimate + margin, se)


def combine(fit: FittedModel, weights: Floats, shift: Floats | float = 0.0) -> Prediction:
    """Linear combinations of beta and the family's own parameters, with Wald intervals. Missing weights are 0."""
    used = weights.shape[1]
    estimate = weights @ np.concatenate([fit.estimate.beta, fit.estimate.extra])[:used] + shift
    return wald(fit, estimate, ((weights @ fit.covariance[:used, :used]) * weights).sum(axis=1))


def link_weights(fit: FittedModel, x: Floats, which: int = 0) -> Floats:
    """For `combine`: one of the linear predictors. An ordinal model's is measured from its mean threshold."""
    p = x.shape[1]
    weights = np.zeros((len(x), len(fit.covariance)))
    weights[:, which * p : (which + 1) * p] = x
    if fit.family.name == "ordinal":
        weights[:, p:] = -1 / (fit.family.n_extra + 1)
    return weights


def on_link(fit: FittedModel, grid: Grid, which: int = 0) -> Prediction:
    return combine(fit, link_weights(fit, grid.x, which), grid.offset)


def _normal_nodes(width: int, largest_sd: float) -> tuple[Floats, Floats]:
    """The trapezoid rule, which unlike Gauss-Hermite's stays exact for a large SD; in many dimensions, fixed draws."""
    if width > 3:
        half = np.random.default_rng(0).standard_normal((2000, width))
        half = half @ np.linalg.inv(np.linalg.cholesky(half.T @ half / len(half))).T
        return np.vstack([half, -half]), np.full(2 * len(half), 0.5 / len(half))
    reach, step, most = ((7, 0.6, 400), (5.5, 1, 25), (4.5, 1.2, 9))[width - 1]
    line = np.linspace(-reach, reach, 2 * min(int(reach * max(largest_sd, 1) / step) + 1, most) + 1)
    nodes = np.array(list(itertools.product(line, repeat=width)))
    weights = np.exp(-0.5 * (nodes**2).sum(axis=1))
    return nodes, weights / weights.sum()


class Response:
    """The expected outcome on a grid, for a typical group or averaged over the groups.

    Values are categories x rows; an outcome that is a number or an event has one "category".
    """

    def __init__(self, fit: FittedModel, grid: Grid, averaged: bool = False) -> None:
        self._fit, self._grid, width = fit, grid, fit.family.width
        self.eta = fit.estimate.beta.reshape(width, -1) @ grid.x.T + grid.offset
        self._spread = None  # the covariance of eta between groups, in each row
        if averaged and fit.is_mixed and fit.family.link_name != "identity":
            self._spread = np.zeros((len(grid.x), width, width))
            for z, group in zip(grid.z, fit.estimate.groups, strict=True):
                blocks = group.covariance.reshape(width, z.shape[1], width, z.shape[1])
                self._spread += np.einsum("nkjq,nq->nkj", np.tensordot(z, blocks, (1, 1)), z)

    def _at(self, eta: Floats, extra: Floats) -> Floats:
        family, (width, n) = self._fit.family, eta.shape
        if self._spread is None:
            return np.atleast_2d(family.mean(eta.ravel(), extra))
        if family.link_name == "log":
            return family.mean(eta + self._spread[:, 0, 0] / 2, extra)
        roots = covariance_root(self._spread) if width > 1 else np.sqrt(np.maximum(self._spread, 0))
        nodes, weights = _normal_nodes(width, np.abs(roots).max())
        parts, step = [], max(CELLS_AT_ONCE // nodes.size, 1)
        for rows in chunks(n, step):
            shifted = eta[:, rows, None] + roots[rows].transpose(1, 0, 2) @ nodes.T
            parts.append(family.mean(shifted.ravel(), extra).reshape(-1, *shifted.shape[1:]) @ weights)
        return np.hstack(parts)

    @cached_property
    def values(self) -> Floats:
        return self._at(self.eta, self._fit.estimate.extra)

    @cached_property
    def slopes(self) -> Floats:
        """The derivatives of `values` in each linear predictor and then each ordinal cut, along the first axis."""
        family, extra = self._fit.family, self._fit.estimate.extra
        if family.link_name == "identity":
            return np.ones((1, *self.eta.shape))
        slopes = []
        for step in STEP * np.eye(family.width + family.n_extra)[: family.width + self._n_cuts]:
            along, own = step[: family.width, None], step[family.width :]
            slopes.append(self._at(self.eta + along, extra + own) - self._at(self.eta - along, extra - own))
        return np.asarray(np.array(slopes) / (2 * STEP))

    @property
    def _n_cuts(self) -> int:
        return self._fit.family.n_extra if self._fit.family.name == "ordinal" else 0

    def gradient_of_sum(self, weights: Floats) -> Floats:
        """Of `values @ weights` in beta and the cuts: categories x parameters."""
        weighted, width = self.slopes * weights, self._fit.family.width
        return np.hstack([*(weighted[:width] @ self._grid.x), weighted[width:].sum(axis=2).T])

    def covariances(self, covariance: Floats) -> Floats:
        """Of `values` in each row by the delta method, given that of the parameters: rows x categories x categories."""
        x, p, width = self._grid.x, self._grid.x.shape[1], self._fit.family.width
        pieces = [(x, slice(k * p, (k + 1) * p)) for k in range(width)]
        pieces += [(np.ones((len(x), 1)), slice(p + j, p + j + 1)) for j in range(self._n_cuts)]
        inner = np.array([[((a @ covariance[i, j]) * b).sum(axis=1) for b, j in pieces] for a, i in pieces])
        return np.asarray(self.slopes.T @ inner.T @ self.slopes.transpose(2, 0, 1))

    def prediction(self) -> Prediction:
        """Intervals are the link's, transformed; for categories they are Wald intervals of each one's log-odds."""
        fit, p = self._fit, self.values
        plain = wald(fit, p, np.einsum("nkk->kn", self.covariances(fit.covariance)))
        if has_categories(fit.family):
            inside = np.clip(p, 1e-15, 1 - 1e-15)
            margin = (plain.upper - p) / (inside * (1 - inside))
            lower, upper = (special.expit(special.logit(inside) + side * margin) for side in (-1, 1))
        else:
            link = on_link(fit, self._grid)
            lower, upper = (self._at(limit[None], fit.estimate.extra) for limit in (link.lower, link.upper))
        return Prediction(p, lower, upper, plain.se)
