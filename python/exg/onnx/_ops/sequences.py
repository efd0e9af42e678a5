"""Sequences and optionals inside a model. Where their structure is known at import, they leave no trace."""

import numpy as np

from ... import ops
from ..._builder.dtypes import INT64
from ..._builder.extents import Size, ceil_divide, is_open, min_size, same, select
from ..._builder.shapes import to_axis
from ..._builder.sizes import admit
from ..._builder.value import Value
from ..._types import Array
from .._node import Node
from .._registry import operator
from .._tensors import Contents, Item, Packed, Tensor, from_elements
from . import _packing
from .layout import split_by_sizes

# Each tensor of a tuple takes ops of its own.
_MAX_LISTED_SLICES = 32
_OUT_OF_BOUNDS = "the position {} is out of bounds for a sequence of {} tensors"


def _sequence(node: Node) -> Packed | tuple[Tensor, ...]:
    if isinstance(item := node.item(0), Tensor):
        node.refuse("the input must be a sequence, but is a tensor")
    return item


def _addressed(node: Node, input: int, *added: Tensor) -> Packed | tuple[Tensor, ...]:
    """Returns the sequence, packed if the position that an input gives is better left to the call."""
    sequence = _sequence(node)
    if isinstance(sequence, tuple):
        kinds = {(len(tensor.shape), tensor.dtype) for tensor in (*sequence, *added)}
        if len(kinds) != 1 or not node.has_input(input) or node.is_fixed(input):
            return sequence
    layout = _packing.layout_of(sequence, added)
    assert layout is not None
    return _packing.pack(sequence, layout)


def _fixed_position(node: Node, input: int, length: int, last: int) -> int:
    """Returns the position, from 0 to `last`, that an input gives. Without the input it is `last`."""
    given = int(node.static(input).item()) if node.has_input(input) else last
    if not -length <= given <= last:
        raise IndexError(_OUT_OF_BOUNDS.format(given, length))
    return given + length if given < 0 else given


def _position(node: Node, input: int, length: Size, last: Size) -> Value | Size:
    """The same for a packed sequence."""
    if node.has_input(input) and not node.tensor(input).is_known:
        index = node.input(input).reshape(()).astype(np.int64)
        ops.require((index >= -length) & (index <= last), "the position is out of bounds for the sequence")
        return ops.where(index < 0, index + length, index)
    (given,) = node.signed(input) or [last]
    admit((given >= -length) & (given <= last), _OUT_OF_BOUNDS, given, length, error=IndexError)
    return select(given < 0, given + length, given) if node.has_input(input) else last


@operator("SequenceConstruct", "SequenceEmpty")
def sequence_construct(node: Node) -> Item:
    return tuple(map(node.tensor, range(len(node.items))))


@operator("SequenceLength")
def sequence_length(node: Node) -> Contents:
    sequence = _sequence(node)
    return from_elements([sequence.count if isinstance(sequence, Packed) else len(sequence)], (), INT64)


@operator("SequenceAt")
def sequence_at(node: Node) -> Item:
    if isinstance(sequence := _addressed(node, 1), Packed):
        return _packing.element(sequence, _position(node, 1, sequence.count, sequence.count - 1))
    return sequence[_fixed_position(node, 1, len(sequence), len(sequence) - 1)]


@operator("SequenceInsert")
def sequence_insert(node: Node) -> Item:
    added = node.tensor(1)
    if isinstance(sequence := _addressed(node, 2, added), tuple):
        position = _fixed_position(node, 2, len(sequence), len(sequence))
        return (*sequence[:position], added, *sequence[position:])
    layout = _packing.layout_of(sequence)
    assert layout is not None
    if not node.has_input(2):
        return _packing.chain([sequence, _packing.pack((added,), layout)])
    before, after = _packing.cut(sequence, _position(node, 2, sequence.count, sequence.count))
    return _packing.chain([before, _packing.pack((added,), layout), after])


@operator("SequenceErase")
def sequence_erase(node: Node) -> Item:
    if isinstance(sequence := _addressed(node, 1), tuple):
        position = _fixed_position(node, 1, len(sequence), len(sequence) - 1)
        return sequence[:position] + sequence[position + 1 :]
    before, rest = _packing.cut(sequence, _position(node, 1, sequence.count, sequence.count - 1))
    return _packing.chain([before, _packing.cut(rest, 1)[1]]) if node.has_input(1) else before


@operator("SplitToSequence")
def split_to_sequence(node: Node) -> Item:
    x = node.input(0)
    axis = to_axis(node.attribute("axis"), x.ndim)
    if node.has_input(1) and node.tensor(1).shape:
        return _split_as_listed(node, x, axis)
    size, (part,) = x.shape[axis], node.sizes(1) or [1]
    if same(part, 1):
        # The specification ignores `keepdims` if `split` is given. PyTorch's `unbind` and ONNX Runtime do not.
        return _split_into_slices(node, x, axis, keeps_axis=node.attribute("keepdims"))
    admit(part >= 1, "the size of the parts must be positive, not {}", part)
    if is_open([size, part]) and not node.scope.specializes:
        return _split_by_lengths(x, ops.minimum(size - ops.arange(ceil_divide(size, part)) * part, part), axis)
    sizes = [min_size(part, size - start) for start in range(0, int(size), int(part))]
    return tuple(map(Tensor, split_by_sizes(x, sizes, axis)))


def _split_as_listed(node: Node, x: Value, axis: int) -> Item:
    size, lengths = x.shape[axis], node.tensor(1)
    if lengths.fill == 1:
        admit(lengths.data.size == size, "cannot split {} elements into {} parts of 1", size, lengths.data.size)
        return _split_into_slices(node, x, axis, keeps_axis=True)
    if is_open(lengths.shape) and not node.is_fixed(1):
        return _split_by_lengths(x, node.input(1).astype(np.int64), axis)
    return tuple(map(Tensor, split_by_sizes(x, node.sizes(1, at_most=size) or [], axis)))


def _split_into_slices(node: Node, x: Value, axis: int, *, keeps_axis: bool) -> Item:
    size = x.shape[axis]
    if (is_open([size]) and not node.scope.specializes) or int(size) > _MAX_LISTED_SLICES:
        return Packed(Tensor(ops.moveaxis(ops.expand_dims(x, axis + 1) if keeps_axis else x, axis, 0)))
    parts = split_by_sizes(x, [1] * int(size), axis)
    return tuple(Tensor(part if keeps_axis else ops.squeeze(part, axis)) for part in parts)


def _split_by_lengths(x: Value, lengths: Value, axis: int) -> Packed:
    ops.require((lengths >= 0).all() & (lengths.sum() == x.shape[axis]), "the parts do not make up the axis")
    return Packed(Tensor(ops.moveaxis(x, axis, 0)), (axis,), lengths[:, None])


@operator("ConcatFromSequence")
def concat_from_sequence(node: Node) -> Value | Tensor:
    sequence, axis, is_new = _sequence(node), node.attribute("axis"), node.attribute("new_axis")
    if isinstance(sequence, Packed):
        return sequence.typed((_packing.stack if is_new else _packing.concatenate)(sequence, axis))
    return (ops.stack if is_new else ops.concatenate)([tensor.value() for tensor in sequence], axis)


@operator("Optional", "OptionalGetElement", limits="The optional must not be empty")
def optional(node: Node) -> Item:
    if not node.has_input(0):
        node.refuse("an empty optional is not supported")
    return node.item(0)


@operator("OptionalHasElement")
def optional_has_element(node: Node) -> Array:
    return np.array(node.has_input(0))
