"""Slices, whose size must not depend on data, though their place may."""

from ... import ops
from ..._builder.extents import Size, is_open, max_size
from ..._builder.shapes import to_axes
from ..._builder.value import Value
from ..._types import Array
from .._node import Node
from .._offsets import distance
from .._registry import operator


@operator("Slice", limits="A start that depends on data needs one axis, step 1, and an end that is start + constant")
def slice_(node: Node) -> Value | Array:
    """A slice of a constant is a view of it, since the builder's keys mean what NumPy's do."""
    x = node.tensor(0).data
    size = distance(node.tensor(1), node.tensor(2)) if node.has_input(1) else None
    # Specializing is preferable, since it also handles a slice that the end of the axis cuts short.
    if size is not None and node.tensor(1).recipe is None and node.integers(4) in (None, [1]):
        return _moving_window(node, node.input(0), max_size(size, 0))
    starts, ends = node.sizes(1, "starts") or [], node.sizes(2, "ends") or []
    axes = to_axes(node.integers(3, "axes") or range(len(starts)), x.ndim)
    steps = node.integers(4) or [1] * len(starts)
    if not len(starts) == len(ends) == len(axes) == len(steps):
        node.refuse("the starts, ends, axes and steps must have one length")
    key = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        # Going backwards from before the first element, Python takes nothing, but ONNX takes that element.
        may_precede = step < 0 and (start < -1) is not False
        key[axis] = slice(max_size(start, -x.shape[axis]) if may_precede else start, end, step)
    if is_open([*starts, *ends]):
        x = node.input(0)
    return x[tuple(key)] if key else x


def _moving_window(node: Node, x: Value, size: Size) -> Value:
    (axis,) = to_axes(node.integers(3) or [0], x.ndim)
    start = node.input(1).reshape(())
    # An end of 0 or more counts from the front, and would leave nothing.
    start = ops.where(start + size < 0, start + x.shape[axis], start)
    return x[(*[slice(None)] * axis, ops.span(start, size))]
