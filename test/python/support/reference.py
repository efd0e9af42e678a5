"""NumPy references that several test files need. Windowed operators take channels last."""

import math

import numpy as np


def widen(x):
    return np.asarray(x, np.float64 if x.dtype.kind == "f" else np.int64)


def erf(x):
    return np.vectorize(math.erf, otypes=[np.float64])(x)


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def softmax(x, axis):
    e = np.exp(widen(x) - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)


def saturate(x, dtype):
    return np.clip(x, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def apply_scale(value, multiplier, shift, double_round=False):
    """TOSA's fixed-point scaling: value * multiplier / 2**shift, with halves rounded up."""
    value, multiplier, shift = (np.asarray(x, np.int64) for x in (value, multiplier, shift))
    rounding = 1 << (shift - 1)
    if double_round:
        rounding = rounding + (shift > 31) * np.where(value >= 0, 1 << 30, -(1 << 30))
    return (value * multiplier + rounding) >> shift


def windows(x, kernel, stride, dilation=None, pad=None, fill=0):
    """[N, spatial..., C] -> [N, output spatial..., C, kernel...]. `pad` is (before, after) for each axis in turn."""
    rank = len(kernel)
    dilation, pad = dilation or (1,) * rank, pad or (0, 0) * rank
    x = np.pad(x, [(0, 0), *zip(pad[::2], pad[1::2], strict=True), (0, 0)], constant_values=fill)
    spans = [(k - 1) * d + 1 for k, d in zip(kernel, dilation, strict=True)]
    view = np.lib.stride_tricks.sliding_window_view(x, spans, axis=tuple(range(1, rank + 1)))
    return view[tuple(slice(None, None, step) for step in (1, *stride, 1, *dilation))]


def conv(x, weight, stride, dilation=None, pad=None):
    """The weight is [output channels, kernel..., C]. The result is 64 bits wide."""
    patches = windows(widen(x), weight.shape[1:-1], stride, dilation, pad)
    return np.tensordot(patches, np.moveaxis(widen(weight), (0, -1), (-1, 0)), axes=x.ndim - 1)


def depthwise_conv(x, weight, stride, dilation=None, pad=None):
    """The weight is [H, W, C, multiplier], and the result [N, H, W, C, multiplier]."""
    return np.einsum("nyxchw,hwcm->nyxcm", windows(widen(x), weight.shape[:2], stride, dilation, pad), widen(weight))
