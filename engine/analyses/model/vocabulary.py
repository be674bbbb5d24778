"""What a model and its scales are called."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.analyses.phrases import EVERY, capitalised, sentences
from engine.arrays import Booleans
from engine.data.columns import level_name
from engine.design.terms import Term, term_label
from engine.models.fitted import FittedModel
from engine.models.term_tests import Statistic, TestType, lacking_terms
from engine.results.formats import counted, listed


@dataclass(frozen=True)
class Scale:
    link: str  # the name of eta
    response: str  # and of the mean
    ratio: str = ""  # of exp(coefficient), where that means something
    quantity: str = ""  # what the ratio is a ratio of


def scale_of(fit: FittedModel) -> Scale:
    has_only_thresholds = fit.family.name == "ordinal" and not fit.model.spec.formula.terms
    return {
        "logit": Scale("Log-odds", "Probability", "" if has_only_thresholds else "Odds ratio", "odds"),
        "probit": Scale("Probit", "Probability"),
        "cloglog": Scale("Complementary log-log", "Probability"),
        "log": Scale("Log of the mean", "Mean", "Rate ratio", "rate"),
        "identity": Scale("Mean", "Mean"),
    }[fit.family.link_name]


def model_name(fit: FittedModel) -> str:
    """Such as "penalised mixed logit model"."""
    family, link = fit.family.name, fit.family.link_name
    kind = {
        "binomial": link if fit.is_mixed or link != "logit" else "logistic",
        "conditional": "conditional logistic",
        "ordinal": f"ordinal {link}",
        "multinomial": "multinomial logit",
        "poisson": "Poisson",
        "negative_binomial": "negative binomial",
        "gaussian": "linear",
    }[family]
    penalised = "Firth " if fit.is_firth else "penalised " if fit.penalised else ""
    return penalised + (f"mixed {kind} model" if fit.is_mixed else f"{kind} regression")


def modelled(fit: FittedModel) -> str:
    outcome = fit.model.outcome
    return outcome.event if fit.family.name in ("binomial", "conditional") else outcome.name


def title(fit: FittedModel) -> str:
    return f"{capitalised(model_name(fit))} of {modelled(fit)}"


def method_name(fit: FittedModel) -> str:
    if fit.is_firth:
        return "Firth's penalised likelihood"
    if fit.is_linear and not fit.penalised:
        return "weighted least squares" if fit.model.spec.weights else "least squares"
    method = "penalised likelihood with weak priors" if fit.penalised else "maximum likelihood"
    points = fit.solution.estimator.points
    if not fit.is_mixed or fit.family.name == "gaussian":
        return method
    return f"{method} ({f'adaptive quadrature, {points} points' if points > 1 else 'Laplace approximation'})"


def robust_name(fit: FittedModel) -> str:
    units = fit.model.spec.cluster or fit.model.spec.formula.strata
    name = f"robust to clustering by {units}" if units else "robust (sandwich)"
    return f"{name}, and no smaller than the penalised model's own" if fit.penalised else name


def interval_name(fit: FittedModel) -> str:
    if fit.profiled:
        return "profile penalised-likelihood" if fit.penalised else "profile-likelihood"
    return "robust " * fit.is_robust + ("t" if fit.is_linear else "Wald")


def test_name(fit: FittedModel, statistic: Statistic) -> str:
    if statistic == "lr":
        return "penalised " * fit.penalised + "likelihood-ratio"
    return "robust " * fit.is_robust + ("F" if fit.is_linear else "Wald")


def tests_name(fit: FittedModel, kind: TestType = "II", statistic: Statistic = "lr") -> str:
    """Such as "Type II likelihood-ratio tests"."""
    return f"Type {kind} {test_name(fit, statistic)} tests"


def lacking_phrase(fit: FittedModel, term: Term) -> str:
    """What the model would need for the term's test to be that of an effect or an interaction alone; or nothing."""
    return listed([term_label(lower) if lower else "an intercept" for lower in lacking_terms(fit, term)])


def group_names(fit: FittedModel, most: int = 8) -> str:
    return listed([grouping.name for grouping in fit.model.groupings], most)


def random_effects_phrase(fit: FittedModel) -> str:
    """Such as "correlated random intercepts and slopes for clause by subject, and random intercepts by item"."""
    groups: dict[str, list[str]] = {}
    for term in fit.model.spec.formula.random:
        slopes = listed([term_label(slope) for slope in term.slopes], EVERY)
        effects = "random " + " and ".join(["intercepts"] * term.intercept + [f"slopes for {slopes}"] * bool(slopes))
        if term.slopes:
            effects = f"{'' if term.correlated else 'un'}correlated {effects}"
        groups.setdefault(effects, []).append(f"by {term.group_name}")
    return ", and ".join(f"{effects} {listed(by, EVERY)}" for effects, by in groups.items())


def sample(fit: FittedModel) -> str:
    """Such as "696 observations, 24 levels of child and 8 levels of item"."""
    model, formula = fit.model, fit.model.spec.formula
    sizes = [counted(fit.n_obs, "observation")]
    if formula.is_aggregated:
        sizes.append(counted(fit.family.sizes.sum(), "trial"))
    sizes += [f"{len(grouping.levels):,} levels of {grouping.name}" for grouping in model.groupings]
    if formula.strata:
        sizes.append(counted(len(model.frame.factor(formula.strata).levels), "matched set"))
    if model.spec.cluster:
        sizes.append(counted(len(model.frame.factor(model.spec.cluster).levels), "cluster"))
    return listed(sizes)


def subtitle(fit: FittedModel) -> str:
    model, levels = fit.model, fit.model.outcome.levels
    parts = [f"{sample(fit)}.", model.frame.left_out()]
    sets, observations = model.idle_sets
    if sets:
        parts.append(
            f"{counted(sets, 'set')} ({counted(observations, 'observation')}) left out for having one outcome."
        )
    if offsets := model.spec.formula.offsets:
        parts.append(f"Offset: {' + '.join(offset.label for offset in offsets)}.")
    if fit.family.name == "ordinal":
        parts.append(f"Order: {' < '.join(levels)}.")
    elif levels:
        parts.append(f'Baseline: "{levels[0]}".')
    return sentences(*parts, f"Fitted by {method_name(fit)}.")


def value_name(value: Any) -> str:
    return value if isinstance(value, str) else level_name(float(f"{value:.6g}"))


def link_name(fit: FittedModel) -> str:
    return "Latent score" if fit.family.name == "ordinal" else scale_of(fit).link


def link_outcomes(fit: FittedModel) -> list[str]:
    """What each linear predictor is of, where there are several."""
    levels = fit.model.outcome.levels
    return [f"{level} vs {levels[0]}" for level in levels[1:]] if fit.family.name == "multinomial" else [""]


def is_effect(fit: FittedModel) -> Booleans:
    """Which of `fit.coefficients` were estimated, and are neither an intercept nor a threshold."""
    rows, n_thresholds = fit.coefficients, len(fit.model.outcome.levels) - 1 if fit.family.name == "ordinal" else 0
    return np.asarray((rows["term"] != "(Intercept)") & rows["estimate"].notna() & (rows.index >= n_thresholds))


def coefficient_labels(rows: pd.DataFrame) -> list[str]:
    """Of some of `fit.coefficients`, told apart by a multinomial model's outcome."""
    return list(rows["outcome"] + ": " + rows["label"] if "outcome" in rows else rows["label"])
