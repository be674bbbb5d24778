"""What a typed logistic equation predicts."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from scipy import special

from engine.errors import InputError
from engine.results.blocks import Block, Plot, Result, Text, make_series
from engine.results.formats import listed
from engine.tools.base import CURVE_POINTS, Tool, figures, precise, quantities, simple_plot
from engine.tools.converter import PROBABILITY_AXIS, SCALES, Chance
from engine.tools.equation_parser import EXAMPLE, Term, parse_equation, predictors

MOST_PREDICTORS = 20


def _contribution(term: Term, values: Mapping[str, Any]) -> Any:
    with np.errstate(all="ignore"):
        return math.prod((values[name] for name in term.factors), start=np.float64(term.coefficient))


def _logit(terms: list[Term], values: Mapping[str, Any]) -> Any:
    with np.errstate(all="ignore"):
        return sum(_contribution(term, values) for term in terms)


def effect_plots(name: str, x: Any, logits: Any, marked_x: Any, marked_logits: Any) -> tuple[Plot, Plot]:
    """One effect in logit space and in probability space, with some points marked."""
    return (
        simple_plot(
            "Logit",
            name,
            "Logit",
            make_series("line", x, logits),
            make_series("points", marked_x, marked_logits, colour=1),
        ),
        simple_plot(
            "Probability",
            name,
            PROBABILITY_AXIS,
            make_series("line", x, special.expit(logits)),
            make_series("points", marked_x, special.expit(marked_logits), colour=1),
        ),
    )


class Equation(Tool, frozen=True):
    title: ClassVar[str] = "Logistic equation"

    text: str = EXAMPLE
    values: tuple[tuple[str, float], ...] = (("x", 1.0),)  # a predictor that is not listed is 0
    along: str = ""  # the predictor to plot; by default the first

    def settings(self) -> dict[str, float]:
        """The value of each predictor in the equation."""
        names = predictors(parse_equation(self.text))
        if len(names) > MOST_PREDICTORS:
            raise InputError(f"The equation has {len(names)} predictors. The limit is {MOST_PREDICTORS}.")
        return {name: dict(self.values).get(name, 0.0) for name in names}

    def chance(self) -> Chance:
        logit = float(_logit(parse_equation(self.text), self.settings()))
        if not abs(logit) < 1e100:
            raise InputError("The equation gives a number too large to work with.")
        return Chance.from_logit(logit)

    def run(self) -> Result:
        terms, values, chance = parse_equation(self.text), self.settings(), self.chance()
        where = listed([f"{name} = {precise(value)}" for name, value in values.items()], MOST_PREDICTORS)
        blocks: list[Block] = [
            Text(f"{f'At {where}, the' if where else 'The'} equation gives {chance}.", "finding"),
            quantities(
                "Prediction",
                dict(zip(SCALES, chance, strict=True)),
                guide="The equation gives the logit. The odds are e to that power, and p is odds / (1 + odds).",
            ),
            figures(
                "The sum",
                ("Term", "Coefficient", "Adds to the logit"),
                ((term.label, term.coefficient, _contribution(term, values)) for term in terms),
                guide="Each coefficient is multiplied by its predictors. The last column adds up to the logit.",
            ),
        ]
        if values:
            steps = {name: float(_logit(terms, values | {name: value + 1})) for name, value in values.items()}
            blocks.append(
                figures(
                    "One unit more",
                    ("Predictor", "Odds ratio", "New probability"),
                    (
                        (name, Chance.from_logit(logit - chance.logit).odds, Chance.from_logit(logit).probability)
                        for name, logit in steps.items()
                    ),
                    note="From the values typed, with the other predictors held there.",
                    guide="When one predictor rises by 1, the odds are multiplied by its odds ratio.",
                )
            )
        name = self.along if self.along in values else next(iter(values), "Any predictor")
        at = values.get(name, 0.0)
        x = self._grid(terms, values, name, at)
        logits = np.broadcast_to(_logit(terms, values | {name: x}), x.shape)
        return Result(self.title, "", (*blocks, *effect_plots(name, x, logits, [at], [chance.logit])))

    @staticmethod
    def _grid(terms: list[Term], values: dict[str, float], name: str, at: float) -> Any:
        """Around the typed value, as far as it takes for the logit to move by 4."""
        reaches = np.geomspace(1e-6, 1e9, 301)
        sides = np.broadcast_to(_logit(terms, values | {name: at + np.outer((-1, 1), reaches)}), (2, len(reaches)))
        far_enough = (np.abs(sides - _logit(terms, values)) >= 4).any(axis=0)
        reach = reaches[far_enough.argmax()] if far_enough.any() else 1
        return np.linspace(at - reach, at + reach, CURVE_POINTS)
