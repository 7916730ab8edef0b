"""A Numba value that holds several floats, so that scalar-looking code works on all of them at once.

Numba vectorises only a loop that writes to memory at each step. These values stay in registers, and LLVM
lowers them to whatever vector instructions the processor has. They take `+`, `-`, `*`, `/`, `<` and `>=`,
and a number beside them stands for that number in every lane. Use them inside kernels only. A `count` of
lanes must be a constant.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils

_INDEX = ir.IntType(32)
# Kernels call an intrinsic without its first parameter, which is Numba's typing context.
_intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic(prefer_literal=True)


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        super().__init__(f"{count} lanes of {dtype}")
        self.dtype, self.count = dtype, count


@extending.register_model(_Lanes)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        vector = ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count)
        super().__init__(manager, lanes, vector)  # type: ignore[no-untyped-call]


def _last_lanes(kinds: Any) -> Any:
    return next((kind for kind in reversed(kinds) if isinstance(kind, _Lanes)), None)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """From a function of LLVM's builder and the arguments, in which each number has become lanes."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _last_lanes([signature.return_type, *signature.args])

        def spread(value: Any, kind: Any) -> Any:
            empty = context.get_value_type(lanes)(ir.Undefined)
            one = builder.insert_element(empty, context.cast(builder, value, kind, lanes.dtype), _INDEX(0))
            return builder.shuffle_vector(one, one, ir.VectorType(_INDEX, lanes.count)(None))

        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(v if isinstance(kind, _Lanes) else spread(v, kind) for v, kind in pairs))

    return lower


def _define(function: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    def result(a: Any, b: Any) -> Any:
        lanes = _last_lanes([a, b])
        return _Lanes(types.boolean, lanes.count) if lanes and compares else lanes

    extending.type_callable(function)(lambda _: result)
    for kinds in (_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes):
        extending.lower_builtin(function, *kinds)(_lowering(emit))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), compares=True)
_define(operator.ge, lambda builder, a, b: builder.fcmp_ordered(">=", a, b), compares=True)


def _llvm(builder: Any, name: str, returns: Any, *arguments: Any, fastmath: Any = ()) -> Any:
    vector = arguments[-1].type
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, kind, full_name)
    return builder.call(function, arguments, fastmath=fastmath)


def _address(lanes: _Lanes, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    entry = builder.gep(array.data, [arguments[1]])
    return builder.bitcast(entry, context.get_value_type(lanes).as_pointer())


@_intrinsic
def load(_: Any, array: Any, start: Any, count: Any) -> Any:
    """`array.flat[start : start + count]`, of a C-ordered array. Nothing checks the bounds."""
    lanes = _Lanes(array.dtype, count.literal_value)
    return lanes(array, types.intp, count), lambda *call: call[1].load(_address(lanes, *call), align=1)


@_intrinsic
def store(_: Any, array: Any, start: Any, values: Any) -> Any:
    """The reverse of `load`."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(values, context, builder, signature, arguments), align=1)

    return (types.void(array, types.intp, values), lower) if array.dtype == values.dtype else None


@_intrinsic
def repeat(_: Any, value: Any, count: Any) -> Any:
    """One float in every lane."""
    return _Lanes(value, count.literal_value)(value, count), _lowering(lambda _, lanes, count: lanes)


@_intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c, rounded once where the processor can."""
    return c(a, b, c), _lowering(lambda builder, a, b, c: _llvm(builder, "fmuladd", c.type, a, b, c))


@_intrinsic
def where(_: Any, condition: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a comparison holds, and `otherwise` in the rest."""
    return otherwise(condition, then, otherwise), _lowering(ir.IRBuilder.select)


@_intrinsic
def first(_: Any, condition: Any) -> Any:
    """The first lane in which a comparison holds, or the count of lanes if there is none."""

    def emit(builder: Any, condition: Any) -> Any:
        bits = builder.bitcast(condition, ir.IntType(condition.type.count))
        return builder.zext(builder.cttz(bits, cgutils.false_bit), cgutils.intp_t)

    return types.intp(condition), _lowering(emit)


@_intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, values: Any) -> Any:
        kind = values.type.element
        return _llvm(builder, "vector.reduce.fadd", kind, kind(-0.0), values, fastmath=("reassoc",))

    return values.dtype(values), _lowering(emit)


@_intrinsic
def largest(_: Any, values: Any) -> Any:
    """The largest of lanes that hold no NaN."""

    def emit(builder: Any, values: Any) -> Any:
        return _llvm(builder, "vector.reduce.fmax", values.type.element, values, fastmath=("nnan", "nsz"))

    return values.dtype(values), _lowering(emit)


@_intrinsic
def absolute(_: Any, values: Any) -> Any:
    """The size of each lane, without its sign."""
    return values(values), _lowering(lambda builder, values: _llvm(builder, "fabs", values.type, values))


@_intrinsic
def root(_: Any, values: Any) -> Any:
    """The square root of each lane."""
    return values(values), _lowering(lambda builder, values: _llvm(builder, "sqrt", values.type, values))
