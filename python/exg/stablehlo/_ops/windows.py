"""reduce_window and select_and_scatter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..._builder.extents import Size, fixed, is_open, max_size, same
from ..._builder.sizes import admit
from ..._builder.syntax import ValueType, flag, integers
from ..._builder.tracing import emit, emit_many
from ..._builder.value import Value
from .._program import Block
from .._scope import Node, translates
from .._tensors import convert, pad, to_sizes
from .._values import splat
from ._combiners import find_kind, is_neutral
from ._running import accumulate, is_short


class _Windows(NamedTuple):
    """Each field has a number for each dimension."""

    sizes: Sequence[Size]
    strides: Sequence[Size]
    base_dilations: Sequence[Size]
    dilations: Sequence[Size]
    low: Sequence[Size]
    high: Sequence[Size]

    def moves_along(self, axis: int) -> bool:
        return not same([numbers[axis] for numbers in self], [1, 1, 1, 1, 0, 0])


def count_windows(size: Size, window: Size, stride: Size, dilation: Size) -> Size:
    """`size` includes the padding."""
    return max_size((size - (window - 1) * dilation - 1) // stride + 1, 0)


def _read_windows(node: Node, rank: int) -> _Windows:
    names = ("window_dimensions", "window_strides", "base_dilations", "window_dilations")
    padding = node.get("padding") or [(0, 0)] * rank
    low, high = ([pair[side] for pair in padding] for side in (0, 1))
    sizes, strides, base_dilations, dilations = (node.get(name) or [1] * rank for name in names)
    return _Windows(sizes, strides, base_dilations, dilations, low, high)


@translates("reduce_window")
def _reduce_window(node: Node, *operands: Value) -> Sequence[Value]:
    return _reduce(node, node.op.blocks[0], operands, _read_windows(node, operands[0].ndim))


@translates("@stablehlo.dynamic_reduce_window")
def _dynamic_reduce_window(node: Node, *operands: Value) -> Sequence[Value]:
    sizes, strides, base_dilations, dilations, padding = map(to_sizes, operands[-5:])
    windows = _Windows(sizes, strides, base_dilations, dilations, padding[::2], padding[1::2])
    return _reduce(node, node.callee, operands[:-5], windows)


def _reduce(node: Node, block: Block, operands: Sequence[Value], windows: _Windows) -> Sequence[Value]:
    count = len(node.op.results)
    converted = [convert(x, var.type.dtype) for x, var in zip(operands, node.op.results * 2, strict=True)]
    inputs, inits = converted[:count], converted[count:]
    running = _find_running_axis(inputs[0], windows)
    if running and (find_kind(block) or not is_short(inputs[0].shape[running[0]])):
        return accumulate(node, block, inputs, inits, running[0], is_reverse=running[1])
    if find_kind(block) == "max" and is_neutral(inits[0], "max") and _is_pool(windows):
        return [_pool(inputs[0], windows)]
    gaps = [dilation - 1 for dilation in windows.base_dilations]
    padded = [pad(x, init, windows.low, windows.high, gaps) for x, init in zip(inputs, inits, strict=True)]
    sizes, strides, dilations = map(fixed, (windows.sizes, windows.strides, windows.dilations))
    shape = list(map(count_windows, padded[0].shape, sizes, strides, dilations))
    names, types = ([f"${prefix}{position}" for position in range(2 * count)] for prefix in ("", "type"))
    template = (
        f"exg.reduce_windows ({', '.join(names[:count])}) from ({', '.join(names[count:])}) window {integers(sizes)} "
        f"strides {integers(strides)} dilations {integers(dilations)} "
        f": ({', '.join(types[:count])}), ({', '.join(types[count:])}) -> $results $region0"
    )
    results = [ValueType(shape, x.dtype) for x in inputs]
    return emit_many(template, [*padded, *inits], results, [node.scalar_region(block)])


def _find_running_axis(x: Value, windows: _Windows) -> tuple[int, bool] | None:
    """JAX writes a running sum as a window of the whole axis, which is padded to reach just the first element.

    Returns that axis, and whether the sum starts from its end.
    """
    moving = [axis for axis in range(x.ndim) if windows.moves_along(axis)]
    for axis in moving if len(moving) == 1 else ():
        length, numbers = x.shape[axis], [numbers[axis] for numbers in windows]
        # An open window may be the same size in another formula.
        size = numbers[0] if is_open(numbers[:1]) else length
        for is_reverse, padding in ((False, [size - 1, 0]), (True, [0, size - 1])):
            if same(numbers, [size, 1, 1, 1, *padding]):
                admit(
                    size == length, "a window of open size must span its axis, but has {} of {} elements", size, length
                )
                return axis, is_reverse
    return None


def _is_pool(windows: _Windows) -> bool:
    """Whether the windows are those of a batch of images, whose channels come first or last."""
    rank = len(windows.sizes)
    if rank < 3 or any(map(is_open, windows)) or set(windows.base_dilations) != {1}:
        return False
    has_channels = not (windows.moves_along(1) and windows.moves_along(rank - 1))
    return has_channels and not windows.moves_along(0) and min(*windows.low, *windows.high) >= 0


def _pool(x: Value, windows: _Windows) -> Value:
    is_first = windows.moves_along(x.ndim - 1)
    padded = [sum(parts) for parts in zip(windows.low, x.shape, windows.high, strict=True)]
    shape = list(map(count_windows, padded, windows.sizes, windows.strides, windows.dilations))
    spatial = slice(2, None) if is_first else slice(1, -1)
    sizes, strides, _, dilations, low, high = (integers(fixed(numbers[spatial])) for numbers in windows)
    template = (
        f"exg.pool max $0 window {sizes} strides {strides} dilations {dilations} low {low} high {high} "
        f"{flag('channels_first', is_first)} : $type0 -> $results"
    )
    return emit(template, [x], shape, x.dtype)


@translates("select_and_scatter")
def _select_and_scatter(node: Node, x: Value, updates: Value, init: Value) -> Value:
    updates, init = convert(updates, node.dtype), convert(init, node.dtype)
    if any(same(size, 0) for size in updates.shape):
        return splat(init, x.shape)
    sizes, strides, _, _, low, high = (integers(fixed(numbers)) for numbers in _read_windows(node, x.ndim))
    template = (
        f"exg.scatter_windows $0 into $1 by $2 window {sizes} strides {strides} low {low} high {high} "
        ": $types -> $results $region0 combine $region1"
    )
    regions = [node.scalar_region(block) for block in node.op.blocks]
    return emit_many(template, [updates, init, x], [ValueType(x.shape, node.dtype)], regions)[0]
