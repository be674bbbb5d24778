"""From a formula and a table to model matrices."""
