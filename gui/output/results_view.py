"""The Results tab: the selected analysis's result, whether it is still true, and what can be done with it."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from engine.results.blocks import Result
from engine.results.report import OUT_OF_DATE
from gui.output.freshness import Freshness
from gui.output.notes import NotesEditor
from gui.output.page_area import PageArea
from gui.output.result_page import ResultPage
from gui.state import Session
from gui.widgets import label


class ResultsView(QWidget):
    copy_requested = Signal(object)  # a table
    menu_requested = Signal(object, QPoint)  # for a table, at a point on the screen

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._entry_id = ""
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
        self._area = PageArea("Results")
        self._area.remedy_chosen.connect(session.apply_remedy)
        self._area.copy_requested.connect(self.copy_requested)
        self._area.menu_requested.connect(self.menu_requested)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(bar)
        layout.addWidget(self.notes)
        layout.addWidget(self._area, 1)
        self._freshness = Freshness(session, self)
        self._freshness.changed.connect(self._refresh)
        self._refresh()

    @property
    def page(self) -> ResultPage:
        return self._area.page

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
            earlier, self._entry_id = self._entry_id, self._session.selection[1]
            self._area.show_result(result, is_update=earlier == self._entry_id)
        self.banner.setText("Out of date. Updating…" if state.updating else "Out of date: data or options have changed")
        self.banner.setVisible(state.outdated)
        self.page.set_outdated(state.outdated)
