"""Convolutions, and Col2Im, which folds their windows back into an image."""

import math
from collections.abc import Sequence

from ... import ops
from ..._builder.extents import Size, fixed, product
from ..._builder.sizes import admit, to_shape
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from ._operands import widen
from ._windows import explicit_slides, options, read_slides

FILTERS = "Those of the filters"


@operator("Conv", fixes=FILTERS)
def conv(node: Node) -> Value:
    return convolve(node, node.input(0), node.input(1), node.optional(2))


def convolve(node: Node, x: Value, filters: Value, bias: Value | None = None) -> Value:
    """Convolves as the attributes of the node say."""
    slides = read_slides(node, x.shape[2:], kernel_shape(node, filters.shape))
    return ops.conv(x, filters, bias, groups=node.attribute("group"), **options(slides))


def kernel_shape(node: Node, filters: Sequence[Size]) -> list[int]:
    kernel = list(fixed(filters)[2:])
    if (declared := node.attribute("kernel_shape", kernel)) != kernel:
        raise ValueError(f"the kernel_shape is {declared}, but the filters have {kernel}")
    return kernel


@operator("Col2Im", fixes="Those from which `block_shape` is computed")
def col2im(node: Node) -> Value:
    """Each pixel sums the taps that read it, one axis after the other."""
    x = node.input(0)
    slides = explicit_slides(node, to_shape(node.sizes(1) or ()), node.integers(2) or [])
    taps, counts = [slide.taps for slide in slides], [slide.count for slide in slides]
    fits = x.ndim == 3 and (x.shape[1] % math.prod(taps) == 0) & (x.shape[2] == product(counts))
    if fits is False:
        raise ValueError(f"the shape {x.shape} does not hold {counts} blocks of the shape {taps}")
    admit(fits, f"the input does not hold whole blocks of the shape {taps} for each window")
    rank = len(slides)
    y = widen(x).reshape(x.shape[0], x.shape[1] // math.prod(taps), *taps, *counts)
    for slide in slides:
        # The axes that are done collect at the end.
        y = ops.moveaxis(y, (2, 2 + rank), (-2, -1))
        rank -= 1
        taps_along = ops.arange(slide.taps)
        starts = ops.arange(slide.size)[:, None] + slide.low - taps_along * slide.dilation
        window = starts // slide.stride
        is_read = (window * slide.stride == starts) & (window >= 0) & (window < slide.count)
        sources = ops.where(is_read, taps_along * slide.count + window, 0)
        blocks = y.reshape(*y.shape[:-2], slide.taps * slide.count)
        y = ops.where(is_read, ops.take(blocks, sources, -1), 0).sum(-1)
    return y.astype(x.dtype)
