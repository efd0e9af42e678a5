"""Finds operators that an exporter has spelled out, where the operator itself is more accurate."""

from __future__ import annotations

from collections.abc import Mapping

import onnx

from ._node import Node
from ._schemas import find_schema

# From here on LogSoftmax works along a single axis.
_MIN_OPSET = 13


def recognize(node: Node) -> Node:
    """Returns a LogSoftmax for the last node of `s - log(sum(exp(s)))` with `s = x - max(x)`, and others as they are.

    Spelled out, it loses all digits of a result near 0. The compiler removes the nodes that are no longer used.
    """
    if node.op_type != "Sub" or node.opset < _MIN_OPSET:
        return node
    producers, (shifted, logarithm) = node.scope.producers, node.proto.input
    normalizer = _follow(producers, logarithm, "Log", "ReduceSum", "Exp")
    shift = _follow(producers, shifted, "Sub")
    maximum = _follow(producers, shift[0].proto.input[1], "ReduceMax") if shift else []
    if not (normalizer and maximum):
        return node
    x, axis = shift[0].proto.input[0], _kept_axis(maximum[0])
    if axis is None or axis != _kept_axis(normalizer[1]):
        return node
    if normalizer[2].proto.input[0] != shifted or maximum[0].proto.input[0] != x:
        return node
    proto = onnx.helper.make_node("LogSoftmax", [x], node.proto.output, axis=axis)
    return Node(proto, shift[0].items[:1], find_schema("", "LogSoftmax", node.opset), node.scope, node.name)


def _follow(producers: Mapping[str, Node], name: str, *op_types: str) -> list[Node]:
    """Returns the chain of producers through first inputs if it has these operators, or else nothing."""
    chain = []
    for op_type in op_types:
        if (producer := producers.get(name)) is None or producer.op_type != op_type:
            return []
        chain.append(producer)
        name = producer.proto.input[0]
    return chain


def _kept_axis(reduction: Node) -> int | None:
    if not reduction.attribute("keepdims") or (reduction.has_input(1) and reduction.constant(1) is None):
        return None
    axes = reduction.integers(1, "axes") or []
    return axes[0] % len(reduction.tensor(0).shape) if len(axes) == 1 else None
