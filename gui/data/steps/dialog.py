"""A step's form beside a preview of what it would do."""

from functools import partial

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QTabWidget, QVBoxLayout

from engine.data.dataset import Dataset, Prepared, prepare
from engine.data.preview import Preview, preview, up_to
from engine.data.steps.base import Step
from engine.errors import InputError
from engine.project.variables import check_name, with_step
from gui.data.grid_view import PreviewGrid
from gui.data.sheet import Sheet
from gui.data.steps import form_kinds
from gui.data.steps.form import Surroundings
from gui.focus import focus_first
from gui.widgets import at_top, chain_tab_stops, label, ok_and_cancel, scrolling


class StepDialog(QDialog):
    """Edits the step at `position`, or a new one if that is the end of the list. Only a step that works is accepted."""

    def __init__(self, sheet: Sheet, dataset: Dataset, position: int, step: Step) -> None:
        super().__init__(sheet.window())
        session = sheet.session
        self._sheet, self._dataset, self._position, self._worker = sheet, dataset, position, session.data_worker
        self._datasets, self._own = session.project.datasets, step.makes()
        self._before: Prepared | None = None
        self._accepting = False
        others = {
            key: (other.name, prepared)
            for key, other in self._datasets.items()
            if key != dataset.id and (prepared := session.prepared(key, or_earlier=True))
        }
        self.form = form_kinds()[type(step)](Surroundings(dataset.taken_names() - set(self._own), others))
        self.step = step.but(**{key: name for key, name in self.form.suggestions(step).items() if not step.get(key)})
        self.form.edited.connect(self._on_edited)
        self.form.display(self.step, self.form.data)
        self.form.setEnabled(False)
        self.setWindowTitle(step.title)
        self.setProperty("help_page", f"preparing-data#{self.form.help_heading}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.message = label("Working…", "info")
        self.message.setMargin(8)
        self.message.setAccessibleName("What the step does")
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Preview")
        self._wanted_tab = self.form.first_tab
        self.tabs.tabBarClicked.connect(self._remember_tab)
        self.grids = {title: PreviewGrid(title) for title in ("Result", "Removed rows", "Summary")}
        for title, grid in self.grids.items():
            self.tabs.addTab(grid, title)
        buttons = ok_and_cancel(self._confirm, self.reject)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setEnabled(False)
        self._lay_out(buttons)
        self._show_tables(None)
        work = partial(prepare, up_to(dataset, position), self._datasets)
        self._worker.submit("Preparing a preview", work, self._on_ready, self._on_refused, self)

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        area, purpose = scrolling(at_top(self.form)), label(self.form.purpose, "muted")
        area.setFixedWidth(400)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        purpose.setContentsMargins(10, 0, 0, 0)
        side = QVBoxLayout()
        side.addWidget(self.message)
        side.addWidget(self.tabs, 1)
        layout = QGridLayout(self)
        layout.addWidget(purpose, 0, 0, 1, 2)
        layout.addWidget(area, 1, 0)
        layout.addLayout(side, 1, 1)
        layout.addWidget(buttons, 2, 0, 1, 2)
        self.resize(980, 570)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        chain_tab_stops(self.form)
        return super().focusNextPrevChild(forwards)

    def _on_ready(self, before: Prepared) -> None:
        self._before = before
        self.form.setEnabled(True)
        self._on_edited(self.step)
        focus_first(self.form)

    def _remember_tab(self, index: int) -> None:
        self._wanted_tab = list(self.grids)[index]

    def _on_edited(self, step: Step) -> None:
        if self._before is None:
            return
        self.step, self._accepting = step, False
        self.form.display(step, self._before)
        self._worker.cancel(self)
        try:
            for name in step.makes() if not step.still_needed() else ():
                check_name(self._dataset, name if name in self._own else "", name)
        except InputError as error:
            self._on_refused(error)
            return
        self.ok.setEnabled(not step.still_needed())
        if step.still_needed():
            self._say(step.still_needed(), "info")
            self._show_tables(None)
        else:
            work = partial(preview, self._dataset, self._datasets, self._position, step, self._before.table)
            self._worker.submit("Preparing a preview", work, self._on_previewed, self._on_refused, self)

    def _on_previewed(self, shown: Preview) -> None:
        self._say(shown.sentence, "info")
        self._show_tables(shown)
        if self._accepting:
            self.accept()

    def _on_refused(self, error: InputError) -> None:
        self._accepting = False
        self.ok.setEnabled(False)
        self._say(str(error), "error")
        self._show_tables(None)

    def _say(self, text: str, look: str) -> None:
        self.message.setText(text if len(text) < 700 else f"{text[:450]} … {text[-200:]}")
        self.message.setProperty("look", look)
        self.message.style().polish(self.message)

    def _show_tables(self, shown: Preview | None) -> None:
        """With no preview, the table that reaches the step."""
        empty = pd.DataFrame()
        tables = [self._before.table if self._before else empty, empty, empty]
        if shown:
            tables = [shown.table, shown.removed, empty if shown.evidence is None else shown.evidence]
        for index, (grid, table) in enumerate(zip(self.grids.values(), tables, strict=True)):
            grid.show_table(table)
            self.tabs.setTabVisible(index, not index or len(table) > 0)
        self.tabs.setTabText(0, "Result" if shown else "Before this step")
        if len(self.grids[self._wanted_tab].cells.table):
            self.tabs.setCurrentWidget(self.grids[self._wanted_tab])
        # A preview begins with the columns that matter; until there is one, those chosen so far are brought into view.
        if chosen := [name for name in (tables[0].columns[:1] if shown else self.step.columns()) if name in tables[0]]:
            self.grids["Result"].scroll_to_column(chosen[0])

    def _confirm(self) -> None:
        if self._worker.has(self):
            self._accepting = True
        else:
            self.accept()

    def accept(self) -> None:
        text = "change of a step" if self._position < len(self._dataset.recipe.steps) else "new step"
        change = partial(with_step, dataset_id=self._dataset.id, position=self._position, step=self.step)
        self._sheet.show_original(False)
        self._sheet.queue.edit_project(text, change)
        super().accept()

    def done(self, result: int) -> None:
        self._worker.cancel(self)
        super().done(result)
