"""The fields of the model form for plots, means and predictions."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QWidget

from engine.analyses.model.typed_predictions import TypedValues
from engine.data.dataset import Prepared
from engine.design.editing import predictors
from gui.forms.fields import ColumnChecks, ComboBox, Field, levels
from gui.forms.names import NameLabel
from gui.widgets import clear

SAVE_COLUMNS = "Save fitted values and residuals"


def predictor_names(spec: Any) -> list[str]:
    return list(dict.fromkeys(variable.column for variable in predictors(spec.model.formula)))


class Plotted(Field):
    """One place of the axis, colour and panel."""

    def __init__(self, place: int) -> None:
        super().__init__(ComboBox())
        self._place, self._chosen = place, ["", "", ""]
        self.widget.chosen.connect(self._choose)

    def display(self, value: tuple[str, ...], spec: Any, data: Prepared) -> None:
        self._chosen = [*value, "", "", ""][:3]
        none = "Nothing" if self._place else "Automatic"
        self.widget.fill({"": none} | {name: name for name in predictor_names(spec)}, self._chosen[self._place])

    def _choose(self, name: str) -> None:
        """A predictor that is already plotted swaps places."""
        chosen = [self._chosen[self._place] if name and other == name else other for other in self._chosen]
        chosen[self._place] = name
        self.edited.emit(tuple(chosen) if chosen[0] else ())


class PredictorChecks(ColumnChecks):
    def offered(self, spec: Any, data: Prepared) -> list[str]:
        return predictor_names(spec)


class ValuesToPredict(Field):
    """A list of levels for each factor, and a line to type in for each number."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Values to predict for")
        self._value = TypedValues()
        self._is_factor: dict[str, bool] = {}
        self.editors: dict[str, Any] = {}
        self._rows = QGridLayout(self.widget)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setColumnStretch(1, 1)

    def display(self, value: TypedValues, spec: Any, data: Prepared) -> None:
        self._value, formula = value, spec.model.formula
        as_factors = {variable.column for variable in predictors(formula) if variable.transform == "factor"}
        # A value typed for a column that has left the model keeps its row, so that it can be cleared.
        names = [*predictor_names(spec), *(one.column for one in (*formula.offsets, *value.typed))]
        is_factor = {
            name: name in as_factors or (name in data.summaries and data.summaries[name].kind != "numeric")
            for name in names
        }
        if list(is_factor.items()) != list(self._is_factor.items()):
            self._is_factor = is_factor
            clear(self._rows)
            self.editors = {name: self._add_row(row, name) for row, name in enumerate(is_factor)}
        for name, editor in self.editors.items():
            given = value.of(name)
            if is_factor[name]:
                choices = {None: "Average", (): "Each level"} | {(level,): level for level in levels(name, data)}
                editor.fill(choices, given)
            elif not editor.isModified():
                editor.setText(" ".join(given or ()))

    def _add_row(self, row: int, name: str) -> Any:
        is_factor = self._is_factor[name]
        editor: Any = ComboBox() if is_factor else QLineEdit(placeholderText="Mean; or type 10 20 30")
        editor.setAccessibleName(f"Predict for {name}")
        if is_factor:
            editor.chosen.connect(lambda values: self.edited.emit(self._value.with_values(name, values)))
        else:
            editor.editingFinished.connect(partial(self._typed, name, editor))
        self._rows.addWidget(NameLabel(name, 130), row, 0)
        self._rows.addWidget(editor, row, 1)
        return editor

    def _typed(self, name: str, editor: QLineEdit) -> None:
        if editor.isModified():
            editor.setModified(False)
            self.edited.emit(self._value.with_values(name, tuple(editor.text().split()) or None))


class SaveButton(Field):
    """A form cannot change the data, so the menu command listens to `pressed`."""

    pressed = Signal()

    def __init__(self) -> None:
        super().__init__(QPushButton(SAVE_COLUMNS))
        self.widget.setAccessibleName(SAVE_COLUMNS)
        self.widget.clicked.connect(self.pressed)

    def display(self, value: Any, spec: Any, data: Prepared) -> None:
        pass
