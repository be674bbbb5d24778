"""The Results tab: the selected analysis's result, and whether it is still true."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.results.blocks import Result
from gui.output.result_page import ResultPage
from gui.state import Session
from gui.widgets import label, scrolling

EMPTY = Result("", "", ())


class ResultsView(QWidget):
    menu_requested = Signal(object, QPoint)  # for a block, at a point on the screen

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._entry_id = ""
        self.page = ResultPage(EMPTY)
        self.banner = label(look="warning")
        self.banner.setMargin(8)
        self._area = scrolling(self.page)
        self._area.setAccessibleName("Results")
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.banner)
        layout.addWidget(self._area, 1)
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, entry = self._session, self._session.entry
        status = session.status(entry) if entry else "incomplete"
        keyed = session.result(entry) if entry and status != "incomplete" else None
        if keyed:
            result = keyed.result
        elif entry:
            hint = "Working…" if status == "running" else "Ready. Press the button under the options."
            result = Result(entry.analysis.title, entry.analysis.still_needed() or hint, ())
        else:
            result = Result("No analysis is selected", "Start one from the toolbar or the Analyse menu.", ())
        if result is not self.page.result and (keyed or result != self.page.result):
            self._show(result, entry.id if entry else "")
        outdated = keyed is not None and status != "fresh"
        self.banner.setText(
            "Out of date. Updating…"
            if status == "running"
            else "Out of date: the data or the options have changed since this was run."
        )
        self.banner.setVisible(outdated)
        for remedy in self.page.remedy_buttons:
            remedy.setEnabled(not outdated)

    def _show(self, result: Result, entry_id: str) -> None:
        bar = self._area.verticalScrollBar()
        position = bar.value() if entry_id == self._entry_id else 0
        self._entry_id = entry_id
        old = self._area.takeWidget()
        if old:
            old.setParent(self)  # it may be delivering the click that led here
            old.hide()
            old.deleteLater()
        self.page = ResultPage(result)
        self.page.remedy_chosen.connect(self._session.apply_remedy)
        self.page.menu_requested.connect(self.menu_requested)
        self._area.setWidget(self.page)
        bar.setValue(position)
