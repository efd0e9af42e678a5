"""The parts of an axis that slices and spans select."""

from __future__ import annotations

import operator
from dataclasses import dataclass

from .data_sizes import shared_size
from .dtypes import INT64, astype
from .elementwise import clip, maximum, minimum, truncating, where
from .emitter import Ssa
from .extents import Size, as_size, at_least, ceil_divide, identity, is_open, max_size, min_size, same, select
from .polynomials import MAX_SIZE
from .sizes import admit, nonnegative
from .tracing import to_index, type_of
from .value import Value


@dataclass(frozen=True, eq=False)
class Span:
    start: Value | Size
    size: Size


def span(start: Value | Size, size: Size) -> Span:
    """In a key, stands for `start : start + size`, where `start` may be traced. All of it must lie in the axis."""
    if (as_size(size) < 0) is True or (isinstance(start, Value) and start.ndim):
        raise ValueError(f"a span takes a start of rank 0 and a size of at least 0, not {start} and {size}")
    return Span(start, nonnegative(as_size(size), "the size of a span"))


@dataclass(frozen=True, eq=False)
class Range:
    """A part of an axis. With a negative step it is visited backwards."""

    offset: Size | Ssa
    size: Size
    step: int = 1


def from_front(index: Size, size: Size) -> Size:
    return select(index < 0, index + size, index)


def slice_range(item: slice, size: Size) -> Range:
    if isinstance(item.step, Value):
        raise IndexError("the step of a slice must be known while tracing; index with an array instead")
    if (step := 1 if item.step is None else operator.index(item.step)) == 0:
        raise ValueError("slice step cannot be zero")
    if isinstance(item.start, Value) or isinstance(item.stop, Value):
        return _traced_slice_range(item, step, size)
    if is_open((item.start, item.stop, size)):
        return _open_slice_range(item, step, size)
    positions = range(*item.indices(int(size)))
    if len(positions) <= 1:
        return Range(positions[0] if positions else 0, len(positions))
    return Range(min(positions[0], positions[-1]), len(positions), positions.step)


def _open_slice_range(item: slice, step: int, size: Size) -> Range:
    """A bound is clamped only on the side where that adds elements, so that a fixed start stays a fixed offset."""
    start, stop = (None if bound is None else from_front(as_size(bound), size) for bound in (item.start, item.stop))
    if step < 0:
        # As a slice that goes forward, from behind the stop to behind the start.
        start, stop = (None if bound is None else bound + 1 for bound in (stop, start))
    low = 0 if start is None else max_size(start, 0)
    high = size if stop is None else min_size(stop, size)
    count = at_least(ceil_divide(max_size(high - low, 0), abs(step)), 0)
    if step < 0:
        low = max_size(high - 1 + (count - 1) * step, 0)
    return Range(low, count, 1 if (count <= 1) is True else step)


def _traced_slice_range(item: slice, step: int, size: Size) -> Range:
    """The bounds are clamped as tensors, since they may be any integers, which sizes are not."""
    # As a slice that goes forward, from behind the stop to behind the start.
    first, last, shift = (item.start, item.stop, 0) if step > 0 else (item.stop, item.start, 1)
    low = 0 if first is None else _clamp(first, shift, size)
    high = size if last is None else _clamp(last, shift, size)
    if same(size, 0):
        return Range(0, 0)
    stride = min(abs(step), MAX_SIZE)
    count = maximum(high - low, 0)
    if stride > 1:
        count = truncating("div", count + (stride - 1), astype(stride, INT64))
    if step < 0:
        low = where(count > 0, high - 1 - (count - 1) * stride, 0)
    bounds = tuple(bound._ssa.name if isinstance(bound, Value) else identity(bound) for bound in (first, last))
    length = shared_size(("slice", bounds, step, identity(size)), count, ceil_divide(size, stride))
    return Range(to_index(low) if isinstance(low, Value) else low, length, stride if step > 0 else -stride)


def _clamp(bound: Value | Size, shift: int, size: Size) -> Value | Size:
    """Returns the position of a bound, plus `shift`, from 0 to `size`."""
    if not isinstance(bound, Value):
        return min_size(max_size(from_front(as_size(bound), size) + shift, 0), size)
    if bound.ndim or bound.dtype.kind not in "iu":
        raise IndexError(f"the bounds of a slice must be integers of rank 0, not {type_of(bound)}")
    wide = astype(minimum(astype(bound, "uint64"), MAX_SIZE) if bound.dtype.kind == "u" else bound, INT64)
    return clip(where(wide < 0, wide + size, wide), -shift, size - shift) + shift


def span_range(item: Span, size: Size) -> Range:
    start = item.start
    if not isinstance(start, Value):
        start, message = as_size(start), "{} elements from {} on are out of bounds for an axis of size {}"
        admit((start >= 0) & (start + item.size <= size), message, item.size, start, size, error=IndexError)
        return Range(0, 0) if same(size, 0) else Range(start, item.size)
    if start.dtype.kind not in "iu":
        raise IndexError(f"a span must start at an integer, not at {start.dtype}")
    # A traced start is checked at run time, and so only if a call gets here.
    if (item.size <= size) is False:
        raise IndexError(f"{item.size} elements are out of bounds for an axis of size {size}")
    if same(size, 0):
        admit(item.size == 0, "{} elements are out of bounds for an axis of size 0", item.size)
        return Range(0, 0)
    return Range(to_index(start), item.size)
