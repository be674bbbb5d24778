"""How strong an association is: effect sizes, measures of association and tests of trend."""

import math

import numpy as np

from engine.analyses.phrases import capitalised, limit_headings, limits_note, sentences
from engine.analyses.tables.blocks import NOTABLE_RESIDUAL, Row, estimates_table, share, statistics_table
from engine.analyses.tables.two_way import TwoWay
from engine.arrays import Floats
from engine.results.blocks import Format, Table, make_table
from engine.results.formats import format_cell, interval_phrase, listed
from engine.stats.inference import normal_p
from engine.stats.intervals import Interval
from engine.stats.tables import association
from engine.stats.tables.hypergeometric import conditional_odds_ratio
from engine.stats.tables.two_by_two import odds_ratio, phi, relative_risk, risk_difference


def reported_odds_ratio(cells: Floats, exact: bool) -> tuple[Interval, bool]:
    """The sample odds ratio, and whether its limits are exact. With an empty cell there are no others."""
    plain = odds_ratio(cells)
    if (exact or not cells.all()) and (conditional := conditional_odds_ratio(cells)):
        return Interval(plain.estimate, lower=conditional.lower, upper=conditional.upper), True
    return plain, False


def odds_sentence(table: TwoWay, ratio: Interval, interval: str) -> str:
    if 0 < ratio.estimate < math.inf:
        times = format_cell(ratio.estimate, "ratio")
        return f"the odds of {table.outcome} were {times} times as high {table.comparison} ({interval})."
    return (
        f"the odds of {table.outcome} were {'higher' if ratio.estimate else 'lower'} "
        f"{table.comparison.replace(' as for ', ' than for ', 1)}; with an empty cell, the odds ratio is "
        f"{'infinite' if ratio.estimate else '0'}{f' ({interval})' if not math.isnan(ratio.lower) else ''}."
    )


def size_of_effect(table: TwoWay, exact: bool, is_clear: bool) -> str:
    """In plain sentences."""
    if table.is_two_by_two:
        cells = table.oriented(table.counts)
        ratio, is_exact = reported_odds_ratio(cells, exact)
        odds = odds_sentence(table, ratio, "exact " * is_exact + interval_phrase(ratio.lower, ratio.upper))
        shares = (
            f'{share(row[0], row.sum())} for {table.row} = "{table.rows[index]}"'
            for row, index in zip(cells, (1 - table.baseline, table.baseline), strict=True)
        )
        return f"The share with {table.outcome} was {' and '.join(shares)}. {capitalised(odds)}"
    strength = format_cell(association.cramers_v(table.counts), "statistic")
    sentence = f"Cramér's V was {strength}, on a scale from 0 (no association in the sample) to 1 (a perfect one)."
    residuals = table.fit.adjusted_residuals
    # With two rows or columns the largest residual has a mirror image; name the cell that is in excess.
    i, j = divmod(int((np.abs(residuals) + 1e-9 * (residuals > 0)).argmax()), len(table.columns))
    if is_clear and abs(residuals[i, j]) >= NOTABLE_RESIDUAL:
        sentence += (
            f' The cell furthest from independence is {table.row} = "{table.rows[i]}" with {table.column} = '
            f'"{table.columns[j]}": {format_cell(table.counts[i, j], "integer")} observed against '
            f"{format_cell(table.fit.expected[i, j], 'statistic')} expected."
        )
    return sentence


def effect_table(table: TwoWay, exact: bool, everything: bool) -> Table:
    """For a 2 x 2 table."""
    cells = table.oriented(table.counts)
    rows: list[tuple[Format, Row]] = []

    def add(name: str, estimate: Interval, kind: Format = "ratio") -> None:
        rows.append((kind, (name, *estimate.with_limits)))

    ratio, is_exact = reported_odds_ratio(cells, exact)
    add("Odds ratio, exact interval" if is_exact else "Odds ratio", ratio)
    if everything and is_exact and cells.all():
        add("Odds ratio, Wald interval", odds_ratio(cells))
    if everything or not cells.all():
        add("Odds ratio, ½ added to every cell", odds_ratio(cells + 0.5))
    if everything:
        if conditional := conditional_odds_ratio(cells):
            add("Conditional odds ratio, exact interval", conditional)
        add("Odds ratio the other way round", reported_odds_ratio(cells[::-1], exact)[0])
    add("Relative risk", relative_risk(cells))
    if everything:
        add(f'Relative risk of "{table.columns[1 - table.event]}"', relative_risk(cells[:, ::-1]))
    add("Risk difference", risk_difference(cells), "proportion")
    rough = " With counts this small, the intervals of the risks are only rough." * table.fit.is_sparse
    return estimates_table(
        "Effect sizes",
        rows,
        note=table.legend + rough,
        guide="Risk is the proportion with the event, and odds are events divided by non-events. A ratio of 1 or a "
        "difference of 0 means that the rows are alike. If cases were sampled by outcome, as in a case-control study, "
        "only the odds ratio has meaning.",
    )


