"""The part of a model's page that is about its random effects."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta

from engine.analyses.phrases import limit_headings, limits_note
from engine.design.terms import term_label
from engine.models.fitted import FittedModel
from engine.models.groupings import Grouping
from engine.models.random_effects import random_term_tests, variance_shares
from engine.models.random_notices import effect_labels
from engine.progress import Progress
from engine.results.blocks import Axis, Block, Cell, Format, Panel, Plot, Table, make_series, make_table
from engine.results.formats import format_cell, interval_phrase
from engine.spec import Spec
from engine.stats.inference import critical_value
from engine.stats.problem import GroupEstimate

MOST_DRAWN_GROUPS = 400
MOST_NAMED_GROUPS = 24
MOST_PANELS = 9


class RandomOutput(Spec, frozen=True):
    random_tests: Annotated[bool, Meta(description="likelihood-ratio tests of random terms")] = False
    icc: Annotated[bool, Meta(description="ICC, and marginal and conditional R²")] = False
    modes: Annotated[bool, Meta(description="each group's conditional mode")] = False


def random_tables(fit: FittedModel, wanted: RandomOutput, progress: Progress) -> list[Block]:
    if not fit.is_mixed:
        return []
    blocks: list[Block] = [variance_table(fit)]
    if wanted.random_tests:
        blocks.append(_test_table(fit, progress))
    if wanted.icc and fit.family.width == 1:
        blocks.append(_share_table(fit))
    if wanted.modes:
        blocks += [_mode_table(fit, *pair) for pair in zip(fit.model.groupings, fit.estimate.groups, strict=True)]
    return blocks


def random_plots(fit: FittedModel, wanted: RandomOutput) -> list[Plot]:
    pairs = zip(fit.model.groupings, fit.estimate.groups, strict=True)
    return [_caterpillar(fit, *pair) for pair in pairs] if wanted.modes else []


def variance_table(fit: FittedModel) -> Table:
    rows: list[list[Cell]] = []
    for grouping, group in zip(fit.model.groupings, fit.estimate.groups, strict=True):
        sds, sizes = np.sqrt(group.covariance.diagonal()), grouping.effects.block_sizes
        block = np.tile(np.repeat(np.arange(len(sizes)), sizes), fit.family.width)
        for i, label in enumerate(effect_labels(fit.model, grouping)):
            known = [group.covariance[i, j] / (sds[i] * sds[j] or math.nan) for j in range(i)]
            correlations = [r if block[i] == block[j] else None for j, r in enumerate(known)]
            while correlations and correlations[-1] is None:
                correlations.pop()
            rows.append([grouping.name if i == 0 else "", label, sds[i] ** 2, sds[i], *correlations])
    if fit.family.name == "gaussian":
        rows.append(["Residual", "", math.exp(2 * fit.estimate.extra[0]), math.exp(fit.estimate.extra[0])])
    headings: dict[str, Format] = {"Group": "text", "Effect": "text", "Variance": "number", "SD": "number"}
    n_correlations = max(map(len, rows)) - len(headings)
    headings |= {f"r{j + 1}" if n_correlations > 1 else "r": "statistic" for j in range(n_correlations)}
    notes = {0: "", 1: "r is the correlation with the group's first effect."}
    return make_table(
        "Random effects",
        headings,
        (row + [None] * (len(headings) - len(row)) for row in rows),
        note=notes.get(n_correlations, "r1, r2, … are the correlations with the group's first, second, … effect."),
        guide="The SD says how much the groups differ in each effect, on the fixed effects' scale: about 95% of "
        "them lie within two SDs of the fixed estimate. A correlation of ±1, or an SD of 0, marks a singular fit.",
    )


def _test_table(fit: FittedModel, progress: Progress) -> Table:
    return make_table(
        "Tests of random terms",
        {"Term": "text", "χ²": "statistic", "df": "integer", "p": "p"},
        ((f"{term_label(t.term)} by {t.group}", t.statistic, t.df, t.p) for t in random_term_tests(fit, progress)),
        note=f"{'Penalised l' if fit.penalised else 'L'}ikelihood-ratio tests; p allows for the boundary at 0.",
        guide="Each row compares the model with and without that random effect and its correlations. A small p is "
        "evidence that the groups differ in it. A large p is not a reason to drop an effect that the design calls for.",
    )


def _share_table(fit: FittedModel) -> Table:
    shares = variance_shares(fit)
    rows = [(f"ICC of {grouping.name}", icc) for grouping, icc in zip(fit.model.groupings, shares.iccs, strict=True)]
    if len(rows) > 1:
        rows.append(("ICC of all groups", sum(shares.iccs)))
    return make_table(
        "Variance explained",
        {"Measure": "text", "Value": "proportion"},
        [*rows, ("Marginal R²", shares.marginal_r2), ("Conditional R²", shares.conditional_r2)],
        note="On the scale of the link.",
        guide="The ICC is the share of the variation left by the predictors that lies between groups. Marginal R² is "
        "the share of all variation that the predictors explain; conditional R² counts the groups too.",
    )


def _mode_table(fit: FittedModel, grouping: Grouping, group: GroupEstimate) -> Table:
    margins = critical_value() * np.sqrt(np.maximum(group.mode_variances, 0))
    values = np.stack([group.modes, group.modes - margins, group.modes + margins], axis=-1).tolist()
    labels = effect_labels(fit.model, grouping)
    return make_table(
        f"Conditional modes of {grouping.name}",
        {"Level": "text", "Effect": "text", "Mode": "number", **limit_headings("number")},
        (
            (level, label, *numbers)
            for level, own in zip(grouping.levels, values, strict=True)
            for label, numbers in zip(labels, own, strict=True)
        ),
        note=limits_note(of="the mode, given the estimated parameters"),
        guide="Each mode is how far that group lies from the fixed effect. Groups with little data are pulled to 0.",
    )


def _caterpillar(fit: FittedModel, grouping: Grouping, group: GroupEstimate) -> Plot:
    order = np.argsort(group.modes[:, 0])
    ranks = np.unique(np.linspace(0, len(order) - 1, MOST_DRAWN_GROUPS).round().astype(int))
    drawn = order[ranks]
    names = [grouping.levels[index] for index in drawn]
    few = len(order) <= MOST_NAMED_GROUPS
    panels = []
    for j, label in enumerate(effect_labels(fit.model, grouping)[:MOST_PANELS]):
        modes, margins = (
            group.modes[drawn, j],
            critical_value() * np.sqrt(np.maximum(group.mode_variances[drawn, j], 0)),
        )
        tips = [
            f"{name}: {format_cell(mode)} ({interval_phrase(mode - margin, mode + margin, 'number')})"
            for name, mode, margin in zip(names, modes, margins, strict=True)
        ]
        intervals = {"lower": modes - margins, "upper": modes + margins, "horizontal": True}
        panels.append(Panel((make_series("dots", modes, ranks + (not few), texts=tips, **intervals),), label, (0.0,)))
    thinned = f" {len(drawn)} of {len(order):,} are drawn." if len(drawn) < len(order) else ""
    return Plot(
        f"Modes of {grouping.name}",
        Axis("Conditional mode"),
        Axis(grouping.name, tuple(names)) if few else Axis(f"{grouping.name}, by rank"),
        tuple(panels),
        caption=f"Each group's distance from the fixed effect, with 95% CI.{thinned}",
    )
