"""Edits of variables and steps that the rest of the project must follow, so that nothing breaks."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce

import pandas as pd

from engine.analyses.base import Analysis
from engine.data.dataset import Dataset, Prepared
from engine.data.profile import level_counts, with_case_merged
from engine.data.recipe import Recipe
from engine.data.steps.base import Step
from engine.data.steps.join import Join
from engine.data.variables import Settings
from engine.errors import InputError
from engine.project.levels import relabelled
from engine.project.snapshot import Entry, Project


def raw_values(dataset: Dataset, prepared: Prepared, name: str) -> pd.Series:
    """A variable before its settings are applied."""
    return dataset.raw[dataset.names[name]] if name in dataset.names else prepared.made[name]


def with_variable(project: Project, dataset_id: str, name: str, settings: Settings, values: pd.Series) -> Project:
    """Give the variable called `name`, whose raw values these are, new settings and perhaps a new name."""
    dataset = project.datasets[dataset_id]
    old, new_name = dataset.settings(name), settings.shown_name
    recipe = dataset.recipe.with_settings(settings.but(name=old.name))
    if labels := _label_changes(old, settings, values):
        recipe = recipe.relabelled(name, labels)
        project = _with_analyses(project, dataset_id, lambda analysis: relabelled(analysis, name, labels))
    return with_column_renamed(_with_recipe(project, dataset, recipe), dataset_id, name, new_name)


def with_variants_merged(project: Project, dataset_id: str, columns: Mapping[str, pd.Series]) -> Project:
    """Merge the levels that differ only in letter case. `columns` holds raw values by name."""
    for name, values in columns.items():
        merged = with_case_merged(project.datasets[dataset_id].settings(name), level_counts(values) or {})
        project = with_variable(project, dataset_id, name, merged, values)
    return project


def _label_changes(old: Settings, new: Settings, values: pd.Series) -> dict[str, str]:
    """Old label to new, except where a merged level is being split. A level that absorbs others maps to itself."""
    levels = list(level_counts(values) or ())
    targets: dict[str, set[str]] = {}
    for before, after in zip(*(one.shown_levels(levels, one.kind_for(values)) for one in (old, new)), strict=True):
        if before is not None and after is not None:
            targets.setdefault(before, set()).add(after)
    changes = {before: min(after) for before, after in targets.items() if len(after) == 1 and before not in after}
    return changes | {after: after for after in changes.values() if after in targets.get(after, ())}


def check_name(dataset: Dataset, old: str, new: str) -> None:
    if not new.strip():
        raise InputError("A column needs a name.")
    if new != old and new in dataset.taken_names():
        raise InputError(f'There is already a column called "{new}". Choose another name.')


def with_column_renamed(project: Project, dataset_id: str, old: str, new: str) -> Project:
    dataset = project.datasets[dataset_id]
    check_name(dataset, old, new)
    if new == old:
        return project
    recipe, settings = dataset.recipe, dataset.settings(old)
    if not settings.made:
        recipe = recipe.with_settings(settings.but(name="" if new == settings.source else new))
    project = _with_recipe(project, dataset, recipe.renamed(old, new))
    for other in project.datasets.values():
        steps = tuple(
            step.renamed_there(old, new) if isinstance(step, Join) and step.dataset == dataset_id else step
            for step in other.recipe.steps
        )
        project = _with_recipe(project, other, other.recipe.but(steps=steps))
    for entry in project.entries.values():
        if entry.dataset_id == dataset_id:  # the old edits stay too, for the figure that is now out of date
            figures = (edits.renamed(old, new) for edits in entry.figures)
            project = project.with_entry(reduce(Entry.with_figure, figures, entry))
    return _with_analyses(project, dataset_id, lambda analysis: analysis.renamed(old, new))


def with_step(project: Project, dataset_id: str, position: int, step: Step) -> Project:
    """Replace the step at `position`, or add one at the end. A new name for its column is followed everywhere."""
    steps = project.datasets[dataset_id].recipe.steps
    if position < len(steps):
        for field in step.suggested_names():
            old, new = steps[position].get(field), step.get(field)
            if old in steps[position].makes() and new in step.makes() and new not in steps[position].makes():
                project = with_column_renamed(project, dataset_id, old, new)
        steps = project.datasets[dataset_id].recipe.steps
    return with_steps(project, dataset_id, (*steps[:position], step, *steps[position + 1 :]))


def with_steps(project: Project, dataset_id: str, steps: tuple[Step, ...]) -> Project:
    """The settings of a column go with the step that made it."""
    dataset = project.datasets[dataset_id]
    made = {name for step in steps for name in step.makes()}
    variables = tuple(one for one in dataset.recipe.variables if not one.made or one.source in made)
    return _with_recipe(project, dataset, Recipe(variables, steps))


def _with_recipe(project: Project, dataset: Dataset, recipe: Recipe) -> Project:
    return project if recipe == dataset.recipe else project.with_dataset(replace(dataset, recipe=recipe))


def _with_analyses(project: Project, dataset_id: str, change: Callable[[Analysis], Analysis]) -> Project:
    for entry in project.entries.values():
        if entry.dataset_id == dataset_id:
            project = project.with_entry(replace(entry, analysis=change(entry.analysis)))
    return project
