"""Converts a scalar to another type or precision."""

from __future__ import annotations

import numpy as np

from .._types import DType, kind_of
from ._elements import (
    FLOAT32,
    Element,
    apply,
    both,
    cast,
    holds,
    imaginary_part,
    make_complex,
    part_type,
    real_part,
    reinterpret,
    select,
    to_bits,
)

_MANTISSA_BITS = {"bfloat16": 7, "float16": 10, "float32": 23, "float64": 52}


def convert(x: Element, dtype: DType) -> Element:
    """Integers wrap. A float that becomes an integer saturates, and NaN gives 0."""
    source, target = kind_of(x.dtype), kind_of(dtype)
    if x.dtype == dtype:
        return x
    if target == "c":
        part = part_type(dtype)
        real = convert(real_part(x), part)
        return make_complex(real, convert(imaginary_part(x if source == "c" else real), part))
    if source == "c":
        return convert(real_part(x), dtype)
    if target == "b":
        return holds("une" if source == "f" else "ne", x, 0)
    if source == "f":
        return _resize_float(x, dtype) if target == "f" else _saturate(x, dtype)
    if target == "f":
        return cast("arith.sitofp" if source == "i" else "arith.uitofp", x, dtype)
    if source == "b" or dtype.itemsize > x.dtype.itemsize:
        return cast("arith.extsi" if source == "i" else "arith.extui", x, dtype)
    return cast("arith.trunci", x, dtype) if dtype.itemsize < x.dtype.itemsize else reinterpret(x, dtype)


def _resize_float(x: Element, dtype: DType) -> Element:
    if dtype.itemsize == x.dtype.itemsize:
        x = cast("arith.extf", x, FLOAT32)
    return cast("arith.extf" if dtype.itemsize > x.dtype.itemsize else "arith.truncf", x, dtype)


def _saturate(x: Element, dtype: DType) -> Element:
    x = convert(x, FLOAT32) if x.dtype.itemsize < FLOAT32.itemsize else x
    limits = np.iinfo(dtype)
    # Both are 0 or a power of two, and so exact.
    low, past = float(limits.min), float(limits.max + 1)
    inside = select(both(holds("oge", x, low), holds("olt", x, past)), x, 0)
    rounded = cast("arith.fptosi" if dtype.kind == "i" else "arith.fptoui", inside, dtype)
    return select(holds("oge", x, past), limits.max, select(holds("olt", x, low), limits.min, rounded))


def to_ordered(x: Element) -> Element:
    """Returns a signed integer that is ordered as `x` is, for a float in IEEE's total order."""
    bits = to_bits(x)
    return _reorder(bits, kind_of(x.dtype))


def from_ordered(key: Element, dtype: DType) -> Element:
    return reinterpret(_reorder(key, kind_of(dtype)), dtype)


def _reorder(bits: Element, kind: str) -> Element:
    """This is its own inverse."""
    limits = np.iinfo(bits.dtype)
    if kind == "f":
        sign = apply("arith.shrsi", bits, bits.bits - 1)
        return apply("arith.xori", bits, apply("arith.andi", sign, limits.max))
    return apply("arith.xori", bits, limits.min) if kind == "u" else bits


def reduce_precision(x: Element, exponent_bits: int, mantissa_bits: int) -> Element:
    """Rounds to the nearest float of a narrower format, which has no subnormal numbers."""
    bits, old_mantissa_bits = to_bits(x), _MANTISSA_BITS[x.dtype.name]
    old_exponent_bits = x.bits - 1 - old_mantissa_bits
    if (dropped := old_mantissa_bits - mantissa_bits) > 0:
        # Adding just under a half, and the last bit that is kept, takes ties to even.
        last = apply("arith.andi", apply("arith.shrui", bits, dropped), 1)
        bits = apply("arith.addi", bits, apply("arith.addi", last, (1 << (dropped - 1)) - 1))
        bits = apply("arith.andi", bits, -(1 << dropped))
    if exponent_bits < old_exponent_bits:
        bias, narrow_bias = (1 << (old_exponent_bits - 1)) - 1, (1 << (exponent_bits - 1)) - 1
        infinity = ((1 << old_exponent_bits) - 1) << old_mantissa_bits
        exponent = apply("arith.andi", bits, infinity)
        zero = apply("arith.andi", bits, np.iinfo(bits.dtype).min)
        overflows = holds("ugt", exponent, (bias + narrow_bias) << old_mantissa_bits)
        underflows = holds("ule", exponent, (bias - narrow_bias) << old_mantissa_bits)
        bits = select(overflows, apply("arith.ori", zero, infinity), select(underflows, zero, bits))
    # A format without a mantissa has no NaN.
    return select(holds("uno", x, x), x if mantissa_bits else np.inf, reinterpret(bits, x.dtype))
