"""Tests of fixed terms and of the whole model. Each compares two sets of columns within the fitted model's."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.design.codings import Coding, coding_matrix
from engine.design.editing import has_term
from engine.design.matrices import FactorEncoder, NumberEncoder
from engine.design.terms import Term, Variable, contains, factorial, term_label
from engine.models.fitted import FittedModel
from engine.progress import Progress
from engine.stats.families import Ordinal
from engine.stats.families.cumulative import Cumulative
from engine.stats.glm import ascend, fit_ordinary, project
from engine.stats.inference import ChiSquareTest, FTest, Test
from engine.stats.information import as_expected, score_and_information, solve_positive
from engine.stats.whitening import whitened

Statistic = Literal["lr", "wald"]
TestType = Literal["II", "III"]

MOST_SEPARATE_SLOPES = 400
MOST_WEIGHTS = 50_000_000  # rows x categories², in the test of proportional odds


def usable(fit: FittedModel, wanted: Statistic = "lr") -> Statistic:
    """A likelihood ratio would ignore robust errors; in a linear model, Wald's statistic gives the exact F test."""
    return "wald" if fit.is_robust or fit.is_linear else wanted


@dataclass(frozen=True)
class Misfit:
    """How much worse than the fitted model some of its columns do, on the scale of chi-square."""

    statistic: float
    n_beta: int


class Tester:
    def __init__(self, fit: FittedModel, statistic: Statistic, progress: Progress) -> None:
        self._fit, self._statistic, self._progress = fit, statistic, progress
        self.whole = Misfit(0.0, len(fit.estimate.beta))

    def misfit(self, x: Floats) -> Misfit:
        """`x` has independent columns, within the span of the model's."""
        fit = self._fit
        n_beta = x.shape[1] * fit.family.width
        if n_beta == self.whole.n_beta:
            return self.whole
        if self._statistic == "wald":
            return Misfit(self._wald(x), n_beta)
        restricted = fit.refit(replace(fit.model.problem, x=x), self._progress)
        return Misfit(2 * (fit.estimate.objective - restricted.objective), n_beta)

    def test(self, smaller: Misfit, larger: Misfit | None = None) -> Test:
        larger = larger or self.whole
        statistic, df = max(smaller.statistic - larger.statistic, 0.0), larger.n_beta - smaller.n_beta
        if self._statistic == "wald" and self._fit.is_linear:
            return FTest(statistic / max(df, 1), df, self._fit.test_df)
        return ChiSquareTest(statistic, df)

    @cached_property
    def _white(self) -> tuple[Floats, Floats]:
        """Whitened columns times the rows' sizes, and the matrix that takes beta to their coefficients."""
        white, back = whitened(self._fit.model.problem)
        return white.x.T * white.family.sizes, np.linalg.inv(back[: self.whole.n_beta, : self.whole.n_beta])

    def _wald(self, x: Floats) -> float:
        """Of the hypothesis that eta has no part outside the span of x."""
        fit, (weighted, forth) = self._fit, self._white
        outside = np.linalg.qr(weighted @ x, mode="complete")[0][:, x.shape[1] :]
        hypothesis = np.kron(np.eye(fit.family.width), outside.T) @ forth
        values, vectors = np.linalg.eigh(hypothesis @ fit.covariance[: len(forth), : len(forth)] @ hypothesis.T)
        if fit.is_robust and values[0] < 1e-11 * values[-1]:  # fewer clusters than degrees of freedom
            return math.nan
        return float((hypothesis @ fit.estimate.beta @ vectors) ** 2 @ (1 / np.abs(values)))


def term_tests(fit: FittedModel, kind: TestType, statistic: Statistic, progress: Progress) -> dict[Term, Test]:
    """No coding or reference level can change either type."""
    model, tester, terms = fit.model, Tester(fit, statistic, progress), fit.model.spec.formula.terms
    known = {terms: tester.whole}

    def misfit(kept: tuple[Term, ...]) -> Misfit:
        if kept not in known:
            known[kept] = tester.misfit(model.matrix(model.design_of(kept)))
        return known[kept]

    def after_all_but_its_interactions(term: Term) -> Test:
        larger = tuple(other for other in terms if not contains(other, term))
        return tester.test(misfit(tuple(other for other in larger if other != term)), misfit(larger))

    def after_all_others(term: Term) -> Test:
        design = model.design_of(terms, {v: _sum_coded(encoder) for v, encoder in model.encoders.items()})
        x = np.delete(design.matrix(model.settings, len(model.frame.rows)).T, design.columns_of[term], axis=0).T
        return tester.test(tester.misfit(model.independent(x)))

    tests = {}
    for done, term in enumerate(terms):
        progress.report(f"Testing {term_label(term)}", done / len(terms))
        tests[term] = after_all_but_its_interactions(term) if kind == "II" else after_all_others(term)
    return tests


