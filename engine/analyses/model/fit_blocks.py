"""How well a model fits."""

import numpy as np

from engine.models.fitted import FittedModel
from engine.results.blocks import Format, Table, make_table


def fit_table(fit: FittedModel) -> Table:
    values: dict[str, tuple[float, Format]] = {
        "N": (fit.n_obs, "integer"),
        "Parameters": (fit.n_params, "integer"),
        "Log-likelihood": (fit.log_likelihood, "statistic"),
        "AIC": (fit.aic, "statistic"),
        "BIC": (fit.bic, "statistic"),
    }
    if fit.family.name == "negative_binomial":
        values["θ"] = (float(np.exp(fit.estimate.extra[0])), "ratio")
    return make_table(
        "Fit",
        {name: kind for name, (_, kind) in values.items()},
        [[value for value, _ in values.values()]],
        guide="These compare models of the same rows. A higher log-likelihood fits better; AIC and BIC charge for each "
        "parameter, and lower is better.",
    )
