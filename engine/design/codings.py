"""How a factor's levels become columns. One rule serves the whole program."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.design.transforms import degree_name
from engine.errors import InputError
from engine.results.blocks import Format, Heading, Table
from engine.spec import Column, Spec

Scheme = Literal["treatment", "sum", "half", "helmert", "difference", "polynomial", "custom"]

SCHEME_NAMES: dict[Scheme, str] = {
    "treatment": "Treatment (0, 1)",
    "half": "Centred (±0.5)",
    "sum": "Sum (±1)",
    "helmert": "Helmert",
    "difference": "Successive differences",
    "polynomial": "Polynomial",
    "custom": "Custom contrasts",
}
SCHEMES_WITH_REFERENCE = ("treatment", "half", "sum")
MOST_POLYNOMIAL_LEVELS = 20
MOST_CODED_LEVELS = 30  # for a matrix that is shown or typed


class Contrast(Spec, frozen=True):
    """A named comparison. Its coefficient estimates the levels' means, weighted and summed."""

    name: str
    weights: tuple[tuple[str, float], ...]  # by level, so that reordering the levels changes nothing


class Coding(Spec, frozen=True):
    column: Column
    scheme: Scheme = "treatment"
    reference: str = ""  # by default the first level; for sum coding, the last
    contrasts: tuple[Contrast, ...] = ()


@dataclass(frozen=True)
class CodingMatrix:
    matrix: Floats  # a row for each level
    suffixes: tuple[str, ...]  # R's
    labels: tuple[str, ...]  # what each coefficient compares


def reference_level(coding: Coding, levels: tuple[str, ...]) -> str:
    if not coding.reference:
        return levels[-1 if coding.scheme == "sum" else 0]
    if coding.reference not in levels:
        raise InputError(f'The reference level "{coding.reference}" of "{coding.column}" is not in the rows analysed.')
    return coding.reference


def coding_matrix(coding: Coding, levels: tuple[str, ...]) -> CodingMatrix:
    k = len(levels)
    numbers = tuple(str(index) for index in range(1, k))
    if coding.scheme in SCHEMES_WITH_REFERENCE:
        reference = reference_level(coding, levels)
        others = tuple(level for level in levels if level != reference)
        matrix = np.eye(k)[:, [level != reference for level in levels]]
        if coding.scheme == "sum":
            matrix[levels.index(reference)] = -1
            return CodingMatrix(matrix, numbers, tuple(f"{level} vs mean" for level in others))
        centre = 1 / k if coding.scheme == "half" else 0
        return CodingMatrix(matrix - centre, others, tuple(f"{level} vs {reference}" for level in others))
    level, step = np.arange(k)[:, None], np.arange(1, k)
    if coding.scheme == "helmert":
        labels = (f"({levels[j]} vs {levels[0] if j == 1 else 'earlier levels'}) / {j + 1}" for j in step)
        return CodingMatrix(1.0 * step * (level == step) - (level < step), numbers, tuple(labels))
    if coding.scheme == "difference":
        suffixes = tuple(f"{levels[j]}-{levels[j - 1]}" for j in step)
        labels = (f"{levels[j]} vs {levels[j - 1]}" for j in step)
        return CodingMatrix((level >= step) - (k - step) / k, suffixes, tuple(labels))
    if coding.scheme == "polynomial":
        if k > MOST_POLYNOMIAL_LEVELS:
            raise InputError(f'"{coding.column}" has over {MOST_POLYNOMIAL_LEVELS} levels, too many for polynomials.')
        q, r = np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, k), k - 1))
        suffixes = tuple({1: ".L", 2: ".Q", 3: ".C"}.get(j, f"^{j}") for j in range(1, k))
        return CodingMatrix((q * np.sign(np.diag(r)))[:, 1:], suffixes, tuple(map(degree_name, range(1, k))))
    return _custom(coding, levels)


def coding_table(coding: Coding, levels: tuple[str, ...], coded: CodingMatrix) -> Table:
    values = coded.matrix.round(12)
    kind: Format = "integer" if (values == values.round()).all() else "number"
    return Table(
        f"Coding of {coding.column}",
        (Heading("Level", "text"), *(Heading(label, kind) for label in coded.labels)),
        tuple((level, *row) for level, row in zip(levels, values.tolist(), strict=True)),
        note=f"{SCHEME_NAMES[coding.scheme]}.",
        guide="Each column is the predictor of one coefficient, and shows the value that it takes at each level.",
    )


def _custom(coding: Coding, levels: tuple[str, ...]) -> CodingMatrix:
    """The inverse of the hypothesis matrix, which is completed with comparisons orthogonal to those given."""
    hypotheses = [np.full(len(levels), 1 / len(levels))]
    for contrast in coding.contrasts:
        weights = dict(contrast.weights)
        name = f'The contrast "{contrast.name}" of "{coding.column}"'
        if not contrast.name or [other.name for other in coding.contrasts].count(contrast.name) > 1:
            raise InputError(f'Each contrast of "{coding.column}" needs a name of its own.')
        if not all(weight == 0 or 1e-9 < abs(weight) < 1e9 for weight in weights.values()):
            raise InputError(f"{name} has a weight that is too large, too small or not a number.")
        if absent := [level for level, weight in weights.items() if weight and level not in levels]:
            raise InputError(f'{name} uses the level "{absent[0]}", which is not in the rows analysed.')
        hypotheses.append(np.array([weights.get(level, 0.0) for level in levels]))
        if not abs(hypotheses[-1].sum()) <= 1e-6 * np.abs(hypotheses[-1]).sum():
            raise InputError(f"{name} has weights that sum to {hypotheses[-1].sum():g}. They must sum to 0.")
        if np.linalg.matrix_rank(np.array(hypotheses)) < len(hypotheses):
            raise InputError(f"{name} is empty, or repeats what the earlier ones compare.")
    rest = np.linalg.svd(np.array(hypotheses))[2][len(hypotheses) :]
    names = (*(contrast.name for contrast in coding.contrasts), *(f"remainder {i + 1}" for i in range(len(rest))))
    return CodingMatrix(np.linalg.inv(np.vstack([*hypotheses, *rest]))[:, 1:], names, names)
