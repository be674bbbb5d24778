"""Every kind of model and test, reached by mouse."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QDialogButtonBox

from engine.analyses.model.analysis import ModelAnalysis
from engine.data.readers import read
from engine.data.simulated import simulated_trials
from engine.design.codings import Coding
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from engine.project.examples import examples
from gui.forms.model.contrast_dialog import ContrastDialog
from tests.cases import REFERENCE, load_case
from tests.driving import choose, click, click_item, find_button, menu_action, read_table, settle


def start(window, name, formula=None, **options):
    analyses = [ModelAnalysis(ModelSpec(Formula.parse(formula), **options))] if formula else []
    window.session.add_dataset(name, read(REFERENCE / f"data/{name}.csv"), analyses)
    settle(window)
    return window.options.form


def pick(window, name, text):
    boxes = window.options.form.findChildren(QComboBox)
    choose(next(box for box in boxes if box.accessibleName() == name and box.isVisible()), text)
    settle(window)


def press(window, text):
    click(find_button(window.options, text))
    settle(window)


def retype(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)


def test_transforms_and_tests(window):
    form = start(window, "birthwt", "low ~ race * smoke + age + lwt")
    press(window, "Transforms and curves")
    pick(window, "Form of age", "Spline, 3 knots")
    pick(window, "Form of lwt", "Log, base 2")
    assert str(form.spec.model.formula) == "low ~ race * smoke + rcs(age, 3) + log2(lwt)"
    assert "Non-linear part of age" in read_table(window, "Tests of terms")
    press(window, "Tests and intervals")
    pick(window, "Tests of terms", "Type III")
    pick(window, "Intervals", "Profile likelihood")
    press(window, "Tests of the whole model")
    press(window, "Crude beside adjusted estimates")
    result = window.results.page.result
    assert "Type III" in result.table("Tests of terms").note and "profile" in result.table("Coefficients").note
    assert list(read_table(window, "Tests of the whole model")) == ["Likelihood-ratio", "Wald", "Score"]
    assert "log2(lwt)" in read_table(window, "Crude and adjusted odds ratios")


def test_a_number_becomes_a_factor_and_errors_become_clustered(window):
    start(window, "ohio", "wheeze ~ age + smoke")
    press(window, "Tests and intervals")
    pick(window, "Clusters", "child")
    want = load_case("glm_ohio_cluster")["expected"]["cluster_robust"][1]["se"]
    assert read_table(window, "Coefficients")["age"]["SE"] == f"{want:.3f}"
    press(window, "Transforms and curves")
    pick(window, "Form of age", "As a factor")
    press(window, "Codings and reference levels")
    pick(window, "Coding of age", "Successive differences")
    assert "age: 9 vs 8" in read_table(window, "Coefficients")


def test_custom_contrasts(window):
    form = start(window, "birthwt", "bwt ~ race")
    press(window, "Codings and reference levels")
    pick(window, "Coding of race", "Custom contrasts")
    dialog = form.findChild(ContrastDialog)
    ok = dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)
    name, black, other, white = dialog.columns[0]
    for box, text in ((name, "white vs rest"), (black, "-1/2"), (other, "-0,5")):
        retype(box, text)
    assert "must sum to 0" in dialog.problem.text() and not ok.isEnabled()
    retype(white, "1")
    click(dialog.add)
    assert not dialog.add.isEnabled()
    click(ok)
    settle(window)
    means = read(REFERENCE / "data/birthwt.csv").groupby("race").bwt.mean()
    rows = read_table(window, "Coefficients")
    assert rows["race: white vs rest"]["Estimate"] == f"{means.white - (means.black + means.other) / 2:.3f}"
    assert rows["race: Contrast 2"]["Estimate"] == f"{means.white - means.black:.3f}"
    press(window, "Show the coding matrices")
    assert read_table(window, "Coding of race")["white"]["white vs rest"] == "0.667"


def test_the_contrasts_of_many_levels_fit_a_small_screen(window, qtbot):
    dialog = ContrastDialog(Coding("region"), tuple(f"A region with a long name, {n}" for n in range(30)), window)
    dialog.show()
    for _ in range(5):
        click(dialog.add)
    qtbot.waitUntil(lambda: not dialog.columns[-1][0].visibleRegion().isEmpty())
    assert dialog.height() <= 700 and dialog.rect().contains(dialog.buttons.geometry())
    dialog.reject()


@pytest.mark.parametrize(
    ("formula", "name", "choice", "title", "words"),
    [
        ("race ~ smoke", "Baseline", "white", "Multinomial", 'Baseline: "white"'),
        ("race ~ smoke", "Family", "Ordinal", "Ordinal", "black < other < white"),
        ("bwt ~ smoke", "Weights", "lwt", "Linear", "weighted least squares"),
        ("low ~ smoke", "Matched sets", "age", "Conditional logistic", "matched sets"),
        ("low ~ smoke", "Estimation", "Penalised", "Firth logistic", "Firth's penalised likelihood"),
    ],
)
def test_kinds_of_model(window, formula, name, choice, title, words):
    start(window, "birthwt", formula)
    press(window, "More options")
    pick(window, name, choice)
    result = window.results.page.result
    assert result.title.startswith(title) and words in result.subtitle


def test_comparing_models(window):
    start(window, "birthwt", "low ~ smoke")
    menu_action(window, "Analyse", "Compare models").trigger()
    settle(window)
    form = window.options.form
    press(window, "Keep this one")
    for name in ("race", "age"):
        click_item(form.fields["Variables"].available, name, double=True)
    press(window, "Compare")
    assert list(read_table(window, "Models")) == ["1: smoke", "2: smoke + race + age"]
    press(window, "Term by term")
    click_item(form.fields["Models"].models, "1. low ~ 1")
    press(window, "Remove")
    press(window, "Compare")
    assert [row["df"] for row in read_table(window, "Tests of nested models").values()] == ["2", "1"]


def test_a_log_linear_model(window):
    start(window, "ucb_admissions")
    menu_action(window, "Analyse", "Log-linear model").trigger()
    settle(window)
    form = window.options.form
    for name in ("admit", "gender", "dept"):
        click_item(form.fields["Variables"].widget, name)
    pick(window, "Counts", "count")
    want = load_case("glm_admissions_loglinear")["expected"]["deviance"]
    assert read_table(window, "Goodness of fit")["Likelihood ratio G²"]["Statistic"] == f"{want:.2f}"
    press(window, "admit × gender")
    assert list(read_table(window, "Tests of terms")) == ["admit × dept", "gender × dept"]


def test_the_birth_weight_example(window):
    example = next(example for example in examples() if example.title == "Low birth weight")
    window.session.add_dataset(example.title, *example.load())
    settle(window)
    table = window.results.page.result.table("Crude and adjusted odds ratios")
    assert table.column("Crude")[0] == pytest.approx(30 * 86 / (44 * 29))


def test_a_variable_is_found_by_keys_and_moved_by_the_arrows(window):
    form = start(window, "birthwt", "low ~ 1")
    variables = form.fields["Variables"]
    QTest.keyClicks(variables.search, "WT")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(variables.search, key)
    QTest.keyClicks(variables.search, "rac")
    QTest.keyClick(variables.search, Qt.Key.Key_Return)
    assert str(form.spec.model.formula) == "low ~ bwt + race"
    click_item(variables.predictors, "bwt")
    press(window, "Remove the predictor")
    click_item(variables.predictors, "race")
    press(window, "Add as a grouping factor")
    assert str(form.spec.model.formula) == "low ~ 1 + (1 | race)"


def test_long_names_are_shortened_and_never_widen_the_form(window):
    names = {
        name: f"{name}: {'a long question, ' * 5}part {n}" for n, name in enumerate(("clause", "phrase", "subject"))
    }
    formula = Formula.parse("correct ~ `{clause}` * `{phrase}` + (1 | `{subject}`)".format(**names))
    window.session.add_dataset("trials", simulated_trials().rename(columns=names))
    window.session.add_analysis(ModelAnalysis(ModelSpec(formula)))
    settle(window)
    form = window.options.form
    for fold in form.folds.values():
        fold.toggle.setChecked(True)
    settle(window)
    assert form.width() <= window.options.width() <= 360
    (box,) = form.fields["Interactions"].boxes.values()
    assert re.fullmatch("clause.*….*part 0 × phrase.*….*part 1", box.text()) and box.sizeHint().width() <= box.width()


@pytest.mark.parametrize(("formula", "is_offered"), [("low ~ smoke", True), ("bwt ~ smoke", False)])
def test_a_link_is_offered_only_where_there_is_a_choice(window, formula, is_offered):
    form = start(window, "birthwt", formula)
    press(window, "More options")
    assert form.fields["Link"].widget.isVisible() == is_offered


def test_the_run_keys_take_the_formula_that_is_being_typed(window, qtbot):
    editor = start(window, "birthwt", "low ~ smoke").fields["Formula"].editor
    with qtbot.waitActive(window):
        window.activateWindow()
    editor.setFocus()
    retype(editor, "low ~ age")
    QTest.keyClick(editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    settle(window)
    assert "age" in read_table(window, "Coefficients") and editor.hasFocus()
