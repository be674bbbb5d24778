"""How the default settings behave on small simulated 2 x 2 studies with maximal random effects.

    python -m tests.benchmarks.safe_default [STUDIES] [FIRST_SEED]

The interaction is null. Subjects, items, intercept, effects and variances are drawn afresh for each study.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

import engine
from engine.progress import Progress
from engine.stats.inference import ChiSquareTest

RUNAWAY = 12  # an estimate or an SD beyond this


def study(seed):
    """The data, the maximal formula and the true coefficients."""
    rng = np.random.default_rng(seed)
    subjects, items = rng.choice([16, 24, 32, 48]), rng.choice([12, 16, 24, 32])
    between = rng.random() < 0.25  # b varies between subjects
    subject, item = np.indices((subjects, items)).reshape(2, -1)
    a = (subject + item) % 2 - 0.5
    b = ((subject // 2) % 2 if between else (subject + item) // 2 % 2) - 0.5
    x = np.column_stack([np.ones(len(a)), a, b, a * b])
    beta = np.array([rng.uniform(-3.5, 3.5), *rng.uniform(-1, 1, 2), 0])
    eta = x @ beta
    for group, sd in ((subject, rng.choice([0.3, 0.7, 1.2, 2.0])), (item, rng.choice([0.2, 0.5, 1.0]))):
        effects = rng.multivariate_normal(np.zeros(4), 0.25 + 0.75 * np.eye(4), group.max() + 1)
        effects *= sd * np.r_[1, np.full(3, rng.choice([0, 0.4, 0.7]))]
        if between and group is subject:
            effects[:, 2:] = 0
        eta += (x * effects[group]).sum(axis=1)
    y = (rng.logistic(size=len(eta)) < eta).astype(int)
    data = pd.DataFrame({"y": y, "a": a, "b": b, "subject": subject, "item": item})
    return data, f"y ~ a*b + (1 + {'a' if between else 'a*b'} | subject) + (1 + a*b | item)", beta


def outcome(seed):
    data, formula, beta = study(seed)
    fit = engine.fit(data, formula)
    rows, problem = fit.coefficients, fit.model.problem
    reduced = fit.refit(replace(problem, x=problem.x[:, :3]), Progress())
    largest_sd = max(np.sqrt(group.covariance.diagonal().max()) for group in fit.estimate.groups)
    covered = (rows.lower <= beta) & (beta <= rows.upper)
    return {
        "size": abs(beta[0]),
        "penalised": fit.penalised,
        "not converged": not fit.converged,
        "ran away": max(rows.estimate.abs().max(), largest_sd) > RUNAWAY,
        "squared error": (rows.estimate[0] - beta[0]) ** 2,
        "covers intercept": covered[0],
        "covers main effects": covered[1:3].mean(),
        "covers interaction": covered[3],
        "false positive, Wald": rows.p[3] < 0.05,
        "false positive, LR": ChiSquareTest(2 * (fit.estimate.objective - reduced.objective), 1).p < 0.05,
    }


def main(studies=1200, first_seed=100_000):
    with ProcessPoolExecutor() as pool:
        results = pd.DataFrame(pool.map(outcome, range(first_seed, first_seed + studies), chunksize=10))
    size = results.pop("size")
    parts = {"All": results} | {
        f"Intercept ±{low} to {high}": results[size.between(low, high)]
        for low, high in ((0, 1.5), (1.5, 2.5), (2.5, 3.5))
    }
    print("| |", " | ".join(parts), "|\n" + "|---" * (len(parts) + 1) + "|")
    print("| Studies |", " | ".join(str(len(part)) for part in parts.values()), "|")
    for name in results:
        means = [part[name].mean() for part in parts.values()]
        cells = [f"{mean**0.5:.2f}" if name == "squared error" else f"{mean:.1%}" for mean in means]
        print(
            f"| {'Intercept RMSE' if name == 'squared error' else name[0].upper() + name[1:]} |", " | ".join(cells), "|"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
