"""The part of a model's page that follows its coefficients: plots, fit, checks, means and predictions."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated

from msgspec import Meta

from engine.analyses.model.effect_plots import effect_plots, forest_plot
from engine.analyses.model.fit_blocks import (
    calibration_blocks,
    classification_blocks,
    concordance_blocks,
    fit_measures,
    fit_table,
)
from engine.analyses.model.mean_blocks import Means, marginal_effect_blocks
from engine.analyses.model.residual_blocks import (
    ResidualKind,
    binned_residual_plot,
    collinearity_blocks,
    dispersion_blocks,
    influence_blocks,
    quantile_residual_blocks,
    residual_plot,
)
from engine.analyses.model.typed_predictions import TypedValues, typed_prediction_blocks
from engine.errors import InputError
from engine.models.fitted import FittedModel
from engine.models.goodness import Goodness
from engine.models.grids import Weighting
from engine.models.predictions import why_no_predictions
from engine.progress import Progress
from engine.results.blocks import Block, Notice, Text
from engine.spec import Column, Spec
from engine.stats.multiplicity import Adjustment
from engine.stats.threads import one_thread


class Extras(Spec, frozen=True):
    plotted: Annotated[tuple[Column, ...], Meta(description="the predictors for the axis, colour and panel")] = ()
    forest_plot: bool = False

    means: Annotated[tuple[Column, ...], Meta(description="the predictors to give marginal means for")] = ()
    means_within: Annotated[Column, Meta(description="for simple effects at each of its levels")] = ""
    means_weighting: Annotated[Weighting, Meta(description="of the factors averaged over")] = "equal"
    pairwise: Annotated[bool, Meta(description="compare the marginal means")] = True
    pairwise_adjustment: Adjustment = "holm"
    marginal_effects: Annotated[bool, Meta(description="average marginal effects")] = False
    predict: Annotated[TypedValues, Meta(description='such as "age=50|60; sex=F"')] = TypedValues()

    fit_measures: Annotated[bool, Meta(description="deviance and R²")] = False
    concordance: Annotated[bool, Meta(description="with the ROC curve")] = False
    classification: bool = False
    cutoff: Annotated[float, Meta(ge=0, le=1, description="of the classification table, from 0 to 1")] = 0.5
    calibration: Annotated[bool, Meta(description="with the Hosmer-Lemeshow test")] = False
    residual_plots: bool = False
    residual_kind: ResidualKind = "deviance"
    influence: Annotated[bool, Meta(description="leverage and Cook's distance")] = False
    quantile_residuals: Annotated[bool, Meta(description="by simulation")] = False
    dispersion: bool = False
    collinearity: Annotated[bool, Meta(description="VIF and the condition number")] = False


Piece = tuple[object, Callable[[], Sequence[Block]]]  # whether it is wanted, and how to make it


def extra_blocks(fit: FittedModel, extras: Extras, progress: Progress) -> list[Block]:
    """A piece that cannot be made says why, and the rest of the page stands."""
    goodness, is_normal, refusal = Goodness(fit, progress), fit.family.name == "gaussian", why_no_predictions(fit)
    means = cache(lambda: Means(fit, extras.means, extras.means_within, extras.means_weighting))

    def predicted(wanted: object, make: Callable[[], Sequence[Block]]) -> Piece:
        return wanted, (lambda: [Text(refusal, "note")]) if refusal else make

    pieces: list[Piece] = [
        (not refusal, lambda: effect_plots(fit, extras.plotted)),
        (not refusal and is_normal, lambda: [residual_plot(fit)]),  # the second plot, where there is no link scale
        (extras.forest_plot or (refusal and fit.converged), lambda: forest_plot(fit)),
        (True, lambda: [fit_table(goodness)]),
        predicted(extras.fit_measures, lambda: fit_measures(goodness)),
        predicted(extras.means, lambda: means().tables()),
        (extras.means and fit.converged, lambda: means().simple_effects()),
        (extras.means and fit.converged and extras.pairwise, lambda: means().pairwise(extras.pairwise_adjustment)),
        predicted(extras.marginal_effects, lambda: marginal_effect_blocks(fit, progress)),
        predicted(extras.predict.typed, lambda: typed_prediction_blocks(fit, extras.predict)),
        predicted(extras.concordance, lambda: concordance_blocks(fit)),
        predicted(extras.classification, lambda: classification_blocks(fit, extras.cutoff)),
        predicted(extras.calibration, lambda: calibration_blocks(fit)),
        predicted(extras.residual_plots and not is_normal, lambda: [residual_plot(fit, extras.residual_kind)]),
        predicted(extras.residual_plots, lambda: [binned_residual_plot(fit)]),
        predicted(extras.influence, lambda: influence_blocks(fit, progress)),
        predicted(extras.quantile_residuals, lambda: quantile_residual_blocks(fit, progress)),
        predicted(extras.dispersion, lambda: dispersion_blocks(fit)),
        (extras.collinearity, lambda: collinearity_blocks(fit)),
    ]
    blocks: list[Block] = []
    with one_thread():
        for make in (make for wanted, make in pieces if wanted):
            progress.check()
            try:
                made = make()
            except InputError as error:
                made = [Notice(str(error), "warning")]
            blocks += [block for block in made if block not in blocks]  # pieces may give the same reason
    return blocks
