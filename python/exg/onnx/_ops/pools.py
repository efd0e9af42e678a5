"""Pools, over windows or over whole images."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ... import ops
from ..._builder.extents import fixed, product
from ..._builder.gathers import gather, scatter
from ..._builder.value import Value
from .._node import Node
from .._registry import Outputs, operator
from .._tensors import Tensor
from ._operands import along, widen
from ._windows import Slide, explicit_slides, options, read_slides
from .reductions import magnitude_power, norm


def _slides(node: Node) -> list[Slide]:
    return read_slides(node, node.tensor(0).shape[2:], node.attribute("kernel_shape"))


@operator("MaxPool")
def max_pool(node: Node) -> Outputs:
    x, kernel, slides = node.input(0), node.attribute("kernel_shape"), _slides(node)
    if (source := node.tensor(0).quantized) and not node.has_output(1) and all(map(_meets_input, slides)):
        pooled = replace(source, integers=ops.max_pool(source.integers, kernel, **options(slides)))
        return Tensor(ops.dequantize(pooled.integers, pooled.scale, pooled.zero_point or None), quantized=pooled)
    y = ops.max_pool(x, kernel, **options(slides))
    return [y, _find_maxima(x, y, slides, node.attribute("storage_order")) if node.has_output(1) else None]


def _meets_input(slide: Slide) -> bool:
    """Whether no window holds only padding, whose maximum is an infinity that no integer stands for."""
    is_short = ((slide.low < slide.extent) & (slide.high + slide.overhang < slide.extent)) is True
    return is_short and slide.dilation == 1


def _find_maxima(x: Value, maxima: Value, slides: Sequence[Slide], column_major: bool) -> Value:
    """Returns where in the flattened `x` each window has its first maximum."""
    planes, sizes, rank = product(x.shape[:2]), x.shape[2:], len(slides)
    area = product(sizes)
    # The pixel that each tap of each window reads, as [windows..., taps...].
    pixels, is_inside = ops.asarray(0), ops.asarray(True)
    for axis, slide in enumerate(slides):
        positions = ops.expand_dims(slide.positions(), [other for other in range(2 * rank) if other % rank != axis])
        pixels, is_inside = pixels * slide.size + positions, is_inside & (positions >= 0) & (positions < slide.size)
    taps = gather(x.reshape(planes, area), ops.where(is_inside, pixels, 0), 1)
    is_maximum = is_inside & ((taps == maxima.reshape(planes, *maxima.shape[2:], *[1] * rank)) | (taps != taps))
    first = ops.where(is_maximum, pixels, area - 1).min(range(-rank, 0))
    if column_major:
        first = ops.take(ops.arange(area).reshape(sizes[::-1]).T, first)
    return (first + ops.arange(planes).reshape(along(first.ndim, 0)) * area).reshape(maxima.shape)


@operator("MaxUnpool")
def max_unpool(node: Node) -> Value:
    x = node.input(0)
    slides = explicit_slides(node, x.shape[2:], node.attribute("kernel_shape"))
    sizes = [(slide.size - 1) * slide.stride + slide.taps - slide.low - slide.high for slide in slides]
    shape = node.sizes(2) or [*x.shape[:2], *sizes]
    positions = node.input(1).reshape(x.size)
    return scatter(ops.zeros(product(shape), x.dtype), positions, 0, x.reshape(x.size)).reshape(shape)


@operator(
    "AveragePool",
    limits="no `count_include_pad` if `ceil_mode` makes a dilated window reach beyond the padding",
    fixes="With `count_include_pad` and `ceil_mode`, those along which the window is dilated",
)
def average_pool(node: Node) -> Value:
    x, slides = node.input(0), _slides(node)
    count_padding = bool(node.attribute("count_include_pad", 0))
    if count_padding and any(slide.overhang for slide in slides):
        # PyTorch and ONNX Runtime do not count what lies beyond the padding. With dilations, which PyTorch lacks,
        # ONNX's own tests do.
        if dilated := [slide for slide in slides if slide.overhang and slide.dilation > 1]:
            # At an open size, there may turn out to be no overhang.
            fixed(slide.size for slide in dilated)
            node.refuse("count_include_pad is ambiguous if ceil_mode takes a dilated window beyond the padding")
        # The padding becomes data, and the overhang the only padding.
        x = ops.pad(x, [(0, 0), (0, 0), *((slide.low, slide.high) for slide in slides)])
        slides, count_padding = [replace(slide, low=0, high=0) for slide in slides], False
    return ops.average_pool(x, node.attribute("kernel_shape"), count_padding=count_padding, **options(slides))


@operator("LpPool")
def lp_pool(node: Node) -> Value:
    x, kernel, p = node.input(0), node.attribute("kernel_shape"), node.attribute("p")
    mean = ops.average_pool(magnitude_power(widen(x), p), kernel, count_padding=True, **options(_slides(node)))
    return magnitude_power(mean * math.prod(kernel), 1 / p).astype(x.dtype)


@operator("GlobalAveragePool")
def global_average_pool(node: Node) -> Value:
    x = node.input(0)
    return x.mean(range(2, x.ndim), keepdims=True)


@operator("GlobalMaxPool")
def global_max_pool(node: Node) -> Value:
    x = node.input(0)
    return x.max(range(2, x.ndim), keepdims=True)


@operator("GlobalLpPool")
def global_lp_pool(node: Node) -> Value:
    x = node.input(0)
    return norm(widen(x), range(2, x.ndim), node.attribute("p")).astype(x.dtype)
