"""Which cells or predictors are to blame for separation."""

from dataclasses import replace

import numpy as np

from engine.arrays import Booleans, Floats, Integers
from engine.design.matrices import FactorEncoder
from engine.design.terms import Term, contains, variables_of
from engine.models.setup import Model
from engine.progress import Progress
from engine.results.formats import listed
from engine.stats.families import Binomial
from engine.stats.separation import Separation, find_separation

MOST_NAMED = 4
MOST_SEARCHED = 300_000  # terms x rows x linear predictors; in larger problems the predictors are not narrowed down


def culprits(model: Model, separation: Separation) -> str:
    kind = "Complete" if separation.complete else "Quasi-complete"
    return f"{kind} separation of {model.outcome.name}: {separation_facts(model, separation)}."


def separation_facts(model: Model, separation: Separation) -> str:
    """The simplest cells that lack an outcome, and predictors for whatever they do not explain."""
    unexplained, facts = separation.rows.copy(), []
    for term in filter(None, model.design.terms):
        if not unexplained.any() or not _has_cells(model, term):
            continue
        cells = model.frame.factor(*(variable.column for variable in term)).codes
        first_rows = np.unique(cells, return_index=True)[1]
        seen = _outcomes_seen(model, cells)
        for cell in np.flatnonzero((np.bincount(cells, ~separation.rows) == 0) & (np.bincount(cells, unexplained) > 0)):
            if lack := _lack(model, seen[cell]):
                facts.append(f"{lack} where {_cell_name(model, term, first_rows[cell])}")
                unexplained[cells == cell] = False
    if unexplained.any():
        columns = _needed_predictors(model, separation)
        verb = "predicts" if len(columns) == 1 else "together predict"
        extent = "" if separation.complete else " in some rows"
        facts.append(f"{listed(columns) or 'the model'} {verb if columns else 'predicts'} it perfectly{extent}")
    more = f"; and {len(facts) - MOST_NAMED:,} more" if len(facts) > MOST_NAMED else ""
    return "; ".join(facts[:MOST_NAMED]) + more


def _has_cells(model: Model, term: Term) -> bool:
    def is_binary(values: Floats) -> bool:
        return bool(((values == values.min()) | (values == values.max())).all())

    return all(isinstance(model.encoders[v], FactorEncoder) or is_binary(model.settings[v]) for v in term)


def _cell_name(model: Model, term: Term, row: int) -> str:
    factors = {variable.column: model.frame.factor(variable.column) for variable in term}
    return " and ".join(f'{name} = "{factor.levels[factor.codes[row]]}"' for name, factor in factors.items())


def _outcomes_seen(model: Model, cells: Integers) -> Booleans:
    """Cells x categories. A count has the categories zero and more."""
    family = model.problem.family
    if family.name in ("ordinal", "multinomial"):
        kinds = [family.y == category for category in range(len(model.outcome.levels))]
    else:
        kinds = [family.y < family.trials if isinstance(family, Binomial) else family.y == 0, family.y > 0]
    return np.array([np.bincount(cells, kind) > 0 for kind in kinds]).T


def _lack(model: Model, seen: Booleans) -> str:
    """What a cell's outcomes lack, if that is enough to separate it."""
    levels, family = model.outcome.levels, model.problem.family.name
    if seen.all() or family == "conditional":
        return ""
    if family in ("poisson", "negative_binomial"):
        return "" if seen[1] else "it is always 0"
    if not levels:
        return f"every trial is a {'success' if seen[1] else 'failure'}"
    if seen.sum() == 1 and (family != "ordinal" or seen[0] or seen[-1]):
        return f'it is always "{levels[seen.argmax()]}"'
    absent = [f'"{level}"' for level, present in zip(levels, seen, strict=True) if not present]
    return f"it is never {' or '.join(absent)}" if family == "multinomial" else ""


def _needed_predictors(model: Model, separation: Separation) -> list[str]:
    """Under complete separation every coefficient can run away, so drop each term that the separation outlives."""
    terms, family = model.spec.formula.terms, model.problem.family
    if len(terms) * len(model.frame.rows) * family.width**2 > MOST_SEARCHED or len(terms) > 30:
        running = set(np.flatnonzero(model.kept)[separation.columns])
        terms = tuple(term for term in terms if running.intersection(model.design.columns_of[term]))
    else:
        for term in reversed(terms):
            rest = tuple(other for other in terms if other != term)
            if rest and not any(contains(other, term) for other in rest):
                left = find_separation(replace(model.problem, x=model.matrix(model.design_of(rest))), Progress())
                if left and left.complete == separation.complete and (left.rows == separation.rows).all():
                    terms = rest
    return list(dict.fromkeys(variable.column for variable in variables_of(terms)))
