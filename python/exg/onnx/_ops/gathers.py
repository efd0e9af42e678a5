"""Operators that select elements by indices or positions."""

import numpy as np

from ... import ops
from ..._builder.extents import Shape, all_of, product, same
from ..._builder.gathers import gather, to_positions
from ..._builder.shapes import to_axis
from ..._builder.sizes import admit, agree
from ..._builder.value import Operand, Value
from ..._types import Array
from .._node import Node
from .._registry import operator

INDEX_TUPLES = "The last one of the indices, which decides a rank"


def indices_of(node: Node) -> Value | Array:
    """Returns input 1. The builder checks and wraps constant indices at once."""
    return node.tensor(1).data


@operator("Gather")
def gather_(node: Node) -> Value:
    x, indices = node.input(0), indices_of(node)
    axis = to_axis(node.attribute("axis"), x.ndim)
    if not same(indices.size, 1):
        return ops.take(x, indices, axis)
    # One index selects a view.
    index = node.numbers(1)[0] if node.tensor(1).is_known else indices.reshape(())
    return x[(*[slice(None)] * axis, index)].reshape(x.shape[:axis] + indices.shape + x.shape[axis + 1 :])


@operator("GatherElements")
def gather_elements(node: Node) -> Value:
    x, indices = node.input(0), indices_of(node)
    axis = to_axis(node.attribute("axis"), x.ndim)
    check_element_indices(x.shape, indices.shape, axis)
    box = tuple(slice(None) if i == axis else ops.span(0, size) for i, size in enumerate(indices.shape))
    return ops.take_along_axis(x[box], indices, axis)


def check_element_indices(shape: Shape, indices: Shape, axis: int) -> None:
    """Along all other axes, each index has its own place in the tensor."""
    fits = len(indices) == len(shape) and all_of(size <= shape[i] for i, size in enumerate(indices) if i != axis)
    if fits is False:
        raise ValueError(f"indices of the shape {indices} do not suit the shape {shape}")
    admit(fits, f"the indices are larger than the tensor along another axis than {axis}")


@operator("GatherND", fixes=INDEX_TUPLES)
def gather_nd(node: Node) -> Value:
    x, indices, batch = node.input(0), node.input(1), node.attribute("batch_dims", 0)
    end = batch + int(indices.shape[-1])
    if not 0 <= batch < indices.ndim or end > x.ndim or agree(x.shape[:batch], indices.shape[:batch]) is None:
        raise ValueError(f"indices of the shape {indices.shape} do not suit the shape {x.shape}")
    rows = x.reshape(*x.shape[:batch], product(x.shape[batch:end]), *x.shape[end:])
    return gather(rows, flat_positions(indices, x.shape[batch:end]), batch, batch)


def flat_positions(indices: Value, shape: Shape) -> Value:
    """Returns the row-major position of each tuple in the last axis, or -1, which fails the call, if it has none."""
    parts = [to_positions(indices[..., axis], size) for axis, size in enumerate(shape)]
    if not parts:
        return ops.zeros(indices.shape[:-1], np.int64)
    flat, is_inside = parts[0], (parts[0] >= 0) & (parts[0] < shape[0])
    for part, size in zip(parts[1:], shape[1:], strict=True):
        flat, is_inside = flat * size + part, is_inside & (part >= 0) & (part < size)
    return flat if len(parts) == 1 else ops.where(is_inside, flat, -1)


@operator("OneHot")
def one_hot(node: Node) -> Value:
    indices, (depth,), values = node.input(0).astype(np.int64), node.sizes(1) or [], node.input(2)
    axis = to_axis(node.attribute("axis"), indices.ndim + 1)
    if node.opset >= 11:
        indices = ops.where(indices < 0, indices + depth, indices)
    is_on = ops.expand_dims(indices, axis) == lay_along(ops.arange(depth), axis, indices.ndim + 1)
    return ops.where(is_on, values[1], values[0])


def lay_along(vector: Operand, axis: int, rank: int) -> Value:
    """Shapes a vector so that it broadcasts along one axis of a tensor."""
    return ops.expand_dims(vector, [other for other in range(rank) if other != axis])


@operator("Trilu")
def trilu(node: Node) -> Value:
    x = node.input(0)
    rows, columns = x.shape[-2:]
    diagonal = ops.arange(columns) - ops.arange(rows)[:, None]
    k = node.input(1).reshape(()) if node.has_input(1) else 0
    return ops.where(diagonal >= k if node.attribute("upper") else diagonal <= k, x, np.zeros((), x.dtype))


@operator("ReverseSequence")
def reverse_sequence(node: Node) -> Value:
    x, time_axis = node.input(0), node.attribute("time_axis")
    lengths = lay_along(node.input(1), node.attribute("batch_axis"), x.ndim)
    ops.require(lengths >= 0, "the length of a sequence is negative")
    times = lay_along(ops.arange(x.shape[time_axis]), time_axis, x.ndim)
    return ops.take_along_axis(x, ops.where(times < lengths, lengths - 1 - times, times), time_axis)
