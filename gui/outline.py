"""The list of a project's data sets and analyses."""

from collections import Counter
from dataclasses import replace

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from engine.project.snapshot import new_id
from gui import theme
from gui.state import Selection, Session, Status
from gui.widgets import tooltip

ICONS: dict[Status, str] = {
    "fresh": "mdi6.check-circle-outline",
    "stale": "mdi6.alert-circle-outline",
    "running": "mdi6.timer-sand",
    "incomplete": "mdi6.circle-edit-outline",
    "not run": "mdi6.circle-edit-outline",
}
STATES: dict[Status, str] = {
    "fresh": "Up to date",
    "stale": "Out of date",
    "running": "Working…",
    "incomplete": "Not yet set up",
    "not run": "Not yet run",
}
INDENT = 18
ROWS_IN_VIEW = 5  # the list grows by itself up to this many rows
DEPTH = Qt.ItemDataRole.UserRole


class _Indenter(QStyledItemDelegate):
    """Sets each analysis in from its data set."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        indented = QStyleOptionViewItem(option)
        indented.rect = option.rect.adjusted(4 + INDENT * index.data(DEPTH), 0, 0, 0)
        super().paint(painter, indented, index)


class Outline(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: list[tuple[Selection, str, Status | None]] = []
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
        session = self._session
        rows: list[tuple[Selection, str, Status | None]] = []
        for dataset in session.project.datasets.values():
            rows.append(((dataset.id, ""), dataset.name, None))
            entries = (entry for entry in session.project.entries.values() if entry.dataset_id == dataset.id)
            seen: Counter[str] = Counter()
            for entry in entries:
                seen[entry.label] += 1
                text = entry.label + (f" ({seen[entry.label]})" if seen[entry.label] > 1 else "")
                rows.append(((dataset.id, entry.id), text, session.status(entry)))
        self.blockSignals(True)
        if rows != self._rows:
            self._rows = rows
            self.clear()
            height = self.fontMetrics().height() + 3
            self.setMinimumHeight(height * min(max(len(rows), 2), ROWS_IN_VIEW) + 2)
            for (_, entry_id), text, status in rows:
                item = QListWidgetItem(theme.icon(ICONS[status] if status else "mdi6.table"), text, self)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                state = STATES[status] if status else "Data set"
                item.setData(DEPTH, int(bool(entry_id)))
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, state)
                item.setToolTip(
                    tooltip(text) + tooltip(f"{state.rstrip('…')}. Right-click to rename, duplicate or delete.")
                )
                item.setSizeHint(QSize(0, height))
                font = item.font()
                font.setBold(not entry_id)
                item.setFont(font)
        self.setCurrentRow(next((index for index, row in enumerate(rows) if row[0] == session.selection), -1))
        self.blockSignals(False)

    def _select(self, row: int) -> None:
        if row >= 0:
            self._session.select(*self._rows[row][0])
            self._session.tab_requested.emit("Results" if self._session.entry else "Data")

    def rename(self) -> None:
        self.edit(self.currentIndex())

    def _renamed(self) -> None:
        session = self._session
        changed = [
            (row, self.item(i).text().strip()) for i, row in enumerate(self._rows) if self.item(i).text() != row[1]
        ]
        for ((dataset_id, entry_id), _, _), name in changed:
            project, self._rows = session.project, []
            if entry_id:
                session.commit("rename", project.with_entry(replace(project.entries[entry_id], name=name)))
            else:
                session.commit(
                    "rename", project.with_dataset(replace(project.datasets[dataset_id], name=name or "Data"))
                )

    def duplicate(self) -> None:
        session = self._session
        if session.entry:
            session.add_analysis(session.entry.analysis)
        elif session.dataset:
            copy = replace(session.dataset, id=new_id(), name=f"{session.dataset.name} (copy)")
            session.commit("duplicate", session.project.with_dataset(copy), (copy.id, ""))

    def delete(self) -> None:
        session = self._session
        if session.entry:
            session.commit("delete analysis", session.project.without_entry(session.entry.id))
        elif session.dataset:
            session.commit("delete data set", session.project.without_dataset(session.dataset.id))
