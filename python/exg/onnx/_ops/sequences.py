"""Sequences and optionals inside a model. Their structure is known at import, so they leave no trace in the module."""

import numpy as np

from ... import ops
from ..._builder.shapes import to_axis
from ..._builder.value import Value
from ..._types import Array
from .._node import Node
from .._registry import operator
from .._tensors import Item, Tensor
from .layout import split_by_sizes


def _sequence(node: Node) -> tuple[Tensor, ...]:
    if not isinstance(item := node.item(0), tuple):
        node.refuse("the input must be a sequence, but is a tensor")
    return item


def _position(node: Node, input: int, length: int, last: int) -> int:
    """Returns the position, from 0 to `last`, that an input gives. Without the input it is `last`."""
    given = int(node.static(input).item()) if node.has_input(input) else last
    if not -length <= given <= last:
        node.refuse(f"the position {given} is out of bounds for a sequence of {length} tensors")
    return given + length if given < 0 else given


@operator("SequenceConstruct", "SequenceEmpty")
def sequence_construct(node: Node) -> Item:
    return tuple(map(node.tensor, range(len(node.items))))


@operator("SequenceLength")
def sequence_length(node: Node) -> Array:
    return np.array(len(_sequence(node)), np.int64)


@operator("SequenceAt")
def sequence_at(node: Node) -> Item:
    tensors = _sequence(node)
    if node.constant(1) is None and len({tensor.type for tensor in tensors}) == 1:
        stacked = ops.stack([tensor.stored().value() for tensor in tensors])
        return Tensor(stacked[node.input(1).reshape(())]).typed(tensors[0].dtype)
    return tensors[_position(node, 1, len(tensors), len(tensors) - 1)]


@operator("SequenceInsert")
def sequence_insert(node: Node) -> Item:
    tensors = _sequence(node)
    position = _position(node, 2, len(tensors), len(tensors))
    return (*tensors[:position], node.tensor(1), *tensors[position:])


@operator("SequenceErase")
def sequence_erase(node: Node) -> Item:
    tensors = _sequence(node)
    position = _position(node, 1, len(tensors), len(tensors) - 1)
    return tensors[:position] + tensors[position + 1 :]


@operator("SplitToSequence", fixes="That of the axis, unless `split` lists the parts")
def split_to_sequence(node: Node) -> Item:
    x = node.input(0)
    axis = to_axis(node.attribute("axis"), x.ndim)
    if node.has_input(1) and node.tensor(1).shape:
        sizes = node.sizes(1) or []
    else:
        size, part = int(x.shape[axis]), int(node.static(1)) if node.has_input(1) else 1
        sizes = [min(part, size - start) for start in range(0, size, part)]
    parts = split_by_sizes(x, sizes, axis)
    keeps_axis = node.has_input(1) or node.attribute("keepdims")
    return tuple(Tensor(part if keeps_axis else ops.squeeze(part, axis)) for part in parts)


@operator("ConcatFromSequence")
def concat_from_sequence(node: Node) -> Value:
    join = ops.stack if node.attribute("new_axis") else ops.concatenate
    return join([tensor.value() for tensor in _sequence(node)], node.attribute("axis"))


@operator("Optional", "OptionalGetElement", limits="The optional must not be empty")
def optional(node: Node) -> Item:
    if not node.has_input(0):
        node.refuse("an empty optional is not supported")
    return node.item(0)


@operator("OptionalHasElement")
def optional_has_element(node: Node) -> Array:
    return np.array(node.has_input(0))
