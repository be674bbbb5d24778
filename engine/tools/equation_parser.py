"""Reads a logistic equation as a sum of products. The text is matched against patterns, and never run."""

import re
from typing import NamedTuple

from engine.data.typed_numbers import MINUS_SIGNS, UNSIGNED
from engine.errors import InputError
from engine.tools.typed import read_number

LONGEST = 1000
EXAMPLE = "logit(p) = -0.94 - 0.45 x"

_SPELLINGS = MINUS_SIGNS | str.maketrans({"×": "*", "·": "*", ":": "*", "²": "^2", "³": "^3"})
_LEFT_SIDE = re.compile(r"\s*(logit\b.*|(log|ln)[\s_-]*(\(\s*)?(odds|[^=]*/).*)", re.IGNORECASE)
_NUMBER = re.compile(rf"\s*({UNSIGNED})")
_FACTOR = re.compile(r"\s*([^\W\d]\w*)(?:\s*\^\s*([1-9])(?![\w.]))?")
_TIMES = re.compile(r"\s*\*")


class Term(NamedTuple):
    coefficient: float
    factors: tuple[str, ...]  # a square lists its predictor twice; the intercept lists none

    @property
    def label(self) -> str:
        powers = {name: self.factors.count(name) for name in self.factors}
        return " × ".join(name if power == 1 else f"{name}^{power}" for name, power in powers.items()) or "Intercept"


def parse_equation(text: str) -> list[Term]:
    if len(text) > LONGEST:
        raise InputError(f"The equation is longer than {LONGEST:,} characters.")
    left, equals, right = text.translate(_SPELLINGS).rpartition("=")
    if equals and not (_LEFT_SIDE.fullmatch(left) and "10" not in left.partition("(")[0]):
        raise InputError(f"The left side must be logit(p) or log(odds), as in {EXAMPLE}.")
    terms: list[Term] = []
    rest = right.strip()
    while rest or not terms:
        if terms and rest[0] not in "+-":
            raise _unreadable(rest)
        term, rest = _term(rest)
        terms.append(term)
    return terms


def predictors(terms: list[Term]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for name in term.factors))


def _term(text: str) -> tuple[Term, str]:
    """Signs, then numbers and predictors. A * between them may be left out before a predictor."""
    rest = text.lstrip("+- \t")
    coefficient = (-1.0) ** text[: len(text) - len(rest)].count("-")
    factors: list[str] = []
    expected = True  # at the start, and after a *
    while True:
        if expected and (match := _NUMBER.match(rest)):
            coefficient *= read_number(match[1])
        elif match := _FACTOR.match(rest):
            factors += [match[1]] * int(match[2] or 1)
        elif expected:
            raise _unreadable(rest)
        elif not (match := _TIMES.match(rest)):
            return Term(coefficient, tuple(factors)), rest.lstrip()
        expected, rest = match.re is _TIMES, rest[match.end() :]


def _unreadable(rest: str) -> InputError:
    problem = f'cannot be read from "{rest.strip()[:20]}"' if rest.strip() else "is not finished"
    return InputError(f"The equation {problem}. Write a sum of numbers times predictors, as in {EXAMPLE}.")
