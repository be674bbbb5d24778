"""`engine.fit`."""

from collections.abc import Mapping
from typing import Any, get_args

import numpy as np
import pandas as pd

from engine.data.columns import column, level_name
from engine.design.parser import parse_formula
from engine.errors import InputError
from engine.models.fitted import FittedModel, fit_model, fitting
from engine.models.profile import with_intervals
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.results.formats import listed
from engine.spec import field_types, from_json

Contrasts = Mapping[str, Mapping[object, float]]
"""For each name, the weights of the levels."""


def fit(
    data: pd.DataFrame,
    formula: str,
    family: str | None = None,
    link: str | None = None,
    counts: str | None = None,
    event: object = None,
    coding: str | Mapping[str, str | Contrasts] = "treatment",
    method: str = "auto",
    quadrature: int | str = "auto",
    *,
    baseline: object = None,
    weights: str | None = None,
    robust: bool = False,
    cluster: str | None = None,
    intervals: str = "auto",
    reference: Mapping[str, object] | None = None,
) -> FittedModel:
    """Fit a regression model, mixed if the formula has random terms. docs/scripting.md describes the arguments."""
    if not isinstance(data, pd.DataFrame) or not isinstance(formula, str):
        raise InputError("fit() takes a DataFrame and then a formula as text.")
    parsed, data = parse_formula(formula), data.rename(columns=str)
    for name, given in ("family", family), ("link", link), ("method", method), ("intervals", intervals):
        _check_choice(name, given)
    if not isinstance(coding, Mapping):
        _check_choice("coding", coding)
    options: dict[str, Any] = {
        "family": family,
        "link": link,
        "counts": counts or "",
        "event": "" if event is None else level_name(event),
        "method": method,
        "quadrature": quadrature.item() if isinstance(quadrature, np.generic) else quadrature,
        "baseline": "" if baseline is None else level_name(baseline),
        "weights": weights or "",
        "robust": robust,
        "cluster": cluster or "",
        "intervals": intervals,
    }
    if not isinstance(reference, Mapping | None) or parsed.outcome in (reference or {}):
        raise InputError("reference takes a dict from predictors to levels. For the outcome, give event or baseline.")
    by_column, reference = coding if isinstance(coding, Mapping) else {}, reference or {}
    options["coding"] = "treatment" if isinstance(coding, Mapping) else coding
    options["codings"] = [
        _coding(data, name, by_column.get(name, options["coding"]), reference.get(name))
        for name in dict.fromkeys([*by_column, *reference])
    ]
    spec, progress = from_json(options, ModelSpec).but(formula=parsed), Progress()
    for name in spec.columns():
        data[name] = _by_content(column(data, name))  # `rename` made a new frame, so the caller's is untouched
    with fitting():
        return with_intervals(fit_model(data, spec, progress), progress)


def _check_choice(name: str, given: object) -> None:
    choices = _choices(field_types(ModelSpec)[name])
    if given is not None and given not in choices:
        raise InputError(f'There is no {name} "{given}". The choices are {listed(choices)}.')


def _choices(hint: Any) -> list[str]:
    return [hint] if isinstance(hint, str) else [choice for inner in get_args(hint) for choice in _choices(inner)]


def _by_content(values: pd.Series) -> pd.Series:
    """Numbers held as objects are numbers. Integers too long for a float are identifiers, and must stay distinct."""
    if values.dtype == object:
        if not values.map(pd.api.types.is_hashable).all():
            raise InputError(f'"{values.name}" holds lists or the like, and needs one value in each row.')
        if pd.api.types.infer_dtype(values) in ("integer", "floating", "mixed-integer-float", "decimal"):
            values = pd.to_numeric(values, dtype_backend="numpy_nullable")
    return values.astype("category") if values.dtype.kind in "iu" and values.abs().gt(2**53).any() else values


def _coding(data: pd.DataFrame, name: str, scheme: str | Contrasts, reference: object) -> dict[str, Any]:
    coding = {"column": column(data, str(name)).name, "reference": "" if reference is None else level_name(reference)}
    if not isinstance(scheme, Mapping):
        return coding | {"scheme": scheme}
    try:
        contrasts = [
            {"name": label, "weights": [(level_name(level), float(weight)) for level, weight in weights.items()]}
            for label, weights in scheme.items()
        ]
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f'Each contrast of "{name}" must be a dict from levels to numbers.') from error
    return coding | {"scheme": "custom", "contrasts": contrasts}
