"""Small widgets used everywhere."""

import html
from collections.abc import Callable, Iterator
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui import theme


def label(text: str = "", look: str = "", *, wrap: bool = True) -> QLabel:
    """Plain text, whatever it looks like. `look` is a name from the theme's style sheet."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("look", look)
    if wrap:
        widget.setMinimumWidth(40)  # a long word must not widen the page
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def tooltip(text: str) -> str:
    """Qt reads a tooltip as HTML if it looks like it, so make it HTML that shows exactly this text."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For a button or menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, slot: Callable[[], object], look: str = "") -> QPushButton:
    widget = QPushButton(literal(text))
    widget.setProperty("look", look)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: slot())
    return widget


def ok_and_cancel(accept: Callable[[], object], reject: Callable[[], object]) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.button(QDialogButtonBox.StandardButton.Ok).setProperty("look", "primary")
    for each in buttons.buttons():
        each.setIcon(QIcon())  # given before the box was inside the window, whose style has none
    buttons.accepted.connect(accept)
    buttons.rejected.connect(reject)
    return buttons


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area


def at_top(content: QWidget) -> QWidget:
    """Keeps the rows of a short form together, where a tall space would spread them."""
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 0, 0)
    column.addWidget(content)
    column.addStretch(1)
    return holder


def chain_tab_stops(*parts: QWidget) -> None:
    """Make Tab follow the layouts. Qt follows the order of creation, which puts a row that was added later last."""

    def stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
        if isinstance(part, QLayout):
            for item in filter(None, map(part.itemAt, range(part.count()))):
                yield from stops(item.widget() or item.layout())
        elif part is None or not part.isVisible():
            return
        elif isinstance(part, QScrollArea):
            yield from stops(part.widget())
        elif part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield part
        else:
            yield from stops(part.layout())

    for first, second in pairwise(stop for part in parts for stop in stops(part)):
        QWidget.setTabOrder(first, second)


def clear(layout: QLayout, most: int | None = None) -> None:
    for item in filter(None, (layout.takeAt(0) for _ in range(layout.count())[:most])):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Fold(QWidget):
    """A heading that shows or hides its content."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.content = content
        self.toggle = QToolButton()
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setProperty("look", "link")
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.toggled.connect(self._show)
        self.toggle.clicked.connect(lambda: QTimer.singleShot(30, self, self._reveal))  # once it is laid out
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.toggle)
        layout.addWidget(content)
        self._show(False)

    def _reveal(self) -> None:
        area = self.parentWidget()
        while area and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if isinstance(area, QScrollArea) and (page := area.widget()) and self.toggle.isChecked():
            top = self.mapTo(page, self.rect().topLeft()).y()
            for y in top + self.height(), top:
                area.ensureVisible(0, y, 0, 4)

    def _show(self, unfolded: bool) -> None:
        self.toggle.setIcon(theme.icon("mdi6.chevron-down" if unfolded else "mdi6.chevron-right"))
        self.content.setVisible(unfolded)
