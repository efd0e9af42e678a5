"""The batch_norm ops, which PyTorch's exporters write, as the specification decomposes them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..._builder.extents import product
from ..._builder.syntax import integers
from ..._builder.tracing import emit
from ..._builder.value import Value
from .._elements import INT64
from .._scope import Node, translates
from .._tensors import calculate, convert
from .._values import Known, full, view


def _spread(node: Node, features: Value, like: Value) -> Value:
    return view(features, [node["feature_index"]], like.shape)


def _total(node: Node, x: Value, kind: str = "sum") -> Value:
    axis = node["feature_index"]
    others = integers(other for other in range(x.ndim) if other != axis)
    return emit(f"exg.reduce {kind} $0 axes {others} : $type0 -> $results", [x], [x.shape[axis]], x.dtype)


def _deviation(node: Node, variance: Value) -> Value:
    return calculate("sqrt", calculate("add", variance, full(node["epsilon"], variance.dtype)))


def _standardize(node: Node, x: Value, mean: Value, variance: Value) -> Value:
    centered = calculate("subtract", x, _spread(node, mean, x))
    return calculate("divide", centered, _spread(node, _deviation(node, variance), x))


@translates("batch_norm_inference")
def _infer(node: Node, x: Value, scale: Value, offset: Value, mean: Value, variance: Value) -> Value:
    scaled = calculate("multiply", _spread(node, scale, x), _standardize(node, x, mean, variance))
    return calculate("add", scaled, _spread(node, offset, x))


@translates("batch_norm_training")
def _train(node: Node, x: Value, scale: Value, offset: Value) -> Sequence[Value]:
    mean = _total(node, x, "mean")
    centered = calculate("subtract", x, _spread(node, mean, x))
    variance = _total(node, calculate("multiply", centered, centered), "mean")
    return [_infer(node, x, scale, offset, mean, variance), mean, variance]


@translates("batch_norm_grad")
def _differentiate(node: Node, x: Value, scale: Value, mean: Value, variance: Value, dy: Value) -> Sequence[Value]:
    standard = _standardize(node, x, mean, variance)
    d_scale, d_offset = _total(node, calculate("multiply", dy, standard)), _total(node, dy)
    size = product(size for axis, size in enumerate(x.shape) if axis != node["feature_index"])
    count = convert(Known(np.array(size, object), INT64), x.dtype)
    slope, shift = (_spread(node, calculate("divide", total, count), x) for total in (d_scale, d_offset))
    residual = calculate("subtract", dy, calculate("add", shift, calculate("multiply", standard, slope)))
    gain = _spread(node, calculate("divide", scale, _deviation(node, variance)), x)
    return [calculate("multiply", gain, residual), d_scale, d_offset]
