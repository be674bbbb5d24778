"""Counts as typed or pasted text, with or without labels and totals."""

import csv
import re
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.data.cells import tab_separated
from engine.data.readers.totals import TOTAL
from engine.data.typed_table import COLUMN, LARGEST_COUNT, LAYER, NOUNS, ROW, CountTable, check_shape
from engine.errors import InputError

LONGEST_PASTE = 500_000  # characters
SMALLEST_GUESSED_TOTAL = 50  # below this, one unlabelled margin could equal the sums by chance

_COUNT = re.compile(r"([0-9]{1,3}(?:[,'’\s][0-9]{3}){1,6}|[0-9]{1,20})(?:\.0{1,2})?")
_SHARE = re.compile(r"(?<=[0-9]) ?\([0-9.,]+ ?%\)")  # as papers print it after a count
_PERCENT = re.compile(r"\(?(%|per ?cent(age)?)\)?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+−]?[0-9.,\s]*")


def parse_count(text: str) -> float:
    """Nothing is 0."""
    match = _COUNT.fullmatch(text.strip() or "0")
    value = int(re.sub(r"\D", "", match[1])) if match else -1
    if not 0 <= value <= LARGEST_COUNT:
        raise InputError(f'"{text.strip()[:40]}" is not a count. A count is a whole number from 0 to 10¹⁵.')
    return float(value)


@dataclass(frozen=True)
class Pasted:
    counts: Floats
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    remark: str = ""


def parse_table(text: str) -> Pasted:
    if len(text) > LONGEST_PASTE:
        raise InputError("That is too much to paste as a table of counts. Open it as a data file instead.")
    lines = _split([_without_shares(line) for line in text.splitlines() if line.strip()])
    if not lines:
        raise InputError("There is nothing to paste. Copy a table of counts first.")
    first = lines[0]
    has_header = len(lines) > 1 and (
        any(map(_is_label, first[1:]))
        or (not first[0] and len(first) > 1 and all(first[1:]) and all(line[0] for line in lines[1:]))
        or (_is_label(lines[1][0]) and (not first[0] or len(first) < len(lines[1])))
        or (_is_label(first[0]) and not _is_label(lines[1][0]))
    )
    header, body = (first, lines[1:]) if has_header else ([], lines)
    width = len(body[0])
    if any(len(line) != width for line in body) or (header and len(header) not in (width, width - 1)):
        raise InputError("The pasted rows are not all of one length. Separate the cells with tabs or commas.")
    # Row labels may be numbers if the corner is blank, absent or a name before numbers.
    has_labels = width > 1 and any(_is_label(line[0]) for line in body)
    if header and width > 1:
        has_labels |= not header[0] or len(header) < width or not any(map(_is_label, header[1:]))
    if any(map(_PERCENT.fullmatch, [*header, *(line[0] for line in body)])):
        raise InputError("The table has a row or column of percentages. Paste the counts only.")
    check_shape((1, len(body), width - has_labels))
    counts = np.array([[parse_count(cell) for cell in line[has_labels:]] for line in body])
    rows = tuple(line[0] for line in body) if has_labels else ()
    pasted = _without_totals(Pasted(counts, rows, tuple(header[len(header) - counts.shape[1] :]) if header else ()))
    return replace(pasted, remark=f"{pasted.remark} {_doubt(pasted)}".strip())


def _doubt(pasted: Pasted) -> str:
    counts, columns = pasted.counts, pasted.columns
    if not pasted.rows and len(columns) > 2 and len(counts) > 1:
        return (
            f'"{columns[0]}" was read as a column of counts. If it labels the rows, paste again with that cell blank.'
        )
    is_events_of_n = len(columns) == 2 and columns[1].lower() == "n" and columns[0].lower() != "y"
    if is_events_of_n and (counts[:, 1] >= counts[:, 0]).all():
        return f'"{columns[1]}" was read as a category. If it is the total, type the number without the event there.'
    return ""


def _without_shares(line: str) -> str:
    """Where the cells are plain to see, a label such as "Dose 1 (5%)" stays whole."""
    parts = re.split(r"([\t|;])", line)
    bare = [_SHARE.sub("", part) for part in parts]
    return "".join(old if len(parts) > 1 and _is_label(new) else new for old, new in zip(parts, bare, strict=True))


def _is_label(cell: str) -> bool:
    return not _NUMBER.fullmatch(cell)


