"""The form of the log-linear model."""

from typing import Any

from engine.analyses.model.loglinear import MOST_VARIABLES, LogLinear
from engine.data.dataset import Prepared
from engine.design.editing import with_term
from engine.design.terms import Formula, Term
from gui.forms.fields import COUNTS_TIP, Check, Choice, ColumnChecks, CountsChoice, has_levels
from gui.forms.form import AnalysisForm
from gui.forms.model.interactions import Interactions

DEPTHS = {
    1: "None (independence)",
    2: "All pairs",
    3: "All pairs and triples",
    MOST_VARIABLES: "All (saturated)",
    0: "As ticked",
}


class Associations(Interactions):
    """Edits a `LogLinear`."""

    def display(self, value: Any, spec: Any, data: Prepared) -> None:
        self._analysis: LogLinear = value
        super().display(Formula(terms=value.terms()), spec, data)

    def _toggle(self, term: Term, present: bool) -> None:
        self.edited.emit(self._analysis.with_terms(with_term(self._formula, term, present).terms))


class LogLinearForm(AnalysisForm):
    analysis = LogLinear
    run_text = "Fit"
    icon = "mdi6.cube-outline"

    def __init__(self) -> None:
        super().__init__()
        self.add("Variables", "variables", ColumnChecks(has_levels))
        self.add("Counts", "counts", CountsChoice(), tip=COUNTS_TIP)
        self.add("Associations", "depth", Choice(DEPTHS))
        self.add("In the model", "", Associations(), lambda spec: len(spec.variables) > 1)
        self.add("", "coefficients", Check("Coefficients"))
        self.add("", "cells", Check("Observed and expected counts"))

    def adjust(self, path: str, spec: Any) -> Any:
        if path == "depth":
            return spec.but(chosen=()) if spec.depth else spec.with_terms(self.spec.terms())
        spec = spec.but(variables=tuple(name for name in spec.variables if name != spec.counts))
        return spec if spec.depth else spec.with_terms(spec.terms())
