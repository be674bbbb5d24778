"""A model before it is fitted: its rows, outcome, matrices and groups."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.arrays import Booleans, Floats
from engine.design.frame import Frame, make_frame
from engine.design.matrices import Design, Encoder, FactorEncoder, Settings, learn_encoders
from engine.design.terms import Term, Variable, variables_of
from engine.design.transforms import learn_basis
from engine.errors import InputError
from engine.models.groupings import Grouping, make_groupings
from engine.models.outcome import Outcome, make_outcome, trials_of, with_successes
from engine.models.spec import ModelSpec
from engine.stats.dispersion import Dispersion
from engine.stats.families import Binomial, Family, Gaussian
from engine.stats.families.conditional import Conditional
from engine.stats.glm import least_squares
from engine.stats.mixed.structure import Structure
from engine.stats.problem import Problem
from engine.stats.whitening import independent_columns, whitened

AUTO_POINTS = 25
WIDEST_LOG_OFFSET = 30  # exposures that differ by a factor of 10¹³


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
    idle_sets: tuple[int, int] = (0, 0)  # the matched sets left out for having one outcome, and their observations
    poisson_dispersion: Dispersion | None = None  # if that is why the family is the negative binomial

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
        return self.independent(design.matrix(self.settings, len(self.frame.rows)))

    def independent(self, x: Floats) -> Floats:
        return _estimable(x, self.problem.family)[0]

    def design_of(self, terms: tuple[Term, ...], encoders: Mapping[Variable, Encoder] | None = None) -> Design:
        """Other terms, with this model's intercept."""
        formula = self.spec.formula
        return Design(terms, formula.intercept, encoders or self.encoders, absorbed=bool(formula.strata))


def set_up(data: pd.DataFrame, spec: ModelSpec) -> Model:
    formula = spec.formula
    variables = variables_of([*formula.terms, *(slope for term in formula.random for slope in term.slopes)])
    frame = _rows(data, spec, variables)
    outcome, idle_sets = make_outcome(frame, spec), (0, 0)
    if formula.strata:
        frame, outcome, idle_sets = _matched(frame, outcome, spec)
    encoders, settings = learn_encoders(frame, variables, spec.coding_of)
    _refuse_identifiers(encoders, outcome.family)
    design = Design(formula.terms, formula.intercept, encoders, absorbed=bool(formula.strata))
    x, kept = _estimable(design.matrix(settings, len(frame.rows)), outcome.family)
    if formula.strata and not kept.any():
        raise InputError(
            f'A model of matched sets needs a predictor that varies within the sets of "{formula.strata}".'
        )
    if not kept.any():
        raise InputError("The model has no fixed effect. Add the intercept or a predictor.")
    groupings = make_groupings(frame, formula.random, encoders, settings, outcome.family)
    random = tuple(grouping.effects for grouping in groupings)
    problem = Problem(outcome.family, x, _offset(frame, spec, outcome.family), random)
    if isinstance(outcome.family, Gaussian):
        _require_residuals(problem, outcome.family, outcome.name)
    return Model(spec, frame, outcome, encoders, settings, design, kept, groupings, problem, idle_sets)


def _rows(data: pd.DataFrame, spec: ModelSpec, variables: tuple[Variable, ...]) -> Frame:
    formula = spec.formula
    groups = [formula.strata, *(name for term in formula.random for name in term.group)]
    predictors = [*(variable.column for variable in (*variables, *formula.offsets)), *groups]
    if not formula.outcome:
        raise InputError("The model has no outcome.")
    if formula.outcome in predictors:
        raise InputError(f'"{formula.outcome}" is the outcome, so it cannot also be a predictor or a group.')
    if formula.outcome in (spec.counts, spec.weights, spec.cluster):
        raise InputError(f'"{formula.outcome}" is the outcome, so it cannot also be the counts, weights or clusters.')
    if formula.random and (spec.robust or spec.cluster or formula.strata):
        wanted = "matched sets" if formula.strata else "robust standard errors"
        raise InputError(f"A model can have grouping factors or {wanted}, but not both. Remove one of them.")
    tallies = [formula.outcome, formula.failures] if formula.failures else [formula.trials]
    names = [formula.outcome, *tallies, *predictors, spec.weights, spec.cluster, *spec.complete_in]
    frame = make_frame(data, names, spec.counts, tallies)
    if formula.trials:
        frame = with_successes(frame, spec)
    if formula.is_aggregated and not (trials := trials_of(frame, spec)).all():
        frame = frame.take(np.flatnonzero(trials))
    if spec.weights:
        weights = frame.numbers(spec.weights)
        if weights.min() < 0 or not 1e-50 < weights.max() < 1e50:
            raise InputError(
                f'The weights "{spec.weights}" must be positive and below 10⁵⁰, '
                f"but they run from {weights.min():g} to {weights.max():g}."
            )
        frame = frame.take(np.flatnonzero(weights))
    return frame


