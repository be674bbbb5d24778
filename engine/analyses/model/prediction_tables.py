"""Tables of what a model expects at chosen values of its predictors."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from engine.analyses.model.vocabulary import group_names, link_name, link_outcomes, modelled, scale_of, value_name
from engine.analyses.phrases import limit_headings, limits_note
from engine.errors import InputError
from engine.models.fitted import FittedModel
from engine.models.grids import Grid, GridMaker, Values, Weighting, crossed
from engine.models.marginal import is_continuous, predictor_columns
from engine.models.predictions import Prediction, Response, on_link
from engine.results.blocks import Format, Table, make_table
from engine.results.formats import listed
from engine.stats.residuals import has_categories

MOST_MEANS = 500


def require_predictors(columns: Iterable[str], available: Sequence[str]) -> None:
    if strangers := [f'"{column}"' for column in columns if column not in available]:
        raise InputError(f"The model has no predictor {listed(strangers)}, so nothing is shown for that choice.")


def combinations(values: Values) -> dict[str, list[Any]]:
    if (n := math.prod(map(len, values.values()))) > MOST_MEANS:
        raise InputError(f"{listed(list(values))} give {n:,} combinations, and at most {MOST_MEANS} can be shown.")
    return crossed(values)


def held_constant(fit: FittedModel, shown: Iterable[str], weighting: Weighting) -> str:
    """Sentences on the predictors that a table does not show."""
    offsets = [variable.column for variable in fit.model.spec.formula.offsets]
    others = [column for column in dict.fromkeys([*predictor_columns(fit), *offsets]) if column not in shown]
    numbers = [column for column in others if column in offsets or is_continuous(fit, column)]
    factors = [column for column in others if column not in numbers]
    how = "with equal weights" if weighting == "equal" else "in their observed shares"
    means = [f"{column} = {GridMaker(fit).mean(column):.4g}" for column in numbers]
    return f" Averaged over the levels of {listed(factors)}, {how}." * bool(factors) + (
        f" At the mean: {listed(means)}." * bool(means)
    )


def labelled_table(
    title: str, labels: Sequence[str], figures: dict[str, Format], rows: list[list[Any]], **extras: str
) -> Table:
    """Each row starts with a cell for each label; a label that is "" has no column."""
    kept = [index for index, label in enumerate(labels) if label]
    names: list[str] = []
    for label in filter(None, labels):  # a data column may share its name with one of ours
        names.append(label + " " * (label in figures or label in names))
    headings: dict[str, Format] = dict.fromkeys(names, "text")
    cells = ([*(row[index] for index in kept), *row[len(labels) :]] for row in rows)
    return make_table(title, headings | figures, cells, **extras)


def figures_at(found: Prediction, index: Any) -> list[float]:
    return [found.estimate[index], found.se[index], found.lower[index], found.upper[index]]


def prediction_tables(fit: FittedModel, title: str, cells: dict[str, list[Any]], grid: Grid, note: str) -> list[Table]:
    """On the outcome's scale, for a mixed model both ways, and then on the link's."""
    scale, family, n = scale_of(fit), fit.family, len(grid.x)
    names = [[value_name(values[i]) for values in cells.values()] for i in range(n)]
    note = limits_note() + note
    if np.isnan(grid.x).any():
        note += " A dash marks what the data cannot estimate, such as an empty cell."
    groups = group_names(fit)
    views = {"": False}
    if fit.is_mixed and family.link_name != "identity":
        views = {f", for a typical {groups}": False, f", averaged over {groups}": True}
    guide = (
        "A typical group is one whose random effects are 0. Averaged over groups is what to expect of all of them "
        "together, and is the figure to set beside observed values."
        if len(views) > 1
        else "What the model expects at these values, with the other predictors held alike in every row."
    )
    tables = []
    outcomes = fit.model.outcome.levels if has_categories(family) else ("",)
    for view, averaged in views.items():
        found = Response(fit, grid, averaged).prediction()
        tables.append(
            labelled_table(
                f"{title}: {scale.response.lower()}{view}" if family.link_name != "identity" else title,
                [*cells, fit.model.outcome.name * has_categories(family)],
                {scale.response: "number", "SE": "number", **limit_headings("number")},
                [[*names[i], level, *figures_at(found, (k, i))] for i in range(n) for k, level in enumerate(outcomes)],
                note=f"{scale.response} of {modelled(fit)}. {note}",
                guide=guide,
            )
        )
    if family.link_name != "identity":
        links = {outcome: on_link(fit, grid, which) for which, outcome in enumerate(link_outcomes(fit))}
        tables.append(
            labelled_table(
                f"{title}: {link_name(fit).lower()}",
                [*cells, fit.model.outcome.name * (family.name == "multinomial")],
                {link_name(fit): "number", "SE": "number", **limit_headings("number")},
                [[*names[i], outcome, *figures_at(found, i)] for i in range(n) for outcome, found in links.items()],
                note=limits_note() + f" For a typical {groups}." * fit.is_mixed,
                guide="The same predictions on the scale of the coefficients, where effects add up."
                + " A higher latent score means higher categories." * (family.name == "ordinal"),
            )
        )
    return tables
