"""A table as a grid of text: sorting, searching, copying and pasting."""

import csv
import io
from collections.abc import Iterable
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from engine.arrays import Booleans, Integers
from engine.data.columns import as_factor, kind_of, numbers_in
from engine.errors import InputError
from engine.progress import Progress

MOST_CLIPBOARD_CELLS = 2_000_000


def sorting(values: pd.Series, *, descending: bool) -> Integers:
    """Positions in order of number or level. Ties keep their order, and missing values come last."""
    if kind_of(values) == "numeric":
        keys = values.to_numpy(dtype=float, na_value=np.nan)
    else:
        codes = as_factor(values).codes
        keys = np.where(codes < 0, np.nan, codes)
    return np.argsort(-keys if descending else keys, kind="stable")


def _matches(values: pd.Series, text: str) -> Booleans:
    if kind_of(values) == "numeric":
        return np.isin(values.to_numpy(dtype=float, na_value=np.nan), numbers_in([text.replace(",", ".")]))
    factor, wanted = as_factor(values), text.casefold()
    found = np.array([*(wanted in level.casefold() for level in factor.categories.to_numpy()), False])
    return found.take(factor.codes)


def find(
    table: pd.DataFrame, order: Integers | None, text: str, start: tuple[int, int], step: int, progress: Progress
) -> tuple[tuple[int, int] | None, int]:
    """The row and column of the next match after `start` (before it if `step` is -1), and how many there are."""
    width, cells = table.shape[1], max(table.size, 1)
    origin, nearest, count = start[0] * width + start[1], cells, 0
    for position, (_, values) in enumerate(table.items()):
        progress.check()
        found = _matches(values, text)
        rows = np.flatnonzero(found if order is None else found[order])
        nearest = min(nearest, int(((step * (rows * width + position - origin) - 1) % cells).min(initial=cells)))
        count += len(rows)
    return divmod((origin + step * (nearest + 1)) % cells, width) if count else None, count


def _check_size(cells: int, advice: str) -> None:
    if cells > MOST_CLIPBOARD_CELLS:
        raise InputError(f"At most {MOST_CLIPBOARD_CELLS:,} cells can go through the clipboard. {advice}")


def tab_separated(rows: Iterable[Iterable[object]]) -> str:
    """As spreadsheets exchange cells through the clipboard."""
    stream = io.StringIO()
    csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(rows)
    return stream.getvalue()


def copied(table: pd.DataFrame, rows: Integers, *, headings: bool) -> str:
    _check_size(len(rows) * table.shape[1], "Save the table as a file instead.")
    columns = []
    for _, values in table.items():
        factor = as_factor(values.take(rows))
        columns.append(np.append(factor.categories.to_numpy(dtype=object), "")[factor.codes])
    body = (row if any(row) or len(row) > 1 else () for row in zip(*columns, strict=True))
    return tab_separated(chain([table.columns] if headings else [], body))


def pasted(text: str) -> list[tuple[str, ...]]:
    """The columns of tab-separated text."""
    advice = "Open the data as a file instead."
    _check_size(text.count("\t") + text.count("\n"), advice)
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    except csv.Error as error:
        raise InputError(
            "The text cannot be pasted: it has an unmatched quotation mark or an overlong cell."
        ) from error
    _check_size(len(rows) * max(map(len, rows), default=0), advice)
    return list(zip_longest(*(row or [""] for row in rows), fillvalue="")) or [("",)]
