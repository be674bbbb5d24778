"""Reads lme4's formula syntax into a `Formula`."""

import math
import re
from dataclasses import dataclass, field

from engine.data.typed_numbers import UNSIGNED
from engine.design.terms import Formula, RandomTerm, Term, Variable, in_order
from engine.design.transforms import TRANSFORMS
from engine.errors import InputError

MOST_TERMS = 500
MOST_NESTING = 30

_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<number>{UNSIGNED}(?![\w.]))
      | (?P<name>[\w.]+)
      | `(?P<quoted>(?:[^`\\]|\\.)+)`
      | (?P<symbol>\|\||\S)
    )""",
    re.VERBOSE | re.DOTALL,
)


@dataclass
class _Sum:
    """What part of a right-hand side adds up to."""

    terms: list[Term] = field(default_factory=list)
    intercept: bool | None = None  # None where nothing was said
    random: list[RandomTerm] = field(default_factory=list)
    offsets: list[Variable] = field(default_factory=list)
    strata: list[str] = field(default_factory=list)

    @property
    def has_specials(self) -> bool:
        return bool(self.random or self.offsets or self.strata)


def parse_formula(text: str) -> Formula:
    return _Parser(text).formula()


class _Parser:
    """Recursive descent, with one method for each level of R's operator precedence."""

    def __init__(self, text: str) -> None:
        self.tokens = [(str(match.lastgroup), match[str(match.lastgroup)]) for match in _TOKEN.finditer(text)]
        self.position = 0
        self.depth = 0

    def formula(self) -> Formula:
        if ("symbol", "~") not in self.tokens:
            raise InputError('A formula needs a "~" between outcome and predictors, as in: correct ~ condition.')
        left = self.outcome()
        self.expect("~")
        right = self.sum()
        if self.position < len(self.tokens):
            raise self.unexpected('"+" or the end')
        if len(set(right.strata)) > 1:
            raise InputError("A formula may have only one strata(...). Combine the columns into one first.")
        return left.but(
            terms=in_order(right.terms),
            random=tuple(dict.fromkeys(right.random)),
            intercept=right.intercept is not False,
            offsets=tuple(right.offsets),
            strata="".join(set(right.strata)),
        )

    def outcome(self) -> Formula:
        name = self.name("the outcome")
        if not self.accept("("):
            return Formula(name)
        if name != "cbind":
            raise InputError(f'The outcome cannot be "{name}(...)". Compute it as a column first.')
        successes = self.name("the column of successes")
        self.expect(",")
        second = self.name("the column of failures")
        if not self.accept("-"):
            self.expect(")")
            return Formula(successes, failures=second)
        if self.name("the column of successes") != successes:
            raise InputError("Write successes out of trials as cbind(successes, trials - successes).")
        self.expect(")")
        return Formula(successes, trials=second)

    def sum(self) -> _Sum:
        total = _Sum()
        sign = self.accept("+", "-") or "+"
        while sign:
            part = self.product()
            if part.intercept is not None:
                total.intercept = part.intercept == (sign == "+")
            if sign == "+":
                total.terms = _checked(total.terms + part.terms)
                total.random += part.random
                total.offsets += part.offsets
                total.strata += part.strata
            elif part.has_specials:
                raise InputError("A random term, an offset or strata cannot be subtracted in a formula.")
            else:
                removed = [set(term) for term in part.terms]
                total.terms = [term for term in total.terms if set(term) not in removed]
            sign = self.accept("+", "-")
        return total

    def product(self) -> _Sum:
        left = self.interaction()
        while operator := self.accept("*", "/"):
            a, b = _plain(left, operator), _plain(self.interaction(), operator)
            if operator == "*":
                left = _Sum(_checked(a + b + _crossed(a, b)))
            else:
                left = _Sum(_checked(a + _crossed([tuple(dict.fromkeys(v for term in a for v in term))], b)))
        return left

    def interaction(self) -> _Sum:
        left = self.power()
        while self.accept(":"):
            left = _Sum(_crossed(_plain(left, ":"), _plain(self.power(), ":")))
        return left

    def power(self) -> _Sum:
        base = self.atom()
        if not self.accept("^"):
            return base
        degree = self.number()
        if degree < 1 or degree != int(degree):
            raise InputError('"^" needs a whole number after it, as in (a + b + c)^2.')
        single = terms = _plain(base, "^")
        if len(single) == 1:
            raise InputError('In a formula "^" crosses terms and does not square. For a curve, write poly(x, 2).')
        for _ in range(min(int(degree), len(single)) - 1):
            terms = _checked(terms + _crossed(terms, single))
        return _Sum(terms)

    def atom(self) -> _Sum:
        if self.accept("("):
            return self.bracket()
        kind, text = self.peek()
        if kind == "number" and text in ("0", "1"):
            self.position += 1
            return _Sum(intercept=text == "1")
        if self.tokens[self.position : self.position + 2] == [("name", "offset"), ("symbol", "(")]:
            self.position += 2
            offset = self.variable()
            self.expect(")")
            return _Sum(offsets=[offset])
        if self.tokens[self.position : self.position + 2] == [("name", "strata"), ("symbol", "(")]:
            self.position += 2
            sets = self.name("the column of matched sets")
            self.expect(")")
            return _Sum(strata=[sets])
        return _Sum([(self.variable(),)])

    def bracket(self) -> _Sum:
        self.depth += 1
        if self.depth > MOST_NESTING:
            raise InputError(f"The formula has brackets more than {MOST_NESTING} deep.")
        inside = self.sum()
        if bar := self.accept("|", "||"):
            if inside.has_specials:
                raise InputError("A random term cannot hold another random term, an offset or strata.")
            if inside.intercept is False and not inside.terms:
                raise InputError("A random term needs an intercept or a slope before its bar.")
            slopes = in_order(inside.terms)
            correlated = bar == "|" or not slopes
            inside = _Sum(
                random=[RandomTerm(g, slopes, inside.intercept is not False, correlated) for g in self.groups()]
            )
        self.expect(")")
        self.depth -= 1
        return inside

    def groups(self) -> list[tuple[str, ...]]:
        """`a/b` stands for `a` and `b:a`."""
        groups: list[tuple[str, ...]] = []
        while not groups or self.accept("/"):
            names = [self.name("a grouping variable")]
            while self.accept(":"):
                names.append(self.name("a grouping variable"))
            groups.append(tuple(dict.fromkeys([*names, *(groups[-1] if groups else ())])))
        return groups

    def variable(self) -> Variable:
        if self.peek() == ("name", "."):
            raise InputError('A formula cannot use "." for all other columns. Name each predictor.')
        name = self.name("a variable")
        if not self.accept("("):
            return Variable(name)
        if name not in TRANSFORMS:
            raise InputError(
                f'A formula cannot use "{name}(...)". It knows {", ".join(TRANSFORMS)}, offset and strata.'
            )
        column = self.name("a variable")
        if self.peek() == ("symbol", "("):
            raise InputError(f"{name}(...) takes a column, not another function. Compute that column first.")
        arguments = self.numbers() if self.accept(",") else []
        self.expect(")")
        return Variable(column, name, tuple(arguments))

    def numbers(self) -> list[float]:
        if self.peek() != ("name", "c"):
            return [self.number()]
        self.position += 1
        self.expect("(")
        numbers = [self.number()]
        while self.accept(","):
            numbers.append(self.number())
        self.expect(")")
        return numbers

    def number(self) -> float:
        sign = -1 if self.accept("-") else 1
        kind, text = self.peek()
        if kind != "number" or math.isinf(float(text)):
            raise self.unexpected("a number")
        self.position += 1
        return sign * float(text)

    def name(self, wanted: str) -> str:
        kind, text = self.peek()
        if kind not in ("name", "quoted"):
            raise self.unexpected(wanted)
        self.position += 1
        return re.sub(r"\\([\\`])", r"\1", text)

    def peek(self) -> tuple[str, str]:
        return self.tokens[self.position] if self.position < len(self.tokens) else ("end", "")

    def accept(self, *symbols: str) -> str:
        kind, text = self.peek()
        if kind != "symbol" or text not in symbols:
            return ""
        self.position += 1
        return text

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(f'"{symbol}"')

    def unexpected(self, wanted: str) -> InputError:
        kind, text = self.peek()
        after = f' after "{self.tokens[self.position - 1][1]}"' if self.position else " at its start"
        found = "it ends there" if kind == "end" else f'it has "{text}"'
        hint = ""
        if text in ("|", "||"):
            hint = " Put a random term in brackets: (1 | subject)."
        elif (kind == "name" and wanted != "a number") or text in ("`", '"', "'"):
            hint = " Put a name with spaces or punctuation between a pair of `back ticks`."
        return InputError(f"The formula needs {wanted}{after}, but {found}.{hint}")


def _plain(part: _Sum, operator: str) -> list[Term]:
    if part.has_specials or not part.terms:
        raise InputError(f'In a formula, "{operator}" joins predictors only. Add other terms with "+".')
    return part.terms


def _crossed(left: list[Term], right: list[Term]) -> list[Term]:
    return _checked([tuple(dict.fromkeys(a + b)) for a in left for b in right])


def _checked(terms: list[Term]) -> list[Term]:
    distinct: dict[frozenset[Variable], Term] = {}
    for term in terms:
        distinct.setdefault(frozenset(term), term)
    if len(distinct) > MOST_TERMS:
        raise InputError(f"The formula expands to more than {MOST_TERMS} terms. Use fewer interactions.")
    return list(distinct.values())
