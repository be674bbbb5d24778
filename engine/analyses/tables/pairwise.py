"""Follow-up tests between the rows of a table."""

import math
from itertools import combinations

from engine.analyses.tables.base import Basis, wants_exact
from engine.analyses.tables.two_way import TwoWay
from engine.arrays import Floats
from engine.progress import Progress
from engine.results.blocks import Block, Notice, make_table
from engine.stats.multiplicity import adjusted_p
from engine.stats.tables.chi_square import independence, occupied
from engine.stats.tables.exact import SIMULATED, fisher_test, simulated_fisher_test

MOST_COMPARED = 20
DRAWS_FOR_EACH_PART, FEWEST_HITS = 50, 3
HOLM_GUIDE = (
    "Read the Holm p: it allows for the number of comparisons, so that the chance of any false alarm stays at 5%."
)


def partial_test(counts: Floats, basis: Basis, parts: int, progress: Progress) -> tuple[float, int | None, str, float]:
    """X², df, the test that gave p, and p, for one of several parts of a table. They share one budget."""
    progress.check()
    counts = occupied(counts)
    if min(counts.shape) < 2:
        return math.nan, None, "none", math.nan
    fit, effort = independence(counts), 0.5 / parts
    exact = fisher_test(counts, progress.quiet(), effort) if wants_exact(basis, fit.is_sparse) else None
    if exact and 0 < exact.draws < DRAWS_FOR_EACH_PART * parts and exact.p * exact.draws < FEWEST_HITS:
        # With so few draws, no p-value could stay under .05 once it is adjusted.
        effort = min(DRAWS_FOR_EACH_PART * parts * counts.size / SIMULATED, 0.2)
        exact = simulated_fisher_test(counts, progress.quiet(), effort)
    if exact:
        return fit.pearson.statistic, fit.df, "Monte Carlo" if exact.draws else "exact", exact.p
    return fit.pearson.statistic, fit.df, "chi-square", fit.pearson.p


def pairwise_blocks(table: TwoWay, basis: Basis, progress: Progress) -> list[Block]:
    """Between rows; with only two rows, between columns."""
    table = table if len(table.rows) > 2 else table.transposed()
    if len(table.rows) == 2:
        return []
    if len(table.rows) > MOST_COMPARED:
        return [
            Notice(f'Pairs are compared for up to {MOST_COMPARED} values, and "{table.row}" has {len(table.rows)}.')
        ]
    pairs = list(combinations(range(len(table.rows)), 2))
    tests = [partial_test(table.counts[[i, j]], basis, len(pairs), progress) for i, j in pairs]
    holm = adjusted_p([test[-1] for test in tests])
    return [
        make_table(
            "Pairwise comparisons",
            {"Pair": "text", "X²": "statistic", "df": "integer", "Test": "text", "p": "p", "Holm p": "p"},
            (
                (f"{table.rows[i]} vs {table.rows[j]}", *test, adjusted)
                for (i, j), test, adjusted in zip(pairs, tests, holm, strict=True)
            ),
            note=f"Each row tests whether two values of {table.row} differ in {table.column}.",
            guide=HOLM_GUIDE,
        )
    ]
