"""The grid widget. Nothing in it walks over all rows, however many are selected."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine.arrays import Integers
from gui.data.grid_model import GridModel
from gui.item_models import Index

MOST_SELECTED_RUNS = 1000
SAMPLED_ROWS = 20  # for the width of a column
MOST_FITTED_COLUMNS = 150  # later ones start at the default width
_LEFT, _RIGHT = (
    Qt.AlignmentFlag.AlignVCenter | side for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class _Cells(QStyledItemDelegate):
    """Paints a cell in one call to Python, where Qt's own painting makes seven."""

    def __init__(self, view: "GridView") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, column, palette, rect = self._view.cells, index.column(), option.palette, option.rect
        pen = palette.text()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, palette.highlight())
            pen = palette.highlightedText()
        elif self._view.shades_read_only and not model.is_editable(column):
            painter.fillRect(rect, palette.alternateBase())
        painter.setPen(pen.color())
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.drawRect(rect.adjusted(1, 1, -2, -2))
        if text := model.text(index.row(), column):
            rect = rect.adjusted(5, 0, -5, 0)
            text = option.fontMetrics.elidedText(
                text[:300].replace("\n", " "), Qt.TextElideMode.ElideRight, rect.width()
            )
            painter.drawText(rect, _RIGHT if model.is_numeric(column) else _LEFT, text)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(parent, frame=False, maxLength=2**30)
        editor.setAccessibleName("Cell")
        return editor


class GridView(QTableView):
    edit_refused = Signal()  # the user typed in a cell that is read-only

    def __init__(self, name: str) -> None:
        super().__init__()
        self.cells = GridModel(pd.DataFrame())
        self.shades_read_only = False
        self._widths: dict[str, int] = {}  # by name, so that they stay with their columns
        self.setAccessibleName(name)
        self.setModel(self.cells)
        self.setItemDelegate(_Cells(self))
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that knows the selection checks every cell of a column whenever it is painted.
            header.setSelectionModel(QItemSelectionModel(self.cells, header))
            header.setResizeContentsPrecision(0)
        self.horizontalHeader().setDefaultAlignment(_LEFT)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().sectionResized.connect(self._remember_width)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)

    def redraw(self) -> None:
        """Call after the model has been given a table."""
        for column, name in enumerate(self.cells.names[:MOST_FITTED_COLUMNS]):
            self.setColumnWidth(column, self._widths.get(name) or self.sizeHintForColumn(column))
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance(str(self.cells.rowCount())) + 18)
        self.verticalHeader().viewport().update()
        self.viewport().update()

    def sizeHintForColumn(self, column: int) -> int:
        width = self.fontMetrics().horizontalAdvance
        cells = max((width(self.cells.text(row, column)[:60]) for row in range(SAMPLED_ROWS)), default=0)
        heading = max(map(width, (self.cells.headerData(column, Qt.Orientation.Horizontal) or "").split("\n")))
        return min(max(cells + 16, heading + 48, 72), 260)

    def _remember_width(self, column: int, old: int, new: int) -> None:
        if column < len(self.cells.names):
            self._widths[self.cells.names[column]] = new

    def selected(self) -> tuple[Integers, range]:
        """The selected rows and columns."""
        ranges = list(self.selectionModel().selection())  # type: ignore[call-overload]
        if not ranges:
            return np.arange(0), range(0)
        left, right = ranges[-1].left(), ranges[-1].right()
        runs = sorted({(one.top(), one.bottom() + 1) for one in ranges if (one.left(), one.right()) == (left, right)})
        return np.concatenate([np.arange(*run) for run in runs]), range(left, right + 1)

    def go_to(self, row: int, column: int) -> None:
        index = self.cells.index(row, column)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(index)

    def scroll_to_column(self, name: str) -> None:
        self.updateGeometries()  # or a column that was just added would be beyond the scroll bar's range
        self.scrollTo(self.cells.index(max(self.rowAt(0), 0), self.cells.names.index(name)))

    def select_rows(self, rows: Integers) -> None:
        """`rows` are in rising order."""
        model, selection = self.cells, QItemSelection()
        starts = np.flatnonzero(np.diff(rows, prepend=-2) > 1)
        ends = np.append(starts[1:], len(rows)) - 1
        for top, bottom in zip(rows[starts[:MOST_SELECTED_RUNS]].tolist(), rows[ends].tolist(), strict=False):
            selection.select(model.index(top, 0), model.index(bottom, len(model.names) - 1))
        self.go_to(int(rows[0]), 0)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(self.currentIndex(), QTableView.ScrollHint.PositionAtCenter)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self.viewport().update()  # Qt's own lists every selected cell for a screen reader

    def keyboardSearch(self, search: str) -> None:
        self.edit_refused.emit()  # Qt's own reads the whole column

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self._step_down()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != QTableView.State.EditingState:
            self._step_down()
        else:
            super().keyPressEvent(event)

    def _step_down(self) -> None:
        index: QModelIndex = self.currentIndex()
        if index.isValid():
            self.go_to(min(index.row() + 1, self.cells.rowCount() - 1), index.column())


class PreviewGrid(GridView):
    """A table to look at in a dialog. Tab and Enter belong to the dialog."""

    def __init__(self, name: str, *, spells_kinds: bool = False) -> None:
        super().__init__(name)
        self.cells.spells_kinds = spells_kinds
        if spells_kinds:  # Qt would shorten a heading's two lines as if they were one
            self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setTabKeyNavigation(False)

    def show_table(self, table: pd.DataFrame) -> None:
        self._widths.clear()
        self.cells.show(table)
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()
        else:
            super().keyPressEvent(event)
