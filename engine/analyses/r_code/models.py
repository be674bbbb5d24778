"""Regression, mixed and log-linear models in R."""

from dataclasses import dataclass

import pandas as pd

from engine.analyses.model.analysis import Inference, ModelAnalysis, ModelBased
from engine.analyses.model.comparison import ModelComparison
from engine.analyses.model.extras import Extras
from engine.analyses.model.loglinear import LogLinear
from engine.analyses.r_code import penalties
from engine.analyses.r_code.model_setup import Setup
from engine.analyses.r_code.script import statements
from engine.analyses.r_code.syntax import comment, complete_rows, differs, heading, shown, string
from engine.design.matrices import FactorEncoder
from engine.design.terms import Formula, Term, contains
from engine.models.comparison import fit_together
from engine.models.fitted import FittedModel, fit_model
from engine.models.term_tests import usable
from engine.progress import Progress

LIKELIHOOD_RATIO = """likelihood_ratio <- function(smaller, larger) {
  chisq <- 2 * c(logLik(larger) - logLik(smaller))
  df <- attr(logLik(larger), "df") - attr(logLik(smaller), "df")
  c(chisq = chisq, df = df, p = pchisq(chisq, df, lower.tail = FALSE))
}"""
FULL_ERRORS = """if (is.null(fit@optinfo$derivs)) {
  # On a singular or large fit, lme4 takes the variances as known. LogitLab's errors allow for them.
  deviance_at <- update(fit, devFunOnly = TRUE)
  covariance <- 2 * MASS::ginv(optimHess(c(getME(fit, "theta"), fixef(fit)), deviance_at))
  estimates <- cbind(Estimate = fixef(fit), SE = tail(sqrt(diag(covariance)), length(fixef(fit))))
  print(estimates)
}"""
USUAL_TESTS = Inference()
_TIGHT = "control = glm.control(epsilon = 1e-12, maxit = 200)"


@dataclass(frozen=True)
class Fitter:
    """The R function for a model."""

    package: str
    function: str
    arguments: str = ""
    estimates: str = "coef(summary(fit))"
    points: int = 1


def _family(fit: FittedModel) -> str:
    return f"{fit.family.name}({string(fit.family.link_name)})"


def fitter_of(fit: FittedModel) -> Fitter:
    name, link, random = fit.family.name, string(fit.family.link_name), fit.model.problem.random
    points = fit.solution.estimator.points if len(random) == 1 and random[0].z.shape[1] == 1 else 1
    if name == "conditional":
        return Fitter(
            "survival", "clogit", 'method = "exact"', 'coef(summary(fit))[, c("coef", "se(coef)"), drop = FALSE]'
        )
    if name == "multinomial":
        both = "cbind(Estimate = c(t(coef(fit))), SE = sqrt(diag(vcov(fit))))"
        return Fitter(
            "nnet", "multinom", "Hess = TRUE, trace = FALSE, maxit = 5000, reltol = 1e-14, MaxNWts = 1e5", both
        )
    if name == "ordinal":
        if random:
            return Fitter("ordinal", "clmm", f"link = {link}, nAGQ = {points}", points=points)
        return Fitter("ordinal", "clm", f"link = {link}")
    if name == "gaussian":
        exact = fit.solution.estimator.points
        return Fitter("lme4", "lmer", "REML = FALSE", points=exact) if random else Fitter("", "lm")
    if not random:
        is_negative = name == "negative_binomial"
        return (
            Fitter("MASS", "glm.nb", _TIGHT)
            if is_negative
            else Fitter("", "glm", f"family = {_family(fit)},\n  {_TIGHT}")
        )
    # With other links, lme4's Laplace approximation uses the expected curvature and ours the observed.
    if name == "negative_binomial" or (points == 1 and fit.family.link_name not in ("logit", "log")):
        family = "nbinom2" if name == "negative_binomial" else _family(fit)
        return Fitter("glmmTMB", "glmmTMB", f"family = {family}", "coef(summary(fit))$cond")
    control = 'control = glmerControl(optimizer = "bobyqa", tolPwrss = 1e-10, optCtrl = list(maxfun = 1e5))'
    return Fitter("lme4", "glmer", f"family = {_family(fit)}, nAGQ = {points},\n  {control}", points=points)


def _own_penalty(fit: FittedModel) -> bool:
    """Whether the script can maximise the penalised likelihood itself."""
    return fit.penalised and fitter_of(fit).function == ("glm" if fit.is_firth else "glmer")


def _differences(fit: FittedModel, fitter: Fitter) -> list[str]:
    found = []
    if fit.penalised and not _own_penalty(fit):
        penalty = "Firth's penalty" if fit.is_firth else "weak priors"
        found.append(f"LogitLab used {penalty}. This fit has none, so its numbers differ and may be infinite.")
    if fit.is_mixed and fit.family.name == "multinomial":
        found.append("nnet has no random effects, so this fit leaves them out and its numbers differ.")
    elif fit.is_mixed and fitter.points != (points := fit.solution.estimator.points):
        found.append(
            f"LogitLab used {points} points of quadrature, which {fitter.package} cannot do for this model. To get "
            "these numbers there, set the quadrature to 1."
        )
    notes = [differs(text) for text in found]
    if fitter.function == "glmer" and fitter.points > 1:
        notes.append(
            comment("With nAGQ above 1, lme4 may leave a constant out of the log-likelihood. Tests are the same.")
        )
    return notes


