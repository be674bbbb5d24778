"""Saving a model's fitted values and residuals as columns."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
from PySide6.QtCore import Qt, Slot

from engine.analyses.model.analysis import ModelAnalysis
from engine.data.dataset import Prepared
from engine.errors import InputError
from engine.models.saved_columns import saved_columns
from gui.commands import Commands
from gui.errors import show_error
from gui.forms.model.extras import SAVE_COLUMNS

if TYPE_CHECKING:
    from gui.window import MainWindow


class FittedValueCommands(Commands):
    order = 52

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.action = window.add_action("Analyse", SAVE_COLUMNS, self.save, icon="mdi6.table-column-plus-after")

    def refresh(self) -> None:
        entry, form = self.session.entry, self.window.options.form
        is_ready = entry and isinstance(entry.analysis, ModelAnalysis) and not entry.analysis.still_needed()
        self.action.setEnabled(bool(is_ready and self.session.prepared()))
        if form and (button := form.fields.get(SAVE_COLUMNS)):
            button.widget.setEnabled(self.action.isEnabled())
            button.pressed.connect(self.save, Qt.ConnectionType.UniqueConnection)

    @Slot()
    def save(self) -> None:
        """A result keeps only what its page shows, so the model is fitted again."""
        entry, prepared = self.session.entry, self.session.prepared()
        if entry and prepared and isinstance(entry.analysis, ModelAnalysis):
            self.session.fit_worker.submit(
                "Working out fitted values",
                partial(saved_columns, prepared.table, entry.analysis.model),
                partial(self._store, entry.dataset_id, prepared),
                self._refuse,
                (SAVE_COLUMNS, entry.id),
            )

    def _store(self, dataset_id: str, source: Prepared, columns: pd.DataFrame) -> None:
        try:
            if self.session.prepared(dataset_id) is not source:
                raise InputError("The data changed while the fitted values were worked out. Save them again.")
            self.session.add_columns(dataset_id, columns, "save fitted values")
        except InputError as error:
            self._refuse(error)
        else:
            self.session.tab_requested.emit("Data")

    def _refuse(self, error: InputError) -> None:
        show_error(self.window, error)
