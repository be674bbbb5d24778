"""The random-structure adviser's page."""

from typing import Literal, Self

import numpy as np
import pandas as pd

from engine.analyses.model.analysis import ModelAnalysis, ModelBased
from engine.analyses.model.random_blocks import variance_table
from engine.analyses.model.vocabulary import coefficient_labels, model_name, modelled, random_effects_phrase, subtitle
from engine.analyses.phrases import methods_of, test_phrase, write_up_of
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula, term_label
from engine.errors import InputError
from engine.models.adviser import Criterion, Step, criterion_aic, principal_sds, simplify, starting_model
from engine.models.centring import columns_of
from engine.models.fitted import FittedModel, fitting
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.results.blocks import (
    Axis,
    Block,
    Cell,
    Notice,
    Panel,
    Plot,
    Remedy,
    Result,
    Table,
    Text,
    make_series,
    make_table,
)
from engine.results.formats import counted, listed, p_phrase
from engine.stats.inference import ALPHA
from engine.stats.refitting import wald_test

MOST_DRAWN = 8


class AdviserAnalysis(ModelBased, frozen=True, tag="adviser"):
    title = "Random-structure adviser"
    order = 300
    help_page = "adviser"

    start: Literal["maximal", "given"] = "maximal"
    criterion: Criterion = "lrt"
    alpha: float = 0.2  # a random effect stays if its p is below this
    centre: bool = True

    def still_needed(self) -> str:
        return super().still_needed() or ("" if self.model.formula.random else "Add a grouping factor.")

    def label(self) -> str:
        return f"Random effects for {self.model.formula.outcome}" if self.model.formula.outcome else self.title

    @fitting()
    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        if not 0 < self.alpha < 1:
            raise InputError("The level for keeping a random effect must lie between 0 and 1.")
        spec = starting_model(data, self.model, self.start == "maximal", self.centre)
        steps = simplify(data, spec, self.criterion, self.alpha, progress)
        fits = [step.fit for step in steps if step.taken]
        first, last = fits[0], fits[-1]
        advice = f"The data support {random_effects_phrase(last)}. " + (
            f"That is {counted(len(fits) - 1, 'step')} from where the search began."
            if len(fits) > 1
            else "That is where the search began."
        )
        terms, verdict = _terms_along(fits)
        blocks: list[Block] = [
            *(Text(finding, "finding") for finding in (advice, verdict) if first.converged),
            Notice(f"Advised: {last.model.spec.formula}", remedies=(_adopt(last, "Adopt this model"),)),
        ]
        if not first.converged:
            blocks.append(Notice("The first model did not converge, so do not rely on this path.", "warning"))
        if first.penalised:
            text = "The first model needed a penalty, so all are compared with it. An adopted model may do without."
            blocks.append(Notice(text))
        blocks += [*_components(first), self._path(steps), terms, *_coefficients_along(fits), variance_table(last)]
        if len(fits) > 1:
            others = tuple(_adopt(fit, f"Adopt step {index}") for index, fit in enumerate(fits[:-1]))
            blocks.append(Notice("You can also adopt an earlier model on the path.", remedies=others))
        title = f"Random effects for {modelled(first)}"
        write_up = write_up_of(f"By {self._rule()}, the model kept {random_effects_phrase(last)}.", verdict)
        return Result(title, subtitle(first), tuple(blocks), self._methods(steps), write_up * first.converged)

    def _rule(self) -> str:
        return "AIC" if self.criterion == "aic" else f"likelihood-ratio tests at α = {self.alpha:g}"

    def _path(self, steps: list[Step]) -> Table:
        rows: list[list[Cell]] = []
        number = -1
        for step in steps:
            number += step.taken
            change = f"{step.change.action} {step.change.what}" if step.change else "Start"
            test = (step.test.statistic, step.test.df, step.test.p) if step.test else (None,) * 3
            rows.append(
                [
                    f"{number}. {change}" if step.taken else f"Refused: {change}",
                    step.fit.n_params,
                    criterion_aic(step.fit),
                    *test,
                ]
            )
        return make_table(
            "Path",
            {"Step": "text", "Parameters": "integer", "AIC": "statistic", "χ²": "statistic", "df": "integer", "p": "p"},
            rows,
            note=f"Decided by {self._rule()}. Each test is against the last numbered model above it.",
            guide="Correlations go first, then slopes, an interaction before its parts. A change is taken if the fit "
            "hardly suffers. Intercepts always stay. At the end, dropped correlations are tried again.",
        )

    def _methods(self, steps: list[Step]) -> str:
        taken = [step for step in steps if step.taken]
        first, last = taken[0].fit, taken[-1].fit
        origin = (
            "the maximal random-effects structure that the design supports"
            if self.start == "maximal"
            else "the structure"
        )
        changes = [
            f"{'dropped' if s.change.action == 'Drop' else 'restored'} {s.change.what} ({test_phrase(s.test)})"
            for s in taken
            if s.change and s.test
        ]
        done = f"We {listed(changes, len(changes))}." if changes else "Nothing could be dropped."
        return methods_of(
            first.model.frame.left_out(),
            f"We fitted a {model_name(first)} of {modelled(first)}{' with centred predictors' * self.centre}, starting "
            f"from {origin}, {_random_part(first)}. It was simplified by {self._rule()}: correlations first, then "
            f"slopes, respecting marginality. {done} The final model was {last.model.spec.formula}.",
        )

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(ModelSpec(Formula.parse("correct ~ clause + (1 | subject) + (1 | item)")))


