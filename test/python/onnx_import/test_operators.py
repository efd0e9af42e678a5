"""Compares the operators that have windows or axes with ONNX's reference evaluator, on random awkward cases."""

import numpy as np
import onnx
import pytest
from one_node import build, check, node
from onnx import helper
from onnx.reference import ReferenceEvaluator

CASES = []


class Random:
    def __init__(self, seed):
        self.generator = np.random.default_rng(seed)

    def number(self, low, high):
        return int(self.generator.integers(low, high + 1))

    def numbers(self, low, high, count):
        return [self.number(low, high) for _ in range(count)]

    def pick(self, *options):
        return options[self.number(0, len(options) - 1)]

    def floats(self, *shape):
        return self.generator.standard_normal(shape, np.float32)

    def integers(self, dtype, *shape):
        return self.generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)

    def window(self, rank):
        """Returns the sizes of an image, and attributes whose window fits it."""
        kernel = self.numbers(1, 3, rank)
        pads = [self.number(0, taps - 1) for taps in kernel * 2]
        steps = {"strides": self.numbers(1, 3, rank), "dilations": self.numbers(1, 2, rank)}
        return self.numbers(5, 8, rank), {"kernel_shape": kernel, "pads": pads, **steps}


def case(function):
    CASES.append(function)
    return function


@case
def conv(r):
    (sizes, window), groups = r.window(r.number(1, 3)), r.number(1, 2)
    if r.pick(True, False):
        window |= {"auto_pad": r.pick("SAME_UPPER", "SAME_LOWER"), "pads": None, "dilations": None}
    filters = r.floats(3 * groups, 2, *window["kernel_shape"])
    return node("Conv", r.floats(2, 2 * groups, *sizes), filters, r.floats(3 * groups), group=groups, **window)


@case
def conv_transpose(r):
    sizes, window = r.window(r.number(1, 3))
    extra = [r.number(0, stride - 1) for stride in window["strides"]]
    filters = r.floats(3, 2, *window["kernel_shape"])
    return node("ConvTranspose", r.floats(2, 3, *sizes), filters, r.floats(2), output_padding=extra, **window)


