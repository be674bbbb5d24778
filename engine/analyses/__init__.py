"""One file per analysis: options, calls to the statistics, result blocks."""

from functools import cache
from typing import Any

from engine.analyses.base import Analysis
from engine.discovery import subclasses_in
from engine.errors import InputError
from engine.spec import from_json


@cache
def registry() -> dict[str, type[Analysis]]:
    """Every analysis by its tag, in menu order."""
    kinds = sorted((kind for kind in subclasses_in(__name__, Analysis) if kind.title), key=lambda kind: kind.order)
    return {str(kind.__struct_config__.tag): kind for kind in kinds}


def analysis_from_json(plain: dict[str, Any]) -> Analysis:
    tag = plain.get("analysis")
    if not isinstance(tag, str) or tag not in registry():
        raise InputError(f'This version of LogitLab has no analysis called "{tag}".')
    return from_json(plain, registry()[tag])
