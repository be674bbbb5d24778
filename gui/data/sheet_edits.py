"""What typing, the clipboard and the row and column commands do to the grid's selection."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from engine.arrays import Integers
from engine.data import cells, edits
from engine.data.dataset import Dataset
from gui.data.sheet import Sheet

RESHAPED = "A step has reshaped these rows, so they cannot be edited. Choose Original, above, to edit the data."
BEYOND = "That does not fit in the prepared table. Choose Original, above, to add rows and columns."


class SheetEdits(QObject):
    """An edit in the prepared table is made to the raw row that it came from, and the steps are applied again."""

    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        self._sheet, self._model, self._worker = sheet, sheet.cells, sheet.session.data_worker
        self._model.entered.connect(self._type)
        sheet.edit_refused.connect(self._explain)

    def _explain(self) -> None:
        self._may_edit([self._sheet.currentIndex().column()])

    def _may_edit(self, columns: Sequence[int] = ()) -> bool:
        names = self._model.names
        made = [names[column] for column in columns if 0 <= column < len(names) and not self._model.is_editable(column)]
        if self._sheet.is_reshaped:
            self._sheet.said.emit(RESHAPED)
        elif made:
            self._sheet.said.emit(f'"{made[0]}" is made by a preparation step. Change or remove that step instead.')
        return not (self._sheet.is_reshaped or made)

    def _selected(self) -> tuple[Integers, range]:
        """Without the spare row and column."""
        rows, columns = self._sheet.selected()
        return rows[rows < len(self._model.table)], range(columns.start, min(columns.stop, len(self._model.names)))

    def _raw_rows(self, rows: Integers) -> Integers:
        """A row below the table's end is a raw row that does not exist yet."""
        raw, inside = rows.copy(), rows < len(self._model.table)
        raw[inside] = self._model.table.index.take(self._model.positions(rows[inside]))
        return raw

    def _submit(self, text: str, change: Callable[[Dataset], Dataset], *, keeps_layout: bool = False) -> bool:
        self._sheet.said.emit("")
        return self._sheet.queue.edit_table(text, change, keeps_layout=keeps_layout)

    def _enter(self, text: str, rows: Integers, left: int, block: Sequence[Sequence[str]]) -> bool:
        columns, names = range(left, left + len(block)), self._model.names[left : left + len(block)]
        if not (len(rows) and block and self._may_edit(columns)):
            return False
        if not self._sheet.is_original and (rows[-1] >= len(self._model.table) or len(names) < len(block)):
            self._sheet.said.emit(BEYOND)
            return False
        change = partial(edits.with_block, rows=self._raw_rows(rows), names=names, block=block)
        return self._submit(text, change, keeps_layout=len(names) == len(block))

    def _type(self, row: int, column: int, text: str) -> None:
        if self._enter("typing", np.array([row]), column, [[text]]):
            self._model.hold(row, column, text)

    def clear(self) -> None:
        rows, columns = self._selected()
        self._enter("clear cells", rows, columns.start, [[""]] * len(columns))

    def copy(self, *, headings: bool = False, cut: bool = False) -> None:
        rows, columns = self._selected()
        if not (len(rows) and columns) or (cut and not self._may_edit(columns)):
            return
        table, order = self._model.table, self._model.order
        positions = self._model.positions(rows)

        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            if cut and self._model.table is table and self._model.order is order:
                self._enter("cut", rows, columns.start, [[""]] * len(columns))

        self._worker.submit(
            "Copying",
            lambda progress: cells.copied(table.iloc[:, columns.start : columns.stop], positions, headings=headings),
            done,
            self._sheet.say,
        )

    def paste(self) -> None:
        """One value fills the selection; a block goes at its top left corner."""
        (rows, columns), table = self._sheet.selected(), self._model.table
        if len(rows) > 1 or len(columns) > 1:
            inside = self._selected()
            rows, columns = inside[0] if len(inside[0]) else rows, inside[1] or columns

        def done(block: list[tuple[str, ...]]) -> None:
            if not table.index.equals(self._model.table.index):
                self._sheet.said.emit("The table changed before the text could be pasted. Please paste it again.")
            elif len(block) == len(block[0]) == 1:
                self._enter("paste", rows, columns.start, block * len(columns))
            else:
                self._enter("paste", rows[0] + np.arange(len(block[0])), columns.start, block)

        if len(rows):
            self._with_clipboard(done)

    def _with_clipboard(self, done: Callable[[list[tuple[str, ...]]], None]) -> None:
        # On the same queue as Copy, so that a paste right after it gets the new text.
        def read(_: None) -> None:
            if text := QApplication.clipboard().text():
                self._worker.submit("Pasting", lambda progress: cells.pasted(text), done, self._sheet.say)

        self._worker.submit("Pasting", lambda progress: None, read, self._sheet.say)

    def insert_rows(self, *, below: bool = False) -> None:
        """As many as are selected. They are shown in the original table, since a step might hide an empty row."""
        rows, sheet = self._selected()[0], self._sheet
        if not (sheet.session.dataset and self._may_edit()):
            return
        position = int(self._raw_rows(rows)[-below] + below) if len(rows) else len(sheet.session.dataset.raw)
        column = max(sheet.currentIndex().column(), 0)
        if self._submit("insert rows", partial(edits.with_rows_inserted, position=position, count=len(rows) or 1)):
            sheet.wants_original = not sheet.is_original or sheet.wants_original
            sheet.unsort()
            sheet.go_to(position, min(column, len(self._model.names)))

    def delete_rows(self) -> None:
        rows = self._selected()[0]
        if (
            len(rows)
            and self._may_edit()
            and self._submit("delete rows", partial(edits.without_rows, rows=self._raw_rows(rows)))
        ):
            self._sheet.go_to(int(rows[0]), max(self._sheet.currentIndex().column(), 0))

    def insert_column(self, *, right: bool = False) -> None:
        columns, dataset = self._selected()[1], self._sheet.session.dataset
        if dataset and self._may_edit():
            width = len(dataset.raw.columns)
            position = min(columns.stop if right else columns.start, width) if columns else width
            self._submit("insert column", partial(edits.with_column_inserted, position=position))

    def delete_columns(self) -> None:
        columns = self._selected()[1]
        if columns and self._may_edit(columns):
            names = self._model.names[columns.start : columns.stop]
            if self._submit("delete columns", partial(edits.without_columns, names=names)):
                self._sheet.go_to(max(self._sheet.currentIndex().row(), 0), columns.start)
