"""How every page speaks of tests."""

from engine.results.formats import format_cell, p_phrase
from engine.stats.inference import ALPHA, FTest, Test


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def test_phrase(test: Test) -> str:
    """Such as "χ²(2) = 7.47, p = .024"."""
    name = f"F({test.df}, {test.df_residual:.0f})" if isinstance(test, FTest) else f"χ²({test.df})"
    return f"{name} = {format_cell(test.statistic, 'statistic')}, {p_phrase(test.p)}"


def evidence(claim: str, p: float, support: str = "") -> str:
    """`support` is what goes in brackets, if that is more than the p-value."""
    return f"There is {'' if p < ALPHA else 'no clear '}evidence that {claim} ({support or p_phrase(p)})."
