import math

import numpy as np
import pytest
from scipy import special, stats

from engine import InputError
from engine.tools.base import precise
from engine.tools.converter import Converter
from engine.tools.equation import Equation
from engine.tools.equation_parser import parse_equation
from engine.tools.likelihood import Likelihood
from engine.tools.why_logits import WhyLogits, curvatures, slopes


def numbers(result, title, column):
    """As a reader would take them from the page."""
    cells = map(precise, result.table(title).column(column))
    return [float(cell.replace("−", "-").replace(",", "").replace("∞", "inf")) for cell in cells if cell]


def test_two_successes_in_five_trials():
    estimate, _, _, maximum = numbers(Likelihood().run(), "Estimate", "Value")
    assert (estimate, maximum) == (0.4, -3.3651)


@pytest.mark.parametrize("card", [1, 7, 52])
def test_the_deck_is_as_large_as_the_card_drawn(card):
    found = numbers(Likelihood("discrete_uniform", observations=str(card)).run(), "Estimate", "Value")
    assert found[:3] == [card, card, 20 * card - 1]  # at 20 times the card, p is exactly .05


def test_the_decks_interval_is_exact():
    tool = Likelihood("discrete_uniform", observations="4 7 5 9 6")
    assert tool.curve().within(tool.depth()) == (9, max(n for n in range(9, 99) if (9 / n) ** 5 > 0.05))


@pytest.mark.parametrize("seed", range(5))
def test_limits_lie_half_a_chi_square_below_the_maximum(seed):
    rng = np.random.default_rng(seed)
    x, k = rng.poisson(6, 7), int(rng.integers(1, 30))
    typed = Likelihood(successes=k, trials=30, observations=" ".join(map(str, x)), sd=2.5, confidence=90)
    for model, log_likelihood in {
        "bernoulli": lambda p: stats.bernoulli.logpmf(np.arange(30) < k, p).sum(),
        "poisson": lambda rate: stats.poisson.logpmf(x, rate).sum(),
        "normal": lambda mean: stats.norm.logpdf(x, mean, 2.5).sum(),
    }.items():
        tool = typed.but(model=model)
        curve, drawn = tool.curve(), tool.run().plots[0].panels[0].series[0]
        lower, upper = curve.within(tool.depth())
        assert lower < curve.estimate < upper and curve.estimate == pytest.approx(
            x.mean() if model != "bernoulli" else k / 30
        )
        assert [curve.maximum - log_likelihood(end) for end in (lower, upper)] == pytest.approx([2.705543454 / 2] * 2)
        assert drawn.y[::40] == pytest.approx([log_likelihood(at) for at in drawn.x[::40]])


@pytest.mark.parametrize(
    ("tool", "limits"),
    [
        (Likelihood(successes=0, trials=10), (0, 1 - math.exp(-0.19207294))),
        (Likelihood(successes=10, trials=10), (math.exp(-0.19207294), 1)),
        (Likelihood("poisson", observations="0 0"), (0, 0.9603647)),
        (Likelihood(successes=0, trials=10**9), (0, 1.9207294e-9)),
    ],
)
def test_estimates_on_the_boundary(tool, limits):
    assert numbers(tool.run(), "Estimate", "Value")[1:3] == pytest.approx(limits, rel=1e-4)


@pytest.mark.parametrize(
    ("scale", "value", "probability", "odds"),
    [
        ("odds", "7 to 1 against", 0.125, 1 / 7),
        ("odds", "1/7", 0.125, 1 / 7),
        ("odds", "3:1", 0.75, 3),
        ("probability", "25%", 0.25, 1 / 3),
        ("probability", "0", 0, 0),
        ("probability", "1", 1, math.inf),
        ("logit", "−1e15", 0, 0),
        ("logit", "1000", 1, math.inf),
    ],
)
def test_conversions(scale, value, probability, odds):
    tool = Converter(scale, value)
    assert tool.chance()[:2] == pytest.approx((probability, odds))
    assert numbers(tool.run(), "The three scales", "Odds") == pytest.approx([odds], rel=1e-4)


def test_jaegers_odds():
    found = numbers(Converter("odds", "1 to 117", "1/860").run(), "The three scales", "Odds")
    assert found == [0.008547, pytest.approx(9.94e-6, abs=5e-9)]
    assert [round(Converter("logit", b).chance().odds, 2) for b in ("1.35", "0.89", "0.80")] == [3.86, 2.44, 2.23]


@pytest.mark.parametrize(
    ("text", "values", "probability", "odds", "logit"),
    [
        ("log(ODDS) = -0.94 - 0.45 x", {"x": 0}, 0.2809, 0.3906, -0.94),
        ("log(ODDS) = -0.94 - 0.45 x", {"x": 1}, 0.1994, 0.2491, -1.39),
        ("-0.0211 + 0.0345 x₁ + 0.0421 x₂", {"x₁": 34.32, "x₂": 16.41}, 0.8646, 6.3840, 1.8538),
        ("ln(p/(1-p)) = −0.211 + 0.0345*x1 + 0.0421x2", {"x1": 34.32, "x2": 16.41}, 0.8408, 5.2799, 1.6639),
        ("-3 + 0.2 x", {"x": 15}, 0.5, 1, 0),
    ],
)
def test_worked_equations(text, values, probability, odds, logit):
    result = Equation(text, tuple(values.items())).run()
    assert numbers(result, "Prediction", "Value") == pytest.approx([probability, odds, logit], abs=5.01e-5)


