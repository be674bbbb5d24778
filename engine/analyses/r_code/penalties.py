"""Penalised fits in R. No package has these priors, so the script maximises the same objective itself."""

from engine.analyses.r_code.model_setup import Setup
from engine.analyses.r_code.syntax import comment, number
from engine.stats.priors import KNEE, RANDOM_SCALE, SLOPE_SD, link_scale

_FIRTH = """plain <- suppressWarnings(fit_with({formula}))
x <- model.matrix(plain)[, !is.na(coef(plain)), drop = FALSE]
family <- plain$family
size <- plain$prior.weights
offset <- if (is.null(plain$offset)) 0 else plain$offset
information <- function(eta) crossprod(x, x * size * family$mu.eta(eta)^2 / family$variance(family$linkinv(eta)))
penalised_deviance <- function(beta) {{
  eta <- drop(x %*% beta) + offset
  sum(family$dev.resids(plain$y, family$linkinv(eta), size)) - c(determinant(information(eta))$modulus)
}}
start <- qr.solve(x, family$linkfun((size * plain$y + 0.5) / (size + 1)) - offset)
best <- nlminb(start, penalised_deviance, scale = sqrt(colMeans(x^2)), control = list(iter.max = 2000, eval.max = 5000))
se <- sqrt(diag(solve(information(drop(x %*% best$par) + offset))))
estimates <- cbind(Estimate = best$par, SE = se)
print(estimates)"""

_WEAK_PRIORS = """parts <- glFormula({formula}, data = d, family = {family})
deviance_at <- updateGlmerDevfun(do.call(mkGlmerDevfun, c(parts, list(control = glmerControl(tolPwrss = 1e-11)))),
  parts$reTrms, nAGQ = {points})
x <- parts$X
random <- parts$reTrms
theta <- seq_along(random$theta)
size <- {size}
penalised_deviance <- function(par) {{
  eta <- drop(x %*% par[-theta])
  fixed_variance <- weighted.mean(({centred})^2, size)
  random$Lambdat@x <- par[theta][random$Lind]
  random_variance <- weighted.mean(Matrix::colSums((random$Lambdat %*% random$Zt)^2), size)
  deviance_at(par) + fixed_variance / {slope}^2 +
    2 * ({knee} / {scale})^2 * (sqrt(1 + random_variance / {knee}^2) - 1)
}}
best <- minqa::bobyqa(c(0.5 * random$theta, numeric(ncol(x))), penalised_deviance,
  control = list(rhobeg = 0.2, rhoend = 1e-7, maxfun = 1e5))
covariance <- 2 * MASS::ginv(optimHess(best$par, penalised_deviance))
estimates <- cbind(Estimate = best$par[-theta], SE = sqrt(diag(covariance)[-theta]))
rownames(estimates) <- colnames(x)
print(estimates)
print(mkVarCorr(1, random$cnms, lengths(random$cnms), best$par[theta], names(random$cnms)))"""


def firth(setup: Setup) -> list[str]:
    note = "Firth's penalised likelihood, maximised directly. LogitLab's intervals and tests profile it."
    return [comment(note), _FIRTH.format(formula=setup.formula())]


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
