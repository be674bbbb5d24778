"""The Data tab: the grid, with its notices above and the preparation steps below."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QSplitter, QToolButton, QVBoxLayout, QWidget

from engine.data.steps.base import Step
from engine.project.variables import raw_values, with_variants_merged
from engine.results.formats import counted, listed
from gui import theme
from gui.data.parts import Banner, tool_button
from gui.data.sheet import Sheet
from gui.data.sheet_edits import SheetEdits
from gui.data.steps.dialog import StepDialog
from gui.data.steps.step_list import StepList
from gui.data.variable_dialog import VariableDialog
from gui.state import Session
from gui.widgets import label


class DataPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._ignored: set[tuple[str, str]] = set()  # data set and column, whose case variants are meant
        self.grid, self.steps = Sheet(session), StepList(session)
        self.edits = SheetEdits(self.grid)
        self.step_menu = QMenu(self)
        self.failure = Banner("error", {"Edit step": self._edit_failed, "Switch off": self._switch_off_failed})
        self.variants = Banner("warning", {"Merge": self._merge_variants, "Keep apart": self._ignore_variants})
        self.notice: Banner = Banner("warning", {"Close": lambda: self.notice.say()})
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.grid)
        splitter.addWidget(self.steps)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([470, 130])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        bar = self._bar()
        self.panels = (bar, self.grid, self.steps.list)
        layout.addWidget(bar)
        for banner in (self.failure, self.variants, self.notice):
            layout.addWidget(banner)
        layout.addWidget(splitter, 1)
        self.setFocusProxy(self.grid)
        self.grid.said.connect(self.notice.say)
        self.grid.shown.connect(self._refresh)
        self.grid.shown.connect(self.matches.clear)
        self.grid.found.connect(lambda count: self.matches.setText(counted(count, "match", "matches")))
        self.grid.horizontalHeader().sectionDoubleClicked.connect(self._on_heading)
        self.steps.edit_requested.connect(self.edit_step)

    def _bar(self) -> QWidget:
        add = tool_button("Add a step", "mdi6.playlist-plus")
        add.setMenu(self.step_menu)
        add.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        variables = tool_button("Variables", "mdi6.tag-edit-outline")
        variables.clicked.connect(lambda: self.edit_variable())
        self._views = [tool_button("Prepared"), tool_button("Original")]
        for original, view in enumerate(self._views):
            view.setCheckable(True)
            view.setToolTip("The data before any step" if original else "The data as analyses see it")
            view.clicked.connect(lambda _, original=original: self.grid.show_original(bool(original)))
        self.search = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.search.setAccessibleName("Find")
        self.search.setFixedWidth(150)
        self.search.returnPressed.connect(self.find_next)
        self.search.addAction(theme.icon("mdi6.magnify"), QLineEdit.ActionPosition.LeadingPosition).triggered.connect(
            lambda: self.find_next()
        )
        for inner, name in zip(self.search.findChildren(QToolButton), ("Clear", "Find next"), strict=False):
            inner.setAccessibleName(name)
        self.matches = label(look="muted", wrap=False)
        self.search.textChanged.connect(self.matches.clear)
        holder = QWidget()
        bar = QHBoxLayout(holder)
        bar.setContentsMargins(4, 4, 6, 2)
        bar.setSpacing(4)
        for widget in (variables, add, *self._views):
            bar.addWidget(widget)
        bar.addStretch(1)
        bar.addWidget(self.matches)
        bar.addWidget(self.search)
        return holder

    def _refresh(self) -> None:
        prepared = self._session.prepared(or_earlier=True)
        error = prepared.error if prepared else ""
        for original, view in enumerate(self._views):
            view.setVisible(bool(prepared and not error and any(report.sentence for report in prepared.reports)))
            view.setChecked(self.grid.is_original == original)
        self.failure.say(
            error and f"{error} Until this is put right, no analysis runs and the original data are shown."
        )
        said = [f"{name} ({' and '.join(sets[0])})" for name, sets in self._case_variants().items()]
        self.variants.say(
            f"Some levels differ only in letter case, spacing or punctuation: {listed(said, 4)}." if said else ""
        )

    def _case_variants(self) -> dict[str, tuple[tuple[str, ...], ...]]:
        prepared, dataset_id = self._session.prepared(or_earlier=True), self._session.selection[0]
        summaries = prepared.summaries.items() if prepared else ()
        return {
            name: s.case_variants
            for name, s in summaries
            if s.case_variants and (dataset_id, name) not in self._ignored
        }

    def _ignore_variants(self) -> None:
        self._ignored |= {(self._session.selection[0], name) for name in self._case_variants()}
        self._refresh()

    def _merge_variants(self) -> None:
        dataset = self._session.dataset
        if dataset and (prepared := self._session.attempted(dataset.id)):
            columns = {name: raw_values(dataset, prepared, name) for name in self._case_variants()}
            change = partial(with_variants_merged, dataset_id=dataset.id, columns=columns)
            self.grid.queue.edit_project("merge levels", change)

    def _failed(self) -> int | None:
        prepared = self._session.attempted(self._session.selection[0])
        return next((index for index, report in enumerate(prepared.reports if prepared else ()) if report.error), None)

    def _edit_failed(self) -> None:
        failed = self._failed()
        if failed is None:
            self.edit_variable()
        else:
            self.edit_step(failed)

    def _switch_off_failed(self) -> None:
        if (failed := self._failed()) is not None:
            self.steps.switch(failed, on=False)

    def _on_heading(self, column: int) -> None:
        if column < len(self.grid.cells.names):
            self.edit_variable(self.grid.cells.names[column])
        else:
            self.edits.insert_column(right=True)

    def current_name(self) -> str:
        names, column = self.grid.cells.names, self.grid.currentIndex().column()
        return names[column] if 0 <= column < len(names) else ""

    def edit_variable(self, name: str = "") -> None:
        dataset, prepared = self._session.dataset, self._session.prepared(or_earlier=True)
        if dataset and prepared and len(dataset.raw.columns):
            VariableDialog(self.grid, dataset, prepared, name or self.current_name()).open()

    def add_step(self, kind: type[Step]) -> None:
        if dataset := self._session.dataset:
            self._session.tab_requested.emit("Data")
            StepDialog(self.grid, dataset, len(dataset.recipe.steps), kind()).open()

    def edit_step(self, position: int) -> None:
        if dataset := self._session.dataset:
            StepDialog(self.grid, dataset, position, dataset.recipe.steps[position]).open()

    def find_next(self, step: int = 1) -> None:
        if text := self.search.text().strip():
            self.grid.search(text, step)
        else:
            self.search.setFocus()
