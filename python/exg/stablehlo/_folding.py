"""Computes small tensors of integers while translating, since shapes, paddings and loop bounds are given as such.

The elements may be formulas. Those of open sizes are taken to be exact, as JAX takes them. One of a loop's counter is
kept only if its bounds show that it does not wrap.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._builder import extents
from .._builder.extents import Condition, Extent, Size, Truth, bounds, depends_on_data, is_open, negate
from .._builder.polynomials import MAX_SIZE
from .._builder.value import Value
from .._types import Array, DType
from ._values import Known, View, base_of, is_scalar, splat

# No list of sizes is longer than a padding of the largest rank.
_MAX_ELEMENTS = 128


def known_elements(x: Value) -> Array | None:
    """Returns the elements of a small tensor, if they are known."""
    base = base_of(x)
    if not isinstance(base, Known) or is_open(x.shape) or x.size > _MAX_ELEMENTS:
        return None
    if not isinstance(x, View):
        return base.elements
    kept = [axis for axis in x.axes if axis is not None]
    moved = base.elements.reshape([x.shape[axis] for axis in kept]).transpose(np.argsort(kept))
    shape = extents.fixed(x.shape)
    return np.broadcast_to(moved.reshape([size if axis in kept else 1 for axis, size in enumerate(shape)]), shape)


def known_number(x: Value) -> Any:
    """Returns the one number that a tensor has or repeats, or None."""
    base = base_of(x)
    return base.elements.item() if isinstance(base, Known) and base.size == 1 else None


def fold(name: str, operands: Sequence[Value], shape: Sequence[Size], dtype: DType) -> Value | None:
    """`name` is that of an elementwise op, or the direction of a comparison."""
    function = (_ON_TRUTHS if operands[-1].dtype.kind == "b" else _ON_INTEGERS).get(name)
    if function is None or not all(isinstance(base_of(x), Known) and x.dtype.kind in "biu" for x in operands):
        return None
    is_splat = all(map(is_scalar, operands))
    arrays = [np.array(known_number(x), object) if is_splat else known_elements(x) for x in operands]
    if dtype.kind not in "biu" or any(array is None for array in arrays):
        return None
    columns = np.broadcast_arrays(*(np.asarray(array, object) for array in arrays))
    result = np.empty(columns[0].shape, object)
    for position in np.ndindex(result.shape):
        numbers = [column[position] for column in columns]
        if is_open(numbers) and any(isinstance(number, int) and abs(number) > MAX_SIZE for number in numbers):
            return None
        result[position] = _fit(function(*numbers), dtype)
        if result[position] is None:
            return None
    return splat(Known(result, dtype), shape) if is_splat else Known(result, dtype)


def fits(number: Size, dtype: DType) -> bool:
    """Whether a number fits both the type and the `index` in which formulas are computed."""
    low, high = bounds(number)
    return bool(max(np.iinfo(dtype).min, -MAX_SIZE) <= low and high <= min(np.iinfo(dtype).max, MAX_SIZE))


def _fit(number: Any, dtype: DType) -> Any:
    if number is None:
        return None
    if dtype.kind == "b":
        return number if isinstance(number, Condition) else number != 0
    if isinstance(number, Condition):
        return extents.select(number, 1, 0)
    if isinstance(number, Extent):
        is_exact = dtype.kind == "i" and dtype.itemsize >= 4 and not depends_on_data([number])
        return number if is_exact or fits(number, dtype) else None
    limits = np.iinfo(dtype)
    return (number - limits.min) % (1 << limits.bits) + limits.min


def _divide(a: Size, b: Size) -> Size | None:
    """A call is refused in which a size is divided by another that is 0."""
    is_size = isinstance(b, Extent) and not depends_on_data([a, b])
    return extents.truncating_divide(a, b) if is_size or (b > 0) is True else None


def _remainder(a: Size, b: Size) -> Size | None:
    quotient = _divide(a, b)
    return None if quotient is None else a - quotient * b


def _choose(condition: Truth, a: Truth, b: Truth) -> Truth:
    return (condition & a) | (negate(condition) & b)


def _bitwise(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *numbers: None if any(isinstance(number, Extent) for number in numbers) else function(*numbers)


_ON_INTEGERS: dict[str, Callable[..., Any]] = {
    "EQ": operator.eq,
    "GE": operator.ge,
    "GT": operator.gt,
    "LE": operator.le,
    "LT": operator.lt,
    "NE": operator.ne,
    "abs": abs,
    "add": operator.add,
    "and": _bitwise(operator.and_),
    "clamp": lambda low, x, high: extents.min_size(extents.max_size(x, low), high),
    "convert": lambda number: number,
    "divide": _divide,
    "maximum": extents.max_size,
    "minimum": extents.min_size,
    "multiply": operator.mul,
    "negate": operator.neg,
    "not": lambda number: -1 - number,
    "or": _bitwise(operator.or_),
    "remainder": _remainder,
    "select": extents.select,
    "sign": lambda number: extents.max_size(extents.min_size(number, 1), -1),
    "subtract": operator.sub,
}
_ON_TRUTHS: dict[str, Callable[..., Any]] = {
    "EQ": lambda a, b: _choose(a, b, negate(b)),
    "NE": lambda a, b: _choose(a, negate(b), b),
    "and": operator.and_,
    "convert": lambda truth: truth,
    "not": negate,
    "or": operator.or_,
    "select": _choose,
}
