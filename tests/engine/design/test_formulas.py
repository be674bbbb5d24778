"""Reading and writing formulas, and their model matrices against R's (tests/reference/regression.R)."""

import contextlib
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.design.terms import Formula, RandomTerm, Variable, in_order
from engine.models.setup import set_up
from engine.models.spec import ModelSpec
from tests.cases import REFERENCE

R = json.loads((REFERENCE / "regression.json").read_text())
BIRTHS = pd.read_csv(REFERENCE / "data/birthwt.csv")
SEEDED = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("case", R["matrices"], ids=lambda case: f"{case['formula']}, {case['coding']}")
def test_model_matrix_is_that_of_r(case):
    model = set_up(BIRTHS, ModelSpec(Formula.parse(case["formula"]), coding=case["coding"]))
    assert model.design.names == case["names"]
    x = model.design.matrix(model.settings, len(BIRTHS))[np.array(R["matrix_rows"]) - 1]
    np.testing.assert_allclose(x, case["rows"], rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("y~a*b", "y ~ a + b + a:b"),
        ("y ~ (a + b + c)^2 - b:c", "y ~ a + b + c + a:b + a:c"),
        ("y ~ a/b", "y ~ a + a:b"),
        ("y ~ a - 1", "y ~ 0 + a"),
        ("y ~ a + a + b:a + a:b", "y ~ a + a:b"),
        ("y ~ (1 | a/b)", "y ~ 1 + (1 | a) + (1 | b:a)"),
        ("y ~ (x || g)", "y ~ 1 + (1 + x || g)"),
        ("`y` ~ strata(set) + x", "y ~ x + strata(set)"),
    ],
)
def test_shorthand(text, meaning):
    assert Formula.parse(text) == Formula.parse(meaning)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y", "needs a .~."),
        ("y ~", "ends there"),
        ("y ~ a b", "back ticks"),
        ("y ~ 1 | g", "in brackets"),
        ("y ~ x^2", "poly"),
        ("y ~ .", "Name each predictor"),
        ("log(y) ~ x", "outcome cannot be"),
        ("y ~ scale(log(x))", "not another function"),
        ("y ~ __import__('os')", "cannot use"),
        ("y ~ strata(a) + strata(b)", "only one"),
        ("y ~ x * strata(a)", "joins predictors"),
        ("y ~ " + "(" * 500 + "a" + ")" * 500, "deep"),
        ("y ~ " + "*".join("abcdefghijklmnopqrstuvwx"), "500 terms"),
    ],
)
def test_a_bad_formula_says_why(text, cause):
    with pytest.raises(engine.InputError, match=cause):
        Formula.parse(text)


names = st.one_of(st.sampled_from(["a", "b", "c", "1", "log", "offset", "cbind", "."]), st.text(min_size=1, max_size=5))
variables = st.one_of(
    st.builds(Variable, names, st.sampled_from(["", "", "log", "factor"])),
    st.builds(Variable, names, st.just("rcs"), st.sampled_from([(4.0,), (-1.5, 2e-7, 3e20)])),
)
terms = st.lists(st.lists(variables, min_size=1, max_size=3, unique=True).map(tuple), max_size=4).map(in_order)
random_terms = st.builds(RandomTerm, st.tuples(names), terms)


@SEEDED
@given(
    st.builds(
        Formula,
        names,
        terms,
        st.lists(random_terms, max_size=1).map(tuple),
        st.booleans(),
        st.lists(variables, max_size=1).map(tuple),
        trials=st.just("") | names,
        strata=st.just("") | names,
    )
)
def test_a_formula_reads_back_from_its_text(formula):
    def unordered(formula):
        """The order within an interaction follows first mention, which the text may change."""
        random = [(term.group, [set(slope) for slope in term.slopes]) for term in formula.random]
        return formula.but(terms=(), random=()), [set(term) for term in formula.terms], random

    again = Formula.parse(str(formula))
    assert unordered(again) == unordered(formula)
    assert Formula.parse(str(again)) == again


PIECES = ["low", "bwt", "age", "race", "smoke", "lwt", "poly(", "rcs(", "log(", "factor(", "offset(", "strata(", "c("]
PIECES += ["cbind(", "0", "1", "2", "1e999", *"~+-*/:^()|,`\\. '\0é"]
SOUND = [
    ["low", "~", "race", "*", "smoke", "+", "rcs(", "age", ",", "3", ")", "+", "offset(", "log(", "lwt", ")", ")"],
    ["cbind(", "low", ",", "age", ")", "~", "(", "race", "+", "smoke", ")", "^", "2", "+", "strata(", "lwt", ")"],
    ["bwt", "~", "poly(", "lwt", ",", "2", ")", "+", "smoke", "+", "(", "1", "+", "smoke", "|", "race", ")"],
]


@settings(SEEDED, max_examples=300)
@given(st.sampled_from(SOUND), st.lists(st.tuples(st.integers(0, 16), st.sampled_from(["", *PIECES])), max_size=3))
def test_a_mangled_formula_fits_or_raises_only_input_error(pieces, edits):
    pieces = list(pieces)
    for place, piece in edits:
        pieces[place] = piece
    with contextlib.suppress(engine.InputError):
        assert np.isfinite(engine.fit(BIRTHS, " ".join(pieces), intervals="wald").log_likelihood)


def test_custom_contrasts_estimate_what_they_name():
    contrasts = {"rest vs white": {"white": -1, "black": 0.5, "other": 0.5}}
    rows = engine.fit(BIRTHS, "bwt ~ race", coding={"race": contrasts}).coefficients
    means = BIRTHS.groupby("race").bwt.mean()
    assert list(rows["label"]) == ["Intercept", "race: rest vs white", "race: remainder 1"]
    assert list(rows["estimate"][:2]) == pytest.approx([means.mean(), (means.black + means.other) / 2 - means.white])


def test_centring_and_default_knots():
    rows = engine.fit(BIRTHS, "bwt ~ center(age)").coefficients
    assert rows["estimate"][0] == pytest.approx(BIRTHS.bwt.mean())
    knots = ", ".join(map(str, BIRTHS.lwt.quantile([0.05, 0.35, 0.65, 0.95])))
    by_number, by_place = (engine.fit(BIRTHS, f"low ~ rcs(lwt, {how})") for how in (4, f"c({knots})"))
    np.testing.assert_allclose(by_number.estimate.beta, by_place.estimate.beta)
