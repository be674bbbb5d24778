"""Delimited text, from a file or the clipboard."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import chardet
import numpy as np

from engine.data.readers import experiments
from engine.data.readers.body import drop_non_data, named_columns
from engine.data.readers.cells import Columns, Grid, as_texts, equal_to
from engine.data.readers.large import read_large
from engine.data.readers.layout import HEAD_ROWS, Layout, find_layout
from engine.data.readers.limits import check_shape
from engine.data.readers.numerals import NUMBER, is_gap
from engine.data.readers.options import NO_SEPARATOR, Choice, Question, Reading
from engine.errors import InputError
from engine.results.formats import counted

SEPARATORS = ("\t", ";", "|", ",")  # where two fit equally, the one that is rarer inside values wins
# Any other code page would be taken for some short Western files: Cyrillic for "allá", and Korean for "enää".
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
LARGE_BYTES = 200_000  # from here on, pandas' reader is worth its set-up
SAMPLE_BYTES = 2_000_000
_NEVER = "\x1f"  # splits nothing
_ONLY_WORDS = re.compile(r'(?:[^"\d ]| (?! ))*+')  # no numbers, quotations or alignment to show that there are columns

csv.field_size_limit(2**31 - 1)  # eye-tracking samples and recordings come as one cell


def as_utf8(data: bytes, reading: Reading) -> bytes:
    encoding = (
        reading.options.encoding or chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data))["encoding"]
    )
    reading.understood["encoding"] = "utf-8" if encoding == "ascii" else encoding or ""  # which is part of it
    if not encoding:
        raise InputError("it is not a table in a format or a text encoding that LogitLab recognises.")
    if encoding == "Windows-1252" and not reading.options.encoding:
        reading.doubt(
            "The file is not Unicode and does not name its alphabet, so it was read as Western. If letters look wrong, "
            "choose another text encoding."
        )
    try:
        return data.decode(encoding).encode()
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line:,} is not {encoding} text. Choose the file's encoding.") from error


def read_text(data: bytes, reading: Reading, *, stacking: bool = False) -> Columns:
    """From UTF-8. When `stacking`, numbers stay text, since the other files have a say in the kind of a column."""
    if not data.isascii():
        data = data.replace(codecs.BOM_UTF8, b"")  # files that were joined end to end each bring one
    if b"\r" in data:  # scripts on Windows often end a line with two
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.replace(b"\0", b"").rstrip(b"\x1a")
    if fenced := re.fullmatch(rb"```jsonl?\n(.*)```\s*", data, re.DOTALL):
        data = fenced[1]
    sample = data[:SAMPLE_BYTES].decode(errors="ignore")
    reading.first_lines = [line[:300] for line in sample.split("\n", 100)[:100]]
    if special := experiments.reader_for(sample):
        return special(data.decode(), reading)
    if declared := re.match(rb'"?sep=([^\n"])"?[,;\t ]*(?=\n)', data, re.I):
        data = data[declared.end() :]
    separator = reading.options.separator or (declared[1].decode("latin-1") if declared else "")
    if not separator:
        separator = _find_separator(sample, reading.options.quotes)
        if separator == NO_SEPARATOR and (lines := _unwrapped(data, reading)):
            reading.tell("The quotation marks around each whole line were ignored.")
            return read_text(lines, reading, stacking=stacking)
        if separator == " " and _ONLY_WORDS.fullmatch(sample):
            reading.doubt(
                "The lines were split at their spaces.", Choice("It is one column", {"separator": NO_SEPARATOR})
            )
    if separator != NO_SEPARATOR and (len(separator) != 1 or not separator.isascii() or separator in '"\n\r\0'):
        raise InputError("the separator must be one character, such as a comma.")
    reading.understood["separator"], reading.numbers_are_text = separator, True
    if separator == " " and (b" \n" in data or data.endswith(b" ")):
        data = re.sub(rb"(?m)(?<! ) +$", b"", data)
    delimiter = _NEVER if separator == NO_SEPARATOR else separator

    head = list(islice(_records(data, delimiter, reading), HEAD_ROWS))
    check_shape(1, max((len(row) for _, row in head), default=0))
    layout = find_layout(head, reading, "line")
    grid = None
    aligned = separator == " " and (b"  " in data or b"\n " in data)
    if len(data) > LARGE_BYTES and layout.start < len(head) and not aligned and reading.options.quotes:
        grid = read_large(data, delimiter, head[layout.start :], reading, numbers=not stacking)
    if grid is None:
        grid = Grid.of(islice(_records(data, delimiter, reading), layout.start, None), reading.progress)
    drop_non_data(grid, layout, reading)
    layout = _with_row_names(grid, layout, reading)
    _settle_uneven(grid, layout, reading)
    return named_columns(grid, layout, reading)


def _reader(lines: Iterator[str], delimiter: str, quotes: bool) -> Iterator[list[str]]:
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quoting=quoting)


def _records(data: bytes, delimiter: str, reading: Reading) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\n"):
            taken.append(line)
            yield line
        taken.append("")  # a row that asks for more lines than there are has an open quotation

    mark = re.escape(delimiter)
    value = rf'(?: *+"(?:[^"]++|"")*+"(?:[ \t\xa0]*?(?={mark}|\n|\Z))|(?! *")[^\n{mark}]*+)'
    well_quoted = re.compile(rf"{value}(?:{mark}{value})*+\n?")
    number = 1
    for row in _reader(lines(), delimiter, reading.options.quotes):
        if reading.options.quotes and '"' in taken[0] and not well_quoted.fullmatch("".join(taken)):
            raise Question(
                f"line {number:,} has a quotation mark that starts a value but does not end it.",
                Choice("Read quotation marks as ordinary text", {"quotes": False}),
            )
        yield number, row
        number += len(taken)
        taken.clear()


def _find_separator(sample: str, quotes: bool) -> str:
    """The separator that gives the most lines one and the same number of values."""
    lines = [line for line in sample.split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip() and not line.startswith("# ")]
    if len(lines) > 1 and "," not in lines[0] and all(NUMBER[","].fullmatch(t.strip()) or is_gap(t) for t in lines[1:]):
        return NO_SEPARATOR  # one column, with decimal commas

    def widths(separator: str) -> list[int]:
        return [len(row) for row in _reader((line.strip(" ") + "\n" for line in lines), separator, quotes)] or [1]

    def agreement(found: list[int]) -> float:
        usual = max(Counter(width for width in found if width > 1).values(), default=0)
        return usual / len(found)

    split = {separator: widths(separator) for separator in SEPARATORS}
    best = max(SEPARATORS, key=lambda separator: agreement(split[separator]))
    spaced = widths(" ")
    heading = next((width for width in spaced if width >= spaced[-1] - 1), 0)
    by_spaces = len(spaced) > 1 and spaced[-1] > 1 and (heading > 1 or lines[0].startswith('"'))
    if len(set(spaced)) > 1 and _ONLY_WORDS.fullmatch("\n".join(lines)):
        by_spaces = False  # one column of phrases
    if by_spaces and split[best][0] == 1 and agreement(spaced) > max(0.6, agreement(split[best])):
        return " "
    if agreement(split[best]) >= 0.4 or split[best][0] > 1 or min(split[best][-2:]) > 1:
        return best
    return NO_SEPARATOR


def _unwrapped(data: bytes, reading: Reading) -> bytes:
    """A spreadsheet that opened a table as one column saves each line as one quoted value. Empty if that is not so."""
    if not reading.options.quotes or not re.match(rb'"[^\n]*[,;][^\n]*"\n"', data):
        return b""
    lines = "\n".join("".join(row) for _, row in _records(data, _NEVER, reading))
    head = lines.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    for separator in ",;":
        widths = {len(row) for row in _reader(iter(head), separator, True) if row}
        if len(widths) == 1 and widths != {1}:
            return lines.encode()
    return b""


def _usual_width(grid: Grid) -> int:
    return int(np.bincount(grid.widths).argmax())


def _with_row_names(grid: Grid, layout: Layout, reading: Reading) -> Layout:
    """R's write.table gives the column of row names no name, so every row is one longer than the header."""
    count = len(layout.names)
    if not len(grid) or not count or (grid.widths != count + 1).any() or equal_to(grid.columns[count], "").all():
        return layout
    first = reading.first_lines[min(grid.lines[0], len(reading.first_lines)) - 1]
    is_quoted = first.startswith('"')
    if len(as_texts(grid.columns[0]).present()) < len(grid) or reading.options.uneven != "ask":
        return layout
    if not is_quoted and reading.understood["separator"] == ",":
        return layout  # more likely a comma inside a value
    (reading.tell if is_quoted else reading.doubt)("The header is one name short: the first column is row names.")
    return replace(layout, names=["row", *layout.names])


