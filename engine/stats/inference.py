"""Tail areas and intervals. They come from scipy.special, which loads far faster than scipy.stats."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats

ALPHA = 0.05  # of every test, and the complement of every interval's level


@dataclass(frozen=True)
class ChiSquareTest:
    statistic: float
    df: int

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, max(self.statistic, 0))) if self.df else math.nan


@dataclass(frozen=True)
class FTest:
    statistic: float
    df: int
    df_residual: float

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.df, self.df_residual, max(self.statistic, 0))) if self.df else math.nan


Test = ChiSquareTest | FTest


def critical_value(df: float = math.inf) -> float:
    """For a two-sided 95% interval: Student's t, or the normal."""
    return float(special.stdtrit(df, 1 - ALPHA / 2) if math.isfinite(df) else special.ndtri(1 - ALPHA / 2))


def two_sided_p(statistic: Floats, df: float = math.inf) -> Floats:
    tail = -np.abs(statistic)
    return np.asarray(2 * (special.stdtr(df, tail) if math.isfinite(df) else special.ndtr(tail)))


def exponentiated(values: Floats | float) -> Floats:
    """exp, with infinity in place of an overflow warning."""
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(values))


def normal_p(z: float) -> float:
    return float(two_sided_p(np.asarray(z)))
