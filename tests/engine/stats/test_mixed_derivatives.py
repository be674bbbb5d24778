"""Every analytic derivative against finite differences, and every sparse layout against dense algebra."""

import numpy as np
import pytest

from engine.progress import Progress
from engine.stats.families import Binomial, Gaussian, Multinomial, NegativeBinomial, Ordinal, Poisson
from engine.stats.information import score_and_information
from engine.stats.links import LINKS
from engine.stats.mixed import ordering
from engine.stats.mixed.covariance import Covariance
from engine.stats.mixed.laplace import Laplace, Parameters
from engine.stats.mixed.optimiser import exact_hessian
from engine.stats.mixed.quadrature import Quadrature
from engine.stats.mixed.structure import Structure
from engine.stats.priors import Penalty
from engine.stats.problem import Problem, RandomEffects

N = 240
ROW = np.arange(N)
FAMILIES = [
    *(f"{kind}-{link}" for kind in ("binomial", "ordinal") for link in LINKS),
    *("poisson", "negative_binomial", "huge_counts", "gaussian", "multinomial"),
]
RARE = [np.unique(np.random.default_rng(k).zipf(1.3, N) % 200, return_inverse=True)[1] for k in range(3)]
# For each factor: its groups, and the sizes of its blocks of effects.
SHAPES = {
    "one": [(ROW // 8, (2,))],
    "crossed": [(ROW // 8, (2, 1)), (ROW % 11, (2,))],
    "three crossed": [(ROW // 4, (1,)), (ROW % 11, (2,)), (ROW % 7, (1,))],
    "nested": [(ROW // 3, (2,)), (ROW // 12, (1,)), (ROW // 60, (2,))],
    "thin": [(RARE[0], (2,)), (RARE[1], (1,)), (RARE[2], (1, 1))],
    "islands": [(ROW // 2, (1,)), (ROW // 4 * 2 + ROW % 2, (2,))],
    "nested and crossed": [(ROW, (1,)), (ROW // 12, (2,)), (ROW % 7, (2,))],
}


def make_family(name, rng):
    kind, _, link = name.partition("-")
    counts, y = rng.integers(1, 3, N).astype(float), rng.integers(0, 4, N)
    return {
        "binomial": lambda: Binomial(1.0 * y, counts, np.full(N, 3.0), LINKS[link]),
        "ordinal": lambda: Ordinal(y, counts, 4, LINKS[link]),
        "poisson": lambda: Poisson(1.0 * y, counts),
        "negative_binomial": lambda: NegativeBinomial(1.0 * y**2, counts),
        "huge_counts": lambda: NegativeBinomial(np.where(ROW < 2, 2500.0, y), counts),
        "gaussian": lambda: Gaussian(rng.normal(size=N), counts, rng.uniform(1, 2, N)),
        "multinomial": lambda: Multinomial(y % 3, counts, 3),
    }[kind]()


def set_up(family_name, shape):
    rng = np.random.default_rng(1)
    family = make_family(family_name, rng)
    random = tuple(
        RandomEffects(
            groups, groups.max() + 1, np.column_stack([np.ones(N), rng.normal(size=(N, sum(sizes) - 1))]), sizes
        )
        for groups, sizes in SHAPES[shape]
    )
    problem = Problem(family, np.column_stack([np.ones(N), rng.normal(size=N)]), 0.1, random)
    structure = Structure(problem)
    x = np.kron(np.eye(family.width), problem.x)
    laplace = Laplace(family, x, 0.1, structure.layout(Progress()), structure.pattern, Progress())
    root = rng.normal(0, 0.25, structure.pattern.mask.shape) * structure.pattern.mask
    fixed = np.concatenate([rng.normal(0, 0.3, x.shape[1]), family.start(0.0)[1] + 0.1])
    sigma = root @ root.T + 0.05 * np.eye(len(root))
    return problem, structure, laplace, Parameters(fixed, Covariance(structure.pattern, sigma))


def slope(function, direction, step=1e-5):
    return (function(step * direction) - function(-step * direction)) / (2 * step)


def check_laplace(laplace, parameters):
    penalty = Penalty(np.full(len(parameters.fixed), 0.3), 0.5, 1.0)
    gradient, hessian = exact_hessian(laplace.evaluate(parameters, 1e-11), penalty)

    def value(step):
        moved = parameters.stepped(step)
        return laplace.evaluate(moved, 1e-11).value + penalty.value(moved.fixed, moved.covariance.matrix)

    for direction in np.random.default_rng(2).normal(size=(2, len(gradient))):
        assert gradient @ direction == pytest.approx(slope(value, direction), rel=1e-5)
        curvature = (value(3e-4 * direction) - 2 * value(0 * direction) + value(-3e-4 * direction)) / 9e-8
        assert direction @ hessian @ direction == pytest.approx(curvature, rel=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_laplace_derivatives_of_each_family(family):
    check_laplace(*set_up(family, "crossed")[2:])


@pytest.mark.parametrize("family", ["binomial-logit", "multinomial"])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_layout_agrees_with_dense_algebra(shape, sparse, family, monkeypatch):
    monkeypatch.setattr(ordering, "PAIR_COST", 0 if sparse else 1e12)
    monkeypatch.setattr(ordering, "SPARSE_OVERHEAD", 0)
    monkeypatch.setattr(ordering, "THIN", 0)
    laplace, parameters = set_up(family, shape)[2:]
    assert (laplace.layout.stages[0].links is not None) == (sparse and shape != "one")
    check_against_dense_algebra(laplace, parameters)


@pytest.mark.parametrize("family", ["binomial-logit", "multinomial"])
@pytest.mark.parametrize("pair_cost", [0, 30])
@pytest.mark.parametrize("shape", ["thin", "islands"])
def test_a_thinned_layout_agrees_with_dense_algebra(shape, pair_cost, family, monkeypatch):
    for name, value in {"PAIR_COST": pair_cost, "SPARSE_OVERHEAD": 0, "THIN": 1}.items():
        monkeypatch.setattr(ordering, name, value)
    laplace, parameters = set_up(family, shape)[2:]
    assert len(laplace.layout.stages) > 2
    check_against_dense_algebra(laplace, parameters)


def check_against_dense_algebra(laplace, parameters):
    at = laplace.evaluate(parameters, 1e-11)
    z = laplace.layout.z.toarray()
    sigma = np.zeros((z.shape[1],) * 2)
    for span in laplace.layout.spans:
        sigma[span.effects, span.effects] = np.kron(
            np.eye(span.n_groups), parameters.covariance.matrix[span.columns, span.columns]
        )
    assert at.mode.b == pytest.approx(sigma @ z.T @ at.mode.point.score, abs=1e-8)
    dense = np.linalg.slogdet(np.eye(len(sigma)) + at.mode.point.weigh(z.T) @ z @ sigma)[1]
    assert at.factorisation.log_determinant == pytest.approx(dense, rel=1e-10)
    information = at.mode.point.weigh(z.T) @ z
    variance = sigma @ np.linalg.inv(np.eye(len(sigma)) + information @ sigma)
    values = laplace.layout.products_transposed @ at.mode.point.weight
    for k, span in enumerate(laplace.layout.spans):
        own = np.arange(span.effects.start, span.effects.stop).reshape(-1, span.size, 1)
        blocks = own, own.transpose(0, 2, 1)
        np.testing.assert_allclose(at.v_blocks[k], variance[blocks], atol=1e-9)
        np.testing.assert_allclose(laplace.layout.diagonal_blocks(values, k), information[blocks], atol=1e-9)
    check_laplace(laplace, parameters)


@pytest.mark.parametrize("family", FAMILIES[:-1])
def test_quadrature_gradient(family):
    _, structure, laplace, parameters = set_up(family, "one")
    origin = laplace.evaluate(parameters, 1e-11)
    penalty = Penalty(np.full(len(parameters.fixed), 0.3), 0.5, 1.0)
    quadrature = Quadrature(origin, structure.factors[0], 3, penalty)
    start, *directions = np.random.default_rng(3).normal(size=(3, len(parameters.vector)))
    gradient = quadrature.evaluate(0.05 * start, origin).gradient
    for direction in directions:
        wanted = slope(lambda step: quadrature.evaluate(0.05 * start + step, origin).value, direction)
        assert gradient @ direction == pytest.approx(wanted, rel=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_score_and_information_of_each_family(family):
    problem, _, laplace, parameters = set_up(family, "one")

    def point(step):
        beta, extra = np.split(parameters.fixed + step, [laplace.n_beta])
        return problem.family.at(problem.fixed_predictor(beta), extra)

    score, information = score_and_information(problem, point(0))
    for index, direction in enumerate(np.eye(len(score))):
        assert score[index] == pytest.approx(slope(lambda step: point(step).log_likelihood.sum(), direction), rel=1e-5)
        wanted = -slope(lambda step: score_and_information(problem, point(step))[0], direction)
        assert information[index] == pytest.approx(wanted, rel=1e-5, abs=1e-6)


def test_a_nudge_that_crosses_two_cuts_is_a_failed_fit_and_no_crash():
    laplace, parameters = set_up("ordinal-logit", "one")[2:]
    crossed = np.zeros(len(parameters.vector))
    crossed[laplace.n_beta] = -50
    with np.errstate(all="ignore"), pytest.raises(np.linalg.LinAlgError):
        laplace.nudged(laplace.evaluate(parameters, 1e-9), parameters.stepped(crossed))
