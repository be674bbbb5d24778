"""The random part of a problem made ready for the solver: whitened, ordered and laid out."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress
from engine.stats.merging import Merging
from engine.stats.mixed.covariance import Pattern
from engine.stats.mixed.laplace import Evaluation
from engine.stats.mixed.layout import Layout
from engine.stats.mixed.ordering import elimination_order
from engine.stats.problem import Estimate, GroupEstimate, Problem
from engine.stats.whitening import whiten

ZERO_SD = 1e-3  # a whitened principal component with a smaller SD is reported as exactly zero


class Structure:
    """Refits with other fixed effects or outcomes can share it, as long as the same rows can be merged."""

    def __init__(self, problem: Problem) -> None:
        self.merging = Merging.find(problem)
        problem = self.merging.apply(problem) if self.merging else problem
        family = problem.family
        self._width = family.width
        self.order, self._n_chained = elimination_order(problem.random)
        self.factors = []
        self.transforms: list[Floats] = []  # from whitened effects to the user's
        labels: list[int] = []
        for index in self.order:
            factor = problem.random[index]
            size = factor.z.shape[1]
            z, transform = np.empty((size, len(factor.z))).T, np.zeros((size, size))
            start, own_labels = 0, []
            for block_size in factor.block_sizes:
                block = slice(start, start + block_size)
                z[:, block], transform[block, block] = whiten(factor.z[:, block], family.sizes, family.unit)
                own_labels += [len(labels) + start] * block_size
                start += block_size
            # A block's effects on all linear predictors are correlated, so no category is special.
            labels += own_labels * family.width
            self.factors.append(replace(factor, z=z))
            self.transforms.append(np.kron(np.eye(family.width), transform) if family.width > 1 else transform)
        self.pattern = Pattern(labels)
        self._layout: Layout | None = None

    def layout(self, progress: Progress) -> Layout:
        """The slow half of the work, which the first fit does, so that it can be cancelled."""
        self._layout = self._layout or Layout(self.factors, self._n_chained, self._width, progress)
        return self._layout

    def whitened(self, groups: tuple[GroupEstimate, ...], layout: Layout) -> tuple[Floats, Floats]:
        """Sigma and b for the solver, from estimates in the user's terms."""
        sigma, modes = np.zeros((self.pattern.size,) * 2), []
        for index, span, transform in zip(self.order, layout.spans, self.transforms, strict=True):
            inverse = np.linalg.inv(transform)
            sigma[span.columns, span.columns] = inverse @ groups[index].covariance @ inverse.T
            modes.append((groups[index].modes @ inverse.T).ravel())
        return sigma * self.pattern.mask, np.concatenate(modes)

    def estimates(self, evaluation: Evaluation) -> tuple[GroupEstimate, ...]:
        covariance, spans = evaluation.parameters.covariance, evaluation.laplace.layout.spans
        kept = covariance.sds >= ZERO_SD
        modes = evaluation.laplace.by_factor(evaluation.mode.b)
        groups = {}
        for k, (span, transform) in enumerate(zip(spans, self.transforms, strict=True)):
            own = span.columns
            axes = covariance.axes[own, own] * kept[own]
            root, back = transform @ (axes * covariance.sds[own]), transform @ axes @ axes.T
            variances = np.einsum("gij,ij->gi", back @ evaluation.v_blocks[k], back)
            n_params = int(np.count_nonzero(self.pattern.mask[own, own]) + span.size) // 2
            groups[self.order[k]] = GroupEstimate(
                root @ root.T, modes[k] @ back.T, variances, n_params, int(kept[own].sum())
            )
        return tuple(groups[index] for index in range(len(groups)))


def random_variances(problem: Problem, estimate: Estimate) -> tuple[float, ...]:
    """The variance that each factor adds to eta, averaged over the trials and summed over the linear predictors."""
    family, variances = problem.family, []
    for factor, group in zip(problem.random, estimate.groups, strict=True):
        products = (factor.z.T * family.sizes) @ factor.z / family.sizes.sum()
        covariance = group.covariance.reshape(family.width, len(products), family.width, len(products))
        variances.append(float(np.einsum("kikj,ij->", covariance, products)))
    return tuple(variances)
