"""gather and scatter.

StableHLO lets each dimension lie anywhere, and leaves out those of a box that have size 1. exg's ops have one layout,
which views convert from and to:

    starts    [batch..., other positions..., index vector]
    boxes     [batch..., other positions..., each dimension of the source that is no batch]
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..._builder.extents import Size, all_of, same
from ..._builder.sizes import list_sizes
from ..._builder.syntax import flag, integers
from ..._builder.tracing import emit, emit_many, type_of
from ..._builder.value import Value
from .._folding import known_number
from .._scope import Node, translates
from .._tensors import clamp_start, convert, put_box, reshape, split_elements, take_box, to_signed, to_sizes, transpose
from .._values import full, map_elements, view


@dataclass
class _Layout:
    starts: Value
    # The dimensions of the source that the index vector is for, those that are batches, and those that a box has.
    axes: Sequence[int]
    batch_axes: Sequence[int]
    box_axes: Sequence[int]
    # For each dimension of exg's boxes, that of StableHLO's, if they have it.
    places: list[int | None]

    @property
    def positions(self) -> Sequence[Size]:
        return self.starts.shape[:-1]

    @property
    def has_one_box(self) -> bool:
        return all(same(size, 1) for size in self.positions)

    def split_start(self, rank: int) -> list[Value]:
        """Returns where the only box starts along each dimension of the source."""
        given = dict(zip(self.axes, split_elements(self.starts), strict=True))
        return [given.get(axis, full(0, self.starts.dtype)) for axis in range(rank)]

    def __str__(self) -> str:
        return f"axes {integers(self.axes)}{flag(f' batch_axes {integers(self.batch_axes)}', bool(self.batch_axes))}"


def _read_layout(node: Node, source: Value, indices: Value, names: Sequence[str]) -> _Layout:
    """`names` are what the op calls its dimension numbers."""
    window, dropped, batch_axes, index_batches, axes = (node.get(name) for name in names)
    vector = node.get("index_vector_dim", 0)
    if vector == indices.ndim:
        indices = reshape(indices, (*indices.shape, 1))
    listing = [axis for axis in range(indices.ndim) if axis != vector]
    order = [*index_batches, *(axis for axis in listing if axis not in index_batches)]
    outside = [axis for axis in range(len(listing) + len(window)) if axis not in window]
    box_axes = [axis for axis in range(source.ndim) if axis not in batch_axes]
    inside = dict(zip((axis for axis in box_axes if axis not in dropped), window, strict=True))
    places = [*(outside[listing.index(axis)] for axis in order), *map(inside.get, box_axes)]
    return _Layout(transpose(to_signed(indices), [*order, vector]), axes, batch_axes, box_axes, places)


_GATHER_NAMES = (
    "offset_dims",
    "collapsed_slice_dims",
    "operand_batching_dims",
    "start_indices_batching_dims",
    "start_index_map",
)
_SCATTER_NAMES = (
    "update_window_dims",
    "inserted_window_dims",
    "input_batching_dims",
    "scatter_indices_batching_dims",
    "scatter_dims_to_operand_dims",
)


@translates("gather", "dynamic_gather")
def _gather(node: Node, source: Value, indices: Value, given_sizes: Value | None = None) -> Value:
    layout = _read_layout(node, source, indices, _GATHER_NAMES)
    all_sizes = node["slice_sizes"] if given_sizes is None else to_sizes(given_sizes)
    sizes = [all_sizes[axis] for axis in layout.box_axes]
    shape = (*layout.positions, *sizes)
    kept = {place: size for place, size in zip(layout.places, shape, strict=True) if place is not None}
    result_shape = [kept[place] for place in sorted(kept)]
    if any(same(size, 0) for size in shape):
        return full(0, source.dtype, result_shape)
    if layout.has_one_box:
        triples = zip(layout.split_start(source.ndim), source.shape, all_sizes, strict=True)
        starts = [clamp_start(start, whole - size) for start, whole, size in triples]
        boxes = reshape(take_box(source, starts, all_sizes), shape)
    else:
        operands = [source._ssa, layout.starts._ssa]
        template = f"exg.gather_slices $0[$1] {layout} sizes {list_sizes(sizes, operands)} : $type0, $type1 -> $results"
        boxes = emit(template, operands, shape, source.dtype)
    return view(boxes, layout.places, result_shape)


@translates("scatter")
def _scatter(node: Node, *operands: Value) -> Sequence[Value]:
    count, (block,) = len(node.op.results), node.op.blocks
    dtypes = [var.type.dtype for var in node.op.results]
    dests, updates = (list(map(convert, part, dtypes)) for part in (operands[:count], operands[count + 1 :]))
    layout = _read_layout(node, dests[0], operands[count], _SCATTER_NAMES)
    shape = [1 if place is None else updates[0].shape[place] for place in layout.places]
    if any(same(size, 0) for size in shape):
        return dests
    boxes = [view(update, [layout.places.index(axis) for axis in range(update.ndim)], shape) for update in updates]
    if count == 1 and (updated := _update_in_place(node, layout, dests[0], boxes[0])) is not None:
        return [updated]
    ssas = [x._ssa for x in (*boxes, *dests, layout.starts)]
    names, types = ([f"${kind}{position}" for position in range(len(ssas))] for kind in ("", "type"))
    head, tail = (f"({', '.join(x[:count])}) into ({', '.join(x[count:-1])})" for x in (names, types))
    # XLA leaves out all of a box that reaches outside, and JAX relies on that.
    partial = flag("partial", not node.scope.program.is_for_xla)
    template = f"exg.scatter_slices {head}[{names[-1]}] {layout} {partial} : {tail}, {types[-1]} -> $results $region0"
    return emit_many(template, ssas, list(map(type_of, dests)), [node.scalar_region(block)])


def _update_in_place(node: Node, layout: _Layout, dest: Value, boxes: Value) -> Value | None:
    """Translates a scatter of one box that is known to lie inside, such as `x.at[:3].set(y)`, to slices."""
    if not layout.has_one_box:
        return None
    starts = [known_number(start) for start in layout.split_start(dest.ndim)]
    given = dict(zip(layout.box_axes, boxes.shape[len(layout.positions) :], strict=True))
    sizes = [given.get(axis, 1) for axis in range(dest.ndim)]
    if any(start is None for start in starts):
        return None
    spans = zip(starts, sizes, dest.shape, strict=True)
    if all_of((start >= 0) & (start + size <= whole) for start, size, whole in spans) is not True:
        return None
    box, (block,) = reshape(boxes, sizes), node.op.blocks
    if block.results != block.arguments[1:]:
        operands = [take_box(dest, starts, sizes), box]
        box = map_elements(lambda *elements: node.combine(block, elements)[0], operands, box.shape)
    return put_box(dest, box, starts)
