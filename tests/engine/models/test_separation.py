"""Separation is found exactly, named, and answered with a penalised fit."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import engine
from engine.progress import Progress
from engine.stats.glm import fit_ordinary


def cells(outcomes, counts):
    """Two groups, a and b, by the outcomes."""
    rows = [(group, outcome) for group in "ab" for outcome in outcomes]
    return pd.DataFrame(rows, columns=["g", "y"]).assign(n=counts)


@pytest.mark.parametrize("scale", [1, 10**6, 10**9])
def test_a_zero_cell_gets_a_half_added_to_every_cell(scale):
    fit = engine.fit(cells(["no", "yes"], [10, 0, 5 * scale, 5 * scale]), "y ~ g", counts="n")
    assert fit.is_firth and fit.converged
    assert np.exp(fit.estimate.beta[1]) == pytest.approx(10.5 / 0.5, rel=1e-4)
    assert 'Quasi-complete separation of y: it is always "no" where g = "a".' in fit.notices[0].text


@pytest.mark.parametrize(
    ("data", "options", "named", "is_firth"),
    [
        (cells([0, 1], [4, 0, 0, 6]), {}, 'Complete separation of y: it is always "0" where g = "a"; it is', True),
        (cells([0, 1], [4, 3, 0, 6]), {"link": "cloglog"}, 'always "1" where g = "b"', True),
        (cells([0, 1], [4, 3, 0, 6]), {"link": "probit"}, 'always "1" where g = "b"', True),
        (cells([0, 1, 4], [5, 0, 0, 2, 3, 4]), {"family": "poisson"}, 'always 0 where g = "a"', True),
        (cells([0, 1, 9], [5, 0, 0, 2, 3, 4]), {"family": "negative_binomial"}, 'always 0 where g = "a"', False),
        (cells("pqr", [5, 0, 2, 2, 3, 4]), {}, 'never "q" where g = "a"', True),
        (cells("pqr", [0, 0, 6, 2, 3, 4]), {"family": "ordinal"}, 'always "r" where g = "a"', False),
        (cells("pqr", [3, 3, 0, 0, 3, 4]), {"family": "ordinal"}, "g predicts it perfectly in some rows", False),
    ],
)
def test_every_family_names_the_cause_and_stays_finite(data, options, named, is_firth):
    fit = engine.fit(data, "y ~ g", counts="n", **options)
    assert named in fit.notices[0].text
    assert fit.penalised and fit.converged and fit.is_firth == is_firth
    rows = fit.coefficients
    assert np.isfinite(fit.profiled.limits).all() and (rows["estimate"].abs() < 10).all()
    assert ((rows["lower"] < rows["estimate"]) & (rows["estimate"] < rows["upper"])).all()
    assert list((rows["lower"] > 0) | (rows["upper"] < 0)) == list(rows["p"] < 0.05)
    plain = engine.fit(data, "y ~ g", counts="n", method="ml", **options)
    assert not plain.converged and plain.notices[0].remedies[0].options["model"]["method"] == "auto"


def test_the_cell_of_an_interaction_is_named():
    data = pd.DataFrame({"a": list("ppqq"), "b": list("uvuv"), "hits": [3, 4, 0, 6], "n": 9})
    notice = engine.fit(data, "cbind(hits, n - hits) ~ a * b").notices[0]
    assert 'every trial is a failure where a = "q" and b = "u".' in notice.text


def test_only_the_predictor_that_separates_is_blamed():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=["noise", "dose", "age"])
    notice = engine.fit(data.assign(y=data.dose > 0.2), "y ~ noise + dose + age").notices[0]
    assert "Complete separation of y: dose predicts it perfectly." in notice.text


def test_one_overlapping_pair_is_not_separation():
    data = pd.DataFrame({"x": [*range(-20, 0), 0.01, 0, *range(1, 21)], "y": [0] * 21 + [1] * 21})
    fit = engine.fit(data, "y ~ x")
    assert fit.converged and not fit.penalised and not fit.notices


@pytest.mark.parametrize("family", ["binomial", "poisson", "ordinal", "multinomial", "matched"])
def test_separation_is_reported_exactly_when_one_linear_programme_finds_a_direction(family):
    rng, seen = np.random.default_rng(5), set()
    for _ in range(25):
        n = rng.integers(12, 30)
        data = pd.DataFrame({"x": rng.normal(size=n), "g": rng.permutation(np.arange(n) % 4), "set": np.arange(n) // 3})
        latent = 2 * data.x + data.g - 1.5 + rng.logistic(size=n)
        cuts = {"ordinal": [0.3, 0.6], "multinomial": [0.3, 0.6], "poisson": [0.6, 0.8]}.get(family, [0.5])
        data["y"], data["n"] = np.digitize(latent, latent.quantile(cuts)), 10 ** rng.integers(0, 3, n)
        formula = "y ~ x + factor(g)" + " + strata(set)" * (family == "matched")
        fit = engine.fit(data, formula, None if family == "matched" else family, counts="n", intervals="wald")
        a, _ = fit.family.improvements(fit.model.problem.x)
        separated = bool(linprog(-a.sum(axis=0), -a, np.zeros(len(a)), bounds=(-1, 1)).fun < -1e-7)
        assert (fit.solution.separation is not None, fit.converged) == (separated, True)
        if fit.penalised != separated:  # a maximum so far out that the likelihood is flat to rounding
            assert (
                fit_ordinary(fit.model.problem, Progress()).covariance.max() > 1e8 and "almost" in fit.notices[0].text
            )
        seen.add(separated)
    assert seen == {True, False}


@pytest.mark.parametrize("seed", range(4))
def test_the_separated_cells_of_a_sparse_table_are_those_fitted_as_zero(seed):
    table = pd.MultiIndex.from_product([list("abc"), list("abcd"), list("abcd")], names=list("xyz")).to_frame(False)
    table["n"] = np.random.default_rng(seed).poisson(0.5, len(table))
    fit = engine.fit(table, "n ~ (x + y + z)^2", family="poisson", method="ml")
    np.testing.assert_array_equal(fit.solution.separation.rows, fit.fixed_predictor < -15)


def test_a_sparse_firth_fit_converges_beside_counts_in_the_hundreds_of_millions():
    rng = np.random.default_rng(4)
    table = pd.MultiIndex.from_product([list("xy"), list("xy"), list("xyz"), list("xyz")], names=list("abcd"))
    counts = rng.poisson(10 ** rng.uniform(0, 9, 36)) * (rng.random(36) < rng.uniform(0.3, 0.8))
    data = table.to_frame(False).assign(n=counts)
    fit = engine.fit(data, "n ~ (a + b + c + d)^3", "poisson", intervals="wald")
    assert fit.is_firth and fit.converged
