"""Sixteen numbers at a time, for Numba kernels.

In plain loops the neighbour search takes up to 1.5 times as long. These values are LLVM's portable vectors,
which become AVX or NEON instructions. They take + − * and abs, with each other or with a number.
Positions count along an array's flattened data, and are not checked.

Numba's cache does not notice edits here: delete the kernels' `__pycache__` after one.
"""

# mypy: allow-untyped-calls, allow-untyped-decorators

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel.manager import DataModelManager
from numba.core.typing.templates import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from eigenlens.core.table import Integers

Count = TypeVar("Count", int, Integers)

LANES = 16
FLAGS = ("contract", "nsz")
INT32, INT64 = ir.IntType(32), ir.IntType(64)
Values = Sequence[ir.Value]
Typed = tuple[Signature, Callable[[BaseContext, ir.IRBuilder, Signature, Values], ir.Value | None]]
"""An instruction's signature for its arguments' types, and the function that emits its code."""


class Vector(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, numbers: Vector) -> None:
        super().__init__(
            manager, numbers, ir.VectorType(manager.lookup(numbers.dtype).get_value_type(), LANES)
        )


def padded(count: Count) -> Count:
    """Rounded up to whole vectors."""
    return (count + LANES - 1) // LANES * LANES


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


@_instruction
def filled(_: object, number: types.Type) -> Typed:
    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        return _as_vector(context, builder, values[0], number, Vector(number))

    return Vector(number)(number), emit


@_instruction
def load(_: object, array: types.Array, position: types.Type) -> Typed:
    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        vector = context.get_value_type(Vector(array.dtype))
        return builder.load(
            _address(context, builder, array, values[0], values[1], vector), align=4, typ=vector
        )

    return Vector(array.dtype)(array, types.intp), emit


@_instruction
def store(_: object, array: types.Array, position: types.Type, numbers: Vector) -> Typed:
    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> None:
        builder.store(
            values[2], _address(context, builder, array, values[0], values[1], values[2].type), align=4
        )

    return types.void(array, types.intp, Vector(array.dtype)), emit


@_instruction
def at_most(_: object, numbers: Vector, limit: types.Type) -> Typed:
    """An integer with a bit set for each lane that is at most `limit`."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        passed = builder.fcmp_ordered(
            "<=", values[0], _as_vector(context, builder, values[1], limit, numbers)
        )
        return builder.zext(builder.bitcast(passed, ir.IntType(LANES)), INT64)

    return types.int64(numbers, limit), emit


@_instruction
def first_lane(_: object, bits: types.Type) -> Typed:
    """The lowest lane that is set in an answer of `at_most`."""

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@type_callable(abs)
def _type_absolute(_: Any) -> Callable[[types.Type], Vector | None]:
    return lambda numbers: numbers if isinstance(numbers, Vector) else None


@lower_builtin(abs, Vector)
def _absolute(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
    name, vector = f"llvm.fabs.v{LANES}f{signature.return_type.dtype.bitwidth}", values[0].type
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector]), name)
    return builder.call(function, values)


def _define_arithmetic(operation: Callable[..., object], instruction: str) -> None:
    def result_type(left: types.Type, right: types.Type) -> Vector | None:
        return next((each for each in (left, right) if isinstance(each, Vector)), None)

    def emit(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Values) -> ir.Value:
        operands = zip(values, signature.args, strict=True)
        vectors = [_as_vector(context, builder, *operand, signature.return_type) for operand in operands]
        return getattr(builder, instruction)(*vectors, flags=FLAGS)

    type_callable(operation)(lambda _: result_type)
    for operands in ((Vector, Vector), (Vector, types.Number)):
        lower_builtin(operation, *operands)(emit)


for _name, _llvm_name in {"add": "fadd", "sub": "fsub", "mul": "fmul"}.items():
    _define_arithmetic(getattr(operator, _name), _llvm_name)
    _define_arithmetic(getattr(operator, f"i{_name}"), _llvm_name)


def _address(
    context: BaseContext,
    builder: ir.IRBuilder,
    array: types.Array,
    value: ir.Value,
    position: ir.Value,
    pointee: ir.Type,
) -> ir.Value:
    data = context.make_array(array)(context, builder, value).data
    return builder.bitcast(builder.gep(data, [position]), pointee.as_pointer())


def _as_vector(
    context: BaseContext, builder: ir.IRBuilder, value: ir.Value, kind: types.Type, numbers: Vector
) -> ir.Value:
    if kind == numbers:
        return value
    number = context.cast(builder, value, kind, numbers.dtype)
    first = builder.insert_element(context.get_value_type(numbers)(None), number, INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, LANES)([0] * LANES))
