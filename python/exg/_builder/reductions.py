"""Functions that combine the elements along some axes."""

from __future__ import annotations

from typing import SupportsIndex

import numpy as np

from .._types import Integers, kind_of
from . import syntax
from .dtypes import BOOL, INT64, astype, flip_order
from .elementwise import where
from .shapes import positions_along, to_axes, to_axis
from .sizes import admit
from .tracing import emit, to_value
from .value import Operand, Value


def _axes(x: Value, axis: Integers | None) -> list[int]:
    return list(range(x.ndim)) if axis is None else to_axes(axis, x.ndim)


def _reduce(kind: str, x: Value, axis: Integers | None, keepdims: bool) -> Value:
    axes = _axes(x, axis)
    shape = [1 if i in axes else size for i, size in enumerate(x.shape) if keepdims or i not in axes]
    options = f"axes {syntax.integers(axes)} {syntax.flag('keep_dims', keepdims)}"
    return emit(f"exg.reduce {kind} $0 {options} : $type0 -> $results", [x], shape, x.dtype)


def _widen(x: Operand) -> Value:
    """NumPy adds and multiplies integers in 64 bits."""
    value = to_value(x)
    return value if kind_of(value.dtype) == "f" else astype(value, np.uint64 if value.dtype.kind == "u" else INT64)


def _with_elements(name: str, x: Operand, axis: Integers | None) -> Value:
    value = to_value(x)
    for number in _axes(value, axis):
        admit(value.shape[number] != 0, f"there is no {name} of no elements")
    return value


def extreme(kind: str, x: Value, axis: Integers | None, keepdims: bool) -> Value:
    """Takes the `min` or `max`, which of no elements is the neutral one."""
    if x.dtype == BOOL:
        return _reduce("any" if kind == "max" else "all", x, axis, keepdims)
    return flip_order(_reduce(kind, flip_order(x), axis, keepdims))


def position(kind: str, x: Value, axis: SupportsIndex | None, keepdims: bool) -> Value:
    """Finds the first extreme element, or the first NaN."""
    if axis is None:
        flat = position(kind, x.reshape(-1), 0, keepdims=False)
        return flat.reshape((1,) * x.ndim) if keepdims else flat
    number = to_axis(axis, x.ndim)
    size = x.shape[number]
    found = x == extreme(kind, x, number, keepdims=True)
    if kind_of(x.dtype) == "f":
        found |= x != x
    return _reduce("min", where(found, positions_along(x.shape, number), size - 1), number, keepdims)


def sum(x: Operand, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
    return _reduce("sum", _widen(x), axis, keepdims)


def prod(x: Operand, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
    return _reduce("product", _widen(x), axis, keepdims)


def cumsum(x: Operand, axis: SupportsIndex | None = None) -> Value:
    return accumulate("sum", _widen(x), axis)


def cumprod(x: Operand, axis: SupportsIndex | None = None) -> Value:
    return accumulate("product", _widen(x), axis)


def accumulate(
    kind: str, x: Value, axis: SupportsIndex | None, *, exclusive: bool = False, reverse: bool = False
) -> Value:
    """Appends an `exg.cumulative`, which keeps the element type."""
    if axis is None:
        x, axis = x.reshape(-1), 0
    flags = f"{syntax.flag('exclusive', exclusive)} {syntax.flag('reverse', reverse)}"
    template = f"exg.cumulative {kind} $0 axis {to_axis(axis, x.ndim)} {flags} : $type0 -> $results"
    return emit(template, [x], x.shape, x.dtype)


def mean(x: Operand, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
    value = to_value(x)
    return _reduce("mean", value if kind_of(value.dtype) == "f" else astype(value, np.float64), axis, keepdims)


def max(x: Operand, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
    return extreme("max", _with_elements("max", x, axis), axis, keepdims)


def min(x: Operand, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
    return extreme("min", _with_elements("min", x, axis), axis, keepdims)


def all(x: Operand, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
    return _reduce("all", astype(x, BOOL), axis, keepdims)


def any(x: Operand, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
    return _reduce("any", astype(x, BOOL), axis, keepdims)


def argmax(x: Operand, axis: SupportsIndex | None = None, *, keepdims: bool = False) -> Value:
    return position("max", _with_elements("max", x, axis), axis, keepdims)


def argmin(x: Operand, axis: SupportsIndex | None = None, *, keepdims: bool = False) -> Value:
    return position("min", _with_elements("min", x, axis), axis, keepdims)
