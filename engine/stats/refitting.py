"""Fitting a model again, to new data or with fewer parameters, and comparing the fits."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.progress import Progress
from engine.stats.estimator import Method, Solution, solve
from engine.stats.inference import ChiSquareTest
from engine.stats.mixed.solver import WarmStart
from engine.stats.mixed.structure import Structure
from engine.stats.problem import Estimate, Problem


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
