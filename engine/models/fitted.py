"""The fitted model. Tests, predictions, plots and resampling are written once, against this."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.errors import InputError
from engine.models.notices import fit_notices
from engine.models.setup import Model, set_up
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.results.blocks import Notice
from engine.stats.estimator import Solution, solve
from engine.stats.families import Family
from engine.stats.inference import critical_value, two_sided_p
from engine.stats.mixed.solver import WarmStart
from engine.stats.problem import Estimate, Problem
from engine.stats.threads import one_thread


@dataclass(frozen=True, eq=False)
class FittedModel:
    model: Model
    solution: Solution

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
    def test_df(self) -> float:
        """The degrees of freedom of t in a linear model; elsewhere infinite, for z."""
        is_linear = self.family.name == "gaussian" and not self.is_mixed
        return self.n_obs - len(self.estimate.beta) if is_linear else math.inf

    @cached_property
    def covariance(self) -> Floats:
        """Of beta and then the family's own parameters."""
        return self.estimate.covariance * (self.n_obs / self.test_df if math.isfinite(self.test_df) else 1)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """In R's order. An aliased column has NaN; an ordinal model's thresholds take the intercept's place."""
        model, estimate, width = self.model, self.estimate, self.family.width
        levels, n_beta = model.outcome.levels, len(estimate.beta)
        names, labels = model.design.names * width, model.design.labels * width
        report = np.full((len(names), len(self.covariance)), np.nan)
        report[np.tile(model.kept, width)] = np.eye(n_beta, len(self.covariance))
        if self.family.name == "ordinal":
            thresholds = np.vstack([np.zeros(report.shape[1]), np.eye(report.shape[1])[n_beta:]]) - report[0]
            report = np.vstack([thresholds, report[1:]])
            names = [f"{low}|{high}" for low, high in itertools.pairwise(levels)] + names[1:]
            labels = [f"Threshold {name}" for name in names[: len(thresholds)]] + labels[1:]
        values = report @ np.concatenate([estimate.beta, estimate.extra])
        se = np.sqrt(((report @ self.covariance) * report).sum(axis=1))
        margin = critical_value(self.test_df) * se
        columns = {"term": names, "estimate": values, "se": se, "z": values / se}
        columns |= {"p": two_sided_p(values / se, self.test_df), "lower": values - margin, "upper": values + margin}
        columns["label"] = labels
        if self.family.name == "multinomial":
            columns["outcome"] = np.repeat(levels[1:], len(model.kept))
        return pd.DataFrame(columns)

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
        without_offset = replace(self.model.problem, offset=0.0).fixed_predictor(self.estimate.beta)
        return WarmStart(without_offset, self.estimate.extra, self.estimate.groups)

    def refit(self, problem: Problem, progress: Progress, standard_errors: bool = False) -> Estimate:
        """Fit a variant on the same rows by the same estimator, starting from this fit."""
        same_groups = problem.random is self.model.problem.random
        with one_thread():
            return self.solution.estimator.fit(
                problem,
                progress.quiet(),
                standard_errors=standard_errors,
                start=self.warm_start if same_groups else replace(self.warm_start, groups=()),
                structure=self.model.structure if same_groups else None,
            )


def fit_model(data: pd.DataFrame, spec: ModelSpec, progress: Progress) -> FittedModel:
    with one_thread():
        try:
            model = set_up(data, spec)
            progress.check()
            return FittedModel(
                model, solve(model.problem, spec.method, model.points, progress, structure=model.structure)
            )
        except np.linalg.LinAlgError as error:
            raise InputError(
                f"This model cannot be fitted to these data: {error}. Look for extreme values or an extreme offset."
            ) from error
