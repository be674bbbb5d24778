"""What every tool provides, and how tools show their numbers."""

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
    return format_cell(value, "precise")


def figures(title: str, headings: Iterable[str], rows: Iterable[Iterable[str | float]], **extras: Any) -> Table:
    """A table with labels in its first column and precise numbers in the others."""
    formats: dict[str, Format] = {name: "precise" if index else "text" for index, name in enumerate(headings)}
    return make_table(title, formats, rows, **extras)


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
