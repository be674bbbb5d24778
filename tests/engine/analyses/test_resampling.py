import numpy as np
import pandas as pd
import pytest
from scipy import stats

import engine
from engine import parallel
from engine.analyses import analysis_from_json
from engine.analyses.resampling.adviser import AdviserAnalysis
from engine.analyses.resampling.bootstrap import BootstrapAnalysis
from engine.analyses.resampling.plan import PlanAnalysis
from engine.analyses.resampling.power import PowerAnalysis
from engine.analyses.resampling.power_page import Simulation
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula
from engine.models.bootstrap import cluster_bootstrap, parametric_bootstrap
from engine.models.power import Pilot
from engine.models.spec import ModelSpec
from engine.models.study_plan import Plan, PlannedFactor, Spread
from engine.progress import Progress
from engine.stats.families import NegativeBinomial
from engine.stats.simulation import draw_outcomes, repeat_clusters
from tests.pages import profile_intervals, reference_data

CROSSED = "correct ~ clause + (1 | subject) + (1 | item)"


def spec(formula, **options):
    return ModelSpec(Formula.parse(formula), **options)


def test_the_adviser_keeps_the_true_slope_and_its_tests_are_likelihood_ratios():
    data = simulated_trials(40, 40, seed=2)
    result = AdviserAnalysis(spec("correct ~ clause * phrase + (1 | subject) + (1 | item)"), alpha=0.05).run(
        data, Progress()
    )
    advice, earlier = ([analysis_from_json(r.options).model for r in n.remedies] for n in result.notices if n.remedies)
    assert [[slope[0].column for slope in term.slopes] for term in advice[0].formula.random] == [["clause"], []]
    assert [len(term.slopes) for term in earlier[0].formula.random] == [3, 3]
    fits = [engine.fit(data, str(model.formula), coding="half") for model in earlier[:2]]
    assert result.table("Path").rows[1][3] == pytest.approx(
        2 * (fits[0].log_likelihood - fits[1].log_likelihood), abs=1e-3
    )
    for model in earlier:
        for term in model.formula.random:
            assert len(term.slopes) == 3 or all(len(slope) == 1 for slope in term.slopes)
    assert str(advice[0].formula) in result.methods


def test_the_advice_does_not_depend_on_the_order_of_levels():
    data = simulated_trials()
    flipped = data.assign(clause=data.clause.cat.reorder_categories(["subject", "object"]))
    one, other = (
        AdviserAnalysis(spec(CROSSED), criterion="aic").run(d, Progress()).table("Path") for d in (data, flipped)
    )
    assert one.column("Step") == other.column("Step")
    assert one.column("AIC") == pytest.approx(other.column("AIC"), abs=1e-4)


def test_bootstrap_intervals_agree_with_profile_intervals():
    fit = engine.fit(simulated_trials(40, 24), "correct ~ clause + (1 | subject)", quadrature=1)
    replicates = parametric_bootstrap(fit, 400, 1, Progress())
    # A 2.5% quantile of 400 normal values has a standard error of 0.13 SD.
    allowed = 0.4 * fit.coefficients["se"].to_numpy()[:, None]
    assert (np.abs(replicates.intervals.T[:2] - profile_intervals(fit)) < allowed).all()
    assert replicates.n_failed == 0


def test_the_cluster_bootstrap_agrees_with_cluster_robust_errors():
    import statsmodels.api as sm

    data = simulated_trials(60, 16)
    fit, groups = engine.fit(data, "correct ~ age"), data.subject.cat.codes.to_numpy(int)
    model = sm.GLM(1.0 * (data.correct == "yes"), sm.add_constant(data.age), sm.families.Binomial())
    robust = model.fit(cov_type="cluster", cov_kwds={"groups": groups})
    values = cluster_bootstrap(fit, {"subject": groups}, 400, 1, Progress()).values
    assert values.std(axis=0) == pytest.approx(robust.bse.to_numpy(), rel=0.12)


def test_a_repeated_cluster_is_a_new_group_and_a_crossed_one_is_not():
    problem = engine.fit(simulated_trials(), CROSSED).model.problem
    repeated, rows = repeat_clusters(problem, [(problem.random[0].groups, np.r_[3, 2, np.zeros(18, int)])])
    assert ([factor.n_groups for factor in repeated.random], len(rows)) == ([5, 16], 80)


