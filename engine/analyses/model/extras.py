"""The part of a model's page that follows its coefficients: plots, fit, checks, means and predictions."""

from engine.analyses.model.effect_plots import effect_plots
from engine.analyses.model.fit_blocks import fit_table
from engine.models.fitted import FittedModel
from engine.progress import Progress
from engine.results.blocks import Block, Notice
from engine.spec import Column, Spec


class Extras(Spec, frozen=True):
    plotted: tuple[Column, ...] = ()  # along the axis, by colour and by panel; by default the first predictors


def extra_blocks(fit: FittedModel, extras: Extras, progress: Progress) -> list[Block]:
    return [*effect_plots(fit, extras.plotted), fit_table(fit)]


def check_notices(fit: FittedModel, progress: Progress) -> list[Notice]:
    """The checks that need attention."""
    return []
