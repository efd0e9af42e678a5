"""Operators that rescale a tensor by its statistics, and dropout."""

from collections.abc import Sequence

import numpy as np

from ... import ops
from ..._builder.extents import product
from ..._builder.shapes import to_axes, to_axis
from ..._builder.sizes import admit
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from ._operands import along, widen
from .reductions import magnitude, magnitude_power


def _moments(x: Value, axes: Sequence[int]) -> tuple[Value, Value]:
    """Returns the mean and the variance, with the axes kept."""
    mean = x.mean(axes, keepdims=True)
    return mean, ((x - mean) ** 2).mean(axes, keepdims=True)


def _per_channel(node: Node, position: int, x: Value) -> Value:
    return node.input(position).astype(x.dtype).reshape(along(x.ndim, 1))


@operator("BatchNormalization", limits="training only from opset 14 on")
def batch_normalization(node: Node) -> Value | list[Value]:
    dtype, x, epsilon = node.tensor(0).dtype, widen(node.input(0)), node.attribute("epsilon")
    if not node.attribute("spatial", 1) or (node.opset < 14 and any(map(node.has_output, range(1, 5)))):
        node.refuse("statistics for each pixel, and training before opset 14, are not supported")
    is_training = node.attribute("training_mode", 0)
    constants = [array for position in range(1, 5) if (array := node.constant(position)) is not None]
    if len(constants) == 4 and not is_training:
        gamma, beta, center, spread = (array.astype(np.float64).reshape(along(x.ndim, 1)) for array in constants)
        factor = gamma / np.sqrt(spread + epsilon)
        return ops.asarray(x * factor.astype(x.dtype) + (beta - center * factor).astype(x.dtype), dtype)
    scale, bias, *running = (_per_channel(node, position, x) for position in range(1, 5))
    mean, variance = _moments(x, [0, *range(2, x.ndim)]) if is_training else running
    y = ((x - mean) * (scale * ops.rsqrt(variance + epsilon)) + bias).astype(dtype)
    if not is_training:
        return y
    momentum = node.attribute("momentum")
    updated = [old * momentum + new * (1 - momentum) for old, new in zip(running, (mean, variance), strict=True)]
    return [y, *(value.reshape(-1).astype(node.tensor(3).dtype) for value in updated)]


@operator("LayerNormalization")
def layer_normalization(node: Node) -> Value | list[Value]:
    x, epsilon = node.input(0), node.attribute("epsilon")
    axis = to_axis(node.attribute("axis"), x.ndim)
    y = ops.layer_norm(x, node.input(1), node.optional(2), axis=axis, epsilon=epsilon)
    if not node.has_output(1) and not node.has_output(2):
        return y
    mean, variance = _moments(widen(x), range(axis, x.ndim))
    stash = node.dtype("stash_type")
    return [y, mean.astype(stash), ops.rsqrt(variance + epsilon).astype(stash)]


@operator("RMSNormalization")
def rms_normalization(node: Node) -> Value:
    x, scale = widen(node.input(0)), node.input(1)
    return ops.rms_norm(x, scale, axis=node.attribute("axis"), epsilon=node.attribute("epsilon")).astype(scale.dtype)


@operator("InstanceNormalization")
def instance_normalization(node: Node) -> Value:
    x = node.input(0)
    scale, bias = (_per_channel(node, position, x) for position in (1, 2))
    return ops.layer_norm(x, scale, bias, axis=2, epsilon=node.attribute("epsilon"))


@operator("GroupNormalization")
def group_normalization(node: Node) -> Value:
    x, groups = node.input(0), node.attribute("num_groups")
    admit(groups > 0 and x.shape[1] % groups == 0, "cannot split {} channels into {} groups", x.shape[1], groups)
    grouped = x.reshape(x.shape[0], groups, x.shape[1] // groups * product(x.shape[2:]))
    normalized = ops.layer_norm(widen(grouped), axis=2, epsilon=node.attribute("epsilon")).reshape(x.shape)
    # Before opset 21 these have an element for each group, and since then for each channel.
    scale, bias = (
        ops.broadcast_to(node.input(position).reshape(groups, -1), (groups, x.shape[1] // groups)).reshape(
            along(x.ndim, 1)
        )
        for position in (1, 2)
    )
    return (normalized * scale + bias).astype(x.dtype)


@operator("MeanVarianceNormalization")
def mean_variance_normalization(node: Node) -> Value:
    x = widen(node.input(0))
    mean, variance = _moments(x, sorted(to_axes(node.attribute("axes") or range(x.ndim), x.ndim)))
    epsilon: float = node.attribute("epsilon", 1e-9)
    return ((x - mean) / (ops.sqrt(variance) + epsilon)).astype(node.tensor(0).dtype)


@operator("LpNormalization")
def lp_normalization(node: Node) -> Value:
    x, p = widen(node.input(0)), node.attribute("p")
    axis = to_axis(node.attribute("axis"), x.ndim)
    x /= magnitude(x, [axis])
    length = magnitude_power(magnitude_power(x, p).sum(axis, keepdims=True), 1 / p)
    return (x / ops.where(length == 0, 1, length)).astype(node.tensor(0).dtype)


@operator("LRN")
def local_response_normalization(node: Node) -> Value:
    x, size = widen(node.input(0)), node.attribute("size")
    # Taken as channels-last, the channels are the one spatial axis.
    squares = (x * x).reshape(*x.shape[:2], product(x.shape[2:]))
    mean = ops.average_pool(squares, size, strides=1, padding=((size - 1) // 2, size // 2), count_padding=True)
    base = node.attribute("bias") + node.attribute("alpha") * mean.reshape(x.shape)
    beta = node.attribute("beta")
    # Roots are much cheaper than a power, and nearly all models keep this default.
    factor = ops.rsqrt(base * ops.sqrt(base)) if beta == 0.75 else base**-beta
    return (x * factor).astype(node.tensor(0).dtype)
