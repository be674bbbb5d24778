"""The distribution of a 2 x 2 table's first cell given the margins, and the exact inference that rests on it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.stats.intervals import Interval
from engine.stats.tables.chi_square import expected_counts
from engine.stats.tables.network import TIE

LARGEST_SD = 20_000  # reached only when every count is over 4e8, where chi-square is as good as exact


@dataclass(frozen=True)
class Tails:
    two_sided: float
    less: float
    greater: float


def _sd(table: Floats) -> float:
    return float((1 / (table + 1)).sum() ** -0.5)


def _log_weights(table: Floats, centre: float, reach: float) -> tuple[Floats, Floats]:
    """Shifts k of the first cell within `reach` of `centre`, and their log-probabilities up to a constant.

    They are built from P(k + 1) / P(k) = (b - k)(c - k) / ((a + k + 1)(d + k + 1)), which suits counts of any size.
    """
    a, b, c, d = table.ravel().tolist()
    shifts = np.arange(max(-min(a, d), math.floor(centre - reach)), min(b, c, math.ceil(centre + reach)) + 1.0)
    k = shifts[:-1]
    log_weights = np.zeros(len(shifts))
    np.cumsum(np.log((b - k) * (c - k) / ((a + 1 + k) * (d + 1 + k))), out=log_weights[1:])
    return shifts, log_weights


def _normalised(log_weights: Floats) -> Floats:
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


def null_distribution(table: Floats) -> tuple[Floats, Floats] | None:
    """Shifts from the observed first cell and their probabilities, as far out as a float can tell them from 0."""
    expected = expected_counts(table)
    if (sd := _sd(expected)) > LARGEST_SD:
        return None
    shifts, log_weights = _log_weights(table, expected[0, 0] - table[0, 0], 40 * sd + 300)
    return shifts, _normalised(log_weights)


def tails_of(shifts: Floats, mass: Floats) -> Tails:
    """For an observed shift of 0."""
    observed = mass[shifts == 0].sum()
    sides = mass <= observed * (1 + TIE), shifts <= 0, shifts >= 0
    return Tails(*(1.0 if side.all() else min(float(mass[side].sum()), 1.0) for side in sides))


def fisher_tails(table: Floats) -> Tails | None:
    distribution = null_distribution(table)
    return tails_of(*distribution) if distribution else None


def binomial_tails(k: float, n: float, p: float) -> Tails:
    """The limit in which one row is the whole population, from P(j + 1) / P(j) = (n - j) p / ((j + 1)(1 - p))."""
    if (sd := math.sqrt(n * p * (1 - p))) > LARGEST_SD:
        less, greater = special.ndtr([(k + 0.5 - n * p) / sd, (n * p - k + 0.5) / sd]).tolist()
        return Tails(min(2 * less, 2 * greater, 1.0), less, greater)
    reach = 40 * sd + 300
    j = np.arange(max(0, math.floor(n * p - reach)), min(n, math.ceil(n * p + reach)) + 1.0)
    steps = np.log((n - j[:-1]) / (j[:-1] + 1)) + special.logit(p)
    return tails_of(j - k, _normalised(np.r_[0, steps.cumsum()]))


def conditional_odds_ratio(table: Floats) -> Interval | None:
    """The conditional maximum-likelihood estimate with Cornfield's exact limits; None if the counts are too large."""
    if (sd := _sd(table)) > LARGEST_SD:
        return None
    k, log_weights = _log_weights(table, 0, 12 * sd + 60)
    a, b, c, d = (table + 0.5).ravel().tolist()
    start = math.log(a * d / (b * c))

    def solve(values: Floats, target: float, guess: float) -> float:
        """The odds ratio at which `values`, which rise with k, have the mean `target`."""

        def excess(log_ratio: float) -> tuple[float, float]:
            mass = _normalised(log_weights + log_ratio * k)
            mean = float(mass @ values)
            return mean - target, float((mass * k) @ (values - mean))

        return math.exp(_rising_root(excess, guess, 1 / sd))

    lowest, highest = k[0] == 0, k[-1] == 0
    return Interval(
        0.0 if lowest else math.inf if highest else solve(k, 0, start),
        lower=0.0 if lowest else solve(1.0 * (k >= 0), 0.025, start - 2 / sd),
        upper=math.inf if highest else solve(1.0 * (k > 0), 0.975, start + 2 / sd),
    )


def _rising_root(function: Callable[[float], tuple[float, float]], x: float, stride: float) -> float:
    """Newton's method on a value and its slope, kept inside a bracket. It spares the window scipy.optimize's import."""
    low, high = -math.inf, math.inf
    for _ in range(200):
        value, slope = function(x)
        low, high = (x, high) if value < 0 else (low, x)
        step = -value / slope if abs(value) < stride * slope else -math.copysign(stride, value)
        if abs(step) < 1e-11 or high - low < 1e-11:
            break
        x = x + step if low < x + step < high else (low + high) / 2
    return x
