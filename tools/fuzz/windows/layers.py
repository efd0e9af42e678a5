"""Random layers on an image: windows, the moves between them, branches that join again, and final pools.

A layer suits itself to the shape that it gets, so any list of layers is a program. Floats stay near 1 and meet only
continuous functions, so another order of summing changes a result little. Integers stay within a byte.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeVar

import numpy as np
from exg import Value, ops

T = TypeVar("T")

CHANNELS = (1, 2, 3, 4, 4, 8, 8, 8, 16, 19)
# From this many elements on, no layer enlarges an image, so that the interpreter stays quick.
LARGE = 6000


class Dice:
    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def between(self, least: int, most: int) -> int:
        return int(self._rng.integers(least, most, endpoint=True))

    def pick(self, *choices: T) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def array(self, shape: Sequence[int], dtype: np.dtype[Any], scale: float = 1) -> np.ndarray:
        """`scale` is that of floats."""
        if dtype.kind == "f":
            return (scale * self._rng.standard_normal(shape)).astype(dtype)
        return self._rng.integers(-128, 128, shape).astype(dtype)


@dataclass(frozen=True)
class Image:
    """A value with a batch, one to three spatial axes, and channels."""

    value: Value
    channels_first: bool

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(int, self.value.shape))

    @property
    def axes(self) -> tuple[int, ...]:
        """The spatial ones. The first is that of the rows."""
        return tuple(range(1 + self.channels_first, self.value.ndim - 1 + self.channels_first))

    @property
    def channel_axis(self) -> int:
        return 1 if self.channels_first else self.value.ndim - 1

    @property
    def sizes(self) -> list[int]:
        return [self.shape[axis] for axis in self.axes]

    @property
    def channels(self) -> int:
        return self.shape[self.channel_axis]

    @property
    def is_float(self) -> bool:
        return self.value.dtype.kind == "f"

    @property
    def is_large(self) -> bool:
        return math.prod(self.shape) >= LARGE

    @property
    def wide(self) -> Value:
        """The value in a type that holds its sums."""
        return self.value if self.is_float else self.value.astype(np.int32)

    def arrange(self, batch: T, spatial: Sequence[T], channels: T) -> tuple[T, ...]:
        return (batch, channels, *spatial) if self.channels_first else (batch, *spatial, channels)

    def holding(self, value: Value) -> Image:
        return replace(self, value=value)

    def narrowed(self, wide: Value, divisor: int = 1) -> Image:
        """The inverse of `wide`."""
        if self.is_float:
            return self.holding(wide / divisor)
        return self.holding(ops.clip(wide // divisor, -128, 127).astype(self.value.dtype))

    def sliced(self, spatial: Sequence[slice]) -> Image:
        return self.holding(self.value[self.arrange(slice(None), spatial, slice(None))])

    def padded(self, spatial: Sequence[tuple[int, int]], fill: float) -> Image:
        return self.holding(ops.pad(self.value, self.arrange((0, 0), spatial, (0, 0)), constant_values=fill))


Layer = Callable[[Dice, Image], Image]


@dataclass(frozen=True)
class Window:
    """Each field has an entry for each spatial axis."""

    sizes: Sequence[int]
    strides: Sequence[int]
    dilations: Sequence[int]
    padding: Sequence[tuple[int, int]]

    def options(self, x: Image) -> dict[str, Any]:
        slides = {"strides": self.strides, "dilations": self.dilations, "padding": self.padding}
        return {**slides, "channels_first": x.channels_first}


def draw_strides(dice: Dice, x: Image) -> list[int]:
    return [dice.pick(1, 1, 1, 1, 2, 2, 3) if size > 4 else 1 for size in x.sizes]


def draw_window(dice: Dice, x: Image, strides: Sequence[int] | None, *, dilates: bool = True) -> Window:
    """With `strides`, the result has the sizes of a slice with those steps."""
    sizes, dilations, padding = [], [], []
    for extent in x.sizes:
        sizes.append(dice.pick(*[(1, 2, 3, 3, 5, 8), (1, 2, 3, 3, 3, 4), (1, 2, 3)][len(x.axes) - 1]))
        dilations.append(dice.pick(1, 1, 1, 2, 3) if dilates else 1)
        reach = (sizes[-1] - 1) * dilations[-1]
        low = dice.pick(reach // 2, dice.between(0, reach))
        if strides or extent <= 2 * reach or dice.chance(0.4):
            padding.append((low, reach - low))
        else:
            padding.append(dice.pick((0, 0), (low, dice.between(0, reach))))
    return Window(sizes, strides or draw_strides(dice, x), dilations, padding)


def draw_fill(dice: Dice, x: Image) -> float:
    return dice.pick(0, 0, 1.25, -0.7, -3) if x.is_float else dice.pick(0, 0, -128, 127, 5)


# Windows. Given strides, they keep the channels, so that branches can join.


def convolve(dice: Dice, x: Image, window: Window, filters: int, groups: int) -> Image:
    taps, dtype = math.prod(window.sizes) * x.channels // groups, x.value.dtype
    weights = dice.array(x.arrange(filters, window.sizes, x.channels // groups), dtype, taps**-0.5)
    bias = dice.pick(None, dice.array([filters], x.wide.dtype, 0.3))
    if dice.chance(0.25):
        x, window = x.padded(window.padding, draw_fill(dice, x)), replace(window, padding=[(0, 0)] * len(x.axes))
    # A quantized model subtracts a zero point.
    operand = x.wide - dice.pick(-128, 3) if not x.is_float and dice.chance(0.3) else x.value
    sums = ops.conv(operand, weights, bias, groups=groups, dtype=x.wide.dtype, **window.options(x))
    return x.holding(sums) if x.is_float else x.narrowed(sums, 128 * math.isqrt(taps))


def draw_channels(dice: Dice, x: Image) -> int:
    return dice.pick(*(count for count in CHANNELS if count <= x.channels or not x.is_large))


def conv(dice: Dice, x: Image, strides: Sequence[int] | None = None) -> Image:
    filters = x.channels if strides else draw_channels(dice, x)
    groups = 2 if filters % 2 == x.channels % 2 == 0 and dice.chance(0.15) else 1
    return convolve(dice, x, draw_window(dice, x, strides), filters, groups)


def depthwise(dice: Dice, x: Image, strides: Sequence[int] | None = None) -> Image:
    multiplier = 1 if strides or x.is_large else dice.pick(1, 1, 1, 2)
    return convolve(dice, x, draw_window(dice, x, strides), multiplier * x.channels, x.channels)


def pointwise(dice: Dice, x: Image, strides: Sequence[int] | None = None) -> Image:
    ones = [1] * len(x.axes)
    window = Window(ones, strides or ones, ones, [(0, 0)] * len(ones))
    return convolve(dice, x, window, x.channels if strides else draw_channels(dice, x), 1)


def pool(dice: Dice, x: Image, strides: Sequence[int] | None = None) -> Image:
    # A dilated window could hold nothing but padding.
    window = draw_window(dice, x, strides, dilates=False)
    if x.is_float and dice.chance(0.5):
        return x.holding(ops.average_pool(x.value, window.sizes, count_padding=dice.chance(0.5), **window.options(x)))
    return x.holding(ops.max_pool(x.value, window.sizes, **window.options(x)))


def stencil(dice: Dice, x: Image, strides: Sequence[int] | None = None) -> Image:
    """Combines slices at some of the offsets of a window."""
    window = draw_window(dice, x, strides)
    padded = x.padded(window.padding, draw_fill(dice, x))

    def draw_slice(extent: int, size: int, stride: int, dilation: int) -> slice:
        start = dice.between(0, size - 1) * dilation
        return slice(start, start + extent - (size - 1) * dilation, stride)

    axes = list(zip(padded.sizes, window.sizes, window.strides, window.dilations, strict=True))
    taps = [padded.sliced([draw_slice(*axis) for axis in axes]).wide for _ in range(dice.between(2, 5))]
    if dice.chance(0.2):
        return x.narrowed(reduce(ops.maximum, taps))
    return x.narrowed(reduce(Value.__add__, [tap * dice.pick(1, 1, -1, 2) for tap in taps]), len(taps))


WINDOWS = (conv, conv, depthwise, depthwise, pointwise, pool, stencil)


# Steps on each element.


def activate(dice: Dice, x: Image) -> Image:
    if x.is_float:
        functions: list[Callable[[Value], Value]] = [ops.relu, ops.abs, ops.tanh, lambda y: ops.clip(y, -0.8, 1.1)]
        return x.holding(dice.pick(*functions)(x.value))
    return x.holding(ops.maximum(x.value, dice.pick(0, -20)))


def offset(dice: Dice, x: Image) -> Image:
    """Adds a constant that varies along some axes, which a row must read at its own place."""
    shape = [size if dice.chance(0.5) else 1 for size in x.shape]
    return x.narrowed(x.wide * 3 + dice.array(shape, x.wide.dtype), 3)


# Moves.


def pad(dice: Dice, x: Image) -> Image:
    return x.padded([(dice.between(0, 3), dice.between(0, 3)) for _ in x.axes], draw_fill(dice, x))


def crop(dice: Dice, x: Image) -> Image:
    return x.sliced([slice(dice.between(0, size // 4), size - dice.between(0, size // 4)) for size in x.sizes])


def subsample(dice: Dice, x: Image) -> Image:
    return x.sliced([slice(dice.between(0, step - 1), None, step) for step in draw_strides(dice, x)])


def flip(dice: Dice, x: Image) -> Image:
    return x.sliced([slice(None, None, dice.pick(1, -1)) for _ in x.axes])


def upsample(dice: Dice, x: Image) -> Image:
    axis, before = dice.pick(*x.axes), x.shape
    copies = 1 if x.is_large else 2
    repeated = ops.broadcast_to(ops.expand_dims(x.value, axis + 1), (*before[: axis + 1], copies, *before[axis + 1 :]))
    return x.holding(repeated.reshape(*before[:axis], -1, *before[axis + 1 :]))


def reshape(dice: Dice, x: Image) -> Image:
    """Merges two spatial axes, splits the rows, or trades the axis beside the channels for more of those."""
    sizes, channels, beside = x.sizes, x.channels, 0 if x.channels_first else -1
    if len(sizes) > 1 and dice.chance(0.4):
        first = dice.between(0, len(sizes) - 2)
        sizes[first : first + 2] = [sizes[first] * sizes[first + 1]]
    elif len(sizes) < 3 and (factors := [n for n in (2, 3, 4, 5) if sizes[0] % n == 0]) and dice.chance(0.6):
        factor = dice.pick(*factors)
        sizes[:1] = [sizes[0] // factor, factor]
    elif sizes[beside] % 2 == 0:
        sizes[beside], channels = sizes[beside] // 2, 2 * channels
    return x.holding(x.value.reshape(x.arrange(x.shape[0], sizes, channels)))


def transpose(dice: Dice, x: Image) -> Image:
    if len(x.axes) > 1 and dice.chance(0.5):
        return x.holding(ops.swapaxes(x.value, dice.pick(*x.axes[:-1]), x.axes[-1]))
    return Image(ops.moveaxis(x.value, x.channel_axis, -1 if x.channels_first else 1), not x.channels_first)


# Layers of layers.


def branch(dice: Dice, x: Image, strides: Sequence[int] | None = None) -> Image:
    """Keeps the shape, but for the strides of one of its windows."""
    count, ones = dice.between(1, 3), [1] * len(x.axes)
    strided = dice.between(0, count - 1)
    for position in range(count):
        x = dice.pick(*WINDOWS)(dice, x, strides if strides and position == strided else ones)
        if dice.chance(0.3):
            x = activate(dice, x)
    return residual(dice, x) if dice.chance(0.1) else x


def residual(dice: Dice, x: Image) -> Image:
    return x.narrowed(x.wide + branch(dice, x).wide, 2)


def strided_residual(dice: Dice, x: Image) -> Image:
    """The shortcut is a projection, a pool or a slice."""
    strides = [2 if size > 4 else 1 for size in x.sizes]
    if dice.chance(0.3):
        shortcut = x.sliced([slice(None, None, step) for step in strides])
    else:
        shortcut = dice.pick(pointwise, pointwise, pool)(dice, x, strides)
    return x.narrowed(shortcut.wide + branch(dice, x, strides).wide, 2)


def join(dice: Dice, x: Image) -> Image:
    """Concatenates two branches, and mixes their channels."""
    parts = [dice.pick(x.value, branch(dice, x).value), branch(dice, x).value]
    joined = x.holding(ops.concatenate(parts, dice.pick(x.channel_axis, x.channel_axis, x.axes[-1])))
    return pointwise(dice, joined)


def center(dice: Dice, x: Image) -> Image:
    """Needs all of some axes before it can give an element."""
    axes = dice.pick(x.axes, x.axes[:1], x.axes[-1:], (x.channel_axis,))
    return x.narrowed(x.wide - x.wide.max(axes, keepdims=True), 2)


def loop(dice: Dice, x: Image) -> Image:
    body = dice.pick(branch, residual)
    return x.holding(ops.for_loop(0, dice.between(2, 4), lambda _, carry: body(dice, x.holding(carry)).value, x.value))


# Final pools.


def global_pool(dice: Dice, x: Image) -> Image:
    axes = dice.pick(x.axes, x.axes, x.axes[:1])
    count = math.prod(x.shape[axis] for axis in axes)
    if dice.chance(0.3):
        return x.holding(dice.pick(ops.max, ops.min)(x.value, axes, keepdims=True))
    if x.is_float and dice.chance(0.5):
        return x.holding(x.value.mean(axes, keepdims=True))
    return x.narrowed(x.wide.sum(axes, keepdims=True), count)


def whole_window(dice: Dice, x: Image) -> Image:
    """A pool or a dense layer, written as a window that covers the image."""
    ones = [1] * len(x.axes)
    if dice.chance(0.4):
        return convolve(dice, x, Window(x.sizes, ones, ones, [(0, 0)] * len(ones)), dice.between(1, 4), 1)
    pool = ops.average_pool if x.is_float else ops.max_pool
    return x.holding(pool(x.value, x.sizes, channels_first=x.channels_first))


def classify(dice: Dice, x: Image) -> Image:
    return pointwise(dice, global_pool(dice, x))


# A layer that is listed more often is drawn more often.
LAYERS: tuple[Layer, ...] = (
    *WINDOWS * 3,
    *(activate, residual) * 3,
    *(offset, pad, crop, strided_residual) * 2,
    *(subsample, flip, upsample, reshape, transpose, join, center, loop),
)
ENDINGS: tuple[Layer, ...] = (global_pool, whole_window, classify)
