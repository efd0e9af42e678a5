"""Integers that stand for reals, with a scale and a zero point for a tensor, a channel or a block."""

from __future__ import annotations

import operator
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from .._types import DType, kind_of, to_dtype
from . import syntax
from .dtypes import astype, is_weak, promote_to_float, result_type
from .extents import ceil_divide
from .shapes import to_axis
from .sizes import check_broadcasts
from .tracing import emit, to_value
from .value import Operand, Value


def quantize(
    x: Operand,
    scale: Operand,
    zero_point: Operand | None = None,
    *,
    axis: SupportsIndex | None = None,
    block: int | None = None,
    dtype: DTypeLike | None = None,
) -> Value:
    """`round(x / scale) + zero_point`, with halves to the even neighbour, saturated. NaN gives the lowest integer.

    `dtype` has 8 or 16 bits, and defaults to that of the zero point, or else to int8. The rest is as in `dequantize`.
    """
    if dtype is None:
        dtype = np.int8 if zero_point is None or is_weak(zero_point) else result_type(zero_point)
    integers = to_dtype(dtype)
    if integers.kind not in "iu" or integers.itemsize > 2:
        raise TypeError(f"quantize gives integers of 8 or 16 bits, not {integers}")
    reals, scale = promote_to_float(x, scale)
    return _emit_scaling("quantize", reals, scale, zero_point, axis, block, integers)


def dequantize(
    x: Operand,
    scale: Operand,
    zero_point: Operand | None = None,
    *,
    axis: SupportsIndex | None = None,
    block: int | None = None,
) -> Value:
    """`(x - zero_point) * scale`, in the type of the scale, which is float32 for a Python number.

    The scale and the zero point broadcast to `x`, but a vector lies along `axis` if that is given. With `block`, they
    have one entry for every `block` elements along `axis`, which defaults to the last.
    """
    integers = to_value(x)
    if integers.dtype.kind not in "iu" or integers.dtype.itemsize > 4:
        raise TypeError(f"dequantize takes integers of up to 32 bits, not {integers.dtype}")
    scale = astype(scale, np.float32) if is_weak(scale) else to_value(scale)
    if kind_of(scale.dtype) != "f":
        raise TypeError(f"the scale must be a float, but is {scale.dtype}; convert it with astype")
    return _emit_scaling("dequantize", integers, scale, zero_point, axis, block, integers.dtype)


def unpack_nibbles(x: Operand, axis: SupportsIndex = -1) -> Value:
    """The two 4-bit integers of each byte, the low half first, so that `axis` doubles. They are signed if `x` is."""
    pairs = to_value(x)
    if pairs.dtype not in (np.int8, np.uint8):
        raise TypeError(f"unpack_nibbles takes int8 or uint8, not {pairs.dtype}")
    number = to_axis(axis, pairs.ndim)
    shape = [2 * size if position == number else size for position, size in enumerate(pairs.shape)]
    return emit(f"exg.unpack $0 axis {number} {_sign(pairs.dtype)} : $type0 -> $results", [pairs], shape, pairs.dtype)


def _emit_scaling(
    op: str,
    x: Value,
    scale: Value,
    zero_point: Operand | None,
    axis: SupportsIndex | None,
    block: int | None,
    integers: DType,
) -> Value:
    parameters = [scale] if zero_point is None else [scale, _to_zero_point(zero_point, integers)]
    template = f"exg.{op} $0, $1 {syntax.flag('zero $2', zero_point is not None)} {_sign(integers)}"
    entries = list(x.shape)
    if block is not None:
        if operator.index(block) < 1:
            raise ValueError(f"block must be at least 1, but is {block}")
        number = to_axis(-1 if axis is None else axis, x.ndim)
        entries[number] = ceil_divide(entries[number], int(block))
        template += f" block {block} axis {number}"
    if axis is not None:
        units = (1,) * (x.ndim - to_axis(axis, x.ndim) - 1)
        parameters = [given.reshape(given.shape + units) if given.ndim == 1 else given for given in parameters]
    for parameter in parameters:
        check_broadcasts(parameter.shape, tuple(entries))
    return emit(f"{template} : $signature", [x, *parameters], x.shape, integers if op == "quantize" else scale.dtype)


def _to_zero_point(operand: Operand, integers: DType) -> Value:
    dtype = result_type(operand)
    if dtype != integers and not (is_weak(operand) and dtype.kind == "i"):
        raise TypeError(f"the zero point must be {integers}, but is {dtype}; convert it with astype")
    return astype(operand, integers)


def _sign(integers: DType) -> str:
    return syntax.flag("unsigned", integers.kind == "u")
