"""Functions that order the elements along an axis. Equal elements keep their order, and NaN is the largest."""

from __future__ import annotations

from typing import SupportsIndex

from . import syntax
from .data_sizes import to_size
from .dtypes import INT64, from_keys, to_keys
from .extents import Size, as_size, bounds
from .ranges import span
from .shapes import to_axis
from .sizes import admit
from .syntax import ValueType
from .tracing import emit_many, to_value
from .value import Operand, Value


def sort(x: Operand, axis: SupportsIndex = -1, *, descending: bool = False) -> Value:
    return _sort(to_value(x), axis, descending)[0]


def argsort(x: Operand, axis: SupportsIndex = -1, *, descending: bool = False) -> Value:
    return _sort(to_value(x), axis, descending)[1]


def top_k(
    x: Operand, k: Value | SupportsIndex, axis: SupportsIndex = -1, *, largest: bool = True
) -> tuple[Value, Value]:
    """Returns the `k` largest or smallest elements along an axis, in order, and their positions."""
    value = to_value(x)
    number = to_axis(axis, value.ndim)
    size = value.shape[number]
    if isinstance(k, Value):
        count = to_size(k, at_most=size)
    else:
        count = as_size(k)
        admit((count >= 0) & (count <= size), "cannot take {} of {} elements", count, size)
    if isinstance(count, int):
        op = f"exg.top_k {count} of $0 axis {number} {syntax.flag('smallest', not largest)}"
        return _order(op, value, number, count)
    # The op takes only a fixed count.
    _, most = bounds(count)
    if (most < size) is True:
        values, positions = top_k(value, most, number, largest=largest)
    else:
        values, positions = _sort(value, number, descending=largest)
    key = (*[slice(None)] * number, span(0, count))
    return values[key], positions[key]


def _sort(x: Value, axis: SupportsIndex, descending: bool) -> tuple[Value, Value]:
    number = to_axis(axis, x.ndim)
    return _order(f"exg.sort $0 axis {number} {syntax.flag('descending', descending)}", x, number, x.shape[number])


def _order(op: str, x: Value, axis: int, count: Size) -> tuple[Value, Value]:
    keys = to_keys(x)
    shape = (*x.shape[:axis], count, *x.shape[axis + 1 :])
    types = [ValueType(shape, keys.dtype), ValueType(shape, INT64)]
    values, positions = emit_many(f"{op} : $type0 -> $results", [keys], types)
    return from_keys(values, x.dtype), positions
