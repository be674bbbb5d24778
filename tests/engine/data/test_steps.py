import contextlib
import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from engine.data.columns import as_factor, kind_of
from engine.data.dataset import Dataset, attempt, prepare
from engine.data.recipe import Recipe, recipe_from_json
from engine.data.simulated import simulated_trials
from engine.data.steps import registry
from engine.data.steps.bin import Bin
from engine.data.steps.collapse import Collapse
from engine.data.steps.compute import Compute
from engine.data.steps.cross import Cross
from engine.data.steps.exclude import Exclude
from engine.data.steps.filter import Condition, Filter
from engine.data.steps.join import Join, Pair
from engine.data.steps.lengthen import Lengthen
from engine.data.steps.recode import Recode
from engine.data.steps.residualise import Residualise
from engine.data.steps.scale import Scale
from engine.data.typed_numbers import typed_amount, typed_numbers
from engine.errors import InputError
from engine.progress import Progress

TRIALS = simulated_trials()
every_step = pytest.mark.parametrize("kind", registry().values(), ids=registry())


def run(table, *steps, second=None):
    others = {"second": Dataset("second", "Second", Join.second_table() if second is None else second)}
    return prepare(Dataset("first", "First", table, Recipe(steps=steps)), others, Progress())


def frame(**columns):
    series = {name: pd.Series(values) for name, values in columns.items()}
    return pd.DataFrame({name: s if kind_of(s) == "numeric" else as_factor(s) for name, s in series.items()})


def listed(values):
    return [None if pd.isna(value) else value for value in values]


@every_step
def test_a_step_is_saved_switched_off_and_accounted_for(kind):
    table, step = kind.demonstration()
    untouched = table.copy(deep=True)
    recipe = Recipe(steps=(step,))
    assert recipe_from_json(json.loads(json.dumps(recipe.to_json()))) == recipe
    prepared = run(table, step)
    assert not prepared.table.equals(table)
    assert set(step.makes()) <= set(prepared.summaries)
    assert prepared.reports[0].removed == (0 if step.reshapes else len(table) - len(prepared.table))
    assert len(prepared.account) == 1
    assert_frame_equal(table, untouched)
    assert_frame_equal(run(table, step.but(enabled=False)).table, table)
    with pytest.raises(InputError, match="step 1"):
        run(table, kind())


@every_step
def test_a_step_follows_any_renaming(kind):
    table, step = kind.demonstration()
    expected = run(table, step).table
    names = {name: f'новый `{name}" + 1' for name in [*table.columns, *step.makes()]}
    for old, new in names.items():
        step = step.renamed(old, new)
    assert_frame_equal(run(table.rename(columns=names), step).table, expected.rename(columns=names))


@every_step
def test_degenerate_tables_get_an_answer_or_an_input_error(kind):
    table, step = kind.demonstration()
    variants = [table.iloc[:0], table.iloc[:1], table.iloc[[0] * 5], table.reindex([-1] * 5)]
    for name in set(step.columns()) & set(table.columns):
        variants += [table.assign(**{name: value}) for value in (np.nan, np.inf, 3.0, table["age"] * 1e300)]
        variants += [table.assign(**{name: table["item"]}), table.drop(columns=name)]
    for variant in variants:
        with contextlib.suppress(InputError):
            assert len(run(variant, step).account) == 1


def test_a_failed_step_leaves_no_rows_to_analyse():
    steps = (Compute(name="a", expression="age"), Scale(column="gone", name="b"), Compute(name="c", expression="1"))
    prepared = attempt(Dataset("d", "D", TRIALS, Recipe(steps=steps)), {}, Progress())
    assert prepared.table.empty and "step 2" in prepared.error and '"gone"' in prepared.error
    assert [(bool(r.sentence), bool(r.error)) for r in prepared.reports] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    with pytest.raises(InputError, match="already a column"):
        run(TRIALS, Compute(name="age", expression="1"))


def test_filters_keep_raw_positions_and_account_for_unknown_rows():
    table = frame(rt=[100, 250, None, 900], kind=["filler", "target", "target", None])
    slow = (Condition("rt", ">", value="200"),)
    kept, removed = run(table, Filter(action="keep", conditions=slow)), run(table, Filter(conditions=slow))
    assert list(kept.table.index) == [1, 3] and list(removed.table.index) == [0, 2]
    assert removed.account == (
        "Removed rows where rt is above 200. This removed 2 of 4 rows (50.0%). "
        "Kept 1 row in which a missing value left the condition unknown.",
    )
    assert kept.account[0].endswith("(50.0%). In 1 of these, a missing value left the condition unknown.")
    conditions = (Condition("kind", "in", ("filler", "practice")), Condition("rt", "missing"))
    assert list(run(table, Filter(combine="or", conditions=conditions)).table.index) == [1, 3]
    with pytest.raises(InputError, match='Did you mean "filler"'):
        run(table, Filter(conditions=(Condition("kind", "in", ("Filler",)),)))


