"""Editing a figure's titles, ranges and size, with a preview."""

import math

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from engine.data.typed_numbers import typed_number
from engine.errors import InputError
from engine.results.blocks import LARGEST_MM, LARGEST_POINTS, SMALLEST_MM, SMALLEST_POINTS, Plot, Printing
from engine.results.figure_edits import AxisEdits, FigureEdits, edits_of
from gui.output.drawing import paper_size, record
from gui.output.pictures import INCH, as_image
from gui.output.scales import LARGEST, Scale
from gui.widgets import label, ok_and_cancel

PREVIEW = (520, 390)
HINT = "A journal's column is about 85 mm wide, and its page 175 mm.\nChanges also apply to copies, files and reports."


def _line(name: str, placeholder: str = "none") -> QLineEdit:
    line = QLineEdit(placeholderText=placeholder)
    line.setAccessibleName(name)
    return line


def _write(line: QLineEdit, text: str) -> None:
    line.setText(text)
    line.setCursorPosition(0)


def _spin(name: str, lowest: int, highest: int, unit: str) -> QSpinBox:
    spin = QSpinBox(minimum=lowest, maximum=highest, suffix=f" {unit}")
    spin.setAccessibleName(name)
    return spin


def _pair(first: QWidget, word: str, second: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.addWidget(first, 1)
    row.addWidget(label(word, wrap=False))
    row.addWidget(second, 1)
    return row


class _AxisFields:
    def __init__(self, name: str, scale: Scale, form: QFormLayout) -> None:
        self._name, self._scale = name, scale
        self._label = _line(f"{name} label")
        self._ends = [_line(f"{name} {end}", "automatic") for end in ("from", "to")]
        form.addRow(name, self._label)
        if not scale.axis.categories:
            form.addRow("Range", _pair(self._ends[0], "to", self._ends[1]))

    def display(self, edits: AxisEdits) -> None:
        _write(self._label, edits.label)
        for line, end in zip(self._ends, (edits.start, edits.end), strict=True):
            _write(line, "" if end is None else f"{end:.15g}")

    def read(self) -> AxisEdits:
        scale, (start, end) = self._scale, (_number(line.text()) for line in self._ends)
        low, high = (10**usual if scale.axis.log else usual for usual in (scale.low, scale.high))
        low, high = low if start is None else start, high if end is None else end
        if (start, end) != (None, None) and not -LARGEST < low < high < LARGEST:
            raise InputError(f"{self._name}: type two numbers such as 0.5 and 1, the lower one first.")
        if scale.axis.log and low <= 0:
            raise InputError(f"{self._name}: this axis is logarithmic, so it must start above 0.")
        return AxisEdits(self._label.text(), start, end)


def _number(text: str) -> float | None:
    try:
        return typed_number(text) if text.strip() else None
    except InputError:
        return math.nan


class FigureDialog(QDialog):
    chosen = Signal(object)  # the FigureEdits

    def __init__(self, parent: QWidget, plot: Plot, edits: FigureEdits) -> None:
        """`plot` is as the analysis made it."""
        super().__init__(parent)
        self._plot = plot
        self.setWindowTitle("Edit the figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("help_page", "reports#edit-copy-or-save-a-figure")
        self.problem = label(look="error")
        self.problem.setMargin(6)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.preview.setFixedSize(*PREVIEW)
        self.buttons = ok_and_cancel(self._finish, self.reject)
        reset = self.buttons.addButton(QDialogButtonBox.StandardButton.Reset)
        reset.clicked.connect(lambda: self._display(edits_of(plot)))
        fields, columns, layout = QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        fields.addLayout(self._form())
        fields.addWidget(self.problem)
        fields.addStretch(1)
        fields.addWidget(label(HINT, "muted"))
        columns.addLayout(fields, 1)
        columns.addSpacing(8)
        columns.addWidget(self.preview)
        layout.addLayout(columns)
        layout.addWidget(self.buttons)
        self._timer = QTimer(self, singleShot=True, interval=120)
        self._timer.timeout.connect(self._preview)
        self._display(edits)
        for line in self.findChildren(QLineEdit):
            line.textChanged.connect(self._timer.start)
        for spin in (self.wide, self.high, self.points):
            spin.textChanged.connect(self._timer.start)

    def _form(self) -> QFormLayout:
        form = QFormLayout()
        self.heading, self.legend = _line("Title"), _line("Legend title")
        self.heading.setMinimumWidth(290)
        form.addRow("Title", self.heading)
        self._x = _AxisFields("Horizontal axis", Scale.of(self._plot, "x"), form)
        self._y = _AxisFields("Vertical axis", Scale.of(self._plot, "y"), form)
        if any(series.name for panel in self._plot.panels for series in panel.series):
            form.addRow("Legend title", self.legend)
        self.wide, self.high = (_spin(name, SMALLEST_MM, LARGEST_MM, "mm") for name in ("Width", "Height"))
        self.points = _spin("Text size", SMALLEST_POINTS, LARGEST_POINTS, "pt")
        self.resolution = QComboBox()
        self.resolution.setAccessibleName("Resolution")
        self.resolution.setToolTip("Of copies and PNG files. SVG and PDF are sharp at any size.")
        for dpi in (300, 600):
            self.resolution.addItem(f"{dpi} dpi", dpi)
        form.addRow("Size", _pair(self.wide, "by", self.high))
        form.addRow("Text size", self.points)
        form.addRow("Resolution", self.resolution)
        return form

    def _display(self, edits: FigureEdits) -> None:
        _write(self.heading, edits.heading)
        _write(self.legend, edits.legend)
        self._x.display(edits.x)
        self._y.display(edits.y)
        width, height = paper_size(edits.applied_to(self._plot))
        self.wide.setValue(width)
        self.high.setValue(height)
        self.points.setValue(edits.printing.points)
        self.resolution.setCurrentIndex(self.resolution.findData(edits.printing.dpi))
        self._preview()

    def _read(self) -> FigureEdits:
        size = self.wide.value(), self.high.value()
        own_size = None if size == paper_size(self._plot) else size  # the usual size follows the figure's content
        return replace(
            edits_of(self._plot),
            x=self._x.read(),
            y=self._y.read(),
            legend=self.legend.text(),
            heading=self.heading.text().strip(),
            printing=Printing(own_size, self.points.value(), self.resolution.currentData()),
        )

    def _preview(self) -> None:
        self.problem.clear()
        try:
            plot = self._read().applied_to(self._plot)
        except InputError as error:
            self.problem.setText(str(error))
        else:
            figure, ratio = record(plot, plot.heading), self.devicePixelRatioF()
            dots_per_mm = ratio * min(PREVIEW[0] / figure.width_mm, PREVIEW[1] / figure.height_mm)
            picture = QPixmap.fromImage(as_image(figure, INCH * dots_per_mm))
            picture.setDevicePixelRatio(ratio)
            self.preview.setPixmap(picture)
        self.problem.setVisible(bool(self.problem.text()))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(not self.problem.text())

    def _finish(self) -> None:
        self._preview()
        if not self.problem.text():
            self.chosen.emit(self._read())
            self.accept()