def _measure(name: str, estimate: Interval, floor: float = -1) -> Row:
    return name, estimate.estimate, estimate.se, max(estimate.lower, floor), estimate.upper


def _measures_table(title: str, rows: list[Row], note: str, guide: str) -> Table:
    headings: dict[str, Format] = {"Measure": "text", "Estimate": "proportion", "SE": "proportion"}
    return make_table(
        title, headings | limit_headings("proportion"), rows, note=sentences(limits_note("Wald"), note), guide=guide
    )


def _directed(name: str, table: TwoWay, measure: association.Directed, floor: float = -1) -> list[Row]:
    return [
        _measure(f"{name}, {table.column} given {table.row}", measure.column_given_row, floor),
        _measure(f"{name}, {table.row} given {table.column}", measure.row_given_column, floor),
        _measure(f"{name}, symmetric", measure.symmetric, floor),
    ]


def nominal_table(table: TwoWay) -> Table:
    counts = table.counts
    strength = association.cramers_v(counts)
    signed = phi(table.oriented(counts)) if table.is_two_by_two else strength * math.sqrt(min(counts.shape) - 1)
    plain = {
        "Phi": signed,
        "Cramér's V": strength,
        "Contingency coefficient": association.contingency_coefficient(counts),
    }
    rows: list[Row] = [(name, value, None, None, None) for name, value in plain.items()]
    rows += _directed("Lambda", table, association.goodman_kruskal_lambda(counts), 0)
    rows += _directed("Goodman-Kruskal tau", table, association.goodman_kruskal_tau(counts), 0)[:2]
    rows += _directed("Uncertainty coefficient", table, association.uncertainty_coefficient(counts), 0)
    return _measures_table(
        "Nominal association",
        rows,
        note="",
        guide="0 is no association. The first three rescale X². Lambda, tau and the uncertainty coefficient are the "
        "share by which knowing one variable reduces the error in guessing the other.",
    )


def ordinal_tables(table: TwoWay, row_scores: Floats, column_scores: Floats) -> list[Table]:
    counts = table.counts
    pairs = association.concordance(counts)
    measures: list[Row] = [
        _measure("Gamma", pairs.gamma),
        _measure("Kendall's tau-b", pairs.tau_b),
        _measure("Stuart's tau-c", pairs.tau_c),
        *_directed("Somers' D", table, pairs.somers_d),
        _measure("Spearman's correlation", association.spearman(counts)),
        _measure("Pearson's r of the scores", association.correlation(counts, row_scores, column_scores)),
        (f"Eta, {table.column} given {table.row}", association.eta(counts, column_scores), None, None, None),
        (f"Eta, {table.row} given {table.column}", association.eta(counts.T, row_scores), None, None, None),
    ]
    sides = (table.row, table.rows, row_scores), (table.column, table.columns, column_scores)
    order = "; ".join(
        f"{name}: {' < '.join(levels) if len(levels) <= 8 else listed(levels)}" for name, levels, _ in sides
    )
    scores = "; ".join(f"{name}: {listed([f'{score:g}' for score in values])}" for name, _, values in sides)

    linear = association.linear_by_linear_z(counts, row_scores, column_scores)
    tests: list[Row] = [("Linear-by-linear χ²", linear**2, 1, normal_p(linear))]
    direction = ""
    if 2 in counts.shape:
        binary, along = (table, row_scores) if len(table.columns) == 2 else (table.transposed(), column_scores)
        event = table.event if binary is table else 1 - table.baseline
        z = association.trend_z(binary.counts, along, np.eye(2)[event])
        tests += [("Cochran-Armitage χ²", z**2, 1, normal_p(z)), ("Cochran-Armitage z", z, None, normal_p(z))]
        direction = f'z is positive when the share of "{binary.columns[event]}" rises with the score of {binary.row}.'
    tests.append(("Concordant against discordant pairs, z", pairs.z, None, normal_p(pairs.z)))
    return [
        _measures_table(
            "Ordinal association",
            measures,
            note=f"Meaningful only if this is the order from low to high. {order}. Pairs: "
            f"{format_cell(pairs.concordant, 'integer')} concordant, "
            f"{format_cell(pairs.discordant, 'integer')} discordant.",
            guide="Positive values mean that observations in later rows tend to be in later columns, and negative "
            "ones the reverse. A pair of observations is concordant if the same one is higher on both variables.",
        ),
        statistics_table(
            "Tests of trend",
            tests,
            f"Scores of {scores}.",
            direction,
            guide="These look only for a steady rise or fall, and find one more readily than X² does.",
        ),
    ]
