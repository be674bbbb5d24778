"""Names for array types."""

from typing import Any

from numpy.typing import NDArray

# NumPy's stubs lose the dtype in most arithmetic, so these say what is meant rather than enforce it.
Floats = NDArray[Any]
Integers = NDArray[Any]
Booleans = NDArray[Any]


def chunks(length: int, size: int = 4096) -> list[slice]:
    """Consecutive pieces. The usual size keeps a working copy of that many rows in the cache."""
    size = max(size, 1)
    return [slice(start, start + size) for start in range(0, length, size)]
