"""A family is a log-likelihood and its derivatives, bound to the outcomes. The solvers know nothing else of it."""

from engine.stats.families.base import Family, Point
from engine.stats.families.binomial import Binomial
from engine.stats.families.counts import NegativeBinomial, Poisson
from engine.stats.families.gaussian import Gaussian
from engine.stats.families.multinomial import Multinomial
from engine.stats.families.ordinal import Ordinal

__all__ = ["Binomial", "Family", "Gaussian", "Multinomial", "NegativeBinomial", "Ordinal", "Point", "Poisson"]
