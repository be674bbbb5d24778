"""Chooses random effects: from the largest structure that the design supports, down by one step at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.design.editing import with_random_term
from engine.design.support import maximal_term
from engine.design.terms import Formula, RandomTerm, contains, term_label
from engine.errors import InputError
from engine.models.centring import centred
from engine.models.fitted import FittedModel, fit_model
from engine.models.groupings import MOST_EFFECTS
from engine.models.setup import Model, set_up
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.stats.estimator import Solution
from engine.stats.inference import ChiSquareTest
from engine.stats.mixed.solver import WarmStart
from engine.stats.problem import GroupEstimate
from engine.stats.refitting import ratio_test
from engine.stats.threads import one_thread

Criterion = Literal["lrt", "aic"]


@dataclass(frozen=True)
class Change:
    action: Literal["Drop", "Restore"]
    what: str
    formula: Formula


@dataclass(frozen=True, eq=False)
class Step:
    """A model that was tried, and its test against the last one taken. The first has no change."""

    fit: FittedModel
    change: Change | None = None
    test: ChiSquareTest | None = None
    taken: bool = True


def criterion_aic(fit: FittedModel) -> float:
    """With any penalty counted in, as it is in the likelihood-ratio tests."""
    return 2 * fit.n_params - 2 * fit.estimate.objective


def slope_removals(formula: Formula) -> Iterator[Change]:
    """Of each slope that no other slope of its group contains."""
    for index, term in enumerate(formula.random):
        siblings = [slope for other in formula.random if set(other.group) == set(term.group) for slope in other.slopes]
        for slope in term.slopes:
            if not any(contains(other, slope) for other in siblings):
                rest = tuple(other for other in term.slopes if other != slope)
                simpler = term.but(slopes=rest, correlated=term.correlated or not rest)
                what = f"the slope of {term_label(slope)} by {term.group_name}"
                yield Change("Drop", what, with_random_term(formula, index, simpler))


def _correlation_changes(formula: Formula, correlated: bool) -> Iterator[Change]:
    for index, term in enumerate(formula.random):
        if term.slopes and term.correlated != correlated:
            changed = with_random_term(formula, index, term.but(correlated=correlated))
            yield Change("Restore" if correlated else "Drop", f"the correlations by {term.group_name}", changed)


def maximal_random(data: pd.DataFrame, model: Model, group: tuple[str, ...]) -> RandomTerm:
    """For the rows and fixed terms of `model`. Slopes of the highest order go if there are too many effects to fit."""
    rows = data[list(dict.fromkeys([*group, *model.spec.formula.columns()]))].iloc[model.frame.rows]
    single_trials = model.spec.but(family=model.problem.family.name).has_single_trials
    slopes = maximal_term(rows, group, model.spec.formula.terms, single_trials).slopes
    while (
        slopes
        and model.problem.family.width * (1 + sum(len(model.design.columns_of[s]) for s in slopes)) > MOST_EFFECTS
    ):
        slopes = slopes[:-1]
    return RandomTerm(group, slopes)


def starting_model(data: pd.DataFrame, spec: ModelSpec, from_maximal: bool, centre: bool) -> ModelSpec:
    formula = spec.formula
    if not formula.random:
        raise InputError("The adviser needs a grouping factor, such as participant or item.")
    if from_maximal:
        groups = {frozenset(term.group): term.group for term in formula.random}.values()
        model = set_up(data, spec.but(formula=formula.but(random=tuple(RandomTerm(group) for group in groups))))
        formula = formula.but(random=tuple(maximal_random(data, model, group) for group in groups))
    else:
        model = set_up(data, spec)
    spec = centred(model, formula) if centre else spec.but(formula=formula)
    # A slope need not be a fixed term, and dropping it must not bring back the rows that lack its column.
    only_slopes = set(formula.columns()) - set(
        formula.but(random=tuple(RandomTerm(t.group) for t in formula.random)).columns()
    )
    return spec.but(complete_in=tuple(dict.fromkeys([*spec.complete_in, *sorted(only_slopes)])))


def _carried_over(fit: FittedModel, model: Model) -> WarmStart:
    """The estimates of the effects that both models have."""
    groups: list[GroupEstimate] = []
    for old, estimate, new in zip(fit.model.groupings, fit.estimate.groups, model.groupings, strict=False):
        if old.name != new.name or not set(new.names) <= set(old.names):
            break
        own = np.array([old.names.index(name) for name in new.names])
        kept = np.concatenate([own + k * len(old.names) for k in range(fit.family.width)])
        groups.append(
            replace(estimate, covariance=estimate.covariance[np.ix_(kept, kept)], modes=estimate.modes[:, kept])
        )
    return replace(fit.warm_start, groups=tuple(groups) if len(groups) == len(model.groupings) else ())


class _Search:
    def __init__(
        self, data: pd.DataFrame, first: FittedModel, criterion: Criterion, alpha: float, progress: Progress
    ) -> None:
        self.data, self.current, self.criterion, self.alpha, self.progress = data, first, criterion, alpha, progress
        self.estimator = first.solution.estimator
        self.steps = [Step(first)]

    def _estimate(self, model: Model, start: WarmStart, standard_errors: bool) -> FittedModel:
        estimate = self.estimator.fit(
            model.problem,
            self.progress.quiet(),
            standard_errors=standard_errors,
            start=start,
            structure=model.structure,
        )
        return FittedModel(model, Solution(self.estimator, estimate))

    def _tried(self, change: Change) -> Step | None:
        """None if the change alters nothing, or gives a model that cannot be fitted."""
        self.progress.report(f"Trying {'without' if change.action == 'Drop' else 'with'} {change.what}")
        model = set_up(self.data, self.current.model.spec.but(formula=change.formula))
        try:
            fit = self._estimate(model, _carried_over(self.current, model), False)
        except np.linalg.LinAlgError:
            return None
        larger, smaller = (self.current, fit) if change.action == "Drop" else (fit, self.current)
        test = ratio_test(larger.estimate, smaller.estimate)
        return Step(fit, change, test, False) if test.df and fit.converged else None

    def _merit(self, step: Step) -> float:
        """Positive if the step should be taken."""
        assert step.test and step.change
        for_smaller = step.test.p - self.alpha if self.criterion == "lrt" else 2 * step.test.df - step.test.statistic
        return for_smaller if step.change.action == "Drop" else -for_smaller

    def take_best(self, changes: Iterator[Change]) -> list[Step] | None:
        """Take the best change if it is good enough. Otherwise return those that were tried."""
        tried = sorted(filter(None, map(self._tried, changes)), key=lambda step: -round(self._merit(step), 6))
        if not tried or self._merit(best := tried[0]) <= 0:
            return tried
        self.current = self._estimate(best.fit.model, best.fit.warm_start, True)
        self.steps.append(replace(best, fit=self.current, taken=True))
        return None

    @property
    def formula(self) -> Formula:
        return self.current.model.spec.formula


def simplify(data: pd.DataFrame, spec: ModelSpec, criterion: Criterion, alpha: float, progress: Progress) -> list[Step]:
    """Drop correlations, then slopes, until neither can go; then see whether correlations should come back.

    The path ends with the changes that were last tried and refused. Every model has the first one's rows and estimator.
    """
    progress.report("Fitting the largest model")
    search = _Search(data, fit_model(data, spec, progress.quiet()), criterion, alpha, progress)
    with one_thread():
        while True:
            if (kept_correlations := search.take_best(_correlation_changes(search.formula, False))) is None:
                continue
            if (kept_slopes := search.take_best(_removals(search))) is not None:
                break
        search.steps += [*kept_correlations, *kept_slopes]
        while (not_restored := search.take_best(_restorations(search))) is None:
            pass
    return search.steps + not_restored


def _removals(search: _Search) -> Iterator[Change]:
    """Not of the only random effect that is left."""
    return (change for change in slope_removals(search.formula) if change.formula.random)


def _restorations(search: _Search) -> Iterator[Change]:
    """Not back to a model that the path has left."""
    visited = {step.fit.model.spec.formula for step in search.steps if step.taken}
    return (change for change in _correlation_changes(search.formula, True) if change.formula not in visited)


def principal_sds(group: GroupEstimate) -> Floats:
    """Of the random effects' principal components, largest first."""
    variances = np.linalg.eigvalsh(group.covariance)[::-1]
    return np.asarray(np.sqrt(np.maximum(variances, 0)) * (np.arange(len(variances)) < group.rank))