@pytest.mark.parametrize(
    ("outcome", "family"),
    [("correct", None), ("rating", None), ("rating", "multinomial"), ("looks", None), ("looks", "gaussian")],
)
def test_counts_are_simulated_as_that_many_observations(outcome, family):
    tallied = simulated_trials(60).groupby(["clause", outcome], observed=True).size().reset_index(name="n")
    fit = engine.fit(tallied.assign(n=1000 * tallied.n), f"{outcome} ~ clause", family, counts="n")
    values = parametric_bootstrap(fit, 200, 1, Progress()).values[:, : len(fit.coefficients)]
    assert values.std(axis=0) == pytest.approx(fit.coefficients["se"].to_numpy(), rel=0.16)


def test_bootstrap_tests_are_near_chi_square_for_fixed_terms_and_below_it_for_variances():
    options = BootstrapAnalysis(
        spec("correct ~ phrase + (1 | item)", quadrature=1), replicates=150, test_fixed=True, test_random=True
    )
    fixed, random = options.run(simulated_trials(), Progress()).table("Bootstrap likelihood-ratio tests").rows
    assert fixed[4] == pytest.approx(fixed[3], abs=0.12)
    assert random[0] == "Intercept by item" and random[4] < random[3]


def test_failed_replicates_are_counted():
    data = pd.DataFrame({"x": list("aabb"), "y": [0, 1, 0, 1], "n": [2, 18, 10, 10]})
    result = BootstrapAnalysis(spec("y ~ x", counts="n", method="ml"), replicates=300).run(data, Progress())
    failed = int(result.notices[0].text.split(", ")[1].split()[0])
    assert failed == pytest.approx(300 * 0.9**20, abs=17)
    assert result.notices[0].severity == "warning"


def test_a_mixed_bootstrap_is_the_same_in_workers(monkeypatch):
    data, analysis = BootstrapAnalysis.demonstration()
    monkeypatch.setattr(parallel, "usable_cores", lambda: 1)
    here = analysis.run(data, Progress())
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    monkeypatch.setattr(parallel, "TRIAL_SECONDS", 0.01)
    monkeypatch.setattr(parallel, "SECONDS_PER_WORKER", 1e-6)
    assert analysis.run(data, Progress()) == here


def test_power_without_groups_is_that_of_two_proportions():
    plan = Plan((PlannedFactor("A"),), (0.5, 0.6), Spread(), Spread())
    result = PlanAnalysis(plan, simulation=Simulation((40,), (20,), 400, false_positives=True)).run(None, Progress())
    expected = stats.norm.cdf(0.1 / np.sqrt((0.25 + 0.24) / 400) - 1.96)
    assert result.table("Power").rows[0][2] == pytest.approx(expected, abs=0.06)
    assert result.table("False positives").rows[0][2] == pytest.approx(0.05, abs=0.03)


def test_anova_finds_an_interaction_where_log_odds_are_additive():
    plan = Plan(probabilities=(0.7, 0.864, 0.913, 0.966), by_subject=Spread(0.7), meetings=4)
    simulation = Simulation((24,), (16,), 60, 0.0, anova=True)
    rates = {
        row[0]: row[2]
        for row in PlanAnalysis(plan, simulation=simulation).run(None, Progress()).table("False positives").rows
    }
    assert rates["Mixed logit"] < 0.15 and rates["ANOVA, F1"] > 0.5


def test_a_plan_is_counterbalanced_and_gives_its_probabilities():
    factors = (PlannedFactor("A", 3), PlannedFactor("B", 2, "between_subjects"), PlannedFactor("C", 2, "between_items"))
    plan = Plan(by_subject=Spread(), by_item=Spread()).with_factors(factors)
    assert plan.probabilities == (0.6, 0.6, 0.7, 0.7, 0.7, 0.7, 0.88, 0.88, 0.7, 0.7, 0.88, 0.88)
    data = plan.one_study(240, 120, 1)
    assert data.groupby("subject").B.nunique().max() == data.groupby("item").C.nunique().max() == 1
    cells = data.groupby(["A", "B", "C"]).outcome
    assert set(cells.size()) == {2400}
    assert cells.mean().to_numpy() == pytest.approx(plan.probabilities, abs=0.03)


