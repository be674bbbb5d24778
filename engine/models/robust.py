"""Robust and cluster-robust standard errors."""

import numpy as np

from engine.arrays import Floats, Integers
from engine.errors import InputError
from engine.models.setup import Model
from engine.stats.estimator import Solution
from engine.stats.families.conditional import Conditional
from engine.stats.sandwich import at_least, sandwich


def clusters_of(model: Model) -> Integers | None:
    """The independent units, if they are not the observations."""
    name, family = model.spec.cluster, model.problem.family
    if not name:
        if not isinstance(family, Conditional):
            return None
        name = model.spec.formula.strata
    clusters = model.frame.factor(name).codes
    if not clusters.any():
        raise InputError(f'"{name}" has one value in the rows analysed, and robust errors need several clusters.')
    if isinstance(family, Conditional) and family.within_sets(clusters[:, None]).any():
        raise InputError(f'Each matched set must lie within one cluster of "{name}".')
    return clusters


def robust_covariance(model: Model, solution: Solution) -> Floats:
    estimate, clusters = solution.estimate, clusters_of(model)
    if estimate.ran_away:
        return estimate.covariance
    covariance = sandwich(model.problem, estimate, clusters)
    n, p = model.n_obs, len(estimate.beta)
    if model.problem.family.name == "gaussian":
        covariance *= (n if clusters is None else n - 1) / (n - p)
    if solution.estimator.penalised:
        # Where the outcome never varies the residuals are all alike, and the sandwich would claim certainty.
        return at_least(covariance, estimate.covariance)
    if (covariance.diagonal()[:p] < 1e-10 * estimate.covariance.diagonal()[:p]).any():
        units = "rows" if clusters is None else "clusters"
        raise InputError(
            f"Robust standard errors cannot be estimated: the model fits some {units} exactly, which leaves no "
            "variation to measure. Use fewer predictors, or the model's own errors."
        )
    return np.asarray(covariance)
