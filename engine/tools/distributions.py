"""Mass, tails, quantiles and simulation for nine distributions."""

import math
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from scipy import stats

from engine.arrays import Floats
from engine.errors import InputError
from engine.results.blocks import Axis, Block, Plot, Result, Series, Text, make_series
from engine.tools.base import (
    CURVE_POINTS,
    Tool,
    figures,
    precise,
    quantities,
    require_between,
    require_whole,
    simple_plot,
)
from engine.tools.typed import read_numbers

Family = Literal[
    "bernoulli",
    "binomial",
    "multinomial",
    "negative_binomial",
    "discrete_uniform",
    "poisson",
    "hypergeometric",
    "chi_square",
    "normal",
]

MOST_BARS = 120
MOST_CATEGORIES = 20
MOST_DRAWS = 1_000_000
UNDRAWN_TAIL = 1e-4

_DISCRETE_GUIDE = "P(X ≥ x) counts x itself, and P(X > x) does not. A one-sided p-value counts the value observed."
_DENSITY_GUIDE = "The density is the height of the curve, and not a probability. Probabilities are areas under it."
_MEANINGS: dict[Family, str] = {
    "bernoulli": "X is 1 if one trial succeeds, and 0 if it fails.",
    "binomial": "X is the number of successes in independent trials.",
    "multinomial": "Independent trials each fall into one of several categories.",
    "negative_binomial": "X is the number of failures before the last of the successes waited for.",
    "discrete_uniform": "X is a whole number, and each in the range is equally likely.",
    "poisson": "X is the number of events that happen independently at a steady rate.",
    "hypergeometric": "X is the number of successes among items drawn without putting them back.",
    "chi_square": "X is a sum of squared standard normal variables, one for each degree of freedom.",
    "normal": "X is continuous and symmetric about its mean.",
}


