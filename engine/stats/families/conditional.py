"""Conditional logistic regression: the outcomes of each matched set, given its number of events.

The likelihood of a set is the ordinary one divided by P(S = m), where S is its number of events. That probability is
a Fourier sum of the generating function G(z) = prod (q + p z)^n over the roots of unity. It costs the same for any
m:n design, and a row's count is only an exponent.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from engine.arrays import Floats, Integers, chunks
from engine.errors import InputError
from engine.stats.families.base import Family, Point
from engine.stats.families.binomial import Binomial
from engine.stats.links import LINKS

MOST_NODES = 40  # in a set too large for them to be all the roots, the rest add under 1e-16
CELLS_AT_ONCE = 100_000
MOST_PAIRS = 250_000  # of a case and a control; a larger set is checked for separation through its own intercept


@dataclass(slots=True)
class MatchedPoint(Point):
    """W is the conditional covariance of the outcomes, which couples the rows of a set. `weight` is not used."""

    family: "Conditional" = field(kw_only=True)
    p: Floats = field(kw_only=True)
    roots: Floats = field(kw_only=True)  # nodes x sets
    shares: Floats = field(kw_only=True)  # of P(S = m), likewise

    def _cumulants(self, x: Floats) -> Iterator[tuple[Floats, Floats, Floats, Floats, Floats]]:
        """For some nodes at a time: the shares, each row's first three cumulants, and the first of x'y in each set.

        First cumulants are taken about the conditional mean.
        """
        family = self.family
        for nodes in _node_blocks(len(self.roots), x.size):
            tilted = _tilted(self.p, self.roots[nodes][:, family.sets])
            second = family.sizes * tilted * (1 - tilted)
            first = family.sizes * tilted - (family.successes - self.score)
            yield self.shares[nodes], first, second, second * (1 - 2 * tilted), family.totals(x.T[:, None] * first)

    def information(self, x: Floats) -> Floats:
        within, between = np.zeros(len(x)), np.zeros((x.shape[1], x.shape[1]))
        for shares, _, second, _, sums in self._cumulants(x):
            within += (shares[:, self.family.sets] * second).real.sum(axis=0)
            between += np.tensordot(sums * shares, sums, ((1, 2), (1, 2))).real
        return np.asarray((x.T * within) @ x + between)

    def trace_slope(self, z: Floats) -> Floats:
        """The derivative in eta of the trace of z' W z."""
        sets, squares, slope = self.family.sets, (z**2).sum(axis=1), np.zeros(len(z))
        for shares, first, second, third, sums in self._cumulants(z):
            spread = self.family.totals(second * squares) + (sums**2).sum(axis=0)
            aligned = (z.T[:, None] * sums[..., sets]).sum(axis=0)
            terms = third * squares + first * spread[:, sets] + 2 * second * aligned
            slope += (shares[:, sets] * terms).real.sum(axis=0)
        return slope


