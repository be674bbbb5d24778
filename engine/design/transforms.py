"""Transforms of a numeric predictor. Each learns what it needs from the data once, so predictions match the fit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.data.groups import overall_quantiles
from engine.design.terms import Variable
from engine.errors import InputError

MOST_DEGREE = 8
# Harrell's quantiles for the outer knots; the inner ones are evenly spaced between them.
OUTER_KNOT = {3: 0.10, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}


@dataclass(frozen=True)
class Basis:
    """`expand` turns n values into an n x k matrix, whose columns have R's suffixes and readable labels."""

    expand: Callable[[Floats], Floats]
    suffixes: tuple[str, ...]
    labels: tuple[str, ...]
    note: str = ""  # what was learnt from the data

    def straightened(self) -> "Basis":
        """Only the linear part of a spline or polynomial."""
        return Basis(lambda values: self.expand(values)[:, :1], self.suffixes[:1], self.labels[:1])


def _single(function: Callable[[Floats], Floats], label: str, note: str = "") -> Basis:
    return Basis(lambda x: function(x)[:, None], ("",), (label,), note)


def _identity(variable: Variable, x: Floats, counts: Floats) -> Basis:
    return _single(lambda values: values, variable.column)


def _logarithm(variable: Variable, x: Floats, counts: Floats) -> Basis:
    function = {"log": np.log, "log2": np.log2, "log10": np.log10}[variable.transform]

    def checked(values: Floats) -> Floats:
        if values.min() <= 0:
            raise InputError(f'The log of "{variable.column}" needs values above 0, but it has {values.min():g}.')
        return np.asarray(function(values))

    return _single(checked, variable.label)


def _square_root(variable: Variable, x: Floats, counts: Floats) -> Basis:
    def checked(values: Floats) -> Floats:
        if values.min() < 0:
            raise InputError(f'"{variable.column}" has the negative value {values.min():g}, so it has no square root.')
        return np.asarray(np.sqrt(values))

    return _single(checked, variable.label)


def _centre(variable: Variable, x: Floats, counts: Floats) -> Basis:
    mean = np.average(x, weights=counts)
    return _single(lambda values: values - mean, f"{variable.column} (centred)", f"centred at its mean, {mean:.4g}")


def _standardise(variable: Variable, x: Floats, counts: Floats) -> Basis:
    mean = np.average(x, weights=counts)
    sd = np.sqrt(counts @ (x - mean) ** 2 / max(counts.sum() - 1, 1))
    if x.min() == x.max():
        raise InputError(f'"{variable.column}" has only one value, so it cannot be standardised.')
    note = f"standardised with mean {mean:.4g} and SD {sd:.4g}"
    return _single(lambda values: (values - mean) / sd, f"{variable.column} (per SD)", note)


def _polynomial(variable: Variable, x: Floats, counts: Floats) -> Basis:
    """Orthonormal polynomials, as R's poly()."""
    wanted = variable.arguments[0] if variable.arguments else 2
    degree = int(wanted)
    if len(variable.arguments) > 1 or degree != wanted or not 1 <= degree <= MOST_DEGREE:
        raise InputError(f'The polynomial of "{variable.column}" needs a whole degree from 1 to {MOST_DEGREE}.')
    if len(np.unique(x)) <= degree:
        raise InputError(f'"{variable.column}" has too few distinct values for a polynomial of degree {degree}.')
    middle, spread = x.mean(), np.ptp(x)

    def powers(values: Floats) -> Floats:
        return np.vander((values - middle) / spread, degree + 1, increasing=True)

    r = np.linalg.qr(powers(x) * np.sqrt(counts)[:, None], mode="r")
    to_orthonormal = (np.linalg.inv(r) * np.sign(np.diag(r)))[:, 1:]
    return Basis(
        lambda values: powers(values) @ to_orthonormal,
        tuple(str(power + 1) for power in range(degree)) if degree > 1 else ("",),
        tuple(f"{variable.column} ({degree_name(power + 1)})" for power in range(degree)),
        f"entered as an orthogonal polynomial of degree {degree}",
    )


def degree_name(degree: int) -> str:
    return {1: "linear", 2: "quadratic", 3: "cubic"}.get(degree, f"degree {degree}")


def spline_knots(variable: Variable, x: Floats, counts: Floats) -> Floats:
    """The knots as given, or that many at Harrell's quantiles of the data with `counts` expanded."""
    if len(variable.arguments) > 1:
        knots = np.unique(variable.arguments)
    else:
        number = variable.arguments[0] if variable.arguments else 4
        if number not in OUTER_KNOT:
            raise InputError(f'The spline of "{variable.column}" needs from 3 to 7 knots.')
        outer = OUTER_KNOT[int(number)]
        knots = np.unique(overall_quantiles(x, counts, np.linspace(outer, 1 - outer, int(number))))
    if len(knots) < 3:
        raise InputError(f'A spline of "{variable.column}" needs three distinct knots, and so more distinct values.')
    return np.asarray(knots)


def _spline(variable: Variable, x: Floats, counts: Floats) -> Basis:
    """Restricted cubic spline in the basis of R's rms: x, then one truncated cubic for each knot but the last two."""
    knots = spline_knots(variable, x, counts)
    inner, before, last = knots[:-2], knots[-2], knots[-1]

    def expand(values: Floats) -> Floats:
        cubes = np.maximum(values[:, None] - knots, 0) ** 3
        tail = (cubes[:, -1:] * (before - inner) - cubes[:, -2:-1] * (last - inner)) / (last - before)
        return np.column_stack([values, (cubes[:, :-2] + tail) / (last - knots[0]) ** 2])

    return Basis(
        expand,
        tuple(variable.column + "'" * index for index in range(len(knots) - 1)),
        tuple(f"{variable.column} ({f'curve {index}' if index else 'linear'})" for index in range(len(knots) - 1)),
        f"entered as a restricted cubic spline with knots at {', '.join(f'{knot:.4g}' for knot in knots)}",
    )


_LEARNERS: dict[str, Callable[[Variable, Floats, Floats], Basis]] = {
    "": _identity,
    "center": _centre,
    "scale": _standardise,
    "log": _logarithm,
    "log2": _logarithm,
    "log10": _logarithm,
    "sqrt": _square_root,
    "poly": _polynomial,
    "rcs": _spline,
}
TRANSFORMS = ("factor", *filter(None, _LEARNERS))


def learn_basis(variable: Variable, x: Floats, counts: Floats) -> Basis:
    if variable.transform not in _LEARNERS or (variable.arguments and variable.transform not in ("poly", "rcs")):
        raise InputError(f"{variable} is not a transform that a formula can use.")
    return _LEARNERS[variable.transform](variable, x, counts)
