"""Exact tests that sum the probabilities of all tables no more likely than the observed one.

Each is enumerated while the work stays within a fixed budget, and is otherwise simulated from a fixed seed.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from engine.arrays import Floats, Integers, chunks, runs
from engine.progress import Progress
from engine.stats.tables.hypergeometric import binomial_tails, fisher_tails
from engine.stats.tables.network import EDGES_AT_ONCE, TIE, Budget, Stage, TooMuchWork, tail_probability

ENUMERATED = 8_000_000  # edges and paths
SIMULATED = 2_500_000  # cells
MOST_DRAWS, FEWEST_DRAWS = 100_000, 200
LARGEST_SIMULATED_TOTAL = 10**9 - 1  # NumPy's limit for hypergeometric draws
LARGEST_LOOKUP = 10**6  # beyond this, differences of log-factorials are too coarse to recognise ties
SEED = 1

LogChoose = Callable[[Integers, Integers], Floats]


@dataclass(frozen=True)
class ExactTest:
    p: float
    draws: int = 0  # if simulated

    @property
    def se(self) -> float:
        return math.sqrt(self.p * (1 - self.p) / self.draws) if self.draws else 0.0


def fisher_test(table: Floats, progress: Progress, effort: float = 1) -> ExactTest | None:
    """The Fisher-Freeman-Halton test, or None if the counts are too large. `effort` scales the budget."""
    if table.shape == (2, 2):
        tails = fisher_tails(table)
        return ExactTest(tails.two_sided) if tails else None
    try:
        return ExactTest(_enumerate_tables(_arranged(table), _budget(table, effort, progress)))
    except TooMuchWork:
        pass  # leaving the handler frees the unfinished network
    return simulated_fisher_test(table, progress, effort) if table.sum() <= LARGEST_SIMULATED_TOTAL else None


def simulated_fisher_test(table: Floats, progress: Progress, effort: float) -> ExactTest:
    counts, is_thin = _arranged(table), table.sum() < 3 * table.size
    draw = partial(_shuffled_tables if is_thin else _drawn_tables, counts)
    return simulate(draw, _log_factorials(counts).sum(), table.size, effort, progress)


def _arranged(table: Floats) -> Integers:
    """Turned and sorted so that its network is small."""
    counts = min(table, table.T, key=lambda side: np.log1p(np.sort(side.sum(1))[:-1]).sum()).astype(np.int64)
    counts = counts[np.argsort(counts.sum(1), kind="stable")]
    # The last column is implied, so it should be the largest; the first starts from a single node.
    return counts[:, np.roll(np.argsort(-counts.sum(0), kind="stable"), -1)]


def multinomial_test(counts: Floats, proportions: Floats, progress: Progress) -> ExactTest | None:
    """The exact test of goodness of fit, or None if the counts are too large."""
    n = int(counts.sum())
    if len(counts) == 2:
        return ExactTest(binomial_p(counts[0], n, proportions[0]))
    if n > LARGEST_SIMULATED_TOTAL:
        return None

    def surprise(x: Floats) -> Floats:
        return np.asarray((_log_factorials(x) - x * np.log(proportions)).sum(-1))

    try:
        budget = _budget(counts, 1, progress)
        stages = _multinomial_stages(n, np.sort(proportions), budget)
        return ExactTest(tail_probability(stages, float(special.gammaln(n + 1) - surprise(counts)), budget))
    except TooMuchWork:
        return simulate(
            lambda rng, size: surprise(rng.multinomial(n, proportions, size)),
            float(surprise(counts)),
            len(counts),
            1,
            progress,
        )


def binomial_p(successes: float, trials: float, proportion: float, alternative: str = "two-sided") -> float:
    tails = binomial_tails(successes, trials, proportion)
    return {"two-sided": tails.two_sided, "less": tails.less, "greater": tails.greater}[alternative]


def _budget(counts: Floats, effort: float, progress: Progress) -> Budget:
    return Budget(effort * ENUMERATED / (1 if counts.sum() <= LARGEST_LOOKUP else 5), progress)


def _log_factorials(counts: Floats) -> Floats:
    return np.asarray(special.gammaln(counts + 1.0))


def _log_choose(total: int) -> LogChoose:
    if total > LARGEST_LOOKUP:
        return lambda n, k: -special.betaln(n - k + 1.0, k + 1.0) - np.log1p(n)
    lookup = _log_factorials(np.arange(total + 1))
    return lambda n, k: lookup[n] - lookup[k] - lookup[n - k]


def _enumerate_tables(counts: Integers, budget: Budget) -> float:
    """A node is what the rows have left, sorted; an edge fills one column, a hypergeometric cell at a time."""
    margins, choose = counts.sum(1), _log_choose(int(counts.sum()))
    shape = tuple((margins[:-1] + 1).tolist())  # the last row is implied
    if math.prod(shape) >= 2**62 or len(shape) > 30:
        raise TooMuchWork
    nodes, stages = margins[None, :], []
    totals = counts.sum(0)[:-1].tolist()
    for number, total in enumerate(totals, 1):
        # A rough count spares the work of a stage that could not be finished. Each edge from a single node
        # leads to a new remainder, which must be sorted.
        cost = 1.2 * len(nodes) if len(nodes) > 1 else 1 + len(shape)
        ways = _ways(nodes[len(nodes) // 2], total)
        if cost * ways > budget.left:
            raise TooMuchWork
        blocks = chunks(len(nodes), int(EDGES_AT_ONCE / max(ways, 1)))
        parts = (_columns(nodes, block, total, shape, choose, budget) for block in blocks)
        source, key, log_p = map(np.concatenate, zip(*parts, strict=True))
        if number == len(totals):
            target = np.zeros(len(source), np.intp)
        else:
            target, distinct = pd.factorize(key)
            budget.spend(len(distinct) * len(shape))
            left = np.column_stack(np.unravel_index(distinct, shape))
            left = np.sort(np.column_stack([left, nodes[0].sum() - total - left.sum(1)]), axis=1)
            _, first, same = np.unique(np.ravel_multi_index(tuple(left.T[:-1]), shape), True, True)
            nodes, target = left[first], same[target]
        stages.append(Stage(source, target, log_p))
    in_row = counts[:, ::-1].cumsum(1)[:, ::-1]
    in_column, pool = counts[::-1].cumsum(0)[::-1], in_row[::-1].cumsum(0)[::-1]
    cells = choose(in_column, counts) + choose(pool - in_column, in_row - counts) - choose(pool, in_row)
    return tail_probability(stages, float(cells[:-1, :-1].sum()), budget)


def _ways(node: Integers, total: int) -> float:
    """In how many ways a column of this total can be taken from the node; 0 if even counting them is too much."""
    reach = min(total, int(node[:-1].sum()))
    if reach > LARGEST_LOOKUP:
        return 0
    ways = np.r_[1.0, np.zeros(reach)]  # by how much the rows so far have given
    for has in node[:-1].tolist():
        ways = ways.cumsum()
        ways[has + 1 :] -= ways[: -has - 1].copy()
    return float(ways[max(total - int(node[-1]), 0) :].sum())


def _columns(
    nodes: Integers, block: slice, total: int, shape: tuple[int, ...], choose: LogChoose, budget: Budget
) -> tuple[Integers, Integers, Floats]:
    """Every way to take a column from a node of the block: that node, the key of what is left, and its log p."""
    nodes = nodes[block]
    pools = nodes[:, ::-1].cumsum(1)[:, ::-1]
    source = np.arange(len(nodes))
    wanted, key, log_p = np.full(len(nodes), total), np.zeros(len(nodes), np.int64), np.zeros(len(nodes))
    for row, radix in enumerate(shape):
        has, pool = nodes[source, row], pools[source, row]
        least = np.maximum(wanted - (pool - has), 0)
        options = np.minimum(has, wanted) - least + 1
        budget.spend(2000 + options.sum(dtype=float) * 0.7)
        parent, x = runs(least, options)
        left, others, wanted = has[parent] - x, (pool - wanted)[parent], wanted[parent]
        log_p = (log_p - choose(pool, has))[parent] + choose(wanted, x) + choose(others, left)
        source, key, wanted = source[parent], key[parent] * radix + left, wanted - x
    return source + block.start, key, log_p


def _multinomial_stages(n: int, proportions: Floats, budget: Budget) -> list[Stage]:
    """A node is the number of observations left; an edge gives a binomial share of them to one category."""
    budget.spend(n + (len(proportions) - 2) * (2000 + 0.35 * (n + 1) * (n + 2)))
    choose, stages = _log_choose(n), list[Stage]()
    shares = (proportions / proportions[::-1].cumsum()[::-1])[:-1]
    for number, share in enumerate(shares, 1):
        nodes = np.arange(n + 1) if stages else np.array([n])
        source, x = runs(np.zeros_like(nodes), nodes + 1)
        left = nodes[source] - x
        log_p = choose(nodes[source], x) + x * math.log(share) + left * math.log1p(-share)
        stages.append(Stage(source, left * (number < len(shares)), log_p))
    return stages


def simulate(
    draw: Callable[[np.random.Generator, int], Floats], observed: float, cells: int, effort: float, progress: Progress
) -> ExactTest:
    """`draw` gives the statistic of tables drawn under the null hypothesis. Larger is more extreme."""
    draws = int(np.clip(effort * SIMULATED / cells // 100 * 100, FEWEST_DRAWS, MOST_DRAWS))
    rng, hits = np.random.default_rng(SEED), 0
    for done in range(0, draws, 10_000):
        progress.report("Simulating the exact test", done / draws)
        hits += int((draw(rng, min(10_000, draws - done)) >= observed - TIE - 1e-15 * abs(observed)).sum())
    return ExactTest((hits + 1) / (draws + 1), draws)


def _drawn_tables(counts: Integers, rng: np.random.Generator, size: int) -> Floats:
    left = np.repeat(counts.sum(1)[:, None], size, axis=1)
    surprise = np.zeros(size)
    largest = int(min(counts.sum(0).max(), counts.sum(1).max()))
    log_factorials: Callable[[Integers], Floats]
    log_factorials = _log_factorials(np.arange(largest + 1)).take if largest < size else _log_factorials
    for total in counts.sum(0)[:-1]:
        wanted, pool, column = np.full(size, total), left.sum(0), np.empty_like(left)
        for row, has in enumerate(left[:-1]):
            pool -= has
            column[row] = rng.hypergeometric(has, pool, wanted)
            wanted -= column[row]
        column[-1] = wanted
        left -= column
        surprise += log_factorials(column).sum(0)
    return np.asarray(surprise + log_factorials(left).sum(0))


def _shuffled_tables(counts: Integers, rng: np.random.Generator, size: int) -> Floats:
    """Faster where there are hardly more observations than cells."""
    rows, columns = (np.repeat(np.arange(len(margin)), margin) for margin in (counts.sum(1), counts.sum(0)))
    cells = rng.permuted(np.tile(columns, (size, 1)), axis=1) + rows * counts.shape[1]
    tables = np.bincount((cells + counts.size * np.arange(size)[:, None]).ravel(), minlength=size * counts.size)
    return np.asarray(_log_factorials(np.arange(len(rows) + 1))[tables].reshape(size, -1).sum(1))
