"""Measurements with normal errors."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats, Integers
from engine.stats.families.base import ExtraSlopes, Family, Point


@dataclass(frozen=True, eq=False)
class Gaussian(Family):
    """Row i has the variance sigma² / precisions[i]. The extra parameter is log sigma."""

    precisions: Floats

    name = "gaussian"

    @property
    def link_name(self) -> str:
        return "identity"

    @property
    def n_extra(self) -> int:
        return 1

    @cached_property
    def unit(self) -> float:
        return float(np.sqrt(np.cov(self.y, aweights=self.counts * self.precisions, ddof=0))) or 1.0

    def at(self, eta: Floats, extra: Floats) -> Point:
        log_sigma = min(max(extra[0], -150), 150)
        residual = self.y - eta
        weight = np.broadcast_to(self.counts * self.precisions * math.exp(-2 * log_sigma), eta.shape)
        score = weight * residual
        squares = score * residual

        def extra_slopes() -> ExtraSlopes:
            curvature = np.array([[2 * squares.sum()]])
            return ExtraSlopes((squares - self.counts)[None], -2 * score[None], -2 * weight[None], curvature)

        return Point(-0.5 * squares - self.counts * log_sigma, score, weight, lambda: np.zeros(eta.shape), extra_slopes)

    def constant(self) -> float:
        return 0.5 * float(self.counts @ np.log(self.precisions / (2 * math.pi)))

    def start(self, offset: Floats | float) -> tuple[Floats, Floats]:
        mean = np.average(self.y - offset, weights=self.counts * self.precisions)
        variance = np.average(self.precisions * (self.y - offset - mean) ** 2, weights=self.counts)
        return np.array([mean]), 0.5 * np.log([variance or 1.0])

    def mean(self, eta: Floats, extra: Floats) -> Floats:
        return eta

    def latent_variance(self, eta: Floats, extra: Floats, random_variance: float) -> float:
        return math.exp(2 * extra[0]) * float(np.average(1 / self.precisions, weights=self.counts))

    def simulate(self, eta: Floats, extra: Floats, rng: np.random.Generator) -> Self:
        return replace(self, y=rng.normal(eta, math.exp(extra[0]) / np.sqrt(self.precisions)))

    def take(self, rows: Integers) -> Self:
        return replace(self, y=self.y[rows], counts=self.counts[rows], precisions=self.precisions[rows])

    def distinctions(self) -> list[Floats]:
        return [self.y, self.precisions]
