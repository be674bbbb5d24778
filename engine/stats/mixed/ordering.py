"""The order in which the random effects are eliminated.

Groups that share no row are eliminated together, as one stage. Whatever no stage takes is one dense matrix.
Costs are counted in dense multiplications, of which a remainder of n effects needs n³/3.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.arrays import Booleans, Integers
from engine.progress import Progress
from engine.stats.problem import RandomEffects
from engine.stats.simulation import lies_within

PAIR_COST = 120  # of one pair of sparse entries
SPARSE_OVERHEAD = 2e6  # of setting up a sparse stage
THIN = 0.01  # the share of the later effects that a typical group meets, below which thinning is tried
MOST_PAIRS, LARGEST_REST = 3e7, 7500  # about what the memory allows; thinning gives up once it must pass one


@dataclass(frozen=True)
class Piece:
    """Some of one factor's groups. A node is a group, numbered through all the factors."""

    factor: int
    groups: Integers
    meets: tuple[Integers, Integers] | None = None  # positions in `groups`, and later nodes; None if it meets all
    n_pairs: float = 0  # of the effects that one group meets, summed over the groups


@dataclass(frozen=True)
class Plan:
    stages: list[Piece]
    rest: list[Piece]


def elimination_order(factors: Sequence[RandomEffects]) -> tuple[list[int], int]:
    """The factor with the most effects, those that it is nested in, and the others; and how many come before those."""
    waiting = sorted(range(len(factors)), key=lambda k: -factors[k].n_groups * factors[k].z.shape[1])
    chain = [waiting.pop(0)]
    while outer := [k for k in waiting if lies_within(factors[chain[-1]].groups, factors[k].groups)]:
        chain.append(max(outer, key=lambda k: factors[k].n_groups))
        waiting.remove(chain[-1])
    return chain + waiting, len(chain)