def test_other_sizes_of_a_pilot_keep_its_balance_and_its_predictions():
    data = simulated_trials(24).assign(group=lambda d: np.where(d.subject.cat.codes < 12, "x", "y"))
    fit = engine.fit(data, "correct ~ group * clause + (1 | subject) + (1 | item)")
    pilot = Pilot(data, fit, fit.model.spec.formula.terms[0], True)
    assert pilot.problem.fixed_predictor(pilot.estimate.beta) == pytest.approx(fit.fixed_predictor)
    for subjects, items in ((8, 16), (60, 24)):
        study = pilot.study({0: subjects, 1: items}, "")
        assert [factor.n_groups for factor in study.truth.problem.random] == [subjects, items]
        assert list(study.units[0].group_sizes) == [subjects // 2] * 2


def test_power_varies_one_of_two_nested_factors():
    data = simulated_trials().assign(school=lambda d: d.subject.cat.codes // 2)
    model = spec("correct ~ clause + (1 | school) + (1 | subject)")
    result = PowerAnalysis(model, simulation=Simulation((20,), studies=2)).run(data, Progress())
    assert result.table("Power").column("Size") == ["20"]
    with pytest.raises(engine.InputError, match="nested"):
        PowerAnalysis(model, simulation=Simulation((20,), (40,))).run(data, Progress())


def test_power_from_a_model_grows_with_subjects():
    analysis = PowerAnalysis(spec(CROSSED), simulation=Simulation((6, 40), studies=30, test="wald", anova=True))
    small, large = analysis.run(simulated_trials(), Progress()).table("Power").column("Power")[:2]
    assert small < 0.7 and large > 0.85


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"simulation": Simulation((10**6,), (10**6,))}, "rows together"),
        ({"simulation": Simulation((), (8,))}, "Give sizes"),
        ({"plan": Plan(probabilities=(1.0, 0.5, 0.5, 0.5))}, "below 1"),
        ({"plan": Plan((PlannedFactor("A"), PlannedFactor("A")))}, "name of its own"),
        ({"simulation": Simulation((2,), (2,))}, "never occur"),
    ],
)
def test_a_bad_plan_is_refused(changes, cause):
    with pytest.raises(engine.InputError, match=cause):
        PlanAnalysis(**changes).run(None, Progress())


def test_negative_binomial_outcomes_are_drawn_for_counts_without_expanding_them():
    family = NegativeBinomial(np.zeros(2), np.array([1e8, 3.0]))
    drawn = draw_outcomes(family, np.log([4.0, 900.0]), np.log([0.7]), np.random.default_rng(0))
    np.testing.assert_array_equal(np.bincount(drawn.rows, drawn.family.counts), family.counts)
    y, counts = drawn.family.y[drawn.rows == 0], drawn.family.counts[drawn.rows == 0]
    np.testing.assert_allclose(counts / 1e8, stats.nbinom.pmf(y, 0.7, 0.7 / 4.7), atol=2e-4)


def test_a_bootstrap_says_what_the_fit_said():
    model = ModelSpec(Formula.parse("days ~ eth"))
    result = BootstrapAnalysis(model, replicates=40).run(reference_data("quine"), Progress())
    assert "negative binomial" in result.notices[0].text


def test_the_bootstrap_finds_an_effect_whatever_its_predictor_is_called():
    data = simulated_trials().rename(columns={"clause": "Threshold"})
    result = BootstrapAnalysis(ModelSpec(Formula.parse("correct ~ Threshold")), replicates=40).run(data, Progress())
    assert "excludes 0 for Threshold" in result.blocks[0].text


def test_the_adviser_keeps_a_lone_slope():
    data = simulated_trials().assign(noise=np.tile([-1.0, 1.0, 1.0, -1.0, 0.0], 64))
    analysis = AdviserAnalysis(ModelSpec(Formula.parse("correct ~ clause + (0 + noise | item)")), "given", alpha=1e-6)
    assert "slopes for noise by item" in analysis.run(data, Progress()).write_up
