"""A dock that shows one of the selected result's plots."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QDockWidget, QFrame, QHBoxLayout, QVBoxLayout

from engine.results.report import marked
from gui.output.freshness import Freshness
from gui.output.keys import on_copy
from gui.output.plot_view import PlotView
from gui.state import Session
from gui.widgets import button, literal

TALLEST = 1.15  # a simple plot's height, over its width


class PlotDock(QDockWidget):
    copy_requested = Signal(object)  # the plot
    save_requested = Signal(object)
    menu_requested = Signal(object, QPoint)  # for the plot, at a point on the screen

    def __init__(self, session: Session, position: int) -> None:
        super().__init__("Plot")
        self._session, self._position = session, position
        self._choices: dict[str, str] = {}  # entry -> the title of the plot that the user picked
        self.setObjectName(f"Plot {position + 1}")
        self.view = PlotView()
        self.view.row_clicked.connect(self._reveal)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._request_menu)
        self.chooser = QComboBox()
        self.chooser.setAccessibleName("Which plot")
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.chooser.textActivated.connect(self._choose)
        copy = button("Copy", self._copy, "link")
        copy.setAccessibleName("Copy the figure")
        save = button("Save…", lambda: self.save_requested.emit(self.view.plot), "link")
        save.setAccessibleName("Save the figure")
        save.setToolTip("Edit the titles, ranges and size, and save as PNG, SVG or PDF")
        on_copy(self.view.canvas, self._copy)
        self._bar = QFrame()
        self._bar.setProperty("look", "page")
        tools = QHBoxLayout(self._bar)
        tools.setContentsMargins(6, 2, 6, 0)
        tools.addWidget(self.chooser, 1)
        tools.addStretch()
        tools.addWidget(copy)
        tools.addWidget(save)
        content = QFrame()
        content.setProperty("look", "page")
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._bar)
        layout.addWidget(self.view, 1)
        layout.addStretch()
        self.setWidget(content)
        self._freshness = Freshness(session, self)
        self._freshness.changed.connect(self._refresh)
        self._refresh()

    def _copy(self) -> None:
        if self.view.plot:
            self.copy_requested.emit(self.view.plot)

    def _choose(self, title: str) -> None:
        self._choices[self._session.selection[1]] = title
        self._refresh()

    def _reveal(self, row: int) -> None:
        if self._session.entry and self._session.status(self._session.entry) == "fresh":
            self._session.rows_requested.emit([row])
            self._session.tab_requested.emit("Data")

    def _request_menu(self, point: QPoint) -> None:
        if self.view.plot:
            self.menu_requested.emit(self.view.plot, self.view.mapToGlobal(point))

    def _refresh(self) -> None:
        result = self._freshness.result
        plots = result.plots if result else []
        titles, choice = [plot.title for plot in plots], self._choices.get(self._session.selection[1], "")
        index = titles.index(choice) if choice in titles else self._position
        plot = plots[index] if index < len(plots) else None
        if titles != [self.chooser.itemText(i) for i in range(self.chooser.count())]:
            self.chooser.clear()
            self.chooser.addItems(titles)
        self.chooser.setCurrentIndex(index)
        self.chooser.setVisible(len(plots) > 2)
        self._bar.setVisible(plot is not None or len(plots) > 2)
        self.setWindowTitle(literal(marked(f"Plot: {plot.title}", self._freshness.outdated)) if plot else "Plot")
        self.view.show_plot(plot, "Plots appear here with the result.")
        self._limit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._limit_height()

    def _limit_height(self) -> None:
        """A plot that has the whole side of the window is not drawn out into a strip, unless it lists many things."""
        plot = self.view.plot
        is_simple = plot and len(plot.panels) == 1 and len(plot.y.categories) <= 10
        self.view.setMaximumHeight(round(TALLEST * self.width()) if is_simple else self.maximumHeight())
