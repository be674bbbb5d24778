"""Using the window as a person does, with real clicks and keys."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox, QDialog

from gui.self_test import settle as settle

KEYS = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return, "\x1b": Qt.Key.Key_Escape}


def click(widget):
    assert widget.isVisible() and widget.isEnabled()
    point = QPoint(7, widget.height() // 2) if isinstance(widget, QCheckBox) else widget.rect().center()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)


def find_button(parent, text):
    """The visible button or check box with this text or accessible name."""
    return next(
        button
        for button in parent.findChildren(QAbstractButton)
        if button.isVisible() and text in (button.text().replace("&", "").strip(), button.accessibleName())
    )


def menu_action(window, menu, text):
    return next(action for action in window.menus[menu].actions() if action.text().replace("&", "").startswith(text))


def click_item(view, text, double=False):
    model = view.model()
    index = next(model.index(row, 0) for row in range(model.rowCount()) if model.index(row, 0).data() == text)
    view.scrollTo(index)
    point = view.visualRect(index).topLeft() + QPoint(30, 8)
    QTest.mouseMove(view.viewport(), point)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
    if double:
        QTest.mouseDClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
        QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=point)


def choose(combo, text):
    """Open a drop-down list and pick an entry."""
    assert combo.isVisible() and combo.findText(text) >= 0, text
    combo.showPopup()
    combo.view().setCurrentIndex(combo.model().index(combo.findText(text), 0))
    QTest.keyClick(combo.view(), Qt.Key.Key_Return)


def press(window, parent, text):
    click(find_button(parent, text))
    settle(window)


def pick(window, menu, *texts):
    """Click through a menu and its submenus."""
    for text in texts:
        menu.popup(window.pos())
        action = next(action for action in menu.actions() if action.text().replace("&", "").startswith(text))
        if not action.menu():
            QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
        menu.hide()
        menu = action.menu()
    settle(window)


def open_dialog(window):
    return next((dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()), None)


def click_cell(view, row, column, double=False):
    point = view.visualRect(view.model().index(row, column)).center()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
    if double:
        QTest.mouseDClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)


def type_keys(window, text):
    for character in text:
        QTest.keyClick(window.focusWidget(), KEYS.get(character, character))
        QApplication.processEvents()
    settle(window)


def retype(window, box, text):
    click(box)
    QTest.keyClick(box, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)
    settle(window)


def read_table(window, title):
    """A result table as it is on the screen: {first cell: {heading: text}}."""
    model = window.results.page.tables[title].model()
    headings = [model.headerData(column, Qt.Orientation.Horizontal) for column in range(model.columnCount())]
    rows = ([model.index(row, column).data() for column in range(len(headings))] for row in range(model.rowCount()))
    return {row[0]: dict(zip(headings, row, strict=True)) for row in rows}
