"""Seeing and editing data."""
