"""Linear quantization. Products of quantized tensors are exact, in 32-bit integers."""

from collections.abc import Sequence

import numpy as np

from ... import ops
from ..._builder.extents import Shape, ceil_divide, is_open, same
from ..._builder.shapes import to_axis
from ..._builder.sizes import admit_equal
from ..._builder.value import Value
from ..._types import DType
from .._node import Node
from .._registry import operator
from ._operands import Data, along, count_to, take
from .convolutions import FILTERS, convolve

_UINT8 = np.dtype(np.uint8)


def _saturate(x: Value, zero_point: Data | int, dtype: DType) -> Value:
    """Rounds, shifts and narrows."""
    if dtype.kind not in "iu":
        raise TypeError(f"cannot quantize to {dtype}")
    limits = np.iinfo(dtype)
    shifted = ops.round(x).astype(np.float32) + ops.asarray(zero_point, np.float32)
    return ops.clip(shifted, limits.min, limits.max).astype(dtype)


def _parameter(node: Node, position: int, shape: Shape) -> Data:
    """Returns a scale or zero point so that it broadcasts to `shape`: for the tensor, along an axis, or for blocks."""
    data = node.tensor(position).data
    if same(data.size, 1):
        return data.reshape(())
    axis, block = to_axis(node.attribute("axis", 1), len(shape)), node.attribute("block_size", 0)
    expected = (*shape[:axis], ceil_divide(shape[axis], block), *shape[axis + 1 :]) if block else (shape[axis],)
    # A vector that turns out to have one element broadcasts.
    is_open_vector = not block and data.ndim == 1 and is_open(data.shape)
    if not is_open_vector and not admit_equal(data.shape, expected, "a scale or zero point and its tensor"):
        raise ValueError(f"a scale or zero point must have one element or the shape {expected}, not {data.shape}")
    if not block:
        return data.reshape(along(len(shape), axis))
    return take(data, count_to(shape[axis]) // block, axis)


@operator("QuantizeLinear", limits="only to integers of 8 or 16 bits")
def quantize_linear(node: Node) -> Value:
    x = node.input(0)
    dtype = node.dtype("output_dtype", node.tensor(2).dtype if node.has_input(2) else _UINT8)
    scale = ops.asarray(_parameter(node, 1, x.shape))
    precision = node.dtype("precision", scale.dtype)
    zero_point = _parameter(node, 2, x.shape) if node.has_input(2) else 0
    return _saturate(x.astype(precision) / scale.astype(precision), zero_point, dtype)


@operator("DequantizeLinear", limits="from float8 and narrower types only for constants")
def dequantize_linear(node: Node) -> Data:
    x = node.tensor(0)
    steps = x.data.astype(np.float32)
    if node.has_input(2):
        steps = steps - _parameter(node, 2, x.shape).astype(np.float32)
    y = steps * _parameter(node, 1, x.shape).astype(np.float32)
    return _keep_array(y.astype(node.dtype("output_dtype", node.tensor(1).dtype)))


def _keep_array(x: Data) -> Data:
    """NumPy's arithmetic makes a scalar of an array of rank 0."""
    return x if isinstance(x, Value) else np.asarray(x)


@operator("DynamicQuantizeLinear")
def dynamic_quantize_linear(node: Node) -> list[Value]:
    x = node.input(0)
    low, high = ops.minimum(x.min(), 0), ops.maximum(x.max(), 0)
    scale = ops.where(low == high, 1, (high - low) / np.iinfo(_UINT8).max)
    zero_point = _saturate(-low / scale, 0, _UINT8)
    return [_saturate(x / scale, zero_point, _UINT8), scale, zero_point]


def _laid(node: Node, position: int, shape: Sequence[int]) -> Data:
    """Returns a scale or zero point of a product. One that is a vector gets this shape."""
    data = node.tensor(position).data
    return data.reshape(()) if same(data.size, 1) else data.reshape(shape) if data.ndim == 1 else data


def _centered(node: Node, position: int, zero_point: int, shape: Sequence[int]) -> Value:
    x = node.tensor(position).data.astype(np.int32)
    return ops.asarray(x - _laid(node, zero_point, shape).astype(np.int32) if node.has_input(zero_point) else x)


def _requantize(node: Node, sums: Value, left: Sequence[int], right: Sequence[int]) -> Value:
    """The shapes are those for the scales of the operands. A float64 holds each sum exactly."""
    factor = _laid(node, 1, left) * _laid(node, 4, right) / _laid(node, 6, left)
    return _saturate(sums.astype(np.float64) * factor.astype(np.float64), _laid(node, 7, left), node.tensor(7).dtype)


_ROWS, _COLUMNS = (-1, 1), (-1,)


@operator("MatMulInteger")
def matmul_integer(node: Node) -> Value:
    return _centered(node, 0, 2, _ROWS) @ _centered(node, 1, 3, _COLUMNS)


@operator("QLinearMatMul", limits="only integers")
def qlinear_matmul(node: Node) -> Value:
    if any(node.tensor(position).dtype.kind not in "iu" for position in (0, 3)):
        node.refuse("only integers are supported")
    return _requantize(node, _centered(node, 0, 2, _ROWS) @ _centered(node, 3, 5, _COLUMNS), _ROWS, _COLUMNS)


@operator("ConvInteger", fixes=FILTERS)
def conv_integer(node: Node) -> Value:
    x = _centered(node, 0, 2, ())
    return convolve(node, x, _centered(node, 1, 3, along(x.ndim, 0)))


@operator("QLinearConv", fixes=FILTERS)
def qlinear_conv(node: Node) -> Value:
    x = _centered(node, 0, 2, ())
    sums = convolve(node, x, _centered(node, 3, 5, along(x.ndim, 0)), node.optional(8))
    return _requantize(node, sums, (), along(x.ndim, 1))
