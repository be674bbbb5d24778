"""`engine.fit`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.data.columns import column, level_name
from engine.design.parser import parse_formula
from engine.errors import InputError
from engine.models.fitted import FittedModel, fit_model
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.spec import from_json


def fit(
    data: pd.DataFrame,
    formula: str,
    family: str | None = None,
    link: str | None = None,
    counts: str | None = None,
    event: object = None,
    coding: str | Mapping[str, str] = "treatment",
    method: str = "auto",
    quadrature: int | str = "auto",
) -> FittedModel:
    """Fit a regression model, mixed if the formula has random terms. docs/scripting.md describes the arguments."""
    if not isinstance(data, pd.DataFrame) or not isinstance(formula, str):
        raise InputError("fit() takes a DataFrame and then a formula as text.")
    parsed = parse_formula(formula)
    options = {
        "family": family,
        "link": link,
        "counts": counts or "",
        "event": "" if event is None else level_name(event),
        "method": method,
        "quadrature": quadrature.item() if isinstance(quadrature, np.generic) else quadrature,
    }
    if isinstance(coding, Mapping):
        options["codings"] = [{"column": column(data, name).name, "scheme": scheme} for name, scheme in coding.items()]
    else:
        options["coding"] = coding
    return fit_model(data, from_json(options, ModelSpec).but(formula=parsed), Progress())
