"""What was understood of a file, its open questions, and the means to change both."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.data.readers import Source, attempt, name_of
from engine.data.readers.options import Choice, Question, Reading, ReadOptions
from engine.results.formats import counted
from gui.data.grid_view import PreviewGrid
from gui.data.import_settings import ImportSettings
from gui.status_bar import size_of
from gui.turns import in_turn
from gui.widgets import button, chain_tab_stops, clear, label, ok_and_cancel, scrolling
from gui.worker import Worker

MOST_NOTES = 20
NOTES_HEIGHT = 220


class ImportDialog(QDialog):
    chosen = Signal(object)  # the reading that the user accepted

    def __init__(self, parent: QWidget, worker: Worker, source: Source, reading: Reading, verb: str = "Open") -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{verb}: {name_of(source)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("help_page", "opening-data#the-preview")
        self._worker, self._source, self._options = worker, source, reading.options
        self._job = object()
        self._accept_when_read = False
        self._is_answering = True  # rather than changing a setting, which keeps the focus
        self.reading = reading

        self.settings = ImportSettings()
        self.settings.setFixedWidth(200)
        self.settings.changed.connect(self.change)
        self._notes = QWidget()
        self._note_list = QVBoxLayout(self._notes)
        self._note_list.setContentsMargins(0, 0, 0, 0)
        self._note_list.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._note_area = scrolling(self._notes)
        self._note_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.preview, self.lines = PreviewGrid("Preview", spells_kinds=True), _line_table()
        self.preview.setFrameShape(QFrame.Shape.StyledPanel)
        self.as_lines = QCheckBox("Show the file as it is written")
        self.as_lines.toggled.connect(self._show_preview)
        self.summary = label(look="muted", wrap=False)
        self._buttons = ok_and_cancel(self._confirm, self.reject)
        self.confirm = self._buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.confirm.setText(verb)
        self.confirm.setDefault(True)
        self.reset = self.add_button("Start over", lambda: self._read(ReadOptions()))
        self._lay_out()
        self._show(reading)

    def _lay_out(self) -> None:
        right, middle, bottom = QVBoxLayout(), QHBoxLayout(), QHBoxLayout()
        right.addWidget(self._note_area)
        right.addWidget(self.preview, 1)
        right.addWidget(self.lines, 1)
        right.addWidget(self.as_lines)
        middle.addWidget(self.settings)
        middle.addSpacing(8)
        middle.addLayout(right, 1)
        bottom.addWidget(self.summary, 1)
        bottom.addWidget(self._buttons)
        layout = QVBoxLayout(self)
        layout.addLayout(middle, 1)
        layout.addLayout(bottom)
        self.resize(940, 580)

    def add_button(self, text: str, slot: Callable[[], object]) -> QPushButton:
        added = self._buttons.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
        added.clicked.connect(lambda: slot())
        return added

    def focusNextPrevChild(self, forwards: bool) -> bool:
        chain_tab_stops(self)
        return super().focusNextPrevChild(forwards)

    def change(self, changes: dict[str, Any]) -> None:
        if "sheet" in changes:  # rows that were chosen belong to the other sheet
            changes = {"header_row": None, "rows_under_header": None} | changes
        self._read(self._options.but(**changes))

    def _read(self, options: ReadOptions) -> None:
        self._options, self._accept_when_read = options, False
        self.summary.setText("Reading…")
        self._is_answering = self._notes.isAncestorOf(self.focusWidget())
        self._notes.setEnabled(False)
        self._worker.submit(
            f"Reading {name_of(self._source)}",
            partial(attempt, self._source, options),
            self._show,
            lambda error: self._show(Reading(options, refusal=error)),
            self._job,
        )

    def _confirm(self) -> None:
        self.settings.apply_missing()
        if self._worker.has(self._job):
            self._accept_when_read = True
        elif not self.reading.refusal:
            self.chosen.emit(self.reading)
            self.accept()

    def done(self, result: int) -> None:
        self.settings.blockSignals(True)  # a field that loses the focus now must not start another reading
        self._worker.cancel(self._job)
        super().done(result)

    def _show(self, reading: Reading) -> None:
        new_doubts = set(reading.doubts) - set(self.reading.doubts)
        self.reading, refusal = reading, reading.refusal
        self.settings.show_reading(reading)
        clear(self._note_list)
        if refusal:
            choices = refusal.choices if isinstance(refusal, Question) else ()
            self._add_note(str(refusal), "warning" if choices else "error", choices)
        for note in sorted(reading.notes, key=lambda note: not note.doubtful)[:MOST_NOTES]:
            self._add_note(note.text, "warning" if note.doubtful else "", note.choices)
        if len(reading.notes) > MOST_NOTES:
            self._add_note(f"And {counted(len(reading.notes) - MOST_NOTES, 'more note')}.", "", ())
        self._notes.setEnabled(True)
        self._note_area.setVisible(self._note_list.count() > 0)
        self._note_area.setFixedHeight(min(self._note_list.heightForWidth(self.width() - 270), NOTES_HEIGHT) + 2)
        self.summary.setText("" if refusal else size_of(reading.table))
        self.confirm.setEnabled(not refusal)
        self.reset.setVisible(reading.options != ReadOptions())
        self.as_lines.setVisible(bool(reading.first_lines) and not refusal)
        self._show_preview()
        if self._is_answering:  # never on an answer, which a stray Enter would then give
            (self.lines if refusal else self.confirm).setFocus()
        if self._accept_when_read and not new_doubts:
            self._confirm()

    def _add_note(self, text: str, look: str, choices: tuple[Choice, ...]) -> None:
        frame = QFrame()
        frame.setProperty("look", look)
        layout, row = QVBoxLayout(frame), QHBoxLayout()
        layout.setContentsMargins(10, 8 * bool(look), 10, 8 * bool(look))
        layout.addWidget(label(text, "" if look else "muted"))
        for choice in choices:
            answer = button(choice.label, partial(self.change, choice.changes))
            answer.setAutoDefault(True)  # so that Enter presses it
            row.addWidget(answer)
        if choices:
            row.addStretch()
            layout.addLayout(row)
        self._note_list.addWidget(frame)
        frame.show()

    def _show_preview(self) -> None:
        as_lines = bool(self.reading.refusal) or self.as_lines.isChecked()
        self.preview.setVisible(not as_lines)
        self.lines.setVisible(as_lines)
        if as_lines:
            self.lines.setRowCount(len(self.reading.first_lines))
            for row, line in enumerate(self.reading.first_lines):
                self.lines.setItem(row, 0, QTableWidgetItem(line.replace("\t", " → ")))
        else:
            in_turn(self, self._fill_preview)  # with many columns, it takes as long as the rest of the dialog

    def _fill_preview(self) -> None:
        self.preview.show_table(self.reading.table)


def _line_table() -> QTableWidget:
    lines = QTableWidget(0, 1)
    lines.setAccessibleName("The file as it is written")
    lines.setHorizontalHeaderLabels([lines.accessibleName()])
    lines.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    lines.setTabKeyNavigation(False)
    lines.setWordWrap(False)
    lines.horizontalHeader().setStretchLastSection(True)
    lines.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    lines.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
    lines.verticalHeader().setDefaultSectionSize(lines.fontMetrics().height() + 7)
    return lines
