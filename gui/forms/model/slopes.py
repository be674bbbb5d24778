"""Keeping the random slopes in step with the predictors."""

from engine.data.dataset import Prepared
from engine.design.editing import has_term
from engine.design.support import maximal_term
from engine.design.terms import Formula, RandomTerm, Term, in_order
from engine.models.spec import ModelSpec


def supported_slopes(model: ModelSpec, group: tuple[str, ...], data: Prepared) -> tuple[Term, ...]:
    if any(name not in data.summaries for name in group):
        return ()
    terms = [term for term in model.formula.terms if all(variable.column in data.summaries for variable in term)]
    return maximal_term(data.table, group, terms, model.has_single_trials).slopes


def still_maximal(before: ModelSpec, formula: Formula, data: Prepared) -> Formula:
    """`formula` has gained predictors or interactions. Each group that had every possible slope gains theirs."""
    groups = [term.group for term in formula.random]

    def grown(term: RandomTerm) -> RandomTerm:
        had = supported_slopes(before, term.group, data)
        if groups.count(term.group) > 1 or not all(has_term(term.slopes, slope) for slope in had):
            return term
        now = supported_slopes(before.but(formula=formula), term.group, data)
        return term.but(slopes=in_order([*term.slopes, *now]))

    return formula.but(random=tuple(map(grown, formula.random)))
