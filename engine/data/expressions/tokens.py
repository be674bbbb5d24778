"""The words of an expression, and the edits that can be made to it word by word."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from engine.data.typed_numbers import UNSIGNED

_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""(?P<number>{UNSIGNED})
    |(?P<name>{_NAME})
    |(?P<column>`(?:[^`]|``)*+`)
    |(?P<text>"(?:[^"]|"")*+"|'(?:[^']|'')*+'|“[^”]*+”|‘[^’]*+’)
    |(?P<symbol>==|!=|<>|<=|>=|&&|\|\||\*\*|[-+*/^%<>=!&|(),≠≤≥−×])
    |(?P<stray>\S)""",
    re.VERBOSE,
)
_SPELLINGS = {"=": "==", "<>": "!=", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not"}
_SPELLINGS |= {"**": "^", "≠": "!=", "≤": "<=", "≥": ">=", "−": "-", "×": "*"}
KEYWORDS = ("and", "or", "not", "in", "TRUE", "FALSE", "NA")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


class Token(NamedTuple):
    kind: str  # number, text, column, function, symbol, stray or end
    value: str
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    """Never fails: what cannot be read is a stray token."""
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, value = str(match.lastgroup), match.group()
        if kind in ("text", "column"):
            value = value[1:-1].replace(value[-1] * 2, value[-1])
        elif kind == "symbol":
            value = _SPELLINGS.get(value, value)
        elif kind == "name":
            if keyword := _keyword(value):
                kind, value = "symbol", keyword
            else:
                kind = "function" if text[match.end() :].lstrip().startswith("(") else "column"
        tokens.append(Token(kind, value, *match.span()))
    return [*tokens, Token("end", "", len(text), len(text))]


def _keyword(word: str) -> str:
    return next((keyword for keyword in KEYWORDS if keyword.lower() == word.lower()), "")


def spelled_column(name: str) -> str:
    is_plain = re.fullmatch(_NAME, name) and not _keyword(name)
    return name if is_plain else "`" + name.replace("`", "``") + "`"


def spelled_text(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def columns_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(token.value for token in tokenise(text) if token.kind == "column"))


def renamed_in(text: str, old: str, new: str) -> str:
    found = (token for token in tokenise(text) if (token.kind, token.value) == ("column", old))
    return _replaced(text, {token: spelled_column(new) for token in found})


def relabelled_in(text: str, name: str, labels: Mapping[str, str]) -> str:
    """Change the texts that the column is directly compared with."""
    found = (token for token in _compared_with(tokenise(text), name) if token.kind in ("text", "number"))
    return _replaced(text, {token: _respelled(token, labels[token.value]) for token in found if token.value in labels})


def _respelled(token: Token, label: str) -> str:
    stays_a_number = token.kind == "number" and [one.kind for one in tokenise(label)] == ["number", "end"]
    return label if stays_a_number else spelled_text(label)


def _compared_with(tokens: list[Token], name: str) -> Iterator[Token]:
    symbols = [token.value if token.kind == "symbol" else "" for token in tokens] + ["", "", ""]
    for index, token in enumerate(tokens):
        if (token.kind, token.value) != ("column", name):
            continue
        if symbols[index + 1] in COMPARISONS:
            yield tokens[index + 2]
        if index >= 2 and symbols[index - 1] in COMPARISONS:
            yield tokens[index - 2]
        start = index + 1 + (symbols[index + 1] == "not")
        if symbols[start : start + 2] == ["in", "("] and ")" in symbols[start:]:
            yield from tokens[start + 2 : symbols.index(")", start)]


def _replaced(text: str, changes: Mapping[Token, str]) -> str:
    for token in sorted(changes, key=lambda token: -token.start):
        text = text[: token.start] + changes[token] + text[token.end :]
    return text
