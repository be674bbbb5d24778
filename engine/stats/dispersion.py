"""Whether counts, or successes out of trials, vary as much as their family says."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.stats.families import Binomial, Family
from engine.stats.residuals import moments, pearson_residuals

# A departure needs both evidence and a size that matters, since large samples give evidence of anything.
CLEAR_P, CLEAR_RATIO = 0.005, 1.2


@dataclass(frozen=True)
class Dispersion:
    pearson: float
    df: int
    p: float  # of the score test of overdispersion

    @property
    def ratio(self) -> float:
        return self.pearson / self.df

    @property
    def is_excessive(self) -> bool:
        return self.p < CLEAR_P and self.ratio > CLEAR_RATIO


def is_underdispersed(pearson: float, df: float) -> bool:
    return bool(pearson * CLEAR_RATIO < df and special.chdtr(df, pearson) < CLEAR_P)


def pearson_chi_square(family: Family, eta: Floats, extra: Floats) -> float:
    return float(family.counts @ pearson_residuals(family, eta, extra) ** 2)


def measure_dispersion(family: Family, eta: Floats, extra: Floats, df: int) -> Dispersion | None:
    """For counts, and for successes out of several trials; a single trial cannot be overdispersed."""
    applies = family.link_name == "log" or (family.name == "binomial" and (family.sizes > family.counts).any())
    if not applies or df < 1:
        return None
    p = math.nan
    if family.name != "negative_binomial":
        p = _excess_variance_p(family, eta, extra, 1 - df / family.counts.sum())
    return Dispersion(pearson_chi_square(family, eta, extra), df, p)


def _excess_variance_p(family: Family, eta: Floats, extra: Floats, mean_leverage: float) -> float:
    """A one-sided score test of more variance than binomial or Poisson, which holds for sparse counts too.

    With e the error of a single trial, T = the sum of e_i e_j over a row's distinct trials has mean 0. The weighted
    sum of T over rows is referred to the chi-square distribution that shares its first three cumulants.
    """
    expected = moments(family, eta, extra)
    error, variance = family.y - expected.mean, expected.variance
    skew: Floats | float = 1.0  # a Poisson count is a binomial one of endless trials
    share: Floats | float = 0.0
    if isinstance(family, Binomial):
        skew, share = 1 - 2 * expected.mean / family.trials, 1 / family.trials
    scale = np.maximum(variance, 1)
    unit = variance / scale
    statistic = family.counts @ ((error**2 - skew * error) / scale - unit * (1 - mean_leverage * (1 - share)))
    second = 2 * unit**2 * (1 - share)
    k2, k3 = family.counts @ second, family.counts @ (second * (4 * unit * (1 - 2 * share) + 2 * skew**2 / scale))
    if k2 < 1e-12 or k3 < 1e-12:
        return np.nan
    df = 8 * k2**3 / k3**2
    return float(special.chdtrc(df, max(df + statistic * np.sqrt(2 * df / k2), 0)))
