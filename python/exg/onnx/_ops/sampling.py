"""Operators that read an image between its pixels, at places that are known only at run time."""

import itertools
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ... import ops
from ..._builder.elementwise import add
from ..._builder.extents import Shape, Size, max_size, product, same
from ..._builder.gathers import gather
from ..._builder.sizes import admit, admit_equal
from ..._builder.value import Value
from ..._types import kind_of
from .._node import Node
from .._registry import operator
from ._operands import along, choice, widen
from ._windows import explicit_slides
from .convolutions import FILTERS, kernel_shape


class _Tap(NamedTuple):
    """For each sample, a pixel along one axis. It counts as 0 unless `is_inside`."""

    position: Value
    weight: Value
    is_inside: Value


def _linear(distance: Value) -> Value:
    return (1 - distance) * (distance < 1)


def _cubic(distance: Value) -> Value:
    """Keys' kernel."""
    slope = -0.75
    near = ((slope + 2) * distance - (slope + 3)) * distance * distance + 1
    far = slope * (distance - 1) * (distance - 2) * (distance - 2)
    return near * (distance < 1) + far * ((distance >= 1) & (distance < 2))


def _taps(coordinates: Value, size: Size, mode: str, padding: str, align_corners: bool = False) -> list[_Tap]:
    base = ops.round(coordinates) if mode == "nearest" else ops.floor(coordinates)
    taps = []
    for offset in {"nearest": [0], "linear": [0, 1], "cubic": [-1, 0, 1, 2]}[mode]:
        distance = abs(coordinates - base - offset)
        weight = ops.ones((), base.dtype) if mode == "nearest" else (_linear if mode == "linear" else _cubic)(distance)
        position = (base + offset).astype(np.int64)
        is_inside = (position >= 0) & (position < size) if padding == "zeros" else ops.asarray(True)
        if padding == "reflection":
            # The mirror lies in the center of the last pixel, or at its edge.
            period = max_size(2 * size - 2, 1) if align_corners else 2 * size
            position %= period
            position = ops.minimum(position, period - position - (0 if align_corners else 1))
        taps.append(_Tap(ops.clip(position, 0, size - 1), weight, is_inside))
    return taps


def _terms(images: Value, taps: Sequence[Sequence[_Tap]]) -> Iterator[Value]:
    """Yields the weighted pixels whose sum is the samples, as [batch, channels, samples...].

    `images` is [batch, channels, spatial...]. `taps` has those of each axis, as [batch, samples...].
    """
    sizes = images.shape[2:]
    pixels = images.reshape(*images.shape[:2], product(sizes))
    for corner in itertools.product(*taps):
        position, weight, is_inside = corner[0]
        for tap, size in zip(corner[1:], sizes[1:], strict=True):
            position, weight, is_inside = position * size + tap.position, weight * tap.weight, is_inside & tap.is_inside
        weight, is_inside = (ops.broadcast_to(part, position.shape)[:, None] for part in (weight, is_inside))
        # A pixel without weight may be infinite.
        yield ops.where(is_inside & (weight != 0), gather(pixels, position, 2, batch_dims=1) * weight, 0)


def _sample(images: Value, taps: Sequence[Sequence[_Tap]]) -> Value:
    return reduce(add, _terms(images, taps))


@operator("GridSample", limits="only floats")
def grid_sample(node: Node) -> Value:
    x, grid = widen(node.input(0)), widen(node.input(1))
    if kind_of(x.dtype) != "f":
        node.refuse("only floats are supported")
    if grid.ndim != x.ndim or not admit_equal(
        (grid.shape[0], grid.shape[-1]), (x.shape[0], x.ndim - 2), "the grid and the input"
    ):
        raise ValueError(f"the grid {grid.shape} does not match the input {x.shape}")
    mode = choice(node, "mode", "nearest", "linear", "cubic", "bilinear", "bicubic").removeprefix("bi")
    padding = choice(node, "padding_mode", "zeros", "border", "reflection")
    align_corners = bool(node.attribute("align_corners"))
    taps = []
    for axis, size in enumerate(x.shape[2:]):
        # The grid names the last axis first.
        place = grid[..., -1 - axis] + 1
        coordinates = place / 2 * (size - 1) if align_corners else (place * size - 1) / 2
        taps.append(_taps(coordinates, size, mode, padding, align_corners))
    return _sample(x, taps).astype(node.tensor(0).dtype)


