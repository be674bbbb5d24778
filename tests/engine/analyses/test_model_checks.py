"""Checks, notices and plots of a model."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import special, stats

import engine
from engine.analyses.model.check_notices import check_notices
from engine.data.simulated import simulated_trials
from engine.models.fitted import fit_model
from engine.models.influence import influence
from engine.models.quantile_residuals import quantile_residuals
from engine.models.saved_columns import saved_columns
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.results.blocks import Plot, Table
from engine.spec import from_json
from engine.stats.discrimination import Ranking
from tests.pages import EVERY_TICK, figures, fit_to, page, plot_named, reference_data

OUTCOMES = [
    ("correct", "binomial"),
    ("rating", "ordinal"),
    ("rating", "multinomial"),
    ("looks", "poisson"),
    ("looks", "negative_binomial"),
    ("looks", "gaussian"),
]


def notices(fit):
    return check_notices(fit, Progress())


def remedied(data, notice, label):
    remedy = next(remedy for remedy in notice.remedies if label in remedy.label)
    return fit_model(data, from_json(remedy.options["model"], ModelSpec), Progress())


@pytest.mark.parametrize("seed", range(5))
def test_concordance_counts_every_pair(seed):
    rng = np.random.default_rng(seed)
    scores, (events, others) = rng.integers(0, 12, 40) / 7, rng.integers(0, 4, (2, 40)).astype(float)
    found = Ranking.of(scores, events, others).concordance()
    wins = np.sign(np.repeat(scores, events.astype(int))[:, None] - np.repeat(scores, others.astype(int)))
    assert (found.concordant, found.discordant, found.tied) == tuple((wins == sign).sum() for sign in (1, -1, 0))
    delong = sum((wins / 2).mean(axis=axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    assert found.c_se == pytest.approx(delong**0.5)


def test_classification_and_tjur_match_statsmodels():
    data = reference_data("birthwt")
    expected = smf.logit("low ~ lwt + smoke", data).fit(disp=False)
    result = page(engine.fit(data, "low ~ lwt + smoke"), classification=True, cutoff=0.3, fit_measures=True)
    assert_allclose(figures(result.table("Classification"), "Predicted 0", "Predicted 1")[:2], expected.pred_table(0.3))
    means = pd.Series(expected.predict()).groupby(data["low"]).mean()
    assert_allclose(result.table("R²").column("Tjur R²"), means[1] - means[0])


def test_condition_number():
    """kappa(scale(model.matrix(m), center = FALSE), exact = TRUE) is 38.6995."""
    assert (
        "38.70"
        in page(fit_to("neuralgia", "pain ~ treatment * sex + age"), collinearity=True).table("Collinearity").note
    )


def test_leverage_of_a_mixed_model():
    """hatvalues(lmer(as.numeric(rating) ~ temp + contact + (1 | judge), wine, REML = FALSE))"""
    wine = reference_data("wine").assign(score=lambda table: table["rating"].str[1].astype(float))
    fit = engine.fit(wine, "score ~ temp + contact + (1 | judge)", family="gaussian")
    assert_allclose(influence(fit, Progress()).leverage, 0.1228991648, rtol=1e-4)


def test_influence_with_crossed_slopes_equals_deleting_the_row():
    data = simulated_trials(10, 8)
    fit = engine.fit(data, "looks ~ clause + age + (1 + clause | subject) + (1 | item)", family="gaussian")
    problem, found = fit.model.problem, influence(fit, Progress())
    total = fit.sigma**2 * np.eye(len(data))
    for effects, group in zip(problem.random, fit.estimate.groups, strict=True):
        total += (effects.groups[:, None] == effects.groups) * (effects.z @ group.covariance @ effects.z.T)

    def generalised_least_squares(kept):
        weighted = np.linalg.solve(total[np.ix_(kept, kept)], problem.x[kept]).T
        return np.linalg.solve(weighted @ problem.x[kept], weighted @ problem.family.y[kept]), weighted @ problem.x[
            kept
        ]

    beta, information = generalised_least_squares(np.arange(len(data)))
    for row in (0, 17, 55):
        change = generalised_least_squares(np.delete(np.arange(len(data)), row))[0] - beta
        assert found.cooks_distance[row] == pytest.approx(change @ information @ change / len(beta), rel=1e-4)


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_influence_of_two_categories_is_the_binomial_one(family):
    ours, binomial = (influence(fit_to("birthwt", "low ~ lwt + race", family=f), Progress()) for f in (family, None))
    assert_allclose([ours.leverage, ours.cooks_distance], [binomial.leverage, binomial.cooks_distance], rtol=1e-5)


@pytest.mark.parametrize(("outcome", "family"), OUTCOMES)
def test_counts_equal_the_expanded_rows(outcome, family):
    data = simulated_trials(8, 8).assign(n=np.random.default_rng(0).integers(0, 5, 64))
    formula, wanted = f"{outcome} ~ clause * age + phrase", {"means": ("age",), "means_within": "clause", **EVERY_TICK}
    counted = page(engine.fit(data, formula, family, counts="n"), "age=55", **wanted)
    expanded = page(engine.fit(data.loc[data.index.repeat(data["n"])], formula, family), "age=55", **wanted)
    assert len(counted.blocks) == len(expanded.blocks) > 20
    for one, other in zip(counted.blocks, expanded.blocks, strict=True):
        if isinstance(one, Table):
            names = [heading.name for heading in one.headings if heading.format != "text" and heading.name != "Row"]
            rows = slice(1 if one.title == "Most influential rows" else None)  # expanded, the first one repeats
            assert_allclose(figures(one, *names)[rows], figures(other, *names)[rows], 1e-4, 1e-6, err_msg=one.title)
        elif isinstance(one, Plot):
            for a, b in zip(one.panels[0].series, other.panels[0].series, strict=True):
                if not a.rows:
                    assert_allclose([*a.x, *a.y, *a.lower], [*b.x, *b.y, *b.lower], 1e-4, 1e-6, err_msg=one.title)


@pytest.mark.parametrize("groups", ["", " + (1 | subject)"])
@pytest.mark.parametrize(("outcome", "family"), OUTCOMES)
def test_every_family_has_every_plot(outcome, family, groups):
    data = simulated_trials(12, 8)
    data.loc[:9, "age"] = np.nan
    fit = engine.fit(data, f"{outcome} ~ clause + phrase + age{groups}", family)
    result = page(fit, "age=60", plotted=("age", "clause", "phrase"), means=("clause",), **EVERY_TICK)
    for titles in ([plot.title for plot in result.plots], [b.title for b in result.blocks if isinstance(b, Table)]):
        assert len(set(titles)) == len(titles) >= 7
    assert len(result.plots[0].panels) == (4 if outcome == "rating" else 2)
    assert all(len(plot.caption) < 110 for plot in result.plots)
    for series in (series for plot in result.plots for panel in plot.panels for series in panel.series):
        assert series.mark == "dashes" or len(series.texts) == len(series.x)
        assert np.isfinite(series.y).all()
        assert not series.rows or sorted(series.rows) == list(range(10, 96))


@pytest.mark.parametrize("formula", ["correct ~ 1", "rating ~ 1", "looks ~ 1", "correct ~ 0 + clause", "looks ~ one"])
def test_bare_models_get_a_page(formula):
    fit = engine.fit(simulated_trials(6, 4).assign(one=1.0), formula)
    assert page(fit, **EVERY_TICK).table("Fit").column("N") == [24] and not notices(fit)


@pytest.mark.parametrize(("outcome", "family"), [("correct", "binomial"), ("rating", "multinomial")])
def test_a_saturated_model_is_drawn_on_what_was_observed(outcome, family):
    result = page(engine.fit(simulated_trials(), f"{outcome} ~ clause * phrase", family))
    for panel in (*result.plots[0].panels, *result.plots[1].panels):
        for fitted, observed in zip(panel.series[::2], panel.series[1::2], strict=True):
            assert_allclose(fitted.y, observed.y, atol=1e-7)
            assert fitted.colour == observed.colour


def test_a_big_scatter_is_thinned_and_keeps_its_extremes():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=20_000), "y": rng.normal(size=20_000)})
    (series,) = plot_named(page(engine.fit(data, "y ~ x")), "Residuals").panels[0].series
    assert len(series.x) < 2500 and {data["y"].idxmax(), data["y"].idxmin(), data["x"].idxmax()} <= set(series.rows)


def test_quantile_residuals_lie_where_the_exact_distribution_puts_them():
    fit = fit_to("quine", "days ~ eth + age", family="negative_binomial")
    found, theta = quantile_residuals(fit, Progress()), np.exp(fit.estimate.extra[0])
    exact = stats.nbinom(theta, theta / (theta + np.exp(fit.linear_predictor)))
    noise = 4 * 0.5 / 250**0.5  # four standard errors of a simulated quantile
    assert np.all(
        (exact.cdf(fit.family.y - 1) - noise < found.residuals) & (found.residuals < exact.cdf(fit.family.y) + noise)
    )
    assert found.tests["uniformity"].p > 0.05
    poisson = fit_to("quine", "days ~ eth + age", family="poisson")
    assert all(test.p < 0.01 for test in quantile_residuals(poisson, Progress()).tests.values())


def test_quantile_residuals_accept_a_true_mixed_model():
    fit = engine.fit(simulated_trials(), "looks ~ clause + phrase + (1 + clause | subject) + (1 | item)")
    assert all(test.p > 0.05 for test in quantile_residuals(fit, Progress()).tests.values())


def test_overdispersion_has_remedies_that_work():
    data = reference_data("quine")
    fit = engine.fit(data, "days ~ eth + sex + age + lrn", family="poisson")
    assert fit.dispersion.ratio == pytest.approx(
        smf.glm("days ~ eth + sex + age + lrn", data, family=sm.families.Poisson()).fit(scale="X2").scale
    )
    (notice,) = notices(fit)
    assert not notices(remedied(data, notice, "negative binomial")) and not notices(remedied(data, notice, "robust"))

    rng = np.random.default_rng(0)
    data = pd.DataFrame({"site": np.repeat(list("abcdefghij"), 8), "week": np.tile(list("12345678"), 10), "n": 30})
    data["y"] = rng.binomial(30, special.expit(rng.normal(size=80)))
    for formula in ("cbind(y, n - y) ~ week + site", "cbind(y, n - y) ~ week + (1 | site)"):
        (notice,) = notices(engine.fit(data, formula))
        better = remedied(data, notice, "observation-level")
        assert len(better.model.groupings[-1].levels) == 80 and not notices(better)


def test_a_table_that_lacks_interactions_is_offered_them():
    data = reference_data("hair_eye")
    (notice,) = notices(engine.fit(data, "count ~ hair + eye + sex"))
    assert not notices(remedied(data, notice, "interactions"))


def test_a_curve_collinearity_and_a_slip_are_noticed():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 500))
    data = pd.DataFrame({"x": x, "z": z, "twin": z + rng.normal(0, 0.1, 500), "y": x + rng.logistic(size=500) > x**2})
    (curve,) = notices(engine.fit(data, "y ~ x + z"))
    assert not notices(remedied(data, curve, "spline for x"))
    (overlap,) = notices(engine.fit(data, "y ~ z + twin"))
    assert "z and twin" in overlap.text and not notices(remedied(data, overlap, "Remove twin"))
    data.loc[41, "z"] = 40
    assert any("Row 42 has a large influence" in notice.text for notice in notices(engine.fit(data, "twin ~ z")))


def test_true_models_raise_few_alarms():
    rng, alarms = np.random.default_rng(0), 0
    for n in (40, 200, 1000) * 10:
        x, z, g = rng.normal(50, 2, n), rng.exponential(size=n), rng.integers(0, 2, n)
        eta = 0.3 * (x - 50) + 0.3 * g - 0.4 * z
        data = pd.DataFrame({"x": x, "z": z, "g": g, "n": 6, "y": rng.binomial(6, special.expit(eta))})
        data = data.assign(rare=rng.poisson(np.exp(eta - 1.5)), common=rng.poisson(np.exp(eta + 3)))
        for outcome in ("cbind(y, n - y)", "rare", "common"):
            alarms += bool(notices(engine.fit(data, f"{outcome} ~ x * g + z", None if "(" in outcome else "poisson")))
    assert alarms <= 4  # of 90


def test_saved_columns_line_up_with_the_table():
    data = reference_data("birthwt").astype({"lwt": float})
    data.loc[[0, 5], "lwt"] = np.nan
    spec = engine.fit(data, "low ~ lwt + race").model.spec
    saved, expected = saved_columns(data, spec, Progress()), smf.logit("low ~ lwt + race", data).fit(disp=False)
    assert list(np.flatnonzero(saved["fitted"].isna())) == [0, 5]
    columns = saved[["fitted", "deviance_residual", "pearson_residual"]].dropna().T
    assert_allclose(columns, [expected.predict(), expected.resid_dev, expected.resid_pearson], rtol=1e-6)
