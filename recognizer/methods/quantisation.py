"""Weights as bytes, since reading them is what a decision costs."""

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Floats, finite_kernel

Weights = NDArray[np.int8]


def quantised(weights: Floats) -> tuple[Weights, Floats]:
    """(rows, columns) as bytes, and what a byte of 1 is worth in each row."""
    scales = np.abs(weights).max(axis=1) / 127 + np.float32(1e-30)
    return np.rint(weights / scales[:, None]).astype(np.int8), scales


@finite_kernel
def dot(weights: Weights, row: int, values: NDArray[np.integer]) -> np.int32:
    """A row of `weights` times the first of `values`. The sum must fit 32 bits."""
    total = np.int32(0)
    for column in range(weights.shape[1]):
        total = np.int32(total + np.int32(weights[row, column]) * np.int32(values[column]))
    return total
