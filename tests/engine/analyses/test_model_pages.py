"""What the pages of models say: findings, paragraphs, comparisons and log-linear models."""

import json

import numpy as np
import pandas as pd
import pytest

import engine
from engine.analyses import analysis_from_json
from engine.analyses.model.analysis import Inference, ModelAnalysis
from engine.analyses.model.comparison import ModelComparison
from engine.analyses.model.loglinear import LogLinear
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.results.blocks import Table, Text
from engine.results.formats import interval_phrase
from tests.cases import REFERENCE, assert_matches, case_data, load_case

R = json.loads((REFERENCE / "regression.json").read_text())
BIRTHS = case_data(load_case("glm_birthwt"))
HOUSING = case_data(load_case("ordinal_housing"))


def spec(formula, **options):
    return ModelSpec(Formula.parse(formula), **options)


def page(data, formula, inference=None, **options):
    return ModelAnalysis(spec(formula, **options), inference=inference or Inference()).run(data, Progress())


def said(result):
    return " ".join(block.text for block in result.blocks if isinstance(block, Text) and block.role == "finding")


def compare(data, *specs):
    return ModelComparison(specs[-1], specs[:-1]).run(data, Progress())


def test_the_default_page_is_short_and_no_coding_changes_its_words():
    result = page(BIRTHS, "low ~ smoke")
    assert said(result) == (
        'The odds of low = "1" were 2.02 times as high for smoke = "yes" as for "no" (95% CI 1.08 to 3.78; p = .027).'
    )
    assert [b.title for b in result.blocks if isinstance(b, Table)] == ["Coefficients", "Tests of terms", "Fit"]
    assert said(page(BIRTHS, "low ~ smoke", coding="sum")) == said(result)
    assert "χ²(1) = 4.87, p = .027" in result.write_up and "OR = 2.02, 95% CI [1.08, 3.78]" in result.write_up


@pytest.mark.parametrize(
    ("data", "formula", "options", "words"),
    [
        (BIRTHS, "low ~ age", {}, "The data do not settle the direction."),
        (BIRTHS, "low ~ smoke", {"event": "0"}, 'The odds of low = "0" were 0.49 times'),
        (BIRTHS, "low ~ smoke", {"link": "probit"}, 'The probability of low = "1" was higher for smoke = "yes" than'),
        (BIRTHS, "bwt ~ smoke", {}, 'The mean of bwt was lower for smoke = "yes" than for "no" (difference −283.777'),
        (BIRTHS, "low ~ race + smoke", {}, 'times as high for race = "other" as for "white"'),
        (BIRTHS, "low ~ smoke + age + strata(age)", {}, "were 2.28 times as high"),
        (BIRTHS, "low ~ log(lwt)", {}, "for each doubling of lwt"),
        (BIRTHS, "low ~ rcs(lwt, 3)", {}, "no clear evidence that the relation departs from a straight line"),
        (BIRTHS, "low ~ smoke * race", {}, 'as for "no", averaged over race'),
        (
            HOUSING,
            "sat ~ cont",
            {"counts": "count", "family": "ordinal"},
            "a higher category of sat (Low < Medium < High) were 1.",
        ),
        (HOUSING, "sat ~ infl", {"counts": "count", "baseline": "High"}, 'sat = "Low" rather than "High" were 0.'),
    ],
)
def test_findings(data, formula, options, words):
    assert words in said(page(data, formula, **options))


def test_a_clear_interaction_gives_the_simple_effects():
    data = pd.DataFrame({"a": list("ppqq"), "b": list("uvuv"), "hits": [20, 50, 80, 50], "n": 100})
    words = said(page(data, "cbind(hits, n - hits) ~ a * b"))
    assert "4.00 times as high" in words and "This average hides the interaction." in words
    assert 'Where b = "u", the odds of hits were 16.00 times' in words
    assert 'Where b = "v", the odds of hits were 1.00 times' in words


@pytest.mark.parametrize("coding", ["treatment", "sum"])
def test_a_firth_fit_is_labelled_and_its_words_use_profile_limits(coding):
    case = load_case("firth_quasi")
    result = page(case_data(case), case["formula"].replace("dia", "factor(dia)"), coding=coding)
    assert result.title.startswith("Firth logistic regression") and "were separated" in result.methods
    want = case["expected"]["profile_ci"][-1]
    assert f"95% CI {np.exp(want['lower']):.2f} to {np.exp(want['upper']):,.2f}" in said(result)
    assert "profile penalised-likelihood" in result.table("Coefficients").note


def test_clusters_reach_every_test():
    data = case_data(load_case("glm_ohio_cluster"))
    result = page(data, "wheeze ~ age + smoke", Inference(global_tests=True), cluster="child", intervals="profile")
    assert result.table("Tests of terms").column("p") == pytest.approx(result.table("Coefficients").column("p")[1:])
    assert result.table("Tests of the whole model").column("Test") == ["Robust Wald"]
    assert "robust to clustering by child" in result.methods


