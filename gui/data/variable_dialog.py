"""The variable editor: names, kinds, levels and missing codes."""

from functools import partial

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QVBoxLayout,
)

from engine.data.columns import Kind, kind_of
from engine.data.dataset import Dataset, Prepared
from engine.data.profile import Profile, level_counts, profile, with_case_merged
from engine.data.summary import MOST_LISTED_LEVELS
from engine.data.variables import Settings
from engine.errors import InputError
from engine.project.snapshot import Project
from engine.project.variables import check_name, raw_values, with_variable
from gui import theme
from gui.data.histogram import MOST_LABELLED_BARS, Histogram
from gui.data.level_table import LevelRow, LevelTable
from gui.data.missing_codes import CodesLine
from gui.data.sheet import Sheet
from gui.forms.fields import KIND_ICONS, ComboBox
from gui.forms.names import NameList
from gui.widgets import button, label, ok_and_cancel

KINDS: dict[Kind, str] = {
    "nominal": "Nominal: categories or ids",
    "ordinal": "Ordinal: ordered categories",
    "numeric": "Numeric",
}
MOST_WITHOUT_SEARCH = 20


class VariableDialog(QDialog):
    """Changes to any number of variables are made together, as one edit, by OK."""

    def __init__(self, sheet: Sheet, dataset: Dataset, prepared: Prepared, name: str) -> None:
        super().__init__(sheet.window())
        self._sheet, self._dataset, self._prepared = sheet, dataset, prepared
        self._names = [*dataset.names, *prepared.made]
        self._drafts: dict[str, Settings] = {}
        self._counts: dict[str, dict[str, int] | None] = {}
        self.setWindowTitle("Variables")
        self.setProperty("help_page", "preparing-data#variables")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.variables = NameList()
        self.variables.setAccessibleName("Variables")
        self.search = QLineEdit(placeholderText="Search")
        self.search.setAccessibleName("Search the variables")
        self.search.textChanged.connect(self._filter)
        icons = {kind: theme.icon(icon) for kind, icon in KIND_ICONS.items()}
        for one in self._names:
            kind = prepared.summaries[one].kind if one in prepared.summaries else self._kind(one)
            self.variables.add(one).setIcon(icons[kind])
        self.name, self.kind = QLineEdit(), ComboBox()
        self.codes = CodesLine()
        self.levels, self.histogram = LevelTable(in_full=True), Histogram()
        self.description, self.warning = label(look="muted"), label(look="warning")
        self.warning.setMargin(6)
        self.hint = label("To give these values labels, change the kind to Nominal or Ordinal.", "muted")
        self.merge = button("Merge levels that are spelled almost alike", self._merge_variants)
        self._lay_out()
        self.name.textEdited.connect(lambda text: self._change(name=text.strip() or " "))
        self.kind.chosen.connect(lambda kind: self._change(kind=kind))
        self.codes.textEdited.connect(lambda: self._change(missing=self.codes.codes()))
        self.levels.edited.connect(self._on_levels)
        self.variables.setCurrentRow(self._names.index(name) if name in self._names else 0)
        self.variables.currentRowChanged.connect(self._on_chosen)
        self._on_chosen()
        self.name.setFocus()
        self.name.end(False)
        self.name.cursorBackward(True, len(self.name.text()))  # selects it, with its beginning in view
        self.resize(780, 560)

    def _lay_out(self) -> None:
        form = QFormLayout()
        for title, widget in (("Name", self.name), ("Kind", self.kind), ("Missing codes", self.codes)):
            widget.setAccessibleName(title)
            form.addRow(title, widget)
        side = QVBoxLayout()
        side.addLayout(form)
        side.addWidget(self.description)
        side.addWidget(self.warning)
        side.addWidget(self.merge)
        side.addWidget(self.levels, 300)
        side.addWidget(self.histogram, 100)
        side.addWidget(self.hint)
        side.addStretch(1)
        names = QVBoxLayout()
        for part in self.search, self.variables:
            part.setFixedWidth(230)
            names.addWidget(part)
        self.buttons = ok_and_cancel(self.accept, self.reject)
        layout = QGridLayout(self)
        layout.addLayout(names, 0, 0)
        layout.addLayout(side, 0, 1)
        layout.addWidget(self.buttons, 1, 0, 1, 2)
        layout.setSpacing(8)
        self.search.setVisible(len(self._names) > MOST_WITHOUT_SEARCH)

    def _filter(self, text: str) -> None:
        for row in range(self.variables.count()):
            item = self.variables.item(row)
            item.setHidden(text.strip().casefold() not in item.text().casefold())
        found = (row for row in range(self.variables.count()) if not self.variables.isRowHidden(row))
        if self.variables.currentItem().isHidden():
            self.variables.setCurrentRow(next(found, self.variables.currentRow()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.search.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.variables.setFocus()  # the search is over, not the dialog
        else:
            super().keyPressEvent(event)

    @property
    def _current(self) -> str:
        return self._names[self.variables.currentRow()]

    def _settings(self, name: str) -> Settings:
        return self._drafts.get(name) or self._dataset.settings(name)

    def _values(self, name: str) -> pd.Series:
        return raw_values(self._dataset, self._prepared, name)

    def _kind(self, name: str) -> Kind:
        return self._settings(name).kind_for(self._values(name))

    def _on_chosen(self) -> None:
        self.name.setText(self._settings(self._current).shown_name)
        self.name.setCursorPosition(0)
        self.description.clear()
        self.histogram.hide()
        self.warning.hide()
        self._describe()

    def _change(self, **changes: object) -> None:
        self._drafts[self._current] = self._settings(self._current).but(**changes)
        self._describe()

    def _on_levels(self, rows: list[LevelRow]) -> None:
        """What is set for values that this file does not have is kept, for the next file."""
        settings, order = self._settings(self._current), tuple(row.level for row in rows)
        counts = self._counts[self._current] or {}
        labels = [pair for pair in settings.labels if pair[0] not in counts]
        restored = [row.level for row in rows if not row.missing]
        codes = [code for code in settings.missing if not settings.but(missing=(code,)).missing_among(restored).any()]
        self._change(
            order=settings.order if list(order) == settings.in_order(counts) else order,
            labels=(*labels, *((row.level, row.label) for row in rows if row.label != row.level)),
            missing=tuple(dict.fromkeys([*codes, *(row.level for row in rows if row.missing)])),
        )

    def _merge_variants(self) -> None:
        self._change(labels=with_case_merged(self._settings(self._current), self._counts[self._current] or {}).labels)

    def _describe(self) -> None:
        name = self._current
        values, settings = self._values(name), self._settings(name)
        self._display()
        self._sheet.session.data_worker.submit(
            "Describing a variable",
            lambda progress: (level_counts(values), profile(values, settings)),
            partial(self._on_described, name),
            self._sheet.say,
            self,
        )

    def _on_described(self, name: str, outcome: tuple[dict[str, int] | None, Profile]) -> None:
        self._counts[name], described = outcome
        unlisted = self._counts[name] is None and self._kind(name) != "numeric"
        self.description.setText(
            described.description + (f" Over {MOST_LISTED_LEVELS:,} values cannot be listed." if unlisted else "")
        )
        self._warn(described.warning)
        self.histogram.display(described)
        self._display()

    def _warn(self, text: str) -> None:
        self.warning.setText(text)
        self.warning.setVisible(bool(text))

    def _display(self) -> None:
        name = self._current
        settings, kind, counts = self._settings(name), self._kind(name), self._counts.get(name) or {}
        self.kind.fill(KINDS, kind)
        self.variables.currentItem().setIcon(theme.icon(KIND_ICONS[kind]))
        self.variables.currentItem().setText(settings.shown_name)
        self.codes.show_codes(settings.missing)
        levels, labels = settings.in_order(counts), dict(settings.labels)
        missing = settings.missing_among(levels).tolist()
        self.levels.display(
            [LevelRow(one, labels.get(one, one), gone, counts[one]) for one, gone in zip(levels, missing, strict=True)]
        )
        is_plain_number = kind == kind_of(self._values(name)) == "numeric" and not labels
        self.levels.setVisible(bool(counts) and not is_plain_number)
        self.hint.setVisible(is_plain_number and 0 < len(counts) <= MOST_LABELLED_BARS)
        self.merge.setVisible(dict(with_case_merged(settings, counts).labels) != labels)

    def accept(self) -> None:
        dataset = self._dataset
        changed = {name: draft for name, draft in self._drafts.items() if draft != dataset.settings(name)}
        new_names = [draft.shown_name for draft in changed.values()]
        for name, draft in changed.items():
            try:
                check_name(dataset, name, draft.shown_name)
                if new_names.count(draft.shown_name) > 1:
                    raise InputError(f'Two columns cannot both be called "{draft.shown_name}".')
            except InputError as error:
                self.variables.setCurrentRow(self._names.index(name))
                self._sheet.session.data_worker.cancel(self)  # its description would replace the warning
                self._warn(str(error))
                self.name.setFocus()
                return
        values = {name: self._values(name) for name in changed}

        def change(project: Project) -> Project:
            for name, draft in changed.items():
                project = with_variable(project, dataset.id, name, draft, values[name])
            return project

        if changed:
            self._sheet.queue.edit_project("change of variables", change)
        super().accept()

    def done(self, result: int) -> None:
        self._sheet.session.data_worker.cancel(self)
        super().done(result)
