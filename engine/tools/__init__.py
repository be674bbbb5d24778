"""Calculators for learning the methods. Each turns frozen options into a result, and needs no data."""
