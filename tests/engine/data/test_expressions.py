import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.dataset import Dataset
from engine.data.expressions import evaluate
from engine.data.expressions.functions import FUNCTIONS
from engine.data.expressions.tokens import columns_in, relabelled_in, renamed_in, spelled_column, spelled_text
from engine.data.preview import preview
from engine.data.steps.compute import Compute
from engine.errors import InputError
from engine.progress import Progress

T, F, NA = "TRUE", "FALSE", None
TABLE = pd.DataFrame(
    {
        "x": [1.0, 2.0, np.nan, 4.0],
        "response": pd.Categorical(["f", "j", None, "timeout"], ["timeout", "j", "f"]),
        "key": pd.Categorical(["f", "f", "j", "j"]),
        "digit": pd.Categorical(["1", "02", "3", "none"]),
        "size": pd.Categorical(["low", "high", "mid", None], ["low", "mid", "high"], ordered=True),
        "ok": pd.Categorical(["True", "False", "True", None]),
        "reaction time": [100.0, 200.0, 300.0, 400.0],
    }
)


def values(text, table=TABLE):
    return [None if pd.isna(value) else value for value in evaluate(text, table).column().tolist()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("response == key", [T, F, NA, F]),
        ("key != response", [F, T, NA, T]),
        ('x != "None"', [T, T, NA, T]),
        ("key == 1", [F, F, F, F]),
        ("x ** 2 − 1 ≥ 3 and key ≠ ‘j’", [F, T, F, F]),
        ("digit = x", [T, T, NA, F]),
        ("x > 1 and key == 'f'", [F, T, F, F]),
        ("x > 1 | key == 'j'", [F, T, T, T]),
        ("not x > 1 or FALSE", [T, F, NA, F]),
        ("response in ('f', 'absent')", [T, F, NA, F]),
        ("x not in (1, 4)", [F, T, NA, F]),
        ('size >= "mid"', [F, T, T, NA]),
        ("ok and x < 2", [T, F, NA, F]),
        ("ok == (x > 0)", [T, F, NA, NA]),
        ("(x > 1) + ok", [1, 1, NA, NA]),
        ("-2^2 + 2^3^2 - 8 / 2 / 2 - 1 - 7 % 4", [502] * 4),
        ("x ^ 0", [1, 1, NA, 1]),
        ("1 / (x - 1)", [NA, 1, NA, 1 / 3]),
        ("log2(x - 2)", [NA, NA, NA, 1]),
        ("`reaction time` / 100", [1, 2, 3, 4]),
        ("if_else(x > 1, 'slow', key)", ["f", "slow", NA, "slow"]),
        ("if_else(x > 1, NA, size)", ["low", NA, NA, NA]),
        ("if_else(x > 1, key, NA)", [NA, "f", NA, "j"]),
        ("if_else(key == 'f', x, NA)", [1, 2, NA, NA]),
        ("fill_missing(response == key, FALSE)", [T, F, F, F]),
        ("fill_missing(response, 'none')", ["f", "j", "none", "timeout"]),
        ("is_missing(x)", [F, F, T, F]),
        ("number(digit)", [1, 2, 3, NA]),
        ("round(x / 2) + round(-1.005, 2) * 0", [1, 1, NA, 2]),
        ("round(1.005, 2)", [1.01] * 4),
        ("row_mean(x, `reaction time`)", [50.5, 101, 300, 202]),
        ("mean(x, key)", [1.5, 1.5, 4, 4]),
        ("median(x) + total(x)", [9] * 4),
        ("sd(x, key)", [0.5**0.5, 0.5**0.5, NA, NA]),
        ("row_number() * 10 + row_number(key)", [11, 22, 31, 42]),
        ("previous(response, key)", [NA, "f", NA, NA]),
        ("previous(x)", [NA, 1, 2, NA]),
        ("contains(response, 'out')", [F, F, NA, T]),
        ("upper(part(response, 1, 2))", ["F", "J", NA, "TI"]),
        ("join(key, '-', x)", ["f-1", "f-2", NA, "j-4"]),
    ],
)
def test_values(text, expected):
    assert values(text) == expected
    assert values(text, TABLE.iloc[:0]) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("respons == key", 'Did you mean "response"'),
        ("key == filler", "double quotes"),
        ("key == 'F'", 'Did you mean "f"'),
        ("x == NA", "is_missing"),
        ("key + 1", '"key" is text'),
        ("key < 'j'", '"key" is text'),
        ("size < 'huge'", "not a level"),
        ("x and ok", "not true or false"),
        ("1 < x < 3", "chained"),
        ("(x + 1", "ends too early"),
        ("x 1", "character 3"),
        ("key == 'f", "never closed"),
        ("lg(x)", "Did you mean log"),
        ("log(x, 2)", r"log\(x\)"),
        ("__import__('os')", "no function"),
        ("x.__class__", "no column"),
        ("(" * 3000 + "x" + ")" * 3000, "nested"),
        ("-" * 3000 + "x", "nested"),
        ("x+" * 6000 + "x", "characters"),
    ],
    ids=lambda text: text[:20],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        evaluate(text, TABLE)