def _settle_uneven(grid: Grid, layout: Layout, reading: Reading) -> None:
    """A line with too many or too few values may have its values in the wrong columns."""
    if not len(grid):
        return
    usual = _usual_width(grid)
    named = max((at + 1 for at, name in enumerate(layout.names) if name), default=usual)
    full = len(layout.names) or usual
    uneven, long = grid.widths < min(max(named, usual), full), grid.widths > full
    if long.any():
        spilt = np.zeros(len(grid), bool)
        for cells in grid.columns[full:]:
            spilt |= ~equal_to(cells, "")
        # Blank cells beyond the names are harmless, unless they may be a blank last value that was pushed out.
        if reading.understood["separator"] != "\t" and equal_to(grid.columns[full - 1], "")[~long].any():
            spilt |= grid.widths > usual
        uneven |= long & spilt
    if named < full <= len(grid.columns):  # a value under the blank name that a trailing separator leaves
        stray = ~equal_to(grid.columns[full - 1], "")
        uneven |= stray & (grid.widths > usual)
    if not uneven.any():
        return
    line, width, others = grid.lines[uneven][0], grid.widths[uneven][0], int(uneven.sum()) - 1
    more = f" and {counted(others, 'more uneven line')}" if others else ""
    if reading.options.uneven == "skip":
        reading.doubt(f"Line {line:,}{more} left out.")
        grid.drop(uneven)
    elif reading.options.uneven == "fill":
        reading.doubt(f"Line {line:,}{more} read from the left, whatever the number of values.")
    else:
        cause = "A value may hold the separator without quotation marks" if width > full else "It may be cut short"
        raise Question(
            f"line {line} has {counted(width, 'value')}, but there are {counted(full, 'column')}. {cause}."
            + (f" {counted(others, 'other line')} also {'differ' if others > 1 else 'differs'}." if others else ""),
            Choice("Leave such lines out", {"uneven": "skip"}),
            Choice("Keep them, filling the columns from the left", {"uneven": "fill"}),
        )
