"""Controls that report every keystroke, so that a tool's answer follows the typing."""

from contextlib import suppress
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from engine.data.dataset import Prepared
from engine.errors import InputError
from engine.tools.equation import Equation
from gui.forms.fields import ComboBox, Field, SpinBox
from gui.widgets import label

BILLION = 1e9


class _SpinBox(SpinBox):
    """Takes many decimals."""

    def __init__(self, lowest: float, highest: float, step: float, *, whole: bool = False) -> None:
        super().__init__()
        self.setDecimals(0 if whole else 10)
        self.setRange(lowest, highest)
        self.setSingleStep(step)
        self.setMinimumWidth(90)

    def show_value(self, value: float) -> None:
        if value != self.value():  # or "0." would be tidied to "0" under the user's fingers
            self.setValue(value)


class LiveNumber(Field):
    """With `whole`, the value is an int."""

    def __init__(
        self, lowest: float = -BILLION, highest: float = BILLION, step: float = 1, whole: bool = False
    ) -> None:
        super().__init__(_SpinBox(lowest, highest, step, whole=whole))
        self.widget.valueChanged.connect(lambda value: self.edited.emit(round(value) if whole else value))

    def display(self, value: float, spec: Any, data: Prepared) -> None:
        self.widget.show_value(value)


class PredictorValues(Field):
    """A box for each predictor of an equation, and the one to plot. They stay while the equation is half typed."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Predictors")
        self.boxes: dict[str, _SpinBox] = {}
        self._spec = Equation()
        self._rows = QFormLayout(self.widget)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self.along = ComboBox("Plot along")
        self.along.chosen.connect(lambda name: self.edited.emit(self._spec.but(along=name)))
        self._rows.addRow("Plot along", self.along)

    def display(self, value: Equation, spec: Any, data: Prepared) -> None:
        self._spec = value
        with suppress(InputError):  # the result page says what is wrong
            settings = value.settings()
            if list(settings) != list(self.boxes):
                self._rebuild(settings)
            names = {name: name for name in settings} or {"": ""}
            self.along.fill(names, value.along if value.along in names else next(iter(names)))
            self._rows.setRowVisible(self.along, len(names) > 1)
            for name, number in settings.items():
                self.boxes[name].show_value(number)

    def _rebuild(self, settings: dict[str, float]) -> None:
        for box in self.boxes.values():
            self._rows.removeRow(box)
        self.boxes = {name: _SpinBox(-BILLION, BILLION, 1) for name in settings}
        for row, (name, box) in enumerate(self.boxes.items()):
            box.setAccessibleName(name)
            box.valueChanged.connect(lambda number, name=name: self._set(name, number))
            self._rows.insertRow(row, label(name if len(name) <= 20 else f"{name[:19]}…", wrap=False), box)

    def _set(self, name: str, number: float) -> None:
        self.edited.emit(self._spec.but(values=tuple((dict(self._spec.values) | {name: number}).items())))
