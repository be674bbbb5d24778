"""Log-linear models: which associations a table of several variables needs."""

import itertools
import math
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from engine.analyses.base import Analysis
from engine.analyses.model.tables import coefficient_table, term_table
from engine.analyses.phrases import EVERY, evidence, methods_of, sentences, significance, test_phrase, write_up_of
from engine.analyses.tables.blocks import discrepancy_rows, statistics_table
from engine.arrays import Floats
from engine.data.simulated import simulated_trials
from engine.design.frame import Frame, make_frame
from engine.design.terms import Formula, Term, Variable, contains, factorial, in_order, term_label
from engine.errors import InputError
from engine.models.culprits import separation_facts
from engine.models.fitted import FittedModel, fit_model, fitting
from engine.models.outcome_notices import forgotten_counts_notice
from engine.models.profile import with_intervals
from engine.models.setup import identifier_error
from engine.models.spec import ModelSpec
from engine.models.term_tests import type2_tests
from engine.progress import Progress
from engine.results.blocks import Axis, Block, Heading, Notice, Panel, Plot, Result, Table, Text, make_series
from engine.results.formats import counted, listed, p_phrase
from engine.spec import Column
from engine.stats.inference import ALPHA, ChiSquareTest

MOST_VARIABLES = 8
MOST_CELLS = 20_000
MOST_FINDINGS = 6
SMALL_EXPECTED = 5


