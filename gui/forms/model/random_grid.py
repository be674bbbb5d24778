"""Ticking what varies by which grouping factor."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from engine.data.dataset import Prepared
from engine.design.editing import has_term, toggled, with_random_term
from engine.design.terms import RandomTerm, Term, term_label
from engine.models.spec import ModelSpec
from gui.forms.fields import Field
from gui.forms.model.slopes import obstacle_to, supported_slopes
from gui.forms.names import NameLabel
from gui.widgets import button, clear, label, tooltip

GROUPS_WIDTH = 150  # pixels for all the groups' names


class RandomGrid(Field):
    """Edits a `ModelSpec`. A slope that the design cannot support is disabled, and its tooltip says why."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setAccessibleName("Varies by")
        self._model = ModelSpec()
        self._data: Prepared | None = None
        self._shape: object = None
        self.boxes: dict[tuple[int, Term | None], QCheckBox] = {}  # () is the intercept, and None the correlations
        self._presets = [
            button("All possible slopes", partial(self._set_slopes, True), "link"),
            button("Intercepts only", partial(self._set_slopes, False), "link"),
        ]
        top, self._grid, layout = QHBoxLayout(), QGridLayout(), QVBoxLayout(self.widget)
        top.addWidget(label("Varies by", "heading", wrap=False), 1)
        for preset in self._presets:
            top.addWidget(preset)
        layout.setContentsMargins(0, 2, 0, 2)
        layout.setSpacing(2)
        layout.addLayout(top)
        layout.addLayout(self._grid)
        top.setSpacing(8)
        self._grid.setVerticalSpacing(2)
        self._grid.setHorizontalSpacing(10)
        self._grid.setColumnStretch(0, 1)

    def display(self, value: ModelSpec, spec: Any, data: Prepared) -> None:
        self._model, self._data, random = value, data, value.formula.random
        slopes = list(value.formula.terms)
        for slope in (slope for term in random for slope in term.slopes):
            slopes += [] if has_term(tuple(slopes), slope) else [slope]
        if (shape := (slopes, [term.group for term in random])) != self._shape:
            self._shape = shape
            self._build(random, slopes)
        for preset in self._presets:
            preset.setVisible(bool(slopes))
        for (index, effect), box in self.boxes.items():
            term, obstacle = random[index], ""
            if effect is None:
                box.setChecked(term.correlated and bool(term.slopes))
                obstacle = "" if term.slopes else "An intercept alone has nothing to correlate with."
            elif effect:
                box.setChecked(has_term(term.slopes, effect))
                obstacle = obstacle_to(effect, value, term.group, data)
            else:
                box.setChecked(term.intercept)
            box.setEnabled(box.isChecked() or not obstacle)
            box.setToolTip(tooltip(obstacle))
            box.setAccessibleDescription(obstacle)

    def _build(self, random: tuple[RandomTerm, ...], slopes: list[Term]) -> None:
        clear(self._grid)
        self.boxes = {}
        effects: list[Term | None] = [(), *slopes, *([None] if slopes else [])]
        for index, term in enumerate(random):
            heading = NameLabel(term.group_name, GROUPS_WIDTH // len(random))
            self._grid.addWidget(heading, 0, index + 1, Qt.AlignmentFlag.AlignCenter)
        for row, effect in enumerate(effects, 1):
            name = "With correlations" if effect is None else term_label(effect)
            title = NameLabel(name, 0)  # takes the room that the groups leave
            title.setProperty("look", "muted" if effect is None else "")
            self._grid.addWidget(title, row, 0)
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
