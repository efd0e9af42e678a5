"""Convolutions, and their transposes."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ... import ops
from ..._builder.value import Value
from ..._types import Array
from .._node import Node
from .._registry import operator
from ._operands import along, rearrange, widen
from ._windows import Slide, auto_pad, explicit_slides, options, read_slides, split_padding


@operator("Conv")
def conv(node: Node) -> Value:
    return convolve(node, node.input(0), node.input(1), node.optional(2))


def convolve(node: Node, x: Value, filters: Value, bias: Value | None = None) -> Value:
    """Convolves as the attributes of the node say."""
    slides = read_slides(node, x.shape[2:], kernel_shape(node, filters.shape))
    return ops.conv(x, filters, bias, groups=node.attribute("group"), **options(slides))


def kernel_shape(node: Node, filters: Sequence[int]) -> list[int]:
    kernel = list(filters[2:])
    if (declared := node.attribute("kernel_shape", kernel)) != kernel:
        node.refuse(f"the kernel_shape is {declared}, but the filters have {kernel}")
    return kernel


@operator("ConvTranspose")
def conv_transpose(node: Node) -> Value:
    """One convolution computes each phase of the stride as a channel. That spares filling the input with zeros."""
    x, weights, groups = node.input(0), node.tensor(1), node.attribute("group")
    slides = explicit_slides(node, x.shape[2:], kernel_shape(node, weights.shape))
    if groups < 1 or x.shape[1] != weights.shape[0] or x.shape[1] % groups:
        node.refuse(f"the filters {weights.shape} do not match the input {x.shape} with group={groups}")
    filters = rearrange(weights, partial(_phase_filters, slides=slides, groups=groups))
    dilations = [slide.dilation if slide.stride == 1 else 1 for slide in slides]
    padding = [((taps - 1) * gap,) * 2 for taps, gap in zip(filters.shape[2:], dilations, strict=True)]
    phases = ops.conv(x, filters, padding=padding, dilations=dilations, groups=groups, channels_first=True)
    y = _cut(_interleave(phases, [slide.stride for slide in slides]), _output_ranges(node, slides))
    return y + node.input(2).reshape(along(y.ndim, 1)) if node.has_input(2) else y


def _phase_filters(weights: Array, slides: Sequence[Slide], groups: int) -> Array:
    """Turns [inputs, outputs / groups, kernel...] into [outputs * phases, inputs / groups, reversed taps...]."""
    filters = weights.reshape(groups, -1, *weights.shape[1:]).swapaxes(1, 2)
    filters = filters.reshape(-1, *filters.shape[2:])
    for axis, slide in enumerate(slides, 2):
        filters = np.moveaxis(filters, axis, -1)
        gap = 1 if slide.stride == 1 else slide.dilation
        taps = (slide.taps - 1) * gap // slide.stride + 1
        spread = np.zeros((*filters.shape[:-1], taps * slide.stride), filters.dtype)
        spread[..., np.arange(slide.taps) * gap] = filters
        phases = np.moveaxis(spread.reshape(*filters.shape[:-1], taps, slide.stride), -1, 1)
        filters = np.moveaxis(phases.reshape(-1, *phases.shape[2:])[..., ::-1], -1, axis)
    return filters


def _interleave(phases: Value, strides: Sequence[int]) -> Value:
    """Moves the phases from the channels to their places in space."""
    batch, channels, *sizes = phases.shape
    channels //= math.prod(strides)
    rank = len(sizes)
    order = [0, 1, *(axis for i in range(2, 2 + rank) for axis in (i + rank, i))]
    y = phases.reshape(batch, channels, *strides, *sizes).transpose(order)
    return y.reshape(batch, channels, *(size * stride for size, stride in zip(sizes, strides, strict=True)))


def _output_ranges(node: Node, slides: Sequence[Slide]) -> list[range]:
    """Returns the part of the whole transposed convolution that is the result. It may reach beyond."""
    mode, shape = auto_pad(node), node.attribute("output_shape", None)
    if shape is None and mode.startswith("SAME"):
        shape = [slide.size * slide.stride for slide in slides]
    extras = node.attribute("output_padding", [0] * len(slides))
    ranges = []
    for axis, (slide, extra) in enumerate(zip(slides, extras, strict=True)):
        whole = (slide.size - 1) * slide.stride + slide.extent + extra
        if shape is None:
            ranges.append(range(whole) if mode == "VALID" else range(slide.low, whole - slide.high))
        else:
            size = shape[axis - len(slides)]
            low, _ = split_padding(max(whole - size, 0), mode)
            ranges.append(range(low, low + size))
    return ranges


def _cut(y: Value, ranges: Sequence[range]) -> Value:
    missing = [(0, max(part.stop - size, 0)) for part, size in zip(ranges, y.shape[2:], strict=True)]
    if np.any(missing):
        y = ops.pad(y, [(0, 0), (0, 0), *missing])
    return y[(..., *(slice(part.start, part.stop) for part in ranges))]


@operator("Col2Im")
def col2im(node: Node) -> Value:
    """Each pixel sums the taps that read it, one axis after the other."""
    x = node.input(0)
    slides = explicit_slides(node, node.integers(1) or [], node.integers(2) or [])
    taps, counts = [slide.taps for slide in slides], [slide.count for slide in slides]
    if x.ndim != 3 or x.shape[1] % math.prod(taps) or x.shape[2] != math.prod(counts):
        node.refuse(f"the shape {x.shape} does not hold {counts} blocks of the shape {taps}")
    rank = len(slides)
    y = widen(x).reshape(x.shape[0], x.shape[1] // math.prod(taps), *taps, *counts)
    for slide in slides:
        # The axes that are done collect at the end.
        y = ops.moveaxis(y, (2, 2 + rank), (-2, -1))
        rank -= 1
        window, rest = np.divmod(
            np.subtract.outer(np.arange(slide.size) + slide.low, np.arange(slide.taps) * slide.dilation), slide.stride
        )
        is_read = (rest == 0) & (window >= 0) & (window < slide.count)
        sources = np.where(is_read, np.arange(slide.taps) * slide.count + window, 0)
        blocks = y.reshape(*y.shape[:-2], slide.taps * slide.count)
        y = ops.where(is_read, ops.take(blocks, sources, -1), 0).sum(-1)
    return y.astype(x.dtype)
