"""What an empty window offers."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from gui.widgets import button, clear, label, scrolling


class StartPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._actions, self._lists = QHBoxLayout(), QHBoxLayout()
        self._sections: dict[str, QVBoxLayout] = {}
        self._tutorials = QHBoxLayout()
        self._tutorials.setSpacing(12)
        self._tutorials.addWidget(label("Ten-minute tutorials:", "muted", wrap=False))
        self._tutorials.addStretch()
        self._actions.addStretch()
        self._lists.setSpacing(40)
        column = QWidget()
        column.setFixedWidth(900)
        layout = QVBoxLayout(column)
        layout.addWidget(label("LogitLab", "title"))
        layout.addWidget(label("Mixed logit models, logistic regression and contingency tables.", "muted"))
        layout.addSpacing(14)
        layout.addLayout(self._actions)
        layout.addWidget(label("You can also drop a file or a folder of files onto this window.", "muted"))
        layout.addLayout(self._tutorials)
        layout.addSpacing(14)
        layout.addLayout(self._lists)
        page = QFrame()
        page.setProperty("look", "page")
        QVBoxLayout(page).addWidget(column, alignment=Qt.AlignmentFlag.AlignCenter)
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.addWidget(scrolling(page))

    def add_action(self, action: QAction, text: str) -> None:
        big = button(f" {text}", action.trigger)
        big.setIcon(action.icon())
        big.setIconSize(QSize(24, 24))
        big.setMinimumSize(170, 48)
        self._actions.insertWidget(self._actions.count() - 1, big)

    def add_tutorial(self, action: QAction) -> None:
        self._tutorials.insertWidget(self._tutorials.count() - 1, button(action.text(), action.trigger, "link"))

    def add_link(self, section: str, action: QAction, description: str) -> None:
        if section not in self._sections:
            self._sections[section] = QVBoxLayout()
            self._sections[section].setSpacing(0)
            self._sections[section].setAlignment(Qt.AlignmentFlag.AlignTop)
            self._lists.addLayout(self._sections[section], 2 if self._lists.count() else 3)
        layout = self._sections[section]
        if not layout.count():
            layout.addWidget(label(section, "heading"))
        layout.addSpacing(6)
        layout.addWidget(button(action.text().replace("&&", "&"), action.trigger, "link"))
        detail = label(description, "muted")
        detail.setIndent(2)
        layout.addWidget(detail)

    def clear_links(self, section: str) -> None:
        if section in self._sections:
            clear(self._sections[section])
