"""The same units measured more than once. Tables are square, and may have empty rows and columns."""

import math

import numpy as np
from scipy import special

from engine.arrays import Booleans, Floats
from engine.progress import Progress
from engine.stats.inference import ChiSquareTest
from engine.stats.intervals import Interval, clopper_pearson, quotient, wald
from engine.stats.tables.association import Smooth
from engine.stats.tables.chi_square import Discrepancy, expected_counts
from engine.stats.tables.exact import ExactTest, simulate
from engine.stats.tables.network import TIE

MOST_LISTED = 65_536  # outcomes of the test of symmetry; beyond this they are sampled
MOST_SHUFFLED_EXACTLY = 12  # measurements


def changed_cells(table: Floats) -> Booleans:
    """The cells off the diagonal where a change was seen, in either direction."""
    return np.asarray((table + table.T > 0) & ~np.eye(len(table), dtype=bool))


def symmetry(table: Floats) -> Discrepancy:
    """The changed cells against their mirror images. X² is McNemar's statistic, or Bowker's for a larger table."""
    cells = changed_cells(table)
    expected = (table + table.T)[cells] / 2
    return Discrepancy(table[cells], expected, expected / 2, int(cells.sum()) // 2)


def exact_mcnemar(one_way: float, other_way: float) -> float:
    fewer, more = sorted((one_way, other_way))
    return min(2 * float(special.betainc(more, fewer + 1, 0.5)), 1.0) if more > fewer + 1 else 1.0


def exact_symmetry(table: Floats, progress: Progress) -> ExactTest:
    """Bowker's statistic against its distribution when each change takes its direction by the toss of a coin."""
    upper = np.triu(changed_cells(table))
    changes = (table + table.T)[upper].astype(np.int64)

    def statistic(one_way: Floats) -> Floats:
        return np.asarray((2 * one_way - changes) ** 2.0 @ (1 / changes))

    observed = float(statistic(table[upper]))
    if np.log(changes + 1).sum() > math.log(MOST_LISTED):
        cells = len(changes)
        return simulate(
            lambda rng, size: statistic(rng.binomial(changes, 0.5, (size, cells))), observed, cells, 1, progress
        )
    splits = np.indices((changes + 1).tolist()).reshape(len(changes), -1).T
    log_p = -special.betaln(splits + 1, changes - splits + 1) - np.log1p(changes) - changes * math.log(2)
    return ExactTest(min(float(np.exp(log_p.sum(1))[statistic(splits) >= observed - TIE].sum()), 1.0))


def paired_difference(table: Floats) -> Interval:
    """The second measurement's share of the last category, less the first's."""
    n, rise, fall = table.sum(), table[0, 1], table[1, 0]
    return wald((rise - fall) / n, (rise + fall - (rise - fall) ** 2 / n) / n**2)


def paired_odds_ratio(table: Floats) -> Interval:
    """Changes to the last category for each change from it, with exact limits."""
    rise, fall = table[0, 1], table[1, 0]
    lower, upper = (quotient(share, 1 - share) for share in clopper_pearson(rise, rise + fall))
    return Interval(quotient(rise, fall), lower=lower, upper=upper)


def kappa(table: Floats, scores: Floats, power: int = 0) -> tuple[Interval, float]:
    """Cohen's kappa and its z. A disagreement costs 1, or the distance between scores to this power."""
    distance = np.abs(scores[:, None] - scores)
    cost = distance**power if power else 1 - np.eye(len(table))
    p = table / table.sum()
    seen = Smooth(float((p * cost).sum()), cost)
    by_chance = Smooth(float(p.sum(1) @ cost @ p.sum(0)), (cost @ p.sum(0))[:, None] + p.sum(1) @ cost)
    estimate = ((by_chance - seen) / by_chance).estimate(table)
    null_variance = ((by_chance - Smooth(by_chance.value, cost)) / by_chance).variance(expected_counts(table))
    return estimate, estimate.estimate / math.sqrt(null_variance) if null_variance > 1e-28 else math.nan


def cochran_q(events: Floats, counts: Floats) -> ChiSquareTest:
    """`events` has a row of 0s and 1s for each unit, and `counts` says how often each row occurs."""
    k, by_unit, by_measure = events.shape[1], events.sum(1), counts @ events
    within = float(counts @ (by_unit * (k - by_unit)))
    between = float(((by_measure - by_measure.mean()) ** 2).sum())
    return ChiSquareTest(k * (k - 1) * between / within if within else 0.0, k - 1)


def exact_cochran_q(events: Floats, counts: Floats, progress: Progress) -> ExactTest:
    """For a handful of units: Q against its distribution when each unit's answers are shuffled."""
    k, by_unit = events.shape[1], np.repeat(events.sum(1), counts.astype(np.intp)).astype(np.intp)
    observed = float(((counts @ events) ** 2).sum())  # Q rises with this
    if k > MOST_SHUFFLED_EXACTLY:
        answers = np.arange(k) < by_unit[:, None]

        def draw(rng: np.random.Generator, size: int) -> Floats:
            return np.asarray((rng.permuted(np.tile(answers, (size, 1, 1)), axis=2).sum(1) ** 2).sum(1))

        return simulate(draw, observed, max(answers.size, 1), 1, progress)
    patterns = np.indices((2,) * k).reshape(k, -1).T
    totals = np.zeros((1, k), np.intp)
    mass: Floats = np.ones(1)
    for successes in by_unit:
        ways = patterns[patterns.sum(1) == successes]
        totals, same = np.unique(np.sort((totals[:, None] + ways).reshape(-1, k)), axis=0, return_inverse=True)
        mass = np.bincount(same.ravel(), np.repeat(mass / len(ways), len(ways)))
    return ExactTest(min(float(mass[(totals**2).sum(1) >= observed].sum()), 1.0))
