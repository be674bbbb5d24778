"""Typing a table."""

from typing import TYPE_CHECKING

from gui.commands import Commands
from gui.data.table_editor.editor import TITLE, TableEditor

if TYPE_CHECKING:
    from gui.window import MainWindow


class TableEditorCommands(Commands):
    order = 45

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.editor = TableEditor(self.session)
        window.tabs.insertTab(1, self.editor, TITLE)
        self.editor.copy_requested.connect(window.results.copy_requested)
        self.editor.menu_requested.connect(window.results.menu_requested)
        action = window.add_action("Data", "&Type a table", self.editor.start_blank, "mdi6.table-edit", "Ctrl+T")
        action.setIconText("Type a table")
        action.setToolTip("Type a table of counts")
        window.toolbar.addSeparator()
        window.toolbar.addAction(action)
        window.start_page.add_action(action, "Type a table")