@case
def col2im(r):
    sizes, window = r.window(2)
    kernel = np.array(window.pop("kernel_shape"))
    room = sizes + np.reshape(window["pads"], (2, 2)).sum(0) - (kernel - 1) * window["dilations"] - 1
    blocks = r.floats(2, 2 * kernel.prod(), (room // window["strides"] + 1).prod())
    return node("Col2Im", blocks, np.array(sizes), kernel, **window)


@case
def deform_conv(r):
    inputs = r.floats(1, 4, 4, 5), r.floats(2, 2, 2, 2), r.floats(1, 16, 2, 4), r.floats(2), r.floats(1, 8, 2, 4)
    return node("DeformConv", *inputs, group=2, offset_group=2, pads=[1, 0, 0, 1], strides=[2, 1], dilations=[1, 2])


@case
def max_pool(r):
    sizes, window = r.window(2)
    window["strides"][0] = 2
    return node("MaxPool", r.floats(2, 2, *sizes), outputs=2, ceil_mode=r.number(0, 1), **window)


@case
def average_pool(r):
    sizes, window = r.window(r.number(1, 3))
    return node("AveragePool", r.floats(1, 2, *sizes), count_include_pad=r.number(0, 1), **window)


@case
def lrn(r):
    return node("LRN", r.floats(2, 6, 3, 2), size=r.pick(1, 3, 5), alpha=0.5, beta=r.pick(0.75, 0.6))


@case
def batch_normalization(r):
    return node("BatchNormalization", r.floats(2, 3, *r.numbers(1, 3, r.number(0, 3))), *abs(r.floats(4, 3)))


@case
def reduce(r):
    name = r.pick("L1", "L2", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare")
    axes = r.generator.permutation(4)[: r.number(0, 3)] - r.pick(0, 4)
    return node(f"Reduce{name}", r.floats(*r.numbers(1, 4, 4)), axes, keepdims=r.number(0, 1))


@case
def arg_extreme(r):
    x = r.floats(3, 5, 4).round()
    return node(r.pick("ArgMax", "ArgMin"), x, axis=r.number(-3, 2), select_last_index=r.number(0, 1))


@case
def cum_sum(r):
    axis = np.array(r.number(-3, 2))
    return node("CumSum", r.floats(3, 1, 4), axis, reverse=r.number(0, 1), exclusive=r.number(0, 1))


@case
def top_k(r):
    x = r.pick((3 * r.floats(2, 450, 3)).round(), r.integers(np.int64, 2, 450, 3))
    return node("TopK", x, np.array([r.pick(1, 7, 400, 450)]), outputs=2, axis=1, largest=r.number(0, 1))


@case
def det(r):
    size = r.number(1, 5)
    return node("Det", r.floats(2, 3, size, size).round())


@case
def einsum(r):
    equation, *shapes = r.pick(
        ("...ij,...jk", (2, 1, 3, 4), (1, 5, 4, 2)),
        ("ab,bc,cd->da", (2, 3), (3, 4), (4, 5)),
        ("iji,jk->ki", (3, 2, 3), (2, 4)),
        ("b...a,ca", (2, 3, 4), (5, 4)),
        ("ij,k->k", (2, 3), (4,)),
    )
    return node("Einsum", *(r.floats(*shape) for shape in shapes), equation=equation)


@case
def recurrence(r):
    (name, gates), layout = r.pick(("LSTM", 4), ("GRU", 3), ("RNN", 1)), r.number(0, 1)
    direction, count = r.pick(("forward", 1), ("reverse", 1), ("bidirectional", 2))
    weights = r.floats(count, 3 * gates, 2), r.floats(count, 3 * gates, 3), r.floats(count, 6 * gates)
    reset = r.number(0, 1) if name == "GRU" else None
    attributes = {"hidden_size": 3, "direction": direction, "layout": layout, "linear_before_reset": reset}
    return node(name, r.floats(4, 5, 2), *weights, outputs=2, **attributes)


@case
def attention(r):
    groups, past = r.pick(1, 2, 4), r.number(1, 3)
    mask = r.floats(*r.pick((), (2, 1), (1, 4)), 3, past + 2)
    inputs = r.floats(2, 4, 3, 5), r.floats(2, groups, 2, 5), r.floats(2, groups, 2, 6), r.pick(None, mask, mask > 0)
    cache = r.floats(2, groups, past, 5), r.floats(2, groups, past, 6)
    return node("Attention", *inputs, *cache, outputs=3, is_causal=r.number(0, 1))


@case
def quantize_blocks(r):
    axis, shape = r.number(0, 1), [5, 5]
    shape[axis] = 3
    parameters = abs(r.floats(*shape)), r.integers(np.int8, *shape)
    name, x = r.pick(("QuantizeLinear", 50 * r.floats(5, 5)), ("DequantizeLinear", r.integers(np.int8, 5, 5)))
    return node(name, x, *parameters, axis=axis, block_size=2)


@case
def qlinear_conv(r):
    sizes, window = r.window(2)
    x = r.integers(np.uint8, 1, 3, *sizes), np.float32(0.02), r.integers(np.uint8)
    filters = r.integers(np.int8, 4, 3, *window["kernel_shape"]), abs(r.floats(4)) / 100, np.zeros(4, np.int8)
    return node("QLinearConv", *x, *filters, np.float32(0.1), np.uint8(128), np.int32([9, -700, 0, 50]), **window)


@case
def resize(r):
    mode = r.pick("nearest", "linear", "cubic")
    attributes = {
        "coordinate_transformation_mode": r.pick(
            "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"
        ),
        "nearest_mode": r.pick("floor", "ceil", "round_prefer_floor", "round_prefer_ceil"),
        "antialias": int(mode != "nearest" and r.number(0, 1)),
        "exclude_outside": int(mode == "cubic" and r.number(0, 1)),
    }
    scales = np.float32([1, 1, *(r.pick(0.25, 0.625, 1.375, 2) for _ in range(2))])
    return node("Resize", r.floats(1, 2, *r.numbers(4, 9, 2)), None, scales, mode=mode, **attributes)


@case
def grid_sample(r):
    mode = r.pick("nearest", "linear", "cubic")
    padding = r.pick("zeros", "reflection", "zeros" if mode == "cubic" else "border")
    inputs = r.floats(2, 2, 3, 4), 1.5 * r.floats(2, 3, 2, 2)
    return node("GridSample", *inputs, mode=mode, padding_mode=padding, align_corners=r.number(0, 1))


@case
def roi_align(r):
    corners = np.sort(5 + 4 * r.floats(3, 2, 2), 1).reshape(3, 4)
    attributes = {
        "mode": r.pick("avg", "max"),
        "sampling_ratio": r.number(0, 2),
        "coordinate_transformation_mode": r.pick("half_pixel", "output_half_pixel"),
    }
    inputs = r.floats(2, 2, 6, 7), corners, np.array([1, 0, 1])
    return node("RoiAlign", *inputs, output_height=2, output_width=3, spatial_scale=0.75, **attributes)


@case
def dft(r):
    inverse, onesided = r.numbers(0, 1, 2)
    x = r.floats(2, 70, 3, 1 if onesided and not inverse else 2)
    return node("DFT", x, np.array(r.pick(7, 67, 70, 135)), np.array(1), inverse=inverse, onesided=onesided)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", CASES)
def test_agrees_with_the_reference(make, seed):
    model, feeds = build(*make(Random(seed)), constant_weights=seed % 2)
    check(model, feeds, ReferenceEvaluator(model).run(None, feeds))


def test_softmax_flattens_before_opset_13():
    x = Random(0).floats(2, 3, 4)
    model, feeds = build(*node("Softmax", x), constant_weights=False, opset=11)
    check(model, feeds, [np.exp(x) / np.exp(x).sum((1, 2), keepdims=True)])


def test_dequantizes_constants_of_a_type_that_the_compiler_lacks():
    weights = helper.make_tensor("x0", onnx.TensorProto.INT4, [3], [-8, 1, 7])
    model, feeds = build(*node("DequantizeLinear", np.int8([0, 0, 0]), np.float32(0.5)), constant_weights=False)
    del model.graph.input[0], feeds["x0"]
    model.graph.initializer.append(weights)
    check(model, feeds, [np.float32([-4, 0.5, 3.5])])
