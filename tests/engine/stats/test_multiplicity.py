import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from engine.stats.multiplicity import adjusted_p


@pytest.mark.parametrize("method", ["holm", "bonferroni"])
def test_adjustments_agree_with_statsmodels(method):
    p = np.random.default_rng(1).beta(0.4, 4, 12).round(3)
    assert adjusted_p(p, method) == pytest.approx(multipletests(p, method=method)[1])


def test_an_undefined_p_is_not_a_test():
    assert adjusted_p([0.04, np.nan, 0.01]) == pytest.approx([0.04, np.nan, 0.02], nan_ok=True)
    assert adjusted_p([0.04, 0.01], "none").tolist() == [0.04, 0.01]
    assert adjusted_p([]).size == 0
