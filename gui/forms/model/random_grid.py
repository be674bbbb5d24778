"""Ticking what varies by which grouping factor."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from engine.data.dataset import Prepared
from engine.design.editing import has_term, toggled, with_random_term
from engine.design.support import Support
from engine.design.terms import RandomTerm, Term, term_label
from engine.models.spec import ModelSpec
from gui.forms.fields import ComboBox, Field
from gui.forms.model.slopes import supported_slopes
from gui.widgets import button, clear, label, tooltip


class RandomGrid(Field):
    """Edits a `ModelSpec`. A slope that the design cannot support is disabled, and its tooltip says why."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Varies by")
        self._model = ModelSpec()
        self._data: Prepared | None = None
        self._obstacles: dict[tuple[object, ...], str] = {}
        self._shape: object = None
        self.boxes: dict[tuple[int, Term | None], QCheckBox] = {}  # () is the intercept, and None the correlations
        self.nesting = ComboBox("Nesting")
        self.nesting.chosen.connect(self._nest)
        self.nesting.setToolTip("Needed only where the same ids are used again in each larger group")
        self._presets = QWidget()
        presets = QHBoxLayout(self._presets)
        presets.setContentsMargins(0, 0, 0, 0)
        presets.addStretch()
        presets.addWidget(button("All possible slopes", partial(self._set_slopes, True), "link"))
        presets.addWidget(button("Intercepts only", partial(self._set_slopes, False), "link"))
        self._grid = QGridLayout()
        layout = QVBoxLayout(self.widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addLayout(self._grid)
        layout.addWidget(self._presets)
        layout.addWidget(self.nesting)
        self._grid.setContentsMargins(0, 4, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setHorizontalSpacing(12)

    def display(self, value: ModelSpec, spec: Any, data: Prepared) -> None:
        if data is not self._data:
            self._data, self._obstacles = data, {}
        self._model, random = value, value.formula.random
        slopes = list(value.formula.terms)
        for slope in (slope for term in random for slope in term.slopes):
            slopes += [] if has_term(tuple(slopes), slope) else [slope]
        if (shape := (slopes, [term.group for term in random])) != self._shape:
            self._shape = shape
            self._build(random, slopes)
        self._presets.setVisible(bool(slopes))
        options = _nestings(random)
        self.nesting.fill(options, None)
        self.nesting.setVisible(len(options) > 1)
        for (index, effect), box in self.boxes.items():
            term, obstacle = random[index], ""
            if effect is None:
                box.setChecked(term.correlated and bool(term.slopes))
                obstacle = "" if term.slopes else "An intercept alone has nothing to correlate with."
            elif effect:
                box.setChecked(has_term(term.slopes, effect))
                obstacle = self._obstacle(term, effect, data)
            else:
                box.setChecked(term.intercept)
            box.setEnabled(box.isChecked() or not obstacle)
            box.setToolTip(tooltip(obstacle))
            box.setAccessibleDescription(obstacle)

    def _obstacle(self, term: RandomTerm, slope: Term, data: Prepared) -> str:
        key = (term.group, slope, self._model.has_single_trials)
        if key not in self._obstacles:
            present = all(name in data.summaries for name in (*term.group, *(variable.column for variable in slope)))
            self._obstacles[key] = Support(data.table, term.group, key[2]).obstacle(slope) if present else ""
        return self._obstacles[key]

    def _build(self, random: tuple[RandomTerm, ...], slopes: list[Term]) -> None:
        clear(self._grid)
        self.boxes = {}
        self._grid.addWidget(label("Varies by", "heading"), 0, 0)
        self._grid.setColumnStretch(0, 1)
        effects: list[Term | None] = [(), *slopes, *([None] if slopes else [])]
        for index, term in enumerate(random):
            heading = label(wrap=False)
            heading.setText(
                heading.fontMetrics().elidedText(term.group_name, Qt.TextElideMode.ElideRight, 190 // len(random))
            )
            heading.setToolTip(tooltip(term.group_name))
            self._grid.addWidget(heading, 0, index + 1, Qt.AlignmentFlag.AlignCenter)
        for row, effect in enumerate(effects, 1):
            name = "With correlations" if effect is None else term_label(effect)
            self._grid.addWidget(label(name, "muted" if effect is None else ""), row, 0)
            for index, term in enumerate(random):
                box = self.boxes[index, effect] = QCheckBox()
                box.setAccessibleName(f"{name} by {term.group_name}")
                toggle: Callable[[bool], None] = partial(self._toggle, index, effect)
                box.clicked[bool].connect(toggle)  # type: ignore[index]
                self._grid.addWidget(box, row, index + 1, Qt.AlignmentFlag.AlignCenter)

    def _toggle(self, index: int, effect: Term | None, on: bool) -> None:
        formula = self._model.formula
        term = formula.random[index]
        if effect is None:
            term = term.but(correlated=on)
        else:
            term = term.but(slopes=toggled(term.slopes, effect, on)) if effect else term.but(intercept=on)
        self.edited.emit(self._model.but(formula=with_random_term(formula, index, term)))

    def _set_slopes(self, maximal: bool) -> None:
        model, data = self._model, self._data
        assert data
        terms = {term.group: term for term in model.formula.random}
        random = (
            term.but(intercept=True, slopes=supported_slopes(model, group, data) if maximal else ())
            for group, term in terms.items()
        )
        self.edited.emit(model.but(formula=model.formula.but(random=tuple(random))))

    def _nest(self, choice: tuple[int, tuple[str, ...]] | None) -> None:
        if choice:
            formula, (index, group) = self._model.formula, choice
            term = formula.random[index].but(group=group)
            self.edited.emit(self._model.but(formula=with_random_term(formula, index, term)))


def _nestings(random: tuple[RandomTerm, ...]) -> dict[tuple[int, tuple[str, ...]] | None, str]:
    """The present state, and then each change of it: a term's index and its new group."""
    states = [f"{term.group[0]} within {':'.join(term.group[1:])}" for term in random if len(term.group) > 1]
    options: dict[tuple[int, tuple[str, ...]] | None, str] = {
        None: ", ".join(states) or "Crossed, or nested by unique ids"
    }
    for index, term in enumerate(random):
        name = term.group[0]
        if len(term.group) > 1:
            options[index, (name,)] = f"Do not nest {name}"
        for outer in random:
            if name not in outer.group and term.group[1:] != outer.group:
                options[index, (name, *outer.group)] = f"Nest {name} within {outer.group_name}"
    return options
