import math
from typing import get_args

import numpy as np
import pytest

from engine import InputError
from engine.results.formats import format_rows
from engine.tools.base import precise
from engine.tools.distributions import Distribution, Family
from tests.cases import assert_matches, case_names, load_case

ANSWERS = {"pmf": "exactly", "cdf": "at_most", "at_least": "at_least", "quantile": "quantile"}
PARAMETERS = {"prob": "probability", "lambda": "rate", "df": "df", "m": "marked", "n": "unmarked", "k": "drawn"}
UNIVARIATE = [family for family in get_args(Family) if family != "multinomial"]


@pytest.mark.parametrize("name", case_names("distribution"))
def test_reference_cases(name):
    case, values = load_case(name), []
    for query in case["queries"]:
        names = PARAMETERS | {"size": "trials" if query["distribution"] == "binomial" else "successes"}
        options = {names[key]: value for key, value in query["parameters"].items()}
        options["level" if query["what"] == "quantile" else "value"] = query["at"]
        tool = Distribution(query["distribution"], **options)
        values.append(tool.answers()[ANSWERS[query["what"]]])
        assert precise(values[-1]) in [row[1] for table in tool.run().blocks[1:3] for row in format_rows(table)]
    assert_matches({"values": values}, case)


@pytest.mark.parametrize(
    ("tool", "row", "shown"),
    [
        (Distribution(probability=0.25, value=14), "P(X ≥ 14)", "2.9512e−05"),
        (Distribution(probability=0.2, value=14), "P(X ≥ 14)", "1.845e−06"),
        (Distribution(probability=0.5, value=14), "P(X ≥ 14)", "0.057659"),
        (Distribution(probability=0.25, value=10), "P(X = 10)", "0.0099223"),
        (Distribution(probability=0.2, value=10), "P(X = 10)", "0.0020314"),
        (Distribution(probability=0.5, value=10), "P(X = 10)", "0.1762"),
        (Distribution("poisson", value=10), "P(X = 10)", "0.12511"),
        (Distribution("chi_square"), "0.95 quantile", "3.8415"),
        (Distribution("chi_square", value=1.28), "P(X ≥ 1.28)", "0.2579"),
    ],
)
def test_textbook_numbers_are_shown(tool, row, shown):
    assert [row, shown] in [each for table in tool.run().blocks[1:3] for each in format_rows(table)]


@pytest.mark.parametrize(
    ("statistic", "df", "p", "within"),
    [(28.8, 1, 8.0e-8, 5e-10), (12.2, 1, 0.00048, 5e-6), (0.01, 1, 0.92, 5e-3), (1.2, 7, 0.99, 5e-3),
     (4.6, 7, 0.71, 5e-3), (1.6, 1, 0.21, 5e-3)],
)  # fmt: skip
def test_jaegers_chi_square_tails(statistic, df, p, within):
    assert Distribution("chi_square", df=df, value=statistic).answers()["at_least"] == pytest.approx(p, abs=within)


def test_families_without_a_reference_case():
    assert Distribution("bernoulli", probability=0.3, value=1).answers()["exactly"] == pytest.approx(0.3)
    die = Distribution("discrete_uniform", value=5, level=0.5).answers()
    assert [die[key] for key in ("at_least", "quantile", "mean", "variance")] == pytest.approx([1 / 3, 3, 3.5, 35 / 12])
    normal = Distribution("normal", mean=100, sd=15, value=130, level=0.975).answers()
    assert normal["at_least"] == pytest.approx(math.erfc(2 / math.sqrt(2)) / 2)
    assert normal["quantile"] == pytest.approx(100 + 15 * 1.959963985)
    assert Distribution("multinomial").answers()["exactly"] == pytest.approx(2520 * 0.2**2 * 0.3**3 * 0.5**5)
    thirds = Distribution("multinomial", probabilities="1/3 1/3 1/3", counts="1, 1, 1")
    assert thirds.answers()["exactly"] == pytest.approx(6 / 27)


