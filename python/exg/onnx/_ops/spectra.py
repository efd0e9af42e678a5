"""Fourier transforms and mel filters. A complex tensor has a last axis for the real and the imaginary part."""

from collections.abc import Callable

import numpy as np

from ... import ops
from ..._builder.extents import Size
from ..._builder.gathers import gather
from ..._builder.shapes import to_axis
from ..._builder.sizes import admit
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from ._operands import count_to


def _transform(x: Value, function: Callable[[Value, Value], tuple[Value, Value]]) -> Value:
    """Transforms [..., length, 2]."""
    return ops.stack(function(x[..., 0], x[..., 1]), -1)


def _to_complex(x: Value, length: Size) -> Value:
    """Cuts or pads [..., any, 1 or 2] to [..., length, 2], in float64 so that small terms survive the large ones."""
    parts = x.shape[-1]
    admit((parts >= 1) & (parts <= 2) & (length >= 1), "cannot transform {} elements that have {} parts", length, parts)
    x = x[..., :length, :].astype(np.float64)
    return ops.pad(x, [(0, 0)] * (x.ndim - 2) + [(0, length - x.shape[-2]), (0, 2 - x.shape[-1])])


def _forward(x: Value, length: Size, is_onesided: bool) -> Value:
    spectrum = _transform(_to_complex(x, length), ops.fft)
    return spectrum[..., : length // 2 + 1, :] if is_onesided else spectrum


def _inverse(x: Value, length: Size, is_onesided: bool) -> Value:
    spectrum = _to_complex(x, length)
    if not is_onesided:
        return _transform(spectrum, ops.ifft)
    # The missing half mirrors the given one, and adds as much to the real part.
    doubled = 2 * count_to(length)[:, None]
    shares = 2 * (doubled < length) - (doubled == 0) + (doubled == length)
    return _transform(spectrum * shares, ops.ifft)[..., :1]


@operator("DFT")
def dft(node: Node) -> Value:
    x, (axis,) = node.input(0), node.integers(2, "axis") or [-2]
    if (axis := to_axis(axis, x.ndim)) == x.ndim - 1:
        node.refuse("the last axis holds the parts of complex numbers")
    is_inverse, is_onesided = node.attribute("inverse"), node.attribute("onesided")
    (length,) = node.sizes(1) or [2 * x.shape[axis] - 2 if is_inverse and is_onesided else x.shape[axis]]
    y = (_inverse if is_inverse else _forward)(ops.moveaxis(x, axis, -2), length, is_onesided)
    return ops.moveaxis(y, -2, axis).astype(x.dtype)


@operator("STFT")
def stft(node: Node) -> Value:
    signal, (step,), window = node.input(0), node.sizes(1) or [], node.optional(2)
    if signal.ndim == 2:
        # PyTorch exports a real signal without the axis for the parts.
        signal = signal[..., None]
    if signal.ndim != 3:
        raise ValueError(
            f"the signal must be [batch, samples] or [batch, samples, parts], but has the shape {signal.shape}"
        )
    (length,) = node.sizes(3) or [signal.shape[1] if window is None else window.shape[0]]
    message = "cannot cut {} samples into frames of {} with the step {}"
    admit((step >= 1) & (length <= signal.shape[1]), message, signal.shape[1], length, step)
    starts = ops.arange(0, signal.shape[1] - length + 1, step)
    frames = gather(signal, starts[:, None] + ops.arange(length), 1)
    if window is not None:
        # Rounded products would drown the weak bins of a steady signal, or cancel to a zero that has no phase.
        frames = frames.astype(np.float64) * window.reshape(length, 1).astype(np.float64)
    return _forward(frames, length, node.attribute("onesided")).astype(signal.dtype)


@operator("MelWeightMatrix", fixes="Those from which the numbers of bands and bins are computed")
def mel_weight_matrix(node: Node) -> Value:
    """A triangle for each band. Their corners are evenly spaced in mels, and then rounded down to bins."""
    bands, length = (node.static(position).item() for position in (0, 1))
    rate, lowest, highest = (node.input(position).reshape(()).astype(np.float64) for position in (2, 3, 4))
    # Mels are proportional to log(1 + hertz / 700).
    low, high = (ops.log(1 + hertz / 700) for hertz in (lowest, highest))
    hertz = 700 * (ops.exp(low + (high - low) * (np.arange(bands + 2) / (bands + 2))) - 1)
    corners = ops.floor((length + 1) * hertz / rate)
    left, center, right = corners[:-2], corners[1:-1], corners[2:]
    bins = ops.arange(length // 2 + 1)[:, None]
    slopes = ops.where(bins < center, (bins - left) / (center - left), (right - bins) / (right - center))
    return ops.where(bins == center, 1, ops.maximum(slopes, 0)).astype(node.dtype("output_datatype"))