class Distribution(Tool, frozen=True):
    title: ClassVar[str] = "Distributions"

    family: Family = "binomial"
    trials: int = 20
    probability: float = 0.25
    probabilities: str = "0.2 0.3 0.5"
    counts: str = "2 3 5"
    successes: float = 3
    lowest: int = 1
    highest: int = 6
    rate: float = 10
    marked: int = 10  # successes in the population
    unmarked: int = 20
    drawn: int = 12
    df: float = 1
    mean: float = 0
    sd: float = 1
    value: float = 8
    level: float = 0.95  # of the quantile
    draws: int = 1000
    seed: int = 1

    @property
    def is_discrete(self) -> bool:
        return self.family not in ("chi_square", "normal")

    def _described(self) -> tuple[str, Any]:
        """The name with its parameters, and SciPy's distribution."""
        p, n = self.probability, self.trials
        if self.family in ("bernoulli", "binomial", "negative_binomial"):
            require_between("The probability of success", p, 0, 1)
        match self.family:
            case "bernoulli":
                return f"Bernoulli (p = {precise(p)})", stats.bernoulli(p)
            case "binomial":
                require_between("The number of trials", n, 1, 1e9)
                return f"Binomial (n = {n:,}, p = {precise(p)})", stats.binom(n, p)
            case "multinomial":
                shares, counts = self._categories()
                n = int(counts.sum())
                return f"Multinomial (n = {n:,}, {len(shares)} categories)", stats.multinomial(n, shares)
            case "negative_binomial":
                require_between("The number of successes", self.successes, 0.001, 1e6)
                require_between("The probability of success", p, 1e-6, 1)
                name = f"Negative binomial (r = {precise(self.successes)}, p = {precise(p)})"
                return name, stats.nbinom(self.successes, p)
            case "discrete_uniform":
                require_between("The lowest value", self.lowest, -1e9, 1e9)
                require_between("The highest value", self.highest, self.lowest, 1e9)
                name = f"Discrete uniform ({precise(self.lowest)} to {precise(self.highest)})"
                return name, stats.randint(self.lowest, self.highest + 1)
            case "poisson":
                require_between("The mean count", self.rate, 0, 1e9)
                return f"Poisson (λ = {precise(self.rate)})", stats.poisson(self.rate)
            case "hypergeometric":
                total = self.marked + self.unmarked
                require_between("The size of the population", total, 1, 1e6)
                require_between("The number of successes in the population", self.marked, 0, total)
                require_between("The number drawn", self.drawn, 1, total)
                name = f"Hypergeometric ({self.drawn:,} from {self.marked:,} + {self.unmarked:,})"
                return name, stats.hypergeom(total, self.marked, self.drawn)
            case "chi_square":
                require_between("The degrees of freedom", self.df, 0.1, 1e9)
                return f"Chi-square (df = {precise(self.df)})", stats.chi2(self.df)
            case "normal":
                require_between("The mean", self.mean, -1e9, 1e9)
                require_between("The standard deviation", self.sd, 1e-6, 1e9)
                return f"Normal (μ = {precise(self.mean)}, σ = {precise(self.sd)})", stats.norm(self.mean, self.sd)

    def _categories(self) -> tuple[Floats, Floats]:
        shares, counts = read_numbers(self.probabilities, "probabilities"), read_numbers(self.counts, "counts")
        require_between("The number of categories", len(shares), 2, MOST_CATEGORIES)
        if shares.min() < 0 or abs(shares.sum() - 1) > 1e-9:
            raise InputError(
                f"The probabilities add up to {precise(shares.sum())}. They must add up to 1, and none may be "
                "negative. Fractions such as 1/3 are allowed."
            )
        if len(counts) != len(shares):
            raise InputError(f"Give one count for each of the {len(shares)} probabilities.")
        require_whole("The counts", counts, 0)
        require_between("The total of the counts", counts.sum(), 1, 1e6)
        return shares / shares.sum(), counts

    def answers(self) -> dict[str, float]:
        """`exactly` is the mass or the density. A multinomial has nothing else."""
        law, x = self._described()[1], self.value
        if self.family == "multinomial":
            return {"exactly": float(law.pmf(self._categories()[1]))}
        require_between("The value", x, -1e15, 1e15)
        require_between("The quantile's probability", self.level, 0, 1, ends=False)
        # Upper tails come from the survival function: 1 - cdf would lose the small ones.
        under, upto = (math.ceil(x) - 1, math.floor(x)) if self.is_discrete else (x, x)
        with np.errstate(all="ignore"):  # SciPy works out the skewness too, which a constant lacks
            mean, variance = law.stats()
        is_constant = law.support()[0] == law.support()[1]
        found = {
            "exactly": law.pmf(x) if self.is_discrete else law.pdf(x),
            "below": law.cdf(under),
            "at_most": law.cdf(upto),
            "at_least": law.sf(under),
            "above": law.sf(upto),
            "quantile": law.ppf(self.level),
            "mean": mean,
            "variance": 0 if is_constant else variance,
        }
        return {name: float(value) for name, value in found.items()}

    def run(self) -> Result:
        (name, law), found = self._described(), self.answers()
        if self.family == "multinomial":
            return Result(name, _MEANINGS[self.family], self._multinomial_blocks(found["exactly"]))
        x = precise(self.value)
        if self.is_discrete:
            signs = {"exactly": "=", "below": "<", "at_most": "≤", "at_least": "≥", "above": ">"}
            rows = {f"P(X {sign} {x})": found[key] for key, sign in signs.items()}
            finding = f"The probability of exactly {x} is {precise(found['exactly'])}, and of {x} or more"
        else:
            rows = {f"Density at {x}": found["exactly"], f"P(X ≤ {x})": found["at_most"]}
            rows[f"P(X ≥ {x})"] = found["at_least"]
            finding = f"The probability of {x} or less is {precise(found['at_most'])}, and of {x} or more"
        summary = {f"{precise(self.level)} quantile": found["quantile"], "Mean": found["mean"]}
        summary |= {"Variance": found["variance"], "Standard deviation": math.sqrt(found["variance"])}
        guide = "The quantile is the smallest value x for which P(X ≤ x) reaches the probability asked for."
        blocks = (
            Text(f"{finding} {precise(found['at_least'])}.", "finding"),
            quantities("Probabilities", rows, guide=_DISCRETE_GUIDE if self.is_discrete else _DENSITY_GUIDE),
            quantities("Quantile and moments", summary, guide=guide),
            *self._plots(law, found["quantile"]),
        )
        return Result(name, _MEANINGS[self.family], blocks)

    def _plots(self, law: Any, quantile: float) -> tuple[Plot, Plot]:
        low, high = law.ppf([UNDRAWN_TAIL, 1 - UNDRAWN_TAIL])
        first, last = law.support()
        if self.is_discrete and last - first <= 30:
            low, high = first, last
        elif self.is_discrete and low - first <= 10:
            low = first
        as_bars = self.is_discrete and high - low < MOST_BARS
        x = np.arange(low, high + 1) if as_bars else np.linspace(low, high, CURVE_POINTS)
        if self.is_discrete:
            x = np.unique(np.append(np.round(x), np.clip(math.ceil(self.value), low, high)))
            y, label = law.pmf(x), "Probability"
        else:
            x = np.unique(np.append(x[1:], np.clip(self.value, x[1], high)))  # a density may be infinite at 0
            y, label = law.pdf(x), "Density"
        tail, name = x >= self.value, f"X ≥ {precise(self.value)}"
        series: tuple[Series, ...]
        if as_bars:
            series = (make_series("bars", x[~tail], y[~tail], colour=1), make_series("bars", x[tail], y[tail]))
            steps = np.repeat(x, 2), law.cdf(np.column_stack([x - 1, x]).ravel())
            across = Axis("X", tuple(map(precise, x)), tuple(x.tolist())) if len(x) <= 8 else Axis("X")
            caption = f"Blue bars: {name}."
        else:
            series = (make_series("area", x[tail], y[tail]), make_series("line", x, y))
            steps, across, caption = (x, law.cdf(x)), Axis("X"), f"Shaded: {name}."
        guides = (self.value,) if low <= self.value <= high and not as_bars else ()
        return (
            simple_plot(label, across, label, *series, caption=caption, x_guides=guides),
            simple_plot(
                "Cumulative probability",
                across,
                Axis("P(X ≤ x)", limits=(0, 1)),
                make_series("line", *steps),
                caption=f"The dotted lines meet at the {precise(self.level)} quantile.",
                x_guides=(quantile,),
                y_guides=(self.level,),
            ),
        )

    def _multinomial_blocks(self, mass: float) -> tuple[Block, ...]:
        require_between("The quantile's probability", self.level, 0, 1, ends=False)
        shares, counts = self._categories()
        n, x = int(counts.sum()), np.arange(len(shares))
        each, names = stats.binom(n, shares), tuple(str(index + 1) for index in x)
        lower, upper = each.ppf(0.025), each.ppf(0.975)
        return (
            Text(f"The probability of exactly these counts is {precise(mass)}.", "finding"),
            figures(
                "Expected counts",
                ("Category", "Probability", "Mean", "SD", f"{precise(self.level)} quantile"),
                zip(names, shares, n * shares, np.sqrt(n * shares * (1 - shares)), each.ppf(self.level), strict=True),
                guide="Mean and SD are those of each category's count over many repeats of all the trials.",
            ),
            figures(
                "Each count on its own",
                ("Category", "Count", "Exactly", "At most", "At least"),
                zip(names, counts, each.pmf(counts), each.cdf(counts), each.sf(counts - 1), strict=True),
                note="One category's count, whatever the others are, is binomial.",
                guide="The probability that the category has exactly, at most or at least the count that you typed.",
            ),
            simple_plot(
                "Counts",
                Axis("Category", names),
                "Count",
                make_series("bars", x, n * shares, lower=lower, upper=upper, name="Expected"),
                make_series("points", x + 0.2, counts, name="Typed", colour=1),
                caption="Each line runs from the 2.5% to the 97.5% quantile.",
            ),
        )

    def simulate(self) -> tuple[str, pd.DataFrame]:
        """A name that says how the data was made, and one row for each draw."""
        name, law = self._described()
        require_between("The number of draws", self.draws, 1, MOST_DRAWS)
        require_between("The seed", self.seed, 0, 2**31 - 1)
        draws = law.rvs(size=self.draws, random_state=np.random.default_rng(self.seed)).astype(float)
        columns = ["x"] if draws.ndim == 1 else [f"category {index + 1}" for index in range(draws.shape[1])]
        return f"Simulated: {name}, seed {self.seed}", pd.DataFrame(draws, columns=columns)
