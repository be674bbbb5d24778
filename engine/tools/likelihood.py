"""The log-likelihood curve of one parameter, its maximum and its interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import optimize, special, stats

from engine.arrays import Floats
from engine.errors import InputError
from engine.results.blocks import Axis, Plot, Result, Text, make_series
from engine.results.formats import counted
from engine.tools.base import CURVE_POINTS, Tool, precise, quantities, require_between, require_whole, simple_plot
from engine.tools.typed import read_numbers

Model = Literal["bernoulli", "poisson", "normal", "discrete_uniform"]

DRAWN_DROP = 3.0  # how far below the interval's ends the curve is drawn


@dataclass(frozen=True)
class Curve:
    parameter: str
    data: str  # in words
    estimate: float
    maximum: float  # of the log-likelihood, with all its constants
    drop: Callable[[Any], Any]  # the maximum minus the log-likelihood, written so that nothing large cancels
    within: Callable[[float], tuple[float, float]]  # the values whose drop is at most this


def _solved(drop: Callable[[Any], Any], estimate: float, highest: float, depth: float) -> tuple[float, float]:
    """Where the drop reaches `depth` on either side, for a parameter from 0 to `highest`."""

    def end(edge: float) -> float:
        if drop(edge) <= depth:
            return edge
        return float(optimize.brentq(lambda at: min(drop(at) - depth, 1), estimate, edge, xtol=1e-300, maxiter=2000))

    return end(0.0), end(highest)


def _bernoulli(k: int, n: int) -> Curve:
    require_between("The number of trials", n, 1, 1e9)
    require_between("The number of successes", k, 0, n)

    def drop(p: Any) -> Any:
        return special.kl_div(k, n * p) + special.kl_div(n - k, n * (1 - p))

    maximum = special.xlogy(k, k / n) + special.xlogy(n - k, 1 - k / n)
    data = f"{counted(k, 'success', 'successes')} in {counted(n, 'Bernoulli trial')}."
    return Curve("Probability of success", data, k / n, maximum, drop, lambda depth: _solved(drop, k / n, 1.0, depth))


def _poisson(x: Floats) -> Curve:
    require_whole("The observations", x, 0)
    require_between("Each count", x.max(), 0, 1e9)
    mean = float(x.mean())

    def drop(rate: Any) -> Any:
        return len(x) * special.kl_div(mean, rate)

    def within(depth: float) -> tuple[float, float]:
        return _solved(drop, mean, 4 * (mean + depth), depth)

    maximum = stats.poisson.logpmf(x, mean).sum()
    return Curve("Mean count", f"{counted(len(x), 'Poisson count')}.", mean, maximum, drop, within)


def _normal(x: Floats, sd: float) -> Curve:
    require_between("The standard deviation", sd, 1e-6, 1e9)
    mean, se = float(x.mean()), sd / math.sqrt(len(x))
    return Curve(
        "Mean",
        f"{counted(len(x), 'normal observation')} with a known standard deviation of {precise(sd)}.",
        mean,
        stats.norm.logpdf(x, mean, sd).sum(),
        lambda at: ((at - mean) / se) ** 2 / 2,
        lambda depth: (mean - se * math.sqrt(2 * depth), mean + se * math.sqrt(2 * depth)),
    )


def _discrete_uniform(x: Floats) -> Curve:
    """L(N) = N^-n from the largest card up, and 0 below it."""
    require_whole("The observations", x, 1)
    require_between("Each card", x.max(), 1, 1e9)
    n, largest = len(x), float(x.max())
    return Curve(
        "Size of the deck",
        f"{counted(n, 'card')} drawn, with replacement, from a deck numbered 1 to N.",
        largest,
        -n * math.log(largest),
        lambda size: np.where(size >= largest, n * np.log(size / largest), np.inf),
        # A size exactly at the limit is rejected, as p = α is; the factor keeps rounding from letting it in.
        lambda depth: (largest, max(largest, math.ceil(largest * math.exp(depth / n) * (1 - 1e-13)) - 1)),
    )


class Likelihood(Tool, frozen=True):
    title: ClassVar[str] = "Likelihood"

    model: Model = "bernoulli"
    successes: int = 2
    trials: int = 5
    observations: str = "4 7 5 9 6"
    sd: float = 1
    confidence: float = 95  # per cent

    def curve(self) -> Curve:
        if self.model == "bernoulli":
            return _bernoulli(self.successes, self.trials)
        x = read_numbers(self.observations, "observations")
        if self.model == "normal":
            if np.abs(x).max() > 1e12 * self.sd > 0:
                raise InputError("The standard deviation is too small beside the observations to be worked with.")
            return _normal(x, self.sd)
        return _poisson(x) if self.model == "poisson" else _discrete_uniform(x)

    def depth(self) -> float:
        """The drop at the interval's ends. For the deck, exp(-drop) is itself the exact p-value of a size."""
        require_between("The confidence level", self.confidence, 50, 99.99)
        if self.model == "discrete_uniform":
            return -math.log((100 - self.confidence) / 100)
        return float(stats.chi2.ppf(self.confidence / 100, 1) / 2)

    def run(self) -> Result:
        curve, depth, level = self.curve(), self.depth(), f"{precise(self.confidence)}%"
        lower, upper = curve.within(depth)
        rows = {"Maximum-likelihood estimate": curve.estimate, f"Lower {level} limit": lower}
        rows |= {f"Upper {level} limit": upper, "Log-likelihood at the maximum": curve.maximum}
        kind = "exact" if self.model == "discrete_uniform" else "likelihood-ratio"
        blocks = (
            Text(
                f"The data are most probable if the {curve.parameter.lower()} is {precise(curve.estimate)} "
                f"({level} CI {precise(lower)} to {precise(upper)}).",
                "finding",
            ),
            quantities(
                "Estimate",
                rows,
                note=f"The {kind} interval holds the values whose log-likelihood is within {precise(depth)} of the "
                "maximum.",
                guide="The likelihood of a value is the probability, or density, of these data if that value were "
                "true. It is not the probability that the value is true. More data make the curve narrower.",
            ),
            *self._plots(curve, depth),
        )
        return Result(self.title, curve.data, blocks)

    def _plots(self, curve: Curve, depth: float) -> tuple[Plot, Plot]:
        if self.model == "discrete_uniform":
            upper = curve.within(depth)[1]
            margin = 3 + (upper - curve.estimate) / 8
            x = np.linspace(max(1, curve.estimate - margin), upper + margin, CURVE_POINTS)
            x = np.unique(np.round(np.append(x, curve.estimate)))
        else:
            x = np.unique(np.append(np.linspace(*curve.within(depth + DRAWN_DROP), CURVE_POINTS), curve.estimate))
        drop = curve.drop(x)

        def plot(title: str, y: Floats, top: float, cut: float, caption: str) -> Plot:
            drawn = make_series("dots" if self.model == "discrete_uniform" else "line", x, y)
            peak = make_series("points", [curve.estimate], [top], colour=1)
            guides = {"x_guides": curve.within(depth), "y_guides": (cut,)}
            return simple_plot(title, Axis(curve.parameter), title, drawn, peak, caption=caption, **guides)

        top = float(curve.maximum)
        return (
            plot("Log-likelihood", top - drop, top, top - depth, "Square: the estimate. Dotted: its interval."),
            plot("Relative likelihood", np.exp(-drop), 1, math.exp(-depth), "The likelihood over its maximum."),
        )
