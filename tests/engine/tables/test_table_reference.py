"""Every table case of tests/reference, read from the analyses' result tables."""

import json

import numpy as np
import pytest

from engine.analyses.tables.base import LevelValues
from engine.analyses.tables.binomial import BinomialAnalysis
from engine.analyses.tables.cochran import CochranAnalysis
from engine.analyses.tables.crosstab import CrosstabAnalysis
from engine.analyses.tables.goodness_of_fit import GoodnessOfFitAnalysis
from engine.analyses.tables.paired import PairedAnalysis
from engine.progress import Progress
from engine.results.blocks import Table
from engine.stats.tables.association import concordance
from engine.stats.tables.chi_square import critical_chi_square
from engine.stats.tables.two_by_two import odds_ratio, relative_risk, risk_difference
from main import main
from tests.cases import REFERENCE, assert_matches, case_data, case_names, load_case

KEYS = {"Statistic": "statistic", "Estimate": "estimate", "SE": "se", "Lower": "lower", "Upper": "upper"}


def named_rows(result):
    return {
        row[0]: {KEYS.get(heading.name, heading.name): cell for heading, cell in zip(block.headings, row, strict=True)}
        for block in result.blocks
        if isinstance(block, Table)
        for row in block.rows
    }


def cells(result, title, totals=False):
    rows = [list(row[1:]) for row in result.table(title).rows]
    return [row[:-1] for row in rows[:-1]] if totals else rows


def run(analysis, case):
    return analysis.but(counts=case.get("weights", "")).run(case_data(case), Progress())


def crosstab(case, **options):
    row, column = case["row"], case["column"]
    levels = case["factors"]
    return run(
        CrosstabAnalysis(row=row, column=column, event=levels[column][0], baseline=levels[row][1], **options), case
    )


@pytest.mark.parametrize("name", case_names("table"))
def test_two_way_tables(name):
    case = load_case(name)
    result, row, column = crosstab(case), case["row"], case["column"]
    found, observed = named_rows(result), np.array(cells(result, "Counts", totals=True))
    got = {
        "n_obs": result.table("Counts").rows[-1][-1],
        "observed": observed,
        "expected_counts": cells(result, "Expected counts"),
        "adjusted_residuals": cells(result, "Adjusted residuals"),
        "cramers_v": found["Cramér's V"]["estimate"],
        "phi": found["Phi"]["estimate"],
        "concordant": concordance(observed).concordant,
        "discordant": concordance(observed).discordant,
    } | {
        key: found.get(label)
        for key, label in {
            "pearson": "Pearson X²",
            "g2": "Likelihood ratio G²",
            "yates": "Yates' corrected X²",
            "fisher": "Fisher's exact test",
            "fisher_less": "Fisher, odds ratio < 1",
            "fisher_greater": "Fisher, odds ratio > 1",
            "two_proportion_z": "Two-proportion z",
            "odds_ratio_conditional": "Conditional odds ratio, exact interval",
            "gamma": "Gamma",
            "tau_b": "Kendall's tau-b",
            "somers_d_column_given_row": f"Somers' D, {column} given {row}",
            "somers_d_row_given_column": f"Somers' D, {row} given {column}",
        }.items()
    }
    if observed.shape == (2, 2):
        for key, label, estimate in (
            ("odds_ratio", "Odds ratio", odds_ratio(observed)),
            ("odds_ratio_add_half", "Odds ratio, ½ added to every cell", odds_ratio(observed + 0.5)),
            ("relative_risk", "Relative risk", relative_risk(observed)),
            ("risk_difference", "Risk difference", risk_difference(observed)),
        ):
            # With an empty cell there is no Wald interval, and the page shows the exact one in its place.
            got[key] = found.get(label, vars(estimate)) | {"se": estimate.se, "se_log": estimate.se}
    assert_matches(got, case)


@pytest.mark.parametrize("name", case_names("trend"))
def test_trend(name):
    case = load_case(name)
    scores = LevelValues(tuple(zip(case["factors"][case["row"]], case["scores"], strict=True)))
    result = crosstab(case, row_scores=scores)
    found = named_rows(result)
    got = {"n_obs": result.table("Counts").rows[-1][-1], "observed": cells(result, "Counts", totals=True)}
    got |= {"z": found["Cochran-Armitage z"]["statistic"], "cochran_armitage": found["Cochran-Armitage χ²"]}
    assert_matches(got, case)


@pytest.mark.parametrize("name", case_names("stratified"))
def test_layers(name):
    case = load_case(name)
    result = crosstab(case, layer=case["stratum"])
    found = named_rows(result)
    got = {
        "n_obs": sum(result.table("Each layer").column("N")),
        "cmh": found["Cochran-Mantel-Haenszel"],
        "cmh_corrected": found["Cochran-Mantel-Haenszel, corrected"],
        "common_odds_ratio": found["Common odds ratio (Mantel-Haenszel)"],
        "stratum_odds_ratios": result.table("Each layer").column("Odds ratio"),
        "breslow_day": found["Breslow-Day (equal odds ratios)"],
        "breslow_day_tarone": found["Breslow-Day-Tarone"],
    }
    assert_matches(got, case)
    assert "points the other way" in result.notices[0].text
    assert result.plots[0].title == "Odds ratio by layer"


