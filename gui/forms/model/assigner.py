"""Assigning variables as predictors and groups, by button, double-click, keyboard or dragging."""

import re
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListWidget, QListWidgetItem, QToolButton, QWidget

from engine.data.dataset import Prepared
from engine.data.summary import ColumnSummary
from engine.design.editing import predictors, with_random_term, with_term, without_column
from engine.design.terms import Formula, RandomTerm, Variable
from engine.models.spec import ModelSpec
from gui import theme
from gui.forms.fields import ColumnChoice, Field, column_icon
from gui.forms.model.slopes import still_maximal, supported_slopes
from gui.widgets import label, tooltip

MANY_LEVELS = 12  # a double-clicked factor with more levels than this is taken for a grouping factor
ID_NAME = re.compile(r"(subj(ect)?|participant|pp|item|speaker|id)[_. ]?(id|nr|no|num|number)?", re.IGNORECASE)
MOST_IN_VIEW = 8  # the lists grow up to this many rows


class VariableList(QListWidget):
    dropped = Signal(object)  # the list that the selection was dragged from
    entered = Signal()  # double-click, Enter or Delete

    def __init__(self, name: str, hint: str = "") -> None:
        super().__init__()
        self._hint = hint
        self.setAccessibleName(name)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListWidget.DragDropMode.DragDrop)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumSize(80, 40)
        self.doubleClicked.connect(self.entered)

    def fill(self, entries: list[tuple[str, str]], data: Prepared) -> None:
        """Each entry is a text and its column."""
        row, position = self.currentRow(), self.verticalScrollBar().value()
        self.clear()
        for text, column in entries:
            QListWidgetItem(column_icon(column, data), text, self).setToolTip(tooltip(text))
        if self.hasFocus():
            self.setCurrentRow(min(row, self.count() - 1))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)

    def selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectedIndexes())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(4, 0, -4, 0), flags, self._hint)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Delete):
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if isinstance(source := event.source(), VariableList) and source is not self:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.dropped.emit(source)


class OutcomeChoice(ColumnChoice):
    """Also takes a variable that is dragged onto it."""

    def __init__(self) -> None:
        super().__init__()
        self.widget.setAcceptDrops(True)
        self.widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QDropEvent) and isinstance(source := event.source(), VariableList)):
            return False
        names = [item.text() for item in source.selectedItems()]
        if len(names) == 1 and self.widget.findText(names[0]) > 0:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            if event.type() == QEvent.Type.Drop:
                self.edited.emit(names[0])
        return True


class Assigner(Field):
    """Edits a `ModelSpec`."""

    def __init__(self, groups: bool = True) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Variables")
        self._offers_groups = groups
        self._model = ModelSpec()
        self._data: Any = None
        self.search = QLineEdit(placeholderText="Search variables", clearButtonEnabled=True)
        self.search.setAccessibleName("Search variables")
        self.search.textChanged.connect(self._fill_available)
        self.available = VariableList("Available variables")
        self.predictors = VariableList("Predictors", "Drag or double-click variables")
        self.groups = VariableList("Grouping factors", "Such as participants and items")
        self.groups.setToolTip("What was measured repeatedly, such as participants and items")
        self.add_predictor, self.add_group = _arrow("Add as a predictor"), _arrow("Add as a grouping factor")
        grid = QGridLayout(self.widget)
        grid.setContentsMargins(0, 2, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(self.search, 0, 0)
        grid.addWidget(self.available, 1, 0, 3, 1)
        grid.addWidget(label("Predictors"), 0, 2, Qt.AlignmentFlag.AlignBottom)
        grid.addWidget(self.add_predictor, 1, 1)
        grid.addWidget(self.predictors, 1, 2)
        if groups:
            grid.addWidget(label("Grouping factors"), 2, 2)
            grid.addWidget(self.add_group, 3, 1)
            grid.addWidget(self.groups, 3, 2)
        self.add_predictor.clicked.connect(lambda: self._move(self.available, self.predictors))
        self.add_group.clicked.connect(lambda: self._move(self.available, self.groups))
        for box in (self.available, self.predictors, self.groups):
            box.dropped.connect(lambda source, target=box: self._move(source, target))
            box.entered.connect(
                lambda source=box: self._move(source, None if source is self.available else self.available)
            )

    def display(self, value: ModelSpec, spec: Any, data: Prepared) -> None:
        self._model, self._data = value, data
        self.predictors.fill([(variable.label, variable.column) for variable in predictors(value.formula)], data)
        self.groups.fill([(term.group_name, term.group[0]) for term in value.formula.random], data)
        self._fill_available()
        row = max(self.widget.fontMetrics().height(), 16) + 2
        rows = [min(max(box.count(), least), MOST_IN_VIEW) for box, least in ((self.predictors, 3), (self.groups, 2))]
        self.groups.setFixedHeight(rows[1] * row + 8)
        self.widget.setFixedHeight(sum(rows) * row + 70)

    def _fill_available(self) -> None:
        used, wanted = (
            {*self._model.formula.columns(), self._model.counts, self._model.weights},
            self.search.text().casefold(),
        )
        names = (name for name in self._data.summaries if name not in used and wanted in name.casefold())
        self.available.fill([(name, name) for name in names], self._data)

    def _move(self, source: VariableList, target: VariableList | None) -> None:
        """With no target, each variable goes where it most likely belongs."""
        formula, rows = self._model.formula, source.selected_rows()
        if source is self.groups:
            columns = [formula.random[row].group[0] for row in rows]
            for row in reversed(rows):
                formula = with_random_term(formula, row, None)
        else:
            names = [source.item(row).text() for row in range(source.count())]
            if source is self.predictors:
                names = [variable.column for variable in predictors(formula)]
            columns = [names[row] for row in rows]
        for column in columns:
            formula = formula if source is self.groups else without_column(formula, column)
            summary = self._data.summaries.get(column)
            if summary is None or target is self.available:
                continue
            if target is self.groups or (target is None and self._offers_groups and _is_id(column, summary)):
                formula = self._with_group(formula, column)
            else:
                grown = with_term(formula, (Variable(column),), True)
                formula = still_maximal(self._model.but(formula=formula), grown, self._data)
        self.edited.emit(self._model.but(formula=formula))

    def _with_group(self, formula: Formula, column: str) -> Formula:
        term = RandomTerm((column,), supported_slopes(self._model.but(formula=formula), (column,), self._data))
        return formula.but(random=(*formula.random, term))


def _is_id(name: str, summary: ColumnSummary) -> bool:
    if summary.kind == "nominal" and len(summary.levels) > MANY_LEVELS:
        return True
    return (
        bool(ID_NAME.fullmatch(name))
        and not 0 < len(summary.levels) <= 4
        and (summary.kind == "nominal" or summary.is_count)
    )


def _arrow(name: str) -> QToolButton:
    arrow = QToolButton()
    arrow.setIcon(theme.icon("mdi6.arrow-right"))
    arrow.setAccessibleName(name)
    arrow.setToolTip(name)
    return arrow
