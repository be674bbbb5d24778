"""Binds fields to the paths of a spec."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from engine.analyses.base import Analysis
from engine.data.dataset import Prepared
from gui.forms.fields import Field
from gui.widgets import Fold, label

F = TypeVar("F", bound=Field)


class Form(QWidget):
    """Edits any spec. A subclass's constructor calls `add` once for each row."""

    edited = Signal(object)  # the changed spec

    def __init__(self) -> None:
        super().__init__()
        self.spec: Any = None
        self.data = Prepared(pd.DataFrame())
        self.fields: dict[str, Any] = {}  # by accessible name
        self.folds: dict[str, Fold] = {}
        self._bound: list[tuple[str, Field]] = []
        self._conditions: list[tuple[QFormLayout, QWidget, Callable[[Any], bool]]] = []
        self._main = self._rows = _form_layout(self)
        self._main.setContentsMargins(10, 6, 10, 6)

    def add(self, title: str, path: str, field: F, when: Callable[[Any], bool] | None = None, tip: str = "") -> F:
        """Bind `field` to a dotted path, or with "" to the whole spec. `when` says for which specs it shows."""
        widget = field.widget
        name = title.replace("&", "") or widget.accessibleName()
        widget.setAccessibleName(name)
        widget.setToolTip(tip)
        if title:
            self._rows.addRow(title, widget)
        else:
            self._rows.addRow(widget)
        field.edited.connect(lambda value: self._edit(path, value))
        self.fields[name] = field
        self._bound.append((path, field))
        if when:
            self._conditions.append((self._rows, widget, when))
        return field

    def heading(self, text: str) -> None:
        self._rows.addRow(label(text, "heading"))

    def fold(self, title: str, when: Callable[[Any], bool] | None = None) -> None:
        """The rows added from now on go under this folded heading."""
        content = QWidget()
        self._rows = _form_layout(content)
        self._rows.setContentsMargins(8, 0, 0, 4)
        self.folds[title] = Fold(title, content)
        self._main.addRow(self.folds[title])
        if when:
            self._conditions.append((self._main, self.folds[title], when))

    def adjust(self, path: str, spec: Any) -> Any:
        """Keep the other options consistent after an edit at `path`."""
        return spec

    def display(self, spec: Any, data: Prepared) -> None:
        if spec == self.spec and data is self.data:
            return
        self.spec, self.data = spec, data
        for rows, widget, when in self._conditions:
            rows.setRowVisible(widget, when(spec))
        for path, field in self._bound:
            field.blockSignals(True)
            field.display(spec.get(path) if path else spec, spec, data)
            field.blockSignals(False)

    def _edit(self, path: str, value: Any) -> None:
        self.edited.emit(self.adjust(path, self.spec.with_value(path, value) if path else value))


class AnalysisForm(Form):
    analysis: ClassVar[type[Analysis]]
    run_text: ClassVar[str] = "Run"
    icon: ClassVar[str] = ""
    keys: ClassVar[str] = ""
    toolbar_text: ClassVar[str] = ""  # if given, the analysis has a button on the toolbar


def _form_layout(parent: QWidget) -> QFormLayout:
    layout = QFormLayout(parent)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setVerticalSpacing(5)
    return layout
