"""A plot on the screen."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QVBoxLayout

from engine.results.blocks import Plot
from gui import theme
from gui.output.drawing import draw
from gui.widgets import label


class PlotView(QFrame):
    row_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.setProperty("look", "page")
        self.canvas = pg.GraphicsLayoutWidget()
        self.canvas.setBackground(None)
        self.canvas.setAccessibleName("Plot")
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.canvas.setMinimumSize(180, 130)
        self.caption = label(look="muted")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 0, 6, 4)
        layout.setSpacing(0)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self.caption)
        # Drawn in a turn of its own, so that a page and two plots do not add up to one long stall.
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._draw)

    def show_plot(self, plot: Plot | None, placeholder: str = "") -> None:
        self.caption.setText(plot.caption if plot else placeholder)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignLeft if plot else Qt.AlignmentFlag.AlignCenter)
        self.canvas.setVisible(plot is not None)
        if plot is not self.plot:
            self.plot = plot
            self._timer.start()

    def _draw(self) -> None:
        old, layout = self.canvas.ci, pg.GraphicsLayout()
        layout.setContentsMargins(2, 4, 8, 2)
        layout.setSpacing(2)
        if self.plot:
            draw(self.plot, layout, theme.colours(), self.row_clicked.emit)
            self.canvas.setAccessibleDescription(f"{self.plot.title}. {self.plot.caption}")
        self.canvas.ci = layout
        self.canvas.setCentralItem(layout)
        old.deleteLater()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.plot:
            self._timer.start()
        super().changeEvent(event)