def test_exclusion_is_exact_at_the_threshold():
    table = frame(who=["a"] * 10 + ["b"] * 10 + ["c"], ok=[1] * 7 + [0] * 3 + [1] * 6 + [0] * 2 + [None] * 3)
    step = Exclude(group="who", measure="ok", level="1")
    assert len(run(table, step).table) == 21
    assert len(run(table, step.but(statistic="mean", threshold=0.7, side="at most")).table) == 11
    strict = run(table, step.but(missing_as_other=True))
    assert set(strict.table["who"]) == {"a"} and "b (60%) and c (0%)" in strict.account[0]


@pytest.mark.parametrize(
    ("statistic", "method"), [("mean", "mean"), ("median", "median"), ("sd", "std"), ("rows", "size")]
)
def test_summaries_with_counts_equal_those_of_the_expanded_rows(statistic, method):
    expanded = TRIALS.loc[TRIALS.index.repeat(TRIALS["looks"].astype(int))]
    found = Exclude(group="item", measure="age", statistic=statistic, counts="looks").summaries(TRIALS)
    np.testing.assert_allclose(found, expanded.groupby("item")["age"].agg(method))


@pytest.mark.parametrize(
    "step",
    [
        Scale(column="age", method="standardise", within="item", name="new"),
        Bin(column="age", bins=4, name="new"),
        Residualise(column="age", predictors=("clause", "item"), name="new"),
    ],
)
def test_counts_are_honoured(step):
    rows = TRIALS.index.repeat(TRIALS["looks"].astype(int))
    weighted = run(TRIALS, step.but(counts="looks")).table["new"][rows].reset_index(drop=True)
    pd.testing.assert_series_equal(weighted, run(TRIALS.loc[rows], step).table["new"])


def test_recoding_and_crossing():
    table = frame(a=["x", "y", "z", None, "w"], b=[1, 2, 1, 2, 1])
    recode = Recode(column="a", name="r", changes=(("x", "xy"), ("y", "xy"), ("z", "")))
    result = run(table, recode, Cross(first="r", second="b", name="c")).table
    assert listed(result["r"]) == ["xy", "xy", None, None, "w"]
    assert listed(result["c"]) == ["xy / 1", "xy / 2", None, None, "w / 1"]
    with pytest.raises(InputError, match="separator"):
        run(frame(a=["1", "11"], b=["11", "1"]), Cross(first="a", second="b", separator="", name="c"))


def test_bins_match_pandas():
    table = pd.DataFrame({"x": [*np.random.default_rng(3).normal(size=101), np.nan]})
    step = Bin(column="x", name="b", bins=4, boundary="lower")
    assert list(run(table, step).table["b"].cat.codes) == list(pd.qcut(table["x"], 4).cat.codes)
    assert list(run(table, step.but(method="width")).table["b"].cat.codes) == list(pd.cut(table["x"], 4).cat.codes)
    ages = run(frame(x=[17, 18, 65]), Bin(column="x", name="b", method="points", points=(65, 18))).table["b"]
    assert list(ages) == ["under 18", "18 to under 65", "65 or more"] and ages.cat.ordered


def test_scaling_and_residuals_match_other_libraries():
    from scipy.stats import zscore
    from statsmodels.formula.api import ols

    table = TRIALS.assign(age=TRIALS["age"].mask(TRIALS.index % 7 == 0))
    result = run(
        table,
        Scale(column="age", method="standardise", name="z"),
        Scale(column="looks", within="subject", name="c"),
        Residualise(column="looks", predictors=("age", "item", "rating"), name="r"),
        Residualise(column="looks", predictors=("age", "subject"), name="aliased"),
    ).table
    np.testing.assert_allclose(result["z"], zscore(table["age"], ddof=1, nan_policy="omit"))
    np.testing.assert_allclose(result["c"], table["looks"] - table.groupby("subject")["looks"].transform("mean"))
    np.testing.assert_allclose(result["r"].dropna(), ols("looks ~ age + item + rating", table).fit().resid, atol=1e-10)
    np.testing.assert_allclose(
        result["aliased"].dropna(), ols("looks ~ subject", table.dropna()).fit().resid, atol=1e-10
    )


