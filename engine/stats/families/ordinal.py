"""Ordered categories: P(Y <= j) = F(cut_j - eta)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats, Integers
from engine.stats.families.base import ExtraSlopes, Family, Point
from engine.stats.links import Link

FAR = 1e4  # stands for an infinite cut: every link's density is exactly zero this far out


@dataclass(frozen=True, eq=False)
class Ordinal(Family):
    """`y` is the category's index. The first cut is 0 and the others are the extra parameters.

    So the model keeps an intercept like any other, and the thresholds reported are the cuts less the intercept.
    """

    n_categories: int
    link: Link

    name = "ordinal"

    @property
    def link_name(self) -> str:
        return self.link.name

    @property
    def n_extra(self) -> int:
        return self.n_categories - 2

    @cached_property
    def _cut_indicators(self) -> tuple[Floats, Floats]:
        """Whether each free cut lies just above, and just below, each row's category."""
        cuts = np.arange(1, self.n_categories - 1)[:, None]
        return 1.0 * (self.y == cuts), 1.0 * (self.y == cuts + 1)

    def at(self, eta: Floats, extra: Floats) -> Point:
        """With P = F(high) - F(low), every derivative is made of a = f(high)/P and b = f(low)/P."""
        link, counts = self.link, self.counts
        cuts = np.concatenate([[-FAR, 0.0], extra, [FAR]])
        if np.any(np.diff(cuts) <= 0):
            zeros = np.zeros(eta.shape)
            return Point(zeros - np.inf, zeros, zeros, lambda: zeros)
        high, low = cuts[self.y + 1] - eta, cuts[self.y] - eta
        log_p = link.log_between(low, high)
        a, b = (np.exp(np.minimum(link.log_density(cut) - log_p, 50)) for cut in (high, low))
        (high_1, high_2), (low_1, low_2) = link.density_slopes(high), link.density_slopes(low)
        a1, b1 = a * high_1, b * low_1
        r, bend = b - a, a1 - b1
        w = r * r - bend

        def slopes() -> tuple[Floats, Floats, Floats, Floats]:
            r_high, r_low = -a1 - a * r, b1 + b * r
            w_high = 2 * r * r_high - a * (high_2 - bend)
            w_low = 2 * r * r_low + b * (low_2 - bend)
            return counts * r_high, counts * r_low, counts * w_high, counts * w_low

        def extra_slopes() -> ExtraSlopes:
            above, below = (
                side.reshape(self.n_extra, *[1] * (eta.ndim - 1), len(counts)) for side in self._cut_indicators
            )
            r_high, r_low, w_high, w_low = slopes()
            slope = above * a - below * b
            flat = (slope * np.sqrt(counts)).reshape(self.n_extra, eta.size)
            own = (counts * (above * a1 - below * b1)).reshape(flat.shape).sum(axis=1)
            return ExtraSlopes(
                counts * slope,
                above * r_high + below * r_low,
                above * w_high + below * w_low,
                flat @ flat.T - np.diag(own),
            )

        return Point(
            counts * log_p, counts * r, counts * np.maximum(w, 0), lambda: -np.add(*slopes()[2:]), extra_slopes
        )

    def start(self, offset: Floats | float) -> tuple[Floats, Floats]:
        totals = np.bincount(self.y, self.counts, self.n_categories) + 0.1
        thresholds = self.link.quantile(np.cumsum(totals)[:-1] / totals.sum())
        return -thresholds[:1] - np.mean(offset), thresholds[1:] - thresholds[0]

    def mean(self, eta: Floats, extra: Floats) -> Floats:
        at_most = self.link.cdf(np.subtract.outer(np.concatenate([[0.0], extra]), eta))
        return np.diff(at_most, axis=0, prepend=0, append=1)

    def latent_variance(self, eta: Floats, extra: Floats, random_variance: float) -> float:
        return self.link.variance

    def simulate(self, eta: Floats, extra: Floats, rng: np.random.Generator) -> Self:
        at_most = np.cumsum(self.mean(eta, extra)[:-1], axis=0)
        return replace(self, y=(rng.random(len(eta)) > at_most).sum(axis=0))

    def improvements(self, x: Floats) -> tuple[Floats, Integers]:
        above, below = self._cut_indicators
        not_top, not_bottom = np.flatnonzero(self.y < self.n_categories - 1), np.flatnonzero(self.y > 0)
        widen_up, widen_down = np.hstack([-x, above.T])[not_top], np.hstack([x, -below.T])[not_bottom]
        return np.vstack([widen_up, widen_down]), np.concatenate([not_top, not_bottom])

    def rarer_outcomes(self) -> float:
        return float(self.counts.sum() - np.bincount(self.y, self.counts).max())
