"""Paragraphs for a paper: the methods, and the results in APA style."""

from collections.abc import Mapping

from engine.analyses.model.effect_sizes import Effect, EffectSizes
from engine.analyses.model.findings import averaged_over, overall_level
from engine.analyses.model.vocabulary import (
    interval_name,
    lacking_phrase,
    method_name,
    model_name,
    modelled,
    random_effects_phrase,
    robust_name,
    sample,
    scale_of,
)
from engine.analyses.phrases import EVERY, capitalised, methods_of, significance, test_phrase, write_up_of
from engine.design.codings import SCHEMES_WITH_REFERENCE, reference_level
from engine.design.matrices import Encoder, FactorEncoder
from engine.design.terms import Term, term_label
from engine.models.fitted import FittedModel
from engine.results.formats import format_cell, listed
from engine.stats.inference import ALPHA, Test

CODED = {
    "treatment": "treatment-coded",
    "half": "coded with centred (±0.5) contrasts",
    "sum": "sum-coded",
    "helmert": "Helmert-coded",
    "difference": "coded with successive differences",
    "polynomial": "coded with orthogonal polynomials",
}


def methods(fit: FittedModel, tests_used: str) -> str:
    """`tests_used` names the tests of terms, such as "Type II likelihood-ratio tests"."""
    model, spec, formula = fit.model, fit.model.spec, fit.model.spec.formula
    terms = listed([term_label(term) for term in formula.terms], EVERY)
    parts = [
        f"We modelled {_outcome(fit)} with {_article(model_name(fit))}, using {sample(fit)}.",
        f"The {'fixed effects' if fit.is_mixed else 'terms'} were {terms}." if len(formula.terms) > 1 else "",
        f"The only {'fixed effect' if fit.is_mixed else 'predictor'} was {terms}." if len(formula.terms) == 1 else "",
        *(_coding(encoder) for encoder in model.encoders.values()),
        f"The offset was {' + '.join(offset.label for offset in formula.offsets)}." if formula.offsets else "",
        f"Observations were weighted by {spec.weights}." if spec.weights else "",
        f"The model had {random_effects_phrase(fit)}." if fit.is_mixed else "",
    ]
    if formula.strata:
        parts.append(f"The likelihood was conditional on the number of events in each set of {formula.strata}.")
        if model.idle_sets[0]:
            parts.append(f"Sets in which the outcome did not vary ({model.idle_sets[0]:,}) were left out.")
    if not model.kept.all():
        aliased = [label for label, kept in zip(model.design.labels, model.kept, strict=True) if not kept]
        parts.append(f"Redundant coefficients were dropped ({listed(aliased, EVERY)}).")
    reason = ""
    if fit.penalised and fit.solution.trouble:
        cause = "the data were separated" if fit.solution.separation else "maximum likelihood was unstable"
        reason = f", because {cause}"
    parts += [
        f"The model was fitted by {method_name(fit)}{reason}.",
        "The negative binomial replaced a Poisson model that was overdispersed." * bool(model.poisson_dispersion),
        "The fit was singular." * (fit.converged and fit.is_singular),
        "The fit did not converge." * (not fit.converged),
        f"Standard errors were {robust_name(fit)}." if fit.is_robust else "",
        f"We report 95% {interval_name(fit)} intervals{f' and {tests_used}' * bool(formula.terms)}.",
    ]
    return methods_of(model.frame.left_out(), *parts)


def _article(name: str) -> str:
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def _outcome(fit: FittedModel) -> str:
    outcome, formula = fit.model.outcome, fit.model.spec.formula
    if formula.is_aggregated:
        return f"{outcome.name} out of {formula.trials or f'{outcome.name} + {formula.failures}'}"
    if fit.family.name == "ordinal":
        return f"{outcome.name} ({' < '.join(outcome.levels)}; positive coefficients mean higher categories)"
    return f'{modelled(fit)} (against "{outcome.levels[0]}")' if outcome.levels else outcome.name


def _coding(encoder: Encoder) -> str:
    name = encoder.variable.column
    if not isinstance(encoder, FactorEncoder):
        return f"The predictor {name} was {encoder.basis.note}." if encoder.basis.note else ""
    coding = encoder.coding
    if coding.scheme == "custom":
        contrasts = [
            f"{contrast.name} ({', '.join(f'{level}: {weight:.3g}' for level, weight in contrast.weights)})"
            for contrast in coding.contrasts
        ]
        return f"The factor {name} was coded with the contrasts {listed(contrasts, EVERY) or 'of an orthogonal basis'}."
    detail = f"in the order {', '.join(encoder.levels)}"
    if coding.scheme in SCHEMES_WITH_REFERENCE:
        role = "coded −1" if coding.scheme == "sum" else "as the reference"
        detail = f'with "{reference_level(coding, encoder.levels)}" {role}'
    return f"The factor {name} was {CODED[coding.scheme]}, {detail}."


def write_up(sizes: EffectSizes, tests: Mapping[Term, Test], tests_used: str, whole: Test | None) -> str:
    fit = sizes.fit
    if not fit.converged:
        return ""
    parts = [f"{capitalised(_article(model_name(fit)))} of {_outcome(fit)} was fitted to {sample(fit)}."]
    if whole and whole.p >= 0:
        verdict = "fitted significantly better" if whole.p < ALPHA else "did not fit significantly better"
        parts.append(f"The model {verdict} than one without predictors, {test_phrase(whole)}.")
    if tests:
        parts.append(f"Terms were assessed with {tests_used}, and intervals are {interval_name(fit)} intervals.")
    parts += [_term_sentence(sizes, term, test) for term, test in tests.items() if test.p >= 0]
    return write_up_of(*parts, *(() if tests else overall_level(fit)))


def _term_sentence(sizes: EffectSizes, term: Term, test: Test) -> str:
    subject = f"The effect of {term_label(term)}" if len(term) == 1 else f"The {term_label(term)} interaction"
    if lacking := lacking_phrase(sizes.fit, term):
        subject = f"The {term_label(term)} term, in a model that lacks {lacking},"
    details = ""
    if len(term) == 1 and not sizes.is_selection(term[0]) and (effects := sizes.effects(term[0])):
        details = "; ".join(_apa(sizes, effect) for effect in effects) + averaged_over(sizes, term[0])
    elif len(term) == 2 and test.p < ALPHA:
        simple = sizes.simple_effects(*sizes.focus_first(term))
        details = "; ".join(f"where {where}, {_apa(sizes, effects[0])}" for where, effects in simple.items())
    return f"{subject} was {significance(test.p)}, {test_phrase(test)}{f' ({details})' if details else ''}."


def _apa(sizes: EffectSizes, effect: Effect) -> str:
    fit, step, ratio = sizes.fit, effect.step, scale_of(sizes.fit).ratio
    value, lower, upper = (format_cell(number, "ratio" if ratio else "number") for number in sizes.shown(effect))
    category = f'"{effect.category}" vs "{fit.model.outcome.levels[0]}" for ' if effect.category else ""
    symbol = {"Odds ratio": "OR", "Rate ratio": "RR"}.get(ratio, "b")
    comparison = f"{step.to} vs {step.against}" if step.against else step.to
    return f"{category}{comparison}: {symbol} = {value}, 95% CI [{lower}, {upper}]"