def test_methods_give_the_random_structure_and_exclusions():
    data = case_data(load_case("glmm_bacteria_slope"))
    data.loc[:2, "week"] = np.nan
    methods = page(data, "present ~ trt + center(week) + (1 + center(week) || child)", coding="sum").methods
    for words in (
        "3 observations were left out for missing week",
        'trt was sum-coded, with "drug_plus" coded −1',
        "week was centred",
        "uncorrelated random intercepts and slopes for week (centred) by child",
        "Laplace",
    ):
        assert words in methods


def test_unequal_slopes_get_a_remedy():
    data = pd.DataFrame({"g": list("aaabbb"), "y": [1, 2, 3] * 2, "n": [10, 60, 10, 30, 20, 30]})
    result = page(data, "y ~ g", counts="n", family="ordinal")
    assert result.table("Test of proportional odds").column("p")[0] < 0.001
    assert result.notices[0].remedies[0].options["model"]["family"] == "multinomial"


def test_crude_odds_ratios_use_the_rows_of_the_adjusted_ones():
    data = BIRTHS.assign(age=BIRTHS.age.where(BIRTHS.index % 5 > 0))
    result = page(data, "low ~ smoke + age", Inference(crude=True))
    table, counts = result.table("Crude and adjusted odds ratios"), pd.crosstab(data.dropna().smoke, data.low).values
    assert table.column("Crude")[0] == pytest.approx(counts[0, 0] * counts[1, 1] / (counts[0, 1] * counts[1, 0]))
    assert table.column("Adjusted") == result.table("Coefficients").column("Odds ratio")[1:]


@pytest.mark.parametrize("quadrature", [1, "auto"])
def test_comparison_of_mixed_models_matches_r(quadrature):
    """One of them cannot use quadrature, so by default none does."""
    case = load_case("glmm_comparison_contraception")
    result = compare(case_data(case), *(spec(text, method="ml", quadrature=quadrature) for text in case["formulas"]))
    models = [
        {"formula": text, "n_params": row[1], "log_likelihood": row[2], "aic": row[3], "bic": row[5]}
        for text, row in zip(case["formulas"], result.table("Models").rows, strict=True)
    ]
    rows = result.table("Tests of nested models").rows
    tests = [dict(zip(("statistic", "df", "p"), row[1:], strict=True)) for row in rows]
    assert_matches({"models": models, "lr_tests": tests}, case, ["models", "lr_tests"])
    assert "1,934 observations" in result.subtitle


def test_compared_models_share_their_rows():
    data = BIRTHS.assign(age=BIRTHS.age.where(BIRTHS.index >= 10))
    result = compare(data, spec("low ~ smoke"), spec("low ~ smoke + age"))
    assert "10 observations left out for missing age" in result.subtitle
    alone = engine.fit(data.dropna(), "low ~ smoke")
    assert result.table("Models").column("Log-likelihood")[0] == pytest.approx(alone.log_likelihood)


@pytest.mark.parametrize(
    ("first", "second", "nested"),
    [
        (spec("low ~ age"), spec("low ~ race"), False),
        (spec("low ~ age"), spec("low ~ age + race", link="probit"), False),
        (spec("low ~ smoke + (1 | age)"), spec("low ~ smoke + race + (1 | lwt)"), False),
        (spec("low ~ rcs(age, 3) + race", coding="sum"), spec("low ~ center(age)"), True),
        (spec("low ~ smoke"), spec("low ~ smoke + (1 | age)"), True),
        (spec("lwt ~ age", family="poisson"), spec("lwt ~ age", family="negative_binomial"), True),
    ],
)
def test_only_nested_models_are_tested(first, second, nested):
    result = compare(BIRTHS, first, second)
    assert any(getattr(block, "title", "") == "Tests of nested models" for block in result.blocks) == nested


def test_comparison_uses_f_for_linear_models_and_one_penalty_for_separated_ones():
    result = compare(BIRTHS, spec("bwt ~ race", weights="lwt"), spec("bwt ~ race * smoke + age", weights="lwt"))
    assert result.table("Tests of nested models").column("F") == pytest.approx([R["weighted"]["against_race"]])
    case = load_case("firth_quasi")
    result = compare(case_data(case), spec(case["formula"].removesuffix(" + dia")), spec(case["formula"]))
    assert "All are penalised" in result.table("Models").note
    want = case["expected"]["penalised_lr_tests"][-1]["p"]
    assert result.table("Tests of nested models").column("p") == pytest.approx([want], rel=1e-5)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (spec("low ~ age"), spec("ht ~ age")),
        (spec("lwt ~ age", family="poisson"), spec("lwt ~ age", family="gaussian")),
        (spec("race ~ age"), spec("race ~ age", event="white")),
    ],
)
def test_different_likelihoods_are_not_compared(first, second):
    with pytest.raises(engine.InputError, match="compared"):
        compare(BIRTHS, first, second)


