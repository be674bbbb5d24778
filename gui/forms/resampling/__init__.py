"""The forms of the adviser, ANOVA beside logit, the bootstrap and power."""
