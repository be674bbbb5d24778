"""The offline manual: contents, search, and back and forward."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QToolButton, QVBoxLayout, QWidget

from gui import theme
from gui.help_browser import HelpBrowser
from gui.help_pages import HOME, read_pages, search
from gui.widgets import label


class HelpWindow(QWidget):
    """It has no parent, so that it can go behind the main window, and can be read while a dialog is open."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.setStyleSheet(theme.style_sheet())
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setProperty("help_page", HOME)
        self.pages = read_pages(folder)
        self.page_name = ""
        # Pages and how far each was scrolled, the nearest last.
        self._behind: list[tuple[str, int]] = []
        self._ahead: list[tuple[str, int]] = []
        self._listed: list[str] = []
        self.browser = HelpBrowser(folder)
        self.browser.anchorClicked.connect(self._follow)
        self.query = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.query.setAccessibleName("Search the manual")
        self.query.textChanged.connect(self._search)
        self.query.returnPressed.connect(self.browser.setFocus)
        self.contents = QListWidget()
        self.contents.setAccessibleName("Contents")
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentRowChanged.connect(self._choose)
        self.message = label(look="info")
        self.message.setMargin(8)
        side, top = QWidget(), QHBoxLayout()
        self.back = self._arrow(top, "Back", "mdi6.arrow-left", QKeySequence.StandardKey.Back)
        self.forward = self._arrow(top, "Forward", "mdi6.arrow-right", QKeySequence.StandardKey.Forward)
        self.back.triggered.connect(lambda: self._travel(self._behind, self._ahead))
        self.forward.triggered.connect(lambda: self._travel(self._ahead, self._behind))
        QShortcut(QKeySequence.StandardKey.Find, self, self.query.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        top.addWidget(self.query, 1)
        side.setFixedWidth(270)
        left, right, layout = QVBoxLayout(side), QVBoxLayout(), QHBoxLayout(self)
        left.addLayout(top)
        left.addWidget(self.contents)
        right.addWidget(self.browser, 1)
        right.addWidget(self.message)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(side)
        layout.addLayout(right, 1)
        self.resize(1020, 660)
        self._list()

    def _arrow(self, layout: QHBoxLayout, text: str, icon: str, keys: QKeySequence.StandardKey) -> QAction:
        action = QAction(theme.icon(icon), text, self)
        action.setShortcuts(keys)
        arrow = QToolButton(autoRaise=True)
        arrow.setAccessibleName(text)
        arrow.setDefaultAction(action)
        layout.addWidget(arrow)
        return action

    def open_page(self, address: str) -> None:
        """The name of a page, which may be followed by # and a heading."""
        name, _, heading = address.partition("#")
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()
        with QSignalBlocker(self.query):
            self.query.clear()
        self._list()
        self._visit(name if name in self.pages else HOME, heading)
        self.browser.setFocus()

    def _visit(self, name: str, heading: str = "") -> None:
        if self.page_name and (name != self.page_name or heading):
            self._behind.append((self.page_name, self.browser.verticalScrollBar().value()))
            self._ahead.clear()
        self._show(name)
        self.browser.go_to_heading(heading)

    def _travel(self, source: list[tuple[str, int]], other: list[tuple[str, int]]) -> None:
        other.append((self.page_name, self.browser.verticalScrollBar().value()))
        name, position = source.pop()
        self._show(name)
        self.browser.scroll_to(position)

    def _show(self, name: str) -> None:
        if name != self.page_name:
            self.page_name = name
            self.browser.show_markdown(self.pages[name].text)
        self.browser.highlight(self.query.text())
        self.setWindowTitle(f"Help: {self.pages[name].title}")
        self.back.setEnabled(bool(self._behind))
        self.forward.setEnabled(bool(self._ahead))
        self.message.hide()
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(self._listed.index(name) if name in self._listed else -1)

    def _list(self) -> None:
        self._listed = [page.name for page in search(self.pages, self.query.text())]
        with QSignalBlocker(self.contents):
            self.contents.clear()
            self.contents.addItems([self.pages[name].title for name in self._listed])

    def _search(self, query: str) -> None:
        self._list()
        self._visit(self._listed[0] if self._listed and query.strip() else self.page_name)
        if not self._listed:
            self._say("No page has all of these words.")

    def _choose(self, row: int) -> None:
        if row >= 0:
            self._visit(self._listed[row])

    def _follow(self, url: QUrl) -> None:
        name = url.path().removeprefix("./").removesuffix(".md") or self.page_name
        if url.isRelative() and name in self.pages:
            self._visit(name, url.fragment())
        else:
            self._say(f"This link leads outside the manual, to {url.toString()}")

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self.message.show()
