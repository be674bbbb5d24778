"""Rows that sum up other rows. Left among the data, they would count everyone twice."""

import re
from itertools import takewhile

import numpy as np

from engine.arrays import Booleans, Floats
from engine.data.readers.cells import Cells, Grid, Texts, as_texts, equal_to
from engine.data.readers.numerals import are_numbers, fitting_marks, is_number, is_word, to_numbers
from engine.data.readers.options import Choice, Reading, quoted
from engine.results.formats import counted

MOST_ROWS, MOST_LABELS = 100_000, 2000  # a longer table has no subtotals, and a column with more values labels none
MOST_SUMMARY_ROWS = 12
LARGEST_CODE = 9  # "none", "partial" and "total" may be coded 1, 2 and 3, which add up by chance
TOTAL = re.compile(
    r"(grand |column |row |sub-?)?"
    r"(totals?|sum|summe|somme|(ins)?gesamt|totaal|totale|итого|σ|合计|合計)( \(.*\))?:?",
    re.IGNORECASE,
)
_MEAN = re.compile(r"(mean|average|mittelwert|moyenne|promedio|gemiddelde):?", re.IGNORECASE)
# These are also names and levels, so they count only under a total or a mean, or if their numbers add up.
_STATISTIC = re.compile(
    r"(all|overall|n|count|%|percent(age)?|m|avg|median|min(imum)?|max(imum)?|sd|se|sem|std?\.? ?dev\w*|variance):?",
    re.IGNORECASE,
)


def settle_totals(grid: Grid, reading: Reading, unit: str) -> None:
    """Rows that are shown to be summaries are left out, and those that only look so are pointed out."""
    if len(grid) < 3 or reading.options.totals == "keep":
        return
    rows, is_shown = _closing_summary(grid)
    if (inner := _totals_of_groups(grid)).any():
        rows, is_shown = inner | (rows & is_shown), True
    if not rows.any():
        return
    first, more = int(rows.argmax()), int(rows.sum()) - 1
    label = " ".join(filter(is_word, grid.row(first)))
    place = f"{unit.capitalize()} {grid.lines[first]:,}" + (f" ({quoted(label)})" if label else "")
    place += f", with {counted(more, f'more {unit}')} like it," if more else ""
    if not is_shown and reading.options.totals != "drop":
        reading.doubt(f"{place} may be a summary, but was kept as data.", Choice("Leave it out", {"totals": "drop"}))
        return
    grid.drop(rows)
    text = f"{place} sums up the others, and was left out."
    if reading.options.totals == "drop":
        reading.tell(text)
    else:
        reading.doubt(text, Choice("Keep it as data", {"totals": "keep"}))


def _totals_of_groups(grid: Grid) -> Booleans:
    """Rows such as "Total" or "men Total" before the last, if each is the sum of its group or of the whole table."""
    rows = np.zeros(len(grid), bool)
    for cells in grid.columns if len(grid) <= MOST_ROWS else ():
        if isinstance(cells, Texts) and len(cells.values) <= MOST_LABELS:
            named = np.array([any(map(TOTAL.fullmatch, (text, text.rpartition(" ")[2]))) for text in cells.values])
            if named.any():
                rows |= named[cells.codes]
    if rows[:-1].any() and (~rows).sum() > rows.sum():
        for numbers in (numbers for cells in grid.columns for numbers in _readings(cells)):
            with np.errstate(all="ignore"):
                running = np.cumsum(np.where(rows, 0, np.nan_to_num(numbers)))
                groups, stated = np.diff(running[rows], prepend=0, append=running[-1]), numbers[rows]
                fits = _near(stated, groups[:-1]) | _near(stated, groups[1:]) | _near(stated, running[-1])
            if fits.all() and stated.max() > np.nanmax(numbers[~rows], initial=LARGEST_CODE):
                return rows
    return np.zeros(len(grid), bool)


def _closing_summary(grid: Grid) -> tuple[Booleans, bool]:
    """Rows such as Total, Mean and SD at the end, and whether their numbers or their place prove them summaries."""
    closing = range(len(grid) - 1, max(1, len(grid) - 1 - MOST_SUMMARY_ROWS), -1)
    for row in reversed(list(takewhile(lambda row: _summary_label(grid, row) is not None, closing))):
        rows, (at, label) = np.arange(len(grid)) >= row, _summary_label(grid, row) or (0, "")
        fitting = [_sums_up(cells[: row + 1], distinctly=not TOTAL.fullmatch(label)) for cells in grid.columns]
        if TOTAL.fullmatch(label) or _MEAN.fullmatch(label):
            return rows, any(fitting) or are_numbers(as_texts(grid.columns[at][:row]).present())
        if any(fitting) and all(fits for fits, text in zip(fitting, grid.row(row), strict=True) if is_number(text)):
            return rows, True
    return np.zeros(len(grid), bool), False


def _summary_label(grid: Grid, row: int) -> tuple[int, str] | None:
    """The column and the word that may mark a summary; a blank does so in a first column that has no other."""
    at, label = next(((at, text) for at, text in enumerate(grid.row(row)) if is_word(text)), (0, ""))
    if label and not any(pattern.fullmatch(label) for pattern in (TOTAL, _MEAN, _STATISTIC)):
        return None
    alike = equal_to(grid.columns[at], label)
    return (at, label) if alike[row] and alike.sum() in (1, alike[-2:].sum()) else None


def _sums_up(cells: Cells, *, distinctly: bool) -> bool:
    """Whether the last cell is the sum or the mean of the others; `distinctly`, without just repeating one of them."""
    with np.errstate(all="ignore"):
        for numbers in _readings(cells):
            last, above = numbers[-1], numbers[:-1][~np.isnan(numbers[:-1])]
            is_telling = last and len(above) and not (distinctly and last in above)
            if is_telling and (_near(last, above.sum()) or _near(last, above.mean())):
                return True
    return False


def _near(stated: Floats, computed: Floats) -> Booleans:
    return np.isclose(stated, computed, rtol=1e-4, atol=0)


def _readings(cells: Cells) -> list[Floats]:
    """The cells as numbers, under each decimal mark that fits. Words are NaN."""
    if not isinstance(cells, Texts):
        return [cells]
    numeric = np.array([is_number(text) for text in cells.values])
    texts = [text if fits else "0" for text, fits in zip(cells.values, numeric, strict=True)]
    return [np.where(numeric, to_numbers(texts, mark), np.nan)[cells.codes] for mark in fitting_marks(texts)]
