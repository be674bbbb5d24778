"""LogitLab's statistics, usable without the window: `read` a file, `fit` a model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.data.readers import read
    from engine.models.api import fit

__version__ = "1.1.0"
__all__ = ["InputError", "fit", "read"]

_HOMES = {"read": "engine.data.readers", "fit": "engine.models.api"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the window need not wait for SciPy.
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
