# Answers for the tests of model matrices and inference. Run here: Rscript regression.R
suppressMessages({library(survival); library(lme4)})
read <- function(name) read.csv(file.path("data", paste0(name, ".csv")), stringsAsFactors = TRUE)
out <- list()
estimates <- function(m, v = vcov(m)) list(estimate = I(unname(coef(m))), se = I(unname(sqrt(diag(v)))))

b <- read("birthwt")
rows <- c(1:4, 131:134)
half <- function(n, ...) contr.treatment(n) - 1 / length(n)
schemes <- list(treatment = contr.treatment, sum = contr.sum, helmert = contr.helmert, half = half,
                difference = MASS::contr.sdif, polynomial = contr.poly)
matrix_of <- function(formula, scheme = "treatment") {
  for (f in c("race", "smoke", "ht")) contrasts(b[[f]]) <- schemes[[scheme]](levels(b[[f]]))
  x <- model.matrix(as.formula(formula), b)
  list(formula = formula, coding = scheme, names = I(colnames(x)), rows = unname(x[rows, , drop = FALSE]))
}
out$matrix_rows <- rows
out$matrices <- c(
  lapply(names(schemes), matrix_of, formula = "low ~ race * smoke + age:race"),
  lapply(c("low ~ 0 + race + smoke", "low ~ race:smoke - 1", "low ~ race / smoke", "low ~ (race + ht + age)^2 - ht:age",
           "low ~ poly(age, 3) * smoke", "low ~ scale(lwt) + log(age) + log2(lwt) + log10(bwt) + sqrt(age)",
           "bwt ~ factor(low) * age", "low ~ smoke:age + ht:race"), matrix_of))

m <- glm(low ~ age + race + smoke, binomial, b)
out$robust_logistic <- estimates(m, sandwich::sandwich(m))
m <- lm(bwt ~ race * smoke + age, b, weights = lwt)
out$weighted <- c(estimates(m), list(sigma = sigma(m), log_likelihood = c(logLik(m)), p = unname(coef(summary(m))[, 4]),
  limits = unname(confint(m)), f = summary(m)$fstatistic[[1]], type2 = head(car::Anova(m)$F, -1),
  robust = estimates(m, sandwich::vcovHC(m, "HC1")), clustered = estimates(m, sandwich::vcovCL(m, b$age)),
  against_race = anova(update(m, . ~ race), m)$F[2]))

# Sets of 2 to 11 births, matched on the mother's age, with any number of cases.
m <- clogit(low ~ lwt + race + smoke + strata(age), b, method = "exact", control = coxph.control(1e-11, toler.chol = 1e-13))
out$matched <- c(estimates(m), list(log_likelihood = m$loglik[2], lr = 2 * diff(m$loglik), score = m$score, wald = m$wald.test))
u <- read("ucb_admissions")
u <- u[rep(seq_len(nrow(u)), u$count), ]
test <- mantelhaen.test(table(u$gender, u$admit, u$dept), correct = FALSE)
m <- clogit(admit == "Admitted" ~ gender + strata(dept), u, method = "exact")
out$large_sets <- c(estimates(m), list(score = test$statistic[[1]]))

w <- read("wine")
m <- ordinal::clm(ordered(rating) ~ temp + contact, data = w, gradTol = 1e-10)
out$ordinal <- list(profile = unname(confint(profile(m, nsteps = 100, max.steps = 500))),
                    clustered = unname(sqrt(diag(sandwich::vcovCL(m, w$judge, type = "HC0")))))

cbpp <- read("cbpp")
m <- glmmTMB::glmmTMB(cbind(cases, healthy) ~ period + (1 | herd), cbpp, binomial)
out$mixed_profile <- unname(confint(m, parm = "beta_", method = "uniroot")[, 1:2])
bacteria <- read("bacteria")
m <- glmmTMB::glmmTMB(present ~ trt * week + (1 | child), bacteria, binomial, contrasts = list(trt = "contr.sum"))
out$mixed_wald <- list(type2 = car::Anova(m, type = 2)$Chisq, type3 = car::Anova(m, type = 3)$Chisq[-1])

counts <- xtabs(count ~ hair + eye + sex, read("hair_eye"))
fit <- function(...) loglin(counts, list(...), eps = 1e-10, iter = 1000, print = FALSE)[c("lrt", "pearson", "df")]
out$loglinear <- list(independence = fit(1, 2, 3), pairs = fit(1:2, 2:3, c(1, 3)), hair_eye = fit(1:2, 3))

jsonlite::write_json(out, "regression.json", digits = I(12), auto_unbox = TRUE)
