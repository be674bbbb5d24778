"""One form for each analysis. A form shows frozen options and emits changed ones; it keeps no state of its own."""

from functools import cache

from engine.analyses.base import Analysis
from engine.discovery import subclasses_in
from gui.forms.form import AnalysisForm


@cache
def form_kinds() -> dict[type[Analysis], type[AnalysisForm]]:
    return {kind.analysis: kind for kind in subclasses_in(__name__, AnalysisForm) if "analysis" in vars(kind)}
