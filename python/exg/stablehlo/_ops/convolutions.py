"""convolution and dynamic_conv."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._builder.extents import Size, fixed, is_open, same
from ..._builder.syntax import flag, integers
from ..._builder.tracing import emit
from ..._builder.value import Value
from ..._types import DType
from .._scope import Node, translates
from .._tensors import calculate, convert, pad, reshape, reverse, to_sizes, transpose
from .._values import full
from .windows import count_windows


class _Geometry(NamedTuple):
    """The lists have a number for each spatial dimension."""

    strides: Sequence[int]
    dilations: Sequence[int]
    low: Sequence[int]
    high: Sequence[int]
    groups: int
    is_channels_first: bool


@translates("convolution", "dynamic_conv")
def _convolution(node: Node, x: Value, filter: Value, padding: Value | None = None) -> Value:
    input_order, filter_order, output_order = _read_orders(node["dimension_numbers"])
    spatial = x.ndim - 2
    strides, gaps, dilations = (
        node.get(name) or [1] * spatial for name in ("window_strides", "lhs_dilation", "rhs_dilation")
    )
    flipped = [axis for axis, is_flipped in enumerate(node.get("window_reversal"), 1) if is_flipped]
    x, filter = transpose(x, input_order), reverse(transpose(filter, filter_order), flipped)
    x = _batches_to_channels(x, node["batch_group_count"])
    amounts = [size for pair in node.get("padding") for size in pair] if padding is None else to_sizes(padding)
    low, high = amounts[::2] or [0] * spatial, amounts[1::2] or [0] * spatial
    if is_open(amounts) or min(amounts, default=0) < 0 or set(gaps) - {1}:
        x = pad(x, full(0, x.dtype), [0, *low, 0], [0, *high, 0], [0, *(gap - 1 for gap in gaps), 0])
        low = high = [0] * spatial
    groups = node["feature_group_count"] * node["batch_group_count"]
    geometry = _Geometry(strides, dilations, fixed(low), fixed(high), groups, is_channels_first=input_order[-1] == 1)
    y = _convolve(x, filter, geometry, node.dtype)
    return transpose(y, [output_order.index(axis) for axis in range(y.ndim)])


def _read_orders(text: str) -> list[list[int]]:
    """Returns the dimensions of the input, the filter and the result, each with its channels last."""
    orders = []
    for group, (first, last) in zip(
        re.findall(r"\[([^\]]*)\]", text), [("b", "f"), ("o", "i"), ("b", "f")], strict=True
    ):
        labels = group.split(", ")
        orders.append([labels.index(str(label)) for label in (first, *range(len(labels) - 2), last)])
    return orders


def _batches_to_channels(x: Value, groups: int) -> Value:
    """Each part of the batch meets its own filters, as each group of channels does."""
    if groups == 1:
        return x
    batch, *spatial, channels = x.shape
    parts = reshape(x, (groups, batch // groups, *spatial, channels))
    return reshape(transpose(parts, [*range(1, x.ndim), 0, x.ndim]), (batch // groups, *spatial, groups * channels))


def _convolve(x: Value, filter: Value, geometry: _Geometry, dtype: DType) -> Value:
    """All tensors have their channels last."""
    if dtype.kind == "c":
        (a, b), (c, d) = ([calculate(part, convert(z, dtype)) for part in ("real", "imag")] for z in (x, filter))
        ac, bd, ad, bc = (_convolve(u, v, geometry, a.dtype) for u, v in ((a, c), (b, d), (a, d), (b, c)))
        return calculate("complex", calculate("subtract", ac, bd), calculate("add", ad, bc))
    if dtype.kind == "b":
        return convert(_convolve(x, filter, geometry, np.dtype(np.int32)), dtype)
    if x.ndim == 2:
        line = _Geometry([1], [1], [0], [0], geometry.groups, is_channels_first=False)
        x, filter = (reshape(z, (z.shape[0], 1, z.shape[1])) for z in (x, filter))
        y = _convolve(x, filter, line, dtype)
        return reshape(y, y.shape[::2])
    if not (x.dtype == filter.dtype and x.dtype.kind == dtype.kind != "u" and x.dtype.itemsize < dtype.itemsize):
        # Only a widening that keeps the kind of number can be left to the op.
        x, filter = convert(x, dtype), convert(filter, dtype)
    return _emit_conv(x, filter, geometry, dtype)


def _emit_conv(x: Value, filter: Value, geometry: _Geometry, dtype: DType) -> Value:
    strides, dilations, low, high, groups, is_first = geometry
    filters, *window, _ = fixed(filter.shape)
    padded = [sum(parts) for parts in zip(low, x.shape[1:-1], high, strict=True)]
    shape: list[Size] = [x.shape[0], *map(count_windows, padded, window, strides, dilations), filters]
    if any(same(size, 0) for size in (*x.shape, *filter.shape, *shape)):
        return full(0, dtype, shape)
    order = [0, x.ndim - 1, *range(1, x.ndim - 1)] if is_first else list(range(x.ndim))
    template = (
        f"exg.conv $0, $1 strides {integers(strides)} dilations {integers(dilations)} low {integers(low)} "
        f"high {integers(high)} groups {groups} {flag('channels_first', is_first)} : $signature"
    )
    y = emit(template, [transpose(x, order), transpose(filter, order)], [shape[axis] for axis in order], dtype)
    return transpose(y, [order.index(axis) for axis in range(y.ndim)])
