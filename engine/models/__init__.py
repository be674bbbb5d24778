"""Regression models: their options, fitting, and inference from any fitted model."""
