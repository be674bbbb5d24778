"""Editing a figure's titles, ranges and size before it is saved or copied."""

import math

from msgspec.structs import replace
from PySide6.QtCore import QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from engine.errors import InputError
from engine.results.blocks import Axis, Plot
from engine.results.report import marked
from gui.output.drawing import Recording, paper_size, record
from gui.output.pictures import INCH, as_image
from gui.output.scales import LARGEST, Scale
from gui.widgets import button, label

KINDS = {"PNG, 300 dpi": (".png", 300), "PNG, 600 dpi": (".png", 600), "SVG": (".svg", 300), "PDF": (".pdf", 300)}
PREVIEW = (520, 420)


def _edit(name: str, text: str = "", placeholder: str = "") -> QLineEdit:
    edit = QLineEdit(text, placeholderText=placeholder)
    edit.setAccessibleName(name)
    edit.setCursorPosition(0)
    return edit


def _spin(name: str, low: int, high: int, value: float, unit: str) -> QSpinBox:
    spin = QSpinBox(minimum=low, maximum=high, suffix=f" {unit}")
    spin.setValue(round(value))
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
        self.label = _edit(f"{name} label", scale.axis.label)
        self.ends = [_edit(f"{name} {end}", placeholder="automatic") for end in ("from", "to")]
        form.addRow(name, self.label)
        if not scale.axis.categories:
            form.addRow("from", _pair(self.ends[0], "to", self.ends[1]))

    def axis(self) -> Axis:
        axis, typed = replace(self._scale.axis, label=self.label.text()), [end.text().strip() for end in self.ends]
        if not any(typed):
            return axis
        usual = [10**end if axis.log else end for end in (self._scale.low, self._scale.high)]
        try:
            low, high = (
                float(text.replace("−", "-")) if text else end
                for text, end in zip(typed, axis.limits or usual, strict=True)
            )
        except ValueError:
            low = high = math.nan
        if not -LARGEST < low < high < LARGEST:
            raise InputError(f"{self._name}: type two numbers such as 0.5 and 1, the lower one first.")
        if axis.log and low <= 0:
            raise InputError(f"{self._name}: this axis is logarithmic, so it must start above 0.")
        return replace(axis, limits=(low, high))


class FigureDialog(QDialog):
    save_requested = Signal(object, str, int)  # the recording, an extension, dots per inch
    copy_requested = Signal(object, int)

    def __init__(self, parent: QWidget, plot: Plot, outdated: bool) -> None:
        super().__init__(parent)
        self._plot, self._outdated = plot, outdated
        self.setWindowTitle("Save figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        form = QFormLayout()
        self.heading, self.legend = _edit("Title", placeholder="none"), _edit("Legend title", plot.legend)
        self.heading.setMinimumWidth(230)
        form.addRow("Title", self.heading)
        self._axes = [
            _AxisFields(name, Scale.of(plot, key), form)
            for name, key in (("Horizontal axis", "x"), ("Vertical axis", "y"))
        ]
        if any(series.name for panel in plot.panels for series in panel.series):
            form.addRow("Legend title", self.legend)
        width, height = paper_size(plot)
        self.wide, self.high = _spin("Width", 50, 300, width, "mm"), _spin("Height", 40, 300, height, "mm")
        self.points = _spin("Text size", 6, 18, 9, "pt")
        self.kind = QComboBox()
        self.kind.setAccessibleName("Format")
        self.kind.addItems(list(KINDS))
        self.kind.setCurrentText(str(QSettings().value("figure format", "")))
        form.addRow("Size", _pair(self.wide, "by", self.high))
        form.addRow("", label("A journal's column is about 85 mm wide, and its page about 175 mm.", "muted"))
        form.addRow("Text size", self.points)
        form.addRow("Format", self.kind)
        self.problem = label(look="warning")
        self.problem.setMargin(6)
        form.addRow(self.problem)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.preview.setFixedSize(*PREVIEW)
        self._finishers = [button("Copy", self._copy), button("Save…", self._save, "primary")]
        self._finishers[1].setDefault(True)
        columns, buttons, layout = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        fields = QVBoxLayout()
        fields.addLayout(form)
        fields.addStretch(1)
        columns.addLayout(fields, 1)
        columns.addSpacing(8)
        columns.addWidget(self.preview)
        buttons.addStretch()
        for each in (button("Close", self.reject), *self._finishers):
            buttons.addWidget(each)
        layout.addLayout(columns)
        layout.addLayout(buttons)
        self._timer = QTimer(self, singleShot=True, interval=120)
        self._timer.timeout.connect(self._record)
        for edit in self.findChildren(QLineEdit):
            edit.textChanged.connect(self._timer.start)
        for spin in (self.wide, self.high, self.points):
            spin.textChanged.connect(self._timer.start)
        self._record()

    def _record(self) -> Recording | None:
        """The figure as the fields now describe it, shown in the preview."""
        try:
            x, y = (fields.axis() for fields in self._axes)
        except InputError as error:
            self._complain(str(error))
            return None
        self._complain("")
        plot, size = replace(self._plot, x=x, y=y, legend=self.legend.text()), (self.wide.value(), self.high.value())
        figure = record(plot, size, marked(self.heading.text(), self._outdated).strip(), self.points.value())
        ratio = self.devicePixelRatioF()
        picture = QPixmap.fromImage(as_image(figure, ratio * INCH * min(PREVIEW[0] / size[0], PREVIEW[1] / size[1])))
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)
        return figure

    def _complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))
        for each in self._finishers:
            each.setEnabled(not text)

    def _copy(self) -> None:
        if figure := self._record():
            self.copy_requested.emit(figure, KINDS[self.kind.currentText()][1])

    def _save(self) -> None:
        if figure := self._record():
            QSettings().setValue("figure format", self.kind.currentText())
            self.save_requested.emit(figure, *KINDS[self.kind.currentText()])
