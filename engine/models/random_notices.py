"""What a user should be told about the random effects."""

from engine.models.setup import Model
from engine.results.blocks import Notice
from engine.stats.estimator import Solution


def random_notices(model: Model, solution: Solution) -> list[Notice]:
    return [
        Notice(f"The random effects of {grouping.name} are singular: the data support fewer than the model has.")
        for grouping, group in zip(model.groupings, solution.estimate.groups, strict=True)
        if group.rank < len(group.covariance)
    ]
