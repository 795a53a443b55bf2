"""Sixteen numbers at a time, for Numba kernels.

In plain loops the neighbour search takes up to 1.5 times as long. These values are LLVM's portable vectors,
which become AVX or NEON instructions. They take + − * and abs, with each other or with a number.
Positions count along an array's flattened data, and are not checked.

Numba's cache does not notice edits here: delete the kernels' `__pycache__` after one.
"""

# mypy: allow-untyped-calls, allow-untyped-decorators

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from eigenlens.core.table import Integers

Count = TypeVar("Count", int, Integers)

LANES = 16
FLAGS = ("contract", "nsz")
INT32, INT64 = ir.IntType(32), ir.IntType(64)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numbers: Vector) -> None:
        super().__init__(
            manager, numbers, ir.VectorType(manager.lookup(numbers.dtype).get_value_type(), LANES)
        )


def padded(count: Count) -> Count:
    """Rounded up to whole vectors."""
    return (count + LANES - 1) // LANES * LANES


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


@_instruction
def filled(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], number, Vector(number))

    return Vector(number)(number), emit


@_instruction
def load(_: Any, array: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(Vector(array.dtype))
        return builder.load(
            _address(context, builder, array, values[0], values[1], vector), align=4, typ=vector
        )

    return Vector(array.dtype)(array, types.intp), emit


@_instruction
def store(_: Any, array: Any, position: Any, numbers: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(
            values[2], _address(context, builder, array, values[0], values[1], values[2].type), align=4
        )

    return types.void(array, types.intp, Vector(array.dtype)), emit


@_instruction
def at_most(_: Any, numbers: Any, limit: Any) -> Any:
    """An integer with a bit set for each lane that is at most `limit`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        passed = builder.fcmp_ordered(
            "<=", values[0], _as_vector(context, builder, values[1], limit, numbers)
        )
        return builder.zext(builder.bitcast(passed, ir.IntType(LANES)), INT64)

    return types.int64(numbers, limit), emit


@_instruction
def first_lane(_: Any, bits: Any) -> Any:
    """The lowest lane that is set in an answer of `at_most`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@type_callable(abs)
def _type_absolute(_: Any) -> Any:
    return lambda numbers: numbers if isinstance(numbers, Vector) else None


@lower_builtin(abs, Vector)
def _absolute(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    name, vector = f"llvm.fabs.v{LANES}f{signature.return_type.dtype.bitwidth}", values[0].type
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector]), name)
    return builder.call(function, values)


def _define_arithmetic(operation: Any, instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Vector | None:
        return next((each for each in (left, right) if isinstance(each, Vector)), None)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        vectors = [_as_vector(context, builder, *operand, signature.return_type) for operand in operands]
        return getattr(builder, instruction)(*vectors, flags=FLAGS)

    type_callable(operation)(lambda _: result_type)
    for operands in ((Vector, Vector), (Vector, types.Number)):
        lower_builtin(operation, *operands)(emit)


for _name, _llvm_name in {"add": "fadd", "sub": "fsub", "mul": "fmul"}.items():
    _define_arithmetic(getattr(operator, _name), _llvm_name)
    _define_arithmetic(getattr(operator, f"i{_name}"), _llvm_name)


def _address(context: Any, builder: Any, array: Any, value: Any, position: Any, pointee: Any) -> Any:
    data = context.make_array(array)(context, builder, value).data
    return builder.bitcast(builder.gep(data, [position]), pointee.as_pointer())


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, numbers: Vector) -> Any:
    if kind == numbers:
        return value
    number = context.cast(builder, value, kind, numbers.dtype)
    first = builder.insert_element(context.get_value_type(numbers)(None), number, INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, LANES)([0] * LANES))
