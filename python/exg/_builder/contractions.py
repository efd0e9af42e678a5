"""Matrix products, and the functions of sliding windows."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from .._types import Integers, kind_of, to_dtype, to_integers
from . import syntax
from .dtypes import BOOL, flip_order, promote, promote_to_float
from .extents import Shape, Size, at_least, fixed, is_open
from .shapes import Padding, emit_derived, ones, pad, to_padding
from .sizes import agree, broadcast_shapes, expect
from .tracing import emit, to_value
from .value import Operand, Value


def matmul(x: Operand, y: Operand, *, dtype: DTypeLike | None = None) -> Value:
    """With `dtype`, the products and their sums have that type, as int32 for operands of 8 bits."""
    a, b = _convert([x, y], dtype)
    if not a.ndim or not b.ndim or not expect(a.shape[-1] == b.shape[-2 if b.ndim > 1 else 0]):
        raise ValueError(f"cannot multiply matrices of the shapes {a.shape} and {b.shape}")
    if a.dtype == BOOL:
        return matmul(a.astype(np.int64), b) != 0
    shape = broadcast_shapes(a.shape[:-2], b.shape[:-2]) + a.shape[-2:-1] + (b.shape[-1:] if b.ndim > 1 else ())
    return emit("exg.matmul $operands : $types -> $results", [a, b], shape, a.dtype)


def conv(
    x: Operand,
    filters: Operand,
    bias: Operand | None = None,
    *,
    strides: Integers = 1,
    padding: Padding = 0,
    dilations: Integers = 1,
    groups: int = 1,
    channels_first: bool = False,
    dtype: DTypeLike | None = None,
) -> Value:
    """Correlates `x`, [batch, spatial..., channels], with `filters`, [filters, window..., channels / groups].

    With `channels_first`, the channels follow the first axis instead. `padding` is as in `pad`, for the spatial axes.
    `dtype` is as in `matmul`.
    """
    operands = _convert([x, filters] if bias is None else [x, filters, bias], dtype)
    image, kernel = operands[:2]
    batch, _, channels = _split_axes(image, channels_first)
    _split_axes(kernel, channels_first)
    count, *others = fixed(kernel.shape)
    window, group_channels = (others[1:], others[0]) if channels_first else (others[:-1], others[-1])
    if image.ndim != kernel.ndim or groups < 1 or count % groups or not expect(channels == groups * group_channels):
        raise ValueError(f"the filters {kernel.shape} do not match the input {image.shape} with groups={groups}")
    if bias is not None and not agree(operands[2].shape, (count,)):
        raise ValueError(f"the bias must have the shape {(count,)}, not {operands[2].shape}")
    operands[0], padding = _apply_open_padding(image, padding, channels_first, 0)
    options, sizes = _slide(operands[0], tuple(window), strides, padding, dilations, channels_first)
    template = f"exg.conv $0, $1 {syntax.flag('bias $2', bias is not None)} {options} groups {operator.index(groups)}"
    spatial = _split_axes(operands[0], channels_first)[1]
    shape, sources = (_join_axes(batch, part, count, channels_first) for part in (sizes, spatial))
    return emit_derived(f"{template} : $signature", operands, shape, image.dtype, sources)


def max_pool(
    x: Operand,
    window: Integers,
    *,
    strides: Integers | None = None,
    padding: Padding = 0,
    dilations: Integers = 1,
    channels_first: bool = False,
) -> Value:
    """The maximum of each window, laid out as in `conv`. `strides` defaults to the window."""
    image = to_value(x)
    _split_axes(image, channels_first)
    lowest = -np.inf if kind_of(image.dtype) == "f" else np.iinfo(image.dtype).min
    image, padding = _apply_open_padding(image, padding, channels_first, lowest)
    return flip_order(_pool("max", "", flip_order(image), window, strides, padding, dilations, channels_first))


def average_pool(
    x: Operand,
    window: Integers,
    *,
    strides: Integers | None = None,
    padding: Padding = 0,
    dilations: Integers = 1,
    channels_first: bool = False,
    count_padding: bool = False,
) -> Value:
    """The mean of each window, as in `max_pool`. The padding counts, as zeros, only with `count_padding`."""
    (image,) = promote_to_float(x)

    def average(value: Value) -> Value:
        padded, amounts = _apply_open_padding(value, padding, channels_first, 0)
        flags = syntax.flag("count_padding", count_padding)
        return _pool("average", flags, padded, window, strides, amounts, dilations, channels_first)

    spatial = _split_axes(image, channels_first)[1]
    if count_padding or not is_open(np.ravel(padding)):  # type: ignore[arg-type]
        return average(image)
    # Open padding has become zeros, which count.
    return average(image) / average(ones(_join_axes(1, spatial, 1, channels_first), image.dtype))


def _convert(operands: Sequence[Operand], dtype: DTypeLike | None) -> list[Value]:
    """A product widens its operands as it reads them, so they take no more memory."""
    if dtype is None:
        return promote(*operands)
    target = to_dtype(dtype)
    values = [to_value(operand) for operand in operands]
    for value in values:
        if not np.can_cast(value.dtype, target, "same_kind"):
            raise TypeError(f"a product of {value.dtype} cannot have the type {target}; convert it with astype")
    return [value.astype(target) for value in values]


def _apply_open_padding(image: Value, padding: Padding, channels_first: bool, fill: float) -> tuple[Value, Padding]:
    """The ops take only fixed amounts. Returns the image and the padding that is left for them."""
    low, high = to_padding(padding, image.ndim - 2)
    if not is_open(low + high):
        return image, padding
    before, after = (_join_axes(0, amounts, 0, channels_first) for amounts in (low, high))
    return pad(image, list(zip(before, after, strict=True)), constant_values=fill), 0


def _pool(
    kind: str,
    flags: str,
    image: Value,
    window: Integers,
    strides: Integers | None,
    padding: Padding,
    dilations: Integers,
    channels_first: bool,
) -> Value:
    batch, spatial, channels = _split_axes(image, channels_first)
    extents = _for_each_axis("window", window, len(spatial))
    steps = extents if strides is None else strides
    options, sizes = _slide(image, extents, steps, padding, dilations, channels_first)
    template = f"exg.pool {kind} $0 window {syntax.integers(extents)} {options} {flags} : $type0 -> $results"
    return emit_derived(template, [image], _join_axes(batch, sizes, channels, channels_first), image.dtype, image.shape)


def _split_axes(x: Value, channels_first: bool) -> tuple[Size, Shape, Size]:
    """Returns the first size, the spatial sizes and the number of channels."""
    if x.ndim < 3:
        raise ValueError(f"a sliding window needs a rank of at least 3, but the shape is {x.shape}")
    if x.dtype == BOOL:
        raise TypeError("a sliding window takes numbers, not bool")
    return (x.shape[0], x.shape[2:], x.shape[1]) if channels_first else (x.shape[0], x.shape[1:-1], x.shape[-1])


def _join_axes(batch: Size, spatial: Sequence[Size], channels: Size, channels_first: bool) -> Shape:
    return (batch, channels, *spatial) if channels_first else (batch, *spatial, channels)


def _for_each_axis(name: str, integers: Integers, rank: int) -> tuple[int, ...]:
    values = to_integers(integers)
    if len(values) not in (1, rank) or min(values) < 1:
        raise ValueError(f"{name} must be one positive integer, or one for each of {rank} axes, not {integers}")
    return values * rank if len(values) == 1 else values


def _slide(
    image: Value,
    window: tuple[int, ...],
    strides: Integers,
    padding: Padding,
    dilations: Integers,
    channels_first: bool,
) -> tuple[str, list[Size]]:
    """Returns the options of the op, and the spatial sizes of its result."""
    spatial, rank = _split_axes(image, channels_first)[1], image.ndim - 2
    steps, gaps = _for_each_axis("strides", strides, rank), _for_each_axis("dilations", dilations, rank)
    low, high = map(fixed, to_padding(padding, rank))
    sizes = [(low[i] + spatial[i] + high[i] - (window[i] - 1) * gaps[i] - 1) // steps[i] + 1 for i in range(rank)]
    if min(window) < 1 or not all(expect(size >= 1) for size in sizes):
        raise ValueError(f"the window {window} is empty, or does not fit the sizes {spatial} and their padding")
    lists = {"strides": steps, "dilations": gaps, "low": low, "high": high}
    options = " ".join(f"{name} {syntax.integers(values)}" for name, values in lists.items())
    return f"{options} {syntax.flag('channels_first', channels_first)}", [at_least(size, 1) for size in sizes]
