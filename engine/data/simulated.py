"""A small simulated study, for the self-test and the tests."""

import numpy as np
import pandas as pd


def simulated_trials(subjects: int = 20, items: int = 16, seed: int = 1) -> pd.DataFrame:
    """A 2 x 2 Latin square with crossed subjects and items, and a binary, an ordinal and a count outcome."""
    rng = np.random.default_rng(seed)
    subject, item = np.indices((subjects, items)).reshape(2, -1)
    clause, phrase = np.divmod((subject + item) % 4, 2)
    by_subject, by_item = rng.normal(0, 0.8, (2, subjects))[:, subject], rng.normal(0, 0.6, items)[item]
    eta = 0.1 + (0.9 + by_subject[1]) * clause + 0.5 * phrase + by_subject[0] + by_item
    latent = eta + rng.logistic(size=len(eta))

    def factor(codes: np.ndarray, levels: list[str], ordered: bool = False) -> "pd.Categorical[str]":
        return pd.Categorical.from_codes(codes, pd.Index(levels), ordered=ordered)

    return pd.DataFrame(
        {
            "subject": factor(subject, [f"s{index + 1}" for index in range(subjects)]),
            "item": factor(item, [f"i{index + 1}" for index in range(items)]),
            "clause": factor(clause, ["object", "subject"]),
            "phrase": factor(phrase, ["lexical", "pronoun"]),
            "age": rng.integers(48, 72, subjects)[subject].astype(float),
            "correct": factor(1 * (latent > 0), ["no", "yes"]),
            "rating": factor(np.digitize(latent, [-0.5, 1.5]), ["low", "medium", "high"], ordered=True),
            "looks": rng.poisson(np.exp(eta / 2)).astype(float),
        }
    )
