"""Ordered categories with separate slopes at each cut: P(Y <= j) = F(-eta_j). The rival of proportional odds."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.stats.families.base import Family, Point
from engine.stats.families.ordinal import FAR
from engine.stats.links import Link


@dataclass(frozen=True, eq=False)
class Cumulative(Family):
    n_categories: int
    link: Link

    name = "cumulative"

    @property
    def width(self) -> int:
        return self.n_categories - 1

    def at(self, eta: Floats, extra: Floats) -> Point:
        """Only the two cuts around a row's category enter its likelihood, so W has one 2 x 2 block in each row."""
        link, rows, edge = self.link, np.arange(len(self.y)), np.full((1, len(self.y)), FAR)
        cuts = np.vstack([-edge, -eta.reshape(self.width, -1), edge])
        above, below = self.y + 1, self.y
        high, low = cuts[above, rows], cuts[below, rows]
        if np.any(low >= high):
            return Point(rows - np.inf, np.zeros(eta.shape), np.zeros(self.width * len(eta)), lambda: NotImplemented)
        log_p = link.log_between(low, high)
        a, b = (np.exp(np.minimum(link.log_density(cut) - log_p, 50)) for cut in (high, low))
        score, weight = np.zeros(cuts.shape), np.zeros((len(cuts), *cuts.shape))
        score[above, rows], score[below, rows] = -a, b
        weight[above, above, rows] = a * (a - link.density_slopes(high)[0])
        weight[below, below, rows] = b * (b + link.density_slopes(low)[0])
        weight[above, below, rows] = weight[below, above, rows] = -a * b
        inner_score, inner_weight = self.counts * score[1:-1], self.counts * weight[1:-1, 1:-1]
        return Point(self.counts * log_p, inner_score.ravel(), inner_weight.ravel(), lambda: NotImplemented)
