"""Where the table lies among titles, extra header rows, blank rows and footers. Text files and sheets share this."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.readers.cells import Cells, Columns, Grid, Texts, as_texts, clean, equal_to, unique_names
from engine.data.readers.numerals import are_numbers, fitting_marks, is_gap, is_number, is_word, to_numbers
from engine.data.readers.options import Choice, NoRows, Question, Reading, quoted
from engine.errors import InputError
from engine.results.formats import counted

HEAD_ROWS = 300  # the layout is judged from these
MOST_TITLE_ROWS = 40
_TOTAL = re.compile(r"(grand |column )?(totals?|sum|summe|gesamt|totaal|totale|mean|average|合计|合計):?", re.I)
_FOOTNOTE = re.compile(r"(notes?|sources?)\s*[:.]|end of |[#*]+ |```", re.I)

Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: Row  # empty if there is no header
    start: int  # the index of the first row of data
    unit: str  # "line" or "row"


def find_layout(head: Sequence[tuple[int, Sequence[str]]], reading: Reading, unit: str) -> Layout:
    """`head` holds the first rows, each with its number in the file."""
    lines, rows = [line for line, _ in head], [[clean(cell) for cell in row] for _, row in head]
    wanted = reading.options.header_row
    if not any(map(any, rows)):
        raise NoRows("it is empty.")
    if wanted is not None and wanted > lines[-1]:
        raise InputError(f"the names cannot be in {unit} {wanted:,}. Choose one of the first {lines[-1]:,}.")
    header = _header(rows) if not wanted else next(index for index, line in enumerate(lines) if line >= wanted)
    reading.understood |= {"header_row": 0 if wanted == 0 else lines[header], "rows_under_header": 0}
    if above := [row for row in rows[:header] if any(row)]:
        numeric = [row for row in above if _filled(row) > 1 and any(map(is_number, row))]
        if wanted is None and sum(_filled(row) >= _filled(rows[header]) or are_numbers(row) for row in numeric) > 1:
            raise Question(
                f"a second table seems to start in {unit} {lines[header]}. Keep one table in the file, or choose.",
                Choice("Read the second table only", {"header_row": lines[header]}),
            )
        text = f"{counted(len(above), unit)} above the table left out, from {quoted(' '.join(above[0]))}."
        as_wide = max(map(_filled, above)) >= max(_filled(rows[header]) - 1, 2)
        (reading.doubt if as_wide and not wanted and not above[0][0].startswith("#") else reading.tell)(text)
    if wanted == 0:
        return Layout([], header, unit)
    below = rows[header + 1 :]
    if wanted is None and _looks_like_data(rows[header], below):
        raise Question(
            f"{unit} {lines[header]} looks like data rather than the names of columns. Say which it is.",
            Choice("It is data", {"header_row": 0}),
            Choice("It holds the names", {"header_row": lines[header]}),
        )
    extra = reading.options.rows_under_header
    if extra is None:
        extra = _survey_rows(below)
        if extra:
            reading.tell("The question texts under the names were left out.")
        elif below and _describes_columns(rows[header], below[0], below[1:]):
            extra = 1
            reading.doubt(
                f"{unit.capitalize()} {lines[header + 1]} ({quoted(' '.join(below[0]))}) was left out: "
                "it seems to describe the columns.",
                Choice("Keep it as data", {"rows_under_header": 0}),
            )
    reading.understood["rows_under_header"] = extra
    return Layout(rows[header], header + 1 + extra, unit)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _column(rows: list[Row], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def _body(rows: list[Row]) -> list[Row]:
    """Enough rows to judge the columns by; none that may be a footer."""
    return [row for row in rows if _filled(row) > 1][:50] or [row for row in rows if any(row)][:50]


def _header(rows: list[Row]) -> int:
    """The first row that spans the table, unless a later one is plainly the header of what follows it."""
    most = max(map(_filled, rows))
    usual = Counter(map(_filled, filter(any, rows))).most_common(1)[0][0]

    def spans(row: Row) -> bool:
        return 2 * _filled(row) > usual and (_filled(row) > 1 or most == 1 or (len(row) == 2 and not row[0]))

    def is_comment(row: Row) -> bool:
        return bool(row) and row[0].startswith(("# ", "##", "```")) and (_filled(row) != usual or usual == 1)

    fallback = next(index for index, row in enumerate(rows) if any(row))
    first = next((index for index, row in enumerate(rows) if spans(row) and not is_comment(row)), fallback)
    if len(rows[fallback]) == 2 == most and not rows[fallback][0]:  # one column beside its row names
        first = fallback
    if _survey_rows(rows[first + 1 :]):
        return first
    for index in range(first + 1, min(first + MOST_TITLE_ROWS, len(rows) - 1)):
        row = rows[index]
        if row == rows[first]:
            break
        if not spans(row) or any(map(is_number, row)):
            continue
        body = _body(rows[index + 1 :])
        wider = len(set(row) - {""}) > max(len(set(other) - {""}) for other in rows[first:index])
        after_blank = not any(rows[index - 1])
        if (wider or after_blank) and not _recurs(row, body + rows[first:index]):
            heads_numbers = any(is_word(cell) and are_numbers(_column(body, at)) for at, cell in enumerate(row))
            if wider + after_blank + heads_numbers >= 2:
                first = index
    return first


def _recurs(row: Row, others: list[Row]) -> bool:
    return any(cell and cell in _column(others, at) for at, cell in enumerate(row))


def _survey_rows(below: list[Row]) -> int:
    """Qualtrics puts the question and an import id under each name."""
    return next((at + 1 for at, row in enumerate(below[:2]) if any(c.startswith('{"ImportId"') for c in row[:3])), 0)


def _looks_like_data(header: Row, below: list[Row]) -> bool:
    body = _body([row for row in below if row != header])
    if not body or not any(header):
        return False
    columns = [(cell, _column(body, at)) for at, cell in enumerate(header)]
    if any(is_word(cell) and are_numbers(column) for cell, column in columns):
        return False
    if any(not cell and column and all(map(is_word, column)) for cell, column in columns):
        return False  # the corner above the labels of the rows
    numbers = [cell for cell in header if is_number(cell)]
    recurring = [cell in column for cell, column in columns if is_word(cell)]
    if not numbers:
        return bool(recurring) and all(recurring)
    values = [to_numbers([cell], fitting_marks([cell])[0])[0] for cell in numbers]
    series = len(values) > 1 and values == sorted(set(values))  # such as years, doses or the numbers of items
    return all(recurring) or any(recurring) or not series


def _describes_columns(names: Row, row: Row, below: list[Row]) -> bool:
    """Units or long labels: words above numbers, and nothing that the columns hold further down."""
    body = _body(below)
    if len(body) < 2 or _filled(row) == 0 or any(map(is_number, row)) or _recurs(row, body):
        return False
    if not "".join(row).strip("-–—:"):  # no units, or a ruled line
        return True
    numeric = [are_numbers(_column(body, at)) for at in range(len(row))]
    over_numbers = [cell for cell, is_numeric in zip(row, numeric, strict=True) if is_numeric and is_word(cell)]
    over_words = [cell for cell, is_numeric in zip(row, numeric, strict=True) if not is_numeric and not is_gap(cell)]
    restates = any(
        cell and cell.replace(" ", "") == name.replace(" ", "") for cell, name in zip(row, names, strict=False)
    )
    return bool(over_numbers) and (restates or not over_words or over_numbers[0][0] in "([")


def drop_non_data(grid: Grid, layout: Layout, reading: Reading) -> None:
    """Leave out blank rows, repeats of the header, and footers."""
    grid.drop(grid.rows_equal_to([]))
    if _filled(layout.names) > 1 and (repeats := grid.rows_equal_to(layout.names)).any():
        reading.tell(f"The names are repeated in {layout.unit} {grid.lines[repeats][0]:,}; such rows were left out.")
        grid.drop(repeats)
    if max(len(grid.columns), len(layout.names)) > 1 and _filled(layout.names) != 1:
        _drop_footer(grid, layout, reading)


def _drop_footer(grid: Grid, layout: Layout, reading: Reading) -> None:
    end = len(grid)
    while end > max(1, len(grid) - MOST_TITLE_ROWS) and _filled(grid.row(end - 1)) == 1:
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
    _settle_totals(grid, layout, reading)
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


def _settle_totals(grid: Grid, layout: Layout, reading: Reading) -> None:
    """A last row called Total is left out if its numbers add up, and pointed out if they do not."""
    last, wanted = grid.row(len(grid) - 1), reading.options.totals
    at, label = next(((at, text) for at, text in enumerate(last) if is_word(text)), (0, ""))
    if len(grid) < 3 or wanted == "keep" or not _TOTAL.fullmatch(label) or equal_to(grid.columns[at], label).sum() > 1:
        return
    place = f"{layout.unit.capitalize()} {grid.lines[-1]:,} ({quoted(label)})"
    if wanted == "drop" or any(map(_adds_up, grid.columns)) or are_numbers(as_texts(grid.columns[at][:-1]).present()):
        grid.drop(np.arange(len(grid)) == len(grid) - 1)
        text = f"{place} sums up the others, and was left out."
        reading.tell(text) if wanted == "drop" else reading.doubt(text, Choice("Keep it as data", {"totals": "keep"}))
    else:
        reading.doubt(f"{place} may be a summary, but was kept as data.", Choice("Leave it out", {"totals": "drop"}))


def _adds_up(cells: Cells) -> bool:
    if isinstance(cells, Texts):
        texts, codes = [text if is_number(text) else "0" for text in cells.values], cells.codes
        readings = [np.array(to_numbers(texts, mark))[codes] for mark in fitting_marks(texts)]
    else:
        readings = [cells]
    with np.errstate(all="ignore"):
        return any(n[-1] != 0 and np.isclose(np.nansum(n[:-1]), n[-1], rtol=1e-4, atol=0) for n in readings)
