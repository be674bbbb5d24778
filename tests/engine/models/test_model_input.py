"""Awkward and bad input to `engine.fit` and `logitlab fit`."""

import json

import numpy as np
import pandas as pd
import pytest

import engine
import main
from tests.cases import REFERENCE

FILE = str(REFERENCE / "data/birthwt.csv")
BIRTHS = pd.read_csv(FILE)
NUMBERS = ["estimate", "se", "p", "lower", "upper"]


def test_three_ways_to_store_an_outcome_give_one_fit():
    stored = {"1": BIRTHS.low, "TRUE": BIRTHS.low == 1, "yes": BIRTHS.low.map({0: "no", 1: "yes"})}
    for event, values in stored.items():
        fit = engine.fit(BIRTHS.assign(low=values), "low ~ smoke")
        assert fit.model.outcome.event == f'low = "{event}"'
        assert np.exp(fit.estimate.beta[1]) == pytest.approx(30 * 86 / (44 * 29))


def test_level_order_changes_labels_and_numbers_together():
    first = engine.fit(BIRTHS, "low ~ smoke").coefficients
    second = engine.fit(BIRTHS.assign(smoke=pd.Categorical(BIRTHS.smoke, ["yes", "no"])), "low ~ smoke").coefficients
    assert (first["label"][1], second["label"][1]) == ("smoke: yes vs no", "smoke: no vs yes")
    assert second["estimate"][1] == pytest.approx(-first["estimate"][1])


def test_row_order_and_odd_names_change_no_number():
    odd = BIRTHS.sample(frac=1, random_state=1).rename(columns={"low": "低 体重", "race": "a `b` (%)", "age": "1+x"})
    fit = engine.fit(odd, r"`低 体重` ~ `a \`b\` (%)` + poly(`1+x`, 2)")
    plain = engine.fit(BIRTHS, "low ~ race + poly(age, 2)")
    np.testing.assert_allclose(fit.coefficients[NUMBERS], plain.coefficients[NUMBERS], rtol=1e-7)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("ht ~ smoke + scale(age)", {"robust": True}),
        ("low ~ smoke * ht", {"method": "penalized"}),
        ("race ~ smoke + rcs(age, 3)", {"cluster": "lwt"}),
        ("race ~ smoke", {"family": "ordinal", "intervals": "profile"}),
        ("bwt ~ smoke + poly(age, 2)", {"weights": "lwt", "robust": True}),
        ("lwt ~ smoke", {"family": "negative_binomial"}),
        ("low ~ smoke + lwt + strata(age)", {}),
    ],
)
def test_counts_equal_the_expanded_rows(formula, options):
    data = BIRTHS.assign(n=np.arange(len(BIRTHS)) % 4)
    counted = engine.fit(data, formula, counts="n", **options)
    expanded = engine.fit(data.loc[data.index.repeat(data.n)], formula, **options)
    np.testing.assert_allclose(counted.coefficients[NUMBERS], expanded.coefficients[NUMBERS], rtol=1e-5)
    assert (counted.n_obs, counted.bic) == pytest.approx((expanded.n_obs, expanded.bic))


def test_proportions_without_trials_are_not_fitted_silently():
    data = pd.read_csv(REFERENCE / "data/budworm.csv").assign(n=20, share=lambda d: d.dead / 20)
    notice = engine.fit(data, "share ~ sex").notices[0]
    assert notice.severity == "warning" and "number of trials" in notice.text and notice.remedies
    remedy = engine.fit(data, "share ~ sex", weights="n").notices[0].remedies[0]
    assert remedy.options["model"]["formula"]["trials"] == "n"
    by_share, by_count = engine.fit(data, "cbind(share, n - share) ~ sex"), engine.fit(data, "cbind(dead, alive) ~ sex")
    assert by_share.log_likelihood == pytest.approx(by_count.log_likelihood)


def test_a_negative_binomial_without_overdispersion_is_the_poisson_model():
    fit = engine.fit(BIRTHS, "low ~ smoke", family="negative_binomial")
    assert "θ is infinite" in fit.notices[0].text and fit.converged
    poisson = engine.fit(BIRTHS, "low ~ smoke", family="poisson")
    np.testing.assert_allclose(fit.coefficients[NUMBERS], poisson.coefficients[NUMBERS], rtol=1e-5)


