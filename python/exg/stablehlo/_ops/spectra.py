"""fft, as one `exg.fft` of the real and imaginary parts for each axis."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from ..._builder.syntax import flag
from ..._builder.tracing import emit_many, type_of
from ..._builder.value import Value
from .._scope import Node, translates
from .._tensors import calculate, pad, take_box
from .._values import Known, full, view


@translates("fft")
def _fft(node: Node, x: Value) -> Value:
    kind, lengths = node["fft_type"], node["fft_length"]
    *leading, last = range(x.ndim - len(lengths), x.ndim)
    if kind == "RFFT":
        whole = _transform([x, full(0, x.dtype, x.shape)], [last])
        halves = [take_box(part, [0] * x.ndim, (*x.shape[:-1], lengths[-1] // 2 + 1)) for part in whole]
        return calculate("complex", *_transform(halves, leading))
    parts = [calculate("real", x), calculate("imag", x)]
    if kind == "FFT":
        return calculate("complex", *_transform(parts, [last, *leading]))
    scale = 1 / math.prod(lengths)
    if kind == "IFFT":
        parts = _transform(parts, [last, *leading], is_inverse=True)
        return calculate("complex", *(calculate("multiply", part, full(scale, part.dtype)) for part in parts))
    parts = _transform(parts, leading, is_inverse=True)
    return _transform([_unfold(part, lengths[-1], scale) for part in parts], [last], is_inverse=True)[0]


def _transform(parts: list[Value], axes: Iterable[int], *, is_inverse: bool = False) -> list[Value]:
    for axis in axes:
        template = f"exg.fft $operands axis {axis} {flag('inverse', is_inverse)} : $types -> $results"
        parts = emit_many(template, parts, [type_of(part) for part in parts])
    return parts


def _unfold(half: Value, length: int, scale: float) -> Value:
    """Returns a spectrum with the same real signal as this half and its mirror image have.

    A frequency and its image add up to twice the real part of one, so the image is left as zeros.
    """
    frequencies = np.arange(length // 2 + 1)
    weights = Known(np.where(2 * frequencies % length == 0, scale, 2 * scale), half.dtype)
    weighted = calculate("multiply", half, view(weights, [half.ndim - 1], half.shape))
    none = [0] * half.ndim
    return pad(weighted, full(0, half.dtype), none, [*none[1:], length - len(frequencies)])
