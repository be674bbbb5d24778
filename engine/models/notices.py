"""What a user should be told about a fit."""

import numpy as np

from engine.design.matrices import FactorEncoder
from engine.models.random_notices import random_notices
from engine.models.setup import Model
from engine.results.blocks import Notice
from engine.results.formats import listed
from engine.stats.estimator import Solution
from engine.stats.separation import Separation


def fit_notices(model: Model, solution: Solution) -> list[Notice]:
    notices = []
    if solution.separation:
        notices.append(_separation_notice(model, solution.separation, solution.estimator.penalised))
    elif not solution.estimate.converged and not solution.trouble:
        text = "The fit stopped short of the maximum, so do not rely on it. Look for extreme values."
        notices.append(Notice(text, "warning"))
    if not model.kept.all():
        aliased = [label for label, kept in zip(model.design.labels, model.kept, strict=True) if not kept]
        notices.append(
            Notice(
                f"Left out because the terms before already determine {'it' if len(aliased) == 1 else 'them'}: "
                f"{listed(aliased)}. The usual causes are a constant or repeated predictor, and an empty cell.",
                "warning",
            )
        )
    return notices + random_notices(model, solution)


def _separation_notice(model: Model, separation: Separation, penalised: bool) -> Notice:
    cause = f"The outcome is predicted perfectly {_culprit(model, separation)} (separation)"
    if penalised:
        return Notice(
            f"{cause}, so maximum likelihood has no finite answer. These estimates come from a penalised fit, "
            "which keeps them finite by pulling them gently towards zero."
        )
    remedy = model.spec.but(method="auto").as_remedy("Use a penalised fit")
    return Notice(f"{cause}. The true estimates are infinite, and those shown mean nothing.", "warning", (remedy,))


def _culprit(model: Model, separation: Separation) -> str:
    """The cells of the simplest term that are wholly separated; failing that, the predictors that run away."""
    frame, design = model.frame, model.design
    for term in filter(None, design.terms):
        if not all(isinstance(design.encoders[v], FactorEncoder) or _is_binary(model.settings[v]) for v in term):
            continue
        cells = frame.factor(*(variable.column for variable in term)).codes
        separated = np.flatnonzero(np.bincount(cells, ~separation.rows) == 0)
        if len(separated) and not separation.rows.all():
            factors = {variable.column: frame.factor(variable.column) for variable in term}
            rows = np.unique(cells, return_index=True)[1][separated]
            names = [" with ".join(f'{n} = "{f.levels[f.codes[row]]}"' for n, f in factors.items()) for row in rows]
            return f"for {listed(names, 4)}"
    running = set(np.flatnonzero(model.kept)[separation.columns])
    columns = [v.column for term, own in design.columns_of.items() if running.intersection(own) for v in term]
    return f"by {listed(list(dict.fromkeys(columns)))}"


def _is_binary(values: np.ndarray) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())
