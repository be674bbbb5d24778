"""The Data tab."""

from typing import Any

import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from engine.data.columns import level_name
from gui.state import Session

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class GridModel(QAbstractTableModel):
    def __init__(self, table: pd.DataFrame) -> None:
        super().__init__()
        self.table = table
        self._columns = [table[name].array for name in table.columns]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        value = self._columns[index.column()][index.row()]
        return "" if pd.isna(value) else level_name(value)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return self.table.columns[section] if orientation == Qt.Orientation.Horizontal else section + 1


class DataPage(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._model = GridModel(pd.DataFrame())
        self.setAccessibleName("Data")
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        prepared = self._session.prepared(or_earlier=True)
        if prepared and prepared.table is not self._model.table:
            model = GridModel(prepared.table)
            self.setModel(model)
            self._model = model
