"""Keeping the random slopes in step with the predictors."""

from weakref import WeakKeyDictionary

from engine.data.dataset import Prepared
from engine.design.editing import has_term
from engine.design.support import Support
from engine.design.terms import Formula, RandomTerm, Term, in_order
from engine.models.spec import ModelSpec

Group = tuple[str, ...]

# Each click asks about every slope again, and a `Support` remembers its answers for as long as the data live.
_supports: WeakKeyDictionary[Prepared, dict[tuple[Group, bool], Support]] = WeakKeyDictionary()


def _support(model: ModelSpec, group: Group, data: Prepared) -> Support | None:
    known, key = _supports.setdefault(data, {}), (group, model.has_single_trials)
    if key not in known and all(name in data.summaries for name in group):
        known[key] = Support(data.table, *key)
    return known.get(key)


def _is_in(data: Prepared, term: Term) -> bool:
    return all(variable.column in data.summaries for variable in term)


def obstacle_to(slope: Term, model: ModelSpec, group: Group, data: Prepared) -> str:
    support = _support(model, group, data)
    return support.obstacle(slope) if support and _is_in(data, slope) else ""


def supported_slopes(model: ModelSpec, group: Group, data: Prepared) -> tuple[Term, ...]:
    support = _support(model, group, data)
    return support.slopes([term for term in model.formula.terms if _is_in(data, term)]) if support else ()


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
