"""Controls that only the steps' forms need."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QApplication, QComboBox, QFrame, QListWidgetItem, QVBoxLayout, QWidget

from engine.data.columns import level_name
from engine.data.dataset import Prepared
from engine.data.profile import landmarks
from engine.data.summary import MOST_LISTED_LEVELS
from engine.data.typed_numbers import typed_numbers
from engine.errors import InputError
from gui.data.level_table import LevelRow, LevelTable
from gui.forms.fields import Field, levels
from gui.forms.form import Form
from gui.forms.live_line import LiveLine
from gui.forms.names import TickList
from gui.widgets import button


def number_list(placeholder: str) -> LiveLine:
    def read(text: str) -> tuple[float, ...]:
        try:
            return typed_numbers(text)
        except InputError:
            return ()

    return LiveLine(placeholder, read, lambda numbers: ", ".join(map(level_name, numbers)))


class NumberText(Field):
    """A number kept as text. It is typed, or picked from values that span the column."""

    def __init__(self) -> None:
        super().__init__(QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert))
        self._listed: tuple[str, Prepared | None] = ("", None)
        self.widget.setCompleter(None)
        self.widget.editTextChanged.connect(lambda text: self.edited.emit(text.strip()))

    def display(self, value: str, spec: Any, data: Prepared) -> None:
        if (spec.column, data) != self._listed:
            self._listed = (spec.column, data)
            self.widget.clear()
            if spec.column in data.summaries and data.summaries[spec.column].kind == "numeric":
                self.widget.addItems(levels(spec.column, data) or landmarks(data.table[spec.column]))
        if value != self.widget.currentText().strip():
            self.widget.setEditText(value)


class Checks(Field):
    """Any number of some texts, in the order offered. A click on a line ticks it, and Shift ticks a range."""

    def __init__(self, options: Callable[[Any, Prepared], Sequence[str]], most_in_view: int = 8) -> None:
        super().__init__(TickList())
        self._options, self._most_in_view = options, most_in_view
        self._texts: list[str] = []
        self._value: set[str] = set()
        self._anchor = 0  # the row last toggled
        self.widget.setUniformItemSizes(True)
        self.widget.itemChanged.connect(self._toggle)

    def display(self, value: Sequence[str], spec: Any, data: Prepared) -> None:
        texts = list(dict.fromkeys([*self._options(spec, data)[:MOST_LISTED_LEVELS], *value]))
        stale, self._value = self._value ^ set(value), set(value)
        with QSignalBlocker(self.widget):
            if texts != self._texts:
                self._texts, self._anchor, stale = texts, 0, set(texts)
                self.widget.clear()
                for text in texts:
                    self.widget.add(text)
            for row, text in enumerate(texts):
                if text in stale:
                    state = Qt.CheckState.Checked if text in self._value else Qt.CheckState.Unchecked
                    self.widget.item(row).setCheckState(state)
        self.widget.setFixedHeight(self.widget.height_of(min(max(len(texts), 2), self._most_in_view)))

    def _toggle(self, item: QListWidgetItem) -> None:
        row = self.widget.row(item)
        is_range = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        first, last = sorted((self._anchor if is_range else row, row))
        self._anchor, span = row, set(self._texts[first : last + 1])
        ticked = self._value - span if item.text() in self._value else self._value | span
        self.edited.emit(tuple(text for text in self._texts if text in ticked))


class Repeated(Field):
    """One or more specs, each in a small form of its own."""

    def __init__(self, make: Callable[[], Form], blank: Any, noun: str) -> None:
        super().__init__(QWidget())
        self._make, self._noun = make, noun
        self._value: tuple[Any, ...] = ()
        self._rows: list[tuple[QFrame, QWidget]] = []
        self.forms: list[Form] = []
        self.widget.setAccessibleName(f"{noun.capitalize()}s")
        self._layout = QVBoxLayout(self.widget)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(button(f"Add a {noun}", lambda: self.edited.emit((*self._value, blank)), "link"))

    def display(self, value: tuple[Any, ...], spec: Any, data: Prepared) -> None:
        self._value = value
        while len(self.forms) < len(value):
            self._add_row(len(self.forms))
        for index, (frame, remove) in enumerate(self._rows):
            frame.setVisible(index < len(value))
            remove.setVisible(len(value) > 1)
        for form, one in zip(self.forms, value, strict=False):
            form.display(one, data)

    def _add_row(self, index: int) -> None:
        form, frame = self._make(), QFrame()
        form.edited.connect(partial(self._replace, index))
        remove = button(f"Remove this {self._noun}", partial(self._replace, index), "link")
        frame.setFrameShape(QFrame.Shape.StyledPanel)
        layout = QVBoxLayout(frame)
        layout.setContentsMargins(0, 0, 4, 2)
        layout.setSpacing(0)
        layout.addWidget(form)
        layout.addWidget(remove, alignment=Qt.AlignmentFlag.AlignRight)
        self._layout.insertWidget(index, frame)
        self.forms.append(form)
        self._rows.append((frame, remove))

    def _replace(self, index: int, *new: Any) -> None:
        self.edited.emit((*self._value[:index], *new, *self._value[index + 1 :]))


class Recoding(Field):
    """Pairs of an old level and a new one, which is empty for missing."""

    def __init__(self) -> None:
        super().__init__(LevelTable(in_full=False))
        self.widget.setAccessibleName("New levels")
        self.widget.setMinimumHeight(300)
        self.widget.edited.connect(self._on_rows)

    def display(self, value: tuple[tuple[str, str], ...], spec: Any, data: Prepared) -> None:
        changes = dict(value)
        found = dict.fromkeys([*levels(spec.column, data)[:MOST_LISTED_LEVELS], *changes])
        self.widget.display([LevelRow(one, changes.get(one) or one, changes.get(one) == "") for one in found])

    def _on_rows(self, rows: list[LevelRow]) -> None:
        pairs = ((row.level, "" if row.missing else row.label) for row in rows)
        self.edited.emit(tuple((old, new) for old, new in pairs if old != new))
