"""The Results tab: the selected analysis's result, whether it is still true, and what can be done with it."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from engine.results.blocks import Result
from engine.results.report import OUT_OF_DATE
from gui.output.freshness import Freshness
from gui.output.notes import NotesEditor
from gui.output.result_page import ResultPage
from gui.state import Session
from gui.widgets import label, scrolling

EMPTY = Result("", "", ())
MARGIN = 18  # pixels, under a table that is scrolled to


class ResultsView(QWidget):
    copy_requested = Signal(object)  # a table
    menu_requested = Signal(object, QPoint)  # for a table, at a point on the screen

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._entry_id = self._added = ""
        self.page = ResultPage(EMPTY)
        self.notes = NotesEditor(session)
        # The banner shares a bar of fixed height with the buttons, so the page stays put when it appears.
        self.banner = label(look="warning", wrap=False)
        self.banner.setIndent(8)
        self.banner.setToolTip(OUT_OF_DATE)
        self.banner.setMinimumWidth(self.fontMetrics().horizontalAdvance("Out of date") + 12)
        self.banner.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        bar = QFrame()
        bar.setProperty("look", "page")
        bar.setFixedHeight(self.fontMetrics().height() + 18)
        self._buttons = QHBoxLayout(bar)
        self._buttons.setContentsMargins(10, 4, 10, 2)
        self._buttons.addWidget(self.banner, 1)
        self._buttons.addStretch()
        holder = QWidget()  # stays in the scroll area, because taking a page out of one restyles all of it
        self._holder = QVBoxLayout(holder)
        self._holder.setContentsMargins(0, 0, 0, 0)
        self._holder.addWidget(self.page)
        self._area = scrolling(holder)
        self._area.setAccessibleName("Results")
        self._position = 0  # where the user last scrolled to; a new page returns there as it grows
        self._area.verticalScrollBar().actionTriggered.connect(self._keep_position)
        self._area.verticalScrollBar().rangeChanged.connect(self._restore_position)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(bar)
        layout.addWidget(self.notes)
        layout.addWidget(self._area, 1)
        self._freshness = Freshness(session, self)
        self._freshness.changed.connect(self._refresh)
        self._refresh()

    def add_button(self, action: QAction, text: str) -> None:
        action.setIconText(text)
        button = QToolButton()
        button.setAutoRaise(True)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setDefaultAction(action)
        self._buttons.addWidget(button)

    def _refresh(self) -> None:
        entry, state = self._session.entry, self._freshness
        if state.result:
            result = state.result
        elif entry:
            hint = "Working…" if state.updating else "Ready. Press the button under the options."
            result = Result(entry.analysis.title, entry.analysis.still_needed() or hint, ())
        else:
            result = Result("No analysis is selected", "Start one from the toolbar or the Analyse menu.", ())
        if result is not self.page.result and (state.result or result != self.page.result):
            self._show(result, entry.id if entry else "")
        self.banner.setText("Out of date. Updating…" if state.updating else "Out of date: data or options have changed")
        self.banner.setVisible(state.outdated)
        self.page.set_outdated(state.outdated)

    def _show(self, result: Result, entry_id: str) -> None:
        self._position = self._position if entry_id == self._entry_id else 0
        self._added = _added_table(self.page.result, result) if entry_id == self._entry_id else ""
        self._entry_id = entry_id
        self._holder.removeWidget(self.page)
        self.page.hide()
        self.page.deleteLater()  # it may be delivering the click that led here
        self.page = ResultPage(result)
        self.page.grown.connect(self._reveal_added)
        self.page.remedy_chosen.connect(self._session.apply_remedy)
        self.page.copy_requested.connect(self.copy_requested)
        self.page.menu_requested.connect(self.menu_requested)
        self._holder.addWidget(self.page)
        self.page.show()
        self._restore_position()

    def _keep_position(self) -> None:
        self._position = self._area.verticalScrollBar().sliderPosition()

    def _restore_position(self) -> None:
        self._area.verticalScrollBar().setValue(self._position)

    def _reveal_added(self) -> None:
        """Or ticking an option whose table comes far down the page would seem to do nothing."""
        if place := self.page.place_of(self._added):
            self._added, room = "", self._area.viewport().height()
            self._position = min(max(self._position, place.bottom() + MARGIN - room), place.top())
            self._restore_position()


def _added_table(old: Result, new: Result) -> str:
    """The title of the first new table, if the findings are as they were."""
    added = (title for title in new.tables if title not in old.tables)
    return next(added, "") if old.tables and old.findings == new.findings else ""
