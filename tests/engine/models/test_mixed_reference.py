"""Mixed models against lme4, glmmTMB and ordinal."""

import numpy as np
import pytest

from tests.cases import assert_matches, case_names, fit_case, load_case


def described(fit, case):
    random = {}
    for grouping, group in zip(fit.model.groupings, fit.estimate.groups, strict=True):
        sd = np.sqrt(group.covariance.diagonal())
        wanted = next(entry for entry in case["expected"]["random"] if entry["group"] == grouping.name)
        random[grouping.name] = {
            "group": grouping.name,
            "n_levels": len(grouping.levels),
            "terms": grouping.names,
            "sd": sd,
            "correlation": group.covariance / np.maximum(np.outer(sd, sd), 1e-300),
            "mode_levels": wanted["mode_levels"],
            "modes": group.modes[[grouping.levels.index(level) for level in wanted["mode_levels"]]],
        }
    return {
        "n_obs": fit.n_obs,
        "n_params": fit.n_params,
        "log_likelihood": fit.log_likelihood,
        "coefficients": fit.coefficients.to_dict("records"),
        "singular": any(group.rank < len(group.covariance) for group in fit.estimate.groups),
        "random": [random[name] for name in sorted(random)],
        "theta": np.exp(fit.estimate.extra.sum()),
        "n_thresholds": len(fit.estimate.extra) + 1,
    }


@pytest.mark.parametrize("name", case_names("glmm", "ordinal_mixed"))
def test_matches_r(name):
    case = load_case(name)
    fit = fit_case(case)
    assert fit.converged
    assert_matches(described(fit, case), case)
