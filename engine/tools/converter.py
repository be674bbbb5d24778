"""One chance as a probability, as odds and as a logit."""

import math
import re
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from scipy import special

from engine.errors import InputError
from engine.results.blocks import Axis, Block, Result, Text, make_series
from engine.tools.base import CURVE_POINTS, Tool, figures, precise, require_between, simple_plot
from engine.tools.typed import read_number

SCALES = ("Probability", "Odds", "Logit")
PROBABILITY_AXIS = Axis("Probability", limits=(0, 1))


class Chance(NamedTuple):
    probability: float
    odds: float
    logit: float

    @classmethod
    def from_logit(cls, logit: float) -> Self:
        with np.errstate(over="ignore"):
            return cls(float(special.expit(logit)), float(np.exp(logit)), logit)

    @classmethod
    def from_ratio(cls, yes: float, no: float) -> Self:
        """From odds of `yes` to `no`."""
        if min(yes, no) < 0 or not yes + no:
            raise InputError("Odds cannot be negative, or 0 to 0.")
        odds = yes / no if no else math.inf
        return cls(yes / (yes + no), odds, math.log(odds) if odds else -math.inf)

    def __str__(self) -> str:
        return "a probability of {}, odds of {} and a logit of {}".format(*map(precise, self))


def _read_odds(text: str) -> Chance:
    """Such as 0.25, 1/4, 1 to 4, 1:4 or 4 to 1 against."""
    text = text.strip().lower()
    yes, *no = map(read_number, re.split(r"to|:", text.removesuffix("against"), maxsplit=1))
    sides = (yes, no[0] if no else 1)
    return Chance.from_ratio(*(sides[::-1] if text.endswith("against") else sides))


class Converter(Tool, frozen=True):
    title: ClassVar[str] = "Probability, odds and logit"

    scale: Literal["probability", "odds", "logit"] = "probability"
    value: str = "0.8"
    odds_ratio: str = ""

    def chance(self) -> Chance:
        if self.scale == "odds":
            return _read_odds(self.value)
        number = read_number(self.value)
        if self.scale == "logit":
            return Chance.from_logit(number)
        require_between("A probability", number, 0, 1)
        return Chance.from_ratio(number, 1 - number)

    def run(self) -> Result:
        chance = self.chance()
        shown = {"As typed": chance}
        words = [Text(f"This is {chance}.", "finding")]
        if self.odds_ratio.strip():
            ratio = read_number(self.odds_ratio)
            if ratio <= 0:
                raise InputError("An odds ratio must be above 0.")
            shown[f"Odds × {precise(ratio)}"] = changed = Chance.from_logit(chance.logit + math.log(ratio))
            words.append(
                Text(
                    f"Multiplying the odds by {precise(ratio)} adds {precise(math.log(ratio))} to the logit, and "
                    f"takes the probability to {precise(changed.probability)}."
                )
            )
        probabilities, odds, logits = zip(*shown.values(), strict=True)
        reach = max(5, *(abs(logit) + 1 for logit in logits if math.isfinite(logit)), 0)
        x = np.linspace(-reach, reach, CURVE_POINTS)
        p = np.linspace(0, max(0.9, *(each for each in probabilities if each < 1), 0), CURVE_POINTS)
        blocks: tuple[Block, ...] = (
            *words,
            figures(
                "The three scales",
                ("", *SCALES),
                ((name, *each) for name, each in shown.items()),
                guide="Odds are p / (1 − p): how many times the event happens for each time that it does not. "
                "The logit is their natural logarithm, and is 0 at a probability of one half.",
            ),
            simple_plot(
                "Probability and logit",
                "Logit",
                PROBABILITY_AXIS,
                make_series("line", x, special.expit(x)),
                make_series("points", logits, probabilities, colour=1, texts=list(shown)),
            ),
            simple_plot(
                "Odds and probability",
                "Probability",
                "Odds",
                make_series("line", p, p / (1 - p)),
                make_series("points", probabilities, odds, colour=1, texts=list(shown)),
            ),
        )
        return Result(self.title, "", blocks)
