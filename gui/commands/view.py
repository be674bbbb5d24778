"""Pages, docks and themes."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QSettings, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication

from engine.results.blocks import Plot, Table
from gui import theme
from gui.commands import Commands
from gui.focus import focus_first

if TYPE_CHECKING:
    from gui.window import MainWindow

DOCKS = ("&Project", "&Options", "&First plot", "&Second plot")
THEMES = {"system": "Follow the system &theme", "light": "&Light", "dark": "&Dark"}


class ViewCommands(Commands):
    """A dock shows if the user wants it and it has something to show."""

    order = 80

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        menu = window.menus["View"]
        for number, title in enumerate(map(window.tabs.tabText, range(window.tabs.count())), 1):
            window.add_action("View", title, partial(window.show_tab, title), keys=f"Ctrl+{number}")
        window.add_action("View", "&Next panel", self.focus_next_panel, keys="F6")
        self._need_data = menu.actions()
        menu.addSeparator()
        self.wanted = {}
        for dock, text in zip(window.docks, DOCKS, strict=True):
            self.wanted[dock] = action = window.add_action("View", text, self.refresh)
            action.setCheckable(True)
            action.setChecked(bool(QSettings().value(f"show {dock.objectName()}", True, bool)))
            action.toggled.connect(partial(_remember, dock.objectName()))
            dock.installEventFilter(self)
        window.workspace.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)  # Qt's own list of docks
        window.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        window.add_action("View", "&Reset the layout", self.reset)
        menu.addSeparator()
        group = QActionGroup(self)
        for name, text in THEMES.items():
            action = group.addAction(window.add_action("View", text, partial(theme.choose, name)))
            action.setCheckable(True)
            action.setChecked(name == theme.chosen())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close and self.window.isVisible():
            for dock, action in self.wanted.items():
                if dock is watched:
                    action.setChecked(False)
        return False

    def focus_next_panel(self) -> None:
        """The way out of a grid, where Tab moves from cell to cell."""
        window, page = self.window, self.window.tabs.currentWidget()
        panels = [window.outline, window.options, *(window.data_page.panels if page is window.data_page else [page])]
        panels += window.plot_docks
        focused = QApplication.focusWidget()
        after = next((i + 1 for i, panel in enumerate(panels) if focused and panel.isAncestorOf(focused)), 0)
        for panel in panels[after:] + panels[:after]:
            if focus_first(panel):
                panel.activateWindow()  # it may be floating
                return

    def reset(self) -> None:
        for action in self.wanted.values():
            action.setChecked(True)
        self.window.reset_layout()
        self.refresh()

    def refresh(self) -> None:
        has_data = bool(self.session.project.datasets)
        for action in self._need_data:
            action.setEnabled(has_data)
        empty = self.window.plot_docks[self._plots() :]
        for dock, action in self.wanted.items():
            if (visible := action.isChecked() and has_data and dock not in empty) == dock.isHidden():
                dock.setVisible(visible)

    def _plots(self) -> int:
        """Room is kept for plots until there is a result, so that the page does not jump when it comes."""
        entry = self.session.entry
        if entry is None:
            return 0
        keyed = None if entry.analysis.still_needed() else self.session.result(entry)
        if not keyed and self.session.status(entry) == "running":
            return 1 if self.window.plot_docks[1].isHidden() else 2
        has_numbers = keyed and any(isinstance(block, Table | Plot) for block in keyed.result.blocks)
        return len(keyed.result.plots) if keyed and has_numbers else 1


def _remember(name: str, wanted: bool) -> None:
    QSettings().setValue(f"show {name}", wanted)
