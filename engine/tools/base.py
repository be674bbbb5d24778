"""What every tool provides, and how tools show their numbers."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np

from engine.errors import InputError
from engine.results.blocks import Axis, Format, Panel, Plot, Result, Series, Table, make_table
from engine.results.formats import format_cell
from engine.spec import Spec

CURVE_POINTS = 241


class Tool(Spec, frozen=True):
    title: ClassVar[str]

    def run(self) -> Result:
        raise NotImplementedError


def precise(value: float) -> str:
    """Five significant digits, however small the value: a calculator's answer is checked against a textbook's."""
    if not math.isfinite(value) or (value == round(value) and abs(value) < 1e15):
        return format_cell(float(value), "integer")
    digits = 5 if abs(1 - value) > 0.001 else min(15, 3 - math.floor(math.log10(abs(1 - value))))  # never round to 1
    text = f"{value:,.2f}" if 1000 <= abs(value) < 1e15 else f"{value:.{digits}g}"
    return text.replace("-", "−")


def figures(title: str, headings: Iterable[str], rows: Iterable[Iterable[str | float]], **extras: Any) -> Table:
    """A table with labels in its first column and `precise` numbers in the others."""
    formats: dict[str, Format] = {name: "number" if index else "text" for index, name in enumerate(headings)}
    cells = ([cell if isinstance(cell, str) else precise(cell) for cell in row] for row in rows)
    return make_table(title, formats, cells, **extras)


def quantities(title: str, values: Mapping[str, float], **extras: Any) -> Table:
    return figures(title, ("Quantity", "Value"), values.items(), **extras)


def simple_plot(title: str, x: str | Axis, y: str | Axis, *series: Series, caption: str = "", **guides: Any) -> Plot:
    x, y = (Axis(axis) if isinstance(axis, str) else axis for axis in (x, y))
    return Plot(title, x, y, (Panel(series, **guides),), caption=caption)


def require_between(name: str, value: float, lowest: float, highest: float, *, ends: bool = True) -> None:
    if not (lowest <= value <= highest if ends else lowest < value < highest):
        span = "from {} to {}" if ends else "above {} and below {}"
        raise InputError(f"{name} must be {span.format(precise(lowest), precise(highest))}.")


def require_whole(name: str, values: Any, lowest: int) -> None:
    if np.any((np.asarray(values) < lowest) | (values != np.round(values))):
        raise InputError(f"{name} must be whole numbers from {lowest} up.")
