"""Reads and writes of the slices that an array of indices selects."""

from __future__ import annotations

from typing import SupportsIndex

import numpy as np

from .dtypes import INT64, astype
from .elementwise import where
from .extents import Size, is_open, same
from .shapes import broadcast_to, moveaxis, narrow, to_axis
from .sizes import admit, agree, broadcast_shapes
from .tracing import emit, to_value
from .value import Counter, Operand, Value


def to_positions(indices: Operand, size: Size) -> Value:
    """Counts negative indices from the end. Constant ones are checked here, and the others at run time."""
    source = indices if isinstance(indices, Value) else np.asarray(indices)
    if not isinstance(source, Value) and source.dtype == object and is_open(source.flat):
        source = to_value(source)
    if source.dtype.kind not in "iu" and not same(source.size, 0):
        raise IndexError(f"indices must be integers, not {source.dtype}")
    if isinstance(source, Counter):
        return source
    if isinstance(source, Value):
        wide = astype(source, INT64)
        return wide if source.dtype.kind == "u" else where(wide < 0, wide + size, wide)
    for extreme in (source.min(), source.max()) if source.size else ():
        check_index(int(extreme), size)
    if isinstance(size, int):
        return to_value(source.astype(INT64) % max(size, 1))
    positions = to_value(source.astype(INT64))
    return to_positions(positions, size) if (source < 0).any() else positions


def check_index(index: Size, size: Size) -> None:
    message = "the index {} is out of bounds for an axis of size {}"
    admit((index >= -size) & (index < size), message, index, size, error=IndexError)


def gather(x: Value, positions: Value, axis: int, batch_dims: int = 0) -> Value:
    if (batch := agree(x.shape[:batch_dims], positions.shape[:batch_dims])) is None:
        raise ValueError(f"indices of the shape {positions.shape} do not suit the shape {x.shape}")
    x, positions = (
        narrow(value, batch + value.shape[batch_dims:], "a tensor and its indices") for value in (x, positions)
    )
    shape = batch + x.shape[batch_dims:axis] + positions.shape[batch_dims:] + x.shape[axis + 1 :]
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
