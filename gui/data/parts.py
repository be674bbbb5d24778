"""The banners and buttons around the grid."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton

from gui import theme
from gui.widgets import button, label


class Banner(QFrame):
    """A sentence with buttons. It is hidden while it has nothing to say."""

    def __init__(self, look: str, buttons: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.setProperty("look", look)
        self.message = label()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 4, 6, 4)
        layout.addWidget(self.message, 1)
        for text, slot in buttons.items():
            layout.addWidget(button(text, slot))
        self.hide()

    def say(self, text: str = "") -> None:
        self.message.setText(text[:400])
        self.setVisible(bool(text))


def tool_button(text: str, icon: str = "") -> QToolButton:
    tool = QToolButton(autoRaise=True)
    tool.setText(text)
    tool.setAccessibleName(text)
    if icon:
        tool.setIcon(theme.icon(icon))
        tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return tool
