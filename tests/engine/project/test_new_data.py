"""A project means the same after it is reopened, and on new data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.tables.typed import axes_of, textbook_analysis
from engine.data.dataset import Dataset, prepare, with_new_raw
from engine.data.recipe import Recipe
from engine.data.typed_table import CountTable
from engine.progress import Progress
from engine.project.archive import load_project, save_project
from engine.project.rerun import rerun
from engine.project.snapshot import Entry, KeyedResult, Project
from tests.engine.data.test_reading_text import table


def replayed(old, new):
    return prepare(with_new_raw(Dataset("d", "d", old), new), {}, Progress())


def test_codes_that_were_categories_do_not_become_a_slope():
    for old in ("dose\n1\n2\ncontrol\n", "dose\n01\n02\n10\n"):
        assert replayed(table(old), table("dose\n1\n2\n")).table["dose"].tolist() == ["1", "2"]


def test_a_stray_word_does_not_turn_a_measurement_into_categories():
    prepared = replayed(table("rt\n300\n400\n"), table("rt\n310\n320\n330\n340\ntimeout\n"))
    assert prepared.table["rt"].sum() == 1300 and "1 value" in prepared.account[0]
    assert replayed(table("id\n1\n2\n"), table("id\np1\np2\n")).table["id"].tolist() == ["p1", "p2"]


def test_a_corrected_measurement_becomes_numeric():
    numbers = "rt\n" + "".join(f"{300 + at}\n" for at in range(30))
    assert replayed(table(numbers + "3o5\n"), table(numbers + "305\n")).table["rt"].dtype == float


def test_a_declared_order_holds_for_a_text_file():
    old = pd.DataFrame({"pain": pd.Categorical(["none"], ["none", "mild", "bad"], ordered=True)})
    pain = replayed(old, table("pain\nbad\nnone\nmild\n")).table["pain"]
    assert pain.tolist() == ["bad", "none", "mild"] and pain.dtype == old["pain"].dtype


def test_a_typed_table_reopens_as_it_was_typed(tmp_path):
    counts = np.array([[[3.0, 0], [1e15, 7], [0, 0]], [[1, 2], [3, 4], [0, 0]]])
    levels = (("2", "01"), ("Total", "NA", "empty"), ("yes", "No"))
    typed = replace(CountTable(("site", "arm", "cured"), levels, counts), ordinal=(False, True, False))
    dataset, analysis = Dataset("d", "Table 1", typed.to_frame()), textbook_analysis(typed)
    prepared = prepare(dataset, {}, Progress())
    keyed = KeyedResult(analysis.key(prepared), analysis.run(prepared.table, Progress()))
    project = Project({"d": dataset}, {"e": Entry("e", "d", analysis)})
    save_project(project, {"e": keyed}, path := tmp_path / "typed.logitlab", Progress())

    project, results = load_project(path, Progress())
    dataset, analysis = project.datasets["d"], project.entries["e"].analysis
    reopened = CountTable.from_frame(dataset.raw, axes_of(analysis), analysis.counts)
    assert reopened.same_as(typed) and reopened.ordinal == typed.ordinal
    assert dataset.recipe == Recipe() and not dataset.source  # so that it can still be edited
    assert results["e"].key == keyed.key == rerun(path, None, Progress())[2]["e"].key
