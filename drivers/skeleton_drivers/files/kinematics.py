"""Rotations, for the formats that store a body as joint angles."""

import numpy as np
from numpy.typing import NDArray


def rotations(axes: str, radians: NDArray[np.float64]) -> NDArray[np.float64]:
    """(..., 3, 3): the product, left to right, of a turn about each of `axes` by (..., axes)."""
    product: NDArray[np.float64] = np.eye(3)
    for at, axis in enumerate(axes):
        fixed = "xyz".index(axis)
        first, second = (fixed + 1) % 3, (fixed + 2) % 3
        turn = np.zeros((*radians.shape[:-1], 3, 3))
        turn[..., fixed, fixed] = 1
        turn[..., first, first] = turn[..., second, second] = np.cos(radians[..., at])
        turn[..., second, first] = np.sin(radians[..., at])
        turn[..., first, second] = -turn[..., second, first]
        product = product @ turn if at else turn
    return product
