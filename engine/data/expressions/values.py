"""What an expression works on: for each row a number, a truth value or a text, any of which may be missing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from engine.arrays import Booleans, Floats
from engine.data.columns import as_factor, as_numbers, factor_from, kind_of, levels_of, numbers_in, stacked
from engine.errors import InputError

_TRUTHS = {"false": 0.0, "true": 1.0}


@dataclass(frozen=True, eq=False)
class Value:
    kind: Literal["number", "truth", "text"]
    data: Any  # a Categorical for text, and otherwise floats with NaN for missing
    name: str = "this"  # for messages
    literal: str | float | None = None  # if it was written out in the expression
    is_na: bool = False  # the word NA

    @classmethod
    def of(cls, values: pd.Series) -> "Value":
        if kind_of(values) == "numeric":
            return cls("number", as_numbers(values), f'"{values.name}"')
        return cls("text", as_factor(values), f'"{values.name}"')

    @classmethod
    def constant(cls, value: str | float | bool | None, rows: int) -> "Value":
        if isinstance(value, str):
            return cls("text", factor_from(np.broadcast_to(np.int8(0), rows), [value]), f'"{value}"', value)
        numbers = np.broadcast_to(np.nan if value is None else float(value), rows)
        return cls("number" if isinstance(value, float) else "truth", numbers, literal=value, is_na=value is None)

    @classmethod
    def number(cls, numbers: Floats) -> "Value":
        return cls("number", np.where(np.isfinite(numbers), numbers, np.nan))

    @classmethod
    def truth(cls, holds: Booleans, unknown: Booleans | bool = False) -> "Value":
        return cls("truth", np.where(unknown, np.nan, holds))

    @property
    def missing(self) -> Booleans:
        return np.asarray(pd.isna(self.data))

    @property
    def levels(self) -> list[str]:
        return list(self.factor.categories.tolist())

    @property
    def factor(self) -> pd.Categorical:
        if self.kind == "truth":
            return factor_from(np.nan_to_num(self.data, nan=-1).astype(int), ["FALSE", "TRUE"])
        return as_factor(pd.Series(self.data))

    @property
    def numbers(self) -> Floats:
        """A column of TRUE and FALSE counts as 1 and 0."""
        if self.kind == "text" and not self._is_truth_text:
            raise InputError(
                f"Numbers are needed, but {self.name} is text. If it holds numbers, put it inside number( )."
            )
        return self.readable_numbers

    @property
    def readable_numbers(self) -> Floats:
        """NaN where a text is not a number."""
        if self.kind != "text":
            return np.asarray(self.data)
        truths = [_TRUTHS.get(level.lower(), np.nan) for level in self.levels]
        return self.by_level(np.fmax(numbers_in(self.levels), truths))

    @property
    def truths(self) -> Floats:
        """1, 0 or NaN."""
        is_truth = self._is_truth_text if self.kind == "text" else (np.isin(self.data, (0, 1)) | self.missing).all()
        if not is_truth:
            raise InputError(f"A condition is needed, but {self.name} is not true or false. Compare it with a value.")
        return self.readable_numbers

    @property
    def _is_truth_text(self) -> bool:
        return all(level.lower() in _TRUTHS for level in levels_of(pd.Series(self.data)))

    def by_level(self, results: Sequence[float] | Floats) -> Floats:
        """Spread one result for each level over the rows."""
        return np.append(np.asarray(results, dtype=float), np.nan).take(self.factor.codes)

    def tested(self, test: Callable[[str], bool]) -> "Value":
        return Value("truth", self.by_level([test(level) for level in self.levels]))

    def column(self) -> Floats | pd.Categorical:
        """As it is stored in a table."""
        return np.array(self.data) if self.kind == "number" else self.factor.copy()


def chosen(condition: Floats, first: Value, second: Value) -> Value:
    """`first` where the condition is 1, `second` where it is 0, and missing where it is unknown."""
    kinds = {value.kind for value in (first, second)}
    if "text" not in kinds:
        numbers = np.where(np.isnan(condition), np.nan, np.where(condition == 1, first.data, second.data))
        return Value("number" if "number" in kinds else "truth", numbers)
    rows = len(condition)
    both = stacked([value.factor for value in (first, second) if not value.is_na])
    if first.is_na or second.is_na:
        codes = np.where(condition == second.is_na, both.codes, -1)
    else:
        codes = np.select([condition == 1, condition == 0], [both.codes[:rows], both.codes[rows:]], -1)
    return Value("text", factor_from(codes, both.categories.tolist(), ordered=bool(both.ordered)))
