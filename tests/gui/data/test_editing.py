import random

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from engine.analyses.model.analysis import ModelAnalysis
from engine.data.simulated import simulated_trials
from engine.data.steps import registry
from engine.data.steps.collapse import Collapse
from engine.data.steps.filter import Condition, Filter
from engine.data.steps.join import Join
from engine.data.steps.scale import Scale
from engine.design.terms import Formula
from engine.errors import InputError
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.project.archive import load_project
from engine.project.variables import with_column_renamed, with_steps
from gui.commands.project import ProjectCommands
from tests.driving import choose, click, click_item, find_button, menu_action, open_dialog, settle

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
NO_B = Filter(conditions=(Condition("word", "in", ("b",)),))


def small():
    return pd.DataFrame({"word": pd.Categorical(["c", "b", "a", None]), "x": [3.0, 1.0, np.nan, 2.0]})


def start(window, table, *steps, analyses=()):
    session = window.session
    session.add_dataset("Data", table, analyses)
    if steps:
        session.commit("steps", with_steps(session.project, session.selection[0], steps))
    window.show_tab("Data")
    window.activateWindow()
    settle(window)
    return window.data_page.grid


def click_cell(view, row, column, modifier=Qt.KeyboardModifier.NoModifier):
    point = view.visualRect(view.model().index(row, column)).topLeft() + QPoint(11, 9)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, point)
    view.activateWindow()
    view.setFocus()
    QApplication.processEvents()


def type_in(text):
    for character in text:
        QTest.keyClick(QApplication.focusWidget(), {"\n": Key.Key_Return, "\t": Key.Key_Tab}.get(character, character))
        QApplication.processEvents()


def column(grid, position):
    return [grid.model().index(row, position).data() for row in range(len(grid.cells.table))]


def do(window, menu, text):
    action = menu_action(window, menu, text)
    assert action.isEnabled()
    action.trigger()
    settle(window)
    return next((dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()), None)


def confirm(window, dialog):
    settle(window)
    click(find_button(dialog, "OK"))
    settle(window)
    return window.session.prepared()


def test_typing_fills_cells_and_the_spare_row_and_column(window):
    grid = start(window, small())
    click_cell(grid, 3, 0)
    type_in("d\ne\nf\t7\n")
    settle(window)
    assert (column(grid, 0), column(grid, 1)) == (list("cbadef"), ["3", "1", "", "2", "", "7"])
    click_cell(grid, 0, 2)
    type_in("new\n")
    settle(window)
    assert window.session.prepared().summaries["column"].levels == ("new",)
    click_cell(grid, 0, 1)
    type_in("oops\n")
    settle(window)
    assert column(grid, 1)[0] == "3" and "not a number" in window.data_page.notice.message.text()


