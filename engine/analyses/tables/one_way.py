"""One variable: goodness of fit to given proportions, and the binomial test."""

from typing import Literal, Self

import numpy as np
import pandas as pd

from engine.analyses.phrases import capitalised
from engine.analyses.tables.base import Basis, CountsBased, LevelValues, chosen_level, wants_exact
from engine.analyses.tables.plots import bar_plot, bars
from engine.analyses.tables.steps import Reasoning, worked_steps
from engine.analyses.tables.tabulation import Tabulation, forgotten_counts, quote, tabulate
from engine.analyses.tables.wording import (
    NOTABLE_RESIDUAL,
    by_chi_square,
    by_exact_test,
    chi_square_row,
    decide,
    estimates_table,
    exact_row,
    shading,
    share,
    simulation_note,
    statistics_table,
)
from engine.arrays import Floats
from engine.data.columns import as_factor, kind_of, levels_of
from engine.data.simulated import simulated_trials
from engine.data.typed_table import MOST_LEVELS, ROW, check_shape
from engine.errors import InputError
from engine.progress import Progress
from engine.results.blocks import Axis, Block, Notice, Plot, Result, Table, Text, make_series, make_table
from engine.results.formats import format_cell, interval_phrase, listed
from engine.spec import Column
from engine.stats.intervals import clopper_pearson, wilson
from engine.stats.tables.chi_square import Discrepancy, goodness_of_fit
from engine.stats.tables.exact import ExactTest, binomial_p, multinomial_test

Alternative = Literal["two-sided", "less", "greater"]
SMALLEST_PROPORTION = 1e-15
MULTINOMIAL = "the exact multinomial test"


class OneWay(CountsBased, frozen=True):
    column: Column = ""

    def still_needed(self) -> str:
        return "" if self.column else "Choose a variable."

    def _count(self, data: pd.DataFrame) -> tuple[Tabulation, dict[str, float]]:
        """A category that is listed with a count of 0 is kept."""
        tabulation = tabulate(data, "", self.column, "", self.counts)
        found = dict(zip(tabulation.table.levels[ROW], tabulation.table.counts.ravel().tolist(), strict=True))
        if tabulation.empty[ROW]:
            found = {level: found.get(level, 0.0) for level in levels_of(data[self.column])}
        return tabulation, found

    def _unseen(self, data: pd.DataFrame, counts: dict[str, float]) -> list[str]:
        """The categories that the column declares, but that no row has."""
        values = data[self.column]
        declared = () if kind_of(values) == "numeric" else as_factor(values).categories
        return [level for level in declared if level not in counts]

    def _plot(self, levels: tuple[str, ...], counts: Floats, proportions: Floats, n: float) -> Plot:
        observed = bars(counts, np.full(len(counts), n), name="Observed", colour=1)
        expected = make_series("crosses", range(len(counts)), 100 * proportions, name="Hypothesis")
        return bar_plot(Axis(self.column, levels), "Percent", [observed, expected])


