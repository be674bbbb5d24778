"""The formula, shown live and open to editing."""

from typing import Any

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from engine.data.columns import column
from engine.data.dataset import Prepared
from engine.design.terms import Formula
from engine.errors import InputError
from gui.forms.fields import Field
from gui.widgets import label

FEWEST_LINES, MOST_LINES = 2, 10
PADDING = 6  # pixels, with the frame


class _Editor(QPlainTextEdit):
    """As tall as its text, within limits."""

    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.textChanged.connect(self._fit)

    def _fit(self) -> None:
        metrics, room = self.fontMetrics(), QRect(0, 0, self.width() - 2 * PADDING, 0)
        needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, self.toPlainText()).height()
        line = metrics.lineSpacing()
        self.setFixedHeight(min(max(needed, FEWEST_LINES * line), MOST_LINES * line) + 3 * PADDING)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.finished.emit()


class FormulaField(Field):
    """Text that cannot be read stays in the box, with the reason beneath, and the model stays as it was."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Formula")
        self._formula = Formula()
        self._data: Any = None
        self.editor = _Editor()
        self.editor.setAccessibleName("Formula")
        self.editor.setProperty("look", "code")
        self.editor.setTabChangesFocus(True)
        self.editor.setPlaceholderText("The formula appears here. You need not read it, but may edit it.")
        self.editor.finished.connect(self._read)
        self.problem = label(look="error")
        self.problem.setMargin(6)
        layout = QVBoxLayout(self.widget)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.addWidget(self.editor)
        layout.addWidget(self.problem)

    def display(self, value: Formula, spec: Any, data: Prepared) -> None:
        self._formula, self._data = value, data
        self.editor.setPlainText("" if value == Formula() else str(value))
        self.editor.moveCursor(QTextCursor.MoveOperation.End)
        self.problem.hide()

    def _read(self) -> None:
        text = self.editor.toPlainText()
        self.problem.hide()
        if not text.strip() or text == str(self._formula):
            return
        try:
            formula = Formula.parse(text)
            for name in formula.columns():
                column(self._data.table, name)
        except InputError as error:
            self.problem.setText(str(error))
            self.problem.show()
        else:
            self.edited.emit(formula)
