"""Edits of a typed table, which the analyses of that table must follow."""

from collections.abc import Collection
from dataclasses import replace

from engine.analyses.base import Analysis
from engine.analyses.tables.base import LevelValues
from engine.analyses.tables.crosstab import CrosstabAnalysis
from engine.analyses.tables.goodness_of_fit import GoodnessOfFitAnalysis
from engine.analyses.tables.typed import axes_of, on_table, textbook_analysis
from engine.data.recipe import Recipe
from engine.data.typed_table import COLUMN, ROW, CountTable
from engine.project.levels import relabelled
from engine.project.snapshot import Project


def with_table(project: Project, dataset_id: str, before: CountTable, after: CountTable) -> Project:
    project = project.with_dataset(replace(project.datasets[dataset_id], raw=after.to_frame(), recipe=Recipe()))
    for entry in project.entries.values():
        if entry.dataset_id == dataset_id:
            project = project.with_entry(replace(entry, analysis=in_step(entry.analysis, before, after)))
    return project


def in_step(analysis: Analysis, before: CountTable, after: CountTable) -> Analysis:
    """The same analysis after one edit of its table: a change of name, of labels or of layout."""
    is_whole = isinstance(analysis, CrosstabAnalysis) and axes_of(analysis) == before.names
    if before.names[ROW] != after.names[COLUMN]:
        for old, new, was, now in zip(before.names, after.names, before.levels, after.levels, strict=True):
            if old and new:
                analysis = _following_labels(analysis.renamed(old, new), new, was, now)
    elif is_whole and isinstance(analysis, CrosstabAnalysis):  # rows and columns were swapped
        fresh = textbook_analysis(after)
        analysis = analysis.but(
            event=fresh.event,
            baseline=fresh.baseline,
            row_scores=analysis.column_scores,
            column_scores=analysis.row_scores,
        )
    return on_table(analysis, after) if is_whole and isinstance(analysis, CrosstabAnalysis) else analysis


def _following_labels(analysis: Analysis, column: str, was: tuple[str, ...], now: tuple[str, ...]) -> Analysis:
    """A label that is gone gives way to whichever stands in its place."""
    kept = set(now)
    labels = {level: now[min(index, len(now) - 1)] for index, level in enumerate(was) if level not in kept}
    if len(was) != len(now):
        analysis = _without_values(analysis, column, labels)
    return relabelled(analysis, column, labels) if labels else analysis


def _without_values(analysis: Analysis, column: str, gone: Collection[str]) -> Analysis:
    """The proportion or score of a removed or merged level must not pass to another."""
    paths = []
    if isinstance(analysis, GoodnessOfFitAnalysis) and analysis.column == column:
        paths = ["proportions"]
    elif isinstance(analysis, CrosstabAnalysis):
        paths = [f"{side}_scores" for side in ("row", "column") if analysis.get(side) == column]
    for path in paths:
        pairs = tuple(pair for pair in analysis.get(path).pairs if pair[0] not in gone)
        analysis = analysis.with_value(path, LevelValues(pairs))
    return analysis
