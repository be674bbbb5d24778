"""A study that has not been run: its factors, its probabilities and how much subjects and items differ."""

import itertools
import math
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from scipy import special

from engine.arrays import Floats
from engine.design.terms import Formula, RandomTerm, Term, Variable, factorial
from engine.errors import InputError
from engine.models.adviser import maximal_random
from engine.models.centring import columns_of
from engine.models.power import Study, anova_units
from engine.models.setup import Model, set_up
from engine.models.spec import ModelSpec
from engine.spec import Spec
from engine.stats.refitting import Refitter
from engine.stats.simulation import Truth

MOST_FACTORS = 3
MOST_LEVELS = 4
LARGEST_SD = 10.0
UNITS = ("subject", "item")

Role = Literal["within", "between_subjects", "between_items"]
RandomPart = Literal["true", "maximal", "intercepts"]


class PlannedFactor(Spec, frozen=True):
    name: str
    levels: int = 2
    role: Role = "within"


class Spread(Spec, frozen=True):
    """SDs in log-odds: of a unit's overall level, and of each difference between conditions. All are independent."""

    intercept: float = 0.0
    slope: float = 0.0


class Plan(Spec, frozen=True):
    factors: tuple[PlannedFactor, ...] = (PlannedFactor("A"), PlannedFactor("B"))
    probabilities: tuple[float, ...] = (0.6, 0.7, 0.7, 0.88)  # for a typical subject and item; the last factor fastest
    by_subject: Spread = Spread(0.8, 0.4)
    by_item: Spread = Spread(0.5, 0.0)
    meetings: int = 1  # of each subject with each item, in successive conditions; 1 is a Latin square

    @property
    def sizes(self) -> list[int]:
        return [factor.levels for factor in self.factors]

    @property
    def terms(self) -> tuple[Term, ...]:
        return factorial(Variable(factor.name) for factor in self.factors)

    @property
    def conditions(self) -> list[str]:
        levels = ([f"{factor.name}{level + 1}" for level in range(factor.levels)] for factor in self.factors)
        return [", ".join(combination) for combination in itertools.product(*levels)]

    def with_factors(self, factors: tuple[PlannedFactor, ...]) -> "Plan":
        """Conditions keep their probabilities, and a new one takes that of its nearest old one."""
        grid, depth = np.reshape(self.probabilities, self.sizes), len(factors)
        grid = grid.reshape(*grid.shape[:depth], *[1] * (depth - grid.ndim), -1)[..., 0]
        nearest = (np.minimum(np.arange(f.levels), size - 1) for f, size in zip(factors, grid.shape, strict=True))
        return self.but(factors=factors, probabilities=tuple(grid[np.ix_(*nearest)].ravel().tolist()))

    def check(self) -> None:
        names = [factor.name for factor in self.factors]
        if not 1 <= len(names) <= MOST_FACTORS or not all(2 <= size <= MOST_LEVELS for size in self.sizes):
            raise InputError(f"A plan has 1 to {MOST_FACTORS} factors, with 2 to {MOST_LEVELS} levels each.")
        if len({*names, *UNITS, "outcome", ""}) < len(names) + 4:
            raise InputError('Give each factor a name of its own, other than "subject", "item" and "outcome".')
        if len(self.probabilities) != math.prod(self.sizes) or not all(0 < p < 1 for p in self.probabilities):
            raise InputError("Each condition needs a probability above 0 and below 1.")
        sds = (sd for spread in (self.by_subject, self.by_item) for sd in (spread.intercept, spread.slope))
        if not all(0 <= sd <= LARGEST_SD for sd in sds):
            raise InputError(f"Each SD must lie between 0 and {LARGEST_SD:g}.")
        if self.meetings < 1:
            raise InputError("Each subject must meet each item at least once.")

    def trials(self, subjects: int, items: int) -> pd.DataFrame:
        """The rows of the study, counterbalanced, with a placeholder for the outcome."""
        subject, item, meeting = np.indices((subjects, items, self.meetings)).reshape(3, -1)
        sizes = {role: math.prod(f.levels for f in self.factors if f.role == role) for role in get_args(Role)}
        rotation = subject // sizes["between_subjects"] + item // sizes["between_items"] + meeting
        counters = {"between_subjects": subject, "between_items": item, "within": rotation}
        columns: dict[str, Any] = {"subject": subject + 1, "item": item + 1}
        for factor in self.factors:
            counters[factor.role], level = np.divmod(counters[factor.role], factor.levels)
            columns[factor.name] = pd.Categorical.from_codes(
                level, pd.Index([f"{factor.name}{i + 1}" for i in range(factor.levels)])
            )
        return pd.DataFrame(columns | {"outcome": np.arange(len(subject)) % 2})

    def _true_random(self) -> tuple[RandomTerm, ...]:
        random = []
        for unit, spread in zip(UNITS, (self.by_subject, self.by_item), strict=True):
            within = [Variable(factor.name) for factor in self.factors if factor.role != f"between_{unit}s"]
            if spread.intercept or (spread.slope and within):
                random.append(RandomTerm((unit,), factorial(within) if spread.slope else ()))
        return tuple(random)

    def _model(self, trials: pd.DataFrame, random: tuple[RandomTerm, ...]) -> Model:
        return set_up(trials, ModelSpec(Formula("outcome", self.terms, random), coding="half", complete_in=UNITS))

    def coefficients(self) -> tuple[Model, Floats]:
        """A model with rows for each condition, and the centred coefficients that give the probabilities."""
        within = self.but(factors=tuple(factor.but(role="within") for factor in self.factors), meetings=1)
        model = self._model(within.trials(math.prod(self.sizes), 2), ())
        condition = np.ravel_multi_index(tuple(model.settings[Variable(f.name)] for f in self.factors), self.sizes)
        return model, np.linalg.lstsq(model.problem.x, special.logit(np.array(self.probabilities)[condition]))[0]

    def study(self, subjects: int, items: int, term: Term, part: RandomPart, with_anova: bool) -> tuple[Study, Formula]:
        """Also returns the formula by which it is analysed."""
        trials, size = self.trials(subjects, items), f"{subjects:,} subjects and {items:,} items"
        if len(trials.drop_duplicates([factor.name for factor in self.factors])) < math.prod(self.sizes):
            raise InputError(f"With {size}, some conditions never occur. Use larger sizes.")
        true = self._model(trials, self._true_random())
        covariances = []
        for grouping in true.groupings:
            spread = self.by_subject if grouping.name == "subject" else self.by_item
            covariances.append(np.diag(np.r_[spread.intercept, np.full(len(grouping.names) - 1, spread.slope)] ** 2))
        truth = Truth(true.problem, self.coefficients()[1], np.zeros(0), tuple(covariances))

        random = [RandomTerm((unit,)) for unit in UNITS] if part != "true" else list(true.spec.formula.random)
        for index, own in enumerate(random):
            if own.slopes or part == "maximal":
                random[index] = maximal_random(trials, true, own.group)
        model = self._model(trials, tuple(random))
        study = Study(truth, Refitter(model.problem, "auto", model.points), columns_of(model, term))
        if with_anova:
            codes = [model.settings[Variable(factor.name)] for factor in self.factors]
            units = anova_units([model.frame.factor(unit).codes for unit in UNITS], codes, self.sizes, size)
            study = replace(
                study, units=units, effect=tuple([f.name for f in self.factors].index(v.column) for v in term)
            )
        return study, model.spec.formula

    def one_study(self, subjects: int, items: int, seed: int) -> pd.DataFrame:
        """Simulated data."""
        truth = self.study(subjects, items, self.terms[0], "intercepts", False)[0].truth
        return self.trials(subjects, items).assign(outcome=truth.draw(np.random.default_rng(seed)).family.y)
