# Invented data, with the kinds of column and object that real workspaces hold.
visits <- data.frame(day = as.Date(c("2024-01-31", NA)), said = c("é", "NA"), row.names = c("x", "y"))
visits$agreed <- structure(c(2, 1), labels = c(no = 1, yes = 2), class = c("haven_labelled", "vctrs_vctr", "double"))
visits$scaled <- scale(c(1, 3), scale = FALSE)
visits$nested <- list(1, 1:2)
model <- lm(y ~ x, data.frame(x = 1:3, y = c(1, 3, 2)))
double <- function(x) 2 * x
save(model, double, visits, file = "workspace.RData", compress = "xz")
saveRDS(data.frame(f = addNA(factor(c("b", "a", NA), c("b", "a")))), "na_level.rds")
