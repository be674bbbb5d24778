"""Why proportions are modelled on the logit scale, after Figures 1, 2 and 4 of Jaeger (2008)."""

import math
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import special, stats

from engine.results.blocks import Axis, Block, Result, Text, make_series
from engine.tools.base import CURVE_POINTS, Tool, figures, precise, require_between, simple_plot
from engine.tools.converter import Chance
from engine.tools.equation import effect_plots

SOURCE = "After Figure {} of Jaeger (2008), Journal of Memory and Language 59, 434–446."
PROPORTION_AXIS = Axis("Proportion", limits=(0, 1))
GUIDES = {
    "Slope": "How much each scale stretches a small change in the proportion, at each of the two proportions.",
    "Curvature": "How fast the slope itself changes there. A scale that does not bend has 0.",
}


def slopes(p: Any) -> dict[str, Any]:
    """First derivatives of log(p / q) and of arcsin √p, where q = 1 - p."""
    return {"Logit": 1 / (p * (1 - p)), "Arcsine": 1 / (2 * np.sqrt(p * (1 - p)))}


def curvatures(p: Any) -> dict[str, Any]:
    return {"Logit": (2 * p - 1) / (p * (1 - p)) ** 2, "Arcsine": (2 * p - 1) / (4 * (p * (1 - p)) ** 1.5)}


class WhyLogits(Tool, frozen=True):
    title: ClassVar[str] = "Why logits?"

    topic: Literal["variance", "effect", "arcsine"] = "variance"
    first: float = 0.45
    second: float = 0.8
    successes: int = 8
    trials: int = 10
    intercept: float = -3
    slope: float = 0.2
    step: float = 5

    def run(self) -> Result:
        title, figure, blocks = {
            "variance": ("The variance of a proportion", 1, self._variance),
            "effect": ("One effect on two scales", 2, self._effect),
            "arcsine": ("The logit beside the arcsine", 4, self._arcsine),
        }[self.topic]
        return Result(title, SOURCE.format(figure), tuple(blocks()))

    def _proportions(self, *, ends: bool) -> Any:
        for p in (self.first, self.second):
            require_between("Each proportion", p, 0, 1, ends=ends)
        return np.array([self.first, self.second])

    def _variance(self) -> list[Block]:
        p, grid, k, n = self._proportions(ends=True), np.linspace(0, 1, CURVE_POINTS), self.successes, self.trials
        require_between("The number of trials", n, 2, 1e9)
        require_between("The number correct", k, 0, n)
        mean, variance = k / n, k * (n - k) / (n * (n - 1))
        halves = {"Normal": stats.norm.ppf(0.975), "t": stats.t.ppf(0.975, n - 1)}
        intervals = {name: mean + np.array([-z, z]) * math.sqrt(variance / n) for name, z in halves.items()}
        intervals["Exact binomial"] = np.array(stats.binomtest(k, n).proportion_ci())
        lower, upper = np.transpose(list(intervals.values()))
        impossible = " Here they reach proportions that cannot occur." * bool(lower.min() < 0 or upper.max() > 1)
        return [
            Text(
                "ANOVA assumes that conditions have equal variances. But the variance of a yes-or-no outcome is "
                "p(1 − p): it is greatest at 0.5 and vanishes at 0 and 1, so conditions that differ in their "
                "proportions nearly always differ in variance too.",
                "finding",
            ),
            figures(
                "Variance of one trial",
                ("Proportion", "Variance"),
                zip(p, p * (1 - p), strict=True),
                guide="The further apart the two variances are, the less ANOVA's assumption holds.",
            ),
            Text(f"Intervals that assume normal data also ignore the limits of 0 and 1.{impossible}"),
            figures(
                f"95% intervals for {k:,} correct of {n:,}",
                ("Method", "Lower", "Upper"),
                zip(intervals, lower, upper, strict=True),
                note=f"The sample's mean is {precise(mean)} and its variance {precise(variance)}.",
                guide="The first two are the mean plus or minus a margin. The exact interval stays between 0 and 1.",
            ),
            simple_plot(
                "Variance",
                PROPORTION_AXIS,
                "Variance",
                make_series("line", grid, grid * (1 - grid)),
                make_series("points", p, p * (1 - p), colour=1),
            ),
            simple_plot(
                "Intervals",
                "Proportion",
                Axis(categories=tuple(intervals), reversed=True),
                make_series("points", [mean] * 3, range(3), lower=lower, upper=upper, horizontal=True),
                x_guides=(0.0, 1.0),
            ),
        ]

    def _effect(self) -> list[Block]:
        require_between("The intercept", self.intercept, -1000, 1000)
        require_between("The slope", self.slope, -1000, 1000)
        require_between("The step", self.step, 1e-6, 1e6)
        has_middle = abs(self.slope) > 1e-9
        middle = -self.intercept / self.slope if has_middle else 0.0
        marked = middle + self.step * np.arange(-3, 4)
        logits = self.intercept + self.slope * marked
        logits[3] *= not has_middle  # exactly 0 there, but for rounding
        p = special.expit(logits)
        reach = max(3 * self.step, 3 / abs(self.slope) if has_middle else 0)
        x = np.linspace(middle - reach, middle + reach, CURVE_POINTS)
        change = self.slope * self.step
        where = f"The change in probability is largest around x = {precise(middle)}, where the probability is 0.5, "
        where += (
            "and shrinks towards 0 and 1. On proportions, one constant effect can therefore look like an interaction."
        )
        return [
            Text(
                f"Every step of {precise(self.step)} in x adds {precise(change)} to the logit, and multiplies the "
                f"odds by {precise(Chance.from_logit(change).odds)}. {where * has_middle}".strip(),
                "finding",
            ),
            figures(
                "Equal steps",
                ("x", "Logit", "Probability", "Change"),
                zip(marked, logits, p, ["", *np.diff(p)], strict=True),
                guide="The logit moves by the same amount in every row. The probability does not.",
            ),
            *effect_plots("x", x, self.intercept + self.slope * x, marked, logits),
        ]

    def _arcsine(self) -> list[Block]:
        p = self._proportions(ends=False)
        edge = min(0.04, *p, *(1 - p))
        grid, (before, after) = np.linspace(edge, 1 - edge, CURVE_POINTS), special.logit(p)
        scales = {"Proportion": p, "Arcsine": np.arcsin(np.sqrt(p)), "Logit": (before, after)}
        blocks: list[Block] = [
            Text(
                "Both transformations stretch the ends of the scale, but the logit stretches them more. So the "
                "arcsine understates differences near 0 and 1, just where accuracy data often lie.",
                "finding",
            ),
            figures(
                "The two proportions",
                ("Scale", "First", "Second", "Difference"),
                ((name, one, other, other - one) for name, (one, other) in scales.items()),
                note=f"The odds ratio is {precise(Chance.from_logit(after - before).odds)}. "
                "The arcsine is that of the square root, in radians.",
                guide="Move both proportions towards 1 by the same amount, and see which difference grows most.",
            ),
        ]
        for title, derivative in {"Slope": slopes, "Curvature": curvatures}.items():
            at_p = derivative(p)
            lines = [
                make_series("line", grid, y, name=name, colour=index)
                for index, (name, y) in enumerate(derivative(grid).items())
            ]
            points = [make_series("points", p, y, colour=index) for index, y in enumerate(at_p.values())]
            rows = ((name, *y) for name, y in at_p.items())
            blocks.append(figures(title, ("Scale", "First", "Second"), rows, guide=GUIDES[title]))
            blocks.append(simple_plot(title, PROPORTION_AXIS, title, *lines, *points))
        return blocks
