"""Profile-likelihood intervals, for ordinary and mixed models."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.models.fitted import FittedModel, Profiled
from engine.progress import Progress
from engine.stats.priors import slope_precisions
from engine.stats.profile import Profile, Profiler
from engine.stats.whitening import whitened

MOST_WORK = 2e10  # rows x coefficients³; beyond it a penalised fit is profiled only on request
FEWEST_ROWS_COUNTED = 20_000  # below this, the time goes on the fits' overhead and not on their rows


def with_intervals(fit: FittedModel, progress: Progress) -> FittedModel:
    """The fit with the intervals that its spec asks for. By default, only a penalised ordinary fit is profiled."""
    wanted, penalised = fit.model.spec.intervals, fit.penalised and not fit.is_mixed
    if wanted == "auto":
        work = max(len(fit.model.frame.rows), FEWEST_ROWS_COUNTED) * len(fit.estimate.beta) ** 3
        wanted = "profile" if penalised and work <= MOST_WORK else "wald"
    if wanted == "wald" or fit.is_linear or fit.is_robust or not fit.converged:
        return fit
    profiled = _profiled(fit, progress, tests=penalised)
    return fit if np.isnan(profiled.limits).all() else replace(fit, profiled=profiled)


def _profiled(fit: FittedModel, progress: Progress, tests: bool) -> Profiled:
    weights, labels = fit.reported.weights, fit.reported.labels
    limits, p = np.full((len(weights), 2), np.nan), np.full(len(weights), np.nan)
    profile_of = profiler(fit, progress)
    for row, label in enumerate(labels):
        progress.report(f"Profiling {label}", row / len(labels))
        if profile := profile_of(weights[row]):
            limits[row, 0], limits[row, 1], p[row] = profile.limits_and_p() if tests else (*profile.limits(), np.nan)
    return Profiled(limits, p)


def profiler(fit: FittedModel, progress: Progress) -> Callable[[Floats], Profile | None]:
    """A function from weights on beta and the family's own parameters to the profile of their sum."""
    if not fit.converged:
        return lambda weights: None
    if fit.is_mixed:
        return lambda weights: None if np.isnan(weights).any() else _mixed_profile(fit, weights, progress)
    ordinary = Profiler(fit.model.problem, fit.estimate, fit.penalised, progress.quiet())
    return lambda weights: None if np.isnan(weights).any() else ordinary.profile(weights)


def _mixed_profile(fit: FittedModel, weights: Floats, progress: Progress) -> Profile | None:
    """The held part of eta becomes an offset. That cannot express a multinomial coefficient or an inner threshold."""
    problem, n_beta = fit.model.problem, len(fit.estimate.beta)
    held = weights[:n_beta]
    # The weak prior leaves the intercept free, which it can do only while that is a column.
    if fit.family.width > 1 or weights[n_beta:].any() or (fit.penalised and held[0] and np.ptp(problem.x[:, 0]) == 0):
        return None
    pivot = int(np.abs(held).argmax())
    column = problem.x[:, pivot] / held[pivot]
    others = np.delete(problem.x.T - np.outer(held, column), pivot, axis=0).T
    sizes = fit.family.sizes / fit.family.sizes.sum()
    white = whitened(replace(problem, x=others))[0].x / fit.family.unit
    own = column - white @ ((column * sizes) @ white)  # orthogonal to the others, so the prior splits in two
    precision = slope_precisions(problem)[pivot] * (sizes @ own**2) / fit.family.unit**2 if fit.penalised else 0.0

    def deviance(value: float) -> float:
        best = fit.refit(replace(problem, x=others, offset=problem.offset + value * own), progress)
        return float(2 * (fit.estimate.objective - best.objective) + precision * value**2)

    se = math.sqrt(weights @ fit.estimate.covariance @ weights)
    return Profile(float(held @ fit.estimate.beta), se, deviance, 2e-3)