class LogLinear(Analysis, frozen=True, tag="loglinear"):
    title = "Log-linear model"
    order = 220
    help_page = "models"

    variables: tuple[Column, ...] = ()
    counts: Column = ""
    depth: int = 2  # every association of up to this many variables; 0 means those `chosen`
    chosen: tuple[tuple[Column, ...], ...] = ()
    coefficients: bool = False
    cells: bool = False

    def still_needed(self) -> str:
        return "Choose two or more variables." if len(self.variables) < 2 else ""

    def is_quick(self, rows: int) -> bool:
        return len(self.variables) <= 4

    def label(self) -> str:
        return " × ".join(self.variables) or self.title

    def terms(self) -> tuple[Term, ...]:
        variables = [Variable(name) for name in self.variables[:MOST_VARIABLES]]
        if self.depth:
            return tuple(term for k in range(self.depth) for term in itertools.combinations(variables, k + 1))
        chosen = (factorial(map(Variable, names)) for names in self.chosen if set(names) <= set(self.variables))
        return in_order([*((variable,) for variable in variables), *itertools.chain(*chosen)])

    def with_terms(self, terms: tuple[Term, ...]) -> Self:
        return self.but(depth=0, chosen=tuple(tuple(v.column for v in term) for term in terms if len(term) > 1))

    @fitting()
    def run(self, data: pd.DataFrame, progress: Progress) -> Result:
        frame, table = self.tabulated(data)
        spec = ModelSpec(Formula(table.columns[-1], self.terms()), "poisson")
        # Fitted counts exist even where a margin of zeros sends coefficients to infinity.
        fit = fit_model(table, spec.but(method="ml"), progress)
        observed, expected = fit.family.y, fit.family.mean(fit.fixed_predictor, fit.estimate.extra)
        df = _cells_beyond_parameters(fit)
        residuals = (observed - expected) / np.sqrt(np.maximum(expected, 1e-300))
        goodness = ChiSquareTest(max(2 * float(special.kl_div(observed, expected).sum()), 0.0), df)
        pearson = ChiSquareTest(float(residuals @ residuals), df)
        tests = {term: test for term, test in type2_tests(fit, progress).items() if len(term) > 1}
        tested = {term: test for term, test in tests.items() if test.df}
        top = [term for term in spec.formula.terms if not any(contains(other, term) for other in spec.formula.terms)]

        blocks: list[Block] = [Text(_fit_finding(goodness), "finding")]
        blocks += [Text(self._finding(term, tests[term]), "finding") for term in top if term in tested][:MOST_FINDINGS]
        blocks += [self._poor_fit_notice()] if df and goodness.p < ALPHA else []
        blocks += self._notices(fit, expected)
        if df:
            guide = "The null hypothesis is that the model is right, so a small p means a poor fit."
            blocks.append(statistics_table("Goodness of fit", discrepancy_rows(pearson, goodness), guide=guide))
        if tests:
            blocks.append(term_table(fit, tests))
        if self.coefficients:
            finite = with_intervals(fit_model(table, spec, progress), progress)
            blocks += [*(Text(notice.text, "note") for notice in finite.notices), coefficient_table(finite)]
        if self.cells:
            blocks.append(self._cell_table(table, np.column_stack([observed, expected, residuals])))
        blocks += [self._residual_plot(table, expected, residuals)] if df else []
        model = listed([term_label(term) for term in top], EVERY)
        size = f"{counted(observed.sum(), 'observation')} in {counted(len(table), 'cell')}"
        fitted = f"Its lack of fit was {significance(goodness.p)}, likelihood-ratio {test_phrase(goodness)}."
        return Result(
            f"Log-linear model of {self.label()}",
            sentences(f"{size}.", frame.left_out(), f"Highest terms: {model}. Fitted by maximum likelihood."),
            tuple(blocks),
            methods_of(
                frame.left_out(),
                f"We fitted a hierarchical log-linear model with the highest terms {model} to {size}, by maximum "
                "likelihood, and tested associations with Type II likelihood-ratio tests.",
            ),
            write_up_of(
                f"A log-linear model with the highest terms {model} was fitted to {size}.",
                fitted if df else "It was saturated.",
                *(
                    f"The {term_label(term)} association was {significance(test.p)}, {test_phrase(test)}."
                    for term, test in tested.items()
                ),
            ),
        )

    def tabulated(self, data: pd.DataFrame) -> tuple[Frame, pd.DataFrame]:
        """A row for every cell, the empty ones too, with the counts in the last column."""
        if len(self.variables) > MOST_VARIABLES:
            raise InputError(f"A log-linear model may have up to {MOST_VARIABLES} variables.")
        if self.counts in self.variables:
            raise InputError(f'"{self.counts}" holds the counts, so it cannot also be a variable of the table.')
        frame = make_frame(data, self.variables, self.counts)
        factors = {name: frame.factor(name) for name in self.variables}
        shape = [len(factor.levels) for factor in factors.values()]
        if max(shape) == frame.counts.sum() > 2:
            raise identifier_error(self.variables[np.argmax(shape)], "a variable of a table")
        for name, factor in factors.items():
            if len(factor.levels) == 1:
                raise InputError(f'"{name}" is "{factor.levels[0]}" in every row analysed. Remove it from the table.')
        if math.prod(shape) > MOST_CELLS:
            raise InputError(
                f"The table has {math.prod(shape):,} cells, and may have {MOST_CELLS:,}. "
                f'"{self.variables[np.argmax(shape)]}" has the most levels ({max(shape):,}).'
            )
        cells = np.ravel_multi_index([factor.codes for factor in factors.values()], shape)
        table = pd.DataFrame(
            {
                name: pd.Categorical.from_codes(codes, pd.Index(factors[name].levels))
                for name, codes in zip(factors, np.indices(shape).reshape(len(shape), -1), strict=True)
            }
        )
        name = next(name for name in ("the count" + "'" * k for k in itertools.count()) if name not in factors)
        table[name] = np.bincount(cells, frame.counts, len(table))
        return frame, table

    def _finding(self, term: Term, test: ChiSquareTest) -> str:
        names = [variable.column for variable in term]
        claim = f"{names[0]} and {names[1]} are associated"
        if len(term) > 2:
            claim = f"the association of {names[0]} and {names[1]} depends on {' × '.join(names[2:])}"
        elif len(self.variables) > 2:
            claim += ", allowing for the model's other associations"
        return evidence(claim, test.p)

    def _poor_fit_notice(self) -> Notice:
        terms = self.terms()
        lacking = [term for term in self.but(depth=MOST_VARIABLES).terms() if set(term) not in map(set, terms)]
        simplest = [term for term in lacking if len(term) == len(lacking[0])]
        richer = self.with_terms((*terms, *simplest)).as_remedy(f"Add {listed([*map(term_label, simplest)], 3)}")
        return Notice("Tests and estimates can mislead while the model lacks an association.", remedies=(richer,))

    def _notices(self, fit: FittedModel, expected: Floats) -> list[Notice]:
        observed = fit.family.y
        notices = [forgotten_counts_notice(observed[0])] if not self.counts and np.ptp(observed) == 0 else []
        if separation := fit.solution.separation:
            text = (
                f"The count is fitted as 0 in {counted(separation.rows.sum(), 'cell')}: "
                f"{separation_facts(fit.model, separation)}. Such cells are left out of the degrees of freedom of the "
                "fit, and make the tests of terms conservative."
            )
            notices.append(Notice(text))
        if (small := np.mean(expected < SMALL_EXPECTED)) > 0.2:
            text = (
                f"{small:.0%} of the cells expect fewer than {SMALL_EXPECTED} observations, so the p-values are rough"
            )
            notices.append(Notice(f"{text}. Merge levels or leave out a variable.", "warning"))
        return notices

    def _residual_plot(self, table: pd.DataFrame, expected: Floats, residuals: Floats) -> Plot:
        tips = [", ".join(cell) for cell in table[list(self.variables)].to_numpy().tolist()]
        panel = Panel((make_series("dots", expected, residuals, texts=tips),), y_guides=(-2.0, 0.0, 2.0))
        caption = "A dot for each cell. Beyond about ±2, the model fits the cell poorly."
        return Plot("Residuals", Axis("Expected count"), Axis("Pearson residual"), (panel,), caption=caption)

    def _cell_table(self, table: pd.DataFrame, numbers: Floats) -> Table:
        headings = [Heading(name, "text") for name in self.variables]
        headings += [Heading("Observed", "integer"), Heading("Expected", "statistic"), Heading("Residual", "statistic")]
        levels = table[list(self.variables)].to_numpy().tolist()
        return Table(
            "Cells",
            tuple(headings),
            tuple((*cell, *values) for cell, values in zip(levels, numbers.tolist(), strict=True)),
            note="Pearson residuals.",
            guide="A residual beyond about ±2 marks a cell that the model fits poorly.",
        )

    @classmethod
    def demonstration(cls) -> tuple[pd.DataFrame, Self]:
        return simulated_trials(), cls(("clause", "phrase", "correct"))


def _cells_beyond_parameters(fit: FittedModel) -> int:
    """The residual df, on the cells whose fitted count is not 0."""
    x = fit.model.problem.x
    if fit.solution.separation:
        x = fit.model.independent(x * ~fit.solution.separation.rows[:, None])[~fit.solution.separation.rows]
    return int(x.shape[0] - x.shape[1])


def _fit_finding(goodness: ChiSquareTest) -> str:
    if not goodness.df:
        return "The model is saturated: it reproduces the table exactly."
    if goodness.p < ALPHA:
        return f"The model fits the table poorly ({p_phrase(goodness.p)}), so it lacks some association."
    return f"There is no clear evidence that the table needs more than this model ({p_phrase(goodness.p)})."
