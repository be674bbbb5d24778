"""Paragraphs for a paper: the methods, and the results in APA style."""

from collections.abc import Mapping

import engine
from engine.analyses.model.effect_sizes import Effect, EffectSizes
from engine.analyses.model.findings import averaged_over
from engine.analyses.model.vocabulary import (
    interval_name,
    method_name,
    model_name,
    modelled,
    robust_name,
    sample,
    scale_of,
)
from engine.analyses.phrases import capitalised, test_phrase
from engine.design.codings import SCHEMES_WITH_REFERENCE, reference_level
from engine.design.matrices import Encoder, FactorEncoder
from engine.design.terms import Term, term_label
from engine.models.fitted import FittedModel
from engine.results.formats import format_cell, listed
from engine.stats.inference import ALPHA, Test

ALL = 1000  # for `listed`: a paper leaves nothing out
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
    terms = listed([term_label(term) for term in formula.terms], ALL)
    sentences = [
        f"We modelled {_outcome(fit)} with {_article(model_name(fit))}, using {sample(fit)}.",
        model.frame.left_out().replace(
            " left out", " was left out" if model.frame.n_incomplete == 1 else " were left out"
        ),
        f"The {'fixed effects' if fit.is_mixed else 'terms'} were {terms}." if len(formula.terms) > 1 else "",
        f"The only {'fixed effect' if fit.is_mixed else 'predictor'} was {terms}." if len(formula.terms) == 1 else "",
        *(_coding(encoder) for encoder in model.encoders.values()),
        f"The offset was {' + '.join(offset.label for offset in formula.offsets)}." if formula.offsets else "",
        f"Observations were weighted by {spec.weights}." if spec.weights else "",
        *_random_structure(fit),
    ]
    if formula.strata:
        sentences.append(f"The likelihood was conditional on the number of events in each set of {formula.strata}.")
        if model.idle_sets[0]:
            sentences.append(f"Sets in which the outcome did not vary ({model.idle_sets[0]:,}) were left out.")
    if not model.kept.all():
        aliased = [label for label, kept in zip(model.design.labels, model.kept, strict=True) if not kept]
        sentences.append(f"Redundant coefficients were dropped ({listed(aliased, ALL)}).")
    reason = ""
    if fit.penalised and fit.solution.trouble:
        cause = "the data were separated" if fit.solution.separation else "maximum likelihood was unstable"
        reason = f", because {cause}"
    sentences += [
        f"The model was fitted by {method_name(fit)} in LogitLab {engine.__version__}{reason}.",
        f"Standard errors were {robust_name(fit)}." if fit.is_robust else "",
        f"We report 95% {interval_name(fit)} intervals{f' and {tests_used}' * bool(formula.terms)}.",
    ]
    return " ".join(filter(None, sentences))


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
        return f"The factor {name} was coded with the contrasts {listed(contrasts, ALL) or 'of an orthogonal basis'}."
    detail = f"in the order {', '.join(encoder.levels)}"
    if coding.scheme in SCHEMES_WITH_REFERENCE:
        role = "coded −1" if coding.scheme == "sum" else "as the reference"
        detail = f'with "{reference_level(coding, encoder.levels)}" {role}'
    return f"The factor {name} was {CODED[coding.scheme]}, {detail}."


def _random_structure(fit: FittedModel) -> list[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for term in fit.model.spec.formula.random:
        slopes = listed([term_label(slope) for slope in term.slopes], ALL)
        effects = " and ".join(["intercepts"] * term.intercept + [f"slopes for {slopes}"] * bool(slopes))
        correlations = "" if not slopes else ", with correlations" if term.correlated else ", without correlations"
        groups.setdefault((effects, correlations), []).append(f"by {term.group_name}")
    return [f"There were random {effects} {listed(by, ALL)}{rest}." for (effects, rest), by in groups.items()]


def write_up(sizes: EffectSizes, tests: Mapping[Term, Test], tests_used: str, whole: Test | None) -> str:
    fit = sizes.fit
    if not fit.converged:
        return ""
    sentences = [f"{capitalised(_article(model_name(fit)))} of {_outcome(fit)} was fitted to {sample(fit)}."]
    if whole and whole.p >= 0:
        verdict = "fitted significantly better" if whole.p < ALPHA else "did not fit significantly better"
        sentences.append(f"The model {verdict} than one without predictors, {test_phrase(whole)}.")
    if tests:
        sentences.append(f"Terms were assessed with {tests_used}, and intervals are {interval_name(fit)} intervals.")
    for term, test in tests.items():
        if not test.p >= 0:
            continue
        subject = f"The effect of {term_label(term)}" if len(term) == 1 else f"The {term_label(term)} interaction"
        sentence = f"{subject} was {'' if test.p < ALPHA else 'not '}significant, {test_phrase(test)}"
        if len(term) == 1 and not sizes.is_selection(term[0]) and (effects := sizes.effects(term[0])):
            sentence += f" ({'; '.join(_apa(sizes, effect) for effect in effects)}{averaged_over(sizes, term[0])})"
        sentences.append(f"{sentence}.")
    return " ".join(sentences)


def _apa(sizes: EffectSizes, effect: Effect) -> str:
    fit, step, ratio = sizes.fit, effect.step, scale_of(sizes.fit).ratio
    value, lower, upper = (format_cell(number, "ratio") for number in sizes.shown(effect))
    category = f'"{effect.category}" vs "{fit.model.outcome.levels[0]}" for ' if effect.category else ""
    symbol = {"Odds ratio": "OR", "Rate ratio": "RR"}.get(ratio, "b")
    comparison = f"{step.to} vs {step.against}" if step.against else step.to
    return f"{category}{comparison}: {symbol} = {value}, 95% CI [{lower}, {upper}]"
