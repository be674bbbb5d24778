"""A dock that shows one of the selected result's plots."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QComboBox, QDockWidget, QVBoxLayout, QWidget

from gui.output.plot_view import PlotView
from gui.state import Session
from gui.widgets import literal


class PlotDock(QDockWidget):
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
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.chooser)
        layout.addWidget(self.view, 1)
        self.setWidget(content)
        session.changed.connect(self._refresh)
        self._refresh()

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
        entry = self._session.entry
        status = self._session.status(entry) if entry else "incomplete"
        keyed = self._session.result(entry) if entry and status != "incomplete" else None
        plots = keyed.result.plots if keyed else []
        titles, choice = [plot.title for plot in plots], self._choices.get(self._session.selection[1], "")
        index = titles.index(choice) if choice in titles else self._position
        plot = plots[index] if index < len(plots) else None
        if titles != [self.chooser.itemText(i) for i in range(self.chooser.count())]:
            self.chooser.clear()
            self.chooser.addItems(titles)
        self.chooser.setCurrentIndex(index)
        self.chooser.setVisible(len(plots) > 2)
        outdated = " (out of date)" if status != "fresh" else ""
        self.setWindowTitle(literal(f"Plot: {plot.title}{outdated}") if plot else "Plot")
        self.view.show_plot(plot, "This result has no further plot." if keyed else "Plots appear here with the result.")
