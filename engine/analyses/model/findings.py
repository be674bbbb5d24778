"""A model's findings in plain sentences."""

from collections.abc import Mapping

import numpy as np

from engine.analyses.model.effect_sizes import Effect, EffectSizes
from engine.analyses.model.vocabulary import group_names, lacking_phrase, modelled, scale_of
from engine.analyses.phrases import capitalised, evidence, sentences
from engine.design.terms import Term, Variable, contains, term_label, variables_of
from engine.models.fitted import FittedModel
from engine.models.grids import make_grid
from engine.models.predictions import Response
from engine.models.term_tests import Statistic
from engine.results.blocks import Text
from engine.results.formats import format_cell, interval_phrase, listed, p_phrase
from engine.stats.inference import ALPHA, Test
from engine.stats.residuals import has_categories

MOST_SENTENCES = 6


def findings(
    sizes: EffectSizes, tests: Mapping[Term, Test], linearity: Mapping[Variable, Test], statistic: Statistic
) -> list[Text]:
    fit = sizes.fit
    if not fit.converged:
        return []
    if not fit.model.spec.formula.terms:
        return [Text(sentence, "finding") for sentence in overall_level(fit)]
    tested = [term for term, test in tests.items() if test.p >= 0]  # not NaN
    shown = sorted(tested, key=lambda term: tests[term].p)[:MOST_SENTENCES]
    found = [
        _interaction(sizes, term, tests) if len(term) > 1 else _main_effect(sizes, term[0], tests, linearity)
        for term in tested
        if term in shown
    ]
    notes = []
    if shown and len(variables_of(tested)) > max(map(len, tested)):
        notes.append("Each comparison holds the other predictors fixed.")
    if shown and fit.is_mixed and fit.family.name != "gaussian":
        notes.append(f"Effects are for a typical {group_names(fit)}.")
    if shown and statistic == "lr" and not fit.profiled:
        notes.append("Each p is from a likelihood-ratio test, and the intervals are Wald's.")
    if len(tested) > len(shown):
        notes.append(f"These are the {len(shown)} clearest of {len(tested)} terms.")
    return [Text(sentence, "finding") for sentence in found] + [Text(" ".join(notes), "note")] * bool(notes)


def overall_level(fit: FittedModel) -> list[str]:
    """What a model without predictors finds. Of many categories, the commonest."""
    if fit.model.spec.formula.offsets:
        return []
    found = Response(fit, make_grid(fit, {})).prediction()
    typical = f" for a typical {group_names(fit)}" * (fit.is_mixed and fit.family.name != "gaussian")
    outcome = fit.model.outcome
    names = (
        [f'{outcome.name} = "{level}"' for level in outcome.levels] if has_categories(fit.family) else [modelled(fit)]
    )
    return [
        f"The {scale_of(fit).response.lower()} of {names[k]} was {format_cell(found.estimate.item(k))}{typical} "
        f"({'Wald ' * bool(fit.profiled)}{interval_phrase(found.lower.item(k), found.upper.item(k), 'number')})."
        for k in sorted(np.argsort(-found.estimate.ravel(), kind="stable")[:MOST_SENTENCES])
    ]


def _with_lacking_terms(fit: FittedModel, term: Term, test: Test) -> str:
    """For a term whose test is not that of its effect alone; otherwise nothing."""
    if not (lacking := lacking_phrase(fit, term)):
        return ""
    claim = evidence(f"the coefficients of {term_label(term)} are not all 0", test.p)
    what = "interaction" if len(term) > 1 else "effect"
    return f"{claim} The model lacks {lacking}, so that is not a test of the {what} alone."


