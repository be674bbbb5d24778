"""The selected data set in a grid: which of its tables is shown, and in which order."""

from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt, Signal

from engine.arrays import Integers
from engine.data import cells
from engine.data.dataset import Prepared
from engine.errors import InputError
from gui.data.edit_queue import EditQueue
from gui.data.grid_view import GridView
from gui.state import Session


class Sheet(GridView):
    """Sorting changes only what is shown, so it makes no result out of date."""

    said = Signal(str)  # why something could not be done
    shown = Signal()
    found = Signal(int)  # the number of matching cells

    def __init__(self, session: Session) -> None:
        super().__init__("Data")
        self.session, self.queue = session, EditQueue(session, self)
        self.shades_read_only = True
        self.wants_original = False
        self.is_original = True  # whether every raw row is shown, with no step applied
        self.is_reshaped = False
        self.sorted_by: tuple[str, bool] | None = None  # a column, and whether descending
        self._dataset_id = ""
        self._prepared: Prepared | None = None
        self.setEditTriggers(
            self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed | self.EditTrigger.AnyKeyPressed
        )
        self.queue.refused.connect(self._on_refused)
        session.changed.connect(self._refresh)
        session.rows_requested.connect(self._reveal)

    def show_original(self, original: bool) -> None:
        self.wants_original = original
        self._show()

    def _refresh(self) -> None:
        dataset, prepared = self.session.dataset, self.session.prepared(or_earlier=True)
        is_another = self.session.selection[0] != self._dataset_id
        if is_another:
            self._dataset_id, self.sorted_by, self.wants_original = self.session.selection[0], None, False
            self.cells.pending.clear()
            self.reset()
            self.scrollToTop()
            self.horizontalScrollBar().setValue(0)
            self.said.emit("")
        is_undone = False  # typing was undone before its table was ready
        if dataset and self.session.attempted(dataset.id):
            self.queue.aligned = dataset.raw
            is_undone = bool(self.cells.pending) and not self.queue.busy
        if prepared is not self._prepared or is_undone:
            known, self._prepared = set(self.cells.names), prepared
            self._show()
            added = [name for name in self.cells.names if name not in known]
            if added and known and not is_another:  # a new column is often far to the right
                self.scroll_to_column(added[0])

    def _show(self) -> None:
        prepared, model = self._prepared or Prepared(pd.DataFrame()), self.cells
        has_steps = any(report.sentence for report in prepared.reports)
        self.is_original = self.wants_original or bool(prepared.error) or not has_steps
        self.is_reshaped = prepared.reshaped and not self.is_original
        table = prepared.original if self.is_original else prepared.table
        if self.sorted_by and self.sorted_by[0] not in table.columns:
            self.sorted_by = None
        # As in a spreadsheet, a row stays in its place when one of its cells is edited.
        order = model.order if self.sorted_by and table.index.equals(model.table.index) else None
        if not self.queue.busy:
            model.pending.clear()
        editable = set() if self.is_reshaped else set(prepared.original.columns.tolist())
        model.show(table, order, editable, (self.is_original and bool(self._prepared),) * 2)
        if self.sorted_by and order is None:
            self.sort(*self.sorted_by)
        self._redraw()

    def _redraw(self) -> None:
        header = self.horizontalHeader()
        header.setSortIndicatorShown(self.sorted_by is not None)
        if self.sorted_by:
            name, descending = self.sorted_by
            direction = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
            header.setSortIndicator(self.cells.names.index(name), direction)
        self.redraw()
        self.shown.emit()

    def _on_refused(self, reason: str) -> None:
        self.cells.pending.clear()
        self._show()
        self.said.emit(reason)

    def say(self, error: InputError) -> None:
        self.said.emit(str(error))

    def sort(self, name: str, descending: bool) -> None:
        table, self.sorted_by = self.cells.table, (name, descending)
        self.session.data_worker.submit(
            "Sorting",
            lambda progress: cells.sorting(table[name], descending=descending),
            partial(self._on_sorted, table, self.sorted_by),
            self.say,
            (self, "sort"),
        )

    def _on_sorted(self, table: pd.DataFrame, key: tuple[str, bool], order: Integers) -> None:
        if key == self.sorted_by and table.index.equals(self.cells.table.index):
            if self.state() == self.State.EditingState:  # another row is about to take that cell's place
                self.reset()
            self.cells.order = order
            self._redraw()

    def unsort(self) -> None:
        self.sorted_by = None
        self._show()

    def search(self, text: str, step: int = 1) -> None:
        index, model = self.currentIndex(), self.cells
        start = (index.row(), index.column()) if index.isValid() else (0, min(0, -step))
        work = partial(cells.find, model.table, model.order, text, start, step)
        self.session.data_worker.submit("Searching", work, self._on_found, self.say, (self, "find"))

    def _on_found(self, outcome: tuple[tuple[int, int] | None, int]) -> None:
        place, count = outcome
        if place:
            self.go_to(*place)
        self.found.emit(count)

    def _reveal(self, positions: Integers) -> None:
        self.show_original(False)
        wanted, asked = np.zeros(len(self.cells.table), dtype=bool), np.asarray(positions, dtype=int)
        wanted[asked[(asked >= 0) & (asked < len(wanted))]] = True
        if (rows := np.flatnonzero(wanted if self.cells.order is None else wanted[self.cells.order])).size:
            self.select_rows(rows)
