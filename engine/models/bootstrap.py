"""The parametric bootstrap, for intervals and for likelihood-ratio tests, and the cluster bootstrap."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.arrays import Floats, Integers
from engine.design.editing import with_random_term
from engine.design.terms import contains, term_label
from engine.errors import InputError
from engine.models.adviser import slope_removals
from engine.models.fitted import FittedModel
from engine.models.setup import set_up
from engine.parallel import run_replicates
from engine.progress import Progress
from engine.stats.inference import ChiSquareTest
from engine.stats.problem import Estimate, Problem
from engine.stats.refitting import Refitter, compare_with
from engine.stats.simulation import Truth, lies_within, repeat_clusters, with_frequencies
from engine.stats.whitening import independent_columns

FEWEST_CLUSTERS = 5


def parameters(problem: Problem, estimate: Estimate) -> Floats:
    """The coefficients as they are reported, the SD of each random effect, and then any dispersion."""
    fixed, dispersion = estimate.beta, np.exp(estimate.extra)
    if problem.family.name == "ordinal":
        fixed, dispersion = np.concatenate([np.r_[0.0, estimate.extra] - fixed[0], fixed[1:]]), np.zeros(0)
    return np.concatenate([fixed, *(np.sqrt(group.covariance.diagonal()) for group in estimate.groups), dispersion])


@dataclass(frozen=True, eq=False)
class Replicates:
    values: Floats  # the replicates that could be fitted x `parameters`
    n_failed: int
    n_rescued: int  # penalised, although the fit to the data was not
    n_singular: int

    @property
    def intervals(self) -> Floats:
        """Percentiles, as the (B + 1) alpha-th ordered values."""
        return np.asarray(np.quantile(self.values, [0.025, 0.975], axis=0, method="weibull"))


def _refitter(fit: FittedModel, problem: Problem, guess: Estimate | None) -> Refitter:
    """Replicates are estimated as the data were: by the safe default, unless that already needed the penalty."""
    return Refitter(
        problem, "penalized" if fit.penalised else fit.model.spec.method, fit.solution.estimator.points, guess
    )


@dataclass(frozen=True, eq=False)
class _Clusters:
    """With no clusters, single observations are drawn."""

    codes: tuple[Integers, ...]

    def draw(self, problem: Problem, rng: np.random.Generator) -> Problem:
        if not self.codes:
            counts = problem.family.counts
            return with_frequencies(problem, rng.multinomial(int(counts.sum()), counts / counts.sum()))[0]
        sizes = (int(codes.max()) + 1 for codes in self.codes)
        times = [rng.multinomial(size, np.full(size, 1 / size)) for size in sizes]
        return repeat_clusters(problem, list(zip(self.codes, times, strict=True)))[0]


@dataclass(frozen=True, eq=False)
class _Refit:
    refitter: Refitter
    source: Truth | _Clusters

    def __call__(self, index: int, rng: np.random.Generator, progress: Progress) -> tuple[Floats, bool, bool] | None:
        original = self.refitter.problem
        if isinstance(self.source, Truth):
            problem = self.source.draw(rng).on(original)
        else:
            problem = self.source.draw(original, rng)
            if not len(problem.x) or not independent_columns(problem.x, problem.family.sizes).all():
                return None
        if (solution := self.refitter.solve(problem, progress)) is None:
            return None
        singular = any(group.rank < len(group.covariance) for group in solution.estimate.groups)
        return parameters(problem, solution.estimate), solution.estimator.penalised, singular


def _replicates(fit: FittedModel, source: Truth | _Clusters, count: int, seed: int, progress: Progress) -> Replicates:
    refit = _Refit(_refitter(fit, fit.model.problem, fit.estimate), source)
    fitted = [result for result in run_replicates(refit, count, seed, progress, "Bootstrap") if result]
    if len(fitted) < max(2, count / 2):
        raise InputError(
            f"Only {len(fitted):,} of {count:,} replicates could be fitted, too few for an interval. "
            "Use the safe default for estimation, merge rare levels, or simplify the model."
        )
    values, penalised, singular = zip(*fitted, strict=True)
    return Replicates(np.array(values), count - len(fitted), 0 if fit.penalised else sum(penalised), sum(singular))


def parametric_bootstrap(fit: FittedModel, count: int, seed: int, progress: Progress) -> Replicates:
    return _replicates(fit, Truth.of(fit.model.problem, fit.estimate), count, seed, progress)


def outermost_groups(fit: FittedModel) -> dict[str, Integers]:
    """The grouping factors that are not nested in another."""
    kept: dict[str, Integers] = {}
    for grouping in sorted(fit.model.groupings, key=lambda grouping: len(grouping.levels)):
        if not any(lies_within(grouping.effects.groups, outer) for outer in kept.values()):
            kept[grouping.name] = grouping.effects.groups
    return kept


def cluster_bootstrap(
    fit: FittedModel, clusters: dict[str, Integers], count: int, seed: int, progress: Progress
) -> Replicates:
    """Crossed clusters are drawn independently of each other, which is the pigeonhole bootstrap."""
    for name, codes in clusters.items():
        if codes.max() + 1 < FEWEST_CLUSTERS:
            raise InputError(
                f'"{name}" has too few levels to resample: {codes.max() + 1}, where {FEWEST_CLUSTERS} are needed.'
            )
    return _replicates(fit, _Clusters(tuple(clusters.values())), count, seed, progress)


@dataclass(frozen=True)
class BootstrapTest:
    label: str
    observed: ChiSquareTest
    n_fitted: int
    n_as_large: int

    @property
    def p(self) -> float:
        return (self.n_as_large + 1) / (self.n_fitted + 1) if self.n_fitted else math.nan


@dataclass(frozen=True, eq=False)
class _NullStatistic:
    truth: Truth
    larger: Refitter
    smaller: Refitter

    def __call__(self, index: int, rng: np.random.Generator, progress: Progress) -> float | None:
        outcomes = self.truth.draw(rng)
        larger, smaller = outcomes.on(self.larger.problem), outcomes.on(self.smaller.problem)
        solution = self.larger.solve(larger, progress)
        test = solution and compare_with(larger, solution, smaller, progress, self.smaller.structure(smaller))
        return test.statistic if test else None


Comparison = tuple[str, Problem, Problem]  # a label, a model and its special case


def fixed_comparisons(fit: FittedModel) -> Iterator[Comparison]:
    """Those of the Type II tests."""
    model, formula = fit.model, fit.model.spec.formula
    for term in formula.terms:
        larger = tuple(other for other in formula.terms if not contains(other, term))
        high, low = (
            replace(model.problem, x=model.matrix(model.design_of(terms)))
            for terms in (larger, tuple(other for other in larger if other != term))
        )
        yield term_label(term), high, low


def random_comparisons(data: pd.DataFrame, fit: FittedModel) -> Iterator[Comparison]:
    """Each slope that no other contains, and the intercept of a factor without slopes."""
    spec, formula = fit.model.spec, fit.model.spec.formula
    simpler = {change.what.removeprefix("the slope of "): change.formula for change in slope_removals(formula)}
    for index, term in enumerate(formula.random):
        if not any(other.slopes for other in formula.random if set(other.group) == set(term.group)):
            simpler[f"Intercept by {term.group_name}"] = with_random_term(formula, index, None)
    for label, reduced in simpler.items():
        random = set_up(data, spec.but(formula=reduced, complete_in=spec.columns(), quadrature=1)).problem.random
        yield label, fit.model.problem, replace(fit.model.problem, random=random)


def bootstrap_test(
    fit: FittedModel, comparison: Comparison, count: int, seed: int, progress: Progress
) -> BootstrapTest:
    """Refers the likelihood ratio to its values in data simulated from the smaller model."""
    label, larger, smaller = comparison
    high = replace(fit.solution, estimate=fit.solution.estimator.fit(larger, progress.quiet(), standard_errors=False))
    observed = compare_with(larger, high, smaller, progress.quiet()) or ChiSquareTest(math.nan, 0)
    if not observed.df:
        return BootstrapTest(label, observed, 0, 0)
    low = fit.refit(smaller, progress)
    replicate = _NullStatistic(Truth.of(smaller, low), _refitter(fit, larger, None), _refitter(fit, smaller, None))
    statistics = [s for s in run_replicates(replicate, count, seed, progress, f"Testing {label}") if s is not None]
    # Statistics that are zero but for rounding are ties.
    return BootstrapTest(label, observed, len(statistics), sum(s >= observed.statistic - 1e-6 for s in statistics))
