"""The blocks of a result. They hold unrounded numbers and plain text; views and exports do the formatting."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

Format = Literal["text", "integer", "number", "statistic", "ratio", "p", "proportion", "percent", "precise"]
Cell = str | int | float | None

SMALLEST_MM, LARGEST_MM = 40, 300  # of a figure's sides
SMALLEST_POINTS, LARGEST_POINTS = 6, 18  # of its text
Side = Annotated[int, msgspec.Meta(ge=SMALLEST_MM, le=LARGEST_MM)]


class Text(msgspec.Struct, frozen=True, tag=True):
    text: str
    role: Literal["finding", "body", "note", "heading", "code"] = "body"


class Remedy(msgspec.Struct, frozen=True):
    """A button. `options` is JSON that replaces those of the analysis; if tagged as another kind, that is added."""

    label: str
    options: dict[str, Any]


class Notice(msgspec.Struct, frozen=True, tag=True):
    text: str
    severity: Literal["info", "warning", "error"] = "info"
    remedies: tuple[Remedy, ...] = ()

    def __str__(self) -> str:
        return self.text


class Heading(msgspec.Struct, frozen=True):
    name: str
    format: Format = "number"

    @property
    def side(self) -> Literal["left", "right"]:
        return "left" if self.format == "text" else "right"


class Table(msgspec.Struct, frozen=True, tag=True):
    title: str
    headings: tuple[Heading, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: str = ""  # printed under the table, in exports too
    guide: str = ""  # "How to read this"
    row_formats: tuple[Format, ...] = ()  # if given, these replace the formats of the numeric columns
    shading: tuple[tuple[float, ...], ...] = ()  # for each cell, from -1 (red) through 0 (none) to 1 (blue)

    def format_at(self, row: int, column: int) -> Format:
        by_column = self.headings[column].format
        return self.row_formats[row] if self.row_formats and by_column != "text" else by_column

    def column(self, name: str) -> list[Cell]:
        index = [heading.name for heading in self.headings].index(name)
        return [row[index] for row in self.rows]


def make_table(title: str, headings: dict[str, Format], rows: Iterable[Iterable[Any]], **extras: Any) -> Table:
    """A table from rows that may hold NumPy scalars."""
    plain = tuple(tuple(cell.item() if isinstance(cell, np.generic) else cell for cell in row) for row in rows)
    return Table(title, tuple(Heading(*heading) for heading in headings.items()), plain, **extras)


class Axis(msgspec.Struct, frozen=True):
    label: str = ""
    categories: tuple[str, ...] = ()  # drawn at 0, 1, 2, ... unless `positions` says where
    positions: tuple[float, ...] = ()
    limits: tuple[float, float] | None = None
    log: bool = False
    reversed: bool = False
    start: float | None = None  # these two are the user's, and override `limits`
    end: float | None = None


Mark = Literal["points", "crosses", "dots", "line", "dashes", "bars", "area", "tiles", "labels"]


class Series(msgspec.Struct, frozen=True):
    """Marks at (x, y). `lower` and `upper` are a band around a line, and error bars on other marks."""

    mark: Mark
    x: tuple[float, ...]
    y: tuple[float, ...]
    lower: tuple[float, ...] = ()
    upper: tuple[float, ...] = ()
    name: str = ""  # in the legend
    colour: int | None = 0  # index into the palette, which also picks the symbol and dash; None is grey
    horizontal: bool = False  # the intervals run along x
    width: tuple[float, ...] = ()  # of each bar or tile
    height: tuple[float, ...] = ()  # of each tile
    shading: tuple[float, ...] = ()  # of each tile, as in `Table`
    texts: tuple[str, ...] = ()  # the labels, or what hovering over each mark shows
    rows: tuple[int, ...] = ()  # positions in the analysed table; clicking a mark selects its row


def make_series(mark: Mark, x: Any, y: Any, **extras: Any) -> Series:
    """A series from NumPy arrays or any other sequences."""
    for name in ("lower", "upper", "width", "height", "shading", "texts", "rows"):
        if name in extras:
            kind = {"texts": str, "rows": int}.get(name, float)
            extras[name] = tuple(np.asarray(extras[name], dtype=kind).tolist())
    return Series(mark, tuple(np.asarray(x, float).tolist()), tuple(np.asarray(y, float).tolist()), **extras)


class Panel(msgspec.Struct, frozen=True):
    series: tuple[Series, ...]
    title: str = ""
    x_guides: tuple[float, ...] = ()  # faint reference lines
    y_guides: tuple[float, ...] = ()


class Printing(msgspec.Struct, frozen=True):
    """How a figure goes on paper."""

    size_mm: tuple[Side, Side] | None = None  # by default, as its content needs
    points: Annotated[int, msgspec.Meta(ge=SMALLEST_POINTS, le=LARGEST_POINTS)] = 9
    dpi: Literal[300, 600] = 300


class Plot(msgspec.Struct, frozen=True, tag=True):
    """The first two plots of a result open in the two docks; the others are a click away."""

    title: str
    x: Axis
    y: Axis
    panels: tuple[Panel, ...]
    legend: str = ""  # what the series' names are levels of
    caption: str = ""
    heading: str = ""  # the user's own title
    printing: Printing = Printing()


Block = Text | Notice | Table | Plot


class Result(msgspec.Struct, frozen=True):
    title: str
    subtitle: str  # the rows used, those left out, and the method
    blocks: tuple[Block, ...]
    methods: str = ""  # a paragraph for a paper's methods section
    write_up: str = ""  # an APA-style paragraph for its results section

    @property
    def plots(self) -> list[Plot]:
        return [block for block in self.blocks if isinstance(block, Plot)]

    @property
    def notices(self) -> list[Notice]:
        return [block for block in self.blocks if isinstance(block, Notice)]

    @property
    def findings(self) -> list[str]:
        return [block.text for block in self.blocks if isinstance(block, Text) and block.role == "finding"]

    @property
    def tables(self) -> dict[str, Table]:
        return {block.title: block for block in self.blocks if isinstance(block, Table)}

    def table(self, title: str) -> Table:
        return self.tables[title]
