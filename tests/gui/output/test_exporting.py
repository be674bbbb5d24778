"""Copying and exporting, by mouse and keyboard."""

import json
import threading
from xml.etree import ElementTree

import docx
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from engine.analyses.model.analysis import ModelAnalysis
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.project.archive import load_project, save_project
from engine.project.variables import with_column_renamed
from engine.results import word
from engine.results.paper import TEXT_WIDTH_MM
from gui.commands.export import ExportCommands
from gui.commands.export_r import ScriptDialog
from gui.output.figure_dialog import FigureDialog
from gui.output.plot_view import PlotView
from gui.output.write_up import WriteUpDialog
from tests.driving import choose, click, find_button, read_table, settle
from tests.gui.output.gallery import plots


def model(formula):
    return ModelAnalysis(ModelSpec(Formula.parse(formula)))


@pytest.fixture
def fitted(window):
    window.session.add_dataset("trials", simulated_trials(), [model("correct ~ clause * phrase")])
    settle(window)
    yield window
    QApplication.clipboard().clear()


@pytest.fixture
def save_as(monkeypatch, tmp_path):
    def answer(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))
        return tmp_path / name

    return answer


def pick(menu, *texts):
    for text in texts:
        action = next(action for action in menu.actions() if action.text().replace("&", "").startswith(text))
        assert action.isEnabled()
        if text == texts[-1]:
            action.trigger()
        else:
            menu = QApplication.activePopupWidget() or menu
            menu = next(child for child in menu.findChildren(type(menu)) if child.menuAction() is action)


def export(window, qtbot, path, *texts):
    pick(window.commands(ExportCommands).menu, *texts)
    qtbot.waitUntil(lambda: path.name in window.status.currentMessage(), timeout=20_000)


def test_a_table_is_copied_by_button_key_and_menu(fitted):
    clipboard, shown = QApplication.clipboard(), read_table(fitted, "Coefficients")["Intercept"]
    click(find_button(fitted.results, "Copy Coefficients"))
    assert f">{shown['SE']}</td>" in clipboard.mimeData().html() and "<i>SE</i>" in clipboard.mimeData().html()
    assert clipboard.text().splitlines()[1].split("\t") == [text.replace("−", "-") for text in shown.values()]
    QTest.keyClick(fitted.results.page.tables["Tests of terms"], Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert "Tests of terms" in clipboard.mimeData().html()
    click(find_button(fitted.results, "Other ways to copy Coefficients"))
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[1]).center())
    assert r"\toprule" in clipboard.text() and not clipboard.mimeData().hasHtml()


def test_a_figure_is_copied_sharp_and_on_white(fitted):
    click(find_button(fitted.plot_docks[0], "Copy the figure"))
    settle(fitted)
    image = QApplication.clipboard().image()
    assert image.width() == round(125 / 25.4 * 300) and image.pixelColor(0, 0).name() == "#ffffff"


def test_notes_reach_the_report_which_the_worker_writes(fitted, qtbot, save_as, monkeypatch):
    threads, as_word = [], word.as_word
    monkeypatch.setattr(word, "as_word", lambda *given: threads.append(threading.current_thread()) or as_word(*given))
    click(find_button(fitted.results, "Notes"))
    QTest.keyClicks(fitted.results.notes, "Preregistered <b>")
    path = save_as("report.docx")
    assert find_button(fitted.toolbar, "Export").isEnabled()
    export(fitted, qtbot, path, "This analysis", "Word")
    document = docx.Document(path)
    assert "Notes. Preregistered <b>" in [paragraph.text for paragraph in document.paragraphs]
    assert len(document.inline_shapes) == len(fitted.results.page.result.plots)
    assert len(threads) == 1 and threads != [threading.main_thread()]
    fitted.session.history.undo()
    assert fitted.results.notes.toPlainText() == fitted.session.entry.notes == ""


def test_notes_stay_with_their_analysis(fitted):
    first = fitted.session.entry.id
    click(find_button(fitted.results, "Notes"))
    QTest.keyClicks(fitted.results.notes, "mine")
    fitted.session.select(fitted.session.selection[0])
    assert fitted.session.project.entries[first].notes == "mine" and not fitted.results.notes.isVisible()


