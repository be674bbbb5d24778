"""A user's changes to a figure. They are kept beside the analysis, so making them runs nothing again."""

import re
from collections.abc import Iterable

import msgspec
from msgspec.structs import asdict, replace

from engine.results.blocks import Plot, Printing, Result


class AxisEdits(msgspec.Struct, frozen=True):
    label: str
    start: float | None = None
    end: float | None = None


class FigureEdits(msgspec.Struct, frozen=True):
    figure: tuple[str, ...]  # from `_identity`
    x: AxisEdits
    y: AxisEdits
    legend: str
    heading: str = ""
    printing: Printing = Printing()

    def applied_to(self, plot: Plot) -> Plot:
        x, y = replace(plot.x, **asdict(self.x)), replace(plot.y, **asdict(self.y))
        return replace(plot, x=x, y=y, legend=self.legend, heading=self.heading, printing=self.printing)

    def renamed(self, old: str, new: str) -> "FigureEdits":
        """For the same figure once a column has a new name. Labels that the user typed stay as they are."""
        name = re.compile(rf'"[^"]*"|(?<!\w){re.escape(old)}(?!\w)')  # what is quoted is a level
        own = {text: name.sub(lambda found: new if found[0] == old else found[0], text) for text in self.figure}
        x, y = (replace(axis, label=own.get(axis.label, axis.label)) for axis in (self.x, self.y))
        figure = tuple(own[text] for text in self.figure)
        return replace(self, figure=figure, x=x, y=y, legend=own.get(self.legend, self.legend))


def _identity(plot: Plot) -> tuple[str, ...]:
    """A label typed for one event or variable must not pass to another, so the plot's own labels identify it."""
    return plot.title, plot.x.label, plot.y.label, plot.legend


def edits_of(plot: Plot, kept: Iterable[FigureEdits] = ()) -> FigureEdits:
    """Those of `kept` that belong to this plot, or else edits that change nothing."""
    untouched = FigureEdits(_identity(plot), AxisEdits(plot.x.label), AxisEdits(plot.y.label), plot.legend)
    return next((edits for edits in kept if edits.figure == untouched.figure), untouched)


def edited(plot: Plot, kept: Iterable[FigureEdits]) -> Plot:
    return edits_of(plot, kept).applied_to(plot)


def with_edited_figures(result: Result, kept: tuple[FigureEdits, ...]) -> Result:
    blocks = (edited(block, kept) if isinstance(block, Plot) else block for block in result.blocks)
    return replace(result, blocks=tuple(blocks))
