"""Fits a mixed model, from starting values to standard errors."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress
from engine.stats import priors
from engine.stats.glm import ascend, first_guess, project, whitened
from engine.stats.mixed.covariance import Covariance
from engine.stats.mixed.laplace import Evaluation, Laplace, Parameters
from engine.stats.mixed.optimiser import FLAT, Penalty, descend, exact_hessian
from engine.stats.mixed.quadrature import Quadrature
from engine.stats.mixed.structure import Structure
from engine.stats.problem import Estimate, GroupEstimate, Problem

STARTING_VARIANCE = 0.6  # of each factor's share of eta
LARGEST_SD = 200.0


@dataclass(frozen=True)
class WarmStart:
    """From a similar fit. `groups` is empty if the random effects differ."""

    fixed_eta: Floats  # x beta in each row
    extra: Floats
    groups: tuple[GroupEstimate, ...] = ()


def fit_mixed(
    problem: Problem,
    progress: Progress,
    *,
    points: int = 1,
    penalised: bool = False,
    standard_errors: bool = True,
    start: WarmStart | None = None,
    structure: Structure | None = None,
    largest_sd: float = LARGEST_SD,
) -> Estimate:
    """`points` is 1 for Laplace's approximation. The fit is given up as a runaway past `largest_sd`."""
    family = problem.family
    structure = structure or Structure(problem)
    white, back = whitened(problem)
    x = np.kron(np.eye(family.width), white.x) if family.width > 1 else white.x
    offset = np.resize(problem.offset, len(x)) if np.ndim(problem.offset) else problem.offset
    laplace = Laplace(family, x, offset, structure.layout, structure.pattern, progress)
    penalty = Penalty(np.zeros(len(back)), np.zeros(structure.pattern.size))
    if penalised:
        penalty = Penalty(
            priors.slope_precisions(white), penalty.rates + 0.5 / (priors.RANDOM_SCALE * priors.link_scale(white)) ** 2
        )

    first, separated = _first_evaluation(white, structure, laplace, penalty, start)
    descent = descend(laplace, first, penalty, largest_sd)
    evaluation, iterations, converged = descent.evaluation, descent.iterations, descent.converged
    hessian = None
    if points > 1 and not descent.ran_away:
        quadrature = Quadrature(evaluation, structure.factors[0], points, penalty)
        integral, more, converged = quadrature.minimise(descent.hessian, largest_sd)
        evaluation, value, iterations = integral.laplace, integral.value, iterations + more
        if standard_errors:
            gradient, hessian = integral.gradient, quadrature.hessian(integral)
    else:
        value = evaluation.value + penalty.value(evaluation.parameters.fixed, evaluation.parameters.covariance.matrix)
        if standard_errors:
            gradient, hessian = exact_hessian(evaluation, penalty)

    parameters = evaluation.parameters
    covariance = np.zeros((0, 0))
    if hessian is not None:
        fixed_covariance, converged = _judge(gradient, hessian, len(back))
        covariance = back @ fixed_covariance @ back.T
    beta, extra = np.split(back @ parameters.fixed, [laplace.n_beta])
    paid = penalty.value(parameters.fixed, parameters.covariance.matrix)
    ran_away = separated or parameters.covariance.sds.max() > largest_sd
    log_likelihood = float(family.constant() + paid - value)
    groups = structure.estimates(evaluation)
    return Estimate(
        beta, extra, covariance, log_likelihood, converged and not ran_away, iterations, paid, bool(ran_away), groups
    )


def _first_evaluation(
    white: Problem, structure: Structure, laplace: Laplace, penalty: Penalty, start: WarmStart | None
) -> tuple[Evaluation, bool]:
    """Also says whether the fixed effects alone head for infinity."""
    separated, modes = False, None
    sigma = np.diag(
        np.concatenate([np.full(span.size, STARTING_VARIANCE / span.size) for span in structure.layout.spans])
    )
    if start is None:
        ordinary = ascend(white, first_guess(white), penalty.precisions, laplace.progress, tolerance=1e-3)
        fixed, separated = ordinary.parameters, ordinary.ran_away
    else:
        fixed = np.concatenate([project(white, start.fixed_eta), start.extra])
        if start.groups:
            sigma, modes = structure.whitened(start.groups)
    return laplace.evaluate(Parameters(fixed, Covariance(structure.pattern, sigma)), 1e-3, modes), separated


def _judge(gradient: Floats, hessian: Floats, n_fixed: int) -> tuple[Floats, bool]:
    """The covariance of the first parameters, and whether this is a minimum to within a hundredth of an SE."""
    values, vectors = np.linalg.eigh(hessian)
    inverse = (vectors / np.maximum(np.abs(values), FLAT)) @ vectors.T
    return inverse[:n_fixed, :n_fixed], bool(gradient @ inverse @ gradient < 1e-4 and values[0] > -1e-2)
