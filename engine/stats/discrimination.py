"""How well predictions tell events from non-events, and whether they are the right size."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Integers
from engine.stats.inference import ChiSquareTest, critical_value

TIE = 1e-10  # scores this close differ only by rounding


@dataclass(frozen=True)
class Concordance:
    """Of all pairs of an event and a non-event. In a concordant pair the event has the higher score."""

    concordant: float
    discordant: float
    tied: float
    n: float
    c_se: float

    @property
    def pairs(self) -> float:
        return self.concordant + self.discordant + self.tied

    @property
    def c(self) -> float:
        return (self.concordant + self.tied / 2) / self.pairs

    @property
    def c_interval(self) -> tuple[float, float]:
        margin = critical_value() * self.c_se
        return max(self.c - margin, 0), min(self.c + margin, 1)

    @property
    def somers_d(self) -> float:
        return (self.concordant - self.discordant) / self.pairs

    @property
    def gamma(self) -> float:
        return (self.concordant - self.discordant) / (self.concordant + self.discordant or np.nan)

    @property
    def tau_a(self) -> float:
        return (self.concordant - self.discordant) / (self.n * (self.n - 1) / 2)


@dataclass(frozen=True)
class Ranking:
    """The events and non-events at each distinct score, from the lowest score up."""

    rows: Integers  # one row with each score
    events: Floats
    others: Floats

    @classmethod
    def of(cls, scores: Floats, events: Floats, others: Floats) -> "Ranking":
        order, starts = _runs(scores)
        return cls(order[starts], np.add.reduceat(events[order], starts), np.add.reduceat(others[order], starts))

    def concordance(self) -> Concordance:
        """With DeLong's standard error of c, from the share of the other class that each observation outranks."""
        events, others = self.events, self.others
        n_events, n_others = events.sum(), others.sum()
        others_below, events_below = np.cumsum(others) - others, np.cumsum(events) - events
        variance = 0.0
        for own, outranked in (
            (events, (others_below + others / 2) / n_others),
            (others, (events_below + events / 2) / n_events),
        ):
            variance += float(np.cov(outranked, aweights=own, ddof=0) / (own.sum() - 1 or np.nan))
        return Concordance(
            float(events @ others_below),
            float(others @ events_below),
            float(events @ others),
            float(n_events + n_others),
            float(np.sqrt(variance)),
        )

    def roc(self) -> tuple[Floats, Floats]:
        """1 - specificity and sensitivity, as the cut-off falls past each score."""
        false, true = (np.cumsum(np.append(0, side[::-1])) / side.sum() for side in (self.others, self.events))
        return false, true


def _runs(scores: Floats) -> tuple[Integers, Integers]:
    """The order that sorts the scores, and where in it each run of tied scores starts."""
    order = np.argsort(scores)
    return order, np.flatnonzero(np.diff(scores[order], prepend=-np.inf) > TIE)


def quantile_groups(scores: Floats, counts: Floats, n_groups: int, *, keep_few_apart: bool = True) -> Integers:
    """The group of each row, from 0, as R's cut(x, unique(quantile(x)), include.lowest = TRUE) on the expanded rows.

    With `keep_few_apart`, no more than `n_groups` distinct scores get a group each.
    """
    order, starts = _runs(scores)
    distinct = scores[order[starts]]
    group = np.arange(len(distinct))
    if len(distinct) > n_groups or not keep_few_apart:
        ends = np.cumsum(np.add.reduceat(counts[order], starts))
        ranks = np.arange(n_groups + 1) * (ends[-1] - 1) / n_groups
        below, above = (
            np.minimum(np.searchsorted(ends, whole, side="right"), len(ends) - 1)
            for whole in (np.floor(ranks), np.ceil(ranks))
        )
        edges = np.unique(below + (ranks % 1) * (above - below))  # on the scale of `group`, which sorts alike
        group = np.unique(np.searchsorted(edges[1:], group), return_inverse=True)[1]
    of_row = np.empty(len(scores), dtype=np.intp)
    of_row[order] = np.repeat(group, np.diff(starts, append=len(scores)))
    return of_row


@dataclass(frozen=True)
class HosmerLemeshow:
    sizes: Floats
    observed: Floats
    expected: Floats
    test: ChiSquareTest


def hosmer_lemeshow(p: Floats, events: Floats, others: Floats, n_groups: int = 10) -> HosmerLemeshow:
    """With fewer than three groups the test has no degrees of freedom."""
    trials = events + others
    group = quantile_groups(p, trials, n_groups, keep_few_apart=False)
    sizes, observed, expected = (np.bincount(group, values) for values in (trials, events, p * trials))
    variance = np.maximum(expected * (1 - expected / sizes), 1e-12)
    test = ChiSquareTest(float(((observed - expected) ** 2 / variance).sum()), max(len(sizes) - 2, 0))
    return HosmerLemeshow(sizes, observed, expected, test)