def test_equations_of_the_cold_table_and_of_jaegers_table_4():
    cold = [Equation("-1.2574 - 0.7134 x", (("x", x),)).chance().probability for x in (0, 1)]
    assert np.round(cold, 4).tolist() == [0.2214, 0.1223]
    both, text = (("rc", 1), ("np", 1)), "0.80 + 1.35 rc + 0.89 np"
    found = [Equation(text, ()), Equation(text, both), Equation(f"{text} + 0.05 rc:np", both)]
    assert [round(tool.chance().probability, 3) for tool in found] == [0.690, 0.954, 0.956]


def test_products_powers_and_signs():
    tool = Equation("2 + -x² - 3 × x * גיל + גיל*0.5 + 1e-1 x^3", (("x", 2), ("גיל", -1)))
    assert tool.chance().logit == pytest.approx(2 - 4 + 6 - 0.5 + 0.8)
    ratios = numbers(tool.run(), "One unit more", "Odds ratio")
    assert ratios == pytest.approx(np.exp([-5 + 3 + 1.9, -5.5]), rel=1e-4)


def test_an_equation_may_be_a_constant():
    assert set(Equation("0").run().plots[1].panels[0].series[0].y) == {0.5}


@pytest.mark.parametrize(
    "text",
    ["", "1 +", "2 3", "0,5 x", "x**2", "x^-1", "x^2.5", "exp(x)", "1/x", "p = 0.2 + x", "odds = x", "log(p) = x",
     "log10(odds) = x", "1e999", "x" * 1001, "print('hello')", "x.real", "logit(p) ="],
)  # fmt: skip
def test_anything_but_a_sum_of_products_is_refused(text):
    with pytest.raises(InputError):
        parse_equation(text)


def test_random_typing_gives_an_answer_or_a_refusal():
    rng, answered = np.random.default_rng(3), 0
    pieces = ["x", "y", "1", ".5", "9e14", "+", "-", "*", "^9", " ", "=", "(", ":", "/", "%", "to", "0", "\n"]
    for _ in range(200):
        text = "".join(rng.choice(pieces, rng.integers(1, 6)))
        for tool in (
            Equation(text),
            Converter("odds", text),
            Converter("logit", text),
            Likelihood("normal", observations=text),
        ):
            try:
                answered += len(tool.run().plots) == 2
            except InputError as error:
                assert str(error)
    assert answered > 40


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        (Likelihood(successes=6), "successes"),
        (Likelihood("poisson", observations=""), "Type the observations"),
        (Likelihood("poisson", observations="1 -2"), "whole numbers from 0"),
        (Likelihood("discrete_uniform", observations="0"), "whole numbers from 1"),
        (Likelihood("normal", observations="1 two"), "two"),
        (Likelihood("normal", observations="1,500; 2,5"), "two ways"),
        (Likelihood("normal", observations="1 " * 5001), "limit"),
        (Converter(value="80"), "from 0 to 1"),
        (Converter("odds", "-2"), "negative"),
        (Converter("odds", "1/0"), "zero"),
        (Converter(odds_ratio="0"), "above 0"),
        (WhyLogits("arcsine", first=0), "above 0"),
    ],
)
def test_refusals_name_the_cause(tool, cause):
    with pytest.raises(InputError, match=cause):
        tool.run()


def test_figure_1_and_eight_correct_of_ten():
    result = WhyLogits().run()
    assert numbers(result, "Variance of one trial", "Variance") == [0.2475, 0.16]
    assert numbers(WhyLogits(first=0.3, second=0.5).run(), "Variance of one trial", "Variance") == [0.21, 0.25]
    title = "95% intervals for 8 correct of 10"
    assert numbers(result, title, "Lower") == pytest.approx([0.8 - 0.2613, 0.8 - 0.3016, 0.4439], abs=5e-5)
    assert numbers(result, title, "Upper") == pytest.approx([0.8 + 0.2613, 0.8 + 0.3016, 0.9748], abs=5e-5)
    assert "0.8 and its variance 0.17778" in result.table(title).note


def test_figure_2():
    result = WhyLogits("effect").run()
    assert result.table("Equal steps").rows[3][:3] == (15, 0, 0.5)
    line, curve = (plot.panels[0].series[0] for plot in result.plots)
    assert (line.x[0], line.x[-1]) == pytest.approx((0, 30))
    assert line.y == pytest.approx(-3 + 0.2 * np.array(line.x)) and curve.y == pytest.approx(special.expit(line.y))
    assert set(numbers(WhyLogits("effect", slope=0).run(), "Equal steps", "Change")) == {0}


def test_figure_4_matches_numerical_derivatives():
    p, h = np.linspace(0.05, 0.95, 10), 1e-4
    for name, f in {"Logit": special.logit, "Arcsine": lambda p: np.arcsin(np.sqrt(p))}.items():
        assert slopes(p)[name] == pytest.approx((f(p + h) - f(p - h)) / (2 * h), rel=1e-5)
        assert curvatures(p)[name] == pytest.approx((f(p + h) - 2 * f(p) + f(p - h)) / h**2, rel=1e-4)


@pytest.mark.parametrize(
    ("first", "second", "ratio"), [(0.689, 0.843, 2.42), (0.897, 0.957, 2.56), (0.689, 0.749, 1.35)]
)
def test_odds_ratios_of_jaegers_table_2(first, second, ratio):
    logits = numbers(WhyLogits("arcsine", first, second).run(), "The two proportions", "Difference")[2]
    assert round(math.exp(logits), 2) == ratio
