"""Operators whose results are as long as their data makes them."""

import numpy as np

from ... import ops
from ..._builder.extents import Size, min_size, same
from ..._builder.gathers import gather
from ..._builder.shapes import to_axis
from ..._builder.sizes import admit_equal
from ..._builder.value import Value
from ..._types import Array
from .._node import Node
from .._numbers import is_unsettled
from .._registry import operator


@operator("NonZero")
def non_zero(node: Node) -> Value | Array:
    if (constant := node.constant(0)) is not None:
        return np.argwhere(constant).T.astype(np.int64)
    if not (x := node.input(0)).ndim:
        return ops.zeros((0, *ops.flatnonzero(x).shape), np.int64)
    return ops.stack(ops.nonzero(x))


@operator("Compress")
def compress(node: Node) -> Value:
    axis = node.attribute("axis", None)
    if (constant := node.constant(1)) is not None:
        return ops.take(node.input(0), np.flatnonzero(constant), axis)
    return ops.compress(node.input(1), node.input(0), axis)


@operator("Unique")
def unique(node: Node) -> list[Value]:
    x, axis = node.input(0), node.attribute("axis", None)
    x, axis = (x.reshape(x.size), 0) if axis is None else (x, to_axis(axis, x.ndim))
    values, first, inverse, counts = ops.unique(x, True, True, True, axis)
    if node.attribute("sorted"):
        return [values, first, inverse, counts]
    order = ops.argsort(first)
    ranks = ops.zeros(order.shape, np.int64).at[order].set(ops.arange(order.shape[0]))
    return [gather(values, order, axis), gather(first, order, 0), gather(ranks, inverse, 0), gather(counts, order, 0)]


@operator("NonMaxSuppression")
def non_max_suppression(node: Node) -> Value:
    """Returns the batch, the class and the position of each box that is kept."""
    boxes, scores = node.input(0), node.input(1)
    if not boxes.ndim == scores.ndim == 3 or not admit_equal(
        boxes.shape, (scores.shape[0], scores.shape[2], 4), "the boxes and their scores"
    ):
        raise ValueError(f"the boxes {boxes.shape} do not suit the scores {scores.shape}")
    batch, classes, count = scores.shape
    boxes = boxes.reshape(batch, count, 4)
    if node.attribute("center_point_box"):
        centers, halves = boxes[..., :2], boxes[..., 2:] / 2
        boxes = ops.concatenate([centers - halves, centers + halves], -1)
    if same((batch, classes), (1, 1)):
        return ops.pad(_suppress(node, boxes[0], scores[0, 0])[:, None], [(0, 0), (2, 0)])
    # A table with a row for each batch and class bounds the result, as a list that grows in the loop would not.
    most = _most_kept(node, count)

    def fill_row(_: tuple[()], pair: Value) -> tuple[tuple[()], Value]:
        image = ops.span(pair // classes, 1)
        kept = _suppress(node, boxes[image][0], scores[image, ops.span(pair % classes, 1)][0, 0])
        return (), ops.full(most, -1).at[ops.span(0, kept.shape[0])].set(kept)

    table = ops.scan(fill_row, (), ops.arange(batch * classes))[1].reshape(batch, classes, most)
    images, kinds, _ = ops.nonzero(is_kept := table >= 0)
    return ops.stack([images, kinds, table[is_kept]], 1)


def _most_kept(node: Node, count: Size) -> Size:
    (limit,) = node.signed(2) or [0]
    return count if is_unsettled(limit) or (limit >= 0) is not True else min_size(limit, count)


def _suppress(node: Node, boxes: Value, scores: Value) -> Value:
    (limit,) = node.signed(2) or [0]
    overlap = node.input(3).reshape(()) if node.has_input(3) else 0
    most = node.input(2).reshape(()) if is_unsettled(limit) else limit
    if not node.has_input(4):
        return ops.suppress_boxes(boxes, scores, overlap, most)
    passes = scores > node.input(4).reshape(())
    return gather(ops.flatnonzero(passes), ops.suppress_boxes(boxes[passes], scores[passes], overlap, most), 0)
