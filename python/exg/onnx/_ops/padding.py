"""Pad, whose amounts may be negative, and known only at run time."""

from typing import Any

import numpy as np

from ... import ops
from ..._builder.extents import Size, max_size, same
from ..._builder.gathers import gather
from ..._builder.shapes import to_axes
from ..._builder.sizes import admit, nonnegative
from ..._builder.tracing import to_value
from ..._builder.value import Value
from .._node import Node
from .._numbers import is_unsettled, to_size
from .._registry import operator
from ._operands import choice


@operator("Pad")
def pad(node: Node) -> Value:
    x, pads = node.input(0), node.signed(1, "pads") or []
    mode = choice(node, "mode", "constant", "edge", "reflect", "wrap")
    axes = to_axes(node.integers(3) or (), x.ndim) if node.has_input(3) else list(range(x.ndim))
    if len(pads) != 2 * len(axes):
        raise ValueError(f"the pads {pads} do not suit {len(axes)} axes")
    given = dict(zip(axes, zip(pads, pads[len(axes) :], strict=False), strict=True))
    for axis, pair in list(given.items()):
        if any(map(is_unsettled, pair)):
            x = _pad_by_gather(node, x, axis, given.pop(axis), mode)
    pairs = [given.get(axis, (0, 0)) for axis in range(x.ndim)]
    if any((low + size + high < 0) is True for (low, high), size in zip(pairs, x.shape, strict=True)):
        raise ValueError(f"the pads {pads} remove more than the shape {x.shape} has")
    amounts, cuts = ([(max_size(sign * low, 0), max_size(sign * high, 0)) for low, high in pairs] for sign in (1, -1))
    padded = [axis for axis, pair in enumerate(amounts) if not same(pair, (0, 0))]
    if mode == "constant":
        return _crop(_fill(node, x, amounts) if padded else x, cuts)
    x = _crop(x, cuts)
    for axis in padded:
        before, after = _borders(x, axis, amounts[axis], mode)
        x = ops.concatenate([before, x, after], axis)
    return x


def _borders(x: Value, axis: int, amounts: tuple[Size, Size], mode: Any) -> list[Value]:
    """Returns what comes before and after an axis. Only these need a table of indices."""
    size, (low, high) = x.shape[axis], amounts
    if isinstance(size, int) and isinstance(low, int) and isinstance(high, int):
        before, _, after = np.split(np.pad(np.arange(size), (low, high), mode), [low, low + size])
        return [ops.take(x, positions, axis) for positions in (before, after)]
    admit((size != 0) | (low + high == 0), f"cannot pad an empty axis in the mode {mode!r}")

    borders = ops.arange(low) - low, ops.arange(high) + size
    return [gather(x, _fold_back(positions, size, mode), axis) for positions in borders]


def _fold_back(positions: Value, size: Value | Size, mode: str) -> Value:
    """Returns the elements of an axis that stand for positions outside it."""
    at_least: Any = ops.maximum if isinstance(size, Value) else max_size
    if mode != "reflect":
        return ops.clip(positions, 0, size - 1) if mode == "edge" else positions % at_least(size, 1)
    period = at_least(2 * size - 2, 1)
    return ops.minimum(positions % period, period - positions % period)


def _pad_by_gather(node: Node, x: Value, axis: int, amounts: tuple[Size, Size], mode: str) -> Value:
    """Pads one axis by amounts of unknown sign. Only the new size needs an extent."""
    size, (low, high) = x.shape[axis], map(to_value, amounts)
    steps = ops.arange(new := nonnegative(to_size(size + sum(amounts))))
    if mode == "constant":
        filled = _fill(node, x, [(0, int(other == axis)) for other in range(x.ndim)])
        return gather(filled, ops.where((steps >= low) & (steps - low < size), steps - low, size), axis)
    # The other modes repeat what is left after cropping.
    kept = size + ops.minimum(low, 0) + ops.minimum(high, 0)
    ops.require((kept > 0) | (new == 0), f"cannot pad an empty axis in the mode {mode!r}")
    return gather(x, _fold_back(steps - ops.maximum(low, 0), kept, mode) - ops.minimum(low, 0), axis)


def _fill(node: Node, x: Value, amounts: list[tuple[Size, Size]]) -> Value:
    fill = node.constant(2) if node.has_input(2) else np.asarray(node.attribute("value", 0))
    if fill is not None:
        return ops.pad(x, amounts, constant_values=fill.item())
    return ops.where(ops.pad(ops.ones(x.shape, bool), amounts), ops.pad(x, amounts), node.input(2).reshape(()))


def _crop(x: Value, cuts: list[tuple[Size, Size]]) -> Value:
    return x[tuple(ops.span(low, size - low - high) for (low, high), size in zip(cuts, x.shape, strict=True))]
