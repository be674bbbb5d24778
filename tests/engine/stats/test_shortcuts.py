"""Faster routes give what the plain ones do."""

import numpy as np
import pytest
from scipy import stats

import engine
from engine.data.simulated import simulated_trials
from engine.progress import Progress
from engine.stats import merging
from engine.stats.mixed import ordering
from engine.stats.tables.hypergeometric import binomial_tails
from tests.benchmarks.datasets import corpus, shaped


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("correct ~ clause * phrase", {"method": "penalized"}),
        ("correct ~ clause * phrase", {"method": "penalized", "link": "probit"}),
        ("correct ~ clause + strata(phrase)", {}),
        ("looks ~ clause + phrase", {"family": "negative_binomial"}),
        ("rating ~ clause + phrase", {"family": "ordinal"}),
        ("rating ~ clause", {"family": "multinomial", "method": "penalized"}),
    ],
)
def test_merging_equal_rows_changes_no_profile_interval(formula, options, monkeypatch):
    limits = []
    for fewest in 0, np.inf:
        monkeypatch.setattr(merging, "FEWEST_ROWS", fewest)
        fit = engine.fit(simulated_trials(10, 12), formula, intervals="profile", **options)
        assert bool(merging.Merging.find(fit.model.problem)) == (fewest == 0)
        limits.append(fit.profiled.limits)
    np.testing.assert_allclose(*limits, atol=1e-6)


def test_thinning_a_corpus_changes_no_estimate(monkeypatch):
    data, fits, stages = shaped(corpus(2500, f=700, g=500), 1), [], []
    for thin in ordering.THIN, 0:
        monkeypatch.setattr(ordering, "THIN", thin)
        fits.append(engine.fit(data, "y ~ x0 + (1 | f) + (1 | g)"))
        stages.append(len(fits[-1].model.structure.layout(Progress()).stages))
    assert stages[0] > stages[1] == 1
    assert fits[0].log_likelihood == pytest.approx(fits[1].log_likelihood, abs=1e-7)
    np.testing.assert_allclose(*(fit.coefficients[["estimate", "se"]] for fit in fits), rtol=1e-5)
    for one, other in zip(*(fit.estimate.groups for fit in fits), strict=True):
        np.testing.assert_allclose([one.modes, one.mode_variances], [other.modes, other.mode_variances], atol=1e-6)


def test_binomial_tails_agree_with_scipy():
    rng = np.random.default_rng(1)
    for _ in range(100):
        n, p = int(10 ** rng.uniform(0, 6)), rng.choice([0.5, 0.25, 0.001, rng.random()])
        k = rng.choice([0, n, rng.binomial(n, p), rng.integers(n + 1)])
        tails = binomial_tails(k, n, p)
        wanted = [stats.binomtest(k, n, p, side).pvalue for side in ("two-sided", "less", "greater")]
        assert [tails.two_sided, tails.less, tails.greater] == pytest.approx(wanted, rel=1e-8, abs=1e-290)


def test_binomial_tails_of_a_huge_sample_are_normal():
    k, n = 3 * 10**10 + 300_000, 10**11
    assert binomial_tails(k, n, 0.3).greater == pytest.approx(stats.binom.sf(k - 1, n, 0.3), rel=1e-4)
