"""Single tables and figures: copying them, and editing and saving a figure."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtWidgets import QMenu

from engine.progress import Progress
from engine.results.blocks import Plot, Table
from engine.results.figure_edits import FigureEdits, edited, edits_of
from engine.results.report import marked
from gui.commands import Commands
from gui.commands.export import ExportCommands
from gui.errors import show_error
from gui.output.clipboard import Clipping, clipping_of, figure_clipping, put
from gui.output.drawing import Recording, record
from gui.output.exporting import FIGURE_FORMATS, write_figure
from gui.output.figure_dialog import FigureDialog
from gui.output.saving import ask_for_path

if TYPE_CHECKING:
    from gui.window import MainWindow

CELLS_AT_ONCE = 2000  # a larger table is made ready for the clipboard by the worker


class BlockCommands(Commands):
    order = 21

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._exports = window.findChildren(ExportCommands)[0]  # the window is still being built
        self.figure = self._exports.menu.addAction("&Figure…", self._save_first_figure)
        window.results.copy_requested.connect(self.copy)
        window.results.menu_requested.connect(self.show_menu)
        for dock in window.plot_docks:
            dock.copy_requested.connect(self.copy)
            dock.edit_requested.connect(self.edit_figure)
            dock.save_requested.connect(self.save_figure)
            dock.menu_requested.connect(self.show_menu)

    def refresh(self) -> None:
        self.figure.setEnabled(self.window.plot_docks[0].plot is not None)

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
        table = replace(block, title=marked(block.title, self._exports.section().outdated))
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
        self.window.status.say(f"Copied the {what}")

    def _save_first_figure(self) -> None:
        if plot := self.window.plot_docks[0].plot:
            self.save_figure(plot)

    def _recorded(self, plot: Plot) -> Recording:
        assert self.session.entry
        plot = edited(plot, self.session.entry.figures)
        return record(plot, marked(plot.heading, self._exports.section().outdated).strip())

    def save_figure(self, plot: Plot) -> None:
        figure, last = self._recorded(plot), QSettings().value("figure format")
        kinds = {suffix: suffix[1:].upper() for suffix in sorted(FIGURE_FORMATS, key=lambda suffix: suffix != last)}
        if path := ask_for_path(self.window, "Save the figure", plot.title, kinds):
            QSettings().setValue("figure format", path.suffix.lower())
            self._exports.write(path, partial(write_figure, figure, path))

    def edit_figure(self, plot: Plot) -> None:
        assert self.session.entry
        dialog = FigureDialog(self.window, plot, edits_of(plot, self.session.entry.figures))
        dialog.chosen.connect(partial(self._keep_edits, self.session.entry.id, plot))
        dialog.open()

    def _keep_edits(self, entry_id: str, plot: Plot, edits: FigureEdits) -> None:
        project = self.session.project
        if (entry := project.entries.get(entry_id)) and edits != edits_of(plot, entry.figures):
            self.session.commit("change of figure", project.with_entry(entry.with_figure(edits)))
