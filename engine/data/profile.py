"""What the variable editor shows of a column."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.columns import as_factor, kind_of, level_name, level_sizes
from engine.data.summary import MOST_LISTED_LEVELS, case_variants
from engine.data.variables import Settings
from engine.results.formats import counted

HISTOGRAM_BINS = 30


@dataclass(frozen=True)
class Profile:
    description: str
    warning: str = ""
    heights: tuple[int, ...] = ()  # of a histogram, for a numeric variable
    span: tuple[float, float] = (0, 0)


def level_counts(values: pd.Series) -> dict[str, int] | None:
    """Of the levels that occur, in order; None if they are too many to list."""
    if _distinct(values) > MOST_LISTED_LEVELS:
        return None
    factor = as_factor(values)
    counts = level_sizes(factor)
    return dict(zip(factor.categories[counts > 0], counts[counts > 0].tolist(), strict=True))


def _distinct(values: pd.Series) -> int:
    return int(values.nunique() if kind_of(values) == "numeric" else np.count_nonzero(level_sizes(as_factor(values))))


def profile(raw: pd.Series, settings: Settings) -> Profile:
    values, unreadable = settings.apply(raw)
    sizes = f"{counted(values.count(), 'value')}, {values.isna().sum():,} missing"
    if kind_of(values) != "numeric":
        return Profile(f"{sizes}; {counted(_distinct(values), 'level')}.")
    warning = (
        f"{counted(unreadable, 'value')} cannot be read as a number and will count as missing. "
        "To keep a level, give it a number as its label."
    )
    numbers = values.to_numpy(dtype=float, na_value=np.nan)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return Profile(f"{sizes}.", warning if unreadable else "")
    low, high = float(numbers.min()), float(numbers.max())
    with np.errstate(over="ignore", invalid="ignore"):
        spread = f", SD {numbers.std(ddof=1):.4g}" if len(numbers) > 1 else ""
        description = f"{sizes}. Mean {numbers.mean():.4g}{spread}, median {np.median(numbers):.4g}."
    return Profile(description, warning if unreadable else "", _heights(numbers, low, high), (low, high))


def _heights(numbers: Floats, low: float, high: float) -> tuple[int, ...]:
    """Whole numbers in a short range get a bar each."""
    is_short = high - low < 2 * HISTOGRAM_BINS and np.array_equal(numbers, np.round(numbers))
    bins = int(high - low) + 1 if is_short else HISTOGRAM_BINS
    shares = (numbers / 2 - low / 2) / ((high / 2 - low / 2) or 1)
    return tuple(np.histogram(shares, bins, (0, 1))[0].tolist())


def landmarks(values: pd.Series) -> list[str]:
    """Round numbers that span a numeric column, with more of them in its tails, where cut-offs usually lie."""
    numbers = values.iloc[:: len(values) // 10_000 + 1].to_numpy(dtype=float, na_value=np.nan)
    numbers = numbers[np.isfinite(numbers)]
    shares = [0, 0.005, 0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99, 0.995, 1]
    found = np.quantile(numbers, shares, method="nearest") if len(numbers) else ()
    return list(dict.fromkeys(level_name(float(f"{number:.2g}")) for number in found))


def with_case_merged(settings: Settings, counts: dict[str, int]) -> Settings:
    """Levels whose labels differ only in letter case all get the most frequent of those labels."""
    labels, sizes = dict(settings.labels), Counter[str]()
    shown = {level: labels.get(level, level) for level in counts if level not in settings.missing}
    for level, label in shown.items():
        sizes[label] += counts[level]
    usual = {one: max(variants, key=sizes.__getitem__) for variants in case_variants(sizes) for one in variants}
    labels |= {level: usual[label] for level, label in shown.items() if label in usual}
    return settings.but(labels=tuple((level, label) for level, label in labels.items() if level != label))
