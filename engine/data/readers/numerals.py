"""How numbers are spelled, and what stands in for a missing one."""

import re
import string
from collections.abc import Collection

MARKS = (".", ",")
SHEET_ERRORS = frozenset(
    {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}
    | {"#NV", "#WERT!", "#BEZUG!", "#ZAHL!"}  # German
    | {"#VALEUR!", "#NOMBRE!", "#NOM?"}  # French
    | {"#N/D", "#¡DIV/0!", "#¡VALOR!", "#¡REF!", "#¡NUM!", "#VALOR!"}  # Spanish and Portuguese
)
# Missing among numbers, but a level like any other among words. Python writes "None"; a person's "none" may be zero.
GAPS = frozenset(
    {"None", "null", "Null", "NULL", "undefined", "NaN", "nan", "NAN", "<NA>", "[]"}
    | {"n/a", "N/A", "na", "NA", "n.a.", "N.A.", "missing", "Missing", "MISSING"}
    | {".", "?", "-", "--", "---", "–", "—"}
    | {f".{letter}" for letter in string.ascii_lowercase}  # Stata's
)


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{other}]\d{{3}})+|[1-9]\d{{0,2}}(?:[ '’]\d{{3}})+)"
    return re.compile(rf"[-+−]?(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|[Ii]nf(?:inity)?|INF)")


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # by decimal mark
_ITEM = re.compile(r"\d+\.[1-9]\d?")
_PLAIN = {
    mark: str.maketrans({"−": "-", " ": "", "'": "", "’": "", other: "", mark: "."}) for mark, other in (".,", ",.")
}
_WIDE = str.maketrans("．，－", ".,-")


def narrow(text: str) -> str:
    """With the punctuation of East Asian keyboards made plain; Python reads their digits as they are."""
    return text if text.isascii() else text.translate(_WIDE)


def is_number(text: str) -> bool:
    return bool(NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def is_gap(text: str) -> bool:
    return not text or text in GAPS or text in SHEET_ERRORS


def is_word(text: str) -> bool:
    return not is_gap(text) and not is_number(text)


def are_numbers(texts: Collection[str]) -> bool:
    """Whether there are numbers, and no words."""
    return not any(map(is_word, texts)) and any(map(is_number, texts))


def are_item_numbers(texts: Collection[str]) -> bool:
    """Such as 2.1 to 2.9 and then 2.10, which as a number would be 2.1 again."""
    tenths = (text[:-3] for text in texts if text.endswith(".10"))
    return all(map(_ITEM.fullmatch, texts)) and any({f"{stem}.1", f"{stem}.9"} <= set(texts) for stem in tenths)


def fitting_marks(texts: Collection[str]) -> list[str]:
    """The decimal marks under which every text is a number."""
    return [mark for mark in MARKS if all(map(NUMBER[mark].fullmatch, texts))]


def to_numbers(texts: Collection[str], mark: str) -> list[float]:
    return list(map(float, "\n".join(texts).translate(_PLAIN[mark]).split()))
