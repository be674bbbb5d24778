"""Typing named contrasts, with the coding matrix that they give."""

from fractions import Fraction
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from engine.data.typed_numbers import typed_amount
from engine.design.codings import Coding, Contrast, coding_matrix, coding_table
from engine.errors import InputError
from gui.forms.names import NameLabel
from gui.output.table_view import TableView
from gui.widgets import at_top, button, clear, label, ok_and_cancel, scrolling

HINT = (
    "Give each comparison a name and a weight for each level. The weights must sum to 0: with −1, 1/2 and 1/2, the "
    "coefficient is the mean of the last two levels minus the first."
)


class ContrastDialog(QDialog):
    chosen = Signal(object)  # a Coding

    def __init__(self, coding: Coding, levels: tuple[str, ...], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Contrasts of {coding.column}")
        self.setProperty("help_page", "models#predictors")
        self.resize(680, min(640, 270 + 52 * len(levels)))
        self._coding, self._levels = coding.but(scheme="custom", reference=""), levels
        self.columns: list[list[QLineEdit]] = []  # for each contrast, its name and then its weights
        weights, matrix = QWidget(), QWidget()
        self._grid, self._preview = QGridLayout(weights), QVBoxLayout(matrix)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(3)
        self._grid.setColumnStretch(len(levels), 1)  # beyond the last contrast that there can be
        self._preview.setContentsMargins(0, 0, 0, 0)
        for row, name in enumerate(("Name", *levels)):
            self._grid.addWidget(NameLabel(name, 220), row, 0)
        self._weights_area = scrolling(at_top(weights))
        self.add, self.remove = button("Add a contrast", self._add), button("Remove the last", self._remove)
        self.problem = label(look="error")
        self.problem.setMargin(6)
        self.buttons = ok_and_cancel(self.accept, self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self._read()))
        tools, layout = QHBoxLayout(), QVBoxLayout(self)
        tools.addWidget(self.add)
        tools.addWidget(self.remove)
        tools.addStretch(1)
        layout.addWidget(label(HINT, "muted"))
        layout.addWidget(self._weights_area, 1)
        layout.addLayout(tools)
        layout.addWidget(self.problem)
        layout.addWidget(label("Coding matrix", "heading"))
        layout.addWidget(scrolling(at_top(matrix)), 1)
        layout.addWidget(self.buttons)
        for contrast in coding.contrasts or (None,):
            self._add(contrast)

    def _add(self, contrast: Contrast | None = None) -> None:
        number = len(self.columns) + 1
        first, later = self._levels[0], self._levels[min(number, len(self._levels) - 1)]
        contrast = contrast or Contrast(f"Contrast {number}", ((first, -1), (later, 1)))
        weights = dict(contrast.weights)
        texts = {"Name": contrast.name} | {f"Weight of {one}": _written(weights.get(one, 0)) for one in self._levels}
        boxes = [QLineEdit(text, alignment=Qt.AlignmentFlag.AlignCenter) for text in texts.values()]
        for row, (box, name) in enumerate(zip(boxes, texts, strict=True)):
            box.setAccessibleName(f"{name}, contrast {number}")
            box.setFixedWidth(130)
            box.textChanged.connect(self._check)
            self._grid.addWidget(box, row, number)
        for neighbours in pairwise([self.columns[-1][-1] if self.columns else self._weights_area, *boxes]):
            self.setTabOrder(*neighbours)
        self.columns.append(boxes)
        boxes[0].setFocus()
        boxes[0].selectAll()
        QTimer.singleShot(30, boxes[0], lambda: self._weights_area.ensureWidgetVisible(boxes[0]))  # once it is laid out
        self._check()

    def _remove(self) -> None:
        for box in self.columns.pop():
            box.hide()
            box.deleteLater()
        self._check()

    def _read(self) -> Coding:
        contrasts = (
            Contrast(name.text().strip(), tuple(zip(self._levels, (_number(box.text()) for box in boxes), strict=True)))
            for name, *boxes in self.columns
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
            self._preview.addWidget(TableView(table))
        self.problem.setVisible(bool(self.problem.text()))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(not self.problem.text())
        self.add.setEnabled(len(self.columns) < len(self._levels) - 1)
        self.remove.setEnabled(len(self.columns) > 1)


def _written(weight: float) -> str:
    """A third is shown as 1/3, so that the weights still sum to 0 when they are read back."""
    fraction = Fraction(weight).limit_denominator(100)
    return str(fraction) if float(fraction) == weight and round(weight, 6) != weight else f"{weight:.15g}"


def _number(text: str) -> float:
    try:
        return typed_amount(text.strip() or "0")
    except InputError as error:
        raise InputError(f'"{text}" is not a weight. Type a number or a fraction, such as −1/3.') from error
