"""The Tools window. It needs SciPy's distributions, so it is imported only when first asked for."""
