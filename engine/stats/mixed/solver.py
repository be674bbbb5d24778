"""Fits a mixed model, from starting values to standard errors."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress
from engine.stats.glm import ascend, first_guess, project
from engine.stats.information import solve_positive
from engine.stats.mixed.covariance import Covariance
from engine.stats.mixed.laplace import Evaluation, Laplace, Parameters
from engine.stats.mixed.optimiser import FLAT, descend, exact_hessian
from engine.stats.mixed.quadrature import Quadrature
from engine.stats.mixed.starting import rough_random_effects
from engine.stats.mixed.structure import Structure
from engine.stats.priors import LARGEST_INFLATION, Penalty, is_thinly_supported, largest_credible_sd, slope_precisions
from engine.stats.problem import Estimate, GroupEstimate, Problem
from engine.stats.separation import find_separation
from engine.stats.whitening import whitened

LARGEST_SD = 200.0
HANDOVER_SD = 5.0  # Laplace's approximation can run away where quadrature does not, so it hands over here
SUSPECT_CURVATURE = 1e-7  # for each observation, in whitened coefficients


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
    give_up: bool = False,
) -> Estimate:
    """`points` is 1 for Laplace's approximation. With `give_up`, the fit stops once it is plainly running away."""
    constant = problem.family.constant()
    if structure is None or (structure.merging and not structure.merging.suits(problem)):
        structure = Structure(problem)
    if merging := structure.merging:
        problem = merging.apply(problem)
        start = start and replace(start, fixed_eta=merging.rows_of(start.fixed_eta))
    progress.check()
    family = problem.family
    white, back = whitened(problem)
    x = np.kron(np.eye(family.width), white.x) if family.width > 1 else white.x
    offset = np.resize(problem.offset, len(x)) if np.ndim(problem.offset) else problem.offset
    laplace = Laplace(family, x, offset, structure.layout(progress), structure.pattern, progress)
    progress.check()
    penalty = Penalty.weak(white) if penalised else Penalty(np.zeros(len(back)))

    largest_sd, n_params = LARGEST_SD, len(back) + len(structure.pattern)
    if give_up:  # with room for a passing overshoot
        largest_sd = min(largest_sd, 1.25 * largest_credible_sd(white, n_params) + 1)
    first, separated = _first_evaluation(white, structure, laplace, penalty, start)
    descent = descend(laplace, first, penalty, largest_sd if points == 1 else min(largest_sd, HANDOVER_SD))
    evaluation, iterations, converged = descent.evaluation, descent.iterations, descent.converged
    hessian = None
    doubtful = give_up and is_thinly_supported(white, n_params, evaluation.parameters.covariance.total_sd)
    hopeless = give_up and (separated or (descent.ran_away and points == 1))
    standard_errors = (standard_errors or doubtful) and not hopeless
    if points > 1 and not separated:  # there is no maximum to refine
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
    covariance, inflation = np.zeros((0, 0)), 1.0
    if hessian is not None:
        fixed_covariance, converged = _judge(gradient, hessian, len(back))
        covariance = back @ fixed_covariance @ back.T
        if doubtful:  # the most that any SE grows from the variances not being known
            inflation = np.sqrt(np.linalg.eigvals(fixed_covariance @ hessian[: len(back), : len(back)]).real.max())
    beta, extra = np.split(back @ parameters.fixed, [laplace.n_beta])
    paid = penalty.value(parameters.fixed, parameters.covariance.matrix)
    separated = separated or (not penalised and _ended_in_separation(white, evaluation))
    ran_away = separated or parameters.covariance.total_sd > largest_sd or inflation > LARGEST_INFLATION
    log_likelihood = float(constant + paid - value)
    groups = structure.estimates(evaluation)
    return Estimate(
        beta, extra, covariance, log_likelihood, converged and not ran_away, iterations, paid, bool(ran_away), groups
    )


def fit_without_groups(problem: Problem, progress: Progress) -> Estimate:
    """The limit of a penalised mixed model as its variances go to zero, to test them against."""
    white, back = whitened(problem)
    top = ascend(white, first_guess(white), slope_precisions(white), progress)
    beta, extra = np.split(back @ top.parameters, [len(back) - problem.family.n_extra])
    log_likelihood = float(top.point.log_likelihood.sum()) + problem.family.constant()
    covariance = back @ solve_positive(top.information, back.T)
    return Estimate(beta, extra, covariance, log_likelihood, top.converged, top.iterations, top.penalty)


def _first_evaluation(
    white: Problem, structure: Structure, laplace: Laplace, penalty: Penalty, start: WarmStart | None
) -> tuple[Evaluation, bool]:
    """Also says whether the fixed effects alone head for infinity."""
    family, pattern, separated = white.family, structure.pattern, False
    if start is None:
        ordinary = ascend(white, first_guess(white), penalty.precisions, laplace.progress, tolerance=0.01)
        fixed, point, separated = ordinary.parameters, ordinary.point, ordinary.ran_away
    else:
        fixed = np.concatenate([project(white, start.fixed_eta), start.extra])
    if start and start.groups:
        sigma, modes = structure.whitened(start.groups, laplace.layout)
    else:
        if start:
            point = family.at(white.fixed_predictor(fixed[: laplace.n_beta]), start.extra)
        sigma, modes = rough_random_effects(laplace.layout, pattern.mask, point)
        if start is None and hasattr(family, "link"):  # effects within groups exceed those averaged over groups
            stretch = np.sqrt(1 + sigma.trace() / family.link.variance)
            fixed, sigma, modes = fixed * stretch, sigma * stretch**2, modes * stretch
    parameters = Parameters(fixed, Covariance(pattern, sigma))
    try:
        return laplace.evaluate(parameters, 1e-3, modes), separated
    except np.linalg.LinAlgError:  # a guess can overshoot, whereas the search from zero is safeguarded throughout
        return laplace.evaluate(parameters, 1e-3), separated


def _ended_in_separation(white: Problem, evaluation: Evaluation) -> bool:
    """Far along a separating direction the gradient vanishes, which passes for a maximum. So does the curvature."""
    n_fixed = len(evaluation.parameters.fixed)
    least = np.linalg.eigvalsh(evaluation.curvature[:n_fixed, :n_fixed])[0]
    is_flat = least < SUSPECT_CURVATURE * max(white.family.sizes.sum(), 1000)
    return bool(is_flat and find_separation(white, evaluation.laplace.progress))


def _judge(gradient: Floats, hessian: Floats, n_fixed: int) -> tuple[Floats, bool]:
    """The covariance of the first parameters, and whether this is a minimum to within a hundredth of an SE."""
    values, vectors = np.linalg.eigh(hessian)
    inverse = (vectors / np.maximum(np.abs(values), FLAT)) @ vectors.T
    return inverse[:n_fixed, :n_fixed], bool(gradient @ inverse @ gradient < 1e-4 and values[0] > -1e-2)
