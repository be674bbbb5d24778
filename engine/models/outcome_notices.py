"""What a user should be told where the meaning of the outcome had to be guessed."""

import math
import re

import numpy as np

from engine.data.columns import level_name
from engine.design.frame import Factor
from engine.design.terms import variables_of
from engine.models.family_choice import (
    LARGEST_SMALLEST_COUNT,
    LARGEST_TABLE,
    MOST_SCALE_POINTS,
    are_proportions,
    could_be_counts,
    factor_columns,
    is_table,
)
from engine.models.setup import Model
from engine.models.spec import FamilyName, ModelSpec
from engine.results.blocks import Notice, Remedy
from engine.results.formats import counted, format_cell, listed

TREAT_AS: dict[FamilyName, str] = {
    "poisson": "counts",
    "ordinal": "a rating scale",
    "multinomial": "unordered categories",
    "gaussian": "a measurement",
}
OUT_OF = 'choose the number of trials under More options, "Out of"'
PERCENT_NAME = re.compile(r"%|per_?cent|(?<![a-z])(pct|perc)(?![a-z])", re.IGNORECASE)
MISSING_CODES, GAP_BEFORE_CODE = (9, 99, 999, 9999), 4


def outcome_notices(model: Model) -> list[Notice]:
    found = _stray_code(model), _percentages(model), _guessed_family(model), _forgotten_counts(model)
    return [notice for notice in found if notice]


def _stray_code(model: Model) -> Notice | None:
    """Such as 9 among 0 and 1."""
    name = model.outcome.name
    y = model.frame.columns[name]
    if isinstance(y, Factor) or model.spec.formula.is_aggregated or y.max() not in MISSING_CODES:
        return None
    *others, code = np.unique(y)
    is_scale = 2 <= len(others) <= min(MOST_SCALE_POINTS, model.n_obs / 4) and (np.diff(others) == 1).all()
    if not is_scale or code - others[-1] < GAP_BEFORE_CODE:
        return None
    text = (
        f"{name} runs from {others[0]:g} to {others[-1]:g}, apart from the value {code:g}, which was analysed like the "
        f"rest. If {code:g} marks a missing answer, make it missing under Data > Variables."
    )
    return Notice(text, "warning")


def _looks_like_percentages(model: Model) -> bool:
    name = model.outcome.name
    y = model.frame.columns[name]
    if isinstance(y, Factor) or y.min() < 0 or not 1 < y.max() <= 100:
        return False
    return bool(PERCENT_NAME.search(name) or (y == 100).sum() > 2)


def _percentages(model: Model) -> Notice | None:
    is_logistic = model.problem.family.name in ("binomial", "conditional")
    was_chosen = model.spec.family and not model.poisson_dispersion
    if was_chosen or is_logistic or not _looks_like_percentages(model):
        return None
    text = (
        f"{model.outcome.name} looks like percentages, and this is not a logistic model. If they are shares of trials, "
        f"it can mislead, above all near 0 and 100. Analyse the single trials, or divide by 100 and {OUT_OF}."
    )
    return Notice(text, "warning")


def treated_as(spec: ModelSpec, family: FamilyName) -> Remedy:
    return spec.but(family=family, link=None).as_remedy(f"Treat it as {TREAT_AS[family]}")


def other_families(model: Model, *families: FamilyName) -> tuple[Remedy, ...]:
    """Those that could take this numeric outcome."""
    spec, y = model.spec, model.frame.numbers(model.outcome.name)
    return tuple(
        treated_as(spec, family)
        for family in families
        if not spec.formula.offsets and (y.max() <= MOST_SCALE_POINTS or family in ("poisson", "gaussian"))
    )


