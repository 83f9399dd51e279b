"""Checks on stored weights. Compiled code trusts shapes and indices, so nothing reaches it raw."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from recognizer.core.compiled import aligned
from recognizer.core.model import Arrays
from skeleton_drivers import InputError

_LARGEST_WEIGHT = 1e9


def checked(
    arrays: Arrays,
    name: str,
    dtype: DTypeLike,
    shape: tuple[int | None, ...],
    within: tuple[float, float] = (-_LARGEST_WEIGHT, _LARGEST_WEIGHT),
) -> NDArray[Any]:
    """A private copy of `arrays[name]`. `None` in `shape` stands for any size but zero."""
    if name not in arrays:
        raise InputError(f"the array {name!r} is missing")
    array = arrays[name]
    if array.dtype != dtype:
        raise InputError(f"the array {name!r} holds {array.dtype}; expected {np.dtype(dtype)}")
    if array.ndim != len(shape) or any(
        size == 0 if wanted is None else size != wanted
        for size, wanted in zip(array.shape, shape, strict=True)
    ):
        raise InputError(f"the array {name!r} has the shape {array.shape}; expected {shape}")
    low, high = within
    if array.size and not (float(array.min()) >= low and float(array.max()) <= high):
        raise InputError(f"the array {name!r} holds values that are not from {low:g} to {high:g}")
    return aligned(array)