def _random_part(fit: FittedModel) -> str:
    return " + ".join(map(str, fit.model.spec.formula.random))


def _adopt(fit: FittedModel, label: str) -> Remedy:
    return ModelAnalysis(fit.model.spec).as_remedy(label)


def _components(fit: FittedModel) -> list[Block]:
    rows, series = [], []
    for colour, (grouping, group) in enumerate(zip(fit.model.groupings, fit.estimate.groups, strict=True)):
        sds = principal_sds(group)
        shares = sds**2 / (sds @ sds or np.nan)
        rows += [(grouping.name * (i == 0), i + 1, sds[i], shares[i], shares[: i + 1].sum()) for i in range(len(sds))]
        positions = np.arange(len(sds))
        series += [
            make_series("line", positions, sds, colour=colour),
            make_series("points", positions, sds, colour=colour, name=grouping.name),
        ]
    table = make_table(
        "Principal components",
        {"Group": "text", "Component": "integer", "SD": "number", "Share": "percent", "Cumulative": "percent"},
        rows,
        note="Of the first model's random effects.",
        guide="Each component is one independent way in which the groups differ. Components with an SD near 0 show "
        "that the model has more random effects than the data can tell apart.",
    )
    numbers = tuple(str(i + 1) for i in range(max(len(group.covariance) for group in fit.estimate.groups)))
    return [
        table,
        Plot("Principal components", Axis("Component", numbers), Axis("SD"), (Panel(tuple(series), y_guides=(0.0,)),)),
    ]


def _terms_along(fits: list[FittedModel]) -> tuple[Table, str]:
    rows, unsteady = [], []
    for term in fits[0].model.spec.formula.terms:
        p = np.array([wald_test(fit.estimate, columns_of(fit.model, term)).p for fit in fits])
        if np.isnan(p).all():  # the other terms determine it
            continue
        clear = p < ALPHA
        if clear.any() and not clear.all():
            unsteady.append(f"{term_label(term)} (from {p_phrase(np.nanmin(p))} to {p_phrase(np.nanmax(p))})")
        rows.append(
            (
                term_label(term),
                p[0],
                p[-1],
                p.min(),
                p.max(),
                "always" if clear.all() else "depends" if clear.any() else "never",
            )
        )
    table = make_table(
        "Conclusions along the path",
        {"Term": "text", "First p": "p", "Last p": "p", "Smallest": "p", "Largest": "p", "Below .05": "text"},
        rows,
        note="Wald tests, in the numbered models.",
        guide='A term marked "depends" is significant in some of the models only. Report that, whichever you adopt.',
    )
    if unsteady:
        return table, f"The conclusion depends on the random effects for {listed(unsteady)}."
    if not rows:
        return table, "The model has no fixed term to test."
    return table, "No conclusion depends on the choice: no fixed term crosses p = .05 along the path."


def _coefficients_along(fits: list[FittedModel]) -> list[Block]:
    first, steps = fits[0].coefficients, np.arange(len(fits))
    labels = coefficient_labels(first)
    values = np.stack([fit.coefficients[["estimate", "se", "p", "lower", "upper"]].to_numpy() for fit in fits], axis=1)
    table = make_table(
        "Fixed effects along the path",
        {"Term": "text", "Step": "integer", "Estimate": "number", "SE": "number", "p": "p"},
        (
            (label * int(step == 0), step, *own[step, :3])
            for label, own in zip(labels, values, strict=True)
            for step in steps
        ),
        guide="Estimates usually move little. Standard errors shrink when a slope that matters is dropped.",
    )
    drawn = [i for i, name in enumerate(first["term"]) if name != "(Intercept)" or len(first) == 1][-MOST_DRAWN:]
    series = tuple(
        make_series(
            "points",
            steps + 0.6 * ((j + 0.5) / len(drawn) - 0.5),
            values[i, :, 0],
            lower=values[i, :, 3],
            upper=values[i, :, 4],
            name=labels[i],
            colour=j,
        )
        for j, i in enumerate(drawn)
    )
    axis, caption = Axis("Step", tuple(map(str, steps))), "Estimates with Wald 95% CI."
    return [
        table,
        Plot("Fixed effects by step", axis, Axis("Estimate"), (Panel(series, y_guides=(0.0,)),), caption=caption),
    ]
