"""Operators that move elements to places that do not depend on data."""

from itertools import accumulate
from typing import Any

import numpy as np

from ... import ops
from ..._builder.extents import Size, ceil_divide, is_open, max_size, min_size, product, same
from ..._builder.gathers import gather
from ..._builder.shapes import to_axes, to_axis
from ..._builder.sizes import admit, broadcast_shapes, to_shape
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from .._tensors import Item
from ._operands import choice


@operator("Identity")
def identity(node: Node) -> Item:
    return node.item(0)


@operator("Reshape")
def reshape(node: Node) -> Value:
    x, sizes = node.input(0), node.sizes(1) or []
    if not node.attribute("allowzero", 0):
        if any(same(size, 0) for size in sizes[x.ndim :]):
            raise ValueError(f"cannot reshape {x.shape} to {sizes}")
        sizes[: x.ndim] = map(_copy_for_zero, sizes, x.shape)
    return x.reshape(sizes)


def _copy_for_zero(size: Size, old: Size) -> Size:
    """An open size stays what it is. To choose at run time would hide from all later nodes which sizes are equal."""
    if (size == 0) is True:
        return old
    if not same(size, old):
        admit((size != 0) | (old == 0), "a Reshape to the size {} would copy the size {} instead", size, old)
    return size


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
def transpose(node: Node) -> Value:
    return ops.transpose(node.input(0), node.attribute("perm", None))


@operator("Expand")
def expand(node: Node) -> Value:
    x = node.input(0)
    return ops.broadcast_to(x, broadcast_shapes(x.shape, to_shape(node.sizes(1) or ())))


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
    if not (sizes := node.sizes(1, "split")):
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


@operator("Pad")
def pad(node: Node) -> Value:
    x, pads = node.input(0), node.sizes(1, "pads") or []
    mode = choice(node, "mode", "constant", "edge", "reflect", "wrap")
    axes = to_axes(node.integers(3) or (), x.ndim) if node.has_input(3) else list(range(x.ndim))
    if len(pads) != 2 * len(axes):
        raise ValueError(f"the pads {pads} do not suit {len(axes)} axes")
    given = dict(zip(axes, zip(pads, pads[len(axes) :], strict=False), strict=True))
    pairs = [given.get(axis, (0, 0)) for axis in range(x.ndim)]
    if any((low + size + high < 0) is True for (low, high), size in zip(pairs, x.shape, strict=True)):
        raise ValueError(f"the pads {pads} remove more than the shape {x.shape} has")
    amounts, cuts = ([(max_size(sign * low, 0), max_size(sign * high, 0)) for low, high in pairs] for sign in (1, -1))
    padded = [axis for axis, pair in enumerate(amounts) if not same(pair, (0, 0))]
    if mode == "constant":
        return _crop(_fill(node, x, amounts) if padded else x, cuts)
    x = _crop(x, cuts)
    for axis in padded:
        before, after = _borders(x, axis, amounts[axis], mode)
        x = ops.concatenate([before, x, after], axis)
    return x


def _borders(x: Value, axis: int, amounts: tuple[Size, Size], mode: Any) -> list[Value]:
    """Returns what comes before and after an axis. Only these need a table of indices."""
    size, (low, high) = x.shape[axis], amounts
    if isinstance(size, int) and isinstance(low, int) and isinstance(high, int):
        before, _, after = np.split(np.pad(np.arange(size), (low, high), mode), [low, low + size])
        return [ops.take(x, positions, axis) for positions in (before, after)]
    admit((size != 0) | (low + high == 0), f"cannot pad an empty axis in the mode {mode!r}")

    def fold_back(positions: Value) -> Value:
        if mode != "reflect":
            return ops.clip(positions, 0, size - 1) if mode == "edge" else positions % max_size(size, 1)
        period = max_size(2 * size - 2, 1)
        return ops.minimum(positions % period, period - positions % period)

    return [gather(x, fold_back(positions), axis) for positions in (ops.arange(low) - low, ops.arange(high) + size)]


def _fill(node: Node, x: Value, amounts: list[tuple[Size, Size]]) -> Value:
    fill = node.constant(2) if node.has_input(2) else np.asarray(node.attribute("value", 0))
    if fill is not None:
        return ops.pad(x, amounts, constant_values=fill.item())
    return ops.where(ops.pad(ops.ones(x.shape, bool), amounts), ops.pad(x, amounts), node.input(2).reshape(()))


def _crop(x: Value, cuts: list[tuple[Size, Size]]) -> Value:
    return x[tuple(ops.span(low, size - low - high) for (low, high), size in zip(cuts, x.shape, strict=True))]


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
