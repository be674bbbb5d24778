"""Putting tables, figures and paragraphs on the clipboard, in the forms that other programs paste best."""

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from engine.data.cells import tab_separated
from engine.data.writers import harmless
from engine.results.blocks import Cell, Table
from engine.results.formats import format_rows
from engine.results.markup import as_latex, as_markdown
from engine.results.typography import printable
from engine.results.web import table_clipping
from gui.output.drawing import Recording
from gui.output.pictures import as_image, encoded

Clipping = dict[str, str | bytes | QImage]  # by MIME type; it can be made on any thread


def _tabbed(table: Table) -> str:
    def plain(value: Cell, text: str) -> str:
        return harmless(printable(text)) if isinstance(value, str) else text.replace("−", "-").replace(",", "")

    names = [heading.name for heading in table.headings]
    rows = zip([names, *table.rows], [names, *format_rows(table)], strict=True)
    return tab_separated(map(plain, values, texts) for values, texts in rows)


def clipping_of(table: Table, language: str = "") -> Clipping:
    if language:
        return {"text/plain": {"LaTeX": as_latex, "Markdown": as_markdown}[language](table)}
    return {"text/html": table_clipping(table), "text/plain": _tabbed(table)}


def figure_clipping(figure: Recording) -> Clipping:
    image = as_image(figure, figure.dpi)
    return {"image": image, "image/png": encoded(image)}


def put(clipping: Clipping) -> None:
    data = QMimeData()
    for kind, content in clipping.items():
        if isinstance(content, QImage):
            data.setImageData(content)
        else:
            data.setData(kind, content.encode() if isinstance(content, str) else content)
    QGuiApplication.clipboard().setMimeData(data)
