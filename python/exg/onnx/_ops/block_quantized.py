"""ONNX Runtime's operators on weights that have a scale for each block.

Both spell their weights alike, as views of the bytes in the file. So a table that serves both is one constant.
"""

import math

import numpy as np

from ... import ops
from ..._builder.extents import ceil_divide, fixed
from ..._builder.shapes import to_axis
from ..._builder.sizes import admit_equal
from ..._builder.value import Value
from ..._types import Array
from .._node import Node
from .._registry import operator
from . import _nibbles, _weights
from ._operands import Data, widen
from ._scaling import add_bias, simplify

_SCALES, _ZERO_POINTS, _GROUPS, _BIAS = range(2, 6)
# The `accuracy_level` that lets the activations be int8.
_INT8_ACCURACY = 4


@operator("com.microsoft.MatMulNBits", limits="no `g_idx` or `weight_prepacked`", fixes="Those of the weights")
def matmul_n_bits(node: Node) -> Value:
    node.refuse_inputs(_GROUPS)
    node.refuse_attributes("weight_prepacked")
    bits, block = _read_format(node)
    x, depth, columns = node.input(0), node.attribute("K"), node.attribute("N")
    if not x.ndim or not admit_equal(x.shape[-1:], (depth,), "the input 'A' and the attribute K"):
        raise ValueError(f"K is {depth}, but the input 'A' has the shape {x.shape}")
    x, blocks = x.reshape(*x.shape[:-1], depth), int(ceil_divide(depth, block))
    if depth % block:
        x = ops.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, -depth % block)])
    integers = _nibbles.unpack(_shaped(node, 1, columns, blocks * block * bits // 8), bits)
    scales = ops.asarray(_shaped(node, _SCALES, columns, blocks)).astype(x.dtype)
    if node.has_input(_ZERO_POINTS) and node.tensor(_ZERO_POINTS).dtype != np.uint8:
        # The integers keep their usual zero point, and what the real ones differ by is a small product of its own.
        middle = _middle(bits)
        offsets = widen(scales) * (int(middle) - ops.asarray(_shaped(node, _ZERO_POINTS, columns, blocks), np.float32))
        y = x @ ops.dequantize(integers, scales, middle, block=block).T + _by_block(widen(x), block).sum(-1) @ offsets.T
    else:
        zero_points = _read_zero_points(node, (columns, blocks), bits)
        if node.attribute("accuracy_level") == _INT8_ACCURACY:
            x, scales = _round_to_int8(widen(x), block), widen(scales)
        y = x @ ops.dequantize(integers, scales, zero_points, block=block).T
    return add_bias(node, _BIAS, y).astype(node.tensor(0).dtype)


def _by_block(x: Value, block: int) -> Value:
    return x.reshape(*x.shape[:-1], x.shape[-1] // block, block)


def _round_to_int8(x: Value, block: int) -> Value:
    """A block of zeros has the scale 0, and so stays zeros whatever its integers are."""
    scales = abs(_by_block(x, block)).max(-1) / np.iinfo(np.int8).max
    return ops.dequantize(ops.quantize(x, scales, block=block), scales, block=block)


@operator("com.microsoft.GatherBlockQuantized", limits="only integers", fixes="Those of the table")
def gather_block_quantized(node: Node) -> Value:
    (bits, block), table = _read_format(node), node.tensor(0)
    shape = list(fixed(table.shape))
    axis, blocked = (to_axis(node.attribute(name), len(shape)) for name in ("gather_axis", "quantize_axis"))
    if table.dtype == np.uint8:
        shape[-1] *= 8 // bits
    shape[blocked] = int(ceil_divide(shape[blocked], block))
    if table.constant is not None and _nibbles.is_sub_byte(table.dtype):
        given = _shaped(node, _ZERO_POINTS, *shape) if node.has_input(_ZERO_POINTS) else None
        integers, zero_points = _weights.store(table.constant, given, blocked=blocked)
    else:
        integers, zero_points = _nibbles.unpack(table.data, bits), _read_zero_points(node, tuple(shape), bits)
    scales = ops.asarray(_shaped(node, _SCALES, *shape)).astype(node.tensor(_SCALES).dtype)
    rows = ops.dequantize(integers, scales, zero_points, axis=blocked, block=block)
    # An index that is out of range gives zeros.
    indices, size = node.input(1).astype(np.int64), rows.shape[axis]
    is_inside = (indices >= -size) & (indices < size)
    taken = ops.take(rows, ops.where(is_inside, indices, 0), axis)
    return ops.where(is_inside.reshape(indices.shape + (1,) * (rows.ndim - axis - 1)), taken, 0)


def _read_format(node: Node) -> tuple[int, int]:
    """Returns the width of the integers, and how many share a scale."""
    bits, block = node.attribute("bits"), node.attribute("block_size")
    if bits not in (2, 4, 8):
        node.refuse(f"bits must be 2, 4 or 8, but is {bits}")
    if block < 16 or block.bit_count() != 1:
        node.refuse(f"block_size must be a power of two of at least 16, but is {block}")
    return bits, block


def _shaped(node: Node, position: int, *shape: int) -> Data:
    """Older files have scales and zero points as vectors."""
    data = node.tensor(position).data
    if math.prod(fixed(data.shape)) != math.prod(shape):
        raise ValueError(f"{node.describe(position)} must fill the shape {shape}, but has the shape {data.shape}")
    return data.reshape(shape)


def _middle(bits: int) -> Array:
    return np.array(1 << (bits - 1), np.uint8)


def _read_zero_points(node: Node, shape: tuple[int, ...], bits: int) -> Data | None:
    """They are packed as the weights are, and each row starts in a byte of its own."""
    if not node.has_input(_ZERO_POINTS):
        return _middle(bits)
    packed = _shaped(node, _ZERO_POINTS, *shape[:-1], int(ceil_divide(shape[-1] * bits, 8)))
    return simplify(_nibbles.split(packed, bits)[..., : shape[-1]])
