"""Edits of data, worked out one after another off the GUI thread. Each becomes one step of the undo history."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
from PySide6.QtCore import QObject, Signal

from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.project.snapshot import Project
from gui.state import Session

STILL_BUSY = "The table was still being updated, so that edit was not made. Please try again."


@dataclass(frozen=True)
class _Edit:
    text: str  # completes "Undo ..."
    dataset_id: str
    change: Callable[[Project], Project]
    keeps_layout: bool  # every row and column of the raw table stays where it is


class EditQueue(QObject):
    refused = Signal(str)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._edits: deque[_Edit] = deque()
        self.aligned: pd.DataFrame | None = None  # the latest raw table whose rows are where the grid shows them
        session.data_worker.changed.connect(self._notice_cancelled)

    @property
    def busy(self) -> bool:
        return bool(self._edits)

    def edit_project(self, text: str, change: Callable[[Project], Project], *, keeps_layout: bool = True) -> None:
        self._edits.append(_Edit(text, self._session.selection[0], change, keeps_layout))
        if len(self._edits) == 1:
            self._start(self._session.project)

    def edit_table(self, text: str, change: Callable[[Dataset], Dataset], *, keeps_layout: bool) -> bool:
        """For an edit at positions that were read from the grid. It is refused if they may have moved since."""
        dataset = self._session.dataset
        if dataset is None or dataset.raw is not self.aligned or not all(edit.keeps_layout for edit in self._edits):
            self.refused.emit(STILL_BUSY)
            return False
        self.edit_project(
            text, lambda project: project.with_dataset(change(project.datasets[dataset.id])), keeps_layout=keeps_layout
        )
        return True

    def when_idle(self, then: Callable[[], object]) -> None:
        """Once the edits so far are in the project. Cancel drops this along with them."""
        if self.busy:
            worker = self._session.data_worker
            worker.submit("Editing data", lambda progress: None, lambda _: self.when_idle(then), lambda _: None)
        else:
            then()

    def _start(self, project: Project) -> None:
        change = self._edits[0].change
        self._session.data_worker.submit(
            "Editing data", lambda progress: change(project), partial(self._finish, project), self._refuse, self
        )

    def _finish(self, before: Project, after: Project) -> None:
        edit, present = self._edits[0], self._session.project
        if present.datasets.get(edit.dataset_id) is not before.datasets[edit.dataset_id]:
            self._edits.clear()
            self.refused.emit(STILL_BUSY)
        elif present is not before:  # something else was edited meanwhile, and must not be lost
            self._start(present)
        else:
            self._edits.popleft()
            if edit.keeps_layout and before.datasets[edit.dataset_id].raw is self.aligned:
                self.aligned = after.datasets[edit.dataset_id].raw
            if self._edits:
                self._start(after)
            if after is not before:
                self._session.commit(edit.text, after)

    def _refuse(self, error: InputError) -> None:
        self._edits.popleft()
        if self._edits:
            self._start(self._session.project)
        self.refused.emit(str(error))

    def _notice_cancelled(self) -> None:
        if self._edits and not self._session.data_worker.has(self):
            self._edits.clear()
            self.refused.emit("The edit was cancelled.")
