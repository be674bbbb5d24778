"""A result table, ruled as in a journal."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView

from engine.results.blocks import Table
from engine.results.formats import format_cell
from gui import theme
from gui.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
MOST_VISIBLE_ROWS = 24
MEASURED_ROWS = 60
PADDING = 14
NARROWEST_LABELS = 130

_Role = Qt.ItemDataRole


class _Model(QAbstractTableModel):
    def __init__(self, table: Table, parent: QObject) -> None:
        super().__init__(parent)
        self.table = table
        self._alignments = [
            Qt.AlignmentFlag.AlignVCenter
            | (Qt.AlignmentFlag.AlignLeft if h.format == "text" else Qt.AlignmentFlag.AlignRight)
            for h in table.headings
        ]

    def text(self, row: int, column: int) -> str:
        return format_cell(self.table.rows[row][column], self.table.format_at(row, column))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.headings)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == _Role.TextAlignmentRole:
            return self._alignments[index.column()]
        if role == _Role.BackgroundRole and self.table.shading:
            return theme.shade(self.table.shading[index.row()][index.column()])
        if role == _Role.ToolTipRole:
            value = self.table.rows[index.row()][index.column()]
            return tooltip(f"{value:.8g}" if isinstance(value, float) else self.text(index.row(), index.column()))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _Role.DisplayRole:
            return self.table.headings[section].name
        return self._alignments[section] if role == _Role.TextAlignmentRole else None


class TableView(QTableView):
    """As tall and as wide as its content. Where the page is too narrow, the first column's labels wrap."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table = table
        self._model = _Model(table, self)
        self.setProperty("look", "result")
        self.setAccessibleName(table.title)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._row_height = self.fontMetrics().height() + 7
        self.verticalHeader().setMinimumSectionSize(self._row_height)
        self.verticalHeader().setDefaultSectionSize(self._row_height)
        self.setModel(self._model)
        self._measured = range(min(len(table.rows), MEASURED_ROWS))
        advance = self.fontMetrics().horizontalAdvance
        self._widths = [
            PADDING + max(map(advance, [heading.name, *(self._model.text(i, j) for i in self._measured)]))
            for j, heading in enumerate(table.headings)
        ]
        self._scrolls = len(table.rows) > MOST_VISIBLE_ROWS
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAsNeeded if self._scrolls else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )
        self._bar = self.verticalScrollBar().sizeHint().width()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMaximumWidth(sum(self._widths) + 10 * len(self._widths) + self._bar * self._scrolls)
        self._arrange(self.maximumWidth())

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 40)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange(self.width())

    def _arrange(self, width: int) -> None:
        width -= self._bar * self._scrolls
        spare = width - sum(self._widths)
        widths = [each + max(spare, 0) // len(self._widths) for each in self._widths]
        if spare < 0 and self.table.headings[0].format == "text":
            widths[0] = max(widths[0] + spare, min(widths[0], NARROWEST_LABELS))
        for column, each in enumerate(widths):
            self.setColumnWidth(column, each)
        for row in self._measured:
            height = self._row_height
            if widths[0] < self._widths[0]:
                text = self._model.text(row, 0)
                height = (
                    7 + self.fontMetrics().boundingRect(0, 0, widths[0] - 8, 0, Qt.TextFlag.TextWordWrap, text).height()
                )
            self.setRowHeight(row, max(height, self._row_height))
        rows = sum(self.rowHeight(row) for row in range(min(len(self.table.rows), MOST_VISIBLE_ROWS)))
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + 3 + self._bar * (sum(widths) > width))
