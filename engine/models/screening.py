"""Cheap screens for what is often wrong with a model. Each costs about one iteration of the fit."""

import numpy as np

from engine.design.matrices import NumberEncoder
from engine.design.terms import Variable
from engine.models.fitted import FittedModel
from engine.models.grids import two_values
from engine.stats.collinearity import variance_inflation
from engine.stats.inference import ChiSquareTest
from engine.stats.information import solve_positive, weighted_products
from engine.stats.whitening import has_intercept, whiten

TAIL = 2.5  # SDs, beyond which a value adds no more curvature, so that one outlier cannot raise the alarm
MOST_CURVED_COLUMNS = 200


def overlaps(fit: FittedModel) -> dict[str, float]:
    """The VIF per degree of freedom of each data column among the main effects.

    Interactions, and the powers of one number, overlap by construction, which is harmless.
    """
    model, x, sizes = fit.model, fit.model.problem.x, fit.family.sizes
    if not has_intercept(x):
        return {}
    place = np.cumsum(model.kept) - 1
    owners = {
        place[j]: term[0].column
        for term, own in model.design.columns_of.items()
        for j in own
        if len(term) == 1 and model.kept[j]
    }
    blocks: dict[str, list[int]] = {}
    for index, column in enumerate(owners.values()):
        blocks.setdefault(column, []).append(index)
    if len(blocks) < 2:
        return {}
    main = x[:, list(owners)]
    main -= sizes @ main / sizes.sum()
    factors = variance_inflation(weighted_products(main, sizes), blocks.values())
    return {column: vif ** (1 / len(own)) for (column, own), vif in zip(blocks.items(), factors, strict=True)}


def curvature_tests(fit: FittedModel) -> dict[Variable, ChiSquareTest]:
    """Score tests of adding the square of each number that enters as a straight line.

    Random effects and the family's own parameters are held fixed, which makes the tests conservative.
    """
    model, family, x = fit.model, fit.family, fit.model.problem.x
    columns = [variable.column for variable in model.design.encoders]
    squares = {}
    for variable, encoder in model.design.encoders.items():
        is_straight = isinstance(encoder, NumberEncoder) and len(encoder.basis.labels) == 1
        if is_straight and (variable,) in model.design.terms and columns.count(variable.column) == 1:
            values = encoder.columns(model.settings, len(x), False)[0]
            centred = values - np.average(values, weights=family.sizes)
            sd = np.sqrt(np.average(centred**2, weights=family.sizes))
            if sd > 0 and two_values(values) is None:
                squares[variable] = np.minimum((centred / sd) ** 2, TAIL**2)
    p, width = x.shape[1], family.width
    if not squares or width * (p + len(squares)) > MOST_CURVED_COLUMNS:
        return {}
    both = np.vstack([whiten(x, family.sizes)[0].T, *squares.values()]).T
    point = family.at(fit.linear_predictor, fit.estimate.extra)
    score, information = (point.score.reshape(width, -1) @ both).ravel(), weighted_products(both, point.weight, width)
    places = np.arange(len(score)).reshape(width, -1)
    old, tests = places[:, :p].ravel(), {}
    for variable, new in zip(squares, places[:, p:].T, strict=True):
        own = information[np.ix_(new, new)]
        explained = solve_positive(information[np.ix_(old, old)], information[np.ix_(old, new)]).T
        left, efficient = own - explained @ information[np.ix_(old, new)], score[new] - explained @ score[old]
        if np.trace(left) > 1e-8 * np.trace(own):
            tests[variable] = ChiSquareTest(float(efficient @ solve_positive(left, efficient)), width)
    return tests
