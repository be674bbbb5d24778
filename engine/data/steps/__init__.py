"""One file per preparation step."""

from functools import cache
from typing import Any

from engine.data.steps.base import Step
from engine.discovery import subclasses_in
from engine.errors import InputError
from engine.spec import from_json


@cache
def registry() -> dict[str, type[Step]]:
    """Every step by its tag, in menu order."""
    kinds = sorted((kind for kind in subclasses_in(__name__, Step) if kind.title), key=lambda kind: kind.order)
    return {str(kind.__struct_config__.tag): kind for kind in kinds}


def step_from_json(plain: dict[str, Any]) -> Step:
    tag = plain.get("step")
    if not isinstance(tag, str) or tag not in registry():
        raise InputError(f'This version of LogitLab has no preparation step called "{tag}".')
    return from_json(plain, registry()[tag])
