"""What a user should be told about the random effects."""

import numpy as np

from engine.design.editing import with_term, without_column
from engine.design.terms import Term, Variable, contains, term_label
from engine.models.groupings import Grouping
from engine.models.setup import Model
from engine.results.blocks import Notice, Remedy
from engine.results.formats import counted, listed
from engine.stats.estimator import Solution
from engine.stats.problem import GroupEstimate

FEWEST_LEVELS = 5
NEGLIGIBLE = 1e-6  # as a variance of eta, or as a share of an effect's variance


def random_notices(model: Model, solution: Solution) -> list[Notice]:
    notices = [_runaway_notice(model, solution)] if solution.trouble == "runaway" and model.groupings else []
    singular = []
    for grouping, group in zip(model.groupings, solution.estimate.groups, strict=True):
        if len(grouping.levels) < FEWEST_LEVELS:
            notices.append(_few_levels_notice(model, grouping))
        if constant := _constant_slopes(grouping):
            text = (
                f"{listed([term_label(term) for term in constant])} never varies within {grouping.name}, so a slope "
                f"by {grouping.name} cannot be told apart from the intercept."
            )
            notices.append(Notice(text, "warning", _removals(model, grouping, constant)))
        elif group.rank < len(group.covariance) and not solution.estimate.ran_away:
            singular.append(_redundancy(model, grouping, group))
        if not grouping.kept.all():
            notices.append(Notice(f"Some slopes by {grouping.name} repeat the ones before them, and were left out."))
    if singular:
        text = f"Singular fit: {'; '.join(facts for facts, _ in singular)}. The fixed effects are still valid."
        notices.append(Notice(text, "info", tuple(remedy for _, remedies in singular for remedy in remedies)))
    return notices


def _runaway_notice(model: Model, solution: Solution) -> Notice:
    rarer, n_params = model.problem.family.rarer_outcomes(), solution.estimate.n_params
    cause = (
        "Plain maximum likelihood cannot be trusted on these data: it inflates the random effects, and the fixed "
        f"effects with them. That happens near ceiling or floor; here {counted(rarer, 'response')} of the rarer kind "
        f"must support {counted(n_params, 'parameter')}."
    )
    if solution.estimator.penalised:
        return Notice(f"{cause} These estimates come from a weakly penalised fit, which holds them to plausible sizes.")
    remedy = model.spec.but(method="auto").as_remedy("Use a penalised fit")
    return Notice(f"{cause} Do not report these estimates.", "warning", (remedy,))


def _few_levels_notice(model: Model, grouping: Grouping) -> Notice:
    text = (
        f"{grouping.name} has only {len(grouping.levels)} levels, too few to estimate a variance well. "
        "With so few, it usually serves better as a predictor."
    )
    name, *others = grouping.terms[0].group
    if others:
        return Notice(text, "warning")
    variable = Variable(name, "factor" if isinstance(model.frame.columns[name], np.ndarray) else "")
    formula = with_term(without_column(model.spec.formula, name), (variable,), True)
    return Notice(text, "warning", (model.spec.but(formula=formula).as_remedy(f"Make {name} a predictor"),))


def _constant_slopes(grouping: Grouping) -> list[Term]:
    effects, terms = grouping.effects, grouping.term_of_effect
    if () not in terms or len(terms) == 1:
        return []
    some_row = np.zeros(effects.n_groups, dtype=int)
    some_row[effects.groups] = np.arange(len(effects.groups))
    varies = (effects.z != effects.z[some_row][effects.groups]).any(axis=0)
    varying = {term for term, own in zip(terms, varies, strict=True) if own}
    return [term for term in dict.fromkeys(terms) if term and term not in varying]


def _redundancy(model: Model, grouping: Grouping, group: GroupEstimate) -> tuple[str, tuple[Remedy, ...]]:
    """Goes through the effects in order, as for aliased columns, and names those that add no variance of their own."""
    width, name = model.problem.family.width, grouping.name
    sizes = np.tile(np.sqrt((grouping.effects.z**2).mean(axis=0)), width) / model.problem.family.unit
    left = group.covariance * np.outer(sizes, sizes)
    variances = left.diagonal().copy()
    absent, implied = [], []
    for j in range(len(left)):
        if variances[j] < NEGLIGIBLE:
            absent.append(j)
        elif left[j, j] < NEGLIGIBLE * variances[j]:
            implied.append(j)
        else:
            left = left - np.outer(left[j], left[j] / left[j, j])
    terms = grouping.term_of_effect * width

    def describe(term: Term, effects: list[int]) -> str:
        own = [j for j in effects if terms[j] == term]
        is_whole = len(own) == terms.count(term)
        if term:
            return "part of " * (not is_whole) + f"the slope of {term_label(term)}"
        if is_whole:
            return "the intercept"
        outcomes = [f'"{model.outcome.levels[1 + j // len(grouping.term_of_effect)]}"' for j in own]
        return f"the intercept for {listed(outcomes, 4)}"

    def named(effects: list[int], singular: str, plural: str) -> str:
        names = [describe(term, effects) for term in dict.fromkeys(terms[j] for j in effects)]
        return f"{listed(names, 4)} {singular if len(names) == 1 else plural}" if names else ""

    parts = (
        named(absent, "does not vary", "do not vary"),
        named(implied, "follows from the other effects", "follow from the other effects"),
    )
    facts = ", and ".join(filter(None, parts)) or "some effects follow from the others"
    # A grouping factor that still varies must stay, or its rows would count as independent.
    removable = [terms[j] for j in (*absent, *implied) if terms[j] or len(absent) == len(terms)]
    return f"across {name}, {facts}", _removals(model, grouping, removable) if removable else ()


def effect_labels(model: Model, grouping: Grouping) -> list[str]:
    if model.problem.family.width == 1:
        return grouping.labels
    return [f"{level}: {label}" for level in model.outcome.levels[1:] for label in grouping.labels]


def _removals(model: Model, grouping: Grouping, redundant: list[Term]) -> tuple[Remedy, ...]:
    """Remove the last redundant term, along with any interaction that needs it."""
    slopes = [term for term in redundant if term]
    gone = slopes[-1] if slopes else ()
    random = []
    for term in model.spec.formula.random:
        if term in grouping.terms:
            kept = tuple(slope for slope in term.slopes if slope != gone and not contains(slope, gone))
            term = term.but(slopes=kept, intercept=term.intercept and bool(gone))
        random += [term] if term.intercept or term.slopes else []
    label = f"Remove the slope of {term_label(gone)} by {grouping.name}" if gone else f"Remove {grouping.name}"
    return (model.spec.with_value("formula.random", tuple(random)).as_remedy(label),)
