"""The steps from which translations are put together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._builder import shapes
from .._builder.emitter import Ssa
from .._builder.extents import Shape, Size, as_size, data_size, fixed, is_open, max_size, min_size, same
from .._builder.sizes import agree, list_sizes, to_operand
from .._builder.syntax import integers, scalar
from .._builder.tracing import current, emit
from .._builder.value import Value
from .._types import DType
from . import _conversions
from ._arithmetic import compare, compute
from ._elements import BOOL, INT64
from ._folding import fold, known_elements, known_number
from ._values import Known, View, base_of, full, is_scalar, map_elements, splat, to_element, view


def common_shape(operands: Sequence[Value]) -> Shape:
    """Returns the shape of the operands, beside which some may have rank 0."""
    found = [x.shape for x in operands if x.ndim] or [()]
    if all(shape is found[0] or same(shape, found[0]) for shape in found):
        return found[0]
    if (shape := agree(*found)) is None:
        raise ValueError(f"the shapes {' and '.join(map(str, found))} of the operands differ")
    return shape


def calculate(name: str, *operands: Value) -> Value:
    """Applies one of StableHLO's elementwise ops."""
    shape = common_shape(operands)
    if name == "select" and isinstance(choice := known_number(operands[0]), bool):
        return operands[1 if choice else 2]
    folded = fold(name, operands, shape, operands[-1].dtype)
    return map_elements(partial(compute, name), operands, shape) if folded is None else folded


def relate(direction: str, a: Value, b: Value, *, is_total: bool = False) -> Value:
    shape = common_shape([a, b])
    function = partial(compare, direction, is_total=is_total)
    folded = fold(direction, [a, b], shape, BOOL)
    return map_elements(function, [a, b], shape) if folded is None else folded


def convert(x: Value, dtype: DType) -> Value:
    if x.dtype == dtype:
        return x
    if isinstance(x, View):
        return view(convert(x.base, dtype), x.axes, x.shape)
    if isinstance(x, Known) and x.is_constant and is_scalar(x) and _converts_as_numpy(x.dtype, dtype):
        with np.errstate(over="ignore"):
            return Known(x.elements.astype(dtype), dtype)
    function = partial(_conversions.convert, dtype=dtype)
    folded = fold("convert", [x], x.shape, dtype)
    return map_elements(function, [x], x.shape) if folded is None else folded


def _converts_as_numpy(source: DType, target: DType) -> bool:
    return target.kind in "fc" and source.kind in "biuf"


def transpose(x: Value, order: Sequence[int]) -> Value:
    return view(x, [order.index(axis) for axis in range(x.ndim)], [x.shape[axis] for axis in order])


def reshape(x: Value, shape: Sequence[Size]) -> Value:
    if is_scalar(x):
        return splat(base_of(x), shape) if isinstance(x, View) else splat(x, shape)
    if not is_open(shape) and (elements := known_elements(x)) is not None:
        return Known(elements.reshape(fixed(shape)), x.dtype)
    old, new = ([axis for axis, size in enumerate(sizes) if not same(size, 1)] for sizes in (x.shape, shape))
    if same([x.shape[axis] for axis in old], [shape[axis] for axis in new]):
        return view(x, [dict(zip(old, new, strict=True)).get(axis) for axis in range(x.ndim)], shape)
    return shapes.reshape(x, shape)


def concatenate(operands: Sequence[Value], axis: int) -> Value:
    parts = [x for x in operands if not same(x.shape[axis], 0)] or [operands[0]]
    if len(parts) == 1:
        return parts[0]
    arrays = [array for x in parts if (array := known_elements(x)) is not None]
    if len(arrays) == len(parts):
        return Known(np.concatenate(arrays, axis), parts[0].dtype)
    return shapes.join(parts, axis)


def take_box(x: Value, starts: Sequence[Size | Ssa], sizes: Sequence[Size], strides: Sequence[Size] = ()) -> Value:
    strides = strides or [1] * x.ndim
    if any(same(size, 0) for size in sizes):
        return full(0, x.dtype, sizes)
    if isinstance(x, View):
        kept = [(0, 1, 1) if axis is None else (starts[axis], sizes[axis], strides[axis]) for axis in x.axes]
        return view(take_box(x.base, *zip(*kept, strict=True)) if kept else x.base, x.axes, sizes)
    if same(sizes, x.shape):
        return x
    elements, numbers = known_elements(x), [*starts, *sizes, *strides]
    if elements is not None and all(isinstance(number, int) for number in numbers):
        box: Iterable[Any] = zip(starts, sizes, strides, strict=True)
        return Known(elements[tuple(slice(start, start + size * step, step) for start, size, step in box)], x.dtype)
    operands = [x._ssa]
    box_text = " ".join(list_sizes(items, operands) for items in (starts, sizes, strides))
    return emit(f"tensor.extract_slice $0{box_text} : $type0 to $results", operands, sizes, x.dtype)


