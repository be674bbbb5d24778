"""The analyses that go with a typed table, and how they follow its edits."""

from collections.abc import Callable, Sequence
from typing import Any

from engine.analyses.base import Analysis
from engine.analyses.model.analysis import ModelAnalysis, ModelBased
from engine.analyses.tables.base import CountsBased, LevelValues
from engine.analyses.tables.crosstab import SHORT, CrosstabAnalysis
from engine.analyses.tables.one_way import BinomialAnalysis, GoodnessOfFitAnalysis
from engine.analyses.tables.paired import PairedAnalysis
from engine.arrays import Floats
from engine.data.typed_table import COLUMN, LAYER, ROW, CountTable
from engine.design.codings import Coding
from engine.design.terms import Formula, Variable, factorial
from engine.models.spec import ModelSpec
from engine.stats.tables.chi_square import expected_counts

__all__ = ["FOLLOW_UPS", "axes_of", "expected_counts", "in_step", "on_table", "textbook_analysis"]

# The options that name levels, and the option that names their column.
_LEVELS_OF = {
    "event": "column",
    "baseline": "row",
    "row_scores": "row",
    "column_scores": "column",
    "proportions": "column",
}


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


def in_step(analysis: Analysis, before: CountTable, after: CountTable) -> Analysis:
    """The same analysis after one edit of its table: a change of name, of labels or of layout."""
    is_whole = isinstance(analysis, CrosstabAnalysis) and axes_of(analysis) == before.names
    if before.names[ROW] == after.names[COLUMN]:  # transposed
        if not (is_whole and isinstance(analysis, CrosstabAnalysis)):
            return analysis
        swapped = textbook_analysis(after)
        return on_table(analysis, after).but(
            event=swapped.event,
            baseline=swapped.baseline,
            row_scores=analysis.column_scores,
            column_scores=analysis.row_scores,
        )
    for old, new, old_levels, levels in zip(before.names, after.names, before.levels, after.levels, strict=True):
        if old and new:
            analysis = _relabelled(analysis.renamed(old, new), new, old_levels, levels)
    return on_table(analysis, after) if is_whole and isinstance(analysis, CrosstabAnalysis) else analysis


def _relabelled(analysis: Analysis, column: str, before: Sequence[str], after: Sequence[str]) -> Analysis:
    def follow(level: str) -> str:
        """A label that is gone gives way to whichever stands in its place."""
        return level if level in after or level not in before else after[min(before.index(level), len(after) - 1)]

    def followed(value: Any) -> Any:
        if not isinstance(value, LevelValues):
            return follow(value)
        kept = [pair for pair in value.pairs if follow(pair[0]) == pair[0] or follow(pair[0]) not in before]
        return LevelValues(tuple({follow(level): number for level, number in kept}.items()))

    if isinstance(analysis, CountsBased):
        options = (name for name, owner in _LEVELS_OF.items() if getattr(analysis, owner, "") == column)
        return analysis.but(**{name: followed(analysis.get(name)) for name in options if hasattr(analysis, name)})
    if isinstance(analysis, ModelBased):
        model = analysis.model
        codings = (
            each.but(reference=follow(each.reference)) if each.column == column else each for each in model.codings
        )
        event = follow(model.event) if model.formula.outcome == column else model.event
        return analysis.but(model=model.but(event=event, codings=tuple(codings)))
    return analysis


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
