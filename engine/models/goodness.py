"""How much better a model does than one without predictors, and its predictions beside what was observed."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.models.fitted import FittedModel
from engine.models.grids import own_grid
from engine.models.predictions import Response
from engine.progress import Progress
from engine.stats.discrimination import Ranking
from engine.stats.glm import fit_ordinary
from engine.stats.problem import Estimate
from engine.stats.residuals import has_categories, unit_deviances


@dataclass(frozen=True)
class Goodness:
    """Of a model without groups, against the intercept and offset alone."""

    fit: FittedModel
    progress: Progress

    @cached_property
    def _null(self) -> Estimate:
        problem = self.fit.model.problem
        return fit_ordinary(replace(problem, x=np.ones((len(problem.x), 1))), self.progress.quiet())

    def _deviance(self, eta: Floats, extra: Floats) -> float:
        return float(self.fit.family.counts @ unit_deviances(self.fit.family, eta, extra))

    @cached_property
    def deviance(self) -> float:
        return self._deviance(self.fit.fixed_predictor, self.fit.estimate.extra)

    @cached_property
    def null_deviance(self) -> float:
        problem, family, extra = self.fit.model.problem, self.fit.family, self._null.extra
        eta = replace(problem, x=np.ones((len(problem.x), 1))).fixed_predictor(self._null.beta)
        if family.name == "negative_binomial":  # deviances are comparable only at one theta, that of the full model
            extra = self.fit.estimate.extra
            for _ in range(100):
                point = family.at(eta, extra)
                step = np.clip(point.score.sum() / point.weight.sum(), -1, 1)
                eta = eta + step
                if abs(step) < 1e-10:
                    break
        return self._deviance(eta, extra)

    @property
    def explained(self) -> float:
        """The share of the deviance that the predictors account for; in a linear model, R²."""
        return 1 - self.deviance / (self.null_deviance or math.nan)

    @cached_property
    def r_squared(self) -> dict[str, float]:
        """Pseudo-R² is that of single trials, so it is the same however the rows are aggregated."""
        fit, family = self.fit, self.fit.family
        if family.name == "gaussian":
            adjusted = 1 - (1 - self.explained) * (fit.n_obs - 1) / (fit.df_residual or math.nan)
            return {"R²": self.explained, "Adjusted R²": adjusted}
        constant, n = family.constant() if family.name == "binomial" else 0.0, float(family.sizes.sum())
        full, null = fit.log_likelihood - constant, self._null.log_likelihood - constant
        cox_snell = -math.expm1(min(2 * (null - full) / n, 700))
        return {
            "Nagelkerke R²": cox_snell / -math.expm1(2 * null / n),
            "Cox-Snell R²": cox_snell,
            "McFadden R²": 1 - full / null,
        }


@dataclass(frozen=True)
class Split:
    """The outcome as an event against the rest."""

    name: str
    score: Floats  # orders the rows as `p` does, without its rounding near 0 and 1
    p: Floats
    events: Floats
    others: Floats

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.score, self.events, self.others)

    @property
    def tjur(self) -> float:
        """The mean probability given to events, less that given to non-events."""
        return float(np.average(self.p, weights=self.events) - np.average(self.p, weights=self.others))


def fitted_values(fit: FittedModel, own_groups: bool = True) -> Floats:
    """Categories x rows: with each row's own groups, or else averaged over the groups."""
    if own_groups:
        return np.atleast_2d(fit.family.mean(fit.linear_predictor, fit.estimate.extra))
    return Response(fit, own_grid(fit), averaged=True).values


def splits(fit: FittedModel, own_groups: bool = True) -> list[Split]:
    """A binomial outcome itself; each multinomial category; each ordinal category with those above it."""
    family, levels = fit.family, fit.model.outcome.levels
    if family.name != "binomial" and not has_categories(family):
        return []
    fitted = fitted_values(fit, own_groups)
    eta = fit.linear_predictor if own_groups or not fit.is_mixed else None

    def split(name: str, p: Floats, share: Floats) -> Split:
        events = family.counts * share
        return Split(name, p if eta is None or family.width > 1 else eta, p, events, family.sizes - events)

    if family.name == "binomial":
        return [split(fit.model.outcome.event, fitted[0], family.y)]
    if family.name == "ordinal":
        return [split(f"≥ {levels[k]}", fitted[k:].sum(axis=0), family.y >= k) for k in range(1, len(levels))]
    return [split(level, fitted[k], family.y == k) for k, level in enumerate(levels)]


def classification(fit: FittedModel, cutoff: float = 0.5) -> Floats:
    """Observed x predicted counts. An event is predicted from `cutoff` up; of several categories, the likeliest."""
    family, fitted = fit.family, fitted_values(fit)
    if family.name == "binomial":
        predicted, events = fitted[0] >= cutoff - 1e-10, family.y * family.counts
        return np.array([np.bincount(predicted, side, 2) for side in (family.sizes - events, events)])
    k = len(fitted)
    return np.bincount(family.y * k + fitted.argmax(axis=0), family.counts, k * k).reshape(k, k)
