"""Functions that create tensors, or move elements to fixed places."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._types import Integers, Shape, tensor, to_integers, to_mlir_element
from . import syntax
from .dtypes import INT64, astype, promote
from .tracing import current, emit, emit_many, to_value, type_of
from .value import Operand, Value

# A range of up to this many integers is a constant, which folds with others. A longer one is computed.
_MAX_STORED_RANGE = 32


def to_axis(axis: SupportsIndex, rank: int) -> int:
    number = operator.index(axis)
    if not -rank <= number < rank:
        raise np.exceptions.AxisError(number, rank)
    return number % rank


def to_axes(axes: Integers, rank: int) -> list[int]:
    numbers = [to_axis(axis, rank) for axis in to_integers(axes)]
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"the axes {axes} name an axis twice")
    return numbers


def broadcast_shapes(*shapes: Shape) -> Shape:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(f"the shapes {' and '.join(map(str, shapes))} do not broadcast") from None


def check_broadcasts(source: Shape, target: Shape) -> None:
    if broadcast_shapes(source, target) != target:
        raise ValueError(f"the shape {source} does not broadcast to {target}")


def asarray(x: Operand, dtype: DTypeLike | None = None) -> Value:
    """Makes a constant of an array, so that a traced value can index it."""
    return to_value(x) if dtype is None else astype(x, dtype)


def full(shape: Integers, fill_value: Operand, dtype: DTypeLike | None = None) -> Value:
    return broadcast_to(asarray(fill_value, dtype), shape)


def zeros(shape: Integers, dtype: DTypeLike = float) -> Value:
    return full(shape, 0, dtype)


def ones(shape: Integers, dtype: DTypeLike = float) -> Value:
    return full(shape, 1, dtype)


def arange(start: float, stop: float | None = None, step: float = 1, dtype: DTypeLike | None = None) -> Value:
    bounds: Any = (0, start, step) if stop is None else (start, stop, step)
    if all(isinstance(bound, int | np.signedinteger) for bound in bounds):
        numbers = range(*bounds)
        if len(numbers) > _MAX_STORED_RANGE:
            counted = positions_along((len(numbers),), 0)
            scaled = counted if numbers.step == 1 else counted * numbers.step
            return asarray(scaled + numbers.start if numbers.start else scaled, dtype)
    return asarray(np.arange(*bounds), dtype)


def positions_along(shape: Shape, axis: int) -> Value:
    """Gives each element its position along one axis. With the shape of its reader, it takes no memory."""
    with current().region(["index"] * len(shape)) as body:
        position = current().op("arith.index_cast $0 : index to i64", [body.arguments[axis]], ["i64"])
        current().op("tensor.yield $0 : i64", position)
    return emit_many("tensor.generate $region0 : $results", [], [tensor(shape, INT64)], [body])[0]


def flip(x: Value, axis: int) -> Value:
    """Reverses one axis."""
    with current().region(["index"] * x.ndim) as body:
        indices = list(body.arguments)
        last = current().index(x.shape[axis] - 1)
        (indices[axis],) = current().op("arith.subi $operands : index", [last, indices[axis]], ["index"])
        subscripts = ", ".join(f"${position}" for position in range(1, x.ndim + 1))
        template = f"tensor.extract $0[{subscripts}] : $type0"
        element = current().op(template, [x._ssa, *indices], [to_mlir_element(x.dtype)])
        current().op("tensor.yield $0 : $type0", element)
    return emit_many("tensor.generate $region0 : $results", [], [type_of(x)], [body])[0]


def broadcast_to(x: Operand, shape: Integers) -> Value:
    value = to_value(x)
    sizes = tensor(shape, value.dtype).shape
    check_broadcasts(value.shape, sizes)
    return value if sizes == value.shape else emit("exg.broadcast $0 : $type0 -> $results", [value], sizes, value.dtype)


def reshape(x: Operand, shape: Integers) -> Value:
    value, sizes = to_value(x), to_integers(shape)
    if sizes.count(-1) == 1 and (known := -math.prod(sizes)) > 0:
        sizes = tuple(value.size // known if size == -1 else size for size in sizes)
    if math.prod(sizes) != value.size or any(size < 0 for size in sizes):
        raise ValueError(f"cannot reshape {value.shape} to {shape}")
    return value if sizes == value.shape else emit("exg.reshape $0 : $type0 -> $results", [value], sizes, value.dtype)


def expand_dims(x: Operand, axis: Integers) -> Value:
    value = to_value(x)
    rank = value.ndim + len(to_integers(axis))
    axes, sizes = to_axes(axis, rank), iter(value.shape)
    return reshape(value, [1 if dimension in axes else next(sizes) for dimension in range(rank)])


def squeeze(x: Operand, axis: Integers | None = None) -> Value:
    value = to_value(x)
    units = [dimension for dimension, size in enumerate(value.shape) if size == 1]
    axes = units if axis is None else to_axes(axis, value.ndim)
    if not set(axes) <= set(units):
        raise ValueError(f"cannot squeeze axis {axis} of {value.shape}")
    return reshape(value, [size for dimension, size in enumerate(value.shape) if dimension not in axes])


def transpose(x: Operand, axes: Integers | None = None) -> Value:
    value = to_value(x)
    identity = list(range(value.ndim))
    order = identity[::-1] if axes is None else to_axes(axes, value.ndim)
    if len(order) != value.ndim:
        raise ValueError(f"the axes {axes} do not name each axis of {value.shape}")
    if order == identity:
        return value
    template = f"exg.transpose $0 {syntax.integers(order)} : $type0 -> $results"
    return emit(template, [value], [value.shape[axis] for axis in order], value.dtype)


def swapaxes(x: Operand, axis1: SupportsIndex, axis2: SupportsIndex) -> Value:
    value = to_value(x)
    first, second = to_axis(axis1, value.ndim), to_axis(axis2, value.ndim)
    return transpose(value, [{first: second, second: first}.get(axis, axis) for axis in range(value.ndim)])


def moveaxis(x: Operand, source: Integers, destination: Integers) -> Value:
    value = to_value(x)
    sources, destinations = to_axes(source, value.ndim), to_axes(destination, value.ndim)
    if len(sources) != len(destinations):
        raise ValueError(f"cannot move the axes {source} to {destination}")
    order = [axis for axis in range(value.ndim) if axis not in sources]
    for place, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(place, axis)
    return transpose(value, order)


def concatenate(arrays: Iterable[Operand], axis: SupportsIndex = 0) -> Value:
    values = promote(*arrays)
    if not values:
        raise ValueError("there is nothing to join")
    number = to_axis(axis, values[0].ndim)
    if len({(value.ndim, value.shape[:number], value.shape[number + 1 :]) for value in values}) > 1:
        raise ValueError(f"cannot join the shapes {[value.shape for value in values]} along axis {axis}")
    shape = list(values[0].shape)
    shape[number] = sum(value.shape[number] for value in values)
    return emit(f"exg.concat $operands axis {number} : $types -> $results", values, shape, values[0].dtype)


def stack(arrays: Iterable[Operand], axis: SupportsIndex = 0) -> Value:
    return concatenate([expand_dims(value, axis) for value in promote(*arrays)], axis)


def split(x: Operand, indices_or_sections: Integers, axis: SupportsIndex = 0) -> list[Value]:
    value = to_value(x)
    number = to_axis(axis, value.ndim)
    size, cuts = value.shape[number], to_integers(indices_or_sections)
    if not isinstance(indices_or_sections, Iterable):
        (sections,) = cuts
        if sections < 1 or size % sections:
            raise ValueError(f"cannot split {size} elements into {sections} equal parts")
        cuts = tuple(size // sections * part for part in range(1, sections))
    before = (slice(None),) * number
    return [value[(*before, slice(start, stop))] for start, stop in zip((0, *cuts), (*cuts, size), strict=True)]


def to_padding(amounts: ArrayLike, rank: int) -> tuple[list[int], list[int]]:
    """Returns the amounts before and after each axis, from one number, one pair, or a pair for each axis."""
    try:
        pairs = np.broadcast_to(amounts, (rank, 2))
    except ValueError:
        raise ValueError(f"padding must be a number, a pair, or {rank} pairs, not {amounts!r}") from None
    if pairs.dtype.kind not in "iu" or (pairs < 0).any():
        raise ValueError(f"padding must be integers of at least 0, not {amounts!r}")
    return pairs[:, 0].tolist(), pairs[:, 1].tolist()


def pad(x: Operand, pad_width: ArrayLike, *, constant_values: float = 0) -> Value:
    value = to_value(x)
    low, high = to_padding(pad_width, value.ndim)
    fill = syntax.scalar(np.asarray(constant_values, value.dtype))
    template = f"exg.pad $0 low {syntax.integers(low)} high {syntax.integers(high)} value ({fill}) : $type0 -> $results"
    return emit(template, [value], [sum(parts) for parts in zip(low, value.shape, high, strict=True)], value.dtype)
