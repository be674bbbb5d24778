"""Controls for sizes of study, and for the factors and probabilities of a plan."""

import re
from functools import partial
from typing import Any

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from engine.data.dataset import Prepared
from engine.models.study_plan import MOST_FACTORS, MOST_LEVELS, Plan, PlannedFactor
from gui.forms.fields import ComboBox, Field, Line, Number
from gui.forms.names import NameLabel
from gui.widgets import clear

ROLES = {"within": "Within both", "between_subjects": "Between subjects", "between_items": "Between items"}


class Sizes(Field):
    """Whole numbers, separated by commas or spaces."""

    def __init__(self, placeholder: str) -> None:
        super().__init__(QLineEdit(placeholderText=placeholder))
        self.widget.setValidator(
            QRegularExpressionValidator(QRegularExpression(r"[ ,;]*([0-9]{1,9}([ ,;]+|$))*"), self)
        )
        self.widget.editingFinished.connect(self._emit)

    def _emit(self) -> None:
        self.edited.emit(tuple(int(number) for number in re.findall("[0-9]+", self.widget.text())))

    def display(self, value: tuple[int, ...], spec: Any, data: Prepared) -> None:
        self.widget.setText(", ".join(map(str, value)))


class Factors(Field):
    """Edits a `Plan`: a row for each factor, and one more to add the next."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Factors")
        self._plan = Plan()
        self.rows: list[tuple[ComboBox, Line, ComboBox]] = []
        grid = QGridLayout(self.widget)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for index in range(MOST_FACTORS):
            levels, name, role = (
                ComboBox(f"Levels of factor {index + 1}"),
                Line(),
                ComboBox(f"Role of factor {index + 1}"),
            )
            name.widget.setAccessibleName(f"Name of factor {index + 1}")
            levels.chosen.connect(partial(self._change, index, "levels"))
            name.edited.connect(partial(self._change, index, "name"))
            role.chosen.connect(partial(self._change, index, "role"))
            for column, (widget, stretch) in enumerate(((levels, 3), (name.widget, 2), (role, 5))):
                grid.addWidget(widget, index, column)
                grid.setColumnStretch(column, stretch)
            self.rows.append((levels, name, role))

    def display(self, value: Plan, spec: Any, data: Prepared) -> None:
        self._plan, count = value, len(value.factors)
        for index, (levels, name, role) in enumerate(self.rows):
            factor = value.factors[index] if index < count else PlannedFactor("", 0)
            options = {0: "Remove" if index < count else "Add…"} if index >= max(count - 1, 1) else {}
            levels.fill(options | {n: f"{n} levels" for n in range(2, MOST_LEVELS + 1)}, factor.levels)
            name.display(factor.name, spec, data)
            role.fill(ROLES, factor.role)
            levels.setVisible(index <= count)
            name.widget.setVisible(index < count)
            role.setVisible(index < count)

    def _change(self, index: int, field: str, value: Any) -> None:
        factors = list(self._plan.factors)
        if index == len(factors):
            if field != "levels":
                return
            factors.append(PlannedFactor(next(name for name in "ABC" if all(f.name != name for f in factors))))
        factors[index] = factors[index].but(**{field: value})
        self.edited.emit(self._plan.with_factors(tuple(factor for factor in factors if factor.levels)))


class Probabilities(Field):
    """Edits a `Plan`: a box for each condition."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Probabilities")
        self._plan = Plan()
        self._conditions: list[str] = []
        self.boxes: list[Number] = []
        self._grid = QGridLayout(self.widget)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)
        self._grid.setHorizontalSpacing(8)
        for column in (1, 3):
            self._grid.setColumnStretch(column, 1)

    def display(self, value: Plan, spec: Any, data: Prepared) -> None:
        self._plan = value
        if value.conditions != self._conditions:
            self._conditions, self.boxes = value.conditions, []
            clear(self._grid)
            for index, condition in enumerate(self._conditions):
                box = Number(0.001, 0.999, 3, 0.01)
                box.widget.setAccessibleName(f"Probability in {condition}")
                box.edited.connect(partial(self._change, index))
                title = NameLabel(condition, 90)
                self._grid.addWidget(title, index // 2, index % 2 * 2, Qt.AlignmentFlag.AlignRight)
                self._grid.addWidget(box.widget, index // 2, index % 2 * 2 + 1)
                self.boxes.append(box)
        for box, probability in zip(self.boxes, value.probabilities, strict=False):
            box.display(probability, spec, data)

    def _change(self, index: int, value: float) -> None:
        old = self._plan.probabilities
        self.edited.emit(self._plan.but(probabilities=(*old[:index], value, *old[index + 1 :])))
