"""Typing, pasting and analysing tables, by mouse and keyboard."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from engine.data.simulated import simulated_trials
from engine.project.examples import examples
from gui.commands.table_editor import TableEditorCommands
from gui.data.table_editor.model import DETAIL
from tests.driving import choose, click, click_cell, find_button, menu_action, pick, read_table, settle, type_keys


@pytest.fixture
def editor(window):
    click(find_button(window.start_page, "Type a table"))
    settle(window)
    return window.commands(TableEditorCommands).editor


def grid_text(editor):
    model = editor.grid.model()
    return [[model.index(i, j).data() for j in range(model.columnCount())] for i in range(model.rowCount())]


def words(page):
    return " ".join(label.text() for label in page.findChildren(QLabel) if label.isVisible()).replace("\xa0", " ")


def test_a_student_types_a_table_and_reads_the_result(window, editor):
    assert "Type the counts" in words(editor.page)
    type_keys(window, "31\t109\n17\t122\n")
    assert window.tabs.currentWidget() is editor
    assert window.status.summary.text().strip() == "2 × 2 table, 279 observations"
    assert grid_text(editor)[1:] == [
        ["Group 1", "31", "109", "140"],
        ["Group 2", "17", "122", "139"],
        ["Total", "48", "231", "279"],
    ]
    assert editor.grid.model().index(1, 1).data(DETAIL) == "22.1% · E 24.09"
    tests = editor.page.tables["Tests"]
    assert tests.isVisible()
    assert [[tests.model().index(i, j).data() for j in range(4)] for i in range(2)] == [
        ["Pearson X²", "4.81", "1", ".028"],
        ["Likelihood ratio G²", "4.87", "1", ".027"],
    ]
    assert "There is evidence" in words(editor.page) and "2.04 times as high" in words(editor.page)
    assert [dock.windowTitle() for dock in window.plot_docks] == ["Plot: Proportions", "Plot: Mosaic"]
    click(find_button(editor.page, "Copy"))
    settle(window)
    assert "Pearson X²\t4.81" in QApplication.clipboard().text()
    choose(editor.percent, "Column percent")
    assert editor.grid.model().index(1, 1).data(DETAIL).startswith("64.6%")

    click(find_button(window.options, "Show the steps"))
    click(find_button(editor, "All results"))
    settle(window)
    assert read_table(window, "Each cell's contribution")["Sum"]["(O − E)² / E"] == "4.811"
    assert window.plot_docks[1].windowTitle() == "Plot: Chi-square curve"

    window.show_tab("Table editor")
    click(find_button(editor, "Logistic model"))
    settle(window)
    assert "2.04 times as high" in words(window.results.page)
    window.show_tab("Table editor")
    click(find_button(editor, "Log-linear model"))
    settle(window)
    assert "4.87" in read_table(window, "Tests of terms")["group × outcome"].values()


def test_a_bad_count_is_refused_in_its_cell_and_edits_can_be_undone(window, editor):
    type_keys(window, "7\t-3\t")
    assert '"-3" is not a count' in editor.message.text() and editor.message.isVisible()
    type_keys(window, "4\t")
    assert grid_text(editor)[1] == ["Group 1", "7", "4", "11"] and not editor.message.isVisible()
    click(find_button(window.toolbar, "Undo"))
    assert grid_text(editor)[1] == ["Group 1", "7", "0", "7"]
    click_cell(editor.grid, 1, 1)
    QTest.keyClick(editor.grid, Qt.Key.Key_Delete)
    assert grid_text(editor)[3][3] == "0"


@pytest.mark.parametrize(("ending", "total"), [("2\n", "122"), ("\x1b", "0"), (".5\n", "0")])
def test_a_count_is_used_before_enter_and_taken_back_if_abandoned(window, editor, qtbot, ending, total):
    type_keys(window, "12")
    qtbot.waitUntil(lambda: grid_text(editor)[3][3] == "12")
    type_keys(window, ending)
    assert grid_text(editor)[3][3] == total


def test_pasting_renaming_and_rearranging(window, editor):
    QApplication.clipboard().setText("\tcold\twell\tTotal\nplacebo\t31\t109\t140\nlow\t10\t60\t70\nhigh\t7\t62\t69")
    QTest.keyClick(editor.grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert "left out as a total" in editor.message.text()
    click_cell(editor.grid, 3, 1)
    pick(window, editor.menus[1], "Merge with", "low")
    click_cell(editor.grid, 2, 0, double=True)
    type_keys(window, "vitamin\n")
    pick(window, editor.menus[1], "Add a row")
    assert 'Set aside for being empty: row "Row 3"' in words(editor.page)
    pick(window, editor.menus[1], "Remove")
    pick(window, editor.menus[1], "Move up")
    assert grid_text(editor)[1:3] == [["vitamin", "17", "122", "139"], ["placebo", "31", "109", "140"]]
    editor.names[2].selectAll()
    editor.names[2].setFocus()
    type_keys(window, "health\n")
    assert 'odds of health = "cold" were 2.04 times as high for group = "placebo"' in words(editor.page)

    pick(window, editor.menus[0], "Add a layer")
    click_cell(editor.grid, 1, 1)
    type_keys(window, "5\t20\t9\t18\t")
    assert editor.layers.currentText() == "Layer 2" and "Tests in layers" in editor.page.tables
    choose(editor.layers, "Layer 1")
    assert grid_text(editor)[3][3] == "279"


def test_columns_of_data_are_counted_and_can_be_copied(window):
    window.session.add_dataset("trials", simulated_trials())
    menu_action(window, "Analyse", "Contingency table").trigger()
    settle(window)
    choose(window.options.form.fields["Rows"].widget, "clause")
    choose(window.options.form.fields["Columns"].widget, "correct")
    settle(window)
    assert list(window.results.page.tables) == ["Counts", "Row percentages", "Tests", "Effect sizes"]
    editor = window.commands(TableEditorCommands).editor
    window.show_tab("Table editor")
    settle(window)
    counted = grid_text(editor)
    assert (
        counted[3][3] == "320"
        and not editor.grid.model().flags(editor.grid.model().index(1, 1)) & Qt.ItemFlag.ItemIsEditable
    )
    click(find_button(editor, "Copy into an editable table"))
    assert grid_text(editor) == counted
    type_keys(window, "1000\n")
    assert grid_text(editor)[1][1] == "1,000"
    assert [len(dataset.raw) for dataset in window.session.project.datasets.values()] == [320, 4]


def test_proportions_are_typed_in_the_form(window):
    window.session.add_dataset("peas", pd.DataFrame({"seed": ["round", "wrinkled"], "n": [5474.0, 1850]}))
    menu_action(window, "Analyse", "Goodness of fit").trigger()
    settle(window)
    form = window.options.form
    choose(form.fields["Variable"].widget, "seed")
    choose(form.fields["Counts"].widget, "n")
    settle(window)
    table = form.fields["Expected share"].table
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualItemRect(table.item(0, 1)).center())
    cell = table.findChild(QLineEdit)
    QTest.keyClicks(cell, "3")
    QTest.keyClick(cell, Qt.Key.Key_Return)
    QApplication.processEvents()
    settle(window)
    assert read_table(window, "Tests")["Pearson X²"]["Statistic"] == "0.26"


@pytest.mark.parametrize(("file", "finding"), [("cold.csv", "p = .028"), ("admissions.csv", "Simpson's paradox")])
def test_the_examples_open_as_editable_tables(window, file, finding):
    example = next(example for example in examples() if example.file == file)
    window.session.add_dataset(example.title, *example.load())
    window.show_tab("Table editor")
    settle(window)
    editor = window.commands(TableEditorCommands).editor
    assert editor.source.editable and finding in words(editor.page)


def test_typing_fills_a_new_layer_row_or_column_and_nothing_else(window, editor, qtbot):
    type_keys(window, "1\t2\n3\t4\n")
    for axis, typed in (0, "5\t\n7\t8\n"), (1, "9\t10\n"), (2, "11\n12\n13\n"):
        pick(window, editor.menus[axis], "Add a")
        window.activateWindow()  # with no window manager, a menu does not hand the focus back
        qtbot.waitUntil(editor.grid.hasFocus)
        type_keys(window, typed)
    assert editor.source.table.counts.tolist() == [
        [[1, 2, 0], [3, 4, 0], [0, 0, 0]],
        [[5, 0, 11], [7, 8, 12], [9, 10, 13]],
    ]


def test_a_paired_test_is_put_right_and_read_under_its_table(window, editor):
    type_keys(window, "31\t109\n17\t122\n")
    pick(window, find_button(editor, "Other tests").menu(), "Paired")
    assert "same labels" in words(editor.page)
    assert window.outline.currentItem().data(Qt.ItemDataRole.AccessibleDescriptionRole) == "No result"
    for row, text in (1, "yes"), (2, "no"):
        click_cell(editor.grid, row, 0, double=True)
        type_keys(window, f"{text}\n")
    assert "McNemar" in words(editor.page) and "109 changed" in words(editor.page)


def test_the_edit_menu_pastes_into_the_table(window, editor):
    QApplication.clipboard().setText("1\t2\n3\t4")
    pick(window, window.menus["Edit"], "Paste")
    assert grid_text(editor)[3] == ["Total", "4", "6", "10"]


def test_a_quick_job_flashes_no_progress_and_takes_no_dock_away(window, editor):
    type_keys(window, "31\t109\n17\t122\n")
    window.session.add_analysis(window.session.entry.analysis.but(steps=True), run=True)
    assert window.session.busy and not window.status.cancel.isVisible()
    assert all(dock.isVisible() for dock in window.plot_docks)
    settle(window)
    window.show_tab("Data")
    assert window.status.summary.text().strip() == "4 rows, 3 columns"
