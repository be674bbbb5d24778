"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from typing import Any

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.data.readers.body import drop_non_data, named_columns
from engine.data.readers.cells import Columns, Grid, spelled
from engine.data.readers.layout import HEAD_ROWS, find_layout
from engine.data.readers.limits import MOST_SHEET_CELLS, check_archive, check_shape, refusing_damage
from engine.data.readers.options import Reading, quoted
from engine.errors import InputError

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def read_workbook(data: bytes, reading: Reading) -> Columns:
    with refusing_damage("a workbook"):
        if data.startswith(b"PK"):
            _check_extent(zipfile.ZipFile(io.BytesIO(data)), reading)
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except PasswordError as error:
            raise InputError("it is protected by a password. Save a copy without one.") from error
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        reading.sheets = tuple(sheet.name for sheet in sheets)
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        loaded, sizes = {}, {}
        for name in [reading.options.sheet] if reading.options.sheet in reading.sheets else visible:
            reading.progress.report(f"Reading the sheet {name}")
            loaded[name] = book.get_sheet_by_name(name, load_merged_cells=False)
            check_shape(loaded[name].total_height, loaded[name].total_width, MOST_SHEET_CELLS)
            sizes[name] = _likeness(loaded[name])
            beginning = ["\t".join(_spelled(row[:30]))[:300] for row in loaded[name].to_python(nrows=5)]
            reading.first_lines += [f"Sheet {quoted(name)}", *beginning, ""]  # to choose by
        best = max(sizes.values(), default=0)
        name = reading.choose_sheet([name for name, size in sizes.items() if size == best > 0], "sheet")
        sheet = loaded[name]
        cells = sheet.to_python(skip_empty_area=False)
        merged = () if b"opendocument" in data[:200] else _merged_ranges(book, name, sheet)
    head = [(index + 1, _spelled(row)) for index, row in enumerate(cells[:HEAD_ROWS])]
    reading.first_lines = ["\t".join(row)[:300] for _, row in head[:100]]
    reading.numbers_are_text = not any(isinstance(cell, float) and cell % 1 for row in cells for cell in row)
    layout = find_layout(head, reading, "row")
    for (top, left), (bottom, _) in merged:  # a label merged down several rows belongs to each of them
        if layout.start <= top < len(cells) and left < len(cells[top]):
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    body = ((index + 1, _spelled(cells[index])) for index in range(layout.start, len(cells)))
    grid = Grid.of(body, reading.progress)
    drop_non_data(grid, layout, reading)
    return named_columns(grid, layout, reading)


def _spelled(row: list[Any]) -> list[str]:
    return [cell.replace("\0", "") if isinstance(cell, str) else spelled(cell) for cell in row]


def _merged_ranges(book: CalamineWorkbook, name: str, sheet: CalamineSheet) -> list[Any]:
    """Finding them takes a second pass over the sheet, which only one made by hand is worth."""
    if sheet.height > 50_000:
        return []
    return book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges or []


def _likeness(sheet: CalamineSheet) -> int:
    """2 for a table, 1 for a single column or some notes, 0 for an empty sheet."""
    filled = [sum(cell != "" for cell in row) for row in sheet.to_python(nrows=HEAD_ROWS)]
    return 2 if sum(count > 1 for count in filled) > 1 else int(any(filled))


def _check_extent(archive: zipfile.ZipFile, reading: Reading) -> None:
    """The library makes room for every cell up to the last, so one stray cell far away could exhaust memory."""
    check_archive(archive)
    for member in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
            continue
        rows, columns = 0, 0
        with archive.open(member) as stream:
            while block := stream.read(2**20):
                reading.progress.check()
                if found := _FILLED_CELL.findall(block):
                    letters = max({letters for letters, _ in found}, key=lambda letters: (len(letters), letters))
                    columns = max(columns, int(np.polyval([letter - 64 for letter in letters], 26)))
                    rows = max(rows, int(found[-1][1]))
                    check_shape(rows, columns, MOST_SHEET_CELLS)
