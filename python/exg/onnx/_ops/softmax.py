"""Softmax, its relatives, and the losses of classification."""

from collections.abc import Callable

import numpy as np

from ... import ops
from ..._builder.extents import product, same
from ..._builder.gathers import gather
from ..._builder.reductions import extreme, position
from ..._builder.shapes import positions_along, to_axis
from ..._builder.sizes import agree
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from ._operands import choice, widen
from .elementwise import math_function


def _softmax(x: Value, axis: int) -> Value:
    if x.dtype != np.float16 or (x.shape[axis] > int(np.finfo(np.float16).max)) is not False:
        return ops.softmax(x, axis)
    # ONNX's definition rounds each step to float16. Follow it, where the sum cannot overflow.
    powers = ops.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def _log_softmax(x: Value, axis: int) -> Value:
    """Unlike `ops.log_softmax`, keeps the digits of a result near 0: one maximum stays out of the sum, for log1p."""
    wide = widen(x)
    shifted = wide - extreme("max", wide, axis, keepdims=True)
    is_maximum = shifted == 0
    ties = is_maximum.astype(wide.dtype).sum(axis, keepdims=True) - 1
    others = ops.where(is_maximum, 0, ops.exp(shifted)).sum(axis, keepdims=True)
    return (shifted - math_function("log1p", others + ties)).astype(x.dtype)


def _hardmax(x: Value, axis: int) -> Value:
    return (position("max", x, axis, keepdims=True) == positions_along(x.shape, axis)).astype(x.dtype)


_FUNCTIONS: dict[str, Callable[[Value, int], Value]] = {
    "Hardmax": _hardmax,
    "LogSoftmax": _log_softmax,
    "Softmax": _softmax,
}


@operator(*_FUNCTIONS)
def along_axis(node: Node) -> Value:
    return normalize(_FUNCTIONS[node.op_type], node.input(0), node.attribute("axis"), node.opset)


def normalize(function: Callable[[Value, int], Value], x: Value, axis: int, opset: int) -> Value:
    axis = to_axis(axis, x.ndim)
    if same(x.size, 0):
        return x
    # Before opset 13, all axes from `axis` on count as one.
    rows = x if opset >= 13 else x.reshape(*x.shape[:axis], product(x.shape[axis:]))
    return function(rows, axis).reshape(x.shape)


@operator("NegativeLogLikelihoodLoss")
def negative_log_likelihood_loss(node: Node) -> Value:
    return _loss(node, widen(node.input(0)))


@operator("SoftmaxCrossEntropyLoss")
def softmax_cross_entropy_loss(node: Node) -> list[Value]:
    scores = node.input(0)
    log_probabilities = _log_softmax(widen(scores), 1)
    return [_loss(node, log_probabilities), log_probabilities.astype(scores.dtype)]


def _loss(node: Node, log_probabilities: Value) -> Value:
    labels, ignored = node.input(1).astype(np.int64), node.attribute("ignore_index", None)
    by_label = ops.moveaxis(log_probabilities, 1, -1)
    if agree(labels.shape, by_label.shape[:-1]) is None:
        raise ValueError(f"the labels must have the shape {by_label.shape[:-1]}, not {labels.shape}")
    counts = ops.ones(labels.shape, bool) if ignored is None else labels != ignored
    labels = ops.where(counts, labels, 0)
    weights = counts.astype(by_label.dtype)
    if node.has_input(2):
        weights = ops.where(counts, gather(widen(node.input(2)), labels, 0), 0)
    losses = ops.where(counts, -gather(by_label, labels, labels.ndim, labels.ndim) * weights, 0)
    if (reduction := choice(node, "reduction", "mean", "sum", "none")) != "none":
        losses = losses.sum() / weights.sum() if reduction == "mean" else losses.sum()
    return losses.astype(node.tensor(0).dtype)
