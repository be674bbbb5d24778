"""The analyses of counts in R. They need no package."""

import pandas as pd

from engine.analyses.r_code.script import statements
from engine.analyses.r_code.syntax import comment, complete_rows, differs, heading, number, shown, string, vector
from engine.analyses.tables.base import chosen_level
from engine.analyses.tables.binomial import BinomialAnalysis
from engine.analyses.tables.cochran import CochranAnalysis
from engine.analyses.tables.crosstab import CrosstabAnalysis
from engine.analyses.tables.goodness_of_fit import GoodnessOfFitAnalysis
from engine.analyses.tables.paired import PairedAnalysis
from engine.analyses.tables.tabulation import tabulate
from engine.data.columns import kind_of, levels_of
from engine.progress import Progress

MOST_FOR_FISHER = 1e6  # observations; R's exact tests walk through every possible count
CHI_SQUARE = "chi_square <- function(x2, df) c(statistic = x2, df = df, p = pchisq(x2, df, lower.tail = FALSE))"
G_SQUARED = "2 * sum((pearson$observed * log(pearson$observed / pearson$expected))[pearson$observed > 0])"


def _as_factor(data: pd.DataFrame, name: str, levels: list[str]) -> str:
    """With these levels, in this order and under our labels."""
    if kind_of(data[name]) != "numeric":
        return f"d${name} <- factor(d${name}, levels = {vector(levels)})"
    present = set(levels_of(data[name]))
    values = [float(level) if level in present else level for level in levels]
    return f"d${name} <- factor(d${name}, levels = {vector(values)}, labels = {vector(levels)})"


def _counts(names: list[str], counts: str) -> str:
    return shown("counts", f"xtabs({counts} ~ {' + '.join(names)}, d)".replace("( ~", "(~"))


