"""The tutorials' three jobs, from raw files to the numbers in a Word report."""

from itertools import pairwise
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests import jobs
from tests.cases import REFERENCE

DOCS = Path(__file__).parents[2] / "docs"


class Report:
    def __init__(self, path):
        document = docx.Document(path)
        self.figures, self.tables = len(document.inline_shapes), {}
        self.text = " ".join(paragraph.text for paragraph in document.paragraphs).replace("\xa0", " ")
        for title, table in pairwise(document.iter_inner_content()):
            if isinstance(table, docx.table.Table):
                self.tables.setdefault(title.text.splitlines()[-1], []).append(
                    [[cell.text for cell in row.cells] for row in table.rows]
                )

    def numbers(self, title, rows, columns, which=0):
        cells = np.array(self.tables[title][which])[rows][..., columns]
        return np.char.replace(cells, "−", "-").astype(float)


@pytest.fixture
def do(window, tmp_path):
    def do(job):
        files = None if job is jobs.table else jobs.save_practice_files(window, tmp_path)
        pictures = [name for name, _ in job(window, files, tmp_path / "report.docx")]
        tutorial = (DOCS / f"tutorial-{job.__name__}.md").read_text(encoding="utf-8")
        assert all(f"(images/{name}.png)" in tutorial for name in pictures)
        return Report(tmp_path / "report.docx")

    return do


def printed(values, decimals):
    return pytest.approx(np.array(values), abs=0.6 * 10**-decimals)


def test_the_psycholinguist(do):
    """The numbers are lme4's, on the 40 files stacked and filtered in R."""
    report = do(jobs.experiment)
    for words in ("Excluded 2 of 40", "007", "023", "1,216 observations", "Penalised mixed logit", "Results. "):
        assert words in report.text
    assert "(1 + clause * phrase | participant) + (1 + clause * phrase | item)" in report.text
    # bobyqa and optimHess on glmer's deviance function plus the penalty, as in Show as R
    maximal = [[1.68333, 0.22306], [1.33643, 0.43822], [0.65305, 0.31314], [1.86224, 1.08125]]
    assert report.numbers("Fixed effects", slice(1, None), [1, 2]) == printed(maximal, 3)
    # glmer(correct ~ clause * phrase + (1 | participant) + (1 | item), d, binomial,
    #       control = glmerControl(optimizer = "bobyqa", tolPwrss = 1e-11))
    intercepts = [[1.65882, 0.20284], [1.39218, 0.29944], [0.71503, 0.24954], [0.56388, 0.57640]]
    assert report.numbers("Fixed effects", slice(1, None), [1, 2], which=1) == printed(intercepts, 3)
    assert report.numbers("Fit", 1, [2], which=1) == printed([-328.8369], 2)
    assert report.figures == 4


def test_the_student(do):
    report, counts = do(jobs.table), [[31, 109], [17, 122]]
    assert report.tables["Counts"][0][:2] == [
        ["treatment", "cold", "no cold", "Total"],
        ["placebo", "31", "109", "140"],
    ]
    test = stats.chi2_contingency(counts, correction=False)
    assert report.numbers("Tests", 1, [1]) == printed([test.statistic], 2)
    assert report.numbers("Tests", 1, [3]) == printed([test.pvalue], 3)
    assert report.numbers("Each cell's contribution", slice(1, 5), 2) == printed(test.expected_freq.ravel(), 3)
    odds = stats.contingency.odds_ratio(counts, kind="sample")
    assert report.numbers("Effect sizes", 1, [1, 2, 3]) == printed([odds.statistic, *odds.confidence_interval()], 2)
    assert "There is evidence that outcome is related to treatment" in report.text
    assert report.figures == 3


def test_the_epidemiologist(do):
    from statsmodels.formula.api import logit
    from statsmodels.stats.contingency_tables import StratifiedTable

    report, births = do(jobs.epidemiology), pd.read_csv(REFERENCE / "data/birthwt.csv")
    layers = StratifiedTable([pd.crosstab(one.smoke, one.low).to_numpy() for _, one in births.groupby("race")])
    common = [layers.oddsratio_pooled, *layers.oddsratio_pooled_confint()]
    assert report.numbers("Adjusted and crude effects", 1, [1, 2, 3]) == printed(common, 2)
    tests = [layers.test_null_odds().statistic, layers.test_equal_odds().statistic]
    assert report.numbers("Tests in layers", [1, 2], 1) == printed(tests, 2)

    def odds_ratios(terms):
        fit = logit(f"low ~ {' + '.join(terms)}", births).fit(disp=False)
        return np.exp(pd.concat([fit.params, fit.conf_int()], axis=1).drop("Intercept"))

    terms = ["smoke", "C(race, levels=['white', 'black', 'other'])", "age", "lwt", "ht"]
    crude = pd.concat([odds_ratios([term]) for term in terms])
    both = pd.concat([crude, odds_ratios(terms).loc[crude.index]], axis=1)
    assert report.numbers("Crude and adjusted odds ratios", slice(1, None), [1, 2, 3, 5, 6, 7]) == printed(both, 2)
