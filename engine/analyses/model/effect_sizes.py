"""The comparisons that words are made of. They come from predictions, so no coding can change them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.analyses.model.vocabulary import scale_of
from engine.arrays import Floats
from engine.data.columns import level_name
from engine.design.codings import reference_level
from engine.design.matrices import FactorEncoder
from engine.design.terms import Term, Variable, contains
from engine.models.fitted import FittedModel
from engine.models.grids import GridMaker
from engine.models.predictions import combine
from engine.models.profile import profiler
from engine.progress import Progress
from engine.results.formats import format_cell
from engine.stats.inference import exponentiated
from engine.stats.profile import Profile

MOST_EFFECTS = 4  # in one finding


@dataclass(frozen=True)
class Step:
    """A change in one predictor, from the first value to the second."""

    values: tuple[Any, Any]
    to: str  # such as: smoke = "yes", or: each rise of 1 in age
    against: str = ""  # such as: "no"


@dataclass(frozen=True)
class Effect:
    step: Step
    category: str  # of a multinomial outcome
    estimate: float  # with its limits, on the scale of the link
    lower: float
    upper: float

    @property
    def is_clear(self) -> bool:
        return self.lower > 0 or self.upper < 0


class EffectSizes:
    def __init__(self, fit: FittedModel, progress: Progress) -> None:
        self.fit, self._progress = fit, progress
        self._known: dict[tuple[Variable, tuple[tuple[str, Any], ...]], list[Effect]] = {}

    def partners(self, variable: Variable) -> list[Variable]:
        """The predictors that it interacts with."""
        terms = (term for term in self.fit.model.spec.formula.terms if contains(term, (variable,)))
        return list(dict.fromkeys(other for term in terms for other in term if other != variable))

    def levels(self, variable: Variable) -> dict[Any, str]:
        """The values of a factor or a two-valued number, the reference first, as they are written. Otherwise none."""
        encoder, seen = self.fit.model.encoders[variable], self.fit.model.settings[variable]
        if isinstance(encoder, FactorEncoder):
            reference = reference_level(encoder.coding.but(scheme="treatment"), encoder.levels)
            return {level: f'"{level}"' for level in (reference, *encoder.levels)}
        ends = float(seen.min()), float(seen.max())
        return {end: level_name(end) for end in ends} if ((seen == ends[0]) | (seen == ends[1])).all() else {}

    def steps(self, variable: Variable) -> list[Step]:
        """None for a curve, whose effect differs from place to place."""
        model, name = self.fit.model, variable.column
        if sum(other.column == name for other in model.design.encoders) > 1:
            return []
        if levels := self.levels(variable):
            (reference, against), *others = levels.items()
            return [Step((reference, level), f"{name} = {written}", against) for level, written in others]
        seen = model.settings[variable]
        mean, spread = float(np.average(seen, weights=model.frame.counts)), float(np.ptp(seen))
        if variable.transform.startswith("log"):
            return [Step((mean, 2 * mean), f"each doubling of {name}")]
        if variable.transform == "scale":
            sd = float(np.sqrt(model.frame.counts @ (seen - mean) ** 2 / (self.fit.n_obs - 1)))
            return [Step((mean, mean + sd), f"each rise of one SD ({sd:.3g}) in {name}")]
        if variable.transform not in ("", "center"):
            return []
        rise = 1.0 if 1 <= spread < 100 else 10 ** np.floor(np.log10(spread / 5))
        return [Step((mean, mean + rise), f"each rise of {format_cell(rise, 'precise')} in {name}")]

    def effects(self, variable: Variable, where: tuple[tuple[str, Any], ...] = ()) -> list[Effect]:
        """Of each step, on each linear predictor; of many, only the clearest. None if any cannot be estimated."""
        if (variable, where) not in self._known:
            self._known[variable, where] = self._effects(variable, dict(where))
        return self._known[variable, where]

    def simple_effects(self, variable: Variable, other: Variable) -> dict[str, list[Effect]]:
        """At each level of the one predictor that it interacts with, where they are few enough for words."""
        levels = self.levels(other)
        is_simple = self.partners(variable) == [other] and len(self.steps(variable)) == self.fit.family.width == 1
        if not is_simple or len(levels) > MOST_EFFECTS:
            return {}
        each = {written: self.effects(variable, ((other.column, level),)) for level, written in levels.items()}
        return {f"{other.column} = {written}": effects for written, effects in each.items() if effects}

    def focus_first(self, term: Term) -> Term:
        """An interaction's predictors, led by the one whose effect is best described at the levels of the other."""
        first, second, *others = term
        swap = not others and (len(self.steps(first)) != 1 or not self.levels(second)) and self.levels(first)
        return (second, first) if swap else term

    def is_selection(self, variable: Variable) -> bool:
        return len(self.steps(variable)) * self.fit.family.width > MOST_EFFECTS

    def _effects(self, variable: Variable, where: dict[str, Any]) -> list[Effect]:
        fit, steps = self.fit, self.steps(variable)
        if not steps:
            return []
        values = [value for step in steps for value in step.values]
        held = {name: [at] * len(values) for name, at in where.items()}
        change = GridMaker(fit).changes({variable.column: values} | held)
        if np.isnan(change).any() or not change.any(axis=1).all():
            return []
        weights = np.kron(np.eye(fit.family.width), change)
        wald = combine(fit, weights)
        categories = fit.model.outcome.levels[1:] if fit.family.name == "multinomial" else ("",)
        names = [(step, category) for category in categories for step in steps]
        rows = range(len(names))
        effects = []
        for row in [np.abs(wald.estimate / (wald.upper - wald.lower)).argmax()] if len(rows) > MOST_EFFECTS else rows:
            limits = self._profile_limits(weights[row]) or (wald.lower[row], wald.upper[row])
            effects.append(Effect(*names[row], float(wald.estimate[row]), *map(float, limits)))
        return effects

    @cached_property
    def _profile_of(self) -> Callable[[Floats], Profile | None]:
        return profiler(self.fit, self._progress)

    def _profile_limits(self, weights: Floats) -> tuple[float, ...]:
        """If the table has profile limits, so have the words."""
        fit = self.fit
        if not fit.profiled:
            return ()
        weights = np.pad(weights, (0, fit.family.n_extra))
        pivot = np.abs(weights).argmax()
        if np.count_nonzero(np.abs(weights) > 1e-12 * abs(weights[pivot])) == 1:
            limits = sorted(
                fit.profiled.limits[np.flatnonzero(fit.reported.weights[:, pivot] == 1)[0]] * weights[pivot]
            )
        else:
            profile = self._profile_of(weights)
            limits = list(profile.limits()) if profile else [np.nan]
        return () if np.isnan(limits).any() else tuple(limits)

    def shown(self, effect: Effect) -> list[float]:
        """The estimate and its limits, as ratios where those mean something."""
        values = np.array([effect.estimate, effect.lower, effect.upper])
        return list(exponentiated(values) if scale_of(self.fit).ratio else values)
