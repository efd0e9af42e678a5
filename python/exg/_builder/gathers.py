"""Reads and writes of the slices that an array of indices selects."""

from __future__ import annotations

from typing import SupportsIndex

import numpy as np

from .dtypes import INT64, astype
from .elementwise import where
from .shapes import broadcast_shapes, broadcast_to, moveaxis, to_axis
from .tracing import emit, to_value
from .value import Counter, Operand, Value


def to_positions(indices: Operand, size: int) -> Value:
    """Counts negative indices from the end. Constant ones are checked here, and the others at run time."""
    source = indices if isinstance(indices, Value) else np.asarray(indices)
    if source.dtype.kind not in "iu" and source.size:
        raise IndexError(f"indices must be integers, not {source.dtype}; to select by a mask, use ops.where")
    if isinstance(source, Counter):
        return source
    if isinstance(source, Value):
        wide = astype(source, INT64)
        return wide if source.dtype.kind == "u" else where(wide < 0, wide + size, wide)
    for extreme in (source.min(), source.max()) if source.size else ():
        check_index(int(extreme), size)
    return to_value(source.astype(INT64) % max(size, 1))


def check_index(index: int, size: int) -> None:
    if not -size <= index < size:
        raise IndexError(f"the index {index} is out of bounds for an axis of size {size}")


def gather(x: Value, positions: Value, axis: int, batch_dims: int = 0) -> Value:
    shape = x.shape[:axis] + positions.shape[batch_dims:] + x.shape[axis + 1 :]
    template = f"exg.gather $0[$1] axis {axis} batch_dims {batch_dims} : $types -> $results"
    return emit(template, [x, positions], shape, x.dtype)


def scatter(x: Value, positions: Value, axis: int, updates: Value, batch_dims: int = 0) -> Value:
    template = f"exg.scatter $0 into $1[$2] axis {axis} batch_dims {batch_dims} : $type0 into $type1, $type2"
    return emit(template, [updates, x, positions], x.shape, x.dtype)


def take(x: Operand, indices: Operand, axis: SupportsIndex | None = None) -> Value:
    value = to_value(x).reshape(-1) if axis is None else to_value(x)
    number = 0 if axis is None else to_axis(axis, value.ndim)
    return gather(value, to_positions(indices, value.shape[number]), number)


def take_along_axis(x: Operand, indices: Operand, axis: SupportsIndex = -1) -> Value:
    source = moveaxis(x, axis, -1)
    positions = to_positions(indices, source.shape[-1])
    if positions.ndim != source.ndim:
        raise ValueError(f"the indices must have rank {source.ndim}, but have the shape {positions.shape}")
    positions = moveaxis(positions, axis, -1)
    batch = broadcast_shapes(source.shape[:-1], positions.shape[:-1])
    source, positions = (broadcast_to(value, batch + value.shape[-1:]) for value in (source, positions))
    return moveaxis(gather(source, positions, len(batch), len(batch)), -1, axis)
