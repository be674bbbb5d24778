"""The coding and reference level of each factor."""

from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.data.dataset import Prepared
from engine.design.codings import SCHEME_NAMES, SCHEMES_WITH_REFERENCE, reference_level
from engine.design.editing import predictors
from engine.models.spec import ModelSpec
from gui.forms.fields import ComboBox, Field, levels
from gui.widgets import clear, label


class Codings(Field):
    """Edits a `ModelSpec`."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Codings")
        self._model = ModelSpec()
        self.rows: dict[str, tuple[ComboBox, ComboBox]] = {}
        self._grid = QGridLayout(self.widget)
        self._grid.setContentsMargins(0, 0, 0, 0)

    def display(self, value: ModelSpec, spec: Any, data: Prepared) -> None:
        self._model = value
        columns = [variable.column for variable in predictors(value.formula) if levels(variable.column, data)]
        factors = [name for name in columns if data.summaries[name].kind != "numeric"]
        if factors != list(self.rows):
            clear(self._grid)
            self.rows = {name: self._add_row(index, name) for index, name in enumerate(factors)}
        for name, (scheme, reference) in self.rows.items():
            coding, found = value.coding_of(name), levels(name, data)
            scheme.fill({key: text for key, text in SCHEME_NAMES.items() if key != "custom"}, coding.scheme)
            reference.fill({level: level for level in found}, coding.reference or reference_level(coding, found))
            reference.setEnabled(coding.scheme in SCHEMES_WITH_REFERENCE)

    def _add_row(self, row: int, name: str) -> tuple[ComboBox, ComboBox]:
        scheme, reference = ComboBox(f"Coding of {name}"), ComboBox(f"Reference level of {name}")
        scheme.chosen.connect(lambda value: self._change(name, scheme=value))
        reference.chosen.connect(lambda value: self._change(name, reference=value))
        for column, widget in enumerate((label(name), scheme, reference)):
            self._grid.addWidget(widget, row, column)
        return scheme, reference

    def _change(self, name: str, **changes: str) -> None:
        self.edited.emit(self._model.with_coding(self._model.coding_of(name).but(**changes)))
