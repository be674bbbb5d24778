"""python -m tests.benchmarks.mixed_peers PEER CSV FORMULA: prints "ready", then CPU seconds and log-likelihoods."""

import itertools
import re
import sys
import time
import warnings

import numpy as np
import pandas as pd


def logitlab(data, formula):
    import engine

    def fit():
        fitted = engine.fit(data, formula, quadrature=1)
        assert fitted.converged and not fitted.penalised and fitted.coefficients.se.notna().all()
        return fitted.log_likelihood

    return fit


def glmm(data, formula):
    import glmm

    def precomputed(match):  # glmm takes interaction slopes only as columns
        names = match[0].split("*")
        terms = [term for size in range(1, len(names) + 1) for term in itertools.combinations(names, size)]
        for term in terms:
            data["".join(term)] = data[list(term)].prod(axis=1)
        return " + ".join(map("".join, terms))

    formula = re.sub(r"[\w*]+\*\w+", precomputed, formula)
    return lambda: glmm.fit(data, formula, family="binomial").loglik


def gpboost(data, formula):
    import gpboost

    groups = re.findall(r"\| (\w+)\)", formula)
    predictors = formula.split("~")[1].split("(")[0].replace("+", " ").split()

    def fit():
        x = np.column_stack([np.ones(len(data)), pd.get_dummies(data[predictors], drop_first=True).to_numpy(float)])
        codes = np.column_stack([data[group].cat.codes for group in groups])
        model = gpboost.GPModel(group_data=codes, likelihood="bernoulli_logit", num_parallel_threads=1)
        model.fit(y=data.y.to_numpy(), X=x)
        model.get_coef(std_err=True)
        return -model.get_current_neg_log_likelihood()

    return fit


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peer, path, formula = sys.argv[1:]
    table = pd.read_csv(path)
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    run = {"logitlab": logitlab, "glmm": glmm, "gpboost": gpboost}[peer](table, formula)
    if peer == "logitlab":
        import engine.models.api  # noqa: F401  (loading is not timed, for anyone)
    print("ready", flush=True)
    spent = 0.0
    while spent < 1:
        start = time.process_time()
        log_likelihood = run()
        seconds = time.process_time() - start
        print(seconds, log_likelihood, flush=True)
        spent += seconds