def fit_lines(fit: FittedModel) -> tuple[Setup, list[str]]:
    """The lines that leave the coefficients in `estimates` and the model, or its penalised likelihood, in `fit`."""
    setup, fitter = Setup(fit), fitter_of(fit)
    weights = setup.weights and f"weights = {setup.weights}"
    arguments = ", ".join(filter(None, [".(formula), data = d", weights, fitter.arguments]))
    lines = [*setup.lines, heading("Fixed and random effects" if fit.is_mixed else "Coefficients")]
    lines += [*_differences(fit, fitter), *([f"library({fitter.package})"] if fitter.package else [])]
    if _own_penalty(fit) and fit.is_mixed:
        return setup, [*lines, *penalties.weak_priors(setup, _family(fit), fitter.points)]
    if _own_penalty(fit):
        lines += penalties.firth(setup, _family(fit))
        return setup, [*lines, *[differs("LogitLab's errors are robust, and these are not.")] * fit.is_robust]
    lines.append(f"fit_with <- function(formula) eval(bquote({fitter.function}({arguments})))")
    lines += [f"fit <- fit_with({setup.formula()})", "print(summary(fit))", f"estimates <- {fitter.estimates}"]
    if fitter.function == "glmer":
        lines.append(FULL_ERRORS)
    if fit.is_robust:
        lines += _robust(fit, fitter)
    return setup, lines


def _covariance(fit: FittedModel, model: str) -> str:
    kind, cluster = string("HC1" if fit.is_linear else "HC0"), fit.model.spec.cluster
    if cluster:
        return f"sandwich::vcovCL({model}, cluster = as.integer(factor(d${cluster})), type = {kind})"
    return f"sandwich::vcovHC({model}, type = {kind})"


def _robust(fit: FittedModel, fitter: Fitter) -> list[str]:
    if fitter.function not in ("lm", "glm"):
        return [differs("LogitLab's errors are robust, and those above are the model's own.")]
    return [
        comment("With robust standard errors"),
        shown("estimates", f"lmtest::coeftest(fit, {_covariance(fit, 'fit')})"),
    ]


def term_tests(setup: Setup, wanted: Inference = USUAL_TESTS) -> list[str]:
    fit, terms = setup.fit, setup.spec.formula.terms
    if not terms:
        return []
    lines = [heading(f"Tests of terms, Type {wanted.test_type}")]
    if _own_penalty(fit) and usable(fit, wanted.statistic) != "lr":
        return [*lines, differs("car::Anova does not give Wald tests for a penalised fit.")]
    if wanted.test_type == "III":
        factors = [
            variable
            for variable in setup.model.design.encoders
            if isinstance(setup.model.encoders[variable], FactorEncoder)
        ]
        names = [setup.spelled[variable].column for variable in factors]
        lines += [f"contrasts(d${name}) <- contr.sum(nlevels(d${name}))" for name in names]
    if usable(fit, wanted.statistic) == "lr":
        return [*lines, LIKELIHOOD_RATIO, *likelihood_ratios(setup, wanted.test_type)]
    function = fitter_of(fit).function
    if function not in (("lm", "glm") if fit.is_robust else ("lm", "glm", "glm.nb", "lmer", "glmer", "glmmTMB")):
        return [*lines, differs("car::Anova does not give these Wald tests for this kind of model.")]
    options = ', test.statistic = "Wald"' * (function in ("glm", "glm.nb"))
    options += f", vcov. = {_covariance(fit, 'tested')}" * fit.is_robust
    options += ", singular.ok = TRUE" * (not fit.model.kept.all())
    tested = f"fit_with({setup.formula()})" if wanted.test_type == "III" else "fit"
    return [
        *lines,
        f"tested <- {tested}",
        shown("tests", f"car::Anova(tested, type = {string(wanted.test_type)}{options})"),
    ]


