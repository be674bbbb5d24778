"""Whether a point or a comma is the decimal mark, column by column."""

import re

from engine.data.readers.numerals import MARKS, NUMBER, fitting_marks, to_numbers
from engine.data.readers.options import Choice, Question, Reading, quoted

MIXED = ""  # in place of a mark, for a column that has both
_OTHER = {".": ",", ",": "."}


def decimal_marks(columns: dict[str, list[str]], reading: Reading) -> dict[str, str]:
    """A column that can be read in one way only speaks for those, like 1,250, that can be read in two."""
    fitting = {name: fitting_marks(texts) for name, texts in columns.items()}
    if not reading.numbers_are_text:  # a spreadsheet's own number 1.234 is never 1234
        for name, marks in fitting.items():
            if marks == [","] and any("." in text and _is_two_faced(text) for text in columns[name]):
                fitting[name] = []
    shown = {marks[0] for marks in fitting.values() if len(marks) == 1} | set(reading.understood.get("decimal", ""))
    agreed: str = reading.options.decimal or ("".join(shown) if len(shown) == 1 else "")
    reading.understood["decimal"] = agreed or "."
    settled = {}
    for name, marks in fitting.items():
        if len(marks) == 2:
            settled[name] = _either_mark(name, columns[name], agreed, reading)
        elif marks:
            settled[name] = marks[0]
            _doubt_only_mark(name, columns[name], marks[0], agreed or ".", reading)
        else:
            settled[name] = MIXED
            reading.doubt(f"{quoted(name)} mixes decimal points and commas. Both were read as the decimal mark.")
    return settled


def numbers_with(texts: list[str], mark: str) -> list[float]:
    if mark != MIXED:
        return to_numbers(texts, mark)
    return [to_numbers([text], fitting_marks([text])[-1 if "," in text else 0])[0] for text in texts]


def _is_two_faced(text: str) -> bool:
    return len(fitting_marks([text])) == 2


def _doubt_only_mark(name: str, texts: list[str], mark: str, usual: str, reading: Reading) -> None:
    if mark != usual:
        example = next(text for text in texts if not NUMBER[usual].fullmatch(text))
        word = "point" if mark == "." else "comma"
        reading.doubt(f"{quoted(name)} was read with a decimal {word}, as in {example}, unlike the rest.")
        return
    grouped = [text for text in texts if _OTHER[mark] in text]
    if grouped and all(map(_is_two_faced, grouped)):  # 1,250 beside 2.5, with no 1,250.5 to show what the comma is
        reading.doubt(f"In {quoted(name)}, {grouped[0]} was read as {to_numbers(grouped[:1], mark)[0]:g}.")


def _either_mark(name: str, texts: list[str], agreed: str, reading: Reading) -> str:
    example = next((text for text in texts if "," in text or "." in text), "")
    if not example or ("." in example and not reading.numbers_are_text):
        return "."
    if not agreed:
        point, comma = (f"{to_numbers([example], mark)[0]:g}" for mark in MARKS)
        if "." in example and not _may_group_with_points(texts, reading):
            if reading.understood.get("separator") == ";":
                reading.doubt(
                    f"In {quoted(name)}, {example} was read as a decimal fraction.",
                    Choice(f"It means {comma}", {"decimal": ","}),
                )
            return "."
        reading.understood["decimal"] = ""
        raise Question(
            f"{quoted(name)} has values such as {example}, which may mean {comma} or {point}. Choose the decimal mark.",
            Choice(f"{example} means {comma}", {"decimal": ","}),
            Choice(f"{example} means {point}", {"decimal": "."}),
        )
    if agreed not in example and not reading.options.decimal:
        other = _OTHER[agreed]
        reading.doubt(
            f"In {quoted(name)}, {example} was read as {example.replace(other, '')}, as the other columns suggest.",
            Choice("It is a decimal fraction", {"decimal": other}),
        )
    return agreed


def _may_group_with_points(texts: list[str], reading: Reading) -> bool:
    """It takes two signs of three: semicolons, 980 beside 1.253, and 1.250, which R and pandas would write as 1.25."""
    separator = reading.understood.get("separator")
    has_hundreds = any(re.fullmatch(r"\d{3}", text) for text in texts)
    has_closing_zero = any("." in text and text.endswith("0") for text in texts)
    return separator != "," and (separator == ";") + has_hundreds + has_closing_zero >= 2