def _matched(frame: Frame, outcome: Outcome, spec: ModelSpec) -> tuple[Frame, Outcome, tuple[int, int]]:
    """A set in which everyone has the same outcome says nothing about the odds ratios, and is left out."""
    family, name = outcome.family, spec.formula.strata
    if not isinstance(family, Binomial) or family.link_name != "logit":
        raise InputError("A model of matched sets needs a binary outcome and the logit link.")
    sets = frame.factor(name).codes
    mixed = (np.bincount(sets, family.successes) > 0) & (np.bincount(sets, family.failures) > 0)
    if not mixed.any():
        raise InputError(f'No set of "{name}" has both an event and a non-event, so there is nothing to compare.')
    rows = np.flatnonzero(mixed[sets])
    kept, family = frame.take(rows), family.take(rows)
    conditional = Conditional(family.y, family.counts, family.trials, kept.factor(name).codes)
    return kept, replace(outcome, family=conditional), (int((~mixed).sum()), int(frame.counts[~mixed[sets]].sum()))


def _refuse_identifiers(encoders: Mapping[Variable, Encoder], family: Family) -> None:
    """A table of counts may have a row for each level; single observations may not."""
    for variable, encoder in encoders.items():
        is_saturated = isinstance(encoder, FactorEncoder) and len(encoder.levels) == family.sizes.sum()
        if is_saturated and family.name != "poisson":
            raise identifier_error(variable.column, "a predictor")


def identifier_error(name: str, role: str) -> InputError:
    return InputError(f'"{name}" is different in every observation, as an identifier is, so it cannot be {role}.')


def _require_residuals(problem: Problem, family: Gaussian, name: str) -> None:
    if family.counts.sum() <= problem.x.shape[1]:
        raise InputError(
            f"The model has as many coefficients as observations ({problem.x.shape[1]:,}), which leaves no residual "
            "degrees of freedom to estimate the error. Remove predictors or interactions."
        )
    sigma = least_squares(whitened(problem)[0], family)[1] / np.sqrt(family.precisions.mean())
    if sigma <= 1e-10 * family.unit + 1e-14 * np.abs(family.y).max():
        raise InputError(
            f'The predictors determine "{name}" exactly (a perfect fit), so there is no error from which to compute '
            "tests. Remove any predictor from which the outcome was calculated."
        )


def _estimable(x: Floats, family: Family) -> tuple[Floats, Booleans]:
    """The columns that are not aliased, and which they are."""
    if isinstance(family, Conditional):
        x = family.within_sets(x)
    kept = independent_columns(x, family.sizes)
    return x if kept.all() else x.T[kept].T, kept


def _offset(frame: Frame, spec: ModelSpec, family: Family) -> Floats | float:
    total: Floats | float = 0.0
    for variable in spec.formula.offsets:
        values = frame.numbers(variable.column)
        columns = learn_basis(variable, values, frame.counts).expand(values)
        if columns.shape[1] > 1:
            raise InputError(f"{variable} has several columns, so it cannot be an offset.")
        if family.link_name == "log" and variable.transform != "log" and np.ptp(columns) > WIDEST_LOG_OFFSET:
            raise InputError(
                f'"{variable.column}" runs from {values.min():g} to {values.max():g}, which is too wide for an offset '
                f"on the log scale. If it is an exposure, such as person-years, use log({variable.column})."
            )
        total = total + columns[:, 0]
    return total
