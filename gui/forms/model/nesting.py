"""Saying which grouping factor lies within which."""

from typing import Any

from engine.data.dataset import Prepared
from engine.design.editing import with_random_term
from engine.design.terms import Formula
from gui.forms.fields import ComboBox, Field


class Nesting(Field):
    """Edits a `Formula`."""

    def __init__(self) -> None:
        super().__init__(ComboBox())
        self.widget.chosen.connect(self.edited)

    def display(self, value: Formula, spec: Any, data: Prepared) -> None:
        self.widget.fill(nestings(value), value)


def nestings(formula: Formula) -> dict[Formula, str]:
    """The formula as it is, and then with each change of nesting."""
    random = formula.random
    states = [f"{term.group[0]} within {':'.join(term.group[1:])}" for term in random if len(term.group) > 1]
    options = {formula: ", ".join(states) or "Crossed, or nested by unique ids"}
    for index, term in enumerate(random):
        name = term.group[0]
        changes: dict[tuple[str, ...], str] = {(name,): f"Do not nest {name}"}
        for outer in (outer for outer in random if name not in outer.group):
            changes[name, *outer.group] = f"Nest {name} within {outer.group_name}"
        for group, text in changes.items():
            if group != term.group:
                options[with_random_term(formula, index, term.but(group=group))] = text
    return options
