import numpy as np
import pandas as pd
import pytest
from scipy import special

import engine
from engine.data.simulated import simulated_trials
from engine.models.term_tests import type2_tests
from engine.progress import Progress

BETA = np.array([[0.3, 0.8], [-0.4, -0.5]])  # for each category but the first: intercept, slope
COVARIANCE = np.array([[0.8, 0.3], [0.3, 0.5]])


def choices(groups, trials, seed):
    """Counts of three categories, for each group at x = 0 and x = 1."""
    rng = np.random.default_rng(seed)
    effects = rng.multivariate_normal([0, 0], COVARIANCE, groups)
    eta = np.pad(effects[:, None] + BETA[:, 0] + np.arange(2)[:, None] * BETA[:, 1], ((0, 0), (0, 0), (1, 0)))
    counts = rng.multinomial(trials, special.softmax(eta, axis=2))
    group, x, y = np.indices(counts.shape).reshape(3, -1)
    data = pd.DataFrame({"g": group, "x": x, "y": np.array(list("abc"))[y], "n": counts.ravel()})
    return data.assign(noise=rng.normal(size=(groups, 2)).repeat(3)), counts


def test_two_categories_give_the_binomial_model():
    data, formula = simulated_trials(30, 20), "correct ~ clause * phrase + (1 + clause | subject) + (1 | item)"
    binomial, multinomial = (engine.fit(data, formula, family, method="ml") for family in ("binomial", "multinomial"))
    assert multinomial.family.name == "multinomial"
    assert multinomial.log_likelihood == pytest.approx(binomial.log_likelihood, abs=1e-6)
    for column in ("estimate", "se"):
        assert multinomial.coefficients[column].to_numpy() == pytest.approx(
            binomial.coefficients[column].to_numpy(), abs=1e-4
        )


def test_laplace_agrees_with_direct_integration_for_large_groups():
    from scipy import optimize

    data, counts = choices(10, 200, 1)
    fit = engine.fit(data, "y ~ x + (1 | g)", counts="n", method="ml")
    axis = np.arange(-4.5, 4.5, 0.07)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)

    def log_likelihood(parameters):
        """A sum over a grid of each group's own two intercepts."""
        beta, root = parameters[:4].reshape(2, 2), np.array([[parameters[4], 0], parameters[5:]])
        eta = np.pad(grid[:, None] + np.arange(2)[:, None] * beta[:, 1], ((0, 0), (0, 0), (1, 0)))
        given = special.log_softmax(eta, axis=2).reshape(len(grid), -1) @ counts.reshape(len(counts), -1).T
        standard = (grid - beta[:, 0]) @ np.linalg.inv(root).T
        prior = -0.5 * (standard**2).sum(axis=1) - np.log(2 * np.pi * abs(np.linalg.det(root)) / 0.07**2)
        return special.logsumexp(given + prior[:, None], axis=0).sum()

    found = np.r_[fit.estimate.beta, np.linalg.cholesky(fit.estimate.groups[0].covariance)[np.tril_indices(2)]]
    assert log_likelihood(found) == pytest.approx(fit.log_likelihood, abs=0.03)
    slope = optimize.approx_fprime(found, log_likelihood, 1e-6)[:4]
    assert np.abs(fit.covariance @ slope / fit.coefficients["se"]).max() < 0.02, "Newton's step, in standard errors"


def test_simulated_parameters_are_recovered_whatever_the_baseline():
    data = choices(400, 30, 2)[0]
    fit = engine.fit(data, "y ~ x + noise + (1 | g)", counts="n")
    rows = fit.coefficients.query("term != 'noise'")
    assert np.abs((rows["estimate"] - BETA.ravel()) / rows["se"]).max() < 3
    assert fit.estimate.groups[0].covariance == pytest.approx(COVARIANCE, abs=0.15)
    real, idle = type2_tests(fit, Progress()).values()
    assert real.df == idle.df == 2 and real.p < 1e-10 and idle.p > 0.01
    other = engine.fit(data.assign(y=pd.Categorical(data.y, list("cab"))), "y ~ x + noise + (1 | g)", counts="n")
    assert other.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-5)
