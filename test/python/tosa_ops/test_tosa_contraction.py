"""TOSA's matmul and convolutions, in floating point and quantized, with constant and run-time weights."""

from dataclasses import dataclass

import numpy as np
import pytest
from support.mlir import DTYPES, Constant, constant_if, single
from support.reference import conv, depthwise_conv, widen


@dataclass(frozen=True)
class Arithmetic:
    element: str
    accumulator: str
    input_zp: int = 0
    weight_zp: int = 0
    constant: bool = False  # whether the weights are part of the program

    def operand(self, draw, shape):
        # f16 holds whole numbers only up to 2048.
        return draw.any(shape, "i8") if self.element == "i8" else draw.whole(shape, self.element, 2)

    def zero_points(self):
        return [single(self.input_zp, self.element), single(self.weight_zp, self.element)]


KINDS = {
    "f32": Arithmetic("f32", "f32"),
    "f32_constant": Arithmetic("f32", "f32", constant=True),
    "f16": Arithmetic("f16", "f16"),
    "i8": Arithmetic("i8", "i32"),
    "i8_zero_points": Arithmetic("i8", "i32", -128, 7),
    "i8_zero_points_constant": Arithmetic("i8", "i32", 19, -3, constant=True),
}


def kinds_of(cases):
    """Every case in f32 and quantized, and the first in all kinds."""
    usual = ["f32", "f32_constant", "i8_zero_points_constant"]
    return [(*case, kind) for case in cases for kind in (KINDS if case is cases[0] else usual)]


@pytest.mark.parametrize(
    ("batch", "m", "k", "n", "kind"), kinds_of([(3, 7, 17, 33), (1, 1, 1, 1), (1, 1, 333, 100), (2, 100, 7, 1)])
)
def test_matmul(exg, draw, batch, m, k, n, kind):
    kind = KINDS[kind]
    a, b = kind.operand(draw, (batch, m, k)), kind.operand(draw, (batch, k, n))
    expected = ((widen(a) - kind.input_zp) @ (widen(b) - kind.weight_zp)).astype(DTYPES[kind.accumulator])
    exg.check_tosa("matmul", [a, constant_if(kind.constant, b), *kind.zero_points()], [expected])


def test_matmul_of_f16_into_f32(exg, draw):
    a, b = draw.whole((1, 7, 100), "f16", 100), draw.whole((1, 100, 17), "f16", 100)
    exg.check_tosa("matmul", [a, b, *KINDS["f16"].zero_points()], [(widen(a) @ widen(b)).astype(np.float32)])


def test_matmul_with_a_constant_on_the_left(exg, draw):
    a, b = draw.whole((2, 17, 33)), draw.whole((2, 33, 7))
    exg.check_tosa("matmul", [Constant(a), b, *KINDS["f32"].zero_points()], [a @ b])


def test_matmul_confines_nan_and_infinity(exg, draw):
    a, b = draw.whole((1, 7, 17)), draw.whole((1, 17, 19))
    a[0, 6, 16], b[0, 0, 18] = np.nan, np.inf
    with np.errstate(invalid="ignore"):
        expected = (a[..., None] * b[:, None]).sum(2)
    exg.check_tosa("matmul", [a, b, *KINDS["f32"].zero_points()], [expected])


def check_convolution(exg, draw, op, reference, shapes, kind, *flags, one_bias=False, **window):
    kind = KINDS[kind]
    x, weight = (kind.operand(draw, shape) for shape in shapes)
    sums = reference(widen(x) - kind.input_zp, widen(weight) - kind.weight_zp, **window)
    bias = draw.whole((1,) if one_bias else sums.shape[-1:], kind.accumulator, 50)
    operands = [x, constant_if(kind.constant, weight), constant_if(kind.constant, bias), *kind.zero_points()]
    exg.check_tosa(op, operands, [(sums + bias).astype(bias.dtype)], *flags, acc_type=kind.accumulator, **window)


WINDOWED = ("x", "weight", "pad", "stride", "dilation", "kind")


@pytest.mark.parametrize(
    WINDOWED,
    kinds_of(
        [
            ((2, 7, 17, 3), (7, 3, 3, 3), (1, 1, 1, 1), (1, 1), (1, 1)),
            ((1, 1, 1, 1), (1, 1, 1, 1), (0, 0, 0, 0), (1, 1), (1, 1)),
            ((1, 7, 7, 100), (17, 1, 1, 100), (0, 0, 0, 0), (1, 1), (1, 1)),
            ((1, 7, 9, 17), (33, 1, 1, 17), (0, 0, 0, 0), (2, 2), (1, 1)),
            ((1, 17, 17, 3), (16, 7, 7, 3), (3, 3, 3, 3), (2, 2), (1, 1)),
            ((3, 10, 12, 7), (5, 2, 3, 7), (0, 1, 2, 1), (3, 2), (1, 1)),
            ((1, 17, 11, 1), (17, 3, 2, 1), (2, 2, 0, 3), (2, 1), (2, 3)),
            ((1, 1, 2, 7), (1, 5, 5, 7), (2, 2, 2, 2), (1, 1), (1, 1)),
            ((2, 3, 3, 17), (100, 3, 3, 17), (0, 0, 0, 0), (1, 1), (1, 1)),
        ]
    ),
)
def test_conv2d(exg, draw, x, weight, pad, stride, dilation, kind):
    check_convolution(exg, draw, "conv2d", conv, (x, weight), kind, pad=pad, stride=stride, dilation=dilation)


