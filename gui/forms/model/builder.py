"""The rows that define a model, for any analysis with a `model` field."""

from typing import Any

from engine.data.dataset import Prepared
from engine.design.editing import predictors, without_column
from engine.design.terms import Variable
from engine.models.spec import LINKS_OF, ModelSpec
from gui.forms.fields import (
    COUNTS_TIP,
    Check,
    Choice,
    ColumnChoice,
    CountsChoice,
    LevelChoice,
    is_count,
    is_numeric,
    levels,
)
from gui.forms.form import AnalysisForm
from gui.forms.model.assigner import Assigner, OutcomeChoice
from gui.forms.model.codings import CodingRow, PredictorRow, PredictorRows, TransformRow
from gui.forms.model.formula_field import FormulaField
from gui.forms.model.interactions import Interactions
from gui.forms.model.nesting import Nesting, nestings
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
        if self.fields:  # the analysis's own options came first
            self.heading("Model")
        self.add("Outcome", "model.formula.outcome", OutcomeChoice())
        self.add("Event", "model.event", LevelChoice("model.formula.outcome", -1), self._has_event, "Modelled as 1")
        baseline = LevelChoice("model.formula.outcome")
        self.add("Baseline", "model.baseline", baseline, self._has_baseline, "Each other category is set against it")
        self.add("", "model", Assigner(groups))
        self.add("Interactions", "model.formula", Interactions(), lambda spec: len(predictors(spec.model.formula)) > 1)
        self.add("", "model", RandomGrid(), is_mixed)
        tip = "Needed only where the same ids are used again in each larger group"
        self.add("Nesting", "model.formula", Nesting(), lambda spec: len(nestings(spec.model.formula)) > 1, tip)
        self.add("", "model.formula", FormulaField())

    def add_model_folds(self) -> None:
        self.fold("Transforms and curves", self._add_transforms, lambda spec: self._has_rows(TransformRow, spec))
        self.fold("Codings and reference levels", self.add_codings, lambda spec: self._has_rows(CodingRow, spec))
        self.fold("More options", self.add_more_options)

    def _add_transforms(self) -> None:
        self.add("", "model", PredictorRows("Transforms", TransformRow))

    def add_codings(self) -> None:
        self.add("", "model", PredictorRows("Codings", CodingRow))

    def add_more_options(self) -> None:
        self.add("Family", "model.family", Choice(FAMILIES))
        self.add("Link", "model.link", Choice(_links), self._has_links)
        self.add(
            "Out of",
            "model.formula.trials",
            ColumnChoice(is_count, "Single trials"),
            tip="If the outcome is a count or proportion of successes: the number of trials",
        )
        self.add("Counts", "model.counts", CountsChoice(), tip=COUNTS_TIP)
        self.add(
            "Offset",
            "model.formula.offsets",
            Choice(_offsets),
            tip="Added with a coefficient of 1, such as the log of exposure",
        )
        tip = "In a linear model: a row with twice the weight has half the variance"
        self.add("Weights", "model.weights", ColumnChoice(is_numeric, "None"), self._has_weights, tip)
        tip = "For conditional logistic regression: the column that says which rows were matched"
        self.add("Matched sets", "model.formula.strata", ColumnChoice(none="None"), _has_matched_sets, tip)
        self.add("Estimation", "model.method", Choice(METHODS))
        self.add("Integration", "model.quadrature", Choice(POINTS), is_mixed)

    def add_error_rows(self) -> None:
        tip = "Errors that allow for dependence within each level of this column"
        self.add("Clusters", "model.cluster", ColumnChoice(none="None"), is_ordinary, tip)
        self.add(
            "",
            "model.robust",
            Check("Robust standard errors"),
            lambda spec: is_ordinary(spec) and not spec.model.cluster,
            "Sandwich errors, which do not rely on the model's variance",
        )

    def _has_rows(self, kind: type[PredictorRow], spec: Any) -> bool:
        return bool(kind.suited(spec.model, self.data))

    def _outcome_kind(self, spec: Any) -> str:
        summary = self.data.summaries.get(spec.model.formula.outcome)
        return summary.kind if summary else ""

    def _has_baseline(self, spec: Any) -> bool:
        model: ModelSpec = spec.model
        is_nominal = self._outcome_kind(spec) == "nominal" and len(levels(model.formula.outcome, self.data)) > 2
        is_usual = model.family is None and is_nominal and not model.event
        return is_usual or model.family == "multinomial" or bool(model.baseline)

    def _has_weights(self, spec: Any) -> bool:
        model: ModelSpec = spec.model
        is_measured = self._outcome_kind(spec) == "numeric" and len(levels(model.formula.outcome, self.data)) != 2
        is_usual = model.family is None and is_measured and not model.formula.is_aggregated
        return is_usual or model.family == "gaussian" or bool(model.weights)

    def _has_links(self, spec: Any) -> bool:
        model: ModelSpec = spec.model
        if model.family or model.link:
            return bool(model.link) or len(_links(spec, self.data)) > 2
        return self._has_event(spec) or model.formula.is_aggregated or self._outcome_kind(spec) == "ordinal"

    def _has_event(self, spec: Any) -> bool:
        model: ModelSpec = spec.model
        is_binary = model.family is None and len(levels(model.formula.outcome, self.data)) == 2
        return not model.formula.is_aggregated and (is_binary or model.family == "binomial" or bool(model.event))

    def adjust(self, path: str, spec: Any) -> Any:
        model: ModelSpec = spec.model
        formula = model.formula
        before: ModelSpec = self.spec.model
        if formula.outcome != before.formula.outcome and path:
            formula = without_column(formula, formula.outcome)
            if path == "model.formula.outcome":
                formula = formula.but(trials="", failures="")
            model = model.but(formula=formula, event="", baseline="", weights="", family=None, link=None)
        elif path == "model.family":
            found = levels(formula.outcome, self.data)
            needs_event = model.family == "binomial" and len(found) > 2 and not formula.is_aggregated
            model = model.but(link=None, event=found[-1] if needs_event else "", baseline="")
            model = model.but(weights=model.weights if model.family == "gaussian" else "")
        elif path == "model.formula.trials":
            model = model.but(formula=formula.but(failures=""), family=None)
        elif path == "model.formula.strata" and formula.strata:
            model = model.but(formula=without_column(formula, formula.strata).but(strata=formula.strata), link=None)
        if model.formula.is_aggregated:
            model = model.but(event="", weights="")
        if model.formula.random:
            model = model.but(robust=False, cluster="")
        if len({frozenset(term.group) for term in model.formula.random}) > 1 and path != "model.quadrature":
            model = model.but(quadrature="auto")
        return spec.but(model=model)


def is_ordinary(spec: Any) -> bool:
    return not spec.model.formula.random


def is_mixed(spec: Any) -> bool:
    return bool(spec.model.formula.random)


def _has_matched_sets(spec: Any) -> bool:
    return bool(spec.model.formula.strata) or (getattr(spec, "takes_matched_sets", False) and is_ordinary(spec))


def _links(spec: Any, data: Prepared) -> dict[str | None, str]:
    return {None: "The usual one"} | {link: link.capitalize() for link in LINKS_OF[spec.model.family or "binomial"]}


def _offsets(spec: Any, data: Prepared) -> dict[tuple[Variable, ...], str]:
    numeric = [name for name, summary in data.summaries.items() if summary.kind == "numeric"]
    offered = [(Variable(name, transform),) for transform in ("log", "") for name in numeric]
    current = spec.model.formula.offsets
    return {offsets: " + ".join(v.label for v in offsets) or "None" for offsets in [(), *offered, current]}
