"""Models without random effects, by Newton's method."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress
from engine.stats.families import Gaussian, Point
from engine.stats.firth import Jeffreys, firth_applies
from engine.stats.information import as_expected, score_and_information, solve_positive, weighted_products
from engine.stats.priors import slope_precisions
from engine.stats.problem import Estimate, Problem
from engine.stats.separation import find_separation
from engine.stats.whitening import whitened

MOST_ITERATIONS = 200
MOST_IDLE = 15  # iterations that promise next to nothing; after them only rounding is left
LONGEST_STEP = 5.0  # in whitened coefficients
PILOT_FROM = 100_000  # rows
FLAT = 1e-9  # a direction with this share of the greatest curvature is too near rounding for its step to be trusted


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

    @property
    def value(self) -> float:
        """What was maximised, without the family's constant."""
        return float(self.point.log_likelihood.sum()) - self.penalty


def first_guess(problem: Problem) -> Floats:
    """The family's rough intercepts, for whitened columns."""
    intercepts, extra = problem.family.start(problem.offset)
    return np.concatenate([np.outer(intercepts, project(problem, np.ones(len(problem.x)))).ravel(), extra])


def project(problem: Problem, eta: Floats) -> Floats:
    """The coefficients of whitened columns that come closest to eta."""
    family = problem.family
    weighted = eta.reshape(-1, len(problem.x)) * family.sizes
    return np.asarray((weighted @ problem.x).ravel() / (family.sizes.sum() * family.unit**2))


def least_squares(white: Problem, family: Gaussian) -> tuple[Floats, float]:
    """The coefficients of a linear model, and its maximum-likelihood sigma."""
    weights, y = family.counts * family.precisions, family.y - white.offset
    beta = solve_positive(weighted_products(white.x, weights), (weights * y) @ white.x)
    return beta, float(np.sqrt(weights @ (y - white.x @ beta) ** 2 / family.counts.sum()))


def ascend(
    problem: Problem,
    start: Floats,
    precisions: Floats,
    progress: Progress,
    tolerance: float = 1e-8,
    *,
    jeffreys: Jeffreys | None = None,
    free: Floats | None = None,
) -> Ascent:
    """Maximise l - sum(precisions * parameters²)/2 on whitened columns, until steps are shorter than `tolerance`.

    `jeffreys` adds Firth's term. With `free`, the parameters move only along its orthonormal columns.
    """
    family = problem.family
    n_beta = len(start) - family.n_extra

    def evaluate(parameters: Floats) -> tuple[Point, float, float, Floats]:
        """Also the penalty, and the gradient of Firth's term."""
        eta = problem.fixed_predictor(parameters[:n_beta])
        point = family.at(eta, parameters[n_beta:])
        penalty, pull = 0.5 * float(precisions @ parameters**2), np.zeros(len(parameters))
        if jeffreys:
            bonus, slope = jeffreys.at(eta, point)
            penalty, pull = penalty - bonus, (slope.reshape(family.width, -1) @ problem.x).ravel()
        return point, point.log_likelihood.sum() - penalty, penalty, pull

    parameters, (point, value, penalty, pull) = start, evaluate(start)
    bend = np.zeros((len(start), len(start)))  # minus the Hessian of Firth's term, learnt from its gradients
    converged, idle, reach = False, 0, 1.0
    for iteration in range(1, MOST_ITERATIONS + 1):
        progress.report(f"Fitting: iteration {iteration}")
        score, information = score_and_information(problem, point)
        score += pull - precisions * parameters
        information += np.diag(precisions)
        if free is None:
            step = solve_positive(information + bend, score)
        else:
            step = free @ solve_positive(free.T @ (information + bend) @ free, score @ free)
        length = np.abs(step).max(initial=0)
        # On the way to infinity the steps stay long while the gain vanishes.
        idle += bool(score @ step < 1e-9)
        if converged := bool(length < tolerance or score @ step < 1e-13 or idle > MOST_IDLE):
            break
        # Firth's surface is not concave, so its steps are trusted to grow only twofold.
        scale = min(1, (reach if jeffreys else max(LONGEST_STEP, np.abs(parameters).max())) / length)
        while scale * length > 1e-10 * min(length, 1):
            trial = evaluate(parameters + scale * step)
            if trial[1] >= value - 1e-11 * (1 + abs(value)):
                break
            progress.check()
            scale /= 2
        else:
            # Rounding hides a gain that is this small beside the counts.
            converged = bool(score @ step < np.clip(1e-12 * information.diagonal().max(), 1e-6, 1e-3))
            break
        if jeffreys:
            bend = _secant_update(bend, scale * step, pull - trial[3])
            reach = max(2 * scale * length, reach / 2)
        parameters, (point, value, penalty, pull) = parameters + scale * step, trial
    ran_away = False
    if length >= tolerance and not jeffreys:
        ran_away = bool(np.abs(problem.x @ step[:n_beta].reshape(family.width, -1).T).max() > 1e-3 * family.unit)
    return Ascent(parameters, point, information, penalty, iteration, converged, ran_away)


