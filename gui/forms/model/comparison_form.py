"""The form for comparing models."""

from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.analyses.model.comparison import ModelComparison
from engine.data.dataset import Prepared
from gui.forms.fields import Field
from gui.forms.model.builder import FAMILIES, ModelBuilder
from gui.forms.names import NameList
from gui.widgets import button, label


class ModelList(Field):
    """Edits a `ModelComparison`: the models kept, and last the one in the builder."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Models")
        self._analysis = ModelComparison()
        self.models = NameList()
        self.models.setAccessibleName("Models compared")
        self.models.setFixedHeight(self.models.height_of(4))
        self.models.currentRowChanged.connect(self._enable)
        self.keep = button("Keep this one", lambda: self.edited.emit(self._analysis.but(others=self._analysis.models)))
        self.keep.setToolTip("Keep the model below in the list, and then change it to make the next")
        self.build = button("Term by term", lambda: self.edited.emit(self._analysis.built_up()))
        self.build.setToolTip("List the models that lead to the one below, adding a term at a time")
        self.remove = button("Remove", self._remove)
        grid = QGridLayout(self.widget)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(label("Models compared", "heading", wrap=False), 0, 0, 1, 3)
        grid.addWidget(self.models, 1, 0, 1, 3)
        for column, widget in enumerate((self.keep, self.build, self.remove)):
            grid.addWidget(widget, 2, column)

    def display(self, value: ModelComparison, spec: Any, data: Prepared) -> None:
        self._analysis = value
        self.models.clear()
        for number, model in enumerate(value.models if value.model.formula.outcome else value.others, 1):
            details = [FAMILIES[model.family] if model.family else "", model.link, "below" * (model == value.model)]
            text = f"{number}. {model.formula}" + "".join(f" ({detail})" for detail in details if detail)
            self.models.add(text)
        self._enable()

    def _enable(self) -> None:
        analysis = self._analysis
        self.keep.setEnabled(bool(analysis.model.formula.outcome) and analysis.model not in analysis.others)
        self.build.setEnabled(bool(analysis.model.formula.outcome and analysis.model.formula.terms))
        self.remove.setEnabled(self.models.currentRow() >= 0 and bool(analysis.others))

    def _remove(self) -> None:
        """If the builder's own model goes, the last of the others takes its place."""
        analysis = self._analysis
        removed = analysis.models[self.models.currentRow()]
        others = tuple(model for model in analysis.others if model != removed)
        if removed == analysis.model and others:
            analysis = analysis.but(model=others[-1])
        self.edited.emit(analysis.but(others=others))


class ComparisonForm(ModelBuilder):
    analysis = ModelComparison
    run_text = "Compare"
    icon = "mdi6.compare-horizontal"

    def __init__(self) -> None:
        super().__init__()
        self.add("", "", ModelList())
        self.add_model_rows()
        self.add_model_folds()

    def add_more_options(self) -> None:
        super().add_more_options()
        self.add_error_rows()
