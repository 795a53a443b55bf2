"""Sixteen numbers at a time, for Numba kernels.

Numba vectorises only the simplest loops by itself. In plain loops the neighbour scan takes 1.4 times as long,
t-SNE's exact repulsion 1.25 times and spreading onto its mesh 2.5 times. These values are LLVM's portable
vectors, which become AVX or NEON instructions. They take + − * / and abs, with each other or with a number.
Positions count along an array's flattened data, and are not checked.

Numba's cache does not notice edits here: delete the kernels' `__pycache__` after one.
"""

# mypy: allow-untyped-calls, allow-untyped-decorators

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
FLAGS = ("contract", "nsz")
INT32, INT64 = ir.IntType(32), ir.IntType(64)
ROW = ir.VectorType(ir.FloatType(), 4)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def padded(count: Any) -> Any:
    """Rounded up to whole vectors."""
    return (count + LANES - 1) // LANES * LANES


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


@_instruction
def filled(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], number, Lanes(number))

    return Lanes(number)(number), emit


@_instruction
def load(_: Any, array: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(Lanes(array.dtype))
        return builder.load(
            _address(context, builder, array, values[0], values[1], vector), align=4, typ=vector
        )

    return Lanes(array.dtype)(array, types.intp), emit


@_instruction
def store(_: Any, array: Any, position: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(
            values[2], _address(context, builder, array, values[0], values[1], values[2].type), align=4
        )

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@_instruction
def load_patch(_: Any, array: Any, position: Any, width: Any) -> Any:
    """The 4 × 4 square that starts at `position` in a table of this width, row after row."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [builder.load(row, align=4, typ=ROW) for row in _patch_rows(context, builder, array, *values)]
        while len(rows) > 1:
            both = _positions(range(2 * rows[0].type.count))
            rows = [
                builder.shuffle_vector(*rows[first : first + 2], both) for first in range(0, len(rows), 2)
            ]
        return rows[0]

    return Lanes(types.float32)(array, types.intp, types.intp), emit


@_instruction
def store_patch(_: Any, array: Any, position: Any, width: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for number, row in enumerate(_patch_rows(context, builder, array, *values[:3])):
            builder.store(_pick(builder, values[3], range(4 * number, 4 * number + 4)), row, align=4)

    return types.void(array, types.intp, types.intp, Lanes(types.float32)), emit


@_instruction
def total(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while (half := vector.type.count // 2) > 0:
            halves = (_pick(builder, vector, range(start, start + half)) for start in (0, half))
            vector = builder.fadd(*halves)
        return builder.extract_element(vector, INT32(0))

    return lanes.dtype(lanes), emit


@_instruction
def at_most(_: Any, lanes: Any, limit: Any) -> Any:
    """An integer with a bit set for each lane that is at most `limit`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        passed = builder.fcmp_ordered("<=", values[0], _as_vector(context, builder, values[1], limit, lanes))
        return builder.zext(builder.bitcast(passed, ir.IntType(LANES)), INT64)

    return types.int64(lanes, limit), emit


@_instruction
def first_lane(_: Any, bits: Any) -> Any:
    """The lowest lane that is set in an answer of `at_most`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@type_callable(abs)
def _type_absolute(_: Any) -> Any:
    return lambda lanes: lanes if isinstance(lanes, Lanes) else None


@lower_builtin(abs, Lanes)
def _absolute(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    name, vector = f"llvm.fabs.v{LANES}f{signature.return_type.dtype.bitwidth}", values[0].type
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector]), name)
    return builder.call(function, values)


def _define_arithmetic(operation: Any, instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Lanes | None:
        return next((each for each in (left, right) if isinstance(each, Lanes)), None)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        vectors = [_as_vector(context, builder, *operand, signature.return_type) for operand in operands]
        return getattr(builder, instruction)(*vectors, flags=FLAGS)

    type_callable(operation)(lambda _: result_type)
    for operands in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(operation, *operands)(emit)


for _name, _llvm_name in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_arithmetic(getattr(operator, _name), _llvm_name)
    _define_arithmetic(getattr(operator, f"i{_name}"), _llvm_name)


def _address(context: Any, builder: Any, array: Any, value: Any, position: Any, pointee: Any) -> Any:
    data = context.make_array(array)(context, builder, value).data
    return builder.bitcast(builder.gep(data, [position]), pointee.as_pointer())


def _patch_rows(context: Any, builder: Any, array: Any, value: Any, position: Any, width: Any) -> list[Any]:
    starts = (builder.add(position, builder.mul(width, INT64(row))) for row in range(4))
    return [_address(context, builder, array, value, start, ROW) for start in starts]


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, _positions(lanes))


def _positions(lanes: Any) -> Any:
    return ir.VectorType(INT32, len(lanes))(list(lanes))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if kind == lanes:
        return value
    number = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(context.get_value_type(lanes)(None), number, INT32(0))
    return _pick(builder, first, [0] * LANES)
