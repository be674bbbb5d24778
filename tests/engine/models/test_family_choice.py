"""The family that a numeric outcome gets when none is chosen, and other things that a default must get right."""

import decimal

import numpy as np
import pandas as pd
import pytest

import engine
from engine.analyses.model.analysis import Inference, ModelAnalysis
from engine.analyses.model.check_notices import check_notices
from engine.analyses.tables.crosstab import SHORT, CrosstabAnalysis
from engine.design.terms import Formula
from engine.models.comparison import fit_together
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.results.blocks import Text
from tests.pages import reference_data

BIRTHS, QUINE = reference_data("birthwt"), reference_data("quine")


def spec(formula, **options):
    return ModelSpec(Formula.parse(formula), **options)


def offered(notice):
    return [remedy.options["model"]["family"] for remedy in notice.remedies]


def test_overdispersed_counts_get_the_negative_binomial_unless_a_family_is_chosen():
    fit, chosen = (engine.fit(QUINE, "days ~ eth + age", family=family) for family in (None, "negative_binomial"))
    assert fit.log_likelihood == chosen.log_likelihood and not chosen.notices
    assert offered(fit.notices[0]) == ["gaussian", "poisson"]
    assert engine.fit(QUINE, "days ~ eth + age", family="poisson").family.name == "poisson"
    assert engine.fit(QUINE, "days ~ eth + age", robust=True).family.name == "poisson"


def test_the_default_keeps_its_false_positive_rate_on_overdispersed_counts():
    rng, group = np.random.default_rng(0), np.repeat(["a", "b"], 40)
    studies = (pd.DataFrame({"y": rng.negative_binomial(1, 0.1, 80), "group": group}) for _ in range(150))
    assert np.mean([engine.fit(data, "y ~ group").coefficients["p"][1] < 0.05 for data in studies]) < 0.1


@pytest.mark.parametrize("mean", [0.3, 2, 6, 30])
def test_poisson_counts_stay_poisson(mean):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x": (x := rng.normal(size=300)), "y": rng.poisson(mean * np.exp(0.3 * x))})
    fit = engine.fit(data, "y ~ x")
    assert fit.family.name == "poisson" and not check_notices(fit, Progress())


@pytest.mark.parametrize("lowest", [0, 1])
def test_a_rating_is_ordinal_with_or_without_counts(lowest):
    data = pd.DataFrame({"y": np.tile(np.arange(5) + lowest, 2), "g": np.repeat(["a", "b"], 5)})
    data["n"] = [5, 20, 40, 25, 10, 2, 10, 30, 40, 18]
    for fit in engine.fit(data, "y ~ g", counts="n"), engine.fit(data.loc[data.index.repeat(data.n)], "y ~ g"):
        assert fit.family.name == "ordinal" and offered(fit.notices[0]) == ["multinomial", "gaussian", "poisson"]


def test_a_measurement_in_whole_numbers_is_not_silently_a_count():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 30, 100)
    assert engine.fit(pd.DataFrame({"x": x, "y": rng.normal(37, 1, 100).round()}), "y ~ x").family.name == "gaussian"
    steep = engine.fit(pd.DataFrame({"x": x, "y": np.exp(x / 8).round() - 1}), "y ~ x")
    assert "gaussian" in offered(next(n for n in check_notices(steep, Progress()) if "varies only" in n.text))


def test_compared_models_share_the_family_of_counts():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": (x := rng.normal(size=200)), "y": rng.poisson(np.exp(1 + x))})
    fits = fit_together(data, [spec("y ~ 1"), spec("y ~ x")], Progress())
    fits += fit_together(QUINE, [spec("days ~ 1"), spec("days ~ eth")], Progress())
    assert [fit.family.name for fit in fits] == ["poisson"] * 2 + ["negative_binomial"] * 2


def test_a_table_fitted_without_its_counts_says_so():
    data = pd.DataFrame({"y": list("nyny"), "g": list("aabb"), "n": [3, 9, 8, 2]})
    assert "under Counts" in engine.fit(data, "y ~ g").notices[0].text
    assert not engine.fit(data, "y ~ g", counts="n").notices


def test_numbers_held_as_objects_are_numbers_and_long_ids_stay_distinct():
    plain = engine.fit(BIRTHS.assign(id=BIRTHS.age), "low ~ lwt + (1 | id)").log_likelihood
    for lwt in BIRTHS.lwt.astype(object), BIRTHS.lwt.map(decimal.Decimal):
        data = BIRTHS.assign(lwt=lwt, id=BIRTHS.age + 2**60).rename(columns={"low": 0})
        before = data.copy()
        assert engine.fit(data, "`0` ~ lwt + (1 | id)").log_likelihood == pytest.approx(plain)
        assert data.equals(before)
    with pytest.raises(engine.InputError, match="one value in each row"):
        engine.fit(BIRTHS.assign(lwt=[[1]] * len(BIRTHS)), "low ~ lwt")
    with pytest.raises(engine.InputError, match="choices are auto, ml and penalized"):
        engine.fit(BIRTHS, "low ~ lwt", method="penalised")


def sentences(result):
    return " ".join(block.text for block in result.blocks if isinstance(block, Text) and block.role == "finding")


