"""Analyses that fit many models: the adviser, ANOVA beside logit, the bootstrap and power."""