def test_joins_match_by_label_and_never_multiply_rows():
    table, step = (
        frame(id=[7, 8, None, 7]),
        Join(dataset="second", keys=(Pair("id", "no"),), taken=(Pair("g", "group"),)),
    )
    second = frame(no=["009", None, "007", None], group=["a", "b", "c", "d"])
    joined = run(table, step, second=second)
    assert listed(joined.table["g"]) == ["c", None, None, "c"]
    assert "2 rows had no match (8; the key is missing in 1)" in joined.account[0]
    assert list(run(table, step.but(drop_unmatched=True), second=second).table.index) == [0, 3]
    with pytest.raises(InputError, match='more than one row for "7"'):
        run(table, step, second=frame(no=[7, 7], group=["a", "b"]))
    with pytest.raises(InputError, match="No row has a match"):
        run(table, step, second=frame(no=[1], group=["a"]))
    circular = Dataset("second", "Loop", table, Recipe(steps=(step,)))
    with pytest.raises(InputError, match="joined to itself"):
        prepare(circular, {"second": circular}, Progress())


def test_wide_to_long_matches_levels_by_label():
    table = frame(id=["p", "q"], before=["yes", "yes"], after=["no", None])
    long = run(table, Lengthen(stack=("before", "after"), rows_to="case", names_to="time", values_to="said"))
    assert long.reshaped and [listed(row) for row in long.table.to_numpy()] == [
        ["p", "1", "before", "yes"],
        ["p", "1", "after", "no"],
        ["q", "2", "before", "yes"],
        ["q", "2", "after", None],
    ]
    assert long.summaries["said"].levels == ("no", "yes") and long.summaries["time"].levels == ("before", "after")


def test_collapsing_matches_groupby():
    table = TRIALS.assign(clause=TRIALS["clause"].mask(TRIALS.index < 9))
    collapsed = run(table, Collapse.demonstration()[1]).table
    expected = (
        (table["correct"] == "yes").groupby([table["clause"], table["phrase"]], dropna=False).agg(["size", "sum"])
    )
    np.testing.assert_array_equal(collapsed[["trials", "right"]], expected)
    again = run(collapsed, Collapse(by=("phrase",), counts="trials", name="n")).table
    assert list(again["n"]) == [160, 160]


@pytest.mark.parametrize(
    ("text", "numbers"), [("1,5", (1.5,)), ("1, 5", (1, 5)), ("1,5; 2,5", (1.5, 2.5)), ("10,20,30", (10, 20, 30))]
)
def test_typed_cut_points(text, numbers):
    assert typed_numbers(text) == numbers


@pytest.mark.parametrize(
    "step",
    [
        Filter(conditions=(Condition("type", "in", ("filler",)),)),
        Recode(column="type", changes=(("filler", ""),), name="kept"),
    ],
)
def test_a_level_that_new_data_lack_is_in_the_account(step):
    assert 'type has no level "filler"' in run(frame(type=["fill", "test"]), step).account[0]
    assert 'type has no level "filler"' in run(frame(type=[0, 1]), step).account[0]
    assert "has no level" not in run(frame(type=["filler", "test"]), step).account[0]


def test_a_word_among_numbers_is_named():
    with pytest.raises(InputError, match='such as "n/k"'):
        run(frame(age=["31", "n/k"]), Filter(conditions=(Condition("age", ">", value="30"),)))


def test_residuals_of_tiny_numbers():
    step = Residualise(column="looks", predictors=("age",), name="left")
    assert run(TRIALS.assign(looks=TRIALS["looks"] * 1e-300), step).account == run(TRIALS, step).account


@every_step
@pytest.mark.filterwarnings("error")
def test_a_wide_table_draws_no_warning(kind):
    table, step = kind.demonstration()
    wide = pd.concat([table, pd.DataFrame({f"q{n}": np.ones(len(table)) for n in range(110)}, copy=False)], axis=1)
    assert set(step.makes()) <= set(run(wide, step).table)


def test_the_summary_of_an_exclusion_says_who_goes():
    step = Exclude(group="id", measure="ok", level="1", threshold=50)
    assert step.evidence(frame(id=list("aaabbb"), ok=[1, 1, 0, 1, 0, 0])).to_dict("list") == {
        "id": ["b", "a"],
        'Percentage of ok = "1"': [33.3, 66.7],
        "Decision": ["excluded", "kept"],
    }


@pytest.mark.parametrize("text", ["0.25,0.75", "1/4,3/4", "25%,75%", "0,25 0,75", "0,25; 0,75", "0,25, 0,75"])
def test_a_typed_list_with_commas(text):
    assert typed_numbers(text, typed_amount) == (0.25, 0.75)


def test_a_filter_counts_true_as_1():
    table = pd.DataFrame({"seen": pd.Categorical(["TRUE", "FALSE", None])})
    assert Condition("seen", ">", value="0").holds(table).truths[:2].tolist() == [1, 0]
