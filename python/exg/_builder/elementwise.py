"""Functions of each element, with NumPy's broadcasting and result types."""

from __future__ import annotations

import numpy as np

from .._types import DType, kind_of
from .dtypes import BOOL, astype, flip_order, promote, promote_to_float, result_type, to_keys
from .extents import Shape
from .shapes import broadcast_to
from .sizes import broadcast_shapes
from .tracing import emit, to_value
from .value import Operand, Value


def _apply(kind: str, *operands: Value, dtype: DType | None = None) -> Value:
    template = f"exg.elementwise {kind} $operands : $types -> $results"
    return emit(template, operands, _shape(*operands), operands[-1].dtype if dtype is None else dtype)


def _shape(*operands: Value) -> Shape:
    return broadcast_shapes(*(operand.shape for operand in operands))


def promote_numbers(name: str, *operands: Operand) -> list[Value]:
    if result_type(*operands) == BOOL:
        raise TypeError(f"{name} takes numbers, not bool")
    return promote(*operands)


def _bits(name: str, *operands: Operand) -> list[Value]:
    if kind_of(dtype := result_type(*operands)) == "f":
        raise TypeError(f"{name} takes integers or bool, not {dtype}")
    return promote(*operands)


def truncating(kind: str, x: Value, y: Value) -> Value:
    """Applies `div` or `rem`, which round integers toward zero."""
    if x.dtype.kind != "u":
        return _apply(kind, x, y)
    shape = _shape(x, y)
    return emit(f"arith.{kind}ui $operands : $results", [broadcast_to(z, shape) for z in (x, y)], shape, x.dtype)


def _rounded_up(remainder: Value, divisor: Value) -> Value:
    """Tells where a truncating division gave more than the floor."""
    return (remainder != 0) & ((remainder < 0) != (divisor < 0))


def add(x: Operand, y: Operand) -> Value:
    return _apply("or" if result_type(x, y) == BOOL else "add", *promote(x, y))


def subtract(x: Operand, y: Operand) -> Value:
    return _apply("sub", *promote_numbers("-", x, y))


def multiply(x: Operand, y: Operand) -> Value:
    return _apply("and" if result_type(x, y) == BOOL else "mul", *promote(x, y))


def divide(x: Operand, y: Operand) -> Value:
    dtype = result_type(x, y)
    if kind_of(dtype) != "f":
        dtype = np.dtype(np.float64)
    return _apply("div", astype(x, dtype), astype(y, dtype))


def floor_divide(x: Operand, y: Operand) -> Value:
    a, b = promote_numbers("//", x, y)
    if a.dtype.kind == "u":
        return truncating("div", a, b)
    rest = truncating("rem", a, b)
    if a.dtype.kind == "i":
        return truncating("div", a, b) - _rounded_up(rest, b)
    # Flooring a / b would be off by one where that rounds to an integer, as 1 / 0.1 does.
    return where(b == 0, a / b, round((a - rest) / b) - astype(_rounded_up(rest, b), a.dtype))


def remainder(x: Operand, y: Operand) -> Value:
    a, b = promote_numbers("%", x, y)
    rest = truncating("rem", a, b)
    return rest if a.dtype.kind == "u" else where(_rounded_up(rest, b), rest + b, rest)


def fmod(x: Operand, y: Operand) -> Value:
    """The remainder with the sign of `x`."""
    return truncating("rem", *promote_numbers("fmod", x, y))


def float_power(x: Value, y: Value) -> Value:
    return _apply("pow", x, y)


def negative(x: Operand) -> Value:
    return _apply("neg", *promote_numbers("-", x))


def abs(x: Operand) -> Value:
    value = to_value(x)
    return value if value.dtype.kind in "bu" else _apply("abs", value)


def relu(x: Operand) -> Value:
    """`maximum(x, 0)`."""
    value = to_value(x)
    return value if value.dtype.kind in "bu" else _apply("relu", value)


def maximum(x: Operand, y: Operand) -> Value:
    a, b = promote(x, y)
    return a | b if a.dtype == BOOL else flip_order(_apply("max", flip_order(a), flip_order(b)))


def minimum(x: Operand, y: Operand) -> Value:
    a, b = promote(x, y)
    return a & b if a.dtype == BOOL else flip_order(_apply("min", flip_order(a), flip_order(b)))


def clip(x: Operand, min: Operand | None = None, max: Operand | None = None) -> Value:
    value = to_value(x) if min is None else maximum(x, min)
    return value if max is None else minimum(value, max)


def compare(kind: str, x: Operand, y: Operand) -> Value:
    if result_type(x, y).kind == "f" and {result_type(x).kind, result_type(y).kind} == {"i", "u"}:
        return _compare_across_signs(kind, to_value(x), to_value(y))
    operands = promote(x, y)
    if kind not in ("eq", "ne"):
        operands = [to_keys(z) for z in operands]
    return _apply(kind, *operands, dtype=BOOL)


def _compare_across_signs(kind: str, x: Value, y: Value) -> Value:
    """Compares uint64 with a signed integer. Their common type is float64, which would round them."""
    is_negative, if_negative = (x < 0, ("lt", "le", "ne")) if x.dtype.kind == "i" else (y < 0, ("gt", "ge", "ne"))
    return where(is_negative, kind in if_negative, compare(kind, astype(x, np.uint64), astype(y, np.uint64)))


def where(condition: Operand, x: Operand, y: Operand) -> Value:
    return _apply("select", astype(condition, BOOL), *promote(x, y))


def bitwise_and(x: Operand, y: Operand) -> Value:
    return _apply("and", *_bits("&", x, y))


def bitwise_or(x: Operand, y: Operand) -> Value:
    return _apply("or", *_bits("|", x, y))


def bitwise_xor(x: Operand, y: Operand) -> Value:
    return _apply("xor", *_bits("^", x, y))


def invert(x: Operand) -> Value:
    return _apply("not", *_bits("~", x))


def _to_integral(kind: str, x: Operand) -> Value:
    value = to_value(x)
    return _apply(kind, value) if kind_of(value.dtype) == "f" else value


def floor(x: Operand) -> Value:
    return _to_integral("floor", x)


def ceil(x: Operand) -> Value:
    return _to_integral("ceil", x)


def round(x: Operand) -> Value:
    return _to_integral("round", x)


def exp(x: Operand) -> Value:
    return _apply("exp", *promote_to_float(x))


def log(x: Operand) -> Value:
    return _apply("log", *promote_to_float(x))


def sqrt(x: Operand) -> Value:
    return _apply("sqrt", *promote_to_float(x))


def rsqrt(x: Operand) -> Value:
    """`1 / sqrt(x)`."""
    return _apply("rsqrt", *promote_to_float(x))


def tanh(x: Operand) -> Value:
    return _apply("tanh", *promote_to_float(x))


def erf(x: Operand) -> Value:
    """The error function."""
    return _apply("erf", *promote_to_float(x))


def sigmoid(x: Operand) -> Value:
    """`1 / (1 + exp(-x))`."""
    return _apply("sigmoid", *promote_to_float(x))


def sin(x: Operand) -> Value:
    return _apply("sin", *promote_to_float(x))


def cos(x: Operand) -> Value:
    return _apply("cos", *promote_to_float(x))
