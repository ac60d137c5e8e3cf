"""Sixteen float32 values handled as one, so that compiled loops are vectorised by construction.

LLVM maps a value of this type onto whatever vector registers the machine has. In compiled
code the arithmetic operators work on lanes, and a plain number stands for sixteen copies of it.
Indices count through an array as if it were flat, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from hemicycle.engine.compilation import inlined

WIDTH = 16
Lanes = Any  # exists only in compiled code

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"float32x{WIDTH}")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def padded(count: Any) -> Any:
    """The next multiple of the width."""
    return -(-count // WIDTH) * WIDTH


def aligned_zeros(*shape: int) -> np.ndarray:
    """A float32 array that starts on a cache line, where loads of lanes are fastest."""
    size = int(np.prod(shape))
    spare = np.zeros(size + WIDTH, np.float32)
    skip = -spare.ctypes.data % (4 * WIDTH) // 4
    return spare[skip : skip + size].reshape(shape)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _generate(kinds: tuple[Any, ...], emit: Callable[..., Any], returns: Any = _LANES) -> Any:
    """The signature and code of an operation whose arguments are all lanes or numbers."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pairs = zip(values, kinds, strict=True)
        return emit(builder, *(_as_lanes(context, builder, *pair) for pair in pairs))

    return returns(*kinds), code


def _call(builder: Any, name: str, value: Any) -> Any:
    signature = ir.FunctionType(_FLOATS, [_FLOATS])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, [value])


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    assert kind.dtype == types.float32
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(data, [index], inbounds=True)


def _define_operator(functions: tuple[Any, ...], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _generate((left, right), lambda builder, a, b: getattr(builder, instruction)(a, b))

    def choose(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if _LANES in (left, right) else None

    for function in functions:
        overload(function, jit_options={"forceinline": True})(choose)


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub, operator.isub), "fsub")
_define_operator((operator.mul, operator.imul), "fmul")
_define_operator((operator.truediv,), "fdiv")


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _generate((number,), lambda builder, value: value)


@intrinsic
def element(_: Any, array: Any, index: Any) -> Any:
    """One entry of the array, in every lane."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        number = builder.load(_address(context, builder, array, *values))
        return _as_lanes(context, builder, number, types.float32)

    return _LANES(array, types.intp), code


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Consecutive entries of the array."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, array, *values)
        return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return _LANES(array, types.intp), code


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Overwrite consecutive entries of the array."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, array, *values[:2])
        builder.store(values[2], builder.bitcast(address, _FLOATS.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.void(array, types.intp, _LANES), code


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, value: Any) -> Any:
        half = WIDTH // 2
        while half:
            mask = ir.VectorType(ir.IntType(32), half)
            low = builder.shuffle_vector(value, value, mask(list(range(half))))
            high = builder.shuffle_vector(value, value, mask(list(range(half, 2 * half))))
            value, half = builder.fadd(low, high), half // 2
        return builder.extract_element(value, ir.IntType(32)(0))

    return _generate((lanes,), emit, types.float32)


@intrinsic
def sqrt(_: Any, lanes: Any) -> Any:
    return _generate((lanes,), lambda builder, value: _call(builder, "sqrt", value))


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    return _generate((left, right), lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


@intrinsic
def smaller(_: Any, left: Any, right: Any) -> Any:
    return _generate((left, right), lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))


@intrinsic
def where_known(_: Any, marker: Any, lanes: Any) -> Any:
    """The lanes, with zero wherever the marker is NaN."""

    def emit(builder: Any, marker: Any, value: Any) -> Any:
        return builder.select(builder.fcmp_ordered("ord", marker, marker), value, _FLOATS(None))

    return _generate((marker, lanes), emit)


@intrinsic
def _rounded(_: Any, lanes: Any) -> Any:
    return _generate((lanes,), lambda builder, value: _call(builder, "rint", value))


@intrinsic
def _times_power_of_two(_: Any, lanes: Any, power: Any) -> Any:
    def emit(builder: Any, value: Any, power: Any) -> Any:
        exponent = builder.shl(builder.fptosi(power, _INTEGERS), _INTEGERS([23] * WIDTH))
        return builder.bitcast(builder.add(builder.bitcast(value, _INTEGERS), exponent), _FLOATS)

    return _generate((lanes, power), emit)


def _polynomial(function: Callable, degree: int, domain: tuple[float, float]) -> tuple[float, ...]:
    """Coefficients, lowest first, that interpolate the function at Chebyshev points."""
    series = np.polynomial.Chebyshev.interpolate(function, degree, domain)
    return tuple(map(float, series.convert(kind=np.polynomial.Polynomial).coef))


# Both are about as exact as float32 itself.
_POWER_OF_TWO = _polynomial(np.exp2, 5, (-0.5, 0.5))
_LOG_RATIO = _polynomial(lambda u: -np.log1p(-u) / u, 7, (0.0, 0.5))


@inlined
def _exp2(power: Lanes) -> Lanes:
    """Held between 2^-60 and 2^60, so that later products neither overflow nor go subnormal."""
    power = smaller(larger(power, -60.0), 60.0)
    whole = _rounded(power)
    f = power - whole
    c, square = _POWER_OF_TWO, f * f
    series = (c[0] + f * c[1]) + square * ((c[2] + f * c[3]) + square * (c[4] + f * c[5]))
    return _times_power_of_two(series, whole)


@inlined
def exp(x: Lanes) -> Lanes:
    return _exp2(x * 1.4426950408889634)


@inlined
def logistic(x: Lanes) -> Lanes:
    return 1.0 / (1.0 + _exp2(x * -1.4426950408889634))


@inlined
def softplus(x: Lanes, p: Lanes) -> Lanes:
    """log(1 + e^x), given p = logistic(x): it is max(x, 0) − log(1 − min(p, 1 − p))."""
    u = smaller(p, 1.0 - p)
    c, square = _LOG_RATIO, u * u
    high = (c[4] + u * c[5]) + square * (c[6] + u * c[7])
    return larger(x, 0.0) + u * ((c[0] + u * c[1]) + square * ((c[2] + u * c[3]) + square * high))


@inlined
def add_to(array: np.ndarray, index: int, lanes: Lanes) -> None:
    store(array, index, load(array, index) + lanes)


@inlined
def clear(array: np.ndarray) -> None:
    """Zero an array whose size is a multiple of the width."""
    for index in range(0, array.size, WIDTH):
        store(array, index, spread(0.0))
