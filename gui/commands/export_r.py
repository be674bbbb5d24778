"""Show as R: the selected analysis as a script, to copy or to save with its data."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPlainTextEdit, QVBoxLayout

from engine.analyses.r_code.script import Script, r_script
from gui import theme
from gui.commands import Commands
from gui.commands.export import ExportCommands
from gui.errors import show_error
from gui.output.clipboard import put
from gui.output.saving import ask_for_path
from gui.widgets import button, label

if TYPE_CHECKING:
    from gui.window import MainWindow


class ScriptDialog(QDialog):
    def __init__(self, window: "MainWindow", name: str, script: Script) -> None:
        super().__init__(window)
        self._exports, self._name, self._script = window.commands(ExportCommands), name, script
        self.setWindowTitle("Show as R")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("help_page", "reports#show-as-r")
        self.resize(860, 560)
        self.view = QPlainTextEdit(script.text(), readOnly=True)
        self.view.setAccessibleName("R script")
        self.view.setProperty("look", "code")
        self.view.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        footer, layout = QHBoxLayout(), QVBoxLayout(self)
        self.status = label("The data file holds the prepared rows, and only the columns that are used.", "muted")
        footer.addWidget(self.status, 1)
        footer.addWidget(button("Close", self.reject))
        footer.addWidget(button("Copy", self._copy))
        footer.addWidget(button("Save with the data…", self._save, "primary"))
        layout.addWidget(self.view)
        layout.addLayout(footer)

    def _copy(self) -> None:
        put({"text/plain": self._script.text()})
        self.status.setText("Copied. To run it, you also need the data file.")

    def _save(self) -> None:
        if path := ask_for_path(self, "Save the script and its data", self._name, {".R": "R script"}):
            self._exports.write(path, partial(self._script.save, path), f"Saved {path.name}, with its data beside it")
            self.accept()


class ScriptCommands(Commands):
    order = 22

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        menu = window.findChildren(ExportCommands)[0].menu  # the window is still being built
        self.action = menu.addAction(theme.icon("mdi6.language-r"), "Show as &R…", self.show)
        window.results.add_button(self.action, "Show as R")

    def refresh(self) -> None:
        entry = self.session.entry
        self.action.setEnabled(bool(entry and not entry.analysis.still_needed() and self.session.prepared()))

    def show(self) -> None:
        entry, prepared = self.session.entry, self.session.prepared()
        if entry and prepared:
            self.session.fit_worker.submit(  # a model is fitted again, to learn which estimator it needs
                "Writing the R script",
                partial(r_script, entry.analysis, prepared.table, account=prepared.account),
                lambda script: ScriptDialog(self.window, entry.label, script).open(),
                partial(show_error, self.window),
                "R script",
            )
