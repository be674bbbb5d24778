"""A model before it is fitted: its rows, outcome, matrices and groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.arrays import Booleans, Floats
from engine.design.frame import Frame, make_frame
from engine.design.matrices import Design, Encoder, Settings, learn_encoders
from engine.design.terms import Variable, variables_of
from engine.design.transforms import learn_basis
from engine.errors import InputError
from engine.models.groupings import Grouping, make_groupings
from engine.models.outcome import Outcome, make_outcome, trials_of
from engine.models.spec import ModelSpec
from engine.stats.mixed.structure import Structure
from engine.stats.problem import Problem
from engine.stats.whitening import independent_columns

AUTO_POINTS = 25


@dataclass(frozen=True, eq=False)
class Model:
    spec: ModelSpec
    frame: Frame
    outcome: Outcome
    encoders: Mapping[Variable, Encoder]  # of fixed and random terms
    settings: Settings
    design: Design
    kept: Booleans  # the design's columns that are not aliased, which are those of `problem.x`
    groupings: tuple[Grouping, ...]
    problem: Problem

    @cached_property
    def structure(self) -> Structure | None:
        return Structure(self.problem) if self.groupings else None

    @property
    def n_obs(self) -> int:
        return int(self.frame.counts.sum())

    @property
    def points(self) -> int:
        """Of quadrature. By default it is used for a single scalar effect, where Laplace's approximation is biased."""
        random, family, wanted = self.problem.random, self.problem.family, self.spec.quadrature
        possible = len(random) == 1 and family.width == 1
        if wanted == "auto":
            return AUTO_POINTS if possible and random[0].z.shape[1] == 1 and family.name != "gaussian" else 1
        if wanted < 1:
            raise InputError("Quadrature needs at least 1 point.")
        if wanted > 1 and random and not possible:
            raise InputError("Quadrature needs a single grouping factor, and an outcome that is not multinomial.")
        return wanted if random else 1

    def matrix(self, design: Design) -> Floats:
        """Another design's independent columns on this model's rows."""
        x = design.matrix(self.settings, len(self.frame.rows))
        return _columns(x, independent_columns(x, self.problem.family.sizes))


def set_up(data: pd.DataFrame, spec: ModelSpec) -> Model:
    formula = spec.formula
    variables = variables_of([*formula.terms, *(slope for term in formula.random for slope in term.slopes)])
    groups = [name for term in formula.random for name in term.group]
    predictors = [*(variable.column for variable in (*variables, *formula.offsets)), *groups]
    if not formula.outcome:
        raise InputError("The model has no outcome.")
    if formula.outcome in predictors:
        raise InputError(f'"{formula.outcome}" is the outcome, so it cannot also be a predictor or a group.')
    tallies = [formula.outcome, formula.failures, formula.trials] if formula.is_aggregated else []
    frame = make_frame(data, [formula.outcome, *tallies, *predictors, *spec.complete_in], spec.counts, tallies)
    if formula.is_aggregated and not (trials := trials_of(frame, spec)).all():
        frame = frame.take(np.flatnonzero(trials))

    outcome = make_outcome(frame, spec)
    encoders, settings = learn_encoders(frame, variables, spec.coding_of)
    design = Design(formula.terms, formula.intercept, encoders)
    x = design.matrix(settings, len(frame.rows))
    kept = independent_columns(x, outcome.family.sizes)
    if not kept.any():
        raise InputError("The model has no fixed effect. Add the intercept or a predictor.")
    groupings = make_groupings(frame, formula.random, encoders, settings, outcome.family)
    problem = Problem(outcome.family, _columns(x, kept), _offset(frame, spec), tuple(g.effects for g in groupings))
    return Model(spec, frame, outcome, encoders, settings, design, kept, groupings, problem)


def _columns(x: Floats, kept: Booleans) -> Floats:
    return x if kept.all() else x.T[kept].T


def _offset(frame: Frame, spec: ModelSpec) -> Floats | float:
    total: Floats | float = 0.0
    for variable in spec.formula.offsets:
        values = frame.numbers(variable.column)
        columns = learn_basis(variable, values, frame.counts).expand(values)
        if columns.shape[1] > 1:
            raise InputError(f"{variable} has several columns, so it cannot be an offset.")
        total = total + columns[:, 0]
    return total
