"""What an empty window offers."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from gui.widgets import button, chain_tab_stops, clear, label, scrolling, tooltip

WIDTH, RECENT_WIDTH = 860, 300


class StartPage(QWidget):
    """The commands fill it."""

    def __init__(self) -> None:
        super().__init__()
        self._actions, self._tutorials, lists = QHBoxLayout(), QHBoxLayout(), QHBoxLayout()
        self._examples, self._recent = QVBoxLayout(), QVBoxLayout()
        self._tutorials.setSpacing(12)
        self._tutorials.addWidget(label("Ten-minute tutorials:", "muted", wrap=False))
        self._tutorials.addStretch()
        self._examples.addWidget(label("Examples", "heading"))
        lists.setSpacing(30)
        for links, stretch in (self._examples, 1), (self._recent, 0):
            links.setSpacing(0)
            links.setAlignment(Qt.AlignmentFlag.AlignTop)
            lists.addLayout(links, stretch)
        self._column = QWidget()
        self._column.setFixedWidth(WIDTH)
        layout = QVBoxLayout(self._column)
        layout.addStretch(1)
        layout.addWidget(label("LogitLab", "title"))
        layout.addWidget(label("Mixed logit models, logistic regression and contingency tables.", "muted"))
        layout.addSpacing(14)
        layout.addLayout(self._actions)
        layout.addWidget(label("You can also drop a file or a folder of files onto this window.", "muted"))
        layout.addLayout(self._tutorials)
        layout.addSpacing(14)
        layout.addLayout(lists)
        layout.addStretch(1)
        page = QFrame()
        page.setProperty("look", "page")
        QHBoxLayout(page).addWidget(self._column)
        area = scrolling(page)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.addWidget(area)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        chain_tab_stops(self._column)
        return super().focusNextPrevChild(forwards)

    def add_action(self, action: QAction, text: str) -> None:
        big = _button(f" {text}", action)
        big.setIcon(action.icon())
        big.setIconSize(QSize(24, 24))
        big.setMinimumHeight(48)
        self._actions.addWidget(big)

    def add_tutorial(self, action: QAction) -> None:
        self._tutorials.insertWidget(self._tutorials.count() - 1, _button(action.text(), action, "link"))

    def add_example(self, action: QAction, description: str) -> None:
        _add_link(self._examples, _button(action.text(), action, "link"), description)

    def show_recent(self, projects: Mapping[Path, QAction]) -> None:
        def fitted(text: str) -> str:
            return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, RECENT_WIDTH - 12)

        clear(self._recent)
        if projects:
            heading = label("Recent projects", "heading")
            heading.setFixedWidth(RECENT_WIDTH)
            self._recent.addWidget(heading)
        for path, action in projects.items():
            link = _button(fitted(path.stem), action, "link")
            link.setToolTip(tooltip(str(path)))
            _add_link(self._recent, link, fitted(str(path.parent)))


def _button(text: str, action: QAction, look: str = "") -> QPushButton:
    widget = button(text, action.trigger, look)
    widget.setAutoDefault(True)  # so that Enter presses it
    return widget


def _add_link(links: QVBoxLayout, link: QPushButton, description: str) -> None:
    detail = label(description, "muted")
    detail.setIndent(2)
    links.addSpacing(6)
    links.addWidget(link, alignment=Qt.AlignmentFlag.AlignLeft)
    links.addWidget(detail)