@pytest.mark.parametrize("name", case_names("paired_table"))
def test_paired_tables(name):
    case = load_case(name)
    result = run(PairedAnalysis(row=case["row"], column=case["column"]), case)
    labels = {
        "kappa": "Cohen's kappa",
        "kappa_linear": "Weighted, linear",
        "kappa_quadratic": "Weighted, quadratic",
        "bowker": "Bowker X²",
        "mcnemar": "McNemar X²",
        "mcnemar_corrected": "McNemar X², corrected",
        "mcnemar_exact": "McNemar exact",
    }
    got = {"n_obs": result.table("Counts").rows[-1][-1], "observed": cells(result, "Counts", totals=True)}
    assert_matches(got | {key: named_rows(result).get(label) for key, label in labels.items()}, case)


@pytest.mark.parametrize("name", case_names("cochran_q"))
def test_cochran_q(name):
    case = load_case(name)
    result = run(CochranAnalysis(measures=tuple(case["columns"]), event=case["success"]), case)
    got = {"successes": result.table("Proportions").column("Events"), "cochran_q": named_rows(result)["Cochran's Q"]}
    assert_matches(got | {"n_obs": int(result.subtitle.split()[0])}, case)


@pytest.mark.parametrize("name", case_names("goodness_of_fit"))
def test_goodness_of_fit(name):
    case = load_case(name)
    given = LevelValues(tuple(zip(case["factors"][case["column"]], case.get("proportions", ()), strict=False)))
    result = run(GoodnessOfFitAnalysis(column=case["column"], proportions=given), case)
    counts, found = result.table("Counts"), named_rows(result)
    got = {
        "n_obs": sum(counts.column("Observed")),
        "observed": counts.column("Observed"),
        "expected_counts": counts.column("Expected"),
        "pearson_residuals": counts.column("Residual"),
        "adjusted_residuals": counts.column("Adjusted residual"),
        "pearson": found["Pearson X²"],
        "g2": found["Likelihood ratio G²"],
    }
    assert_matches(got, case)


@pytest.mark.parametrize("name", case_names("binomial_test"))
def test_binomial_test(name):
    case = load_case(name)
    result = run(
        BinomialAnalysis(column=case["column"], event=case["success"], proportion=case["null_proportion"]), case
    )
    tests, (exact, wilson) = result.table("Tests"), result.table("Proportion").rows
    got = {side: {"p": p} for side, p in zip(("two_sided", "less", "greater"), tests.column("p"), strict=True)}
    got |= {"n_obs": tests.column("N")[0], "successes": tests.column("Events")[0], "proportion": exact[1]}
    assert_matches(got | {"clopper_pearson": exact[2:], "wilson": wilson[2:]}, case)


def test_the_worked_numbers_of_the_course_notes():
    result = crosstab(load_case("table_cold"), steps=True)
    assert [row[-1] for row in cells(result, "Counts")] == [140, 139, 279]
    of_total = np.array(cells(result, "Percentages of the total"))
    assert [of_total[2, 0], of_total[1, 2], of_total[0, 2]] == pytest.approx([0.1720, 0.4982, 0.5018], abs=5e-5)
    expected = result.table("Each cell's contribution").column("E")
    assert expected[:4] == pytest.approx([24.086, 115.914, 23.914, 115.086], abs=5e-4)
    assert expected[0] / 279 == pytest.approx(0.08633, abs=5e-6)
    found = named_rows(result)
    assert found["Two-proportion z"]["statistic"] ** 2 == pytest.approx(found["Pearson X²"]["statistic"])
    assert critical_chi_square(1) == pytest.approx(3.8415, abs=5e-5)
    assert result.plots[1].panels[0].x_guides == (critical_chi_square(1),)
    assert "χ²(1, N = 279) = 4.81, p = .028" in result.write_up

    coin = run(GoodnessOfFitAnalysis(column="side", steps=True), load_case("gof_coin"))
    assert any("1.28 is not greater than 3.84 (p = .258)" in getattr(block, "text", "") for block in coin.blocks)


def test_the_command_line_prints_every_statistic_that_applies(capsys, tmp_path):
    data = REFERENCE / "data"
    assert (
        main(["table", str(data / "ucb_admissions.csv"), "gender", "admit", "--layer", "dept", "--counts", "count"])
        == 0
    )
    printed = capsys.readouterr().out
    for word in ("Breslow-Day-Tarone", "Yates", "Fisher", "Relative risk", "Lambda", "tau-c", "Cochran-Armitage"):
        assert word in printed
    assert "McNemar" not in printed

    assert main(["table", str(data / "ohio_wide.csv"), "age7", "age10", "--out", str(tmp_path / "out.json")]) == 0
    blocks = {block.get("title"): block for block in json.loads((tmp_path / "out.json").read_bytes())["blocks"]}
    assert blocks["Tests of change"]["rows"][0][1] == pytest.approx(6.54545454545)

    scores = "g0_39=20, g40_79=60, g80_119=100, g120plus=150"
    assert (
        main(
            ["table", str(data / "esoph_alcohol.csv"), "alcohol", "status", "--counts", "count", "--row-scores", scores]
        )
        == 0
    )
    assert "155.77" in capsys.readouterr().out
    assert main(["table", str(data / "cold.csv"), "treatment", "colt"]) == 2
    assert 'Did you mean "cold"' in capsys.readouterr().err
