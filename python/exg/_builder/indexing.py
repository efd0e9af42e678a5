"""`x[key]` and `x.at[key].set(y)`.

A key selects a strided box, which is a view to the compiler, so that an update can stay in place. Its one array of
indices, if it has one, then selects within that box.
"""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .dtypes import assign
from .emitter import Ssa
from .extents import Extent, Size, at_least, ceil_divide, is_open, max_size, min_size, same, select, to_size
from .gathers import check_index, gather, scatter, to_positions
from .shapes import broadcast_to, flip, moveaxis, squeeze, zeros
from .sizes import admit, list_sizes, nonnegative
from .tracing import emit, to_index
from .value import Operand, Value


@dataclass(frozen=True, eq=False)
class Span:
    start: Value | Size
    size: Size


def span(start: Value | Size, size: Size) -> Span:
    """In a key, stands for `start : start + size`, where `start` may be traced. All of it must lie in the axis."""
    if (to_size(size) < 0) is True or (isinstance(start, Value) and start.ndim):
        raise ValueError(f"a span takes a start of rank 0 and a size of at least 0, not {start} and {size}")
    return Span(start, nonnegative(to_size(size), "the size of a span"))


class Place:
    def __init__(self, x: Value, key: object) -> None:
        self._x = x
        self._selection = _Selection(x, key)

    def set(self, values: Operand) -> Value:
        return self._selection.write(assign(values, self._x.dtype, "the update"))


def get(x: Value, key: object) -> Value:
    return _Selection(x, key).read()


@dataclass(frozen=True, eq=False)
class _Range:
    """The part of an axis that lies in the box. With a negative step it is visited backwards."""

    offset: Size | Ssa
    size: Size
    step: int = 1


class _Selection:
    def __init__(self, x: Value, key: object) -> None:
        self._x = x
        self._ranges: list[_Range] = []
        # The array of indices, and the axis of `x` that it selects from.
        self._array: tuple[Value, int] | None = None
        # The shape of the selection with the array's axes in their place, and which those are.
        self._shape: list[Size] = []
        self._array_axes = range(0)

        items = list(key) if isinstance(key, tuple) else [key]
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
        if isinstance(item, slice | Span):
            self._ranges.append(_slice_range(item, size) if isinstance(item, slice) else _span_range(item, size))
            self._shape.append(self._ranges[-1].size)
        elif isinstance(item, int | np.integer | Extent) and not isinstance(item, bool):
            check_index(index := to_size(item), size)
            self._ranges.append(_Range(_from_front(index, size), 1))
        elif (positions := to_positions(item, size)).ndim == 0:
            self._ranges.append(_span_range(Span(positions, 1), size))
        elif self._array is None:
            self._ranges.append(_Range(0, size))
            self._array = (positions, axis)
            self._array_axes = range(len(self._shape), len(self._shape) + positions.ndim)
            self._shape += positions.shape
        else:
            raise IndexError("a key may hold only one array of indices; see ops.take_along_axis")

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


def _expand_ellipsis(items: list[Any], rank: int) -> list[Any]:
    """Returns a key with an item for each axis, and the Nones."""
    gaps = [position for position, item in enumerate(items) if item is ...]
    missing = rank - sum(item is not None and item is not ... for item in items)
    if len(gaps) > 1:
        raise IndexError("a key may hold only one ellipsis")
    if missing < 0:
        raise IndexError(f"a value of rank {rank} takes at most {rank} indices, not {rank - missing}")
    gap = gaps[0] if gaps else len(items)
    return items[:gap] + [slice(None)] * missing + items[gap + 1 :]


def _from_front(index: Size, size: Size) -> Size:
    return select(index < 0, index + size, index)


def _slice_range(item: slice, size: Size) -> _Range:
    if any(isinstance(bound, Value) for bound in (item.start, item.stop, item.step)):
        raise IndexError("the size of a slice must be known while tracing; use ops.span(start, size)")
    if is_open((item.start, item.stop, size)):
        return _open_slice_range(item, size)
    positions = range(*item.indices(int(size)))
    if len(positions) <= 1:
        return _Range(positions[0] if positions else 0, len(positions))
    return _Range(min(positions[0], positions[-1]), len(positions), positions.step)


def _open_slice_range(item: slice, size: Size) -> _Range:
    """A bound is clamped only on the side where that adds elements, so that a fixed start stays a fixed offset."""
    if (step := 1 if item.step is None else operator.index(item.step)) == 0:
        raise ValueError("slice step cannot be zero")
    start, stop = (None if bound is None else _from_front(to_size(bound), size) for bound in (item.start, item.stop))
    if step < 0:
        # As a slice that goes forward, from behind the stop to behind the start.
        start, stop = (None if bound is None else bound + 1 for bound in (stop, start))
    low = 0 if start is None else max_size(start, 0)
    high = size if stop is None else min_size(stop, size)
    count = at_least(ceil_divide(max_size(high - low, 0), abs(step)), 0)
    if step < 0:
        low = max_size(high - 1 + (count - 1) * step, 0)
    return _Range(low, count, 1 if (count <= 1) is True else step)


def _span_range(item: Span, size: Size) -> _Range:
    start = item.start
    if not isinstance(start, Value):
        start, message = to_size(start), "{} elements from {} on are out of bounds for an axis of size {}"
        admit((start >= 0) & (start + item.size <= size), message, item.size, start, size, error=IndexError)
        return _Range(start, item.size)
    if start.dtype.kind not in "iu":
        raise IndexError(f"a span must start at an integer, not at {start.dtype}")
    # A traced start is checked at run time, and so only if a call gets here.
    if (item.size <= size) is False:
        raise IndexError(f"{item.size} elements are out of bounds for an axis of size {size}")
    return _Range(to_index(start), item.size)
