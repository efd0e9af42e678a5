"""Functions that select some of their operand, so that the size of the result depends on data."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np

from .dtypes import INT64, astype, from_keys, result_type, to_keys
from .elementwise import minimum, truncating
from .extents import Size, as_size, data_size, is_open, max_size, min_size
from .gathers import take
from .masks import flatnonzero, keep
from .polynomials import MAX_SIZE
from .ranges import span
from .shapes import narrow, to_axis
from .sizes import admit, agree, to_operand
from .syntax import ValueType
from .tracing import current, emit, emit_many, to_index, to_value, type_of
from .value import Operand, Value


def compress(condition: Operand, x: Operand, axis: SupportsIndex | None = None) -> Value:
    """Returns the slices along an axis for which `condition` is true. It may be shorter than the axis."""
    value, number = _along(x, axis)
    mask = condition if isinstance(condition, Value) else np.asarray(condition)
    if mask.ndim != 1:
        raise ValueError(f"the condition must have rank 1, but has the shape {mask.shape}")
    length, size = mask.shape[0], value.shape[number]
    admit(length <= size, "a condition of {} elements is too long for an axis of size {}", length, size)
    if not isinstance(mask, Value) and not is_open(mask):
        return take(value, np.flatnonzero(mask), number)
    return keep(value[(*[slice(None)] * number, span(0, length))], to_value(mask), number)


def nonzero(x: Operand) -> tuple[Value, ...]:
    """Returns the positions of the elements that are not zero: a vector for each axis."""
    value = to_value(x)
    if not value.ndim:
        raise ValueError("nonzero takes a tensor of rank 1 or more; reshape it")
    rest, positions = flatnonzero(value), []
    for size in value.shape[:0:-1]:
        divisor = astype(max_size(size, 1), INT64)
        positions.append(truncating("rem", rest, divisor))
        rest = truncating("div", rest, divisor)
    return rest, *positions[::-1]


def unique(
    x: Operand,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
) -> Any:
    """Returns the distinct elements, or slices along an axis, in ascending order. All NaNs count as one.

    With any of the flags, the result is a tuple that goes on with where each first occurs, with the position among them
    of each in `x`, and with how often each occurs.
    """
    source = to_value(x)
    value, number = _along(source, axis)
    keys, size = to_keys(value), value.shape[number]
    count = data_size(current().unused_name(), size)
    types = [ValueType((*keys.shape[:number], count, *keys.shape[number + 1 :]), keys.dtype)]
    types += [ValueType([length], INT64) for length in (count, size, count)]
    distinct, first, inverse, counts = emit_many(f"exg.unique $0 axis {number} : $type0 -> $results", [keys], types)
    results = [from_keys(distinct, value.dtype)]
    results += [first] * bool(return_index)
    results += [inverse.reshape(source.shape) if axis is None else inverse] * bool(return_inverse)
    results += [counts] * bool(return_counts)
    return tuple(results) if len(results) > 1 else results[0]


def suppress_boxes(boxes: Operand, scores: Operand, overlap: Operand, limit: Value | Size | None = None) -> Value:
    """Returns the positions of the boxes that greedy non-maximum suppression keeps, the best score first.

    A row of `boxes` has two opposite corners. A box is dropped if its intersection over union with one that is kept is
    more than `overlap`. At most `limit` are kept.
    """
    dtype = np.dtype(np.float64 if result_type(boxes, scores) == np.float64 else np.float32)
    corners, weights, threshold = (astype(operand, dtype) for operand in (boxes, scores, overlap))
    shape = agree(corners.shape, (*weights.shape, 4)) if weights.ndim == 1 and not threshold.ndim else None
    if shape is None:
        shapes = f"{corners.shape}, {weights.shape} and {threshold.shape}"
        raise ValueError(f"the boxes, scores and overlap must have the shapes (n, 4), (n,) and (), not {shapes}")
    most = shape[0]
    if not isinstance(limit, Value):
        most = most if limit is None else min_size(most, max_size(as_size(limit), 0))
        count = to_operand(most)
    elif limit.ndim or limit.dtype.kind not in "iu":
        raise TypeError(f"the limit must be an integer of rank 0, not {type_of(limit)}")
    else:
        count = to_index(minimum(limit, MAX_SIZE) if limit.dtype == np.uint64 else limit)
    template = "exg.suppress_boxes $0, $1 overlap $2 limit $3 : $type0, $type1, $type2 -> $results"
    operands = [narrow(corners, shape, "the boxes and their corners"), weights, threshold]
    return emit(template, [*operands, count], [data_size(current().unused_name(), most)], INT64)


def _along(x: Operand, axis: SupportsIndex | None) -> tuple[Value, int]:
    """No axis stands for all elements in a row."""
    value = to_value(x)
    return (value.reshape(-1), 0) if axis is None else (value, to_axis(axis, value.ndim))
