"""Operators that update elements at run-time indices."""

from collections.abc import Callable

import numpy as np

from ... import ops
from ..._builder import elementwise
from ..._builder.extents import product, same
from ..._builder.gathers import scatter, to_positions
from ..._builder.shapes import to_axis
from ..._builder.sizes import admit_equal
from ..._builder.value import Value
from ..._types import kind_of
from .._node import Node
from .._registry import operator
from ._operands import choice
from .gathers import INDEX_TUPLES, check_element_indices, flat_positions, indices_of, lay_along

_COMBINERS: dict[str, Callable[[Value, Value], Value]] = {
    "add": elementwise.add,
    "mul": elementwise.multiply,
    "max": ops.maximum,
    "min": ops.minimum,
}


@operator("ScatterND", fixes=INDEX_TUPLES)
def scatter_nd(node: Node) -> Value:
    x, indices, updates = node.inputs()
    depth = int(indices.shape[-1])
    if depth > x.ndim or not admit_equal(
        updates.shape, indices.shape[:-1] + x.shape[depth:], "the updates and their places"
    ):
        raise ValueError(f"indices {indices.shape} and updates {updates.shape} do not suit the shape {x.shape}")
    count, row = product(indices.shape[:-1]), x.shape[depth:]
    positions = flat_positions(indices, x.shape[:depth]).reshape(count)
    rows = x.reshape(product(x.shape[:depth]), *row)
    return _update_rows(node, rows, positions, updates.reshape(count, *row)).reshape(x.shape)


@operator("Scatter", "ScatterElements")
def scatter_elements(node: Node) -> Value:
    x, indices, updates = node.input(0), indices_of(node), node.input(2)
    axis = to_axis(node.attribute("axis"), x.ndim)
    check_element_indices(x.shape, indices.shape, axis)
    if not admit_equal(updates.shape, indices.shape, "the updates and the indices"):
        raise ValueError(f"the updates have the shape {updates.shape}, but the indices {indices.shape}")
    chosen = to_positions(indices, x.shape[axis])
    flat = ops.asarray(0)
    for i, size in enumerate(x.shape):
        flat = flat * size + (chosen if i == axis else lay_along(ops.arange(indices.shape[i]), i, x.ndim))
    positions = ops.where((chosen >= 0) & (chosen < x.shape[axis]), flat, -1).reshape(indices.size)
    return _update_rows(node, x.reshape(x.size), positions, updates.reshape(indices.size)).reshape(x.shape)


def _update_rows(node: Node, rows: Value, positions: Value, updates: Value) -> Value:
    reduction = node.attribute("reduction", "none")
    if same(updates.size, 0):
        return rows
    if reduction == "none":
        return scatter(rows, positions, 0, updates)
    if reduction == "mean":
        return _average_rows(rows, positions, updates)
    if reduction not in _COMBINERS:
        node.refuse(f"there is no reduction {reduction!r}")
    return _combine_rows(_COMBINERS[reduction], rows, positions, updates)


def _combine_rows(combine: Callable[[Value, Value], Value], rows: Value, positions: Value, updates: Value) -> Value:
    """Applies the updates one by one, since several may have one position."""

    def step(i: Value, rows: Value) -> Value:
        place = ops.span(positions[i], 1)
        return rows.at[place].set(combine(rows[place], updates[i]))

    combined: Value = ops.for_loop(0, updates.shape[0], step, rows)
    return combined


def _average_rows(rows: Value, positions: Value, updates: Value) -> Value:
    """The sums of 64-bit elements could overflow, so this adds up what each element contributes to its mean."""
    counts = _combine_rows(
        elementwise.add, ops.ones(rows.shape[0], np.int64), positions, ops.ones(updates.shape[0], np.int64)
    )
    is_float = kind_of(rows.dtype) == "f"
    wide = np.float64 if is_float else np.uint64 if rows.dtype.kind == "u" else np.int64
    counts = lay_along(counts, 0, rows.ndim).astype(wide)

    def total(share: Callable[[Value, Value], Value]) -> Value:
        shares = share(updates.astype(wide), counts[positions])
        return _combine_rows(elementwise.add, share(rows.astype(wide), counts), positions, shares)

    if is_float:
        return total(elementwise.divide).astype(rows.dtype)
    return (total(elementwise.floor_divide) + total(elementwise.remainder) // counts).astype(rows.dtype)


@operator("TensorScatter")
def tensor_scatter(node: Node) -> Value:
    cache, update = node.input(0), node.input(1)
    axis = to_axis(node.attribute("axis"), cache.ndim)
    starts = node.input(2) if node.has_input(2) else ops.zeros(cache.shape[0], np.int64)
    positions = starts[:, None] + ops.arange(update.shape[axis])
    if choice(node, "mode", "linear", "circular") == "circular":
        positions %= cache.shape[axis]
    return scatter(cache, positions, axis, update, batch_dims=1)
