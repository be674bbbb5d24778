"""One state of a project. Every edit makes a new snapshot, and undo swaps them."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from engine.analyses.base import Analysis
from engine.data.dataset import Dataset
from engine.results.blocks import Result
from engine.results.figure_edits import FigureEdits


def new_id() -> str:
    return uuid.uuid4().hex[:12]


@dataclass(frozen=True)
class Entry:
    """An analysis in a project."""

    id: str
    dataset_id: str
    analysis: Analysis
    name: str = ""  # given by the user
    notes: str = ""
    figures: tuple[FigureEdits, ...] = ()

    @property
    def label(self) -> str:
        return self.name or self.analysis.label()

    def with_figure(self, edits: FigureEdits) -> "Entry":
        return replace(self, figures=(*(other for other in self.figures if other.figure != edits.figure), edits))


@dataclass(frozen=True)
class KeyedResult:
    """A result is out of date when its key differs from the analysis's present one."""

    key: str
    result: Result


@dataclass(frozen=True)
class Project:
    datasets: Mapping[str, Dataset] = field(default_factory=dict)
    entries: Mapping[str, Entry] = field(default_factory=dict)

    def with_dataset(self, dataset: Dataset) -> "Project":
        return replace(self, datasets={**self.datasets, dataset.id: dataset})

    def with_entry(self, entry: Entry) -> "Project":
        return replace(self, entries={**self.entries, entry.id: entry})

    def without_entry(self, entry_id: str) -> "Project":
        return replace(self, entries={key: entry for key, entry in self.entries.items() if key != entry_id})

    def without_dataset(self, dataset_id: str) -> "Project":
        return Project(
            {key: dataset for key, dataset in self.datasets.items() if key != dataset_id},
            {key: entry for key, entry in self.entries.items() if entry.dataset_id != dataset_id},
        )
