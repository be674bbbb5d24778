"""The weak priors of a penalised fit. They act on whitened columns, so units, coding and level order do not matter."""

import numpy as np

from engine.arrays import Floats
from engine.stats.problem import Problem

SLOPE_SD = 2.5  # on the logit scale, for a predictor with an SD of 1
RANDOM_SCALE = 1.0


def link_scale(problem: Problem) -> float:
    """An effect on this link's scale, for each unit of log-odds."""
    link = getattr(problem.family, "link", None)
    return float(np.sqrt(link.variance * 3) / np.pi) if link else 1.0


def slope_precisions(white: Problem) -> Floats:
    """Of a normal prior on each parameter. The intercept and the family's own parameters are left free."""
    precisions = np.full(white.x.shape[1], 1 / (SLOPE_SD * link_scale(white)) ** 2)
    if len(precisions) and np.ptp(white.x[:, 0]) == 0:
        precisions[0] = 0
    return np.concatenate([np.tile(precisions, white.family.width), np.zeros(white.family.n_extra)])
