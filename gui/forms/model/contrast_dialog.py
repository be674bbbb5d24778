"""Typing named contrasts, with the coding matrix that they give."""

from fractions import Fraction

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QVBoxLayout,
    QWidget,
)

from engine.design.codings import Coding, Contrast, coding_matrix, coding_table
from engine.errors import InputError
from gui.output.table_view import TableView
from gui.widgets import button, clear, label, ok_and_cancel

HINT = (
    "Give each comparison a name and a weight for each level. The weights must sum to 0: with −1, 1/2 and 1/2, the "
    "coefficient is the mean of the last two levels minus the first."
)


class ContrastDialog(QDialog):
    chosen = Signal(object)  # a Coding

    def __init__(self, coding: Coding, levels: tuple[str, ...], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Contrasts of {coding.column}")
        self.resize(600, 440)
        self._coding, self._levels = coding.but(scheme="custom", reference=""), levels
        self.rows: list[list[QLineEdit]] = []
        self.grid = QTableWidget(0, len(levels) + 1)
        self.grid.setAccessibleName("Contrasts")
        self.grid.setHorizontalHeaderLabels(["Name", *levels])
        self.grid.setColumnWidth(0, 170)
        self.grid.verticalHeader().hide()
        if len(levels) <= 6:
            for column in range(1, len(levels) + 1):
                self.grid.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.add, self.remove = button("Add a contrast", self._add), button("Remove the last", self._remove)
        self.problem = label(look="error")
        self.problem.setMargin(6)
        self._preview = QVBoxLayout()
        self.buttons = ok_and_cancel(self.accept, self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self._read()))
        tools, layout = QHBoxLayout(), QVBoxLayout(self)
        tools.addWidget(self.add)
        tools.addWidget(self.remove)
        tools.addStretch(1)
        layout.addWidget(label(HINT, "muted"))
        layout.addWidget(self.grid, 1)
        layout.addLayout(tools)
        layout.addWidget(self.problem)
        layout.addLayout(self._preview)
        layout.addWidget(self.buttons)
        for contrast in coding.contrasts or (None,):
            self._add(contrast)

    def _add(self, contrast: Contrast | None = None) -> None:
        row = len(self.rows)
        first, later = self._levels[0], self._levels[min(row + 1, len(self._levels) - 1)]
        contrast = contrast or Contrast(f"Contrast {row + 1}", ((first, -1), (later, 1)))
        weights = dict(contrast.weights)
        texts = [contrast.name, *(_written(weights.get(level, 0)) for level in self._levels)]
        self.rows.append([QLineEdit(text) for text in texts])
        self.grid.insertRow(row)
        names = ["Name", *(f"Weight of {level}" for level in self._levels)]
        for column, (box, name) in enumerate(zip(self.rows[row], names, strict=True)):
            box.setAccessibleName(f"{name}, contrast {row + 1}")
            box.setFrame(False)
            box.textChanged.connect(self._check)
            self.grid.setCellWidget(row, column, box)
        self._check()

    def _remove(self) -> None:
        self.rows.pop()
        self.grid.removeRow(len(self.rows))
        self._check()

    def _read(self) -> Coding:
        contrasts = (
            Contrast(name.text().strip(), tuple(zip(self._levels, (_number(box.text()) for box in boxes), strict=True)))
            for name, *boxes in self.rows
        )
        return self._coding.but(contrasts=tuple(contrasts))

    def _check(self) -> None:
        clear(self._preview)
        self.problem.clear()
        try:
            table = coding_table(self._coding, self._levels, coding_matrix(self._read(), self._levels))
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self._preview.addWidget(label("Coding matrix", "heading"))
            self._preview.addWidget(TableView(table))
        self.problem.setVisible(bool(self.problem.text()))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(not self.problem.text())
        self.add.setEnabled(len(self.rows) < len(self._levels) - 1)
        self.remove.setEnabled(len(self.rows) > 1)


def _written(weight: float) -> str:
    """A third is shown as 1/3, so that the weights still sum to 0 when they are read back."""
    fraction = Fraction(weight).limit_denominator(100)
    return str(fraction) if float(fraction) == weight and round(weight, 6) != weight else f"{weight:.15g}"


def _number(text: str) -> float:
    above, _, below = text.replace("−", "-").replace(",", ".").partition("/")
    try:
        return float(above.strip() or 0) / float(below or 1)
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(f'"{text}" is not a weight. Type a number or a fraction, such as −1/3.') from error
