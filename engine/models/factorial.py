"""A binomial model's rows seen as a factorial experiment, and the older ways of analysing one."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Integers
from engine.design.codings import Coding
from engine.design.frame import Factor
from engine.design.matrices import Design, learn_encoders
from engine.design.terms import Term, Variable, factorial, variables_of
from engine.errors import InputError
from engine.models.setup import Model
from engine.stats.anova import Cells, Effect, VarianceRatio, cell_index, empirical_logit, empirical_logit_variance
from engine.stats.families import Binomial
from engine.stats.whitening import independent_columns

MOST_NUMERIC_LEVELS = 12
MOST_CONDITIONS = 256


def factors_of(model: Model) -> dict[Variable, Factor]:
    """Every predictor as a factor, or an error that says why ANOVA cannot take this model."""
    if not isinstance(model.problem.family, Binomial):
        raise InputError(f'ANOVA on proportions needs an outcome with two values, which "{model.outcome.name}" is not.')
    if not model.spec.formula.terms:
        raise InputError("ANOVA needs at least one predictor.")
    if model.spec.formula.offsets or not model.spec.formula.intercept:
        raise InputError("ANOVA needs a model with an intercept and without an offset.")
    factors = {v: model.frame.factor(v.column) for v in variables_of(model.spec.formula.terms)}
    for variable, factor in factors.items():
        is_number = variable.transform != "factor" and not isinstance(model.frame.columns[variable.column], Factor)
        if len(factor.levels) == 1:
            raise InputError(f'"{variable.column}" has only one value in the rows analysed, so it cannot be a factor.')
        if is_number and len(factor.levels) > MOST_NUMERIC_LEVELS:
            raise InputError(
                f'ANOVA compares conditions, but "{variable.column}" is a number with {len(factor.levels):,} values. '
                "Cut it into levels, or leave it out."
            )
    if len({variable.column for variable in factors}) < len(factors):
        raise InputError("ANOVA takes each column as one factor, but this model has a column in two forms.")
    if (count := math.prod(len(factor.levels) for factor in factors.values())) > MOST_CONDITIONS:
        raise InputError(f"The predictors make {count:,} conditions, and ANOVA may have {MOST_CONDITIONS}.")
    return factors


@dataclass(frozen=True, eq=False)
class WeightedRegression:
    """Of empirical logits, with sum coding."""

    names: list[str]
    labels: list[str]
    beta: Floats
    se: Floats
    sigma: float
    n_obs: int
    df: int
    log_likelihood: float
    tests: dict[Term, VarianceRatio]


class Experiment:
    def __init__(self, model: Model) -> None:
        self.model, self.factors = model, factors_of(model)
        assert isinstance(model.problem.family, Binomial)
        self.successes, self.trials = model.problem.family.successes, model.problem.family.sizes
        self.codes = [factor.codes for factor in self.factors.values()]
        self.sizes = [len(factor.levels) for factor in self.factors.values()]
        self.condition = cell_index(self.codes, self.sizes, len(self.trials))
        self.conditions = list(itertools.product(*(factor.levels for factor in self.factors.values())))

    def effect(self, term: Term) -> Effect:
        return tuple(list(self.factors).index(variable) for variable in term)

    def cells(self, unit: str) -> Cells:
        return Cells(self.model.frame.factor(unit).codes, self.codes, self.sizes)

    @cached_property
    def totals(self) -> tuple[Floats, Floats]:
        """Successes and trials in each condition."""
        k, n = (np.bincount(self.condition, values, len(self.conditions)) for values in (self.successes, self.trials))
        return k, n

    def unit_cells(self, unit: str) -> tuple[Integers, Floats, Floats]:
        """For each unit in each condition that it has: the condition, the successes and the trials."""
        keys, cell = np.unique(
            self.model.frame.factor(unit).codes * len(self.conditions) + self.condition, return_inverse=True
        )
        return keys % len(self.conditions), np.bincount(cell, self.successes), np.bincount(cell, self.trials)

    def unit_means(self, unit: str) -> tuple[Floats, Floats]:
        """In each condition, the mean of the units' proportions and its standard error."""
        condition, k, n = self.unit_cells(unit)
        size = len(self.conditions)
        count = np.bincount(condition, minlength=size)
        with np.errstate(divide="ignore", invalid="ignore"):
            mean = np.bincount(condition, k / n, size) / count
            return mean, np.sqrt(np.bincount(condition, (k / n - mean[condition]) ** 2, size) / (count - 1) / count)

    def _sum_coded(
        self, terms: tuple[Term, ...], codes: dict[Variable, Integers], n_rows: int
    ) -> tuple[Design, Floats]:
        """Numbers count as factors here."""
        frame = replace(self.model.frame, columns={v.column: factor for v, factor in self.factors.items()})
        plain = {variable: Variable(variable.column) for variable in self.factors}
        encoders = learn_encoders(frame, plain.values(), lambda name: Coding(name, "sum"))[0]
        design = Design(tuple(tuple(plain[v] for v in term) for term in terms), True, encoders)
        return design, design.matrix({plain[v]: values for v, values in codes.items()}, n_rows)

    def weighted_regression(self, unit: str) -> WeightedRegression | None:
        """Of each unit's empirical logit in each condition, weighted by 1 / variance. None if it cannot be tested."""
        condition, k, n = self.unit_cells(unit)
        terms = self.model.spec.formula.terms
        codes = dict(zip(self.factors, np.unravel_index(condition, self.sizes), strict=True))
        design, x = self._sum_coded(terms, codes, len(condition))
        y, weights, df = empirical_logit(k, n), 1 / empirical_logit_variance(k, n), len(k) - x.shape[1]
        if df < 1 or not independent_columns(x, weights).all():
            return None
        inverse = np.linalg.inv((x.T * weights) @ x)
        beta = inverse @ (x.T @ (weights * y))
        squares = float(weights @ (y - x @ beta) ** 2)
        if squares < 1e-20 * weights.sum():
            return None
        covariance, tests = inverse * squares / df, {}
        for term, own in zip(terms, list(design.columns_of.values())[1:], strict=True):
            statistic = beta[own] @ np.linalg.solve(covariance[np.ix_(own, own)], beta[own]) / len(own)
            tests[term] = VarianceRatio(float(statistic), len(own), df, squares / df)
        log_likelihood = float(np.log(weights).sum() - len(k) * (math.log(2 * math.pi * squares / len(k)) + 1)) / 2
        se, sigma = np.sqrt(covariance.diagonal()), math.sqrt(squares / df)
        return WeightedRegression(design.names, design.labels, beta, se, sigma, len(k), df, log_likelihood, tests)

    def separate_regressions(self, cells: Cells) -> tuple[list[str], Floats, Floats]:
        """Each kept unit's logistic regression on all its within factors, with Firth's penalty against separation.

        The model is saturated, so its fitted log-odds are the empirical logits. Returns the coefficients' labels,
        units x coefficients, and units x conditions of log-odds.
        """
        within = [list(self.factors)[f] for f in cells.within]
        grid = np.indices([self.sizes[f] for f in cells.within]).reshape(len(within), cells.n_conditions)
        design, x = self._sum_coded(factorial(within), dict(zip(within, grid, strict=True)), cells.n_conditions)
        log_odds = empirical_logit(cells.totals(self.successes), cells.totals(self.trials))
        return design.labels, np.linalg.solve(x, log_odds.T).T, log_odds
