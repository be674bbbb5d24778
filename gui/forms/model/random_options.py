"""What to report about the random effects."""

from gui.forms.fields import Check
from gui.forms.form import Form


def add_random_output(form: Form) -> None:
    """Rows for an analysis's `random_output`."""
    form.fold("Random effects", lambda spec: bool(spec.model.formula.random))
    form.add("", "random_output.random_tests", Check("Tests of random terms"))
    form.add("", "random_output.icc", Check("ICC, marginal and conditional R²"))
    form.add("", "random_output.modes", Check("Conditional modes and caterpillar plot"))
