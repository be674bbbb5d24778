import numpy as np
import pandas as pd
import pytest

import engine
from engine.analyses.resampling.anova import AnovaAnalysis
from engine.data.simulated import simulated_trials
from engine.design.terms import Formula
from engine.errors import InputError
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.project.examples import examples
from engine.stats.anova import Cells, arcsine
from main import main
from tests.cases import REFERENCE, assert_matches, case_data, load_case

INTERCEPTS = "correct ~ clause * phrase + (1 | subject) + (1 | item)"


def analysis(formula=INTERCEPTS, item="item", **options):
    return AnovaAnalysis(ModelSpec(Formula.parse(formula), **options), "subject", item)


def test_the_reference_case():
    case = load_case("anova_ceiling")
    data, anova = case_data(case), analysis(case["formula"])
    result, experiment = anova.run(data, Progress()), anova.experiment(data)
    got = {"n_obs": experiment.model.n_obs, "empirical_logit": {}}
    for scale, title in (("raw", "ANOVA"), ("arcsine", "Arcsine ANOVA")):
        got[scale] = {
            key: [
                dict(zip(("term", "statistic", "df1", "df2", "mse", "p"), (term, *row[2:]), strict=True))
                for term, row in zip(("rc", "np", "rc:np"), result.table(title).rows[index::3], strict=True)
            ]
            for index, key in enumerate(("f1", "f2", "min_f"))
        }
    for unit in ("subject", "item"):
        fit = experiment.weighted_regression(unit)
        rows = [{"term": n, "estimate": b, "se": se} for n, b, se in zip(fit.names, fit.beta, fit.se, strict=True)]
        own = {"n_params": len(rows) + 1, "df_residual": fit.df, "coefficients": rows}
        got["empirical_logit"][f"by_{unit}"] = vars(fit) | own
    assert_matches(got, case)


def test_an_unbalanced_mixed_design_agrees_with_car():
    """y <- matrix(sin((1:33)^2), 11, byrow = TRUE); g <- factor(rep(1:2, c(4, 7))), with sum contrasts;

    summary(Anova(lm(y ~ g), idata = data.frame(w = gl(3, 1)), idesign = ~w, type = 3))
    """
    unit, within = np.indices((11, 3)).reshape(2, -1)
    cells = Cells(unit, [1 * (unit >= 4), within], [2, 3])
    table = cells.totals(np.sin(np.arange(1, 34.0) ** 2))
    tests = [cells.test(table, effect) for effect in ((0,), (1,), (0, 1))]
    assert [(test.df1, test.df2) for test in tests] == [(1, 9), (2, 18), (2, 18)]
    assert [test.statistic for test in tests] == pytest.approx([0.05446918783, 0.4965207497, 0.6992913165], rel=1e-7)
    assert [test.p for test in tests[1:]] == pytest.approx([0.5685315262, 0.4754399761], rel=1e-7)


def test_the_correction_moves_only_the_extremes():
    corrected = arcsine(np.array([0.0, 1, 5]), np.full(3, 5.0), True)
    assert np.sin(corrected) ** 2 == pytest.approx([0.05, 0.2, 0.95])


def test_a_separate_regression_is_that_subjects_firth_fit():
    data = simulated_trials()
    experiment = analysis().experiment(data)
    coefficients = experiment.separate_regressions(experiment.cells("subject"))[1]
    own = engine.fit(data[data.subject == "s3"], "correct ~ clause * phrase", coding="sum", method="penalized")
    assert coefficients[2] == pytest.approx(own.coefficients["estimate"].to_numpy(), abs=1e-5)


def test_subjects_with_an_empty_cell_are_named():
    data = simulated_trials().query("not (subject == 's7' and clause == 'object' and phrase == 'lexical')")
    result = analysis().run(data, Progress())
    assert any("empty cell: s7." in notice.text for notice in result.notices)
    assert result.table("ANOVA").column("Residual df")[:2] == [18, 15]


def test_counts_equal_the_trials_that_they_stand_for():
    data = simulated_trials()
    tallied = data.groupby(["subject", "clause", "phrase", "correct"], observed=True).size().reset_index(name="n")
    formula = "correct ~ clause * phrase + (1 | subject)"
    one = analysis(formula, "").run(data, Progress()).table("Verdicts")
    other = analysis(formula, "", counts="n").run(tallied, Progress()).table("Verdicts")
    assert np.array([row[1:] for row in other.rows]) == pytest.approx(np.array([row[1:] for row in one.rows]), abs=1e-5)


@pytest.mark.parametrize(("formula", "cause"), [("rating ~ clause", "two values"), ("correct ~ age", "is a number")])
def test_what_anova_cannot_take_is_refused(formula, cause):
    with pytest.raises(engine.InputError, match=cause):
        analysis(formula).run(simulated_trials(40), Progress())


def test_the_example_shows_the_spurious_interaction():
    data, analyses = next(example for example in examples() if example.file == "relative_clauses.csv").load()
    assert (len(data), data.child.nunique(), data.item.nunique()) == (696, 24, 8)
    result = analyses[0].run(data, Progress())
    pooled = result.table("Proportions by condition").column("Pooled")
    assert pooled == pytest.approx([0.689, 0.843, 0.897, 0.957], abs=0.01)
    p = pd.Series({row[0]: row[-1] for row in result.table("Verdicts").rows})
    assert p[["ANOVA, F1", "ANOVA, F2"]].max() < 0.05 < p[["Ordinary logit", "Mixed logit"]].min()
    assert "percentage points" in result.blocks[0].text


def test_the_command(capsys):
    path = str(REFERENCE / "data/sim_ceiling.csv")
    assert main(["anova", path, "correct ~ rc * np", "--subject", "subject", "--item", "item"]) == 0
    assert "6.80" in capsys.readouterr().out
    assert main(["anova", path, "correct ~ rc * np"]) == 2


def test_an_interaction_without_its_parts_is_refused():
    data, analysis = AnovaAnalysis.demonstration()
    with pytest.raises(InputError, match="all its parts"):
        analysis.with_value("model.formula", Formula.parse("correct ~ clause / phrase")).run(data, Progress())
