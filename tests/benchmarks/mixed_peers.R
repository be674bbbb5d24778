# Rscript mixed_peers.R PEER CSV FORMULA: prints "ready", then CPU seconds and the log-likelihood of each fit.
arguments <- commandArgs(TRUE)
peer <- arguments[1]
suppressMessages(library(if (peer == "glmer") "lme4" else "glmmTMB", character.only = TRUE))
data <- read.csv(arguments[2], stringsAsFactors = TRUE)
fitter <- match.fun(peer)
warm_up <- data.frame(y = c(0, 1, 1, 0, 1, 1, 1, 0, 0, 0, 1, 1), g = gl(4, 3))
invisible(suppressMessages(suppressWarnings(fitter(y ~ (1 | g), warm_up, family = binomial))))
cat("ready\n")
spent <- 0
while (spent < 1) {
  time <- system.time(suppressMessages(suppressWarnings({
    fit <- fitter(as.formula(arguments[3]), data, family = binomial)
    vcov(fit)
  })))
  seconds <- time[["user.self"]] + time[["sys.self"]]
  # logLik() is NA for a glmmTMB fit whose Hessian is not positive definite.
  cat(seconds, format(if (peer == "glmer") logLik(fit)[1] else -fit$fit$objective, digits = 14), "\n")
  spent <- spent + seconds
}