def test_a_long_sum_is_not_nesting():
    assert values("+".join(["x"] * 2000))[0] == 2000


ATOMS = [*map(spelled_column, TABLE.columns), "0", "2", "1e308", "'f'", "''", "NA", "TRUE"]
SYMBOLS = [*"+-*/^%<>(),!`'\" .", "==", "!=", " and ", " or ", " not ", " in "]
WELL_FORMED = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/^%<>=&|", "!="]), inner)
        | st.builds(
            lambda f, args: f"{f}({', '.join(args)})", st.sampled_from([*FUNCTIONS]), st.lists(inner, max_size=3)
        )
    ),
    max_leaves=6,
)
PIECES = st.sampled_from([*ATOMS, *SYMBOLS, *(f"{name}(" for name in FUNCTIONS)]) | st.text(max_size=2)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(WELL_FORMED, st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3), PIECES), max_size=2), st.integers(0, 4))
def test_mangled_input_gives_a_column_or_an_input_error(text, damage, rows):
    for at, cut, piece in damage:
        text = text[:at] + piece + text[at + cut :]
    renamed = renamed_in(relabelled_in(text, "key", {"f": "g"}), "x", "y z")
    assert "x" not in columns_in(renamed) or "`" in text
    with contextlib.suppress(InputError):
        assert len(evaluate(text, TABLE.iloc[:rows]).column()) == rows


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(min_size=1), st.text(min_size=1))
def test_any_name_and_level_can_be_written(name, level):
    table = pd.DataFrame({name: pd.Categorical([level])})
    assert values(renamed_in(f"old == {spelled_text(level)}", "old", name), table) == [T]


def test_renaming_and_relabelling_touch_only_what_they_should():
    assert renamed_in("log(log) + x1 + (key == 'log')", "log", "my log") == "log(`my log`) + x1 + (key == 'log')"
    text = "key == 'f' or 'f' != key or response == 'f' or key not in ('j', 'f')"
    assert relabelled_in(text, "key", {"f": "left"}) == (
        'key == "left" or "left" != key or response == \'f\' or key not in (\'j\', "left")'
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("key == 1", "can never equal"),
        ("key != TRUE", "can never equal"),
        ('x == "yes"', "can never equal"),
        ('response == ""', "is_missing"),
        ("x > 1,5", "decimal point"),
        ("sum(x)", "total"),
    ],
)
def test_the_preview_names_a_likely_slip(text, cause):
    dataset = Dataset("trials", "Trials", TABLE)
    with pytest.raises(InputError, match=cause):
        preview(dataset, {dataset.id: dataset}, 0, Compute(name="new", expression=text), TABLE, Progress())
