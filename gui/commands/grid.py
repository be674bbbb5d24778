"""The grid's commands: the clipboard, finding, sorting, rows and columns."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHeaderView, QMenu, QWidget

from gui.commands import Commands
from gui.data.table_editor.editor import TableEditor

if TYPE_CHECKING:
    from gui.window import MainWindow


class GridCommands(Commands):
    """Their shortcuts work only in the grid, so that other views can have the same ones."""

    order = 35

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._page = page = window.data_page
        self._grid, edits = page.grid, page.edits
        self._actions: list[QAction] = []
        window.menus["Edit"].addSeparator()
        cut = self._add("Edit", "Cu&t", partial(edits.copy, cut=True), "Ctrl+X", "mdi6.content-cut")
        copy = self._add("Edit", "&Copy", lambda: (self._table_editor() or edits).copy(), "Ctrl+C", "mdi6.content-copy")
        headed = self._add("Edit", "Copy with &headings", partial(edits.copy, headings=True))
        paste = self._add(
            "Edit", "&Paste", lambda: (self._table_editor() or edits).paste(), "Ctrl+V", "mdi6.content-paste"
        )
        clipboard = [cut, copy, headed, paste, self._add("Edit", "C&lear cells", edits.clear, "Del; Backspace")]
        self._also_for_tables = copy, paste
        self._add("Edit", "Select &all", self._grid.selectAll, "Ctrl+A")
        window.menus["Edit"].addSeparator()
        self._add("Edit", "&Find", self._start_search, "Ctrl+F", "mdi6.magnify", page)
        self._add("Edit", "Find &next", page.find_next, "F3", within=page)
        self._add("Edit", "Find pre&vious", partial(page.find_next, -1), "Shift+F3", within=page)
        window.menus["Edit"].addSeparator()
        rows = [
            self._add("Edit", "Insert rows a&bove", edits.insert_rows, "Ctrl++"),
            self._add("Edit", "Insert rows belo&w", partial(edits.insert_rows, below=True)),
            self._add("Edit", "&Delete rows", edits.delete_rows, "Ctrl+-"),
        ]
        columns = [
            self._add("Edit", "Insert a column to the l&eft", edits.insert_column),
            self._add("Edit", "Insert a column to the r&ight", partial(edits.insert_column, right=True)),
            self._add("Edit", "Delete colu&mns", edits.delete_columns),
        ]
        self.variables = window.add_action("Data", "&Variables…", page.edit_variable, icon="mdi6.tag-edit-outline")
        sorting = [
            self._add("Data", "Sort &ascending", partial(self._sort, False), icon="mdi6.sort-ascending"),
            self._add("Data", "Sort &descending", partial(self._sort, True), icon="mdi6.sort-descending"),
            self._add("Data", "Show in the &original order", self._grid.unsort),
        ]
        self._unsort = sorting[-1]
        self._attach_menu(self._grid, [clipboard, rows, columns, sorting, [self.variables]])
        self._attach_menu(self._grid.verticalHeader(), [clipboard, rows])
        self._attach_menu(self._grid.horizontalHeader(), [[self.variables], sorting, clipboard, columns])
        window.tabs.currentChanged.connect(self.refresh)
        self._grid.shown.connect(self.refresh)

    def _add(
        self,
        menu: str,
        text: str,
        slot: Callable[[], object],
        keys: str = "",
        icon: str = "",
        within: QWidget | None = None,
    ) -> QAction:
        action = self.window.add_action(menu, text, slot, icon, keys)
        context = Qt.ShortcutContext
        action.setShortcutContext(context.WidgetWithChildrenShortcut if within else context.WidgetShortcut)
        (within or self._grid).addAction(action)
        self._actions.append(action)
        return action

    def _attach_menu(self, widget: QWidget, sections: list[list[QAction]]) -> None:
        menu = QMenu(widget)
        for actions in sections:
            menu.addActions(actions)
            menu.addSeparator()
        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        widget.customContextMenuRequested.connect(partial(self._pop_up, menu, widget))

    def _pop_up(self, menu: QMenu, widget: QWidget, point: QPoint) -> None:
        """A right click on a heading outside the selection selects its row or column first."""
        if isinstance(widget, QHeaderView) and (section := widget.logicalIndexAt(point)) >= 0:
            rows, columns = self._grid.selected()
            if widget.orientation() == Qt.Orientation.Vertical:
                if section not in rows:
                    self._grid.selectRow(section)
            elif section not in columns or len(columns) == 1:
                self._grid.selectColumn(section)
        menu.popup((widget if isinstance(widget, QHeaderView) else self._grid).viewport().mapToGlobal(point))

    def _table_editor(self) -> TableEditor | None:
        """If it is the page on show."""
        page = self.window.tabs.currentWidget()
        return page if isinstance(page, TableEditor) and page.source.table else None

    def _start_search(self) -> None:
        self._page.search.setFocus()
        self._page.search.selectAll()

    def _sort(self, descending: bool) -> None:
        if name := self._page.current_name():
            self._grid.sort(name, descending)
        else:
            self._grid.said.emit("Click in the column to sort by.")

    def refresh(self) -> None:
        has_data = self.session.dataset is not None
        is_shown = has_data and self.window.tabs.currentWidget() is self._page
        for action in self._actions:
            action.setEnabled(is_shown or (action in self._also_for_tables and self._table_editor() is not None))
        self._unsort.setEnabled(is_shown and self._grid.sorted_by is not None)
        self.variables.setEnabled(has_data)
