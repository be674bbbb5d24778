"""Where the non-zeros of G = Z'WZ lie, and the order in which the grouping factors are eliminated.

The factor with the most effects has a block-diagonal corner of G, and is eliminated group by group. So is any
factor in which all those before it are nested. Whatever remains is one dense matrix.

G is kept as a flat vector holding U, where G = U + U'. For each eliminated factor it has the diagonal blocks and
then their coupling to later effects; the dense remainder comes last.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.arrays import Floats, Integers
from engine.errors import InputError
from engine.progress import Progress
from engine.stats.problem import RandomEffects
from engine.stats.simulation import lies_within

MOST_BYTES = 4 * 2**30
PAIR_COST = 120  # handling one pair of sparse entries takes as long as this many dense multiplications
SPARSE_OVERHEAD = 2e6  # and setting the sparse products up, this many


class TooLarge(InputError):
    def __init__(self, n_effects: int, n_bytes: float) -> None:
        super().__init__(
            f"This model has {n_effects:,} random effects and would need about {n_bytes / 2**30:,.0f} GB of memory; "
            f"the limit is {MOST_BYTES // 2**30} GB. Remove random slopes, starting with the grouping factor that "
            "has the second most levels, or remove that factor."
        )


@dataclass(frozen=True)
class Span:
    """A factor's place among all effects (group by group) and in the joint covariance matrix."""

    n_groups: int
    size: int
    effects: slice
    columns: slice


@dataclass(frozen=True)
class SparseLinks:
    """The later effects that each group meets. Each is an entry, with a vector of `size` values."""

    keys: Integers  # group * all effects + effect, sorted
    group: Integers
    effect: Integers
    pair_starts: Integers  # for each entry, its run of pairs with the entries of the same group
    pair_entry: Integers
    pair_position: Integers  # of each pair, in the flat vector


@dataclass
class Stage:
    span: Span
    diagonal: slice
    coupling: slice
    keys: Integers | None  # None where the coupling is dense
    links: SparseLinks | None = None


def elimination_order(factors: Sequence[RandomEffects]) -> tuple[list[int], int]:
    """The order of the factors, and how many at its start can be eliminated group by group."""
    waiting = sorted(range(len(factors)), key=lambda k: -factors[k].n_groups * factors[k].z.shape[1])
    chain = [waiting.pop(0)]
    while outer := [k for k in waiting if lies_within(factors[chain[-1]].groups, factors[k].groups)]:
        chain.append(max(outer, key=lambda k: factors[k].n_groups))
        waiting.remove(chain[-1])
    return chain + waiting, len(chain)


