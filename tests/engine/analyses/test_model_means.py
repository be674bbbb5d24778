"""Marginal means, predictions and marginal effects. Numbers are from R 4.5 and emmeans, by the calls given."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

import engine
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula
from engine.models.fitted import fit_model
from engine.models.grids import make_grid
from engine.models.predictions import Response
from engine.models.spec import ModelSpec
from engine.progress import Progress
from tests.pages import figures, fit_to, page, plot_named, reference_data

FULL = "SE", "Lower", "Upper"


@pytest.fixture(scope="module", params=["treatment", "sum"])
def neuralgia(request):
    return fit_to("neuralgia", "pain ~ treatment * sex + age", coding=request.param)


def test_means_as_probabilities(neuralgia):
    """emmeans(m, ~ treatment, type = "response")"""
    table = page(neuralgia, means=("treatment",)).table("Marginal means: probability")
    expected = [
        [0.2109014695, 0.11090954217, 0.0675032726, 0.4966723707],
        [0.1206362367, 0.08353183526, 0.0284780273, 0.3910009269],
        [0.8662555187, 0.08828408385, 0.5926031377, 0.9664878435],
    ]
    assert_allclose(figures(table, "Probability", *FULL), expected, rtol=1e-6)
    assert "sex, with equal weights" in table.note and "age = 70.05" in table.note


def test_observed_shares_are_proportional_weights():
    data = reference_data("titanic")
    fit = engine.fit(data, "survived ~ sex + age", counts="count")
    intercept, male, child = fit.coefficients["estimate"]
    share = np.average(data["age"] == data["age"].max(), weights=data["count"])
    table = page(fit, means=("sex",), means_weighting="observed").table("Marginal means: log-odds")
    assert_allclose(table.column("Log-odds"), intercept + share * child + np.array([0, male]))


def test_simple_effects_and_contrasts_within(neuralgia):
    """pairs(emmeans(m, ~ treatment | sex), adjust = "holm"), and test() of it with joint = TRUE"""
    result = page(neuralgia, means=("treatment",), means_within="sex")
    pairs = result.table("Pairwise contrasts")
    assert [row[:2] for row in pairs.rows[2:4]] == [("F", "B − P"), ("M", "A − B")]
    assert_allclose(
        figures(pairs, "Estimate", "SE")[2:4], [[-3.749315879, 1.493309001], [0.411388856, 1.090957844]], 1e-6
    )
    assert_allclose(pairs.column("p"), [0.5717, 0.0646, 0.0361, 0.7061, 0.0408, 0.0408], atol=5e-5)
    assert_allclose(figures(result.table("Simple effects"), "χ²", "df"), [[8.217, 2], [6.641, 2]], atol=5e-4)


def test_simple_effects_of_a_linear_model_are_f_tests():
    """test(pairs(emmeans(lm(bwt ~ race * smoke + lwt), ~ race | smoke)), joint = TRUE)"""
    table = page(fit_to("birthwt", "bwt ~ race * smoke + lwt"), means=("race",), means_within="smoke").table(
        "Simple effects"
    )
    assert_allclose(figures(table, "F", "Residual df", "p"), [[9.110, 182, 0.0002], [1.308, 182, 0.2729]], atol=5e-4)


def test_simple_slopes():
    """emtrends(glm(pain ~ sex * age, binomial), ~ sex, var = "age")"""
    table = page(fit_to("neuralgia", "pain ~ sex * age"), means=("age",), means_within="sex").table("Simple slopes")
    assert_allclose(
        figures(table, "Estimate", "SE"), [[0.09928985623, 0.09602226506], [0.18345725302, 0.08343728555]], 1e-6
    )


@pytest.mark.parametrize("typed", ["65|72.5", "65 72,5", "65, 72.5"])
def test_typed_values(neuralgia, typed):
    """predict(m, data.frame(treatment = "B", sex = "M", age = c(65, 72.5)), "response", se.fit = TRUE)"""
    result = page(neuralgia, f"treatment=B; sex=M; age={typed}")
    expected = [[0.08364149271, 0.08499940569], [0.41129180471, 0.18656374598]]
    assert_allclose(figures(result.table("Predictions: probability"), "Probability", "SE"), expected, rtol=1e-6)
    assert not result.notices


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("age=old", '"old" is not a number'),
        ("age=inf", '"inf" is not a number'),
        ("age=1,000", "two ways"),
        ("age=200", "extrapolation"),
        ("sex=X", 'not seen the level "X"'),
        ("height=3", 'no predictor "height"'),
        ("age=" + " ".join(["70"] * 501), "at most 500"),
    ],
)
def test_bad_typed_values_are_explained_and_the_page_stands(neuralgia, typed, said):
    result = page(neuralgia, typed)
    assert said in result.notices[0].text and result.table("Fit") and len(result.plots) == 2


def test_ordinal_means_and_predictions():
    """For clm(rating ~ temp + contact): emmeans(o, ~ temp, mode = "latent"); predict(o, new, interval = TRUE)"""
    result = page(fit_to("wine", "rating ~ temp + contact", family="ordinal"), "temp=warm; contact=no", means=("temp",))
    latent = figures(result.table("Marginal means: latent score"), "Latent score", "SE")
    assert_allclose(latent, [[-1.331030300, 0.3629773209], [1.172071708, 0.3454496469]], rtol=1e-6)
    expected = [
        [0.02088770934, 0.2014157164, 0.5015755428, 0.2004940237, 0.07562700777],
        [0.01319146918, 0.07233204622, 0.07498380968, 0.06761012319, 0.03777829007],
        [0.005989786631, 0.09458858671, 0.3585723573, 0.09886603994, 0.02758599201],
        [0.07022232962, 0.3784608231, 0.6443214319, 0.3643504959, 0.1909064773],
    ]
    assert_allclose(figures(result.table("Predictions: probability"), "Probability", *FULL).T, expected, rtol=1e-6)


def test_multinomial_predictions():
    """emmeans(multinom(sat ~ infl + cont, weights = count), ~ sat | infl + cont)"""
    fit = engine.fit(reference_data("housing", sat=["Low", "Medium", "High"]), "sat ~ infl + cont", counts="count")
    table = page(fit, "infl=High; cont=Low").table("Predictions: probability")
    expected = [[0.2272626702, 0.02370441010], [0.2165485298, 0.02285374121], [0.5561888001, 0.02821246811]]
    assert_allclose(figures(table, "Probability", "SE"), expected, rtol=1e-6)


def test_an_offset_is_at_its_mean_unless_typed():
    """emmeans(glm(claims ~ age + offset(log(holders)), poisson), ~ age, type = "response")"""
    data = reference_data("insurance")
    result = page(engine.fit(data, "claims ~ age + offset(log(holders))", "poisson"), "age; holders=1", means=("age",))
    assert_allclose(figures(result.table("Marginal means: mean"), "Mean", "SE")[0], [63.12229773, 3.140451421], 1e-5)
    totals = data.groupby("age")[["claims", "holders"]].sum()
    assert_allclose(result.table("Predictions: mean").column("Mean"), totals["claims"] / totals["holders"])
    fitted, observed = plot_named(result, "Mean").panels[0].series
    assert_allclose(fitted.y, observed.y)


@pytest.mark.parametrize(
    ("data", "formula", "model", "options"),
    [
        ("birthwt", "low ~ smoke + lwt + age", smf.logit, {}),
        ("birthwt", "low ~ smoke + lwt + age", smf.probit, {"link": "probit"}),
        ("epil", "seizures ~ trt + lbase", smf.poisson, {"family": "poisson"}),
    ],
)
def test_marginal_effects_match_statsmodels(data, formula, model, options):
    expected = model(formula, reference_data(data)).fit(disp=False).get_margeff(dummy=True)
    table = page(fit_to(data, formula, **options), marginal_effects=True).table("Average marginal effects")
    assert_allclose(table.column("Effect"), expected.margeff, rtol=1e-5)
    # statsmodels' probit uses the observed information, and ours the expected.
    assert_allclose(table.column("SE"), expected.margeff_se, rtol=0.03 if options else 1e-5)


def test_multinomial_marginal_effects_match_statsmodels():
    data = reference_data("chile")[["vote", "age", "statusquo"]].dropna()
    coded = data.assign(vote=data["vote"].astype("category").cat.codes)
    expected = smf.mnlogit("vote ~ age + statusquo", coded).fit(disp=False).get_margeff()
    table = page(engine.fit(data, "vote ~ age + statusquo"), marginal_effects=True).table("Average marginal effects")
    assert_allclose(figures(table, "Effect", "SE").T, [expected.margeff.ravel(), expected.margeff_se.ravel()], 1e-5)


def test_a_marginal_effect_follows_a_number_through_transforms_and_interactions():
    data = reference_data("birthwt")
    fit = engine.fit(data, "low ~ log(lwt) * smoke")
    intercept, slope, smoke, both = fit.coefficients["estimate"]
    smokes = data["smoke"] == "yes"
    p = special.expit(intercept + smoke * smokes + (slope + both * smokes) * np.log(data["lwt"]))
    effect = page(fit, marginal_effects=True).table("Average marginal effects").column("Effect")[0]
    assert effect == pytest.approx(np.mean(p * (1 - p) * (slope + both * smokes) / data["lwt"]), rel=1e-6)


def test_a_mixed_model_predicts_for_a_typical_group_and_over_groups():
    fit = fit_to("toenail", "outcome ~ time + (1 | patient)")  # an SD of 4, which tries the integration
    result = page(fit, "time=12")
    eta, sd = fit.estimate.beta @ [1, 12], fit.estimate.groups[0].covariance.item() ** 0.5
    averaged = integrate.quad(lambda b: special.expit(eta + b) * stats.norm.pdf(b, 0, sd), -60, 60, points=[0])[0]
    assert_allclose(
        result.table("Predictions: probability, for a typical patient").column("Probability"), special.expit(eta)
    )
    assert_allclose(result.table("Predictions: probability, averaged over patient").column("Probability"), averaged)


@pytest.mark.parametrize(
    ("outcome", "family"), [("looks", "poisson"), ("rating", "ordinal"), ("rating", "multinomial")]
)
def test_averaging_over_groups_equals_simulating_them(outcome, family):
    fit = engine.fit(simulated_trials(30, 12), f"{outcome} ~ clause + (1 + clause | subject)", family=family)
    grid, n = make_grid(fit, {"clause": ["subject"]}), 200_000
    covariance, width = fit.estimate.groups[0].covariance, fit.family.width
    effects = np.random.default_rng(0).multivariate_normal(np.zeros(len(covariance)), covariance, n)
    eta = Response(fit, grid).eta + effects.reshape(n, width, 2).sum(axis=2).T
    simulated = np.atleast_2d(fit.family.mean(eta.ravel(), fit.estimate.extra)).mean(axis=1)
    assert_allclose(Response(fit, grid, averaged=True).values[:, 0], simulated, rtol=0.01)


def test_an_empty_cell_is_not_estimated():
    data = reference_data("neuralgia").query("not (treatment == 'A' and sex == 'F')")
    result = page(
        engine.fit(data, "pain ~ treatment * sex"), means=("treatment",), means_within="sex", marginal_effects=True
    )
    assert list(np.isnan(result.table("Marginal means: log-odds").column("Log-odds"))) == [True] + [False] * 5
    assert result.table("Simple effects").column("df") == [1, 2]
    assert np.isnan(result.table("Average marginal effects").column("Effect")).all()


def test_contrasts_use_robust_errors_and_serve_matched_sets():
    for formula, options in (("correct ~ clause", {"cluster": "subject"}), ("correct ~ clause + strata(subject)", {})):
        fit = fit_model(simulated_trials(), ModelSpec(Formula.parse(formula), **options), Progress())
        result, row = page(fit, means=("clause",)), fit.coefficients.iloc[-1]
        assert_allclose(figures(result.table("Pairwise contrasts"), "Estimate", "SE"), [[-row["estimate"], row["se"]]])
    assert [plot.title for plot in result.plots] == ["Odds ratios"]
    assert any("no fitted probabilities" in getattr(block, "text", "") for block in result.blocks)
