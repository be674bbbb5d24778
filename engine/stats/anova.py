"""Analysis of variance of cell means, with factors within and between units (subjects, or items)."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from engine.arrays import Floats, Integers

SCALES = {"raw": "ANOVA", "arcsine": "Arcsine ANOVA"}

Effect = tuple[int, ...]
"""The indices of the factors in a main effect or an interaction."""


@dataclass(frozen=True)
class VarianceRatio:
    statistic: float
    df1: float
    df2: float
    mse: float = math.nan
    epsilon: float = 1.0  # Greenhouse and Geisser's

    @property
    def uncorrected_p(self) -> float:
        return float(special.fdtrc(self.df1, self.df2, self.statistic))

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.epsilon * self.df1, self.epsilon * self.df2, self.statistic))


def min_f(one: VarianceRatio, other: VarianceRatio) -> VarianceRatio:
    """Clark's min F' = F1 F2 / (F1 + F2), on (F1 + F2)² / (F1²/df2 of F2 + F2²/df2 of F1) degrees of freedom."""
    f1, f2, epsilon = one.statistic, other.statistic, min(one.epsilon, other.epsilon)
    if f1 + f2 == 0:
        return VarianceRatio(0.0, one.df1, min(one.df2, other.df2), epsilon=epsilon)
    df2 = (f1 + f2) ** 2 / (f1**2 / other.df2 + f2**2 / one.df2)
    return VarianceRatio(f1 * f2 / (f1 + f2), one.df1, df2, epsilon=epsilon)


def arcsine(successes: Floats, trials: Floats, corrected: bool = False) -> Floats:
    """asin(sqrt(p)). Bartlett's correction for small samples takes 0 as 1/4n, and 1 as 1 - 1/4n."""
    p = successes / trials
    return np.asarray(np.arcsin(np.sqrt(np.clip(p, 0.25 / trials, 1 - 0.25 / trials) if corrected else p)))


def empirical_logit(successes: Floats, trials: Floats) -> Floats:
    return np.asarray(np.log((successes + 0.5) / (trials - successes + 0.5)))


def empirical_logit_variance(successes: Floats, trials: Floats) -> Floats:
    return np.asarray(1 / (successes + 0.5) + 1 / (trials - successes + 0.5))


def cell_index(codes: Sequence[Integers], sizes: Sequence[int], n_rows: int) -> Integers:
    """The combination of levels in each row. The last factor varies fastest."""
    return np.asarray(np.ravel_multi_index(tuple(codes), tuple(sizes))) if sizes else np.zeros(n_rows, dtype=np.intp)


def _contrasts(factors: Iterable[int], sizes: Sequence[int], effect: Effect) -> Floats:
    """Orthonormal rows over the cells of `factors`: contrasts of those in `effect`, averaged over the others."""
    bases = ((np.linalg.svd(np.ones((1, sizes[f])))[2], f in effect) for f in factors)
    return reduce(np.kron, (basis[1:] if tested else np.abs(basis[:1]) for basis, tested in bases), np.ones((1, 1)))


class Cells:
    """Rows sorted into units by conditions. It depends on the design alone, so simulated studies share it.

    A factor is within units if it varies in at least half of them. A unit is kept if it has every combination of
    the within factors and only one of the between factors.
    """

    def __init__(self, units: Integers, codes: Sequence[Integers], sizes: Sequence[int]) -> None:
        self.sizes, self.n_units = tuple(sizes), int(units.max()) + 1

        def distinct(values: Integers, size: int) -> Integers:
            return np.bincount(np.unique(units * size + values) // size, minlength=self.n_units)

        def combine(factors: list[int]) -> tuple[Integers, int]:
            own = [sizes[f] for f in factors]
            return cell_index([codes[f] for f in factors], own, len(units)), math.prod(own)

        varies = [np.mean(distinct(values, size) > 1) >= 0.5 for values, size in zip(codes, sizes, strict=True)]
        self.within = [f for f in range(len(sizes)) if varies[f]]
        self.between = [f for f in range(len(sizes)) if not varies[f]]
        (conditions, self.n_conditions), (groups, n_groups) = combine(self.within), combine(self.between)
        self.has_gaps = distinct(conditions, self.n_conditions) < self.n_conditions
        self.changes_group = distinct(groups, n_groups) > 1
        self.kept = ~(self.has_gaps | self.changes_group)
        self._rows = np.flatnonzero(self.kept[units])
        position = (np.cumsum(self.kept) - 1)[units[self._rows]]
        self._cells = position * self.n_conditions + conditions[self._rows]
        self._groups = np.zeros(np.count_nonzero(self.kept), dtype=np.intp)
        self._groups[position] = groups[self._rows]
        self.group_sizes = np.bincount(self._groups, minlength=n_groups)
        self._effects: dict[Effect, tuple[Floats, Floats]] = {}

    @property
    def testable(self) -> bool:
        return bool(self.group_sizes.all() and self.group_sizes.max() > 1)

    def totals(self, values: Floats) -> Floats:
        """Sums over the rows, as kept units x conditions."""
        size = len(self._groups) * self.n_conditions
        return np.bincount(self._cells, values[self._rows], size).reshape(-1, self.n_conditions)

    def test(self, table: Floats, effect: Effect) -> VarianceRatio:
        """Type III, against the effect's own error stratum. F is NaN where that stratum has no variance."""
        if effect not in self._effects:
            self._effects[effect] = (
                _contrasts(self.within, self.sizes, effect),
                _contrasts(self.between, self.sizes, effect),
            )
        within, between = self._effects[effect]
        scores, n = table @ within.T, self.group_sizes
        means = np.zeros((len(n), len(within)))
        np.add.at(means, self._groups, scores / n[self._groups, None])
        residuals = scores - means[self._groups]
        error, estimate = residuals.T @ residuals, between @ means
        squares = float(np.sum(estimate * np.linalg.solve((between / n) @ between.T, estimate)))
        df1, df2 = estimate.size, len(within) * (len(scores) - len(n))
        total = float(np.trace(error))
        if total <= 1e-24 * table.size:
            return VarianceRatio(math.nan, df1, df2, 0.0)
        epsilon = total**2 / (len(within) * float(np.sum(error**2))) if len(within) > 1 else 1.0
        return VarianceRatio(squares / df1 / (total / df2), df1, df2, total / df2, epsilon)


def proportion_tests(
    units: Sequence[Cells], successes: Floats, trials: Floats, effect: Effect, scale: str, corrected: bool = False
) -> list[VarianceRatio]:
    """F for each kind of unit and then, if there are two, min F'. `scale` is "raw" or "arcsine"."""
    totals = [(cells, cells.totals(successes), cells.totals(trials)) for cells in units]
    tests = [cells.test(k / n if scale == "raw" else arcsine(k, n, corrected), effect) for cells, k, n in totals]
    return [*tests, min_f(*tests)] if len(tests) == 2 else tests
