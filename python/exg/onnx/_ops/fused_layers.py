"""ONNX Runtime's fusions of norms, activations and products."""

import numpy as np

from ... import ops
from ..._builder.shapes import to_axis
from ..._builder.sizes import check_broadcasts
from ..._builder.value import Value
from .._node import Node
from .._registry import Outputs, operator
from ._operands import widen


@operator("SimplifiedLayerNormalization")
def simplified_layer_normalization(node: Node) -> Outputs:
    x, scale, epsilon = widen(node.input(0)), node.input(1), node.attribute("epsilon")
    axis = to_axis(node.attribute("axis"), x.ndim)
    y = ops.rms_norm(x, scale, axis=axis, epsilon=epsilon).astype(scale.dtype)
    return [y, _inverse_rms(x, axis, epsilon).astype(node.dtype("stash_type")) if 1 in node.read else None]


@operator("com.microsoft.SkipLayerNormalization", "com.microsoft.SkipSimplifiedLayerNormalization")
def skip_layer_normalization(node: Node) -> Outputs:
    dtype, x, epsilon = node.tensor(0).dtype, widen(node.input(0)), node.attribute("epsilon")
    check_broadcasts(node.tensor(1).shape, x.shape)
    is_centered = node.op_type == "SkipLayerNormalization"
    total = _add_bias(node, x + node.input(1), 4 if is_centered else 3)
    if is_centered:
        y = ops.layer_norm(total, node.input(2), node.optional(3), epsilon=epsilon)
    else:
        y = ops.rms_norm(total, node.input(2), epsilon=epsilon)
    statistics: list[Value | None] = [None, None]
    if node.read & {1, 2}:
        mean = total.mean(-1, keepdims=True) if is_centered else ops.zeros((*total.shape[:-1], 1), total.dtype)
        statistics = [part.astype(np.float32) for part in (mean, _inverse_rms(total - mean, x.ndim - 1, epsilon))]
    return [y.astype(dtype), *statistics, total.astype(dtype)]


def _inverse_rms(x: Value, axis: int, epsilon: float) -> Value:
    return ops.rsqrt((x * x).mean(range(axis, x.ndim), keepdims=True) + epsilon)


def _add_bias(node: Node, x: Value, position: int) -> Value:
    if not node.has_input(position):
        return x
    check_broadcasts(node.tensor(position).shape, x.shape[-1:])
    return x + node.input(position)


@operator("com.microsoft.Gelu", "com.microsoft.BiasGelu", "com.microsoft.FastGelu")
def gelu(node: Node) -> Value:
    return ops.gelu(_add_bias(node, node.input(0), 1), approximate=node.op_type == "FastGelu")


@operator("com.microsoft.QuickGelu")
def quick_gelu(node: Node) -> Value:
    x = node.input(0)
    return x * ops.sigmoid(x * float(node.attribute("alpha")))


@operator("com.microsoft.FusedMatMul")
def fused_matmul(node: Node) -> Value:
    product, alpha = _factor(node, 0, "A") @ _factor(node, 1, "B"), float(node.attribute("alpha"))
    return product if alpha == 1 else product * alpha


def _factor(node: Node, position: int, letter: str) -> Value:
    x = node.input(position)
    if node.attribute(f"transBatch{letter}"):
        if x.ndim < 3:
            raise ValueError(f"transBatch{letter} needs a rank of at least 3, but {letter} has the shape {x.shape}")
        x = ops.moveaxis(x, 0, -2)
    return ops.swapaxes(x, -1, -2) if node.attribute(f"trans{letter}") and x.ndim > 1 else x
