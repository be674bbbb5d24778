"""New data sets: drawn from a model, or made by repeating the groups or observations of an old one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from engine.arrays import Floats, Integers
from engine.stats.families import Family, Gaussian
from engine.stats.problem import Estimate, Problem, RandomEffects


def covariance_root(covariance: Floats) -> Floats:
    """Of a matrix that may be singular, or a stack of them. The symmetric root has no arbitrary signs."""
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray((vectors * np.sqrt(np.maximum(values, 0))[..., None, :]) @ vectors.swapaxes(-1, -2))


def take_rows(problem: Problem, rows: Integers) -> Problem:
    """Rows may repeat. Groups that no longer occur are dropped."""
    offset = problem.offset
    if isinstance(offset, np.ndarray) and offset.ndim:
        offset = offset.reshape(-1, len(problem.x))[:, rows].ravel()
    random = tuple(_regrouped(replace(factor, z=factor.z[rows]), factor.groups[rows]) for factor in problem.random)
    return replace(problem, family=problem.family.take(rows), x=problem.x[rows], offset=offset, random=random)


def _regrouped(factor: RandomEffects, labels: Integers) -> RandomEffects:
    distinct, groups = np.unique(labels, return_inverse=True)
    return replace(factor, groups=groups, n_groups=len(distinct))


def lies_within(inner: Integers, outer: Integers) -> bool:
    """Whether each level of `inner` occurs with only one level of `outer`."""
    one_outer = np.zeros(inner.max() + 1, dtype=outer.dtype)
    one_outer[inner] = outer
    return bool((one_outer[inner] == outer).all())


def repeat_clusters(problem: Problem, repeats: Sequence[tuple[Integers, Integers]]) -> tuple[Problem, Integers]:
    """Each of `repeats` gives a cluster for every row, and how often to take every cluster.

    A copy of a cluster is a new level of each grouping factor nested in it. Also returns the row behind each row.
    """
    rows = np.arange(len(problem.x))
    copies: list[Integers] = []
    for clusters, times in repeats:
        each = times[clusters[rows]]
        copy = np.arange(each.sum()) - np.repeat(np.cumsum(each) - each, each)
        rows, copies = np.repeat(rows, each), [*(np.repeat(earlier, each) for earlier in copies), copy]
    taken, random = take_rows(problem, rows), []
    for old, factor in zip(problem.random, taken.random, strict=True):
        for (clusters, times), copy in zip(repeats, copies, strict=True):
            if lies_within(old.groups, clusters):
                factor = _regrouped(factor, factor.groups * times.max() + copy)
        random.append(factor)
    return replace(taken, random=tuple(random)), rows


def with_frequencies(problem: Problem, frequencies: Integers) -> tuple[Problem, Integers]:
    """Each row stands for this many observations. Data without counts stays without. Also returns the old rows."""
    if (problem.family.counts == 1).all():
        rows = np.repeat(np.arange(len(frequencies)), frequencies)
        return take_rows(problem, rows), rows
    rows = np.flatnonzero(frequencies)
    taken = take_rows(problem, rows)
    return replace(taken, family=replace(taken.family, counts=frequencies[rows].astype(float))), rows


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Newly drawn. `rows` gives the old row behind each of them, unless there is just one for each."""

    family: Family
    rows: Integers | None = None

    def on(self, problem: Problem) -> Problem:
        """Any model of the old rows, as a model of these outcomes."""
        return replace(problem if self.rows is None else take_rows(problem, self.rows), family=self.family)


def draw_outcomes(family: Family, eta: Floats, extra: Floats, rng: np.random.Generator) -> Outcomes:
    """A row with a count gets that many independent outcomes, drawn through their sufficient statistics."""
    counts = family.counts
    if family.name == "binomial" or (counts == 1).all():
        return Outcomes(family.simulate(eta, extra, rng))
    if family.name == "poisson":
        return Outcomes(replace(family, y=family.simulate(eta + np.log(counts), extra, rng).y / counts))
    if isinstance(family, Gaussian):  # two values with the drawn mean and sum of squares
        errors = family.simulate(eta, extra, rng).y - eta
        spread = np.exp(extra[0]) * np.sqrt(rng.gamma((counts - 1) / 2, 2) / (counts * family.precisions))
        means, rows = eta + errors / np.sqrt(counts), np.tile(np.arange(len(counts)), 2)
        y, counts = np.concatenate([means - spread, means + spread]), counts[rows] / 2
    elif family.name in ("ordinal", "multinomial"):
        probabilities = np.maximum(family.mean(eta, extra).T, 0)
        drawn = rng.multinomial(counts.astype(np.int64), probabilities / probabilities.sum(axis=1, keepdims=True))
        rows, y = np.nonzero(drawn)
        counts = drawn[rows, y].astype(float)
    else:
        rows, y, counts = _negative_binomial_tallies(family.mean(eta, extra), np.exp(extra[0]), counts, rng)
    return Outcomes(replace(family.take(rows), y=y, counts=counts), rows)


def _negative_binomial_tallies(
    mean: Floats, theta: float, counts: Floats, rng: np.random.Generator
) -> tuple[Integers, Floats, Floats]:
    """Each value drawn, with its row and its frequency. Ranges of values are halved, and share out their draws."""
    rows, n, low = np.arange(len(counts)), counts.astype(np.int64), np.zeros(len(counts))
    p = mean / (mean + theta)
    for width in 2.0 ** np.arange(np.ceil(np.log2(50 * (1 + mean.max()) * (1 + 1 / theta))), -1, -1):
        start, middle, end = (
            np.where(k > 0, special.betainc(np.maximum(k, 1), theta, p[rows]), 1)  # P(Y >= k)
            for k in (low, low + width, low + 2 * width)
        )
        upper = rng.binomial(n, np.clip((middle - end) / np.maximum(start - end, 1e-300), 0, 1))
        n = np.concatenate([n - upper, upper])
        rows, low, n = np.tile(rows, 2)[n > 0], np.concatenate([low, low + width])[n > 0], n[n > 0]
    return rows, low, n.astype(float)


@dataclass(frozen=True, eq=False)
class Truth:
    """A model with known parameters. The outcomes in `problem` are ignored."""

    problem: Problem
    beta: Floats
    extra: Floats
    covariances: tuple[Floats, ...]

    @classmethod
    def of(cls, problem: Problem, estimate: Estimate) -> "Truth":
        return cls(problem, estimate.beta, estimate.extra, tuple(group.covariance for group in estimate.groups))

    @cached_property
    def _roots(self) -> list[Floats]:
        return [covariance_root(covariance) for covariance in self.covariances]

    def draw(self, rng: np.random.Generator) -> Outcomes:
        """New random effects for every group, and then new outcomes."""
        problem = self.problem
        effects = [
            rng.standard_normal((factor.n_groups, len(root))) @ root
            for factor, root in zip(problem.random, self._roots, strict=True)
        ]
        eta = problem.fixed_predictor(self.beta) + problem.random_predictor(effects)
        return draw_outcomes(problem.family, eta, self.extra, rng)
