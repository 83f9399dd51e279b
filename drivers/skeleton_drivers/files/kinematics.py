"""Rotations, for the formats that store a body as joint angles."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def turn(basis: NDArray[np.float64], axis: str, cosine: ArrayLike, sine: ArrayLike) -> None:
    """Turns `basis`, which is (its axes, 3, ...), in place about its own `axis`."""
    fixed = "xyz".index(axis)
    first, second = basis[(fixed + 1) % 3], basis[(fixed + 2) % 3]
    from_first, from_second = first * sine, second * sine
    first *= cosine
    first += from_second
    second *= cosine
    second -= from_first


def rotations(axes: str, radians: NDArray[np.float64]) -> NDArray[np.float64]:
    """(..., 3, 3): the product, left to right, of a turn about each of `axes` by (..., axes)."""
    basis = np.multiply.outer(np.eye(3), np.ones(radians.shape[:-1]))
    for at, axis in enumerate(axes):
        turn(basis, axis, np.cos(radians[..., at]), np.sin(radians[..., at]))
    return np.ascontiguousarray(np.moveaxis(basis, (0, 1), (-1, -2)))
