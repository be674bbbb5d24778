"""The forms of the two power analyses."""

from functools import partial
from typing import Any

from engine.analyses.resampling.plan import PlanAnalysis
from engine.analyses.resampling.power import PowerAnalysis
from engine.analyses.resampling.power_page import LARGEST_SHARE, MOST_STUDIES
from engine.data.dataset import Prepared
from engine.design.terms import term_label
from engine.models.study_plan import LARGEST_SD
from gui.forms.fields import Check, Choice, Number
from gui.forms.form import AnalysisForm
from gui.forms.model.builder import ModelBuilder
from gui.forms.resampling.model_forms import LARGEST_SEED
from gui.forms.resampling.plan_fields import Factors, Probabilities, Sizes

RANDOM_PARTS = {
    "true": "The simulated random effects",
    "maximal": "Maximal random effects",
    "intercepts": "Random intercepts only",
}
SIZES_TIP = "The numbers to try, such as 20, 40, 60"


def _add_comparisons(form: AnalysisForm) -> None:
    tip = "Simulates the same studies with no effect of the tested term"
    form.add("", "simulation.false_positives", Check("Also count false positives"), tip=tip)
    form.add("", "simulation.anova", Check("Also run ANOVA and arcsine ANOVA"))


def _add_simulation(form: AnalysisForm) -> None:
    form.add("Studies", "simulation.studies", Number(1, MOST_STUDIES, step=100), tip="Of each size")
    form.add(
        "Scale the effect by",
        "simulation.effect_share",
        Number(0, LARGEST_SHARE, 2, 0.1),
        tip="Multiplies the tested effect",
    )
    form.add("Test by", "simulation.test", Choice({"lrt": "Likelihood ratio", "wald": "Wald"}))
    form.add("α", "simulation.alpha", Number(0.001, 0.5, 3, 0.01))
    form.add("Seed", "simulation.seed", Number(0, LARGEST_SEED), tip="The same seed gives the same result")


def _fitted_terms(spec: Any, data: Prepared) -> dict[Any, str]:
    terms = {spec.term if term == spec.tested else term: term_label(term) for term in spec.model.formula.terms}
    return terms or {spec.term: ""}


def _groups(spec: Any, data: Prepared) -> dict[str, str]:
    names = [term.group[0] for term in spec.model.formula.random if len(term.group) == 1]
    return {name: name for name in names if name not in spec.groups[:1]} | {spec.subject: "".join(spec.groups[:1])}


def _planned_terms(spec: Any, data: Prepared) -> dict[int, str]:
    return {spec.term_index if term == spec.tested else i: term_label(term) for i, term in enumerate(spec.plan.terms)}


class PowerForm(ModelBuilder):
    analysis = PowerAnalysis
    run_text = "Simulate"
    icon = "mdi6.chart-line"

    def __init__(self) -> None:
        super().__init__()
        self.add("Term", "term", Choice(_fitted_terms), lambda spec: bool(spec.model.formula.terms))
        self.add("Subjects are", "subject", Choice(_groups), lambda spec: len(spec.groups) > 1)
        tip = f"{SIZES_TIP}. With no grouping factor, these are numbers of observations."
        self.add("Subjects", "simulation.subjects", Sizes("Half to 3 times as many"), tip=tip)
        self.add("Items", "simulation.items", Sizes("As many as now"), lambda spec: len(spec.groups) > 1, SIZES_TIP)
        _add_comparisons(self)
        self.add_model_rows()
        self.fold("Simulation", partial(_add_simulation, self))
        self.add_model_folds()

    def adjust(self, path: str, spec: Any) -> Any:
        spec = super().adjust(path, spec)
        term = spec.term if spec.term == spec.tested else ()
        return spec.but(term=term, subject=spec.subject if spec.subject in spec.groups else "")


class PlanForm(AnalysisForm):
    analysis = PlanAnalysis
    run_text = "Simulate"
    icon = "mdi6.clipboard-list-outline"

    def __init__(self) -> None:
        super().__init__()
        self.heading("Factors")
        self.add("", "plan", Factors())
        self.heading("Probability in each condition")
        self.add("", "plan", Probabilities(), tip="For a typical subject and item")
        self.heading("Test and sizes to try")
        self.add("Term", "term_index", Choice(_planned_terms))
        self.add("Subjects", "simulation.subjects", Sizes("20, 40, 60"), tip=SIZES_TIP)
        self.add("Items", "simulation.items", Sizes("16, 32"), tip=SIZES_TIP)
        _add_comparisons(self)
        self.fold("Subjects and items", self._add_units)
        self.fold("Simulation", partial(_add_simulation, self))

    def _add_units(self) -> None:
        for unit in ("Subject", "Item"):
            path = f"plan.by_{unit.lower()}"
            self.add(f"{unit} SD", f"{path}.intercept", Number(0, LARGEST_SD, 2, 0.1), tip="Of the overall log-odds")
            tip = "Of each difference between conditions, in log-odds"
            self.add(f"{unit} slope SD", f"{path}.slope", Number(0, LARGEST_SD, 2, 0.1), tip=tip)
        tip = "How often each subject meets each item, in successive conditions. 1 is a Latin square."
        self.add("Trials per item", "plan.meetings", Number(1, 1000), tip=tip)
        self.add("Analyse with", "random_part", Choice(RANDOM_PARTS))
