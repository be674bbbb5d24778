"""Names for array types."""

from typing import Any

from numpy.typing import NDArray

# NumPy's stubs lose the dtype in most arithmetic, so these say what is meant rather than enforce it.
Floats = NDArray[Any]
Integers = NDArray[Any]
Booleans = NDArray[Any]
