"""Minimises Laplace's approximation by Newton steps in a trust region.

The Hessian is the part that is known in closed form, plus a remainder learnt from the gradients.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats
from engine.stats.mixed.laplace import Evaluation, Laplace, Parameters
from engine.stats.priors import Penalty

MOST_ITERATIONS = 150
CHEAP_ITERATIONS = 30  # a fit that needs more is far from Gaussian, and repays the exact Hessian
CONVERGED = 1e-9  # twice the gain in log-likelihood that Newton's step still promises
FLAT = 1e-6  # curvature below this counts as none
FIRST_RADIUS = 0.4
LONGEST_LESSON = 3.0  # after a larger relative change, what was learnt no longer applies


@dataclass(frozen=True)
class Descent:
    evaluation: Evaluation
    hessian: Floats  # approximate, in a step
    iterations: int
    converged: bool
    ran_away: bool


def step_jacobian(parameters: Parameters) -> Floats:
    n_fixed = len(parameters.fixed)
    jacobian = np.eye(len(parameters.vector))
    jacobian[n_fixed:, n_fixed:] = parameters.covariance.jacobian
    return jacobian


def in_step(
    evaluation: Evaluation, penalty: Penalty, jacobian: Floats, hessian_by_step: Floats
) -> tuple[Floats, Floats]:
    """The penalised gradient and Hessian in a step, from the Hessian in the parameters times their Jacobian."""
    parameters = evaluation.parameters
    n_fixed, covariance = len(parameters.fixed), parameters.covariance
    gradient, hessian = evaluation.gradient @ jacobian, jacobian.T @ hessian_by_step
    sigma_gradient = evaluation.sigma_gradient
    if penalty.scale < np.inf:
        pattern, (first, second) = covariance.pattern, penalty.slopes(covariance.matrix)
        trace_slope = (pattern.rows == pattern.columns) @ covariance.jacobian
        gradient += np.concatenate([penalty.precisions * parameters.fixed, first * trace_slope])
        hessian[:n_fixed, :n_fixed] += np.diag(penalty.precisions)
        hessian[n_fixed:, n_fixed:] += second * np.outer(trace_slope, trace_slope)
        sigma_gradient = sigma_gradient + first * np.eye(pattern.size)
    hessian[n_fixed:, n_fixed:] += covariance.bend(sigma_gradient)
    return gradient, (hessian + hessian.T) / 2


def exact_hessian(evaluation: Evaluation, penalty: Penalty, task: str = "Standard errors") -> tuple[Floats, Floats]:
    """The gradient in a step, and the Hessian from differences of it. Steps that leave Sigma as it is cost nothing."""
    laplace, parameters = evaluation.laplace, evaluation.parameters
    jacobian = step_jacobian(parameters)
    columns = evaluation.curvature @ jacobian
    moving = np.flatnonzero(np.abs(jacobian).max(axis=0) > 1e-4)
    for done, index in enumerate(moving):
        laplace.progress.report(task, done / len(moving))
        step = np.zeros(len(jacobian))
        step[index] = evaluation.nudge
        change = laplace.nudged(evaluation, parameters.stepped(step)).gradient - evaluation.gradient
        columns[:, index] = change / evaluation.nudge
    return in_step(evaluation, penalty, jacobian, columns)


def trust_step(gradient: Floats, values: Floats, radius: float) -> Floats:
    """The minimum of the quadratic model within `radius`, in the basis of the Hessian's eigenvectors."""
    downhill = values[0] < -FLAT
    sizes = values - values[0] * (1 + 1e-3) if downhill else np.maximum(values, FLAT)
    shift = 0.0
    for _ in range(30):
        step = -gradient / (sizes + shift)
        length = np.sqrt(step @ step)
        if length <= 1.1 * radius:
            break
        shift += (length / radius - 1) * length**2 / (step @ (step / (sizes + shift)))
    if downhill and length < 0.9 * radius:  # a saddle, such as a variance stuck at zero
        step[0] = np.copysign(np.sqrt(radius**2 - length**2 + step[0] ** 2), step[0])
    return step


def descend(laplace: Laplace, evaluation: Evaluation, penalty: Penalty, largest_sd: float) -> Descent:
    """Stops early, as having run away, if the SD of the random part of eta passes `largest_sd`."""

    def value_of(at: Evaluation) -> float:
        return at.value + penalty.value(at.parameters.fixed, at.parameters.covariance.matrix)

    remainder = np.zeros((len(evaluation.gradient),) * 2)
    converged = ran_away = False
    tolerance, radius = np.inf, FIRST_RADIUS
    for iteration in range(1, MOST_ITERATIONS + 1):
        laplace.progress.report(f"Fitting: iteration {iteration}")
        parameters = evaluation.parameters
        if iteration > CHEAP_ITERATIONS:
            gradient, hessian = exact_hessian(evaluation, penalty, f"Fitting: iteration {iteration}")
        else:
            jacobian = step_jacobian(parameters)
            gradient, hessian = in_step(evaluation, penalty, jacobian, (evaluation.curvature + remainder) @ jacobian)
        values, vectors, _ = lapack.dsyevd(hessian)
        gradient = gradient @ vectors
        decrement = gradient @ (gradient / np.maximum(np.abs(values), FLAT))
        noise = evaluation.noise
        converged = decrement < CONVERGED + noise and values[0] > -1e-3 and tolerance < 1e-6
        ran_away = parameters.covariance.total_sd > largest_sd
        if converged or ran_away or radius < 1e-7:
            break
        step = trust_step(gradient, values, radius)
        promised = -(gradient @ step + 0.5 * values @ step**2)
        length = np.sqrt(step @ step)
        tolerance = min(
            max(1e-3 * promised, 1e-8), 1e-3 if iteration < CHEAP_ITERATIONS else 1e-8, 0.01 * length + 1e-9
        )
        try:
            trial = laplace.evaluate(parameters.stepped(vectors @ step), tolerance, evaluation)
        except np.linalg.LinAlgError:
            radius = length / 4
            continue
        gained = value_of(evaluation) - value_of(trial)
        ratio = 1.0 if abs(gained - promised) < 1e-9 + 100 * noise else gained / max(promised, 1e-300)
        if ratio < 0.25:
            radius = length / 3
        elif ratio > 0.7:
            radius = max(radius, 2 * length)
        if ratio > -1:
            remainder = _learn(remainder, evaluation, trial)
        if ratio > 0:
            evaluation = trial
    return Descent(evaluation, hessian, iteration, bool(converged), bool(ran_away))


def _learn(remainder: Floats, old: Evaluation, new: Evaluation) -> Floats:
    """The symmetric rank-one update that explains what the known curvature missed of the change in the gradient."""
    change = new.parameters.vector - old.parameters.vector
    if old.relative_change(change) > LONGEST_LESSON:
        return remainder * 0
    known = 0.5 * (old.curvature + new.curvature) @ change
    missed = new.gradient - old.gradient - known - remainder @ change
    scale = missed @ change
    if abs(scale) < 0.02 * np.linalg.norm(missed) * np.linalg.norm(change) + 1e-300:
        return remainder
    return np.asarray(remainder + np.outer(missed, missed / scale))
