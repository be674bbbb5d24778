"""What must not change a mixed model's answer, the safe default, and what is said about the random effects."""

import numpy as np
import pandas as pd
import pytest

import engine
import resources
from engine.data.simulated import simulated_trials
from engine.errors import Cancelled
from engine.models.fitted import fit_model
from engine.models.random_effects import random_term_tests, variance_shares
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.spec import from_json
from engine.stats.refitting import Refitter
from tests.benchmarks.datasets import simulate
from tests.benchmarks.safe_default import outcome
from tests.cases import case_data, case_names, fit_case, load_case

MAXIMAL = "y ~ a*b + (1 + a*b | subj) + (1 + a*b | item)"


def assert_same(one, other, scale=1.0):
    assert one.penalised == other.penalised
    assert one.log_likelihood == pytest.approx(other.log_likelihood, abs=1e-4)
    assert one.coefficients.estimate.to_numpy() == pytest.approx(
        other.coefficients.estimate.to_numpy() * scale, rel=1e-4, abs=1e-4
    )
    assert one.coefficients.se.to_numpy() == pytest.approx(other.coefficients.se.to_numpy() * np.abs(scale), rel=1e-3)


def remedied(data, notice):
    return fit_model(data, from_json(notice.remedies[0].options["model"], ModelSpec), Progress())


@pytest.mark.parametrize("intercept", [0.5, 3.2])
@pytest.mark.parametrize("seed", range(3))
def test_row_order_level_names_units_and_event_change_nothing(seed, intercept):
    data = simulate(24, 16, 2, seed, intercept=intercept)
    fit = engine.fit(data, MAXIMAL)
    shuffled = data.sample(frac=1, random_state=seed)
    assert_same(fit, engine.fit(shuffled.assign(subj=shuffled.subj.str[::-1], item=shuffled.item.str[::-1]), MAXIMAL))
    assert_same(fit, engine.fit(data.assign(a=data.a * 1e6), MAXIMAL), np.array([1, 1e6, 1, 1e6]))
    assert_same(fit, engine.fit(data, MAXIMAL, event=0), -1)
    recoded = engine.fit(data.assign(a=data.a + 1000, b=np.where(data.b > 0, "one", "two")), MAXIMAL)
    assert recoded.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-4)


@pytest.mark.parametrize("name", ["correct", "rating", "looks"])
@pytest.mark.parametrize("random", ["(1 | subject)", "(1 + clause | subject)"])
def test_counts_equal_expanded_rows(name, random):
    data = simulated_trials(12, 100)
    counted = data.groupby(["subject", "clause", name], observed=True).size().reset_index(name="n")
    formula = f"{name} ~ clause + {random}"
    assert_same(engine.fit(data, formula), engine.fit(counted, formula, counts="n"))


def test_a_refit_notices_that_its_rows_can_no_longer_be_merged():
    data = simulated_trials(12, 100)
    smaller, larger = (
        engine.fit(data, f"correct ~ {terms} + (1 | subject)") for terms in ("clause", "clause + phrase")
    )
    assert smaller.model.structure.merging
    problem = type(larger.model.problem)(larger.family, larger.model.problem.x, 0.0, smaller.model.problem.random)
    assert smaller.refit(problem, Progress()).log_likelihood == pytest.approx(larger.log_likelihood, abs=1e-6)


@pytest.mark.parametrize("name", case_names("glmm", "ordinal_mixed"))
def test_well_behaved_data_keep_maximum_likelihood(name):
    case = load_case(name)
    fit = fit_case(case, method="auto")
    assert not fit.penalised
    assert fit.log_likelihood == pytest.approx(case["expected"]["log_likelihood"], abs=1e-4)


def test_a_single_scalar_effect_gets_quadrature_by_default():
    case = load_case("glmm_toenail_agq25")
    fit = fit_case(case, method="auto", quadrature="auto")
    assert fit.log_likelihood == pytest.approx(case["expected"]["log_likelihood"], abs=1e-4)


def test_small_studies_never_run_away():
    results = pd.DataFrame(map(outcome, range(40)))
    assert results.penalised.any() and not results.penalised.all()
    assert not results["ran away"].any() and not results["not converged"].any()
    assert results["squared error"].mean() ** 0.5 < 0.6


