"""An estimate with its 95% interval."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.stats.inference import critical_value, exponentiated


@dataclass(frozen=True)
class Interval:
    estimate: float
    se: float = math.nan  # of the logarithm, for a ratio
    lower: float = math.nan
    upper: float = math.nan

    @property
    def with_limits(self) -> tuple[float, float, float]:
        return self.estimate, self.lower, self.upper


def quotient(above: float, below: float) -> float:
    """x / 0 is infinite, and 0 / 0 undefined."""
    return float(above / below) if below else math.copysign(math.inf, above) if above else math.nan


def wald(estimate: float, variance: float) -> Interval:
    """For a measure that lies between -1 and 1. A variance of 0 at the edge of that range gives no interval."""
    se = math.sqrt(max(variance, 0))
    if not se > 1e-14:
        return Interval(float(estimate), se)
    margin = critical_value() * se
    return Interval(float(estimate), se, float(max(estimate - margin, -1)), float(min(estimate + margin, 1)))


def log_wald(ratio: float, variance: float) -> Interval:
    """`variance` is that of the ratio's logarithm."""
    if not (0 < ratio < math.inf and 0 < variance < math.inf):
        return Interval(ratio)
    se = math.sqrt(variance)
    factor = float(exponentiated(critical_value() * se))
    return Interval(ratio, se, ratio / factor, ratio * factor)


def wilson(successes: Floats | float, trials: Floats | float) -> tuple[Floats, Floats]:
    z2 = critical_value() ** 2
    centre = (successes + z2 / 2) / (trials + z2)
    margin = np.sqrt(z2 * (successes * (trials - successes) / trials + z2 / 4)) / (trials + z2)
    return np.where(successes == 0, 0.0, centre - margin), np.where(successes == trials, 1.0, centre + margin)


def clopper_pearson(successes: float, trials: float) -> tuple[float, float]:
    failures = trials - successes
    return (
        float(special.betaincinv(successes, failures + 1, 0.025)) if successes else 0.0,
        float(special.betaincinv(successes + 1, failures, 0.975)) if failures else 1.0,
    )
