"""Putting tables, figures and paragraphs on the clipboard, in the forms that other programs paste best."""

import csv
import io

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from engine.data.writers import harmless
from engine.results.blocks import Table
from engine.results.formats import format_rows
from engine.results.markup import as_latex, as_markdown
from engine.results.typography import printable
from engine.results.web import table_clipping

Clipping = dict[str, str | bytes | QImage]  # by MIME type; it can be made on any thread


def _tabbed(table: Table) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    writer.writerow(harmless(printable(heading.name)) for heading in table.headings)
    for values, texts in zip(table.rows, format_rows(table), strict=True):
        writer.writerow(
            harmless(printable(text)) if isinstance(value, str) else text.replace("−", "-").replace(",", "")
            for value, text in zip(values, texts, strict=True)
        )
    return stream.getvalue()


def clipping_of(table: Table, language: str = "") -> Clipping:
    if language:
        return {"text/plain": {"LaTeX": as_latex, "Markdown": as_markdown}[language](table)}
    return {"text/html": table_clipping(table), "text/plain": _tabbed(table)}


def put(clipping: Clipping) -> None:
    data = QMimeData()
    for kind, content in clipping.items():
        if isinstance(content, QImage):
            data.setImageData(content)
        else:
            data.setData(kind, content.encode() if isinstance(content, str) else content)
    QGuiApplication.clipboard().setMimeData(data)
