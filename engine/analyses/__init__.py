"""One file per analysis: options, calls to the statistics, result blocks."""

from functools import cache
from typing import Any

from engine.analyses.base import Analysis
from engine.discovery import by_tag
from engine.errors import InputError
from engine.spec import from_json


@cache
def registry() -> dict[str, type[Analysis]]:
    """Every analysis by its tag, in menu order."""
    return by_tag(__name__, Analysis)


def analysis_from_json(plain: dict[str, Any]) -> Analysis:
    tag = plain.get("analysis")
    if not isinstance(tag, str) or tag not in registry():
        raise InputError(f'This version of LogitLab has no analysis called "{tag}".')
    return from_json(plain, registry()[tag])
