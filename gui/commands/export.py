"""Getting results out: reports, notes and the write-up."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox, QToolButton

from engine.progress import Progress
from engine.project.report import project_report, section_of
from engine.results.report import Report, Section
from gui import theme
from gui.commands import Commands
from gui.errors import show_error
from gui.output.drawing import Recording, record
from gui.output.exporting import plots_to_record, write_recorded
from gui.output.saving import ask_for_path
from gui.output.write_up import WriteUpDialog

if TYPE_CHECKING:
    from gui.window import MainWindow

KINDS = {".docx": "Word", ".pdf": "PDF", ".html": "Web page", ".xlsx": "Excel", ".txt": "Text", ".json": "JSON"}


class ExportCommands(Commands):
    order = 20

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._recording: set[Path] = set()  # reports whose figures are being recorded
        self._jobs: list[object] = []
        self.menu = window.menus["File"].addMenu(theme.icon("mdi6.export-variant"), "&Export")
        self.one, self.whole = self.menu.addMenu("This &analysis to"), self.menu.addMenu("The whole &project to")
        for menu, whole in ((self.one, False), (self.whole, True)):
            for suffix, kind in KINDS.items():
                action = menu.addAction(f"{kind}…", partial(self.export, suffix, whole))
                if suffix == ".docx":
                    action.setShortcut("Ctrl+Shift+E" if whole else "Ctrl+E")
        self.menu.addSeparator()
        self.write_up = self.menu.addAction(
            theme.icon("mdi6.text-box-edit-outline"), "&Write it up…", self.show_write_up
        )
        self.notes = window.add_action(
            "File", "&Notes on this analysis", window.results.notes.toggle, "mdi6.note-outline"
        )
        window.results.add_button(self.notes, "Notes")
        window.results.add_button(self.write_up, "Write it up")

    def refresh(self) -> None:
        entry = self.session.entry
        keyed = self.session.result(entry) if entry and not entry.analysis.still_needed() else None
        self.menu.menuAction().setEnabled(bool(self.session.project.entries))
        self.one.menuAction().setEnabled(keyed is not None)
        self.whole.menuAction().setEnabled(bool(self.session.project.entries))  # or its shortcut would stay live
        self.notes.setEnabled(entry is not None)
        self.write_up.setEnabled(bool(keyed and (keyed.result.methods or keyed.result.write_up)))

    def may_close(self) -> bool:
        if not (self._recording or any(map(self.session.data_worker.has, self._jobs))):
            return True
        answer = QMessageBox.question(self.window, "LogitLab", "An export has not finished. Quit without it?")
        return answer == QMessageBox.StandardButton.Yes

    def section(self) -> Section:
        self.window.results.notes.flush()
        session, entry = self.session, self.session.entry
        assert entry
        return section_of(session.project, entry, session.attempted(entry.dataset_id), session.result(entry))

    def export(self, suffix: str, whole: bool) -> None:
        session = self.session
        if not (session.project.entries if whole else session.entry):
            return
        name = next(iter(session.project.datasets.values())).name if whole or not session.entry else session.entry.label
        if not (path := ask_for_path(self.window, "Export", name, {suffix: KINDS[suffix]} | KINDS)):
            return
        if whole:
            self.window.results.notes.flush()
            prepared = {key: session.attempted(key) for key in session.project.datasets}
            results = {key: session.result(entry) for key, entry in session.project.entries.items()}
            report = project_report(path.stem, session.project, prepared, results)
        else:
            report = Report((self.section(),))
        self._record_next(report, path, [])

    def _record_next(self, report: Report, path: Path, figures: list[Recording]) -> None:
        """One figure in each turn of the event loop, so that the window keeps moving."""
        if plots := plots_to_record(report, path)[len(figures) :]:
            QTimer.singleShot(0, self, partial(self._record_next, report, path, [*figures, record(plots[0])]))
            self._recording.add(path)
        else:
            self._recording.discard(path)
            self.write(path, partial(write_recorded, report, figures, path))

    def write(self, path: Path, work: Callable[[Progress], object], done: str = "") -> None:
        worker, key = self.session.data_worker, object()
        self._jobs = [*filter(worker.has, self._jobs), key]
        say, refuse = partial(self.window.status.say, done or f"Saved {path.name}"), partial(show_error, self.window)
        worker.submit(f"Writing {path.name}", work, lambda _: say(), refuse, key)

    def show_write_up(self) -> None:
        WriteUpDialog(self.window, self.section()).open()


class ExportButton(Commands):
    """On the toolbar, Export follows the analyses."""

    order = 55

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        action = next(action for action in window.menus["File"].actions() if action.text() == "&Export")
        window.toolbar.addSeparator()
        window.toolbar.addAction(action)
        button = window.toolbar.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