@pytest.mark.parametrize(
    ("data", "formula", "options", "cause"),
    [
        (BIRTHS[:0], "low ~ age", {}, "no rows"),
        (BIRTHS[:1], "low ~ age", {}, "only one value"),
        ([1, 2], "low ~ age", {}, "DataFrame"),
        (BIRTHS, None, {}, "formula as text"),
        (BIRTHS, "low ~ Age", {}, 'Did you mean "age"'),
        (BIRTHS, "low ~ low", {}, "is the outcome"),
        (BIRTHS.assign(age=np.nan), "low ~ age", {}, "every row is missing"),
        (BIRTHS.assign(age=np.inf), "low ~ age", {}, "infinite"),
        (BIRTHS.assign(age=BIRTHS.age * 1e200), "low ~ age", {}, "age"),
        (BIRTHS.assign(race="x"), "low ~ race", {}, "in every row"),
        (BIRTHS.assign(id=[f"p{i}" for i in range(189)]), "low ~ id", {}, "identifier"),
        (BIRTHS, "lwt ~ lwt_double", {}, "perfect fit"),
        (BIRTHS[:3], "bwt ~ age + lwt", {}, "no residual degrees"),
        (BIRTHS, "bwt ~ log(low)", {}, "above 0"),
        (BIRTHS.assign(p=BIRTHS.age / 50), "p ~ smoke", {"family": "binomial"}, "number of trials"),
        (BIRTHS, "cbind(lwt, age - lwt) ~ smoke", {}, "greater than"),
        (BIRTHS, "race ~ age", {"family": "poisson"}, "holds categories"),
        (BIRTHS, "race ~ age", {"baseline": "green"}, "green"),
        (BIRTHS, "race ~ age + offset(lwt)", {}, "offset"),
        (BIRTHS, "age ~ smoke + offset(lwt)", {}, "exposure"),
        (BIRTHS, "age ~ smoke + offset(center(lwt))", {}, "exposure"),
        (BIRTHS, "low ~ age", {"family": "beta"}, "family"),
        (BIRTHS, "low ~ age", {"family": "poisson", "link": "probit"}, "no probit link"),
        (BIRTHS, "low ~ age", {"event": 2}, "not a value"),
        (BIRTHS, "low ~ age", {"weights": "lwt"}, "linear models"),
        (BIRTHS.assign(w=BIRTHS.age - 20), "bwt ~ age", {"weights": "w"}, "positive"),
        (BIRTHS.assign(n=-1), "low ~ age", {"counts": "n"}, "must hold counts"),
        (BIRTHS, "low ~ race", {"coding": {"race": {"c": {"white": 1}}}}, "sum to 0"),
        (BIRTHS, "low ~ race", {"coding": {"race": {"c": [1, -1]}}}, "dict from levels"),
        (BIRTHS, "low ~ race", {"reference": {"race": "green"}}, "green"),
        (BIRTHS.assign(g=1), "low ~ age", {"cluster": "g"}, "several clusters"),
        (BIRTHS, "low ~ smoke", {"cluster": "smoke"}, "fits some clusters exactly"),
        (BIRTHS, "low ~ age + (1 | race)", {"robust": True}, "not both"),
        (BIRTHS, "low ~ age + strata(age)", {}, "varies within"),
        (BIRTHS, "low ~ age + strata(bwt)", {}, "nothing to compare"),
        (BIRTHS, "low ~ lwt + strata(age)", {"link": "probit"}, "logit link"),
    ],
)
def test_bad_input_names_its_cause(data, formula, options, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.fit(data, formula, **options)


def test_the_command_line_gives_the_numbers_of_the_script(tmp_path):
    out = tmp_path / "fit.json"
    assert main.main(["fit", FILE, "race ~ smoke", "--baseline", "white", "--cluster", "age", "--out", str(out)]) == 0
    rows = next(block for block in json.loads(out.read_text("utf-8"))["blocks"] if block.get("title") == "Coefficients")
    fit = engine.fit(engine.read(FILE), "race ~ smoke", baseline="white", cluster="age")
    np.testing.assert_allclose([row[2:4] for row in rows["rows"]], fit.coefficients[["estimate", "se"]])


@pytest.mark.parametrize(
    "words",
    [
        ["absent.csv", "low ~ age"],
        [FILE, "low ~ age +"],
        [FILE, "low ~ height"],
        [FILE, "low ~ age", "--family", "beta"],
        [FILE, "low ~ age", "--test-type", "IV"],
        [FILE, "lwt ~ lwt_double"],
    ],
)
def test_the_command_line_refuses_bad_input_in_one_line(words, capsys):
    assert main.main(["fit", *words]) == 2
    printed = capsys.readouterr()
    assert not printed.out and printed.err.startswith("logitlab: ") and printed.err.count("\n") == 1


def test_rows_keep_the_grid_s_numbers_after_others_are_removed():
    data = pd.DataFrame({"y": [0, 1, 0, 1, 1, 0], "x": [1, 2, 3, 4, np.inf, 6]}).iloc[2:]
    with pytest.raises(engine.InputError, match="row 5"):
        engine.fit(data, "y ~ x")
    assert list(engine.fit(data.drop(4), "y ~ 1").model.frame.row_numbers) == [3, 4, 6]


def test_an_interaction_lost_to_rounding_is_explained_and_centring_restores_it():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"y": rng.integers(2, size=200), "b": rng.choice(["u", "v"], 200), "x": rng.normal(size=200)})
    late = data.assign(x=data["x"] + 1e7)
    assert engine.fit(late, "y ~ b * x").notices[0].remedies[0].label == "Centre x"
    slopes = (
        engine.fit(*pair).coefficients["estimate"].iloc[-1]
        for pair in ((data, "y ~ b * x"), (late, "y ~ b * center(x)"))
    )
    assert next(slopes) == pytest.approx(next(slopes))
