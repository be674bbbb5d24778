"""What a solver is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Integers
from engine.stats.families import Family


@dataclass(frozen=True, eq=False)
class RandomEffects:
    """The effects of one grouping factor. Effects are correlated within a block of columns, and not across."""

    groups: Integers  # of each row, from 0; every group occurs
    n_groups: int
    z: Floats  # rows x effects
    block_sizes: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Problem:
    """eta = offset + x beta + the random effects. The columns of x are linearly independent."""

    family: Family
    x: Floats
    offset: Floats | float = 0.0  # one for each row, or for each element of eta
    random: tuple[RandomEffects, ...] = ()
    full_x: Floats | None = None  # of a model that this one restricts, whose Firth penalty it keeps

    def fixed_predictor(self, beta: Floats) -> Floats:
        """offset + x beta; with several linear predictors, `beta` and the result run predictor by predictor."""
        eta = beta.reshape(self.family.width, -1) @ self.x.T
        offset = self.offset if np.size(self.offset) != eta.size else np.reshape(self.offset, eta.shape)
        return np.asarray((eta + offset).ravel())

    def random_predictor(self, effects: Sequence[Floats]) -> Floats:
        """Z b, from a matrix of groups x effects for each factor."""
        eta = np.zeros((self.family.width, len(self.x)))
        for factor, b in zip(self.random, effects, strict=True):
            eta += np.einsum("nkq,nq->kn", b.reshape(len(b), len(eta), -1)[factor.groups], factor.z)
        return eta.ravel()


@dataclass(frozen=True, eq=False)
class GroupEstimate:
    """With several linear predictors, the effects run predictor by predictor."""

    covariance: Floats  # effects x effects
    modes: Floats  # groups x effects: the conditional modes
    mode_variances: Floats  # and their conditional variances
    n_params: int
    rank: int  # of the covariance; the fit is singular if this is less than the number of effects


@dataclass(frozen=True, eq=False)
class Estimate:
    beta: Floats
    extra: Floats  # the family's own parameters
    covariance: Floats  # of beta and then extra; empty if standard errors were not asked for
    log_likelihood: float
    converged: bool
    iterations: int
    penalty: float = 0.0  # the fit maximised log_likelihood - penalty
    ran_away: bool = False  # it was still heading for infinity when it stopped
    groups: tuple[GroupEstimate, ...] = ()

    @property
    def n_params(self) -> int:
        return len(self.beta) + len(self.extra) + sum(group.n_params for group in self.groups)

    @property
    def objective(self) -> float:
        """What likelihood-ratio tests compare."""
        return self.log_likelihood - self.penalty