def _split(lines: list[str]) -> list[list[str]]:
    text = "\n".join(lines)
    if "|" in text and "\t" not in text:  # Markdown
        lines = [line.strip().removeprefix("|").removesuffix("|") for line in lines if line.strip("|-:+ ")]
    delimiter = next((mark for mark in "\t|;" if mark in text), "")
    # Commas separate cells, unless they all group the digits of numbers that spaces separate.
    words = [line.split() for line in lines]
    grouping = all(len(line) > 1 and all(_COUNT.fullmatch(word) for word in line if "," in word) for line in words)
    if delimiter or ("," in text and not grouping):
        try:
            return [[cell.strip() for cell in line] for line in csv.reader(lines, delimiter=delimiter or ",") if line]
        except csv.Error as error:
            raise InputError("The pasted text is not a table of counts.") from error
    aligned = [re.split(r"\s{2,}", line.strip()) for line in lines]
    if all(len(line) > 1 for line in aligned) and len({len(line) for line in aligned[1:]}) <= 1:
        return aligned
    # With single spaces, a row's label is whatever comes before the counts that every row ends with.
    tails = [next((i for i, word in enumerate(line[::-1]) if _is_label(word)), len(line)) for line in words]
    width = min(filter(None, tails), default=0)
    return [
        [" ".join(line[:-width]), *line[-width:]] if 0 < tail < len(line) else line
        for line, tail in zip(words, tails, strict=True)
    ]


def _without_totals(pasted: Pasted) -> Pasted:
    counts = pasted.counts
    margins = [(counts, pasted.rows), (counts.T, pasted.columns)]
    adds_up = [len(lines) > 2 and lines.any() and np.array_equal(lines[:-1].sum(0), lines[-1]) for lines, _ in margins]
    dropped, remarks = [], []
    for axis, (lines, labels), fits in zip((ROW, COLUMN), margins, adds_up, strict=True):
        named = len(labels) > 1 and bool(TOTAL.fullmatch(labels[-1]))
        if labels and labels[-1]:
            guessed = labels[-1].casefold() in ("all", "n", "overall")
        else:
            guessed = all(adds_up) or (lines.shape[1] > 1 and lines[-1].sum() >= SMALLEST_GUESSED_TOTAL)
        dropped.append(named or bool(fits and guessed))
        if dropped[-1]:
            right = np.array_equal(lines[:-1].sum(0), lines[-1])
            doubt = "" if right else ", but it does not match the counts: check them"
            remarks.append(f"The last {NOUNS[axis]} was left out as a total{doubt}.")
    n_rows, n_columns = (size - drop for size, drop in zip(counts.shape, dropped, strict=True))
    return Pasted(counts[:n_rows, :n_columns], pasted.rows[:n_rows], pasted.columns[:n_columns], " ".join(remarks))


def pasted_into(table: CountTable, pasted: Pasted, layer: int, row: int, column: int) -> CountTable:
    """Bare counts go in at the given cell. A labelled table replaces the layer.

    If other layers hold counts, their rows and columns stay, and the pasted ones are matched to them by label.
    """
    if not (pasted.rows or pasted.columns):
        return table.with_counts(layer, row, column, pasted.counts)
    is_alone = not np.delete(table.counts, layer, LAYER).any()
    places = []
    for axis, given, size in zip((ROW, COLUMN), (pasted.rows, pasted.columns), pasted.counts.shape, strict=True):
        while not given and len(table.levels[axis]) < size:
            table = table.added(axis)
        labels = tuple(" ".join(label.split()) for label in given) or table.levels[axis][:size]
        if not all(labels) or len(set(labels)) < size:
            raise InputError(f"Each pasted {NOUNS[axis]} needs a label of its own.")
        levels = list(table.levels)
        levels[axis] = labels if is_alone else tuple(dict.fromkeys([*levels[axis], *labels]))
        counts = np.zeros([len(each) for each in levels])
        if not is_alone:
            counts[:, : table.counts.shape[ROW], : table.counts.shape[COLUMN]] = table.counts
        check_shape(counts.shape)
        table = replace(table, levels=tuple(levels), counts=counts)
        places.append([levels[axis].index(label) for label in labels])
    table.counts[layer] = 0
    table.counts[layer][np.ix_(*places)] = pasted.counts
    return table


def as_pasteable(table: CountTable, layer: int) -> str:
    """One layer with its labels, as a spreadsheet takes it."""
    body = zip(table.levels[ROW], table.counts[layer].tolist(), strict=True)
    return tab_separated([("", *table.levels[COLUMN]), *((label, *map(int, counts)) for label, counts in body)])
