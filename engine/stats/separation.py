"""Separation: a direction along which the likelihood rises for ever, found by linear programming."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Booleans, Floats
from engine.progress import Progress
from engine.stats.problem import Problem
from engine.stats.whitening import whiten

CONSTRAINTS_AT_ONCE = 1000
ROUNDING = 1e-7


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
    found = np.zeros(len(a), dtype=bool)
    direction = np.zeros(a.shape[1])
    # One solution may be a corner that leaves out some separated rows, so ask again about the rest.
    while a.size and not found.all():
        step = _best_direction(a, a[~found].mean(axis=0), progress)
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
    sizes = np.abs(direction[:n_beta].reshape(problem.family.width, -1) @ transform.T).max(axis=0)
    return Separation(rows, sizes * np.ptp(problem.x, axis=0) > 1e-5, bool(found.all()))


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
