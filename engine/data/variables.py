"""A variable's name, kind, labels and missing codes. They are laid over the raw column, so they lose nothing."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from engine.arrays import Booleans, Floats
from engine.data.columns import Kind, as_factor, kind_of, level_name, natural_order, numbers_in, regrouped
from engine.data.summary import MOST_LISTED_LEVELS
from engine.spec import Spec

MOST_CODES = 20  # a column with more distinct numbers is a measurement
JUDGED_ROWS = 2000


class Settings(Spec, frozen=True):
    """All levels here are spelled as in the raw column."""

    source: str  # the column's name in the raw table, or in the step that makes it
    made: bool = False  # by a step
    name: str = ""  # empty keeps the source's
    kind: Kind | None = None
    order: tuple[str, ...] = ()  # levels that are not listed come last
    labels: tuple[tuple[str, str], ...] = ()  # levels with the same label are merged
    missing: tuple[str, ...] = ()

    @property
    def shown_name(self) -> str:
        return self.name or self.source

    def kind_for(self, values: pd.Series) -> Kind:
        return self.kind or kind_of(values)

    def in_order(self, levels: Iterable[str]) -> list[str]:
        place = {level: index for index, level in enumerate(self.order)}
        return sorted(levels, key=lambda level: place.get(level, len(place)))

    def numbers_of(self, levels: list[str]) -> Floats:
        """What the levels stand for in a numeric variable: the label if it is a number, or else the level."""
        labels = dict(self.labels)
        labelled = numbers_in([labels.get(level, "") for level in levels])
        return np.where(np.isnan(labelled), numbers_in(levels), labelled)

    def shown_levels(self, levels: list[str], kind: Kind) -> list[str | None]:
        """What each level is called in analyses; None if it is missing."""
        labels, missing = dict(self.labels), self.missing_among(levels)
        shown: list[str | None] = [labels.get(level, level) for level in levels]
        if kind == "numeric":
            shown = [None if np.isnan(number) else level_name(number) for number in self.numbers_of(levels)]
        return [None if gone else name for name, gone in zip(shown, missing, strict=True)]

    def apply(self, values: pd.Series) -> tuple[pd.Series, int]:
        """The column as analyses see it, and how many of its values were dropped for not being numbers."""
        kind = self.kind_for(values)
        if kind == kind_of(values) == "numeric" and np.isnan(numbers_in(dict(self.labels).values())).all():
            return values.mask(values.isin(numbers_in(self.missing))) if self.missing else values, 0
        if kind == kind_of(values) and isinstance(values.dtype, pd.CategoricalDtype) and self._keeps_levels:
            return values, 0
        factor = as_factor(values)
        levels = factor.categories.tolist()
        if kind == "numeric":
            numbers, missing = self.numbers_of(levels), self.missing_among(levels)
            unreadable = np.append(np.isnan(numbers) & ~missing, False)
            numbers = np.append(np.where(missing, np.nan, numbers), np.nan)
            return pd.Series(numbers[factor.codes], values.index), int(unreadable[factor.codes].sum())
        names = dict(zip(levels, self.shown_levels(levels, kind), strict=True))
        order = [names[level] for level in self.in_order(levels)]
        merged = regrouped(factor, list(names.values()), order, ordered=kind == "ordinal")
        return pd.Series(merged, values.index), 0

    def carried_over(self, old: pd.Series, new: pd.Series) -> "Settings":
        """For new data, with whatever the old column's own kind and order settled, and the new one's would not."""
        kind, order = self.kind, self.order
        if kind is None and kind_of(old) != kind_of(new) and old.notna().any():
            if kind_of(old) == "numeric":
                kind = "numeric" if _is_measured(new) else None  # the account says how many words that drops
            elif kind_of(new) != "ordinal" and not (kind_of(new) == "numeric" and _had_stray_words(old)):
                kind = kind_of(old)
        if not order and kind_of(old) != "numeric" and len(levels := as_factor(old).categories) <= MOST_LISTED_LEVELS:
            is_declared = kind_of(old) == "ordinal" or list(levels) != sorted(levels, key=natural_order)
            order = tuple(levels) if is_declared else ()
        return self.but(kind=kind, order=order)

    def missing_among(self, levels: list[str]) -> Booleans:
        """The code 99 also stands for "99.0"."""
        codes = numbers_in(self.missing)
        listed = pd.Index(levels, dtype=object).isin(self.missing)
        return listed if np.isnan(codes).all() else listed | np.isin(numbers_in(levels), codes)

    @property
    def _keeps_levels(self) -> bool:
        return not (self.order or self.labels or self.missing)


def _is_measured(values: pd.Series) -> bool:
    """Whether nearly all values are numbers, no two of which are spellings of one, as 007 and 7 are."""
    texts = values.dropna().iloc[:JUDGED_ROWS].tolist()
    numbers = pd.Series(numbers_in(texts), texts).dropna()
    return len(numbers) >= 0.8 * len(texts) and numbers.nunique() == numbers.index.nunique()


def _had_stray_words(values: pd.Series) -> bool:
    """Whether a measurement was read as categories. Ids with leading zeros are categories, and have no words."""
    levels = as_factor(values).categories
    if len(levels) > MOST_LISTED_LEVELS:
        return not any(level[0] == "0" and level.isdecimal() for level in levels[:JUDGED_ROWS])
    return len(levels) > MOST_CODES and bool(np.isnan(numbers_in(levels)).any())
