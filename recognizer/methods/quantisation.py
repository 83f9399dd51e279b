"""Weights as bytes, since reading them is what a decision costs."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import int32, intp
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from recognizer.core.compiled import Floats, finite_kernel

Weights = NDArray[np.int8]

_BLOCK = 32
_WORD = ir.IntType(32)
_SUMS = ir.VectorType(_WORD, _BLOCK // 2)


def quantised(weights: Floats) -> tuple[Weights, Floats]:
    """(rows, columns) as bytes, and what a byte of 1 is worth in each row."""
    scales = np.abs(weights).max(axis=1) / 127 + np.float32(1e-30)
    return np.rint(weights / scales[:, None]).astype(np.int8), scales


def _block(builder: Any, data: Any, kind: Any, index: Any) -> Any:
    """Emits the load of one block of integers, as 32 bits each."""
    vector = ir.VectorType(ir.IntType(kind.bitwidth), _BLOCK)
    loaded = builder.load(builder.gep(builder.bitcast(data, vector.as_pointer()), [index]), align=1)
    return (builder.sext if kind.signed else builder.zext)(loaded, ir.VectorType(_WORD, _BLOCK))


@intrinsic  # type: ignore[untyped-decorator]
def _dot(_: Any, weights: Any, first: Any, values: Any, blocks: Any) -> Any:
    """Of so many `blocks` of `values`, and of `weights` from its `first` element on.

    Processors multiply pairs of 16 bits and add them in one instruction. LLVM finds that
    instruction in this form, on any processor that has it, but not in a plain loop.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left = context.make_array(weights)(context, builder, arguments[0]).data
        right = context.make_array(values)(context, builder, arguments[2]).data
        left = builder.gep(left, [arguments[1]])
        sums = cgutils.alloca_once_value(builder, _SUMS(None))
        with cgutils.for_range(builder, arguments[3]) as loop:
            products = builder.mul(
                _block(builder, left, weights.dtype, loop.index),
                _block(builder, right, values.dtype, loop.index),
            )
            even = builder.shuffle_vector(products, products, _SUMS([*range(0, _BLOCK, 2)]))
            odd = builder.shuffle_vector(products, products, _SUMS([*range(1, _BLOCK, 2)]))
            builder.store(builder.add(builder.load(sums), builder.add(even, odd)), sums)
        name, kind = f"llvm.vector.reduce.add.v{_SUMS.count}i32", ir.FunctionType(_WORD, [_SUMS])
        total = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(total, [builder.load(sums)])

    contiguous = weights.layout == values.layout == "C"
    return (int32(weights, intp, values, intp), generate) if contiguous else None


@finite_kernel
def product(weights: Weights, values: NDArray[np.integer], out: Floats) -> None:
    """`out = weights @ values`. Both vectors may be longer, and each sum must fit 32 bits."""
    columns = weights.shape[1]
    for row in range(len(weights)):
        total = _dot(weights, row * columns, values, columns // _BLOCK)
        for column in range(np.uint64(columns - columns % _BLOCK), np.uint64(columns)):
            total += np.int32(weights[row, column]) * np.int32(values[column])
        out[row] = total
