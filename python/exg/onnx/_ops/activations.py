"""Activations. ONNX's own definitions of these overflow, lose precision, or are missing in older opsets."""

import math

import numpy as np

from ... import ops
from ..._builder.value import Value
from ..._types import kind_of
from .._node import Node
from .._registry import operator
from ._operands import choice, widen
from .elementwise import math_function

# From here on, Mish's factor rounds to 1 even in float64.
_MISH_SATURATION = 20


@operator("LeakyRelu", "PRelu")
def leaky_relu(node: Node) -> Value:
    x = node.input(0)
    slope = node.input(1) if node.op_type == "PRelu" else node.attribute("alpha")
    return ops.where(x < 0, x * slope, x)


def apply_elu(alpha: float, x: Value) -> Value:
    return ops.where(x < 0, math_function("expm1", x) * alpha, x)


@operator("Elu", "Selu")
def elu(node: Node) -> Value:
    y = apply_elu(float(node.attribute("alpha")), node.input(0))
    return y * float(node.attribute("gamma")) if node.op_type == "Selu" else y


@operator("HardSigmoid")
def hard_sigmoid(node: Node) -> Value:
    return ops.clip(node.input(0) * node.attribute("alpha") + node.attribute("beta"), 0, 1)


@operator("Shrink")
def shrink(node: Node) -> Value:
    x, limit, bias = node.input(0), node.attribute("lambd"), node.attribute("bias")
    return ops.where(x < -limit, _shift(x, bias), ops.where(x > limit, _shift(x, -bias), 0))


def _shift(x: Value, amount: float) -> Value:
    """For integers, the sum is rounded toward zero and wraps. It takes no float, which would lose their low bits."""
    if kind_of(x.dtype) == "f":
        return x + amount
    down, up = np.array([math.floor(amount), math.ceil(amount)], np.int64).astype(x.dtype)
    return x + ops.where(x < -amount, up, down)


def apply_softplus(x: Value) -> Value:
    return ops.relu(x) + math_function("log1p", ops.exp(-abs(x)))


@operator("Softplus")
def softplus(node: Node) -> Value:
    return apply_softplus(node.input(0))


@operator("Mish")
def mish(node: Node) -> Value:
    """With `e = exp(x)`, `tanh(softplus(x))` is `e * (e + 2) / (e * (e + 2) + 2)`."""
    x = widen(node.input(0))
    e = ops.exp(ops.minimum(x, _MISH_SATURATION))
    numerator = e * (e + 2)
    return (x * (numerator / (numerator + 2))).astype(node.tensor(0).dtype)


@operator("Gelu")
def gelu(node: Node) -> Value:
    return ops.gelu(node.input(0), approximate=choice(node, "approximate", "none", "tanh") == "tanh")
