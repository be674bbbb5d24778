"""Tables in layers, indexed by layer, row and column. In 2 x 2 layers the first column is the event."""

import math

import numpy as np

from engine.arrays import Floats
from engine.stats.inference import ChiSquareTest
from engine.stats.intervals import Interval, log_wald, quotient
from engine.stats.tables.hypergeometric import null_distribution, tails_of

MOST_DF = 400
LARGEST_EXACT_RANGE = 20_000


def informative(layers: Floats) -> Floats:
    """The layers with at least two rows and two columns; the others say nothing about association."""
    return layers.compress((layers.any(2).sum(1) > 1) & (layers.any(1).sum(1) > 1), axis=0)


def _excess(layers: Floats) -> tuple[Floats, Floats]:
    """Observed less expected counts summed over layers, without the last row and column, and their covariance."""
    n = layers.sum((1, 2))
    rows, columns = layers.sum(2)[:, :-1] / n[:, None], layers.sum(1)[:, :-1] / n[:, None]
    excess = (layers[:, :-1, :-1] - np.einsum("k,ki,kj->kij", n, rows, columns)).sum(0)
    by_row, by_column = (p[:, :, None] * (np.eye(p.shape[1]) - p[:, None, :]) for p in (rows, columns))
    covariance = np.tensordot(by_row * (n**2 / (n - 1))[:, None, None], by_column, (0, 0)).transpose(0, 2, 1, 3)
    return excess.ravel(), covariance.reshape(excess.size, excess.size)


def cochran_mantel_haenszel(layers: Floats, *, corrected: bool = False) -> ChiSquareTest:
    """The test of general association. The continuity correction is for 2 x 2 layers."""
    layers = informative(layers)
    layers = layers[:, layers.any((0, 2))][:, :, layers.any((0, 1))]
    if not len(layers):
        return ChiSquareTest(math.nan, 0)
    excess, covariance = _excess(layers)
    if corrected:
        excess = np.maximum(np.abs(excess) - 0.5, 0)
    # On the scale of correlations, so that the rank does not depend on how rare a category is.
    sd = np.sqrt(np.diag(covariance))
    sd[sd == 0] = 1
    sizes, directions = np.linalg.eigh(covariance / np.outer(sd, sd))
    kept = sizes > 1e-11
    return ChiSquareTest(float((((excess / sd) @ directions[:, kept]) ** 2 / sizes[kept]).sum()), int(kept.sum()))


def mantel_fleiss(layers: Floats) -> float:
    """How far the expected sum of first cells is from its nearer bound. Under 5, chi-square is unreliable."""
    layers = informative(layers)
    n, row, column = layers.sum((1, 2)), layers[:, 0].sum(1), layers[:, :, 0].sum(1)
    expected = (row * column / n).sum()
    return float(min(expected - np.maximum(row + column - n, 0).sum(), np.minimum(row, column).sum() - expected))


def exact_stratified_p(layers: Floats) -> float | None:
    """Birch's test, from the distribution of the sum of first cells. None if its range is too wide."""
    layers = informative(layers)
    if np.minimum(layers.sum(1).min(1), layers.sum(2).min(1)).sum() > LARGEST_EXACT_RANGE:
        return None
    least, mass = 0.0, np.ones(1)
    for layer in layers:
        distribution = null_distribution(layer)
        assert distribution
        mass = np.convolve(mass, distribution[1])
        # Vanishing tails are cut, because arithmetic on subnormal numbers is very slow.
        first, last = np.flatnonzero(mass > 1e-150)[[0, -1]]
        least, mass = least + distribution[0][0] + first, mass[first : last + 1]
    return tails_of(least + np.arange(len(mass)), mass).two_sided


def _cells(layers: Floats) -> Floats:
    return layers.reshape(-1, 4).T


def common_odds_ratio(layers: Floats) -> Interval:
    """Mantel and Haenszel's, with the variance of Robins, Breslow and Greenland."""
    a, b, c, d = _cells(informative(layers))
    n = a + b + c + d
    r, s, p, q = a * d / n, b * c / n, (a + d) / n, (b + c) / n
    above, below = r.sum(), s.sum()
    if not (above and below):
        return Interval(quotient(above, below))
    variance = p @ r / above**2 + (p @ s + q @ r) / (above * below) + q @ s / below**2
    return log_wald(float(above / below), variance / 2)


def common_relative_risk(layers: Floats) -> Interval:
    """Mantel and Haenszel's, with the variance of Greenland and Robins."""
    a, b, c, d = _cells(layers[layers.any((1, 2))])
    n = a + b + c + d
    above, below = (a * (c + d) / n).sum(), (c * (a + b) / n).sum()
    spread = (((a + b) * (c + d) * (a + c) - a * c * n) / n**2).sum()
    return log_wald(quotient(above, below), quotient(spread, above * below))


def breslow_day(layers: Floats) -> tuple[ChiSquareTest, ChiSquareTest] | None:
    """The test that the layers share one odds ratio, without and with Tarone's adjustment."""
    layers = informative(layers)
    ratio = common_odds_ratio(layers).estimate
    if len(layers) < 2 or not 0 < ratio < math.inf:
        return None
    a, b, c, d = _cells(layers)
    # The shift k with (a - k)(d - k) = ratio (b + k)(c + k), by the root that is stable when the ratio is near 1.
    linear, constant = a + d + ratio * (b + c), a * d - ratio * b * c
    k = 2 * constant / (linear + np.sqrt(np.maximum(linear**2 - 4 * (1 - ratio) * constant, 0)))
    variance = 1 / (1 / np.maximum([a - k, b + k, c + k, d - k], 1e-100)).sum(0)
    statistic = float((k**2 / variance).sum())
    adjusted = statistic - float(k.sum() ** 2 / variance.sum())
    return ChiSquareTest(statistic, len(layers) - 1), ChiSquareTest(adjusted, len(layers) - 1)
