"""The options of each tool."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import Signal

from engine.data.dataset import Prepared
from engine.errors import InputError
from engine.tools.base import Tool
from engine.tools.converter import Converter
from engine.tools.distributions import MOST_DRAWS, Distribution
from engine.tools.equation import Equation
from engine.tools.likelihood import Likelihood
from engine.tools.why_logits import WhyLogits
from gui.forms.fields import Choice, Field
from gui.forms.form import Form
from gui.forms.live_line import LiveLine
from gui.tools.fields import LiveNumber, PredictorValues
from gui.widgets import button

# Each distribution's name, and a value worth looking at under its first parameters.
FAMILIES = {
    "bernoulli": ("Bernoulli", 1),
    "binomial": ("Binomial", 8),
    "multinomial": ("Multinomial", 0),
    "negative_binomial": ("Negative binomial", 15),
    "discrete_uniform": ("Discrete uniform", 5),
    "poisson": ("Poisson", 14),
    "hypergeometric": ("Hypergeometric", 6),
    "chi_square": ("Chi-square", 3.84),
    "normal": ("Normal", 1.96),
}


def _is(path: str, *values: str) -> Callable[[Any], bool]:
    return lambda spec: spec.get(path) in values


def _count(highest: float = 1e9) -> LiveNumber:
    return LiveNumber(0, highest, whole=True)


def _probability() -> LiveNumber:
    return LiveNumber(0, 1, 0.05)


class _Button(Field):
    def __init__(self, text: str, slot: Callable[[], object]) -> None:
        super().__init__(button(text, slot))
        self.widget.setAccessibleName(text)

    def display(self, value: Any, spec: Any, data: Prepared) -> None:
        """A button has no value."""


class DistributionForm(Form):
    simulation_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.add("Distribution", "family", Choice({family: name for family, (name, _) in FAMILIES.items()}))
        parameters: list[tuple[str, str, Field, tuple[str, ...]]] = [
            ("Trials", "trials", _count(), ("binomial",)),
            ("Successes awaited", "successes", LiveNumber(0), ("negative_binomial",)),
            ("P(success)", "probability", _probability(), ("bernoulli", "binomial", "negative_binomial")),
            ("Probabilities", "probabilities", LiveLine("1/4 1/4 1/2"), ("multinomial",)),
            ("Lowest", "lowest", LiveNumber(whole=True), ("discrete_uniform",)),
            ("Highest", "highest", LiveNumber(whole=True), ("discrete_uniform",)),
            ("Mean count", "rate", LiveNumber(0), ("poisson",)),
            ("Successes in all", "marked", _count(), ("hypergeometric",)),
            ("Failures in all", "unmarked", _count(), ("hypergeometric",)),
            ("Number drawn", "drawn", _count(), ("hypergeometric",)),
            ("Degrees of freedom", "df", LiveNumber(0), ("chi_square",)),
            ("Mean", "mean", LiveNumber(), ("normal",)),
            ("Standard deviation", "sd", LiveNumber(0, step=0.1), ("normal",)),
        ]
        for title, path, field, families in parameters:
            self.add(title, path, field, _is("family", *families))
        self.heading("Look up")
        self.add("Value", "value", LiveNumber(), lambda spec: spec.family != "multinomial")
        self.add("Counts", "counts", LiveLine("2 3 5"), _is("family", "multinomial"))
        self.add("Quantile at", "level", LiveNumber(0, 1, 0.005), tip="The probability at or below the quantile.")
        self.heading("Simulate")
        self.add("Draws", "draws", _count(MOST_DRAWS))
        self.add("Seed", "seed", _count(), tip="The same seed gives the same draws.")
        self.add("", "", _Button("Simulate into a new data set", self.simulation_requested.emit))

    def adjust(self, path: str, spec: Distribution) -> Distribution:
        is_new = spec.family != self.spec.family
        return spec.but(value=FAMILIES[spec.family][1]) if is_new else spec


class LikelihoodForm(Form):
    def __init__(self) -> None:
        super().__init__()
        models = {"bernoulli": "Bernoulli", "poisson": "Poisson", "normal": "Normal mean"}
        self.add("Model", "model", Choice(models | {"discrete_uniform": "Discrete uniform"}))
        self.add("Successes", "successes", _count(), _is("model", "bernoulli"))
        self.add("Trials", "trials", _count(), _is("model", "bernoulli"))
        self.add("Observations", "observations", LiveLine("4 7 5"), lambda spec: spec.model != "bernoulli")
        self.add("Known SD", "sd", LiveNumber(0, step=0.1), _is("model", "normal"))
        self.add("Confidence (%)", "confidence", LiveNumber(0, 100))


class ConverterForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self.add("I have", "scale", Choice({"probability": "A probability", "odds": "Odds", "logit": "A logit"}))
        self.add("Value", "value", LiveLine(), tip="Such as 0.25, 25% or 1/4. Odds can also be 7 to 1 against.")
        self.add("Multiply the odds by", "odds_ratio", LiveLine("An odds ratio"))

    def adjust(self, path: str, spec: Converter) -> Converter:
        """On another scale, the same chance stays on show."""
        if spec.scale != self.spec.scale:
            with suppress(InputError):
                return spec.but(value=f"{getattr(self.spec.chance(), spec.scale):.10g}")
        return spec


class EquationForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self.heading("Equation")
        line = LiveLine("-3 + 0.2 dose + 0.5 dose*sex")
        line.widget.setAccessibleName("Equation")
        self.add("", "text", line, tip="A sum of numbers times predictors. Write a product as a*b, a square as a^2.")
        self.heading("Values of the predictors")
        self.add("", "", PredictorValues())


class WhyLogitsForm(Form):
    def __init__(self) -> None:
        super().__init__()
        topics = Choice(
            {
                "variance": "The variance of a proportion",
                "effect": "One effect on two scales",
                "arcsine": "The logit beside the arcsine",
            }
        )
        topics.widget.setAccessibleName("Topic")
        self.add("", "topic", topics)
        self.add("First proportion", "first", _probability(), _is("topic", "variance", "arcsine"))
        self.add("Second proportion", "second", _probability(), _is("topic", "variance", "arcsine"))
        self.add("Correct", "successes", _count(), _is("topic", "variance"))
        self.add("Out of", "trials", _count(), _is("topic", "variance"))
        self.add("Intercept", "intercept", LiveNumber(-1000, 1000, 0.5), _is("topic", "effect"))
        self.add("Slope", "slope", LiveNumber(-1000, 1000, 0.05), _is("topic", "effect"))
        self.add("Step in x", "step", LiveNumber(0, 1e6), _is("topic", "effect"))


# In the order of the Tools menu.
FORMS: dict[type[Tool], type[Form]] = {
    Distribution: DistributionForm,
    Likelihood: LikelihoodForm,
    Converter: ConverterForm,
    Equation: EquationForm,
    WhyLogits: WhyLogitsForm,
}
