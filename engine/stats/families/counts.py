"""Counts, with the log link."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from engine.arrays import Floats, Integers
from engine.stats.families.base import ExtraSlopes, Family, Point

LARGEST_LOG_MEAN = 150.0  # far beyond any count, and its fourth power is still a float
SUMMED_TERMS = 2000


@dataclass(frozen=True, eq=False)
class Poisson(Family):
    name = "poisson"

    @property
    def link_name(self) -> str:
        return "log"

    @cached_property
    def _log_y(self) -> Floats:
        return np.asarray(np.log(np.maximum(self.y, 1)))

    def at(self, eta: Floats, extra: Floats) -> Point:
        """Measured from the saturated model, so that rounding stays small beside huge counts."""
        eta = np.minimum(eta, LARGEST_LOG_MEAN)
        weight = self.counts * np.exp(eta)
        total = self.counts * self.y
        score = total - weight
        return Point(total * (eta - self._log_y) + score, score, weight, lambda: weight)

    def constant(self) -> float:
        return float(self.counts @ (self.y * (self._log_y - 1) - special.gammaln(self.y + 1)))

    def start(self, offset: Floats | float) -> tuple[Floats, Floats]:
        top = np.max(offset)
        exposure = np.sum(self.counts * np.exp(offset - top))
        return np.log([(self.counts @ self.y + 0.5) / exposure]) - top, np.zeros(self.n_extra)

    def mean(self, eta: Floats, extra: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(eta, LARGEST_LOG_MEAN)))

    def latent_variance(self, eta: Floats, extra: Floats, random_variance: float) -> float:
        """The log-normal approximation, log(1 + 1/mean + 1/theta), at the mean over rows and groups."""
        mean = np.average(self.mean(eta + random_variance / 2, extra), weights=self.counts)
        return math.log1p(1 / mean + np.exp(-extra).sum())

    def simulate(self, eta: Floats, extra: Floats, rng: np.random.Generator) -> Self:
        return replace(self, y=rng.poisson(np.minimum(self.mean(eta, extra), 1e15)).astype(float))

    def improvements(self, x: Floats) -> tuple[Floats, Integers]:
        positive = np.flatnonzero(self.y)
        return np.vstack([-x, x[positive]]), np.concatenate([np.arange(len(x)), positive])

    def rarer_outcomes(self) -> float:
        return float(self.counts @ self.y)


@dataclass(frozen=True, eq=False)
class NegativeBinomial(Poisson):
    """Variance mean + mean²/theta. The extra parameter is log theta."""

    name = "negative_binomial"

    @property
    def n_extra(self) -> int:
        return 1

    def at(self, eta: Floats, extra: Floats) -> Point:
        """l = sum over j < y of log(1 + j/theta), + y eta - (y + theta) log(1 + mean/theta) - log y!"""
        theta, y, counts = _theta(extra), self.y, self.counts
        eta = np.minimum(eta, LARGEST_LOG_MEAN)
        mean = np.exp(eta)
        log_ratio = np.log1p(mean / theta)
        q = theta / (theta + mean)
        p = mean / (theta + mean)
        score = counts * (y - mean) * q
        weight = counts * (y + theta) * p * q
        rising, rising_slope, rising_curve = self._rising_sums(theta)

        def extra_slopes() -> ExtraSlopes:
            slope = counts * (rising_slope - theta * log_ratio + (y + theta) * p)
            curve = counts * (rising_curve - theta * (log_ratio - 2 * p)) - weight
            weight_slope = counts * theta * p * q - weight * (q - p)
            return ExtraSlopes(slope[None], (score * p)[None], weight_slope[None], -np.array([[curve.sum()]]))

        log_likelihood = counts * (rising + y * (eta - self._log_y + 1) - (y + theta) * log_ratio)
        return Point(log_likelihood, score, weight, lambda: weight * (q - p), extra_slopes)

    def _rising_sums(self, theta: float) -> Floats:
        """The sum over j < y of log(1 + j/theta) and its two derivatives in log theta.

        Gamma functions cancel badly as theta grows, so they supply only the terms past SUMMED_TERMS.
        """
        j = np.arange(min(self.y.max(), SUMMED_TERMS))
        share = j / (theta + j)
        sums = np.zeros((3, len(j) + 1))
        np.cumsum([np.log1p(j / theta), -share, share * (1 - share)], axis=1, out=sums[:, 1:])
        sums = sums.take(np.minimum(self.y, SUMMED_TERMS).astype(np.intp), axis=1)
        if len(large := np.flatnonzero(self.y > SUMMED_TERMS)):
            rest, base = self.y[large] - SUMMED_TERMS, theta + SUMMED_TERMS
            first = theta * (special.digamma(base + rest) - special.digamma(base))
            second = theta**2 * (special.polygamma(1, base + rest) - special.polygamma(1, base))
            value = special.gammaln(rest) - special.betaln(base, rest) - rest * math.log(theta)
            sums[:, large] += [value, first - rest, first + second]
        return sums

    def expected_weight(self, eta: Floats, extra: Floats) -> Floats | None:
        mean = self.mean(eta, extra)
        return np.asarray(self.counts * mean / (1 + mean / _theta(extra)))

    def simulate(self, eta: Floats, extra: Floats, rng: np.random.Generator) -> Self:
        frailty = rng.gamma(_theta(extra), 1 / _theta(extra), len(eta))
        return super().simulate(eta + np.log(np.maximum(frailty, 1e-300)), extra, rng)


def _theta(extra: Floats) -> float:
    return math.exp(min(max(extra[0], -50), 50))