def _secant_update(matrix: Floats, step: Floats, change: Floats) -> Floats:
    """The symmetric rank-one update that makes matrix @ step equal change, unless it would be unstable."""
    error = change - matrix @ step
    if abs(error @ step) <= 1e-3 * np.linalg.norm(error) * np.linalg.norm(step):
        return matrix
    return np.asarray(matrix + np.outer(error, error) / (error @ step))


def penalties(problem: Problem, white: Problem, penalised: bool) -> tuple[Floats, Jeffreys | None]:
    """For `ascend`: the weak priors' precisions, and Firth's term. At most one of them is in force."""
    family = problem.family
    unpenalised = np.zeros(family.width * problem.x.shape[1] + family.n_extra)
    if penalised and firth_applies(problem):
        return unpenalised, Jeffreys(family, problem.x if problem.full_x is None else problem.full_x)
    return slope_precisions(white) if penalised else unpenalised, None


def fit_ordinary(
    problem: Problem, progress: Progress, *, penalised: bool = False, start: Floats | None = None
) -> Estimate:
    """`start` is a guess at x beta in each row, followed by the family's own parameters."""
    family = problem.family
    white, back = whitened(problem)
    n_beta = len(back) - family.n_extra
    precisions, jeffreys = penalties(problem, white, penalised)
    ascent = None
    if isinstance(family, Gaussian):
        beta, sigma = least_squares(white, family)
        ascent = ascend(white, np.append(beta, np.log(max(sigma, 1e-16 * family.unit))), precisions, progress)
    elif start is not None:
        split = len(start) - family.n_extra
        guess = np.concatenate([project(white, start[:split]), start[split:]])
        ascent = ascend(white, guess, precisions, progress, jeffreys=jeffreys)
        # A start from a fit that ran away lies where the likelihood is flat, and so is its gradient.
        if not ascent.converged or ascent.ran_away or not np.isfinite(ascent.penalty) or _is_flat(ascent.information):
            ascent = None
    if ascent is None:
        guess = first_guess(white) if penalised else _pilot(white, progress)
        ascent = ascend(white, guess, precisions, progress, jeffreys=jeffreys)
    if not (penalised or ascent.ran_away) and _is_flat(ascent.information) and find_separation(problem, progress):
        ascent = replace(ascent, ran_away=True)

    beta, extra = np.split(back @ ascent.parameters, [n_beta])
    prior = np.diag(precisions)
    eta = white.fixed_predictor(ascent.parameters[:n_beta])
    information = as_expected(white, eta, extra, ascent.information - prior) + prior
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


def _pilot(white: Problem, progress: Progress) -> Floats:
    """A start for a long table, from a fit to a sample of its rows. It saves about half of the passes over them all."""
    guess, n = first_guess(white), len(white.x)
    if n < PILOT_FROM or white.family.name == "conditional" or np.size(white.offset) > n:
        return guess
    rows = np.sort(np.random.default_rng(0).integers(0, n, n // 20))
    offset = white.offset[rows] if isinstance(white.offset, np.ndarray) else white.offset
    sample = Problem(white.family.take(rows), white.x.T.take(rows, axis=1).T, offset)
    pilot = ascend(sample, guess, np.zeros(len(guess)), progress, tolerance=1e-3)
    return pilot.parameters if pilot.converged and not pilot.ran_away and not _is_flat(pilot.information) else guess


def _is_flat(information: Floats) -> bool:
    values = np.linalg.eigvalsh(information)
    return bool(len(values) and values[0] < FLAT * max(values[-1], 1))