def likelihood_ratios(setup: Setup, kind: str) -> list[str]:
    formula, lines, rows = setup.spec.formula, [], []
    if kind == "III":
        # These models supply their own constant, so the matrix gives up its column of ones.
        own_constant = setup.family in ("ordinal", "conditional")
        lines = [
            f"x <- model.matrix(~ {setup.right_side(formula.terms, formula.intercept)}, d)",
            "without <- function(term) {",
            f'  d$.x <<- x[, !attr(x, "assign") %in% c({"0, " * own_constant}term), drop = FALSE]',
            f"  if (ncol(d$.x)) fit_with({setup.formula('.x' if own_constant else '0 + .x')})",
            f"  else fit_with({setup.formula('1' if own_constant else '0')})",
            "}",
        ]

    def model(terms: tuple[Term, ...]) -> str:
        return "fit" if terms == formula.terms else f"fit_with({setup.formula(terms)})"

    for index, term in enumerate(formula.terms, 1):
        larger = tuple(other for other in formula.terms if not contains(other, term))
        pair = f"\n    {model(tuple(other for other in larger if other != term))},\n    {model(larger)}"
        name = string(":".join(map(str, term)))
        rows.append(f"  {name} = likelihood_ratio({pair if kind == 'II' else f'without({index}), fit'})")
    return [*lines, shown("tests", "rbind(\n" + ",\n".join(rows) + ")")]


def _means(setup: Setup, extras: Extras) -> list[str]:
    fit = setup.fit
    if not extras.means:
        return []
    factors = {
        v.column: setup.spelled[v].column for v, e in fit.model.design.encoders.items() if isinstance(e, FactorEncoder)
    }
    wanted = [*extras.means, *filter(None, [extras.means_within])]
    lines = [heading("Marginal means")]
    if (
        fit.penalised
        or fit.is_robust
        or setup.family in ("multinomial", "ordinal", "conditional")
        or set(wanted) - set(factors)
    ):
        return [*lines, differs("emmeans does not give these means as LogitLab does.")]
    by = " * ".join(factors[name] for name in extras.means if name != extras.means_within) or "1"
    by += f" | {factors[extras.means_within]}" if extras.means_within else ""
    weights = string("equal" if extras.means_weighting == "equal" else "proportional")
    lines += [
        comment("On the scale of the link."),
        shown("means", f"emmeans::emmeans(fit, ~ {by}, weights = {weights})"),
    ]
    return [*lines, *[f"print(pairs(means, adjust = {string(extras.pairwise_adjustment)}))"] * extras.pairwise]


@statements.register
def _model(analysis: ModelAnalysis, data: pd.DataFrame, progress: Progress) -> list[str]:
    setup, lines = fit_lines(fit_model(data, analysis.model, progress))
    if analysis.model.intervals == "profile" and fitter_of(setup.fit).function in ("glm", "clm", "glmer"):
        lines += ["print(confint(fit))  # from the profile likelihood"] * (not setup.fit.penalised)
    return [*lines, *_means(setup, analysis.extras), *term_tests(setup, analysis.inference)]


@statements.register
def _built_on_a_model(analysis: ModelBased, data: pd.DataFrame, progress: Progress) -> list[str]:
    note = differs(f'R has no function for "{analysis.title}". This script fits the model that it starts from.')
    return [note, *fit_lines(fit_model(data, analysis.model, progress))[1]]


@statements.register
def _comparison(analysis: ModelComparison, data: pd.DataFrame, progress: Progress) -> list[str]:
    fits = fit_together(data, analysis.models, progress)
    lines = ["whole <- d", "fits <- list()"]
    for index, fit in enumerate(fits, 1):
        lines += [heading(f"Model {index}"), "d <- whole", *fit_lines(fit)[1]]
        lines += [f"fits[[{index}]] <- fit"] * (not fit.penalised)
    lines.append(heading("Models, and tests of nested models"))
    if fits[0].penalised:
        return [*lines, differs("LogitLab compares penalised likelihoods, which is not repeated here.")]
    lines += [
        shown("models", "t(sapply(fits, function(fit) c(logLik = logLik(fit), AIC = AIC(fit))))"),
        LIKELIHOOD_RATIO,
    ]
    lines.append(
        comment("Each model against the one before. A test holds only where one model is nested in the other.")
    )
    pairs = (sorted((i, i + 1), key=lambda j: fits[j - 1].n_params) for i in range(1, len(fits)))
    rows = (f'  "{a} vs {b}" = likelihood_ratio(fits[[{a}]], fits[[{b}]])' for a, b in pairs)
    return [*lines, shown("tests", "rbind(\n" + ",\n".join(rows) + ")")]


@statements.register
def _log_linear(analysis: LogLinear, data: pd.DataFrame, progress: Progress) -> list[str]:
    analysis.tabulated(data)  # refuses the data that the analysis would
    model = str(Formula(".count", analysis.terms()))
    return [
        *complete_rows(analysis.variables, analysis.counts),
        f"counts <- xtabs({analysis.counts} ~ {' + '.join(analysis.variables)}, d)",
        'cells <- as.data.frame(counts, responseName = ".count")',
        heading("Goodness of fit"),
        comment("Where a margin holds only zeros, R counts more degrees of freedom than LogitLab."),
        f"fit <- glm({model}, data = cells, family = poisson,\n  {_TIGHT})",
        "print(summary(fit))",
        shown("goodness", 'c(G2 = deviance(fit), X2 = sum(residuals(fit, "pearson")^2), df = df.residual(fit))'),
        heading("Tests of terms"),
        shown("tests", 'car::Anova(fit, type = "II")'),
    ]
