"""Short vectors that a kernel keeps in registers, and works on all at once.

Numba's loops cannot keep a vector of sums in registers, and its short loops stay scalar. These are
LLVM's own vectors, which it fits to whatever processor it finds. They add, subtract and multiply
with each other, and with a number on the right. Nothing here checks an index or allows for NaN.

A `count` of lanes is a constant, or an array within a record, whose length is part of its type.
"""

# mypy: allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel.models import PrimitiveModel
from numba.extending import intrinsic, lower_builtin, register_model, type_callable

_WORD = ir.IntType(32)
_FAST = ("fast",)


def _operation(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` takes the arguments' types. It returns a signature, and what emits the code."""
    return intrinsic(prefer_literal=True)(define)


class _Lanes(types.Type):
    """So many of `float32`, or of `int32` if they are `whole`."""

    def __init__(self, whole: bool, count: int) -> None:
        self.whole, self.count = whole, count
        self.number = types.int32 if whole else types.float32
        super().__init__(f"Lanes({self.number}, {count})")

    @property
    def vector(self) -> Any:
        return ir.VectorType(_WORD if self.whole else ir.FloatType(), self.count)


@register_model(_Lanes)
class _Model(PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _pointer(context: Any, builder: Any, kinds: Any, values: Any, count: int) -> Any:
    """Emits the address of `count` elements. The first two `values` are an array and an index."""
    array, index = kinds[:2]
    parts = [(values[1], index)]
    if isinstance(index, types.BaseTuple):
        parts = [*zip(cgutils.unpack_tuple(builder, values[1]), kinds[1], strict=True)]
    places = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    made = context.make_array(array)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, array, made, places)
    vector = ir.VectorType(context.get_data_type(array.dtype), count)
    return builder.bitcast(first, vector.as_pointer())


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    """Emits `value` in every lane, unless it is a vector already."""
    if kind == lanes:
        return value
    number = context.cast(builder, value, kind, lanes.number)
    first = builder.insert_element(lanes.vector(None), number, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_WORD, lanes.count)(None))


def _reduced(builder: Any, name: str, lanes: _Lanes, *arguments: Any) -> Any:
    kind = ir.FunctionType(lanes.vector.element, [each.type for each in arguments])
    name = f"llvm.vector.reduce.{name}.v{lanes.count}{'i' if lanes.whole else 'f'}32"
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, arguments, fastmath=() if lanes.whole else _FAST)


def _count(kind: Any) -> int | None:
    if isinstance(kind, types.NestedArray):
        return int(kind.shape[-1])
    return kind.literal_value if isinstance(kind, types.IntegerLiteral) else None


@_operation
def load(_: Any, array: Any, index: Any, count: Any) -> Any:
    """`count` elements from `array[index]` on. Small integers become `int32`."""
    if not (size := _count(count)) or array.layout != "C":
        return None
    lanes = _Lanes(array.dtype != types.float32, size)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _pointer(context, builder, signature.args, values, lanes.count)
        loaded = builder.load(place, align=1)
        if lanes.whole:
            return (builder.sext if array.dtype.signed else builder.zext)(loaded, lanes.vector)
        return loaded

    return lanes(array, index, count), emit


@_operation
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Writes floats from `array[index]` on. Into bytes they are rounded down, and must fit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place, numbers = _pointer(context, builder, signature.args, values, lanes.count), values[2]
        if array.dtype == types.uint8:
            whole = builder.fptosi(numbers, _Lanes(True, lanes.count).vector)
            numbers = builder.trunc(whole, ir.VectorType(ir.IntType(8), lanes.count))
        builder.store(numbers, place, align=1)

    fits = array.dtype in (types.float32, types.uint8) and array.layout == "C" and array.mutable
    return (types.void(array, index, lanes), emit) if fits and not lanes.whole else None


@_operation
def filled(_: Any, number: Any, count: Any) -> Any:
    """`count` times the same `number`."""
    if not (size := _count(count)):
        return None
    lanes = _Lanes(isinstance(number, types.Integer), size)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], number, lanes)

    return lanes(number, count), emit


@_operation
def positive(_: Any, lanes: Any) -> Any:
    """Floats, with zeros for the negative ones."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = lanes.vector(None)
        return builder.select(builder.fcmp_ordered(">", *values, zeros), *values, zeros)

    return lanes(lanes), emit


@_operation
def largest(_: Any, lanes: Any) -> Any:
    """Of floats."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _reduced(builder, "fmax", lanes, *values)

    return lanes.number(lanes), emit


@_operation
def total(_: Any, lanes: Any) -> Any:
    """The sum of all lanes, in any order."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if lanes.whole:
            return _reduced(builder, "add", lanes, *values)
        return _reduced(builder, "fadd", lanes, ir.FloatType()(0), *values)

    return lanes.number(lanes), emit


@_operation
def pair_sums(_: Any, lanes: Any) -> Any:
    """Half as many whole numbers, each the sum of two neighbours.

    Processors multiply pairs of 16 bits and add them in one instruction. LLVM finds that
    instruction in the pair sums of a product, on any processor that has it.
    """
    half = _Lanes(True, lanes.count // 2)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sides = (half.vector([*range(side, lanes.count, 2)]) for side in range(2))
        return builder.add(*(builder.shuffle_vector(*values, *values, side) for side in sides))

    return half(lanes), emit


def _define(function: Any, instruction: str) -> None:
    @type_callable(function)
    def result(_: Any) -> Any:
        def of(left: Any, right: Any) -> Any:
            fits = isinstance(left, _Lanes) and (right == left or isinstance(right, types.Number))
            return left if fits else None

        return of

    @lower_builtin(function, _Lanes, types.Any)
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, other = signature.args
        right = _spread(context, builder, values[1], other, lanes)
        if lanes.whole:
            return getattr(builder, instruction)(values[0], right)
        return getattr(builder, f"f{instruction}")(values[0], right, flags=_FAST)


_define(operator.add, "add")
_define(operator.iadd, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
