"""From the outcome column to a family."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.design.codings import Coding, reference_level
from engine.design.frame import Factor, Frame
from engine.design.terms import quoted
from engine.errors import InputError
from engine.models.family_choice import LARGEST_COUNT, are_proportions, usual_family
from engine.models.spec import LINKS_OF, ModelSpec
from engine.results.formats import listed
from engine.stats.families import Binomial, Family, Gaussian, Multinomial, NegativeBinomial, Ordinal, Poisson
from engine.stats.links import LINKS

MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Outcome:
    name: str
    family: Family
    levels: tuple[str, ...] = ()  # baseline first; for a binary model, the baseline and the event

    @property
    def event(self) -> str:
        """What a binomial model is of, such as: correct = "yes"."""
        return f'{self.name} = "{self.levels[1]}"' if self.levels else self.name


def make_outcome(frame: Frame, spec: ModelSpec) -> Outcome:
    name = spec.formula.outcome
    family = spec.family or usual_family(frame, spec)
    link = spec.link or LINKS_OF[family][0]
    if link not in LINKS_OF[family]:
        raise InputError(f"The {family} family has no {link} link. It has {listed(LINKS_OF[family])}.")
    if spec.weights and family != "gaussian":
        raise InputError(
            f'Weights belong to linear models. If "{spec.weights}" says how many observations a row stands for, give '
            'it as the counts; if it is a number of trials, give it under "Out of".'
        )
    if spec.event and (family != "binomial" or spec.formula.is_aggregated):
        raise InputError(f'An event ("{spec.event}") can be chosen only for a binomial model of single trials.')
    if spec.baseline and family != "multinomial":
        raise InputError(f'A baseline ("{spec.baseline}") can be chosen only for a multinomial model.')
    if spec.formula.offsets and family == "multinomial":
        raise InputError("A multinomial model cannot have an offset.")
    if spec.formula.is_aggregated:
        if family != "binomial":
            raise InputError("Successes out of trials need the binomial family.")
        return Outcome(name, Binomial(frame.numbers(name), frame.counts, trials_of(frame, spec), LINKS[link]))
    if family == "gaussian":
        y = frame.numbers(name)
        if y.min() == y.max() or np.abs(y).max() > 1e50:
            raise InputError(f'The outcome "{name}" must vary and stay below 10⁵⁰, but it reaches {y.max():g}.')
        return Outcome(
            name, Gaussian(y, frame.counts, frame.numbers(spec.weights) if spec.weights else np.ones(len(y)))
        )
    if family in ("poisson", "negative_binomial"):
        return Outcome(name, (Poisson if family == "poisson" else NegativeBinomial)(_counts(frame, name), frame.counts))

    factor = frame.factor(name)
    levels = factor.levels
    if len(levels) == 1:
        raise _one_value(name, levels[0])
    if family == "binomial":
        return _binary(frame, spec, factor, link)
    if len(levels) > MOST_CATEGORIES:
        raise InputError(f'The outcome "{name}" has {len(levels):,} categories, and it may have {MOST_CATEGORIES}.')
    if family == "ordinal":
        if not spec.formula.intercept:
            raise InputError("An ordinal model cannot do without the intercept, which its thresholds take up.")
        return Outcome(name, Ordinal(factor.codes, frame.counts, len(levels), LINKS[link]), levels)
    baseline = reference_level(Coding(name, reference=spec.baseline), levels)
    order = (baseline, *(level for level in levels if level != baseline))
    codes = np.array([order.index(level) for level in levels])[factor.codes]
    return Outcome(name, Multinomial(codes, frame.counts, len(levels)), order)


def with_successes(frame: Frame, spec: ModelSpec) -> Frame:
    """An outcome that is a proportion of its trials becomes their number of successes."""
    name, trials = spec.formula.outcome, frame.numbers(spec.formula.trials)
    values = frame.numbers(name)
    successes = values * trials if are_proportions(values) else values
    slack = 0.00501 * trials if are_proportions(values) else 1e-7  # proportions may be rounded to two decimals
    if len(wrong := np.flatnonzero((successes < 0) | (np.abs(successes - np.round(successes)) > slack))):
        raise InputError(
            f'"{name}" must hold counts of successes, or proportions of "{spec.formula.trials}", but row '
            f"{frame.row_numbers[wrong[0]]} has {values[wrong[0]]:g} out of {trials[wrong[0]]:g}."
        )
    return replace(frame, columns={**frame.columns, name: np.round(successes)})


def trials_of(frame: Frame, spec: ModelSpec) -> Floats:
    formula = spec.formula
    successes = frame.numbers(formula.outcome)
    trials = frame.numbers(formula.trials) if formula.trials else successes + frame.numbers(formula.failures)
    if len(wrong := np.flatnonzero(successes > trials)):
        raise InputError(
            f'In row {frame.row_numbers[wrong[0]]}, "{formula.outcome}" is greater than "{formula.trials}".'
        )
    if not successes.any() or (successes == trials).all():
        raise InputError(
            f"Every trial is a {'success' if successes.any() else 'failure'}, so there is nothing to model."
        )
    return trials


def _binary(frame: Frame, spec: ModelSpec, factor: Factor, link: str) -> Outcome:
    name, levels = spec.formula.outcome, factor.levels
    values = frame.columns[name]
    if not spec.event and not isinstance(values, Factor) and are_proportions(values):
        raise InputError(
            f'"{name}" holds proportions, so a binomial model needs the number of trials behind each. Choose it under '
            f'"Out of", or write cbind({quoted(name)}, trials - {quoted(name)}).'
        )
    if len(levels) > 2 and not spec.event:
        raise InputError(
            f'The outcome "{name}" has {len(levels):,} values ({listed(levels, 5)}), and a binomial model needs two. '
            "Choose the event to set against the rest, give the number of trials, or use another family."
        )
    event = spec.event or levels[-1]
    if event not in levels:
        raise InputError(f'The event "{event}" is not a value of "{name}", which has {listed(levels)}.')
    baseline = listed([level for level in levels if level != event], 4).replace(" and ", " or ", len(levels) > 2)
    y = (factor.codes == levels.index(event)).astype(float)
    return Outcome(name, Binomial(y, frame.counts, np.ones(len(y)), LINKS[link]), (baseline, event))


def _counts(frame: Frame, name: str) -> Floats:
    y = frame.numbers(name)
    if len(wrong := np.flatnonzero((y < 0) | (y != np.round(y)) | (y > LARGEST_COUNT))):
        row = frame.row_numbers[wrong[0]]
        raise InputError(f'A count model needs whole numbers from 0 up, but "{name}" is {y[wrong[0]]:g} in row {row}.')
    if not y.any():
        raise _one_value(name, "0")
    return y


def _one_value(name: str, value: str) -> InputError:
    return InputError(
        f'The outcome "{name}" has only one value ("{value}") in the rows analysed, and a model needs two.'
    )
