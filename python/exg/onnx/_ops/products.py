"""Matrix products and determinants."""

import numpy as np

from ... import ops
from ..._builder.extents import fixed, same
from ..._builder.sizes import check_broadcasts
from ..._builder.value import Value
from ..._types import kind_of
from .._node import Node
from .._registry import operator
from .._tensors import Tensor
from ._operands import widen


@operator("MatMul")
def matmul(node: Node) -> Value:
    return node.input(0) @ node.input(1)


@operator("Gemm")
def gemm(node: Node) -> Value:
    product = _matrix(node, 0, "transA") @ _matrix(node, 1, "transB")
    result = _scaled(product, node.attribute("alpha"))
    if node.has_input(2) and (beta := node.attribute("beta")):
        check_broadcasts(node.tensor(2).shape, product.shape)
        result += _scaled(node.input(2), beta)
    return result.astype(product.dtype)


def _matrix(node: Node, position: int, transpose: str) -> Value:
    data = node.tensor(position).data
    if node.attribute(transpose) and data.ndim > 1:
        # A constant is transposed now, so that the compiler can pack it.
        data = data.transpose(*range(data.ndim - 2), -1, -2)
    return Tensor(data).value()


def _scaled(x: Value, factor: float) -> Value:
    if factor == 1:
        return x
    # Whole factors keep integers exact.
    return x * int(factor) if kind_of(x.dtype) == "i" and factor.is_integer() else widen(x) * factor


@operator("Det", fixes="The size of the matrices")
def det(node: Node) -> Value:
    """Gaussian elimination with partial pivoting."""
    x = node.input(0)
    if x.ndim < 2 or len(set(fixed(x.shape[-2:]))) > 1:
        raise ValueError(f"expected square matrices, not the shape {x.shape}")
    if same(x.size, 0):
        return ops.ones(x.shape[:-2], x.dtype)
    size = int(x.shape[-1])
    rows = np.arange(size).reshape(size, 1)

    def eliminate(step: Value, state: tuple[Value, Value]) -> tuple[Value, Value]:
        matrices, product = state
        here = ops.span(step, 1)
        best = ops.where(step <= rows, abs(matrices[:, :, here]), -1).argmax(1, keepdims=True)
        pivot_row = ops.take_along_axis(matrices, best, 1)
        pivot = pivot_row[:, :, here]
        # The pivot's row is not read again, so half of the exchange is enough.
        matrices = ops.where(best == rows, matrices[:, here], matrices)
        factors = ops.where((step < rows) & (pivot != 0), matrices[:, :, here] / pivot, 0)
        return matrices - factors * pivot_row, product * ops.where(best == step, pivot, -pivot)

    matrices = widen(x).reshape(-1, size, size)
    _, product = ops.for_loop(0, size, eliminate, (matrices, ops.ones((matrices.shape[0], 1, 1), matrices.dtype)))
    return ops.reshape(product, x.shape[:-2]).astype(x.dtype)
