"""Tests, intervals, robust errors and matched sets, against R (tests/reference/regression.R) and first principles."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import engine
from engine.models.term_tests import global_tests, term_tests
from engine.progress import Progress
from engine.stats import glm
from engine.stats.priors import slope_precisions
from tests.cases import REFERENCE
from tests.pages import profile_intervals

R = json.loads((REFERENCE / "regression.json").read_text())


def table(name):
    return pd.read_csv(REFERENCE / f"data/{name}.csv")


def assert_estimates(fit, want, rtol=1e-6):
    np.testing.assert_allclose(fit.coefficients["estimate"], want["estimate"], rtol=rtol)
    np.testing.assert_allclose(fit.coefficients["se"], want["se"], rtol=rtol)


def statistics(fit, kind, statistic):
    return [test.statistic for test in term_tests(fit, kind, statistic, Progress()).values()]


def test_weighted_linear_regression():
    want, model = R["weighted"], {"data": table("birthwt"), "formula": "bwt ~ race * smoke + age", "weights": "lwt"}
    fit = engine.fit(**model)
    assert_estimates(fit, want)
    np.testing.assert_allclose(fit.coefficients["p"], want["p"], rtol=1e-6)
    np.testing.assert_allclose(profile_intervals(fit), want["limits"], rtol=1e-6)
    assert (fit.sigma, fit.log_likelihood) == pytest.approx((want["sigma"], want["log_likelihood"]))
    assert global_tests(fit, Progress())["f"].statistic == pytest.approx(want["f"])
    assert statistics(fit, "II", "wald") == pytest.approx(want["type2"])
    assert_estimates(engine.fit(**model, robust=True), want["robust"])
    assert_estimates(engine.fit(**model, cluster="age"), want["clustered"])


def test_robust_errors():
    assert_estimates(engine.fit(table("birthwt"), "low ~ age + race + smoke", robust=True), R["robust_logistic"], 1e-4)
    fit = engine.fit(table("wine"), "rating ~ temp + contact", family="ordinal", cluster="judge")
    np.testing.assert_allclose(fit.coefficients["se"], R["ordinal"]["clustered"], rtol=1e-6)
    assert "only 9 clusters" in fit.notices[0].text
    assert statistics(fit, "II", "wald") == pytest.approx(list(fit.coefficients["z"][-2:] ** 2))


def test_robust_errors_do_not_claim_certainty_about_a_separated_effect():
    plain, robust = (engine.fit(table("uti"), "case ~ age + oc + dia", robust=wanted) for wanted in (False, True))
    assert robust.is_firth and not robust.profiled
    assert (robust.coefficients["se"] >= plain.coefficients["se"] - 1e-9).all()


def test_profile_intervals_of_ordinal_and_mixed_models():
    fit = engine.fit(table("wine"), "rating ~ temp + contact", family="ordinal", intervals="profile")
    np.testing.assert_allclose(fit.coefficients[["lower", "upper"]][-2:], R["ordinal"]["profile"], atol=1e-4)
    assert not np.isnan(fit.profiled.limits).any()
    fit = engine.fit(table("cbpp"), "cbind(cases, healthy) ~ period + (1 | herd)", quadrature=1)
    np.testing.assert_allclose(profile_intervals(fit), R["mixed_profile"], atol=5e-4)


def test_a_saturated_multinomial_profile_is_that_of_its_two_by_two_table():
    data = table("housing")
    fit = engine.fit(data, "sat ~ cont", counts="count", baseline="Low", intervals="profile")
    assert list(fit.coefficients["outcome"]) == ["High", "High", "Medium", "Medium"]
    pair = engine.fit(data[data.sat != "High"], "sat ~ cont", counts="count", intervals="profile")
    np.testing.assert_allclose(fit.profiled.limits[2:], pair.profiled.limits, atol=1e-6)


def test_a_penalised_mixed_profile_keeps_the_whole_prior():
    """With no variance between groups, the objective can be written down and maximised directly."""
    data = pd.DataFrame({"g": np.repeat(range(6), 8), "x": [0, 0, 0, 0, 1, 1, 1, 1] * 6})
    data["y"] = [0, 0, 1, 1, 1, 1, 1, 1] * 6
    fit = engine.fit(data, "y ~ x + (1 | g)", intervals="profile")
    precision = slope_precisions(fit.model.problem)[1] * data.x.var(ddof=0)

    def best(slope):
        def loss(intercept):
            return -stats.bernoulli.logpmf(data.y, stats.logistic.cdf(intercept + slope * data.x)).sum()

        return optimize.minimize_scalar(loss).fun + precision * slope**2 / 2

    assert fit.penalised
    for limit in fit.profiled.limits[1]:
        assert 2 * (best(limit) - best(fit.estimate.beta[1])) == pytest.approx(3.8415, abs=2e-3)


def test_wald_tests_of_a_mixed_model():
    fit = engine.fit(table("bacteria"), "present ~ trt * week + (1 | child)", method="ml", quadrature=1)
    assert statistics(fit, "II", "wald") == pytest.approx(R["mixed_wald"]["type2"], rel=1e-3)
    assert statistics(fit, "III", "wald") == pytest.approx(R["mixed_wald"]["type3"], rel=1e-3)


@pytest.mark.parametrize("statistic", ["lr", "wald"])
@pytest.mark.parametrize("method", ["ml", "penalized"])
def test_no_coding_or_reference_changes_a_test_of_terms(statistic, method):
    options = [{}, {"coding": "helmert"}, {"coding": "half", "reference": {"race": "white", "smoke": "yes"}}]
    fits = [engine.fit(table("birthwt"), "low ~ race * smoke", method=method, intervals="wald", **o) for o in options]
    for kind in ("II", "III"):
        for fit in fits[1:]:
            assert statistics(fit, kind, statistic) == pytest.approx(statistics(fits[0], kind, statistic), rel=1e-6)


def test_matched_sets_of_any_size():
    fit, want = engine.fit(table("birthwt"), "low ~ lwt + race + smoke + strata(age)"), R["matched"]
    assert_estimates(fit, want)
    assert fit.log_likelihood == pytest.approx(want["log_likelihood"])
    for name, test in global_tests(fit, Progress()).items():
        assert (test.statistic, test.df) == pytest.approx((want[name], 4))
    assert fit.n_obs + fit.model.idle_sets[1] == 189


def test_sets_of_hundreds_given_as_counts():
    fit = engine.fit(table("ucb_admissions"), "admit ~ gender + strata(dept)", counts="count", event="Admitted")
    assert_estimates(fit, R["large_sets"])
    assert global_tests(fit, Progress())["score"].statistic == pytest.approx(R["large_sets"]["score"])


@pytest.mark.parametrize(("more", "fewer", "ratio"), [(12, 4, 3), (7, 0, 7.5 / 0.5)])
def test_matched_pairs_give_the_ratio_of_discordant_pairs(more, fewer, ratio):
    """Firth's penalty adds a half to each."""
    exposed = [1, 0] * more + [0, 1] * fewer + [1, 1] * 3
    data = pd.DataFrame(
        {"exposed": exposed, "case": [1, 0] * (len(exposed) // 2), "pair": np.arange(len(exposed)) // 2}
    )
    fit = engine.fit(data.assign(age=data.pair * 0.1), "case ~ age + exposed + strata(pair)")
    assert np.exp(fit.estimate.beta) == pytest.approx([ratio])
    assert fit.is_firth == (fewer == 0)
    assert "matched on" in fit.notices[-1].text


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("low ~ lwt + smoke", {"link": "probit"}),
        ("low ~ lwt + smoke", {"link": "cloglog"}),
        ("low ~ lwt + smoke", {"family": "poisson"}),
        ("race ~ lwt + smoke", {}),
        ("low ~ lwt + smoke + strata(age)", {}),
    ],
)
def test_a_firth_fit_maximises_the_likelihood_plus_half_the_log_information(formula, options):
    fit = engine.fit(table("birthwt")[100:160], formula, method="penalized", intervals="wald", **options)
    problem, se = fit.model.problem, np.sqrt(fit.covariance.diagonal())

    def objective(beta):
        eta = problem.fixed_predictor(beta)
        point = fit.family.at(eta, np.zeros(0))
        weight = fit.family.expected_weight(eta, np.zeros(0))
        information = glm.score_and_information(problem, point if weight is None else replace(point, weight=weight))[1]
        return point.log_likelihood.sum() + np.linalg.slogdet(information)[1] / 2 + fit.family.constant()

    beta = fit.estimate.beta
    assert objective(beta) == pytest.approx(fit.estimate.objective)
    slopes = [(objective(beta + step) - objective(beta - step)) / 2e-5 for step in np.diag(1e-5 * se)]
    assert np.abs(slopes).max() < 1e-5


@pytest.mark.parametrize("family", ["binomial", "poisson", "negative_binomial", "multinomial", "ordinal"])
def test_a_start_from_a_sample_of_rows_changes_nothing(family, monkeypatch):
    data = table("chile").assign(years=lambda d: d.age**2 // 400)
    outcome = {"binomial": "sex", "multinomial": "vote", "ordinal": "education"}.get(family, "years")
    whole = engine.fit(data, f"{outcome} ~ statusquo + income", family=family)
    monkeypatch.setattr(glm, "PILOT_FROM", 100)
    assert_estimates(engine.fit(data, f"{outcome} ~ statusquo + income", family=family), whole.coefficients)
