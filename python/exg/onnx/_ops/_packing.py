"""Sequences whose length is known only at run time, packed into tensors.

The axes along which the elements may differ are *ragged*. Each element has those moved to the front and merged, and
the results are concatenated, so an append writes only the new element. Without a ragged axis, each element is one row:

    [2, 5] and [2, 5]   =>   rows [2, 2, 5]
    [2, 5] and [2, 3]   =>   rows [8, 2], ragged (1,), lengths [[5], [3]]
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TypeVar

import numpy as np

from ... import ops
from ..._builder.dtypes import promote
from ..._builder.extents import Size, product, same
from ..._builder.regions import is_visible
from ..._builder.shapes import to_axis
from ..._builder.value import Value
from ..._types import DType
from .._problems import Unsupported
from .._tensors import Item, Packed, Tensor
from ._graphs import differ_only_in_sizes

_RAGGED = -1
_Item = TypeVar("_Item", bound=Item | None)


@dataclass(frozen=True, eq=False)
class Layout:
    """What the elements of a sequence have in common."""

    dtype: DType
    # The sizes of the ragged axes mean nothing.
    shape: tuple[Size, ...]
    # In the order in which they are merged.
    ragged: tuple[int, ...] = ()

    @property
    def common_sizes(self) -> list[Size]:
        return [size for axis, size in enumerate(self.shape) if axis not in self.ragged]

    def join(self, other: Layout) -> Layout:
        """Returns a layout that holds the elements of both."""
        if (self.dtype, len(self.shape)) != (other.dtype, len(other.shape)):
            raise Unsupported(
                "the tensors of a sequence that changes at run time must have one rank and element type, but have "
                f"{len(self.shape)} and {self.dtype}, and {len(other.shape)} and {other.dtype}"
            )
        differing = [axis for axis, size in enumerate(self.shape) if not same(size, other.shape[axis])]
        return self._with_ragged([*other.ragged, *differing])

    def visible(self) -> Layout:
        """Makes ragged the axes whose sizes belong to a branch or loop that has been left."""
        return self._with_ragged([axis for axis, size in enumerate(self.shape) if not is_visible(size)])

    def _with_ragged(self, axes: Sequence[int]) -> Layout:
        return replace(self, ragged=tuple(dict.fromkeys([*self.ragged, *axes])))


def layout_of(*sequences: Packed | tuple[Tensor, ...]) -> Layout | None:
    """Returns None if there are no elements to go by."""
    # Packed sequences come first, since they keep the order of their ragged axes.
    layouts = [_layout_of_packed(sequence) for sequence in sequences if isinstance(sequence, Packed)]
    layouts += [Layout(x.dtype, x.shape) for sequence in sequences if isinstance(sequence, tuple) for x in sequence]
    return reduce(Layout.join, layouts) if layouts else None


def common_layout(first: Item | None, second: Item | None) -> Layout | None:
    """Returns the layout in which two sequences can stand for each other, or None if they need none or are none."""
    if not (isinstance(first, Packed | tuple) and isinstance(second, Packed | tuple)):
        return None
    layout = None if differ_only_in_sizes(first, second) else layout_of(first, second)
    return layout and layout.visible()


def has_layout(item: Item, layout: Layout) -> bool:
    return isinstance(item, Packed) and item.ragged == layout.ragged


def _layout_of_packed(packed: Packed) -> Layout:
    sizes = iter(packed.rows.shape[1:])
    rank = len(packed.rows.shape) - 1 + len(packed.ragged)
    shape = tuple(_RAGGED if axis in packed.ragged else next(sizes) for axis in range(rank))
    return Layout(packed.rows.dtype, shape, packed.ragged)


def pack(sequence: Packed | tuple[Tensor, ...], layout: Layout) -> Packed:
    """`layout` must hold the elements."""
    if isinstance(sequence, Packed):
        return _loosen(sequence, layout.ragged)
    if not sequence:
        rows = Tensor(ops.zeros([0, *layout.common_sizes], layout.dtype))
        return Packed(rows, layout.ragged, ops.zeros((0, len(layout.ragged)), np.int64) if layout.ragged else None)
    held = promote(*(x.stored().value()[None] for x in sequence))
    return chain([_loosen(Packed(Tensor(x).typed(layout.dtype)), layout.ragged) for x in held])


def pack_if_needed(item: _Item, layout: Layout | None) -> _Item | Packed:
    return pack(item, layout) if layout and isinstance(item, Packed | tuple) else item


def _loosen(packed: Packed, ragged: tuple[int, ...]) -> Packed:
    """Makes further axes ragged."""
    if ragged[: len(packed.ragged)] != packed.ragged:
        raise Unsupported(f"cannot join sequences whose tensors differ along the axes {packed.ragged} and {ragged}")
    for axis in ragged[len(packed.ragged) :]:
        rows = ops.moveaxis(packed.held, 1 + axis - sum(other < axis for other in packed.ragged), 1)
        column = ops.full((packed.count, 1), rows.shape[1], np.int64)
        lengths = column if packed.lengths is None else ops.concatenate([packed.lengths, column], 1)
        merged = rows.reshape(product(rows.shape[:2]), *rows.shape[2:])
        packed = Packed(packed.typed(merged), (*packed.ragged, axis), lengths)
    return packed


def chain(parts: Sequence[Packed]) -> Packed:
    """Returns the elements of sequences of one layout, one after the other."""
    lengths = [part.lengths for part in parts if part.lengths is not None]
    # To append to a narrow carry, round the new rows rather than widen the old ones.
    rows = parts[0].typed(ops.concatenate([part.held.astype(parts[0].held.dtype) for part in parts]))
    return Packed(rows, parts[0].ragged, ops.concatenate(lengths) if lengths else None)


def cut(packed: Packed, position: Value | Size) -> tuple[Packed, Packed]:
    """Returns the elements before a position, which lies from 0 to their count, and the others."""
    count = ops.to_size(position, packed.count) if isinstance(position, Value) else position
    rows, lengths = packed.held, packed.lengths
    if lengths is None:
        before, after = map(packed.typed, _cut_rows(rows, count))
        return Packed(before), Packed(after)
    early, late = _cut_rows(lengths, count)
    before, after = map(packed.typed, _cut_rows(rows, ops.to_size(early.prod(1).sum(), rows.shape[0])))
    return Packed(before, packed.ragged, early), Packed(after, packed.ragged, late)


def _cut_rows(x: Value, count: Size) -> tuple[Value, Value]:
    return x[ops.span(0, count)], x[ops.span(count, x.shape[0] - count)]


def element(packed: Packed, position: Value | Size) -> Tensor:
    """`position` counts from the front."""
    rows, lengths = packed.held, packed.lengths
    if lengths is None:
        return packed.typed(rows[ops.span(position, 1)][0])
    start = ops.where(ops.arange(packed.count) < position, lengths.prod(1), 0).sum()
    # Several bounds would multiply.
    bound = rows.shape[0] if len(packed.ragged) == 1 else None
    sizes = [ops.to_size(length, bound) for length in lengths[ops.span(position, 1)][0]]
    part = rows[ops.span(start, product(sizes))].reshape(*sizes, *rows.shape[1:])
    return packed.typed(ops.moveaxis(part, range(len(sizes)), packed.ragged))


def stack(packed: Packed, axis: int) -> Value:
    rows = packed.held
    stacked = rows.reshape(packed.count, *_agreed_lengths(packed, 0), *rows.shape[1:])
    places = [1 + ragged for ragged in packed.ragged]
    return ops.moveaxis(ops.moveaxis(stacked, range(1, 1 + len(places)), places), 0, axis)


def concatenate(packed: Packed, axis: int) -> Value:
    axis = to_axis(axis, len(_layout_of_packed(packed).shape))
    if packed.lengths is None or packed.ragged[0] != axis:
        if axis in packed.ragged:
            raise Unsupported(f"the tensors may differ along the axes {packed.ragged}, but only one is concatenated")
        x = stack(packed, axis)
        return x.reshape(*x.shape[:axis], product(x.shape[axis : axis + 2]), *x.shape[axis + 2 :])
    rows = packed.held
    if others := _agreed_lengths(packed, 1):
        rows = rows.reshape(ops.to_size(packed.lengths[:, 0].sum()), *others, *rows.shape[1:])
    return ops.moveaxis(rows, range(len(packed.ragged)), packed.ragged)


def _agreed_lengths(packed: Packed, first: int) -> list[Size]:
    """Returns the sizes of the ragged axes from the `first` on, and fails a call in which the elements disagree."""
    if packed.lengths is None or first == len(packed.ragged):
        return []
    lengths = packed.lengths[:, first:]
    longest = ops.pad(lengths, [(0, 1), (0, 0)]).max(0)
    ops.require(lengths == longest, "the tensors of the sequence have different shapes")
    return [ops.to_size(length) for length in longest]
