"""The reference cases: loading them, and comparing results within their tolerances."""

import json
import math
from pathlib import Path

import pandas as pd

import engine

REFERENCE = Path(__file__).parent / "reference"


def load_case(name):
    return json.loads((REFERENCE / "cases" / f"{name}.json").read_text(encoding="utf-8"))


def case_names(*kinds):
    names = sorted(path.stem for path in (REFERENCE / "cases").glob("*.json"))
    return [name for name in names if load_case(name)["kind"] in kinds]


def case_data(case):
    data = pd.read_csv(REFERENCE / "data" / case["data"], keep_default_na=False, na_values=[""])
    for name, levels in (case.get("factors") or {}).items():
        data[name] = pd.Categorical(data[name], levels)
    return data


def fit_case(case, formula=None, data=None, **changes):
    options = {
        "family": {"cumulative": "ordinal"}.get(case["family"], case["family"]),
        "link": case["link"],
        "counts": case.get("weights"),
        "event": case.get("success"),
        "coding": case.get("coding", "treatment"),
        "method": "ml",
        "quadrature": case.get("nAGQ", 1),
    }
    return engine.fit(case_data(case) if data is None else data, formula or case["formula"], **options | changes)


def assert_matches(got, case, fields=None):
    """Compare `got` with the case's expected values: all of them, or only the named top-level fields."""
    expected = case["expected"]
    errors = {row["term"]: row["se"] for row in expected.get("coefficients", [])}
    for field in fields or expected:
        _compare(got[field], expected[field], [field], case["tolerance"], errors, None)


def _compare(got, want, path, tolerances, errors, se):
    if isinstance(want, dict):
        se = want.get("se", errors.get(want.get("term"), se))
        for key in want:
            _compare(got[key], want[key], [*path, key], tolerances, errors, se)
    elif isinstance(want, list):
        assert len(got) == len(want), path
        for index, (one, other) in enumerate(zip(got, want, strict=True)):
            _compare(one, other, [*path, index], tolerances, errors, se)
    elif want is None:
        assert "correlation" in path or got is None or math.isnan(got), (path, got)
    elif want in ("Inf", "-Inf"):
        assert got == float(want), (path, got)
    elif isinstance(want, str | bool):
        assert got == want, (path, got, want)
    else:
        tolerance = next((tolerances[key] for key in reversed(path) if key in tolerances), tolerances["default"])
        allowed = tolerance.get("abs", 0) + tolerance.get("rel", 0) * abs(want) + tolerance.get("of_se", 0) * (se or 0)
        is_count = isinstance(want, int) and (str(path[-1]).startswith(("n_", "df")))
        assert abs(got - want) <= (0 if is_count else allowed), (path, got, want, allowed)
