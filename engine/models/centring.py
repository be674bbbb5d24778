"""The same model with centred predictors, in which each coefficient is an effect averaged over the others."""

import numpy as np

from engine.design.editing import has_term, with_variable_replaced
from engine.design.matrices import FactorEncoder
from engine.design.terms import Formula, Term, factorial, variables_of
from engine.models.setup import Model
from engine.models.spec import ModelSpec

NEAR_ZERO = 0.1  # a mean within this many SDs of zero is left as it is


def is_hierarchical(terms: tuple[Term, ...], intercept: bool) -> bool:
    return intercept and all(has_term(terms, lower) for term in terms for lower in factorial(term))


def centred(model: Model, formula: Formula) -> ModelSpec:
    """`formula` has the model's fixed terms. Numbers are centred only where that leaves the fixed part's span alone."""
    spec = model.spec.but(formula=formula, coding="half" if model.spec.coding == "treatment" else model.spec.coding)
    for coding in spec.codings:
        if coding.scheme == "treatment" and coding.column != formula.outcome:
            spec = spec.with_coding(coding.but(scheme="half"))
    if not is_hierarchical(formula.terms, formula.intercept):
        return spec
    slopes = [slope for term in formula.random for slope in term.slopes]
    for variable in variables_of([*(term for term in formula.terms if len(term) > 1), *slopes]):
        if not variable.transform and not isinstance(model.encoders[variable], FactorEncoder):
            values = model.settings[variable]
            if abs(np.mean(values)) > NEAR_ZERO * np.std(values):
                formula = with_variable_replaced(formula, variable, variable.but(transform="center"))
    return spec.but(formula=formula)


def columns_of(model: Model, term: Term) -> list[int]:
    """The term's elements of beta, for every linear predictor."""
    kept = np.flatnonzero(model.kept)
    own = np.flatnonzero(np.isin(kept, model.design.columns_of[term]))
    return [int(column) + k * len(kept) for k in range(model.problem.family.width) for column in own]
