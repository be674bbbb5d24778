"""A table of levels that can be labelled, merged, made missing and put in order."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QTableView, QVBoxLayout, QWidget

from gui.item_models import ROOT, Index, Role
from gui.widgets import button, label, tooltip

LEVEL, LABEL, COUNT, MISSING = range(4)
LEVELS_NEEDED = {"Merge": 2, "Up": 1, "Down": 1}  # selected, for a button to have something to do


class LevelRow(NamedTuple):
    level: str
    label: str
    missing: bool = False
    size: int = 0


class _Model(QAbstractTableModel):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[LevelRow] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 4

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_heading = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return ("Value", "Label", "Rows", "Missing")[section] if is_heading else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        extra = {LABEL: Qt.ItemFlag.ItemIsEditable, MISSING: Qt.ItemFlag.ItemIsUserCheckable}
        return super().flags(index) | extra.get(index.column(), Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = self.rows[index.row()], index.column()
        if role in (Role.DisplayRole, Role.EditRole):
            return (row.level, row.label, f"{row.size:,}", None)[column]
        if role == Role.ToolTipRole and column in (LEVEL, LABEL):
            return tooltip(row.level if column == LEVEL else row.label)
        if role == Role.CheckStateRole and column == MISSING:
            return Qt.CheckState.Checked if row.missing else Qt.CheckState.Unchecked
        if role == Role.TextAlignmentRole and column == COUNT:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        rows, row = list(self.rows), self.rows[index.row()]
        if index.column() == MISSING:
            rows[index.row()] = row._replace(missing=not row.missing)
        else:
            rows[index.row()] = row._replace(label=value.strip() or row.level)
        self.edited.emit(rows)
        return True


class LevelTable(QWidget):
    edited = Signal(object)  # all the rows, changed

    def __init__(self, *, in_full: bool) -> None:
        """`in_full` adds the counts and the order."""
        super().__init__()
        self._model = _Model()
        self._model.edited.connect(self.edited)
        self.view = view = QTableView()
        view.setAccessibleName("Levels")
        view.setModel(self._model)
        view.setMinimumHeight(130)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        view.setTabKeyNavigation(False)
        view.setWordWrap(False)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        view.horizontalHeader().setHighlightSections(False)
        view.horizontalHeader().setDefaultSectionSize(self.fontMetrics().horizontalAdvance("10,000,000") + 4)
        for column in (LEVEL, LABEL):
            view.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        view.setColumnHidden(COUNT, not in_full)
        commands: dict[str, Callable[[], None]] = {"Merge": self._merge, "Reset": self._reset}
        if in_full:
            commands |= {"Up": lambda: self._move(-1), "Down": lambda: self._move(1), "Reverse": self._reverse}
        self._buttons = {text: button(text, slot) for text, slot in commands.items()}
        buttons = QHBoxLayout()
        for each in self._buttons.values():
            each.setAutoDefault(True)  # so that Enter presses it, and not the dialog's OK
            buttons.addWidget(each)
        view.selectionModel().selectionChanged.connect(self._enable)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(view, 1)
        layout.addLayout(buttons)
        hint = "Double-click a label to change it. To merge levels, first drag over them or Ctrl-click them."
        layout.addWidget(label(hint, "muted"))

    def display(self, rows: Sequence[LevelRow]) -> None:
        model = self._model
        if {row.level for row in rows} == {row.level for row in model.rows}:
            model.rows = list(rows)
            self.view.viewport().update()
        else:
            model.beginResetModel()
            model.rows = list(rows)
            model.endResetModel()
        self._enable()

    def _enable(self) -> None:
        chosen = len(self._chosen())
        for text, each in self._buttons.items():
            each.setEnabled(chosen >= LEVELS_NEEDED.get(text, 0))

    def _chosen(self) -> set[int]:
        return {index.row() for index in self.view.selectionModel().selectedIndexes()}

    def _merge(self) -> None:
        chosen, rows = self._chosen(), self._model.rows
        labels = list(dict.fromkeys(rows[index].label for index in sorted(chosen)))
        merged = " + ".join(labels) if len(labels) < 5 else f"{labels[0]} + {len(labels) - 1} others"
        self.edited.emit([row._replace(label=merged) if row.label in labels else row for row in rows])

    def _reset(self) -> None:
        """The selected levels, or all if none is."""
        chosen, rows = self._chosen(), self._model.rows
        self.edited.emit(
            [
                LevelRow(row.level, row.level, False, row.size) if i in chosen or not chosen else row
                for i, row in enumerate(rows)
            ]
        )

    def _reverse(self) -> None:
        self.view.clearSelection()
        self.edited.emit(self._model.rows[::-1])

    def _move(self, step: int) -> None:
        chosen, rows = sorted(self._chosen(), reverse=step > 0), list(self._model.rows)
        if not (chosen and 0 <= chosen[0] + step < len(rows)):
            return
        moved = QItemSelection()
        for index in chosen:
            rows[index], rows[index + step] = rows[index + step], rows[index]
            moved.select(self._model.index(index + step, LEVEL), self._model.index(index + step, MISSING))
        self.edited.emit(rows)
        self.view.selectionModel().select(moved, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.view.scrollTo(self._model.index(chosen[0] + step, LEVEL))
