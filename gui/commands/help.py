"""The Help menu."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QWidget

import resources
from gui import theme
from gui.commands import Commands
from gui.commands.files import remember_folder
from gui.errors import show_error
from gui.help_pages import HOME

if TYPE_CHECKING:
    from gui.help_about import AboutDialog
    from gui.help_window import HelpWindow
    from gui.window import MainWindow

TAB_PAGES = {"Data": "preparing-data", "Table editor": "tables"}
TUTORIALS = {
    "tutorial-experiment": "An experiment",
    "tutorial-table": "A 2 × 2 table",
    "tutorial-epidemiology": "Crude and adjusted odds ratios",
}


class HelpCommands(Commands):
    order = 90

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        window.add_action("Help", "&Manual", partial(self.show_page, HOME), "mdi6.book-open-outline")
        self._f1 = window.add_action("Help", "&Help on this screen", self.explain, "mdi6.help-circle-outline", "F1")
        self._f1.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._lend_f1)
        window.add_action("Help", "&Search the manual", self.search, "mdi6.magnify")
        window.menus["Help"].addSeparator()
        tutorials = window.menus["Help"].addMenu(theme.icon("mdi6.school-outline"), "&Tutorials")
        for page, title in TUTORIALS.items():
            window.start_page.add_tutorial(tutorials.addAction(title, partial(self.show_page, page)))
        window.add_action(
            "Help", "Save the tutorials' &files…", self.save_practice_files, "mdi6.folder-download-outline"
        )
        window.menus["Help"].addSeparator()
        window.add_action("Help", "&About LogitLab", lambda: self.about.open())

    @cached_property
    def viewer(self) -> "HelpWindow":
        from gui.help_window import HelpWindow

        viewer = HelpWindow(resources.HELP)
        self.window.destroyed.connect(viewer.deleteLater)
        return viewer

    @cached_property
    def about(self) -> "AboutDialog":
        from gui.help_about import AboutDialog

        return AboutDialog(self.session.data_worker, self.window)

    def _lend_f1(self, left: QWidget | None, entered: QWidget | None) -> None:
        """A modal dialog blocks the main window's shortcuts, unless it has their actions too."""
        dialog = entered.window() if entered else None
        if isinstance(dialog, QDialog) and dialog.isModal() and self.window.isVisible():
            dialog.addAction(self._f1)

    def page_on_screen(self) -> str:
        """Another window names its page, and perhaps a heading after a #, in the property "help_page"."""
        if (active := QApplication.activeWindow()) and (page := active.property("help_page")):
            return str(page)
        if self.window.start_page.isVisible():
            return HOME
        tab, entry = self.window.tabs.tabText(self.window.tabs.currentIndex()), self.session.entry
        return TAB_PAGES.get(tab) or (entry.analysis.help_page.removesuffix(".md") if entry else HOME)

    def show_page(self, page: str) -> None:
        self.viewer.open_page(page)

    def save_practice_files(self) -> None:
        from engine.project.practice import write_practice_files

        def done(folder: Path) -> None:
            remember_folder(folder)
            self.window.status.say(f"Saved the tutorials' files in {folder}")

        if parent := QFileDialog.getExistingDirectory(self.window, "Save the tutorials' files in", str(Path.home())):
            work = partial(write_practice_files, Path(parent))
            self.session.data_worker.submit("Saving the tutorials' files", work, done, partial(show_error, self.window))

    def explain(self) -> None:
        self.show_page(self.page_on_screen())

    def search(self) -> None:
        self.viewer.open_page(self.viewer.page_name)
        self.viewer.query.setFocus()
