import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from engine.analyses.model.analysis import ModelAnalysis
from engine.analyses.tables.base import LevelValues
from engine.analyses.tables.crosstab import CrosstabAnalysis
from engine.data import cells, edits
from engine.data.dataset import Dataset, prepare, with_new_raw
from engine.data.recipe import Recipe
from engine.data.simulated import simulated_trials
from engine.data.steps import registry
from engine.data.steps.compute import Compute
from engine.data.steps.filter import Condition, Filter
from engine.data.steps.join import Join
from engine.data.steps.recode import Recode
from engine.data.typed_numbers import typed_amount, typed_numbers
from engine.data.variables import Settings
from engine.design.codings import Coding
from engine.design.terms import Formula
from engine.errors import InputError
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.project.archive import load_project, save_project
from engine.project.levels import relabelled
from engine.project.snapshot import Entry, Project
from engine.project.variables import raw_values, with_column_renamed, with_step, with_variable, with_variants_merged


def project_of(table, *steps):
    second = Dataset("second", "Second", Join.second_table())
    return Project().with_dataset(Dataset("d", "D", table, Recipe(steps=steps))).with_dataset(second)


def prepared(project):
    return prepare(project.datasets["d"], project.datasets, Progress())


def change(project, name, /, **changes):
    dataset = project.datasets["d"]
    values = raw_values(dataset, prepared(project), name)
    return with_variable(project, "d", name, dataset.settings(name).but(**changes), values)


def shown(dataset, name):
    return [None if pd.isna(value) else value for value in prepare(dataset, {}, Progress()).table[name]]


def test_changing_kind_and_back_loses_nothing():
    table = pd.DataFrame(
        {"x": [0.1 + 0.2, 1e-300, np.nan], "t": pd.Categorical(["2", "n/a", "007"], ["n/a", "2", "007"])}
    )
    there = change(change(project_of(table), "x", kind="ordinal"), "t", kind="numeric")
    assert shown(there.datasets["d"], "t") == [2, None, 7]
    assert prepared(there).account == ('Treated 1 value of "t" as missing for not being a number.',)
    assert_frame_equal(prepared(change(change(there, "x", kind="numeric"), "t", kind="nominal")).table, table)


def test_settings_replay_on_a_new_file():
    project = project_of(pd.DataFrame({"v1": [1.0, 2.0, 99.0]}))
    labels = (("1", "no"), ("2", "yes"))
    project = change(project, "v1", name="smokes", kind="nominal", labels=labels, order=("2", "1"), missing=("99",))
    replayed = with_new_raw(project.datasets["d"], pd.DataFrame({"v1": pd.Categorical(["3", "99.0", "1", "2"])}))
    assert shown(replayed, "smokes") == ["3", None, "no", "yes"]
    assert prepare(replayed, {}, Progress()).summaries["smokes"].levels == ("yes", "no", "3")


def test_analyses_and_steps_follow_new_names_and_labels():
    steps = (
        Filter(conditions=(Condition("rating", "in", ("medium",)),)),
        Compute(name="both", expression='correct == "yes" and clause == "subject"'),
        Recode(column="clause", name="short", changes=(("object", "o"),)),
        Join.demonstration()[1],
    )
    model = ModelSpec(
        Formula.parse("correct ~ clause + both"), event="no", codings=(Coding("clause", reference="subject"),)
    )
    project = project_of(simulated_trials(), *steps).with_entry(Entry("e", "d", ModelAnalysis(model=model)))
    before = prepared(project).table
    project = change(project, "correct", name="is right", labels=(("no", "yes"), ("yes", "no")))
    project = change(project, "clause", labels=(("subject", "SRC"), ("object", "ORC")))
    project = change(project, "rating", labels=(("medium", "so-so"),))
    project = change(project, "both", name="easy", order=("TRUE", "FALSE"))
    project = with_column_renamed(with_column_renamed(project, "second", "word", "w"), "second", "frequency", "f")
    project = with_step(project, "d", 1, project.datasets["d"].recipe.steps[1].but(name="simple"))
    after, model = prepared(project), project.entries["e"].analysis.model
    assert_frame_equal(after.table[["short", "frequency"]], before[["short", "frequency"]])
    assert list(after.table["simple"]) == list(before["both"]) and after.summaries["simple"].levels == ("TRUE", "FALSE")
    assert (str(model.formula), model.event, model.codings[0].reference) == (
        "`is right` ~ clause + simple",
        "yes",
        "SRC",
    )
    with pytest.raises(InputError, match="already"):
        with_column_renamed(project, "d", "age", "simple")


