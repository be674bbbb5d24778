"""The interface between families and solvers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Floats, Integers


class ExtraSlopes(NamedTuple):
    """Derivatives in the family's own parameters t, which run along the first axis."""

    log_likelihood: Floats  # dl/dt, by row
    score: Floats  # dr/dt
    weight: Floats  # dw/dt
    curvature: Floats  # -d2l/dt2, summed over the rows


def _no_extra() -> ExtraSlopes:
    raise NotImplementedError


@dataclass(slots=True)
class Point:
    """The likelihood at a linear predictor eta, row by row. Higher derivatives are computed only if asked for."""

    log_likelihood: Floats  # l, without the family's constant
    score: Floats  # r = dl/deta
    weight: Floats  # w = -d2l/deta2
    weight_slope: Callable[[], Floats]  # dw/deta
    extra_slopes: Callable[[], ExtraSlopes] = _no_extra

    def weigh(self, changes: Floats) -> Floats:
        """W times changes in eta, which run along the last axis."""
        return self.weight * changes

    def tilt(self, variances: Floats) -> Floats:
        """The derivative in eta of the sum of `weight * variances`."""
        return self.weight_slope() * variances


@dataclass(frozen=True, eq=False)
class Family:
    """`y` and `counts` have a row each; a count is the number of observations that its row stands for.

    A family with several linear predictors (`width` > 1) takes them end to end in one vector.
    Other families also accept leading axes on eta.
    """

    y: Floats
    counts: Floats

    name = ""

    @property
    def link_name(self) -> str:
        raise NotImplementedError

    @property
    def width(self) -> int:
        return 1

    @property
    def n_extra(self) -> int:
        return 0

    @property
    def unit(self) -> float:
        """The size of a large effect on eta."""
        return 1.0

    @property
    def sizes(self) -> Floats:
        """The number of trials behind each row, which is the same however the data are aggregated."""
        return self.counts

    def at(self, eta: Floats, extra: Floats) -> Point:
        raise NotImplementedError

    def constant(self) -> float:
        """The part of the log-likelihood that no parameter changes."""
        return 0.0

    def start(self, offset: Floats | float) -> tuple[Floats, Floats]:
        """Rough intercepts, one for each linear predictor, and rough values of the family's own parameters."""
        raise NotImplementedError

    def mean(self, eta: Floats, extra: Floats) -> Floats:
        """The expected outcome of one trial; for several categories, their probabilities along a new first axis."""
        raise NotImplementedError

    def expected_weight(self, eta: Floats, extra: Floats) -> Floats | None:
        """The expectation of w, where standard errors are to use it in place of the observed one."""
        return None

    def latent_variance(self, eta: Floats, extra: Floats, random_variance: float) -> float:
        """The variance of one observation on the scale of eta, for ICC and R²."""
        raise NotImplementedError

    def simulate(self, eta: Floats, extra: Floats, rng: np.random.Generator) -> Self:
        """The same family with one new outcome in each row. Counts are kept, so expand them first where they matter."""
        raise NotImplementedError

    def improvements(self, x: Floats) -> tuple[Floats, Integers]:
        """A matrix A, and the row behind each of its rows: the likelihood never falls along d if A d >= 0."""
        return np.zeros((0, x.shape[1])), np.zeros(0, dtype=int)

    def rarer_outcomes(self) -> float:
        """How much the outcomes can tell, as a number of events of the rarer kind."""
        return float(self.sizes.sum())

    def take(self, rows: Integers) -> Self:
        return replace(self, y=self.y[rows], counts=self.counts[rows])

    def distinctions(self) -> list[Floats]:
        """What must be equal, beside the predictors, for rows to be merged."""
        return [self.y]

    def merged(self, first_rows: Integers, merged_row: Integers) -> Self:
        """The same likelihood, up to its constant, with row i added to row `merged_row[i]`."""
        return replace(self.take(first_rows), counts=np.bincount(merged_row, self.counts))
