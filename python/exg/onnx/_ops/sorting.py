"""TopK."""

import math

import numpy as np

from ... import ops
from ..._builder.dtypes import flip_order
from ..._builder.gathers import gather
from ..._builder.shapes import to_axis
from ..._builder.tracing import emit
from ..._builder.value import Value
from ..._types import kind_of
from .._node import Node
from .._registry import operator
from ._operands import widen

# A step of the sort takes about as long as selecting this many elements.
_SORT_STEP_COST = 8


@operator("TopK")
def top_k(node: Node) -> list[Value]:
    """Of equal elements the first wins. NaN is the largest."""
    x, (k,) = node.input(0), node.integers(1, "k") or []
    axis = to_axis(node.attribute("axis"), x.ndim)
    x = ops.moveaxis(x, axis, -1)
    *batch, size = x.shape
    if not 0 <= k <= size:
        node.refuse(f"cannot take {k} of {size} elements")
    rows = x.reshape(math.prod(batch), size)
    keys = _keys(rows) if node.attribute("largest", 1) else ~_keys(rows)
    if not k or not x.size:
        order = ops.zeros((len(rows), k), np.int64)
    elif k <= _SORT_STEP_COST * max(len(_network(size)), 1):
        order = _select(keys, k)
    else:
        order = _sort(keys)[:, :k]
    return [ops.moveaxis(y.reshape([*batch, k]), -1, axis) for y in (gather(rows, order, 1, 1), order)]


def _keys(x: Value) -> Value:
    """Returns signed integers that are ordered as `x` is."""
    x = widen(x)
    signed = np.dtype(f"i{x.dtype.itemsize}")
    if kind_of(x.dtype) != "f":
        return flip_order(x).astype(signed)
    magnitudes = emit("arith.bitcast $0 : $type0 to $results", [abs(x)], x.shape, signed)
    return ops.where(x != x, np.iinfo(signed).max, ops.where(x < 0, -magnitudes, magnitudes))


def _select(keys: Value, count: int) -> Value:
    """Returns the positions of the largest keys of each row, finding one at a time."""
    size = keys.shape[1]
    positions = ops.arange(size)

    def step(is_free: Value, _: Value) -> tuple[Value, Value]:
        best = ops.where(is_free, keys, np.iinfo(keys.dtype).min).max(1, keepdims=True)
        found = ops.where(is_free & (keys == best), positions, size - 1).min(1)
        return is_free & (positions != found[:, None]), found

    _, order = ops.scan(step, ops.ones(keys.shape, bool), ops.arange(count))
    return ops.transpose(order)


def _network(size: int) -> list[tuple[int, int]]:
    """Returns the steps of a bitonic sort: the length of the runs that it builds, and the distance that it compares."""
    return [(2 << run, 1 << gap) for run in range((size - 1).bit_length()) for gap in range(run, -1, -1)]


def _sort(keys: Value) -> Value:
    """Returns the positions of the keys of each row in descending order, and then some beyond the row."""
    size = keys.shape[1]
    positions = ops.arange(1 << (size - 1).bit_length())

    def step(state: tuple[Value, Value], lengths: Value) -> tuple[tuple[Value, Value], tuple[()]]:
        (key, origin), (run, distance) = state, lengths
        other_key, other_origin = (gather(part, positions ^ distance, 1) for part in state)
        precedes = (key > other_key) | ((key == other_key) & (origin < other_origin))
        stays = precedes == (((positions & run) == 0) == ((positions & distance) == 0))
        return (ops.where(stays, key, other_key), ops.where(stays, origin, other_origin)), ()

    padded = ops.pad(keys, [(0, 0), (0, len(positions) - size)], constant_values=np.iinfo(keys.dtype).min)
    (_, order), _ = ops.scan(step, (padded, ops.broadcast_to(positions, padded.shape)), np.array(_network(size)))
    return ops.asarray(order)
