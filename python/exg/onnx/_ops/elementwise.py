"""Arithmetic, comparisons and logic."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from ... import ops
from ..._builder import elementwise, powers
from ..._builder.sizes import broadcast_shapes
from ..._builder.tracing import emit
from ..._builder.value import Value
from ..._types import kind_of
from .._node import Node
from .._registry import operator
from ._operands import choice, widen

_DIRECT: dict[str, Callable[..., Value]] = {
    "Abs": ops.abs,
    "Add": elementwise.add,
    "And": elementwise.bitwise_and,
    "BitwiseAnd": elementwise.bitwise_and,
    "BitwiseNot": elementwise.invert,
    "BitwiseOr": elementwise.bitwise_or,
    "BitwiseXor": elementwise.bitwise_xor,
    "Ceil": ops.ceil,
    "Cos": ops.cos,
    "Equal": Value.__eq__,
    "Exp": ops.exp,
    "Floor": ops.floor,
    "Greater": Value.__gt__,
    "GreaterOrEqual": Value.__ge__,
    "Less": Value.__lt__,
    "LessOrEqual": Value.__le__,
    "Log": ops.log,
    "Mul": elementwise.multiply,
    "Neg": elementwise.negative,
    "Not": elementwise.invert,
    "Or": elementwise.bitwise_or,
    "Relu": ops.relu,
    "Round": ops.round,
    "Sigmoid": ops.sigmoid,
    "Sin": ops.sin,
    "Sqrt": ops.sqrt,
    "Sub": elementwise.subtract,
    "Tanh": ops.tanh,
    "Where": ops.where,
    "Xor": elementwise.bitwise_xor,
}


@operator(*_DIRECT)
def direct(node: Node) -> Value:
    return _DIRECT[node.op_type](*node.inputs())


@operator("Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cosh", "Expm1", "Log1p", "Sinh", "Tan")
def transcendental(node: Node) -> Value:
    return math_function(node.op_type.lower(), node.input(0))


def math_function(name: str, x: Value) -> Value:
    """Applies an op of the math dialect, in at least 32 bits."""
    wide = widen(x)
    return emit(f"math.{name} $0 : $results", [wide], wide.shape, wide.dtype).astype(x.dtype)


@operator("Erf")
def erf(node: Node) -> Value:
    x = node.input(0)
    return ops.erf(x).astype(x.dtype)


@operator("Reciprocal")
def reciprocal(node: Node) -> Value:
    return 1 / node.input(0)


@operator("Sign")
def sign(node: Node) -> Value:
    x = node.input(0)
    return ops.where(x > 0, 1, x if x.dtype.kind == "u" else ops.where(x < 0, -1, x))


@operator("Div")
def div(node: Node) -> Value:
    return elementwise.truncating("div", *node.inputs())


@operator("Mod")
def mod(node: Node) -> Value:
    x, y = node.inputs()
    return ops.fmod(x, y) if node.attribute("fmod") else x % y


@operator("Pow")
def pow_(node: Node) -> Value:
    x, constant = node.input(0), node.constant(1)
    if constant is not None and len(numbers := np.unique(constant)) == 1:
        power = powers.raise_to_number(x, float(numbers[0]))
        if power is not None:
            return ops.broadcast_to(power, broadcast_shapes(x.shape, constant.shape))
    if kind_of(node.tensor(1).dtype) != "f":
        return powers.raise_to_integers(x, node.input(1) if constant is None else constant)
    y = node.input(1)
    if x.dtype != y.dtype:
        return (widen(x) ** widen(y) if kind_of(x.dtype) == "f" else x.astype(np.float64) ** y).astype(x.dtype)
    return x**y


@operator("Max", "Min", "Sum")
def variadic(node: Node) -> Value:
    return reduce({"Max": ops.maximum, "Min": ops.minimum, "Sum": elementwise.add}[node.op_type], node.inputs())


@operator("Mean")
def mean(node: Node) -> Value:
    return reduce(elementwise.add, node.inputs()) / len(node.items)


@operator("Clip")
def clip(node: Node) -> Value:
    x = node.input(0)
    if node.opset >= 11:
        return ops.clip(x, *(node.input(i).reshape(()) if node.has_input(i) else None for i in (1, 2)))
    with np.errstate(over="ignore"):
        return ops.clip(x, *(np.asarray(node.attribute(name), x.dtype) for name in ("min", "max")))


@operator("IsNaN")
def is_nan(node: Node) -> Value:
    x = node.input(0)
    return x != x


@operator("IsInf")
def is_inf(node: Node) -> Value:
    x = node.input(0)
    positive, negative = (bool(node.attribute(f"detect_{sign}")) for sign in ("positive", "negative"))
    return ((x == np.inf) & positive) | ((x == -np.inf) & negative)


@operator("BitShift")
def bit_shift(node: Node) -> Value:
    shape = broadcast_shapes(node.tensor(0).shape, node.tensor(1).shape)
    x, amount = (ops.broadcast_to(value, shape) for value in node.inputs())
    direction = choice(node, "direction", "LEFT", "RIGHT")
    op = "shli" if direction == "LEFT" else "shrui" if x.dtype.kind == "u" else "shrsi"
    # Shifting by the width or more gives poison in MLIR, but moves all bits out in ONNX.
    last = 8 * x.dtype.itemsize - 1
    fits = (amount >= 0) & (amount <= last)
    shifted = emit(f"arith.{op} $operands : $results", [x, ops.where(fits, amount, last)], shape, x.dtype)
    return shifted if op == "shrsi" else ops.where(fits, shifted, 0)
