"""The result page of a regression model, ordinary or mixed."""
