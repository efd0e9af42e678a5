"""Products and convolutions of quantized tensors. Their sums are exact, in 32-bit integers."""

from collections.abc import Sequence

import numpy as np

from ..._builder.sizes import check_broadcasts
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from ._operands import Data, along
from ._scaling import COLUMNS, ROWS, add_bias, center, multiply_dynamically, read_scale, read_zero_point, requantize
from .convolutions import FILTERS, convolve


def _centered(node: Node, position: int, zero_point: int, shape: Sequence[int] = ()) -> Value:
    """`shape` is that for a zero point that is a vector."""
    if (dtype := node.tensor(position).dtype) not in (np.int8, np.uint8):
        node.refuse(f"{node.describe(position)} must be int8 or uint8, but is {dtype}")
    return center(node.input(position), read_zero_point(node, zero_point, shape))


def _requantize(node: Node, sums: Value, left: Sequence[int], right: Sequence[int]) -> Value:
    """The shapes are those for the scales of the operands."""
    factor = read_scale(node, 1, left) * read_scale(node, 4, right) / read_scale(node, 6, left)
    return requantize(sums, factor, read_zero_point(node, 7, left), node.tensor(7).dtype)


@operator("MatMulInteger")
def matmul_integer(node: Node) -> Value:
    return _centered(node, 0, 2, ROWS) @ _centered(node, 1, 3, COLUMNS)


@operator("QLinearMatMul", limits="only integers")
def qlinear_matmul(node: Node) -> Value:
    return _requantize(node, _centered(node, 0, 2, ROWS) @ _centered(node, 3, 5, COLUMNS), ROWS, COLUMNS)


@operator("ConvInteger", fixes=FILTERS)
def conv_integer(node: Node) -> Value:
    x = _centered(node, 0, 2)
    return convolve(node, x, _centered(node, 1, 3, along(x.ndim, 0)))


@operator("QLinearConv", fixes=FILTERS)
def qlinear_conv(node: Node) -> Value:
    x = _centered(node, 0, 2)
    sums = convolve(node, x, _centered(node, 3, 5, along(x.ndim, 0)), node.optional(8))
    return _requantize(node, sums, (), along(x.ndim, 1))


@operator("com.microsoft.QGemm")
def qgemm(node: Node) -> Value:
    def matrix(position: int, transpose: str, shape: Sequence[int] = ()) -> Value:
        if (data := node.tensor(position).data).ndim != 2:
            raise ValueError(f"{node.describe(position)} must be a matrix, but has the shape {data.shape}")
        return center(data.T if node.attribute(transpose) else data, read_zero_point(node, position + 2, shape))

    sums = matrix(0, "transA") @ matrix(3, "transB", COLUMNS)
    if node.has_input(6):
        check_broadcasts(node.tensor(6).shape, sums.shape)
        sums += node.input(6)
    factor: Data = node.attribute("alpha") * read_scale(node, 1) * read_scale(node, 4, COLUMNS)
    if not node.has_input(7) and not node.has_input(8):
        return sums.astype(np.float32) * factor
    return requantize(sums, factor / read_scale(node, 7), read_zero_point(node, 8), node.tensor(8).dtype)


@operator("com.microsoft.MatMulIntegerToFloat")
def matmul_integer_to_float(node: Node) -> Value:
    sums = _centered(node, 0, 4, ROWS) @ _centered(node, 1, 5, COLUMNS)
    y = sums.astype(np.float32) * (read_scale(node, 2, ROWS) * read_scale(node, 3, COLUMNS))
    return add_bias(node, 6, y).astype(node.tensor(2).dtype)


@operator("com.microsoft.DynamicQuantizeMatMul")
def dynamic_quantize_matmul(node: Node) -> Value:
    y = multiply_dynamically(node.input(0), _centered(node, 1, 3, COLUMNS), read_scale(node, 2, COLUMNS))
    return add_bias(node, 4, y)