def test_the_clipboard_follows_the_sorted_view(window):
    grid = start(window, small())
    click_cell(grid, 0, 1)
    do(window, "Data", "Sort ascending")
    assert column(grid, 1) == ["1", "2", "3", ""]
    click_cell(grid, 0, 0)
    click_cell(grid, 1, 1, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(grid, Key.Key_C, CONTROL)
    settle(window)
    assert QApplication.clipboard().text() == "b\t1\n\t2\n"
    click_cell(grid, 3, 0)
    QTest.keyClick(grid, Key.Key_V, CONTROL)
    settle(window)
    np.testing.assert_array_equal(window.session.dataset.raw["x"], [3, 1, 1, 2, 2])
    QTest.keyClick(grid, Key.Key_A, CONTROL)
    QTest.keyClick(grid, Key.Key_Delete)
    settle(window)
    assert window.session.dataset.raw.shape == (5, 2) and window.session.dataset.raw.isna().all(axis=None)


def test_finding_and_revealing_rows(window):
    grid = start(window, simulated_trials())
    click_cell(grid, 0, 0)
    QTest.keyClick(grid, Key.Key_F, CONTROL)
    type_in("S20\n")
    settle(window)
    assert grid.currentIndex().row() == 304 and window.data_page.matches.text() == "16 matches"
    do(window, "Edit", "Find previous")
    assert grid.currentIndex().row() == 319
    do(window, "Data", "Sort descending")
    assert not window.data_page.matches.text()  # the count belonged to what was shown before
    window.session.rows_requested.emit([0, 1, 304])
    assert list(grid.selected()[0]) == [0, 304, 305]


def test_edits_under_a_filter_reach_the_right_raw_rows(window):
    grid = start(window, small(), NO_B)
    click_cell(grid, 1, 1)
    type_in("9\n")
    settle(window)
    do(window, "Edit", "Delete rows")
    assert list(window.session.dataset.raw["x"]) == [3, 1, 9]
    click_cell(grid, 1, 0)
    do(window, "Edit", "Insert rows above")
    assert grid.is_original and column(grid, 0) == ["c", "b", "", "a"]


def test_reshaped_rows_are_edited_in_the_original(window):
    grid = start(window, small(), Collapse(by=("word",), name="n"))
    click_cell(grid, 0, 0)
    type_in("z")
    assert "Original" in window.data_page.notice.message.text()
    with pytest.raises(InputError, match="reshapes"):
        window.session.add_columns(window.session.selection[0], pd.DataFrame({"fit": [1.0] * 4}), "save")
    click(find_button(window.data_page, "Original"))
    click_cell(grid, 0, 0)
    type_in("a\n")
    settle(window)
    assert list(window.session.prepared().table["n"]) == [2, 1, 1]


def test_the_variable_editor(window):
    analysis = ModelAnalysis(model=ModelSpec(Formula.parse("correct ~ clause"), event="no"))
    start(window, simulated_trials(), analyses=[analysis])
    dialog = do(window, "Data", "Variables")
    click_item(dialog.variables, "correct")
    settle(window)
    dialog.name.selectAll()
    QTest.keyClicks(dialog.name, "answer")
    view = dialog.levels.view
    click_cell(view, 0, 1)
    type_in("wrong\n")
    click_cell(view, 0, 0)
    click(find_button(dialog, "Down"))
    click_item(dialog.variables, "looks")
    QTest.keyClicks(dialog.codes, "0, 1")
    settle(window)
    assert dialog.histogram.isVisible() and dialog.histogram.profile.span[0] == 2
    choose(dialog.kind, "Ordinal: ordered categories")
    summaries = confirm(window, dialog).summaries
    assert summaries["answer"].levels == ("yes", "wrong")
    assert (summaries["looks"].kind, summaries["looks"].levels[0]) == ("ordinal", "2")
    entry = window.session.entry
    assert entry.analysis.model.event == "wrong" and window.session.result(entry).result.plots


def test_case_variants_merge_with_one_click(window):
    start(window, pd.DataFrame({"a": pd.Categorical(["Yes", "yes", "yes", "no"])}))
    click(find_button(window.data_page, "Merge"))
    settle(window)
    assert set(window.session.prepared().summaries["a"].levels) == {"no", "yes"}
    assert not window.data_page.variants.isVisible()


def test_filter_exclusion_recoding_and_computing_by_mouse_alone(window):
    table = simulated_trials()
    start(window, table)
    dialog = do(window, "Data", "Filter rows…")
    condition = dialog.form.fields["Conditions"].forms[0].fields
    choose(condition["Column"].widget, "item")
    click_item(condition["Any of"].widget, "i2")
    table = table[table["item"] != "i2"]
    assert_frame_equal(confirm(window, dialog).table, table)

    dialog = do(window, "Data", "Exclude")
    choose(dialog.form.fields["Exclude each"].widget, "subject")
    choose(dialog.form.fields["Judged on"].widget, "correct")
    table = table[(table["correct"] == "yes").groupby(table["subject"]).transform("mean") >= 0.7]
    assert_frame_equal(confirm(window, dialog).table, table)

    dialog = do(window, "Data", "Recode")
    choose(dialog.form.fields["Column"].widget, "rating")
    click_cell(dialog.form.fields["New levels"].widget.view, 0, 0)
    click_cell(dialog.form.fields["New levels"].widget.view, 1, 0, CONTROL)
    click(find_button(dialog, "Merge"))
    assert confirm(window, dialog).summaries["rating_recoded"].levels == ("low + medium", "high")

    dialog = do(window, "Data", "Compute")
    builder = dialog.form.fields["Expression builder"]
    click_item(builder.columns, "age")
    for key in ">", "6", "0", "and":
        click(find_button(dialog, key))
    click_item(builder.columns, "clause")
    click(find_button(dialog, "=="))
    click_item(builder.values, '"object"')
    assert dialog.step.expression == 'age > 60 and clause == "object"'
    settle(window)
    assert dialog.grids["Result"].columnAt(0) == 0  # where the new column is
    expected = (table["age"] > 60) & (table["clause"] == "object")
    assert list(confirm(window, dialog).table["result"] == "TRUE") == list(expected)


def test_every_form_shows_its_step_and_gives_it_back(window):
    window.session.add_dataset("Words", Join.second_table())
    second = window.session.selection[0]
    for kind in registry().values():
        table, step = kind.demonstration()
        step = step.but(dataset=second) if kind is Join else step
        start(window, table, step)
        click(find_button(window.data_page, "Edit step"))
        settle(window)
        dialog = next(one for one in window.findChildren(QDialog) if one.isVisible())
        assert dialog.message.text() == window.session.prepared().account[0]
        confirm(window, dialog)
        assert window.session.dataset.recipe.steps == (step,)


def test_a_join_follows_edits_of_the_second_table(window):
    grid = start(window, Join.second_table().rename(columns={"word": "item"}))
    second = window.session.selection[0]
    start(window, simulated_trials())
    first, dialog = window.session.selection[0], do(window, "Data", "Join")
    choose(dialog.form.fields["Second table"].widget, "Data")
    assert confirm(window, dialog).table["frequency"][1] == 1
    window.session.select(second)
    click_cell(grid, 1, 1)
    type_in("42\n")
    settle(window)
    assert window.session.prepared(first).table["frequency"][1] == 42


def test_steps_are_reordered_switched_off_and_removed_in_the_list(window):
    centre = Scale(column="x", name="centred")
    grid, steps = start(window, small(), NO_B, centre), window.data_page.steps
    assert column(grid, 2) == ["0.5", "", "-0.5"] and "removed 1 of 4 rows" in steps.list.item(0).text()
    click(find_button(steps, "Move up"))
    settle(window)
    assert column(grid, 2) == ["1", "", "0"]
    box = steps.list.visualItemRect(steps.list.item(1))
    QTest.mouseClick(steps.list.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(box.left() + 9, box.center().y()))
    settle(window)
    assert column(grid, 2) == ["1", "-1", "", "0"]
    click(find_button(steps, "Remove step"))
    assert window.session.dataset.recipe.steps == (centre,)


def test_a_right_click_on_a_heading_acts_on_its_column(window):
    grid = start(window, small())
    header = grid.horizontalHeader()
    point = QPoint(header.sectionViewportPosition(1) + 20, 8)
    QApplication.sendEvent(header.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    menu = QApplication.activePopupWidget()
    point = menu.actionGeometry(menu_action(window, "Edit", "Delete columns")).center()
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=point)
    settle(window)
    assert grid.cells.names == ["word"]


def test_an_edit_is_refused_while_the_rows_may_have_moved(window):
    grid = start(window, small())
    click_cell(grid, 0, 1)
    window.data_page.edits.delete_rows()
    grid.cells.setData(grid.cells.index(1, 1), "99")
    settle(window)
    assert column(grid, 1) == ["1", "", "2"] and "try again" in window.data_page.notice.message.text()


def test_a_failing_step_stops_the_analyses_until_it_is_switched_off(window):
    analysis = ModelAnalysis(model=ModelSpec(Formula.parse("correct ~ clause")))
    grid = start(window, simulated_trials(), Filter.demonstration()[1], analyses=[analysis])
    grid.selectColumn(4)
    do(window, "Edit", "Delete columns")
    session = window.session
    (notice,) = session.result(session.entry).result.blocks
    assert session.prepared() is None and 'no column called "age"' in notice.text
    click(find_button(window.data_page, "Switch off"))
    settle(window)
    assert len(session.prepared().table) == 320 and session.result(session.entry).result.plots


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_edits_undoes_to_the_start_and_redoes_to_the_end(window, seed):
    grid, session, rng = start(window, simulated_trials(4, 4)), window.session, random.Random(seed)
    edits, steps = window.data_page.edits, window.data_page.steps

    def add_step():
        step = rng.choice([kind for kind in registry().values() if not kind.reshapes]).demonstration()[1]
        session.commit("step", with_steps(session.project, session.selection[0], (*session.dataset.recipe.steps, step)))

    def paste():
        QApplication.clipboard().setText(rng.choice(["5", "1\t2\n3\t4\n", "text"]))
        edits.paste()

    def rename():
        old, key = rng.choice([*session.dataset.names]), session.selection[0]
        session.commit("rename", with_column_renamed(session.project, key, old, f"v{rng.random()}"))

    def switch():
        if count := len(session.dataset.recipe.steps):
            steps.switch(rng.randrange(count), on=rng.random() < 0.3)

    moves = [add_step, paste, paste, rename, switch, switch, edits.clear, edits.insert_rows, edits.delete_rows]
    moves += [edits.insert_column, edits.delete_columns, lambda: grid.sort(rng.choice(grid.cells.names), True)]
    moves += [lambda: grid.cells.setData(grid.currentIndex(), "8"), lambda: grid.show_original(rng.random() < 0.5)]

    def state():
        return session.dataset.raw.copy(deep=True), session.prepared(or_earlier=True).table.copy(deep=True)

    states = {session.history.index(): state()}
    for _ in range(25):
        grid.go_to(rng.randrange(grid.cells.rowCount() or 1), rng.randrange(grid.cells.columnCount()))
        rng.choice(moves)()
        settle(window)
        states.setdefault(session.history.index(), state())
    assert len(states) > 10
    for index in [*reversed(states), max(states)]:
        session.history.setIndex(index)
        settle(window)
        for found, expected in zip(state(), states[index], strict=True):
            assert_frame_equal(found, expected)


def test_a_wide_table_is_stacked_by_a_range_and_searched_by_name(window):
    grid = start(window, pd.DataFrame(np.ones((2, 40)), columns=[f"q{i}" for i in range(40)]))
    dialog = do(window, "Data", "Variables")
    QTest.keyClicks(dialog.search, "Q37")
    assert dialog.name.text() == "q37"
    dialog.reject()
    dialog = do(window, "Data", "Wide to long")
    click_cell(dialog.form.fields["Stack"].widget, 2, 0)
    click_cell(dialog.form.fields["Stack"].widget, 5, 0, Qt.KeyboardModifier.ShiftModifier)
    assert dialog.step.stack == ("q2", "q3", "q4", "q5")
    confirm(window, dialog)
    assert 0 <= grid.columnViewportPosition(36) < grid.viewport().width()  # the first new column


def test_the_keyboard_gets_out_of_every_grid(window):
    grid = start(window, small(), NO_B)
    click_cell(grid, 0, 0)
    QTest.keyClick(grid, Key.Key_F6)
    assert window.focusWidget() is window.data_page.steps.list
    dialog = do(window, "Data", "Centre")
    assert dialog.focusWidget() is dialog.form.fields["Column"].widget
    dialog.grids["Result"].setFocus()
    QTest.keyClick(dialog.focusWidget(), Key.Key_Tab)
    assert dialog.focusWidget().text() == "Cancel"
    dialog.reject()


def test_a_half_typed_cell_is_saved_and_holds_up_closing(window, tmp_path):
    grid, project = start(window, small()), window.commands(ProjectCommands)
    project.path = tmp_path / "study.logitlab"
    click_cell(grid, 0, 1)
    type_in("42")
    QTest.keyClick(window.focusWidget(), Key.Key_S, CONTROL)
    settle(window)
    (saved,) = load_project(project.path, Progress())[0].datasets.values()
    assert saved.raw["x"][0] == 42 and grid.hasFocus() and not project.modified
    type_in("7")
    window.close()
    settle(window)
    question = open_dialog(window)
    assert "Save the changes" in question.text()
    click(find_button(question, "Cancel"))
