"""Goodness of fit of one variable to equal or given proportions."""

from typing import Self

import numpy as np
import pandas as pd

from engine.analyses.phrases import methods_of, write_up_of
from engine.analyses.tables.base import Basis, LevelValues, wants_exact
from engine.analyses.tables.blocks import (
    NOTABLE_RESIDUAL,
    discrepancy_rows,
    exact_row,
    shading,
    share,
    simulation_note,
    statistics_table,
)
from engine.analyses.tables.one_way import SMALLEST_PROPORTION, OneWay
from engine.analyses.tables.steps import Reasoning, worked_steps
from engine.analyses.tables.tabulation import forgotten_counts, quote
from engine.analyses.tables.verdicts import by_chi_square, by_exact_test, decide
from engine.arrays import Floats
from engine.data.simulated import simulated_trials
from engine.data.typed_table import MOST_LEVELS, ROW, check_shape
from engine.errors import InputError
from engine.progress import Progress
from engine.results.blocks import Block, Notice, Result, Table, Text, make_table
from engine.results.formats import format_cell, listed
from engine.stats.tables.chi_square import Discrepancy, goodness_of_fit
from engine.stats.tables.exact import multinomial_test

MULTINOMIAL = "the exact multinomial test"


class GoodnessOfFitAnalysis(OneWay, frozen=True, tag="goodness_of_fit"):
    title = "Goodness of fit"
    order = 110

    proportions: LevelValues = LevelValues()  # in any unit, such as 9, 3, 3, 1; by default all are equal
    test: Basis = "auto"
    steps: bool = False

    def label(self) -> str:
        return f"Fit of {self.column}" if self.column else self.title

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        progress.check()
        tabulation, found = self.tally(data)
        levels, counts, proportions = self._hypothesis(found)
        fit, n = goodness_of_fit(counts, proportions), float(counts.sum())
        exact = multinomial_test(counts, proportions, progress) if wants_exact(self.test, fit.is_sparse) else None
        approximate = by_chi_square("the chi-square test of goodness of fit", fit.pearson, n)
        verdict, notices = decide(self.test, fit, approximate, by_exact_test(MULTINOMIAL, exact) if exact else None)
        if not self.proportions.pairs and 0 < len(unseen := self.unseen(data, found)) <= MOST_LEVELS[ROW]:
            equal = self.but(proportions=LevelValues(tuple((level, 1.0) for level in (*levels, *unseen))))
            text = f"No row has {listed([quote(level) for level in unseen])}, so the test leaves that out."
            notices.append(Notice(text, remedies=(equal.as_remedy("Include with a count of 0"),)))

        null = "equal proportions" if np.ptp(proportions) == 0 else "the given proportions"
        findings = [verdict.conclusion(f"{self.column} departs from {null}", f"it has {null}")]
        far = int((np.abs(fit.adjusted_residuals) + 1e-9 * (counts > fit.expected)).argmax())
        findings.append(
            "Every count is exactly as expected."
            if np.allclose(counts, fit.expected, rtol=1e-12)
            else f'The category furthest from the hypothesis is "{levels[far]}", with {share(counts[far], n)} against '
            f"{format_cell(proportions[far], 'percent')} expected."
        )
        rows = discrepancy_rows(fit.pearson, fit.likelihood_ratio)
        rows += [exact_row("Exact multinomial test", exact)] if exact else []
        blocks: list[Block] = [Text(finding, "finding") for finding in findings]
        blocks += [*forgotten_counts(tabulation.table, self.counts), *notices, self._table(levels, fit)]
        blocks.append(self.plot(levels, counts, proportions, n))
        if self.steps:
            reasoning = Reasoning(
                f"in the population, {self.column} has {null}",
                "at least one proportion is different",
                f'Each expected count is N × the category\'s proportion. For "{levels[0]}", that is '
                f"{format_cell(n, 'integer')} × {proportions[0]:.4g}",
                f"categories − 1 = {len(levels)} − 1",
                levels,
            )
            blocks += worked_steps(fit, reasoning, verdict)
        percents = listed([format_cell(p, "percent") for p in proportions])
        guide = f"The null hypothesis is that the population has {null}."
        return Result(
            f"Goodness of fit of {self.column}",
            f"{tabulation.size} Tested with {verdict.name}.",
            (*blocks, statistics_table("Tests", rows, simulation_note(exact), guide=guide)),
            methods_of(
                tabulation.left_out,
                f"We compared the counts of {self.column} with {null} ({percents}) by {verdict.name}, at the 5% level.",
            ),
            write_up_of(verdict.report(f"The departure of {self.column} from {null}"), findings[1]),
        )

    def _hypothesis(self, found: dict[str, float]) -> tuple[tuple[str, ...], Floats, Floats]:
        levels = list(dict.fromkeys([*found, *(level for level, _ in self.proportions.pairs)]))
        check_shape((1, len(levels), 1))
        counts = np.array([found.get(level, 0.0) for level in levels])
        given = self.proportions.at(levels, self.column, "proportion") if self.proportions.pairs else counts * 0 + 1
        if (given < 0).any():
            raise InputError("A proportion cannot be negative.")
        kept = given > SMALLEST_PROPORTION * given.sum()
        if len(impossible := np.flatnonzero(~kept & (counts > 0))):
            raise InputError(f'"{levels[impossible[0]]}" was observed, so its proportion must be greater than 0.')
        if kept.sum() < 2:
            raise InputError(f'"{self.column}" has only one category, and a test of proportions needs two.')
        return tuple(levels[index] for index in np.flatnonzero(kept)), counts[kept], given[kept] / given[kept].sum()

    def _table(self, levels: tuple[str, ...], fit: Discrepancy) -> Table:
        n, residuals = fit.observed.sum(), fit.adjusted_residuals
        return make_table(
            "Counts",
            {
                "Category": "text",
                "Observed": "integer",
                "Percent": "percent",
                "Expected": "statistic",
                "Residual": "statistic",
                "Adjusted residual": "statistic",
            },
            zip(levels, fit.observed, fit.observed / n, fit.expected, fit.pearson_residuals, residuals, strict=True),
            guide="A residual is (observed − expected) / √expected. The adjusted residual is in standard errors, "
            f"and is shaded beyond ±{NOTABLE_RESIDUAL}: blue for more than expected, orange for fewer.",
            shading=tuple((0.0,) * 5 + (shade,) for shade in shading(residuals).tolist()),
        )

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(column="rating", steps=True)
