"""How each predictor enters the model: a factor's coding and reference level, or a number's transform."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from engine.data.dataset import Prepared
from engine.design.codings import MOST_CODED_LEVELS, SCHEME_NAMES, SCHEMES_WITH_REFERENCE, reference_level
from engine.design.editing import predictors, with_variable_replaced
from engine.design.terms import Variable
from engine.models.spec import ModelSpec
from gui.forms.fields import ComboBox, Field, levels
from gui.forms.model.contrast_dialog import ContrastDialog
from gui.widgets import button, clear, label

TRANSFORMS: dict[tuple[str, tuple[float, ...]], str] = {
    ("", ()): "As it is",
    ("center", ()): "Centred",
    ("scale", ()): "Standardised (per SD)",
    ("log", ()): "Natural log",
    ("log2", ()): "Log, base 2",
    ("log10", ()): "Log, base 10",
    ("sqrt", ()): "Square root",
    **{("poly", (degree,)): f"Polynomial, degree {degree}" for degree in (2, 3, 4)},
    **{("rcs", (knots,)): f"Spline, {knots} knots" for knots in (3, 4, 5, 6, 7)},
}


class PredictorRow(QWidget):
    edited = Signal(object)  # the changed ModelSpec

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model, self._variable = ModelSpec(), Variable(name)
        self._levels: tuple[str, ...] = ()
        self.transform, self.scheme = ComboBox(f"Form of {name}"), ComboBox(f"Coding of {name}")
        self.reference = ComboBox(f"Reference level of {name}")
        self.reference.setToolTip("The reference level")
        self.contrasts = button("Edit…", self._edit_contrasts)
        self.contrasts.setAccessibleName(f"Edit the contrasts of {name}")
        self.transform.chosen.connect(self._transform)
        self.scheme.chosen.connect(self._choose_scheme)
        self.reference.chosen.connect(lambda level: self._code(reference=level))
        title = label(name)
        title.setFixedWidth(70)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(title, 0, 0, 2, 1)
        grid.addWidget(self.transform, 0, 1, 1, 2)
        grid.addWidget(self.scheme, 1, 1)
        grid.addWidget(self.reference, 1, 2)
        grid.addWidget(self.contrasts, 1, 2)
        grid.setColumnStretch(1, 5)
        grid.setColumnStretch(2, 3)

    def display(self, model: ModelSpec, variable: Variable, data: Prepared) -> None:
        self._model, self._variable, self._levels = model, variable, levels(variable.column, data)
        is_number = data.summaries[variable.column].kind == "numeric"
        is_factor = bool(self._levels) and (variable.transform == "factor" or not is_number)
        current = variable.transform, variable.arguments
        forms = TRANSFORMS | ({("factor", ()): "As a factor"} if self._levels else {})
        self.transform.fill(forms | {current: forms.get(current, str(variable))}, current)
        self.transform.setVisible(is_number)
        coding = model.coding_of(variable.column)
        if is_factor:
            few = len(self._levels) <= MOST_CODED_LEVELS
            self.scheme.fill({key: text for key, text in SCHEME_NAMES.items() if few or key != "custom"}, coding.scheme)
            reference = coding.reference or reference_level(coding, self._levels)
            self.reference.fill({level: level for level in self._levels}, reference)
        self.scheme.setVisible(is_factor)
        self.reference.setVisible(is_factor and coding.scheme in SCHEMES_WITH_REFERENCE)
        self.contrasts.setVisible(is_factor and coding.scheme == "custom")

    def _transform(self, choice: tuple[str, tuple[float, ...]]) -> None:
        changed = Variable(self._variable.column, *choice)
        self.edited.emit(self._model.but(formula=with_variable_replaced(self._model.formula, self._variable, changed)))

    def _choose_scheme(self, scheme: str) -> None:
        coding = self._model.coding_of(self._variable.column)
        if scheme == "custom":
            self.scheme.setCurrentText(SCHEME_NAMES[coding.scheme])  # until the dialog is accepted
            self._edit_contrasts()
        else:
            self._code(scheme=scheme, reference=coding.reference if scheme in SCHEMES_WITH_REFERENCE else "")

    def _code(self, **changes: str) -> None:
        self.edited.emit(self._model.with_coding(self._model.coding_of(self._variable.column).but(**changes)))

    def _edit_contrasts(self) -> None:
        dialog = ContrastDialog(self._model.coding_of(self._variable.column), self._levels, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.chosen.connect(lambda coding: self.edited.emit(self._model.with_coding(coding)))
        dialog.open()


class Codings(Field):
    """Edits a `ModelSpec`."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Codings")
        self.rows: list[PredictorRow] = []
        self._columns: list[str] | None = None
        self._layout = QVBoxLayout(self.widget)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)

    def display(self, value: ModelSpec, spec: Any, data: Prepared) -> None:
        variables = [variable for variable in predictors(value.formula) if variable.column in data.summaries]
        columns = [variable.column for variable in variables]
        if columns != self._columns:
            clear(self._layout)
            self._columns, self.rows = columns, [PredictorRow(name) for name in columns]
            for row in self.rows:
                row.edited.connect(self.edited)
                self._layout.addWidget(row)
            if not columns:
                self._layout.addWidget(label("The model has no predictors yet.", "muted"))
        for row, variable in zip(self.rows, variables, strict=True):
            row.display(value, variable, data)
