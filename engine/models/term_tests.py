"""Likelihood-ratio tests of fixed terms."""

from dataclasses import replace

from engine.design.matrices import Design
from engine.design.terms import Term, contains, term_label
from engine.models.fitted import FittedModel
from engine.progress import Progress
from engine.stats.inference import ChiSquareTest


def type2_tests(fit: FittedModel, progress: Progress) -> dict[Term, ChiSquareTest]:
    """Each term after all others but its own interactions. No coding or reference level can change these."""
    model, formula = fit.model, fit.model.spec.formula
    fitted = {formula.terms: (fit.estimate.objective, len(fit.estimate.beta))}

    def objective(terms: tuple[Term, ...]) -> tuple[float, int]:
        if terms not in fitted:
            x = model.matrix(Design(terms, formula.intercept, model.encoders))
            estimate = fit.refit(replace(model.problem, x=x), progress)
            fitted[terms] = estimate.objective, len(estimate.beta)
        return fitted[terms]

    tests = {}
    for done, term in enumerate(formula.terms):
        progress.report(f"Testing {term_label(term)}", done / len(formula.terms))
        larger = tuple(other for other in formula.terms if not contains(other, term))
        (high, more), (low, fewer) = objective(larger), objective(tuple(other for other in larger if other != term))
        tests[term] = ChiSquareTest(max(2 * (high - low), 0.0), more - fewer)
    return tests
