"""The checks that run on every model, and speak only when something needs attention."""

import itertools

import numpy as np

from engine.analyses.model.vocabulary import value_name
from engine.design.editing import with_variable_replaced, without_column
from engine.design.frame import Factor
from engine.design.terms import RandomTerm, Variable
from engine.design.transforms import learn_basis
from engine.errors import InputError
from engine.models.family_choice import is_table
from engine.models.fitted import FittedModel
from engine.models.influence import influence
from engine.models.marginal import is_continuous, predictor_columns
from engine.models.outcome_notices import other_families
from engine.models.predictions import why_no_predictions
from engine.models.screening import curvature_tests, overlaps
from engine.progress import Progress
from engine.results.blocks import Notice, Remedy
from engine.results.formats import counted, format_cell, listed, p_phrase
from engine.stats.dispersion import Dispersion, is_underdispersed
from engine.stats.inference import ChiSquareTest
from engine.stats.residuals import has_categories
from engine.stats.threads import one_thread

# An alarm needs both evidence and a size that matters, since large samples give evidence of anything.
CURVATURE_P, CURVATURE_PER_OBSERVATION = 0.002, 0.002
LARGEST_VIF = 10
LARGEST_COOKS_DISTANCE = 1.0
OBSERVATIONS_PER_COEFFICIENT = 10  # with fewer, some row is bound to be influential
EVENTS_PER_COEFFICIENT = 5
LEAST_DISPERSION, SPARSE_MEAN = 0.5, 2  # Pearson's ratio is often low by chance in sparse counts


def check_notices(fit: FittedModel, progress: Progress) -> list[Notice]:
    if why_no_predictions(fit):
        return []
    progress.report("Checking the model")
    with one_thread():
        spread = fit.dispersion if fit.dispersion and fit.dispersion.is_excessive else None
        notices = _few_events(fit) or _curvature(fit, spread.ratio if spread else 1.0)
        progress.check()
        if spread and not fit.is_robust:
            notices.append(_overdispersion(fit, spread))
        notices += _underdispersion(fit) + _collinearity(fit)
        return notices + ([] if spread else _influential_rows(fit, progress))


def _overdispersion(fit: FittedModel, found: Dispersion) -> Notice:
    spec, is_count = fit.model.spec, fit.family.name == "poisson"
    text = (
        f"The outcome varies {format_cell(found.ratio, 'ratio')} times as much as a "
        f"{'Poisson' if is_count else 'binomial'} model allows (overdispersion, {p_phrase(found.p)}), so the standard "
        "errors and p-values are too small. A missing predictor or interaction looks the same."
    )
    remedies, cells = [], _row_identifiers(fit)
    # Where each row is a cell of a table and no more, the fault is in the terms.
    is_cells = len(cells) > 1 and not any(is_continuous(fit, column) for column in predictor_columns(fit))
    if is_cells and not fit.is_mixed and all(len(term) == 1 for term in spec.formula.terms):
        pairs = tuple(itertools.combinations((term[0] for term in spec.formula.terms), 2))
        if len(pairs) <= 6:
            formula = spec.formula.but(terms=spec.formula.terms + pairs)
            remedies.append(spec.but(formula=formula).as_remedy("Add the two-way interactions"))
    if is_count:
        remedies.insert(0, spec.but(family="negative_binomial").as_remedy("Use a negative binomial model"))
    elif cells and not any(set(term.group) == set(cells) for term in spec.formula.random):
        formula = spec.formula.but(random=(*spec.formula.random, RandomTerm(cells)))
        remedies.insert(0, spec.but(formula=formula, quadrature="auto").as_remedy("Add an observation-level effect"))
    elif fit.is_mixed:
        text += " To allow for it, add a column that numbers the rows, and make that a grouping factor."
    if not fit.is_mixed and found.df >= 20:  # the sandwich is too small where there are few rows
        remedies.append(spec.but(robust=True).as_remedy("Use robust standard errors"))
    return Notice(text, "warning", tuple(remedies))


def _underdispersion(fit: FittedModel) -> list[Notice]:
    found, model = fit.dispersion, fit.model
    if fit.family.name != "poisson" or fit.is_robust or not found or found.ratio > LEAST_DISPERSION:
        return []
    is_sparse = np.average(fit.family.y < SPARSE_MEAN, weights=fit.family.counts) > 0.5
    if is_sparse or fit.is_mixed or is_table(model.frame, model.spec) or not is_underdispersed(found.pearson, found.df):
        return []
    text = (
        f"The outcome varies only {format_cell(found.ratio, 'ratio')} times as much as a Poisson model assumes, so "
        "the standard errors and p-values are too large. It may not be a count of independent events."
    )
    robust = model.spec.but(robust=True).as_remedy("Use robust standard errors")
    return [Notice(text, "warning", (*other_families(model, "ordinal", "gaussian"), robust))]


