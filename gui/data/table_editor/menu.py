"""What can be done to the current row, column or layer of the table editor."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from engine.data.typed_table import COLUMN, LAYER, NOUNS, ROW, CountTable
from gui.data.table_editor.grid import CountGrid
from gui.data.table_editor.model import Edit
from gui.mnemonics import menu_text

MOVES = {LAYER: ("earlier", "later"), ROW: ("up", "down"), COLUMN: ("left", "right")}
MOST_MERGE_CHOICES = 40


class AxisMenu(QMenu):
    edit_chosen = Signal(object, int)  # and the position on this axis that should then be current

    def __init__(self, axis: int, grid: CountGrid) -> None:
        super().__init__(NOUNS[axis].capitalize(), grid)
        self._axis, self._grid = axis, grid
        self.merging = QMenu("Merge with", self)
        self.aboutToShow.connect(self._fill)

    def _add(self, menu: QMenu, text: str, edit: Edit, then_at: int, enabled: bool = True) -> None:
        menu.addAction(menu_text(text), lambda: self.edit_chosen.emit(edit, then_at)).setEnabled(enabled)

    def _fill(self) -> None:
        axis, model = self._axis, self._grid.counts
        index, levels = (model.layer, *self._grid.position())[axis], model.table.levels[axis]
        self.clear()
        self._add(self, f"Add a {NOUNS[axis]}", lambda table: table.added(axis), len(levels))
        if not model.table.names[axis]:
            return
        self.addAction("Rename", self._rename)
        for direction, to in zip(MOVES[axis], (index - 1, index + 1), strict=True):
            move = partial(CountTable.moved, axis=axis, index=index, to=to)
            self._add(self, f"Move {direction}", move, to, 0 <= to < len(levels))
        self.merging.clear()
        self.addMenu(self.merging).setEnabled(len(levels) > 1)
        nearest = sorted(range(len(levels)), key=lambda other: abs(other - index))[1 : MOST_MERGE_CHOICES + 1]
        for other in sorted(nearest):
            first, second = sorted((index, other))
            self._add(
                self.merging, levels[other], partial(CountTable.merged, axis=axis, index=first, other=second), first
            )
        self._add(self, f'Remove "{levels[index]}"', lambda table: table.removed(axis, index), index, len(levels) > 1)
        if axis != LAYER:
            self.addSeparator()
            self._add(self, "Swap rows and columns", CountTable.transposed, 0)

    def _rename(self) -> None:
        row, column = self._grid.position()
        cell = self._grid.counts.index((row + 1) * (self._axis == ROW), (column + 1) * (self._axis == COLUMN))
        self._grid.setCurrentIndex(cell)
        self._grid.edit(cell)
