"""A field with a number for each level of a column."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.analyses.tables.base import LevelValues
from engine.data.dataset import Prepared
from engine.data.typed_numbers import typed_amount
from engine.data.typed_table import MOST_LEVELS, ROW
from engine.errors import InputError
from gui.forms.fields import MOST_IN_VIEW, Field, levels
from gui.widgets import button, label


class LevelNumbers(Field):
    """`usual` gives the numbers that apply until one is edited. With `extendable`, levels can be added."""

    def __init__(
        self, name: str, column_path: str, usual: Callable[[Sequence[str]], Any], extendable: bool = False
    ) -> None:
        super().__init__(QWidget())
        self._column_path, self._usual, self._extendable = column_path, usual, extendable
        self._values: dict[str, float] = {}
        self.widget.setAccessibleName(name)
        self.widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.table = QTableWidget(0, 2)
        self.table.setAccessibleName(name)
        self.table.setHorizontalHeaderLabels(["Category", name])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setWordWrap(False)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.table.fontMetrics().height() + 8)
        self.table.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.itemChanged.connect(self._edit)
        self.problem = label(look="error")
        self.problem.setMargin(4)
        self.problem.hide()
        self.extra = QLineEdit(placeholderText="Add a category that never occurred")
        self.extra.setAccessibleName("Add a category that never occurred")
        self.extra.returnPressed.connect(self._extend)
        self.extra.setVisible(extendable)
        self._reset = button("Reset", lambda: self.edited.emit(LevelValues()), "link")
        footer, layout = QHBoxLayout(), QVBoxLayout(self.widget)
        footer.addWidget(self.extra, 1)
        footer.addWidget(self._reset, alignment=Qt.AlignmentFlag.AlignRight)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.table)
        layout.addWidget(self.problem)
        layout.addLayout(footer)

    def display(self, value: LevelValues, spec: Any, data: Prepared) -> None:
        found = levels(spec.get(self._column_path), data)[: MOST_LEVELS[ROW]]
        given = {level: number for level, number in value.pairs if self._extendable or level in found}
        self._values = dict(zip(found, map(float, self._usual(found)), strict=True)) | given
        self._reset.setVisible(bool(value.pairs))
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(self._values))
            for row, (level, number) in enumerate(self._values.items()):
                # A level that came after the others were given has no number yet.
                for column, text in enumerate((level, f"{number:.6g}" if level in given or not given else "")):
                    if not (item := self.table.item(row, column)):
                        self.table.setItem(row, column, item := QTableWidgetItem())
                        if not column:
                            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                    item.setText(text)
        rows = min(len(self._values), MOST_IN_VIEW) * self.table.verticalHeader().defaultSectionSize()
        self.table.setFixedHeight(self.table.horizontalHeader().sizeHint().height() + rows + 4)

    def _edit(self, item: QTableWidgetItem) -> None:
        level = list(self._values)[item.row()]
        try:
            number = typed_amount(item.text())
        except InputError as error:
            self.problem.setText(str(error))
            self.problem.show()
            with QSignalBlocker(self.table):
                item.setText(f"{self._values[level]:.6g}")
        else:
            self._emit(level, number)

    def _extend(self) -> None:
        if (level := self.extra.text().strip()) and level not in self._values:
            self._emit(level, min(self._values.values(), default=1.0))
        self.extra.clear()

    def _emit(self, level: str, number: float) -> None:
        self.problem.hide()
        self.edited.emit(LevelValues(tuple((self._values | {level: number}).items())))
