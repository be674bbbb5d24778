"""Models without random effects, by Newton's method."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats
from engine.progress import Progress
from engine.stats.families import Point
from engine.stats.priors import slope_precisions
from engine.stats.problem import Estimate, Problem
from engine.stats.whitening import whiten

MOST_ITERATIONS = 200
LONGEST_STEP = 5.0  # in whitened coefficients
ROWS_AT_ONCE = 8192  # keeps a weighted copy of the rows in the cache


@dataclass(frozen=True)
class Ascent:
    """Where Newton's method stopped."""

    parameters: Floats  # beta, then the family's own
    point: Point
    information: Floats
    penalty: float
    iterations: int
    converged: bool
    ran_away: bool


def weighted_products(x: Floats, weight: Floats, width: int = 1) -> Floats:
    """X' W X, with a block for each pair of linear predictors."""
    n, p = x.shape
    weights = weight.reshape(width, width, n)
    blocks = np.zeros((width, p, width, p))
    for j in range(width):
        for k in range(j + 1):
            for start in range(0, n, ROWS_AT_ONCE):
                rows = slice(start, start + ROWS_AT_ONCE)
                blocks[j, :, k] += (x[rows].T * weights[j, k, rows]) @ x[rows]
            blocks[k, :, j] = blocks[j, :, k]
    return blocks.reshape(width * p, width * p)


def score_and_information(problem: Problem, point: Point) -> tuple[Floats, Floats]:
    """The gradient and the observed information, for beta and then the family's own parameters."""
    x, family = problem.x, problem.family
    score = (point.score.reshape(family.width, -1) @ x).ravel()
    information = weighted_products(x, point.weight, family.width)
    if not family.n_extra:
        return score, information
    slopes = point.extra_slopes()
    cross = -slopes.score @ x
    score = np.concatenate([score, slopes.log_likelihood.sum(axis=1)])
    return score, np.vstack([np.hstack([information, cross.T]), np.hstack([cross, slopes.curvature])])


def solve_positive(matrix: Floats, right: Floats) -> Floats:
    """Solve a symmetric system. Where it is not positive definite, use its eigenvalues' sizes, so as to go uphill."""
    if not len(matrix):
        return right
    _, solution, failed = lapack.dposv(matrix, right)
    if failed:
        values, vectors = np.linalg.eigh(matrix)
        solution = (vectors / np.maximum(np.abs(values), 1e-14 * np.abs(values).max() + 1e-100)) @ (vectors.T @ right)
    return np.asarray(solution)


def first_guess(problem: Problem) -> Floats:
    """The family's rough intercepts, for whitened columns."""
    intercepts, extra = problem.family.start(problem.offset)
    return np.concatenate([np.outer(intercepts, project(problem, np.ones(len(problem.x)))).ravel(), extra])


def project(problem: Problem, eta: Floats) -> Floats:
    """The coefficients of whitened columns that come closest to eta."""
    family = problem.family
    weighted = eta.reshape(-1, len(problem.x)) * family.sizes
    return np.asarray((weighted @ problem.x).ravel() / (family.sizes.sum() * family.unit**2))


def ascend(problem: Problem, start: Floats, precisions: Floats, progress: Progress, tolerance: float = 1e-8) -> Ascent:
    """Maximise l - sum(precisions * parameters²)/2 on whitened columns, until steps are shorter than `tolerance`."""
    family = problem.family
    n_beta = len(start) - family.n_extra

    def evaluate(parameters: Floats) -> tuple[Point, float]:
        point = family.at(problem.fixed_predictor(parameters[:n_beta]), parameters[n_beta:])
        return point, point.log_likelihood.sum() - 0.5 * precisions @ parameters**2

    parameters, (point, value) = start, evaluate(start)
    converged = False
    for iteration in range(1, MOST_ITERATIONS + 1):
        progress.report(f"Fitting: iteration {iteration}")
        score, information = score_and_information(problem, point)
        score -= precisions * parameters
        information += np.diag(precisions)
        step = solve_positive(information, score)
        length = np.abs(step).max(initial=0)
        # On the way to infinity the steps stay long while the gain vanishes.
        if converged := bool(length < tolerance or score @ step < 1e-13):
            break
        scale = min(1, max(LONGEST_STEP, np.abs(parameters).max()) / length)
        while scale > 1e-10:
            new_point, new_value = evaluate(parameters + scale * step)
            if new_value >= value - 1e-11 * (1 + abs(value)):
                break
            progress.check()
            scale /= 2
        else:
            break
        parameters, point, value = parameters + scale * step, new_point, new_value
    drift = (
        np.abs(problem.x @ step[:n_beta].reshape(family.width, -1).T).max() / family.unit if length >= tolerance else 0
    )
    penalty = 0.5 * float(precisions @ parameters**2)
    return Ascent(parameters, point, information, penalty, iteration, converged, bool(drift > 1e-3))


def whitened(problem: Problem) -> tuple[Problem, Floats]:
    """The problem on whitened columns, and the matrix that takes its beta and extra parameters back."""
    family = problem.family
    x, transform = whiten(problem.x, family.sizes, family.unit)
    p = len(transform)
    back = np.eye(family.width * p + family.n_extra)
    for k in range(family.width):
        back[k * p : (k + 1) * p, k * p : (k + 1) * p] = transform
    return replace(problem, x=x), back


def fit_ordinary(
    problem: Problem, progress: Progress, *, penalised: bool = False, start: Floats | None = None
) -> Estimate:
    """`start` is a guess at x beta in each row, followed by the family's own parameters."""
    family = problem.family
    white, back = whitened(problem)
    n_beta = len(back) - family.n_extra
    if start is None:
        guess = first_guess(white)
    else:
        split = len(start) - family.n_extra
        guess = np.concatenate([project(white, start[:split]), start[split:]])
    precisions = slope_precisions(white) if penalised else np.zeros(len(guess))
    ascent = ascend(white, guess, precisions, progress)
    beta, extra = np.split(back @ ascent.parameters, [n_beta])

    information = ascent.information
    expected = family.expected_weight(white.fixed_predictor(ascent.parameters[:n_beta]), extra)
    if expected is not None:  # in expectation, beta is orthogonal to a dispersion
        information[:n_beta], information[:, :n_beta] = 0, 0
        information[:n_beta, :n_beta] = weighted_products(white.x, expected) + np.diag(precisions[:n_beta])
    return Estimate(
        beta,
        extra,
        back @ solve_positive(information, back.T),
        float(ascent.point.log_likelihood.sum()) + family.constant(),
        ascent.converged and not ascent.ran_away,
        ascent.iterations,
        ascent.penalty,
        ascent.ran_away,
    )
