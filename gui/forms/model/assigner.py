"""Assigning variables as predictors and groups, by button, double-click, keyboard or dragging."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListWidget, QSizePolicy, QToolButton, QWidget

from engine.data.columns import ID_NAME
from engine.data.dataset import Prepared
from engine.data.summary import ColumnSummary
from engine.design.editing import predictors, with_random_term, with_term, without_column
from engine.design.terms import Formula, RandomTerm, Variable
from engine.models.spec import ModelSpec
from gui import theme
from gui.forms.fields import MOST_IN_VIEW, ColumnChoice, Field, column_icon
from gui.forms.model.slopes import still_maximal, supported_slopes
from gui.forms.names import NameList
from gui.widgets import label

MANY_LEVELS = 12  # a double-clicked factor with more levels than this is taken for a grouping factor


class VariableList(NameList):
    dropped = Signal(object)  # the list that the selection was dragged from
    entered = Signal()  # double-click, Enter or Delete

    def __init__(self, name: str, hint: str = "") -> None:
        super().__init__()
        self._hint = hint
        self.setAccessibleName(name)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListWidget.DragDropMode.DragDrop)
        self.setMinimumSize(80, 40)
        self.doubleClicked.connect(self.entered)

    def fill(self, entries: list[tuple[str, str]], data: Prepared) -> None:
        """Each entry is a text and its column."""
        row, position = self.currentRow(), self.verticalScrollBar().value()
        self.clear()
        for text, column in entries:
            self.add(text).setIcon(column_icon(column, data))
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


class _Search(QLineEdit):
    """Up and Down move through the matches, and Enter assigns the one that is marked."""

    def __init__(self, matches: VariableList) -> None:
        super().__init__(placeholderText="Search variables", clearButtonEnabled=True)
        self.setAccessibleName("Search variables")
        self._matches = matches

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._matches.keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._matches.entered.emit()
            self.clear()
        else:
            super().keyPressEvent(event)


class _Arrow(QToolButton):
    """Moves the selected variables into its list or, if they are there already, out of it."""

    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role
        self.point(outwards=False)

    def point(self, *, outwards: bool) -> None:
        name = f"Remove the {self._role}" if outwards else f"Add as a {self._role}"
        self.setIcon(theme.icon("mdi6.arrow-left" if outwards else "mdi6.arrow-right"))
        self.setAccessibleName(name)
        self.setToolTip(name)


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
        self.available = VariableList("Available variables")
        self.search = _Search(self.available)
        self.search.textChanged.connect(self._fill_available)
        self.predictors = VariableList("Predictors", "Drag or double-click variables")
        self.groups = VariableList("Grouping factors", "Such as participants and items")
        self.groups.setToolTip("What was measured repeatedly, such as participants and items")
        self.add_predictor, self.add_group = _Arrow("predictor"), _Arrow("grouping factor")
        grid = QGridLayout(self.widget)
        grid.setContentsMargins(0, 2, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(self.search, 0, 0)
        grid.addWidget(self.available, 1, 0, 3 if groups else 1, 1)
        grid.addWidget(label("Predictors", wrap=False), 0, 2, Qt.AlignmentFlag.AlignBottom)
        grid.addWidget(self.add_predictor, 1, 1)
        grid.addWidget(self.predictors, 1, 2)
        if groups:
            grid.addWidget(label("Grouping factors", wrap=False), 2, 2)
            grid.addWidget(self.add_group, 3, 1)
            grid.addWidget(self.groups, 3, 2)
        self.add_predictor.clicked.connect(lambda: self._push(self.predictors))
        self.add_group.clicked.connect(lambda: self._push(self.groups))
        self.available.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self._lists = (self.available, self.predictors, self.groups)
        for box in self._lists:
            box.itemSelectionChanged.connect(partial(self._select_in, box))
            box.dropped.connect(lambda source, target=box: self._move(source, target))
            box.entered.connect(
                lambda source=box: self._move(source, None if source is self.available else self.available)
            )

    def display(self, value: ModelSpec, spec: Any, data: Prepared) -> None:
        self._model, self._data = value, data
        self.predictors.fill([(variable.label, variable.column) for variable in predictors(value.formula)], data)
        self.groups.fill([(term.group_name, term.group[0]) for term in value.formula.random], data)
        self._fill_available()
        # Until the grid of slopes needs the room, the lists are taller where there are many variables to choose from.
        least = 3 if value.formula.random else max(3, min(len(data.summaries) - 3, 7))
        group_rows = min(max(self.groups.count(), 2), MOST_IN_VIEW)
        rows = min(max(self.predictors.count(), least), MOST_IN_VIEW) + (0 if self._offers_groups else group_rows)
        self.predictors.setFixedHeight(self.predictors.height_of(rows))
        self.groups.setFixedHeight(self.groups.height_of(group_rows))

    def _fill_available(self) -> None:
        model, wanted = self._model, self.search.text().casefold()
        used = {*model.formula.columns(), model.counts, model.weights}
        names = (name for name in self._data.summaries if name not in used and wanted in name.casefold())
        self.available.fill([(name, name) for name in names], self._data)
        if wanted:
            self.available.setCurrentRow(0)

    def _select_in(self, chosen: VariableList) -> None:
        """Only one list has a selection, so that it is plain what the arrows will move."""
        for box in self._lists if chosen.selected_rows() else ():
            if box is not chosen:
                box.clearSelection()
        self.add_predictor.point(outwards=bool(self.predictors.selected_rows()))
        self.add_group.point(outwards=bool(self.groups.selected_rows()))

    def _push(self, beside: VariableList) -> None:
        if source := next((box for box in self._lists if box.selected_rows()), None):
            self._move(source, self.available if source is beside else beside)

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
