"""A table of counts as Qt sees it: labels in the first row and column, totals in the last."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor, QFont

from engine.analyses.tables.blocks import with_totals
from engine.analyses.tables.typed import expected_counts
from engine.data.typed_table import COLUMN, LAYER, ROW, CountTable
from engine.data.typed_table_text import parse_count
from engine.results.formats import format_cell
from gui import theme
from gui.item_models import ROOT, Index, Role
from gui.widgets import tooltip

DETAIL = Role.UserRole  # the percentage and the expected count

Edit = Callable[[CountTable], CountTable]


class CountModel(QAbstractTableModel):
    """One layer of a table. `apply` carries out an edit, and says whether it was accepted."""

    def __init__(self, apply: Callable[[Edit], bool], parent: QObject) -> None:
        super().__init__(parent)
        self.apply = apply
        self.table, self.layer, self.editable = CountTable.blank(), 0, False
        self._percent, self._expected = "", np.zeros((0, 0))
        self._cells = np.zeros((3, 3))

    def display(self, table: CountTable, layer: int, editable: bool, percent: str, expected: bool) -> None:
        reshaped = table.counts.shape[ROW:] != self.table.counts.shape[ROW:]
        if reshaped:
            self.beginResetModel()
        self.table, self.layer, self.editable, self._percent = table, layer, editable, percent
        self._cells = with_totals(table.counts[layer])
        self._expected = expected_counts(table.counts[layer]) if expected else np.zeros((0, 0))
        if reshaped:
            self.endResetModel()
        else:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._cells) + 1

    def columnCount(self, parent: Index = ROOT) -> int:
        return int(self._cells.shape[1]) + 1

    def is_total(self, index: Index) -> bool:
        return index.row() == self.rowCount() - 1 or index.column() == self.columnCount() - 1

    def is_count(self, index: Index) -> bool:
        return index.row() > 0 and index.column() > 0 and not self.is_total(index)

    def place_of_label(self, index: Index) -> tuple[int, int]:
        """Its axis and its position. The corner holds the layer's label."""
        if index.row():
            return ROW, index.row() - 1
        return (COLUMN, index.column() - 1) if index.column() else (LAYER, self.layer)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        is_blank = not (index.row() or index.column() or self.table.names[LAYER])
        return flags if self.is_total(index) or is_blank or not self.editable else flags | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        i, j = index.row() - 1, index.column() - 1
        is_label = i < 0 or j < 0
        if role in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole) and is_label:
            axis, position = self.place_of_label(index)
            text = "Total" if self.is_total(index) else self.table.levels[axis][position]
            return tooltip(text) if role == Role.ToolTipRole else text
        if role == Role.DisplayRole:
            return format_cell(self._cells[i, j], "integer")
        if role == Role.EditRole:
            return f"{self._cells[i, j]:.0f}"
        if role == DETAIL and not is_label:
            return self._detail(i, j)
        if role in (Role.AccessibleDescriptionRole, Role.ToolTipRole) and not is_label:
            text = f"{index.sibling(i + 1, 0).data()}, {index.sibling(0, j + 1).data()}. {self._detail(i, j)}"
            return tooltip(text) if role == Role.ToolTipRole else text  # the labels may have scrolled out of sight
        if role == Role.TextAlignmentRole:
            across = Qt.AlignmentFlag.AlignLeft if j < 0 else Qt.AlignmentFlag.AlignHCenter
            is_two_lines = i >= 0 and (self._percent or self._expected.size)
            return across | (Qt.AlignmentFlag.AlignTop if is_two_lines else Qt.AlignmentFlag.AlignVCenter)
        if role == Role.BackgroundRole and not self.is_count(index):
            return QColor(theme.colours().info if is_label and not self.is_total(index) else theme.colours().window)
        if role == Role.FontRole and is_label:
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        return None

    def _detail(self, i: int, j: int) -> str:
        cells = self._cells
        whole = {"row": cells[i, -1], "column": cells[-1, j], "total": cells[-1, -1]}.get(self._percent)
        parts = [format_cell(cells[i, j] / whole, "percent")] if whole else []
        if i < self._expected.shape[0] and j < self._expected.shape[1] and cells[-1, -1]:
            parts.append(f"E {format_cell(self._expected[i, j], 'statistic')}")
        return " · ".join(parts)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row, column = index.row() - 1, index.column() - 1
        if self.is_count(index):
            return self.apply(
                lambda table: table.with_counts(self.layer, row, column, np.array([[parse_count(value)]]))
            )
        axis, position = self.place_of_label(index)
        return self.apply(lambda table: table.with_level(axis, position, value))
