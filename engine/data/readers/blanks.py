"""Numbers that may stand for a blank, such as 999, and blanks that may stand for the label above them."""

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.columns import level_name
from engine.data.readers.cells import Cells, Columns, Texts, equal_to
from engine.data.readers.numerals import narrow
from engine.data.readers.options import Choice, Reading, quoted
from engine.data.typed_numbers import number_in
from engine.results.formats import listed

Table = dict[str, Floats | pd.Categorical]

NINES = (99, 999, 9999, 99999, -9, -99, -999, -9999)
# Surveys use these beside the nines, for "refused" or "does not apply".
OTHER_CODES = (77, 88, 97, 98, 777, 888, 997, 998, 7777, 8888, 9997, 9998, -7, -8, -66, -77, -88, -97, -98)
FAR = 5  # a code is at least this many times the size of every real value, unless its sign gives it away
FEWEST_REAL = 5  # values, to tell a code from


def settle_codes(table: Table, reading: Reading) -> None:
    """Make the user's codes missing, and point out numbers that look like more of them."""
    options, suspected = reading.options, list[tuple[str, float]]()
    everywhere = [number_in(narrow(code).replace(",", ".")) for code in options.missing]
    for name, numbers in table.items():
        reading.progress.check()
        if isinstance(numbers, pd.Categorical):
            continue
        codes = [*everywhere, *(code for column, code in options.missing_in if column == name)]
        if not np.isnan(codes).all():
            table[name] = numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
        suspected += [(name, code) for code in _codes_among(numbers)]
    if suspected:
        found = listed([f"{level_name(code)} in {quoted(name)}" for name, code in suspected], 5)
        reading.doubt(
            f"Read as numbers, but may be codes for a missing value: {found}.",
            Choice("Read them as missing", {"missing_in": (*options.missing_in, *suspected)}),
        )


def _codes_among(numbers: Floats) -> list[float]:
    if np.fmin.reduce(numbers) not in NINES and np.fmax.reduce(numbers) not in NINES:
        return []
    is_code = np.isin(numbers, NINES + OTHER_CODES)
    real = numbers[~is_code & ~np.isnan(numbers)]
    if len(real) < FEWEST_REAL:
        return []
    codes = np.unique(numbers[is_code]).tolist()
    return [code for code in codes if abs(code) > FAR * np.abs(real).max() or code < 0 <= real.min()]


def settle_labels(table: Table, columns: Columns, reading: Reading) -> None:
    """Pivot tables and merged cells give a label only in the first of its rows. `columns` are as written."""
    filled, suspected = reading.options.fill_down, list[str]()
    for index, (name, values) in enumerate(table.items()):
        if not (_labels_runs(values, distinctly=not index) and _gaps_are_blank(values, columns[name])):
            if pd.isna(values[0]):  # the first row is of another kind, such as an experiment's instructions
                suspected.clear()
            break
        suspected += [name] if name not in filled else []
    for name in filled:
        if name in table:
            column = pd.Series(table[name]).ffill()
            table[name] = column.array if isinstance(column.array, pd.Categorical) else column.to_numpy()
    if suspected:
        reading.doubt(
            f"The blank cells of {listed([quoted(name) for name in suspected])} were read as missing, "
            "but may stand for the value above them.",
            Choice("Fill them from above", {"fill_down": (*filled, *suspected)}),
        )


def _gaps_are_blank(values: Floats | pd.Categorical, cells: Cells | pd.Categorical) -> bool:
    """Whoever writes NA means a missing value."""
    return not isinstance(cells, Texts) or np.array_equal(pd.isna(values), equal_to(cells, ""))


def _labels_runs(values: Floats | pd.Categorical, *, distinctly: bool) -> bool:
    """Whether the column starts with a value, and is at least half blank."""
    rows = np.flatnonzero(pd.notna(values))
    if not 2 <= len(rows) <= len(values) / 2 or rows[0]:
        return False
    labels = pd.Index(values[rows])
    if isinstance(values, pd.Categorical):
        return not distinctly or labels.is_unique
    # Numbered groups, and not the response times that only some rows have.
    return labels.is_unique and labels.is_monotonic_increasing and np.array_equal(labels, np.round(values[rows]))
