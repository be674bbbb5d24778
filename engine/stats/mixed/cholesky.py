"""Cholesky's factor and the inverse of one large matrix, computed while other threads go on.

`scipy.linalg.lapack` holds the interpreter's lock, and would freeze the window for seconds with a few thousand items.
ctypes lets go of it, so SciPy's same routines are called through their C entry points.
"""

import ctypes
from collections.abc import Callable

import numpy as np
from scipy import LowLevelCallable
from scipy.linalg import cython_lapack

from engine.arrays import Floats

_INTEGER = ctypes.POINTER(ctypes.c_int)
_ROUTINE = ctypes.CFUNCTYPE(None, ctypes.c_char_p, _INTEGER, ctypes.c_void_p, _INTEGER, _INTEGER)
_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _routine(name: str) -> Callable[[Floats], Floats]:
    entry = LowLevelCallable.from_cython(cython_lapack, name)
    routine = _ROUTINE(_address(entry.function, entry.signature.encode()))

    def in_place(matrix: Floats) -> Floats:
        size, failed = ctypes.c_int(len(matrix)), ctypes.c_int()
        routine(b"L", size, matrix.ctypes.data, size, failed)
        if failed.value:
            raise np.linalg.LinAlgError("the matrix is not positive definite")
        return matrix

    return in_place


_factorise, _invert = _routine("dpotrf"), _routine("dpotri")


def shifted_cholesky(symmetric: Floats) -> Floats:
    """L in the lower triangle, where L L' = I + symmetric. The upper triangle means nothing."""
    work = np.array(symmetric.T, dtype=float, order="F")
    np.einsum("ii->i", work)[:] += 1
    return _factorise(work)


def cholesky_inverse(factor: Floats) -> Floats:
    """(L L')^-1."""
    lower = _invert(np.array(factor, dtype=float, order="F"))
    return np.where(np.tri(len(lower), dtype=bool), lower, lower.T)
