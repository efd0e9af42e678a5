"""Linear quantization. The compiler makes integer products of float ones whose operands are dequantized."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import ops
from ..._builder.extents import ceil_divide, is_open, same
from ..._builder.shapes import to_axis
from ..._builder.sizes import admit_equal
from ..._builder.value import Value
from ..._types import Array, DType, kind_of
from .._node import Node
from .._registry import Output, operator
from .._tensors import Quantized, ScaledWeights, Tensor
from . import _weights
from ._operands import Data, along, take
from ._scaling import UINT8, quantize_dynamically, simplify

_X, _SCALE, _ZERO_POINT = range(3)
_FLOAT32 = np.dtype(np.float32)
# With a scale in this range, an integer of 16 bits comes back from its float32 unchanged.
_LEAST_SCALE, _GREATEST_SCALE = 2.0**-100, 2.0**100


def _parameter(node: Node, position: int) -> Data:
    """Returns a scale or zero point for the tensor, along an axis, or for blocks."""
    tensor, shape = node.tensor(position), node.tensor(_X).shape
    data = tensor.data if tensor.stands_for is None else tensor.value()
    if same(data.size, 1):
        return data.reshape(())
    axis, block = _axis(node), node.attribute("block_size", 0)
    expected = (*shape[:axis], ceil_divide(shape[axis], block), *shape[axis + 1 :]) if block else (shape[axis],)
    # A vector that turns out to have one element broadcasts.
    is_open_vector = not block and data.ndim == 1 and is_open(data.shape)
    if not is_open_vector and not admit_equal(data.shape, expected, "a scale or zero point and its tensor"):
        raise ValueError(f"a scale or zero point must have one element or the shape {expected}, not {data.shape}")
    return data if block else data.reshape(along(len(shape), axis))


def _read_parameters(node: Node) -> tuple[Data, Data | None, dict[str, Any]]:
    """Returns the scale, the zero point, and the keywords that give their blocks."""
    scale, zero_point = _parameter(node, _SCALE), _parameter(node, _ZERO_POINT) if node.has_input(_ZERO_POINT) else None
    is_per_tensor = not scale.ndim and (zero_point is None or not zero_point.ndim)
    block = node.attribute("block_size", 0)
    return scale, zero_point, {"axis": _axis(node), "block": block} if block and not is_per_tensor else {}


def _axis(node: Node) -> int:
    return to_axis(node.attribute("axis", 1), len(node.tensor(_X).shape))


@operator("QuantizeLinear", "com.microsoft.QuantizeLinear", limits="only to integers of 8 or 16 bits")
def quantize_linear(node: Node) -> Value:
    dtype = node.dtype("output_dtype", node.tensor(_ZERO_POINT).dtype if node.has_input(_ZERO_POINT) else UINT8)
    precision = node.dtype("precision", node.tensor(_SCALE).dtype)
    precision = precision if kind_of(precision) == "f" else np.dtype(np.float64)
    scale, zero_point, blocks = _read_parameters(node)
    zero_point = simplify(zero_point)
    if (source := node.tensor(_X).quantized) and precision == _FLOAT32 and _undoes(source, scale, zero_point, dtype):
        return source.integers
    return ops.quantize(node.input(_X).astype(precision), scale.astype(precision), zero_point, dtype=dtype, **blocks)


def _undoes(source: Quantized, scale: Data, zero_point: Data | None, dtype: DType) -> bool:
    return source.integers.dtype == dtype and _to_numbers(scale, zero_point) == (source.scale, source.zero_point)


def _to_numbers(scale: Data, zero_point: Data | None) -> tuple[float, int] | None:
    """Returns parameters that are constants for the whole tensor, and keep its integers apart and in order."""
    zero_point = np.zeros(()) if zero_point is None else zero_point
    if isinstance(scale, Value) or isinstance(zero_point, Value) or scale.ndim or zero_point.ndim:
        return None
    return (float(scale), int(zero_point)) if _LEAST_SCALE <= float(scale) <= _GREATEST_SCALE else None


@operator(
    "DequantizeLinear", "com.microsoft.DequantizeLinear", limits="from float8 and narrower types only for constants"
)
def dequantize_linear(node: Node) -> Output:
    x, dtype = node.tensor(_X), node.dtype("output_dtype", node.tensor(_SCALE).dtype)
    scale, zero_point, blocks = _read_parameters(node)
    if x.constant is not None and _is_folded(x.dtype, [scale, zero_point]):
        return _fold(x.constant, scale, zero_point, **blocks).astype(dtype)
    scale = scale if scale.dtype == dtype else ops.asarray(scale, _FLOAT32)
    weights = None
    if x.constant is None:
        integers, zero_point = x.value(), simplify(zero_point)
    else:
        if not blocks and dtype == _FLOAT32 and isinstance(scale, np.ndarray) and not isinstance(zero_point, Value):
            weights = ScaledWeights(x.constant, scale, zero_point)
        integers, zero_point = _weights.store(x.constant, zero_point, scale.shape, blocks.get("axis"))
    y = ops.dequantize(integers, scale, zero_point, **blocks).astype(dtype)
    numbers = _to_numbers(scale, zero_point) if dtype == _FLOAT32 and integers.dtype.itemsize <= 2 else None
    return Tensor(y, quantized=numbers and Quantized(integers, *numbers), weights=weights)


def _is_folded(dtype: DType, parameters: Sequence[Data | None]) -> bool:
    """Whether a constant becomes floats at import: a bias, which is no narrower, or a type that the compiler lacks."""
    return "float" in dtype.name or (dtype == np.int32 and not any(isinstance(x, Value) for x in parameters))


def _fold(x: Array, scale: Data, zero_point: Data | None, axis: int = 0, block: int = 0) -> Data:
    def spread(parameter: Data) -> Data:
        wide = parameter.astype(_FLOAT32)
        return take(wide, np.arange(x.shape[axis]) // block, axis) if block and wide.ndim else wide

    steps = x.astype(_FLOAT32) if zero_point is None else x.astype(_FLOAT32) - spread(zero_point)
    y = steps * spread(scale)
    # NumPy's arithmetic makes a scalar of an array of rank 0.
    return y if isinstance(y, Value) else np.asarray(y)


@operator("DynamicQuantizeLinear")
def dynamic_quantize_linear(node: Node) -> list[Value]:
    return list(quantize_dynamically(node.input(_X)))
