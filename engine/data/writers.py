"""Tables to files that other programs open: CSV, xlsx and SPSS."""

import csv
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from engine.data.apart import run_apart
from engine.data.columns import as_factor, kind_of, level_name
from engine.errors import InputError
from engine.files import replacing
from engine.progress import Progress

BATCH_ROWS = 10_000
SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_575, 16_384, 32_767  # Excel's limits
SPSS_NAME_BYTES, SPSS_LABEL_BYTES = 64, 120
_SPSS_WORDS = {"ALL", "AND", "BY", "EQ", "GE", "GT", "LE", "LT", "NE", "NOT", "OR", "TO", "WITH"}
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.]+(?:[eE][-+]?\d+)?\Z).)|[\t\r]", re.DOTALL)


def write_table(table: pd.DataFrame, path: Path, progress: Progress | None = None) -> None:
    """Write in the format that the extension names. A file that is there stays whole until the new one is."""
    writer = WRITERS.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"{path.name} must end in one of {', '.join(WRITERS)}.")
    if table.columns.empty:
        raise InputError("The table has no columns to save.")
    with replacing(path) as sibling:
        writer(table, sibling, progress or Progress())


def harmless(text: str) -> str:
    """Text for a CSV file: an apostrophe keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def _cells(values: pd.Series, text: Callable[[str], str], number: Callable[[float], Any]) -> list[Any]:
    """None is a missing value."""
    if kind_of(values) == "numeric":
        return [number(value) if value == value else None for value in values.to_numpy(float, na_value=np.nan).tolist()]
    factor = as_factor(values)
    used, codes = np.unique(factor.codes, return_inverse=True)
    levels = [text(level) for level in factor.categories[used[used >= 0]].tolist()]
    cells: list[Any] = np.array([None] * (len(used) - len(levels)) + levels, dtype=object)[codes].tolist()
    return cells


def _rows(table: pd.DataFrame, text: Callable[[str], str], number: Callable[[float], Any], progress: Progress) -> Any:
    yield [text(str(name)) for name in table.columns]
    for start in range(0, len(table), BATCH_ROWS):
        progress.report("Writing rows", start / len(table))
        batch = table.iloc[start : start + BATCH_ROWS]
        yield from zip(*(_cells(values, text, number) for _, values in batch.items()), strict=True)


def _number_text(value: float) -> str:
    return level_name(value).replace("inf", "Inf")


def _write_csv(table: pd.DataFrame, path: Path, progress: Progress) -> None:
    # The byte-order mark is what makes Excel read UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as stream:
        writer = csv.writer(stream)
        for row in _rows(table, harmless, _number_text, progress):
            writer.writerow(row if any(row) else ["NA"] * len(row))  # a blank line would not count as a row


def _write_xlsx(table: pd.DataFrame, path: Path, progress: Progress) -> None:
    import xlsxwriter

    if len(table) > SHEET_ROWS or len(table.columns) > SHEET_COLUMNS:
        raise InputError(f"A sheet holds {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns at most. Save as CSV.")

    def fitting(text: str) -> str:
        if len(text) > SHEET_CHARACTERS:
            raise InputError(f"A cell of a sheet holds {SHEET_CHARACTERS:,} characters at most. Save as CSV.")
        return text

    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
            sheet, bold = book.add_worksheet("Data"), book.add_format({"bold": True})
            sheet.freeze_panes(1, 0)
            rows = _rows(table, fitting, lambda value: value if np.isfinite(value) else _number_text(value), progress)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str):
                        sheet.write_string(row, column, cell, None if row else bold)
                    elif cell is not None:
                        sheet.write_number(row, column, cell)
    except xlsxwriter.exceptions.XlsxFileError as error:
        raise OSError(str(error)) from error


def _spss_names(names: list[str]) -> list[str]:
    """SPSS allows letters, digits and a few marks, and ignores case."""
    taken, result = set[str](), []
    for name in names:
        stem = re.sub(r"[^\w.]+", "_", name).strip("_.")
        stem = stem if stem[:1].isalpha() and stem.upper() not in _SPSS_WORDS else f"v{stem}"
        stem = stem.encode()[: SPSS_NAME_BYTES - 7].decode(errors="ignore").rstrip("_.")
        unique, copy = stem, 1
        while unique.casefold() in taken:
            copy += 1
            unique = f"{stem}_{copy}"
        taken.add(unique.casefold())
        result.append(unique)
    return result


def _write_spss(table: pd.DataFrame, path: Path, progress: Progress) -> None:
    """Levels become codes with value labels, and each full name is kept as the variable's label."""
    originals = [str(name) for name in table.columns]
    columns: dict[str, Any] = {}
    labels, measures, formats = {}, {}, {}
    for name, (_, values) in zip(_spss_names(originals), table.items(), strict=True):
        progress.check()
        measures[name] = kind_of(values).replace("numeric", "scale")
        if kind_of(values) == "numeric":
            columns[name] = values.to_numpy(float, na_value=np.nan)
            continue
        factor = as_factor(values)
        levels = factor.categories.tolist()
        if any(len(level.encode(errors="replace")) > SPSS_LABEL_BYTES for level in levels):
            columns[name] = np.array([*levels, ""], dtype=object)[factor.codes]
        else:
            columns[name], formats[name] = np.where(factor.codes < 0, np.nan, factor.codes + 1.0), "F8.0"
            labels[name] = dict(enumerate(levels, 1))
    declared = {
        "column_labels": [name.encode()[:250].decode(errors="ignore") for name in originals],
        "variable_value_labels": {name: found for name, found in labels.items() if found},
        "variable_measure": measures,
        "variable_format": formats,
    }
    run_apart(partial(_write_sav, pd.DataFrame(columns), path, declared), progress)


def _write_sav(table: pd.DataFrame, path: Path, declared: dict[str, Any]) -> None:
    import pyreadstat

    try:
        pyreadstat.write_sav(table, path, **declared)
        # The library does not report a full disk, so the last row is read back.
        last, _ = pyreadstat.read_sav(path, row_offset=max(len(table) - 1, 0))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise OSError(str(error)) from error
    if len(last) != min(len(table), 1):
        raise OSError("the disk may be full")


WRITERS = {".csv": _write_csv, ".xlsx": _write_xlsx, ".sav": _write_spss}
