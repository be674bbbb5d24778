"""A dock that shows one of the selected result's plots."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal, SignalInstance
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDockWidget, QFrame, QHBoxLayout, QVBoxLayout

from engine.results.blocks import Plot
from engine.results.figure_edits import edited
from engine.results.report import marked
from gui.forms.fields import ComboBox
from gui.output.freshness import Freshness
from gui.output.keys import on_copy
from gui.output.plot_view import PlotView
from gui.state import Session
from gui.widgets import button, literal

TALLEST = 1.15  # a simple plot's height, over its width


class PlotDock(QDockWidget):
    edit_requested = Signal(object)  # the plot
    copy_requested = Signal(object)
    save_requested = Signal(object)
    menu_requested = Signal(object, QPoint)  # for the plot, at a point on the screen

    def __init__(self, session: Session, position: int) -> None:
        super().__init__("Plot")
        self._session, self._position = session, position
        self._choices: dict[str, str] = {}  # entry -> the title of the plot that the user picked
        self._seen: tuple[str, set[str]] = ("", set())  # an entry, and the titles of its plots
        self.plot: Plot | None = None  # as the analysis made it; the view has it with the user's edits
        self.setObjectName(f"Plot {position + 1}")
        self.view = PlotView()
        self.view.row_clicked.connect(self._reveal)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._request_menu)
        self.chooser = ComboBox("Which plot")
        self.chooser.chosen.connect(self._choose)
        on_copy(self.view.canvas, partial(self._request, self.copy_requested))
        self._bar = QFrame()
        self._bar.setProperty("look", "page")
        tools = QHBoxLayout(self._bar)
        tools.setContentsMargins(6, 2, 6, 0)
        tools.addWidget(self.chooser, 1)
        tools.addStretch()
        for text, signal, tip in (
            ("Edit…", self.edit_requested, "Change the titles, ranges and size"),
            ("Copy", self.copy_requested, "Copy this figure for Word"),
            ("Save…", self.save_requested, "Save as PNG, SVG or PDF"),
        ):
            link = button(text, partial(self._request, signal), "link")
            link.setAccessibleName(f"{text.rstrip('…')} the figure")
            link.setToolTip(tip)
            tools.addWidget(link)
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

    def _request(self, signal: SignalInstance) -> None:
        if self.plot:
            signal.emit(self.plot)

    def _choose(self, title: str) -> None:
        self._choices[self._session.selection[1]] = title
        self._refresh()

    def _reveal(self, row: int) -> None:
        if self._session.entry and self._session.status(self._session.entry) == "fresh":
            self._session.rows_requested.emit([row])
            self._session.tab_requested.emit("Data")

    def _request_menu(self, point: QPoint) -> None:
        if self.plot:
            self.menu_requested.emit(self.plot, self.view.mapToGlobal(point))

    def _turn_to_a_new_plot(self, entry_id: str, titles: list[str]) -> None:
        """A plot that the user has just asked for must not wait unseen in the list. The second dock shows it."""
        before, self._seen = self._seen, (entry_id, set(titles))
        if self._position == 1 and before[0] == entry_id and before[1] and before[1] < set(titles):
            self._choices[entry_id] = next((title for title in titles[1:] if title not in before[1]), "")

    def _refresh(self) -> None:
        entry, entry_id, result = self._session.entry, self._session.selection[1], self._freshness.result
        plots = result.plots if result else []
        titles = [plot.title for plot in plots]
        self._turn_to_a_new_plot(entry_id, titles)
        choice = self._choices.get(entry_id, "")
        index = titles.index(choice) if choice in titles and len(plots) > 2 else self._position
        self.plot = plot = plots[index] if index < len(plots) else None
        if plot:
            self.chooser.fill({title: title for title in titles}, plot.title)
        self.chooser.setVisible(len(plots) > 2)
        self._bar.setVisible(plot is not None)
        self.setWindowTitle(literal(marked(f"Plot: {plot.title}", self._freshness.outdated)) if plot else "Plot")
        shown = edited(plot, entry.figures) if plot and entry else None
        self.view.show_plot(shown, "Plots appear here with the result.")
        self._limit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._limit_height()

    def _limit_height(self) -> None:
        """A plot that has the whole side of the window is not drawn out into a strip, unless it lists many things."""
        plot = self.view.plot
        is_simple = plot and len(plot.panels) == 1 and len(plot.y.categories) <= 10
        self.view.setMaximumHeight(round(TALLEST * self.width()) if is_simple else self.maximumHeight())
