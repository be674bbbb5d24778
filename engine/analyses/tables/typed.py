"""The analyses that go with a typed table."""

from collections.abc import Callable

from engine.analyses.base import Analysis
from engine.analyses.model.analysis import ModelAnalysis
from engine.analyses.tables.binomial import BinomialAnalysis
from engine.analyses.tables.crosstab import SHORT, CrosstabAnalysis
from engine.analyses.tables.goodness_of_fit import GoodnessOfFitAnalysis
from engine.analyses.tables.paired import PairedAnalysis
from engine.arrays import Floats
from engine.data.typed_table import COLUMN, LAYER, ROW, CountTable
from engine.design.codings import Coding
from engine.design.terms import Formula, Variable, factorial
from engine.models.spec import ModelSpec
from engine.stats.tables.chi_square import expected_counts

__all__ = ["FOLLOW_UPS", "axes_of", "expected_counts", "on_table", "textbook_analysis"]


def axes_of(analysis: CrosstabAnalysis) -> tuple[str, ...]:
    return analysis.layer, analysis.row, analysis.column


def on_table(analysis: CrosstabAnalysis, table: CountTable) -> CrosstabAnalysis:
    layer, row, column = table.names
    return analysis.but(layer=layer, row=row, column=column, counts=table.counts_name)


def textbook_analysis(table: CountTable) -> CrosstabAnalysis:
    """Textbooks put the event in the first column, and compare the first row with the last."""
    return on_table(
        CrosstabAnalysis(event=table.levels[COLUMN][0], baseline=table.levels[ROW][-1], output=SHORT), table
    )


def _has_two(counts: Floats, axis: int) -> bool:
    return bool(counts.any(tuple({LAYER, ROW, COLUMN} - {axis})).sum() == 2)


def _logistic(source: CrosstabAnalysis, table: CountTable) -> Analysis:
    terms = tuple((Variable(name),) for name in (source.row, source.layer) if name)
    event = source.event if _has_two(table.counts, COLUMN) else ""
    codings = (
        (Coding(source.row, reference=source.baseline),) if source.baseline and _has_two(table.counts, ROW) else ()
    )
    return ModelAnalysis(ModelSpec(Formula(source.column, terms), counts=source.counts, event=event, codings=codings))


def _log_linear(source: CrosstabAnalysis, table: CountTable) -> Analysis:
    """With every two-way association, so that the tests of terms are those of (conditional) independence."""
    terms = factorial(Variable(name) for name in (source.row, source.column, source.layer) if name)
    return ModelAnalysis(ModelSpec(Formula(source.counts, tuple(term for term in terms if len(term) < 3)), "poisson"))


FOLLOW_UPS: dict[str, Callable[[CrosstabAnalysis, CountTable], Analysis]] = {
    "Logistic model": _logistic,
    "Log-linear model": _log_linear,
    "Paired table (McNemar, kappa)": lambda source, _: PairedAnalysis(
        source.counts, source.row, source.column, source.event
    ),
    "Goodness of fit of the column totals": lambda source, _: GoodnessOfFitAnalysis(source.counts, source.column),
    "Binomial test of the column totals": lambda source, _: BinomialAnalysis(
        source.counts, source.column, source.event
    ),
}
