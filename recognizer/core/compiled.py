"""How kernels are compiled, and the array types that they take."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Bytes = NDArray[np.uint8]

_Function = TypeVar("_Function", bound=Callable[..., object])

# Sums may be reordered so that they vectorise, but NaN keeps its meaning: a missing joint.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def _spare_scipy() -> None:
    """Numba imports scipy.linalg merely to see if it is there, which is a tenth of a start."""
    blas = "scipy.linalg.cython_blas"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]
        import_module("numba.np.arraymath")
        del sys.modules[blas]


_spare_scipy()


def kernel(function: _Function) -> _Function:
    """Compiles `function` on first use, caches it on disk, and runs it without the GIL.

    Numba's cache watches only the file that defines a kernel. After editing a kernel that
    another file's kernel calls, delete the `__pycache__` folders.
    """
    compile_ = numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    return cast(_Function, compile_(function))


def finite_kernel(function: _Function) -> _Function:
    """A `kernel` that may assume no NaN, which lets comparisons vectorise too."""
    compile_ = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
    return cast(_Function, compile_(function))
