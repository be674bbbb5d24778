"""Ordinary regression beside statsmodels, from the formula to the standard errors, on simulated data.

    python -m tests.benchmarks.regression [ROWS ...]

Both run on one thread, and are timed in CPU seconds. statsmodels runs in a child process, which is stopped once a
large fit has taken three times as long as ours.
"""

import multiprocessing
import sys
import time
import warnings

import numpy as np
import pandas as pd

import engine
from engine.stats.threads import one_thread

PREDICTORS = "x1 + x2 + x3 + x4 + a + b"
MODELS = ("logistic", "poisson", "multinomial", "ordinal")
PATIENCE = 3


def simulate(rows):
    rng = np.random.default_rng(1)
    x, a, b = rng.normal(size=(4, rows)), rng.integers(0, 2, rows), rng.integers(0, 4, rows)
    eta = np.array([0.5, -0.3, 0.2, 0]) @ x + 0.4 * a - 0.2 * b
    latent = eta + rng.logistic(size=rows)
    utilities = np.outer([0, 1, -0.5, 0.5], eta) + rng.gumbel(size=(4, rows))
    return pd.DataFrame(
        {
            **{f"x{index + 1}": values for index, values in enumerate(x)},
            "a": pd.Categorical.from_codes(a, ["a1", "a2"]),
            "b": pd.Categorical.from_codes(b, ["b1", "b2", "b3", "b4"]),
            "logistic": 1.0 * (latent > 0),
            "poisson": 1.0 * rng.poisson(np.exp(eta)),
            "multinomial": utilities.argmax(axis=0),
            "ordinal": np.digitize(latent, [-1.5, -0.5, 0.5, 1.5]),
        }
    )


def ours(data, model):
    fit = engine.fit(data, f"{model} ~ {PREDICTORS}", family="binomial" if model == "logistic" else model)
    return fit.log_likelihood, fit.coefficients["se"]


def theirs(data, model):
    import statsmodels.formula.api as smf
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    formula = f"{model} ~ {PREDICTORS}"
    if model == "ordinal":
        fit = OrderedModel.from_formula(formula, data, distr="logit").fit(method="bfgs", disp=False)
    else:
        kind = {"logistic": smf.logit, "poisson": smf.poisson, "multinomial": smf.mnlogit}[model]
        fit = kind(formula, data).fit(disp=False)
    return fit.llf, fit.bse


def timed(fit, data, model):
    """The best of several runs, and the log-likelihood."""
    times = []
    with one_thread():
        for _ in range(7 if len(data) <= 10_000 else 2):
            start = time.process_time()
            log_likelihood, _ = fit(data, model)
            times.append(time.process_time() - start)
    return min(times), log_likelihood


def peer(rows, model, pipe):
    warnings.simplefilter("ignore")
    data = simulate(rows)
    theirs(data[:300], model)
    pipe.send("ready")
    pipe.send(timed(theirs, data, model))


def time_peer(rows, model, seconds):
    here, there = multiprocessing.Pipe()
    child = multiprocessing.Process(target=peer, args=(rows, model, there))
    child.start()
    there.close()
    here.recv()
    answer = here.recv() if here.poll(seconds) else None
    child.terminate()
    child.join()
    return answer


def main(sizes):
    print("| Model | Rows | LogitLab (s) | statsmodels (s) | Times faster | Log-likelihood, ours less theirs |")
    print("|---|---|---|---|---|---|")
    theirs(simulate(300), "logistic")  # where children are forked, they need not import it again
    for rows in sizes:
        data = simulate(rows)
        for model in MODELS:
            ours(data[:300], model)
            start = time.perf_counter()
            seconds, log_likelihood = timed(ours, data, model)
            allowed = max(PATIENCE * (time.perf_counter() - start), 8) if rows > 10_000 else None
            if answer := time_peer(rows, model, allowed):
                cells = f"{answer[0]:.3g} | {answer[0] / seconds:.1f} | {log_likelihood - answer[1]:.1e}"
            else:
                cells = f"over {PATIENCE * seconds:.2g} | over {PATIENCE} | "
            print(f"| {model} | {rows:,} | {seconds:.3g} | {cells} |", flush=True)


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or [1_000, 1_000_000])
