"""Separation: a direction along which the likelihood rises for ever, found by linear programming."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Booleans, Floats, Integers
from engine.progress import Progress
from engine.stats.problem import Problem
from engine.stats.whitening import whiten

CONSTRAINTS_AT_ONCE = 1000
ROUNDING = 1e-7
ENOUGH = 1e-3  # slack in a constraint


@dataclass(frozen=True)
class Separation:
    rows: Booleans  # where some outcome is ruled out perfectly
    columns: Booleans  # of x, whose coefficients go to infinity
    complete: bool = False  # every outcome is predicted perfectly; otherwise it is quasi-complete


def find_separation(problem: Problem, progress: Progress) -> Separation | None:
    # Only which outcomes occur matters. Whitening by their counts would squeeze the rare rows' constraints together.
    x, transform = whiten(problem.x, np.ones(len(problem.x)))
    a, row_of = problem.family.improvements(x)
    # Unit rows make the test of each blind to how far it lies from the others.
    lengths = np.linalg.norm(a, axis=1, keepdims=True)
    a = a / np.where(lengths > ROUNDING, lengths, 1)
    n_constraints, (a, row_of, free) = len(a), _reduced(a, row_of)
    found = np.zeros(len(a), dtype=bool)
    direction = np.zeros(a.shape[1])
    # One solution may be a corner that leaves out some separated rows, so ask again about the rest.
    while a.size and not found.all():
        progress.check()
        is_small = found.any() and len(a) <= CONSTRAINTS_AT_ONCE
        step = _widest_direction(a, ~found) if is_small else _best_direction(a, a[~found].mean(axis=0), progress)
        gained = ~found & (a @ step > 10 * ROUNDING)
        if not gained.any():
            break
        found |= gained
        direction += step
    if not found.any():
        return None
    rows = np.zeros(len(problem.x), dtype=bool)
    rows[row_of[found]] = True
    n_beta = problem.family.width * problem.x.shape[1]
    sizes = np.abs((free @ direction)[:n_beta].reshape(problem.family.width, -1) @ transform.T).max(axis=0)
    return Separation(rows, sizes * np.ptp(problem.x, axis=0) > 1e-5, bool(found.sum() == n_constraints))


def _reduced(a: Floats, row_of: Integers) -> tuple[Floats, Integers, Floats]:
    """The constraints left, their rows, and an orthonormal basis of the directions in which they are written.

    A constraint whose opposite is there too, as in a cell with both outcomes, is an equation. Solving those first
    leaves a far smaller programme.
    """
    keys = (a @ np.random.default_rng(0).standard_normal((a.shape[1], 2))).round(10) @ [1, 1j]
    is_equation = np.isin(-keys, keys)
    if not is_equation.any():
        return a, row_of, np.eye(a.shape[1])
    distinct = np.flatnonzero(is_equation)[np.unique(keys[is_equation], return_index=True)[1]]
    _, sizes, directions = np.linalg.svd(np.linalg.qr(a[distinct], mode="r"))
    free = directions[np.count_nonzero(sizes > ROUNDING) :].T
    left = a @ free
    kept = ~is_equation & (np.linalg.norm(left, axis=1) > ROUNDING)
    return left[kept], row_of[kept], free


def _best_direction(a: Floats, gain: Floats, progress: Progress) -> Floats:
    """Maximise gain'd subject to a d >= 0 and |d| <= 1, bringing in constraints only as they are violated."""
    from scipy.optimize import linprog

    used = np.zeros(len(a), dtype=bool)
    used[:: len(a) // CONSTRAINTS_AT_ONCE + 1] = True
    while True:
        progress.check()
        direction = linprog(-gain / max(np.abs(gain).max(), 1e-9), -a[used], np.zeros(used.sum()), bounds=(-1, 1)).x
        if direction is None:
            return np.zeros(len(gain))
        slack = np.where(used, 0, a @ direction)
        worst = np.argsort(slack)[:CONSTRAINTS_AT_ONCE]
        if slack[worst[0]] >= -ROUNDING:
            return np.asarray(direction)
        used[worst[slack[worst] < -ROUNDING]] = True


def _widest_direction(a: Floats, wanted: Booleans) -> Floats:
    """Slack counts only up to ENOUGH in each wanted constraint, so that the solution loosens as many as it can."""
    from scipy.optimize import linprog

    p, k = a.shape[1], int(wanted.sum())
    constraints = np.hstack([-a, np.eye(len(a))[:, wanted]])
    bounds = [(-1.0, 1.0)] * p + [(0.0, ENOUGH)] * k
    solution = linprog(np.repeat([0, -1], [p, k]), constraints, np.zeros(len(a)), bounds=bounds).x
    return np.zeros(p) if solution is None else np.asarray(solution[:p])
