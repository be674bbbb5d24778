"""The rows under the names: what is no data is left out, and the rest become named columns."""

import re

import numpy as np

from engine.data.readers.cells import Columns, Grid, as_texts, equal_to, unique_names
from engine.data.readers.layout import MOST_TITLE_ROWS, Layout, n_filled
from engine.data.readers.numerals import are_numbers, is_word
from engine.data.readers.options import NoRows, Reading, quoted
from engine.data.readers.totals import settle_totals

_FOOTNOTE = re.compile(r"(notes?|sources?)\s*[:.]|end of |[#*]+ |```", re.I)


def drop_non_data(grid: Grid, layout: Layout, reading: Reading) -> None:
    """Leave out blank rows, repeats of the header, and footers."""
    grid.drop(grid.rows_equal_to([]))
    if n_filled(layout.names) > 1 and (repeats := grid.rows_equal_to(layout.names)).any():
        reading.tell(f"The names are repeated in {layout.unit} {grid.lines[repeats][0]:,}; such rows were left out.")
        grid.drop(repeats)
    if max(len(grid.columns), len(layout.names)) > 1 and n_filled(layout.names) != 1:
        _drop_footer(grid, layout, reading)


def _drop_footer(grid: Grid, layout: Layout, reading: Reading) -> None:
    end = len(grid)
    while end > max(1, len(grid) - MOST_TITLE_ROWS) and n_filled(grid.row(end - 1)) == 1:
        end -= 1
    for row in range(end, len(grid)):
        at, text = next((at, text) for at, text in enumerate(grid.row(row)) if text)
        if not is_word(text):
            continue
        above = as_texts(grid.columns[at][:end]).present()
        apart = grid.lines[row] > grid.lines[row - 1] + 1 or grid.widths[row] == 1
        marked = bool(_FOOTNOTE.match(text))
        leftmost = not any(layout.names[:at]) and not any(grid.row(0)[:at])
        if leftmost and text not in above and (marked or (" " in text and (apart or are_numbers(above)))):
            note = f"The footer from {layout.unit} {grid.lines[row]:,} ({quoted(text)}) was left out."
            (reading.tell if marked else reading.doubt)(note)
            grid.drop(np.arange(len(grid)) >= row)
            return


def named_columns(grid: Grid, layout: Layout, reading: Reading) -> Columns:
    if not len(grid):
        raise NoRows("it has no rows of data under its names.")
    settle_totals(grid, reading, layout.unit)
    count = max(len(layout.names), len(grid.columns))
    names = layout.names + [""] * (count - len(layout.names))
    columns = grid.columns + [np.full(len(grid), np.nan)] * (count - len(grid.columns))
    kept = [(name, cells) for name, cells in zip(names, columns, strict=True) if name or not equal_to(cells, "").all()]
    unique = unique_names(name for name, _ in kept)
    changed = [quoted(new) for new, (old, _) in zip(unique, kept, strict=True) if new != old and "\n" not in old]
    if changed and layout.names:
        many = sum(not name for name, _ in kept) > 1 and reading.options.header_row is None
        (reading.doubt if many else reading.tell)(f"Blank or repeated names became {', '.join(changed[:6])}.")
    return dict(zip(unique, (cells for _, cells in kept), strict=True))