def test_a_runaway_is_replaced_and_explained():
    data = simulate(24, 16, 2, 0, intercept=3.2)
    plain, safe = engine.fit(data, MAXIMAL, method="ml"), engine.fit(data, MAXIMAL)
    assert plain.coefficients.estimate[0] > 8 and safe.coefficients.estimate[0] == pytest.approx(3.2, abs=0.8)
    assert "Do not report" in plain.notices[0].text and "penalised" in safe.notices[0].text
    assert_same(safe, remedied(data, plain.notices[0]))


def test_separation_in_a_mixed_model_names_the_cell():
    data = simulated_trials()
    data.loc[(data.clause == "subject") & (data.phrase == "pronoun"), "correct"] = "yes"
    fit = engine.fit(data, "correct ~ clause * phrase + (1 | subject) + (1 | item)")
    assert fit.penalised and fit.converged and fit.coefficients.estimate.abs().max() < 10
    assert 'clause = "subject"' in fit.notices[0].text and 'phrase = "pronoun"' in fit.notices[0].text


@pytest.mark.parametrize("family", ["binomial", "ordinal", "poisson"])
@pytest.mark.parametrize("random", ["(1 | subject)", "(1 | subject) + (1 | item)"])
def test_separation_is_found_from_a_cold_or_a_warm_start(family, random):
    formula = f"y ~ clause * phrase + {random}"
    for seed in range(6):
        data = simulated_trials(12 + seed, 12, seed=seed)
        data["y"] = np.random.default_rng(seed).integers(2 if family == "binomial" else 3, size=len(data))
        sound = engine.fit(data, formula, family=family)
        data.loc[data.clause == "subject", "y"] = 0
        fit = engine.fit(data, formula, family=family)
        warm = Refitter(fit.model.problem, "auto", fit.model.points, sound.estimate).solve(
            fit.model.problem, Progress()
        )
        assert not sound.penalised and fit.solution.trouble == warm.trouble == "separation"
        assert fit.penalised and fit.coefficients.se.max() < 10


def test_a_singular_fit_names_the_effect_and_offers_to_remove_it():
    case = load_case("glmm_ceiling_uncorrelated")
    fit = fit_case(case)
    notice = next(notice for notice in fit.notices if "Singular" in notice.text)
    assert "rc_c" in notice.text or "np_c" in notice.text
    assert remedied(case_data(case), notice).n_params < fit.n_params


def test_a_grouping_factor_that_varies_is_never_offered_for_removal():
    counts = {"low": (12, 4, 4), "high": (4, 8, 8)}  # b and c rise together, so their intercepts correlate perfectly
    rows = [(f"{kind}{i}", y, n) for kind in counts for i in range(8) for y, n in zip("abc", counts[kind], strict=True)]
    data = pd.DataFrame(rows, columns=["g", "y", "n"])
    (notice,) = engine.fit(data, "y ~ (1 | g)", counts="n").notices
    assert 'the intercept for "c" follows from' in notice.text and not notice.remedies
    (notice,) = engine.fit(data.assign(n=5), "y ~ (1 | g)", counts="n").notices
    assert "the intercept does not vary" in notice.text and [one.label for one in notice.remedies] == ["Remove g"]


def test_two_groups_are_offered_as_a_predictor():
    data = simulated_trials()
    notice = engine.fit(data, "correct ~ clause + (1 | phrase) + (1 | subject)").notices
    offer = next(one for one in notice if "only 2 levels" in one.text)
    assert str(remedied(data, offer).model.spec.formula) == "correct ~ clause + phrase + (1 | subject)"


def test_a_slope_that_never_varies_is_pointed_out():
    fit = engine.fit(simulated_trials(), "correct ~ age + (1 + age | subject)")
    assert any("age never varies within subject" in notice.text for notice in fit.notices)


def test_a_four_level_factor_as_an_uncorrelated_slope_has_four_variances():
    data = simulated_trials(30, 48)
    data["cell"] = data.clause.astype(str) + data.phrase.astype(str)
    (group,) = engine.fit(data, "correct ~ cell + (1 + cell || subject)").estimate.groups
    assert group.n_params == 4 and np.count_nonzero(group.covariance - np.diag(group.covariance.diagonal())) == 0


def test_random_terms_are_tested_against_the_boundary():
    case = load_case("glmm_comparison_contraception")
    (test,) = random_term_tests(fit_case(case, case["formulas"][2]), Progress())
    assert (test.statistic, test.df) == (pytest.approx(case["expected"]["lr_tests"][1]["statistic"], abs=4e-4), 2)
    # R: mean(pchisq(16.365930232, 1:2, lower.tail = FALSE))
    assert test.p == pytest.approx(0.0001657939, rel=1e-3)


