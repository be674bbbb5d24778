"""Profile likelihood: the best fit when one combination of the parameters is held at a value."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import null_space

from engine.arrays import Floats
from engine.progress import Progress
from engine.stats.glm import ascend, penalties
from engine.stats.inference import ALPHA, ChiSquareTest, critical_value
from engine.stats.information import solve_positive
from engine.stats.merging import Merging
from engine.stats.problem import Estimate, Problem
from engine.stats.whitening import whitened

FARTHEST = 1000.0  # standard errors; a limit beyond this is infinite
FITS_FOR_EACH = 10  # coefficient, roughly


@dataclass(frozen=True)
class Profile:
    estimate: float
    se: float
    deviance: Callable[[float], float]  # twice the fall in the objective at a value
    tolerance: float  # in the square root of the deviance

    def limits(self) -> tuple[float, float]:
        return self._limit(-1), self._limit(1)

    def limits_and_p(self) -> tuple[float, float, float]:
        """With the likelihood-ratio test of 0. Firth's surface may rise again; then the interval widens to agree."""
        lower, upper = self.limits()
        p = ChiSquareTest(self.deviance(0.0), 1).p
        if p > ALPHA and lower > 0:
            lower = self._limit(-1, self.estimate / self.se)
        if p > ALPHA and upper < 0:
            upper = self._limit(1, -self.estimate / self.se)
        return lower, upper, p

    def _limit(self, side: int, inside: float = 0.0) -> float:
        """The root of the deviance is nearly straight in the distance, so secants find the limit in a few fits."""
        z = critical_value()
        outside, last, last_root, distance = math.inf, 0.0, 0.0, inside + z
        for _ in range(60):
            root = math.sqrt(max(self.deviance(self.estimate + side * distance * self.se), 0))
            if math.isnan(root):
                return math.nan
            inside, outside = (distance, outside) if root < z else (inside, distance)
            slope = (root - last_root) / (distance - last)
            last, last_root = distance, root
            distance = distance + (z - root) / slope if slope > 0 else math.inf
            if abs(root - z) < self.tolerance or outside - inside < 1e-9:
                return self.estimate + side * self.se * (distance if abs(distance - last) < 0.01 else last)
            if not inside < distance < min(outside, 2 * last):
                distance = min((inside + outside) / 2, 2 * last)
            if distance > FARTHEST:
                return side * math.inf
        return math.nan


class Profiler:
    """For a model without random effects. Any penalty stays that of the whole model."""

    def __init__(self, problem: Problem, estimate: Estimate, penalised: bool, progress: Progress) -> None:
        if merging := Merging.find(problem, FITS_FOR_EACH * len(estimate.beta)):
            problem = merging.apply(problem)
        self._white, self._back = whitened(problem)
        self._precisions, self._jeffreys = penalties(problem, self._white, penalised)
        self._progress = progress
        start = np.linalg.solve(self._back, np.concatenate([estimate.beta, estimate.extra]))
        self._top = ascend(self._white, start, self._precisions, progress, jeffreys=self._jeffreys)

    def profile(self, weights: Floats) -> Profile:
        """Of weights @ (beta, extra)."""
        white, top = self._white, self._top
        held, n_extra = weights @ self._back, white.family.n_extra
        free, direction = null_space(held[None]), solve_positive(top.information, held)
        variance = abs(float(held @ direction))
        if n_extra:  # moving the cuts of an ordinal model could cross them
            direction = np.concatenate([direction[:-n_extra], np.zeros(n_extra)])
            if not held @ direction > variance / 4:
                direction = np.concatenate([held[:-n_extra], np.zeros(n_extra)])
        direction = direction / (held @ direction)
        visited = [top.parameters]

        def deviance(value: float) -> float:
            # Short moves from the nearest solution keep to one ridge, where Firth's surface has several.
            while True:
                near = min(visited, key=lambda parameters: abs(value - held @ parameters))
                gap = value - held @ near
                reach = max(2.5 * math.sqrt(variance), abs(held @ (near - top.parameters)))
                start = near + direction * np.clip(gap, -reach, reach)
                best = ascend(white, start, self._precisions, self._progress, 1e-6, jeffreys=self._jeffreys, free=free)
                visited.append(best.parameters)
                if not abs(gap) > reach:
                    return 2 * (top.value - best.value)

        return Profile(float(held @ top.parameters), math.sqrt(variance), deviance, 1e-5)
