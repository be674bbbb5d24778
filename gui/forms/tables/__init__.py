"""Forms of the analyses of counts."""
