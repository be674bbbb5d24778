"""Random use of the window. SHAKE_ACTIONS and SHAKE_SEED set a longer or a different run."""

import os
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from engine.analyses import registry
from gui.forms import form_kinds
from tests.driving import click, find_button, settle
from tests.monkey import Monkey

SEED, ACTIONS = int(os.environ.get("SHAKE_SEED", 1)), int(os.environ.get("SHAKE_ACTIONS", 500))
IN_ONE_WINDOW = 2000  # actions, after which it is closed in the middle of a fit


@pytest.mark.parametrize("start", range(0, ACTIONS, IN_ONE_WINDOW))
def test_random_actions_break_nothing(window, tmp_path, monkeypatch, qtbot, start):
    monkey = Monkey(window, tmp_path, SEED + start, monkeypatch.setattr)
    monkey.fresh_start()
    try:
        monkey.run(min(ACTIONS - start, IN_ONE_WINDOW))
    finally:
        print(*monkey.log[-15:], sep="\n")
    table, bootstrap = registry()["bootstrap"].demonstration()
    window.session.add_dataset("long job", table, [bootstrap.but(replicates=5000)])
    qtbot.waitUntil(lambda: window.session.fit_worker.status[1] is not None)
    window.close()
    click(find_button(QApplication.activeModalWidget(), "Don't save"))
    qtbot.waitUntil(window.isHidden)
    assert window.session.fit_worker.isFinished() and window.session.data_worker.isFinished()


@pytest.mark.parametrize("kind", registry().values(), ids=list(registry()))
def test_every_form_shows_its_options_without_changing_them(window, kind):
    table, analysis = kind.demonstration()
    window.session.add_dataset("data", table)
    for options in (kind(), analysis):
        window.session.add_analysis(options)
        window.session.fit_worker.cancel_all()
        settle(window)
        for fold in window.options.form.folds.values():
            fold.toggle.setChecked(True)
        assert type(window.options.form) is form_kinds()[kind]
        assert window.options.form.spec == window.session.entry.analysis == options
    assert all(field.widget.accessibleName() for field in window.options.form.fields.values())


def test_an_edit_that_arrives_during_a_redo_waits_for_it(window, qtbot):
    session, (table, analysis) = window.session, registry()["table"].demonstration()
    session.add_dataset("data", table, [analysis])
    for layer in ("phrase", "rating"):
        session.change_analysis(analysis.but(layer=layer))
    session.history.setIndex(1)

    def late_edits():
        session.changed.disconnect(late_edits)
        session.change_analysis(analysis.but(layer="item"))
        session.commit("notes", session.project.with_entry(replace(session.entry, notes="kept")))

    session.changed.connect(late_edits)
    session.history.redo()
    qtbot.waitUntil(lambda: session.entry.notes == "kept")
    assert session.entry.analysis.layer == "phrase"
