"""What a user should be told about a fit."""

import numpy as np

from engine.data.columns import ID_NAME
from engine.design.editing import predictors, with_variable_replaced
from engine.design.matrices import NumberEncoder
from engine.design.terms import Variable, variables_of
from engine.models.culprits import culprits
from engine.models.family_choice import could_be_counts
from engine.models.order_notices import order_notices
from engine.models.outcome_notices import outcome_notices
from engine.models.random_notices import random_notices
from engine.models.robust import clusters_of
from engine.models.setup import Model
from engine.results.blocks import Notice
from engine.results.formats import counted, listed
from engine.stats.estimator import Solution
from engine.stats.firth import firth_applies

FAR_FROM_ZERO = 1e5  # SDs
FEW_CLUSTERS = 30
POISSON_LIKE = 1e6  # theta over the largest count, beyond which the extra variance is nothing


def fit_notices(model: Model, solution: Solution) -> list[Notice]:
    found = [_trouble(model, solution), *outcome_notices(model), *order_notices(model), _aliased(model)]
    found += [*_ids_as_numbers(model), _few_clusters(model), _no_overdispersion(model, solution)]
    return [*filter(None, found), *random_notices(model, solution)]


def _trouble(model: Model, solution: Solution) -> Notice | None:
    penalised = solution.estimator.penalised
    if solution.separation:
        cause = f"{culprits(model, solution.separation)} Maximum likelihood has no finite answer"
    elif solution.trouble and not model.groupings:
        cause = "The outcome is predicted almost perfectly, and maximum likelihood does not settle on an answer"
    elif solution.estimate.converged or solution.trouble:
        return None
    else:
        return Notice("The fit stopped short of the maximum, so do not rely on it. Look for extreme values.", "warning")
    if not penalised:
        remedy = model.spec.but(method="auto").as_remedy("Use a penalised fit")
        return Notice(f"{cause}, so the estimates and tests shown mean nothing.", "warning", (remedy,))
    if not solution.estimate.converged:
        return Notice(f"{cause}, and a penalised fit did not converge either. Simplify the model.", "warning")
    method = "Firth's penalised likelihood" if firth_applies(model.problem) else "a fit penalised by weak priors"
    return Notice(
        f"{cause}, so these estimates come from {method}, which keeps them finite. The data show the direction of "
        "a separated effect, but set no real limit to its size."
    )


def _aliased(model: Model) -> Notice | None:
    aliased = [label for label, kept in zip(model.design.labels, model.kept, strict=True) if not kept]
    if not aliased:
        return None
    if far := _far_from_zero(model):
        formula = with_variable_replaced(model.spec.formula, far, far.but(transform="center"))
        text = (
            f"{far.column} lies so far from 0, for its spread, that rounding hides its interactions. "
            f"Left out: {listed(aliased)}. Centring it cures that."
        )
        return Notice(text, "warning", (model.spec.but(formula=formula).as_remedy(f"Centre {far.column}"),))
    matched = bool(model.spec.formula.strata)
    usual = "a variable that the sets were matched on" if matched else "a constant or repeated predictor"
    return Notice(
        f"Left out because the {'sets and the ' * matched}terms before already determine "
        f"{'it' if len(aliased) == 1 else 'them'}: {listed(aliased)}. The usual causes are {usual}, and an empty cell.",
        "warning",
    )


def _far_from_zero(model: Model) -> Variable | None:
    """A number such as a timestamp, whose product with another predictor can hardly be told from that predictor."""
    lacking = (term for term, own in model.design.columns_of.items() if len(term) > 1 and not model.kept[own].all())
    for variable in variables_of(lacking):
        values = model.settings[variable]
        is_plain = isinstance(model.encoders[variable], NumberEncoder) and not variable.transform
        if is_plain and 0 < FAR_FROM_ZERO * values.std() < abs(values.mean()):
            return variable
    return None


def _ids_as_numbers(model: Model) -> list[Notice]:
    return [
        Notice(
            f"{variable.column} looks like an id, but was fitted as a number, with one slope for each rise in it. "
            "If it only names participants or items, remove it or make it a grouping factor.",
            "warning",
        )
        for variable in predictors(model.spec.formula)
        if ID_NAME.fullmatch(variable.column)
        and isinstance(model.encoders[variable], NumberEncoder)
        and could_be_counts(values := model.frame.numbers(variable.column))
        and np.ptp(values) > 1
    ]


def _few_clusters(model: Model) -> Notice | None:
    name = model.spec.cluster
    clusters = clusters_of(model) if name else None
    if clusters is None or clusters.max() + 1 >= FEW_CLUSTERS:
        return None
    return Notice(
        f"There are only {counted(clusters.max() + 1, 'cluster')} of {name}. With fewer than about {FEW_CLUSTERS}, "
        f"robust standard errors tend to be too small. Consider making {name} a grouping factor instead.",
        "warning",
    )


def _no_overdispersion(model: Model, solution: Solution) -> Notice | None:
    family = model.problem.family
    if family.name != "negative_binomial" or solution.estimate.extra[0] < np.log(POISSON_LIKE * family.y.max()):
        return None
    return Notice(
        "The counts vary no more than Poisson counts do, so θ is infinite and this is the Poisson model.",
        "info",
        (model.spec.but(family="poisson").as_remedy("Use the Poisson family"),),
    )
