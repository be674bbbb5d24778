"""A model's findings in plain sentences."""

from collections.abc import Mapping

from engine.analyses.model.effect_sizes import MOST_EFFECTS, Effect, EffectSizes
from engine.analyses.model.vocabulary import modelled, scale_of
from engine.analyses.phrases import capitalised, evidence
from engine.design.terms import Term, Variable, contains, variables_of
from engine.results.blocks import Text
from engine.results.formats import format_cell, interval_phrase, listed, p_phrase
from engine.stats.inference import ALPHA, Test

MOST_SENTENCES = 6


def findings(sizes: EffectSizes, tests: Mapping[Term, Test], linearity: Mapping[Variable, Test]) -> list[Text]:
    fit = sizes.fit
    if not fit.converged:
        return []
    tested = [term for term, test in tests.items() if test.p >= 0]  # not NaN
    shown = sorted(tested, key=lambda term: tests[term].p)[:MOST_SENTENCES]
    sentences = [
        _interaction(sizes, term, tests) if len(term) > 1 else _main_effect(sizes, term[0], tests, linearity)
        for term in tested
        if term in shown
    ]
    notes = []
    if shown and len(variables_of(tested)) > max(map(len, tested)):
        notes.append("Each comparison holds the other predictors fixed.")
    if shown and fit.is_mixed and fit.family.name != "gaussian":
        notes.append(f"Effects are for a typical {listed([grouping.name for grouping in fit.model.groupings])}.")
    if len(tested) > len(shown):
        notes.append(f"These are the {len(shown)} clearest of {len(tested)} terms.")
    return [Text(sentence, "finding") for sentence in sentences] + [Text(" ".join(notes), "note")] * bool(notes)


def _main_effect(
    sizes: EffectSizes, variable: Variable, tests: Mapping[Term, Test], linearity: Mapping[Variable, Test]
) -> str:
    test, effects = tests[variable,], sizes.effects(variable)
    averaged = averaged_over(sizes, variable)
    hidden = any(contains(term, (variable,)) and other.p < ALPHA for term, other in tests.items())
    caution = " This average hides the interaction." * hidden
    # An average over an interaction is not the hypothesis that the term's test has, so the two are kept apart.
    related = evidence(f"{sizes.fit.model.outcome.name} is related to {variable.column}", test.p)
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
    test, (first, *others) = tests[term], term
    if len(term) == 2 and (len(sizes.steps(first)) != 1 or not sizes.levels(others[0])) and sizes.levels(first):
        first, others = others[0], [first]
    names = f"{'the combination of ' * (len(others) > 1)}{listed([other.label for other in others])}"
    sentence = evidence(f"the effect of {first.label} depends on {names}", test.p)
    levels = sizes.levels(others[0])
    is_simple = sizes.partners(first) == others and len(others) == 1 and len(sizes.steps(first)) == 1
    if not (test.p < ALPHA and is_simple and sizes.fit.family.width == 1 and len(levels) <= MOST_EFFECTS):
        return sentence
    for level, written in levels.items():
        if effects := sizes.effects(first, ((others[0].column, level),)):
            sentence += f" Where {others[0].column} = {written}, {describe(sizes, effects)}."
    return sentence


def describe(sizes: EffectSizes, effects: list[Effect], qualifier: str = "", p: str = "") -> str:
    """Such as: the odds of low = "1" were 2.80 times as high for smoke = "yes" as for "no" (95% CI 1.29 to 6.05)."""
    scale, last = scale_of(sizes.fit), None
    parts: list[str] = []
    for effect in effects:
        step, (value, lower, upper) = effect.step, sizes.shown(effect)
        direction = "higher" if value >= 0 else "lower"
        if scale.ratio:
            size, joint, interval = f"{format_cell(value, 'ratio')} times as high", "as", interval_phrase(lower, upper)
        elif sizes.fit.family.name == "gaussian":
            lower, upper = (lower, upper) if value >= 0 else (-upper, -lower)
            size, joint = f"{format_cell(abs(value), 'ratio')} {direction}", "than"
            interval = interval_phrase(lower, upper)
        else:
            size, joint = direction, "than"
            interval = (
                f"{scale.link.lower()} difference {format_cell(value)}, {interval_phrase(lower, upper, 'number')}"
            )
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
