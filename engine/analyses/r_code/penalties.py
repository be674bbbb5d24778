"""Penalised fits in R. No package has these priors, so the script maximises the same objective itself."""

from engine.analyses.r_code.model_setup import Setup
from engine.analyses.r_code.syntax import comment, number
from engine.stats.priors import KNEE, RANDOM_SCALE, SLOPE_SD, link_scale

_FIRTH = """plain_fit <- function(formula) suppressWarnings(glm(formula, data = d, family = {family}{weights}))
columns <- function(plain) model.matrix(plain)[, !is.na(coef(plain)), drop = FALSE]
plain <- plain_fit({formula})
full <- columns(plain)  # smaller models keep the penalty of this one
family <- plain$family
size <- plain$prior.weights
offset <- if (is.null(plain$offset)) 0 else plain$offset
information <- function(eta)
  crossprod(full, full * size * family$mu.eta(eta)^2 / family$variance(family$linkinv(eta)))
fit_with <- function(formula) {{
  x <- columns(plain_fit(formula))
  objective <- function(beta) {{
    eta <- drop(x %*% beta) + offset
    sum(family$dev.resids(plain$y, family$linkinv(eta), size)) - c(determinant(information(eta))$modulus)
  }}
  beta <- qr.solve(x, family$linkfun((size * plain$y + 0.5) / (size + 1)) - offset)
  if (ncol(x)) beta <- nlminb(beta, objective, scale = sqrt(colMeans(x^2)),
    control = list(iter.max = 2000, eval.max = 5000))$par
  structure(-objective(beta) / 2, df = ncol(x), beta = beta, class = "logLik")
}}
fit <- fit_with({formula})
beta <- attr(fit, "beta")
estimates <- cbind(Estimate = beta, SE = sqrt(diag(solve(information(drop(full %*% beta) + offset)))))
print(estimates)"""

_WEAK_PRIORS = """size <- {size}
fit_with <- function(formula) {{
  parts <- glFormula(formula, data = d, family = {family})
  deviance_at <- do.call(mkGlmerDevfun, c(parts, list(control = glmerControl(tolPwrss = 1e-11))))
  deviance_at <- updateGlmerDevfun(deviance_at, parts$reTrms, nAGQ = {points})
  random <- parts$reTrms
  theta <- seq_along(random$theta)
  objective <- function(par) {{
    eta <- drop(parts$X %*% par[-theta])
    fixed_variance <- weighted.mean(({centred})^2, size)
    random$Lambdat@x <- par[theta][random$Lind]
    random_variance <- weighted.mean(Matrix::colSums((random$Lambdat %*% random$Zt)^2), size)
    deviance_at(par) + fixed_variance / {slope}^2 +
      2 * ({knee} / {scale})^2 * (sqrt(1 + random_variance / {knee}^2) - 1)
  }}
  start <- c(0.5 * random$theta, numeric(ncol(parts$X)))
  unit <- c(rep(1, length(theta)), 1 / sqrt(colMeans(parts$X^2)))
  best <- minqa::bobyqa(start, function(par) objective(par * unit),
    control = list(rhobeg = 0.2, rhoend = 1e-7, maxfun = 1e5))
  structure(-best$fval / 2, df = length(start), class = "logLik",
    found = list(par = best$par * unit, unit = unit, theta = theta, objective = objective, parts = parts))
}}
fit <- fit_with({formula})
estimates <- with(attr(fit, "found"), {{
  effects <- parts$reTrms$cnms
  print(mkVarCorr(1, effects, lengths(effects), par[theta], names(effects)))
  se <- unit * sqrt(2 * diag(MASS::ginv(optimHess(par / unit, function(par) objective(par * unit)))))
  cbind(Estimate = setNames(par[-theta], colnames(parts$X)), SE = se[-theta])
}})
print(estimates)"""


def firth(setup: Setup, family: str) -> list[str]:
    note = "Firth's penalised likelihood, maximised directly. LogitLab's intervals come from its profile."
    weights = setup.weights and f", weights = {setup.weights}"
    return [comment(note), _FIRTH.format(formula=setup.formula(), family=family, weights=weights)]


def weak_priors(setup: Setup, family: str, points: int) -> list[str]:
    formula, unit = setup.spec.formula, link_scale(setup.model.problem)
    note = (
        "LogitLab fitted this model with weak priors on the variance that the fixed and the random effects add to the "
        "linear predictor. This adds the same penalty to lme4's deviance, and minimises the sum."
    )
    code = _WEAK_PRIORS.format(
        formula=setup.formula(),
        family=family,
        points=points,
        size="d$.trials" if formula.is_aggregated else "rep(1, nrow(d))",
        centred="eta - weighted.mean(eta, size)" if formula.intercept else "eta",
        slope=number(SLOPE_SD * unit),
        knee=number(KNEE * unit),
        scale=number(RANDOM_SCALE * unit),
    )
    return [comment(note), code]
