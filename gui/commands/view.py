"""Docks and themes."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup

from gui import theme
from gui.commands import Commands

if TYPE_CHECKING:
    from gui.window import MainWindow


class ViewCommands(Commands):
    order = 80

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        menu = window.menus["View"]
        menu.addActions([dock.toggleViewAction() for dock in window.docks])
        window.add_action("View", "&Reset the layout", window.reset_layout)
        menu.addSeparator()
        group = QActionGroup(self)
        for name, text in {"system": "Follow the &system theme", "light": "&Light", "dark": "&Dark"}.items():
            action = group.addAction(window.add_action("View", text, partial(theme.choose, name)))
            action.setCheckable(True)
            action.setChecked(name == theme.chosen())
