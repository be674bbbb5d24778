"""The quick way through a large text file. It gives the same cells as the `csv` module, or gives up."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Integers
from engine.data.readers.cells import Cells, Grid, Texts, joined
from engine.data.readers.limits import check_shape
from engine.data.readers.numerals import GAPS, SHEET_ERRORS, are_item_numbers, fitting_marks
from engine.data.readers.options import Reading

BLOCK_BYTES = 2**20  # scanned at once; small enough for the processor's cache
CHUNK_CELLS = 1_000_000  # parsed at once
EXACT_UP_TO = 9e15  # longer whole numbers are identifiers
_QUOTE, _NEWLINE, _SPACE, _ZERO = b'"\n 0'


def read_large(
    data: bytes, delimiter: str, sample: Sequence[tuple[int, list[str]]], reading: Reading, *, numbers: bool
) -> Grid | None:
    """`sample` holds the first rows of data. pandas pads short rows and drops leading zeros, so a scan comes first."""
    first_line, offset = sample[0][0], 0
    for _ in range(first_line - 1):
        offset = data.index(b"\n", offset) + 1
    scanned = _scan(data, offset, ord(delimiter), reading)
    if scanned is None:
        return None
    widths, lines, zeros = scanned
    count = int(widths.max())
    check_shape(len(widths), count)
    absent = {"", *reading.options.missing, *GAPS, *SHEET_ERRORS}
    samples = [[row[at].strip() for _, row in sample if at < len(row)] for at in range(count)]
    mark, measured = _measured(samples, absent, reading) if numbers else (".", set())
    measured -= zeros

    def parse(floats: set[int]) -> Iterator[pd.DataFrame]:
        stream = io.BytesIO(data)
        stream.seek(offset)
        options: dict[str, Any] = {
            "sep": delimiter,
            "names": range(count),
            "index_col": False,
            "dtype": {at: object for at in range(count) if at not in floats},
            "na_values": {at: list(absent) for at in floats},
            "keep_default_na": False,
            "decimal": mark,
            "skip_blank_lines": False,
            "skipinitialspace": True,
            "low_memory": False,
        }
        with pd.read_csv(stream, chunksize=max(CHUNK_CELLS // count, 1000), **options) as chunks:
            for chunk in chunks:
                reading.progress.report("Reading rows", stream.tell() / len(data))
                yield chunk

    try:
        while True:
            parts, failed = list[list[Cells]]([] for _ in range(count)), set[int]()
            for chunk in parse(measured):
                for at in range(count):
                    cells = _floats(chunk[at]) if at in measured else Texts.of(chunk[at].to_numpy())
                    if cells is None:
                        failed.add(at)
                    else:
                        parts[at].append(cells)
            if not failed:
                break
            measured -= failed  # words further down: these columns are read again, as text
    except (ValueError, OverflowError):
        return None
    if sum(map(len, parts[0])) != len(widths):
        return None
    if any(fitting_marks([text for text in samples[at] if text not in absent]) == [mark] for at in measured):
        reading.understood["decimal"] = mark
    return Grid([joined(parts.pop(0)) for _ in range(count)], lines + first_line, widths)


def _measured(samples: list[list[str]], absent: set[str], reading: Reading) -> tuple[str, set[int]]:
    """The decimal mark, and the columns of numbers that can be read in one way only."""
    marks = {}
    for at, texts in enumerate(samples):
        distinct = set(texts) - absent
        fitting = fitting_marks(distinct)
        if are_item_numbers(distinct):
            continue
        if distinct and (len(fitting) == 1 or (fitting and not set("".join(distinct)) & set(".,"))):
            marks[at] = fitting
    shown = Counter(fitting[0] for fitting in marks.values() if len(fitting) == 1)
    mark = reading.options.decimal or ("," if shown[","] > shown["."] else ".")
    if mark == reading.understood["separator"]:
        return ".", set()
    return mark, {at for at, fitting in marks.items() if mark in fitting and (shown[mark] or len(fitting) == 2)}


def _floats(values: pd.Series) -> Cells | None:
    if values.dtype.kind not in "if":
        return None
    numbers = values.to_numpy(dtype=float)
    return None if (np.abs(numbers) >= EXACT_UP_TO).any() else numbers


def _scan(data: bytes, offset: int, delimiter: int, reading: Reading) -> tuple[Integers, Integers, set[int]] | None:
    """Each row's number of values and its line, and the columns with leading zeros. None if a quote is stray."""
    widths, lines, zeros, lines_before = [], [], set(), 0
    while offset < len(data):
        reading.progress.report("Checking rows", offset / len(data))
        end = data.find(b"\n", offset + BLOCK_BYTES) + 1 or len(data)
        quotes = data.count(b'"', offset, end) if data.find(b'"', offset, end) >= 0 else 0
        while quotes % 2 and end < len(data):  # the block ended inside a value
            closing = data.find(b'"', end)
            if closing < 0:
                return None
            previous, end = end, data.find(b"\n", closing) + 1 or len(data)
            quotes += data.count(b'"', previous, end)
        block = np.frombuffer(b"\n" + data[offset:end].removesuffix(b"\n") + b"\n\n\n", np.uint8)
        newline = block == _NEWLINE
        border = newline | (block == delimiter)
        opening = border | (block == _QUOTE) | (block == _SPACE)
        if quotes:
            marks = np.flatnonzero(block == _QUOTE)
            before, after = marks[::2] - 1, marks[1::2] + 1
            before -= (block[before] == _SPACE) & (block[before - 1] == delimiter)
            if quotes % 2 or not (border | (block == _QUOTE))[np.r_[before, after]].all():
                return None
            border &= ~np.logical_xor.accumulate(block == _QUOTE)
        borders = np.flatnonzero(border[:-2])
        ends = np.flatnonzero(newline[borders])  # the first is the line end that was put before the block
        widths.append(np.diff(ends).astype(np.int32))
        breaks = np.flatnonzero(newline[:-2])
        lines.append(lines_before + np.searchsorted(breaks, borders[ends[:-1]]))
        lines_before += len(breaks) - 1
        padded = np.flatnonzero(opening[:-2] & (block[1:-1] == _ZERO) & (block[2:] - _ZERO < 10))
        cells = np.searchsorted(borders, padded, "right") - 1
        zeros |= set(np.unique(cells - ends[np.searchsorted(ends, cells, "right") - 1]).tolist())
        offset = end
    return np.concatenate(widths), np.concatenate(lines), zeros
