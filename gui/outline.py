"""The list of a project's data sets and analyses."""

from collections import Counter
from dataclasses import replace
from typing import Literal, NamedTuple

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from engine.project.snapshot import Entry, new_id
from gui import theme
from gui.item_models import Index
from gui.state import Selection, Session, Status
from gui.widgets import tooltip

State = Status | Literal["failed", "data"]

STATES: dict[State, tuple[str, str]] = {
    "data": ("Data set", "mdi6.table"),
    "fresh": ("Up to date", "mdi6.check-circle-outline"),
    "failed": ("No result", "mdi6.minus-circle-outline"),
    "stale": ("Out of date", "mdi6.alert-circle-outline"),
    "running": ("Working", "mdi6.timer-sand"),
    "incomplete": ("Not yet set up", "mdi6.circle-edit-outline"),
    "not run": ("Not yet run", "mdi6.circle-edit-outline"),
}
INDENT = 18
ROWS_IN_VIEW = 5  # the list grows by itself up to this many rows
DEPTH = Qt.ItemDataRole.UserRole


class _Row(NamedTuple):
    selection: Selection
    text: str
    state: State


class _Indenter(QStyledItemDelegate):
    """Sets each analysis in from its data set."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        indented = QStyleOptionViewItem(option)
        indented.rect = option.rect.adjusted(4 + INDENT * index.data(DEPTH), 0, 0, 0)
        super().paint(painter, indented, index)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not editor.property("modified"):  # Qt offers the old name again when the row's icon changes
            super().setEditorData(editor, index)


class Outline(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: list[_Row] = []
        self.setAccessibleName("Data sets and analyses")
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Indenter(self))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, keys, slot in (
            ("Rename", "F2", self.rename),
            ("Duplicate", "", self.duplicate),
            ("Delete", "Del", self.delete),
        ):
            action = self.addAction(text)
            action.setShortcut(QKeySequence(keys))
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(slot)
        self.currentRowChanged.connect(self._select)
        self.itemDelegate().commitData.connect(self._renamed, Qt.ConnectionType.QueuedConnection)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, rows = self._session, []
        for dataset in session.project.datasets.values():
            rows.append(_Row((dataset.id, ""), dataset.name, "data"))
            entries = (entry for entry in session.project.entries.values() if entry.dataset_id == dataset.id)
            seen: Counter[str] = Counter()
            for entry in entries:
                seen[entry.label] += 1
                text = entry.label + (f" ({seen[entry.label]})" if seen[entry.label] > 1 else "")
                rows.append(_Row((dataset.id, entry.id), text, self._state(entry)))
        with QSignalBlocker(self):
            earlier, self._rows = self._rows, rows
            if [row[:2] for row in rows] != [row[:2] for row in earlier]:  # refilling would end a rename
                self._fill()
            if rows != earlier:
                self._show_states()
            self.setCurrentRow(next((i for i, row in enumerate(rows) if row.selection == session.selection), -1))

    def _state(self, entry: Entry) -> State:
        return "failed" if self._session.was_refused(entry) else self._session.status(entry)

    def _fill(self) -> None:
        self.clear()
        height = self.fontMetrics().height() + 3
        self.setMinimumHeight(height * min(max(len(self._rows), 2), ROWS_IN_VIEW) + 2)
        for row in self._rows:
            item = QListWidgetItem(row.text, self)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setData(DEPTH, int(row.state != "data"))
            item.setSizeHint(QSize(0, height))
            font = item.font()
            font.setBold(row.state == "data")
            item.setFont(font)

    def _show_states(self) -> None:
        for index, row in enumerate(self._rows):
            item, (state, icon) = self.item(index), STATES[row.state]
            item.setIcon(theme.icon(icon))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, state)
            item.setToolTip(tooltip(row.text) + tooltip(f"{state}. Right-click to rename, duplicate or delete."))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.count():  # a selected icon has the theme's colour
            self._show_states()

    def _select(self, row: int) -> None:
        if row >= 0:
            self._session.select(*self._rows[row].selection)
            self._session.tab_requested.emit("Results" if self._session.entry else "Data")

    def rename(self) -> None:
        self.edit(self.currentIndex())

    def _renamed(self) -> None:
        project = self._session.project
        for index, ((dataset_id, entry_id), old, _) in enumerate(self._rows):
            name = self.item(index).text().strip()
            if name != old and entry_id:
                project = project.with_entry(replace(project.entries[entry_id], name=name))
            elif name != old and name:
                project = project.with_dataset(replace(project.datasets[dataset_id], name=name))
        self._rows = []  # so that a name which was rubbed out comes back
        if project is not self._session.project:
            self._session.commit("rename", project)
        self._refresh()

    def duplicate(self) -> None:
        session = self._session
        if session.entry:
            entry = replace(session.entry, id=new_id())
            session.commit("duplicate", session.project.with_entry(entry), (entry.dataset_id, entry.id))
        elif session.dataset:
            copy = replace(session.dataset, id=new_id(), name=f"{session.dataset.name} (copy)")
            session.commit("duplicate", session.project.with_dataset(copy), (copy.id, ""))

    def delete(self) -> None:
        session = self._session
        if session.entry:
            session.commit("delete analysis", session.project.without_entry(session.entry.id))
        elif session.dataset:
            session.commit("delete data set", session.project.without_dataset(session.dataset.id))
