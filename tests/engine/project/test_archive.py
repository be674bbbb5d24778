"""The project file: what is saved comes back, and nothing that goes wrong harms the file that was there."""

import json
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.dataset import Dataset, prepare
from engine.data.simulated import simulated_trials
from engine.data.writers import write_table
from engine.errors import Cancelled, InputError
from engine.progress import Progress
from engine.project import archive
from engine.project.archive import load_project, save_project
from engine.project.rerun import rerun
from engine.project.snapshot import KeyedResult, Project
from engine.results.blocks import Axis, Panel, Plot, Result, make_series, make_table
from tests.engine.data.test_reading_bad_files import mangled
from tests.engine.project.make_sample import study

SAMPLE = Path(__file__).with_name("format-1.logitlab")
SAVER = """
import sys
from pathlib import Path
from engine.errors import InputError
from engine.progress import Progress
from engine.project.archive import load_project, save_project

class Stalling(Progress):
    reports = 0
    def report(self, text, fraction=None):
        self.reports += 1
        if self.reports == 5:
            print("half way", flush=True)
            sys.stdin.read()

path = Path(sys.argv[1])
loaded = load_project(path, Progress())
if sys.argv[2] == "full":  # the system refuses every byte past the first 2,000 of a file
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
try:
    save_project(*loaded, path, Progress() if sys.argv[2] == "full" else Stalling(), compress=False)
except InputError as error:
    print(error)
"""


@st.composite
def tables(draw):
    rows, columns = draw(st.integers(0, 6)), {}
    for name in draw(st.lists(st.text(min_size=1), max_size=4, unique=True)):
        levels = draw(st.lists(st.text(), max_size=4, unique=True))
        cells = draw(st.sampled_from([st.floats(), st.integers(-(2**63), 2**63 - 1), None]))
        values = draw(
            st.lists(st.integers(-1, len(levels) - 1) if cells is None else cells, min_size=rows, max_size=rows)
        )
        if cells is None:
            columns[name] = pd.Categorical.from_codes(values, pd.Index(levels, dtype="str"), draw(st.booleans()))
        else:
            columns[name] = np.array(values)
    return pd.DataFrame(columns, index=range(rows))


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(tables(), st.text(), st.lists(st.floats()), st.lists(st.none() | st.integers() | st.floats() | st.text()))
def test_saving_and_reopening_is_the_identity(tmp_path_factory, table, text, numbers, cells):
    path, project = tmp_path_factory.getbasetemp() / "identity.logitlab", study()
    project = project.with_dataset(Dataset("any", text, table, source={"note": text}))
    project = project.with_entry(replace(project.entries["accuracy"], id="other", name=text, notes=text))
    plot = Plot(text, Axis(limits=(0.0, np.inf)), Axis(), (Panel((make_series("line", numbers, numbers),)),))
    blocks = (make_table(text, {text: "number"}, [[cell] for cell in [*cells, "inf", np.nan, -np.inf]]), plot)
    results = {"other": KeyedResult("key", Result(text, text, blocks))}
    save_project(project, results, path, Progress())
    reopened, kept = load_project(path, Progress())
    assert repr(kept) == repr(results)  # by their text, since NaN differs from itself
    assert list(reopened.entries.items()) == list(project.entries.items())
    for new, old in zip(reopened.datasets.values(), project.datasets.values(), strict=True):
        assert (new.id, new.name, new.recipe) == (old.id, old.name, old.recipe)
        assert json.dumps(new.source) == json.dumps(old.source)
        pd.testing.assert_frame_equal(new.raw, old.raw, check_exact=True, check_column_type=False)


def test_the_sample_of_format_1_opens_with_its_steps_and_results():
    project, results = load_project(SAMPLE, Progress())
    assert list(results) == list(project.entries) == ["accuracy", "table", "goodness_of_fit", "paired_table"]
    assert project.entries["accuracy"].notes == "Two participants left early."
    table = prepare(project.datasets["trials"], project.datasets, Progress()).table
    assert len(table) == 18 * 16 and table["years"].equals(table["months"] / 12)
    _, _, fresh = rerun(SAMPLE, None, Progress())
    stored, refitted = (found["accuracy"].result.table("Fixed effects") for found in (results, fresh))
    assert stored.column("Estimate") == pytest.approx(refitted.column("Estimate"), abs=1e-4)


def rewritten(path, change):
    with zipfile.ZipFile(SAMPLE) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _, data: data.replace(b'"format":1', b'"format":2'), "newer version"),
        (lambda _, data: data.replace(b'"analysis":"table"', b'"analysis":"os.system"'), "no analysis called"),
        (lambda _, data: data.replace(b'"<f8"', b'"O"'), "damaged"),
        (lambda name, data: data[:-8] if name.endswith(".bin") else data, "damaged"),
        (lambda name, data: b"[]" if name == "data/0/0.json" else data, "damaged"),
        (lambda name, data: b"[" * 10**5 if name == "project.json" else data, "damaged"),
    ],
)
def test_a_newer_or_damaged_project_is_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=rf"bad\.logitlab.*{message}"):
        load_project(rewritten(tmp_path / "bad.logitlab", change), Progress())


def test_a_mangled_project_is_opened_or_refused(tmp_path):
    rng, path = random.Random(1), tmp_path / "mangled.logitlab"
    for _ in range(60):
        path.write_bytes(mangled(SAMPLE.read_bytes(), rng))
        with suppress(InputError):
            assert len(load_project(path, Progress())[0].entries) == 4


@pytest.fixture
def saved(tmp_path):
    (path := tmp_path / "study.logitlab").write_bytes(SAMPLE.read_bytes())
    return path


def test_a_project_past_the_limit_is_neither_opened_nor_saved(saved, monkeypatch):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        load_project(saved, Progress())
    with pytest.raises(InputError, match="limit"):
        save_project(study(), {}, saved, Progress())
    assert saved.read_bytes() == SAMPLE.read_bytes()


def saver(path, fate):
    arguments = [sys.executable, "-c", SAVER, path, fate]
    return subprocess.Popen(arguments, cwd=SAMPLE.parents[3], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_a_process_killed_during_a_save_leaves_the_old_file(saved):
    with saver(saved, "killed") as process:
        line, files = process.stdout.readline(), list(saved.parent.iterdir())
        process.kill()
    assert line == "half way\n" and len(files) == 2 and saved.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on the size of a process's files")
def test_a_full_disk_leaves_the_old_file(saved):
    with saver(saved, "full") as process:
        assert "study.logitlab could not be written" in process.stdout.read()
    assert list(saved.parent.iterdir()) == [saved] and saved.read_bytes() == SAMPLE.read_bytes()


def test_a_cancelled_save_leaves_the_old_file(saved):
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        save_project(Project(), {}, saved, progress)
    assert list(saved.parent.iterdir()) == [saved] and saved.read_bytes() == SAMPLE.read_bytes()


def test_a_project_is_redone_on_new_data(tmp_path):
    path, data, table = tmp_path / "study.logitlab", tmp_path / "new.csv", simulated_trials(30, seed=2)
    save_project(study(), {}, path, Progress())
    write_table(table, data)
    project, prepared, results = rerun(path, data, Progress())
    assert len(project.datasets["items"].raw) == 16 and len(prepared["trials"].table) == 28 * 16
    assert "448" in results["accuracy"].result.subtitle
    write_table(table.drop(columns="clause"), data)
    with pytest.raises(InputError, match='lacks "clause"'):
        rerun(path, data, Progress())
