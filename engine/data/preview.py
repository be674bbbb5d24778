"""What a step would do, before it is accepted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from engine.data.columns import as_factor, kind_of
from engine.data.dataset import Dataset, rehearse
from engine.data.profile import level_counts
from engine.data.steps.base import Step
from engine.errors import InputError
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Preview:
    sentence: str
    table: pd.DataFrame  # with the columns that the step makes and uses first
    removed: pd.DataFrame
    evidence: pd.DataFrame | None


def up_to(dataset: Dataset, position: int, *more: Step) -> Dataset:
    """With only the steps before `position`, and then these."""
    return replace(dataset, recipe=dataset.recipe.but(steps=(*dataset.recipe.steps[:position], *more)))


def preview(
    dataset: Dataset,
    datasets: Mapping[str, Dataset],
    position: int,
    step: Step,
    before: pd.DataFrame,
    progress: Progress,
) -> Preview:
    """`before` is the table that reaches the step."""
    after = rehearse(up_to(dataset, position, step.but(enabled=True)), datasets, progress)
    if after.error:
        raise InputError(after.reports[-1].error or after.error)
    step.refuse_slips(before)

    def arranged(table: pd.DataFrame) -> pd.DataFrame:
        return table[
            [name for name in dict.fromkeys((*step.makes(), *step.columns(), *table.columns)) if name in table.columns]
        ]

    removed = before.iloc[:0] if step.reshapes else before[~before.index.isin(after.table.index)]
    evidence = step.evidence(before)
    if evidence is None and len(step.makes()) == 1:
        evidence = _frequencies(after.table[step.makes()[0]])
    return Preview(after.reports[-1].sentence, arranged(after.table), arranged(removed), evidence)


def _frequencies(values: pd.Series) -> pd.DataFrame | None:
    counts = None if kind_of(values) == "numeric" else level_counts(values)
    return pd.DataFrame({"Level": as_factor(pd.Series([*counts])), "Rows": [*counts.values()]}) if counts else None
