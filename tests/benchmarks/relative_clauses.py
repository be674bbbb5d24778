"""Writes the simulated example that is shaped like the study in Jaeger (2008), whose real data are not public.

The truth is additive in log-odds. The example is the first seed whose cell means lie near that paper's Table 2, and
on which F1 and F2 find an interaction and the logit models do not. Run: python -m tests.benchmarks.relative_clauses
"""

import itertools

import numpy as np
import pandas as pd
from scipy import special

from engine.analyses.resampling.anova import AnovaAnalysis
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.project.examples import FOLDER

TRIALS = (164, 166, 182, 184)  # object lexical, object pronoun, subject lexical, subject pronoun
MEANS = (0.689, 0.843, 0.897, 0.957)
FORMULA = "correct ~ rc * np + (1 + rc | child) + (1 | item)"


def study(seed):
    rng = np.random.default_rng(seed)
    child, item, rc, noun = np.indices((24, 8, 2, 2)).reshape(4, -1)
    by_child = rng.multivariate_normal([0, 0], [[0.28, 0.25], [0.25, 0.9]], 24)[child]
    eta = 0.87 + by_child[:, 0] + (1.85 + by_child[:, 1]) * rc + 0.97 * noun + rng.normal(0, 0.2, 8)[item]
    columns = {"child": child + 1, "item": item + 1, "rc": np.array(["object", "subject"])[rc]}
    columns["np"] = np.array(["lexical", "pronoun"])[noun]
    columns["correct"] = np.where(rng.random(len(eta)) < special.expit(eta), "yes", "no")
    kept = [rng.choice(np.flatnonzero(2 * rc + noun == cell), n, replace=False) for cell, n in enumerate(TRIALS)]
    data = pd.DataFrame(columns).iloc[np.sort(np.concatenate(kept))]
    return data.assign(child="c" + data["child"].astype(str), item="i" + data["item"].astype(str))


def makes_the_point(data):
    means = (data["correct"] == "yes").groupby([data["rc"], data["np"]]).mean()
    if np.abs(means.to_numpy() - MEANS).max() > 0.01:
        return False
    result = AnovaAnalysis(ModelSpec(Formula.parse(FORMULA)), "child", "item").run(data, Progress())
    p = {row[0]: row[-1] for row in result.table("Verdicts").rows}
    anova = max(p["ANOVA, F1"], p["ANOVA, F2"])
    return anova < 0.05 and min(p["Ordinary logit"], p["Mixed logit"]) > 0.3


if __name__ == "__main__":
    seed = next(seed for seed in itertools.count() if makes_the_point(study(seed)))
    study(seed).to_csv(FOLDER / "relative_clauses.csv", index=False, lineterminator="\n")
    print(f"Seed {seed}")
