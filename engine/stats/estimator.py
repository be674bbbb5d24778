"""How a model is estimated, and the safe default choice."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.progress import Progress
from engine.stats.glm import fit_ordinary
from engine.stats.mixed.solver import WarmStart, fit_mixed
from engine.stats.mixed.structure import Structure
from engine.stats.problem import Estimate, Problem
from engine.stats.separation import Separation, find_separation

Method = Literal["auto", "ml", "penalized"]
Trouble = Literal["", "separation", "runaway"]


@dataclass(frozen=True)
class Estimator:
    """Models that are compared share one estimator."""

    penalised: bool = False
    points: int = 1  # of quadrature; 1 is Laplace's approximation

    def fit(
        self,
        problem: Problem,
        progress: Progress,
        *,
        standard_errors: bool = True,
        start: WarmStart | None = None,
        structure: Structure | None = None,
    ) -> Estimate:
        if not problem.random:
            guess = None if start is None else np.concatenate([start.fixed_eta, start.extra])
            return fit_ordinary(problem, progress, penalised=self.penalised, start=guess)
        return fit_mixed(
            problem,
            progress,
            points=self.points,
            penalised=self.penalised,
            standard_errors=standard_errors,
            start=start,
            structure=structure,
        )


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

    def fit(estimator: Estimator) -> Estimate:
        return estimator.fit(problem, progress, standard_errors=standard_errors, start=start, structure=structure)

    estimator = Estimator(method == "penalized", points)
    estimate = fit(estimator)
    if method == "penalized" or not estimate.ran_away:
        return Solution(estimator, estimate)
    separation = find_separation(problem, progress)
    if method == "auto":
        estimator = Estimator(True, points)
        estimate = fit(estimator)
    return Solution(estimator, estimate, "separation" if separation else "runaway", separation)
