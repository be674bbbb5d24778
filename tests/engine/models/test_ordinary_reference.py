"""Models without random effects against R."""

import math

import pytest

from engine.models.term_tests import global_tests, linearity_tests, parallel_slopes_test, term_tests
from engine.progress import Progress
from tests.cases import assert_matches, case_names, fit_case, load_case
from tests.pages import profile_intervals

# Goodness of fit, residuals and predictions have tests of their own.
DIAGNOSTICS = {"deviance", "null_deviance", "pearson_chisq", "vif", "r2", "r_squared", "concordance"}
DIAGNOSTICS |= {"hosmer_lemeshow", "first_rows", "first_probabilities", "emmeans"}


def plain(test):
    return {"statistic": test.statistic, "df": test.df, "p": test.p}


def terms_of(fit, kind, expected):
    """R leaves out, for some families, the terms that an interaction contains."""
    tables = {}
    for name, rows in expected.items():
        tests = term_tests(fit, kind, "lr" if name == "lr" else "wald", Progress())
        named = {":".join(map(str, term)): plain(test) for term, test in tests.items()}
        tables[name] = [{"term": row["term"], **named[row["term"]]} for row in rows]
    return tables


def limits_of(fit):
    limits = profile_intervals(fit)
    return [
        {"term": term, "lower": lower, "upper": upper}
        for term, (lower, upper) in zip(fit.coefficients["term"], limits, strict=True)
    ]


@pytest.mark.parametrize("name", case_names("glm", "ordinal", "multinomial"))
def test_matches_r(name):
    case = load_case(name)
    fit, expected = fit_case(case), case["expected"]
    rows = fit.coefficients
    fields = {
        "n_rows": lambda: len(fit.model.frame.rows),
        "n_trials": lambda: fit.family.sizes.sum(),
        "n_thresholds": lambda: rows["term"].str.contains("|", regex=False).sum(),
        "df_residual": lambda: fit.n_obs - len(fit.estimate.beta),
        "coefficients": lambda: rows.to_dict("records"),
        "aliased": lambda: list(rows["term"][rows["estimate"].isna()]),
        "theta": lambda: math.exp(fit.estimate.extra[0]),
        "global_tests": lambda: {key: plain(test) for key, test in global_tests(fit, Progress()).items()},
        "type2": lambda: terms_of(fit, "II", expected["type2"]),
        "type3": lambda: terms_of(fit, "III", expected["type3"]),
        "profile_ci": lambda: limits_of(fit),
        "cluster_robust": lambda: fit_case(case, cluster=case["cluster"]).coefficients.to_dict("records"),
        "nonlinearity_lr": lambda: plain(*linearity_tests(fit, "lr", Progress()).values()),
        "parallel_slopes_lr": lambda: plain(parallel_slopes_test(fit, Progress())),
    }
    got = {key: fields[key]() if key in fields else getattr(fit, key) for key in expected if key not in DIAGNOSTICS}
    assert fit.converged
    assert_matches(got, case, got)


@pytest.mark.parametrize("name", case_names("firth"))
def test_separated_data_get_the_firth_fit_of_logistf_by_default(name):
    case = load_case(name)
    fit = fit_case(case, method="auto")
    for row in case["expected"]["coefficients"]:  # the case allows either standard error
        row["se"] = row.pop("se_unaugmented")
    rows = fit.coefficients.to_dict("records")
    got = {key: getattr(fit, key) for key in ("n_obs", "n_params", "log_likelihood")}
    got |= {"coefficients": rows, "profile_ci": rows, "penalised_lr_tests": rows}
    assert_matches(got | {"penalised_log_likelihood": fit.estimate.objective}, case)
    assert fit.is_firth and fit.converged
    assert fit.solution.separation.complete == (case["separation"] == "complete")
    tests = term_tests(fit, "II", "lr", Progress())
    assert [test.p for test in tests.values()] == pytest.approx([row["p"] for row in rows[1:]], rel=1e-6)
