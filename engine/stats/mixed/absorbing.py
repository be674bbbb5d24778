"""What the random effects take up of the fixed effects' columns and of each row, for leverage."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress
from engine.stats.mixed.covariance import Covariance, Pattern
from engine.stats.mixed.elimination import Factorisation
from engine.stats.mixed.layout import Layout
from engine.stats.mixed.ordering import elimination_order
from engine.stats.problem import GroupEstimate, RandomEffects
from engine.stats.simulation import covariance_root


def absorb_groups(
    factors: Sequence[RandomEffects], groups: Sequence[GroupEstimate], x: Floats, weight: Floats, progress: Progress
) -> tuple[Floats, Floats, Floats]:
    """With V the conditional covariance of the effects and B = Z'WX: X - Z V B, B'V B and diag(Z V Z')."""
    order, n_chained = elimination_order(factors)
    spherical = [replace(factors[k], z=factors[k].z @ covariance_root(groups[k].covariance)) for k in order]
    layout = Layout(spherical, n_chained, 1, progress)
    identity = Covariance(Pattern(range(layout.n_columns)), np.eye(layout.n_columns))
    factorisation = Factorisation(layout, weight, identity, progress)
    cross = layout.z_transposed @ (weight[:, None] * x)
    solved = factorisation.solve(cross)[1]
    return x - layout.z @ solved, cross.T @ solved, 2 * (layout.products @ factorisation.invert()[0])
