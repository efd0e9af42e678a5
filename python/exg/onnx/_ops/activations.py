"""Activations. ONNX's own definitions of these overflow, lose precision, or are missing in older opsets."""

from ... import ops
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from .elementwise import math_function


@operator("LeakyRelu", "PRelu")
def leaky_relu(node: Node) -> Value:
    x = node.input(0)
    slope = node.input(1) if node.op_type == "PRelu" else node.attribute("alpha")
    return ops.where(x < 0, x * slope, x)


@operator("Elu", "Selu")
def elu(node: Node) -> Value:
    x = node.input(0)
    y = ops.where(x < 0, math_function("expm1", x) * float(node.attribute("alpha")), x)
    return y * float(node.attribute("gamma")) if node.op_type == "Selu" else y


@operator("HardSigmoid")
def hard_sigmoid(node: Node) -> Value:
    return ops.clip(node.input(0) * node.attribute("alpha") + node.attribute("beta"), 0, 1)


@operator("Softplus")
def softplus(node: Node) -> Value:
    x = node.input(0)
    return ops.relu(x) + math_function("log1p", ops.exp(-abs(x)))


@operator("Gelu")
def gelu(node: Node) -> Value:
    if (approximation := node.attribute("approximate")) not in ("none", "tanh"):
        node.refuse(f"there is no approximation {approximation!r}")
    return ops.gelu(node.input(0), approximate=approximation == "tanh")
