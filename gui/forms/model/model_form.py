"""The form of the model analysis."""

from typing import Any

from engine.analyses.model.analysis import ModelAnalysis
from engine.analyses.model.extras import Extras
from engine.data.dataset import Prepared
from engine.models.family_choice import MOST_SCALE_POINTS
from gui.forms.fields import Check, Choice, Number, levels
from gui.forms.model.builder import ModelBuilder, is_mixed
from gui.forms.model.extras import SAVE_COLUMNS, Plotted, PredictorChecks, SaveButton, ValuesToPredict, predictor_names

TYPES = {"II": "Type II", "III": "Type III"}
STATISTICS = {"lr": "Likelihood ratio", "wald": "Wald"}
INTERVALS = {"auto": "Automatic", "wald": "Wald", "profile": "Profile likelihood"}
WEIGHTINGS = {"equal": "Equal weights", "observed": "Observed shares"}
ADJUSTMENTS = {"holm": "Holm", "bonferroni": "Bonferroni", "none": "None"}
RESIDUALS = {"deviance": "Deviance", "pearson": "Pearson"}


class ModelForm(ModelBuilder):
    analysis = ModelAnalysis
    run_text = "Fit"
    icon = "mdi6.chart-bell-curve-cumulative"
    keys = "Ctrl+M"
    toolbar_text = "Model"

    def __init__(self) -> None:
        super().__init__()
        self.add_model_rows()
        self.add_model_folds()
        self.fold("Tests and intervals", self._add_inference)
        self.fold("Random effects", self._add_random_output, is_mixed)
        self.fold("Plots", self._add_plots, _has_predictors)
        self.fold("Marginal means and effects", self._add_means, _has_predictors)
        self.fold("Predictions", self._add_predictions)
        self.fold("Fit and checks", self._add_checks)
        self.fields[SAVE_COLUMNS] = SaveButton()  # its command looks for it before the fold is opened

    def add_codings(self) -> None:
        super().add_codings()
        self.add("", "inference.coding_matrices", Check("Show the coding matrices"))

    def _add_inference(self) -> None:
        tip = "They differ only for terms that are part of an interaction"
        self.add("Tests of terms", "inference.test_type", Choice(TYPES), tip=tip)
        self.add("Statistic", "inference.statistic", Choice(STATISTICS), _uses_likelihood)
        self.add("Intervals", "model.intervals", Choice(INTERVALS), _uses_likelihood)
        self.add_error_rows()
        self.add("", "inference.global_tests", Check("Tests of the whole model"))
        self.add("", "inference.crude", Check("Crude beside adjusted estimates"))

    def _add_random_output(self) -> None:
        self.add("", "random_output.random_tests", Check("Tests of random terms"))
        self.add("", "random_output.icc", Check("ICC, marginal and conditional R²"))
        self.add("", "random_output.modes", Check("Conditional modes and caterpillar plot"))

    def _add_plots(self) -> None:
        self.add("Along the axis", "extras.plotted", Plotted(0))
        for place, title in enumerate(("Colour by", "Panel by"), 1):
            self.add(title, "extras.plotted", Plotted(place), lambda spec: any(spec.extras.plotted))
        self.add("", "extras.forest_plot", Check("Forest plot of the coefficients"))

    def _add_means(self) -> None:
        self.add("Means for", "extras.means", PredictorChecks())
        self.add("Within", "extras.means_within", Choice(_within), _has_means, "Simple effects at each of its levels")
        tip = "How they are averaged over"
        self.add("Other factors", "extras.means_weighting", Choice(WEIGHTINGS), _has_means, tip)
        self.add("", "extras.pairwise", Check("Pairwise contrasts"), _has_means)
        self.add("Adjust p", "extras.pairwise_adjustment", Choice(ADJUSTMENTS), _has_contrasts)
        self.add("", "extras.marginal_effects", Check("Average marginal effects"))

    def _add_predictions(self) -> None:
        self.add("", "extras.predict", ValuesToPredict())
        self.add("", "", self.fields[SAVE_COLUMNS], tip="As new columns of the data")

    def _add_checks(self) -> None:
        self.add("", "extras.fit_measures", Check("Deviance and R²"), _has_deviance)
        self.add("", "extras.concordance", Check("Concordance and ROC curve"), self._has_categories)
        self.add("", "extras.classification", Check("Classification table"), self._has_categories)
        self.add("Cut-off", "extras.cutoff", Number(0, 1, 3, 0.05), lambda spec: spec.extras.classification)
        self.add("", "extras.calibration", Check("Calibration and Hosmer-Lemeshow test"))
        self.add("", "extras.residual_plots", Check("Residual plots"))
        self.add("Residuals", "extras.residual_kind", Choice(RESIDUALS), lambda spec: spec.extras.residual_plots)
        self.add("", "extras.influence", Check("Leverage and Cook's distance"))
        self.add("", "extras.quantile_residuals", Check("Simulated quantile residuals"))
        self.add("", "extras.dispersion", Check("Overdispersion"), self._has_dispersion)
        self.add("", "extras.collinearity", Check("Collinearity (VIF)"))

    def _has_categories(self, spec: Any) -> bool:
        """Until a family is chosen, a few distinct numbers may be a rating scale."""
        model = spec.model
        if spec.extras.concordance or spec.extras.classification or model.formula.is_aggregated or model.event:
            return True
        if model.family:
            return model.family in ("binomial", "ordinal", "multinomial")
        is_number = self._outcome_kind(spec) == "numeric" and model.link in (None, "log", "identity")
        return not is_number or 0 < len(levels(model.formula.outcome, self.data)) <= MOST_SCALE_POINTS + 1

    def _has_dispersion(self, spec: Any) -> bool:
        """Single trials and categories cannot be overdispersed."""
        is_category = self._has_event(spec) or self._outcome_kind(spec) in ("nominal", "ordinal")
        return spec.extras.dispersion or spec.model.formula.is_aggregated or not is_category


def _has_deviance(spec: Any) -> bool:
    return spec.extras.fit_measures or not is_mixed(spec)


def _has_predictors(spec: Any) -> bool:
    """What was chosen for a predictor that has since left the model stays within reach."""
    return bool(spec.model.formula.terms) or spec.extras != Extras()


def _has_means(spec: Any) -> bool:
    return bool(spec.extras.means)


def _has_contrasts(spec: Any) -> bool:
    return _has_means(spec) and spec.extras.pairwise


def _within(spec: Any, data: Prepared) -> dict[str, str]:
    extras = spec.extras
    others = [name for name in predictor_names(spec) if name not in extras.means or name == extras.means_within]
    return {"": "Nothing"} | {name: name for name in others}


def _uses_likelihood(spec: Any) -> bool:
    """Robust errors leave only Wald's tests and intervals."""
    return not (spec.model.robust or spec.model.cluster)