def put_box(x: Value, box: Value, starts: Sequence[Size | Ssa], strides: Sequence[Size] = ()) -> Value:
    if same(box.shape, x.shape):
        return box
    if any(same(size, 0) for size in box.shape):
        return x
    operands = [box._ssa, x._ssa]
    box_text = " ".join(list_sizes(items, operands) for items in (starts, box.shape, strides or [1] * x.ndim))
    return emit(f"tensor.insert_slice $0 into $1{box_text} : $type0 into $type1", operands, x.shape, x.dtype)


def pad(x: Value, fill: Value, low: Sequence[Size], high: Sequence[Size], interior: Sequence[Size] = ()) -> Value:
    """Puts `interior` elements between neighbours, and then `low` and `high` around all. Negative amounts crop."""
    steps = [amount + 1 for amount in interior] or [1] * x.ndim
    spread = [size + max_size(size - 1, 0) * (step - 1) for size, step in zip(x.shape, steps, strict=True)]
    before, after = ([max_size(amount, 0) for amount in amounts] for amounts in (low, high))
    shape = [sum(parts) for parts in zip(before, spread, after, strict=True)]
    number = known_number(fill)
    if same(shape, x.shape):
        padded = x
    elif same(spread, x.shape) and not is_open([number, *before, *after]) and isinstance(number, int | float):
        value = scalar(np.array(number, x.dtype))
        amounts = f"low {integers(fixed(before))} high {integers(fixed(after))}"
        template = f"exg.pad $0 {amounts} value ({value}) : $type0 -> $results"
        padded = shapes.emit_derived(template, [x], shape, x.dtype, x.shape)
    else:
        padded = put_box(splat(fill, shape), x, before, steps)
    starts = [kept - amount for kept, amount in zip(before, low, strict=True)]
    return take_box(padded, starts, [sum(parts) for parts in zip(low, spread, high, strict=True)])


def reverse(x: Value, axes: Sequence[int]) -> Value:
    if isinstance(x, View):
        inner = [position for position, axis in enumerate(x.axes) if axis in axes]
        return view(reverse(x.base, inner), x.axes, x.shape)
    for axis in axes:
        x = x if same(x.shape[axis], 1) else shapes.flip(x, axis)
    return x


def to_signed(indices: Value) -> Value:
    """Returns signed integers. One that none holds becomes the largest, which lies outside any tensor too."""
    if indices.dtype.kind != "u":
        return indices
    if indices.dtype.itemsize == INT64.itemsize:
        indices = calculate("minimum", indices, Known(np.iinfo(INT64).max, indices.dtype))
    return convert(indices, INT64)


def clamp_start(start: Value, last: Size) -> Size | Ssa:
    """Returns a tensor of one integer as an index from 0 to `last`."""
    if same(last, 0):
        return 0
    if (number := known_number(start)) is not None:
        return min_size(max_size(number, 0), last)
    index = to_index(to_signed(start))
    for op, limit in (("arith.maxsi", 0), ("arith.minsi", last)):
        (index,) = current().op(f"{op} $operands : index", [index, to_operand(limit)], ["index"])
    return index


def to_index(x: Value) -> Ssa:
    """Returns a tensor of one integer as an `index`."""
    if (number := known_number(x)) is not None:
        return to_operand(number)
    element = _conversions.convert(to_element(x), INT64)
    return current().op("arith.index_cast $0 : i64 to index", [element.ssa], ["index"])[0]


def split_elements(x: Value) -> list[Value]:
    """Returns a tensor of rank 0 for each element of a short one."""
    (count,) = fixed([x.size])
    flat = reshape(x, [count])
    return [reshape(take_box(flat, [position], [1]), ()) for position in range(count)]


def to_sizes(x: Value, declared: Sequence[int | None] = ()) -> list[Size]:
    """Returns the elements of a tensor that holds sizes. Those that `declared` gives are not read."""
    elements = split_elements(x)
    pairs = zip(elements, declared or [None] * len(elements), strict=True)
    return [_to_size(element) if size is None else size for element, size in pairs]


def _to_size(x: Value) -> Size:
    if (number := known_number(x)) is not None:
        return as_size(number)
    (extent,) = current().op("exg.extent $0", [to_index(x)], ["index"])
    size = data_size(extent.name)
    current().remember(size.formula.atom, extent)
    return size
