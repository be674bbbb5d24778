"""The first rows of a file: as a table once it has been understood, and as its lines until then."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from engine.data.columns import kind_of
from engine.data.readers.cells import spelled
from engine.data.readers.options import Reading

PREVIEW_ROWS = 100
KINDS = {"numeric": "numbers", "nominal": "categories", "ordinal": "ordered categories"}

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class PreviewModel(QAbstractTableModel):
    def __init__(self, reading: Reading, *, as_lines: bool) -> None:
        super().__init__()
        self._table, self._lines = None if as_lines else reading.table, reading.first_lines

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._lines) if self._table is None else min(len(self._table), PREVIEW_ROWS)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1 if self._table is None else len(self._table.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            if self._table is None:
                return self._lines[index.row()].replace("\t", " → ")
            return spelled(self._table.iat[index.row(), index.column()])[:200].replace("\n", " ")
        if role == Qt.ItemDataRole.TextAlignmentRole and self._kind(index.column()) == "numeric":
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return section + 1
        if self._table is None:
            return "The file as it is written"
        return f"{self._table.columns[section][:40]}\n{KINDS[self._kind(section)]}"

    def _kind(self, column: int) -> str:
        return "" if self._table is None else kind_of(self._table[self._table.columns[column]])
