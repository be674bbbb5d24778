"""From a project and its results to a report."""

from collections.abc import Mapping

from engine.data.dataset import Prepared
from engine.project.snapshot import Entry, KeyedResult, Project
from engine.results.blocks import Notice, Result
from engine.results.figure_edits import with_edited_figures
from engine.results.report import Report, Section


def section_of(project: Project, entry: Entry, prepared: Prepared | None, keyed: KeyedResult | None) -> Section:
    """`prepared` is the entry's data as they are now, or None if they are not ready."""
    needed = entry.analysis.still_needed()
    if keyed is None or needed:
        text = f"This analysis has not been run. {needed}".strip()
        result, outdated = Result(entry.analysis.title, "", (Notice(text, "warning"),)), False
    else:
        result = with_edited_figures(keyed.result, entry.figures)
        outdated = prepared is None or keyed.key != (prepared.error or entry.analysis.key(prepared))
    data = project.datasets[entry.dataset_id].name
    return Section(result, entry.name, entry.notes, data, prepared.account if prepared else (), outdated)


def project_report(
    title: str, project: Project, prepared: Mapping[str, Prepared | None], results: Mapping[str, KeyedResult | None]
) -> Report:
    """Every analysis, data set by data set."""
    entries = sorted(project.entries.values(), key=lambda entry: list(project.datasets).index(entry.dataset_id))
    sections = (section_of(project, entry, prepared.get(entry.dataset_id), results.get(entry.id)) for entry in entries)
    return Report(tuple(sections), title)
