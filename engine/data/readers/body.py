"""The rows under the names: what is no data is left out, and the rest become named columns."""

import re
from itertools import zip_longest

import numpy as np

from engine.arrays import Booleans
from engine.data.readers.cells import Columns, Grid, Texts, as_texts, equal_to, unique_names
from engine.data.readers.layout import MOST_TITLE_ROWS, Layout, n_filled
from engine.data.readers.numerals import are_numbers, is_word
from engine.data.readers.options import Choice, NoRows, Reading, quoted
from engine.data.readers.totals import settle_totals
from engine.errors import InputError

_NOTE = re.compile(r"(notes?|sources?)\s*[:.]", re.I)
_FOOTNOTE = re.compile(rf"{_NOTE.pattern}|end of |[#*]+ |```", re.I)


def drop_non_data(grid: Grid, layout: Layout, reading: Reading) -> None:
    """Leave out blank rows, repeats of the header, and footers."""
    grid.drop(grid.rows_equal_to([]))
    if n_filled(layout.names) > 1:
        _drop_repeated_heading(grid, layout, reading)
    is_wide = max(len(grid.columns), len(layout.names)) > 1 and n_filled(layout.names) != 1
    if is_wide and not reading.options.keep_footer:
        _drop_footer(grid, layout, reading)


def _drop_repeated_heading(grid: Grid, layout: Layout, reading: Reading) -> None:
    """Tables that were joined end to end each bring their names."""
    names = [name.casefold() for name in layout.heading[0]]
    repeats = _rows_of_names(grid, set(names) - {""})
    for row in np.flatnonzero(repeats).tolist():
        cells = [cell.casefold() for cell in grid.row(row)]
        if all(cell == name for cell, name in zip_longest(cells, names, fillvalue="")):
            continue
        if set(cells) | {""} == set(names) | {""}:
            raise InputError(
                f"{layout.unit} {grid.lines[row]:,} repeats the names in another order. "
                "Save each part as a file of its own, and open the files together."
            )
        repeats[row] = False
    if repeats.any():
        reading.tell(f"The names are repeated in {layout.unit} {grid.lines[repeats][0]:,}; such rows were left out.")
        for under in layout.heading[1:]:
            repeats |= grid.rows_equal_to(under)
        grid.drop(repeats)


def _rows_of_names(grid: Grid, names: set[str]) -> Booleans:
    """The rows that hold nothing but these names, in any letter case; none if the names are ordinary values too."""
    rows, named = np.ones(len(grid), bool), list[Booleans]()
    for cells in sorted(grid.columns, key=lambda cells: len(cells.values) if isinstance(cells, Texts) else 0):
        if isinstance(cells, Texts):
            named.append(np.array([text.casefold() in names for text in cells.values])[cells.codes])
            rows &= named[-1] | equal_to(cells, "")
        else:
            rows &= np.isnan(cells)
        if not rows.any():
            return rows
    are_values = all((found & ~rows).any() for found in named) or rows.sum() > (~rows).sum()
    return rows & (not are_values)


def _drop_footer(grid: Grid, layout: Layout, reading: Reading) -> None:
    end = len(grid)
    while end > max(1, len(grid) - MOST_TITLE_ROWS) and _is_remark(grid, end - 1):
        end -= 1
    for row in range(end, len(grid)):
        cells = grid.row(row)
        at, text = next((at, text) for at, text in enumerate(cells) if text)
        if not is_word(text) or any(layout.names[:at]) or any(grid.row(0)[:at]):
            continue
        above = as_texts(grid.columns[at][:end]).present()
        after_blank, is_alone = _follows_a_gap(grid, row), n_filled(cells) == 1
        if not (is_alone or _NOTE.match(text) or (after_blank and not _continues_numbers(grid, row))):
            continue  # a row of data that lacks its last values
        marked = bool(_FOOTNOTE.match(text))
        is_phrase = is_alone and " " in text and (after_blank or grid.widths[row] == 1 or are_numbers(above))
        is_detail = after_blank and any(grid.row(row - 1)[2:]) and not any(map(str.isdigit, text))
        if text not in above and (marked or is_phrase or is_detail):
            note = f"The footer from {layout.unit} {grid.lines[row]:,} ({quoted(text)}) was left out."
            if marked:
                reading.tell(note)
            else:
                reading.doubt(note, Choice("Keep it as data", {"keep_footer": True}))
            grid.drop(np.arange(len(grid)) >= row)
            return


def _follows_a_gap(grid: Grid, row: int) -> bool:
    """A value may take several lines, and some files have a blank line after every row."""
    lines = grid.lines[max(row - 10, 0) : row + 1].tolist()
    breaks = ["".join(grid.row(earlier)).count("\n") for earlier in range(row + 1 - len(lines), row)]
    *usual, last = np.diff(lines) - breaks
    return bool(last > min(usual, default=1))


def _continues_numbers(grid: Grid, row: int) -> bool:
    """Whether it has a number in its second column, as the rows above it have."""
    return are_numbers(as_texts(grid.columns[1][: row + 1]).present())


def _is_remark(grid: Grid, row: int) -> bool:
    """One cell, or in a wider table a word and a value that is new to its column, as in "Exported by, Ann"."""
    cells = grid.row(row)
    if n_filled(cells) != 2 or len(cells) < 3 or not is_word(cells[0]) or not cells[1]:
        return n_filled(cells) == 1
    return bool(equal_to(grid.columns[1], cells[1]).sum() <= 1)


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
