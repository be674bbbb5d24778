"""Observed counts against expected ones."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.stats.inference import ALPHA, ChiSquareTest

FEWEST_EXPECTED = 5


@dataclass(frozen=True)
class Discrepancy:
    observed: Floats
    expected: Floats
    variance: Floats  # of observed - expected, under the null hypothesis
    df: int

    @property
    def contributions(self) -> Floats:
        return np.asarray((self.observed - self.expected) ** 2 / self.expected)

    @property
    def pearson(self) -> ChiSquareTest:
        return ChiSquareTest(float(self.contributions.sum()), self.df)

    @property
    def likelihood_ratio(self) -> ChiSquareTest:
        """G² = 2 Σ O log(O/E). Subtracting Σ (O - E), which is 0, keeps the digits of very large counts."""
        excess = self.observed - self.expected
        terms = special.xlog1py(self.observed, excess / self.expected) - excess
        return ChiSquareTest(max(2 * float(terms.sum()), 0), self.df)

    @property
    def yates(self) -> ChiSquareTest:
        shrunk = np.maximum(np.abs(self.observed - self.expected) - 0.5, 0)
        return ChiSquareTest(float((shrunk**2 / self.expected).sum()), self.df)

    @property
    def pearson_residuals(self) -> Floats:
        return np.asarray((self.observed - self.expected) / np.sqrt(self.expected))

    @property
    def adjusted_residuals(self) -> Floats:
        return np.asarray((self.observed - self.expected) / np.sqrt(self.variance))

    @property
    def n_small(self) -> int:
        return int((self.expected < FEWEST_EXPECTED).sum())

    @property
    def is_sparse(self) -> bool:
        """Cochran's rule: an expected count under 1, or more than a fifth of them under 5."""
        return bool(self.expected.min() < 1 or 5 * self.n_small > self.expected.size)


def expected_counts(table: Floats) -> Floats:
    """Under independence. Rows and columns may be empty."""
    return np.asarray(np.outer(table.sum(1), table.sum(0)) / max(table.sum(), 1))


def independence(table: Floats) -> Discrepancy:
    n, expected = table.sum(), expected_counts(table)
    variance = expected * np.outer((n - table.sum(1)) / n, (n - table.sum(0)) / n)
    return Discrepancy(table, expected, variance, (table.shape[0] - 1) * (table.shape[1] - 1))


def goodness_of_fit(counts: Floats, proportions: Floats) -> Discrepancy:
    expected = counts.sum() * proportions
    return Discrepancy(counts, expected, expected * (1 - proportions), len(counts) - 1)


def occupied(table: Floats) -> Floats:
    """The table without its empty rows and columns."""
    return table[np.ix_(table.any(1), table.any(0))]


def critical_chi_square(df: int) -> float:
    """At the 5% level."""
    return float(special.chdtri(df, ALPHA))


def chi_square_density(x: Floats, df: int) -> Floats:
    return np.asarray(np.exp(special.xlogy(df / 2 - 1, x / 2) - x / 2 - special.gammaln(df / 2)) / 2)
