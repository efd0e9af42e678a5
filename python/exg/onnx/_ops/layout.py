"""Operators that move elements to places that are known at import."""

import math
from itertools import accumulate
from typing import Any

import numpy as np

from ... import ops
from ..._builder.shapes import broadcast_shapes, to_axes, to_axis
from ..._builder.value import Value
from ..._types import Array
from .._node import Node
from .._registry import operator
from .._tensors import Item
from ._operands import choice


@operator("Identity")
def identity(node: Node) -> Item:
    return node.item(0)


@operator("Reshape")
def reshape(node: Node) -> Value:
    x, sizes = node.input(0), node.integers(1) or []
    if not node.attribute("allowzero", 0):
        if 0 in sizes[x.ndim :]:
            node.refuse(f"cannot reshape {x.shape} to {sizes}")
        sizes = [size or x.shape[axis] for axis, size in enumerate(sizes)]
    return x.reshape(sizes)


@operator("Flatten")
def flatten(node: Node) -> Value:
    x, axis = node.input(0), node.attribute("axis")
    if not -x.ndim <= axis <= x.ndim:
        raise np.exceptions.AxisError(axis, x.ndim)
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


@operator("Squeeze")
def squeeze(node: Node) -> Value:
    return ops.squeeze(node.input(0), node.integers(1, "axes"))


@operator("Unsqueeze")
def unsqueeze(node: Node) -> Value:
    return ops.expand_dims(node.input(0), node.integers(1, "axes") or ())


@operator("Transpose")
def transpose(node: Node) -> Value:
    return ops.transpose(node.input(0), node.attribute("perm", None))


@operator("Expand")
def expand(node: Node) -> Value:
    x = node.input(0)
    return ops.broadcast_to(x, broadcast_shapes(x.shape, tuple(node.integers(1) or ())))


@operator("Tile")
def tile(node: Node) -> Value:
    x, repeats = node.input(0), node.integers(1) or []
    if len(repeats) != x.ndim:
        node.refuse(f"the repeats {repeats} do not suit the shape {x.shape}")
    pairs = list(zip(repeats, x.shape, strict=True))
    spread = ops.broadcast_to(ops.expand_dims(x, range(0, 2 * x.ndim, 2)), [size for pair in pairs for size in pair])
    return spread.reshape([count * size for count, size in pairs])


@operator("Concat")
def concat(node: Node) -> Value:
    values = node.inputs()
    # PyTorch starts a growing tensor as an empty one of any shape.
    return ops.concatenate([value for value in values if value.size] or values, node.attribute("axis"))


@operator("Split")
def split(node: Node) -> list[Value]:
    x, count = node.input(0), node.output_count
    axis = to_axis(node.attribute("axis"), x.ndim)
    if not (sizes := node.integers(1, "split")):
        part = -(-x.shape[axis] // count)
        sizes = [min(part, max(x.shape[axis] - part * i, 0)) for i in range(count)]
    if len(sizes) != count or node.attribute("num_outputs", count) != count:
        node.refuse(f"the number of parts is not that of the {count} outputs")
    return split_by_sizes(x, sizes, axis)


def split_by_sizes(x: Value, sizes: list[int], axis: int) -> list[Value]:
    if sum(sizes) != x.shape[axis] or min(sizes, default=0) < 0:
        raise ValueError(f"cannot split {x.shape[axis]} elements into parts of {sizes}")
    return ops.split(x, list(accumulate(sizes[:-1])), axis)[: len(sizes)]


@operator("Pad")
def pad(node: Node) -> Value:
    x, pads = node.input(0), node.integers(1, "pads") or []
    mode: Any = choice(node, "mode", "constant", "edge", "reflect", "wrap")  # NumPy's types want a literal.
    axes = to_axes(node.integers(3) or (), x.ndim) if node.has_input(3) else list(range(x.ndim))
    if len(pads) != 2 * len(axes):
        node.refuse(f"the pads {pads} do not suit {len(axes)} axes")
    amounts = np.zeros((x.ndim, 2), np.int64)
    amounts[axes] = np.reshape(pads, (2, -1)).T
    if (amounts.sum(axis=1) + x.shape < 0).any():
        node.refuse(f"the pads {pads} remove more than the shape {x.shape} has")
    cuts, amounts = np.maximum(-amounts, 0), np.maximum(amounts, 0)
    if mode == "constant":
        return _crop(_fill(node, x, amounts) if amounts.any() else x, cuts)
    x = _crop(x, cuts)
    for axis in np.flatnonzero(amounts.any(axis=1)):
        # Only the borders need a table of indices.
        size, low = x.shape[axis], amounts[axis, 0]
        before, _, after = np.split(np.pad(np.arange(size), amounts[axis], mode), [low, low + size])
        x = ops.concatenate([ops.take(x, before, axis), x, ops.take(x, after, axis)], axis)
    return x


def _fill(node: Node, x: Value, amounts: Array) -> Value:
    fill = node.constant(2) if node.has_input(2) else np.asarray(node.attribute("value", 0))
    if fill is not None:
        return ops.pad(x, amounts, constant_values=fill.item())
    return ops.where(ops.pad(ops.ones(x.shape, bool), amounts), ops.pad(x, amounts), node.input(2).reshape(()))


def _crop(x: Value, cuts: Array) -> Value:
    return x[tuple(slice(low, -high or None) for low, high in cuts.tolist())]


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
