"""Robust and cluster-robust covariances of a model without random effects."""

import numpy as np
from scipy import linalg

from engine.arrays import Floats, Integers
from engine.stats.problem import Estimate, Problem


def sandwich(problem: Problem, estimate: Estimate, clusters: Integers | None) -> Floats:
    """V (sum of s s') V over observations (HC0), or over G clusters and then times G / (G - 1)."""
    family = problem.family
    point = family.at(problem.fixed_predictor(estimate.beta), estimate.extra)
    scores = [problem.x.T * score for score in point.score.reshape(family.width, -1)]
    if family.n_extra:
        scores.append(point.extra_slopes().log_likelihood)
    influence = estimate.covariance @ np.vstack(scores)
    if clusters is None:
        return np.asarray((influence / family.counts) @ influence.T)  # a row's score is that of all its observations
    sums = np.array([np.bincount(clusters, row) for row in influence])
    return np.asarray(sums @ sums.T * sums.shape[1] / (sums.shape[1] - 1))


def at_least(covariance: Floats, floor: Floats) -> Floats:
    """`covariance`, raised to `floor` in every direction in which it is smaller."""
    ratios, directions = linalg.eigh(covariance, floor)
    back = floor @ directions
    return np.asarray((back * np.maximum(ratios, 1)) @ back.T)
