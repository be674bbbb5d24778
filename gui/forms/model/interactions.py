"""Ticking interactions."""

import itertools
from functools import partial
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from engine.data.dataset import Prepared
from engine.design.editing import has_term, predictors, with_term
from engine.design.terms import Formula, Term, term_label
from gui.forms.fields import ComboBox, Field
from gui.forms.model.slopes import still_maximal
from gui.forms.names import NameBox

MOST_LISTED = 4  # with more candidates than this, those not in the model go into a drop-down list
MOST_OFFERED = 500


def _candidates(formula: Formula) -> list[Term]:
    """All interactions of up to four predictors; among more, pairs and whatever extends a present interaction."""
    variables = predictors(formula)
    if len(variables) <= 4:
        return [term for size in range(2, 5) for term in itertools.combinations(variables, size)]
    grown = (tuple(v for v in variables if v in (*term, added)) for term in formula.terms for added in variables)
    return list(itertools.islice((term for term in dict.fromkeys(grown) if len(term) > 1), MOST_OFFERED))


class Interactions(Field):
    """Edits a `Formula`."""

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._formula = Formula()
        self._spec: Any = None
        self._data: Any = None
        self.boxes: dict[Term, NameBox] = {}
        self.more = ComboBox("Add an interaction")
        self.more.chosen.connect(lambda term: self._toggle(term, True))
        self._layout = QVBoxLayout(self.widget)
        self._layout.setSpacing(2)
        self._layout.addWidget(self.more)

    def display(self, value: Formula, spec: Any, data: Prepared) -> None:
        self._formula, self._spec, self._data = value, spec, data
        candidates = _candidates(value)
        listed = candidates if len(candidates) <= MOST_LISTED else [term for term in value.terms if len(term) > 1]
        if listed != list(self.boxes):
            for box in self.boxes.values():
                box.hide()
                box.deleteLater()
            self.boxes = {term: NameBox(term_label(term)) for term in listed}
            for index, (term, box) in enumerate(self.boxes.items()):
                box.clicked[bool].connect(partial(self._toggle, term))  # type: ignore[index]
                self._layout.insertWidget(index, box)
        for term, box in self.boxes.items():
            box.setChecked(has_term(value.terms, term))
        absent = {term: term_label(term) for term in candidates if not has_term(tuple(listed), term)}
        self.more.fill({(): "Add…"} | absent, ())
        self.more.setVisible(bool(absent))
        self._layout.setContentsMargins(0, 5 * bool(listed), 0, 5 * (not absent))  # in line with the row's label

    def _toggle(self, term: Term, present: bool) -> None:
        formula = with_term(self._formula, term, present)
        self.edited.emit(
            still_maximal(self._spec.model, formula, self._data) if present and formula.random else formula
        )
