"""What forms need to know about a column. It is worked out once, off the GUI thread."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data.columns import Kind, fingerprint, kind_of, level_name, levels_of

MOST_NUMERIC_LEVELS = 100  # a numeric column with more distinct values lists none
MOST_LISTED_LEVELS = 2000  # beyond this a column is free text, and its levels are not edited one by one
_PLAIN_MARKS = str.maketrans("–—−‘’", "---''")
_SLIPS = re.compile(r"(?<!\d)\s|\s(?!\d)|(?<=[^\W\d])\.$")  # "1 12" is not "11 2"


@dataclass(frozen=True)
class ColumnSummary:
    kind: Kind
    levels: tuple[str, ...]  # those that occur, in order
    is_count: bool  # numeric, whole and not negative
    fingerprint: str
    case_variants: tuple[tuple[str, ...], ...] = ()  # sets of levels such as "Yes" and "yes."


def case_variants(levels: Collection[str], most: int = MOST_LISTED_LEVELS) -> tuple[tuple[str, ...], ...]:
    spellings: dict[str, list[str]] = {}
    for level in levels if len(levels) <= most else ():
        spellings.setdefault(_plainly(level), []).append(level)
    return tuple(tuple(variants) for variants in spellings.values() if len(variants) > 1)


def _plainly(level: str) -> str:
    """Without the letter case, spaces, closing full stop, and kind of dash or apostrophe."""
    text = unicodedata.normalize("NFKC", level).casefold().translate(_PLAIN_MARKS)
    return _SLIPS.sub("", text)


def summarise(values: pd.Series) -> ColumnSummary:
    kind = kind_of(values)
    if kind != "numeric":
        found = levels_of(values)
        return ColumnSummary(kind, tuple(found), False, fingerprint(values), case_variants(found))
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    numbers = numbers[~np.isnan(numbers)]
    # The head settles most measured columns without a pass over all rows.
    distinct = pd.unique(numbers[:1000])
    if len(distinct) <= MOST_NUMERIC_LEVELS:
        distinct = pd.unique(numbers)
    levels = tuple(map(level_name, np.sort(distinct))) if len(distinct) <= MOST_NUMERIC_LEVELS else ()
    is_count = bool(np.all((numbers >= 0) & (numbers == np.round(numbers))))
    return ColumnSummary(kind, levels, is_count, fingerprint(values))
