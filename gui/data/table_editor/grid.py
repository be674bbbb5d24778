"""The grid of the table editor, and typing in it."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractItemModel, QEvent, QModelIndex, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine.data.typed_table import COLUMN, CountTable
from engine.data.typed_table_text import parse_count
from engine.errors import InputError
from engine.results.formats import format_cell
from gui import theme
from gui.data.table_editor.model import DETAIL, CountModel, Edit
from gui.item_models import Index, Role

TYPING_PAUSE = 400  # milliseconds after which a count is used without waiting for Enter
TALLEST = 290

_Hint, _Move = QAbstractItemDelegate.EndEditHint, QTableView.CursorAction


class _Delegate(QStyledItemDelegate):
    """Shows the details under a count, and uses a count as soon as the typing pauses."""

    def __init__(self, model: CountModel, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self.refused = False
        self._provisional: tuple[QModelIndex, str] | None = None  # a cell, and what it held before the typing

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if detail := index.data(DETAIL):
            is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
            painter.save()
            painter.setFont(_smaller(option.font))
            painter.setPen(option.palette.highlightedText().color() if is_selected else QColor(theme.colours().muted))
            painter.drawText(
                option.rect.adjusted(0, 0, 0, -3), Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, detail
            )
            painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(index.data(Role.EditRole), parent)
        editor.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        editor.setAccessibleName(index.data(Role.AccessibleDescriptionRole) or "Label")
        self.refused, self._provisional = False, None
        if self._model.is_count(index):
            cell, before = self._model.index(index.row(), index.column()), editor.text()
            pause = QTimer(editor, singleShot=True, interval=TYPING_PAUSE)
            pause.timeout.connect(lambda: self._try(editor, cell, before))
            editor.textEdited.connect(lambda: pause.start())
        return editor

    def _try(self, editor: QLineEdit, cell: QModelIndex, before: str) -> None:
        try:
            parse_count(editor.text())
        except InputError:
            return
        if editor.isVisible():
            self._provisional = cell, before
            self._model.setData(cell, editor.text())

    def take_back(self) -> None:
        """Restore a count that was used during typing which then came to nothing."""
        if self._provisional:
            (cell, before), self._provisional = self._provisional, None
            self._model.setData(cell, before)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QLineEdit) and not editor.isModified():
            editor.setText(index.data(Role.EditRole))
            editor.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        self.refused = not model.setData(index, editor.text())
        if self.refused and self._provisional:
            self.take_back()
            model.setData(index, editor.text())  # refused again, which brings the reason back


def _smaller(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(max(font.pointSizeF() * 0.88, 7))
    return small


class CountGrid(QTableView):
    paste_requested = Signal()
    copy_requested = Signal()

    def __init__(self, apply: Callable[[Edit], bool]) -> None:
        super().__init__()
        self.counts = CountModel(apply, self)
        self.new_column: int | None = None  # Tab and Enter go down it, where reading order would meet old counts
        self._delegate = _Delegate(self.counts, self)
        self.setModel(self.counts)
        self.setItemDelegate(self._delegate)
        self.setAccessibleName("Table of counts")
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.setWordWrap(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        trigger = QTableView.EditTrigger
        self.setEditTriggers(
            trigger.AnyKeyPressed | trigger.DoubleClicked | trigger.SelectedClicked | trigger.EditKeyPressed
        )

    def display(self, table: CountTable, layer: int, editable: bool, percent: str, expected: bool) -> None:
        row, column = self.position()
        self.counts.display(table, layer, editable, percent, expected)
        if not self.currentIndex().isValid():
            self.go_to(row, column)
        metrics, total = self.fontMetrics(), format_cell(table.counts[layer].sum(), "integer")
        longest = [max(labels, key=len) for labels in table.levels]
        stub, heading = (
            min(metrics.horizontalAdvance(text) * 9 // 8 + 24, 190)
            for text in (max(longest[:COLUMN], key=len), longest[COLUMN])
        )
        widest = "100.0% " * bool(percent) + (f"· E {total}.0" if expected else "")
        self.horizontalHeader().setDefaultSectionSize(
            max(heading, 76, *(metrics.horizontalAdvance(text) + 12 for text in (total, widest)))
        )
        self.setColumnWidth(0, max(stub, 90))
        self.verticalHeader().setDefaultSectionSize(metrics.height() * (1 + bool(percent or expected)) + 6)
        self.setRowHeight(0, metrics.height() + 12)
        self._fit_height()

    def _fit_height(self) -> None:
        bar = self.horizontalScrollBar().sizeHint().height() * (self.horizontalHeader().length() > self.width() - 4)
        self.setFixedHeight(min(self.verticalHeader().length() + 2 * self.frameWidth() + bar, TALLEST))

    def position(self) -> tuple[int, int]:
        """The row and the column of counts nearest to the current cell."""
        index, (_, rows, columns) = self.currentIndex(), self.counts.table.counts.shape
        return min(max(index.row() - 1, 0), rows - 1), min(max(index.column() - 1, 0), columns - 1)

    def go_to(self, row: int, column: int) -> None:
        _, rows, columns = self.counts.table.counts.shape
        self.setCurrentIndex(self.counts.index(min(row + 1, rows), min(column + 1, columns)))

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Tab visits the counts in reading order. From a label it goes to the next label."""
        index = self.currentIndex()
        if action not in (_Move.MoveNext, _Move.MovePrevious):
            return super().moveCursor(action, modifiers)
        step, (row, column) = 1 if action == _Move.MoveNext else -1, self.position()
        _, rows, columns = self.counts.table.counts.shape
        if not (index.row() and index.column()):
            beside = index.sibling(index.row() + step * bool(index.row()), index.column() + step * (not index.row()))
            return beside if beside.isValid() and not self.counts.is_total(beside) else self.counts.index(1, 1)
        cell = row * columns + column + step * (columns if column == self.new_column else 1)
        return self.counts.index(cell // columns + 1, cell % columns + 1) if 0 <= cell < rows * columns else index

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.column() - 1 != self.new_column:
            self.new_column = None

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves on as Tab does, unless the entry was refused."""
        super().closeEditor(editor, _Hint.NoHint)
        if hint == _Hint.RevertModelCache:
            self._delegate.take_back()
        elif hint != _Hint.NoHint and not self._delegate.refused:
            action = _Move.MovePrevious if hint == _Hint.EditPreviousItem else _Move.MoveNext
            self.setCurrentIndex(self.moveCursor(action, Qt.KeyboardModifier.NoModifier))

    def _command(self, event: QKeyEvent) -> Callable[[], object] | None:
        if event.matches(QKeySequence.StandardKey.Paste):
            return self.paste_requested.emit
        if event.matches(QKeySequence.StandardKey.Copy):
            return self.copy_requested.emit
        return self._clear if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) else None

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._command(event):
            event.accept()
            return True
        handled = super().event(event)
        if event.type() == QEvent.Type.Resize:
            self._fit_height()
        return handled

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if command := self._command(event):
            command()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != QTableView.State.EditingState:
            self.setCurrentIndex(self.moveCursor(_Move.MoveNext, Qt.KeyboardModifier.NoModifier))
        else:
            super().keyPressEvent(event)

    def _clear(self) -> None:
        selection = self.selectionModel().selection()
        if selection.isEmpty():
            return
        area = selection.first()
        top, left = max(area.top() - 1, 0), max(area.left() - 1, 0)
        zeros = 0 * self.counts.table.counts[0, top : area.bottom(), left : area.right()]
        if zeros.size:
            self.counts.apply(lambda table: table.with_counts(self.counts.layer, top, left, zeros))
