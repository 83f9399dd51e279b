"""Weights as bytes, since reading them is what a decision costs."""

import numpy as np
from numpy.typing import NDArray

from recognizer.core.compiled import Bytes, Floats, aligned, finite_helper
from recognizer.methods import simd

Weights = NDArray[np.int8]

_RUN, _BLOCK = 256, 32  # columns at a time, in a long row and in a short one
_SUMS = _BLOCK // 2


def quantised(weights: Floats) -> tuple[Weights, Floats]:
    """(rows, columns) as bytes, and what a byte of 1 is worth in each row."""
    scales = np.abs(weights).max(axis=1) / 127 + np.float32(1e-30)
    return aligned(np.rint(weights / scales[:, None]).astype(np.int8)), scales


@finite_helper
def dot(weights: Weights, values: Bytes) -> int:
    """Of two long vectors. Some processors multiply and add four pairs of bytes at once."""
    total, whole = 0, len(weights) - len(weights) % _RUN
    for first in range(0, whole, _RUN):
        total += simd.total(simd.load(values, first, _RUN) * simd.load(weights, first, _RUN))
    for column in range(np.uint64(whole), np.uint64(len(weights))):
        total += int(weights[column]) * int(values[column])
    return total


@finite_helper
def product(weights: Weights, values: NDArray[np.int16], out: Floats) -> None:
    """`out = weights @ values`. Both vectors may be longer, and each sum must fit 32 bits."""
    rows, columns = weights.shape
    blocks = columns // _BLOCK
    for first in range(0, rows, 4):  # four rows share each load of the values
        second, third, fourth = (
            min(first + 1, rows - 1),
            min(first + 2, rows - 1),
            min(first + 3, rows - 1),
        )
        a = b = c = d = simd.filled(0, _SUMS)
        for block in range(blocks):
            column = block * _BLOCK
            shared = simd.load(values, column, _BLOCK)
            a += simd.pair_sums(shared * simd.load(weights, (first, column), _BLOCK))
            b += simd.pair_sums(shared * simd.load(weights, (second, column), _BLOCK))
            c += simd.pair_sums(shared * simd.load(weights, (third, column), _BLOCK))
            d += simd.pair_sums(shared * simd.load(weights, (fourth, column), _BLOCK))
        p, q, r, s = simd.total(a), simd.total(b), simd.total(c), simd.total(d)
        for column in range(np.uint64(blocks * _BLOCK), np.uint64(columns)):
            value = values[column]
            p, q = p + value * weights[first, column], q + value * weights[second, column]
            r, s = r + value * weights[third, column], s + value * weights[fourth, column]
        out[first], out[second], out[third], out[fourth] = p, q, r, s
