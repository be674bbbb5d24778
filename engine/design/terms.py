"""A model formula as structured data. Nothing in it is ever evaluated as code."""

import re
from collections.abc import Iterable

from engine.spec import Column, Spec

_PLAIN_NAME = re.compile(r"(?:[^\W\d]|\.(?!\d))[\w.]*")


def quoted(name: str) -> str:
    """A column's name as it is written in a formula."""
    if _PLAIN_NAME.fullmatch(name) and name != ".":
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


class Variable(Spec, frozen=True):
    """A column, perhaps under a transform such as "log" or "rcs"; see `transforms.TRANSFORMS`."""

    column: Column
    transform: str = ""
    arguments: tuple[float, ...] = ()

    def __str__(self) -> str:
        if not self.transform:
            return quoted(self.column)
        numbers = ", ".join(f"{number:.15g}" for number in self.arguments)
        rest = f", c({numbers})" if len(self.arguments) > 1 else f", {numbers}" if numbers else ""
        return f"{self.transform}({quoted(self.column)}{rest})"

    @property
    def label(self) -> str:
        if self.transform in ("", "factor"):
            return self.column
        word = {"center": "centred", "scale": "per SD", "poly": "polynomial", "rcs": "spline"}.get(self.transform)
        return f"{self.column} ({word})" if word else f"{self.transform}({self.column})"


Term = tuple[Variable, ...]
"""One variable is a main effect; several are their interaction."""


def term_label(term: Term) -> str:
    return " × ".join(variable.label for variable in term) or "Intercept"


def contains(term: Term, other: Term) -> bool:
    """Whether `term` is a higher-order relative of `other`."""
    return set(other) < set(term)


def in_order(terms: Iterable[Term]) -> tuple[Term, ...]:
    """R's order: by degree, without repeats, and each term's variables in order of first mention."""
    terms = list(terms)
    mentioned = list(dict.fromkeys(variable for term in terms for variable in term))
    return tuple(sorted(dict.fromkeys(tuple(sorted(term, key=mentioned.index)) for term in terms), key=len))


def variables_of(terms: Iterable[Term]) -> tuple[Variable, ...]:
    return tuple(dict.fromkeys(variable for term in terms for variable in term))


def _sum_text(terms: tuple[Term, ...]) -> list[str]:
    """The terms as summands, with a full factorial written `a * b` where that reads back in the same order."""
    spelled = [":".join(map(str, term)) for term in terms]
    top = max(terms, key=len, default=())
    if len(top) < 2:
        return spelled
    parts: list[str] = []
    expanded: list[Term] = []
    for term, text in zip(terms, spelled, strict=True):
        if term == top[:1]:
            parts.append(" * ".join(map(str, top)))
            expanded += factorial(top)
        elif not set(term) <= set(top):
            parts.append(text)
            expanded.append(term)
    return parts if in_order(expanded) == terms else spelled


def factorial(variables: Iterable[Variable]) -> tuple[Term, ...]:
    """Every main effect and interaction of the variables."""
    terms: list[Term] = []
    for variable in variables:
        terms += [(variable,), *((*term, variable) for term in terms)]
    return in_order(terms)


class RandomTerm(Spec, frozen=True):
    """Effects that vary by the levels of `group`; several columns stand for their combinations."""

    group: tuple[Column, ...]
    slopes: tuple[Term, ...] = ()
    intercept: bool = True
    correlated: bool = True

    @property
    def group_name(self) -> str:
        return ":".join(self.group)

    def __str__(self) -> str:
        effects = " + ".join(["1" if self.intercept else "0", *_sum_text(self.slopes)])
        return f"({effects} {'|' if self.correlated else '||'} {':'.join(map(quoted, self.group))})"


class Formula(Spec, frozen=True):
    outcome: Column = ""
    terms: tuple[Term, ...] = ()
    random: tuple[RandomTerm, ...] = ()
    intercept: bool = True
    offsets: tuple[Variable, ...] = ()
    failures: Column = ""  # with either of these two, `outcome` counts the successes
    trials: Column = ""
    strata: Column = ""  # the matched sets of a conditional logistic model

    @classmethod
    def parse(cls, text: str) -> "Formula":
        from engine.design.parser import parse_formula

        return parse_formula(text)

    @property
    def is_aggregated(self) -> bool:
        return bool(self.failures or self.trials)

    def __str__(self) -> str:
        left = quoted(self.outcome) if self.outcome else "?"
        if self.is_aggregated:
            left = f"cbind({left}, {quoted(self.failures) if self.failures else f'{quoted(self.trials)} - {left}'})"
        fixed = _sum_text(self.terms)
        if not (self.intercept and fixed):
            fixed.insert(0, "1" if self.intercept else "0")
        offsets = [f"offset({offset})" for offset in self.offsets]
        strata = [f"strata({quoted(self.strata)})"] if self.strata else []
        return f"{left} ~ {' + '.join([*fixed, *offsets, *strata, *map(str, self.random)])}"
