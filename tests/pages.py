"""The extras of a model's page, on the reference data."""

from dataclasses import replace

import numpy as np
import pandas as pd

import engine
from engine.analyses.model.extras import Extras, extra_blocks
from engine.analyses.model.typed_predictions import TypedValues
from engine.models.profile import with_intervals
from engine.progress import Progress
from engine.results.blocks import Result
from tests.cases import REFERENCE

EVERY_TICK = {name: True for name in Extras.__struct_fields__ if getattr(Extras(), name) is False}


def reference_data(name, **orders):
    data = pd.read_csv(REFERENCE / "data" / f"{name}.csv")
    return data.assign(**{column: pd.Categorical(data[column], order) for column, order in orders.items()})


def fit_to(name, formula, **options):
    return engine.fit(reference_data(name), formula, **options)


def page(fit, predict="", **extras):
    return Result("", "", tuple(extra_blocks(fit, Extras(predict=TypedValues.parse(predict), **extras), Progress())))


def figures(table, *names):
    """Rows x the named columns."""
    return np.array([table.column(name) for name in names], dtype=float).T


def plot_named(result, title):
    return next(plot for plot in result.plots if plot.title == title)


def profile_intervals(fit):
    asked = replace(fit, model=replace(fit.model, spec=fit.model.spec.but(intervals="profile")))
    return with_intervals(asked, Progress()).coefficients[["lower", "upper"]].to_numpy()
