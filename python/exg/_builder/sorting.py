"""Functions that order the elements along an axis. Equal elements keep their order, and NaN is the largest."""

from __future__ import annotations

from typing import SupportsIndex

import numpy as np

from . import syntax
from .dtypes import BOOL, INT64, astype, flip_order
from .extents import Extent, Size, to_size
from .indexing import span
from .shapes import to_axis
from .sizes import admit
from .syntax import ValueType
from .tracing import emit_many, to_value
from .value import Operand, Value


def sort(x: Operand, axis: SupportsIndex = -1, *, descending: bool = False) -> Value:
    return _sort(to_value(x), axis, descending)[0]


def argsort(x: Operand, axis: SupportsIndex = -1, *, descending: bool = False) -> Value:
    return _sort(to_value(x), axis, descending)[1]


def top_k(x: Operand, k: SupportsIndex, axis: SupportsIndex = -1, *, largest: bool = True) -> tuple[Value, Value]:
    """Returns the `k` largest or smallest elements along an axis, in order, and their positions."""
    value, count = to_value(x), to_size(k)
    number = to_axis(axis, value.ndim)
    size = value.shape[number]
    admit((count >= 0) & (count <= size), "cannot take {} of {} elements", count, size)
    if isinstance(count, Extent):
        # The op takes only a fixed count.
        key = (*[slice(None)] * number, span(0, count))
        values, positions = _sort(value, number, descending=largest)
        return values[key], positions[key]
    return _order(f"exg.top_k {count} of $0 axis {number} {syntax.flag('smallest', not largest)}", value, number, count)


def _sort(x: Value, axis: SupportsIndex, descending: bool) -> tuple[Value, Value]:
    number = to_axis(axis, x.ndim)
    return _order(f"exg.sort $0 axis {number} {syntax.flag('descending', descending)}", x, number, x.shape[number])


def _order(op: str, x: Value, axis: int, count: Size) -> tuple[Value, Value]:
    keys = astype(x, np.int8) if x.dtype == BOOL else flip_order(x)
    shape = (*x.shape[:axis], count, *x.shape[axis + 1 :])
    types = [ValueType(shape, keys.dtype), ValueType(shape, INT64)]
    values, positions = emit_many(f"{op} : $type0 -> $results", [keys], types)
    return astype(flip_order(values), x.dtype), positions
