"""The generated scripts give our numbers when R runs them. That needs Rscript on the PATH."""

import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from engine.analyses import registry
from engine.analyses.model.analysis import Inference, ModelAnalysis
from engine.analyses.model.extras import Extras
from engine.analyses.r_code.script import r_script
from engine.analyses.r_code.syntax import aliases, comment, string
from engine.data.simulated import simulated_trials
from engine.design.codings import Coding, Contrast
from engine.design.terms import Formula
from engine.models.fitted import fit_model
from engine.models.spec import ModelSpec
from engine.progress import Progress
from tests.gui.output.gallery import LABELS

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
AWKWARD = 'x`); stop("\n中'


def make_data():
    random, data = (
        np.random.default_rng(5),
        simulated_trials(30, 16)[["subject", "item", "clause", "phrase", "correct"]],
    )
    n, own = len(data), random.normal(size=30)[data["subject"].cat.codes]
    x = random.normal(size=n)
    latent = 0.5 * x + 0.7 * own + random.logistic(size=n)
    return data.assign(
        x=np.where(np.arange(n) % 50 == 7, np.nan, x),
        dose=random.integers(1, 4, n).astype(float),
        n=random.integers(0, 4, n).astype(float),
        tries=6.0,
        half=pd.Categorical(np.where(data["subject"].cat.codes < 11, "early", "late")),
        hits=random.binomial(6, 1 / (1 + np.exp(-0.5 * x - 0.6 * own))).astype(float),
        errors=random.negative_binomial(3, 3 / (3 + np.exp(1 + 0.3 * x + 0.5 * own))).astype(float),
        time=latent + 10,
        grade=pd.cut(latent, [-99, -1, 0.3, 1.5, 99], labels=["poor", "fair", "good", "NA"]),
        pick=pd.Categorical(random.choice(["b", "a", "c"], n)),
        sure=pd.Categorical(np.where((data["clause"] == "subject") | (latent > -2), "yes", "no")),
        **{AWKWARD: pd.Categorical(random.choice([*LABELS, "'=1+1", " "], n))},
    )


DATA = make_data()
CUSTOM = Coding("pick", "custom", contrasts=(Contrast("a against the rest", (("a", 1), ("b", -0.5), ("c", -0.5))),))
III, WALD = Inference(test_type="III"), Inference(statistic="wald")
TOUGH = "`" + AWKWARD.replace("`", "\\`") + "`"


def model(formula, inference=Inference(), **options):  # noqa: B008
    return ModelAnalysis(ModelSpec(Formula.parse(formula), **options), inference=inference)


MODELS = {
    "logistic": model("correct ~ clause * phrase + x", event="no"),
    "awkward labels": model(f"correct ~ {TOUGH} + x", codings=(Coding(AWKWARD, "half", LABELS[3]),)),
    "counts, type III": model("correct ~ clause * pick", III, counts="n", codings=(CUSTOM,)),
    "transforms": model("correct ~ rcs(x, 4) + poly(dose, 2) + scale(time) + center(hits)", counts="n"),
    "probit, out of": model("cbind(hits, tries - hits) ~ factor(dose) + pick", link="probit", coding="helmert"),
    "wald": model("correct ~ clause * pick", WALD, coding="difference"),
    "clusters": model("correct ~ clause + x", cluster="subject"),
    "poisson": model("errors ~ pick + x + offset(log(dose))", coding="sum"),
    "negative binomial": model("errors ~ clause + x", family="negative_binomial"),
    "linear": model("time ~ clause * pick + x", III, weights="n", coding="polynomial"),
    "linear, robust": model("time ~ clause + x", robust=True, counts="n"),
    "overdispersed by default": model("errors ~ clause + x"),
    "rating by default": model("dose ~ clause + x"),
    "ordinal": model("grade ~ clause * x", III, counts="n"),
    "multinomial": model("pick ~ clause + x", baseline="b"),
    "matched sets": model("correct ~ clause + x + strata(subject)"),
    "firth": model("sure ~ clause + x"),
    "crossed": model("correct ~ clause * phrase + (1 + clause | subject) + (1 | item)", method="ml"),
    "uncorrelated": model("correct ~ clause + (1 + clause || subject)", method="ml", coding="half"),
    "quadrature": model("cbind(hits, tries - hits) ~ x + (1 | subject)"),
    "mixed probit": model("correct ~ clause + (1 | subject) + (1 | item)", link="probit"),
    "mixed poisson": model("errors ~ x + (1 | subject) + (1 | subject:clause)"),
    "mixed negative binomial": model("errors ~ x + (1 | subject)", family="negative_binomial", quadrature=1),
    "mixed linear": model("time ~ x + clause + (1 | subject)"),
    "mixed ordinal": model("grade ~ x + (1 | subject)"),
    "firth, type III": model("sure ~ clause * x", III, counts="n"),
    "ceiling": model("sure ~ clause + (1 | subject)"),
    "priors": model("sure ~ clause + x + (1 + phrase | subject) + (1 | item)", method="penalized"),
}


