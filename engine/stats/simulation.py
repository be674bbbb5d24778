"""New data sets: drawn from a model, or made by repeating the groups or observations of an old one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Integers
from engine.errors import InputError
from engine.progress import Progress
from engine.stats.estimator import Method, Solution, solve
from engine.stats.families import Family, Gaussian
from engine.stats.inference import ChiSquareTest
from engine.stats.mixed.solver import WarmStart
from engine.stats.mixed.structure import Structure
from engine.stats.problem import Estimate, Problem, RandomEffects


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


def is_nested(inner: Integers, outer: Integers) -> bool:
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
            if is_nested(old.groups, clusters):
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
        raise InputError(
            "A negative binomial model cannot be simulated from a column of frequencies. "
            "Give each observation its own row, or resample the data instead."
        )
    return Outcomes(replace(family.take(rows), y=y, counts=counts), rows)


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
        """The symmetric square roots, which unlike eigenvectors have no arbitrary signs."""
        pairs = (np.linalg.eigh(covariance) for covariance in self.covariances)
        return [(vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T for values, vectors in pairs]

    def draw(self, rng: np.random.Generator) -> Outcomes:
        """New random effects for every group, and then new outcomes."""
        problem = self.problem
        effects = [
            rng.standard_normal((factor.n_groups, len(root))) @ root
            for factor, root in zip(problem.random, self._roots, strict=True)
        ]
        eta = problem.fixed_predictor(self.beta) + problem.random_predictor(effects)
        return draw_outcomes(problem.family, eta, self.extra, rng)


@dataclass(frozen=True, eq=False)
class Refitter:
    """Fits one model to many data sets. Those on the rows of `problem` share its layout."""

    problem: Problem
    method: Method
    points: int
    guess: Estimate | None = None  # of a model with the same fixed and random effects

    @cached_property
    def _structure(self) -> Structure | None:
        return Structure(self.problem) if self.problem.random else None

    def structure(self, problem: Problem) -> Structure | None:
        return self._structure if problem.random is self.problem.random else None

    def solve(self, problem: Problem, progress: Progress, standard_errors: bool = False) -> Solution | None:
        """None if the data set cannot be fitted."""
        start = None if self.guess is None else warm_start(problem, self.guess, keep_modes=False)
        try:
            solution = solve(
                problem,
                self.method,
                self.points,
                progress,
                standard_errors=standard_errors,
                start=start,
                structure=self.structure(problem),
            )
        except np.linalg.LinAlgError:
            return None
        return solution if solution.estimate.converged else None


def warm_start(problem: Problem, estimate: Estimate, keep_modes: bool = True) -> WarmStart:
    """New groups have nothing to gain from the old ones' modes."""
    groups = estimate.groups
    if not keep_modes:
        pairs = zip(problem.random, groups, strict=True)
        groups = tuple(replace(g, modes=np.zeros((factor.n_groups, len(g.covariance)))) for factor, g in pairs)
    return WarmStart(replace(problem, offset=0.0).fixed_predictor(estimate.beta), estimate.extra, groups)


def ratio_test(larger: Estimate, smaller: Estimate) -> ChiSquareTest:
    return ChiSquareTest(max(2 * (larger.objective - smaller.objective), 0.0), larger.n_params - smaller.n_params)


def wald_test(estimate: Estimate, columns: list[int]) -> ChiSquareTest:
    """That these elements of beta are all zero."""
    beta = estimate.beta[columns]
    if not columns:
        return ChiSquareTest(math.nan, 0)
    return ChiSquareTest(
        float(beta @ np.linalg.lstsq(estimate.covariance[np.ix_(columns, columns)], beta)[0]), len(beta)
    )


def compare_with(
    problem: Problem, solution: Solution, null: Problem, progress: Progress, structure: Structure | None = None
) -> ChiSquareTest | None:
    """Fit a special case of `problem` by the same estimator, and compare. None if that fit fails."""
    start = warm_start(problem, solution.estimate)
    if solution.estimator.penalised and not problem.random:
        null = replace(null, full_x=problem.x)
    try:
        smaller = solution.estimator.fit(
            null,
            progress,
            standard_errors=False,
            start=start if null.random is problem.random else replace(start, groups=()),
            structure=structure,
        )
    except np.linalg.LinAlgError:
        return None
    return ratio_test(solution.estimate, smaller) if smaller.converged else None
