"""Several models of one outcome, fitted to the same rows by the same estimator."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.errors import InputError
from engine.models.fitted import FittedModel, fit_model, fitting
from engine.models.groupings import Grouping
from engine.models.setup import set_up
from engine.models.spec import ModelSpec
from engine.models.term_tests import Tester, usable
from engine.progress import Progress
from engine.stats.firth import firth_applies
from engine.stats.inference import Test
from engine.stats.refitting import ratio_test
from engine.stats.whitening import independent_columns


def fit_together(data: pd.DataFrame, specs: Sequence[ModelSpec], progress: Progress) -> list[FittedModel]:
    """If one needs a penalty all get it, and if one cannot use quadrature none does."""
    _require_one_outcome(specs)
    columns = tuple(dict.fromkeys(name for spec in specs for name in spec.but(codings=()).columns()))
    specs = [spec.but(complete_in=columns) for spec in specs]
    points = {model.points for model in (set_up(data, spec) for spec in specs if spec.formula.random)}
    specs = [spec.but(quadrature=min(points, default=1)) for spec in specs]
    fits = []
    for number, spec in enumerate(specs):
        progress.report(f"Fitting model {number + 1} of {len(specs)}", number / len(specs))
        fits.append(fit_model(data, spec, progress.quiet()))
    fits = _one_count_family(data, specs, fits, progress)
    _require_one_likelihood(fits)
    if any(fit.penalised for fit in fits):
        # Firth's penalty and the weak priors cannot be set against each other.
        weak = not all(firth_applies(fit.model.problem) for fit in fits)
        fits = [_penalised(fit, weak, progress) for fit in fits]
    return fits


def _one_count_family(
    data: pd.DataFrame, specs: Sequence[ModelSpec], fits: list[FittedModel], progress: Progress
) -> list[FittedModel]:
    """A model that lacks a predictor looks overdispersed, so the negative binomial stays only if all needed it."""
    if all(fit.model.poisson_dispersion for fit in fits):
        return fits
    return [
        fit_model(data, spec.but(family="poisson"), progress.quiet()) if fit.model.poisson_dispersion else fit
        for spec, fit in zip(specs, fits, strict=True)
    ]


def _penalised(fit: FittedModel, weak_priors: bool, progress: Progress) -> FittedModel:
    if fit.penalised and not (weak_priors and fit.is_firth):
        return fit
    estimator = replace(fit.solution.estimator, penalised=True, for_mixed=weak_priors)
    with fitting():
        estimate = estimator.fit(fit.model.problem, progress.quiet())
    return FittedModel(fit.model, replace(fit.solution, estimator=estimator, estimate=estimate))


def _require_one_outcome(specs: Sequence[ModelSpec]) -> None:
    aspects: dict[str, set[object]] = {
        "outcome": {(spec.formula.outcome, spec.formula.failures, spec.formula.trials) for spec in specs},
        "counts and weights": {(spec.counts, spec.weights) for spec in specs},
        "matched sets": {spec.formula.strata for spec in specs},
    }
    for aspect, values in aspects.items():
        if len(values) > 1:
            raise InputError(f"Models can be compared only if they have the same {aspect}. Remove those that differ.")


def _require_one_likelihood(fits: Sequence[FittedModel]) -> None:
    if len({fit.family.name == "gaussian" for fit in fits}) > 1:
        raise InputError("The likelihood of a linear model is a density, and cannot be compared with the others'.")
    # An event set against several other values is a coarser outcome than those values themselves.
    distinct = len(fits[0].model.frame.factor(fits[0].model.outcome.name).levels)
    if len({fit.model.outcome.levels[1:] if distinct > 2 and _is_binary(fit) else None for fit in fits}) > 1:
        raise InputError("Models can be compared only if they have the same event. Remove those that differ.")


def _is_binary(fit: FittedModel) -> bool:
    return fit.family.name in ("binomial", "conditional")


def is_nested(smaller: FittedModel, larger: FittedModel) -> bool:
    """By the spaces that their columns span, so that a change of coding or centring hides nothing."""
    a, b = smaller.model.problem, larger.model.problem
    families = a.family.name, b.family.name
    if families[0] != families[1] and families != ("poisson", "negative_binomial"):
        return False
    if a.family.link_name != b.family.link_name:
        return False
    if a.family.link_name == "cloglog" and smaller.model.outcome.levels != larger.model.outcome.levels:
        return False  # it is not symmetric
    shift = np.broadcast_to(a.offset - b.offset, len(a.x))
    if not _spans(b.x, np.column_stack([a.x, shift])):
        return False
    groupings = {frozenset(grouping.terms[0].group): grouping for grouping in larger.model.groupings}
    for grouping in smaller.model.groupings:
        other = groupings.get(frozenset(grouping.terms[0].group))
        if not other or not all(any(_spans(big, block) for big in _blocks(other)) for block in _blocks(grouping)):
            return False
    return True


def _blocks(grouping: Grouping) -> list[Floats]:
    return np.split(grouping.effects.z, np.cumsum(grouping.effects.block_sizes)[:-1], axis=1)


def _spans(x: Floats, others: Floats) -> bool:
    return not independent_columns(np.hstack([x, others]), np.ones(len(x)))[x.shape[1] :].any()


def nested_test(smaller: FittedModel, larger: FittedModel, progress: Progress) -> Test | None:
    """The likelihood ratio, or F for linear models, or Wald's test with robust errors. None where no test holds."""
    if not (smaller.converged and larger.converged and is_nested(smaller, larger)):
        return None
    if larger.n_params <= smaller.n_params:
        return None
    if not (larger.is_linear or larger.is_robust or larger.is_firth):
        return ratio_test(larger.estimate, smaller.estimate)
    a, b = smaller.model.problem, larger.model.problem
    if a.family.name != b.family.name or np.any(a.offset != b.offset):
        return None
    tester = Tester(larger, usable(larger), progress)
    return tester.test(tester.misfit(a.x))
