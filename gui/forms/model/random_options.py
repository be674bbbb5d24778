"""What to report about the random effects."""

from gui.forms.form import Form


def add_random_output(form: Form) -> None:
    """Rows for an analysis's `random_output`."""
