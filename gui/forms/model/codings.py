"""How each predictor enters the model: a factor's coding and reference level, or a number's transform."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.data.dataset import Prepared
from engine.data.summary import ColumnSummary
from engine.design.codings import MOST_CODED_LEVELS, SCHEME_NAMES, SCHEMES_WITH_REFERENCE, reference_level
from engine.design.editing import predictors, with_variable_replaced
from engine.design.matrices import MOST_LEVELS
from engine.design.terms import Variable
from engine.models.spec import ModelSpec
from gui.forms.fields import ComboBox, Field
from gui.forms.model.contrast_dialog import ContrastDialog
from gui.forms.names import NameLabel
from gui.widgets import button, clear

NAME_WIDTH = 92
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
    """The controls of one predictor."""

    edited = Signal(object)  # the changed ModelSpec

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model, self._variable = ModelSpec(), Variable(name)
        self._levels: tuple[str, ...] = ()
        title = NameLabel(name, NAME_WIDTH)
        title.setFixedWidth(NAME_WIDTH)
        self._line = QHBoxLayout(self)
        self._line.setContentsMargins(0, 0, 0, 0)
        self._line.setSpacing(3)
        self._line.addWidget(title)

    @staticmethod
    def suits(variable: Variable, summary: ColumnSummary) -> bool:
        raise NotImplementedError

    @classmethod
    def suited(cls, model: ModelSpec, data: Prepared) -> list[Variable]:
        known = (variable for variable in predictors(model.formula) if variable.column in data.summaries)
        return [variable for variable in known if cls.suits(variable, data.summaries[variable.column])]

    def display(self, model: ModelSpec, variable: Variable, summary: ColumnSummary) -> None:
        self._model, self._variable, self._levels = model, variable, summary.levels


class TransformRow(PredictorRow):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.transform = ComboBox(f"Form of {name}")
        self.transform.chosen.connect(self._change)
        self._line.addWidget(self.transform, 1)

    @staticmethod
    def suits(variable: Variable, summary: ColumnSummary) -> bool:
        return summary.kind == "numeric"

    def display(self, model: ModelSpec, variable: Variable, summary: ColumnSummary) -> None:
        super().display(model, variable, summary)
        current = variable.transform, variable.arguments
        forms = TRANSFORMS | ({("factor", ()): "As a factor"} if self._levels else {})
        self.transform.fill(forms | {current: forms.get(current, str(variable))}, current)

    def _change(self, choice: tuple[str, tuple[float, ...]]) -> None:
        changed = Variable(self._variable.column, *choice)
        self.edited.emit(self._model.but(formula=with_variable_replaced(self._model.formula, self._variable, changed)))


class CodingRow(PredictorRow):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.scheme, self.reference = ComboBox(f"Coding of {name}"), ComboBox(f"Reference level of {name}")
        self.reference.setToolTip("The reference level")
        self.contrasts = button("Edit…", self._edit_contrasts)
        self.contrasts.setAccessibleName(f"Edit the contrasts of {name}")
        self.scheme.chosen.connect(self._choose_scheme)
        self.reference.chosen.connect(lambda level: self._code(reference=level))
        self._line.addWidget(self.scheme, 5)
        self._line.addWidget(self.reference, 3)
        self._line.addWidget(self.contrasts)

    @staticmethod
    def suits(variable: Variable, summary: ColumnSummary) -> bool:
        return bool(summary.levels) and (variable.transform == "factor" or summary.kind != "numeric")

    def display(self, model: ModelSpec, variable: Variable, summary: ColumnSummary) -> None:
        super().display(model, variable, summary)
        coding, few = model.coding_of(variable.column), len(self._levels) <= MOST_CODED_LEVELS
        self.scheme.fill({key: text for key, text in SCHEME_NAMES.items() if few or key != "custom"}, coding.scheme)
        offered = {level: level for level in self._levels[:MOST_LEVELS]}
        self.reference.fill(offered, coding.reference or reference_level(coding, self._levels))
        self.reference.setVisible(coding.scheme in SCHEMES_WITH_REFERENCE)
        self.contrasts.setVisible(coding.scheme == "custom")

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


class PredictorRows(Field):
    """Edits a `ModelSpec`, with a row for each predictor that suits this kind of row."""

    def __init__(self, name: str, kind: type[PredictorRow]) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName(name)
        self.rows: list[PredictorRow] = []
        self._kind = kind
        self._columns: list[str] = []
        self._layout = QVBoxLayout(self.widget)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)

    def display(self, value: ModelSpec, spec: Any, data: Prepared) -> None:
        variables = self._kind.suited(value, data)
        columns = [variable.column for variable in variables]
        if columns != self._columns:
            clear(self._layout)
            self._columns, self.rows = columns, [self._kind(name) for name in columns]
            for row in self.rows:
                row.edited.connect(self.edited)
                self._layout.addWidget(row)
        for row, variable in zip(self.rows, variables, strict=True):
            row.display(value, variable, data.summaries[variable.column])
