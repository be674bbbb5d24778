"""Ctrl+C on a table or a plot."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget


class _CopyKey(QObject):
    def __init__(self, widget: QWidget, slot: Callable[[], object]) -> None:
        super().__init__(widget)
        self._slot = slot

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy)):
            return False
        event.accept()  # ahead of any menu command with the same keys
        if event.type() == QEvent.Type.KeyPress:
            self._slot()
        return True


def on_copy(widget: QWidget, slot: Callable[[], object]) -> None:
    widget.installEventFilter(_CopyKey(widget, slot))
