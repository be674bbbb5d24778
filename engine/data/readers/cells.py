"""Cells as they stand in a file, before anything is taken for a number or a level."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Booleans, Floats, Integers
from engine.data.columns import level_name
from engine.data.readers.limits import check_shape
from engine.progress import Progress

BATCH_ROWS = 20_000
_INVISIBLE = re.compile(r"[\x00\ufeff\u200b\u200e\u200f]|\x1b\[[0-9;]*m")
_SPACES = re.compile(r"[\xa0\u2009\u202f]")


def clean(text: str) -> str:
    """Text that looks the same is the same: trimmed, composed, and without invisible characters."""
    if text.startswith(("'=", "'@", "'+", "'-")) and not text.endswith("'"):  # so guarded against spreadsheets
        text = text[1:]
    elif text.startswith('="') and text.endswith('"') and text[2:-1].isdecimal():  # so that Excel keeps leading zeros
        text = text[2:-1]
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", _SPACES.sub(" ", _INVISIBLE.sub("", text))).strip()


def spelled(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return level_name(cell)


@dataclass(frozen=True)
class Texts:
    """A column of text: `values[codes[row]]`. The values are clean and distinct, and "" is a blank cell."""

    codes: Integers
    values: list[str]

    @classmethod
    def coded(cls, codes: Integers, values: list[str]) -> "Texts":
        """From values that may be unclean or repeated. The code -1 is a blank cell."""
        whole = "".join(values)
        is_plain = whole.isascii() and whole.isprintable() and "'" not in whole and '="' not in whole
        return cls.merged(codes, [*map(str.strip if is_plain else clean, values), ""])

    @classmethod
    def merged(cls, codes: Integers, values: list[str]) -> "Texts":
        """From clean values that may be repeated."""
        merged, distinct = pd.factorize(np.array(values, dtype=object))
        return cls(merged.astype(np.int32)[codes], distinct.tolist())

    @classmethod
    def of(cls, cells: Any) -> "Texts":
        """From text without NUL, at which pandas stops comparing."""
        codes, distinct = pd.factorize(np.asarray(cells, dtype=object))
        return cls.coded(codes, distinct.tolist())

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Booleans | slice) -> "Texts":
        return Texts(self.codes[rows], self.values)

    def counts(self) -> Integers:
        return np.bincount(self.codes, minlength=len(self.values))

    def present(self) -> list[str]:
        """The values that occur, blank aside."""
        return list(filter(None, compress(self.values, self.counts().tolist())))


Cells = Texts | Floats  # floats where the format, or a quick pass over a large file, has settled the matter
Columns = dict[str, Cells | pd.Categorical]


def as_texts(cells: "Cells | pd.Categorical") -> Texts:
    if isinstance(cells, Texts):
        return cells
    codes, found = (cells.codes, cells.categories) if isinstance(cells, pd.Categorical) else pd.factorize(cells)
    return Texts.coded(codes, [level_name(value) for value in found.tolist()])


def joined(parts: Sequence["Cells | pd.Categorical"]) -> Cells:
    if len(parts) == 1 and not isinstance(parts[0], pd.Categorical):
        return parts[0]
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate([np.asarray(part) for part in parts])
    codes, values = [], list[str]()
    for part in map(as_texts, parts):
        codes.append(part.codes + len(values))
        values += part.values
    return Texts.merged(np.concatenate(codes), values)


def equal_to(cells: Cells, text: str) -> Booleans:
    if not isinstance(cells, Texts):
        return np.zeros(len(cells), bool) if text else np.isnan(cells)
    return np.asarray(cells.codes == (cells.values.index(text) if text in cells.values else -1))


def text_at(cells: Cells, row: int) -> str:
    return cells.values[cells.codes[row]] if isinstance(cells, Texts) else spelled(cells[row])


@dataclass
class Grid:
    """The rows below the header."""

    columns: list[Cells]
    lines: Integers  # where each row starts in the file, counted from 1
    widths: Integers  # how many cells each row had

    @classmethod
    def of(cls, rows: Iterable[tuple[int, Sequence[str]]], progress: Progress) -> "Grid":
        """From numbered rows of any length."""
        lines, widths, parts = list[int](), list[int](), list[list[Cells]]()
        rows = iter(rows)
        while batch := list(islice(rows, BATCH_ROWS)):
            progress.report(f"Reading row {len(lines) + 1:,}")
            numbers, cells = zip(*batch, strict=True)
            width = max(map(len, cells))
            check_shape(len(lines) + len(batch), max(width, len(parts)))
            parts += [[Texts(np.zeros(len(lines), np.int32), [""])] for _ in range(width - len(parts))]
            for part, column in zip_longest(parts, zip_longest(*cells, fillvalue=""), fillvalue=None):
                assert part is not None
                part.append(Texts.of(column or [""] * len(batch)))
            lines += numbers
            widths += map(len, cells)
        return cls([joined(part) for part in parts], np.array(lines, int), np.array(widths, int))

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, row: int) -> list[str]:
        return [text_at(cells, row) for cells in self.columns]

    def rows_equal_to(self, texts: Sequence[str]) -> Booleans:
        """Cells beyond the texts must be blank."""
        same = np.ones(len(self), bool)
        for index, cells in enumerate(self.columns):
            same &= equal_to(cells, texts[index] if index < len(texts) else "")
            if not same.any():
                break
        return same

    def drop(self, rows: Booleans) -> None:
        if rows.any():
            kept = ~rows
            self.columns = [cells[kept] for cells in self.columns]
            self.lines, self.widths = self.lines[kept], self.widths[kept]


def unique_names(names: Iterable[str]) -> list[str]:
    """A blank name becomes "column 3", and a repeated one "score (2)"."""
    given = [" ".join(clean(name).splitlines()) for name in names]
    taken, seen, result = set(given), dict[str, int](), []
    for index, name in enumerate(given):
        stem = name or f"column {index + 1}"
        unique = stem
        if stem in seen or not name:
            while unique in taken:
                seen[stem] = seen.get(stem, 1) + 1
                unique = f"{stem} ({seen[stem]})"
        seen.setdefault(stem, 1)
        taken.add(unique)
        result.append(unique)
    return result