@operator("DeformConv", fixes=FILTERS)
def deform_conv(node: Node) -> Value:
    """Samples what each tap reads, and multiplies that by the filters."""
    x, filters = widen(node.input(0)), widen(node.input(1))
    batch, channels, *sizes = x.shape
    kernel = kernel_shape(node, filters.shape)
    slides = explicit_slides(node, sizes, kernel)
    groups, offset_groups = node.attribute("group"), node.attribute("offset_group")
    if min(groups, offset_groups) < 1 or (channels == groups * filters.shape[1]) is False:
        raise ValueError(f"the filters {filters.shape} do not match the input {x.shape} with group={groups}")
    admit(channels == groups * filters.shape[1], "the filters do not take {} channels", channels)
    rank, counts = len(slides), [slide.count for slide in slides]
    images = x.reshape(batch * offset_groups, channels // offset_groups, *sizes)
    offsets = widen(node.input(2)).reshape(images.shape[0], *kernel, rank, *counts)
    taps = []
    for axis, slide in enumerate(slides):
        unmoved = ops.expand_dims(slide.positions().T, [other for other in range(2 * rank) if other % rank != axis])
        coordinates = ops.moveaxis(offsets, 1 + rank, 0)[axis] + unmoved.astype(x.dtype)
        taps.append(_taps(coordinates, slide.size, "linear", "zeros"))
    samples = _sample(images, taps)
    if node.has_input(4):
        samples *= node.input(4).reshape(images.shape[0], 1, *kernel, *counts)
    depth = product(filters.shape[1:])
    y = filters.reshape(groups, -1, depth) @ samples.reshape(batch, groups, depth, product(counts))
    y = y.reshape(batch, len(filters), *counts)
    return (y + node.input(3).reshape(along(y.ndim, 1)) if node.has_input(3) else y).astype(node.tensor(0).dtype)


@operator("RoiAlign")
def roi_align(node: Node) -> Value:
    x, bins = widen(node.input(0)), (node.attribute("output_height"), node.attribute("output_width"))
    # As [region, start or end, y or x].
    boxes = widen(node.input(1)).reshape(-1, 2, 2)[:, :, ::-1] * node.attribute("spatial_scale")
    starts, extents = boxes[:, 0], boxes[:, 1] - boxes[:, 0]
    if choice(node, "coordinate_transformation_mode", "output_half_pixel", "half_pixel") == "half_pixel":
        starts -= 0.5
    else:
        extents = ops.maximum(extents, 1)
    bin_sizes = extents / np.array(bins, x.dtype)
    if same(boxes.shape[0], 0):
        return ops.zeros((0, x.shape[1], *bins), node.tensor(0).dtype)

    # With the channels last, a sample reads whole vectors.
    pixels = ops.moveaxis(x, 1, -1).reshape(x.shape[0] * product(x.shape[2:]), x.shape[1])
    images = node.input(2)
    ops.require((images >= 0) & (images < x.shape[0]), "the batch index of a region is out of bounds")

    def step(carry: tuple[()], region: tuple[Value, Value, Value]) -> tuple[tuple[()], Value]:
        return carry, ops.moveaxis(_pool_region(node, pixels, x.shape[2:], bins, *region), -1, 0)

    _, pooled = ops.scan(step, (), (images, starts, bin_sizes))
    return ops.asarray(pooled, node.tensor(0).dtype)


def _pool_region(
    node: Node, pixels: Value, sizes: Shape, bins: tuple[int, int], image: Value, start: Value, bin_size: Value
) -> Value:
    """Visits a grid of samples in all bins at once. By default its size follows from the region's."""
    is_max, ratio = choice(node, "mode", "avg", "max") == "max", node.attribute("sampling_ratio")
    grid = ops.full(2, ratio) if ratio > 0 else ops.maximum(ops.ceil(bin_size).astype(np.int64), 0)
    count, dtype = grid[0] * grid[1], pixels.dtype

    def taps_along(axis: int, step: Value) -> list[_Tap]:
        size, within = sizes[axis], (step.astype(dtype) + 0.5) / grid[axis].astype(dtype)
        place = (start[axis] + (np.arange(bins[axis], dtype=dtype) + within) * bin_size[axis]).reshape(along(2, axis))
        clamped = _taps(ops.clip(place, 0, size - 1), size, "linear", "border")
        return [tap._replace(is_inside=(place >= -1) & (place <= size)) for tap in clamped]

    def visit(number: Value, pooled: Value) -> Value:
        for row, column in itertools.product(taps_along(0, number // grid[1]), taps_along(1, number % grid[1])):
            weight = ops.where(row.is_inside & column.is_inside, row.weight * column.weight, 0)[..., None]
            corner = gather(pixels, (image * sizes[0] + row.position) * sizes[1] + column.position, 0)
            # A pixel without weight may be infinite.
            term = ops.where(weight != 0, corner * weight, 0)
            # ONNX takes the maximum of the weighted corners, not of their sums.
            pooled = ops.maximum(pooled, term) if is_max else pooled + term
        return pooled

    pooled = ops.for_loop(0, count, visit, ops.full((*bins, pixels.shape[1]), -np.inf if is_max else 0, dtype))
    return ops.where(count > 0, pooled if is_max else pooled / count.astype(dtype), 0)
