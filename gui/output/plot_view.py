"""A plot on the screen."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QSizeF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QToolTip, QVBoxLayout

from engine.results.blocks import Plot, Series
from engine.results.formats import format_cell
from engine.results.typography import on_screen
from gui import theme
from gui.output.drawing import Figure
from gui.output.lettering import sized
from gui.turns import in_turn
from gui.widgets import label, tooltip


def _caption(plot: Plot) -> str:
    leads_to_rows = any(series.rows for panel in plot.panels for series in panel.series)
    return on_screen(f"{plot.caption} Click a point for its row.".strip() if leads_to_rows else plot.caption)


class PlotView(QFrame):
    row_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.figure: Figure | None = None
        self.setProperty("look", "page")
        self.canvas = pg.GraphicsLayoutWidget()
        self.canvas.setBackground(theme.colours().page)
        self.canvas.setAntialiasing(True)
        self.canvas.setAccessibleName("Plot")
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.canvas.setMinimumSize(180, 130)
        self.canvas.ci.setContentsMargins(0, 0, 0, 0)
        self.caption = label(look="muted")
        self._pixels = max(11, round(0.92 * self.fontInfo().pixelSize()))
        self.caption.setFont(sized(self.font(), self._pixels - 1))
        self.caption.setMaximumHeight(4 * self.caption.fontMetrics().lineSpacing())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 2, 6, 4)
        layout.setSpacing(2)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self.caption)
        self.canvas.viewport().installEventFilter(self)

    def show_plot(self, plot: Plot | None, placeholder: str = "") -> None:
        self.caption.setText(_caption(plot) if plot else placeholder)
        self.caption.setToolTip(tooltip(plot.caption) if plot else "")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop if plot else Qt.AlignmentFlag.AlignHCenter)
        self.caption.setVisible(bool(self.caption.text()))
        self.canvas.setVisible(plot is not None)
        if plot != self.plot:
            self.plot = plot
            in_turn(self, self._draw)

    def _draw(self) -> None:
        self.canvas.setBackground(theme.colours().page)
        self.canvas.ci.clear()
        if self.figure:
            self.figure.deleteLater()
        self.figure = None
        if self.plot:
            size = QSizeF(self.canvas.viewport().size().expandedTo(self.canvas.minimumSize()))
            self.figure = Figure(self.plot, size, sized(self.font(), self._pixels), theme.colours(), self.plot.heading)
            self.canvas.ci.addItem(self.figure, 0, 0)
            self.canvas.setAccessibleDescription(f"{self.plot.title}. {self.plot.caption}")

    def _mark_at(self, point: QPoint) -> tuple[Series, int] | None:
        return self.figure.mark_at(self.figure.mapFromScene(self.canvas.mapToScene(point))) if self.figure else None

    def hover_text(self, point: QPoint) -> str:
        if not (hit := self._mark_at(point)):
            return ""
        series, index = hit
        if index < len(series.texts):
            return series.texts[index]
        assert self.plot
        values = [(self.plot.x, series.x[index]), (self.plot.y, series.y[index])]
        numbers = ", ".join(format_cell(value) for axis, value in values if not axis.categories)
        return ": ".join(filter(None, [series.name, numbers]))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.plot:
            in_turn(self, self._draw)
        elif isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self.hover_text(event.pos())), self.canvas)
            return True
        elif isinstance(event, QMouseEvent):
            hit = self._mark_at(event.position().toPoint())
            row = hit[0].rows[hit[1]] if hit and hit[0].rows else None
            self.canvas.setCursor(Qt.CursorShape.ArrowCursor if row is None else Qt.CursorShape.PointingHandCursor)
            released = event.type() == QEvent.Type.MouseButtonRelease and event.button() == Qt.MouseButton.LeftButton
            if released and row is not None:
                self.row_clicked.emit(row)
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.plot:
            in_turn(self, self._draw)
        super().changeEvent(event)