def test_settings_and_steps_survive_saving(tmp_path):
    steps = (kind.demonstration()[1] for kind in registry().values() if not kind.reshapes)
    project = change(project_of(simulated_trials(), *steps), "age_group", name="band", kind="nominal")
    project = change(project, "correct", labels=(("yes", "right"),), order=("yes", "no"))
    save_project(project, {}, tmp_path / "a.logitlab", Progress())
    reopened = prepared(load_project(tmp_path / "a.logitlab", Progress())[0])
    assert_frame_equal(reopened.table, prepared(project).table)
    assert reopened.account == prepared(project).account


def test_case_variants_merge_into_the_most_frequent_spelling():
    table = pd.DataFrame({"a": pd.Categorical(["Yes", "yes", "yes", "NO", "No", "No", "maybe"])})
    assert prepared(project_of(table)).summaries["a"].case_variants == (("NO", "No"), ("Yes", "yes"))
    project = project_of(table, Recode(column="a", name="b", changes=(("maybe", ""),)))
    merged = with_variants_merged(project, "d", {"a": table["a"]}).datasets["d"]
    assert shown(merged, "a") == ["yes"] * 3 + ["No"] * 3 + ["maybe"]
    assert shown(merged, "b") == ["yes"] * 3 + ["No"] * 3 + [None]


def test_a_label_is_followed_only_for_its_own_column():
    scores = LevelValues((("no", 0.0), ("yes", 2.0)))
    table = CrosstabAnalysis(row="a", column="b", event="no", baseline="no", row_scores=scores, column_scores=scores)
    assert relabelled(table, "a", {"no": "never"}) == table.but(
        baseline="never", row_scores=LevelValues((("never", 0.0), ("yes", 2.0)))
    )


def test_typing_respects_kinds_and_labels():
    table = pd.DataFrame({"x": [1, 2], "sex": [1.0, 2.0], "new": np.nan})
    coded = Settings("sex", kind="nominal", labels=(("1", "male"), ("2", "female")))
    dataset = Dataset("d", "D", table, Recipe((coded,)))
    edited = edits.with_cells(dataset, np.array([0, 2]), {"x": ["1,5", ""], "sex": ["female"], "new": ["yes", "no"]})
    assert (shown(edited, "x"), list(edited.raw["sex"])) == ([1.5, 2, None], [2, 2, 2])
    assert list(edited.raw["new"].cat.categories) == ["no", "yes"]
    assert shown(edits.with_cells(dataset, np.array([1]), {"sex": ["007"]}), "sex") == ["male", "007"]
    for text, message in (("abc", "is numeric"), ("1,500", "two ways"), ("inf", "not a number")):
        with pytest.raises(InputError, match=message):
            edits.with_cells(dataset, np.array([0]), {"x": [text]})
    assert list(table["x"]) == [1, 2]


def test_stored_values_go_to_the_rows_that_they_came_from():
    project = project_of(pd.DataFrame({"x": [1.0, 2.0, 3.0]}), Filter(conditions=(Condition("x", "in", ("2",)),)))
    stored = edits.with_stored_columns(project.datasets["d"], prepared(project), pd.DataFrame({"x": [0.1, 0.3]}))
    np.testing.assert_array_equal(stored.raw["x_2"], [0.1, np.nan, 0.3])


def test_copied_text_pastes_as_it_was():
    table = pd.DataFrame({"t": pd.Categorical(['a\tb "c"', "two\nlines", None]), "x": [1 / 3, np.nan, 2.0]})
    block = cells.pasted(cells.copied(table, np.arange(3), headings=False))
    assert_frame_equal(
        edits.with_block(Dataset("d", "D", edits.blank_table(0, 0)), np.arange(3), [], block).raw.set_axis(
            ["t", "x"], axis=1
        ),
        table,
    )
    assert cells.pasted(cells.copied(table[["x"]], np.array([1, 2, 1]), headings=True)) == [("x", "", "2", "")]
    with pytest.raises(InputError, match="At most"):
        cells.pasted("\t" * 3000 + "\n" * 3000)


def test_an_amount_is_a_number_a_percentage_or_a_fraction():
    assert typed_numbers("0,25; 25%; 1/4", typed_amount) == (0.25, 0.25, 0.25)
    with pytest.raises(InputError, match="divides by zero"):
        typed_amount("1/0")


@pytest.mark.parametrize("ids", [["007", "7"], ["12345678901234567890", "12345678901234567891"]])
def test_ids_pasted_into_an_empty_column_keep_every_digit(ids):
    dataset = Dataset("d", "Typed", edits.blank_table(2, 1))
    assert edits.with_cells(dataset, np.arange(2), {"A": ids}).raw["A"].tolist() == ids
