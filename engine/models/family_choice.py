"""Which family an outcome gets when none is chosen. Numbers do not say what they measure, so their spread decides."""

import numpy as np

from engine.arrays import Floats
from engine.design.frame import Factor, Frame
from engine.design.terms import variables_of
from engine.models.spec import FamilyName, ModelSpec
from engine.stats.dispersion import is_underdispersed

LARGEST_SMALLEST_COUNT = 50  # whole numbers that never come this near zero are measurements, such as milliseconds
LARGEST_COUNT = 1e15
MOST_SCALE_POINTS = 11
MISSING_ZEROS = 5  # counts would have had at least this many
LARGEST_TABLE = 10_000  # cells


def usual_family(frame: Frame, spec: ModelSpec) -> FamilyName:
    """Counts start as Poisson; `fit_model` moves to the negative binomial if they prove overdispersed."""
    if spec.formula.is_aggregated or spec.event or spec.formula.strata:
        return "binomial"
    values = frame.columns[spec.formula.outcome]
    if isinstance(values, Factor):
        return "binomial" if len(values.levels) <= 2 else "ordinal" if values.ordered else "multinomial"
    if spec.link in ("log", "identity"):
        return "poisson" if spec.link == "log" else "gaussian"
    if are_proportions(values):
        return "binomial" if spec.link else "gaussian"
    if ((values == values.min()) | (values == values.max())).all():
        return "binomial"
    if spec.link or spec.weights:
        return "ordinal" if spec.link else "gaussian"
    return _of_whole_numbers(values, frame, spec) if could_be_counts(values) else "gaussian"


def _of_whole_numbers(values: Floats, frame: Frame, spec: ModelSpec) -> FamilyName:
    if spec.formula.offsets:
        return "poisson"
    if values.min() > LARGEST_SMALLEST_COUNT:
        return "gaussian"
    # Predictors can only add variance and zeros, so with too little of either no Poisson model can be right.
    n, mean = frame.counts.sum(), np.average(values, weights=frame.counts)
    is_scale = values.max() <= MOST_SCALE_POINTS and spec.formula.intercept
    lacks_zeros = is_scale and values.min() > 0 and n * np.exp(-mean) > MISSING_ZEROS
    is_narrow = is_underdispersed(float(frame.counts @ (values - mean) ** 2 / mean), n - 1)
    if not (lacks_zeros or is_narrow) or is_table(frame, spec):
        return "poisson"
    return "ordinal" if is_scale else "gaussian"


def are_proportions(values: Floats) -> bool:
    return bool(values.min() >= 0 and values.max() <= 1 and (values != np.round(values)).any())


def could_be_counts(values: Floats) -> bool:
    return bool(0 <= values.min() <= values.max() <= LARGEST_COUNT and (values == np.round(values)).all())


def factor_columns(frame: Frame, spec: ModelSpec) -> list[str]:
    variables = variables_of(spec.formula.terms)
    return [v.column for v in variables if v.transform == "factor" or isinstance(frame.columns[v.column], Factor)]


def is_table(frame: Frame, spec: ModelSpec) -> bool:
    """Whether there is one observation for each combination of the factors, as when the outcome is a cell's count."""
    columns, n = factor_columns(frame, spec), frame.counts.sum()
    return bool(columns and n <= LARGEST_TABLE and len(frame.factor(*columns).levels) == n)
