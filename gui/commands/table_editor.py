"""Typing a table."""

from typing import TYPE_CHECKING

from engine.results.formats import counted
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
        window.tabs.currentChanged.connect(self.refresh)

    def refresh(self) -> None:
        """A typed table is stored with a row for each cell, but that shows only in the grid."""
        source, status = self.editor.source, self.window.status
        if not (source.table and source.editable) or self.window.tabs.currentWidget() is self.window.data_page:
            status.describe("")
            return
        layers, *sides = source.table.counts.shape
        shape = " × ".join(map(str, sides + [layers] * (layers > 1)))
        status.describe(f"{shape} table, {counted(source.table.counts.sum(), 'observation')}")
