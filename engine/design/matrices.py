"""Model matrices with R's columns, names and order. A design remembers its codings, so predictions match the fit."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.design.codings import Coding, CodingMatrix, coding_matrix
from engine.design.frame import Factor, Frame
from engine.design.terms import Term, Variable, term_label, variables_of
from engine.design.transforms import Basis, learn_basis
from engine.errors import InputError

MOST_LEVELS = 500
MOST_COLUMNS = 1000
MOST_CELLS = 500_000_000  # 4 GB

Settings = Mapping[Variable, Floats]
"""For each variable, a value in each row: a number, or the index of a level. A factor left out is averaged over."""


@dataclass(frozen=True)
class FactorEncoder:
    variable: Variable
    levels: tuple[str, ...]
    coding: Coding
    coded: CodingMatrix

    def columns(self, settings: Settings, n_rows: int, every_level: bool) -> Floats:
        by_level = (np.eye(len(self.levels)) if every_level else self.coded.matrix).T
        if self.variable not in settings:
            return np.repeat(by_level.mean(axis=1, keepdims=True), n_rows, axis=1)
        return np.asarray(by_level.take(settings[self.variable], axis=1))

    def names(self, every_level: bool) -> list[tuple[str, str]]:
        suffixes, labels = (self.levels, self.levels) if every_level else (self.coded.suffixes, self.coded.labels)
        return [(f"{self.variable}{s}", f"{self.variable.column}: {t}") for s, t in zip(suffixes, labels, strict=True)]


@dataclass(frozen=True)
class NumberEncoder:
    variable: Variable
    basis: Basis

    def columns(self, settings: Settings, n_rows: int, every_level: bool) -> Floats:
        return self.basis.expand(settings[self.variable]).T

    def names(self, every_level: bool) -> list[tuple[str, str]]:
        return [(f"{self.variable}{s}", t) for s, t in zip(self.basis.suffixes, self.basis.labels, strict=True)]


Encoder = FactorEncoder | NumberEncoder


def learn_encoders(
    frame: Frame, variables: Iterable[Variable], coding_of: Callable[[str], Coding]
) -> tuple[dict[Variable, Encoder], Settings]:
    """An encoder for each variable, and the settings of the frame's own rows."""
    encoders: dict[Variable, Encoder] = {}
    settings = {}
    for variable in variables:
        name = variable.column
        if variable.transform == "factor" or (not variable.transform and isinstance(frame.columns[name], Factor)):
            factor = frame.factor(name)
            _check_levels(name, factor)
            coding = coding_of(name)
            encoders[variable] = FactorEncoder(variable, factor.levels, coding, coding_matrix(coding, factor.levels))
            settings[variable] = factor.codes
        else:
            settings[variable] = values = frame.numbers(name)
            if np.abs(values).max() > 1e50:
                raise InputError(f'"{name}" has values beyond 10⁵⁰. Correct them, or use a larger unit.')
            encoders[variable] = NumberEncoder(variable, learn_basis(variable, values, frame.counts))
    return encoders, settings


def _check_levels(name: str, factor: Factor) -> None:
    k = len(factor.levels)
    if k == 1:
        raise InputError(f'"{name}" is "{factor.levels[0]}" in every row analysed, so it cannot be a predictor.')
    if k > MOST_LEVELS:
        raise InputError(
            f'"{name}" has {k:,} levels, and a predictor may have {MOST_LEVELS}. '
            "If it identifies participants or items, make it a grouping factor."
        )


class Design:
    """The columns for some terms. The intercept is the empty term; if `absorbed` by matched sets, it has no column."""

    def __init__(
        self, terms: tuple[Term, ...], intercept: bool, encoders: Mapping[Variable, Encoder], absorbed: bool = False
    ) -> None:
        self.terms: tuple[Term, ...] = ((), *terms) if intercept and not absorbed else terms
        self.encoders = {variable: encoders[variable] for variable in variables_of(terms)}
        self._every_level = self._choose_indicators(intercept or absorbed)
        self.names: list[str] = []  # R's
        self.labels: list[str] = []  # for people
        self.columns_of: dict[Term, range] = {}
        for term in self.terms:
            parts = [self.encoders[variable].names(self._every_level[term, variable]) for variable in term]
            width = math.prod(map(len, parts))
            if len(self.names) + width > MOST_COLUMNS:
                raise InputError(
                    f"With {term_label(term)} the model has {len(self.names) + width:,} coefficients, and it may have "
                    f"{MOST_COLUMNS:,}. Remove interactions or merge levels."
                )
            self.columns_of[term] = range(len(self.names), len(self.names) + width)
            for combination in itertools.product(*reversed(parts)):  # the first variable varies fastest
                self.names.append(":".join(name for name, _ in reversed(combination)) or "(Intercept)")
                self.labels.append(" × ".join(label for _, label in reversed(combination)) or "Intercept")

    def _choose_indicators(self, has_constant: bool) -> dict[tuple[Term, Variable], bool]:
        """R's rule: a factor gets a column for every level where the term without it is not in the model."""
        every_level = {}
        earlier: list[set[Variable]] = []
        for term in self.terms:
            for variable in term:
                rest = set(term) - {variable}
                covered = any(rest <= other for other in earlier) if rest else has_constant
                every_level[term, variable] = not covered
                has_constant |= not rest and isinstance(self.encoders[variable], FactorEncoder)
            earlier.append(set(term))
        return every_level

    def matrix(self, settings: Settings, n_rows: int) -> Floats:
        """Stored by columns, which is how the solvers read it."""
        if n_rows * len(self.names) > MOST_CELLS:
            raise InputError(
                f"{n_rows:,} rows by {len(self.names):,} coefficients is too large for memory. "
                "Remove predictors, or collapse the rows to counts."
            )
        transposed = np.ones((len(self.names), n_rows))
        encoded: dict[tuple[Variable, bool], Floats] = {}
        for term, columns in self.columns_of.items():
            product = None
            for variable in term:
                key = variable, self._every_level[term, variable]
                if key not in encoded:
                    encoded[key] = self.encoders[variable].columns(settings, n_rows, key[1])
                product = encoded[key] if product is None else (encoded[key][:, None] * product).reshape(-1, n_rows)
            if product is not None:
                transposed[columns.start : columns.stop] = product
        return transposed.T
