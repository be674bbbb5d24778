"""Draws a plot block with pyqtgraph. The screen and every export use this one route."""

from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QFont, QPainter, QPicture
from PySide6.QtWidgets import QGraphicsScene

from engine.results.blocks import Plot, Series
from engine.results.paper import TALLEST_FIGURE_MM, TEXT_WIDTH_MM
from gui import theme
from gui.output.frame import Frame
from gui.output.lettering import Lettering, sized
from gui.output.marks import REACH, Marks, pen

UNITS_PER_MM = 96 / 25.4
PAPER_FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")


@dataclass(frozen=True)
class _Overlay:
    """Axes and all text. They are painted afresh on each device, so that text stays text in SVG and PDF."""

    rules: list[QLineF]
    texts: list[Lettering]
    colour: str

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(self.colour, 0.9))
        painter.drawLines(self.rules)
        for text in self.texts:
            text.paint(painter)


class _OverlayItem(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self, overlay: _Overlay, size: QSizeF) -> None:
        super().__init__()
        self._overlay, self._box = overlay, QRectF(QPointF(), size)

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, painter: QPainter, *_: Any) -> None:
        self._overlay.paint(painter)


class Figure(pg.GraphicsWidget):  # type: ignore[misc]
    """A plot at one size. With `vector`, its symbols are shapes rather than cached pixels."""

    def __init__(
        self, plot: Plot, size: QSizeF, font: QFont, colours: theme.Colours, heading: str = "", *, vector: bool = False
    ) -> None:
        super().__init__()
        self.frame = frame = Frame(plot, size, font, colours, heading)
        self.panels = [Marks(frame, box, self, vector=vector) for box in frame.panels]
        for marks, panel in zip(self.panels, plot.panels, strict=True):
            marks.panel(panel)
        self._legend = Marks(frame, QRectF(QPointF(), size), self, vector=vector)
        for series, point in frame.keys:
            self._legend.key(series, point)
        texts = [*frame.texts, *(text for marks in self.panels for text in marks.texts)]
        self.overlay = _Overlay(frame.rules, [text for text in texts if text.lines], colours.muted)
        if not vector:
            self._overlay_item = _OverlayItem(self.overlay, size)
            self._overlay_item.setParentItem(self)

    def mark_at(self, point: QPointF) -> tuple[Series, int] | None:
        near = [
            (*targets.nearest(point), targets.series)
            for marks in self.panels
            if marks.box.adjusted(-4, -4, 4, 4).contains(point)
            for targets in marks.targets
        ]
        near = [hit for hit in near if hit[0] <= REACH]
        if not near:
            return None
        _, index, series = min(near, key=lambda hit: (not (hit[2].texts or hit[2].rows), hit[0]))
        return series, index


@dataclass(frozen=True)
class Recording:
    """A figure for paper. It is recorded on the GUI thread, and any thread can then paint it."""

    width_mm: float
    height_mm: float
    dpi: int
    marks: QPicture
    overlay: _Overlay

    @property
    def size(self) -> QSizeF:
        return QSizeF(self.width_mm, self.height_mm) * UNITS_PER_MM

    @property
    def size_on_page(self) -> tuple[float, float]:
        """In millimetres. A figure that is too large for a report's page shrinks to fit."""
        share = min(1, TEXT_WIDTH_MM / self.width_mm, TALLEST_FIGURE_MM / self.height_mm)
        return share * self.width_mm, share * self.height_mm

    def paint(self, painter: QPainter, target: QRectF) -> None:
        painter.save()
        painter.translate(target.topLeft())
        painter.scale(target.width() / self.size.width(), target.height() / self.size.height())
        painter.fillRect(QRectF(QPointF(), self.size), "white")
        painter.save()
        device = painter.device()  # a picture scales itself by the ratio of the resolutions
        painter.scale(self.marks.logicalDpiX() / device.logicalDpiX(), self.marks.logicalDpiY() / device.logicalDpiY())
        painter.drawPicture(0, 0, self.marks)
        painter.restore()
        self.overlay.paint(painter)
        painter.restore()


def paper_size(plot: Plot) -> tuple[int, int]:
    """In millimetres: as chosen, or with room for each panel and each category."""
    if plot.printing.size_mm:
        return plot.printing.size_mm
    count = len(plot.panels)
    height = max(90 if count <= 3 else 130, 28 + 4.5 * len(plot.y.categories))
    is_wide = count > 1 or len(plot.x.categories) > 6 or max(map(len, plot.y.categories), default=0) > 16
    return 155 if is_wide else 125, min(round(height), TALLEST_FIGURE_MM)


def record(plot: Plot, heading: str = "") -> Recording:
    """On white, whatever the theme."""
    width, height = paper_size(plot)
    box = QRectF(0, 0, width * UNITS_PER_MM, height * UNITS_PER_MM)
    font = sized(QFont(list(PAPER_FONTS)), round(plot.printing.points * 96 / 72))
    figure = Figure(plot, box.size(), font, theme.LIGHT, heading, vector=True)
    scene, picture = QGraphicsScene(), QPicture()
    scene.addItem(figure)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        scene.render(painter, box, box)
    scene.removeItem(figure)
    return Recording(width, height, plot.printing.dpi, picture, figure.overlay)
