"""Operators that move elements to places that do not depend on data."""

from itertools import accumulate

import numpy as np

from ... import ops
from ..._builder.extents import Size, ceil_divide, is_open, max_size, min_size, product, same, select
from ..._builder.shapes import to_axis
from ..._builder.sizes import admit, broadcast_shapes, to_shape
from ..._builder.value import Value
from .._node import Node
from .._numbers import is_settled_as_count, parts_of, to_size
from .._registry import operator
from .._tensors import Item, is_supported
from ._operands import Data, choice


@operator("Identity")
def identity(node: Node) -> Item:
    return node.item(0)


@operator("Flatten")
def flatten(node: Node) -> Value:
    x, axis = node.input(0), node.attribute("axis")
    if not -x.ndim <= axis <= x.ndim:
        raise np.exceptions.AxisError(axis, x.ndim)
    return x.reshape(product(x.shape[:axis]), product(x.shape[axis:]))


@operator("Squeeze", fixes="Without `axes`, whether each size is 1")
def squeeze(node: Node) -> Value:
    return ops.squeeze(node.input(0), node.integers(1, "axes"))


@operator("Unsqueeze")
def unsqueeze(node: Node) -> Value:
    return ops.expand_dims(node.input(0), node.integers(1, "axes") or ())


@operator("Transpose")
def transpose(node: Node) -> Data:
    x, order = node.tensor(0), node.attribute("perm", None)
    if x.constant is not None and not is_supported(x.dtype):
        return x.constant.transpose(order)
    return ops.transpose(x.value(), order)


@operator("Expand")
def expand(node: Node) -> Value:
    x = node.input(0)
    sizes = [*map(_without_default, node.signed(1) or [])]
    for axis in range(-min(len(sizes), x.ndim), 0):
        old, number = x.shape[axis], sizes[axis]
        admit((number == 1) | (number == old) | (old == 1), "cannot expand the size {} to {}", old, number)
        # A size that cannot be 1 stays, so the number needs no extent.
        if (old != 1) is True:
            sizes[axis] = old
    return ops.broadcast_to(x, broadcast_shapes(x.shape, to_shape([*map(to_size, sizes)])))


def _without_default(number: Size) -> Size:
    """PyTorch's exporter puts 1 for -1. A number that is a size elsewhere is that size here too."""
    for part in parts_of(number):
        if is_settled_as_count(part) and same(number, select(part == -1, 1, part)):
            return to_size(part)
    return number


@operator("Tile")
def tile(node: Node) -> Value:
    x, repeats = node.input(0), node.sizes(1) or []
    if len(repeats) != x.ndim:
        raise ValueError(f"the repeats {repeats} do not suit the shape {x.shape}")
    pairs = list(zip(repeats, x.shape, strict=True))
    spread = ops.broadcast_to(ops.expand_dims(x, range(0, 2 * x.ndim, 2)), [size for pair in pairs for size in pair])
    return spread.reshape([count * size for count, size in pairs])


@operator("Concat")
def concat(node: Node) -> Value:
    values, axis = node.inputs(), node.attribute("axis")
    # PyTorch starts a growing tensor as an empty one of any shape.
    filled = [value for value in values if not same(value.size, 0)]
    # Beside others that may turn out to be empty too, one of the full rank has a say in the shape.
    if is_open(value.size for value in filled):
        filled = [x for x in values if not same(x.size, 0) or (x.ndim == filled[0].ndim and not same(x.shape[axis], 0))]
    return ops.concatenate(filled or values, axis)


@operator("Split")
def split(node: Node) -> list[Value]:
    x, count = node.input(0), node.output_count
    axis = to_axis(node.attribute("axis"), x.ndim)
    if not (sizes := node.sizes(1, "split", at_most=x.shape[axis])):
        part = ceil_divide(x.shape[axis], count)
        sizes = [min_size(part, max_size(x.shape[axis] - part * i, 0)) for i in range(count)]
    if len(sizes) != count or node.attribute("num_outputs", count) != count:
        node.refuse(f"the number of parts is not that of the {count} outputs")
    return split_by_sizes(x, sizes, axis)


def split_by_sizes(x: Value, sizes: list[Size], axis: int) -> list[Value]:
    total = sum(sizes)
    if (total == x.shape[axis]) is False or any((size < 0) is True for size in sizes):
        raise ValueError(f"cannot split {x.shape[axis]} elements into parts of {sizes}")
    admit(total == x.shape[axis], "cannot split {} elements into parts that have {} in all", x.shape[axis], total)
    starts = accumulate(sizes, initial=0)
    return [x[(*[slice(None)] * axis, ops.span(start, size))] for start, size in zip(starts, sizes, strict=False)]


@operator("DepthToSpace")
def depth_to_space(node: Node) -> Value:
    x, block = node.input(0), node.attribute("blocksize")
    batch, channels, height, width = x.shape
    depth = channels // block**2
    if choice(node, "mode", "DCR", "CRD") == "DCR":
        blocks = x.reshape(batch, block, block, depth, height, width).transpose(0, 3, 4, 1, 5, 2)
    else:
        blocks = x.reshape(batch, depth, block, block, height, width).transpose(0, 1, 4, 2, 5, 3)
    return blocks.reshape(batch, depth, height * block, width * block)


@operator("SpaceToDepth")
def space_to_depth(node: Node) -> Value:
    x, block = node.input(0), node.attribute("blocksize")
    batch, channels, height, width = x.shape
    blocks = x.reshape(batch, channels, height // block, block, width // block, block)
    order = (0, 3, 5, 1, 2, 4) if choice(node, "mode", "DCR", "CRD") == "DCR" else (0, 1, 3, 5, 2, 4)
    return blocks.transpose(order).reshape(batch, channels * block**2, height // block, width // block)
