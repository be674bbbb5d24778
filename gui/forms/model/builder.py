"""The rows that define a model, for any analysis with a `model` field."""

from typing import Any

from engine.data.dataset import Prepared
from engine.design.editing import predictors, without_column
from engine.design.terms import Variable
from engine.models.spec import LINKS_OF, ModelSpec
from gui.forms.fields import Choice, ColumnChoice, LevelChoice, is_count, levels
from gui.forms.form import AnalysisForm
from gui.forms.model.assigner import Assigner
from gui.forms.model.codings import Codings
from gui.forms.model.formula_field import FormulaField
from gui.forms.model.interactions import Interactions
from gui.forms.model.random_grid import RandomGrid

FAMILIES = {
    None: "From the outcome",
    "binomial": "Binomial",
    "ordinal": "Ordinal",
    "multinomial": "Multinomial",
    "poisson": "Poisson",
    "negative_binomial": "Negative binomial",
    "gaussian": "Normal (linear model)",
}
METHODS = {"auto": "Safe default", "ml": "Maximum likelihood", "penalized": "Penalised"}
POINTS = {"auto": "Automatic", 1: "Laplace"} | {n: f"Quadrature, {n} points" for n in (3, 5, 7, 9, 15, 25, 50, 100)}


class ModelBuilder(AnalysisForm):
    """A subclass calls `add_model_rows`, adds its own, and then calls `add_model_folds`."""

    def add_model_rows(self, groups: bool = True) -> None:
        self.add("Outcome", "model.formula.outcome", ColumnChoice())
        self.add("Event", "model.event", LevelChoice("model.formula.outcome", -1), self._has_event, "Modelled as 1")
        self.add("", "model", Assigner(groups))
        self.add("Interactions", "model.formula", Interactions(), lambda spec: len(predictors(spec.model.formula)) > 1)
        self.add("", "model", RandomGrid(), lambda spec: bool(spec.model.formula.random))
        self.add("", "model.formula", FormulaField())

    def add_model_folds(self) -> None:
        self.fold("Codings and reference levels")
        self.add("", "model", Codings())
        self.fold("More options")
        self.add("Family", "model.family", Choice(FAMILIES))
        self.add("Link", "model.link", Choice(_links))
        self.add(
            "Out of",
            "model.formula.trials",
            ColumnChoice(is_count, "Single trials"),
            tip="If the outcome counts successes: the number of trials",
        )
        self.add(
            "Counts",
            "model.counts",
            ColumnChoice(is_count, "One for each row"),
            tip="How many observations each row stands for",
        )
        self.add(
            "Offset",
            "model.formula.offsets",
            Choice(_offsets),
            tip="Added with a coefficient of 1, such as the log of exposure",
        )
        self.add("Estimation", "model.method", Choice(METHODS))
        self.add("Integration", "model.quadrature", Choice(POINTS), lambda spec: bool(spec.model.formula.random))

    def _has_event(self, spec: Any) -> bool:
        model: ModelSpec = spec.model
        is_binary = model.family is None and len(levels(model.formula.outcome, self.data)) == 2
        return not model.formula.is_aggregated and (is_binary or model.family == "binomial" or bool(model.event))

    def adjust(self, path: str, spec: Any) -> Any:
        model: ModelSpec = spec.model
        formula = model.formula
        if formula.outcome != self.spec.model.formula.outcome:
            model = model.but(formula=without_column(formula, formula.outcome), event="", family=None, link=None)
        elif path == "model.family":
            found = levels(formula.outcome, self.data)
            needs_event = model.family == "binomial" and len(found) > 2 and not formula.is_aggregated
            model = model.but(link=None, event=found[-1] if needs_event else "")
        elif path == "model.formula.trials":
            model = model.but(formula=formula.but(failures=""), event="", family=None)
        if len({frozenset(term.group) for term in model.formula.random}) > 1 and path != "model.quadrature":
            model = model.but(quadrature="auto")
        return spec.but(model=model)


def _links(spec: Any, data: Prepared) -> dict[str | None, str]:
    return {None: "The usual one"} | {link: link.capitalize() for link in LINKS_OF[spec.model.family or "binomial"]}


def _offsets(spec: Any, data: Prepared) -> dict[tuple[Variable, ...], str]:
    numeric = [name for name, summary in data.summaries.items() if summary.kind == "numeric"]
    offered = [(Variable(name, transform),) for transform in ("log", "") for name in numeric]
    current = spec.model.formula.offsets
    return {offsets: " + ".join(v.label for v in offsets) or "None" for offsets in [(), *offered, current]}
