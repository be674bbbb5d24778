"""Names for array types, and two ways to cut up indices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy's stubs lose the dtype in most arithmetic, so these say what is meant rather than enforce it.
Floats = NDArray[Any]
Integers = NDArray[Any]
Booleans = NDArray[Any]


def chunks(length: int, size: int = 4096) -> list[slice]:
    """Consecutive pieces. The usual size keeps a working copy of that many rows in the cache."""
    size = max(size, 1)
    return [slice(start, start + size) for start in range(0, length, size)]


def runs(starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """The runs start, start + 1, ... laid end to end, with the index of the run that each value is from."""
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) + (starts - (np.cumsum(lengths) - lengths))[owner]
