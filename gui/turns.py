"""Spreads drawing over the event loop, so that a page and its plots never add up to one long stall."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from shiboken6 import isValid

_waiting: dict[Callable[[], object], QObject] = {}


def in_turn(owner: QObject, step: Callable[[], object]) -> None:
    """Call `step` soon, with no other step in the same turn, unless its owner has gone. Asking twice calls it once."""
    if not _waiting:
        QTimer.singleShot(1, _take_turn)
    _waiting[step] = owner


def are_waiting() -> bool:
    return bool(_waiting)


def _take_turn() -> None:
    step = next(iter(_waiting))
    owner = _waiting.pop(step)
    if _waiting:
        QTimer.singleShot(1, _take_turn)
    if isValid(owner):
        step()
