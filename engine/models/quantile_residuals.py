"""Where each observation falls among outcomes simulated from the model. If the model is right, that is uniform."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Integers
from engine.models.fitted import FittedModel
from engine.progress import Progress
from engine.stats.simulation import Truth, take_rows

SIMULATIONS = 249
MOST_OBSERVATIONS = 10_000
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
    ties_broken = outcomes if family.name == "gaussian" else outcomes + rng.random(outcomes.shape)
    ranks = np.empty(outcomes.shape)
    np.put_along_axis(ranks, ties_broken.argsort(axis=0), np.arange(len(outcomes))[:, None], axis=0)
    residuals = (ranks + rng.random(ranks.shape)) / len(outcomes)
    gaps = np.sort(residuals, axis=1) - (np.arange(len(rows)) + 0.5) / len(rows)
    tests = {"uniformity": _test(np.abs(gaps).max(axis=1) + 0.5 / len(rows), two_sided=False)}
    if family.name != "multinomial":
        spread = (outcomes - outcomes.mean(axis=0)).var(axis=1)
        tests["dispersion"] = _test(spread / (spread[1:].mean() or 1.0))
    if family.link_name == "log":
        tests["zeros"] = _test((outcomes == 0).sum(axis=1))
    return QuantileResiduals(rows, residuals[0], tests)


def _test(values: Floats, two_sided: bool = True) -> SimulatedTest:
    above, below = np.mean(values >= values[0]), np.mean(values <= values[0])
    p = min(2 * min(above, below), 1) if two_sided else above
    return SimulatedTest(float(values[0]), float(values[1:].mean()), float(p))
