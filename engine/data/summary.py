"""What forms need to know about a column. It is worked out once, off the GUI thread."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data.columns import Kind, fingerprint, kind_of, level_name, levels_of

MOST_NUMERIC_LEVELS = 100  # a numeric column with more distinct values lists none


@dataclass(frozen=True)
class ColumnSummary:
    kind: Kind
    levels: tuple[str, ...]  # those that occur, in order
    is_count: bool  # numeric, whole and not negative
    fingerprint: str


def summarise(values: pd.Series) -> ColumnSummary:
    kind = kind_of(values)
    if kind != "numeric":
        return ColumnSummary(kind, tuple(levels_of(values)), False, fingerprint(values))
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    numbers = numbers[~np.isnan(numbers)]
    # The head settles most measured columns without a pass over all rows.
    distinct = pd.unique(numbers[:1000])
    if len(distinct) <= MOST_NUMERIC_LEVELS:
        distinct = pd.unique(numbers)
    levels = tuple(map(level_name, np.sort(distinct))) if len(distinct) <= MOST_NUMERIC_LEVELS else ()
    is_count = bool(np.all((numbers >= 0) & (numbers == np.round(numbers))))
    return ColumnSummary(kind, levels, is_count, fingerprint(values))
