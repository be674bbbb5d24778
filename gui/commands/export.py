"""Getting results out: reports, the write-up, and copies of tables and figures."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QPoint, QSettings, Qt, QTimer
from PySide6.QtWidgets import QMenu, QMessageBox, QToolButton

from engine.progress import Progress
from engine.project.report import project_report, section_of
from engine.results.blocks import Plot, Table
from engine.results.figure_edits import FigureEdits, edited, edits_of
from engine.results.report import Report, Section, marked
from gui import theme
from gui.commands import Commands
from gui.errors import show_error
from gui.output.clipboard import Clipping, clipping_of, figure_clipping, put
from gui.output.drawing import Recording, record
from gui.output.exporting import FIGURE_FORMATS, plots_to_record, write_figure, write_recorded
from gui.output.figure_dialog import FigureDialog
from gui.output.saving import ask_for_path
from gui.output.write_up import WriteUpDialog

if TYPE_CHECKING:
    from gui.window import MainWindow

KINDS = {".docx": "Word", ".pdf": "PDF", ".html": "Web page", ".xlsx": "Excel", ".txt": "Text", ".json": "JSON"}
CELLS_AT_ONCE = 2000  # a larger table is made ready for the clipboard by the worker
MESSAGE_TIME = 5000  # milliseconds


class ExportCommands(Commands):
    order = 20

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._recording = 0  # reports whose figures are being recorded
        self._jobs: list[object] = []
        self.menu = window.menus["File"].addMenu(theme.icon("mdi6.export-variant"), "&Export")
        self.one, self.whole = self.menu.addMenu("This &analysis to"), self.menu.addMenu("The whole &project to")
        for menu, whole in ((self.one, False), (self.whole, True)):
            for suffix, kind in KINDS.items():
                action = menu.addAction(
                    f"&{kind}…".replace("&Web page", "Web pa&ge"), partial(self.export, suffix, whole)
                )
                if suffix == ".docx":
                    action.setShortcut("Ctrl+Shift+E" if whole else "Ctrl+E")
        self.menu.addSeparator()
        self.figure = self.menu.addAction("&Figure…", self._save_first_figure)
        self.write_up = self.menu.addAction(
            theme.icon("mdi6.text-box-edit-outline"), "&Write it up…", self.show_write_up
        )
        self.notes = window.add_action(
            "File", "&Notes on this analysis", window.results.notes.begin, "mdi6.note-outline"
        )
        window.results.add_button(self.notes, "Notes")
        window.results.add_button(self.write_up, "Write it up")
        window.results.copy_requested.connect(self.copy)
        window.results.menu_requested.connect(self.show_menu)
        for dock in window.plot_docks:
            dock.copy_requested.connect(self.copy)
            dock.edit_requested.connect(self.edit_figure)
            dock.save_requested.connect(self.save_figure)
            dock.menu_requested.connect(self.show_menu)

    def refresh(self) -> None:
        entry = self.session.entry
        keyed = self.session.result(entry) if entry and not entry.analysis.still_needed() else None
        self.menu.menuAction().setEnabled(bool(self.session.project.entries))
        self.one.menuAction().setEnabled(keyed is not None)
        self.whole.menuAction().setEnabled(bool(self.session.project.entries))
        self.notes.setEnabled(entry is not None)
        self.figure.setEnabled(bool(keyed and keyed.result.plots))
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

    # Reports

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
        self._recording += 1
        self._record_next(report, path, [])

    def _record_next(self, report: Report, path: Path, figures: list[Recording]) -> None:
        """One figure in each turn of the event loop, so that the window keeps moving."""
        plots = plots_to_record(report, path)
        self._recording -= 1
        if len(figures) == len(plots):
            self.write(path, partial(write_recorded, report, figures, path))
            return
        figures.append(record(plots[len(figures)]))
        self._recording += 1
        QTimer.singleShot(0, self, partial(self._record_next, report, path, figures))

    def write(self, path: Path, work: Callable[[Progress], object], done: str = "") -> None:
        worker, key = self.session.data_worker, object()
        self._jobs = [*filter(worker.has, self._jobs), key]
        message = done or f"Saved {path.name}"
        worker.submit(f"Writing {path.name}", work, lambda _: self._say(message), partial(show_error, self.window), key)

    def _say(self, text: str) -> None:
        self.window.status.showMessage(text, MESSAGE_TIME)

    def show_write_up(self) -> None:
        WriteUpDialog(self.window, self.section()).open()

    # Single tables and figures

    def show_menu(self, block: Table | Plot, point: QPoint) -> None:
        menu = QMenu(self.window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if isinstance(block, Table):
            menu.addAction("&Copy for Word or Excel", partial(self.copy, block))
            for language in ("LaTeX", "Markdown"):
                menu.addAction(f"Copy as &{language}", partial(self.copy, block, language))
        else:
            menu.addAction("&Edit the figure…", partial(self.edit_figure, block))
            menu.addAction("&Copy the figure", partial(self.copy, block))
            menu.addAction("&Save the figure…", partial(self.save_figure, block))
        menu.popup(point)

    def copy(self, block: Table | Plot, language: str = "") -> None:
        if isinstance(block, Plot):
            figure = self._recorded(block)
            self._copy_later("figure", lambda progress: figure_clipping(figure))
            return
        table = replace(block, title=marked(block.title, self.section().outdated))
        if len(table.rows) * len(table.headings) <= CELLS_AT_ONCE:
            self._put("table", clipping_of(table, language))
        else:
            self._copy_later("table", lambda progress: clipping_of(table, language))

    def _copy_later(self, what: str, work: Callable[[Progress], Clipping]) -> None:
        refused = partial(show_error, self.window)
        self.session.data_worker.submit(f"Copying the {what}", work, partial(self._put, what), refused, "clipboard")

    def _put(self, what: str, clipping: Clipping) -> None:
        self.session.data_worker.cancel("clipboard")  # an earlier copy must not arrive after this one
        put(clipping)
        self._say(f"Copied the {what}")

    def _save_first_figure(self) -> None:
        if plot := self.window.plot_docks[0].plot:
            self.save_figure(plot)

    def _recorded(self, plot: Plot) -> Recording:
        assert self.session.entry
        plot = edited(plot, self.session.entry.figures)
        return record(plot, marked(plot.heading, self.section().outdated).strip())

    def save_figure(self, plot: Plot) -> None:
        figure, last = self._recorded(plot), QSettings().value("figure format")
        kinds = {suffix: suffix[1:].upper() for suffix in sorted(FIGURE_FORMATS, key=lambda suffix: suffix != last)}
        if path := ask_for_path(self.window, "Save the figure", plot.title, kinds):
            QSettings().setValue("figure format", path.suffix.lower())
            self.write(path, partial(write_figure, figure, path))

    def edit_figure(self, plot: Plot) -> None:
        assert self.session.entry
        dialog = FigureDialog(self.window, plot, edits_of(plot, self.session.entry.figures))
        dialog.chosen.connect(partial(self._keep_edits, self.session.entry.id, plot))
        dialog.open()

    def _keep_edits(self, entry_id: str, plot: Plot, edits: FigureEdits) -> None:
        project = self.session.project
        if (entry := project.entries.get(entry_id)) and edits != edits_of(plot, entry.figures):
            self.session.commit("change of figure", project.with_entry(entry.with_figure(edits)))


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
