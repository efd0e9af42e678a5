"""Fourier transforms and resampling."""

from __future__ import annotations

from typing import Literal, SupportsIndex, TypeAlias, get_args

import numpy as np

from .._types import Array, Integers, kind_of, to_integers
from . import syntax
from .dtypes import astype, promote_to_float, result_type
from .shapes import broadcast_shapes, broadcast_to, to_axis
from .tracing import emit, emit_many, to_value, type_of
from .value import Operand, Value

Method: TypeAlias = Literal["nearest", "linear", "cubic"]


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
    x: Operand, shape: Integers, method: Method = "linear", *, align_corners: bool = False, antialias: bool = False
) -> Value:
    """Resamples the last axes to the sizes `shape`, as PyTorch's `interpolate` does ("nearest" as "nearest-exact")."""
    if method not in get_args(Method):
        raise ValueError(f"method must be one of {', '.join(get_args(Method))}, not {method!r}")
    value = to_value(x) if method == "nearest" else promote_to_float(x)[0]
    sizes, dtype = to_integers(shape), value.dtype
    axes = dict(enumerate(sizes, value.ndim - len(sizes)))
    if len(sizes) > value.ndim or any(new < 0 or (new and not value.shape[axis]) for axis, new in axes.items()):
        raise ValueError(f"cannot resize the last axes of {value.shape} to {sizes}")
    if method != "nearest" and dtype.itemsize < 4:
        value = value.astype(np.float32)
    # Shrinking first leaves less for the other axes to do.
    for axis, new in sorted(axes.items(), key=lambda item: item[1] - value.shape[item[0]]):
        old = value.shape[axis]
        if new == old:
            continue
        step = (old - 1) / max(new - 1, 1) if align_corners else old / max(new, 1)
        halves = 2 * np.arange(new) + 1
        positions = np.arange(new) * step if align_corners else halves * old / (2 * max(new, 1)) - 0.5
        stretch, slope = (max(step, 1), -0.5) if antialias else (1, -0.75)
        value = resample(value, axis, positions, method, stretch=stretch, slope=slope, exclude_outside=antialias)
    return value.astype(dtype)


def resample(
    x: Value, axis: int, positions: Array, method: str, *, stretch: float, slope: float, exclude_outside: bool
) -> Value:
    """Appends an `exg.resize`."""
    attributes = [f"stretch = {syntax.float64(stretch)} : f64", f"slope = {syntax.float64(slope)} : f64"]
    attributes += ["exclude_outside"] * exclude_outside
    at = ", ".join(map(syntax.float64, positions.tolist()))
    template = f"exg.resize {method} $0 axis {axis} at [{at}] {{{', '.join(attributes)}}} : $type0 -> $results"
    return emit(template, [x], (*x.shape[:axis], len(positions), *x.shape[axis + 1 :]), x.dtype)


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
