"""The forms of the adviser, ANOVA beside logit, and the bootstrap."""

from typing import Any

from engine.analyses.resampling.adviser import AdviserAnalysis
from engine.analyses.resampling.anova import AnovaAnalysis
from engine.analyses.resampling.bootstrap import FEWEST_REPLICATES, MOST_REPLICATES, BootstrapAnalysis
from engine.design.editing import without_column
from gui.forms.fields import Check, Choice, ColumnChoice, Number
from gui.forms.model.builder import ModelBuilder, is_mixed

LARGEST_SEED = 999_999_999


class AdviserForm(ModelBuilder):
    analysis = AdviserAnalysis
    run_text = "Advise"
    icon = "mdi6.stairs-down"

    def __init__(self) -> None:
        super().__init__()
        self.add(
            "Start from",
            "start",
            Choice({"maximal": "All that the design supports", "given": "The slopes ticked below"}),
        )
        self.add("Decide by", "criterion", Choice({"lrt": "Likelihood-ratio tests", "aic": "AIC"}))
        tip = "0.2 is usual: at 0.05, slopes that matter are dropped too often"
        self.add("Keep if p <", "alpha", Number(0.01, 0.99, 2, 0.05), lambda spec: spec.criterion == "lrt", tip)
        tip = "Without centring, dropping a correlation depends on the reference levels"
        self.add("", "centre", Check("Centre the predictors"), tip=tip)
        self.add_model_rows()
        self.add_model_folds()


class AnovaForm(ModelBuilder):
    analysis = AnovaAnalysis
    run_text = "Compare"
    icon = "mdi6.scale-balance"

    def __init__(self) -> None:
        super().__init__()
        self.add("Subjects", "subject", ColumnChoice())
        self.add("Items", "item", ColumnChoice(none="None"))
        self.add_model_rows(groups=False)
        tip = "Takes a proportion of 0 as 1/4n, and 1 as 1 − 1/4n"
        self.add("", "arcsine_correction", Check("Small-sample correction of the arcsine"), tip=tip)
        self.add_model_folds()

    def adjust(self, path: str, spec: Any) -> Any:
        if path in ("subject", "item"):
            formula = without_column(spec.model.formula, self.spec.get(path))
            if not any(term.group == (spec.get(path),) for term in formula.random):
                formula = without_column(formula, spec.get(path))
            return spec.with_value("model.formula", formula)
        return super().adjust(path, spec)


class BootstrapForm(ModelBuilder):
    analysis = BootstrapAnalysis
    icon = "mdi6.dice-multiple-outline"

    def __init__(self) -> None:
        super().__init__()
        self.add("Method", "scheme", Choice({"parametric": "Parametric (simulate)", "cluster": "Cluster (resample)"}))
        tip = "By default the grouping factors; in a model with none, single observations"
        self.add("Resample", "resampled", ColumnChoice(none="Automatic"), lambda spec: spec.scheme == "cluster", tip)
        self.add("Replicates", "replicates", Number(FEWEST_REPLICATES, MOST_REPLICATES, step=100))
        self.add("Seed", "seed", Number(0, LARGEST_SEED), tip="The same seed gives the same result")
        tip = "Parametric likelihood-ratio tests. Each takes about twice as long as the intervals."
        self.add("", "test_fixed", Check("Test the fixed terms"), tip=tip)
        self.add("", "test_random", Check("Test the random terms"), is_mixed, tip)
        self.add_model_rows()
        self.add_model_folds()
