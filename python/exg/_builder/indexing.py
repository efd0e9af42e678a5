"""`x[key]` and `x.at[key].set(y)`.

A key selects a strided box, which is a view to the compiler, so that an update can stay in place. Its one array of
indices, if it has one, then selects within that box. A mask stands for the indices of its true elements, once the axes
that it covers are merged.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._types import Array
from .dtypes import BOOL, assign
from .elementwise import where
from .emitter import Ssa
from .extents import Condition, Extent, Shape, Size, as_size, product, same
from .gathers import check_index, gather, scatter, to_positions
from .masks import flatnonzero, keep
from .ranges import Range, Span, from_front, slice_range, span_range
from .shapes import broadcast_to, flip, moveaxis, squeeze, zeros
from .sizes import admit_equal, list_sizes
from .tracing import emit, to_value
from .value import Operand, Value

_ONE_ARRAY = "a key may hold only one array of indices or mask; see ops.take_along_axis"


class Place:
    def __init__(self, x: Value, key: object) -> None:
        self._x = x
        self._key = _Key(key, x.shape)

    def set(self, values: Operand) -> Value:
        x, key, update = self._x, self._key, assign(values, self._x.dtype, "the update")
        if key.sole_mask and update.ndim <= len(rest := x.shape[key.sole_mask.axes.stop :]):
            # All that is selected gets the same values, so it need not be counted.
            mask = key.sole_mask.value.reshape(
                *x.shape[key.sole_mask.axes.start : x.ndim - len(rest)], *[1] * len(rest)
            )
            return where(mask, broadcast_to(update, rest), x)
        return _Selection(x.reshape(key.shape), key.items).write(update).reshape(x.shape)


def get(x: Value, key: object) -> Value:
    parsed = _Key(key, x.shape)
    merged = x.reshape(parsed.shape)
    if parsed.sole_mask:
        return keep(merged, parsed.sole_mask.value, parsed.sole_mask.axes.start)
    return _Selection(merged, parsed.items).read()


@dataclass(frozen=True, eq=False)
class _Mask:
    """A traced mask, and the axes of the indexed tensor that it covers."""

    value: Value
    axes: range


class _Key:
    """A key for the tensor of `shape`, in which the axes under each mask are merged into one."""

    def __init__(self, key: object, shape: Shape) -> None:
        self.items: list[Any] = list(key) if isinstance(key, tuple) else [key]
        self.shape = shape
        # The mask, if the rest of the key selects all.
        self.sole_mask: _Mask | None = None

        if sum(item is ... for item in self.items) > 1:
            raise IndexError("a key may hold only one ellipsis")
        masks = [(place, mask) for place, item in enumerate(self.items) if (mask := _as_mask(item)) is not None]
        if len(masks) > 1:
            raise IndexError(_ONE_ARRAY)
        if masks:
            self._merge(*masks[0])

    def _merge(self, place: int, mask: Value | Array) -> None:
        before, after = self.items[:place], self.items[place + 1 :]
        _check_count(_count_axes(before) + mask.ndim + _count_axes(after), len(self.shape))
        is_behind_gap = any(item is ... for item in before)
        start = len(self.shape) - _count_axes(after) - mask.ndim if is_behind_gap else _count_axes(before)
        covered = self.shape[start : start + mask.ndim]
        if not admit_equal(mask.shape, covered, "a mask and the axes that it covers"):
            raise IndexError(f"a mask of the shape {mask.shape} does not suit the sizes {covered} of {self.shape}")
        self.shape = (*self.shape[:start], product(covered), *self.shape[start + mask.ndim :])
        if not isinstance(mask, Value):
            self.items[place] = np.flatnonzero(mask)
            return
        self.items[place] = _Mask(mask, range(start, start + mask.ndim))
        if all(item is ... or _is_colon(item) for item in before + after):
            self.sole_mask = self.items[place]


class _Selection:
    def __init__(self, x: Value, items: list[Any]) -> None:
        self._x = x
        self._ranges: list[Range] = []
        # The array of indices, and the axis of `x` that it selects from.
        self._array: tuple[Value, int] | None = None
        # The shape of the selection with the array's axes in their place, and which those are.
        self._shape: list[Size] = []
        self._array_axes = range(0)

        for item in _expand_ellipsis(items, x.ndim):
            self._add(item)
        # If a slice separates the array from an integer, NumPy moves the array's axes to the front.
        picks = [
            i for i, item in enumerate(items) if not (item is None or item is ... or isinstance(item, slice | Span))
        ]
        apart = bool(picks) and picks[-1] - picks[0] >= len(picks)
        self._final_axes = range(len(self._array_axes)) if apart else self._array_axes

    def read(self) -> Value:
        part = self._read_box()
        if self._array:
            part = gather(part, *self._array)
        return moveaxis(part.reshape(self._shape), self._array_axes, self._final_axes)

    def write(self, values: Value) -> Value:
        # As in NumPy, the values may have more leading axes of size 1.
        while values.ndim > len(self._shape) and (values.shape[0] == 1) is not False:
            values = squeeze(values, 0)
        values = broadcast_to(values, self._final_shape())
        if same(values.size, 0):
            return self._x
        values = moveaxis(values, self._final_axes, self._array_axes)
        sizes = [part.size for part in self._ranges]
        if self._array:
            positions, axis = self._array
            updates = values.reshape([*sizes[:axis], *positions.shape, *sizes[axis + 1 :]])
            values = scatter(self._read_box(), positions, axis, updates)
        box = self._reverse(values.reshape(sizes))
        if self._is_whole():
            return box
        operands = [box._ssa, self._x._ssa]
        template = f"tensor.insert_slice $0 into $1{self._box_text(operands)} : $type0 into $type1"
        return emit(template, operands, self._x.shape, self._x.dtype)

    def _add(self, item: Any) -> None:
        if item is None:
            self._shape.append(1)
            return
        axis = len(self._ranges)
        size = self._x.shape[axis]
        if isinstance(item, _Mask):
            item = flatnonzero(item.value)
        if isinstance(item, slice | Span):
            self._ranges.append(slice_range(item, size) if isinstance(item, slice) else span_range(item, size))
            self._shape.append(self._ranges[-1].size)
        elif isinstance(item, int | np.integer | Extent):
            check_index(index := as_size(item), size)
            self._ranges.append(Range(from_front(index, size), 1))
        elif (positions := to_positions(item, size)).ndim == 0:
            self._ranges.append(span_range(Span(positions, 1), size))
        elif self._array is None:
            self._ranges.append(Range(0, size))
            self._array = (positions, axis)
            self._array_axes = range(len(self._shape), len(self._shape) + positions.ndim)
            self._shape += positions.shape
        else:
            raise IndexError(_ONE_ARRAY)

    def _final_shape(self) -> list[Size]:
        shape = [size for axis, size in enumerate(self._shape) if axis not in self._array_axes]
        start = self._final_axes.start
        return shape[:start] + [self._shape[axis] for axis in self._array_axes] + shape[start:]

    def _is_whole(self) -> bool:
        return all(
            same((part.offset, part.size), (0, size)) for part, size in zip(self._ranges, self._x.shape, strict=True)
        )

    def _read_box(self) -> Value:
        if self._is_whole():
            return self._reverse(self._x)
        sizes = [part.size for part in self._ranges]
        if any(same(size, 0) for size in sizes):
            # Upstream's verifier refuses any offset into an empty axis.
            return zeros(sizes, self._x.dtype)
        operands = [self._x._ssa]
        template = f"tensor.extract_slice $0{self._box_text(operands)} : $type0 to $results"
        return self._reverse(emit(template, operands, sizes, self._x.dtype))

    def _reverse(self, box: Value) -> Value:
        for axis, part in enumerate(self._ranges):
            if part.step < 0:
                box = flip(box, axis)
        return box

    def _box_text(self, operands: list[Ssa]) -> str:
        """Returns the offsets, sizes and strides for a template, and appends the operands that they mention."""
        offsets = list_sizes([part.offset for part in self._ranges], operands)
        sizes = list_sizes([part.size for part in self._ranges], operands)
        return f"{offsets} {sizes} {[abs(part.step) for part in self._ranges]}"


def _as_mask(item: Any) -> Value | Array | None:
    if isinstance(item, Condition):
        return to_value(item)
    if isinstance(item, bool | np.bool_ | list | tuple):
        item = np.asarray(item)
    return item if isinstance(item, Value | np.ndarray) and item.dtype == BOOL else None


def _is_colon(item: Any) -> bool:
    return isinstance(item, slice) and item.start is item.stop is item.step is None


def _count_axes(items: list[Any]) -> int:
    return sum(item is not None and item is not ... for item in items)


def _check_count(count: int, rank: int) -> None:
    if count > rank:
        raise IndexError(f"a value of rank {rank} takes at most {rank} indices, not {count}")


def _expand_ellipsis(items: list[Any], rank: int) -> list[Any]:
    """Returns a key with an item for each axis, and the Nones."""
    gaps = [position for position, item in enumerate(items) if item is ...]
    _check_count(count := _count_axes(items), rank)
    gap = gaps[0] if gaps else len(items)
    return items[:gap] + [slice(None)] * (rank - count) + items[gap + 1 :]
