"""An expression to a list of instructions in postfix order, by precedence climbing."""

import difflib
import math
from typing import Literal, NamedTuple, NoReturn

from engine.data.expressions.functions import FUNCTIONS
from engine.data.expressions.tokens import COMPARISONS, Token, tokenise
from engine.errors import InputError

MOST_CHARACTERS = 10_000
MOST_DEPTH = 100

_NOT, _COMPARE, _NEGATE = 3, 4, 7
_BINDING = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6, "^": 8} | dict.fromkeys(
    (*COMPARISONS, "in", "not"), _COMPARE
)
_CONSTANTS = {"TRUE": True, "FALSE": False, "NA": None}
# What spreadsheets and R call some of the functions.
_KNOWN_AS = {"if": "if_else", "sum": "total", "average": "mean", "min": "row_min", "max": "row_max", "ln": "log"}


class Instruction(NamedTuple):
    action: Literal["constant", "column", "operator", "function"]
    operand: str | float | bool | None
    arguments: int = 0


def parse(text: str) -> list[Instruction]:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"An expression may have at most {MOST_CHARACTERS:,} characters.")
    if not text.strip():
        raise InputError("The expression is empty.")
    return _Parser(text).whole()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = tokenise(text)[::-1]
        self._program: list[Instruction] = []

    def whole(self) -> list[Instruction]:
        self._expression(0, 0)
        if self._next.kind != "end":
            self._fail("an operator such as == or +")
        return self._program

    @property
    def _next(self) -> Token:
        return self._tokens[-1]

    @property
    def _symbol(self) -> str:
        return self._next.value if self._next.kind == "symbol" else ""

    def _take(self, symbol: str) -> bool:
        found = self._symbol == symbol
        if found:
            self._tokens.pop()
        return found

    def _expect(self, symbol: str) -> None:
        if not self._take(symbol):
            self._fail(f'"{symbol}"')

    def _fail(self, expected: str) -> NoReturn:
        token = self._next
        if token.kind == "end":
            raise InputError(f"The expression ends too early: {expected} must follow.")
        if token.kind == "stray" and token.value in "\"'`“‘":
            raise InputError(f"The quotation mark at character {token.start + 1} is never closed.")
        found = self._text[token.start : token.end][:40]
        found = f'"{found}"' if token.kind in ("symbol", "stray") else found
        is_decimal_comma = token.value == "," and self._text[token.end : token.end + 1].isdigit()
        hint = " Write numbers with a decimal point." if is_decimal_comma else ""
        raise InputError(f"At character {token.start + 1} there is {found}, where {expected} was expected.{hint}")

    def _emit(self, operator: str, arguments: int) -> None:
        self._program.append(Instruction("operator", operator, arguments))

    def _expression(self, floor: int, depth: int) -> None:
        """Read an operand and every operator that binds more tightly than `floor`."""
        if depth > MOST_DEPTH:
            raise InputError(f"An expression may be nested at most {MOST_DEPTH} deep.")
        self._operand(depth + 1)
        while (binding := _BINDING.get(self._symbol, 0)) > floor:
            operator = self._tokens.pop().value
            if operator == "not":
                self._expect("in")
            if operator in ("in", "not"):
                self._emit("in", 1 + self._list(depth + 1, may_be_empty=False))
                if operator == "not":
                    self._emit("not", 1)
            else:
                self._expression(binding - (operator == "^"), depth + 1)
                self._emit(operator, 2)
            if binding == _COMPARE == _BINDING.get(self._symbol):
                raise InputError('Comparisons cannot be chained. Join them with "and", as in 1 < x and x < 5.')

    def _operand(self, depth: int) -> None:
        token = self._next
        if self._take("("):
            self._expression(0, depth)
            self._expect(")")
        elif self._take("not"):
            self._expression(_NOT, depth)
            self._emit("not", 1)
        elif self._take("-"):
            self._expression(_NEGATE, depth)
            self._emit("negate", 1)
        elif self._symbol in _CONSTANTS:
            self._program.append(Instruction("constant", _CONSTANTS[self._tokens.pop().value]))
        elif token.kind == "number":
            if math.isinf(float(token.value)):
                raise InputError(f"The number at character {token.start + 1} is too large.")
            self._program.append(Instruction("constant", float(self._tokens.pop().value)))
        elif token.kind in ("text", "column"):
            self._program.append(
                Instruction("constant" if token.kind == "text" else "column", self._tokens.pop().value)
            )
        elif token.kind == "function":
            self._call(self._tokens.pop().value.lower(), depth)
        else:
            self._fail("a column, a number or a text")

    def _call(self, name: str, depth: int) -> None:
        if name not in FUNCTIONS:
            close = [_KNOWN_AS[name]] if name in _KNOWN_AS else difflib.get_close_matches(name, FUNCTIONS, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise InputError(f'There is no function called "{name[:40]}".{hint}')
        function, count = FUNCTIONS[name], self._list(depth, may_be_empty=True)
        if not function.fewest <= count <= function.most:
            raise InputError(f"Write this function as {name}({function.arguments}).")
        self._program.append(Instruction("function", name, count))

    def _list(self, depth: int, *, may_be_empty: bool) -> int:
        self._expect("(")
        if may_be_empty and self._take(")"):
            return 0
        count = 0
        while not count or self._take(","):
            self._expression(0, depth)
            count += 1
        self._expect(")")
        return count
