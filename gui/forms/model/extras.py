"""The folds of the model form for plots, checks, means and predictions."""

from gui.forms.fields import ColumnChecks
from gui.forms.form import Form


def add_extras(form: Form) -> None:
    """Rows for an analysis's `extras`."""
    form.fold("Plots")
    form.add("Predictors plotted", "extras.plotted", ColumnChecks())
