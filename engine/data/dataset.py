"""A data set: the table as it was read or typed, and the steps that prepare it for analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from engine.data.summary import ColumnSummary, summarise
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Dataset:
    id: str
    name: str
    raw: pd.DataFrame  # never mutated: an edit makes a new frame that shares the untouched columns


@dataclass(frozen=True, eq=False)
class Prepared:
    """What analyses see. The index of `table` holds each row's position in the raw table."""

    table: pd.DataFrame
    summaries: Mapping[str, ColumnSummary] = field(default_factory=dict)
    account: tuple[str, ...] = ()  # one sentence for each step: what it did and how many rows it removed


def prepare(dataset: Dataset, progress: Progress) -> Prepared:
    summaries = {}
    for name in dataset.raw.columns:
        progress.check()
        summaries[name] = summarise(dataset.raw[name])
    return Prepared(dataset.raw, summaries)