class Planner:
    """`factors` come in elimination order, and have `sizes` effects in each group."""

    def __init__(self, factors: Sequence[RandomEffects], sizes: Sequence[int], progress: Progress) -> None:
        self.factors, self.sizes, self.progress = factors, sizes, progress
        counts = [factor.n_groups for factor in factors]
        self.first_nodes = np.cumsum([0, *counts])
        self.node_sizes = np.repeat(sizes, counts)

    def plan(self, n_chained: int) -> Plan:
        whole = self._whole_factors(n_chained)
        n_rest = self._n_effects(whole.rest)
        met = np.bincount(self.factors[0].groups) * sum(self.sizes[1:])
        if n_rest**3 / 3 > 4 * SPARSE_OVERHEAD and np.median(met) < THIN * n_rest and (thin := self._thinned()).stages:
            return min(whole, thin, key=self._cost)
        return whole

    def _n_effects(self, pieces: Sequence[Piece]) -> int:
        return sum(len(piece.groups) * self.sizes[piece.factor] for piece in pieces)

    def _stage_cost(self, piece: Piece, n_later: int) -> float:
        if piece.meets is None:
            return self._n_effects([piece]) * float(n_later) ** 2
        return PAIR_COST * piece.n_pairs * self.sizes[piece.factor] + SPARSE_OVERHEAD

    def _cost(self, plan: Plan) -> float:
        n_rest = self._n_effects(plan.rest)
        return sum(self._stage_cost(piece, n_rest) for piece in plan.stages) + n_rest**3 / 3

    def _sparse_piece(self, factor: int, groups: Integers, places: Integers, nodes: Integers) -> Piece:
        widths = np.bincount(places, self.node_sizes[nodes])
        return Piece(factor, groups, (places, nodes), float(widths @ widths))

    def _whole_factors(self, n_chained: int) -> Plan:
        """A stage for each factor of the nested chain, sparse or dense, whichever is the less work."""
        stages, rest = list[Piece](), [Piece(k, np.arange(factor.n_groups)) for k, factor in enumerate(self.factors)]
        for k in range(n_chained):
            stages.append(rest.pop(0))
            n_later, n_nodes = self._n_effects(rest), self.first_nodes[-1]
            dense_cost = self._stage_cost(stages[k], n_later) + (k < n_chained - 1) * float(n_later) ** 3
            if dense_cost > SPARSE_OVERHEAD:
                own = self.factors[k].groups * n_nodes
                later = range(k + 1, len(self.factors))
                pairs = np.sort(np.concatenate([own + (self.factors[j].groups + self.first_nodes[j]) for j in later]))
                piece = self._sparse_piece(k, stages[k].groups, *np.divmod(_distinct(pairs), n_nodes))
                if self._stage_cost(piece, n_later) < dense_cost:
                    stages[k] = piece
                    continue
            break  # a dense stage links all that come after it
        return Plan(stages, rest)

    def _thinned(self) -> Plan:
        """Minimum degree in rounds: the rare groups of every factor go first, and the frequent ones remain.

        In a corpus most words and most speakers are rare, and this leaves a tenth of them.
        """
        nodes = np.arange(self.first_nodes[-1])
        owners = np.repeat(np.arange(len(self.factors)), np.diff(self.first_nodes))
        graph, stages = self._graph(), list[Piece]()
        while len(nodes):
            self.progress.check()
            sizes = self.node_sizes[nodes]
            degrees, n_left = graph @ sizes - sizes, float(sizes.sum())
            is_cheap = (PAIR_COST * np.square(degrees, dtype=float) < n_left**2) & (degrees <= 2 * np.median(degrees))
            chosen = _apart(graph, is_cheap, degrees)
            factor = int(np.bincount(owners[nodes], chosen * sizes).argmax())
            chosen &= owners[nodes] == factor
            links = graph[chosen][:, ~chosen]
            places, others = links.tocoo().coords
            groups, nodes_left = nodes[chosen] - self.first_nodes[factor], nodes[~chosen]
            piece = self._sparse_piece(factor, groups, places.astype(np.intp), nodes_left[others])
            saving = (n_left**3 - (n_left - self._n_effects([piece])) ** 3) / 3
            to_come = max(piece.n_pairs, (n_left - LARGEST_REST) * np.median(degrees) ** 2)
            if saving <= self._stage_cost(piece, 0) or sum(stage.n_pairs for stage in stages) + to_come > MOST_PAIRS:
                break
            stages.append(piece)
            graph, nodes = graph[~chosen][:, ~chosen] + links.T @ links, nodes_left
        rest = (Piece(k, nodes[owners[nodes] == k] - self.first_nodes[k]) for k in range(len(self.factors)))
        return Plan(stages, [piece for piece in rest if len(piece.groups)])

    def _graph(self) -> sparse.csr_array:
        """Which nodes share a row."""
        nodes = np.column_stack([factor.groups for factor in self.factors]) + self.first_nodes[:-1]
        starts = np.arange(0, nodes.size + 1, len(self.factors))
        members = sparse.csr_array((np.ones(nodes.size, dtype=bool), nodes.ravel(), starts))
        return sparse.csr_array(members.T @ members)


def _distinct(ordered: Integers) -> Integers:
    """After a sort, several times faster than np.unique."""
    return np.asarray(ordered[np.diff(ordered, prepend=-1) != 0])


def _apart(graph: sparse.csr_array, offered: Booleans, degrees: Integers) -> Booleans:
    """Offered nodes of which no two are neighbours, preferring low degrees. Each node is its own neighbour."""
    ranks = np.empty(len(degrees), dtype=np.int32)
    # Ties fall at random, or a long chain of equal nodes would give up only one in each pass.
    ranks[np.argsort(degrees + np.random.default_rng(0).random(len(degrees)))] = np.arange(len(degrees))
    chosen, free = np.zeros(len(degrees), dtype=bool), offered.copy()
    while free.any():
        lowest = np.minimum.reduceat(np.where(free, ranks, len(ranks))[graph.indices], graph.indptr[:-1])
        chosen |= free & (lowest == ranks)
        free &= ~(graph @ chosen)
    return chosen