@pytest.mark.parametrize("family", UNIVARIATE)
def test_tails_add_up_at_any_value(family):
    for value in np.round(np.random.default_rng(1).uniform(-3, 25, 8) * 2) / 2:
        tool = Distribution(family, value=float(value))
        found = tool.answers()
        assert found["below"] + found["at_least"] == pytest.approx(1)
        assert found["at_most"] + found["above"] == pytest.approx(1)
        assert found["at_most"] - found["below"] == pytest.approx(found["exactly"] * tool.is_discrete, abs=1e-12)


@pytest.mark.parametrize("family", UNIVARIATE)
def test_simulation_is_seeded_and_has_the_right_moments(family):
    tool = Distribution(family, draws=20_000, seed=5)
    (name, table), found = tool.simulate(), tool.answers()
    assert name.startswith("Simulated") and name.endswith("seed 5")
    assert table.equals(tool.simulate()[1]) and not table.equals(tool.but(seed=6).simulate()[1])
    assert table["x"].mean() == pytest.approx(found["mean"], abs=4 * math.sqrt(found["variance"] / tool.draws))
    assert table["x"].var() == pytest.approx(found["variance"], rel=0.1)


@pytest.mark.parametrize("draws", [1, 50])
def test_multinomial_draws_have_a_column_for_each_category(draws):
    table = Distribution("multinomial", draws=draws).simulate()[1]
    assert table.shape == (draws, 3) and (table.sum(axis=1) == 10).all()


@pytest.mark.parametrize(
    ("tool", "only"),
    [
        (Distribution(probability=0), 0),
        (Distribution(probability=1), 20),
        (Distribution("bernoulli", probability=0), 0),
        (Distribution("bernoulli", probability=1), 1),
        (Distribution("poisson", rate=0), 0),
        (Distribution("negative_binomial", probability=1), 0),
        (Distribution("discrete_uniform", lowest=3, highest=3), 3),
        (Distribution("hypergeometric", drawn=30), 10),
        (Distribution("hypergeometric", marked=1, unmarked=0, drawn=1), 1),
    ],
)
def test_constants(tool, only):
    found = tool.but(value=only).answers()
    assert [found[key] for key in ("exactly", "quantile", "mean", "variance")] == pytest.approx([1, only, only, 0])
    assert len(tool.run().plots) == 2 and set(tool.simulate()[1]["x"]) == {only}


def test_a_category_that_cannot_occur():
    result = Distribution("multinomial", probabilities="0 1", counts="0 4").run()
    assert result.table("Expected counts").column("0.95 quantile") == [0, 4]
    assert "is 1." in result.blocks[0].text


@pytest.mark.parametrize(
    "tool",
    [
        Distribution(trials=10**9, value=2.5e8),
        Distribution("poisson", rate=1e9),
        Distribution("negative_binomial", successes=1e6, probability=1e-6),
        Distribution("discrete_uniform", lowest=-(10**9), highest=10**9),
        Distribution("hypergeometric", marked=400_000, unmarked=600_000, drawn=500_000, value=200_000),
        Distribution("chi_square", df=0.1, value=0),
    ],
)
def test_the_limits_give_small_finite_plots(tool):
    for plot in tool.run().plots:
        curve = plot.panels[0].series[-1]
        assert 1 < len(curve.y) < 300 and np.isfinite(curve.y).all()


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        (Distribution(probability=1.5), "probability of success"),
        (Distribution(trials=0), "number of trials"),
        (Distribution(level=1), "quantile"),
        (Distribution(value=math.nan), "value"),
        (Distribution("negative_binomial", probability=0), "probability of success"),
        (Distribution("discrete_uniform", lowest=7), "highest"),
        (Distribution("hypergeometric", drawn=31), "number drawn"),
        (Distribution("normal", sd=0), "standard deviation"),
        (Distribution("multinomial", probabilities="0.3 0.3 0.3"), "add up to 0.9"),
        (Distribution("multinomial", counts="1 2"), "one count for each"),
        (Distribution("multinomial", counts="1 2 2.5"), "whole numbers"),
        (Distribution("multinomial", probabilities="0,5 0,6"), "add up to 1.1"),
    ],
)
def test_refusals_name_the_cause(tool, cause):
    with pytest.raises(InputError, match=cause):
        tool.run()


def test_a_probability_near_one_is_not_shown_as_one():
    assert [precise(p) for p in (0.99999971, 1.0, 1e-62)] == ["0.99999971", "1", "1e−62"]
