"""From a file to a mixed logit model, by mouse."""

import pytest
from PySide6.QtCore import QThread
from PySide6.QtWidgets import QComboBox, QFileDialog

from engine.analyses.model.analysis import ModelAnalysis
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from tests.cases import REFERENCE, load_case
from tests.driving import choose, click, click_item, find_button, read_table, settle


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def test_verbagg_by_mouse_gives_the_numbers_of_r(window, monkeypatch):
    expected = load_case("glmm_verbagg_crossed")["expected"]
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(REFERENCE / "data/verbagg.csv"), ""))
    click(find_button(window.start_page, "Open a file"))
    settle(window)
    assert "7,584 rows" in window.status.summary.text()

    click(find_button(window.toolbar, "Model"))
    settle(window)
    form = window.options.form
    choose(form.fields["Outcome"].widget, "r2")
    choose(form.fields["Event"].widget, "Y")
    variables = form.fields["Variables"]
    for name in ("person", "item"):
        click_item(variables.available, name)
        click(variables.add_group)
    for name in ("anger", "gender", "btype", "situ"):
        click_item(variables.available, name, double=True)
    settle(window)
    assert not find_button(form, "anger by person").isEnabled()
    assert "does not vary within person" in find_button(form, "anger by person").toolTip()
    assert "(1 + btype + situ | person) + (1 + anger + gender | item)" in form.fields["Formula"].editor.toPlainText()
    click(find_button(form, "Intercepts only"))
    click(find_button(form, "situ by person"))
    assert "(1 + situ | person)" in form.fields["Formula"].editor.toPlainText()
    click(find_button(form, "situ by person"))
    assert (
        form.fields["Formula"].editor.toPlainText() == "r2 ~ anger + gender + btype + situ + (1 | person) + (1 | item)"
    )

    click(find_button(window.options, "Fit"))
    settle(window)
    shown = list(read_table(window, "Fixed effects").values())
    for row, want in zip(shown, expected["coefficients"], strict=True):
        assert number(row["Estimate"]) == pytest.approx(want["estimate"], abs=6e-4)
        assert number(row["SE"]) == pytest.approx(want["se"], abs=6e-4)
    for group in expected["random"]:
        assert number(read_table(window, "Random effects")[group["group"]]["SD"]) == pytest.approx(
            group["sd"][0], abs=6e-4
        )
    assert read_table(window, "Fit")["7,584"]["Log-likelihood"] == "−4,075.70"
    assert list(read_table(window, "Tests of terms")) == ["anger", "gender", "btype", "situ"]
    assert [dock.windowTitle() for dock in window.plot_docks] == ["Plot: Probability", "Plot: Log-odds"]
    assert all(dock.view.canvas.ci.items for dock in window.plot_docks)


def test_a_long_fit_can_be_cancelled(window, qtbot, monkeypatch):
    threads, run = [], ModelAnalysis.run

    def watched(analysis, data, progress):
        threads.append(QThread.currentThread())
        try:
            return run(analysis, data, progress)
        except Exception as error:
            threads.append(type(error).__name__)
            raise

    monkeypatch.setattr(ModelAnalysis, "run", watched)
    formula = "correct ~ clause * phrase + (1 + clause * phrase | subject) + (1 + clause * phrase | item)"
    window.session.add_dataset("large", simulated_trials(600, 200), [ModelAnalysis(ModelSpec(Formula.parse(formula)))])
    qtbot.waitUntil(lambda: "iteration" in window.status.activity.text(), timeout=60_000)
    qtbot.waitUntil(window.status.cancel.isVisible)
    click(window.status.cancel)
    qtbot.waitUntil(lambda: len(threads) == 2, timeout=60_000)
    assert threads == [window.session.fit_worker, "Cancelled"]
    assert window.session.status(window.session.entry) == "not run"
    assert window.options.run_button.isEnabled()


def test_a_changed_model_is_out_of_date_until_undone(window):
    table, analysis = ModelAnalysis.demonstration()
    window.session.add_dataset("trials", table, [analysis])
    settle(window)
    assert not window.results.banner.isVisible()
    click(find_button(window.options.form, "clause × phrase"))
    assert window.results.banner.isVisible() and "out of date" in window.plot_docks[0].windowTitle()
    settle(window)
    click(find_button(window.toolbar, "Undo"))
    assert not window.results.banner.isVisible() and not window.session.busy


def test_nesting_codings_and_random_output_by_mouse(window):
    table = simulated_trials(24, 16)
    table["school"] = table.subject.cat.codes // 4
    table["pupil"] = table.subject.cat.codes % 4
    formula = Formula.parse("correct ~ clause + (1 | school) + (1 | pupil)")
    window.session.add_dataset("pupils", table, [ModelAnalysis(ModelSpec(formula))])
    settle(window)
    form = window.options.form
    choose(form.fields["Nesting"].widget, "Nest pupil within school")
    click(find_button(form, "Codings and reference levels"))
    choose(
        next(box for box in form.findChildren(QComboBox) if box.accessibleName() == "Reference level of clause"),
        "subject",
    )
    click(find_button(form, "Random effects"))
    for option in (
        "Tests of random terms",
        "ICC, marginal and conditional R²",
        "Conditional modes and caterpillar plot",
    ):
        click(find_button(form, option))
    click(find_button(window.options, "Fit"))
    settle(window)
    assert "clause: object vs subject" in read_table(window, "Fixed effects")
    assert list(read_table(window, "Tests of random terms")) == ["Intercept by school", "Intercept by pupil:school"]
    assert "Conditional R²" in read_table(window, "Variance explained")
    assert len(read_table(window, "Conditional modes of pupil:school")) == 24
    choose(window.plot_docks[1].chooser, "Modes of school")
    assert window.plot_docks[1].view.plot.title == "Modes of school"