def test_the_project_report_marks_what_is_out_of_date_or_not_run(fitted, qtbot, save_as):
    top = fitted.results.page.mapTo(fitted, QPoint())
    fitted.session.change_analysis(model("correct ~ clause + (1 | subject)"))
    settle(fitted)
    assert fitted.results.banner.isVisible() and fitted.results.page.mapTo(fitted, QPoint()) == top
    click(find_button(fitted.results, "Copy Coefficients"))
    assert "Coefficients (out of date)" in QApplication.clipboard().mimeData().html()
    fitted.session.add_analysis(ModelAnalysis())
    path = save_as("all.json")
    export(fitted, qtbot, path, "The whole project", "JSON")
    old, empty = json.loads(path.read_text(encoding="utf-8"))["analyses"]
    assert old["out_of_date"] and "has not been run" in empty["blocks"][0]["text"]


def test_a_quick_refresh_does_not_flash_the_banner(fitted):
    fitted.session.change_analysis(model("correct ~ clause + phrase"))
    assert fitted.session.status(fitted.session.entry) == "running"
    assert not fitted.results.banner.isVisible() and "out of date" not in fitted.plot_docks[0].windowTitle()


def test_a_failed_export_says_why_and_keeps_the_old_file(fitted, qtbot, save_as, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path = save_as("report.pdf")
    path.write_text("old")
    monkeypatch.setattr("os.fsync", full)
    pick(fitted.commands(ExportCommands).menu, "This analysis", "PDF")
    qtbot.waitUntil(lambda: fitted.findChild(QMessageBox) is not None, timeout=20_000)
    assert "No space left" in fitted.findChild(QMessageBox).text()
    assert path.read_text() == "old" and not list(path.parent.glob(".*part*"))


def edit_figure(window, **texts):
    click(find_button(window.plot_docks[0], "Edit the figure"))
    dialog = next(each for each in window.findChildren(FigureDialog) if each.isVisible())
    lines = {line.accessibleName(): line for line in dialog.findChildren(QLineEdit)}
    for name, text in texts.items():
        lines[name.replace("_", " ")].selectAll()
        QTest.keyClicks(lines[name.replace("_", " ")], text)
    return dialog


def test_a_figure_is_edited_and_saved_at_its_physical_size(fitted, save_as):
    dialog = edit_figure(fitted, Vertical_axis_from="5")
    click(find_button(dialog, "OK"))
    assert "the lower one first" in dialog.problem.text()
    click(find_button(dialog, "Cancel"))
    assert fitted.session.entry.figures == ()

    dialog = edit_figure(fitted, Title="<b>A & B</b>", Vertical_axis_from="0", Vertical_axis_to="2")
    dialog.wide.setValue(85)
    choose(dialog.resolution, "600 dpi")
    click(find_button(dialog, "OK"))
    paths = []
    for name in ("figure.svg", "figure.png"):
        paths.append(save_as(name))
        click(find_button(fitted.plot_docks[0], "Save the figure"))
        settle(fitted)
    svg, image = ElementTree.parse(paths[0]).getroot(), QImage(str(paths[1]))
    assert svg.get("width") == "85mm" and {"<b>A & B</b>", "2.0"} <= {text.strip() for text in svg.itertext()}
    assert image.width() == round(85 / 25.4 * 600) and round(image.dotsPerMeterX() * 0.0254) == 600


def test_edits_to_a_figure_are_shown_saved_reported_and_undone(fitted, qtbot, save_as, tmp_path):
    session, view = fitted.session, fitted.plot_docks[0].view
    dialog = edit_figure(fitted, Title="Accuracy by clause", Vertical_axis_label="Accuracy", Vertical_axis_to="1")
    dialog.wide.setValue(300)
    click(find_button(dialog, "OK"))
    assert (view.plot.y.label, view.plot.y.end, session.status(session.entry)) == ("Accuracy", 1, "fresh")

    save_project(session.project, {}, tmp_path / "kept.logitlab", Progress())
    assert load_project(tmp_path / "kept.logitlab", Progress())[0].entries == session.project.entries
    path = save_as("report.docx")
    export(fitted, qtbot, path, "This analysis", "Word")
    document = docx.Document(path)
    assert any(paragraph.text.startswith("Figure 1\nAccuracy by clause") for paragraph in document.paragraphs)
    assert document.inline_shapes[0].width.mm == pytest.approx(TEXT_WIDTH_MM)

    click(find_button(dialog := edit_figure(fitted), "Reset"))
    click(find_button(dialog, "OK"))
    assert view.plot == fitted.plot_docks[0].plot
    session.history.undo()
    assert view.plot.heading == "Accuracy by clause"


def test_a_typed_label_survives_a_refit_but_not_a_change_of_event(fitted):
    click(find_button(edit_figure(fitted, Vertical_axis_label="Accuracy"), "OK"))
    labels = []
    for options in (model("correct ~ clause + phrase"), fitted.session.entry.analysis.with_value("model.event", "no")):
        fitted.session.change_analysis(options)
        settle(fitted)
        labels.append(fitted.plot_docks[0].view.plot.y.label)
    assert labels[0] == "Accuracy" and '"no"' in labels[1]


def test_edits_follow_renamed_columns(fitted):
    click(find_button(edit_figure(fitted, Horizontal_axis_label="Type of clause", Vertical_axis_to="0,9"), "OK"))
    session = fitted.session
    for old, new in ("correct", "yes"), ("yes", "right?"), ("clause", "rc"), ("phrase", "np"):
        session.commit("rename", with_column_renamed(session.project, session.selection[0], old, new))
        settle(fitted)
    plot = fitted.plot_docks[0].view.plot
    assert (plot.x.label, plot.y.end, plot.legend) == ("Type of clause", 0.9, "np")
    assert plot.y.label == 'Probability of right? = "yes"'


def test_a_plot_that_is_asked_for_is_shown(fitted):
    fitted.session.change_analysis(fitted.session.entry.analysis.with_value("extras.concordance", True))
    settle(fitted)
    assert fitted.plot_docks[0].plot.title == "Probability" and "ROC" in fitted.plot_docks[1].plot.title


def test_the_r_script_is_shown_and_saved_with_its_data(fitted, save_as):
    path = save_as("model.R")
    click(find_button(fitted.results, "Show as R"))
    settle(fitted)
    dialog = fitted.findChild(ScriptDialog)
    assert "fit_with(correct ~ clause * phrase)" in dialog.view.toPlainText()
    click(find_button(dialog, "Save with the data…"))
    settle(fitted)
    assert 'read.csv("model-data.csv"' in path.read_text(encoding="utf-8")
    assert len(path.with_name("model-data.csv").read_text(encoding="utf-8").splitlines()) == 321


def test_the_write_up_is_copied_with_its_italics(qtbot):
    from engine.results.report import Section
    from tests.gui.output.gallery import awkward_result

    dialog = WriteUpDialog(None, Section(awkward_result(), account=("Dropped the fillers.",)))
    dialog.show()
    click(find_button(dialog, "Copy all"))
    assert (
        QApplication.clipboard().text().startswith("Dropped the fillers. We counted. The analysis was run in LogitLab")
    )
    assert "<i>t</i>(27) = 2.10, <i>p</i> = .045" in QApplication.clipboard().mimeData().html()
    QApplication.clipboard().clear()
    dialog.close()


@pytest.mark.parametrize("plot", plots(), ids=lambda plot: plot.title)
def test_every_mark_is_drawn_with_its_text_inside_the_dock(qtbot, plot):
    from gui.output.lettering import Measure

    view = PlotView()
    qtbot.addWidget(view)
    view.resize(350, 290)
    view.show()
    view.show_plot(plot)
    qtbot.waitUntil(lambda: view.figure is not None)
    assert len(view.figure.panels) == len(plot.panels) and not view.grab().isNull()
    assert all(marks.box.width() > 60 and marks.box.height() > 50 for marks in view.figure.panels)
    for text in view.figure.overlay.texts:
        width = max(map(Measure(text.font).width, text.lines))
        assert text.angle or -1 <= text.x - text.anchor[0] * width <= view.canvas.width() - width + 1, text.lines


def test_a_mark_can_be_hovered_over_and_clicked(qtbot):
    view, forest = PlotView(), plots()[2]
    qtbot.addWidget(view)
    view.show()
    view.show_plot(forest)
    qtbot.waitUntil(lambda: view.figure is not None)
    targets = view.figure.panels[0].targets[0]
    point = QPoint(round(targets.x[3]), round(targets.y[3]))
    assert view.hover_text(point) == forest.y.categories[3]
    with qtbot.waitSignal(view.row_clicked) as clicked:
        QTest.mouseClick(view.canvas.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert clicked.args == [13]
