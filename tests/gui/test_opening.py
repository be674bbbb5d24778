"""Opening, replacing and saving data, by mouse."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QThread
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMessageBox

import engine
from engine.analyses.model.analysis import ModelAnalysis
from engine.data.writers import write_table
from gui.commands.files import FileCommands
from gui.data import import_dialog
from gui.data.import_dialog import ImportDialog
from gui.data.missing_codes import CodesLine
from tests.driving import choose, menu_action, press, settle

FILES = Path(__file__).parents[1] / "files"


def shown(window, kind=ImportDialog):
    return next((dialog for dialog in window.findChildren(kind) if dialog.isVisible()), None)


def notes(dialog):
    return " ".join(label.text() for label in dialog.findChildren(QLabel) if label.isVisible())


@pytest.fixture
def opened(window, monkeypatch):
    def opened(path, action="Open…"):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        menu_action(window, "File", action).trigger()
        settle(window)
        return shown(window)

    return opened


@pytest.mark.parametrize("name", ["qualtrics.csv", "psychopy.csv", "eprime.txt", "spss.sav", "workbook_title.xlsx"])
def test_an_export_opens_without_a_question(window, opened, name):
    assert opened(FILES / name) is None
    assert window.session.prepared().table.equals(engine.read(FILES / name))


def test_a_question_is_answered_with_one_click_off_the_gui_thread(window, opened, monkeypatch):
    threads, attempt = [], import_dialog.attempt
    monkeypatch.setattr(import_dialog, "attempt", lambda *a: threads.append(QThread.currentThread()) or attempt(*a))
    dialog = opened(FILES / "ambiguous_comma.txt")
    assert "frequency" in notes(dialog) and not dialog.confirm.isEnabled()
    press(window, dialog, "8,514 means 8514")
    assert dialog.preview.model().index(0, 2).data() == "8514" and threads == [window.session.data_worker]
    press(window, dialog, "Open")
    assert window.session.dataset.raw["frequency"][0] == 8514
    assert window.session.dataset.source["read"]["decimal"] == "."


def test_a_sheet_is_chosen_and_cancel_opens_nothing(window, opened):
    dialog = opened(FILES / "ambiguous_sheets.xlsx")
    choose(dialog.settings.lists["sheet"], "Posttest")
    settle(window)
    assert dialog.reading.table.equals(engine.read(FILES / "ambiguous_sheets.xlsx", sheet="Posttest"))
    press(window, dialog, "Cancel")
    assert window.session.dataset is None


def test_the_preview_shows_what_was_understood_and_takes_changes(window, opened):
    dialog = opened(FILES / "excel_european.csv", "Open with a preview")
    lists = dialog.settings.lists
    assert [box.currentText() for box in lists.values() if box.isVisible()] == [
        "Semicolon",
        "Comma (1,5)",
        "Western (Windows)",
    ]
    assert dialog.settings.numbers["header_row"].value() == 2
    QTest.keyClicks(dialog.settings.missing, "; weiss; nein; 1,76")
    QTest.keyClick(dialog.settings.missing, Qt.Key.Key_Return)  # applies the codes, then opens
    settle(window)
    table = window.session.dataset.raw
    assert list(table["Antwort"].cat.categories) == ["ja", "weiß nicht"] and 1.76 not in set(table["Größe"])


def test_levels_that_differ_in_case_merge_with_one_click(window, opened, tmp_path):
    (path := tmp_path / "case.csv").write_text("id,answer\n1,yes\n2,Yes\n3,yes\n4,no\n")
    dialog = opened(path)
    assert '"Yes" and "yes"' in notes(dialog)
    press(window, dialog, "Merge them")
    press(window, dialog, "Open")
    assert list(window.session.dataset.raw["answer"]) == ["yes", "yes", "yes", "no"]


def test_a_damaged_file_gets_a_message(window, opened):
    assert opened(FILES / "broken_truncated.xlsx") is None
    assert "damaged" in shown(window, QMessageBox).text()


def test_the_clipboard_and_a_folder(window, monkeypatch):
    QApplication.clipboard().setText("dose\tdead\n0,5\t3\n1,5\t9\n")
    menu_action(window, "File", "Open the clipboard").trigger()
    settle(window)
    assert window.session.dataset.raw.to_dict("list") == {"dose": [0.5, 1.5], "dead": [3, 9]}
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(FILES / "participants"))
    menu_action(window, "File", "Open a folder").trigger()
    settle(window)
    assert '"rt" is not in p04.csv' in notes(shown(window))
    press(window, shown(window), "Open")
    assert window.session.dataset.name == "participants" and len(window.session.dataset.raw) == 32


@pytest.mark.parametrize(("answer", "sizes"), [("Open", [16]), ("Open separately", [8, 8])])
def test_files_dropped_together(window, answer, sizes):
    for name in ("p01.csv", "p02.csv"):
        window.open_requested.emit(FILES / "participants" / name)
    settle(window)
    press(window, shown(window), answer)
    assert [len(dataset.raw) for dataset in window.session.project.datasets.values()] == sizes


def test_data_is_replaced_under_its_analyses_and_saved(window, monkeypatch, tmp_path):
    table, analysis = ModelAnalysis.demonstration()
    window.session.add_dataset("trials", table, [analysis])
    settle(window)
    write_table(table.iloc[:100], tmp_path / "new.csv")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "new.csv"), ""))
    window.commands(FileCommands).replacer.actions()[0].trigger()
    settle(window)
    assert len(window.session.prepared().table) == 100 and window.session.entry.analysis == analysis

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), "SPSS (*.sav)"))
    menu_action(window, "File", "Save the prepared table").trigger()
    settle(window)
    assert engine.read(tmp_path / "out.sav").equals(window.session.prepared().table)
    press(window, window.toolbar, "Undo")
    assert len(window.session.prepared().table) == len(table)


@pytest.mark.parametrize(
    ("text", "decimal_comma", "codes"),
    [
        ("NA, 99,-1", False, ("NA", "99", "-1")),
        ("98,99", False, ("98", "99")),
        ("NA, -9,9, 99", True, ("NA", "-9,9", "99")),
        ("NA; -9,9;", False, ("NA", "-9,9")),
        ('no answer, "yes, but", "5"" wide"', False, ("no answer", "yes, but", '5" wide')),
    ],
)
def test_missing_codes_are_read_as_people_type_them(qapp, text, decimal_comma, codes):
    line = CodesLine()
    line.decimal_comma = decimal_comma
    line.setText(text)
    assert line.codes() == codes
    line.clear()
    line.show_codes(codes)
    assert line.codes() == codes


def test_a_question_is_answered_by_keyboard_but_not_by_enter_alone(window, opened):
    dialog = opened(FILES / "ambiguous_comma.txt")
    QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    settle(window)
    assert dialog.reading.refusal
    for key in Qt.Key.Key_Backtab, Qt.Key.Key_Return, Qt.Key.Key_Return:
        QTest.keyClick(dialog.focusWidget(), key)
        settle(window)
    assert window.session.dataset.raw["frequency"][0] == 8514