def _guessed_family(model: Model) -> Notice | None:
    spec, family, name = model.spec, model.problem.family.name, model.outcome.name
    if spread := model.poisson_dispersion:
        text = (
            f"{name} was taken for a count. It varies {format_cell(spread.ratio, 'ratio')} times as much as a Poisson "
            "model allows (overdispersion), so this is a negative binomial model, which allows for that."
        )
        poisson = spec.but(family="poisson").as_remedy("Use the Poisson family")
        return Notice(text, "info", (*other_families(model, "ordinal", "gaussian"), poisson))
    y = model.frame.columns[name]
    if spec.family or spec.link or isinstance(y, Factor) or family in ("binomial", "conditional"):
        return None
    if are_proportions(y):
        return _proportions(model)
    if spec.formula.offsets or spec.weights:
        return None
    if not could_be_counts(y):
        return None if _looks_like_percentages(model) else _few_values(model)
    if is_table(model.frame, spec):
        text = f"{name} was taken for a measurement. If it holds the counts of a table, use a log-linear model."
        return Notice(text, "info", other_families(model, "poisson")) if family == "gaussian" else None
    successes = "" if _looks_like_percentages(model) else f" If it counts successes, {OUT_OF}."
    if family == "poisson":
        text = f"{name} holds whole numbers and was taken for a count, although it is never 0.{successes}"
        return Notice(text, "warning", other_families(model, "ordinal", "gaussian")) if y.min() else None
    if y.min() > LARGEST_SMALLEST_COUNT:
        return None
    meaning, others = TREAT_AS["ordinal"], other_families(model, "multinomial", "gaussian", "poisson")
    if family == "gaussian":
        meaning, others = TREAT_AS["gaussian"], other_families(model, "poisson")
    text = f"{name} ({y.min():g} to {y.max():g}) is not spread as counts are, so it was taken for {meaning}."
    return Notice(text + successes, "info", others)


def _few_values(model: Model) -> Notice | None:
    """Such as 0, 1 and a stray -1, or a scale from -3 to 3."""
    name, spec = model.outcome.name, model.spec
    values = np.unique(model.frame.numbers(name))
    if len(values) > MOST_SCALE_POINTS or 2 * len(values) > model.n_obs:
        return None
    text = (
        f"{name} was taken for a measurement, although it has only the values "
        f"{listed([level_name(value) for value in values], MOST_SCALE_POINTS)}. If one of them marks a missing "
        "answer, make it missing."
    )
    return Notice(text, "warning", (treated_as(spec, "ordinal"), treated_as(spec, "multinomial")))


def _proportions(model: Model) -> Notice:
    spec = model.spec
    remedies = [spec.but(family="gaussian", robust=not model.groupings).as_remedy("Keep the linear model")]
    if size := spec.weights or spec.counts:
        with_trials = spec.but(formula=spec.formula.but(trials=size), weights="", counts="")
        remedies.insert(0, with_trials.as_remedy(f"Use {size} as the number of trials"))
    return Notice(
        f"{model.outcome.name} looks like proportions, but has no numbers of trials, so this is a linear model. That "
        f"can mislead, above all near 0 and 1. For a logistic model, {OUT_OF}, or analyse the single trials.",
        "warning",
        tuple(remedies),
    )


def _forgotten_counts(model: Model) -> Notice | None:
    """Tabulated data, read as single cases, has every combination of the factors and the outcome equally often."""
    spec, frame = model.spec, model.frame
    columns = [model.outcome.name, *factor_columns(frame, spec)]
    is_all_factors = 0 < len(variables_of(spec.formula.terms)) == len(columns) - 1
    if spec.counts or spec.formula.strata or not model.outcome.levels or not is_all_factors:
        return None
    cells = math.prod(len(frame.factor(name).levels) for name in columns)
    if model.n_obs > LARGEST_TABLE or model.n_obs % cells:
        return None
    each = model.n_obs // cells
    if (np.bincount(frame.factor(*columns).codes) != each).any():
        return None
    return forgotten_counts_notice(each)


def forgotten_counts_notice(rows_in_each_cell: float) -> Notice:
    text = (
        f"Every cell holds exactly {counted(rows_in_each_cell, 'row')} of the data. "
        "If each row stands for several observations, choose the column that says how many under Counts."
    )
    return Notice(text, "warning" if rows_in_each_cell == 1 else "info")
