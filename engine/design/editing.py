"""The model builder's edits of a formula. Each keeps every interaction's lower-order terms in the model."""

from collections.abc import Callable

from engine.design.terms import Formula, RandomTerm, Term, Variable, factorial, in_order, variables_of


def predictors(formula: Formula) -> tuple[Variable, ...]:
    return variables_of(formula.terms)


def has_term(terms: tuple[Term, ...], term: Term) -> bool:
    return any(set(term) == set(other) for other in terms)


def toggled(terms: tuple[Term, ...], term: Term, present: bool) -> tuple[Term, ...]:
    if present:
        return in_order([*terms, *factorial(term)])
    return tuple(other for other in terms if not set(term) <= set(other))


def _everywhere(formula: Formula, change: Callable[[tuple[Term, ...]], tuple[Term, ...]]) -> Formula:
    random = (term.but(slopes=change(term.slopes)) for term in formula.random)
    return formula.but(terms=change(formula.terms), random=tuple(t for t in random if t.intercept or t.slopes))


def with_term(formula: Formula, term: Term, present: bool) -> Formula:
    """A term that leaves the model also stops being a random slope."""
    if present:
        return formula.but(terms=toggled(formula.terms, term, True))
    return _everywhere(formula, lambda terms: toggled(terms, term, False))


def with_variable_replaced(formula: Formula, old: Variable, new: Variable) -> Formula:
    def replaced(terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return in_order(
            tuple(dict.fromkeys(new if variable == old else variable for variable in term)) for term in terms
        )

    return _everywhere(formula, replaced)


def without_column(formula: Formula, column: str) -> Formula:
    """Take it out of the predictors, slopes, groups and matched sets."""
    formula = formula.but(strata="") if formula.strata == column else formula
    formula = formula.but(random=tuple(term for term in formula.random if column not in term.group))
    return _everywhere(formula, lambda terms: tuple(t for t in terms if all(v.column != column for v in t)))


def with_random_term(formula: Formula, index: int, term: RandomTerm | None) -> Formula:
    """Replace a random term; with None, or a term that has no effects left, remove it."""
    kept = (term,) if term and (term.intercept or term.slopes) else ()
    return formula.but(random=(*formula.random[:index], *kept, *formula.random[index + 1 :]))
