"""Tests of random terms, and how much of the variation the groups account for."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Booleans
from engine.design.terms import Term, contains
from engine.models.fitted import FittedModel
from engine.progress import Progress
from engine.stats.inference import ChiSquareTest
from engine.stats.mixed.structure import random_variances
from engine.stats.problem import RandomEffects
from engine.stats.refitting import ratio_test


@dataclass(frozen=True)
class RandomTermTest:
    group: str
    term: Term
    statistic: float
    df: int

    @property
    def p(self) -> float:
        """A variance cannot be negative, so under the null the statistic is an even mixture of two chi-squares.

        That is exact for one effect, and an upper bound where a factor takes several with it.
        """
        if self.statistic < 1e-6:
            return 1.0
        fewer = ChiSquareTest(self.statistic, self.df - 1).p if self.df > 1 else 0.0
        return (ChiSquareTest(self.statistic, self.df).p + fewer) / 2


def _keeping(effects: RandomEffects, kept: Booleans) -> tuple[RandomEffects, ...]:
    blocks = np.repeat(np.arange(len(effects.block_sizes)), effects.block_sizes)
    sizes = tuple(int(size) for size in np.bincount(blocks[kept]) if size)
    return (replace(effects, z=effects.z[:, kept], block_sizes=sizes),) if sizes else ()


def random_term_tests(fit: FittedModel, progress: Progress) -> list[RandomTermTest]:
    """Each slope that no other contains, and the intercept of a factor that has no slopes."""
    problem, tests = fit.model.problem, []
    for index, grouping in enumerate(fit.model.groupings):
        terms = grouping.term_of_effect
        for term in dict.fromkeys(terms):
            if any(contains(other, term) for other in terms):
                continue
            progress.report(f"Testing the random effects of {grouping.name}")
            fewer = _keeping(grouping.effects, np.array([other != term for other in terms]))
            reduced = fit.refit(
                replace(problem, random=(*problem.random[:index], *fewer, *problem.random[index + 1 :])), progress
            )
            ratio = ratio_test(fit.estimate, reduced)
            tests.append(RandomTermTest(grouping.name, term, ratio.statistic, ratio.df))
    return tests


@dataclass(frozen=True)
class VarianceShares:
    """On the scale of eta, after Nakagawa and Schielzeth, with Johnson's mean variance for slopes."""

    fixed: float
    groups: tuple[float, ...]
    residual: float

    @property
    def iccs(self) -> list[float]:
        return [variance / (sum(self.groups) + self.residual) for variance in self.groups]

    @property
    def marginal_r2(self) -> float:
        return self.fixed / (self.fixed + sum(self.groups) + self.residual)

    @property
    def conditional_r2(self) -> float:
        return 1 - self.residual / (self.fixed + sum(self.groups) + self.residual)


def variance_shares(fit: FittedModel) -> VarianceShares:
    """For a family with one linear predictor."""
    family, estimate = fit.family, fit.estimate
    groups = random_variances(fit.model.problem, estimate)
    eta = fit.model.problem.x @ estimate.beta
    fixed = family.sizes @ (eta - np.average(eta, weights=family.sizes)) ** 2 / (family.sizes.sum() - 1)
    return VarianceShares(
        float(fixed), groups, family.latent_variance(fit.fixed_predictor, estimate.extra, sum(groups))
    )
