"""The Table editor tab: counts above, and what they mean below."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QHBoxLayout, QLineEdit, QMenu, QPushButton, QVBoxLayout, QWidget

from engine.analyses.tables.crosstab import SHORT, CrosstabAnalysis
from engine.analyses.tables.typed import FOLLOW_UPS
from engine.data.typed_table import COLUMN, LAYER, NOUNS, ROW, CountTable
from engine.data.typed_table_text import as_pasteable, parse_table, pasted_into
from engine.errors import InputError
from engine.results.blocks import Notice, Remedy, Result, Table, Text
from gui.data.table_editor.grid import CountGrid
from gui.data.table_editor.menu import AxisMenu
from gui.data.table_editor.model import Edit
from gui.data.table_editor.source import TableSource
from gui.forms.fields import ComboBox
from gui.output.page_area import PageArea
from gui.output.result_page import ResultPage
from gui.state import Session
from gui.widgets import button, label

TITLE = "Table editor"
PERCENTS = {"row": "Row percent", "column": "Column percent", "total": "Percent of total", "": "No percent"}
INVITATION = Result(
    "Type the counts",
    "Tab or Enter moves to the next cell, and a double click changes a label. You can also paste a table, with or "
    "without its labels and totals. The conclusion appears here once two rows and two columns have counts.",
    (),
)


class TableEditor(QWidget):
    copy_requested = Signal(object)  # a table of the conclusion
    menu_requested = Signal(object, QPoint)  # for such a table, at a point on the screen

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.source = session, TableSource(session, self)
        self._dataset_id, self._layer, self._percent = "", 0, "row"
        self._drawn: tuple[object, ...] = ()
        self._result = INVITATION
        self.grid = CountGrid(self.apply)
        self.grid.paste_requested.connect(self.paste)
        self.grid.copy_requested.connect(self.copy)
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.grid.customContextMenuRequested.connect(self._show_context_menu)
        self.message = label(look="warning")
        self.message.setMargin(6)
        self.message.hide()
        self._area = PageArea("Conclusion")
        self._area.show_result(INVITATION)
        self._area.remedy_chosen.connect(self._apply_remedy)
        self._area.copy_requested.connect(self.copy_requested)
        self._area.menu_requested.connect(self.menu_requested)

        self._workspace, self._vacancy = QWidget(), self._make_vacancy()
        top, inner, outer = QVBoxLayout(), QVBoxLayout(self._workspace), QVBoxLayout(self)
        top.setContentsMargins(10, 8, 10, 8)
        top.addLayout(self._make_names())
        top.addLayout(self._make_tools())
        top.addWidget(self.grid)
        top.addWidget(self.message)
        inner.addLayout(top)
        inner.addWidget(self._area, 1)
        inner.addLayout(self._make_follow_ups())
        outer.addWidget(self._workspace)
        outer.addWidget(self._vacancy)
        for layout in inner, outer:
            layout.setContentsMargins(0, 0, 0, 0)
        inner.setSpacing(0)
        top.setSpacing(6)
        self._workspace.hide()
        self.setFocusProxy(self.grid)
        session.changed.connect(self._refresh)
        self.source.counted.connect(self._refresh)

    # The parts

    def _make_vacancy(self) -> QWidget:
        page, self._reason = QWidget(), label(look="muted")
        self._reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._from_columns = button("Count columns of the data", self._start_counting)
        layout = QVBoxLayout(page)
        layout.addStretch()
        layout.addWidget(self._reason)
        for choice in button("Type a table", self.start_blank, "primary"), self._from_columns:
            layout.addWidget(choice, alignment=Qt.AlignmentFlag.AlignCenter)
        layout.addStretch()
        return page

    def _make_names(self) -> QHBoxLayout:
        row = QHBoxLayout()
        self.names: dict[int, QLineEdit] = {}
        self._captions = {}
        for axis in ROW, COLUMN, LAYER:
            self.names[axis] = name = QLineEdit()
            self._captions[axis] = label(f"{NOUNS[axis].capitalize()}s", wrap=False)
            name.setAccessibleName(f"Name of the {NOUNS[axis]} variable")
            name.setToolTip(name.accessibleName())
            name.setMinimumWidth(50)
            name.editingFinished.connect(partial(self._rename_variable, axis))
            row.addWidget(self._captions[axis])
            row.addWidget(name, 1)
        self.layers = ComboBox("Layer shown")
        self.layers.setToolTip("The layer shown. Its label is in the table's corner.")
        self.layers.chosen.connect(self._show_layer)
        row.addWidget(self.layers, 1)
        return row

    def _make_tools(self) -> QHBoxLayout:
        self.menus = {axis: AxisMenu(axis, self.grid) for axis in (ROW, COLUMN, LAYER)}
        for axis, menu in self.menus.items():
            menu.edit_chosen.connect(partial(self._rearrange, axis))
        self._editing = [*map(_menu_button, self.menus.values()), button("Paste", self.paste)]
        self._copier = button("Copy into an editable table", self._start_copy)
        self._copier.setToolTip("These counts come from the data's columns. A copy can be changed freely.")
        self.percent, self.expected = ComboBox("Percentages"), QCheckBox("Expected (E)")
        self.percent.setMinimumContentsLength(11)
        self.percent.fill(PERCENTS, self._percent)
        self.percent.chosen.connect(self._show_percent)
        self.expected.setAccessibleName("Expected counts")
        self.expected.setToolTip("The count that each cell would have if rows and columns were unrelated.")
        self.expected.setChecked(True)
        self.expected.toggled.connect(lambda: self._refresh())
        row = QHBoxLayout()
        for tool in *self._editing, self._copier:
            tool.setMinimumWidth(56)
            row.addWidget(tool)
        row.addStretch()
        row.addWidget(self.percent)
        row.addWidget(self.expected)
        return row

    def _make_follow_ups(self) -> QHBoxLayout:
        names, others = list(FOLLOW_UPS), QMenu("Other tests", self)
        for name in names[2:]:
            others.addAction(name, partial(self._test, name))
        self._follow_ups = [
            *(button(name, partial(self.source.follow_up, name)) for name in names[:2]),
            _menu_button(others),
        ]
        row = QHBoxLayout()
        row.setContentsMargins(10, 6, 10, 6)
        row.setSpacing(6)
        for each in self._follow_ups:
            row.addWidget(each)
        row.addStretch()
        row.addWidget(button("All results", self._show_results, "link"))
        return row

    # Showing

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        source = self.source
        source.update()
        table = source.table
        self._vacancy.setVisible(table is None)
        self._workspace.setVisible(table is not None)
        if table is None:
            self._reason.setText(source.problem or ("Counting…" if source.entry else "This data set has no table yet."))
            self._from_columns.setVisible(source.entry is None)
            return
        if self._dataset_id != self._session.selection[0]:
            self._dataset_id, self._layer = self._session.selection[0], 0
            self.grid.reset()  # or a count that is being typed would land in the other table
            self.grid.go_to(0, 0)
        self._layer = min(self._layer, len(table.counts) - 1)
        view = (table, self._layer, source.editable, self._percent, self.expected.isChecked())
        if view != self._drawn:
            self._drawn = view
            self.grid.display(*view)
            self._show_controls(table)
        self._show_conclusion(table)

    def _show_controls(self, table: CountTable) -> None:
        editable = self.source.editable
        self.message.hide()
        for axis, name in self.names.items():
            name.setText(table.names[axis])
            name.setCursorPosition(0)
            name.setReadOnly(not editable)
        for part in self.names[LAYER], self._captions[LAYER], self.layers:
            part.setVisible(bool(table.names[LAYER]))
        self.layers.fill(dict(enumerate(table.levels[LAYER])), self._layer)
        for tool in self._editing:
            tool.setVisible(editable)
        self._copier.setVisible(not editable)
        for each in self._follow_ups:
            each.setEnabled(bool(table.counts.any()))

    def _show_conclusion(self, table: CountTable) -> None:
        entry, pooled = self.source.reported, table.counts.sum(LAYER)
        assert entry
        keyed, is_fresh = self._session.result(entry), self._session.status(entry) == "fresh"
        is_begun = min(pooled.any(0).sum(), pooled.any(1).sum()) > 1 or not self.source.editable
        result = keyed.result if keyed and is_begun else INVITATION
        if (is_fresh or result is INVITATION) and result is not self._result:
            self._result = result
            self._area.show_result(_essentials(result))
        self.page.setEnabled(is_fresh or self._result is INVITATION)  # greyed while it is out of date

    @property
    def page(self) -> ResultPage:
        return self._area.page

    def _select_table(self) -> None:
        if entry := self.source.reported:
            self._session.select(entry.dataset_id, entry.id)

    def _apply_remedy(self, remedy: Remedy) -> None:
        self._select_table()
        self._session.apply_remedy(remedy)

    def _show_results(self) -> None:
        self._select_table()
        self._session.tab_requested.emit("Results")

    def _show_layer(self, layer: int) -> None:
        self._layer = layer
        self._refresh()

    def _show_percent(self, percent: str) -> None:
        self._percent = percent
        self._refresh()

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))

    # Starting

    def start_blank(self) -> None:
        self.source.add_blank()
        self._begin()

    def _start_copy(self) -> None:
        self.source.add_copy()
        self._begin()

    def _start_counting(self) -> None:
        self._session.add_analysis(CrosstabAnalysis(output=SHORT))
        self._session.tab_requested.emit(TITLE)

    def _test(self, name: str) -> None:
        """Its conclusion appears under the table, where a label or a count can be put right."""
        self.source.follow_up(name)
        self._session.tab_requested.emit(TITLE)

    def _begin(self) -> None:
        self._session.tab_requested.emit(TITLE)
        self.grid.go_to(0, 0)
        self.grid.setFocus()

    # Editing

    def apply(self, edit: Edit, text: str = "change of the table") -> bool:
        """Whether it was accepted. If not, the reason is shown under the grid."""
        if not (self.source.editable and self.source.table):
            self._say("These counts come from the data's columns. Copy them into an editable table to change them.")
            return False
        try:
            table = edit(self.source.table)
        except InputError as error:
            self._say(str(error))
            return False
        self._say("")
        self.source.commit(text, table)
        return True

    def paste(self) -> None:
        try:
            pasted = parse_table(QApplication.clipboard().text())
        except InputError as error:
            self._say(str(error))
            return
        row, column = self.grid.position()
        if self.apply(lambda table: pasted_into(table, pasted, self._layer, row, column), "paste"):
            self._say(pasted.remark)

    def copy(self) -> None:
        QApplication.clipboard().setText(as_pasteable(self.grid.counts.table, self._layer))

    def _rename_variable(self, axis: int) -> None:
        name, table = self.names[axis], self.source.table
        if table and name.isModified():
            name.setModified(False)
            if not self.apply(lambda table: table.with_name(axis, name.text()), "renaming"):
                name.setText(table.names[axis])

    def _rearrange(self, axis: int, edit: Edit, then_at: int) -> None:
        size = self.grid.counts.table.counts.size
        if self.apply(edit, f"change of {NOUNS[axis]}s"):
            is_added = self.grid.counts.table.counts.size > size  # then typing begins at its first cell
            place = [self._layer, *((0, 0) if is_added else self.grid.position())]
            place[axis] = then_at
            self._show_layer(place[LAYER])
            self.grid.go_to(*place[ROW:])
            self.grid.new_column = then_at if is_added and axis == COLUMN else None
            self.grid.setFocus()

    def _show_context_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy the table", self.copy)
        if self.source.editable:
            menu.addAction("Paste", self.paste)
            menu.addSeparator()
            for each in self.menus.values():
                menu.addMenu(each)
        menu.popup(self.grid.viewport().mapToGlobal(point))


def _menu_button(menu: QMenu) -> QPushButton:
    opener = QPushButton(menu.title())
    opener.setMenu(menu)
    return opener


def _essentials(result: Result) -> Result:
    """The findings, the notices that come before any table, and the main tests."""
    first = next((index for index, block in enumerate(result.blocks) if isinstance(block, Table)), len(result.blocks))
    words = [block for block in result.blocks[:first] if isinstance(block, Text | Notice)]
    tests = [block for block in result.blocks if isinstance(block, Table) and block.title.startswith("Tests")]
    return Result(result.title, result.subtitle, (*words, *tests[:1]))
