"""A report as an Excel workbook: a sheet for each analysis, with unrounded numbers shown as on the screen."""

import io
import math
import re
import textwrap
from typing import Any

import xlsxwriter

from engine.errors import InputError
from engine.progress import Progress
from engine.results.blocks import Plot, Table
from engine.results.formats import format_rows, spreadsheet_format
from engine.results.paper import FILLS, follows_numbers, tint
from engine.results.report import MADE_WITH, Draw, Paragraph, Part, Report, parts_by_section
from engine.results.typography import columns_taken, printable, runs

FIRST_WIDTH, OTHER_WIDTH = 38, 13  # characters
SPAN = 7  # the columns that a paragraph is merged across
ROW_POINTS, TALLEST_ROW = 15, 409
LONGEST_TEXT = 2000  # in one cell; Excel shows only so much of a row
LOOKS: dict[str, dict[str, Any]] = {
    "heading": {"bold": True, "font_size": 14},
    "subheading": {"bold": True},
    "note": {"font_color": "#555555"},
    "code": {"font_name": "Consolas"},
    **{style: {"bg_color": f"#{colour}"} for style, colour in FILLS.items()},
}


def as_excel(report: Report, draw: Draw, progress: Progress) -> bytes:
    stream = io.BytesIO()
    book = xlsxwriter.Workbook(stream, {"in_memory": True})
    book.set_properties({"title": printable(report.name), "comments": MADE_WITH})
    formats: dict[str, Any] = {}
    for number, (section, parts) in enumerate(zip(report.sections, parts_by_section(report), strict=True), 1):
        name = re.sub(r"[\[\]:*?/\\'\s]+", " ", printable(f"{number} {section.title}"))[:28].strip()
        sheet = _Sheet(book, book.add_worksheet(name), formats, progress)
        for part in [*parts, Paragraph(f"Made with {MADE_WITH}", "note")]:
            sheet.add(part, draw)
    book.close()
    return stream.getvalue()


class _Sheet:
    def __init__(self, book: Any, sheet: Any, formats: dict[str, Any], progress: Progress) -> None:
        self.book, self.sheet, self.formats, self.progress = book, sheet, formats, progress
        self.row = 0
        sheet.hide_gridlines(2)
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        sheet.set_column(0, 0, FIRST_WIDTH)
        sheet.set_column(1, 200, OTHER_WIDTH)

    def _format(self, look: dict[str, Any]) -> Any:
        if repr(look) not in self.formats:
            self.formats[repr(look)] = self.book.add_format(look)
        return self.formats[repr(look)]

    def _text(self, column: int, text: str, look: dict[str, Any]) -> None:
        """Always a string, never a formula."""
        text = printable(text)
        if text.startswith("<r>"):  # XlsxWriter would pass this on as XML
            self.sheet.write_rich_string(self.row, column, text[0], self._format({}), text[1:], self._format(look))
        else:
            self.sheet.write_string(self.row, column, text, self._format(look))

    def _paragraph(self, text: str, look: dict[str, Any]) -> None:
        look = look | {"text_wrap": True, "valign": "top"}
        scale = look.get("font_size", 11) / 11
        for line in text.splitlines():
            for start in range(0, len(line), LONGEST_TEXT):
                piece = line[start : start + LONGEST_TEXT]
                self.sheet.merge_range(self.row, 0, self.row, SPAN - 1, "", self._format(look))
                self._text(0, piece, look)
                lines = math.ceil(scale * columns_taken(piece) / (FIRST_WIDTH + (SPAN - 1) * OTHER_WIDTH))
                self.sheet.set_row(self.row, scale * ROW_POINTS * lines + 2)
                self.row += 1

    def add(self, part: Part, draw: Draw) -> None:
        self.progress.check()
        if isinstance(part, Paragraph):
            self._paragraph(f"{part.lead} {part.text}".strip(), LOOKS.get(part.style, {}))
            return
        block = part.block
        self.row += 1
        self._paragraph(f"{part.label}. {part.title}", {"bold": True})
        if isinstance(block, Plot):
            picture = draw(block)
            options = {"image_data": io.BytesIO(picture.content), "description": printable(block.title)}
            self.sheet.insert_image(self.row, 0, "figure.png", options)
            self.row += math.ceil(picture.height_mm / 25.4 * 72 / ROW_POINTS) + 1
        else:
            self._table(block)
        self._paragraph(part.note and f"Note. {part.note}", LOOKS["note"])
        self.row += 1

    def _table(self, table: Table) -> None:
        if self.row + len(table.rows) >= self.sheet.xls_rowmax - 1000 or len(table.headings) > self.sheet.xls_colmax:
            raise InputError(f'The table "{table.title}" is too large for Excel. Export to HTML or JSON instead.')
        sides: list[dict[str, Any]] = [
            {"align": heading.side, "indent": int(follows_numbers(table, j))}
            for j, heading in enumerate(table.headings)
        ]
        for j, heading in enumerate(table.headings):
            italic = runs(heading.name, heading=True) == [(heading.name, True)]
            self._text(j, heading.name, sides[j] | {"top": 1, "bottom": 1, "text_wrap": True, "italic": italic})
        self._end_row([heading.name for heading in table.headings])
        for i, texts in enumerate(format_rows(table)):
            self.progress.check()
            for j, (value, text) in enumerate(zip(table.rows[i], texts, strict=True)):
                look = sides[j] | {"bottom": int(i == len(table.rows) - 1), "valign": "top"}
                if colour := tint(table, i, j):
                    look["bg_color"] = f"#{colour}"
                if code := spreadsheet_format(value, table.format_at(i, j)):
                    self.sheet.write_number(self.row, j, value, self._format(look | {"num_format": code}))
                else:
                    self._text(j, text, look | {"text_wrap": True, "num_format": "@"})
            self._end_row([value if isinstance(value, str) else "" for value in table.rows[i]])

    def _end_row(self, texts: list[str]) -> None:
        """Not every spreadsheet makes room for wrapped text by itself."""
        widths = [FIRST_WIDTH, *[OTHER_WIDTH] * (len(texts) - 1)]
        if (lines := max(map(_lines_taken, texts, widths))) > 1:
            self.sheet.set_row(self.row, min(ROW_POINTS * lines + 2, TALLEST_ROW))
        self.row += 1


def _lines_taken(text: str, width: int) -> int:
    taken = columns_taken(text)
    return 1 if taken <= width else len(textwrap.wrap(text, max(1, width * len(text) // taken)))
