"""Exact tail probabilities from a network, after Mehta and Patel (1983).

Every possible table is a path through the network, and its log-probability is the sum along that path. Paths are
grown from both ends and joined where they meet. Those that agree in node and log-probability are merged, and those
whose fate is already certain are dropped or pooled.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from engine.arrays import Floats, Integers, chunks, runs
from engine.progress import Progress

TIE = 1e-7  # log-probabilities this close are equal, as in R
EDGES_AT_ONCE = 250_000  # bounds the working memory
_BITS = 40  # of a sort key hold the log-probability; the rest hold the node


class TooMuchWork(Exception):
    """The budget is spent."""


@dataclass
class Budget:
    """Counts array elements rather than seconds, so that every machine gives up at the same point."""

    left: float
    progress: Progress

    def spend(self, work: float) -> None:
        self.progress.check()
        self.left -= work
        if self.left < 0:
            raise TooMuchWork


@dataclass(frozen=True)
class Stage:
    """The edges between two ranks of nodes. Each rank is numbered from 0, and the first and last have one node."""

    source: Integers
    target: Integers
    log_p: Floats  # given the source

    def reversed(self) -> "Stage":
        return Stage(self.target, self.source, self.log_p)

    def take(self, edges: slice) -> "Stage":
        return Stage(self.source[edges], self.target[edges], self.log_p[edges])


@dataclass(frozen=True)
class _Paths:
    """Sorted by key, and so by node and then by log-probability."""

    node: Integers
    log_p: Floats
    mass: Floats


def tail_probability(stages: list[Stage], observed: float, budget: Budget) -> float:
    """The total probability of the paths whose log-probability is at most `observed`."""
    threshold = min(observed, 0) + TIE
    sides = stages, [stage.reversed() for stage in reversed(stages)]
    origin = np.zeros(1), np.zeros(1)
    extremes = [list(accumulate(side[:-1], _extremes, initial=origin)) for side in sides]
    paths = [_Paths(np.zeros(1, np.intp), np.zeros(1), np.ones(1))] * 2
    taken = [0, 0]
    while sum(taken) < len(stages):
        fans = [_fan(paths[end], sides[end][taken[end]]) for end in (0, 1)]
        end = int(fans[1].sum() < fans[0].sum())
        budget.spend(fans[end].sum())
        stage = sides[end][taken[end]]
        taken[end] += 1
        if sum(taken) == len(stages):
            blocks = chunks(len(fans[end]), int(EDGES_AT_ONCE / max(fans[end].mean(), 1)))
            pieces = (_grow(paths[end], stage.take(edges), fans[end][edges]) for edges in blocks)
            return _join(pieces, paths[1 - end], threshold)
        grown = _grow(paths[end], stage, fans[end])
        paths[end] = _merge(grown, *extremes[1 - end][len(stages) - taken[end]], threshold)
    raise ValueError("a network needs a stage")


def _extremes(before: tuple[Floats, Floats], stage: Stage) -> tuple[Floats, Floats]:
    """The least and the greatest log-probability with which each node is reached."""
    least, greatest = np.full(stage.target.max() + 1, np.inf), np.full(stage.target.max() + 1, -np.inf)
    np.minimum.at(least, stage.target, before[0][stage.source] + stage.log_p)
    np.maximum.at(greatest, stage.target, before[1][stage.source] + stage.log_p)
    return least, greatest


def _fan(paths: _Paths, stage: Stage) -> Integers:
    """How many paths each edge continues."""
    return np.bincount(paths.node, minlength=stage.source.max() + 1)[stage.source]


def _grow(paths: _Paths, stage: Stage, fan: Integers) -> _Paths:
    first = np.searchsorted(paths.node, np.arange(stage.source.max() + 1))
    edge, path = runs(first[stage.source], fan)
    step = stage.log_p[edge]
    return _Paths(stage.target[edge], paths.log_p[path] + step, paths.mass[path] * np.exp(step))


def _keys(node: Integers, log_p: Floats, threshold: float) -> Integers:
    floor = threshold - 2
    height = np.clip((log_p - floor) / (1 - floor), 0, 1) * (2**_BITS - 1)
    return np.asarray((node.astype(np.int64) << _BITS) + height.astype(np.int64))


def _merge(paths: _Paths, least: Floats, greatest: Floats, threshold: float) -> _Paths:
    """`least` and `greatest` bound what the rest of a path can add at each node."""
    certain = paths.log_p + greatest[paths.node] <= threshold
    pooled = np.bincount(paths.node, paths.mass * certain)
    open_ = np.flatnonzero(~certain & (paths.log_p + least[paths.node] <= threshold))
    pools = np.flatnonzero(pooled)
    node = np.concatenate([pools, paths.node[open_]])
    log_p = np.concatenate([np.full(len(pools), threshold - 1), paths.log_p[open_]])
    keys = _keys(node, log_p, threshold)
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    mass = np.add.reduceat(np.concatenate([pooled[pools], paths.mass[open_]])[order], starts)
    return _Paths(node[order[starts]], log_p[order[starts]], mass)


def _join(pieces: Iterable[_Paths], ranked: _Paths, threshold: float) -> float:
    """Only `ranked` need be sorted."""
    below = np.r_[0.0, ranked.mass]
    # Sums within each node by doubling, since differences of one running sum would lose a tiny p-value.
    shift = 1
    while (same := ranked.node[shift:] == ranked.node[:-shift]).any():
        below[1 + shift :] += below[1:-shift] * same
        shift *= 2
    keys = _keys(ranked.node, ranked.log_p, threshold)
    owner, total = np.r_[-1, ranked.node], 0.0
    for loose in pieces:
        last = np.searchsorted(keys, _keys(loose.node, threshold - loose.log_p, threshold), side="right")
        total += float(np.sum(loose.mass * below[last] * (owner[last] == loose.node)))
    return min(total, 1.0)