def _main_effect(
    sizes: EffectSizes, variable: Variable, tests: Mapping[Term, Test], linearity: Mapping[Variable, Test]
) -> str:
    fit, test, effects = sizes.fit, tests[variable,], sizes.effects(variable)
    averaged = averaged_over(sizes, variable)
    if claim := _with_lacking_terms(fit, (variable,), test):
        return f"{claim} {capitalised(describe(sizes, effects, averaged))}." if len(effects) == 1 else claim
    interactions = (term for term in tests if contains(term, (variable,)) and not lacking_phrase(fit, term))
    hidden = any(tests[term].p < ALPHA for term in interactions)
    caution = " This average hides the interaction." * hidden
    # An average over an interaction is not the hypothesis that the term's test has, so the two are kept apart.
    name = variable.column
    if forms := [other.label for other in fit.model.design.encoders if other.column == name and other != variable]:
        name = f"{variable.label} beyond {listed(forms)}"
    related = evidence(f"{fit.model.outcome.name} is related to {name}", test.p)
    if variable in linearity and linearity[variable].p >= 0:
        return f"{related} {evidence('the relation departs from a straight line', linearity[variable].p)}"
    if len(effects) != 1 or sizes.is_selection(variable):
        if not (effects and test.p < ALPHA):
            return related
        lead = "The clearest of many comparisons: " if sizes.is_selection(variable) else ""
        lead += f"{averaged.removeprefix(', ')}, " * bool(averaged)
        return f"{related} {capitalised(lead + describe(sizes, effects))}.{caution}"
    effect = effects[0]
    sentence = f"{capitalised(describe(sizes, effects, averaged, '' if averaged else p_phrase(test.p)))}."
    if hidden:
        return sentence + caution
    if not averaged and effect.is_clear != (test.p < ALPHA):
        return f"{sentence} The test and the interval disagree, so the evidence is borderline."
    return sentence if effect.is_clear else f"{sentence} The data do not settle the direction."


def averaged_over(sizes: EffectSizes, variable: Variable) -> str:
    """Such as ", averaged over phrase"; empty for a predictor that is in no interaction."""
    partners = sizes.partners(variable)
    factors = listed([partner.column for partner in partners if sizes.levels(partner)])
    numbers = listed([partner.column for partner in partners if not sizes.levels(partner)])
    return f", averaged over {factors}" * bool(factors) + f", at the mean of {numbers}" * bool(numbers)


def _interaction(sizes: EffectSizes, term: Term, tests: Mapping[Term, Test]) -> str:
    test, (first, *others) = tests[term], sizes.focus_first(term)
    names = f"{'the combination of ' * (len(others) > 1)}{listed([other.label for other in others])}"
    claim = _with_lacking_terms(sizes.fit, term, test) or evidence(
        f"the effect of {first.label} depends on {names}", test.p
    )
    simple = sizes.simple_effects(first, others[0]) if test.p < ALPHA else {}
    return sentences(claim, *(f"Where {where}, {describe(sizes, effects)}." for where, effects in simple.items()))


def describe(sizes: EffectSizes, effects: list[Effect], qualifier: str = "", p: str = "") -> str:
    """Such as: the odds of low = "1" were 2.80 times as high for smoke = "yes" as for "no" (95% CI 1.29 to 6.05)."""
    scale, last = scale_of(sizes.fit), None
    parts: list[str] = []
    for effect in effects:
        step, (value, lower, upper) = effect.step, sizes.shown(effect)
        direction = "higher" if value >= 0 else "lower"
        if scale.ratio:
            size, joint, interval = f"{format_cell(value, 'ratio')} times as high", "as", interval_phrase(lower, upper)
        else:
            size, joint = direction, "than"
            difference = "difference" if sizes.fit.family.name == "gaussian" else f"{scale.link.lower()} difference"
            interval = f"{difference} {format_cell(value)}, {interval_phrase(lower, upper, 'number')}"
        if parts and effect.category and all(other.step == step for other in effects):
            parts.append(f'those of "{effect.category}" {size} ({interval})')
            continue
        subject = "" if effect.category == last else f"{_subject(sizes, effect.category)} "
        against = f" {joint} for {step.against}" if step.against else ""
        parts.append(f"{subject}{size} for {step.to}{against}{qualifier} ({interval}{'; ' * bool(p)}{p})")
        last = effect.category
    return listed(parts)


def _subject(sizes: EffectSizes, category: str) -> str:
    fit = sizes.fit
    outcome, family = fit.model.outcome, fit.family.name
    if family == "multinomial":
        return f'the odds of {outcome.name} = "{category}" rather than "{outcome.levels[0]}" were'
    if family == "gaussian" or fit.family.link_name == "log":
        is_rate = family != "gaussian" and fit.model.spec.formula.offsets
        return f"the {'rate' if is_rate else 'mean'} of {outcome.name} was"
    what = modelled(fit)
    if family == "ordinal":
        levels = outcome.levels if len(outcome.levels) <= 5 else (*outcome.levels[:2], "…", outcome.levels[-1])
        what = f"a higher category of {outcome.name} ({' < '.join(levels)})"
    return f"the odds of {what} were" if scale_of(fit).ratio else f"the probability of {what} was"
