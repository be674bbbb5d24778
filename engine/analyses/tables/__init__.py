"""Analyses of tables of counts."""
