"""Fit statistics, residuals, influence and marginal means against R's answers."""

import numpy as np
import pytest

from engine.analyses.model.extras import Extras, extra_blocks
from engine.models.goodness import Goodness, fitted_values, splits
from engine.models.influence import influence
from engine.progress import Progress
from engine.results.blocks import Result
from engine.stats.discrimination import hosmer_lemeshow
from engine.stats.dispersion import pearson_chi_square
from engine.stats.residuals import deviance_residuals
from tests.cases import assert_matches, case_names, fit_case, load_case

FIELDS = {
    *("deviance", "null_deviance", "df_residual", "pearson_chisq", "vif", "n_trials", "r2", "r_squared"),
    *("concordance", "hosmer_lemeshow", "first_rows", "first_probabilities", "emmeans"),
}


def records(table, **names):
    return [dict(zip(names, row, strict=True)) for row in zip(*map(table.column, names.values()), strict=True)]


def from_the_page(fit, case):
    extras = Extras(collinearity=True, means=(case["emmeans"],) if "emmeans" in case else ())
    page, got = Result("", "", tuple(extra_blocks(fit, extras, Progress()))), {}
    if "vif" in case["expected"]:
        factors = page.table("Collinearity").column("VIF")
        terms = [":".join(map(str, term)) for term in fit.model.spec.formula.terms]
        got["vif"] = [{"term": term, "gvif": vif} for term, vif in zip(terms, factors, strict=True)]
    if extras.means:
        title, scale = ("Marginal means", "Mean") if fit.is_linear else ("Marginal means: log-odds", "Log-odds")
        contrasts = records(page.table("Pairwise contrasts"), contrast="Contrast", estimate="Estimate", se="SE", p="p")
        got["emmeans"] = {
            "means": records(page.table(title), level=case["emmeans"], estimate=scale, se="SE"),
            "contrasts": [row | {"contrast": row["contrast"].replace("−", "-")} for row in contrasts],
        }
    return got


@pytest.mark.parametrize("name", case_names("glm"))
def test_glm_matches_r(name):
    case = load_case(name)
    fit = fit_case(case)
    goodness, found = Goodness(fit, Progress()), influence(fit, Progress())
    residuals = deviance_residuals(fit.family, fit.linear_predictor, fit.estimate.extra)
    columns = {"row": fit.model.frame.rows + 1, "fitted": fitted_values(fit)[0], "deviance_residual": residuals}
    columns |= {"hat": found.leverage, "cooks_distance": found.cooks_distance}
    first_rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    got = from_the_page(fit, case) | {
        "deviance": goodness.deviance,
        "null_deviance": goodness.null_deviance,
        "df_residual": fit.df_residual,
        "pearson_chisq": pearson_chi_square(fit.family, fit.linear_predictor, fit.estimate.extra),
        "n_trials": fit.family.sizes.sum(),
        "r_squared": goodness.r_squared.get("R²"),
        "r2": {name[:-3].lower().replace("-", "_"): value for name, value in goodness.r_squared.items()},
        "first_rows": first_rows[:10],
    }
    if fit.family.name == "binomial":
        (split,) = splits(fit)
        pairs, groups = split.ranking.concordance(), hosmer_lemeshow(split.p, split.events, split.others)
        got["concordance"] = {name: getattr(pairs, name) for name in case["expected"]["concordance"]}
        got["hosmer_lemeshow"] = {"group_sizes": groups.sizes, "p": groups.test.p, **vars(groups.test)}
    assert_matches(got, case, FIELDS & set(case["expected"]))


@pytest.mark.parametrize("name", case_names("multinomial", "ordinal"))
def test_category_probabilities_match_r(name):
    case = load_case(name)
    assert FIELDS & set(case["expected"]) == {"first_probabilities"}
    assert_matches({"first_probabilities": fitted_values(fit_case(case)).T[:5]}, case, ["first_probabilities"])


def test_the_remission_example_of_the_textbook():
    fit = fit_case(load_case("glm_remission"))
    page = Result("", "", tuple(extra_blocks(fit, Extras(concordance=True), Progress())))
    assert page.table("Pairs").rows[0][1:] == (162, 136, 21, 5)
    shown = [page.table("Concordance").column(name)[0] for name in ("c", "Somers' D", "Gamma", "Tau-a")]
    assert shown == pytest.approx([0.8549, 0.7099, 0.7325, 0.3276], abs=5e-5)
    curve = page.plots[-1].panels[0].series[1]
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(shown[0])
