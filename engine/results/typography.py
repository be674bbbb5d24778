"""How plain text is set: which symbols are italic, and which characters no document can hold."""

import html
import re
import unicodedata

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"([{_RTL}](?:[{_RTL} ]*[{_RTL}])?)")
_MARK = "\u200e"  # invisible; counts as a left-to-right letter
_SYMBOLS = "SE|SD|df|OR|RR|Mdn|[bBdFGMNnpQRrtVWz]"
# A symbol is known by the equals sign that follows it, as in "t(23) = " and "p < ".
_IN_A_SENTENCE = re.compile(rf"""(?<![\w"'“])({_SYMBOLS})(?=[12₁₂²′]?(?:\([^()]{{1,40}}\))? [=<>≤≥] ?[−\d.∞])""")
_UNBROKEN = re.compile(r" [=<>≤≥] (?=[−\d.∞])|95% CI")
_IN_A_HEADING = re.compile(rf"(?<![\w'’])({_SYMBOLS})(?=[12₁₂²′]?(?:$| \())")

Run = tuple[str, bool]  # text, and whether it is italic


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def left_to_right(text: str) -> str:
    """Keeps a sentence in order around Hebrew or Arabic labels, which would carry off the numbers next to them."""
    return RIGHT_TO_LEFT.sub(rf"{_MARK}\1{_MARK}", text)


def on_screen(text: str) -> str:
    """As `left_to_right`, and no line breaks inside "p = .028" or "95% CI"."""
    return _UNBROKEN.sub(lambda found: found[0].replace(" ", "\u00a0"), left_to_right(text))


def runs(text: str, *, heading: bool = False) -> list[Run]:
    """APA style sets Latin statistical symbols in italics."""
    pieces = _IN_A_HEADING.split(printable(text)) if heading else _IN_A_SENTENCE.split(printable(text))
    return [(piece, bool(index % 2)) for index, piece in enumerate(pieces) if piece]


def as_markup(text: str, *, heading: bool = False) -> str:
    """HTML that shows exactly this text."""
    pieces = ((html.escape(piece), italic) for piece, italic in runs(left_to_right(text), heading=heading))
    return "".join(f"<i>{piece}</i>" if italic else piece for piece, italic in pieces).replace("\n", "<br>")


def columns_taken(text: str) -> int:
    """Chinese, Japanese and Korean characters are twice as wide as others."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
