"""Where the non-zeros of G = Z'WZ lie.

Effects run factor by factor and group by group. G has them in the order of their elimination, their rank, and is
kept as a flat vector holding U, where G = U + U'. For each stage it has the groups' diagonal blocks and then their
coupling to later effects; the dense remainder comes last.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from engine.arrays import Floats, Integers, runs
from engine.errors import InputError
from engine.progress import Progress
from engine.stats.mixed.ordering import Piece, Planner
from engine.stats.mixed.positions import Entries, Positions, Span
from engine.stats.problem import RandomEffects

MOST_BYTES = 4 * 2**30


class TooLarge(InputError):
    def __init__(self, n_effects: int, n_bytes: float) -> None:
        super().__init__(
            f"This model has {n_effects:,} random effects and would need about {n_bytes / 2**30:,.0f} GB of memory; "
            f"the limit is {MOST_BYTES // 2**30} GB. Remove random slopes, starting with the grouping factor that "
            "has the second most levels, or remove that factor."
        )


@dataclass(frozen=True)
class SparseLinks:
    """The later effects that each group meets. Each is an entry, with a vector of `size` values."""

    group: Integers
    places: sparse.csr_array  # shaped as the coupling, and holding each value's place among the entries' values
    totals: sparse.csr_array  # groups x entries
    pair_starts: Integers  # for each entry, its run of pairs with the entries of the same group
    pair_entry: Integers
    pair_position: Integers  # of each pair, in the flat vector


@dataclass
class Stage:
    span: Span  # in ranks
    diagonal: slice
    coupling: slice
    links: SparseLinks | None = None  # None where the coupling is dense


class Layout:
    """`factors` come in elimination order. Each has `width` copies of its effects, one for each linear predictor."""

    def __init__(self, factors: Sequence[RandomEffects], n_chained: int, width: int, progress: Progress) -> None:
        sizes = [width * factor.z.shape[1] for factor in factors]
        edges = np.cumsum([0, *sizes]).tolist()
        columns = [slice(start, start + size) for start, size in zip(edges, sizes, strict=False)]
        self.spans = _end_to_end([(factor.n_groups, own) for factor, own in zip(factors, columns, strict=True)])
        self.n_effects, self.n_columns = self.spans[-1].effects.stop, edges[-1]
        self._n_bytes = 0.0
        self._reserve(16.0 * len(factors[0].groups) * self.n_columns * (self.n_columns + 2))

        planner = Planner(factors, sizes, progress)
        plan = planner.plan(n_chained)
        self._pieces = [*plan.stages, *plan.rest]
        ranked = _end_to_end([(len(piece.groups), columns[piece.factor]) for piece in self._pieces])
        self.rest = ranked[len(plan.stages) :]
        self.rest_start = ranked[len(plan.stages) - 1].effects.stop
        self.rest_size = self.n_effects - self.rest_start
        self._reserve(8.0 * 9 * self.rest_size**2 + sum(48 * piece.n_pairs for piece in plan.stages))
        first_ranks = self.by_factor([np.arange(span.effects.start, span.effects.stop, span.size) for span in ranked])
        node_ranks = np.concatenate(first_ranks)
        self.ranks = runs(node_ranks, planner.node_sizes)[1]  # of each effect
        self.order = np.argsort(self.ranks, kind="stable")  # the effect with each rank

        self.n_values = 0
        self._positions = Positions(self.n_effects)
        self.stages: list[Stage] = []
        entries = []
        for piece, span in zip(plan.stages, ranked, strict=False):
            entries.append(self._entries(piece, node_ranks, planner.node_sizes))
            self.stages.append(self._stage(span, entries[-1]))
        self.rest_values = self._allot(self.rest_size**2)
        self._positions.add_remainder(slice(self.rest_start, self.n_effects), self.rest_values.start)
        for stage, met in zip(self.stages, entries, strict=True):
            progress.check()
            stage.links = self._link(stage.span, *met) if met else None
        self.z, self.products = self._maps(factors, first_ranks, width, progress)
        self.z_transposed, self.products_transposed = self.z.T, self.products.T

    def by_factor(self, parts: Sequence[Floats]) -> list[Floats]:
        """Values for the groups of each stage and of each span of the remainder, sorted into the factors."""
        if len(parts) == len(self.spans) and all(piece.factor == k for k, piece in enumerate(self._pieces)):
            return list(parts)
        gathered: dict[int, Floats] = {}
        for piece, part in zip(self._pieces, parts, strict=True):
            shape = (self.spans[piece.factor].n_groups, *part.shape[1:])
            gathered.setdefault(piece.factor, np.empty(shape, part.dtype))[piece.groups] = part
        return [gathered[k] for k in range(len(self.spans))]

    def diagonal_blocks(self, values: Floats, index: int) -> Floats:
        """Each group's own block of G, for one factor."""
        ranks = self.ranks[self.spans[index].effects].reshape(-1, self.spans[index].size)
        upper = values[self._positions.in_block[ranks][:, :, None] + ranks[:, None]]
        return np.asarray(upper + upper.transpose(0, 2, 1))

    def _reserve(self, n_bytes: float) -> None:
        self._n_bytes += n_bytes
        if self._n_bytes > MOST_BYTES:
            raise TooLarge(self.n_effects, self._n_bytes)

    def _allot(self, count: int) -> slice:
        self.n_values += count
        return slice(self.n_values - count, self.n_values)

    def _entries(self, piece: Piece, node_ranks: Integers, node_sizes: Integers) -> Entries | None:
        if piece.meets is None:
            return None
        places, nodes = piece.meets
        keys = runs(places * self.n_effects + node_ranks[nodes], node_sizes[nodes])[1]
        return np.divmod(np.sort(keys), self.n_effects)

    def _stage(self, span: Span, entries: Entries | None) -> Stage:
        n_own, n_later = span.n_groups * span.size, self.n_effects - span.effects.stop
        if entries is None:
            self._reserve(8.0 * 7 * n_own * n_later)
        diagonal = self._allot(n_own * span.size)
        coupling = self._allot(len(entries[0]) * span.size if entries else n_own * n_later)
        self._positions.add_stage(span, diagonal.start, coupling.start, entries)
        return Stage(span, diagonal, coupling)

    def _link(self, span: Span, group: Integers, effect: Integers) -> SparseLinks:
        widths = np.bincount(group, minlength=span.n_groups)
        ends, run = np.concatenate([[0], np.cumsum(widths)]), widths[group]
        totals = sparse.csr_array((np.ones(len(group)), np.arange(len(group)), ends), shape=(span.n_groups, len(group)))
        starts = np.concatenate([[0], np.cumsum(run)]).astype(np.int32)
        partner = np.arange(starts[-1], dtype=np.int32) + np.repeat((ends[group] - starts[:-1]).astype(np.int32), run)
        small = effect.astype(np.int32)
        own, other = np.repeat(small, run), small[partner]
        position = self._positions.of(np.minimum(own, other), np.maximum(own, other))
        rows = (group[:, None] * span.size + np.arange(span.size)).ravel()
        cells = rows, np.repeat(effect - span.effects.stop, span.size)
        shape = (span.n_groups * span.size, self.n_effects - span.effects.stop)
        places = sparse.csr_array((np.arange(len(rows)), cells), shape=shape)
        return SparseLinks(group, places, totals, starts, partner, position)

    def _maps(
        self, factors: Sequence[RandomEffects], first_ranks: Sequence[Integers], width: int, progress: Progress
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Z, and the map M with U = M'w. Its transpose also gives z'Vz in each row, as 2 M V."""
        n_rows = len(factors[0].groups)
        values = np.concatenate([factor.z.T for factor in factors])  # columns x rows
        sizes = np.array([factor.z.shape[1] for factor in factors])
        owner = np.repeat(np.arange(len(factors)), sizes)
        within = np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner]
        firsts = np.array([s.effects.start + f.groups * s.size for f, s in zip(factors, self.spans, strict=True)])
        shifts = within + np.outer(np.arange(width), sizes[owner])  # of each column's effect, by linear predictor
        effects = firsts[owner] + shifts[:, :, None]
        z = _by_rows(np.broadcast_to(values, effects.shape), effects, self.n_effects)

        # A block of G is an affine piece of the flat vector, so one corner and two strides place all of it.
        ranks = [own.astype(np.int32)[factor.groups] for own, factor in zip(first_ranks, factors, strict=True)]
        a, b = np.divmod(np.arange(len(owner) ** 2), len(owner))
        if width == 1:
            a, b = a[a <= b], b[a <= b]
        halved = np.where((a == b) | (width > 1), 0.5, 1.0)  # with several predictors both orders are listed
        products = values[a] * values[b]
        products *= halved[:, None]
        low, high = np.minimum(owner[a], owner[b]), np.maximum(owner[a], owner[b])
        shift_a, shift_b = np.broadcast_arrays(shifts[:, None, a].astype(np.int32), shifts[None, :, b].astype(np.int32))
        swap = (owner[a] > owner[b]) | ((owner[a] == owner[b]) & (shift_a > shift_b))
        down, along = np.where(swap, [shift_b, shift_a], [shift_a, shift_b]).reshape(2, width**2, -1, 1)
        positions = np.empty((width**2, len(a), n_rows), dtype=np.int32)
        for j, k in combinations_with_replacement(range(len(factors)), 2):
            progress.check()
            corner, down_stride, along_stride = self._positions.block(ranks[j], ranks[k])
            own = (low == j) & (high == k)
            positions[:, own] = corner + down[:, own] * down_stride + along[:, own] * along_stride
        return z, _by_rows(np.broadcast_to(products, positions.shape), positions, self.n_values)


def _end_to_end(parts: Sequence[tuple[int, slice]]) -> list[Span]:
    """From numbers of groups, and their columns."""
    spans, start = [], 0
    for n_groups, columns in parts:
        size = columns.stop - columns.start
        spans.append(Span(n_groups, size, slice(start, start + n_groups * size), columns))
        start += n_groups * size
    return spans


def _by_rows(values: Floats, columns: Integers, n_columns: int) -> sparse.csr_array:
    """A sparse matrix with equally many entries in each row, from arrays of sections x entries x rows."""
    data = values.transpose(0, 2, 1).ravel()
    starts = np.arange(0, len(data) + 1, values.shape[1], dtype=np.int32)
    indices = columns.transpose(0, 2, 1).astype(np.int32, order="C").ravel()
    return sparse.csr_array((data, indices, starts), shape=(len(starts) - 1, n_columns))
