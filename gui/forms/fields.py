"""The controls that forms share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QListWidgetItem,
    QStyle,
    QStyleOptionComboBox,
    QWidget,
)

from engine.data.columns import Kind
from engine.data.dataset import Prepared
from engine.data.summary import ColumnSummary
from gui import theme
from gui.forms.names import TickList, shortened
from gui.widgets import literal

KIND_ICONS: dict[Kind, str] = {
    "nominal": "mdi6.shape-outline",
    "ordinal": "mdi6.signal-cellular-3",
    "numeric": "mdi6.ruler",
}

MOST_IN_VIEW = 8  # lists grow up to this many rows
COUNTS_TIP = "Choose a column here if each row stands for several observations"

Accepts = Callable[[ColumnSummary], bool]
Options = Mapping[Any, str]


def any_column(summary: ColumnSummary) -> bool:
    return True


def has_levels(summary: ColumnSummary) -> bool:
    return bool(summary.levels)


def is_numeric(summary: ColumnSummary) -> bool:
    return summary.kind == "numeric"


def is_count(summary: ColumnSummary) -> bool:
    return summary.is_count


def column_icon(name: str, data: Prepared) -> QIcon:
    return theme.icon(KIND_ICONS[data.summaries[name].kind] if name in data.summaries else "mdi6.alert-outline")


def levels(name: str, data: Prepared) -> tuple[str, ...]:
    return data.summaries[name].levels if name in data.summaries else ()


class Field(QObject):
    """Shows a value in `widget`, and emits a new one when the user edits it."""

    edited = Signal(object)

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self.widget: Any = widget

    def display(self, value: Any, spec: Any, data: Prepared) -> None:
        raise NotImplementedError


class ComboBox(QComboBox):
    """Holds any Python values, never widens its form, and leaves the wheel to the form's scroll bar."""

    chosen = Signal(object)

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self._options: list[tuple[Any, str]] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(self._emit)

    def fill(self, options: Options, current: Any) -> None:
        """A current value that is no longer on offer stays visible."""
        wanted = list(options.items()) + ([] if current in options else [(current, f"{current} (not available)")])
        if wanted != self._options:
            self._options = wanted
            self.clear()
            self.addItems([text for _, text in wanted])
        self.setCurrentIndex([value for value, _ in wanted].index(current))

    def _emit(self, index: int) -> None:
        self.chosen.emit(self._options[index][0])

    def paintEvent(self, event: QPaintEvent) -> None:
        """Text that is too long ends in an ellipsis, where Qt would cut it off."""
        option, style = QStyleOptionComboBox(), self.style()
        self.initStyleOption(option)
        field = style.subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        room = field.width() - (2 if option.currentIcon.isNull() else self.iconSize().width() + 6)
        option.currentText = shortened(option.currentText, self.fontMetrics(), room)
        with QPainter(self) as painter:
            style.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option, painter, self)
            style.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Choice(Field):
    """One of some values, each with its text. They may depend on the spec and the data."""

    def __init__(self, options: Options | Callable[[Any, Prepared], Options]) -> None:
        super().__init__(ComboBox())
        self._options = options
        self.widget.chosen.connect(self.edited)

    def display(self, value: Any, spec: Any, data: Prepared) -> None:
        self.widget.fill(self._options(spec, data) if callable(self._options) else self._options, value)


class ColumnChoice(Field):
    """One column, or "" for none."""

    def __init__(self, accepts: Accepts = any_column, none: str = "Choose…") -> None:
        super().__init__(ComboBox())
        self._accepts, self._none = accepts, none
        self.widget.chosen.connect(self.edited)

    def display(self, value: str, spec: Any, data: Prepared) -> None:
        names = [name for name, summary in data.summaries.items() if self._accepts(summary) or name == value]
        self.widget.fill({"": self._none} | {name: name for name in names}, value)
        for index, name in enumerate(names, 1):
            self.widget.setItemIcon(index, column_icon(name, data))


class CountsChoice(ColumnChoice):
    def __init__(self) -> None:
        super().__init__(is_count, "One for each row")


class LevelChoice(Field):
    """A level of the column at `column_path`. The value "" shows as the level at index `default`."""

    def __init__(self, column_path: str, default: int = 0) -> None:
        super().__init__(ComboBox())
        self._column_path, self._default = column_path, default
        self.widget.chosen.connect(self.edited)

    def display(self, value: str, spec: Any, data: Prepared) -> None:
        found = levels(spec.get(self._column_path), data) or ("",)
        self.widget.fill({level: level for level in found}, value or found[min(self._default, len(found) - 1)])


class ColumnChecks(Field):
    """Any number of columns, in the order ticked."""

    def __init__(self, accepts: Accepts = any_column) -> None:
        super().__init__(TickList())
        self._accepts = accepts
        self._value: tuple[str, ...] = ()
        self._names: list[str] = []
        self.widget.itemChanged.connect(self._toggle)

    def offered(self, spec: Any, data: Prepared) -> Iterable[str]:
        return (name for name, summary in data.summaries.items() if self._accepts(summary))

    def display(self, value: Iterable[str], spec: Any, data: Prepared) -> None:
        self._value = tuple(value)
        names = list(dict.fromkeys([*self.offered(spec, data), *value]))
        with QSignalBlocker(self.widget):
            if names != self._names:
                self._names = names
                self.widget.clear()
                for name in names:
                    self.widget.add(name)
            for item, name in zip(map(self.widget.item, range(len(names))), names, strict=True):
                item.setIcon(column_icon(name, data))
                item.setCheckState(Qt.CheckState.Checked if name in value else Qt.CheckState.Unchecked)
        self.widget.setFixedHeight(self.widget.height_of(min(max(len(names), 2), MOST_IN_VIEW)))

    def _toggle(self, item: QListWidgetItem) -> None:
        others = tuple(name for name in self._value if name != item.text())
        self.edited.emit((*others, item.text()) if item.checkState() == Qt.CheckState.Checked else others)


class Check(Field):
    def __init__(self, text: str) -> None:
        super().__init__(QCheckBox(literal(text)))
        self.widget.setAccessibleName(text)
        self.widget.toggled.connect(lambda on: self.edited.emit(on))

    def display(self, value: bool, spec: Any, data: Prepared) -> None:
        self.widget.setChecked(value)


class SpinBox(QDoubleSpinBox):
    """Shows only the decimals that matter."""

    def validate(self, text: str, position: int) -> Any:
        # Left alone, Qt would drop a decimal comma, and read 1,5 as 15.
        return super().validate(text.replace(",", "."), position)

    def textFromValue(self, value: float) -> str:
        return np.format_float_positional(value, precision=self.decimals(), trim="-")

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling through a form must not change the numbers that pass under the pointer."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Number(Field):
    """With no decimals, the value is an int."""

    def __init__(self, lowest: float, highest: float, decimals: int = 0, step: float = 1) -> None:
        super().__init__(SpinBox())
        self.widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.widget.setDecimals(decimals)
        self.widget.setRange(lowest, highest)
        self.widget.setSingleStep(step)
        self.widget.setKeyboardTracking(False)
        self.widget.valueChanged.connect(lambda value: self.edited.emit(value if decimals else round(value)))

    def display(self, value: float, spec: Any, data: Prepared) -> None:
        self.widget.setValue(value)


class Line(Field):
    def __init__(self, placeholder: str = "") -> None:
        super().__init__(QLineEdit(placeholderText=placeholder))
        self.widget.editingFinished.connect(lambda: self.edited.emit(self.widget.text()))

    def display(self, value: str, spec: Any, data: Prepared) -> None:
        if value != self.widget.text():
            self.widget.setText(value)
