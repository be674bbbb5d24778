"""Models without random effects against R."""

import pytest

from tests.cases import assert_matches, case_names, fit_case, load_case


@pytest.mark.parametrize("name", case_names("glm", "ordinal", "multinomial"))
def test_matches_r(name):
    case = load_case(name)
    fit = fit_case(case)
    got = {name: getattr(fit, name) for name in ("n_obs", "n_params", "log_likelihood", "aic")}
    got["coefficients"] = fit.coefficients.to_dict("records")
    assert fit.converged
    assert_matches(got, case, got)
