"""Links for probabilities. Each is the distribution F of a latent error, with P(event) = F(eta)."""

import math

import numpy as np
from scipy import special

from engine.arrays import Floats


class Link:
    name: str
    variance: float  # of the latent error

    def log_cdf(self, x: Floats) -> Floats:
        raise NotImplementedError

    def log_survival(self, x: Floats) -> Floats:
        return self.log_cdf(-x)

    def log_density(self, x: Floats) -> Floats:
        raise NotImplementedError

    def density_slopes(self, x: Floats) -> tuple[Floats, Floats]:
        """f'/f and f''/f."""
        raise NotImplementedError

    def quantile(self, p: Floats) -> Floats:
        raise NotImplementedError

    def cdf(self, x: Floats) -> Floats:
        return np.asarray(np.exp(self.log_cdf(x)))

    def log_between(self, low: Floats, high: Floats) -> Floats:
        """log(F(high) - F(low)), taken from the nearer tail so that nothing cancels."""
        upper = low + high > 0
        larger = np.where(upper, self.log_survival(low), self.log_cdf(high))
        smaller = np.where(upper, self.log_survival(high), self.log_cdf(low))
        return np.asarray(larger + np.log(np.maximum(-np.expm1(smaller - larger), 1e-300)))


class Logit(Link):
    name = "logit"
    variance = math.pi**2 / 3

    def log_cdf(self, x: Floats) -> Floats:
        return np.asarray(np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x))))

    def log_density(self, x: Floats) -> Floats:
        return np.asarray(2 * self.log_cdf(x) - x)

    def density_slopes(self, x: Floats) -> tuple[Floats, Floats]:
        first = -np.tanh(x / 2)
        return first, 1.5 * first**2 - 0.5

    def quantile(self, p: Floats) -> Floats:
        return np.asarray(special.logit(p))


class Probit(Link):
    name = "probit"
    variance = 1.0

    def log_cdf(self, x: Floats) -> Floats:
        return np.asarray(special.log_ndtr(x))

    def log_density(self, x: Floats) -> Floats:
        return np.asarray(-0.5 * (x**2 + math.log(2 * math.pi)))

    def density_slopes(self, x: Floats) -> tuple[Floats, Floats]:
        return -x, x**2 - 1

    def quantile(self, p: Floats) -> Floats:
        return np.asarray(special.ndtri(p))


def _hazard(x: Floats) -> Floats:
    return np.asarray(np.exp(np.clip(x, -700, 30)))  # at 30 the survival is exp(-1e13)


class Cloglog(Link):
    name = "cloglog"
    variance = math.pi**2 / 6

    def log_cdf(self, x: Floats) -> Floats:
        return np.asarray(np.log(-np.expm1(-_hazard(x))) + np.minimum(x + 700, 0))

    def log_survival(self, x: Floats) -> Floats:
        return -_hazard(x)

    def log_density(self, x: Floats) -> Floats:
        return np.asarray(np.minimum(x, 30) - _hazard(x))

    def density_slopes(self, x: Floats) -> tuple[Floats, Floats]:
        hazard = _hazard(x)
        return 1 - hazard, (1 - hazard) ** 2 - hazard

    def quantile(self, p: Floats) -> Floats:
        return np.asarray(np.log(-np.log1p(-p)))


LINKS: dict[str, Link] = {link.name: link for link in (Logit(), Probit(), Cloglog())}
