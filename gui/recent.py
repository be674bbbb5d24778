"""The projects that were last opened or saved."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QMenu

from gui.mnemonics import menu_text
from gui.start_page import StartPage

MOST_RECENT = 6


class RecentMenu(QMenu):
    """It keeps the start page's list the same as its own."""

    chosen = Signal(Path)

    def __init__(self, parent: QMenu, start_page: StartPage) -> None:
        super().__init__("Open a &recent project", parent)
        self._start_page = start_page
        self._show(_stored())

    def remember(self, path: Path) -> None:
        self._store([*dict.fromkeys([path, *_stored()])][:MOST_RECENT])

    def forget(self, path: Path) -> None:
        self._store([other for other in _stored() if other != path])

    def _store(self, paths: list[Path]) -> None:
        QSettings().setValue("recent", [str(path) for path in paths])
        self._show(paths)

    def _show(self, paths: list[Path]) -> None:
        for old in self.actions():
            self.removeAction(old)
            old.deleteLater()  # it may be delivering the click that led here
        actions = {path: self.addAction(menu_text(path.stem), partial(self.chosen.emit, path)) for path in paths}
        for path, action in actions.items():
            action.setStatusTip(str(path))
        self._start_page.show_recent(actions)
        self.setEnabled(bool(paths))


def _stored() -> list[Path]:
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []
