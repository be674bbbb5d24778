"""The adviser, ANOVA, the bootstrap and power, by mouse."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine import parallel
from engine.analyses.model.analysis import ModelAnalysis
from engine.analyses.resampling.bootstrap import BootstrapAnalysis
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from tests.driving import choose, click, find_button, menu_action, read_table, settle
from tests.replicates import workers_left

MODEL = ModelSpec(Formula.parse("correct ~ clause + (1 | subject) + (1 | item)"))


def start(window, title):
    window.session.add_dataset("Trials", simulated_trials(), [ModelAnalysis(MODEL)])
    settle(window)
    menu_action(window, "Analyse", title).trigger()
    settle(window)
    return window.options.form


def run(window):
    click(window.options.run_button)
    settle(window)


def type_into(widget, text):
    widget.selectAll()
    QTest.keyClicks(widget, text)
    QTest.keyClick(widget, Qt.Key.Key_Return)


def test_one_click_adopts_the_advised_model(window):
    start(window, "Random-structure adviser")
    run(window)
    assert "2. Drop the slope of clause by item" in read_table(window, "Path")
    click(find_button(window.results.page, "Adopt this model"))
    settle(window)
    assert str(window.session.entry.analysis.model.formula).endswith("(1 + clause | subject) + (1 | item)")
    assert "Fixed effects" in window.results.page.tables


def test_anova_takes_its_subjects_and_items_from_the_model(window):
    form = start(window, "ANOVA beside logit")
    run(window)
    assert {"ANOVA, min F′", "Mixed logit"} <= set(read_table(window, "Verdicts"))
    choose(form.fields["Items"].widget, "None")
    run(window)
    assert "ANOVA, F2" not in read_table(window, "Verdicts")
    assert "item" not in window.session.entry.analysis.columns()


def test_the_cluster_bootstrap_and_then_power(window):
    form = start(window, "Bootstrap")
    choose(form.fields["Method"].widget, "Cluster (resample)")
    choose(form.fields["Resample"].widget, "subject")
    type_into(form.fields["Replicates"].widget, "40")
    run(window)
    assert window.results.page.result.title.startswith("Bootstrap of subject")
    menu_action(window, "Analyse", "Power from a model").trigger()
    form = window.options.form
    type_into(form.fields["Subjects"].widget, "10, 20")
    click(form.folds["Simulation"].toggle)
    type_into(form.fields["Studies"].widget, "5")
    run(window)
    assert window.results.page.result.table("Power").column("Size") == ["10 × 16", "20 × 16"]


def test_a_study_is_planned_with_no_data_open(window):
    click(find_button(window.start_page, "Plan a study"))
    settle(window)
    form = window.options.form
    choose(form.fields["Factors"].rows[1][0], "Remove")
    type_into(form.fields["Probabilities"].boxes[1].widget, "0.99")
    type_into(form.fields["Subjects"].widget, "20")
    click(form.folds["Simulation"].toggle)
    type_into(form.fields["Studies"].widget, "5")
    run(window)
    assert window.session.entry.analysis.plan.probabilities == (0.6, 0.99)
    assert read_table(window, "Power")["Mixed logit"]["Power"] == "100.0%"


def test_closing_the_window_leaves_no_worker(window, qtbot, monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    window.session.add_dataset("Trials", simulated_trials(), [BootstrapAnalysis(MODEL, replicates=100_000)])
    qtbot.waitUntil(lambda: len(workers_left()) == 2, timeout=60_000)
    window.session.history.setClean()
    window.close()
    assert not workers_left()
