"""One file per preparation step."""

from functools import cache
from typing import Any

from engine.data.steps.base import Step
from engine.discovery import by_tag
from engine.errors import InputError
from engine.spec import from_json


@cache
def registry() -> dict[str, type[Step]]:
    """Every step by its tag, in menu order."""
    return by_tag(__name__, Step)


def step_from_json(plain: dict[str, Any]) -> Step:
    tag = plain.get("step")
    if not isinstance(tag, str) or tag not in registry():
        raise InputError(f'This version of LogitLab has no preparation step called "{tag}".')
    return from_json(plain, registry()[tag])