def test_mode_variances_and_variance_shares_match_r():
    fit = fit_case(load_case("glmm_contraception_slope"))
    # R: attr(ranef(m)$district, "postVar")[, , 1], and Nakagawa's components from model.matrix(m) and VarCorr(m)
    assert fit.estimate.groups[0].mode_variances[0] == pytest.approx([0.0972233, 0.1521635], rel=2e-3)
    shares = variance_shares(fit)
    assert [shares.marginal_r2, shares.conditional_r2, *shares.iccs] == pytest.approx(
        [0.09054051, 0.1753392, 0.0932408], rel=2e-3
    )


def test_a_linear_mixed_model_matches_lmer():
    data = case_data(load_case("glmm_epil_slope"))
    fit = engine.fit(data, "seizures ~ lbase + visit + (1 + visit | subject)", family="gaussian")
    # R: logLik(lmer(seizures ~ lbase + visit + (1 + visit | subject), REML = FALSE))
    assert fit.converged and fit.log_likelihood == pytest.approx(-804.81369, abs=1e-4)


def test_quadrature_for_two_effects_settles_as_points_are_added():
    case = load_case("glmm_bacteria_slope")
    laplace, some, many = (fit_case(case, quadrature=points) for points in (1, 15, 25))
    assert some.converged and some.log_likelihood == pytest.approx(many.log_likelihood, abs=1e-3)
    assert abs(laplace.log_likelihood - many.log_likelihood) > 0.05


def test_a_model_too_large_for_memory_is_refused():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(0, [2, 20_000, 20_000], (100_000, 3)), columns=["y", "f", "g"])
    with pytest.raises(engine.InputError, match=r"random effects and would need about \d+ GB"):
        engine.fit(data, "y ~ (1 | f) + (1 | g)")


def test_an_id_is_no_grouping_factor():
    with pytest.raises(engine.InputError, match="single observation"):
        engine.fit(simulated_trials().reset_index(), "correct ~ clause + (1 | index)")


def test_a_fit_stops_when_cancelled():
    progress = Progress(lambda text, fraction: progress.cancel())
    with pytest.raises(Cancelled):
        fit_model(simulate(24, 16, 2, 0), engine.fit(simulate(24, 16, 2, 0), MAXIMAL).model.spec, progress)


def test_a_ridge_with_one_condition_at_ceiling_counts_as_a_runaway():
    data = engine.read(resources.ROOT / "examples/relative_clauses.csv")
    formula = "correct ~ rc * np + (1 + rc * np | child) + (1 | item)"
    plain, safe = (engine.fit(data, formula, coding="half", method=method) for method in ("ml", "auto"))
    assert safe.penalised and plain.coefficients.se[3] > 3 > 1 > safe.coefficients.se[3]


def test_one_singular_notice_covers_every_group_and_names_terms():
    rows = pd.MultiIndex.from_product([range(6), range(6), list("abc"), [0, 1]], names=["s", "i", "g", "y"])
    fit = engine.fit(rows.to_frame(index=False).assign(n=lambda d: 1 + d.y), "y ~ g + (g | s) + (1 | i)", counts="n")
    (notice,) = fit.notices
    assert "across s, the intercept and the slope of g do not vary; across i, the intercept does not" in notice.text


def test_scaling_overdispersed_counts_up_to_the_billions_moves_only_the_intercept():
    rng = np.random.default_rng(1)
    g, h, x = rng.integers(20, size=200), rng.integers(10, size=200), rng.normal(size=200)
    rate = np.exp(0.3 * x + rng.normal(0, 0.5, 20)[g] + rng.normal(0, 0.3, 10)[h] + rng.normal(0, 0.7, 200))
    slopes = []
    for scale in 1e5, 1e7, 1e9:
        data = pd.DataFrame({"y": (scale * rate).round(), "x": x, "g": g, "h": h})
        fit = engine.fit(data, "y ~ x + (1 + x | g) + (1 | h)", family="poisson")
        assert fit.converged
        slopes.append(fit.coefficients[["estimate", "se"]].to_numpy()[1])
    np.testing.assert_allclose(slopes, [slopes[0]] * 3, rtol=2e-3)
