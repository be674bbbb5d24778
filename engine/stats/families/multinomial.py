"""Unordered categories: one log-odds against the first category for each of the others."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats, Integers
from engine.stats.families.base import Family, Point
from engine.stats.families.binomial import Binomial
from engine.stats.links import LINKS


@dataclass(slots=True)
class _CoupledPoint(Point):
    """W has the block n (diag(p) - p p') for each row; `weight` holds it as width x width x rows, flattened."""

    p: Floats = field(kw_only=True)
    expected: Floats = field(kw_only=True)  # n p

    def weigh(self, changes: Floats) -> Floats:
        by_category = changes.reshape(*changes.shape[:-1], *self.p.shape)
        centred = by_category - (self.p * by_category).sum(axis=-2, keepdims=True)
        return np.asarray((self.expected * centred).reshape(changes.shape))

    def tilt(self, variances: Floats) -> Floats:
        h = variances.reshape(len(self.p), *self.p.shape)
        slope_in_p = np.einsum("kkn->kn", h) - np.einsum("kln,ln->kn", h + h.transpose(1, 0, 2), self.p)
        return self.weigh(slope_in_p.ravel())


@dataclass(frozen=True, eq=False)
class Multinomial(Family):
    """`y` is the category's index, and 0 is the baseline."""

    n_categories: int

    name = "multinomial"

    @property
    def link_name(self) -> str:
        return "logit"

    @property
    def width(self) -> int:
        return self.n_categories - 1

    @cached_property
    def _observed(self) -> Floats:
        return np.asarray(self.counts * (self.y == np.arange(1, self.n_categories)[:, None]))

    def _softmax(self, eta: Floats) -> tuple[Floats, Floats]:
        """The probabilities of all but the baseline, and minus the log of the baseline's."""
        top = np.maximum(eta.max(axis=0), 0)
        p = np.exp(eta - top)
        total = p.sum(axis=0) + np.exp(-top)
        p /= total
        return p, top + np.log(total)

    def at(self, eta: Floats, extra: Floats) -> Point:
        if self.width == 1:  # which also allows quadrature
            return Binomial(self.y, self.counts, np.ones(len(self.y)), LINKS["logit"]).at(eta, extra)
        eta = eta.reshape(self.width, -1)
        p, log_total = self._softmax(eta)
        expected = self.counts * p
        weight = expected[:, None] * (np.eye(self.width)[:, :, None] - p)
        log_likelihood = np.einsum("kn,kn->n", self._observed, eta) - self.counts * log_total
        score = (self._observed - expected).ravel()
        return _CoupledPoint(log_likelihood, score, weight.ravel(), lambda: NotImplemented, p=p, expected=expected)

    def start(self, offset: Floats | float) -> tuple[Floats, Floats]:
        totals = np.bincount(self.y, self.counts, self.n_categories) + 0.1
        return np.log(totals[1:] / totals[0]), np.zeros(0)

    def mean(self, eta: Floats, extra: Floats) -> Floats:
        p, log_total = self._softmax(eta.reshape(self.width, -1))
        return np.vstack([np.exp(-log_total), p])

    def latent_variance(self, eta: Floats, extra: Floats, random_variance: float) -> float:
        return np.pi**2 / 3

    def simulate(self, eta: Floats, extra: Floats, rng: np.random.Generator) -> Self:
        at_most = np.cumsum(self.mean(eta, extra)[:-1], axis=0)
        return replace(self, y=(rng.random(at_most.shape[1]) > at_most).sum(axis=0))

    def improvements(self, x: Floats) -> tuple[Floats, Integers]:
        rows, rivals = np.nonzero(self.y[:, None] != np.arange(self.n_categories))
        which = np.eye(self.n_categories)[:, 1:]
        lead = which[self.y[rows]] - which[rivals]
        return (lead[:, :, None] * x[rows, None, :]).reshape(len(rows), -1), rows

    def rarer_outcomes(self) -> float:
        return float(self.counts.sum() - np.bincount(self.y, self.counts).max())
