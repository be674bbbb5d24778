"""The list of preparation steps, and a form for each kind."""

from functools import cache

from engine.data.steps.base import Step
from engine.discovery import subclasses_in
from gui.data.steps.form import StepForm


@cache
def form_kinds() -> dict[type[Step], type[StepForm]]:
    return {kind.step: kind for kind in subclasses_in(__name__, StepForm) if "step" in vars(kind)}
