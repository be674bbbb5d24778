"""A report as PDF, with real text and vector figures. It runs on any thread."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QPageSize, QPainter, QPdfWriter, QTextCharFormat, QTextLayout, QTextOption

from engine.progress import Progress
from engine.results.blocks import Plot, Table
from engine.results.formats import format_rows
from engine.results.paper import (
    FILLS,
    GAP_POINTS,
    MARGIN_MM,
    PAGE_MM,
    TEXT_WIDTH_MM,
    Piece,
    follows_numbers,
    pieces,
    tint,
)
from engine.results.report import MADE_WITH, Captioned, Paragraph, Report, parts_of
from engine.results.typography import Run, left_to_right, printable, runs
from gui.output.drawing import Recording
from gui.output.lettering import sized
from gui.output.marks import pen
from gui.output.pictures import INCH, PDF_DPI, contents, open_buffer, pdf_writer

MM = PDF_DPI / INCH
POINT = PDF_DPI / 72
LEFT, TOP, WIDTH, BOTTOM = MARGIN_MM * MM, MARGIN_MM * MM, TEXT_WIDTH_MM * MM, (PAGE_MM[1] - MARGIN_MM) * MM
KEPT_TOGETHER = 0.8 * (BOTTOM - TOP)  # anything shorter is not broken across pages
SERIF = ["Times New Roman", "Times", "Liberation Serif", "Noto Serif", "DejaVu Serif"]
MONOSPACE = ["Consolas", "Menlo", "Liberation Mono", "DejaVu Sans Mono"]
# size, space before and space after, in points
STYLES = {
    "title": (20, 0, 4),
    "heading": (14, 16, 4),
    "subheading": (11, 12, 3),
    "body": (11, 0, 7),
    "note": (9.5, 2, 6),
    "code": (8.5, 8, 7),
    "notice": (10, 4, 9),
    "warning": (10, 4, 9),
}


@dataclass(frozen=True)
class _Strip:
    """Something that is never broken across pages: a line of text, a row of a table or a figure."""

    height: float
    paint: Callable[[QPainter], object] | None = None  # with its top left corner at the origin; none for a gap


def _set(
    text: list[Run], points: float, width: float, *, bold: int = 0, right: bool = False, code: bool = False
) -> list[_Strip]:
    """Text broken into lines, with its first `bold` runs in bold."""
    font = sized(QFont(MONOSPACE if code else SERIF), round(points * POINT))
    layout = QTextLayout("".join(piece for piece, _ in text).replace("\n", "\u2028"), font)
    option = QTextOption(
        Qt.AlignmentFlag.AlignAbsolute | (Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft)
    )
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    layout.setTextOption(option)
    spans, start = [], 0
    for index, (piece, italic) in enumerate(text):
        span, look = QTextLayout.FormatRange(), QTextCharFormat()
        look.setFontItalic(italic)
        look.setFontWeight(700 if index < bold else 400)
        span.start, span.length, span.format = start, len(piece.encode("utf-16-le")) // 2, look
        start += span.length
        spans.append(span)
    layout.setFormats(spans)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
    layout.endLayout()

    def paint(index: int, painter: QPainter) -> None:
        line = layout.lineAt(index)
        line.draw(painter, QPointF(0, points * POINT - line.ascent()))

    return [_Strip(1.3 * points * POINT, partial(paint, index)) for index in range(layout.lineCount())]


def _filled(strip: _Strip, colour: str) -> _Strip:
    def paint(painter: QPainter) -> None:
        painter.fillRect(QRectF(-3 * POINT, -0.1, WIDTH + 6 * POINT, strip.height + 0.2 * POINT), QColor(f"#{colour}"))
        if strip.paint:
            strip.paint(painter)

    return _Strip(strip.height, paint)


def _paragraph(part: Paragraph) -> list[_Strip]:
    points, before, after = STYLES[part.style]
    is_code = part.style == "code"
    text = [(printable(part.text), False)] if is_code else runs(left_to_right(part.text))
    text = [(f"{part.lead} ", False), *text] if part.lead else text
    bold = len(text) if part.style in ("title", "heading", "subheading") else int(bool(part.lead))
    lines = _set(text, points, WIDTH, bold=bold, code=is_code)
    if part.style in FILLS:
        lines = [_filled(line, FILLS[part.style]) for line in (_Strip(2 * POINT), *lines, _Strip(2 * POINT))]
    return [_Strip(before * POINT), *lines, _Strip(after * POINT)]


def _row(table: Table, piece: Piece, texts: list[list[Run]], fills: list[str], rules: tuple[bool, bool]) -> _Strip:
    """`rules` says whether there is one above and one below; a heading row has both, and sits on the lower."""
    padding, widths = 3 * POINT, [width * MM for width in piece.widths_mm]
    indents = [padding + GAP_POINTS * POINT * follows_numbers(table, j) for j in piece.columns]
    cells = [
        _set(text, piece.points, width - indent - padding, right=table.headings[j].format != "text")
        for text, width, indent, j in zip(texts, widths, indents, piece.columns, strict=True)
    ]
    inner = max(sum(line.height for line in lines) for lines in cells)
    height = inner + (5 if rules[0] else 3) * POINT

    def paint(painter: QPainter) -> None:
        x = 0.0
        for lines, width, indent, fill in zip(cells, widths, indents, fills, strict=True):
            if fill:
                painter.fillRect(QRectF(x, 0, width, height), QColor(f"#{fill}"))
            y = (height - inner) / 2 + rules[0] * (inner - sum(line.height for line in lines))
            for line in lines:
                _paint_at(painter, line, x + indent, y)
                y += line.height
            x += width
        painter.drawLines([QLineF(0, y, x, y) for y, ruled in zip((0, height), rules, strict=True) if ruled])

    return _Strip(height, paint)


def _body(table: Table, piece: Piece, rows: list[list[str]]) -> Iterator[_Strip]:
    """Each row is set only when its turn comes, so that a long table never fills the memory."""
    for i, row in enumerate(rows):
        texts = [[(printable(row[j]), False)] for j in piece.columns]
        yield _row(table, piece, texts, [tint(table, i, j) for j in piece.columns], (False, i == len(rows) - 1))


def _paint_at(painter: QPainter, strip: _Strip, x: float, y: float) -> None:
    if strip.paint:
        painter.save()
        painter.translate(x, y)
        painter.setPen(pen("black", 0.6 * POINT))
        strip.paint(painter)
        painter.restore()


class _Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter, progress: Progress) -> None:
        self.writer, self.painter, self.progress = writer, painter, progress
        self.y, self.number = TOP, 1
        self.waiting: list[_Strip] = []  # headings, which go on the page of what follows them
        self._footer()

    def _footer(self) -> None:
        for text, right in ((f"Made with {MADE_WITH}", False), (str(self.number), True)):
            _paint_at(self.painter, _set([(text, False)], 9, WIDTH, right=right)[0], LEFT, BOTTOM + 8 * MM)

    def _turn(self) -> None:
        self.writer.newPage()
        self.y, self.number = TOP, self.number + 1
        self._footer()

    def add(self, strips: Iterable[_Strip], repeated: _Strip | None = None) -> None:
        """On one page if they fit on one. `repeated` opens each page that they run on to."""
        rest, first, self.waiting = iter(strips), self.waiting, []
        height = sum(strip.height for strip in first)
        while height < KEPT_TOGETHER and (following := next(rest, None)):
            first.append(following)
            height += following.height
        if self.y > TOP and self.y + (height if height < KEPT_TOGETHER else 50 * MM) > BOTTOM:
            self._turn()
        for strip in chain(first, rest):
            self.progress.check()
            if strip.paint and self.y > TOP and self.y + strip.height > BOTTOM:
                self._turn()
                if repeated:
                    _paint_at(self.painter, repeated, LEFT, self.y)
                    self.y += repeated.height
            if strip.paint or self.y > TOP:
                _paint_at(self.painter, strip, LEFT, self.y)
                self.y += strip.height

    def captioned(self, part: Captioned, figure_of: Callable[[Plot], Recording]) -> None:
        block = part.block
        title = [(part.label, False), ("\n" + left_to_right(printable(part.title)), True)]
        caption = [_Strip(8 * POINT), *_set(title, 11, WIDTH, bold=1), _Strip(4 * POINT)]
        lines = _set([("Note. ", True), *runs(left_to_right(part.note))], 9.5, WIDTH) if part.note else []
        note = [_Strip(4 * POINT), *lines, _Strip(8 * POINT)]
        if isinstance(block, Plot):
            figure = figure_of(block)
            box = QRectF(QPointF(), QSizeF(*figure.size_on_page) * MM)
            if self.y + box.height() + 25 * MM > BOTTOM and self.y > TOP:
                self._turn()
            self.add([*caption, _Strip(box.height(), lambda painter: figure.paint(painter, box)), *note])
            return
        rows = format_rows(block)
        found = pieces(block, rows)
        for piece in found:
            names = [runs(block.headings[j].name, heading=True) for j in piece.columns]
            head = _row(block, piece, names, [""] * len(names), (True, True))
            self.add(chain(caption, [head], _body(block, piece, rows), note if piece is found[-1] else []), head)
            caption = [
                _Strip(10 * POINT),
                *_set([(f"{part.label} (continued)", False)], 11, WIDTH, bold=1),
                caption[-1],
            ]


def report_pdf(report: Report, figure_of: Callable[[Plot], Recording], progress: Progress) -> bytes:
    buffer = open_buffer()
    writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4), printable(report.name))
    with QPainter(writer) as painter:
        pages = _Pages(writer, painter, progress)
        for part in parts_of(report):
            if isinstance(part, Captioned):
                pages.captioned(part, figure_of)
            elif part.style in ("title", "heading", "subheading"):
                pages.waiting += _paragraph(part)
            else:
                pages.add(_paragraph(part))
        pages.add([])
    return contents(buffer)
