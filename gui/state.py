"""The open project, what is selected in it, and the results that belong to it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal
from weakref import WeakKeyDictionary

import pandas as pd
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.analyses import analysis_from_json
from engine.analyses.base import Analysis
from engine.data.dataset import Dataset, Prepared, attempt, inputs_of
from engine.data.edits import with_stored_columns
from engine.errors import InputError
from engine.project.snapshot import Entry, KeyedResult, Project, new_id
from engine.results.blocks import Notice, Remedy, Result
from gui.worker import Worker

RESULTS_KEPT = 8  # for each analysis, so that undo finds the earlier ones fresh
UNDO_LIMIT = 500

Status = Literal["incomplete", "running", "fresh", "stale", "not run"]
Selection = tuple[str, str]  # the ids of a data set and of an analysis; either may be empty
Inputs = tuple[Dataset, ...]  # a data set and those that it is joined to


class _Swap(QUndoCommand):
    def __init__(self, session: "Session", text: str, project: Project, selection: Selection) -> None:
        super().__init__(text)
        self._session = session
        self._before, self._after = (session.project, session.selection), (project, selection)

    def redo(self) -> None:
        self._session.step_to(*self._after)

    def undo(self) -> None:
        self._session.step_to(*self._before)


class Session(QObject):
    """Every edit goes through `commit`. Views listen to `changed` and redraw what differs."""

    changed = Signal()  # the project, the selection, a prepared table or a result
    tab_requested = Signal(str)  # by its title
    rows_requested = Signal(object)  # positions in the prepared table, to be shown in the grid

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = Project()
        self.selection: Selection = ("", "")
        self._restoring = self._stepping = False
        self.history = QUndoStack(self)
        self.history.setUndoLimit(UNDO_LIMIT)
        # Two threads, so that saving and editing never wait for a long fit.
        self.data_worker, self.fit_worker = Worker(self), Worker(self)
        self.fit_worker.changed.connect(self._notice_cancelled)
        self._prepared: dict[str, tuple[Inputs, Prepared]] = {}
        self._preparing: dict[str, Inputs] = {}
        self._results: dict[str, dict[str, Result]] = {}  # by entry and key, the latest last
        # Every view asks for every key at each change, so they are remembered for as long as their table lives.
        self._keys: WeakKeyDictionary[Prepared, dict[str, tuple[Analysis, str]]] = WeakKeyDictionary()
        self._running: dict[str, str] = {}  # entry -> key
        self._declined: dict[str, str] = {}  # entry -> the key whose run was cancelled
        self._wanted: set[str] = set()  # entries to run as soon as their table is ready

    @property
    def dataset(self) -> Dataset | None:
        return self.project.datasets.get(self.selection[0])

    @property
    def entry(self) -> Entry | None:
        return self.project.entries.get(self.selection[1])

    @property
    def busy(self) -> bool:
        return self.data_worker.busy or self.fit_worker.busy

    def prepared(self, dataset_id: str = "", *, or_earlier: bool = False) -> Prepared | None:
        """Of the selected data set by default. While an edit is being applied there is only the earlier one.

        While a step fails there is none; `or_earlier` then gives one with its `error` and no rows.
        """
        dataset_id = dataset_id or self.selection[0]
        if or_earlier:
            return self._prepared[dataset_id][1] if dataset_id in self._prepared else None
        attempted = self.attempted(dataset_id)
        return None if attempted is None or attempted.error else attempted

    def attempted(self, dataset_id: str) -> Prepared | None:
        """What came of preparing the data set as it is now, even if a step failed."""
        inputs, prepared = self._prepared.get(dataset_id, (None, None))
        return prepared if inputs == self._inputs(dataset_id) else None

    def key(self, entry: Entry) -> str:
        attempted = self.attempted(entry.dataset_id)
        if attempted is None or attempted.error:
            return attempted.error if attempted else ""
        known = self._keys.setdefault(attempted, {})
        if entry.id not in known or known[entry.id][0] is not entry.analysis:
            known[entry.id] = entry.analysis, entry.analysis.key(attempted)
        return known[entry.id][1]

    def result(self, entry: Entry) -> KeyedResult | None:
        """The fresh result if there is one, and otherwise the latest."""
        results = self._results.get(entry.id, {})
        key = self.key(entry)
        key = key if key in results else next(reversed(results), "")
        return KeyedResult(key, results[key]) if key else None

    def status(self, entry: Entry) -> Status:
        results = self._results.get(entry.id, {})
        if entry.analysis.still_needed():
            return "incomplete"
        if self.key(entry) in results:
            return "fresh"
        if entry.id in self._running or entry.id in self._wanted:
            return "running"
        return "stale" if results else "not run"

    def was_refused(self, entry: Entry) -> bool:
        """Whether its fresh result says only why there is none."""
        keyed = self.result(entry) if self.status(entry) == "fresh" else None
        return keyed is not None and all(isinstance(block, Notice) for block in keyed.result.blocks)

    # Edits

    def commit(self, text: str, project: Project, selection: Selection | None = None) -> None:
        """`text` completes "Undo ..."."""
        if self._stepping:  # an editor lost the focus as the views changed; the stack must finish its step first
            QTimer.singleShot(0, self, partial(self._commit_on, self.project, text, project, selection))
        else:
            self.history.push(_Swap(self, text, project, selection or self.selection))

    def _commit_on(self, base: Project, text: str, project: Project, selection: Selection | None) -> None:
        if self.project is base:
            self.commit(text, project, selection)

    def step_to(self, project: Project, selection: Selection) -> None:
        """For the undo stack."""
        self._stepping = True
        try:
            self.restore(project, selection)
        finally:
            self._stepping = False

    def restore(self, project: Project, selection: Selection) -> None:
        self.project = project
        dataset_id = selection[0] if selection[0] in project.datasets else next(iter(project.datasets), "")
        self.selection = (dataset_id, selection[1] if selection[1] in project.entries else "")
        outer, self._restoring = self._restoring, True
        try:
            self._synchronise()
        finally:
            self._restoring = outer

    def load(self, project: Project, results: dict[str, KeyedResult]) -> None:
        """Start afresh from a saved or an empty project."""
        self.fit_worker.cancel_all()
        self.history.clear()
        self._wanted.clear()
        self._results = {entry_id: {keyed.key: keyed.result} for entry_id, keyed in results.items()}
        first = next(iter(project.entries.values()), None)
        self.restore(project, (first.dataset_id, first.id) if first else ("", ""))
        self.tab_requested.emit("Results" if first else "Data")

    def select(self, dataset_id: str, entry_id: str = "") -> None:
        self.restore(self.project, (dataset_id, entry_id))

    def add_dataset(
        self, name: str, table: pd.DataFrame, analyses: Sequence[Analysis] = (), source: dict[str, Any] | None = None
    ) -> None:
        """The analyses, if any, are run at once."""
        dataset = Dataset(new_id(), name, table, source=source or {})
        project = self.project.with_dataset(dataset)
        entries = [Entry(new_id(), dataset.id, analysis) for analysis in analyses]
        for entry in entries:
            project = project.with_entry(entry)
            self._wanted.add(entry.id)
        self.commit(f'add "{name}"', project, (dataset.id, entries[0].id if entries else ""))
        self.tab_requested.emit("Results" if entries else "Data")

    def add_columns(self, dataset_id: str, columns: pd.DataFrame, text: str) -> None:
        """Store numbers, one for each row of the prepared table in its order. A name that is taken gets a number."""
        prepared = self.prepared(dataset_id)
        if prepared is None:
            raise InputError("The values cannot be stored until the data have been prepared.")
        dataset = with_stored_columns(self.project.datasets[dataset_id], prepared, columns)
        self.commit(text, self.project.with_dataset(dataset))

    def add_analysis(self, analysis: Analysis, *, run: bool = False) -> None:
        entry = Entry(new_id(), self.selection[0], analysis)
        if run:
            self._wanted.add(entry.id)
        self.commit("new analysis", self.project.with_entry(entry), (entry.dataset_id, entry.id))
        self.tab_requested.emit("Results")

    def change_analysis(self, analysis: Analysis) -> None:
        # What a form says while it is being replaced is about the options that it showed before.
        if self.entry and analysis != self.entry.analysis and not self._restoring:
            self.commit("change of options", self.project.with_entry(replace(self.entry, analysis=analysis)))

    def apply_remedy(self, remedy: Remedy) -> None:
        if entry := self.entry:
            own = entry.analysis.to_json()
            if remedy.options.get("analysis", own["analysis"]) == own["analysis"]:
                self.change_analysis(analysis_from_json(own | remedy.options))
                self.run_current()
            else:
                self.add_analysis(analysis_from_json(remedy.options), run=True)

    def run_current(self) -> None:
        if self.entry:
            self._wanted.add(self.entry.id)
            self._synchronise()
            self.tab_requested.emit("Results")

    def cancel(self) -> None:
        self._wanted.clear()
        self.fit_worker.cancel_all()
        self.data_worker.cancel_all()
        self.changed.emit()

    def close(self) -> None:
        self.fit_worker.stop()
        self.data_worker.stop()

    # Keeping tables and results in step with the project

    def _inputs(self, dataset_id: str) -> Inputs:
        datasets = self.project.datasets
        return inputs_of(datasets[dataset_id], datasets) if dataset_id in datasets else ()

    def _synchronise(self) -> None:
        datasets, entries = self.project.datasets, self.project.entries
        self._prepared = {key: value for key, value in self._prepared.items() if key in datasets}
        self._preparing = {key: value for key, value in self._preparing.items() if self.data_worker.has(key)}
        for dataset in datasets.values():
            inputs = self._inputs(dataset.id)
            if not self.attempted(dataset.id) and self._preparing.get(dataset.id) != inputs:
                self._preparing[dataset.id] = inputs
                work, done = partial(attempt, dataset, datasets), partial(self._on_prepared, inputs)
                self.data_worker.submit("Preparing data", work, done, _raise, dataset.id)
        for entry_id, key in list(self._running.items()):
            if entry_id not in entries or self.key(entries[entry_id]) not in ("", key):
                del self._running[entry_id]
                self.fit_worker.cancel(entry_id)
        self._wanted &= set(entries)
        for entry in entries.values():
            self._run_if_due(entry)
        self.changed.emit()

    def _on_prepared(self, inputs: Inputs, prepared: Prepared) -> None:
        if self._inputs(inputs[0].id) == inputs:
            self._prepared[inputs[0].id] = (inputs, prepared)
        self._synchronise()

    def _run_if_due(self, entry: Entry) -> None:
        prepared, analysis = self.attempted(entry.dataset_id), entry.analysis
        if prepared is None:
            return
        key, wanted = self.key(entry), entry.id in self._wanted
        self._wanted.discard(entry.id)
        if analysis.still_needed() or key in self._results.get(entry.id, {}) or entry.id in self._running:
            return
        if prepared.error:
            self._keep(entry.id, key, _refusal(analysis, f"{prepared.error} Repair or switch off that step."))
        elif wanted or (analysis.is_quick(len(prepared.table)) and self._declined.get(entry.id) != key):
            store = partial(self._store, entry.id, key)
            self.fit_worker.submit(
                f"Running {entry.label}",
                partial(analysis.run, prepared.table),
                store,
                lambda error: store(_refusal(analysis, str(error))),
                entry.id,
            )
            self._running[entry.id] = key

    def _store(self, entry_id: str, key: str, result: Result) -> None:
        self._running.pop(entry_id, None)
        self._keep(entry_id, key, result)
        self._synchronise()

    def _keep(self, entry_id: str, key: str, result: Result) -> None:
        kept = [*self._results.get(entry_id, {}).items(), (key, result)]
        self._results[entry_id] = dict(kept[-RESULTS_KEPT:])

    def _notice_cancelled(self) -> None:
        """A run that was cancelled, or that crashed, is not started again until it is asked for."""
        if ended := [entry_id for entry_id in self._running if not self.fit_worker.has(entry_id)]:
            self._declined.update((entry_id, self._running.pop(entry_id)) for entry_id in ended)
            self.changed.emit()


def _refusal(analysis: Analysis, reason: str) -> Result:
    return Result(analysis.title, "", (Notice(reason, "error"),))


def _raise(error: InputError) -> None:
    raise error
