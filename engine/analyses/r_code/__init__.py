"""An analysis as an R script, with the data that it reads."""
