"""The part of a model's page that is about its random effects."""

import numpy as np

from engine.models.fitted import FittedModel
from engine.progress import Progress
from engine.results.blocks import Block, Format, Table, make_table
from engine.spec import Spec


class RandomOutput(Spec, frozen=True):
    pass


def random_blocks(fit: FittedModel, wanted: RandomOutput, progress: Progress) -> list[Block]:
    return [variance_table(fit)] if fit.is_mixed else []


def variance_table(fit: FittedModel) -> Table:
    rows = []
    for grouping, group in zip(fit.model.groupings, fit.estimate.groups, strict=True):
        sds = np.sqrt(group.covariance.diagonal())
        for index, label in enumerate(grouping.labels):
            rows.append([grouping.name if index == 0 else "", label, sds[index] ** 2, sds[index]])
    headings: dict[str, Format] = {"Group": "text", "Effect": "text", "Variance": "number", "SD": "number"}
    return make_table("Random effects", headings, rows)
