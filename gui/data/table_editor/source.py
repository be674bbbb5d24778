"""Which table the editor shows, and how its edits reach the project."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.analyses.base import Analysis
from engine.analyses.tables.crosstab import CrosstabAnalysis
from engine.analyses.tables.tabulation import Tabulation, tabulate
from engine.analyses.tables.typed import FOLLOW_UPS, axes_of, on_table, textbook_analysis
from engine.data.recipe import Recipe
from engine.data.typed_table import CountTable, unused_name
from engine.errors import InputError
from engine.project.snapshot import Entry
from engine.project.typed_tables import with_table
from gui.state import Session


class TableSource(QObject):
    """The table of the selected analysis, or else of the data set's first table analysis.

    It can be edited if it is the whole data set. Otherwise it is counted from the data's columns, off the GUI thread.
    """

    counted = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.entry: Entry | None = None
        self.table: CountTable | None = None
        self.editable = False
        self.problem = ""  # why there is no table
        self._shown: tuple[object, ...] = ()

    @property
    def analysis(self) -> CrosstabAnalysis:
        assert self.entry and isinstance(self.entry.analysis, CrosstabAnalysis)
        return self.entry.analysis

    @property
    def reported(self) -> Entry | None:
        """The analysis whose conclusion goes under the table: for a typed table, whichever is selected."""
        selected = self._session.entry
        has_result = selected and not selected.analysis.still_needed() and self._session.result(selected)
        return selected if self.editable and has_result else self.entry

    def update(self) -> None:
        session, dataset = self._session, self._session.dataset
        own = (entry for entry in session.project.entries.values() if entry.dataset_id == session.selection[0])
        tables = (entry for entry in (session.entry, *own) if entry and isinstance(entry.analysis, CrosstabAnalysis))
        self.entry = next(tables, None)
        if not (self.entry and dataset) or self.analysis.still_needed():
            self._shown, self.table, self.editable = (), None, False
            self.problem = self.analysis.still_needed() if self.entry else ""
            return
        names, counts, prepared = axes_of(self.analysis), self.analysis.counts, session.prepared()
        is_plain = dataset.recipe == Recipe()
        wanted = (dataset, names, counts, None if is_plain and self.editable else prepared)
        if wanted == self._shown:
            return
        self._shown, self.problem = wanted, ""
        # A typed table's own settings, such as an ordinal variable, are taken into the table at the next edit.
        settled = prepared.table if prepared and not (dataset.recipe.steps or dataset.source) else None
        frame = dataset.raw if is_plain else settled
        self.table = None if frame is None else CountTable.from_frame(frame, names, counts)
        self.editable = self.table is not None
        if not self.editable and prepared:
            session.data_worker.submit(
                "Counting",
                lambda progress: tabulate(prepared.table, names[0], names[1], names[2], counts),
                partial(self._on_counted, wanted),
                partial(self._on_counted, wanted),
                self,
            )

    def _on_counted(self, wanted: tuple[object, ...], outcome: Tabulation | InputError) -> None:
        if wanted == self._shown:
            self.table, self.problem = (None, str(outcome)) if isinstance(outcome, InputError) else (outcome.table, "")
            self.counted.emit()

    def commit(self, text: str, table: CountTable) -> None:
        session, dataset = self._session, self._session.dataset
        reported = self.reported
        assert self.table and reported and dataset
        if table.same_as(self.table):
            return
        project = with_table(session.project, dataset.id, self.table, table)
        session.commit(text, project, (dataset.id, reported.id))

    def add_blank(self) -> None:
        table = CountTable.blank()
        self._add(table, textbook_analysis(table))

    def add_copy(self) -> None:
        assert self.table
        self._add(self.table, on_table(self.analysis, self.table))

    def follow_up(self, name: str) -> None:
        """Counted columns are first copied into a table, since a log-linear model needs a row for each cell."""
        assert self.table
        source = on_table(self.analysis, self.table)
        analysis = FOLLOW_UPS[name](source, self.table)
        if self.editable:
            self._session.add_analysis(analysis, run=True)
        else:
            self._add(self.table, analysis, source)

    def _add(self, table: CountTable, *analyses: Analysis) -> None:
        taken = [dataset.name for dataset in self._session.project.datasets.values()]
        self._session.add_dataset(unused_name("Table", taken, 1), table.to_frame(), analyses)
