"""Adjusting p-values for the number of tests in a family."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from engine.arrays import Floats

Adjustment = Literal["holm", "bonferroni", "none"]


def adjusted_p(p: Floats | Sequence[float], method: Adjustment = "holm") -> Floats:
    """An undefined p-value stays undefined, and does not count as a test."""
    adjusted = np.array(p, dtype=float)
    order = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    if method == "holm":
        adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1))
    elif method == "bonferroni":
        adjusted *= len(order)
    return np.asarray(np.minimum(adjusted, 1))
