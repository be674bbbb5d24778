"""Binds fields to the paths of a spec."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, TypeVar

import pandas as pd
from PySide6.QtCore import QSignalBlocker, Signal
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
        heading = label(text, "heading", wrap=False)
        heading.setContentsMargins(0, 6 if self.fields else 0, 0, 0)
        self._rows.addRow(heading)

    def fold(self, title: str, add_rows: Callable[[], None], when: Callable[[Any], bool] | None = None) -> None:
        """A folded heading. `add_rows` is called when it is first opened, so that a long form appears at once."""
        self.folds[title] = fold = Fold(title, QWidget())
        fold.toggle.toggled.connect(partial(self._fill, fold.content, add_rows))
        self._main.addRow(fold)
        if when:
            self._conditions.append((self._main, fold, when))

    def _fill(self, content: QWidget, add_rows: Callable[[], None], unfolded: bool) -> None:
        if unfolded and not content.layout():
            content.hide()  # so that it is laid out once, and not after each row
            self._rows = _form_layout(content)
            self._rows.setContentsMargins(8, 0, 0, 4)
            add_rows()
            self._refresh()
            content.show()

    def adjust(self, path: str, spec: Any) -> Any:
        """Keep the other options consistent after an edit at `path`."""
        return spec

    def display(self, spec: Any, data: Prepared) -> None:
        if spec != self.spec or data is not self.data:
            self.spec, self.data = spec, data
            self._refresh()

    def _refresh(self) -> None:
        spec = self.spec
        for rows, widget, when in self._conditions:
            rows.setRowVisible(widget, when(spec))
        for path, field in self._bound:
            with QSignalBlocker(field):
                field.display(spec.get(path) if path else spec, spec, self.data)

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
