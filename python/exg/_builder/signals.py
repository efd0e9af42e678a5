"""Fourier transforms and resampling."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, SupportsIndex, TypeAlias, get_args

import numpy as np

from .._types import Array, kind_of
from . import syntax
from .dtypes import astype, promote_to_float, result_type
from .extents import Shape, Size, as_sizes, fixed, is_open, max_size, product, same
from .shapes import Sizes, arange, broadcast_to, to_axis
from .sizes import admit, broadcast_shapes, to_shape
from .tracing import emit, emit_many, to_value, type_of
from .value import Operand, Value

Method: TypeAlias = Literal["nearest", "linear", "cubic"]

# To gather a row costs about as much as to copy so many of its elements.
_ROW_COST = 16


def fft(real: Operand, imaginary: Operand = 0, axis: SupportsIndex = -1) -> tuple[Value, Value]:
    """Returns both parts of the Fourier transform of `real + 1j * imaginary`, as `numpy.fft.fft` computes it."""
    return _transform(real, imaginary, axis, is_inverse=False)


def ifft(real: Operand, imaginary: Operand = 0, axis: SupportsIndex = -1) -> tuple[Value, Value]:
    """The inverse of `fft`."""
    parts = _promote_parts(real, imaginary)
    # The sums of half floats may overflow before they are divided.
    wide = [part.astype(np.float32) if part.dtype.itemsize < 4 else part for part in parts]
    first, second = _transform(wide[0], wide[1], axis, is_inverse=True)
    length = first.shape[to_axis(axis, first.ndim)]
    return (first / length).astype(parts[0].dtype), (second / length).astype(parts[0].dtype)


def resize(
    x: Operand, shape: Sizes, method: Method = "linear", *, align_corners: bool = False, antialias: bool = False
) -> Value:
    """Resamples the last axes to the sizes `shape`, as PyTorch's `interpolate` does ("nearest" as "nearest-exact")."""
    if method not in get_args(Method):
        raise ValueError(f"method must be one of {', '.join(get_args(Method))}, not {method!r}")
    value = to_value(x) if method == "nearest" else promote_to_float(x)[0]
    sizes, dtype = as_sizes(shape), value.dtype
    if len(sizes) > value.ndim or any((new < 0) is True for new in sizes):
        raise ValueError(f"cannot resize the last axes of {value.shape} to {sizes}")
    axes = dict(enumerate(to_shape(sizes), value.ndim - len(sizes)))
    for axis, new in axes.items():
        admit((new == 0) | (value.shape[axis] != 0), "cannot resize an empty axis to {}", new)
    if method != "nearest" and dtype.itemsize < 4:
        value = value.astype(np.float32)
    for axis in order_axes(value.shape, axes):
        if not same(axes[axis], value.shape[axis]):
            value = _resize_axis(value, axis, axes[axis], method, align_corners, antialias)
    return value.astype(dtype)


def order_axes(shape: Shape, sizes: Mapping[int, Size]) -> list[int]:
    """Returns the axes that get new `sizes`, in the order in which they are cheapest to resample.

    A pass costs in proportion to its result, and more for each element if it gathers short rows. Exchanging two
    neighbors shows that the total is least if `(1 - old / new) / cost` ascends. So the axes that shrink come first,
    and the innermost one is resampled where the tensor is smallest.
    """

    def priority(axis: int) -> float:
        old, new, row = shape[axis], sizes[axis], product(shape[axis + 1 :])
        cost = 1 if is_open([row]) else 1 + _ROW_COST / max(int(row), 1)
        if is_open([old, new]):
            # A guess: an open size is mostly that of a feature map which grows, or of a picture that must fit a model.
            return (0.5 if is_open([new]) else -1) / cost
        return (1 - int(old) / max(int(new), 1)) / cost

    return sorted(sizes, key=priority)


def _resize_axis(x: Value, axis: int, new: Size, method: str, align_corners: bool, antialias: bool) -> Value:
    # The width of the filter is an attribute of the op.
    old, new = fixed((x.shape[axis], new)) if antialias else (x.shape[axis], new)
    step = (old - 1) / max_size(new - 1, 1) if align_corners else old / max_size(new, 1)
    steps = arange(new) if is_open((old, new)) else np.arange(int(new))
    positions = steps * step if align_corners else (2 * steps + 1) * old / (2 * max_size(new, 1)) - 0.5
    stretch, slope = (max(step, 1), -0.5) if antialias else (1, -0.75)
    return resample(x, axis, positions, method, stretch=stretch, slope=slope, exclude_outside=antialias)


def resample(
    x: Value, axis: int, positions: Array | Value, method: str, *, stretch: float, slope: float, exclude_outside: bool
) -> Value:
    """Appends an `exg.resize`."""
    attributes = [f"stretch = {syntax.float64(stretch)} : f64", f"slope = {syntax.float64(slope)} : f64"]
    attributes += ["exclude_outside"] * exclude_outside
    if isinstance(positions, Value):
        at, operands = "at($1 : $type1)", [x, positions]
    else:
        at, operands = f"at [{', '.join(map(syntax.float64, positions.tolist()))}]", [x]
    template = f"exg.resize {method} $0 axis {axis} {at} {{{', '.join(attributes)}}} : $type0 -> $results"
    return emit(template, operands, (*x.shape[:axis], *positions.shape, *x.shape[axis + 1 :]), x.dtype)


def _promote_parts(real: Operand, imaginary: Operand) -> list[Value]:
    """Integers become float64, as in NumPy: the narrowest float that holds them would not hold their sums."""
    dtype = result_type(real, imaginary)
    return [astype(part, dtype if kind_of(dtype) == "f" else np.float64) for part in (real, imaginary)]


def _transform(real: Operand, imaginary: Operand, axis: SupportsIndex, is_inverse: bool) -> tuple[Value, Value]:
    parts = _promote_parts(real, imaginary)
    parts = [broadcast_to(part, broadcast_shapes(parts[0].shape, parts[1].shape)) for part in parts]
    options = f"axis {to_axis(axis, parts[0].ndim)} {syntax.flag('inverse', is_inverse)}"
    first, second = emit_many(f"exg.fft $operands {options} : $types -> $results", parts, [type_of(parts[0])] * 2)
    return first, second