def test_conv2d_with_one_bias_for_all_channels(exg, draw):
    window = {"pad": (0, 0, 0, 0), "stride": (1, 1), "dilation": (1, 1)}
    check_convolution(exg, draw, "conv2d", conv, [(1, 7, 7, 3), (17, 3, 3, 3)], "f32", one_bias=True, **window)


@pytest.mark.parametrize("flag", ["--threads=1", "--threads=2", "--threads=3", "--scratch-budget=0"])
@pytest.mark.parametrize(
    ("x", "weight", "stride", "kind"),
    [
        ((1, 29, 31, 17), (33, 3, 3, 17), 1, "f32_constant"),
        ((3, 33, 21, 7), (50, 5, 5, 7), 2, "f32"),
        ((1, 7, 7, 130), (100, 3, 3, 130), 1, "f32_constant"),
        ((1, 33, 35, 64), (70, 1, 1, 64), 2, "f32_constant"),
        ((1, 17, 19, 17), (33, 3, 3, 17), 1, "i8_zero_points_constant"),
    ],
)
def test_conv2d_large_enough_for_threads(exg, draw, x, weight, stride, kind, flag):
    window = {"pad": (weight[1] // 2,) * 4, "stride": (stride, stride), "dilation": (1, 1)}
    check_convolution(exg, draw, "conv2d", conv, (x, weight), kind, flag, **window)


@pytest.mark.parametrize(
    WINDOWED,
    kinds_of(
        [
            ((2, 4, 5, 7, 3), (7, 2, 3, 3, 3), (0, 1, 1, 1, 1, 1), (1, 1, 1), (1, 1, 1)),
            ((1, 7, 6, 9, 2), (17, 3, 2, 1, 2), (1, 1, 0, 0, 0, 0), (2, 1, 2), (2, 3, 1)),
        ]
    ),
)
def test_conv3d(exg, draw, x, weight, pad, stride, dilation, kind):
    check_convolution(exg, draw, "conv3d", conv, (x, weight), kind, pad=pad, stride=stride, dilation=dilation)


def depthwise_conv2d(x, weight, **window):
    sums = depthwise_conv(x, weight, **window)
    return sums.reshape(*sums.shape[:3], -1)


@pytest.mark.parametrize(
    WINDOWED,
    kinds_of(
        [
            ((2, 7, 9, 17), (3, 3, 17, 1), (1, 1, 1, 1), (1, 1), (1, 1)),
            ((1, 17, 11, 3), (3, 2, 3, 7), (2, 2, 0, 3), (2, 1), (2, 3)),
            ((1, 7, 5, 7), (1, 1, 7, 2), (0, 0, 0, 0), (1, 1), (1, 1)),
            ((1, 7, 5, 7), (1, 1, 7, 2), (1, 0, 0, 2), (1, 1), (1, 1)),
            ((1, 71, 71, 100), (3, 3, 100, 1), (1, 1, 1, 1), (2, 2), (1, 1)),
        ]
    ),
)
def test_depthwise_conv2d(exg, draw, x, weight, pad, stride, dilation, kind):
    window = {"pad": pad, "stride": stride, "dilation": dilation}
    check_convolution(exg, draw, "depthwise_conv2d", depthwise_conv2d, (x, weight), kind, **window)


def transpose_conv2d(x, weight, out_pad, stride):
    """Every input pixel adds a scaled copy of the kernel to the output. Negative padding crops."""
    (n, height, width, _), (channels, kh, kw, _) = x.shape, weight.shape
    rows, columns = (height - 1) * stride[0] + 1, (width - 1) * stride[1] + 1
    full = np.zeros((n, rows + kh - 1, columns + kw - 1, channels), x.dtype)
    for i, j in np.ndindex(kh, kw):
        full[:, i : i + rows : stride[0], j : j + columns : stride[1]] += x @ weight[:, i, j].T
    full = np.pad(full, [(0, 0), *np.maximum(out_pad, 0).reshape(2, 2), (0, 0)])
    top, bottom, left, right = np.maximum(np.negative(out_pad), 0)
    return full[:, top : full.shape[1] - bottom, left : full.shape[2] - right]


@pytest.mark.parametrize(
    ("x", "weight", "out_pad", "stride", "kind"),
    kinds_of(
        [
            ((2, 5, 7, 3), (7, 3, 3, 3), (0, 0, 0, 0), (2, 2)),
            ((1, 7, 5, 17), (3, 2, 3, 17), (0, 0, 0, 0), (1, 1)),
            ((1, 7, 5, 2), (3, 3, 3, 2), (-1, 2, 1, -2), (1, 1)),
            ((1, 4, 7, 7), (17, 4, 4, 7), (-1, -1, -1, -1), (2, 2)),
            ((1, 3, 4, 2), (5, 2, 5, 2), (1, 2, 0, 1), (3, 2)),
        ]
    ),
)
def test_transpose_conv2d(exg, draw, x, weight, out_pad, stride, kind):
    window = {"out_pad": out_pad, "stride": stride}
    check_convolution(exg, draw, "transpose_conv2d", transpose_conv2d, (x, weight), kind, **window)
