"""Firth's penalised likelihood: l + log det(X'WX) / 2, with the expected information."""

import math

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats
from engine.stats.families import Binomial, Family, Point
from engine.stats.families.conditional import MatchedPoint
from engine.stats.information import beta_information, weighted_products
from engine.stats.problem import Problem
from engine.stats.whitening import whiten


def firth_applies(problem: Problem) -> bool:
    """Elsewhere a penalised fit uses the weak priors."""
    has_theory = problem.family.name in ("binomial", "poisson", "multinomial", "conditional")
    return has_theory and not problem.random


class Jeffreys:
    """The term that Firth adds to the log-likelihood, as a function of eta."""

    def __init__(self, family: Family, x: Floats) -> None:
        self._family = family
        self._x, transform = whiten(x, family.sizes)
        self._constant = -family.width * float(np.log(transform.diagonal()).sum())

    def at(self, eta: Floats, point: Point) -> tuple[float, Floats]:
        """Its value and its derivative in eta."""
        family, x = self._family, self._x
        if not x.shape[1]:
            return 0.0, np.zeros(len(eta))
        weight = family.expected_weight(eta, np.zeros(0))
        information = beta_information(x, point, family.width) if weight is None else weighted_products(x, weight)
        factor, failed = lapack.dpotrf(information)
        # Where the information is lost in rounding, so is the fall in its determinant that should keep the fit away.
        scale = family.sizes.sum() if isinstance(point, MatchedPoint) else information.diagonal().max()
        if failed or not factor.diagonal().min() ** 2 > 1e-13 * scale:
            return -math.inf, np.zeros(len(eta))
        root = lapack.dtrtri(factor)[0].reshape(family.width, x.shape[1], -1)  # the covariance is root root'
        if isinstance(point, MatchedPoint):
            slope = point.trace_slope(x @ root[0])
        else:
            blocks = root[:, None] @ root.transpose(0, 2, 1)
            variances = np.array([((block @ x.T) * x.T).sum(axis=0) for row in blocks for block in row]).ravel()
            if weight is not None and isinstance(family, Binomial):
                slope = weight * _log_weight_slope(family, eta) * variances
            else:
                slope = point.tilt(variances)
        return float(np.log(factor.diagonal()).sum()) + self._constant, slope / 2


def _log_weight_slope(family: Binomial, eta: Floats) -> Floats:
    """Of w = f² / (F (1 - F))."""
    link = family.link
    log_f = link.log_density(eta)
    hazards = np.exp(log_f - link.log_survival(eta)) - np.exp(log_f - link.log_cdf(eta))
    return np.asarray(2 * link.density_slopes(eta)[0] + hazards)
