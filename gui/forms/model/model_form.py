"""The form of the model analysis."""

from typing import Any

from engine.analyses.model.analysis import ModelAnalysis
from gui.forms.fields import Check, Choice
from gui.forms.model.builder import ModelBuilder
from gui.forms.model.extras import add_extras
from gui.forms.model.random_options import add_random_output

TYPES = {"II": "Type II", "III": "Type III"}
STATISTICS = {"lr": "Likelihood ratio", "wald": "Wald"}
INTERVALS = {"auto": "Automatic", "wald": "Wald", "profile": "Profile likelihood"}


class ModelForm(ModelBuilder):
    analysis = ModelAnalysis
    run_text = "Fit"
    icon = "mdi6.chart-bell-curve-cumulative"
    keys = "Ctrl+M"
    toolbar_text = "Model"

    def __init__(self) -> None:
        super().__init__()
        self.add_model_rows()
        self.add_model_folds()
        self._add_inference()
        add_random_output(self)
        add_extras(self)

    def add_coding_rows(self) -> None:
        self.add("", "inference.coding_matrices", Check("Show the coding matrices"))

    def _add_inference(self) -> None:
        self.fold("Tests and intervals")
        tip = "They differ only for terms that are part of an interaction"
        self.add("Tests of terms", "inference.test_type", Choice(TYPES), tip=tip)
        self.add("Statistic", "inference.statistic", Choice(STATISTICS), _uses_likelihood)
        self.add("Intervals", "model.intervals", Choice(INTERVALS), _uses_likelihood)
        self.add_error_rows()
        self.add("", "inference.global_tests", Check("Tests of the whole model"))
        self.add("", "inference.crude", Check("Crude beside adjusted estimates"))


def _uses_likelihood(spec: Any) -> bool:
    """Robust errors leave only Wald's tests and intervals."""
    return not (spec.model.robust or spec.model.cluster)
