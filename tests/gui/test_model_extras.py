"""Means, predictions, checks and plots, by mouse."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from engine.analyses.model.analysis import ModelAnalysis
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from gui.forms.model.extras import SAVE_COLUMNS
from tests.driving import choose, click, find_button, menu_action, read_table, settle
from tests.pages import reference_data


def start(window, name, formula, fold):
    data = reference_data(name)
    data = data.astype(dict.fromkeys(data.select_dtypes(exclude="number"), "category"))
    window.session.add_dataset(name, data, [ModelAnalysis(ModelSpec(Formula.parse(formula)))])
    settle(window)
    click(window.options.form.folds[fold].toggle)
    return window.options.form


def test_marginal_means_and_simple_effects(window):
    form = start(window, "neuralgia", "pain ~ treatment * sex + age", "Marginal means and effects")
    listing = form.fields["Means for"].widget
    assert [listing.item(row).text() for row in range(listing.count())] == ["treatment", "sex", "age"]
    box = listing.visualItemRect(listing.item(0))
    QTest.mouseClick(listing.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(box.left() + 9, box.center().y()))
    settle(window)
    assert read_table(window, "Marginal means: probability")["A"]["Probability"] == "0.211"
    assert read_table(window, "Pairwise contrasts")["A − P"]["p"] == ".004"
    choose(form.fields["Within"].widget, "sex")
    click(find_button(form, "Average marginal effects"))
    settle(window)
    assert read_table(window, "Simple effects")["F"]["χ²"] == "8.22"
    assert "age: per unit" in read_table(window, "Average marginal effects")


def test_a_check_that_cannot_apply_is_offered_only_to_be_unticked(window):
    form = start(window, "neuralgia", "pain ~ age", "Fit and checks")
    box = form.fields["Overdispersion"].widget
    assert box.isHidden() and not form.fields["Deviance and R²"].widget.isHidden()
    for analysis in (
        form.spec.with_value("extras.dispersion", True),
        form.spec.with_value("model.family", "poisson").with_value("model.formula", Formula.parse("age ~ sex")),
    ):
        window.session.change_analysis(analysis)
        assert not box.isHidden()


@pytest.mark.parametrize(
    ("formula", "offered"), [("pain ~ age", True), ("treatment ~ age", True), ("age ~ sex", False)]
)
def test_only_categories_can_be_classified(window, formula, offered):
    form = start(window, "neuralgia", formula, "Fit and checks")
    for name in "Concordance and ROC curve", "Classification table":
        assert form.fields[name].widget.isHidden() != offered


def test_typed_values_are_predicted(window):
    form = start(window, "neuralgia", "pain ~ treatment * sex + age", "Predictions")
    editors = form.fields["Values to predict for"].editors
    QTest.keyClicks(editors["age"], "65 72.5")
    QTest.keyClick(editors["age"], Qt.Key.Key_Return)
    choose(editors["treatment"], "B")
    choose(editors["sex"], "M")
    settle(window)
    shown = read_table(window, "Predictions: probability")
    assert [shown[age]["Probability"] for age in ("65", "72.5")] == ["0.084", "0.411"]
    for _ in range(3):
        window.session.history.undo()
    assert (editors["age"].text(), editors["sex"].currentText()) == ("", "Average")


def test_the_plotted_predictors_are_chosen(window):
    form = start(window, "neuralgia", "pain ~ treatment * sex + age", "Plots")
    for title, name in (("Along the axis", "age"), ("Colour by", "sex"), ("Panel by", "treatment")):
        choose(form.fields[title].widget, name)
    settle(window)
    plot = window.plot_docks[0].view.plot
    assert (plot.x.label, plot.legend, len(plot.panels)) == ("age", "sex", 3)


def test_checks_are_ticked_and_a_residual_leads_to_its_row(window, qtbot):
    form = start(window, "remission", "remission ~ li", "Fit and checks")
    for text in ("Concordance and ROC curve", "Residual plots"):
        click(find_button(form, text))
    settle(window)
    assert next(iter(read_table(window, "Concordance").values()))["c"] == "0.855"
    dock = window.plot_docks[1]
    choose(dock.chooser, "Deviance residuals")
    qtbot.wait(30)
    (series,), canvas = dock.view.plot.panels[0].series, dock.view.canvas
    lowest = series.y.index(min(series.y))
    upwards = (QPoint(x, y) for y in range(canvas.height(), 0, -6) for x in range(0, canvas.width(), 6))
    point = next(point for point in upwards if dock.view.hover_text(point))
    assert dock.view.hover_text(point).startswith(f"Row {series.rows[lowest] + 1}: residual −")
    with qtbot.waitSignal(window.session.rows_requested) as requested:
        QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert list(requested.args[0]) == [series.rows[lowest]]
    assert window.session.prepared().table["remission"].iloc[series.rows[lowest]] == 0


@pytest.mark.parametrize("by_menu", [False, True])
def test_fitted_values_are_saved_once_and_can_be_undone(window, by_menu):
    form = start(window, "remission", "remission ~ li", "Predictions")
    before = list(window.session.prepared().table)
    if by_menu:
        menu_action(window, "Analyse", SAVE_COLUMNS).trigger()
    else:
        click(find_button(form, SAVE_COLUMNS))
    settle(window)
    assert window.session.prepared().table["fitted"].sum() == pytest.approx(9)  # the number of remissions
    assert window.session.status(window.session.entry) == "fresh"
    window.session.history.undo()
    settle(window)
    assert list(window.session.prepared().table) == before


def test_the_remedy_for_overdispersion_is_a_click(window):
    start(window, "quine", "days ~ eth + sex + age + lrn", "Plots")
    click(find_button(window.results, "Use the Poisson family"))
    settle(window)
    click(find_button(window.results, "Use a negative binomial model"))
    settle(window)
    assert read_table(window, "Fit")["146"]["θ"] == "1.27" and not window.results.page.remedy_buttons
