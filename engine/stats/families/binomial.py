"""Successes out of trials."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from engine.arrays import Floats, Integers
from engine.stats.families.base import Family, Point
from engine.stats.links import Link


@dataclass(frozen=True, eq=False)
class Binomial(Family):
    trials: Floats
    link: Link

    name = "binomial"

    @property
    def link_name(self) -> str:
        return self.link.name

    @cached_property
    def sizes(self) -> Floats:
        return self.trials * self.counts

    @cached_property
    def successes(self) -> Floats:
        return self.y * self.counts

    @cached_property
    def failures(self) -> Floats:
        return self.sizes - self.successes

    def at(self, eta: Floats, extra: Floats) -> Point:
        return self._logit_at(eta) if self.link.name == "logit" else self._general_at(eta)

    def _logit_at(self, eta: Floats) -> Point:
        """The innermost loop of most fits, so it makes few passes and reuses its arrays."""
        capped = np.minimum(eta, 700.0)
        p = np.exp(capped)
        q = p + 1
        log_likelihood = capped - np.log(q)  # log p
        log_likelihood *= self.sizes
        log_likelihood -= np.multiply(self.failures, eta, out=capped)
        np.reciprocal(q, out=q)
        p *= q
        weight = self.sizes * q
        score = weight - self.failures
        weight *= p
        return Point(log_likelihood, score, weight, lambda: weight * (q - p))

    def _general_at(self, eta: Floats) -> Point:
        """With a = F'/F, log F has the derivatives a, a (f'/f - a) and a (f''/f - 3 a f'/f + 2 a²); so has 1 - F."""
        log_p, log_q, log_f = self.link.log_cdf(eta), self.link.log_survival(eta), self.link.log_density(eta)
        first, second = self.link.density_slopes(eta)
        a, b = np.exp(log_f - log_p), -np.exp(log_f - log_q)
        up, down = self.successes * a, self.failures * b
        return Point(
            self.successes * log_p + self.failures * log_q,
            up + down,
            np.maximum(up * (a - first) + down * (b - first), 0),
            lambda: up * (a * (3 * first - 2 * a) - second) + down * (b * (3 * first - 2 * b) - second),
        )

    def constant(self) -> float:
        several = np.flatnonzero(self.trials > 1)
        n, y = self.trials[several], self.y[several]
        return -float(self.counts[several] @ (np.log1p(n) + special.betaln(y + 1, n - y + 1)))

    def start(self, offset: Floats | float) -> tuple[Floats, Floats]:
        p = (self.successes.sum() + 0.5) / (self.sizes.sum() + 1)
        return self.link.quantile(np.array([p])) - np.mean(offset), np.zeros(0)

    def mean(self, eta: Floats, extra: Floats) -> Floats:
        return self.link.cdf(eta)

    def expected_weight(self, eta: Floats, extra: Floats) -> Floats | None:
        if self.link.name == "logit":
            return None
        link = self.link
        return np.asarray(self.sizes * np.exp(2 * link.log_density(eta) - link.log_cdf(eta) - link.log_survival(eta)))

    def latent_variance(self, eta: Floats, extra: Floats, random_variance: float) -> float:
        return self.link.variance

    def simulate(self, eta: Floats, extra: Floats, rng: np.random.Generator) -> Self:
        """A row's count is folded into its trials, which is exact."""
        p = self.mean(eta, extra)
        if (self.sizes == 1).all():  # the draws that rng.binomial makes, several times faster
            u = rng.random(len(p))
            y = np.where(p > 0.5, u <= p, u > 1 - p)
        else:
            y = rng.binomial(self.sizes.astype(np.int64), p)
        return replace(self, y=y.astype(float), counts=np.ones(len(y)), trials=self.sizes)

    def improvements(self, x: Floats) -> tuple[Floats, Integers]:
        up, down = np.flatnonzero(self.successes), np.flatnonzero(self.failures)
        return np.vstack([x[up], -x[down]]), np.concatenate([up, down])

    def rarer_outcomes(self) -> float:
        return float(min(self.successes.sum(), self.failures.sum()))

    def take(self, rows: Integers) -> Self:
        return replace(self, y=self.y[rows], counts=self.counts[rows], trials=self.trials[rows])

    def distinctions(self) -> list[Floats]:
        return []

    def merged(self, first_rows: Integers, merged_row: Integers) -> Self:
        y, trials = np.bincount(merged_row, self.successes), np.bincount(merged_row, self.sizes)
        return replace(self, y=y, counts=np.ones(len(y)), trials=trials)
