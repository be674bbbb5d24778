"""Redoing a saved project, on its own data or on new files."""

from pathlib import Path

import pandas as pd

from engine.data.dataset import Dataset, Prepared, inputs_of, prepare, with_new_raw
from engine.data.readers import read_table
from engine.data.readers.options import ReadOptions, quoted
from engine.errors import InputError
from engine.progress import Progress
from engine.project.archive import load_project
from engine.project.snapshot import KeyedResult, Project
from engine.results.blocks import Notice, Result
from engine.results.formats import listed


def rerun(
    path: Path, data: Path | None, progress: Progress
) -> tuple[Project, dict[str, Prepared], dict[str, KeyedResult]]:
    """The project, its prepared tables by data set, and fresh results by entry. The file is left as it is.

    An analysis that is not fully set up has no result; one that refuses the data has a notice of the reason.
    """
    project, _ = load_project(path, progress)
    replaced = _on_new_data(project, data, progress) if data else None
    project = project.with_dataset(replaced) if replaced else project
    prepared = {key: prepare(dataset, project.datasets, progress) for key, dataset in project.datasets.items()}
    if data and replaced and (absent := absent_columns(project, replaced.id, prepared[replaced.id])):
        raise InputError(f"{data.name} lacks {listed([quoted(name) for name in absent])}, which the analyses use.")
    results = {}
    for entry in project.entries.values():
        analysis, own = entry.analysis, prepared[entry.dataset_id]
        if analysis.still_needed():
            continue
        progress.report(f"Running {entry.label}")
        try:
            result = analysis.run(own.table, progress)
        except InputError as error:
            result = Result(analysis.title, "", (Notice(str(error), "error"),))
        results[entry.id] = KeyedResult(analysis.key(own), result)
    return project, prepared, results


def absent_columns(project: Project, dataset_id: str, prepared: Prepared) -> list[str]:
    analyses = [entry.analysis for entry in project.entries.values() if entry.dataset_id == dataset_id]
    used = dict.fromkeys(name for analysis in analyses for name in analysis.columns())
    return [name for name in used if name not in prepared.table.columns]


def _on_new_data(project: Project, data: Path, progress: Progress) -> Dataset:
    """Of the data sets that are analysed, or joined to one that is, the one whose columns are most like the file's."""
    datasets = project.datasets
    analysed = [datasets[entry.dataset_id] for entry in project.entries.values()] or list(datasets.values())
    candidates = {one.id: one for dataset in analysed for one in inputs_of(dataset, datasets)}
    tables: dict[ReadOptions, pd.DataFrame] = {}
    refusals, likeness = [], {}
    for dataset in candidates.values():
        options = ReadOptions.from_source(dataset.source)
        try:
            if options not in tables:
                tables[options] = read_table([data], options, progress)
        except InputError as error:
            refusals.append(error)
            continue
        old, new = set(dataset.raw.columns), set(tables[options].columns)
        likeness[with_new_raw(dataset, tables[options])] = len(old & new) / len(old | new)
    if not likeness:
        raise refusals[0] if refusals else InputError("The project has no data to replace.")
    if not any(likeness.values()):
        raise InputError(f"{data.name} has none of the columns of the project's data.")
    best = [dataset for dataset, share in likeness.items() if share == max(likeness.values())]
    if len(best) > 1:
        raise InputError(
            f"{data.name} could replace any of {listed([quoted(dataset.name) for dataset in best])}. "
            "Open the project, choose the data set, and use File > Replace the data."
        )
    return best[0]
