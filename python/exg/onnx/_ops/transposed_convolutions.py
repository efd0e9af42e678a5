"""ConvTranspose, as ordinary convolutions.

Along an axis, tap `k` carries input `i` to the position `i * stride + k * dilation`. The remainder of that by the
stride is the *phase* of the position, and the quotient is its *step*. Each phase is a convolution of the input with the
taps that reach it:

    stride 2, taps a b c:   phase 0 is  c * x[step - 1] + a * x[step]   and phase 1 is  b * x[step]

Neighbouring phases that read the same inputs form a *band*, and are the channels of one convolution. Nothing is filled
with zeros between the inputs or the taps, since a zero times an infinite input would be a NaN outside its window.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ... import ops
from ..._builder.extents import Size, max_size, same
from ..._builder.value import Value
from ..._types import Array
from .._node import Node
from .._registry import operator
from ._operands import Data, along, take
from ._weights import rearrange
from ._windows import Slide, auto_pad, explicit_slides, split_padding
from .convolutions import FILTERS, kernel_shape


@dataclass(frozen=True)
class _Band:
    # As [phase, tap], in the order of the inputs that they read. With gaps between the windows, there may be no taps.
    taps: Array
    dilation: int
    padding: tuple[int, int]


@operator("ConvTranspose", fixes=FILTERS)
def conv_transpose(node: Node) -> Value:
    x, weights, groups = node.input(0), node.tensor(1), node.attribute("group")
    slides = explicit_slides(node, x.shape[2:], kernel_shape(node, weights.shape))
    if groups < 1 or (x.shape[1] == weights.shape[0]) is False or weights.shape[0] % groups:
        raise ValueError(f"the filters {weights.shape} do not match the input {x.shape} with group={groups}")
    steps = [slide.size + _reach(slide) for slide in slides]

    def compute(bands: list[_Band]) -> Value:
        """Returns [batch, channels, phases..., steps...], for these bands of the first axes and all of the others."""
        if len(bands) < len(slides):
            parts = [compute([*bands, band]) for band in _find_bands(slides[len(bands)])]
            return ops.concatenate(parts, 2 + len(bands)) if len(parts) > 1 else parts[0]
        shape = [x.shape[0], groups * weights.shape[1], *(len(band.taps) for band in bands), *steps]
        if not all(band.taps.size for band in bands):
            return ops.zeros(shape, x.dtype)
        filters = rearrange(weights, lambda data: _select_filters(data, bands, groups))
        padding, dilations = [band.padding for band in bands], [band.dilation for band in bands]
        y = ops.conv(x, filters, padding=padding, dilations=dilations, groups=groups, channels_first=True)
        return y.reshape(shape)

    y = _cut(_interleave(compute([])), _output_ranges(node, slides))
    return y + node.input(2).reshape(along(y.ndim, 1)) if node.has_input(2) else y


def _reach(slide: Slide) -> int:
    """The number of steps that the last tap carries an input."""
    return (slide.extent - 1) // slide.stride


def _find_bands(slide: Slide) -> list[_Band]:
    """Returns the bands of all phases, in order."""
    phases: list[list[int]] = [[] for _ in range(slide.stride)]
    for tap in reversed(range(slide.taps)):
        phases[tap * slide.dilation % slide.stride].append(tap)
    dilation = slide.dilation // math.gcd(slide.dilation, slide.stride)
    return [
        _Band(np.array(list(band)), dilation, (max(lags, default=0), _reach(slide) - min(lags, default=0)))
        for lags, band in groupby(phases, lambda taps: [tap * slide.dilation // slide.stride for tap in taps])
    ]


def _select_filters(weights: Data, bands: Sequence[_Band], groups: int) -> Data:
    """Turns [inputs, outputs / groups, kernel...] into [outputs * phases, inputs / groups, taps...]."""
    filters = weights.reshape(groups, -1, *weights.shape[1:])
    for axis, band in enumerate(bands):
        filters = take(filters, band.taps, 3 + 2 * axis)
    filters = filters.transpose(0, 2, *range(3, filters.ndim, 2), 1, *range(4, filters.ndim, 2))
    return filters.reshape(-1, *filters.shape[-1 - len(bands) :])


def _interleave(y: Value) -> Value:
    """Makes positions of the phases and steps."""
    rank = y.ndim // 2 - 1
    pairs = [(axis + rank, axis) for axis in range(2, 2 + rank)]
    sizes = [y.shape[step] * y.shape[phase] for step, phase in pairs]
    return y.transpose(0, 1, *(axis for pair in pairs for axis in pair)).reshape(*y.shape[:2], *sizes)


def _output_ranges(node: Node, slides: Sequence[Slide]) -> list[tuple[Size, Size]]:
    """Returns where in the whole transposed convolution the result starts and stops. It may reach beyond."""
    mode, shape = auto_pad(node), node.attribute("output_shape", None)
    if shape is None and mode.startswith("SAME"):
        shape = [slide.size * slide.stride for slide in slides]
    extras = node.attribute("output_padding", [0] * len(slides))
    ranges: list[tuple[Size, Size]] = []
    for axis, (slide, extra) in enumerate(zip(slides, extras, strict=True)):
        whole = (slide.size - 1) * slide.stride + slide.extent + extra
        if shape is None:
            ranges.append((0, whole) if mode == "VALID" else (slide.low, whole - slide.high))
        else:
            size = shape[axis - len(slides)]
            low, _ = split_padding(max_size(whole - size, 0), mode)
            ranges.append((low, low + size))
    return ranges


def _cut(y: Value, ranges: Sequence[tuple[Size, Size]]) -> Value:
    missing = [(0, max_size(stop - size, 0)) for (_, stop), size in zip(ranges, y.shape[2:], strict=True)]
    if not all(same(amounts, (0, 0)) for amounts in missing):
        y = ops.pad(y, [(0, 0), (0, 0), *missing])
    return y[(..., *(ops.span(start, stop - start) for start, stop in ranges))]