@statements.register
def _crosstab(analysis: CrosstabAnalysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    table = tabulate(data, analysis.layer, analysis.row, analysis.column, analysis.counts).table
    names, (_, rows, columns) = [name for name in (analysis.row, analysis.column, analysis.layer) if name], table.levels
    is_two_by_two, is_small = len(rows) == len(columns) == 2, float(table.counts.sum()) <= MOST_FOR_FISHER
    lines = [*complete_rows(names, analysis.counts), heading("Counts"), _counts(names, analysis.counts)]
    if is_two_by_two:
        event = chosen_level(analysis.event, columns, -1, "event", analysis.column)
        baseline = chosen_level(analysis.baseline, rows, 0, "baseline", analysis.row)
        layers = ", , drop = FALSE" if analysis.layer else ""
        lines.append(comment("The event's column goes first, and the baseline's row second."))
        lines.append(
            f"counts <- counts[{vector([2 - baseline, baseline + 1])}, {vector([event + 1, 2 - event])}{layers}]"
        )
    if analysis.layer:
        lines += [heading("Tests in layers, and the common odds ratio" if is_two_by_two else "Tests in layers")]
        lines += ["layers <- counts[, , apply(counts, 3, sum) > 1, drop = FALSE] + 0"]
        lines += [shown("cmh", "mantelhaen.test(layers, correct = FALSE)")]
        lines += [shown("exact_cmh", "mantelhaen.test(layers, exact = TRUE)")] * (is_two_by_two and is_small)
        lines += [differs("Base R has no Breslow-Day test.")] * is_two_by_two
        lines += [comment("What follows pools the layers."), "counts <- margin.table(counts, 1:2)"]
    lines += [
        "print(100 * prop.table(counts, 1))",
        heading("Tests, expected counts and adjusted residuals"),
        shown("pearson", "chisq.test(counts, correct = FALSE)"),
        "print(pearson$expected)\nprint(pearson$stdres)",
        CHI_SQUARE,
        shown("likelihood_ratio", f"chi_square({G_SQUARED},\n  unname(pearson$parameter))"),
    ]
    if not is_two_by_two:
        if is_small:
            lines.append(comment("Where the exact p takes too long, both programs simulate it, with different draws."))
            exact = "tryCatch(fisher.test(counts, workspace = 2e6), error = function(problem) simulated())"
            lines += ["simulated <- function() fisher.test(counts, simulate.p.value = TRUE, B = 1e5)", "set.seed(1)"]
            lines.append(shown("fisher", exact if table.counts.sum() <= 500 else "simulated()"))
        return [*lines, shown("cramers_v", "sqrt(unname(pearson$statistic) / sum(counts) / (min(dim(counts)) - 1))")]
    return [
        *lines,
        shown("yates", "chisq.test(counts)"),
        *[shown("fisher", "fisher.test(counts)")] * is_small,
        heading("Effect sizes"),
        "limits <- c(estimate = 0, lower = -1, upper = 1) * qnorm(0.975)",
        "size <- unname(rowSums(counts))\nrisk <- unname(counts[, 1]) / size",
        shown("odds_ratio", "exp(-diff(qlogis(risk)) + limits * sqrt(sum(1 / counts)))"),
        shown("relative_risk", "exp(-diff(log(risk)) + limits * sqrt(sum((1 - risk) / (size * risk))))"),
        shown("risk_difference", "-diff(risk)"),
    ]


@statements.register
def _goodness_of_fit(analysis: GoodnessOfFitAnalysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    counted = analysis.but(steps=False).run(data, progress).table("Counts")
    levels, given = [str(level) for level in counted.column("Category")], dict(analysis.proportions.pairs)
    proportions = f", p = {vector(given[level] for level in levels)}, rescale.p = TRUE" if given else ""
    return [
        *complete_rows([analysis.column], analysis.counts),
        _as_factor(data, analysis.column, levels),
        heading("Counts and tests"),
        _counts([analysis.column], analysis.counts),
        shown("pearson", f"chisq.test(counts{proportions})"),
        "print(pearson$expected)\nprint(pearson$stdres)",
        CHI_SQUARE,
        shown("likelihood_ratio", f"chi_square({G_SQUARED},\n  unname(pearson$parameter))"),
        differs("Base R has no exact multinomial test, which LogitLab adds when expected counts are small."),
    ]


def _is_event(data: pd.DataFrame, name: str, event: str) -> str:
    is_number = kind_of(data[name]) == "numeric" and event in levels_of(data[name])
    return f"d${name} == {number(float(event)) if is_number else string(event)}"


def _weights(counts: str) -> str:
    return f"size <- d${counts}" if counts else "size <- rep(1, nrow(d))"


@statements.register
def _binomial(analysis: BinomialAnalysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    event = analysis.event_in(data)
    options = f"p = {number(analysis.proportion)}, alternative = {string(analysis.alternative.replace('-', '.'))}"
    return [
        *complete_rows([analysis.column], analysis.counts),
        _weights(analysis.counts),
        f"events <- sum(size[{_is_event(data, analysis.column, event)}])",
        heading("Test and proportion"),
        shown("exact", f"binom.test(events, sum(size), {options})"),
        shown("wilson", "prop.test(events, sum(size), correct = FALSE)$conf.int"),
    ]


@statements.register
def _paired(analysis: PairedAnalysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    names = [analysis.row, analysis.column]
    levels = [str(row[0]) for row in analysis.but(steps=False).run(data, progress).table("Counts").rows[:-1]]
    lines = [*complete_rows(names, analysis.counts), *(_as_factor(data, name, levels) for name in names)]
    lines += [heading("Counts and tests of change"), _counts(names, analysis.counts), CHI_SQUARE]
    lines += [
        comment("As mcnemar.test(counts, correct = FALSE), but leaving out pairs of categories with no changes."),
        "changes <- upper.tri(counts) & counts + t(counts) > 0",
        shown("symmetry", "chi_square(sum(((counts - t(counts))^2 / (counts + t(counts)))[changes]), sum(changes))"),
    ]
    if len(levels) == 2:
        lines.append(f"if (any(changes)) {{\n{shown('exact', 'binom.test(c(counts[1, 2], counts[2, 1]))')}\n}}")
    else:
        lines.append(differs("Base R has no exact test of symmetry, which LogitLab adds when changes are few."))
    return [
        *lines,
        heading("Agreement"),
        "shares <- prop.table(counts)\nchance <- sum(rowSums(shares) * colSums(shares))",
        shown("cohens_kappa", "(sum(diag(shares)) - chance) / (1 - chance)"),
    ]


@statements.register
def _cochran(analysis: CochranAnalysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    event = analysis.event_in(data)
    answers = ",\n  ".join(f"{name} = {_is_event(data, name, event)}" for name in analysis.measures)
    return [
        *complete_rows(analysis.measures, analysis.counts),
        _weights(analysis.counts),
        f"events <- cbind({answers})",
        heading("Tests"),
        "k <- ncol(events)\ntotals <- colSums(events * size)\neach <- rowSums(events)",
        CHI_SQUARE,
        shown("q", "chi_square(k * (k - 1) * sum((totals - mean(totals))^2) / sum(size * each * (k - each)), k - 1)"),
        differs("Base R has no exact form of this test, which LogitLab adds when few units vary."),
    ]
