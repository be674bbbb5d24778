"""The mixed-model benchmark data: simulated, but for `verbagg` and `ratings`.

`ratings.csv.gz` is lme4's InstEval (lecture evaluations at ETH Zurich; GPL >= 2), with y = rating above 3.
"""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd

from tests.cases import REFERENCE


def simulate(
    subjects: int,
    items: int,
    factors: int,
    seed: int,
    *,
    keep: float = 1.0,
    repeats: int = 1,
    intercept: float = 1.2,
    sds: tuple[float, float] = (0.9, 0.5),
    slopes: bool = True,
) -> pd.DataFrame:
    """Simulate a Latin-square study with two-level factors; attrs["beta"] holds the true effects."""
    rng = np.random.default_rng(seed)
    repeat, subject, item = np.indices((repeats, subjects, items)).reshape(3, -1)
    kept = rng.random(len(subject)) < keep
    repeat, subject, item = repeat[kept], subject[kept], item[kept]

    cell = (subject + item + repeat) % 2**factors
    codes = {name: ((cell >> bit) & 1) - 0.5 for bit, name in enumerate("abc"[:factors])}
    terms = [t for order in range(1, factors + 1) for t in itertools.combinations(codes, order)]
    design = np.column_stack([np.ones(len(cell)), *(np.prod([codes[f] for f in t], axis=0) for t in terms)])
    width = design.shape[1]

    beta = np.r_[intercept, rng.normal(0, 0.5, width - 1)]
    eta = design @ beta
    for group, size, sd in ((subject, subjects, sds[0]), (item, items, sds[1])):
        effects = rng.multivariate_normal(np.zeros(width), 0.25 + 0.75 * np.eye(width), size)
        effects *= np.r_[sd, np.full(width - 1, 0.6 * sd * slopes)]
        eta += (design * effects[group]).sum(axis=1)

    outcome = (rng.random(len(eta)) < 1 / (1 + np.exp(-eta))).astype(int)
    data = pd.DataFrame({"y": outcome, "subj": [f"s{s}" for s in subject], "item": [f"i{i}" for i in item], **codes})
    data.attrs["beta"] = beta
    return data


def shaped(groups: dict[str, np.ndarray], seed: int, predictors: int = 1) -> pd.DataFrame:
    """Random intercepts for any groups, and normal predictors x0, x1, ..."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(len(next(iter(groups.values()))), predictors))
    eta = 0.5 + x @ rng.normal(0, 0.3, predictors)
    for codes in groups.values():
        eta += rng.normal(0, 0.7, codes.max() + 1)[codes]
    columns = {name: [f"g{code}" for code in codes] for name, codes in groups.items()}
    outcome = (rng.logistic(size=len(eta)) < eta).astype(int)
    return pd.DataFrame({"y": outcome, **columns, **{f"x{j}": x[:, j] for j in range(predictors)}})


def crossed(rows: int, **sizes: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(rows)
    return {name: rng.integers(size, size=rows) for name, size in sizes.items()}


def corpus(rows: int, **sizes: int) -> dict[str, np.ndarray]:
    """Crossed, with levels as unevenly frequent as words are."""
    rng = np.random.default_rng(rows)
    weights = {name: 1 / np.arange(5, size + 5) for name, size in sizes.items()}
    return {name: rng.choice(len(each), rows, p=each / each.sum()) for name, each in weights.items()}


def nested(rows: int, **rows_in_each: int) -> dict[str, np.ndarray]:
    return {name: np.arange(rows) // size for name, size in rows_in_each.items()}


def _verbagg() -> pd.DataFrame:
    data = pd.read_csv(REFERENCE / "data/verbagg.csv")
    return data.assign(y=(data.r2 == "Y").astype(int))


# name: (data, predictors, random effects by group)
TUNED = {
    "small": (lambda: simulate(24, 8, 2, 1, keep=0.906, repeats=4), "a*b", {"subj": "1 + a*b", "item": "1"}),
    "verbagg": (_verbagg, "anger + gender + btype + situ", {"person": "1", "item": "1"}),
    "maximal_2x2": (lambda: simulate(60, 48, 2, 2), "a*b", {"subj": "1 + a*b", "item": "1 + a*b"}),
    "maximal_2x2x2": (lambda: simulate(80, 64, 3, 3), "a*b*c", {"subj": "1 + a*b*c", "item": "1 + a*b*c"}),
    "ratings": (
        lambda: pd.read_csv(Path(__file__).with_name("ratings.csv.gz")),
        "service",
        {"student": "1", "lecturer": "1"},
    ),
    "slopes_100k": (lambda: simulate(1000, 400, 1, 4, keep=0.25), "a", {"subj": "1 + a", "item": "1 + a"}),
    "intercepts_1m": (lambda: simulate(10000, 500, 1, 5, keep=0.2, slopes=False), "a", {"subj": "1", "item": "1"}),
}
OTHER_SHAPES = {
    "three_crossed": (lambda: shaped(crossed(20_000, f=300, g=100, h=30), 1), "x0", dict.fromkeys("fgh", "1")),
    "deep_nesting": (lambda: shaped(nested(40_000, f=5, g=25, h=200, k=1000), 2), "x0", dict.fromkeys("fghk", "1")),
    "small_groups": (lambda: shaped(nested(200_000, g=4), 3), "x0", {"g": "1"}),
    "forty_fixed": (
        lambda: shaped(crossed(10_000, f=100, g=50), 4, 40),
        " + ".join(f"x{j}" for j in range(40)),
        dict.fromkeys("fg", "1"),
    ),
    "thinly_crossed": (lambda: shaped(crossed(5000, f=1200, g=1200), 6), "x0", dict.fromkeys("fg", "1")),
    "corpus": (lambda: shaped(corpus(20_000, f=5000, g=3000), 7), "x0", dict.fromkeys("fg", "1")),
    "small_corpus": (lambda: shaped(corpus(2400, f=420, g=75), 8), "x0", dict.fromkeys("fg", "1")),
    "few_levels": (lambda: shaped(crossed(10_000, f=200, g=4), 5), "x0", dict.fromkeys("fg", "1")),
}
MODELS = TUNED | OTHER_SHAPES


def formula_of(name: str) -> str:
    _, fixed, random = MODELS[name]
    return f"y ~ {fixed} + " + " + ".join(f"({effects} | {group})" for group, effects in random.items())
