"""Effects in a 2 x 2 table. The first column is the event, and the first row is compared with the second."""

import math

import numpy as np

from engine.arrays import Floats
from engine.stats.intervals import Interval, log_wald, quotient, wald


def odds_ratio(table: Floats) -> Interval:
    a, b, c, d = table.ravel().tolist()
    return log_wald(quotient(a * d, b * c), sum(quotient(1, cell) for cell in (a, b, c, d)))


def relative_risk(table: Floats) -> Interval:
    a, b, c, d = table.ravel().tolist()
    return log_wald(quotient(a * (c + d), c * (a + b)), quotient(b, a * (a + b)) + quotient(d, c * (c + d)))


def risk_difference(table: Floats) -> Interval:
    totals = table.sum(1)
    risks = table[:, 0] / totals
    return wald(risks[0] - risks[1], float((risks * (1 - risks) / totals).sum()))


def phi(table: Floats) -> float:
    a, b, c, d = table.ravel().tolist()
    return float((a * d - b * c) / np.sqrt(table.sum(0).prod() * table.sum(1).prod()))


def two_proportion_z(table: Floats) -> float:
    """With the pooled standard error, so that z² is Pearson's X²."""
    return phi(table) * math.sqrt(table.sum())
