"""A model's fitted values and residuals, as columns for the table that it was fitted to."""

from contextlib import suppress

import pandas as pd

from engine.arrays import Floats
from engine.errors import InputError
from engine.models.fitted import fit_model
from engine.models.goodness import fitted_values
from engine.models.grids import own_grid
from engine.models.influence import influence
from engine.models.predictions import Response, why_no_predictions
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.stats.residuals import deviance_residuals, pearson_residuals
from engine.stats.threads import one_thread


def saved_columns(data: pd.DataFrame, spec: ModelSpec, progress: Progress) -> pd.DataFrame:
    """A row for each row of `data`; those left out of the model are missing."""
    fit = fit_model(data, spec, progress)
    if reason := why_no_predictions(fit):
        raise InputError(reason)
    family, eta, extra = fit.family, fit.linear_predictor, fit.estimate.extra
    kinds = {"fitted": fitted_values(fit)}
    if fit.is_mixed:
        kinds["fitted_typical"] = Response(fit, own_grid(fit)).values
        kinds["fitted_averaged"] = fitted_values(fit, own_groups=False)
    columns: dict[str, Floats] = {}
    for kind, values in kinds.items():
        names = [f"{kind}_{level}" for level in fit.model.outcome.levels] if len(values) > 1 else [kind]
        columns |= dict(zip(names, values, strict=True))
    if family.width == 1 and family.link_name != "identity":
        columns["linear_predictor"] = eta - (extra.sum() / (len(extra) + 1) if family.name == "ordinal" else 0)
    if family.name == "gaussian":
        columns["residual"] = family.y - eta
    else:
        columns["deviance_residual"] = deviance_residuals(family, eta, extra)
        columns["pearson_residual"] = pearson_residuals(family, eta, extra)
    with suppress(InputError), one_thread():  # some mixed models have no leverage, and the rest is still wanted
        found = influence(fit, progress)
        columns |= {"leverage": found.leverage, "cooks_distance": found.cooks_distance}
    return pd.DataFrame(columns, fit.model.frame.rows).reindex(range(len(data)))
