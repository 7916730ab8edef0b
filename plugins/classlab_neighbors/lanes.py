"""A Numba value that holds `LANES` floats, so that scalar-looking code works on that many at once.

Numba vectorises only a loop that writes to memory at each step. These values stay in registers, and LLVM
lowers them to whatever vector instructions the processor has. Use the functions inside kernels only.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils

LANES = 32
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


@extending.register_model(_Lanes)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)  # type: ignore[no-untyped-call]


_LANES = _Lanes("lanes")
# Kernels call an intrinsic without its first parameter, which is Numba's typing context.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic


def _operation(signature: Any, emit: Callable[..., Any]) -> Any:
    """The typing and lowering of an intrinsic, from a function of LLVM's builder and the arguments."""
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a C-ordered float64 array, seen as (-1, LANES)."""
    return _LANES(array, types.intp), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic
def store(_: Any, array: Any, row: Any, values: Any) -> Any:
    """The reverse of `load`."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, _LANES), lower


@intrinsic
def repeat(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(builder: Any, value: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _operation(_LANES(types.float64), emit)


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    """a + b."""
    return _operation(_LANES(_LANES, _LANES), lambda builder, a, b: builder.fadd(a, b))


@intrinsic
def add_squared_difference(_: Any, total: Any, a: Any, b: Any) -> Any:
    """total + (a − b)²."""

    def emit(builder: Any, total: Any, a: Any, b: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        multiply_add = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f64")
        difference = builder.fsub(a, b)
        return builder.call(multiply_add, [difference, difference, total])

    return _operation(_LANES(_LANES, _LANES, _LANES), emit)


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a < b, and `otherwise` in the rest."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _operation(_LANES(_LANES, _LANES, _LANES, _LANES), emit)


@intrinsic
def all_less(_: Any, a: Any, b: Any) -> Any:
    """Whether a < b in every lane."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
        return builder.icmp_signed("==", bits, bits.type(-1))

    return _operation(types.boolean(_LANES, _LANES), emit)
