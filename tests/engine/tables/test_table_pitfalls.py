"""Faults that users met in similar programs, and degenerate input."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import engine
from engine.analyses.tables.base import LevelValues
from engine.analyses.tables.binomial import BinomialAnalysis
from engine.analyses.tables.cochran import CochranAnalysis
from engine.analyses.tables.crosstab import SHORT, CrosstabAnalysis
from engine.analyses.tables.goodness_of_fit import GoodnessOfFitAnalysis
from engine.analyses.tables.paired import PairedAnalysis
from engine.data.typed_table import CountTable
from engine.errors import InputError
from engine.progress import Progress
from engine.results.plain import as_text

TABLE = CrosstabAnalysis("count", "a", "b")
EVERY_KIND = [
    TABLE.but(steps=True),
    TABLE.but(layer="c", test="exact"),
    PairedAnalysis("count", "a", "b", steps=True),
    CochranAnalysis("count", ("a", "b", "c"), "0", pairwise=True),
    GoodnessOfFitAnalysis("count", "a", steps=True),
    BinomialAnalysis("count", "a"),
]


def frame(counts):
    counts = np.array(counts, float, ndmin=3)
    return CountTable(("c", "a", "b"), tuple(tuple(map(str, range(size))) for size in counts.shape), counts).to_frame()


def run(analysis, data):
    return analysis.run(data, Progress())


def rows(result, title):
    return {row[0]: row[1:] for row in result.table(title).rows}


def test_paired_categories_match_by_label():
    before, after = ["yes", "yes", "no", "no", "no"], ["no", "yes", "no", "yes", "yes"]
    data = pd.DataFrame(
        {"before": pd.Categorical(before, ["yes", "no"]), "after": pd.Categorical(after, ["no", "yes"])}
    )
    analysis = PairedAnalysis(row="before", column="after", event="yes")
    result = run(analysis, data)
    assert '1 changed from "yes" to "no", and 2 from "no" to "yes"' in result.blocks[1].text
    renamed = data.astype(str).replace({"yes": "a", "no": "z"})[::-1]
    other = run(analysis.but(event="a"), renamed)
    for title in "Tests of change", "Size of the change", "Agreement":
        assert other.table(title).rows == result.table(title).rows


@pytest.mark.parametrize("values", [(0, 1), (False, True), ("no", "yes")])
def test_the_outcome_may_be_stored_in_any_way_and_the_sign_is_that_of_a_model(values):
    data = pd.DataFrame({"a": [0, 0, 1, 1], "b": [*values, *values], "count": [109, 31, 122, 17]})
    result = run(TABLE, data)
    slope = engine.fit(data, "b ~ a", counts="count").coefficients["estimate"].iloc[1]
    assert np.log(rows(result, "Effect sizes")["Odds ratio"][0]) == pytest.approx(slope)
    assert f'b = "{str(values[1]).upper() if values[1] is True else values[1]}" were 0.49 times' in result.write_up


def test_the_user_picks_event_and_baseline():
    result = run(TABLE.but(event="0", baseline="1"), frame([[31, 109], [17, 122]]))
    assert 'odds of b = "0" were 2.04 times as high for a = "0" as for "1"' in result.blocks[1].text
    assert rows(result, "Effect sizes")["Relative risk"][0] == pytest.approx((31 / 140) / (17 / 139))


def test_labels_and_numbers_follow_the_level_order_together():
    data = frame([[31, 109], [17, 122]])
    turned = data.assign(a=data["a"].cat.reorder_categories(["1", "0"]))
    assert run(TABLE, turned).table("Counts").rows[0] == ("1", 17, 122, 139)
    assert run(TABLE.but(baseline="0"), turned).write_up == run(TABLE, data).write_up


def test_an_empty_cell_gives_an_exact_interval_and_a_labelled_correction():
    result = run(TABLE.but(output=SHORT), frame([[0, 10], [5, 5]]))
    sizes = rows(result, "Effect sizes")
    limit = stats.contingency.odds_ratio([[0, 10], [5, 5]]).confidence_interval().high
    assert sizes["Odds ratio, exact interval"] == pytest.approx((0, 0, limit))
    assert sizes["Odds ratio, ½ added to every cell"][0] == pytest.approx(0.5 * 5.5 / (10.5 * 5.5))
    assert "Fisher's exact test, p = .033" in result.blocks[0].text
    assert "X² = 6.67" in run(TABLE.but(test="chi_square"), frame([[0, 10], [5, 5]])).blocks[0].text


@pytest.mark.parametrize("analysis", EVERY_KIND)
def test_counts_equal_the_expanded_data_and_are_never_expanded(analysis):
    data = frame([[[12, 5], [7, 16]], [[3, 9], [8, 4]]])
    expanded = data.loc[data.index.repeat(data["count"].astype(int))]
    assert as_text(run(analysis, data)) == as_text(run(analysis.but(counts=""), expanded))
    assert "64,000,000,000,000" in run(analysis, data.assign(count=data["count"] * 1e12)).subtitle


@pytest.mark.parametrize("analysis", EVERY_KIND)
def test_any_column_name_works(analysis):
    data, names = frame([[[12, 5], [7, 16]], [[3, 9], [8, 4]]]), {"a": "{0} dose (mg)", "b": "反応 {}", "count": "n`%s"}
    text = as_text(run(analysis, data))
    for old, new in names.items():
        analysis = analysis.renamed(old, new)
    result = run(analysis, data.rename(columns=names))
    assert "{0} dose (mg)" in result.write_up and result.methods
    assert len(as_text(result).split("\n\n")) == len(text.split("\n\n"))


def test_a_large_sparse_table_gets_a_labelled_monte_carlo_p():
    result = run(TABLE.but(output=SHORT), frame(np.random.default_rng(1).poisson(1.5, (30, 30))))
    assert "Monte Carlo" in result.blocks[0].text and "standard error" in result.table("Tests").note


def test_empty_rows_are_set_aside_and_missing_values_counted():
    data = frame([[0, 0, 0], [0, 31, 109], [0, 17, 122]])
    data.loc[9] = [None, "1", "0", 4.0]
    result = run(TABLE.but(event="0"), data)
    assert result.notices[0].text == 'Set aside for being empty: row "0"; column "0".'
    assert "4 observations left out for missing a" in result.subtitle
    assert rows(result, "Tests")["Pearson X²"][:2] == pytest.approx((4.81141264632, 1))


def test_forgetting_the_counts_is_noticed():
    assert "Counts" in run(TABLE.but(counts=""), frame([[31, 109], [17, 122]])).notices[0].text


def test_pairwise_tests_are_adjusted_and_exact_where_counts_are_small():
    counts = np.array([[30, 10], [12, 28], [1, 4]])
    table = run(TABLE, frame(counts)).table("Pairwise comparisons")
    p = [
        stats.chi2_contingency(counts[:2], correction=False)[1],
        *(stats.fisher_exact(counts[[i, 2]])[1] for i in (0, 1)),
    ]
    assert table.column("Test") == ["chi-square", "exact", "exact"]
    assert table.column("Holm p") == pytest.approx([3 * p[0], 2 * p[1], p[2]])


def test_a_category_that_never_occurred_counts_in_goodness_of_fit():
    fit = GoodnessOfFitAnalysis("count", "b")
    assert rows(run(fit, frame([[10, 0, 20]])), "Tests")["Pearson X²"][:2] == (20, 2)
    unlisted = frame([[10, 0, 20]]).drop(index=1)
    assert run(fit, unlisted).notices[0].remedies[0].label == "Include with a count of 0"
    given = fit.but(proportions=LevelValues.parse("0=25%, 1=1/4, 2=0.5"))
    assert run(given, unlisted).table("Counts").column("Expected") == [7.5, 15, 7.5]


@pytest.mark.parametrize(
    ("analysis", "data", "cause"),
    [
        (TABLE, frame([[1, 2]]), "needs two rows"),
        (TABLE, frame([[0, 0], [0, 0]]), "always 0"),
        (TABLE, frame([[1, 2], [3, 4]])[:0], "no rows"),
        (TABLE, frame([[1, -2], [3, 4]]), "must hold counts"),
        (TABLE, frame([[1, np.inf], [3, 4]]), "infinite"),
        (TABLE, pd.DataFrame({"a": np.arange(5000) / 7, "b": np.arange(5000) % 2, "count": 1}), "5,000 different"),
        (TABLE.but(column="a"), frame([[1, 2], [3, 4]]), "chosen twice"),
        (TABLE.but(event="x"), frame([[1, 2], [3, 4]]), 'event "x"'),
        (TABLE.but(layer="c"), frame([[[1, 2], [0, 0]], [[0, 0], [3, 4]]]), "In no layer"),
        (TABLE.but(row_scores=LevelValues.parse("0=1, 1=1")), frame([[1, 2], [3, 4]]), "not all be the same"),
        (PairedAnalysis("", "a", "b"), pd.DataFrame({"a": ["x", "y"], "b": ["X", "Y"]}), "matched by label"),
        (CochranAnalysis("", ("a", "b")), frame(np.ones((3, 3))), "Choose the event"),
        (GoodnessOfFitAnalysis("count", "b", LevelValues.parse("0=1, 1=0")), frame([[1, 2]]), "greater than 0"),
        (GoodnessOfFitAnalysis("count", "b", LevelValues.parse("0=1")), frame([[1, 2]]), 'proportion for "1"'),
        (BinomialAnalysis("count", "b", proportion=1), frame([[1, 2]]), "between 0 and 1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(analysis, data, cause):
    with pytest.raises(InputError, match=cause):
        run(analysis, data)


@pytest.mark.parametrize("seed", range(40))
def test_odd_tables_give_valid_p_values_or_a_refusal(seed):
    rng = np.random.default_rng(seed)
    counts = rng.choice([0, 1, 2, 10.0 ** rng.choice([1, 7, 15])], rng.integers((1, 2, 2), 4), p=[0.55, 0.25, 0.1, 0.1])
    for analysis in EVERY_KIND:
        try:
            result = run(analysis, frame(counts))
        except InputError as error:
            assert str(error).endswith(".")
            continue
        assert "p = —" not in result.blocks[0].text
        tables = [block for block in result.blocks if "p" in [each.name for each in getattr(block, "headings", ())]]
        assert not any(p < 0 or p > 1 for table in tables for p in table.column("p"))


def test_simulated_pairwise_tests_have_enough_draws_to_survive_adjustment():
    counts = np.random.default_rng(1).poisson(3, (20, 12))
    counts[0] = [40, 40, *[1] * 10]
    table = run(TABLE.but(output=SHORT.but(pairwise=True)), frame(counts)).table("Pairwise comparisons")
    assert table.column("Holm p")[0] < 0.05


def test_an_identifier_is_no_variable_of_a_table():
    data = pd.DataFrame({"id": [f"p{row}" for row in range(30)], "answer": ["yes", "no"] * 15})
    with pytest.raises(InputError, match="as an identifier is"):
        CrosstabAnalysis(row="id", column="answer").run(data, Progress())


def test_typed_scores_take_decimal_commas():
    assert LevelValues.parse("low=1,5, mid=5/2,high=4").pairs == (("low", 1.5), ("mid", 2.5), ("high", 4))


def test_a_reversal_within_chance_is_no_paradox():
    data = pd.DataFrame({"layer": list("aaaabbbb"), "row": list("xxyyxxyy"), "column": list("nynynyny")})
    data["n"] = [30, 10, 21, 6, 10, 20, 16, 30]
    result = CrosstabAnalysis("n", "row", "column", "layer").run(data, Progress())
    (notice,) = (notice for notice in result.notices if "other way" in notice.text)
    assert notice.severity == "info" and "may be chance" in notice.text
