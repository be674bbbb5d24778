"""Where each observation falls among outcomes simulated from the model. If the model is right, that is uniform."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Integers, chunks
from engine.models.fitted import FittedModel
from engine.progress import Progress
from engine.stats.simulation import Truth, take_rows

SIMULATIONS = 249
MOST_OBSERVATIONS = 10_000
RANKED_AT_ONCE = 256  # observations; so few that their simulations stay in the cache
SEED = 1


@dataclass(frozen=True)
class SimulatedTest:
    observed: float
    simulated: float  # the mean over the simulated data sets
    p: float


@dataclass(frozen=True)
class QuantileResiduals:
    rows: Integers  # of the model's frame; a row with a count can occur several times
    residuals: Floats  # from 0 to 1
    tests: dict[str, SimulatedTest]


def quantile_residuals(fit: FittedModel, progress: Progress, seed: int = SEED) -> QuantileResiduals:
    """Groups get new random effects in each simulation. Past MOST_OBSERVATIONS, a random sample is used."""
    rng, whole = np.random.default_rng(seed), fit.model.problem
    chosen = np.sort(rng.choice(fit.n_obs, min(fit.n_obs, MOST_OBSERVATIONS), replace=False))
    rows = np.searchsorted(np.cumsum(whole.family.counts), chosen, side="right")
    sample = take_rows(whole, rows)
    family = replace(sample.family, counts=np.ones(len(rows)))
    truth = Truth.of(replace(sample, family=family), fit.estimate)

    outcomes = np.empty((SIMULATIONS + 1, len(rows)))  # the data, and then the simulations
    outcomes[0] = family.y
    for index in range(1, len(outcomes)):
        progress.report("Simulating residuals", index / len(outcomes))
        outcomes[index] = truth.draw(rng).family.y

    # Every data set is ranked among the others, so the simulations also give the null distribution of each test.
    residuals = np.empty(outcomes.shape, np.float32)
    for part in chunks(len(rows), RANKED_AT_ONCE):
        residuals[:, part] = _ranked(outcomes[:, part].T, family.name != "gaussian", rng).T
    observed = residuals[0].astype(float)
    residuals.sort(axis=1)
    residuals -= (np.arange(len(rows)) + 0.5) / len(rows)
    largest_gaps = np.maximum(residuals.max(axis=1), -residuals.min(axis=1)) + 0.5 / len(rows)
    tests = {"uniformity": _test(largest_gaps, two_sided=False)}
    if family.name != "multinomial":
        expected = outcomes.mean(axis=0)
        spread = np.array([(each - expected).var() for each in outcomes])
        tests["dispersion"] = _test(spread / (spread[1:].mean() or 1.0))
    if family.link_name == "log":
        tests["zeros"] = _test((outcomes == 0).sum(axis=1))
    return QuantileResiduals(rows, observed, tests)


def _ranked(values: Floats, has_ties: bool, rng: np.random.Generator) -> Floats:
    """Each value's place in its row, from 0 to 1. Ties are whole numbers, and are broken at random."""
    order = (rng.random(values.shape) * has_ties + values).argsort(axis=1)
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, np.arange(values.shape[1]) + rng.random(values.shape), axis=1)
    ranks /= values.shape[1]
    return ranks


def _test(values: Floats, two_sided: bool = True) -> SimulatedTest:
    above, below = np.mean(values >= values[0]), np.mean(values <= values[0])
    p = min(2 * min(above, below), 1) if two_sided else above
    return SimulatedTest(float(values[0]), float(values[1:].mean()), float(p))
