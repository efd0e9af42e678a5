"""Slices. Their bounds clamp, so the size of one that moves depends on data unless it is proved to fit."""

from typing import Any

import numpy as np

from ... import ops
from ..._builder.data_sizes import shared_size
from ..._builder.extents import Size, ceil_divide, identity, is_open, max_size, min_size, same
from ..._builder.gathers import gather
from ..._builder.shapes import to_axes
from ..._builder.sizes import admit
from ..._builder.tracing import to_value
from ..._builder.value import Value
from ..._types import Array
from .._node import Node
from .._numbers import is_unsettled
from .._registry import operator


@operator("Slice")
def slice_(node: Node) -> Value | Array:
    """A slice of a constant is a view of it, since the builder's keys mean what NumPy's do."""
    x: Any = node.tensor(0).data
    starts, ends = node.signed(1, "starts") or [], node.signed(2, "ends") or []
    axes = to_axes(node.integers(3, "axes") or range(len(starts)), x.ndim)
    steps = node.signed(4) or [1] * len(starts)
    if not len(starts) == len(ends) == len(axes) == len(steps):
        node.refuse("the starts, ends, axes and steps must have one length")
    if is_open([*starts, *ends, *steps]):
        x = node.input(0)
    key = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        if not isinstance(step, int):
            x = _stride_by_gather(x, axis, start, end, step)
        elif is_unsettled(start) or is_unsettled(end):
            x = _moving_slice(node, x, axis, start, end, step)
        else:
            # Going backwards from before the first element, Python takes nothing, but ONNX takes that element.
            may_precede = step < 0 and (start < -1) is not False
            key[axis] = slice(max_size(start, -x.shape[axis]) if may_precede else start, end, step)
    sliced: Value | Array = x[tuple(key)] if key else x
    return sliced


def _moving_slice(node: Node, x: Value, axis: int, start: Size, end: Size, step: int) -> Value:
    before, size, width = [slice(None)] * axis, x.shape[axis], end - start
    is_window = step > 0 and not is_unsettled(width) and (width >= 0) is True
    fits = (start >= 0) is True and (end <= size) is True
    if is_window and (fits or node.scope.fixes_windows):
        # An end of 0 or more counts from the front, and would leave nothing.
        offset = start if fits else ops.where(to_value(end) < 0, to_value(start + size), start)
        return x[(*before, ops.span(offset, width))][(*before, slice(None, None, step))]
    first, last = (to_value(bound) if is_unsettled(bound) else bound for bound in (start, end))
    part = x[(*before, slice(ops.maximum(first, -size) if step < 0 else first, last, step))]
    if not is_window or same(part.shape[axis], 0):
        return part
    # Memory is then planned for the window, not for the axis.
    length = ops.to_size(to_value(part.shape[axis]), ceil_divide(min_size(width, size), step))
    return part[(*before, ops.span(0, length))]


def _stride_by_gather(x: Value, axis: int, start: Size, end: Size, step: Size) -> Value:
    """A view cannot have a stride of unknown sign."""
    admit(step != 0, "the step of a slice must not be 0")
    size, stride = x.shape[axis], to_value(step)
    first, last = (ops.where(bound < 0, bound + size, bound) for bound in map(to_value, (start, end)))
    back = (stride < 0).astype(np.int64)
    first, last = ops.minimum(ops.maximum(first, 0), size - back), ops.clip(last, -back, size - back)
    count = ops.clip(-((first - last) // stride), 0, size)
    length = shared_size(("strided slice", identity((start, end, step, size))), count, size)
    return gather(x, first + ops.arange(length) * stride, axis)
