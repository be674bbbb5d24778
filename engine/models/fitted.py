"""The fitted model. Tests, predictions, plots and resampling are written once, against this."""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.errors import InputError
from engine.models.family_choice import is_table
from engine.models.notices import fit_notices
from engine.models.robust import robust_covariance
from engine.models.setup import Model, set_up
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.results.blocks import Notice
from engine.stats.dispersion import Dispersion, measure_dispersion
from engine.stats.estimator import Solution, solve
from engine.stats.families import Family
from engine.stats.firth import firth_applies
from engine.stats.inference import critical_value, two_sided_p
from engine.stats.mixed.solver import WarmStart
from engine.stats.problem import Estimate, Problem
from engine.stats.refitting import warm_start
from engine.stats.residuals import has_categories
from engine.stats.threads import one_thread


class Reported(NamedTuple):
    """The rows of the table of coefficients."""

    names: list[str]
    labels: list[str]
    weights: Floats  # of beta and the family's own parameters in each; NaN for an aliased column


class Profiled(NamedTuple):
    """For each coefficient, from the profile likelihood. NaN leaves Wald's in place."""

    limits: Floats
    p: Floats


@dataclass(frozen=True, eq=False)
class FittedModel:
    model: Model
    solution: Solution
    profiled: Profiled | None = None

    @property
    def estimate(self) -> Estimate:
        return self.solution.estimate

    @property
    def family(self) -> Family:
        return self.model.problem.family

    @property
    def is_mixed(self) -> bool:
        return bool(self.model.groupings)

    @property
    def penalised(self) -> bool:
        return self.solution.estimator.penalised

    @property
    def log_likelihood(self) -> float:
        return self.estimate.log_likelihood

    @property
    def n_obs(self) -> int:
        return self.model.n_obs

    @property
    def n_params(self) -> int:
        return self.estimate.n_params

    @property
    def converged(self) -> bool:
        return self.estimate.converged

    @property
    def aic(self) -> float:
        return 2 * self.n_params - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return math.log(self.n_obs) * self.n_params - 2 * self.log_likelihood

    @cached_property
    def notices(self) -> list[Notice]:
        return fit_notices(self.model, self.solution)

    @property
    def is_linear(self) -> bool:
        """An ordinary linear model, with exact t and F tests."""
        return self.family.name == "gaussian" and not self.is_mixed

    @property
    def is_firth(self) -> bool:
        return self.penalised and not self.solution.estimator.for_mixed and firth_applies(self.model.problem)

    @property
    def is_singular(self) -> bool:
        return any(group.rank < len(group.covariance) for group in self.estimate.groups)

    @property
    def is_robust(self) -> bool:
        return self.model.spec.robust or bool(self.model.spec.cluster)

    @property
    def test_df(self) -> float:
        """The degrees of freedom of t in a linear model; elsewhere infinite, for z."""
        return self.n_obs - len(self.estimate.beta) if self.is_linear else math.inf

    @property
    def df_residual(self) -> int:
        return self.n_obs - (self.n_params if self.is_mixed or has_categories(self.family) else len(self.estimate.beta))

    @cached_property
    def dispersion(self) -> Dispersion | None:
        return measure_dispersion(self.family, self.linear_predictor, self.estimate.extra, self.df_residual)

    @property
    def sigma(self) -> float:
        """The residual SD of a normal outcome; in an ordinary linear model, on the residual degrees of freedom."""
        return math.exp(self.estimate.extra[0]) * math.sqrt(self.n_obs / self.test_df if self.is_linear else 1)

    @cached_property
    def covariance(self) -> Floats:
        """Of beta and then the family's own parameters. It is the robust one if the spec asks for that."""
        if self.is_robust:
            return robust_covariance(self.model, self.solution)
        return self.estimate.covariance * (self.n_obs / self.test_df if self.is_linear else 1)

    @cached_property
    def reported(self) -> Reported:
        """In R's order. An ordinal model's thresholds take the intercept's place."""
        model, width = self.model, self.family.width
        n_beta, n_extra = len(self.estimate.beta), len(self.estimate.extra)
        names, labels = model.design.names * width, model.design.labels * width
        weights = np.full((len(names), n_beta + n_extra), np.nan)
        weights[np.tile(model.kept, width)] = np.eye(n_beta, n_beta + n_extra)
        if self.family.name == "ordinal":
            thresholds = np.vstack([np.zeros(n_beta + n_extra), np.eye(n_beta + n_extra)[n_beta:]]) - weights[0]
            weights = np.vstack([thresholds, weights[1:]])
            names = [f"{low}|{high}" for low, high in itertools.pairwise(model.outcome.levels)] + names[1:]
            labels = [f"Threshold {name}" for name in names[: len(thresholds)]] + labels[1:]
        return Reported(names, labels, weights)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """An aliased column has NaN. The limits and p are Wald's, except where the fit has been `profiled`."""
        names, labels, weights = self.reported
        values = weights @ np.concatenate([self.estimate.beta, self.estimate.extra])
        se = np.sqrt(((weights @ self.covariance) * weights).sum(axis=1))
        values[np.abs(values) < 1e-10 * se] = 0  # what rounding leaves of an exact zero
        limits = values[:, None] + np.outer(critical_value(self.test_df) * se, [-1, 1])
        p = two_sided_p(values / se, self.test_df)
        if self.profiled:
            limits = np.where(np.isnan(self.profiled.limits), limits, self.profiled.limits)
            p = np.where(np.isnan(self.profiled.p), p, self.profiled.p)
        columns = {"term": names, "estimate": values, "se": se, "z": values / se, "p": p}
        columns |= {"lower": limits[:, 0], "upper": limits[:, 1], "label": labels}
        if self.family.name == "multinomial":
            columns["outcome"] = np.repeat(self.model.outcome.levels[1:], len(self.model.kept))
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def fixed_predictor(self) -> Floats:
        """eta in each row for a typical group, with the offset."""
        return self.model.problem.fixed_predictor(self.estimate.beta)

    @cached_property
    def linear_predictor(self) -> Floats:
        """eta in each row, with its groups' conditional modes."""
        modes = [group.modes for group in self.estimate.groups]
        return self.fixed_predictor + self.model.problem.random_predictor(modes)

    @cached_property
    def warm_start(self) -> WarmStart:
        return warm_start(self.model.problem, self.estimate)

    def refit(self, problem: Problem, progress: Progress, standard_errors: bool = False) -> Estimate:
        """Fit a variant on the same rows by the same estimator, starting from this fit.

        Fewer columns keep this model's Firth penalty, as a penalised likelihood-ratio test requires.
        """
        x = self.model.problem.x
        if self.is_firth and len(problem.x) == len(x) and problem.x.shape[1] < x.shape[1]:
            problem = replace(problem, full_x=x)
        same_groups = problem.random is self.model.problem.random
        start = self.warm_start if same_groups else replace(self.warm_start, groups=())
        with one_thread():
            return self.solution.estimator.fit(
                problem,
                progress.quiet(),
                standard_errors=standard_errors,
                start=None if self.estimate.ran_away and not self.is_mixed else start,
                structure=self.model.structure if same_groups else None,
            )


