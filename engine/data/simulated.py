"""A small simulated study, for the self-test and the tests."""

import numpy as np
import pandas as pd

from engine.data.columns import factor_from


def simulated_trials(subjects: int = 20, items: int = 16, seed: int = 1) -> pd.DataFrame:
    """A 2 x 2 Latin square with crossed subjects and items, and a binary, an ordinal and a count outcome."""
    rng = np.random.default_rng(seed)
    subject, item = np.indices((subjects, items)).reshape(2, -1)
    clause, phrase = np.divmod((subject + item) % 4, 2)
    by_subject, by_item = rng.normal(0, 0.8, (2, subjects))[:, subject], rng.normal(0, 0.6, items)[item]
    eta = 0.1 + (0.9 + by_subject[1]) * clause + 0.5 * phrase + by_subject[0] + by_item
    latent = eta + rng.logistic(size=len(eta))

    return pd.DataFrame(
        {
            "subject": factor_from(subject, [f"s{index + 1}" for index in range(subjects)]),
            "item": factor_from(item, [f"i{index + 1}" for index in range(items)]),
            "clause": factor_from(clause, ["object", "subject"]),
            "phrase": factor_from(phrase, ["lexical", "pronoun"]),
            "age": rng.integers(48, 72, subjects)[subject].astype(float),
            "correct": factor_from(1 * (latent > 0), ["no", "yes"]),
            "rating": factor_from(np.digitize(latent, [-0.5, 1.5]), ["low", "medium", "high"], ordered=True),
            "looks": rng.poisson(np.exp(eta / 2)).astype(float),
        }
    )
