"""From cells to columns: numbers where every cell is one, and levels otherwise."""

import re
from itertools import compress, filterfalse

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.columns import factor_from, level_sizes, natural_order, regrouped
from engine.data.readers.blanks import Table, settle_codes, settle_labels
from engine.data.readers.cells import Columns, Texts
from engine.data.readers.decimals import decimal_marks, numbers_with
from engine.data.readers.near_numbers import as_numbers_choice, doubt_near_numbers, forced_numbers
from engine.data.readers.numerals import GAPS, SHEET_ERRORS, are_item_numbers, is_number, narrow
from engine.data.readers.options import Choice, Reading, quoted
from engine.data.summary import case_variants
from engine.data.typed_numbers import IDENTIFIER
from engine.results.formats import counted, listed

MOST_SORTED_LEVELS = 20_000  # more are identifiers or free text, and keep the order of the file


def typed(columns: Columns, reading: Reading) -> pd.DataFrame:
    options = reading.options
    absent = {"", *options.missing, *SHEET_ERRORS}
    spellings: dict[str, dict[str, str]] = {}  # for each numeric column, the number in each of its texts
    for name, cells in columns.items():
        reading.progress.report("Finding the kind of each column")
        if isinstance(cells, Texts) and (found := _numerals(name, cells, absent, reading)) is not None:
            spellings[name] = found
    marks = decimal_marks({name: list(found.values()) for name, found in spellings.items()}, reading)
    table: Table = {}
    for name, cells in columns.items():
        reading.progress.check()
        if isinstance(cells, Texts):
            cells = _numbers(cells, spellings[name], marks[name]) if name in marks else factor(cells, absent)
        elif isinstance(cells, pd.Categorical):  # the format has its own missing values, so "NA" is a level
            cells = cells.remove_categories(
                [code for code in options.missing if code != "NA" and code in cells.categories]
            )
        table[name] = _with_variants_settled(name, cells, reading) if isinstance(cells, pd.Categorical) else cells
    settle_labels(table, columns, reading)
    settle_codes(table, reading)
    return pd.DataFrame(table, copy=False)


def factor(cells: Texts, absent: set[str], *, sort: bool = True, ordered: bool = False) -> pd.Categorical:
    """Unless sorted, the levels are all of the values, in their order."""
    values = cells.values
    used = compress(range(len(values)), cells.counts().tolist()) if sort else range(len(values))
    order = [index for index in used if values[index] not in absent]
    if sort and len(order) <= MOST_SORTED_LEVELS:
        order.sort(key=lambda index: natural_order(values[index]))
    position = np.full(len(values), -1, np.int32)
    position[order] = np.arange(len(order))
    return factor_from(position[cells.codes], [values[index] for index in order], ordered=ordered)


def _numerals(name: str, cells: Texts, absent: set[str], reading: Reading) -> dict[str, str] | None:
    """The number that each text holds, or None if the column is one of categories."""
    present = list(filterfalse(absent.__contains__, cells.present()))
    texts = list(filterfalse(GAPS.__contains__, present))
    if name in reading.options.numeric:
        return forced_numbers(name, texts, reading)
    if not texts:
        return None if present else {}
    if not all(is_number(narrow(text)) for text in texts):
        doubt_near_numbers(name, texts, cells, reading)
        _doubt_na_as_code(name, texts, cells, reading)
        return None
    if IDENTIFIER.search("\n".join(texts)):
        _doubt_lost_zeros(name, texts, reading)
        return None
    if reading.options.decimal != "," and reading.understood.get("separator") != ";" and _are_ticks(texts):
        reading.doubt(
            f"{quoted(name)} was read as lists of ticked answers, such as {quoted(max(texts, key=len))}.",
            as_numbers_choice("Read as decimal numbers", name, reading),
        )
        return None
    if are_item_numbers(texts):
        reading.doubt(
            f"{quoted(name)} was read as categories, because its .1 and .10 seem to be different items.",
            as_numbers_choice("Read as decimal numbers", name, reading),
        )
        return None
    if gaps := sorted(set(present) & GAPS):
        reading.tell(f"Among the numbers of {quoted(name)}, {listed([quoted(gap) for gap in gaps])} means missing.")
    return {text: narrow(text) for text in texts}


def _are_ticks(texts: list[str]) -> bool:
    """Surveys write "1,3" where the first and third box were ticked."""
    if not all(re.fullmatch(r"[1-9](,[1-9])?", text) for text in texts):
        return False
    pairs = [text for text in texts if "," in text]
    return all(text[0] < text[2] for text in pairs) and any(text[2] != "5" for text in pairs)  # not just halves


def _doubt_lost_zeros(name: str, texts: list[str], reading: Reading) -> None:
    """A spreadsheet saves 007 as 7, so the items of stacked files may come in both spellings. One pair is chance."""
    known = set(texts)
    padded = [text for text in texts if text[0] == "0" and text.lstrip("0") in known]
    if len(padded) > 1:
        pair = f"{quoted(padded[0])} and {quoted(padded[0].lstrip('0'))}"
        reading.doubt(
            f"In {quoted(name)}, pairs such as {pair} were read as different levels.",
            as_numbers_choice("They are one: read as numbers", name, reading),
        )


def _doubt_na_as_code(name: str, texts: list[str], cells: Texts, reading: Reading) -> None:
    """NA is also North America, Namibia and someone's initials."""
    missing = reading.options.missing
    among_codes = len(texts) > 1 and all(re.fullmatch("[A-Z]{2}", text) for text in texts)
    if among_codes and "NA" in missing and "NA" in cells.present():
        reading.doubt(
            f'In {quoted(name)}, "NA" was read as missing, but may be a code like {quoted(texts[0])}.',
            Choice("It is a level", {"missing": tuple(code for code in missing if code != "NA")}),
        )


def _numbers(cells: Texts, spellings: dict[str, str], mark: str) -> Floats:
    by_value = np.full(len(cells.values), np.nan)
    by_value[[value in spellings for value in cells.values]] = numbers_with(list(spellings.values()), mark)
    return by_value[cells.codes]


def _with_variants_settled(name: str, values: pd.Categorical, reading: Reading) -> pd.Categorical:
    """Levels that differ only in spelling are pointed out or, on request, merged into the commonest spelling."""
    variants = case_variants(values.categories, MOST_SORTED_LEVELS)
    if not variants:
        return values
    examples = "; ".join(listed([f'"{level[:60]}"' for level in group], 4) for group in variants[:3])
    examples += f"; and {counted(len(variants) - 3, 'more set')}" if len(variants) > 3 else ""
    merging = reading.options.merge_case
    if name not in merging:
        reading.doubt(
            f"{quoted(name)} has levels that differ only in letter case, spacing or punctuation: {examples}.",
            Choice("Merge them", {"merge_case": (*merging, name)}),
        )
        return values
    reading.tell(f"In {quoted(name)}, these levels were merged: {examples}.")
    sizes = dict(zip(values.categories, level_sizes(values).tolist(), strict=True))
    usual = {level: max(group, key=sizes.__getitem__) for group in variants for level in group}
    return regrouped(values, [usual.get(level, level) for level in sizes], ordered=bool(values.ordered))
