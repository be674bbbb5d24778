"""How a model is estimated, and the safe default choice."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.progress import Progress
from engine.stats.glm import fit_ordinary
from engine.stats.mixed.solver import WarmStart, fit_mixed, fit_without_groups
from engine.stats.mixed.structure import Structure, random_variances
from engine.stats.priors import largest_credible_sd
from engine.stats.problem import Estimate, Problem
from engine.stats.separation import Separation, find_separation

Method = Literal["auto", "ml", "penalized"]
Trouble = Literal["", "separation", "runaway"]


@dataclass(frozen=True)
class Estimator:
    """Models that are compared share one estimator."""

    penalised: bool = False
    points: int = 1  # of quadrature; 1 is Laplace's approximation
    for_mixed: bool = False  # then a variant without random effects keeps the mixed model's penalty

    def fit(
        self,
        problem: Problem,
        progress: Progress,
        *,
        standard_errors: bool = True,
        start: WarmStart | None = None,
        structure: Structure | None = None,
        give_up: bool = False,
    ) -> Estimate:
        """With `give_up`, a mixed fit stops as soon as it is plainly running away."""
        if problem.random:
            return fit_mixed(
                problem,
                progress,
                points=self.points,
                penalised=self.penalised,
                standard_errors=standard_errors,
                start=start,
                structure=structure,
                give_up=give_up,
            )
        if self.penalised and self.for_mixed:
            return fit_without_groups(problem, progress)
        guess = None if start is None else np.concatenate([start.fixed_eta, start.extra])
        return fit_ordinary(problem, progress, penalised=self.penalised, start=guess)


@dataclass(frozen=True)
class Solution:
    estimator: Estimator
    estimate: Estimate
    trouble: Trouble = ""  # what is wrong with maximum likelihood on these data
    separation: Separation | None = None


def solve(
    problem: Problem,
    method: Method,
    points: int,
    progress: Progress,
    *,
    standard_errors: bool = True,
    start: WarmStart | None = None,
    structure: Structure | None = None,
) -> Solution:
    """With "auto", maximum likelihood where it is sound and a penalised fit where it is not."""
    if problem.random:
        structure = structure or Structure(problem)
    estimator = Estimator(method == "penalized", points, bool(problem.random))

    def fit(give_up: bool = False) -> Estimate:
        return estimator.fit(
            problem, progress, standard_errors=standard_errors, start=start, structure=structure, give_up=give_up
        )

    estimate = fit(give_up=method == "auto")
    inflated = bool(problem.random) and _random_sd(problem, estimate) > largest_credible_sd(problem, estimate.n_params)
    if method == "penalized" or not (estimate.ran_away or inflated):
        return Solution(estimator, estimate)
    separation = find_separation(problem, progress) if estimate.ran_away else None
    if method == "auto":
        estimator = replace(estimator, penalised=True)
        estimate = fit()
    return Solution(estimator, estimate, "separation" if separation else "runaway", separation)


def _random_sd(problem: Problem, estimate: Estimate) -> float:
    return float(np.sqrt(sum(random_variances(problem, estimate))) / problem.family.unit)
