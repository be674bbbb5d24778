"""What the default checks and plots add to a fit, on simulated data with six numbers and a factor."""

import time

import numpy as np
import pandas as pd

import engine
from engine.analyses.model.check_notices import check_notices
from engine.analyses.model.extras import Extras, extra_blocks
from engine.progress import Progress

OUTCOMES = {"binomial": "event", "poisson": "count", "gaussian": "score", "ordinal": "grade", "multinomial": "grade"}


def simulated(n):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(n, 6)), columns=list("abcdef"))
    score = data["a"] + 0.3 * data["b"] + rng.logistic(size=n)
    return data.assign(
        g=pd.Categorical.from_codes(rng.integers(0, 4, n), list("wxyz")),
        event=score > 0,
        count=rng.poisson(np.exp(0.3 * data["a"])),
        score=score,
        grade=np.digitize(score, [-1, 0, 1]),
    )


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def main():
    print("| Rows | Family | Fit (s) | Default checks (s) | Plots and fit table (s) |\n|---|---|---|---|---|")
    engine.fit(simulated(100), "event ~ a")  # loads the libraries
    for n in (10_000, 1_000_000):
        data = simulated(n)
        for family, outcome in OUTCOMES.items():
            fit, fitting = timed(engine.fit, data, f"{outcome} ~ a + b + c + d + e + f + g", family)
            checking, drawing = (
                timed(check_notices, fit, Progress())[1],
                timed(extra_blocks, fit, Extras(), Progress())[1],
            )
            print(f"| {n:,} | {family} | {fitting:.3f} | {checking:.3f} | {drawing:.3f} |")


if __name__ == "__main__":
    main()
