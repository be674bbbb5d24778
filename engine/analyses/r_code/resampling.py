"""ANOVA beside logit, the bootstrap and the adviser's model in R."""

import pandas as pd

from engine.analyses.r_code.model_setup import Setup
from engine.analyses.r_code.models import fit_lines, fitter_of, term_tests
from engine.analyses.r_code.script import statements
from engine.analyses.r_code.syntax import comment, differs, heading, shown, string, vector
from engine.analyses.resampling.adviser import AdviserAnalysis
from engine.analyses.resampling.anova import AnovaAnalysis
from engine.analyses.resampling.bootstrap import BootstrapAnalysis
from engine.models.adviser import simplify, starting_model
from engine.models.factorial import Experiment
from engine.models.fitted import fit_model
from engine.progress import Progress

_ANOVA = """by_unit <- function(unit, within, between, transform) {
  cells <- aggregate(d[c(".k", ".n")], lapply(d[c(unit, within, between)], factor), sum)
  # A unit needs every combination of the within factors, and only one of the between factors.
  conditions <- prod(vapply(cells[within], nlevels, 1))
  rows <- split(cells, cells[[unit]])
  whole <- function(own) nrow(own) == conditions && nrow(unique(own[c(unit, between)])) == 1
  rows <- lapply(Filter(whole, rows), function(own) own[do.call(order, unname(own[c(within, unit)])), ])
  y <- do.call(rbind, lapply(rows, function(own) transform(own$.k, own$.n)))
  groups <- do.call(rbind, lapply(rows, function(own) own[1, c(unit, between), drop = FALSE]))
  crossed <- function(names) if (length(names)) paste(names, collapse = " * ") else "1"
  usual <- options(contrasts = c("contr.sum", "contr.poly"))
  on.exit(options(usual))
  model <- lm(as.formula(paste("y ~", crossed(between))), groups)
  if (length(within)) {
    table <- car::Anova(model, idata = rows[[1]][within], idesign = reformulate(crossed(within)), type = 3)
    table <- summary(table, multivariate = FALSE)
    print(table$pval.adjustments)
    table <- unclass(table$univariate.tests)[, c("F value", "num Df", "den Df"), drop = FALSE]
  } else {
    table <- as.matrix(car::Anova(model, type = 3))
    table <- cbind(table[, c("F value", "Df")], df.residual(model))
  }
  key <- function(names) vapply(strsplit(names, ":"), function(parts) paste(sort(parts), collapse = ":"), "")
  table <- table[match(key(effects), key(rownames(table))), , drop = FALSE]
  data.frame(F = table[, 1], df1 = table[, 2], df2 = table[, 3], row.names = effects,
    p = pf(table[, 1], table[, 2], table[, 3], lower.tail = FALSE))
}
min_f <- function(one, other) {
  f <- one$F * other$F / (one$F + other$F)
  df2 <- (one$F + other$F)^2 / (one$F^2 / other$df2 + other$F^2 / one$df2)
  data.frame(F = f, df1 = one$df1, df2, p = pf(f, one$df1, df2, lower.tail = FALSE), row.names = effects)
}"""


def _f_tests(analysis: AnovaAnalysis, experiment: Experiment, setup: Setup) -> list[str]:
    formula, names = setup.spec.formula, [variable.column for variable in experiment.factors]
    times = f" * d${setup.weights}" if setup.weights else ""
    share = "pmin(pmax(k / n, 0.25 / n), 1 - 0.25 / n)" if analysis.arcsine_correction else "k / n"
    lines = [
        heading("ANOVA and arcsine ANOVA"),
        comment("These p are uncorrected. Greenhouse and Geisser's are printed before them, where they apply."),
        f"d$.k <- d${formula.outcome}{times}\nd$.n <- {'d$.trials' if formula.is_aggregated else '1'}{times}",
        f"effects <- {vector(':'.join(variable.column for variable in term) for term in formula.terms)}",
        _ANOVA,
        f"raw <- function(k, n) k / n\narcsine <- function(k, n) asin(sqrt({share}))",
    ]
    units = {
        name: (unit, experiment.cells(unit)) for name, unit in (("f1", analysis.subject), ("f2", analysis.item)) if unit
    }
    units = {name: pair for name, pair in units.items() if pair[1].testable}
    for scale in ("raw", "arcsine"):
        for name, (unit, cells) in units.items():
            within, between = (vector(names[index] for index in side) for side in (cells.within, cells.between))
            lines.append(shown(f"{scale}_{name}", f"by_unit({string(unit)}, {within}, {between}, {scale})"))
        lines += [shown(f"{scale}_min_f", f"min_f({scale}_f1, {scale}_f2)")] * (len(units) == 2)
    return lines


@statements.register
def _anova(analysis: AnovaAnalysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    experiment = analysis.experiment(data)
    ordinary, first = fit_lines(fit_model(data, experiment.model.spec, progress))
    mixed, second = fit_lines(fit_model(data, analysis.mixed_spec(data, experiment), progress))
    return [
        "whole <- d",
        *[heading("Ordinary logit"), *first, *term_tests(ordinary)],
        *_f_tests(analysis, experiment, ordinary),
        *[heading("Mixed logit"), "d <- whole", *second, *term_tests(mixed)],
    ]


@statements.register
def _adviser(analysis: AdviserAnalysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    start = starting_model(data, analysis.model, analysis.start == "maximal", analysis.centre)
    steps = simplify(data, start, analysis.criterion, analysis.alpha, progress)
    setup, lines = fit_lines([step.fit for step in steps if step.taken][-1])
    note = differs("R has no function for this search. The script fits the model that the search ended with.")
    return [note, *lines, *term_tests(setup)]


@statements.register
def _bootstrap(analysis: BootstrapAnalysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    fit = fit_model(data, analysis.model, progress)
    lines = [*fit_lines(fit)[1], heading("Bootstrap intervals")]
    if analysis.scheme != "parametric" or fit.penalised or fitter_of(fit).package != "lme4":
        return [*lines, differs("R has no function for this bootstrap, so the script only fits the model.")]
    return [
        *lines,
        differs("R draws other random numbers, so its limits agree with LogitLab's only to within simulation error."),
        f"replicates <- bootMer(fit, fixef, nsim = {analysis.replicates}, seed = {analysis.seed % 2**31})",
        shown("limits", "t(apply(replicates$t, 2, quantile, c(0.025, 0.975), na.rm = TRUE))"),
    ]
