"""From a plot's numbers to places along an axis, and the ticks that label it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.results.blocks import Axis, Plot

LARGEST = 1e100  # beyond this a value is as good as infinite
FAR = 20  # lengths of the axis; anything further off is drawn there, since Qt is slow with huge coordinates


def _transformed(values: Any, axis: Axis) -> Floats:
    numbers = np.asarray(values, dtype=float)
    with np.errstate(divide="ignore"):
        numbers = np.log10(np.maximum(numbers, 0)) if axis.log else numbers
    return np.where(np.abs(numbers) > LARGEST, np.copysign(np.inf, numbers), numbers)


@dataclass(frozen=True)
class Scale:
    """One range for all panels. On a log axis, `low` and `high` are logarithms."""

    axis: Axis
    low: float
    high: float

    @classmethod
    def of(cls, plot: Plot, name: str) -> "Scale":
        axis: Axis = getattr(plot, name)
        if axis.categories and not axis.positions and not axis.limits:
            return cls(axis, -0.55, len(axis.categories) - 0.45)
        parts: list[Any] = [axis.positions, *(getattr(panel, f"{name}_guides") for panel in plot.panels)]
        stands_on_zero = False
        for series in (series for panel in plot.panels for series in panel.series):
            centres, carries_values = np.array(getattr(series, name)), series.horizontal == (name == "x")
            size: Any = 0.0
            if series.mark == "tiles":
                size = (series.width if name == "x" else series.height) or 1.0
            elif series.mark == "bars" and not carries_values:
                size = series.width or 0.7
            parts += [centres - np.array(size) / 2, centres + np.array(size) / 2]
            if carries_values:
                parts += [series.lower, series.upper]
                stands_on_zero |= series.mark in ("bars", "area")
        values = _transformed(axis.limits or np.concatenate([*parts, [0.0] * stands_on_zero]), axis)
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        margin = (0.02 if axis.limits else 0.05) * (high - low)
        if margin <= 1e-9 * abs(high):
            margin = 0.5 if axis.log else 0.1 * abs(high) or 0.5
        usual = cls(axis, low if stands_on_zero and low == 0 and not axis.log else low - margin, high + margin)
        return usual.within_chosen_ends()

    def within_chosen_ends(self) -> "Scale":
        """Ends that the user chose for earlier data give way if they leave no range."""
        low, high = (
            usual if chosen is None else float(_transformed(chosen, self.axis))
            for usual, chosen in ((self.low, self.axis.start), (self.high, self.axis.end))
        )
        return Scale(self.axis, low, high) if -LARGEST < low < high < LARGEST else self

    def shares(self, values: Any) -> Floats:
        """From 0 at the axis's start to 1 at its end; NaN where a value is undefined."""
        shares = np.clip((_transformed(values, self.axis) - self.low) / (self.high - self.low), -FAR, FAR)
        return 1 - shares if self.axis.reversed else shares

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """The share and the text of each category, or of up to about `most` round numbers, in order along the axis."""
        values: Any
        if self.axis.categories:
            values, texts = self.axis.positions or range(len(self.axis.categories)), list(self.axis.categories)
        else:
            values = self._ratios(most) if self.axis.log else _round_numbers(self.low, self.high, most)
            texts = _spelled(values, aligned=not self.axis.log)
        pairs = zip(self.shares(values).tolist(), texts, strict=False)
        return sorted((share, text) for share, text in pairs if -1e-9 <= share <= 1 + 1e-9)

    def _ratios(self, most: int) -> list[float]:
        if self.high - self.low <= 0.8:
            return _round_numbers(10**self.low, 10**self.high, most)
        powers = range(math.floor(self.low), math.ceil(self.high) + 1)
        for multiples in ((1, 2, 5), (1, 3), (1,)):
            values = [m * 10.0**p for p in powers for m in multiples if self.low <= p + math.log10(m) <= self.high]
            if len(values) <= most + 1:
                return values
        step = math.ceil(len(values) / most)
        return [value for value in values if round(math.log10(value)) % step == 0]  # so that 1 is among them


def _round_numbers(low: float, high: float, most: int) -> list[float]:
    rough = max(high - low, 1e-300) / most
    steps = (multiple * 10.0 ** math.floor(math.log10(rough)) for multiple in (10, 5, 2, 1))
    for step in steps:
        values = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
        if len(values) >= max(3, most // 2 + 1):
            break
    return values


def _spelled(values: list[float], aligned: bool) -> list[str]:
    texts = [f"{value:,.10g}" if 1e-4 <= abs(value) < 1e7 else f"{value:.6g}" for value in values]
    if aligned and not any("e" in text for text in texts):
        decimals = max((len(text.partition(".")[2]) for text in texts), default=0)
        texts = [f"{value:,.{decimals}f}" for value in values]
    return [text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−") for text in texts]
