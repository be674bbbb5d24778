"""A model's findings in plain sentences."""

import numpy as np

from engine.analyses.model.vocabulary import modelled, scale_of
from engine.design.codings import reference_level
from engine.design.matrices import FactorEncoder
from engine.design.terms import Term, Variable, contains
from engine.models.fitted import FittedModel
from engine.models.predictions import combine, make_grid
from engine.results.blocks import Text
from engine.results.formats import format_cell, interval_phrase, listed, p_phrase
from engine.stats.inference import ChiSquareTest, exponentiated

MOST_SENTENCES = 6


def findings(fit: FittedModel, tests: dict[Term, ChiSquareTest]) -> list[Text]:
    if not fit.converged:
        return []
    tested = [term for term, test in tests.items() if test.df]
    shown = sorted(tested, key=lambda term: tests[term].p)[:MOST_SENTENCES]
    return [Text(_sentence(fit, term, tests[term]), "finding") for term in tested if term in shown]


def _sentence(fit: FittedModel, term: Term, test: ChiSquareTest) -> str:
    clear, p = test.p < 0.05, p_phrase(test.p)
    first, *others = (variable.label for variable in term)
    if others:
        claim = f"the effect of {first} depends on {'the combination of ' * (len(others) > 1)}{listed(others)} ({p})."
        return claim[0].upper() + claim[1:] if clear else f"There is no clear evidence that {claim}"
    ratio = _ratio_sentence(fit, term[0], p) if test.df == 1 else ""
    if ratio:
        return ratio if clear else f"{ratio} The data do not settle the direction."
    claim = f"{fit.model.outcome.name} is related to {first} ({p})."
    return f"There is {'' if clear else 'no clear '}evidence that {claim}"


def _ratio_sentence(fit: FittedModel, variable: Variable, p: str) -> str:
    """From predictions rather than from a coefficient, so that no coding can change it."""
    scale, encoder, name = scale_of(fit), fit.model.encoders[variable], variable.column
    if not scale.ratio or fit.family.width > 1:
        return ""
    if isinstance(encoder, FactorEncoder) and len(encoder.levels) == 2:
        low = reference_level(encoder.coding.but(scheme="treatment"), encoder.levels)
        high = next(level for level in encoder.levels if level != low)
        grid, comparison = make_grid(fit, {name: [low, high]}), f'for {name} = "{high}" as for "{low}"'
    elif sum(other.column == name for other in fit.model.encoders) == 1 and variable.transform in (
        "",
        "center",
        "scale",
    ):
        if isinstance(encoder, FactorEncoder):
            return ""
        values = fit.model.settings[variable]
        step = 10 ** np.floor(np.log10(np.ptp(values) / 2)) if not 1 <= np.ptp(values) < 200 else 1.0
        grid, comparison = (
            make_grid(fit, {name: values.mean() + np.array([0, step])}),
            f"for each rise of {step:g} in {name}",
        )
    else:
        return ""
    effect = combine(fit, np.diff(grid.x, axis=0))
    ratio, lower, upper = exponentiated(np.concatenate([effect.estimate, effect.lower, effect.upper]))
    if np.isnan(ratio):
        return ""
    terms = fit.model.spec.formula.terms
    partners = dict.fromkeys(v.column for term in terms if contains(term, (variable,)) for v in term if v != variable)
    averaged = f", averaged over {listed(list(partners))}" if partners else ""
    what = f"a higher {modelled(fit)}" if fit.family.name == "ordinal" else modelled(fit)
    return (
        f"The {scale.quantity} of {what} {'were' if scale.quantity == 'odds' else 'was'} "
        f"{format_cell(ratio, 'ratio')} times as high {comparison}{averaged} ({interval_phrase(lower, upper)}; {p})."
    )
