"""How every page speaks of tests and intervals, so that one thing has one name."""

import re

from engine.results.blocks import Format
from engine.results.formats import format_cell, p_phrase
from engine.results.report import MADE_WITH
from engine.stats.inference import ALPHA, FTest, Test

EVERY = 1000  # for `listed`: a paper leaves nothing out
_INTERVAL = re.compile(r"(?<=95% CI )(\S+) to (\S*[\d%∞—])")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: str) -> str:
    """Those that are not empty, as a paragraph."""
    return " ".join(filter(None, parts))


def test_phrase(test: Test) -> str:
    """Such as "χ²(2) = 7.47, p = .024"."""
    name = f"F({test.df}, {test.df_residual:.0f})" if isinstance(test, FTest) else f"χ²({test.df})"
    return f"{name} = {format_cell(test.statistic, 'statistic')}, {p_phrase(test.p)}"


def evidence(claim: str, p: float, support: str = "") -> str:
    """`support` is what goes in brackets, if that is more than the p-value."""
    return f"There is {'' if p < ALPHA else 'no clear '}evidence that {claim} ({support or p_phrase(p)})."


def significance(p: float) -> str:
    return "statistically significant" if p < ALPHA else "not statistically significant"


def limit_headings(kind: Format) -> dict[str, Format]:
    """A table that has these says in its note what they are."""
    return {"Lower": kind, "Upper": kind}


def limits_note(method: str = "confidence", of: str = "") -> str:
    return f"Lower and Upper are the 95% {method} interval{f' of {of}' if of else ''}."


def write_up_of(*parts: str) -> str:
    """Findings give an interval as "95% CI 1 to 2", and APA style as "95% CI [1, 2]"."""
    return _INTERVAL.sub(r"[\1, \2]", sentences(*parts))


def methods_of(left_out: str, *parts: str) -> str:
    """Every methods paragraph ends with the rows that were left out, and the program."""
    verb = "was" if left_out.startswith("1 ") else "were"
    return sentences(*parts, left_out.replace(" left out", f" {verb} left out", 1), f"We used {MADE_WITH}.")
