"""A table as Qt sees it. Cells are read straight from the columns' arrays."""

from collections.abc import Collection
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, Qt, Signal

from engine.arrays import Integers
from engine.data.columns import Kind, kind_of, level_name
from gui import theme
from gui.forms.fields import KIND_ICONS
from gui.item_models import ROOT, Index, Role
from gui.widgets import tooltip

LONG_TEXT = 20  # characters, above which a cell may be cut short
LONG_NAME = 32
KIND_WORDS: dict[Kind, str] = {"numeric": "numbers", "nominal": "categories", "ordinal": "ordered categories"}

_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


class GridModel(QAbstractTableModel):
    """An editable one can end in a spare row and a spare column, which become real when they are typed in."""

    entered = Signal(int, int, str)  # row, column, text

    def __init__(self, table: pd.DataFrame) -> None:
        super().__init__()
        self._rows = self._width = 0
        self.spells_kinds = False  # under each name, for those who do not know the icons yet
        self.pending: dict[tuple[int, int], str] = {}  # typed, and on its way into the table
        self._icons = {kind: theme.icon(name) for kind, name in KIND_ICONS.items()}
        self.show(table)

    def show(
        self,
        table: pd.DataFrame,
        order: Integers | None = None,
        editable: Collection[str] = (),
        spare: tuple[bool, bool] = (False, False),
    ) -> None:
        """Never resets the model, which would lose the selection and a half-typed cell."""
        self.table, self.order, self.spare = table, order, spare
        self.names = [str(name) for name in table.columns.tolist()]
        self._length = len(table)
        self._column = cache(partial(_column, table))  # only those in sight are ever looked at
        self._editable = [name in editable for name in self.names] + [spare[1]]
        typed = max((row + 1 for row, _ in self.pending), default=0) if spare[0] else 0
        self._resize(max(len(table), typed) + spare[0], len(self.names) + spare[1])

    def hold(self, row: int, column: int, text: str) -> None:
        """Show typed text until the table has it. There is always a spare row below it to go on typing in."""
        self.pending[row, column] = text
        if self.spare[0]:
            self._resize(max(self._rows, row + 2), self._width)

    def _resize(self, rows: int, width: int) -> None:
        if rows > self._rows:
            self.beginInsertRows(ROOT, self._rows, rows - 1)
            self._rows = rows
            self.endInsertRows()
        elif rows < self._rows:
            self.beginRemoveRows(ROOT, rows, self._rows - 1)
            self._rows = rows
            self.endRemoveRows()
        if width > self._width:
            self.beginInsertColumns(ROOT, self._width, width - 1)
            self._width = width
            self.endInsertColumns()
        elif width < self._width:
            self.beginRemoveColumns(ROOT, width, self._width - 1)
            self._width = width
            self.endRemoveColumns()
        if width:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, width - 1)

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._width

    def positions(self, rows: Integers) -> Integers:
        """Where rows of the grid are in the table."""
        return rows if self.order is None else self.order[rows]

    def is_editable(self, column: int) -> bool:
        return column < len(self._editable) and self._editable[column]

    def is_numeric(self, column: int) -> bool:
        return column < len(self.names) and self._column(column).kind == "numeric"

    def text(self, row: int, column: int, *, exact: bool = False) -> str:
        if (row, column) in self.pending:
            return self.pending[row, column]
        if row >= self._length or column >= len(self.names):
            return ""
        _, values, levels = self._column(column)
        value = values[row if self.order is None else self.order[row]]
        if levels is not None:
            return str(levels[value]) if value >= 0 else ""
        if pd.isna(value):
            return ""
        is_long = isinstance(value, float) and not value.is_integer()
        return f"{value:.7g}" if is_long and not exact else level_name(value)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.text(index.row(), index.column(), exact=role == Role.EditRole)
        if role == Role.ToolTipRole and len(text := self.text(index.row(), index.column())) > LONG_TEXT:
            return tooltip(text[:1000])
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.entered.emit(index.row(), index.column(), value)
        return True

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.is_editable(index.column()) else _READ_ONLY

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role != Role.DisplayRole:
                return None
            # A row's position in the table, however it is sorted, is what results and messages call it.
            return "+" if section >= self._length else str(self.positions(np.array(section)) + 1)
        if section >= len(self.names):
            return "+" if role == Role.DisplayRole else None
        name = self.names[section]
        if role == Role.DecorationRole:
            return self._icons[self._column(section).kind]
        if role == Role.ToolTipRole:
            return tooltip(f"{name} ({self._column(section).kind})")
        if role == Role.DisplayRole and self.spells_kinds:
            return f"{name[:LONG_NAME]}{'…' * (len(name) > LONG_NAME)}\n{KIND_WORDS[self._column(section).kind]}"
        return name if role == Role.DisplayRole else None


class _Column(NamedTuple):
    kind: Kind
    values: Any  # numbers, or codes into the levels
    levels: Any = None


def _column(table: pd.DataFrame, position: int) -> _Column:
    values = table.iloc[:, position]
    if isinstance(values.array, pd.Categorical):
        return _Column(kind_of(values), values.array.codes, values.array.categories.array)
    return _Column(kind_of(values), values.to_numpy())
