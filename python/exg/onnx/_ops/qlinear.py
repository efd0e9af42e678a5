"""ONNX Runtime's operators between quantized tensors. Each dequantizes, computes in float32, and quantizes."""

from ... import ops
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from ._scaling import read_scale, read_zero_point
from ._windows import options, read_slides
from .softmax import normalize


def _reals(node: Node, position: int) -> Value:
    """Dequantizes an input by the two that follow it."""
    return ops.dequantize(node.input(position), read_scale(node, position + 1), read_zero_point(node, position + 2))


def _result(node: Node, y: Value, scale: int, like: int = 0) -> Value:
    """Quantizes by the input `scale` and the one that follows it, to the type of the input `like`."""
    return ops.quantize(y, read_scale(node, scale), read_zero_point(node, scale + 1), dtype=node.tensor(like).dtype)


@operator("com.microsoft.QLinearAdd")
def qlinear_add(node: Node) -> Value:
    return _result(node, _reals(node, 0) + _reals(node, 3), 6)


@operator("com.microsoft.QLinearMul")
def qlinear_mul(node: Node) -> Value:
    return _result(node, _reals(node, 0) * _reals(node, 3), 6)


@operator("com.microsoft.QLinearSigmoid")
def qlinear_sigmoid(node: Node) -> Value:
    return _result(node, ops.sigmoid(_reals(node, 0)), 3)


@operator("com.microsoft.QLinearLeakyRelu")
def qlinear_leaky_relu(node: Node) -> Value:
    x = _reals(node, 0)
    return _result(node, ops.where(x < 0, x * node.attribute("alpha"), x), 3)


@operator("com.microsoft.QLinearSoftmax")
def qlinear_softmax(node: Node) -> Value:
    return _result(node, normalize(ops.softmax, _reals(node, 0), node.attribute("axis"), node.attribute("opset")), 3)


@operator("com.microsoft.QLinearWhere")
def qlinear_where(node: Node) -> Value:
    return _result(node, ops.where(node.input(0), _reals(node, 1), _reals(node, 4)), 7, like=1)


@operator("com.microsoft.QLinearConcat")
def qlinear_concat(node: Node) -> Value:
    if len(node.items) % 3 != 2:
        node.refuse("each tensor must come with a scale and a zero point")
    # Each part is requantized by itself, so that no floats are joined.
    parts = [_result(node, _reals(node, position), 0, like=1) for position in range(2, len(node.items), 3)]
    return ops.concatenate(parts, node.attribute("axis"))


@operator("com.microsoft.QLinearAveragePool")
def qlinear_average_pool(node: Node) -> Value:
    """Unlike in AveragePool, `count_include_pad` also counts what `ceil_mode` takes beyond the padding."""
    x, kernel, is_last = _reals(node, 0), node.attribute("kernel_shape"), node.attribute("channels_last")
    window = options(read_slides(node, x.shape[1:-1] if is_last else x.shape[2:], kernel))
    window |= {"channels_first": not is_last, "count_padding": bool(node.attribute("count_include_pad"))}
    return _result(node, ops.average_pool(x, kernel, **window), 3)


@operator("com.microsoft.QLinearGlobalAveragePool")
def qlinear_global_average_pool(node: Node) -> Value:
    x = _reals(node, 0)
    axes = range(1, x.ndim - 1) if node.attribute("channels_last") else range(2, x.ndim)
    return _result(node, x.mean(axes, keepdims=True), 3)
