"""The command line: what it prints, what it writes and how it exits."""

import json
import os
import subprocess
import sys
from pathlib import Path

import docx
import pytest

import main
from engine.analyses.model.analysis import ModelAnalysis
from engine.data.dataset import Dataset
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.project.archive import save_project
from engine.project.snapshot import Entry, Project


@pytest.fixture
def data(tmp_path):
    simulated_trials().to_csv(tmp_path / "trials.csv", index=False)
    return tmp_path / "trials.csv"


@pytest.fixture
def project(tmp_path):
    analysis = ModelAnalysis(ModelSpec(Formula.parse("correct ~ clause")))
    made = Project().with_dataset(Dataset("d", "trials", simulated_trials()))
    save_project(made.with_entry(Entry("e", "d", analysis, notes="Mine.")), {}, tmp_path / "study.logitlab", Progress())
    return tmp_path / "study.logitlab"


def run(*words):
    return main.main([str(word) for word in words])


def test_results_print_as_text(data, capsys):
    assert run("table", data, "clause", "correct") == 0
    assert "Pearson X²" in capsys.readouterr().out


def test_a_report_with_figures_needs_no_screen(data, tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    words = [sys.executable, main.__file__, "fit", data, "correct ~ clause", "--out", tmp_path / "fit.docx"]
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(docx.Document(tmp_path / "fit.docx").inline_shapes) == 2


def test_text_needs_no_qt(data, tmp_path):
    code = "import main, sys; main.main(sys.argv[1:]); sys.exit('PySide6' in sys.modules)"
    words = [sys.executable, "-c", code, "table", data, "clause", "correct", "--out", tmp_path / "table.json"]
    assert subprocess.run(words, cwd=Path(main.__file__).parent).returncode == 0
    assert json.loads((tmp_path / "table.json").read_text(encoding="utf-8"))["data"] == "trials.csv"


def test_a_project_is_redone_on_new_data(project, data, tmp_path):
    simulated_trials(10, 8).to_csv(data, index=False)
    assert run("run", project, "--data", data, "--out", tmp_path / "new.json") == 0
    (analysis,) = json.loads((tmp_path / "new.json").read_text(encoding="utf-8"))["analyses"]
    assert analysis["subtitle"].startswith("80 ") and analysis["notes"] == "Mine." and not analysis["out_of_date"]


def test_a_failed_analysis_in_a_project_exits_with_2(project, data, capsys):
    simulated_trials().assign(correct="yes").to_csv(data, index=False)
    assert run("run", project, "--data", data) == 2
    assert "only one value" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("out", "reason"), [("fit.odt", "must end in"), ("nowhere/fit.pdf", "no folder"), ("trials.txt", "is being read")]
)
def test_a_bad_destination_is_refused_and_harms_nothing(data, tmp_path, capsys, out, reason):
    data = data.rename(data.with_suffix(".txt"))
    before = data.read_bytes()
    assert run("fit", data, "correct ~ clause", "--out", tmp_path / out) == 2
    assert reason in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [data] and data.read_bytes() == before


def test_a_question_about_the_file_names_the_option_that_answers_it(tmp_path, capsys):
    (path := tmp_path / "counts.csv").write_text("a;b;n\nx;p;1.310\nx;q;200\ny;p;300\ny;q;2.100\n")
    assert run("table", path, "a", "b", "--counts", "n") == 2
    assert '1.310 means 1310: --decimal ","' in capsys.readouterr().err
    assert run("table", path, "a", "b", "--counts", "n", "--decimal", ",") == 0
    assert "3,910 observations" in capsys.readouterr().out
    assert run("table", path, "a", "b", "--rows-under-header", "-3") == 2


def test_a_row_with_no_count_is_not_called_one_observation(tmp_path, capsys):
    (path := tmp_path / "counts.csv").write_text("a,b,n\nx,p,\nx,p,5\nx,q,20\ny,p,30\ny,q,21\n")
    assert run("table", path, "a", "b", "--counts", "n") == 0
    assert "1 row left out for missing n" in capsys.readouterr().out


def test_the_wrong_kind_of_file_is_named(project, tmp_path, capsys):
    (other := tmp_path / "other.csv").write_text("a,b\n1,2\n")
    assert run("run", project, "--data", other) == 2 and "none of the columns" in capsys.readouterr().err
    assert run("fit", project, "a ~ b") == 2 and "is a project" in capsys.readouterr().err