def _row_identifiers(fit: FittedModel) -> tuple[str, ...]:
    """Columns of the model whose combinations tell every observation from the others, if there are such."""
    frame, groups = fit.model.frame, [name for term in fit.model.spec.formula.random for name in term.group]
    chosen: list[str] = []
    codes, n_cells = np.zeros(len(frame.rows), dtype=np.int64), 1
    for name in dict.fromkeys([*groups, *predictor_columns(fit)] if fit.n_obs <= 100_000 else []):
        factor = frame.factor(name)
        cells, finer = np.unique(codes * len(factor.levels) + factor.codes, return_inverse=True)
        if len(cells) > n_cells:
            chosen.append(name)
            codes, n_cells = finer, len(cells)
    return tuple(chosen) if n_cells == fit.n_obs else ()


def _few_events(fit: FittedModel) -> list[Notice]:
    family = fit.family
    slopes = len(fit.estimate.beta) - family.width
    if fit.penalised or fit.is_mixed or (family.name != "binomial" and not has_categories(family)):
        return []
    if slopes < 2 or (events := family.rarer_outcomes()) >= EVENTS_PER_COEFFICIENT * slopes:
        return []
    text = (
        f"{counted(slopes, 'coefficient')} rest on {counted(events, 'observation')} of the rarer "
        f"outcome{'s' * has_categories(family)}. With fewer than {EVENTS_PER_COEFFICIENT} for each, estimates tend to "
        "be too large. Use fewer predictors, or a penalised fit."
    )
    return [Notice(text, "info", (fit.model.spec.but(method="penalized").as_remedy("Use a penalised fit"),))]


def _curvature(fit: FittedModel, inflation: float) -> list[Notice]:
    """Only the worst, since one missed curve makes correlated predictors look curved too."""
    if fit.model.spec.cluster or fit.family.rarer_outcomes() < 30:  # the score test would raise false alarms
        return []
    tests = {v: ChiSquareTest(test.statistic / inflation, test.df) for v, test in curvature_tests(fit).items()}
    if not tests:
        return []
    variable = max(tests, key=lambda v: tests[v].statistic)
    test = tests[variable]
    if test.p * len(tests) >= CURVATURE_P or test.statistic < CURVATURE_PER_OBSERVATION * fit.family.sizes.sum():
        return []
    text = (
        f"The model takes the effect of {variable.label} to be a straight line, but the data show a curve "
        f"({p_phrase(test.p)}), so one slope describes it poorly."
    )
    return [Notice(text, "warning", _curve_remedy(fit, variable))]


def _curve_remedy(fit: FittedModel, variable: Variable) -> tuple[Remedy, ...]:
    spec, name, frame = fit.model.spec, variable.column, fit.model.frame
    curves = {"a spline": Variable(name, "rcs", (4,)), "a quadratic": Variable(name, "poly", (2,))}
    for label, curve in list(curves.items())[len(np.unique(frame.numbers(name))) < 6 :]:
        try:
            learn_basis(curve, frame.numbers(name), frame.counts)
        except InputError:  # too many ties for its knots
            continue
        fixed = with_variable_replaced(spec.formula.but(random=()), variable, curve)
        return (spec.but(formula=fixed.but(random=spec.formula.random)).as_remedy(f"Use {label} for {name}"),)
    return ()


def _collinearity(fit: FittedModel) -> list[Notice]:
    high = {column: vif for column, vif in overlaps(fit).items() if vif > LARGEST_VIF}
    if not high:
        return []
    spec, worst = fit.model.spec, sorted(high, key=lambda column: -high[column])
    text = (
        f"Other predictors account for over 90% of the variation in {listed(list(high))} (collinearity). That makes "
        "separate effects imprecise, although the model's predictions do not suffer."
    )
    removals = (spec.but(formula=without_column(spec.formula, name)).as_remedy(f"Remove {name}") for name in worst[:2])
    return [Notice(text, "info", tuple(removals))]


def _influential_rows(fit: FittedModel, progress: Progress) -> list[Notice]:
    few = fit.n_obs < OBSERVATIONS_PER_COEFFICIENT * len(fit.estimate.beta)
    if few or fit.is_mixed or fit.penalised or has_categories(fit.family):
        return []
    distances = influence(fit, progress).cooks_distance
    found = np.flatnonzero(distances > LARGEST_COOKS_DISTANCE)
    if not len(found):
        return []
    found = found[np.argsort(-distances[found])]
    worst, frame = found[0], fit.model.frame
    values = [
        f"{name} = {column.levels[column.codes[worst]] if isinstance(column, Factor) else value_name(column[worst])}"
        for name, column in frame.columns.items()
    ]
    first, *others = (f"{number:,}" for number in fit.model.frame.row_numbers[found])
    text = (
        f"Row {first} has a large influence on the coefficients (Cook's distance "
        f"{format_cell(distances[worst], 'ratio')}). Check it for a mistake: it has {listed(values, 6)}."
    )
    if others:
        text += f" Check row{'s' * (len(others) > 1)} {listed(others, 5)} too."
    return [Notice(text, "warning")]