def _node_blocks(n_nodes: int, cells: int) -> list[slice]:
    return chunks(n_nodes, CELLS_AT_ONCE // max(cells, 1))


def _tilted(p: Floats, z: Floats) -> Floats:
    return np.asarray(p * z / (1 - p + p * z))


@dataclass(frozen=True, eq=False)
class Conditional(Family):
    """`y` successes out of `trials`. Every set has both events and non-events."""

    trials: Floats
    sets: Integers

    name = "conditional"

    @property
    def link_name(self) -> str:
        return "logit"

    @cached_property
    def _unconditional(self) -> Binomial:
        return Binomial(self.y, self.counts, self.trials, LINKS["logit"])

    @property
    def sizes(self) -> Floats:
        return self._unconditional.sizes

    @property
    def successes(self) -> Floats:
        return self._unconditional.successes

    @cached_property
    def _sorted(self) -> tuple[Integers, Integers]:
        """The rows in the order of their sets, and where each set starts among them."""
        order = np.argsort(self.sets, kind="stable")
        return order, np.flatnonzero(np.diff(self.sets[order], prepend=-1))

    def totals(self, values: Floats, combine: np.ufunc = np.add) -> Floats:
        """For each set, along the last axis."""
        order, starts = self._sorted
        return np.asarray(combine.reduceat(values[..., order], starts, axis=-1))

    def within_sets(self, x: Floats) -> Floats:
        """Each row less the first of its set, so that what a set shares is exactly zero."""
        order, starts = self._sorted
        return np.asarray((x.T - x.T[:, order[starts][self.sets]]).T)

    def _balanced(self, eta: Floats, events: Floats) -> Floats:
        """eta with each set shifted until it expects about its own number of events, so that P(S = m) is large."""
        even = special.logit(events / self.totals(self.sizes))
        low, high = even - self.totals(eta, np.maximum), even - self.totals(eta, np.minimum)
        for _ in range(100):
            shift = (low + high) / 2
            p = special.expit(eta + shift[self.sets])
            excess = self.totals(self.sizes * p) - events
            off = np.abs(excess) > 0.1 + 0.1 * np.sqrt(self.totals(self.sizes * p * (1 - p)))
            if not off.any():
                break
            low, high = np.where(off & (excess < 0), shift, low), np.where(off & (excess > 0), shift, high)
        return np.asarray(eta + shift[self.sets])

    def at(self, eta: Floats, extra: Floats) -> Point:
        events, sizes = self.totals(self.successes), self.totals(self.sizes)
        eta = self._balanced(eta, events)
        p = special.expit(eta)
        n_nodes = min(math.ceil(sizes.max() / 2), MOST_NODES)
        # An odd period keeps z from -1, where G may vanish. Past ten SDs from its mean, S has no mass to wrap round.
        sd = np.sqrt(self.totals(self.sizes * p * (1 - p)))
        period = 2 * np.maximum(n_nodes, np.where(sizes > 2 * n_nodes, np.ceil(5 * sd) + 13, 0)) + 1
        angles = 2j * np.pi * np.arange(n_nodes + 1)[:, None] / period
        blocks, turns = _node_blocks(len(angles), len(p)), special.expm1(angles)
        logs = [self.totals(self.sizes * special.log1p(p * turns[nodes][:, self.sets])) for nodes in blocks]
        terms = np.exp(np.vstack(logs) - angles * events) / period
        terms[1:] *= 2  # for their conjugates
        probability = terms.real.sum(axis=0)
        roots, shares = np.exp(angles), terms / probability
        mean = sum((shares[k][:, self.sets] * _tilted(p, roots[k][:, self.sets])).real.sum(axis=0) for k in blocks)
        log_likelihood = self._unconditional.at(eta, extra).log_likelihood
        log_likelihood -= (np.log(probability) / sizes)[self.sets] * self.sizes
        score, unused = self.successes - self.sizes * mean, np.zeros(0)
        return MatchedPoint(log_likelihood, score, unused, lambda: unused, family=self, p=p, roots=roots, shares=shares)

    def constant(self) -> float:
        return self._unconditional.constant()

    def start(self, offset: Floats | float) -> tuple[Floats, Floats]:
        return np.zeros(1), np.zeros(0)

    def mean(self, eta: Floats, extra: Floats) -> Floats:
        raise InputError("A model of matched sets estimates odds ratios only, so it gives no probabilities.")

    def simulate(self, eta: Floats, extra: Floats, rng: np.random.Generator) -> Self:
        raise InputError("Outcomes cannot be simulated from a model of matched sets.")

    def improvements(self, x: Floats) -> tuple[Floats, Integers]:
        """No case may fall behind a control of its set."""
        order, _ = self._sorted
        cases, controls = order[self.successes[order] > 0], order[self._unconditional.failures[order] > 0]
        n_cases, n_controls = np.bincount(self.sets[cases]), np.bincount(self.sets[controls])
        large = n_cases * n_controls > MOST_PAIRS
        rivals = np.where(large, 0, n_controls)[self.sets[cases]]
        case = np.repeat(cases, rivals)
        place = np.arange(len(case)) - np.repeat(np.cumsum(rivals) - rivals, rivals)
        control = controls[(np.cumsum(n_controls) - n_controls)[self.sets[case]] + place]
        x = np.hstack([x, self.sets[:, None] == np.flatnonzero(large)])
        up, down = cases[large[self.sets[cases]]], controls[large[self.sets[controls]]]
        return np.vstack([x[case] - x[control], x[up], -x[down]]), np.concatenate([case, up, down])

    def rarer_outcomes(self) -> float:
        return self._unconditional.rarer_outcomes()

    def take(self, rows: Integers) -> Self:
        sets = np.unique(self.sets[rows], return_inverse=True)[1]
        return replace(self, y=self.y[rows], counts=self.counts[rows], trials=self.trials[rows], sets=sets)

    def distinctions(self) -> list[Floats]:
        return [self.y, self.trials, self.sets]
