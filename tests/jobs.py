"""The three tutorials, done by mouse and keyboard. Each yields a name and a widget wherever it has a picture."""

from unittest.mock import patch

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog, QScrollArea

from engine.project.practice import BIRTHS, EXPERIMENT, FOLDER_NAME
from gui.commands.table_editor import TableEditorCommands
from tests.driving import (
    choose,
    click_cell,
    click_item,
    open_dialog,
    pick,
    press,
    retype,
    settle,
    type_keys,
)


def answering(question, path):
    """The system's file dialogs cannot be clicked, so they are answered."""
    return patch.object(QFileDialog, question, return_value=str(path) if "Directory" in question else (str(path), ""))


def save_practice_files(window, parent):
    with answering("getExistingDirectory", parent):
        pick(window, window.menus["Help"], "Save the tutorials' files")
    return parent / FOLDER_NAME


def export_to_word(window, report):
    with answering("getSaveFileName", report):
        pick(window, window.menus["File"], "Export", "The whole project to", "Word")
    while not report.exists():  # figures are recorded in later turns of the event loop
        assert open_dialog(window) is None
        settle(window)


def fill(window, form, **choices):
    for name, text in choices.items():
        choose(form.fields[name.replace("_", " ")].widget, text)
        settle(window)


def assign(window, *names):
    for name in names:
        click_item(window.options.form.fields["Variables"].available, name, double=True)
        settle(window)


def scroll_to(window, title):
    table = window.results.page.tables[title]
    area = next(area for area in window.results.findChildren(QScrollArea) if area.isAncestorOf(table))
    area.verticalScrollBar().setValue(table.mapTo(area.widget(), QPoint()).y() - 44)


def experiment(window, files, report):
    with answering("getExistingDirectory", files / EXPERIMENT):
        press(window, window.start_page, "Open a folder")

    press(window, window.data_page, "Variables")
    dialog = open_dialog(window)
    click_item(dialog.variables, "key_resp.corr")
    settle(window)
    retype(window, dialog.name, "correct")

    pick(window, window.menus["Data"], "Exclude participants or items")
    dialog = open_dialog(window)
    fill(window, dialog.form, Exclude_each="participant", Judged_on="correct")
    yield "experiment-exclude", dialog
    press(window, dialog, "OK")

    pick(window, window.menus["Data"], "Filter rows…")
    dialog = open_dialog(window)
    fill(window, dialog.form, Action="Keep only the rows where")
    condition = dialog.form.fields["Conditions"].forms[0]
    fill(window, condition, Column="trial_type")
    click_item(condition.fields["Any of"].widget, "critical")
    settle(window)
    press(window, dialog, "OK")
    yield "experiment-steps", window

    press(window, window.toolbar, "Model")
    fill(window, window.options.form, Outcome="correct")
    assign(window, "participant", "item", "clause", "phrase")
    press(window, window.options.form, "clause × phrase")
    press(window, window.options, "Fit")
    yield "experiment-model", window

    press(window, window.results, "Write it up")
    dialog = open_dialog(window)
    yield "experiment-write-up", dialog
    press(window, dialog, "Close")

    next(action for action in window.outline.actions() if action.text() == "Duplicate").trigger()
    settle(window)
    assert window.outline.currentItem().text() == "correct by clause, phrase (2)"
    press(window, window.options.form, "Intercepts only")
    press(window, window.options, "Fit")
    export_to_word(window, report)


def table(window, files, report):
    press(window, window.start_page, "Type a table")
    editor = window.commands(TableEditorCommands).editor
    type_keys(window, "31\t109\n17\t122\n")
    for (row, column), text in {(1, 0): "placebo", (2, 0): "supplement", (0, 1): "cold", (0, 2): "no cold"}.items():
        click_cell(editor.grid, row, column, double=True)
        type_keys(window, f"{text}\n")
    for box, text in zip(editor.names.values(), ("treatment", "outcome"), strict=False):
        retype(window, box, text)
    yield "table-editor", window

    press(window, window.options.form, "Show the steps")
    press(window, editor, "All results")
    yield "table-results", window

    pick(window, window.menus["View"], "Table editor")
    click_cell(editor.grid, 2, 1)
    editor.grid.setFocus()
    type_keys(window, "25\n")
    assert "no clear evidence" in window.results.page.result.blocks[0].text
    press(window, window.toolbar, "Undo")
    export_to_word(window, report)


def epidemiology(window, files, report):
    with answering("getOpenFileName", files / BIRTHS):
        press(window, window.start_page, "Open a file")
    press(window, window.toolbar, "Contingency table")
    fill(window, window.options.form, Rows="smoker", Columns="low_weight", Layers="race")
    yield "epidemiology-layers", window

    press(window, window.toolbar, "Model")
    form = window.options.form
    assign(window, "age", "mother_pounds", "hypertension")
    press(window, form, "Tests and intervals")
    press(window, form, "Crude beside adjusted estimates")
    scroll_to(window, "Crude and adjusted odds ratios")
    yield "epidemiology-model", window
    export_to_word(window, report)


JOBS = (experiment, table, epidemiology)
