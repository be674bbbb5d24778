"""Makes the sample project, of simulated data, for a new version of the format. Older samples are never remade.

Run as `python -m tests.engine.project.make_sample`.
"""

from pathlib import Path

import pandas as pd

from engine.analyses import registry
from engine.analyses.model.analysis import ModelAnalysis
from engine.data.dataset import Dataset, prepare
from engine.data.readers.options import ReadOptions
from engine.data.recipe import Recipe
from engine.data.simulated import simulated_trials
from engine.data.steps.compute import Compute
from engine.data.steps.filter import Condition, Filter
from engine.data.steps.join import Join, Pair
from engine.data.steps.scale import Scale
from engine.data.variables import Settings
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.project.archive import FORMAT, save_project
from engine.project.snapshot import Entry, KeyedResult, Project


def study():
    """A model of trials that are renamed, filtered, joined to a second table and centred."""
    items = pd.DataFrame({"item": pd.Categorical([f"i{n}" for n in range(1, 17)]), "length": [3.0, 5, 8, 4] * 4})
    steps = (
        Filter(conditions=(Condition("subject", levels=("s1", "s2")),)),
        Join(dataset="items", keys=(Pair("item", "item"),), taken=(Pair("length", "length"),)),
        Scale(name="length_c", column="length"),
        Compute(name="years", expression="months / 12"),
    )
    recipe = Recipe((Settings("age", name="months"),), steps)
    trials = Dataset("trials", "Simulated trials", simulated_trials(), recipe, ReadOptions(decimal=".").as_source())
    model = ModelAnalysis(ModelSpec(Formula.parse("correct ~ clause + length_c + (1 | subject)")))
    project = Project({"trials": trials, "items": Dataset("items", "Simulated items", items)})
    return project.with_entry(Entry("accuracy", "trials", model, "Accuracy", "Two participants left early."))


def with_demonstration(project, tag):
    table, analysis = registry()[tag].demonstration()
    return project.with_dataset(Dataset(tag, analysis.title, table)).with_entry(Entry(tag, tag, analysis))


def results_of(project):
    results = {}
    for entry in project.entries.values():
        prepared = prepare(project.datasets[entry.dataset_id], project.datasets, Progress())
        results[entry.id] = KeyedResult(entry.analysis.key(prepared), entry.analysis.run(prepared.table, Progress()))
    return results


if __name__ == "__main__":
    sample = study()
    for kind in ("table", "goodness_of_fit", "paired_table"):
        sample = with_demonstration(sample, kind)
    save_project(sample, results_of(sample), Path(__file__).with_name(f"format-{FORMAT}.logitlab"), Progress())