def run_in_r(analysis, data, folder, expressions):
    """The values of some R expressions once the script has run."""
    r_script(analysis, data, Progress()).save(folder / "script.R", Progress())
    values = ", ".join(f"as.numeric(unlist({expression}))" for expression in expressions)
    code = f'source("script.R"); jsonlite::write_json(list({values}), "out.json", digits = NA, na = "null")'
    done = subprocess.run(["Rscript", "-e", code], cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads((folder / "out.json").read_text())


@needs_r
@pytest.mark.parametrize("name", MODELS)
def test_r_gives_our_coefficients_and_tests(name, tmp_path):
    analysis = MODELS[name]
    fit, result = fit_model(DATA, analysis.model, Progress()), analysis.run(DATA, Progress())
    assert fit.penalised == (name in ("firth", "firth, type III", "ceiling", "priors"))
    p = 'na.omit(tests[rownames(tests) != "(Intercept)", ncol(tests)])'
    estimates, errors, tests = run_in_r(analysis, DATA, tmp_path, ["estimates[, 1]", "estimates[, 2]", p])
    close = 2e-3 if fit.is_mixed else 1e-4  # in standard errors; R's mixed fits stop sooner
    ours = fit.coefficients
    assert np.abs((estimates - ours["estimate"]) / ours["se"]).max() < close
    assert errors == pytest.approx(ours["se"].tolist(), rel=5 * close)
    rows = [row for row in result.table("Tests of terms").rows if "linear" not in row[0].lower()]
    assert tests == pytest.approx([row[-1] for row in rows], rel=10 * close, abs=1e-9)


def cell(table, row, column):
    return lambda result: next(each for each in result.table(table).rows if str(each[0]).startswith(row))[column]


def options(tag, **chosen):
    return registry()[tag](**chosen)


OTHERS = {
    "two by two": (
        options("table", row="clause", column="correct", counts="n", event="no", baseline="subject"),
        {
            "pearson$statistic": cell("Tests", "Pearson", 1),
            "likelihood_ratio[3]": cell("Tests", "Likelihood", 3),
            "fisher$p.value": cell("Tests", "Fisher's", 3),
            "odds_ratio[2]": cell("Effect sizes", "Odds ratio", 2),
            "relative_risk[3]": cell("Effect sizes", "Relative risk", 3),
        },
    ),
    "layers": (
        options("table", row="clause", column="correct", layer=AWKWARD),
        {
            "cmh$statistic": cell("Tests in layers", "Cochran", 1),
            "cmh$conf.int[1]": cell("Adjusted and crude effects", "Common odds", 2),
        },
    ),
    "larger table": (
        options("table", row=AWKWARD, column="dose"),
        {"pearson$p.value": cell("Tests", "Pearson", 3), "cramers_v": cell("Nominal association", "Cramér", 1)},
    ),
    "goodness of fit": (options("goodness_of_fit", column="dose"), {"pearson$p.value": cell("Tests", "Pearson", 3)}),
    "binomial": (
        options("binomial_test", column="grade", proportion=0.3, counts="n"),
        {"exact$conf.int[1]": cell("Proportion", "Exact", 2), "wilson[2]": cell("Proportion", "Wilson", 3)},
    ),
    "paired": (
        options("paired_table", row="correct", column="sure"),
        {"symmetry[1]": cell("Tests of change", "McNemar", 1), "cohens_kappa": cell("Agreement", "Cohen", 1)},
    ),
    "cochran": (options("cochran_q", measures=("correct", "sure")), {"q[1]": cell("Tests", "Cochran", 1)}),
    "log-linear": (
        options("loglinear", variables=("pick", "dose", "correct"), counts="n"),
        {"goodness[1]": cell("Goodness of fit", "Likelihood", 1), "tests[4, 1]": cell("Tests of terms", "pick", 1)},
    ),
    "comparison": (
        options("model_comparison", model=model("correct ~ clause + x").model).built_up(),
        {"models[1, 2]": cell("Models", "", 3), "tests[1, 1]": cell("Tests of nested models", "", 1)},
    ),
    "anova": (
        options(
            "anova",
            model=model("correct ~ clause * phrase + (1 | subject) + (1 | item)").model,
            subject="subject",
            item="item",
        ),
        {
            "raw_f1$F[1]": lambda result: result.table("ANOVA").rows[0][2],
            "raw_f2$F[2]": lambda result: result.table("ANOVA").rows[4][2],
            "arcsine_min_f$p[3]": lambda result: result.table("Arcsine ANOVA").rows[8][6],
        },
    ),
    "anova between subjects": (
        options(
            "anova", model=model("correct ~ half * clause + (1 | subject)", counts="tries").model, subject="subject"
        ),
        {f"raw_f1$F[{i + 1}]": lambda result, i=i: result.table("ANOVA").rows[i][2] for i in range(3)},
    ),
    "means": (
        model("time ~ clause * pick + x").but(extras=Extras(means=("pick",))),
        {
            "summary(means)$emmean[1]": lambda result: next(
                b for b in result.blocks if "means" in getattr(b, "title", "")
            ).rows[0][1]
        },
    ),
}


@needs_r
@pytest.mark.parametrize("name", OTHERS)
def test_r_gives_the_numbers_of_the_other_analyses(name, tmp_path):
    analysis, wanted = OTHERS[name]
    result = analysis.run(DATA, Progress())
    found = [value for (value,) in run_in_r(analysis, DATA, tmp_path, wanted)]
    assert found == pytest.approx([ours(result) for ours in wanted.values()], rel=1e-6)


@needs_r
def test_r_reads_every_label_as_it_is(tmp_path):
    codes, letters = run_in_r(
        MODELS["awkward labels"].but(model=model(f"correct ~ {TOUGH}").model),
        DATA,
        tmp_path,
        ["as.integer(d[[2]])", "lapply(levels(d[[2]]), utf8ToInt)"],
    )
    assert codes == (DATA[AWKWARD].cat.codes + 1).tolist()
    assert "".join(map(chr, letters)) == "".join(DATA[AWKWARD].cat.categories)


@pytest.mark.parametrize("tag", registry())
def test_every_analysis_has_a_script(tag, tmp_path):
    data, analysis = registry()[tag].demonstration()
    script = r_script(analysis, data, Progress(), ("Dropped the fillers.",))
    assert "Dropped the fillers." in script.text() and ("print(" in script.text() or "NO EXACT" in script.text())
    if shutil.which("Rscript"):
        assert run_in_r(analysis, data, tmp_path, ["1"]) == [[1]]


def test_the_script_says_where_r_differs():
    for analysis in model("pick ~ x + (1 | subject)"), model("errors ~ x + (1 | subject)", family="negative_binomial"):
        assert "NO EXACT EQUIVALENT" in r_script(analysis, DATA, Progress()).text()
    assert "NO EXACT EQUIVALENT" not in r_script(MODELS["logistic"], DATA, Progress()).text()


def test_text_cannot_leave_a_string_or_a_comment():
    assert string('a"); stop("\\\n中') == r'"a\"); stop(\"\\\n\u4e2d"'
    assert all(line.startswith("# ") for line in comment("a\nstop()\rb\u2028" * 40).splitlines())
    assert list(aliases(["a b", "a_b", "if", "中", "文", ".x"]).values()) == ["a_b_2", "a_b", "vif", "v", "v_2", "x"]


def test_saving_spares_a_file_that_is_not_its_own(tmp_path):
    (tmp_path / "fit-data.csv").write_text("precious")
    script = r_script(MODELS["logistic"], DATA, Progress())
    assert [script.save(tmp_path / "fit.R", Progress()).name for _ in range(2)] == ["fit-data-2.csv"] * 2
    assert (tmp_path / "fit-data.csv").read_text() == "precious"
    assert set(pd.read_csv(tmp_path / "fit-data-2.csv")) == {"correct", "clause", "phrase", "x"}
