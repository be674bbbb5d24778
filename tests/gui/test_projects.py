"""Saving, reopening, closing and recovering projects."""

import subprocess
import sys
import threading
from pathlib import Path

import pytest
import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from engine.analyses.model.analysis import ModelAnalysis
from engine.progress import Progress
from engine.project.archive import load_project
from gui.commands import project as project_commands
from gui.commands.project import AUTOSAVE_MS, ProjectCommands
from tests.driving import click, find_button, menu_action, settle

WORKING_WINDOW = """
import sys
from pathlib import Path
from engine.analyses.model.analysis import ModelAnalysis
from gui.application import application
from gui.commands.project import ProjectCommands
from gui.self_test import settle
from gui.window import MainWindow

app, window = application(), MainWindow()
window.show()
table, analysis = ModelAnalysis.demonstration()
window.session.add_dataset("trials", table, [analysis])
settle(window)
commands = window.commands(ProjectCommands)
commands.timer.setInterval(20)
while not any(Path(sys.argv[1]).rglob("origin.txt")):
    app.processEvents()
print("copied", flush=True)
sys.stdin.read()
"""


def question(window):
    return next((box for box in window.findChildren(QMessageBox) if box.isVisible()), None)


def answer(window, text):
    click(find_button(question(window), text))
    settle(window)


@pytest.fixture
def path(window, tmp_path, monkeypatch):
    """Where a project with one fitted model will be saved."""
    table, analysis = ModelAnalysis.demonstration()
    window.session.add_dataset("trials", table, [analysis])
    settle(window)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "study"), ""))
    return tmp_path / "study.logitlab"


def test_a_saved_project_reopens_from_the_start_page_without_fitting(window, path, monkeypatch):
    session = window.session
    key = session.result(session.entry).key
    assert window.isWindowModified()
    click(find_button(window.toolbar, "Save"))
    settle(window)
    assert path.exists() and not window.isWindowModified() and window.windowTitle().startswith("study")

    menu_action(window, "File", "New project").trigger()
    settle(window)
    assert window.start_page.isVisible() and window.windowTitle() == "LogitLab"
    monkeypatch.setattr(ModelAnalysis, "run", lambda *_: pytest.fail("refitted"))
    click(find_button(window.start_page, "study"))
    settle(window)
    assert session.status(session.entry) == "fresh" and session.result(session.entry).key == key
    assert "Fixed effects" in window.results.page.tables and not window.isWindowModified()

    click(find_button(window.options.form, "clause × phrase"))
    settle(window)
    assert window.isWindowModified()
    click(find_button(window.toolbar, "Undo"))
    settle(window)
    assert not window.isWindowModified()


def test_a_fit_that_ends_after_a_save_is_unsaved_work(window, path):
    click(find_button(window.options.form, "clause × phrase"))
    click(find_button(window.toolbar, "Save"))
    settle(window)
    assert not window.isWindowModified()
    click(find_button(window.options, "Fit"))
    settle(window)
    assert window.isWindowModified()


@pytest.mark.parametrize(("text", "closed", "saved"), [("Cancel", 0, 0), ("Don't save", 1, 0), ("Save", 1, 1)])
def test_closing_asks_about_unsaved_work(window, path, text, closed, saved):
    window.close()
    assert window.isVisible()
    answer(window, text)
    assert (not window.isVisible(), path.exists()) == (closed, saved)


def test_a_failed_save_keeps_the_window_open(window, path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path.parent / "gone/study.logitlab"), ""))
    window.close()
    answer(window, "Save")
    assert window.isVisible() and window.isWindowModified() and "could not be written" in question(window).text()


def test_closing_waits_for_a_running_save(window, path, monkeypatch):
    go, save = threading.Event(), project_commands.save_project
    monkeypatch.setattr(project_commands, "save_project", lambda *arguments: go.wait(30) and save(*arguments))
    click(find_button(window.toolbar, "Save"))
    window.close()
    assert window.isVisible() and question(window) is None
    go.set()
    settle(window)
    assert not window.isVisible() and len(load_project(path, Progress())[1]) == 1


def test_a_damaged_project_leaves_the_open_one_alone(window, path):
    path.write_bytes(b"PK\3\4 and no more")
    before = window.session.project
    window.open_requested.emit(path)
    answer(window, "Don't save")
    assert "damaged" in question(window).text() and window.session.project is before and window.isWindowModified()


def test_work_is_recovered_from_a_killed_process_and_never_from_a_living_one(window, tmp_path, monkeypatch):
    commands, home = window.commands(ProjectCommands), tmp_path / "user-data"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "other-settings"))
    assert commands.timer.isActive() and commands.timer.interval() == AUTOSAVE_MS <= 15_000
    arguments = [sys.executable, "-c", WORKING_WINDOW, str(home)]
    with subprocess.Popen(arguments, cwd=Path(__file__).parents[2], stdin=-1, stdout=-1, text=True) as other:
        try:
            assert other.stdout.readline() == "copied\n"
            commands.offer_recovery()
            assert question(window) is None
        finally:
            other.kill()
    commands.offer_recovery()
    answer(window, "Not now")
    commands.offer_recovery()
    answer(window, "Recover")
    session = window.session
    assert session.dataset.raw.equals(ModelAnalysis.demonstration()[0]) and window.isWindowModified()
    assert session.status(session.entry) == "fresh" and any(home.rglob("*.logitlab"))
    window.close()
    answer(window, "Don't save")
    assert not any(home.rglob("*.logitlab"))


def test_quitting_with_work_that_was_given_up_prints_no_traceback(qtbot, window):
    doomed = type(window)()
    doomed.session.add_dataset("trials", ModelAnalysis.demonstration()[0])
    settle(doomed)
    doomed.session.close()
    with qtbot.captureExceptions() as errors:
        shiboken6.delete(doomed)
        QApplication.processEvents()
    assert not errors


def test_a_data_set_is_renamed_in_the_outline_but_never_to_nothing(window):
    window.session.add_dataset("trials", ModelAnalysis.demonstration()[0])
    settle(window)
    for typed in "<b>pilot", " ":
        window.outline.rename()
        editor = window.outline.indexWidget(window.outline.currentIndex())
        QTest.keyClicks(editor, typed)
        QTest.keyClick(editor, Qt.Key.Key_Return)
        for _ in range(2):  # Qt queues the end of the edit, and the outline its own answer
            QApplication.processEvents()
        assert window.session.dataset.name == window.outline.currentItem().text() == "<b>pilot"
