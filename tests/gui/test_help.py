import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtTest import QTest

import engine
import resources
from engine.analyses import registry
from engine.project.examples import examples
from gui.commands.help import HelpCommands
from gui.help_window import HelpWindow
from tests.driving import click, click_item, find_button, menu_action, open_dialog, settle

FILLER = "Some words.\n\n" * 80


@pytest.fixture
def viewer(qtbot, tmp_path):
    folder = tmp_path / "manual"
    (folder / "images").mkdir(parents=True)
    picture = QImage(3000, 1500, QImage.Format.Format_RGB32)
    picture.fill(Qt.GlobalColor.red)
    picture.save(str(folder / "images" / "wide.png"))
    picture.save(str(tmp_path / "outside.png"))
    pages = {
        "README": "# Home\n\n[Zebras](zebra.md#far-down)\n\n[Apples](apple.md)\n\n[Away](../elsewhere.md)",
        "zebra": f"# Zebras\n\n{FILLER}## Far down\n\nOdds of stripes, and apples.\n\n{FILLER}",
        "apple": "# Apples\n\n![A picture](images/wide.png)\n\nA level called <b>x</b>.",
        "mango": "# Mangoes\n\nNothing links here.",
    }
    for name, text in pages.items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    viewer = HelpWindow(folder)
    qtbot.addWidget(viewer)
    viewer.open_page("README")
    return viewer


def listed(viewer):
    return [viewer.contents.item(row).text() for row in range(viewer.contents.count())]


def click_link(browser, text):
    cursor = browser.document().find(text)
    cursor.setPosition(cursor.selectionStart())
    point = browser.cursorRect(cursor).center() + QPoint(6, 0)
    QTest.mouseClick(browser.viewport(), Qt.MouseButton.LeftButton, pos=point)


def test_contents_follow_the_links_of_the_home_page(viewer):
    assert listed(viewer) == ["Home", "Zebras", "Apples", "Mangoes"]


def test_links_headings_back_and_forward(viewer):
    click_link(viewer.browser, "Zebras")
    bar = viewer.browser.verticalScrollBar()
    position = bar.value()
    assert viewer.page_name == "zebra" and 0.4 < position / bar.maximum() < 0.7
    click_item(viewer.contents, "Mangoes")
    click(find_button(viewer, "Back"))
    assert (viewer.page_name, bar.value()) == ("zebra", position)
    click(find_button(viewer, "Back"))
    assert viewer.page_name == "README" and not viewer.back.isEnabled()
    click(find_button(viewer, "Forward"))
    assert viewer.contents.currentItem().text() == "Zebras"


def test_search_ranks_pages_and_shows_the_match(viewer):
    QTest.keyClicks(viewer.query, "APPLES")
    assert listed(viewer)[0] == "Apples" and "Mangoes" not in listed(viewer)
    QTest.keyClicks(viewer.query, " odds")
    assert listed(viewer) == ["Zebras"] and viewer.browser.verticalScrollBar().value() > 0
    assert [each.cursor.selectedText() for each in viewer.browser.extraSelections()] == ["apples", "Odds"]
    QTest.keyClicks(viewer.query, " qq")
    assert not listed(viewer) and viewer.message.isVisible()


def test_images_fit_the_page_as_it_is_resized(viewer, qtbot):
    viewer.open_page("apple")
    browser = viewer.browser
    assert "<b>x</b>" in browser.toPlainText()

    def fits():
        document = browser.document()
        height = document.documentLayout().blockBoundingRect(document.findBlockByNumber(1)).height()
        return 0.8 < 2 * height / browser.width() < 1 and not browser.horizontalScrollBar().maximum()

    for width in (1000, 700):
        viewer.resize(width, 600)
        qtbot.waitUntil(fits)


def test_nothing_outside_the_manual_is_opened(viewer):
    click_link(viewer.browser, "Away")
    assert viewer.page_name == "README" and "elsewhere.md" in viewer.message.text()
    image = viewer.browser.loadResource(QTextDocument.ResourceType.ImageResource, QUrl("../outside.png"))
    assert image.width() == 1


def test_f1_opens_the_page_for_what_is_on_screen(window, qtbot):
    commands = window.commands(HelpCommands)

    def activate(widget):
        widget.activateWindow()
        qtbot.waitUntil(widget.isActiveWindow)

    activate(window)
    QTest.keyClick(window, Qt.Key.Key_F1)
    assert commands.viewer.isVisible() and commands.viewer.page_name == "README"
    commands.viewer.close()
    activate(window)
    table, analysis = registry()["model"].demonstration()
    window.session.add_dataset("trials", table)
    assert commands.page_on_screen() == "preparing-data"
    window.session.add_analysis(type(analysis)())
    assert commands.page_on_screen() == analysis.help_page != ""
    menu_action(window, "Tools", "Likelihood").trigger()
    settle(window)
    tools = next(child for child in window.children() if child.property("help_page") == "tools")
    activate(tools)
    QTest.keyClick(tools, Qt.Key.Key_F1)
    assert commands.viewer.page_name == "tools"


def test_the_manual_opens_from_a_dialog_and_can_be_used_beside_it(window, qtbot):
    window.session.add_dataset("trials", registry()["model"].demonstration()[0])
    settle(window)
    menu_action(window, "Data", "Compute").trigger()
    settle(window)
    dialog = open_dialog(window)
    dialog.activateWindow()
    qtbot.waitUntil(dialog.isActiveWindow)
    QTest.keyClick(dialog.windowHandle(), Qt.Key.Key_F1)
    viewer = window.commands(HelpCommands).viewer
    bar = viewer.browser.verticalScrollBar()
    position = bar.value()
    assert viewer.page_name == "preparing-data" and position > bar.maximum() / 2
    qtbot.waitUntil(viewer.isActiveWindow)
    QTest.keyClick(viewer.windowHandle(), Qt.Key.Key_PageUp)  # by the route that a modal dialog can block
    assert bar.value() < position
    viewer.close()
    dialog.reject()


def test_the_manual_is_the_docs_folder(window):
    menu_action(window, "Help", "Manual").trigger()
    assert set(window.commands(HelpCommands).viewer.pages) == {path.stem for path in resources.HELP.glob("*.md")}
    assert not window.windowIcon().pixmap(32).isNull()


def test_about_has_the_version_credits_and_licences(window):
    menu_action(window, "Help", "About").trigger()
    settle(window)
    about = window.commands(HelpCommands).about
    assert any(engine.__version__ in child.text() for child in about.children() if hasattr(child, "text"))
    assert all(example.credit in about.credits.toPlainText() for example in examples())
    licences = about.licences.toPlainText()
    for expected in ("scipy 1.", "lxml", "GNU LESSER GENERAL PUBLIC LICENSE", "PYTHON SOFTWARE FOUNDATION"):
        assert expected in licences
    assert "\npytest " not in licences
    about.close()