def test_an_empty_cell_does_not_hide_the_effect_of_another_predictor():
    data = BIRTHS[(BIRTHS.race != BIRTHS.race[0]) | (BIRTHS.smoke == "no")]
    result = ModelAnalysis(spec("low ~ race * smoke + ht")).run(data, Progress())
    table = result.table("Coefficients")
    ratio = next(r for term, r in zip(table.column("Term"), table.column("Odds ratio"), strict=True) if "ht" in term)
    assert f"{ratio:.2f} times as high for ht" in sentences(result)


def test_a_type_iii_test_at_zero_is_not_called_an_average():
    analysis = ModelAnalysis(spec("low ~ race * smoke"), inference=Inference("III"))
    result = analysis.run(BIRTHS.assign(smoke=1 * (BIRTHS.smoke == "yes")), Progress())
    assert "related to race (p" in sentences(result) and "Averaged over smoke, the odds" in sentences(result)
    assert "number (smoke) is tested where that number is 0" in result.table("Tests of terms").note


def test_the_subtitle_names_the_offset():
    result = ModelAnalysis(spec("claims ~ age + offset(log(holders))")).run(reference_data("insurance"), Progress())
    assert "Offset: log(holders)." in result.subtitle


@pytest.mark.parametrize(
    ("labels", "declared", "warns"),
    [
        (["never", "sometimes", "always"], {}, True),
        (["never", "sometimes", "always"], {"ordered": False}, False),
        (["a", "b", "c"], {"ordered": True}, False),
        (["1 never", "2 sometimes", "10 always"], {}, False),
        (["<40", "40-49", "50+"], {}, True),
        (["0.25 mg", "0.5 mg", "1 mg"], {}, True),
        (["stage 1", "stage 2a", "stage 2b"], {}, False),
    ],
)
def test_an_ordinal_model_says_when_only_the_alphabet_ordered_its_outcome(labels, declared, warns):
    rng = np.random.default_rng(0)
    answers = rng.choice(labels, 90)
    data = pd.DataFrame(
        {"y": pd.Categorical(answers, labels, **declared) if declared else answers, "x": rng.random(90)}
    )
    notices = engine.fit(data, "y ~ x", family="ordinal").notices
    assert any("alphabetical" in notice.text for notice in notices) == warns


@pytest.mark.parametrize("ordered", [False, True])
def test_trends_say_when_only_the_alphabet_ordered_a_predictor(ordered):
    doses = ["low", "medium", "high"] * 2
    data = pd.DataFrame({"dose": doses, "y": [0, 0, 0, 1, 1, 1], "n": [30, 20, 10, 10, 20, 30]})
    data["dose"] = pd.Categorical(doses, doses[:3], ordered=True) if ordered else doses
    table = CrosstabAnalysis(counts="n", row="dose", column="y")
    polynomial = engine.fit(data, "y ~ dose", counts="n", coding="polynomial")
    for result in table.run(data, Progress()), polynomial:
        assert any("high, low and medium" in notice.text for notice in result.notices) != ordered
    assert not table.but(output=SHORT).run(data, Progress()).notices
    assert not engine.fit(data, "y ~ dose", counts="n").notices


@pytest.mark.parametrize(
    ("name", "values", "warning"),
    [
        ("y", [0, 1, 1, 0, 1, 9], "If 9 marks a missing answer"),
        ("y", [1, 2, 3, 4, 5, 99], "If 99 marks a missing answer"),
        ("y", [50, 75, 92, 100, 100, 83], "looks like percentages"),
        ("pct_correct", [33.3, 41.7, 58.3, 66.7, 75, 91.7], "looks like percentages"),
        ("perception", [33.3, 41.7, 58.3, 66.7, 75, 91.7], None),
        ("y", [0, 100, 100, 0, 100, 0], None),
        ("y", [0, 2, 5, 6, 7, 9], None),
    ],
)
def test_percentages_and_missing_codes_are_pointed_out(name, values, warning):
    data = pd.DataFrame({name: values * 4, "x": np.random.default_rng(0).random(24)})
    notices = engine.fit(data, f"{name} ~ x").notices
    found = [notice.text for notice in notices if "percentages" in notice.text or "apart from" in notice.text]
    assert [warning in text for text in found] == [True] * bool(warning)


def test_no_effect_is_zero_and_not_rounding_error():
    data = pd.DataFrame({"x": [0, 0, 0.001, 0.001, 0.003, 0.003], "y": [0, 1] * 3, "n": [7, 3, 21, 9, 14, 6]})
    assert engine.fit(data, "y ~ x", counts="n").coefficients.estimate[1] == 0


@pytest.mark.parametrize(
    ("terms", "warns"),
    [("subject", True), ("factor(subject)", False), ("(1 | subject)", False), ("trial", False), ("speaker", False)],
)
def test_an_id_fitted_as_a_number_is_pointed_out(terms, warns):
    rng, ids = np.random.default_rng(0), np.repeat(np.arange(1, 7), 20)
    data = pd.DataFrame({"y": rng.integers(2, size=120), "subject": ids, "trial": ids, "speaker": ids % 2})
    assert any("looks like an id" in notice.text for notice in engine.fit(data, f"y ~ {terms}").notices) == warns
