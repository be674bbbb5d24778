"""The weak priors of a penalised fit. They act on whitened columns, so units, coding and level order do not matter."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.stats.problem import Problem

SLOPE_SD = 2.5  # on the logit scale, for a predictor with an SD of 1
RANDOM_SCALE = 0.35
KNEE = 1.0
LARGEST_CREDIBLE_SD = 12.0
LARGEST_INFLATION = 2.5  # of a standard error, in a thinly supported fit; more means a ridge that leads to infinity


def link_scale(problem: Problem) -> float:
    """An effect on this link's scale, for each unit of log-odds."""
    link = getattr(problem.family, "link", None)
    return float(np.sqrt(link.variance * 3) / np.pi) if link else 1.0


def slope_precisions(white: Problem) -> Floats:
    """Of a normal prior on each parameter. The intercept and the family's own parameters are left free."""
    precisions = np.full(white.x.shape[1], 1 / (SLOPE_SD * link_scale(white)) ** 2)
    if len(precisions) and np.ptp(white.x[:, 0]) <= 1e-9 * abs(white.x[0, 0]):
        precisions[0] = 0
    return np.concatenate([np.tile(precisions, white.family.width), np.zeros(white.family.n_extra)])


def largest_credible_sd(problem: Problem, n_params: int) -> float:
    """Past this SD of the random part of eta, a maximum-likelihood fit counts as having run away.

    The bound grows with the rarer outcomes for each parameter, since plentiful data can show a truly large variance.
    Its constants were chosen by simulation; see tests/benchmarks/safe_default.py.
    """
    family = problem.family
    if family.name == "gaussian":
        return math.inf
    support = family.rarer_outcomes() / n_params
    return (
        min(0.6 * support, 1.25 * math.sqrt(support), LARGEST_CREDIBLE_SD)
        * link_scale(problem)
        * math.sqrt(family.width)
    )


def is_thinly_supported(problem: Problem, n_params: int, random_sd: float) -> bool:
    """Whether a fit could be part of the way to a runaway, as when only one condition is at ceiling."""
    family = problem.family
    return (
        family.name != "gaussian" and family.rarer_outcomes() < 15 * n_params and random_sd > 1.3 * link_scale(problem)
    )


@dataclass(frozen=True)
class Penalty:
    """Minus the log prior of a mixed model: sum(precisions * fixed²)/2, plus a function of v = trace(Sigma).

    v is the variance that all the random effects add to eta. Its penalty starts as v / (2 scale²), as under a normal
    prior on the SD, and past the SD `knee` grows only in proportion to the SD, so that truly large ones survive.
    """

    precisions: Floats
    scale: float = math.inf
    knee: float = 1.0

    @classmethod
    def weak(cls, white: Problem) -> "Penalty":
        unit = link_scale(white) * math.sqrt(white.family.width)
        return cls(slope_precisions(white), RANDOM_SCALE * unit, KNEE * unit)

    def value(self, fixed: Floats, sigma: Floats) -> float:
        growth = math.sqrt(1 + sigma.trace() / self.knee**2)
        return float(0.5 * self.precisions @ fixed**2 + (self.knee / self.scale) ** 2 * (growth - 1))

    def slopes(self, sigma: Floats) -> tuple[float, float]:
        """The first two derivatives in v."""
        spread = self.knee**2 + sigma.trace()
        first = 0.5 * self.knee / math.sqrt(spread) / self.scale**2
        return first, -0.5 * first / spread
