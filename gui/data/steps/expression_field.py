"""An expression, typed or put together by clicking."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QToolButton, QWidget

from engine.data.dataset import Prepared
from engine.data.expressions.functions import FUNCTIONS
from engine.data.expressions.tokens import spelled_column, spelled_text
from engine.data.summary import MOST_LISTED_LEVELS
from gui.forms.fields import Field, column_icon
from gui.forms.names import NameList
from gui.widgets import label

KEYS = ("== != < <= > >= and or not in", "+ - * / ^ % ( ) , .", "1 2 3 4 5 6 7 8 9 0")
SPOKEN = {
    "==": "equals",
    "!=": "does not equal",
    "*": "times",
    "/": "divided by",
    "^": "to the power",
    "%": "remainder",
}


def _picks(name: str) -> NameList:
    picks = NameList()
    picks.setAccessibleName(name)
    picks.setFixedHeight(130)
    picks.setUniformItemSizes(True)
    picks.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # from the keyboard, names are typed
    return picks


class ExpressionField(Field):
    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Expression builder")
        self._data: Prepared | None = None
        self.text = QPlainTextEdit(placeholderText="such as  response == key")
        self.text.setAccessibleName("Expression")
        self.text.setTabChangesFocus(True)
        self.text.setFixedHeight(3 * self.text.fontMetrics().height() + 14)
        self.text.textChanged.connect(lambda: self.edited.emit(self.text.toPlainText()))
        layout = QGridLayout(self.widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.text, 0, 0, 1, 2)
        layout.addLayout(self._keypad(), 1, 0, 1, 2)
        self.columns, self.values, self.functions = (_picks(name) for name in ("Columns", "Values", "Functions"))
        self.functions.setFixedHeight(108)
        self.functions.setTextElideMode(Qt.TextElideMode.ElideRight)
        layout.addWidget(label("Columns", "muted", wrap=False), 2, 0)
        layout.addWidget(label("Values of that column", "muted", wrap=False), 2, 1)
        layout.addWidget(self.columns, 3, 0)
        layout.addWidget(self.values, 3, 1)
        layout.addWidget(label("Functions", "muted", wrap=False), 4, 0)
        layout.addWidget(self.functions, 5, 0, 1, 2)
        for name, function in FUNCTIONS.items():
            self.functions.add(f"{name}({function.arguments}):  {function.description}")
        self.columns.currentTextChanged.connect(self._list_values)
        self.columns.itemClicked.connect(lambda item: self._insert(spelled_column(item.text())))
        self.values.itemClicked.connect(lambda item: self._insert(item.text()))
        self.functions.itemClicked.connect(lambda item: self._insert(item.text().partition("(")[0] + "("))

    def _keypad(self) -> QGridLayout:
        keypad = QGridLayout()
        keypad.setSpacing(2)
        for row, keys in enumerate(KEYS):
            for column, key in enumerate(keys.split()):
                widget = QToolButton()
                widget.setText(key)
                widget.setAccessibleName(SPOKEN.get(key, key))
                widget.setToolTip(SPOKEN.get(key, ""))
                widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keyboard has these keys itself
                widget.setMinimumWidth(33)
                widget.clicked.connect(partial(self._insert, "in (" if key == "in" else key))
                keypad.addWidget(widget, row, column)
        return keypad

    def display(self, value: str, spec: Any, data: Prepared) -> None:
        if value != self.text.toPlainText():
            self.text.setPlainText(value)
            self.text.moveCursor(self.text.textCursor().MoveOperation.End)
        if data is not self._data:
            self._data = data
            self.columns.clear()
            for name in data.summaries:
                self.columns.add(name).setIcon(column_icon(name, data))

    def _list_values(self, name: str) -> None:
        self.values.clear()
        if summary := self._data.summaries.get(name) if self._data else None:
            levels = summary.levels[:MOST_LISTED_LEVELS]
            self.values.addItems(levels if summary.kind == "numeric" else [spelled_text(level) for level in levels])

    def _insert(self, piece: str, _: bool = False) -> None:
        """With a space before it where a person would type one."""
        cursor = self.text.textCursor()
        last = self.text.document().characterAt(cursor.selectionStart() - 1)
        continues_number = piece in "0123456789." and last in "0123456789."
        is_tight = not cursor.selectionStart() or last in " (" or piece in "),"
        cursor.insertText(piece if is_tight or continues_number else f" {piece}")
        self.text.setFocus()