@pytest.mark.parametrize(
    ("name", "options"),
    [("independence", {"depth": 1}), ("pairs", {}), ("hair_eye", {"depth": 0, "chosen": (("hair", "eye"),)})],
)
def test_log_linear_models_match_loglin(name, options):
    data, want = pd.read_csv(REFERENCE / "data/hair_eye.csv"), R["loglinear"][name]
    for table, counts in ((data, "count"), (data.loc[data.index.repeat(data["count"])], "")):
        result = LogLinear(("hair", "eye", "sex"), counts, coefficients=True, cells=True, **options).run(
            table, Progress()
        )
        assert result.table("Goodness of fit").column("Statistic") == pytest.approx([want["pearson"], want["lrt"]])
        assert result.table("Goodness of fit").column("df") == [want["df"]] * 2


def test_a_log_linear_model_counts_empty_cells_and_empty_margins():
    result = LogLinear(("ht", "ui", "smoke"), cells=True, coefficients=True).run(BIRTHS, Progress())
    assert result.table("Cells").column("Observed").count(0) == 2
    assert 'ht = "yes" and ui = "yes"' in result.notices[0].text
    assert "saturated" in said(result)


@pytest.mark.parametrize(
    "formula", ["low ~ race / smoke", "low ~ race:smoke", "low ~ race + race:lwt", "low ~ 0 + smoke"]
)
def test_a_term_without_its_margins_is_not_called_an_interaction_or_an_effect(formula):
    result = page(BIRTHS, formula)
    assert "depends on" not in said(result) and "hides the interaction" not in said(result)
    assert "interaction was" not in result.write_up and "The effect of smoke" not in result.write_up
    assert all("model lacks" in text for text in (said(result), result.table("Tests of terms").note))


def test_the_write_up_follows_up_an_interaction():
    data, analysis = ModelAnalysis.demonstration()
    assert (
        '(where phrase = "lexical", clause = "subject" vs "object": OR = 1.52'
        in analysis.run(data, Progress()).write_up
    )


def test_a_model_without_predictors_states_its_level():
    assert said(page(BIRTHS, "low ~ 1")).startswith(f'The probability of low = "1" was {59 / 189:.3f} (95% CI 0.250 to')


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_a_model_of_categories_without_predictors_states_each_share(family):
    text = said(page(BIRTHS, "race ~ 1", family=family))
    for level, share in BIRTHS.race.value_counts(normalize=True).items():
        assert f'The probability of race = "{level}" was {share:.3f} (95% CI' in text


@pytest.mark.parametrize("formula", ["low ~ 1", "bwt ~ 1", "race ~ 1", "low ~ (1 | age)", "age ~ offset(log(lwt))"])
def test_a_model_without_predictors_has_its_plots(formula):
    """Every model starts so, and the docks would otherwise close and open again."""
    result = page(BIRTHS, formula)
    fitted, observed = result.plots[0].panels[0].series[:2]
    assert len(result.plots) == 2 and fitted.y == pytest.approx(observed.y, rel=0.02)


def test_a_limit_is_not_rounded_to_1():
    assert "0.97 to 0.998" in interval_phrase(0.974, 0.9981) and interval_phrase(1, 1.0004).endswith("1.00 to 1.0004")


def test_a_log_linear_model_that_fits_poorly_offers_what_it_lacks():
    data, analysis = LogLinear.demonstration()
    for depth, label in (1, "Add clause × phrase, clause × correct and"), (2, "Add clause × phrase × correct"):
        (remedy,) = analysis.but(depth=depth).run(data, Progress()).notices[0].remedies
        richer = analysis_from_json(remedy.options)
        assert remedy.label.startswith(label) and richer.terms() == analysis.but(depth=depth + 1).terms()
    assert not richer.run(data, Progress()).notices


def test_a_stray_code_in_a_binary_outcome_is_named():
    data = pd.DataFrame({"y": [0, 1] * 20 + [-1], "x": np.arange(41.0)})
    assert "only the values -1, 0 and 1" in page(data, "y ~ x").notices[0].text


def test_thresholds_alone_have_intervals_and_no_odds_ratios():
    data = pd.DataFrame({"y": np.repeat([1, 2, 3], [28, 42, 14])})
    table = next(block for block in page(data, "y ~ 1", family="ordinal").blocks if isinstance(block, Table))
    # The first threshold is the log-odds of 28 against 56.
    assert table.column("Lower")[0] == pytest.approx(np.log(28 / 56) - 1.959964 * np.sqrt(1 / 28 + 1 / 56))
    assert "Odds ratio" not in [heading.name for heading in table.headings]
