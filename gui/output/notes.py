"""The user's notes on the selected analysis."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit

from gui.state import Session

PAUSE = 1000  # milliseconds without typing, after which the notes become one step of undo
_COMMAND = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class NotesEditor(QPlainTextEdit):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._entry_id = ""
        self.setAccessibleName("Your notes")
        self.setPlaceholderText("Your notes on this analysis. They are saved with the project and go into its reports.")
        self.setTabChangesFocus(True)
        self.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 10)
        self.setViewportMargins(13, 0, 13, 0)  # in line with the page
        self.hide()
        self._pause = QTimer(self, singleShot=True, interval=PAUSE)
        self._pause.timeout.connect(self._commit)
        self.textChanged.connect(self._pause.start)
        self.installEventFilter(self)
        session.changed.connect(self._refresh)

    def toggle(self) -> None:
        """Only an empty box is put away, so that notes never go into a report unseen."""
        wanted = not self.isVisible() or bool(self.toPlainText())
        self._session.tab_requested.emit("Results")
        self.setVisible(wanted)
        if wanted:
            self.setFocus()

    def flush(self) -> None:
        if self._pause.isActive():
            self._commit()

    def _commit(self) -> None:
        self._pause.stop()
        project, text = self._session.project, self.toPlainText()
        if (entry := project.entries.get(self._entry_id)) and entry.notes != text:
            self._session.commit("change of notes", project.with_entry(replace(entry, notes=text)))

    def _refresh(self) -> None:
        entry = self._session.entry
        if self._session.selection[1] != self._entry_id:
            self.flush()
            self._entry_id = self._session.selection[1]
            self.hide()
        notes = entry.notes if entry else ""
        if not self._pause.isActive() and notes != self.toPlainText():
            self.setPlainText(notes)
            self._pause.stop()
        if notes:
            self.show()

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)
        super().showEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Whatever saves, exports or closes must find the last keystroke in the project."""
        is_shortcut = isinstance(event, QKeyEvent) and event.modifiers() & _COMMAND
        if is_shortcut or event.type() in (QEvent.Type.FocusOut, QEvent.Type.Leave, QEvent.Type.Close):
            self.flush()
        return super().eventFilter(watched, event)