class Layout:
    """`factors` come in elimination order. Each has `width` copies of its effects, one for each linear predictor."""

    def __init__(self, factors: Sequence[RandomEffects], n_chained: int, width: int, progress: Progress) -> None:
        self.spans: list[Span] = []
        self.n_effects = self.n_columns = 0
        for factor in factors:
            size = width * factor.z.shape[1]
            effects = slice(self.n_effects, self.n_effects + factor.n_groups * size)
            self.spans.append(Span(factor.n_groups, size, effects, slice(self.n_columns, self.n_columns + size)))
            self.n_effects, self.n_columns = effects.stop, self.n_columns + size
        n_rows = len(factors[0].groups)
        self._n_bytes = 0.0
        self._reserve(16.0 * n_rows * self.n_columns * (self.n_columns + 2))

        self.stages: list[Stage] = []
        self.n_values = 0
        for index in range(n_chained):
            self.stages.append(self._plan(factors, index, is_last=index == n_chained - 1))
            if self.stages[-1].keys is None:
                break
        self.rest = self.spans[len(self.stages) :]
        self.rest_start = self.stages[-1].span.effects.stop
        self.rest_size = self.n_effects - self.rest_start
        self._reserve(8.0 * 9 * self.rest_size**2)
        self.rest_values = self._allot(self.rest_size**2)
        for stage in self.stages:
            progress.check()
            if stage.keys is not None:
                stage.links = self._link(stage.span, stage.keys)
        self.z, self.products = self._maps(factors, width, progress)
        self.z_transposed, self.products_transposed = self.z.T, self.products.T

    def _reserve(self, n_bytes: float) -> None:
        self._n_bytes += n_bytes
        if self._n_bytes > MOST_BYTES:
            raise TooLarge(self.n_effects, self._n_bytes)

    def _allot(self, count: int) -> slice:
        self.n_values += count
        return slice(self.n_values - count, self.n_values)

    def _plan(self, factors: Sequence[RandomEffects], index: int, is_last: bool) -> Stage:
        """Store this factor's coupling densely or sparsely, whichever is the less work."""
        span = self.spans[index]
        n_own, n_later = span.n_groups * span.size, self.n_effects - span.effects.stop
        diagonal = self._allot(n_own * span.size)
        dense_cost = (n_own + (0 if is_last else n_later)) * float(n_later) ** 2  # dense ends the chain
        if dense_cost > SPARSE_OVERHEAD:
            later = list(zip(factors[index + 1 :], self.spans[index + 1 :], strict=True))
            met = [_sorted_distinct(factors[index].groups * other.n_groups + other.groups) for other, _ in later]
            widths = sum(
                np.bincount(pairs // other.n_groups, minlength=span.n_groups) * other_span.size
                for pairs, (other, other_span) in zip(met, later, strict=True)
            )
            n_pairs = float(np.square(widths, dtype=float).sum())
            if PAIR_COST * n_pairs * span.size + SPARSE_OVERHEAD < dense_cost:
                self._reserve(48 * n_pairs)
                keys = []
                for pairs, (other, other_span) in zip(met, later, strict=True):
                    group, level = np.divmod(pairs, other.n_groups)
                    first = group * self.n_effects + other_span.effects.start + level * other_span.size
                    keys.append(np.add.outer(first, np.arange(other_span.size)).ravel())
                all_keys = np.sort(np.concatenate(keys))
                return Stage(span, diagonal, self._allot(len(all_keys) * span.size), all_keys)
        self._reserve(8.0 * 7 * n_own * n_later)
        return Stage(span, diagonal, self._allot(n_own * n_later), None)

    def _link(self, span: Span, keys: Integers) -> SparseLinks:
        group, effect = np.divmod(keys, self.n_effects)
        widths = np.bincount(group)
        run = widths[group]
        starts = np.concatenate([[0], np.cumsum(run)]).astype(np.int32)
        shift = ((np.cumsum(widths) - widths)[group] - starts[:-1]).astype(np.int32)
        partner = np.arange(starts[-1], dtype=np.int32) + np.repeat(shift, run)
        small = effect.astype(np.int32)
        own, other = np.repeat(small, run), small[partner]
        position = self.position(np.minimum(own, other), np.maximum(own, other))
        return SparseLinks(keys, group, effect, starts, partner, position)

    def diagonal_blocks(self, values: Floats, index: int) -> Floats:
        """Each group's own block of G, for one factor."""
        span = self.spans[index]
        shape = (span.n_groups, span.size)
        if index < len(self.stages):
            upper = values[self.stages[index].diagonal].reshape(*shape, span.size)
        else:
            own = slice(span.effects.start - self.rest_start, span.effects.stop - self.rest_start)
            rest = values[self.rest_values].reshape(self.rest_size, self.rest_size)
            upper = np.einsum("gigj->gij", rest[own, own].reshape(*shape, *shape))
        return np.asarray(upper + upper.transpose(0, 2, 1))

    def position(self, first: Integers, second: Integers) -> Integers:
        """Where the flat vector holds G[first, second], for first <= second."""
        positions = (first - self.rest_start) * self.rest_size + (second + (self.rest_values.start - self.rest_start))
        for stage in self.stages:
            effects = stage.span.effects
            here = (first >= effects.start) & (first < effects.stop)
            if here.any():
                own, other = first[here].astype(np.intp), second[here].astype(np.intp)
                inside = self._in_diagonal(stage, own, other)
                positions[here] = np.where(other < effects.stop, inside, self._in_coupling(stage, own, other))
        return np.asarray(positions.astype(np.int32, copy=False))

    def _in_diagonal(self, stage: Stage, first: Integers, second: Integers) -> Integers:
        start, size = stage.span.effects.start, stage.span.size
        return np.asarray(stage.diagonal.start + (first - start) * size + (second - start) % size)

    def _in_coupling(self, stage: Stage, first: Integers, second: Integers) -> Integers:
        effects, size = stage.span.effects, stage.span.size
        if stage.keys is None:
            n_later = self.n_effects - effects.stop
            return np.asarray((first - effects.start) * n_later + (second + (stage.coupling.start - effects.stop)))
        group, within = np.divmod(first - effects.start, size)
        return np.asarray(
            stage.coupling.start + np.searchsorted(stage.keys, group * self.n_effects + second) * size + within
        )

    def _maps(
        self, factors: Sequence[RandomEffects], width: int, progress: Progress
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

        progress.check()
        # A block of G is an affine piece of the flat vector, so one corner and two strides place all of it.
        corners = np.zeros((len(factors), len(factors), n_rows), dtype=np.int32)
        strides = np.zeros((len(factors), len(factors), 2), dtype=np.int32)
        for j in range(len(factors)):
            for k in range(j, len(factors)):
                corners[j, k], strides[j, k] = self._block(j, k, firsts[j], firsts[k])
        progress.check()
        a, b = np.divmod(np.arange(len(owner) ** 2), len(owner))
        if width == 1:
            a, b = a[a <= b], b[a <= b]
        halved = np.where((a == b) | (width > 1), 0.5, 1.0)  # with several predictors both orders are listed
        products = values[a] * values[b]
        products *= halved[:, None]
        low, high = np.minimum(owner[a], owner[b]), np.maximum(owner[a], owner[b])
        shift_a, shift_b = np.broadcast_arrays(shifts[:, None, a], shifts[None, :, b])
        swap = (owner[a] > owner[b]) | ((owner[a] == owner[b]) & (shift_a > shift_b))
        steps = np.where(swap, shift_b, shift_a) * strides[low, high, 0]
        steps += np.where(swap, shift_a, shift_b) * strides[low, high, 1]
        positions = corners[low, high] + steps.reshape(width**2, -1, 1).astype(np.int32)
        return z, _by_rows(np.broadcast_to(products, positions.shape), positions, self.n_values)

    def _block(self, j: int, k: int, first: Integers, second: Integers) -> tuple[Integers, tuple[int, int]]:
        """Where each row's block for factors j <= k starts, and how far apart its rows and its columns lie."""
        if j >= len(self.stages):
            return self.position(first, second), (self.rest_size, 1)
        stage = self.stages[j]
        if j == k:
            return self._in_diagonal(stage, first, second), (stage.span.size, 1)
        strides = (self.n_effects - stage.span.effects.stop, 1) if stage.keys is None else (1, stage.span.size)
        return self._in_coupling(stage, first, second), strides


def _sorted_distinct(values: Integers) -> Integers:
    values = np.sort(values)  # several times faster than np.unique
    return np.asarray(values[np.diff(values, prepend=-1) != 0])


def _by_rows(values: Floats, columns: Integers, n_columns: int) -> sparse.csr_array:
    """A sparse matrix with equally many entries in each row, from arrays of sections x entries x rows."""
    data = values.transpose(0, 2, 1).ravel()
    starts = np.arange(0, len(data) + 1, values.shape[1], dtype=np.int32)
    indices = columns.transpose(0, 2, 1).astype(np.int32, order="C").ravel()
    return sparse.csr_array((data, indices, starts), shape=(len(starts) - 1, n_columns))
