"""What makes the window one program: its menus, docks, keyboard routes and the builder's forethought."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QScrollArea

from engine.analyses import registry
from engine.data.simulated import simulated_trials
from engine.errors import InputError
from engine.project.examples import examples
from engine.project.practice import write_practice_files
from engine.project.snapshot import Project
from gui import start_page, theme
from gui.commands.project import ProjectCommands
from gui.mnemonics import mnemonic
from tests.driving import find_button, open_dialog, pick, press, read_table, settle, type_keys
from tests.jobs import assign, fill


@pytest.fixture
def form(window):
    table = simulated_trials()
    window.session.add_dataset("trials", table.assign(subject=table.subject.cat.codes + 1.0))
    settle(window)
    press(window, window.options, "Regression or mixed model")
    fill(window, window.options.form, Outcome="correct")
    return window.options.form


def test_each_menu_entry_has_its_own_letter(window):
    for title, menu in window.menus.items():
        letters = [mnemonic(action.text()) for action in menu.actions() if not action.isSeparator()]
        assert all(letters) and len(set(letters)) == len(letters), (title, letters)


def test_the_start_page_fits_a_small_screen(window):
    window.resize(1366, 700)
    window.commands(ProjectCommands).recent.remember(Path("a_deep_folder" * 9, "A long name " * 12))
    settle(window)
    assert find_button(window.start_page, examples()[0].title).parent().minimumSizeHint().width() <= start_page.WIDTH
    assert len(examples()) >= 6 and all(find_button(window.start_page, example.title) for example in examples())
    assert window.start_page.findChild(QScrollArea).verticalScrollBar().maximum() == 0


def test_a_maximal_model_stays_maximal(window, form):
    assign(window, "subject", "item", "clause", "age")
    press(window, form, "clause × age")
    maximal = "correct ~ clause * age + (1 + clause | subject) + (1 + clause * age | item)"
    assert str(form.spec.model.formula) == maximal
    press(window, form, "Intercepts only")
    assert str(form.spec.model.formula) == "correct ~ clause * age + (1 | subject) + (1 | item)"
    press(window, form, "All possible slopes")
    assert str(form.spec.model.formula) == maximal


def test_slopes_that_were_turned_down_and_typed_formulas_are_left_alone(window, form):
    assign(window, "subject", "item", "clause")
    press(window, form, "clause by item")
    assign(window, "phrase")
    assert str(form.spec.model.formula) == "correct ~ clause + phrase + (1 + clause + phrase | subject) + (1 | item)"
    editor, typed = form.fields["Formula"].editor, "correct ~ clause * phrase + (1 + clause + phrase | subject)"
    editor.setPlainText(typed)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    assert str(form.spec.model.formula) == typed


def test_tab_follows_the_form_down_to_its_button(window, form):
    assign(window, "subject", "clause")
    form.fields["Outcome"].widget.setFocus()
    stops = []
    while (focused := window.focusWidget()) is not window.options.run_button:
        assert form.isAncestorOf(focused)
        stops.append(focused.accessibleName())
        QTest.keyClick(focused, Qt.Key.Key_Tab)
    assert stops.index("Grouping factors") < stops.index("clause by subject") < stops.index("Formula")


def test_a_model_keeps_the_counts_event_and_baseline_of_the_table(window):
    press(window, window.start_page, "Type a table")
    type_keys(window, "31\t109\n17\t122\n")
    press(window, window.toolbar, "Model")
    *_, effect = read_table(window, "Coefficients").values()
    assert effect["Odds ratio"] == f"{31 * 122 / (109 * 17):.2f}"


def test_plot_docks_show_when_wanted_and_not_empty(window):
    def shown():
        return [dock.isVisible() for dock in window.plot_docks]

    press(window, window.start_page, "Low birth weight")
    selection = window.session.selection
    assert shown() == [True, True]
    window.plot_docks[1].close()
    window.session.select(selection[0])
    assert shown() == [False, False]
    window.session.select(*selection)
    assert shown() == [True, False]
    pick(window, window.menus["View"], "Second plot")
    assert shown() == [True, True]


def test_the_practice_files_replace_nothing(tmp_path):
    own = tmp_path / "LogitLab tutorials" / "births.sav"
    own.parent.mkdir()
    own.write_text("mine")
    with pytest.raises(InputError, match="already a folder"):
        write_practice_files(tmp_path)
    assert own.read_text() == "mine"


def test_a_number_takes_a_decimal_comma(window, form):
    pick(window, window.menus["Data"], "Exclude participants")
    dialog = open_dialog(window)
    box = dialog.form.fields["Threshold"].widget
    box.selectAll()
    QTest.keyClicks(box, "72,5")
    box.interpretText()
    assert (dialog.step.threshold, box.text()) == (72.5, "72.5")
    dialog.reject()


def test_a_change_of_theme_leaves_nothing_in_the_old_colours(window, qtbot):
    def pictures():
        for tab in "Data", "Table editor", "Results":
            window.show_tab(tab)
            qtbot.wait(60)
            window.setFocus()
            yield window.tabs.grab().toImage()

    table, analysis = registry()["table"].demonstration()
    seen = []
    for first in "dark", "light":
        theme.choose(first)
        window.session.load(Project(), {})
        window.session.add_dataset("data", table, [analysis])
        settle(window)
        list(pictures())
        theme.choose("dark")
        seen.append(list(pictures()))
    theme.choose("system")
    assert seen[0] == seen[1]
    assert all(picture.pixelColor(300, 500).lightness() < 128 for picture in seen[1])


def test_a_table_that_an_option_adds_is_scrolled_to(window, qtbot):
    table, analysis = registry()["model"].demonstration()
    window.session.add_dataset("data", table, [analysis])
    settle(window)
    known = set(window.results.page.tables)
    window.session.change_analysis(analysis.with_value("extras.collinearity", True))
    window.session.run_current()
    settle(window)
    view = next(view for title, view in window.results.page.tables.items() if title not in known)
    qtbot.waitUntil(lambda: view.visibleRegion().boundingRect().height() == view.height())
    assert window.results.findChild(QScrollArea).verticalScrollBar().value() > 0


def test_a_fit_that_ends_during_a_rename_leaves_the_typing_alone(window):
    table, analysis = registry()["table"].demonstration()
    window.session.add_dataset("data", table, [analysis])
    window.outline.rename()
    editor = window.outline.findChild(QLineEdit)
    QTest.keyClicks(editor, "Main")
    settle(window)
    QTest.keyClicks(editor, " result")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    settle(window)
    assert window.session.entry.name == "Main result"


def test_an_update_keeps_the_readers_place_without_showing_a_shorter_page(window):
    table, analysis = registry()["model"].demonstration()
    window.session.add_dataset("data", table, [analysis])
    settle(window)
    area, shown = window.results.findChild(QScrollArea), set()
    bar = area.verticalScrollBar()
    bar.triggerAction(bar.SliderAction.SliderToMaximum)
    place = bar.value()
    bar.valueChanged.connect(lambda value: area.cover.isHidden() and shown.add(value))
    window.session.change_analysis(analysis.with_value("extras.forest_plot", True))
    window.session.run_current()
    settle(window)
    assert place > 0 and bar.value() == place and shown <= {place} and area.cover.isHidden()
