"""The project: data sets, analyses and their results."""
