"""Marginal means, their comparisons, simple effects and average marginal effects."""

import itertools
from collections.abc import Sequence

import numpy as np

from engine.analyses.model.prediction_tables import (
    combinations,
    figures_at,
    held_constant,
    labelled_table,
    prediction_tables,
    require_predictors,
)
from engine.analyses.model.vocabulary import link_name, link_outcomes, modelled, scale_of, value_name
from engine.analyses.phrases import limit_headings, limits_note
from engine.arrays import Floats
from engine.errors import InputError
from engine.models.fitted import FittedModel
from engine.models.grids import GridMaker, Weighting
from engine.models.marginal import (
    average_marginal_effects,
    is_continuous,
    joint_test,
    predictor_columns,
    slope_step,
    typical_values,
)
from engine.models.predictions import combine, link_weights
from engine.progress import Progress
from engine.results.blocks import Block, Format, Table
from engine.stats.inference import FTest, exponentiated, two_sided_p
from engine.stats.multiplicity import Adjustment, adjusted_p
from engine.stats.residuals import has_categories

MOST_PAIRS = 2000


class Means:
    """Of every combination of `columns`, at each level of `within`."""

    def __init__(self, fit: FittedModel, columns: Sequence[str], within: str, weighting: Weighting) -> None:
        self.fit, self.columns, self.weighting = fit, list(dict.fromkeys(columns)), weighting
        self.within = "" if within in columns else within
        shown = [*filter(None, [self.within]), *self.columns]
        require_predictors(shown, predictor_columns(fit))
        values = {column: typical_values(fit, column) for column in shown}
        self.cells = combinations(values)
        self.maker = GridMaker(fit, weighting)
        self.grid = self.maker.at(self.cells)
        self.strata = [value_name(value) for value in values.get(self.within, [""])]
        self.size = len(self.grid.x) // len(self.strata)
        self.names = [", ".join(value_name(self.cells[c][i]) for c in self.columns) for i in range(self.size)]

    def _weights(self, x: Floats) -> Floats:
        """Strata x linear predictors x rows x parameters."""
        each = np.array([link_weights(self.fit, x, which) for which in range(self.fit.family.width)])
        return each.reshape(len(each), len(self.strata), -1, each.shape[-1]).swapaxes(0, 1)

    def tables(self) -> list[Table]:
        note = held_constant(self.fit, self.cells, self.weighting)
        return prediction_tables(self.fit, "Marginal means", self.cells, self.grid, note)

    def _contrasts(self, title: str, names: list[str], weights: Floats, adjustment: Adjustment, guide: str) -> Table:
        """`weights` is strata x linear predictors x contrasts x parameters."""
        fit, ratio, rows = self.fit, scale_of(self.fit).ratio, []
        for stratum, own in zip(self.strata, weights, strict=True):
            found = combine(fit, own.reshape(-1, own.shape[-1]))
            statistic = found.estimate / np.where(found.se > 0, found.se, np.nan)
            p = adjusted_p(two_sided_p(statistic, fit.test_df), adjustment)
            sizes = (
                exponentiated(np.array([found.estimate, found.lower, found.upper]))
                if ratio
                else [found.lower, found.upper]
            )
            figures = zip(found.estimate, found.se, statistic, p, *sizes, strict=True)
            labels = itertools.product(link_outcomes(fit), names)
            rows += [[stratum, *label, *numbers] for label, numbers in zip(labels, figures, strict=True)]
        headings: dict[str, Format] = {"Estimate": "number", "SE": "number"}
        headings |= {"t" if fit.is_linear else "z": "statistic", "p": "p"}
        headings |= {ratio: "ratio", **limit_headings("ratio")} if ratio else limit_headings("number")
        note = f"Estimates are differences in the {link_name(fit).lower()}. "
        note += limits_note(of=f"the {(ratio or 'estimate').lower()}")
        if (tests := len(rows) // len(self.strata)) > 1 and adjustment != "none":
            each = f" at each level of {self.within}" * bool(self.within)
            note += f" p has {adjustment.capitalize()}'s adjustment for {tests:,} tests{each}; the intervals have none."
        elif tests > 1:
            note += " p is not adjusted for the number of tests."
        outcome = fit.model.outcome.name * (fit.family.name == "multinomial")
        return labelled_table(title, [self.within, outcome, "Contrast"], headings, rows, note=note, guide=guide)

    def pairwise(self, adjustment: Adjustment) -> list[Block]:
        first, second = np.triu_indices(self.size, 1)
        if (n := len(first) * len(self.strata) * self.fit.family.width) > MOST_PAIRS:
            raise InputError(f"There are {n:,} pairs of means, and at most {MOST_PAIRS:,} can be compared.")
        if not n:
            return []
        weights = self._weights(self.grid.x)
        names = [f"{self.names[a]} − {self.names[b]}" for a, b in zip(first, second, strict=True)]
        guide = "Each row sets the first mean named against the second. The more pairs are tested, the likelier one "
        guide += "differs by chance, and the adjustment of p allows for that."
        differences = weights[:, :, first] - weights[:, :, second]
        return [self._contrasts("Pairwise contrasts", names, differences, adjustment, guide)]

    def simple_effects(self) -> list[Block]:
        """Whether the means differ at each level of `within`; for a single number, its slope there too."""
        if not self.within:
            return []
        fit, weights, what = self.fit, self._weights(self.grid.x), " × ".join(self.columns)
        rows = []
        for stratum, own in zip(self.strata, weights, strict=True):
            known = own[:, ~np.isnan(own[0]).any(axis=1)]
            test = joint_test(fit, (known[:, 1:] - known[:, :1]).reshape(-1, own.shape[-1]))
            if fit.is_linear:
                f = FTest(test.statistic / max(test.df, 1), test.df, fit.test_df)
                rows.append([stratum, f.statistic, f.df, f.df_residual, f.p])
            else:
                rows.append([stratum, test.statistic, test.df, test.p])
        headings: dict[str, Format] = {"χ²": "statistic", "df": "integer", "p": "p"}
        if fit.is_linear:
            headings = {"F": "statistic", "df": "integer", "Residual df": "integer", "p": "p"}
        guide = (
            f"Each row tests the effect of {what} at one level of {self.within}. A small p in one row and a large one "
            "in another does not show that the effect differs; the test of the interaction does."
        )
        note = f"Wald tests of {what}, not adjusted for their number."
        blocks: list[Block] = [labelled_table("Simple effects", [self.within], headings, rows, note=note, guide=guide)]
        if len(self.columns) == 1 and is_continuous(fit, what):
            at = np.full(len(self.strata), self.maker.mean(what))
            step, levels = slope_step(fit, what, at), self.cells[self.within][:: self.size]
            up, down = (self._weights(self.maker.at({self.within: levels, what: at + s}).x) for s in (step, -step))
            guide = f"The change for each unit of {what}, at its mean."
            blocks.append(
                self._contrasts("Simple slopes", [f"Per unit of {what}"], (up - down) / (2 * step[0]), "none", guide)
            )
        return blocks


def marginal_effect_blocks(fit: FittedModel, progress: Progress) -> list[Block]:
    outcomes, rows = fit.model.outcome.levels if has_categories(fit.family) else ("",), []
    for effect in average_marginal_effects(fit, progress):
        for k, level in enumerate(outcomes):
            change, se, lower, upper = figures_at(effect.change, k)
            p = two_sided_p(np.array(change / (se or np.nan)), fit.test_df).item()
            rows.append([f"{effect.column}: {effect.comparison or 'per unit'}", level, change, se, p, lower, upper])
    if not rows:
        return []
    what = scale_of(fit).response.lower()
    table = labelled_table(
        "Average marginal effects",
        ["Predictor", fit.model.outcome.name * has_categories(fit.family)],
        {"Effect": "number", "SE": "number", "p": "p", **limit_headings("number")},
        rows,
        note=f"Changes in the {what} of {modelled(fit)}, averaged over the observations"
        f"{' and over groups' * fit.is_mixed}. {limits_note()}",
        guide=f"How much the {what} changes on average if every observation is moved from one level to the other, or "
        "along a number, while its other predictors stay as they were."
        + " An effect of 0.05 is 5 percentage points."
        * (what == "probability"),
    )
    return [table]
