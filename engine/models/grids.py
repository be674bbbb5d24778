"""Rows of predictor values at which to predict, with the predictors that are not set averaged over."""

import copy
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.arrays import Floats
from engine.data.columns import level_name
from engine.design.matrices import Design, Encoder, FactorEncoder, Settings
from engine.design.terms import Variable
from engine.design.transforms import learn_basis
from engine.errors import InputError
from engine.models.fitted import FittedModel
from engine.stats.families.conditional import Conditional

Weighting = Literal["equal", "observed"]
Values = Mapping[str, Sequence[str] | Floats]


@dataclass(frozen=True)
class Grid:
    """Rows of predictor values."""

    x: Floats  # NaN in a row that the data cannot estimate, such as an empty cell
    z: tuple[Floats, ...]  # the columns of each grouping's effects
    offset: Floats | float


@dataclass(frozen=True)
class _Averaged:
    """Stands in for an encoder, and gives every row the same mixture of its values."""

    encoder: Encoder
    values: Floats
    shares: Floats

    def columns(self, settings: Settings, n_rows: int, every_level: bool) -> Floats:
        each = self.encoder.columns({self.encoder.variable: self.values}, len(self.values), every_level)
        return np.repeat(each @ self.shares[:, None], n_rows, axis=1)


def two_values(numbers: Floats) -> Floats | None:
    """The values of a column that has only two, such as 0 and 1, and so is treated as a factor."""
    low, high = numbers.min(), numbers.max()
    return np.array([low, high]) if low < high and ((numbers == low) | (numbers == high)).all() else None


class GridMaker:
    """A factor that is not set is averaged over, by `weighting`; a number that is not set is at its mean."""

    def __init__(self, fit: FittedModel, weighting: Weighting = "equal") -> None:
        self._fit, self._model, self._weighting = fit, fit.model, weighting

    def at(self, values: Values) -> Grid:
        """`values` gives, for some columns, the level or number in each row."""
        return self.of(*self._settings(values), self.offset(values))

    def changes(self, values: Values) -> Floats:
        """In x, from each odd row of the values to the next. A change may be estimable where neither row is."""
        full = self._matrix(self._model.design, *self._settings(values))
        return self._estimable(full[1::2] - full[::2])

    def offset(self, values: Values) -> Floats | float:
        frame = self._model.frame
        total: Floats | float = 0.0
        for variable in self._model.spec.formula.offsets:
            given = np.asarray(values.get(variable.column, [self.mean(variable.column)]), dtype=float)
            total = total + learn_basis(variable, frame.numbers(variable.column), frame.counts).expand(given)[:, 0]
        return total

    def of(self, settings: Settings, n_rows: int, offset: Floats | float) -> Grid:
        z = (
            np.hstack([self._matrix(design, settings, n_rows) for design in grouping.designs])[:, grouping.kept]
            for grouping in self._model.groupings
        )
        return Grid(self._estimable(self._matrix(self._model.design, settings, n_rows)), tuple(z), offset)

    def _settings(self, values: Values) -> tuple[Settings, int]:
        settings = {v: self._setting(v, values[v.column]) for v in self._model.encoders if v.column in values}
        return settings, max(map(len, values.values()), default=1)

    def _matrix(self, design: Design, settings: Settings, n_rows: int) -> Floats:
        stand_in: Any = copy.copy(design)
        stand_in.encoders = design.encoders | {v: self._averaged(v) for v in design.encoders if v not in settings}
        return np.asarray(stand_in.matrix(settings, n_rows))

    def _estimable(self, full: Floats) -> Floats:
        """The columns that were kept, with NaN in the rows that depend on the others."""
        kept = self._model.kept
        x = full[:, kept]
        if not kept.all():
            x[~np.isclose(x @ self._aliases, full[:, ~kept], rtol=1e-6, atol=1e-6).all(axis=1)] = np.nan
        return x

    def mean(self, column: str) -> float:
        return float(np.average(self._model.frame.numbers(column), weights=self._fit.family.sizes))

    @cached_property
    def _aliases(self) -> Floats:
        """The columns that were left out, as combinations of those kept."""
        model = self._model
        full = model.design.matrix(model.settings, len(model.frame.rows))
        if isinstance(self._fit.family, Conditional):
            full = self._fit.family.within_sets(full)
        kept, aliased = full[:, model.kept], full[:, ~model.kept]
        lengths = np.linalg.norm(kept, axis=0)
        return np.asarray(np.linalg.lstsq(kept / lengths, aliased)[0] / lengths[:, None])

    def _setting(self, variable: Variable, given: Sequence[str] | Floats) -> Floats:
        encoder = self._model.encoders[variable]
        if not isinstance(encoder, FactorEncoder):
            return np.asarray(given, dtype=float)
        position = {level: index for index, level in enumerate(encoder.levels)}
        levels = [level_name(value) for value in given]
        if unknown := [level for level in levels if level not in position]:
            raise InputError(f'The model has not seen the level "{unknown[0]}" of "{variable.column}".')
        return np.array([position[level] for level in levels])

    def _averaged(self, variable: Variable) -> _Averaged:
        encoder, seen = self._model.encoders[variable], self._model.settings[variable]
        if isinstance(encoder, FactorEncoder):
            values, codes = np.arange(len(encoder.levels)), seen
        elif (pair := two_values(seen)) is not None:
            values, codes = pair, seen == pair[1]
        else:
            return _Averaged(encoder, np.array([self.mean(variable.column)]), np.ones(1))
        totals = np.bincount(codes, self._fit.family.sizes) if self._weighting == "observed" else np.ones(len(values))
        return _Averaged(encoder, values, totals / totals.sum())


def make_grid(fit: FittedModel, values: Values, weighting: Weighting = "equal") -> Grid:
    return GridMaker(fit, weighting).at(values)


def crossed(values: Values) -> dict[str, list[Any]]:
    """Every combination, with the last column varying fastest."""
    rows = list(itertools.product(*values.values()))
    return {name: [row[index] for row in rows] for index, name in enumerate(values)}


def own_grid(fit: FittedModel) -> Grid:
    """The rows that the model was fitted to."""
    problem = fit.model.problem
    return Grid(problem.x, tuple(effects.z for effects in problem.random), problem.offset)
