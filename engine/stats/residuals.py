"""Residuals of one observation in each row, so that a row with a count equals that many rows."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.stats.families import Binomial, Family, Gaussian, Multinomial, NegativeBinomial, Ordinal

SMALLEST = 1e-200  # stands for a probability or variance that has underflowed


def has_categories(family: Family) -> bool:
    """Whether the family's mean is a probability for each of several categories."""
    return isinstance(family, Ordinal | Multinomial)


@dataclass(frozen=True)
class Moments:
    """The mean and variance of y. A normal model's variance is in units of sigma²."""

    mean: Floats
    variance: Floats


def moments(family: Family, eta: Floats, extra: Floats) -> Moments:
    """For several categories, those of the category's index."""
    mean = family.mean(eta, extra)
    if has_categories(family):
        scores = np.arange(len(mean))
        middle = scores @ mean
        mean, variance = middle, ((scores[:, None] - middle) ** 2 * mean).sum(axis=0)
    elif isinstance(family, Binomial):
        mean = family.trials * mean
        variance = mean * np.exp(family.link.log_survival(eta))
    elif isinstance(family, Gaussian):
        variance = 1 / family.precisions
    else:
        variance = mean + mean**2 * np.exp(-extra).sum()
    return Moments(mean, np.maximum(variance, SMALLEST))


def unit_deviances(family: Family, eta: Floats, extra: Floats) -> Floats:
    """Twice the log-likelihood that an observation would gain if it were fitted exactly."""
    y = family.y
    if has_categories(family):
        half = -family.at(eta, extra).log_likelihood / family.counts
    elif isinstance(family, Binomial):
        failures, link = family.trials - y, family.link
        saturated = special.xlogy(y, y / family.trials) + special.xlogy(failures, failures / family.trials)
        half = saturated - y * link.log_cdf(eta) - failures * link.log_survival(eta)
    elif isinstance(family, Gaussian):
        half = family.precisions * (y - eta) ** 2 / 2
    else:
        mean = np.maximum(family.mean(eta, extra), SMALLEST)
        half = special.kl_div(y, mean)
        if isinstance(family, NegativeBinomial):
            theta = np.exp(extra[0])
            half = special.xlogy(y, y / mean) - (y + theta) * np.log1p((y - mean) / (mean + theta))
    return np.asarray(2 * np.maximum(half, 0))


def _signs(family: Family, eta: Floats, extra: Floats) -> Floats | float:
    """Unordered categories have no direction, so their residuals are all positive."""
    if isinstance(family, Multinomial):
        return 1.0
    return np.where(family.y < moments(family, eta, extra).mean, -1.0, 1.0)


def deviance_residuals(family: Family, eta: Floats, extra: Floats) -> Floats:
    return np.asarray(_signs(family, eta, extra) * np.sqrt(unit_deviances(family, eta, extra)))


def pearson_residuals(family: Family, eta: Floats, extra: Floats) -> Floats:
    """For categories, the root of the sum of (observed - p)²/p, which is 1/p - 1 for the category seen."""
    if has_categories(family):
        odds_against = np.expm1(np.minimum(unit_deviances(family, eta, extra) / 2, 400))
        return np.asarray(_signs(family, eta, extra) * np.sqrt(odds_against))
    expected = moments(family, eta, extra)
    return np.asarray((family.y - expected.mean) / np.sqrt(expected.variance))
