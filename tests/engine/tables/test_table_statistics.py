"""Statistics without a reference case, against R, SciPy, statsmodels and brute force."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats import contingency_tables, inter_rater

from engine.errors import Cancelled
from engine.progress import Progress
from engine.stats.tables import association, exact, paired, strata
from engine.stats.tables.chi_square import independence, occupied
from engine.stats.tables.exact import fisher_test, multinomial_test
from engine.stats.tables.hypergeometric import conditional_odds_ratio, fisher_tails
from tests.cases import case_data, load_case

UNTIED = np.array([[20, 7, 3, 9], [5, 16, 8, 2], [4, 6, 23, 11.0]])
SPARSE = np.array([[2, 0, 1, 3, 1], [0, 3, 1, 0, 2], [4, 1, 0, 2, 0], [1, 1, 3, 0, 2], [0, 2, 2, 1, 1.0]])


def observations(table):
    return np.repeat(np.indices(table.shape).reshape(2, -1), table.ravel().astype(int), axis=1)


def layers_of(name, *axes):
    data = case_data(load_case(name))
    return data.groupby(list(axes))["count"].sum().to_numpy(float).reshape([data[axis].nunique() for axis in axes])


@pytest.mark.parametrize(
    ("table", "p"),  # R 4.5: fisher.test(table, workspace = 2e7)
    [
        ([[3, 1, 4, 1], [5, 9, 2, 6], [5, 3, 5, 8]], 0.1601404920462),
        (SPARSE, 0.1062293220312),
        ([[12, 7, 9, 15, 3, 8, 11, 2, 6], [10, 4, 9, 5, 9, 8, 3, 12, 7]], 0.007017377413829),
        ([[50, 0, 0], [0, 40, 3], [0, 1, 30]], 2.779040417772e-51),
    ],
)
def test_fisher_agrees_with_r(table, p):
    for arranged in np.array(table, float), np.array(table, float).T[::-1]:
        test = fisher_test(arranged, Progress())
        assert not test.draws and test.p == pytest.approx(p, rel=1e-8, abs=0)


@pytest.mark.parametrize("seed", range(12))
def test_fisher_agrees_with_listing_every_permutation(seed):
    rng = np.random.default_rng(seed)
    rows, columns = np.r_[0:3, rng.integers(0, 4, 4)], np.r_[0:2, rng.integers(0, 4, 5)]
    shuffles = np.array(list(itertools.permutations(columns)))
    tables = np.einsum("ni,knj->kij", np.eye(4, dtype=int)[rows], np.eye(4, dtype=int)[shuffles])
    surprise = np.array([math.factorial(count) for count in range(8)])[tables].prod((1, 2))
    assert fisher_test(occupied(1.0 * tables[0]), Progress()).p == pytest.approx((surprise >= surprise[0]).mean())


@pytest.mark.parametrize("table", [SPARSE, np.array([[12, 7, 9, 15], [10, 4, 9, 5], [3, 8, 11, 9.0]])])
def test_simulation_is_seeded_and_near_the_exact_answer(table, monkeypatch):
    truth = fisher_test(table, Progress())
    monkeypatch.setattr(exact, "ENUMERATED", 0)
    simulated = fisher_test(table, Progress(), 0.2)
    assert simulated.draws and not truth.draws and abs(simulated.p - truth.p) < 4 * simulated.se
    assert fisher_test(table, Progress(), 0.2) == simulated


def test_an_exact_test_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        fisher_test(SPARSE, progress)


def test_a_rare_row_among_huge_counts_is_multinomial():
    rare = np.array([3, 5, 1.0])
    limit = multinomial_test(rare, np.ones(3) / 3, Progress())
    assert fisher_test(np.array([[1e14] * 3, rare]), Progress()).p == pytest.approx(limit.p)


@pytest.mark.parametrize("seed", range(10))
def test_two_by_two_exact_inference_agrees_with_scipy(seed):
    table = np.random.default_rng(seed).poisson([[2, 9], [20, 4]] if seed % 2 else 10.0 ** (1 + seed / 4), (2, 2))
    tails = fisher_tails(1.0 * table)
    for side in "two-sided", "less", "greater":
        assert getattr(tails, side.replace("-", "_")) == pytest.approx(
            stats.fisher_exact(table, side).pvalue, rel=1e-7, abs=0
        )
    peer = stats.contingency.odds_ratio(table)
    assert conditional_odds_ratio(1.0 * table).with_limits == pytest.approx(
        (peer.statistic, *peer.confidence_interval())
    )


@pytest.mark.parametrize("proportions", [(0.25,) * 4, (0.5, 0.1, 0.15, 0.25)])
def test_the_multinomial_test_agrees_with_listing_every_outcome(proportions, monkeypatch):
    counts = np.array([1, 4, 0, 6.0])
    outcomes = [(*x, 11 - sum(x)) for x in itertools.product(range(12), repeat=3) if sum(x) <= 11]
    mass = stats.multinomial.pmf(outcomes, 11, proportions)
    p = mass[mass <= stats.multinomial.pmf(counts, 11, proportions) * (1 + 1e-7)].sum()
    assert multinomial_test(counts, np.array(proportions), Progress()).p == pytest.approx(p)
    monkeypatch.setattr(exact, "ENUMERATED", 0)
    simulated = multinomial_test(counts, np.array(proportions), Progress())
    assert abs(simulated.p - p) < 4 * simulated.se


def test_measures_agree_with_scipy_on_the_single_observations():
    x, y = observations(UNTIED)
    rows, columns = np.array([1, 2, 5.0]), np.array([0, 1, 3, 10.0])
    pairs, n = association.concordance(UNTIED), UNTIED.sum()
    assert pairs.tau_c.estimate == pytest.approx(stats.kendalltau(x, y, variant="c").statistic)
    assert 2 * stats.norm.sf(pairs.z) == pytest.approx(stats.somersd(x, y).pvalue, rel=1e-9, abs=0)
    assert association.spearman(UNTIED).estimate == pytest.approx(stats.spearmanr(x, y).statistic)
    assert association.correlation(UNTIED, rows, columns).estimate == pytest.approx(
        stats.pearsonr(rows[x], columns[y])[0]
    )
    assert association.contingency_coefficient(UNTIED) == pytest.approx(
        stats.contingency.association(UNTIED.astype(int), "pearson")
    )
    f = stats.f_oneway(*(columns[y[x == row]] for row in range(3))).statistic
    assert association.eta(UNTIED, columns) ** 2 == pytest.approx(2 * f / (2 * f + n - 3))
    trend = contingency_tables.Table(UNTIED).test_ordinal_association(rows, columns)
    assert association.linear_by_linear_z(UNTIED, rows, columns) == pytest.approx(trend.zscore)
    by_row, by_column, joint = (stats.entropy(counts) for counts in (UNTIED.sum(1), UNTIED.sum(0), UNTIED.ravel()))
    uncertainty, information = association.uncertainty_coefficient(UNTIED), by_row + by_column - joint
    assert uncertainty.column_given_row.estimate == pytest.approx(information / by_column)
    assert uncertainty.symmetric.estimate == pytest.approx(2 * information / (by_row + by_column))


def test_lambda_and_tau_on_the_table_of_goodman_and_kruskal():
    """Eye by hair colour, from their paper of 1954."""
    table = np.array([[1768, 807, 189, 47], [946, 1387, 746, 53], [115, 438, 288, 16.0]])
    found = association.goodman_kruskal_lambda(table)
    assert [each.estimate for each in vars(found).values()] == pytest.approx([0.1924, 0.2241, 0.2076], abs=5e-5)
    two_columns = table[:, :2]
    tau = association.goodman_kruskal_tau(two_columns).column_given_row.estimate
    assert tau == pytest.approx(association.cramers_v(two_columns) ** 2)


@pytest.mark.parametrize(
    "measure",
    [
        lambda table: association.goodman_kruskal_lambda(table).column_given_row,
        lambda table: association.goodman_kruskal_lambda(table).symmetric,
        lambda table: association.goodman_kruskal_tau(table).row_given_column,
        lambda table: association.uncertainty_coefficient(table).row_given_column,
        lambda table: association.uncertainty_coefficient(table).symmetric,
        lambda table: association.concordance(table).tau_c,
        lambda table: association.concordance(table).somers_d.symmetric,
        lambda table: association.correlation(table, np.array([1, 2, 5.0]), np.arange(4.0)),
        association.spearman,
        lambda table: paired.paired_difference(table.reshape(2, 2, 3).sum(2)),
    ],
)
def test_standard_errors_agree_with_the_infinitesimal_jackknife(measure):
    nudges = 1e-4 * np.eye(UNTIED.size).reshape(-1, *UNTIED.shape)
    slopes = np.array([measure(UNTIED + nudge).estimate - measure(UNTIED - nudge).estimate for nudge in nudges]) / 2e-4
    assert measure(UNTIED).se == pytest.approx(math.sqrt(UNTIED.ravel() @ slopes**2), rel=1e-6)


@pytest.mark.parametrize(("power", "weights"), [(0, None), (1, "linear"), (2, "quadratic")])
def test_the_test_of_kappa_agrees_with_statsmodels(power, weights):
    peer = inter_rater.cohens_kappa(UNTIED[:, :3], wt=weights)
    assert paired.kappa(UNTIED[:, :3], np.arange(3.0), power)[1] == pytest.approx(peer.z_value)


def test_exact_paired_tests_agree_with_listing_every_outcome(monkeypatch):
    table = np.array([[4, 5, 0], [1, 7, 3], [2, 0, 1.0]])
    outcomes = np.array(list(itertools.product(range(7), range(3), range(4))))
    statistics = ((2 * outcomes - [6, 2, 3]) ** 2 / [6, 2, 3]).sum(1)
    mass = stats.binom.pmf(outcomes, [6, 2, 3], 0.5).prod(1)
    p = mass[statistics >= paired.symmetry(table).pearson.statistic - 1e-9].sum()
    assert paired.exact_symmetry(table, Progress()).p == pytest.approx(p)

    events = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 0], [1, 0, 1.0]])
    shuffles = np.array(list(itertools.product(*(itertools.permutations(row) for row in events))))
    q = np.mean((shuffles.sum(1) ** 2).sum(1) >= (events.sum(0) ** 2).sum())
    assert paired.exact_cochran_q(events, np.ones(4), Progress()).p == pytest.approx(q)

    monkeypatch.setattr(paired, "MOST_LISTED", 1)
    monkeypatch.setattr(paired, "MOST_SHUFFLED_EXACTLY", 1)
    assert paired.exact_symmetry(table, Progress()).p == pytest.approx(p, abs=0.005)
    assert paired.exact_cochran_q(events, np.ones(4), Progress()).p == pytest.approx(q, abs=0.005)


def test_layers_agree_with_r_and_statsmodels():
    """R 4.5: mantelhaen.test(HairEyeColor), and mantelhaen.test(x, exact = TRUE)."""
    general = strata.cochran_mantel_haenszel(layers_of("table_hair_eye", "sex", "hair", "eye"))
    assert (general.statistic, general.df) == (pytest.approx(140.2833320514), 9)
    admissions = layers_of("stratified_admissions", "dept", "gender", "admit")
    assert strata.exact_stratified_p(admissions) == pytest.approx(0.2277625267982)
    rabbits = np.array([0, 0, 6, 5, 3, 0, 3, 6, 6, 2, 0, 4, 5, 6, 1, 0, 2, 5, 0, 0.0]).reshape(5, 2, 2)
    assert strata.exact_stratified_p(rabbits) == pytest.approx(0.03994490358127)
    peer = contingency_tables.StratifiedTable(list(admissions))
    assert strata.common_relative_risk(admissions).estimate == pytest.approx(peer.riskratio_pooled)
    one = strata.common_relative_risk(admissions[:1])
    assert (one.lower, one.upper) == pytest.approx(contingency_tables.Table2x2(admissions[0]).riskratio_confint())


def test_matched_pairs_as_layers_give_mcnemar():
    layers = np.array([[[1, 0], [0, 1.0]]] * 9 + [[[0, 1], [1, 0]]] * 3 + [[[1, 0], [1, 0]]] * 5)
    assert strata.cochran_mantel_haenszel(layers).statistic == pytest.approx(3)
    assert strata.exact_stratified_p(layers) == pytest.approx(paired.exact_mcnemar(9, 3))


def test_g2_keeps_its_digits_with_huge_counts():
    fit = independence(np.array([[1e15, 1e15 - 4e7], [1e15 - 4e7, 1e15]]))
    assert fit.likelihood_ratio.statistic == pytest.approx(fit.pearson.statistic, rel=1e-6)
