"""The form of the model analysis."""

from engine.analyses.model.analysis import ModelAnalysis
from gui.forms.model.builder import ModelBuilder
from gui.forms.model.extras import add_extras
from gui.forms.model.random_options import add_random_output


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
        add_random_output(self)
        add_extras(self)
