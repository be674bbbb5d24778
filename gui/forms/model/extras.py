"""The folds of the model form for plots, means, predictions and checks."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QWidget

from engine.analyses.model.typed_predictions import TypedValues
from engine.data.dataset import Prepared
from engine.design.editing import predictors
from gui.forms.fields import Check, Choice, ColumnChecks, ComboBox, Field, Number, levels
from gui.forms.form import Form
from gui.widgets import clear, label

SAVE_COLUMNS = "Save fitted values and residuals"
WEIGHTINGS = {"equal": "Equal weights", "observed": "Observed shares"}
ADJUSTMENTS = {"holm": "Holm", "bonferroni": "Bonferroni", "none": "None"}


def add_extras(form: Form) -> None:
    """Rows for an analysis's `extras`."""

    def tick(text: str, name: str, **more: Any) -> None:
        form.add("", f"extras.{name}", Check(text), **more)

    def has_means(spec: Any) -> bool:
        return bool(spec.extras.means)

    form.fold("Plots")
    for place, title in enumerate(("Along the axis", "Colour by", "Panel by")):
        form.add(title, "extras.plotted", Plotted(place), None if place == 0 else lambda s: any(s.extras.plotted))
    tick("Forest plot of the coefficients", "forest_plot")

    form.fold("Marginal means and effects")
    form.add("Means for", "extras.means", PredictorChecks())
    form.add("Within", "extras.means_within", Choice(_within), has_means, "Simple effects at each of its levels")
    form.add("Other factors", "extras.means_weighting", Choice(WEIGHTINGS), has_means, "How they are averaged over")
    tick("Pairwise contrasts", "pairwise", when=has_means)
    form.add(
        "Adjust p", "extras.pairwise_adjustment", Choice(ADJUSTMENTS), lambda s: has_means(s) and s.extras.pairwise
    )
    tick("Average marginal effects", "marginal_effects")

    form.fold("Predictions")
    form.add("", "extras.predict", ValuesToPredict())
    form.add("", "", SaveButton(), tip="As new columns of the data")

    form.fold("Fit and checks")
    tick("Deviance and R²", "fit_measures")
    tick("Concordance and ROC curve", "concordance")
    tick("Classification table", "classification")
    form.add("Cut-off", "extras.cutoff", Number(0, 1, 3, 0.05), lambda spec: spec.extras.classification)
    tick("Calibration and Hosmer-Lemeshow test", "calibration")
    tick("Residual plots", "residual_plots")
    kinds = Choice({"deviance": "Deviance", "pearson": "Pearson"})
    form.add("Residuals", "extras.residual_kind", kinds, lambda spec: spec.extras.residual_plots)
    tick("Leverage and Cook's distance", "influence")
    tick("Simulated quantile residuals", "quantile_residuals")
    tick("Overdispersion", "dispersion")
    tick("Collinearity (VIF)", "collinearity")


def _columns(spec: Any) -> list[str]:
    return list(dict.fromkeys(variable.column for variable in predictors(spec.model.formula)))


def _within(spec: Any, data: Prepared) -> dict[str, str]:
    others = [name for name in _columns(spec) if name not in spec.extras.means or name == spec.extras.means_within]
    return {"": "Nothing"} | {name: name for name in others}


class Plotted(Field):
    """One place of the axis, colour and panel."""

    def __init__(self, place: int) -> None:
        super().__init__(ComboBox())
        self._place, self._chosen = place, ["", "", ""]
        self.widget.chosen.connect(self._choose)

    def display(self, value: tuple[str, ...], spec: Any, data: Prepared) -> None:
        self._chosen = [*value, "", "", ""][:3]
        none = "Nothing" if self._place else "Automatic"
        self.widget.fill({"": none} | {name: name for name in _columns(spec)}, self._chosen[self._place])

    def _choose(self, name: str) -> None:
        """A predictor that is already plotted swaps places."""
        chosen = [self._chosen[self._place] if name and other == name else other for other in self._chosen]
        chosen[self._place] = name
        self.edited.emit(tuple(chosen) if chosen[0] else ())


class PredictorChecks(ColumnChecks):
    def display(self, value: Any, spec: Any, data: Prepared) -> None:
        summaries = {name: data.summaries[name] for name in _columns(spec) if name in data.summaries}
        super().display(value, spec, Prepared(data.table, summaries))
        rows = min(max(self.widget.count(), 2), 6)
        self.widget.setFixedHeight(rows * max(self.widget.sizeHintForRow(0), 18) + 6)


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
        names = [*_columns(spec), *(one.column for one in (*formula.offsets, *value.typed))]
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
            editor.chosen.connect(lambda values: self.edited.emit(self._value.with_values(name, _as_tuple(values))))
        else:
            editor.editingFinished.connect(partial(self._typed, name, editor))
        title = label(name, wrap=False)
        title.setMaximumWidth(130)
        self._rows.addWidget(title, row, 0)
        self._rows.addWidget(editor, row, 1)
        return editor

    def _typed(self, name: str, editor: QLineEdit) -> None:
        if editor.isModified():
            editor.setModified(False)
            self.edited.emit(self._value.with_values(name, tuple(editor.text().split()) or None))


def _as_tuple(values: Any) -> tuple[str, ...] | None:
    return None if values is None else tuple(values)


class SaveButton(Field):
    """A form cannot change the data, so the menu command listens to `pressed`."""

    pressed = Signal()

    def __init__(self) -> None:
        super().__init__(QPushButton(SAVE_COLUMNS))
        self.widget.setAccessibleName(SAVE_COLUMNS)
        self.widget.clicked.connect(self.pressed)

    def display(self, value: Any, spec: Any, data: Prepared) -> None:
        pass
