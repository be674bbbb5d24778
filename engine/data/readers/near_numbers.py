"""Columns that would be numbers but for a unit, a sign or a stray word."""

import re

import numpy as np

from engine.data.readers.cells import Texts
from engine.data.readers.numerals import is_number, narrow
from engine.data.readers.options import Choice, Reading, quoted
from engine.data.typed_numbers import IDENTIFIER
from engine.results.formats import listed

FEWEST_MEASURED = 5  # distinct numbers, for a column with stray words to look like a measurement
_WITH_UNIT = re.compile(r"[$€£¥\[]? ?([-+−]?[\d.,]*\d) ?([^\d.,]{0,12})")


def as_numbers_choice(label: str, name: str, reading: Reading) -> Choice:
    return Choice(label, {"numeric": (*reading.options.numeric, name)})


def _number_in(text: str) -> str:
    text = narrow(text)
    if is_number(text):
        return text
    match = _WITH_UNIT.fullmatch(text)
    return match[1] if match and is_number(match[1]) else ""


def forced_numbers(name: str, texts: list[str], reading: Reading) -> dict[str, str]:
    found = {text: _number_in(text) for text in texts}
    if lost := [quoted(text) for text, number in found.items() if not number]:
        reading.tell(f"{quoted(name)} was read as numbers, and {listed(lost, 5)} as missing.")
    if len(units := _units(texts)) > 1:
        reading.doubt(f"{quoted(name)} mixes {listed([quoted(unit) for unit in units], 5)}. No unit was converted.")
    return {text: number for text, number in found.items() if number}


def _units(texts: list[str]) -> list[str]:
    return sorted({match[2] for text in texts if not is_number(text) and (match := _WITH_UNIT.fullmatch(text))})


def doubt_near_numbers(name: str, texts: list[str], cells: Texts, reading: Reading) -> None:
    """A measurement that one typing slip, or its unit, has turned into categories."""
    sample = texts[:1000]
    numbers = [text for text in sample if is_number(text)]
    counts = dict(zip(cells.values, cells.counts().tolist(), strict=True)) if numbers else {}
    words = sum(counts.get(text, 0) for text in set(sample) - set(numbers))
    slip = bool(numbers) and words <= max(1, 0.02 * len(cells)) < sum(counts[text] for text in numbers)
    if (slip or len(numbers) >= max(FEWEST_MEASURED, 0.7 * len(sample))) and not IDENTIFIER.search("\n".join(numbers)):
        word = next(text for text in texts if not is_number(narrow(text)))
        row = int(np.argmax(cells.codes == cells.values.index(word))) + 1
        reading.doubt(
            f"{quoted(name)} holds numbers, but was read as categories because data row {row:,} has {quoted(word)}.",
            as_numbers_choice("Read as numbers, and words as missing", name, reading),
        )
    elif _carry_one_unit(sample):
        reading.doubt(
            f"{quoted(name)} was read as categories: its numbers carry a unit or sign, as in {quoted(sample[0])}.",
            as_numbers_choice("Read as numbers", name, reading),
        )


def _carry_one_unit(texts: list[str]) -> bool:
    """A few values such as "5 mg" are the levels of a design; percentages, prices and PsychoPy's [0.5] seldom are."""
    fewest = 3 if re.search(r"[%$€£¥\]]", texts[0]) else 2 * FEWEST_MEASURED
    return len(texts) >= fewest and all(map(_number_in, texts)) and len(_units(texts)) == 1
