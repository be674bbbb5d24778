"""The size of the data on the left; what is running, with Cancel, on the right."""

import pandas as pd
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from engine.results.formats import counted
from gui.state import Session
from gui.widgets import button, label

MESSAGE_MS = 12_000
GRACE_MS = 300  # a shorter job would only flash its progress


def size_of(table: pd.DataFrame) -> str:
    return f"{counted(len(table), 'row')}, {counted(len(table.columns), 'column')}"


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._description = ""
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace.timeout.connect(lambda: self._show_progress(session.busy))
        self.summary, self.activity = label(look="muted", wrap=False), label(wrap=False)
        self.bar = QProgressBar()
        self.bar.setAccessibleName("Progress")
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(140, 10)
        self.cancel = button("Cancel", session.cancel)
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        self.addWidget(self.summary)
        for widget in (self.activity, self.bar, self.cancel):
            self.addPermanentWidget(widget)
            widget.hide()
        for signal in (session.changed, session.fit_worker.changed, session.data_worker.changed):
            signal.connect(self._refresh)
        session.history.indexChanged.connect(self.clearMessage)  # a message hides the size of the data
        self._refresh()

    def say(self, text: str) -> None:
        """For a few seconds, or until the next edit."""
        self.showMessage(text, MESSAGE_MS)

    def describe(self, text: str) -> None:
        """In place of the numbers of rows and columns, unless it is empty."""
        self._description = text
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        prepared = session.prepared(or_earlier=True)
        size = f" {self._description or size_of(prepared.table)}" if prepared else ""
        self.summary.setText(" A preparation step has failed" if prepared and prepared.error else size)
        text, fraction = (session.data_worker if session.data_worker.busy else session.fit_worker).status
        self.activity.setText(text[:80])
        self.bar.setRange(0, 0 if fraction is None else 1000)
        self.bar.setValue(round(1000 * (fraction or 0)))
        if not session.busy:
            self._grace.stop()
            self._show_progress(False)
        elif not self._grace.isActive():
            self._grace.start()

    def _show_progress(self, shown: bool) -> None:
        for widget in (self.activity, self.bar, self.cancel):
            widget.setVisible(shown)