def lacking_terms(fit: FittedModel, term: Term) -> list[Term]:
    """The simpler terms that the model leaves out, so that the term's test covers them too. () is the intercept."""
    formula, encoders = fit.model.spec.formula, fit.model.encoders
    if len(term) > 1:
        return [lower for lower in factorial(term) if not has_term(formula.terms, lower)]
    others = (other[0] for other in formula.terms if len(other) == 1 and other != term)
    has_constant = formula.intercept or formula.strata or any(isinstance(encoders[v], FactorEncoder) for v in others)
    return [] if has_constant else [()]


def type2_tests(fit: FittedModel, progress: Progress) -> dict[Term, ChiSquareTest]:
    """Likelihood-ratio tests of each term after all others but its own interactions."""
    return {term: ChiSquareTest(t.statistic, t.df) for term, t in term_tests(fit, "II", "lr", progress).items()}


def _sum_coded(encoder: FactorEncoder | NumberEncoder) -> FactorEncoder | NumberEncoder:
    if isinstance(encoder, NumberEncoder):
        return encoder
    coding = Coding(encoder.variable.column, "sum")
    return replace(encoder, coding=coding, coded=coding_matrix(coding, encoder.levels))


def whole_model_test(fit: FittedModel, statistic: Statistic, progress: Progress) -> Test:
    """Against the model with no predictors, which keeps any offset and random effects."""
    tester = Tester(fit, statistic, progress)
    return tester.test(tester.misfit(fit.model.matrix(fit.model.design_of(()))))


def score_test(fit: FittedModel, progress: Progress) -> ChiSquareTest:
    """Rao's test of the whole of an ordinary model. It needs only the null fit, so separation does not affect it."""
    model = fit.model
    empty = replace(model.problem, x=model.matrix(model.design_of(())))
    null = fit_ordinary(empty, progress.quiet())
    white, eta = whitened(model.problem)[0], empty.fixed_predictor(null.beta)
    score, information = score_and_information(white, fit.family.at(eta, null.extra))
    statistic = score @ solve_positive(as_expected(white, eta, null.extra, information), score)
    return ChiSquareTest(float(statistic), len(fit.estimate.beta) - len(null.beta))


def global_tests(fit: FittedModel, progress: Progress) -> dict[str, Test]:
    """Those of "f", "lr", "wald" and "score" that hold for this fit."""
    if fit.is_linear:
        return {"f": whole_model_test(fit, "wald", progress)}
    if fit.is_robust:
        return {"wald": whole_model_test(fit, "wald", progress)}
    tests = {"lr": whole_model_test(fit, "lr", progress), "wald": whole_model_test(fit, "wald", progress)}
    return tests if fit.is_mixed else {**tests, "score": score_test(fit, progress)}


def linearity_tests(fit: FittedModel, statistic: Statistic, progress: Progress) -> dict[Variable, Test]:
    """Each spline or polynomial against a straight line, in every term that has it."""
    model, tester, tests = fit.model, Tester(fit, statistic, progress), {}
    for variable, encoder in model.design.encoders.items():
        if isinstance(encoder, NumberEncoder) and len(encoder.basis.labels) > 1:
            progress.report(f"Testing the linearity of {variable.column}")
            straight = {**model.encoders, variable: replace(encoder, basis=encoder.basis.straightened())}
            x = model.matrix(model.design_of(model.spec.formula.terms, straight))
            tests[variable] = tester.test(tester.misfit(x))
    return tests


def parallel_slopes_test(fit: FittedModel, progress: Progress) -> ChiSquareTest | None:
    """The likelihood ratio of an ordinal model against one with separate slopes at each cut, where that can be had."""
    family, problem = fit.family, fit.model.problem
    if not isinstance(family, Ordinal) or fit.is_mixed:
        return None
    (n, p), cuts = problem.x.shape, family.n_categories - 1
    if cuts < 2 or p < 2 or cuts * p > MOST_SEPARATE_SLOPES or n * (cuts + 2) ** 2 > MOST_WEIGHTS:
        return None
    progress.report("Testing proportional odds")
    parallel = fit_ordinary(problem, progress.quiet()) if fit.penalised else fit.estimate
    separate = Cumulative(family.y, family.counts, family.n_categories, family.link)
    white = whitened(replace(problem, family=separate))[0]
    start = project(white, problem.x @ fit.estimate.beta - np.append(0, fit.estimate.extra)[:, None])
    best = ascend(white, start, np.zeros(len(start)), progress.quiet())
    if not best.converged or not math.isfinite(best.value):
        return None
    return ChiSquareTest(max(2 * (best.value - parallel.log_likelihood), 0.0), (cuts - 1) * (p - 1))
