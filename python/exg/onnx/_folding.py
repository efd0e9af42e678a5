"""Shape arithmetic, which ONNX's reference implementation evaluates at import."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import onnx
from onnx.reference.ops import load_op

from .._types import Array
from ._node import Node
from ._tensors import Item, Tensor

# Anything larger is data, and left to compiled code.
MAX_ELEMENTS = 256

_OPERATORS = frozenset({
    "Abs", "Add", "And", "BitShift", "BitwiseAnd", "BitwiseNot", "BitwiseOr", "BitwiseXor", "Cast", "Ceil", "Clip",
    "Concat", "ConstantOfShape", "CumSum", "Div", "Equal", "Expand", "Flatten", "Floor", "Gather", "GatherElements",
    "GatherND", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Min", "Mod", "Mul", "Neg", "Not", "Or",
    "Pad", "Pow", "Range", "Reciprocal", "ReduceMax", "ReduceMin", "ReduceProd", "ReduceSum", "Relu", "Reshape",
    "Round", "ScatterElements", "ScatterND", "Sign", "Slice", "Split", "Sqrt", "Squeeze", "Sub", "Sum", "Tile",
    "Transpose", "Unsqueeze", "Where", "Xor",
})  # fmt: skip


def are_small(items: Iterable[Item | None]) -> bool:
    return all(item is None or (isinstance(item, Tensor) and item.data.size <= MAX_ELEMENTS) for item in items)


def is_arithmetic(node: Node) -> bool:
    """Whether the node can be evaluated at import, if need be by specializing the module."""
    tensors = [item for item in node.items if isinstance(item, Tensor)]
    return (
        node.op_type in _OPERATORS
        and node.schema is not None
        and not node.schema.domain
        and are_small(node.items)
        and all(tensor.specialize or tensor.constant is not None for tensor in tensors)
    )


def evaluate(node: Node, results: Sequence[Item | None]) -> list[Array]:
    """Returns the contents of `results`, which the translation of a node of shape arithmetic gave."""
    inputs = [item.static() if isinstance(item, Tensor) else None for item in node.items]
    divisor = inputs[1] if node.op_type in ("Div", "Mod") else None
    if divisor is not None and divisor.dtype.kind in "iu" and not divisor.all():
        node.refuse("it divides an integer by zero")
    context = {"log": lambda *_: None, "opsets": {"": node.opset}, "new_ops": {}}
    proto = onnx.NodeProto(op_type=node.op_type, input=node.proto.input, output=node.proto.output)
    proto.attribute.extend(node.proto.attribute)
    implementation = load_op("", node.op_type, node.opset)(proto, context)
    with np.errstate(all="ignore"):
        arrays = implementation.run(*inputs)
    return [
        np.asarray(array).astype(result.dtype).reshape(result.shape)
        for array, result in zip(arrays, results, strict=False)
        if isinstance(result, Tensor)
    ]
