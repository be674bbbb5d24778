"""From data columns to a table of counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.phrases import sentences
from engine.data.columns import levels_of
from engine.data.typed_table import MOST_LEVELS, NOUNS, CountTable, check_shape, unused_name
from engine.design.frame import Factor, Frame, make_frame
from engine.errors import InputError
from engine.models.outcome_notices import forgotten_counts_notice
from engine.results.blocks import Notice
from engine.results.formats import counted, listed


@dataclass(frozen=True)
class Tabulation:
    table: CountTable  # no layer, row or column is empty
    empty: tuple[tuple[str, ...], ...]  # for each axis, the levels that occur in the data but count nothing
    left_out: str

    @property
    def size(self) -> str:
        return sentences(f"{counted(self.table.counts.sum(), 'observation')}.", self.left_out)

    def set_aside(self) -> list[Notice]:
        parts = [
            f"{noun}{'s' * (len(levels) > 1)} {listed([quote(level) for level in levels])}"
            for noun, levels in zip(NOUNS, self.empty, strict=True)
            if levels
        ]
        return [Notice(f"Set aside for being empty: {'; '.join(parts)}.")] if parts else []


def quote(level: str) -> str:
    return f'"{level}"'


def complete_rows(data: pd.DataFrame, names: list[str], counts: str) -> Frame:
    chosen = [*names, counts] if counts else names
    if twice := next((name for name in chosen if chosen.count(name) > 1), ""):
        raise InputError(f'"{twice}" is chosen twice. Each place needs a different column.')
    return make_frame(data, names, counts)


def categories(frame: Frame, name: str, most: int) -> Factor:
    values = frame.columns[name]
    found = len(values.levels) if isinstance(values, Factor) else len(pd.unique(values))
    if found > most:
        raise InputError(
            f'"{name}" has {found:,} different values, and a table may have {most:,}. '
            "Choose a column of categories, or group the values first."
        )
    return frame.factor(name)


def tabulate(data: pd.DataFrame, layer: str, row: str, column: str, counts: str) -> Tabulation:
    """An axis whose name is "" has one level."""
    names = layer, row, column
    frame = complete_rows(data, [name for name in names if name], counts)
    whole = Factor(np.zeros(1, np.intp), ("",))
    factors = [categories(frame, name, most) if name else whole for name, most in zip(names, MOST_LEVELS, strict=True)]
    shape = [len(factor.levels) for factor in factors]
    check_shape(shape)
    cells = (factors[0].codes * shape[1] + factors[1].codes) * shape[2] + factors[2].codes
    table = CountTable(
        names,
        tuple(factor.levels for factor in factors),
        np.bincount(cells, frame.counts, int(np.prod(shape))).reshape(shape),
        tuple(factor.ordered for factor in factors),
        counts or (unused_name("count", names) if "count" in names else "count"),
    )
    empty = []
    for name, factor in zip(names, factors, strict=True):
        kept = set(factor.levels)
        occurring = levels_of(data[name]) if name and len(frame.rows) < len(data) else ()
        empty.append(tuple(level for level in occurring if level not in kept))
    return Tabulation(table, tuple(empty), frame.left_out())


def forgotten_counts(table: CountTable, counts: str) -> list[Notice]:
    """Tabulated data, read as single cases, gives the same count in every cell."""
    if counts or table.counts.size == 1 or (table.counts != table.counts.flat[0]).any():
        return []
    return [forgotten_counts_notice(table.counts.flat[0])]