@contextmanager
def fitting() -> Iterator[None]:
    """For fits and refits: one thread, and a message in place of a numerical failure."""
    try:
        with one_thread():
            yield
    except np.linalg.LinAlgError as error:
        raise InputError(
            f"This model cannot be fitted to these data: {error}. Look for extreme values or an extreme offset."
        ) from error


def fit_model(data: pd.DataFrame, spec: ModelSpec, progress: Progress) -> FittedModel:
    """Where no family was chosen, overdispersed counts get the negative binomial."""
    with fitting():
        fit = _solved(set_up(data, spec), progress)
        is_open = fit.family.name == "poisson" and not (spec.family or fit.is_robust) and fit.converged
        # In a table, excess variation is an association that the model lacks.
        if is_open and fit.dispersion and fit.dispersion.is_excessive and not is_table(fit.model.frame, spec):
            wider = set_up(data, spec.but(family="negative_binomial"))
            return _solved(replace(wider, poisson_dispersion=fit.dispersion), progress)
        return fit


def _solved(model: Model, progress: Progress) -> FittedModel:
    progress.check()
    fit = FittedModel(model, solve(model.problem, model.spec.method, model.points, progress, structure=model.structure))
    if not np.isfinite(fit.log_likelihood + fit.covariance.sum()):
        raise np.linalg.LinAlgError("its numbers overflow")
    return fit
