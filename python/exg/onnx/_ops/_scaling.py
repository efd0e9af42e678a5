"""What the operators on quantized tensors share."""

from collections.abc import Sequence

import numpy as np

from ... import ops
from ..._builder.extents import same
from ..._builder.sizes import check_broadcasts
from ..._builder.value import Value
from ..._types import DType
from .._node import Node
from ._operands import Data

# The shapes that lay a vector along the rows or the columns of a matrix.
ROWS, COLUMNS = (-1, 1), (-1,)
UINT8 = np.dtype(np.uint8)


def laid(node: Node, position: int, shape: Sequence[int] = ()) -> Data:
    """Returns a scale or zero point. One that is a vector gets this shape."""
    data = node.tensor(position).data
    if same(data.size, 1):
        return data.reshape(())
    if not shape and (data.size == 1) is False:
        raise ValueError(f"{node.describe(position)} must have one element, but has the shape {data.shape}")
    return data.reshape(shape) if data.ndim == 1 or not shape else data


def read_scale(node: Node, position: int, shape: Sequence[int] = ()) -> Data:
    return laid(node, position, shape).astype(np.float32)


def read_zero_point(node: Node, position: int, shape: Sequence[int] = ()) -> Data | None:
    return simplify(laid(node, position, shape)) if node.has_input(position) else None


def simplify(zero_point: Data | None) -> Data | None:
    """Makes a scalar of constants that are all equal, and None of zeros."""
    if not isinstance(zero_point, np.ndarray) or not zero_point.size or (zero_point != zero_point.flat[0]).any():
        return zero_point
    return np.asarray(zero_point.flat[0]) if zero_point.flat[0] else None


def center(integers: Data, zero_point: Data | None) -> Value:
    """Returns the differences as int32. The compiler computes them where they are read, so weights stay narrow."""
    wide = ops.asarray(integers).astype(np.int32)
    return wide if zero_point is None else wide - zero_point


def requantize(sums: Value, factor: Data, zero_point: Data | None, dtype: DType) -> Value:
    """Rounds as ONNX Runtime does: one product in float32, by the quotient of all scales."""
    return ops.quantize(sums.astype(np.float32) * factor, 1, zero_point, dtype=dtype)


def quantize_dynamically(x: Value) -> tuple[Value, Value, Value]:
    """Returns uint8 for a range that holds all of `x` and 0, with their scale and zero point."""
    low, high = ops.minimum(x.min(), 0), ops.maximum(x.max(), 0)
    scale = ops.where(low == high, 1, (high - low) / np.iinfo(UINT8).max)
    zero_point = ops.quantize(-low, scale, dtype=UINT8)
    return ops.quantize(x, scale, zero_point), scale, zero_point


def multiply_dynamically(x: Value, centered: Value, scale: Data) -> Value:
    """Quantizes `x` by its range, and multiplies it with weights that have this scale."""
    return multiply_quantized(*quantize_dynamically(x), centered, scale)


def multiply_quantized(integers: Value, own_scale: Value, zero_point: Value, centered: Value, scale: Data) -> Value:
    return (center(integers, zero_point) @ centered).astype(np.float32) * (own_scale * scale)


def add_bias(node: Node, position: int, y: Value) -> Value:
    if not node.has_input(position):
        return y
    check_broadcasts(node.tensor(position).shape, y.shape[-1:])
    return y + node.input(position)
