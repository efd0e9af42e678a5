"""Functions that create tensors, or move elements to fixed places."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._types import DType, Integers, to_integers, to_mlir_element
from . import syntax
from .dtypes import INT64, astype, promote
from .emitter import Region, Ssa
from .extents import Extent, Shape, Size, as_size, as_sizes, ceil_divide, is_open, max_size, product, same
from .sizes import (
    admit,
    admit_equal,
    agree,
    check_broadcasts,
    expect,
    list_sizes,
    nonnegative,
    open_sizes,
    to_operand,
    to_shape,
)
from .syntax import ValueType, type_text
from .tracing import current, dtype_of, emit, emit_many, relabel, to_value, type_of
from .value import Operand, Value

Sizes: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
Padding: TypeAlias = ArrayLike | Size | Sequence[Any]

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


def asarray(x: Operand, dtype: DTypeLike | None = None) -> Value:
    """Makes a constant of an array, so that a traced value can index it."""
    return to_value(x) if dtype is None else astype(x, dtype)


def full(shape: Sizes, fill_value: Operand, dtype: DTypeLike | None = None) -> Value:
    return broadcast_to(asarray(fill_value, dtype), shape)


def zeros(shape: Sizes, dtype: DTypeLike = float) -> Value:
    return full(shape, 0, dtype)


def ones(shape: Sizes, dtype: DTypeLike = float) -> Value:
    return full(shape, 1, dtype)


def arange(
    start: float | Size, stop: float | Size | None = None, step: float | Size = 1, dtype: DTypeLike | None = None
) -> Value:
    bounds: Any = (0, start, step) if stop is None else (start, stop, step)
    if not all(isinstance(bound, int | np.signedinteger | Extent) for bound in bounds):
        if not is_open(bounds):
            return asarray(np.arange(*bounds), dtype)
        first, last, stride = bounds
        count = math.ceil((last - first) / stride)
    else:
        first, last, stride = map(as_size, bounds)
        admit(stride != 0, "the step of a range must not be {}", stride)
        count = ceil_divide(last - first, stride)
        if not is_open(bounds) and count <= _MAX_STORED_RANGE:
            return asarray(np.arange(*bounds), dtype)
    counted = positions_along((max_size(count, 0),), 0)
    scaled = counted if isinstance(stride, int) and stride == 1 else counted * stride
    return asarray(scaled if isinstance(first, int) and first == 0 else scaled + first, dtype)


def positions_along(shape: Shape, axis: int) -> Value:
    """Gives each element its position along one axis. With the shape of its reader, it takes no memory."""
    with current().region(["index"] * len(shape)) as body:
        position = current().op("arith.index_cast $0 : index to i64", [body.arguments[axis]], ["i64"])
        current().op("tensor.yield $0 : i64", position)
    return _generate(ValueType(shape, INT64), body)


def flip(x: Value, axis: int) -> Value:
    """Reverses one axis."""
    source = x._ssa
    with current().region(["index"] * x.ndim) as body:
        indices = list(body.arguments)
        last = to_operand(x.shape[axis] - 1)
        (indices[axis],) = current().op("arith.subi $operands : index", [last, indices[axis]], ["index"])
        subscripts = ", ".join(f"${position}" for position in range(1, x.ndim + 1))
        template = f"tensor.extract $0[{subscripts}] : $type0"
        element = current().op(template, [source, *indices], [to_mlir_element(x.dtype)])
        current().op("tensor.yield $0 : $type0", element)
    return _generate(type_of(x), body)


def _generate(type: ValueType, body: Region) -> Value:
    return emit_many("tensor.generate $operands $region0 : $results", open_sizes(type.shape), [type], [body])[0]


def broadcast_to(x: Operand, shape: Sizes) -> Value:
    value, sizes = to_value(x), to_shape(shape)
    check_broadcasts(value.shape, sizes)
    return _retype("exg.broadcast", value, sizes)


def reshape(x: Operand, shape: Sizes) -> Value:
    value, sizes = to_value(x), as_sizes(shape)
    given = [size for size in sizes if not same(size, -1)]
    is_valid = not any((size < 0) is True for size in given)
    if is_valid and len(given) == len(sizes) - 1 and not same(known := product(to_shape(given)), 0):
        sizes = tuple(value.size // known if same(size, -1) else size for size in sizes)
    elif len(given) < len(sizes):
        is_valid = False
    if not (is_valid and expect(product(sizes) == value.size)):
        raise ValueError(f"cannot reshape {value.shape} to {shape}")
    return _retype("exg.reshape", value, to_shape(sizes))


def conform_all(values: Sequence[Value], types: Sequence[ValueType], role: str) -> list[Value] | None:
    """Returns values with the types that they must have, or None if they cannot. Open sizes are left to a call."""
    pairs = list(zip(values, types, strict=True))
    if not all(value.dtype == type.dtype and admit_equal(type.shape, value.shape, role) for value, type in pairs):
        return None
    return [
        relabel(x, type) if type_text(type_of(x)) == type_text(type) else _retype("exg.reshape", x, type.shape)
        for x, type in pairs
    ]


def narrow(x: Value, shape: Shape, role: str) -> Value:
    """Fixes the open sizes that are fixed in `shape`, since an op takes the type of its result from one operand."""
    sizes = [wanted if isinstance(wanted, int) else size for size, wanted in zip(x.shape, shape, strict=True)]
    (narrowed,) = conform_all([x], [ValueType(sizes, x.dtype)], role) or [x]
    return narrowed


def emit_derived(
    template: str, operands: Sequence[Value | Ssa], shape: Sequence[Size], dtype: DType, sources: Sequence[Size]
) -> Value:
    """Appends an op that infers a `?` wherever `sources` is open, even if the size is known, as `n + (5 - n)` is."""
    inferred = [
        source if isinstance(size, int) and is_open([source]) else size
        for size, source in zip(shape, sources, strict=True)
    ]
    if same(inferred, shape):
        return emit(template, operands, shape, dtype)
    inputs = [operand._ssa if isinstance(operand, Value) else operand for operand in operands]
    (result,) = current().op(template, inputs, [type_text(ValueType(inferred, dtype))])
    return _emit_sized("exg.reshape", result, shape, dtype)


def _retype(op: str, x: Value, shape: Shape) -> Value:
    return x if same(shape, x.shape) else _emit_sized(op, x, shape, x.dtype)


def _emit_sized(op: str, x: Value | Ssa, shape: Sequence[Size], dtype: DType) -> Value:
    sizes = open_sizes(shape)
    clause = f" sizes({', '.join(f'${position}' for position in range(1, len(sizes) + 1))})" if sizes else ""
    return emit(f"{op} $0{clause} : $type0 -> $results", [x, *sizes], shape, dtype)


def expand_dims(x: Operand, axis: Integers) -> Value:
    value = to_value(x)
    rank = value.ndim + len(to_integers(axis))
    axes, sizes = to_axes(axis, rank), iter(value.shape)
    return reshape(value, [1 if dimension in axes else next(sizes) for dimension in range(rank)])


def squeeze(x: Operand, axis: Integers | None = None) -> Value:
    value = to_value(x)
    if axis is None:
        axes = [dimension for dimension, size in enumerate(value.shape) if size == 1]
    else:
        axes = to_axes(axis, value.ndim)
    for number in axes:
        if (is_unit := value.shape[number] == 1) is False:
            raise ValueError(f"cannot squeeze axis {axis} of {value.shape}")
        admit(is_unit, f"cannot squeeze axis {number}, which has {{}} elements", value.shape[number])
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
    return join(values, axis)


def join(parts: Sequence[Value], axis: SupportsIndex) -> Value:
    """Concatenates tensors of one element type."""
    values = list(parts)
    number = to_axis(axis, values[0].ndim)
    others = agree(*(value.shape[:number] + value.shape[number + 1 :] for value in values))
    if others is None or len({value.ndim for value in values}) > 1:
        raise ValueError(f"cannot join the shapes {[value.shape for value in values]} along axis {axis}")
    lengths = [value.shape[number] for value in values]
    source = next((length for length in lengths if isinstance(length, Extent)), 0)
    first, shape, sources = ((*others[:number], size, *others[number:]) for size in (lengths[0], sum(lengths), source))
    values[0] = narrow(values[0], first, "the tensors to join")
    template = f"exg.concat $operands axis {number} : $types -> $results"
    return emit_derived(template, values, shape, values[0].dtype, sources)


def stack(arrays: Iterable[Operand], axis: SupportsIndex = 0) -> Value:
    return concatenate([expand_dims(value, axis) for value in promote(*arrays)], axis)


def split(x: Operand, indices_or_sections: Sizes, axis: SupportsIndex = 0) -> list[Value]:
    value = to_value(x)
    number = to_axis(axis, value.ndim)
    size, cuts = value.shape[number], as_sizes(indices_or_sections)
    if not isinstance(indices_or_sections, Iterable):
        sections = int(*cuts)
        admit(sections > 0 and size % sections == 0, "cannot split {} elements into {} equal parts", size, sections)
        cuts = tuple(size // sections * part for part in range(1, sections))
    before = (slice(None),) * number
    return [value[(*before, slice(start, stop))] for start, stop in zip((0, *cuts), (*cuts, size), strict=True)]


def to_padding(amounts: Any, rank: int) -> tuple[Shape, Shape]:
    """Returns the amounts before and after each axis, from one number, one pair, or a pair for each axis."""
    try:
        pairs = np.broadcast_to(amounts, (rank, 2))
    except ValueError:
        raise ValueError(f"padding must be a number, a pair, or {rank} pairs, not {amounts!r}") from None
    numbers = pairs.ravel().tolist()
    if dtype_of(pairs).kind not in "iu" or any((number < 0) is True for number in numbers):
        raise ValueError(f"padding must be integers of at least 0, not {amounts!r}")
    sizes = tuple(nonnegative(as_size(number), "padding") for number in numbers)
    return sizes[::2], sizes[1::2]


def pad(x: Operand, pad_width: Padding, *, constant_values: float = 0) -> Value:
    value = to_value(x)
    low, high = to_padding(pad_width, value.ndim)
    fill = np.asarray(constant_values, value.dtype)
    shape = [sum(parts) for parts in zip(low, value.shape, high, strict=True)]
    operands = [value._ssa]
    before, after = list_sizes(low, operands), list_sizes(high, operands)
    if not is_open(low + high):
        template = f"exg.pad $0 low {before} high {after} value ({syntax.scalar(fill)}) : $type0 -> $results"
        return emit_derived(template, operands, shape, value.dtype, value.shape)
    element = current().scalar(fill)
    with current().region(["index"] * value.ndim) as body:
        current().op("tensor.yield $0 : $type0", [element])
    template = f"tensor.pad $0 low{before} high{after} $region0 : $type0 to $results"
    return emit_many(template, operands, [ValueType(shape, value.dtype)], [body])[0]
