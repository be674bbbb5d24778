"""Which random slopes a design supports."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.arrays import Integers
from engine.data.columns import column, kind_of
from engine.design.terms import RandomTerm, Term, contains, term_label

SAMPLED_ROWS = 20_000  # whole groups of about this many rows settle the question, and keep the builder instant
SHARE_OF_GROUPS = 0.1


class Support:
    """For one grouping factor. It remembers its answers."""

    def __init__(self, table: pd.DataFrame, group: Sequence[str], single_trials: bool = True) -> None:
        """`single_trials` is false where a row stands for several observations."""
        self._table, self._group, self._single_trials = table, ":".join(group), single_trials
        self._rows: Integers | slice = slice(None)
        self._known_codes: dict[str, Integers] = {}
        self._obstacles: dict[Term, str] = {}
        if len(table) > SAMPLED_ROWS:
            codes = _codes_of(column(table, group[0]))
            last_group = max(20, int(codes.max()) * SAMPLED_ROWS // len(table))
            self._rows = np.flatnonzero(codes <= last_group)[: 5 * SAMPLED_ROWS]
        self._groups = _combined([self._codes(name) for name in group])

    def _codes(self, name: str) -> Integers:
        if name not in self._known_codes:
            self._known_codes[name] = _codes_of(column(self._table, name).iloc[self._rows])
        return self._known_codes[name]

    def slopes(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        """Every one of `terms` that can be a slope, as can its lower-order terms."""
        blocked = [term for term in terms if self.obstacle(term)]
        return tuple(term for term in terms if not any(term == other or contains(term, other) for other in blocked))

    def obstacle(self, term: Term) -> str:
        """Why this slope cannot be estimated, or nothing if it can."""
        if term not in self._obstacles:
            self._obstacles[term] = self._find_obstacle(term)
        return self._obstacles[term]

    def _find_obstacle(self, term: Term) -> str:
        parts = [self._codes(variable.column) for variable in term]
        cells = _combined([self._groups, *parts])
        complete = cells >= 0
        groups = self._groups[complete]
        n_groups = np.count_nonzero(np.bincount(groups))

        def in_each_group(combinations: Integers) -> Integers:
            return np.bincount(groups[~pd.Index(combinations).duplicated()])

        def in_few_groups(holds: Integers) -> bool:
            return bool(np.count_nonzero(holds) < max(2, SHARE_OF_GROUPS * n_groups))

        n_cells = in_each_group(cells[complete])
        each = [in_each_group(_combined([groups, part[complete]])) for part in parts] if len(term) > 1 else [n_cells]
        for variable, count in zip(term, each, strict=True):
            if in_few_groups(count > 1):
                return f"{variable.column} does not vary within {self._group}."
        if len(term) > 1 and in_few_groups(n_cells >= 2 ** len(term)):
            return f"The levels of {self._group} do not each meet the combinations of {term_label(term)}."
        is_factor = [v.transform == "factor" or kind_of(self._table[v.column]) != "numeric" for v in term]
        # A number takes an intercept and a slope, however many values it has.
        n_effects = np.prod([np.where(factor, count, 2) for count, factor in zip(each, is_factor, strict=True)], axis=0)
        if self._single_trials and in_few_groups(np.bincount(groups) > np.minimum(n_effects, n_cells)):
            return f"Each level of {self._group} has only one observation for each value of {term_label(term)}."
        return ""


def maximal_term(
    table: pd.DataFrame, group: tuple[str, ...], terms: Sequence[Term], single_trials: bool = True
) -> RandomTerm:
    return RandomTerm(group, Support(table, group, single_trials).slopes(terms))


def _codes_of(values: pd.Series) -> Integers:
    return values.array.codes if isinstance(values.array, pd.Categorical) else pd.factorize(values)[0]


def _combined(parts: Sequence[Integers]) -> Integers:
    """Codes of the combinations, in no order, which is quicker; -1 where any part is missing."""
    combined = np.zeros(len(parts[0]), dtype=np.int64)
    for part in parts:
        combined = pd.factorize(combined * (int(part.max(initial=0)) + 2) + part)[0]
    return np.where(np.min(parts, axis=0) < 0, -1, combined)
