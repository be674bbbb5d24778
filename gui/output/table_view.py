"""A result table, ruled as in a journal."""

import textwrap
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QStyledItemDelegate, QTableView

from engine.results.blocks import Table
from engine.results.formats import format_cell
from gui import theme
from gui.item_models import ROOT, Index
from gui.output.keys import on_copy
from gui.widgets import tooltip

MOST_VISIBLE_ROWS = 24
MEASURED_ROWS = 60
PADDING = 14
NARROWEST_LABELS = 120
LONG_LABEL = 40  # characters

_Role = Qt.ItemDataRole


class _Model(QAbstractTableModel):
    def __init__(self, table: Table, parent: QObject) -> None:
        super().__init__(parent)
        self.table = table
        self.names = [heading.name for heading in table.headings]
        side, self._alignments = Qt.AlignmentFlag.AlignLeft, []
        for heading in table.headings:
            is_text = heading.format == "text"
            self._alignments.append(Qt.AlignmentFlag.AlignVCenter | (side if is_text else Qt.AlignmentFlag.AlignRight))
            side = side if is_text else Qt.AlignmentFlag.AlignHCenter  # or words would touch the numbers before them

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
            return self.names[section]
        return self._alignments[section] if role == _Role.TextAlignmentRole else None


def _broken(label: str) -> str:
    """A long interaction, with a line for each factor."""
    return label.replace(" × ", " ×\N{LINE SEPARATOR}") if len(label) > LONG_LABEL else label


class _BrokenLabels(QStyledItemDelegate):
    def displayText(self, value: Any, locale: Any) -> str:
        return _broken(str(value))


class TableView(QTableView):
    """As tall and as wide as its content. Where the page is too narrow, headings and labels wrap."""

    copy_requested = Signal(object)  # the table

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
        on_copy(self, lambda: self.copy_requested.emit(table))
        self._measured = range(min(len(table.rows), MEASURED_ROWS))
        spread = range(len(table.rows) - 1, MEASURED_ROWS - 1, -1 - len(table.rows) // MEASURED_ROWS)
        self._shown: Callable[[str], str] = str if spread else _broken  # rows that are not measured have one line
        columns = [
            [self._shown(self._model.text(i, j)) for i in (*self._measured, *spread)]
            for j in range(len(table.headings))
        ]
        lines = [[line for text in texts for line in text.split("\N{LINE SEPARATOR}")] for texts in columns]
        self._cells = [self._width_of(own) for own in lines]
        self._broken_columns = [j for j, own in enumerate(lines) if len(own) > len(columns[j])]
        for column in self._broken_columns:
            self.setItemDelegateForColumn(column, _BrokenLabels(self))
        self._widths = self._widths_under(self._model.names)
        self._scrolls = len(table.rows) > MOST_VISIBLE_ROWS
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAsNeeded if self._scrolls else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )
        self._bar = self.verticalScrollBar().sizeHint().width()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMaximumWidth(sum(self._widths) + 10 * len(self._widths) + self._bar * self._scrolls)
        self._arranged_for = 0  # a width; the first comes once the style sheet has given the headings their height

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 40)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._arranged_for:
            self._arrange(self.width())

    def _width_of(self, texts: list[str]) -> int:
        return PADDING + max(map(self.fontMetrics().horizontalAdvance, texts), default=0)

    def _widths_under(self, names: list[str]) -> list[int]:
        return [max(cells, self._width_of(name.splitlines())) for name, cells in zip(names, self._cells, strict=True)]

    def _arrange(self, width: int) -> None:
        self._arranged_for = width
        width -= self._bar * self._scrolls
        names = [heading.name for heading in self.table.headings]
        if sum(self._widths) > width:
            names = [textwrap.fill(name, max(8, len(name) * 2 // 3), break_long_words=False) for name in names]
        if names != self._model.names:
            self._model.names = names
            self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(names) - 1)
        widths = self._widths_under(names)
        spare = width - sum(widths)
        widths = [each + (max(spare, 0) + j) // len(widths) for j, each in enumerate(widths)]
        give = {
            j: widths[j] - NARROWEST_LABELS
            for j, heading in enumerate(self.table.headings)
            if heading.format == "text" and widths[j] > NARROWEST_LABELS and spare < 0
        }
        for j, most in give.items():
            widths[j] += max(-most, spare * most // sum(give.values()))
        for column, each in enumerate(widths):
            self.setColumnWidth(column, each)
        bounds = self.fontMetrics().boundingRect
        for row in self._measured:
            texts = {j: self._shown(self._model.text(row, j)) for j in {*give, *self._broken_columns}}
            boxes = (bounds(0, 0, widths[j] - 8, 0, Qt.TextFlag.TextWordWrap, text) for j, text in texts.items())
            self.setRowHeight(row, max([self._row_height, *(7 + box.height() for box in boxes)]))
        rows = sum(self.rowHeight(row) for row in range(min(len(self.table.rows), MOST_VISIBLE_ROWS)))
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + 3 + self._bar * (sum(widths) > width))