class GoodnessOfFitAnalysis(OneWay, frozen=True, tag="goodness_of_fit"):
    title = "Goodness of fit"
    order = 110

    proportions: LevelValues = LevelValues()  # in any unit, such as 9, 3, 3, 1; by default all are equal
    test: Basis = "auto"
    steps: bool = False

    def label(self) -> str:
        return f"Fit of {self.column}" if self.column else "New goodness of fit"

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        progress.check()
        tabulation, found = self._count(data)
        levels, counts, proportions = self._hypothesis(found)
        fit, n = goodness_of_fit(counts, proportions), float(counts.sum())
        exact = multinomial_test(counts, proportions, progress) if wants_exact(self.test, fit.is_sparse) else None
        approximate = by_chi_square("the chi-square test of goodness of fit", fit.pearson, n)
        verdict, notices = decide(self.test, fit, approximate, by_exact_test(MULTINOMIAL, exact) if exact else None)
        if not self.proportions.pairs and 0 < len(unseen := self._unseen(data, found)) <= MOST_LEVELS[ROW]:
            equal = self.but(proportions=LevelValues(tuple((level, 1.0) for level in (*levels, *unseen))))
            text = f"No row has {listed([quote(level) for level in unseen])}, so the test leaves that out."
            notices.append(Notice(text, remedies=(equal.as_remedy("Include with a count of 0"),)))

        null = "equal proportions" if np.ptp(proportions) == 0 else "the given proportions"
        findings = [verdict.conclusion(f"{self.column} departs from {null}", "they are right")]
        far = int((np.abs(fit.adjusted_residuals) + 1e-9 * (counts > fit.expected)).argmax())
        findings.append(
            f'The category furthest from the hypothesis is "{levels[far]}", with {share(counts[far], n)} against '
            f"{format_cell(proportions[far], 'percent')} expected."
        )
        rows = [chi_square_row("Pearson X²", fit.pearson), chi_square_row("Likelihood ratio G²", fit.likelihood_ratio)]
        rows += [exact_row("Exact multinomial test", exact)] if exact else []
        blocks: list[Block] = [Text(finding, "finding") for finding in findings]
        blocks += [*forgotten_counts(tabulation.table, self.counts), *notices, self._table(levels, fit)]
        blocks.append(self._plot(levels, counts, proportions, n))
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
        guide = f"The null hypothesis is that the population has {null}."
        return Result(
            f"Goodness of fit of {self.column}",
            f"{tabulation.size} Tested with {verdict.name}.",
            (*blocks, statistics_table("Tests", rows, simulation_note(exact), guide=guide)),
            f"The counts of {self.column} were compared with {null} "
            f"({listed([format_cell(p, 'percent') for p in proportions])}) by {verdict.name}, at the 5% level. "
            f"{tabulation.left_out}".strip(),
            f"{verdict.report(f'The departure of {self.column} from {null} was {{}}')} {findings[1]}",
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


class BinomialAnalysis(OneWay, frozen=True, tag="binomial_test"):
    title = "Binomial test"
    order = 120

    event: str = ""  # set against all other categories; by default the last
    proportion: float = 0.5
    alternative: Alternative = "two-sided"

    def label(self) -> str:
        return f"Share of {self.column}" if self.column else "New binomial test"

    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        progress.check()
        if not SMALLEST_PROPORTION < self.proportion < 1:
            raise InputError("The proportion to test must lie between 0 and 1.")
        tabulation, found = self._count(data)
        levels = [*self._unseen(data, found), *found]
        event = levels[chosen_level(self.event, levels, -1, "event", self.column)]
        k, n = found.get(event, 0.0), sum(found.values())
        if n > 2**53:
            raise InputError("The binomial test takes up to 9 × 10¹⁵ observations.")
        sides = {"two-sided": "differs from", "less": "is less than", "greater": "is greater than"}
        p = {side: binomial_p(k, n, self.proportion, side) for side in sides}
        name = f"the {'one-sided ' * (self.alternative != 'two-sided')}exact binomial test"
        verdict = by_exact_test(name, ExactTest(p[self.alternative]))
        what, null = f'the share with {self.column} = "{event}"', f"{100 * self.proportion:.4g}%"
        exact = clopper_pearson(k, n)
        size = f"The share was {share(k, n)}, with an exact {interval_phrase(*exact, 'percent')}."
        blocks: list[Block] = [
            Text(verdict.conclusion(f"{what} {sides[self.alternative]} {null}", f"it is {null}"), "finding"),
            Text(size, "finding"),
            *forgotten_counts(tabulation.table, self.counts),
            estimates_table(
                "Proportion",
                [
                    ("proportion", ("Exact (Clopper-Pearson)", k / n, *exact)),
                    ("proportion", ("Wilson", k / n, *map(float, wilson(k, n)))),
                ],
                note=f'"{event}" is set against all other values.' if len(found) > 2 else "",
                guide="The exact interval covers the true proportion at least 95% of the time. Wilson's is a little "
                "narrower, and covers it about 95% of the time.",
            ),
            make_table(
                "Tests",
                {"Alternative": "text", "Events": "integer", "N": "integer", "p": "p"},
                ((f"The share {words} {null}", k, n, p[side]) for side, words in sides.items()),
                guide="Use a one-sided test only if you chose its direction before seeing the data.",
            ),
            self._plot((event,), np.array([k]), np.array([self.proportion]), n),
        ]
        return Result(
            f"Binomial test of {self.column}",
            f"{tabulation.size} Tested with {name}.",
            tuple(blocks),
            f"{capitalised(what)} was compared with {null} by {name}, at the 5% level, and is given with a "
            f"Clopper-Pearson 95% confidence interval. {tabulation.left_out}".strip(),
            f"{verdict.report(f'The difference of {what} from {null} was {{}}')} {size}",
        )

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(column="correct")
