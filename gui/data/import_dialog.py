"""What was understood of a file, its open questions, and the means to change both."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFrame, QHBoxLayout, QTableView, QVBoxLayout, QWidget

from engine.data.readers import Source, attempt, name_of
from engine.data.readers.options import Choice, Question, Reading, ReadOptions
from engine.results.formats import counted
from gui.data.import_preview import PREVIEW_ROWS, PreviewModel
from gui.data.import_settings import ImportSettings
from gui.widgets import button, clear, label, scrolling
from gui.worker import Worker

MOST_NOTES = 20
NOTES_HEIGHT = 220


class ImportDialog(QDialog):
    chosen = Signal(object)  # the reading that the user accepted

    def __init__(self, parent: QWidget, worker: Worker, source: Source, reading: Reading, verb: str = "Open") -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{verb}: {name_of(source)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._worker, self._source, self._options = worker, source, reading.options
        self._job = object()
        self._accept_when_read = False
        self.reading = reading

        self.settings = ImportSettings()
        self.settings.setFixedWidth(200)
        self.settings.changed.connect(self.change)
        self._notes = QWidget()
        self._note_list = QVBoxLayout(self._notes)
        self._note_list.setContentsMargins(0, 0, 0, 0)
        self._note_list.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._note_area = scrolling(self._notes)
        self._note_area.setAccessibleName("Notes about the file")
        self.preview = QTableView()
        self.preview.setAccessibleName("Preview")
        self.preview.setWordWrap(False)
        self.preview.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.preview.horizontalHeader().setResizeContentsPrecision(10)
        self.as_lines = QCheckBox("Show the file as it is written")
        self.as_lines.toggled.connect(self._show_preview)
        self.summary = label(look="muted", wrap=False)
        self.reset = button("Start over", lambda: self._read(ReadOptions()))
        self.confirm = button(verb, self._confirm, "primary")
        self.confirm.setDefault(True)

        right, middle, self.buttons = QVBoxLayout(), QHBoxLayout(), QHBoxLayout()
        right.addWidget(self._note_area)
        right.addWidget(self.preview, 1)
        right.addWidget(self.as_lines)
        middle.addWidget(self.settings)
        middle.addSpacing(8)
        middle.addLayout(right, 1)
        self.buttons.addWidget(self.summary, 1)
        for widget in (self.reset, button("Cancel", self.reject), self.confirm):
            self.buttons.addWidget(widget)
        layout = QVBoxLayout(self)
        layout.addLayout(middle, 1)
        layout.addLayout(self.buttons)
        self.resize(940, 580)
        self._show(reading)
        self.confirm.setFocus()

    def change(self, changes: dict[str, Any]) -> None:
        if "sheet" in changes:  # rows that were chosen belong to the other sheet
            changes = {"header_row": None, "rows_under_header": None} | changes
        self._read(self._options.but(**changes))

    def _read(self, options: ReadOptions) -> None:
        self._options, self._accept_when_read = options, False
        self.summary.setText("Reading…")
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
        rows, columns = reading.table.shape
        first = f"; the first {PREVIEW_ROWS} are shown" if rows > PREVIEW_ROWS else ""
        self.summary.setText("" if refusal else f"{counted(columns, 'column')}, {counted(rows, 'row')}{first}")
        self.confirm.setEnabled(not refusal)
        self.reset.setVisible(reading.options != ReadOptions())
        self.as_lines.setVisible(bool(reading.first_lines) and not refusal)
        self._show_preview()
        if self._accept_when_read and not new_doubts:
            self._confirm()

    def _add_note(self, text: str, look: str, choices: tuple[Choice, ...]) -> None:
        frame = QFrame()
        frame.setProperty("look", look)
        layout, row = QVBoxLayout(frame), QHBoxLayout()
        layout.setContentsMargins(10, 8 * bool(look), 10, 8 * bool(look))
        layout.addWidget(label(text, "" if look else "muted"))
        for choice in choices:
            row.addWidget(button(choice.label, partial(self.change, choice.changes)))
        if choices:
            row.addStretch()
            layout.addLayout(row)
        self._note_list.addWidget(frame)
        frame.show()

    def _show_preview(self) -> None:
        as_lines = bool(self.reading.refusal) or self.as_lines.isChecked()
        model = PreviewModel(self.reading, as_lines=as_lines)
        self.preview.setModel(model)
        self._model = model
        self.preview.horizontalHeader().setStretchLastSection(as_lines)
        for column in range(min(model.columnCount(), 30)):
            self.preview.resizeColumnToContents(column)
            if not as_lines:
                self.preview.setColumnWidth(column, min(self.preview.columnWidth(column) + 8, 220))
