"""Measures of association, and tests of trend. Standard errors are by the delta method, not under independence."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.stats.intervals import Interval, wald
from engine.stats.tables.chi_square import independence


@dataclass(frozen=True)
class Smooth:
    """A function of the cell proportions, with its gradient."""

    value: float
    gradient: Floats

    def __add__(self, other: "Smooth") -> "Smooth":
        return Smooth(self.value + other.value, self.gradient + other.gradient)

    def __sub__(self, other: "Smooth") -> "Smooth":
        return Smooth(self.value - other.value, self.gradient - other.gradient)

    def __truediv__(self, other: "Smooth") -> "Smooth":
        if not other.value:
            return Smooth(math.nan, np.full_like(self.gradient, math.nan))
        ratio = self.value / other.value
        return Smooth(ratio, (self.gradient - ratio * other.gradient) / other.value)

    def transposed(self) -> "Smooth":
        return Smooth(self.value, self.gradient.T)

    def variance(self, table: Floats) -> float:
        p = table / table.sum()
        return float((p * (self.gradient - (p * self.gradient).sum()) ** 2).sum() / table.sum())

    def estimate(self, table: Floats) -> Interval:
        return wald(self.value, self.variance(table))


@dataclass(frozen=True)
class Directed:
    column_given_row: Interval
    row_given_column: Interval
    symmetric: Interval


def _directed(table: Floats, by_row: tuple[Smooth, Smooth], by_column: tuple[Smooth, Smooth]) -> Directed:
    """Each pair is a gain and the most that could be gained; the second was computed on the transposed table."""
    (gain, most), (other_gain, other_most) = by_row, (part.transposed() for part in by_column)
    ratios = gain / most, other_gain / other_most, (gain + other_gain) / (most + other_most)
    return Directed(*(ratio.estimate(table) for ratio in ratios))


def cramers_v(table: Floats) -> float:
    return math.sqrt(independence(table).pearson.statistic / table.sum() / (min(table.shape) - 1))


def contingency_coefficient(table: Floats) -> float:
    statistic = independence(table).pearson.statistic
    return math.sqrt(statistic / (statistic + table.sum()))


def goodman_kruskal_lambda(table: Floats) -> Directed:
    def errors(counts: Floats) -> tuple[Smooth, Smooth]:
        n, columns = counts.sum(), np.arange(counts.shape[1])
        blind, informed = 1.0 * (columns != counts.sum(0).argmax()), 1.0 * (columns != counts.argmax(1)[:, None])
        before, after = (Smooth((counts * wrong).sum() / n, np.atleast_2d(wrong)) for wrong in (blind, informed))
        return before - after, before

    return _directed(table, errors(table), errors(table.T))


def _unlike(p: Floats) -> Smooth:
    """The chance that two observations are in different columns."""
    margin = p.sum(0, keepdims=True)
    return Smooth(float((margin * (1 - margin)).sum()), -2 * margin)


def goodman_kruskal_tau(table: Floats) -> Directed:
    def errors(p: Floats) -> tuple[Smooth, Smooth]:
        given = p / p.sum(1, keepdims=True)
        after = Smooth(float((p * (1 - given)).sum()), (given**2).sum(1, keepdims=True) - 2 * given)
        return _unlike(p) - after, _unlike(p)

    return _directed(table, errors(table / table.sum()), errors(table.T / table.sum()))


def uncertainty_coefficient(table: Floats) -> Directed:
    def entropies(p: Floats) -> tuple[Smooth, Smooth]:
        shares = p.sum(0, keepdims=True), np.where(p > 0, p / p.sum(1, keepdims=True), 1)
        before, after = (Smooth(float(-(p * np.log(share)).sum()), -np.log(share)) for share in shares)
        return before - after, before

    return _directed(table, entropies(table / table.sum()), entropies(table.T / table.sum()))


@dataclass(frozen=True)
class Concordance:
    concordant: float
    discordant: float
    gamma: Interval
    tau_b: Interval
    tau_c: Interval
    somers_d: Directed
    z: float  # tests that concordant and discordant pairs are equally common, and so all four measures


def _above_left(table: Floats) -> Floats:
    return np.pad(table, ((1, 0), (1, 0))).cumsum(0).cumsum(1)[:-1, :-1]


def concordance(table: Floats) -> Concordance:
    n, shortest = table.sum(), min(table.shape)
    p = table / n
    with_ = _above_left(table) + _above_left(table[::-1, ::-1])[::-1, ::-1]
    against = _above_left(table[::-1])[::-1] + _above_left(table[:, ::-1])[:, ::-1]
    agree, disagree = (Smooth(float((p * partners).sum() / n), 2 * partners / n) for partners in (with_, against))
    excess, rows, columns = agree - disagree, _unlike(p.T).transposed(), _unlike(p)
    root = math.sqrt(rows.value * columns.value)
    untied = Smooth(root, (rows.gradient * columns.value + columns.gradient * rows.value) / (2 * root))
    # Where the estimated variance vanishes, as in a purely diagonal table, there is no test.
    variance = excess.variance(table)
    return Concordance(
        float((table * with_).sum() / 2),
        float((table * against).sum() / 2),
        (excess / (agree + disagree)).estimate(table),
        (excess / untied).estimate(table),
        (excess / Smooth(1 - 1 / shortest, np.zeros(1))).estimate(table),
        _directed(table, (excess, rows), (excess.transposed(), columns.transposed())),
        excess.value / math.sqrt(variance) if variance > 1e-28 else math.nan,
    )


def _standardised(scores: Floats, shares: Floats) -> tuple[Floats, float]:
    centred = scores - shares @ scores
    sd = math.sqrt(shares @ centred**2)
    return centred / sd, sd


def _correlation(p: Floats, row_scores: Floats, column_scores: Floats) -> Smooth:
    x, y = _standardised(row_scores, p.sum(1))[0][:, None], _standardised(column_scores, p.sum(0))[0]
    r = float((p * x * y).sum())
    return Smooth(r, x * y - r * (x**2 + y**2) / 2)


def correlation(table: Floats, row_scores: Floats, column_scores: Floats) -> Interval:
    return _correlation(table / table.sum(), row_scores, column_scores).estimate(table)


def spearman(table: Floats) -> Interval:
    p = table / table.sum()
    ranks = [margin.cumsum() - margin / 2 for margin in (p.sum(1), p.sum(0))]
    fixed = _correlation(p, *ranks)

    def through_ranks(p: Floats, own: Floats, other: Floats) -> Floats:
        """The ranks move with the margins, which adds this to the gradient."""
        (x, sd), (y, _) = _standardised(own, p.sum(1)), _standardised(other, p.sum(0))
        slope = (p @ y - fixed.value * x * p.sum(1)) / sd
        return np.asarray(slope[::-1].cumsum()[::-1] - slope / 2)

    moving = through_ranks(p, ranks[0], ranks[1])[:, None] + through_ranks(p.T, ranks[1], ranks[0])
    return Smooth(fixed.value, fixed.gradient + moving).estimate(table)


def eta(table: Floats, column_scores: Floats) -> float:
    """The correlation ratio of the column scores on the rows."""
    p = table / table.sum()
    return math.sqrt(((p @ _standardised(column_scores, p.sum(0))[0]) ** 2 / p.sum(1)).sum())


def trend_z(table: Floats, row_scores: Floats, column_scores: Floats) -> float:
    """r √n. With two rows or two columns, this is the Cochran-Armitage test."""
    return correlation(table, row_scores, column_scores).estimate * math.sqrt(table.sum())


def linear_by_linear_z(table: Floats, row_scores: Floats, column_scores: Floats) -> float:
    """r √(n - 1)."""
    return trend_z(table, row_scores, column_scores) * math.sqrt(1 - 1 / table.sum())
