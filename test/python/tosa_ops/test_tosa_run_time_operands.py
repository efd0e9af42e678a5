"""TOSA's zero points, multipliers and shifts as inputs rather than constants."""

import numpy as np
import pytest
from support.mlir import Constant, constant_if, wrap_tosa
from support.reference import apply_scale, conv, depthwise_conv, saturate, widen, windows

WINDOW = {"stride": (1, 2), "dilation": (1, 1), "pad": (1, 1, 0, 1)}


def rescale_attributes(**changes):
    flags = dict.fromkeys(["per_channel", "input_unsigned", "output_unsigned"], False)
    return {"scale32": True, "rounding_mode": "#tosa.rounding_mode<SINGLE_ROUND>"} | flags | changes


def test_matmul(backend, draw):
    a, b = draw.any((2, 7, 17), "i8"), draw.any((2, 17, 5), "i8")
    expected = (widen(a) + 128) @ (widen(b) - 127)
    backend.check_tosa("matmul", [a, b, np.int8([-128]), np.int8([127])], [expected.astype(np.int32)])


@pytest.mark.parametrize(
    ("op", "reference", "shape"), [("conv2d", conv, (4, 3, 2, 5)), ("depthwise_conv2d", depthwise_conv, (3, 2, 5, 2))]
)
def test_convolution_pads_with_the_zero_point(backend, draw, op, reference, shape):
    x, weight = draw.any((1, 6, 7, 5), "i8"), draw.any(shape, "i8")
    expected = reference(widen(x) - 100, widen(weight) + 7, **WINDOW).reshape(1, 6, 4, -1)
    operands = [x, weight, np.int32([3]), np.int8([100]), np.int8([-7])]
    backend.check_tosa(op, operands, [(expected + 3).astype(np.int32)], acc_type="i32", **WINDOW)


def test_avg_pool2d(backend, draw):
    x = draw.whole((1, 4, 6, 9), "i8", 31) * np.int8(4)  # so that the averages are whole
    averages = windows(widen(x), (2, 2), (2, 2)).sum((-2, -1)) // 4
    window = {"kernel": (2, 2), "stride": (2, 2), "pad": (0, 0, 0, 0), "acc_type": "i32"}
    backend.check_tosa("avg_pool2d", [x, np.int8([-20]), np.int8([90])], [saturate(averages + 110, np.int8)], **window)


def test_negate(backend):
    x = np.arange(-128, 128, dtype=np.int8).reshape(4, 8, 8)
    backend.check_tosa("negate", [x, np.int8([50]), np.int8([30])], [saturate(80 - widen(x), np.int8)])


def test_zero_point_of_floats_must_be_zero(backend, draw):
    a, zero = draw.whole((1, 3, 3)), np.float32([0])
    backend.check_tosa("matmul", [a, a, zero, zero], [a @ a])
    backend.run(*wrap_tosa("matmul", [a, a, zero, zero + 1], [a])).expect_unpredictable("zero point")


@pytest.mark.parametrize("shift", [0, 1, 15])
def test_mul_with_a_shift(backend, draw, shift):
    a, b = draw.whole((3, 1, 17), "i32", 40000), draw.whole((3, 5, 1), "i32", 40000)
    expected = (widen(a) * b + (1 << shift >> 1)) >> shift
    backend.check_tosa("mul", [a, b, np.int8([shift])], [expected.astype(np.int32)])


def test_mul_of_i16_must_not_shift(backend, draw):
    a = draw.any((3, 5, 1), "i16")
    square = (widen(a) * a).astype(np.int32)
    backend.check_tosa("mul", [a, a, np.int8([0])], [square])
    backend.run(*wrap_tosa("mul", [a, a, np.int8([1])], [square])).expect_unpredictable("shift")


def test_rescale_reads_unsigned_zero_points(backend):
    x = np.arange(256, dtype=np.uint8)
    expected = saturate(apply_scale(widen(x) - 200, 3 << 28, 30) + 130, np.uint8)
    zero_points = [np.uint8([n]).view(np.int8) for n in (200, 130)]
    backend.check_tosa(
        "rescale",
        [x.view(np.int8), np.int32([3 << 28]), np.int8([30]), *zero_points],
        [expected.view(np.int8)],
        **rescale_attributes(input_unsigned=True, output_unsigned=True),
    )


@pytest.mark.parametrize("constant", [False, True])
@pytest.mark.parametrize(("multiplier", "shift", "word"), [(-1, 30, "multiplier"), (1, 1, "shift"), (1, 63, "shift")])
def test_rescale_with_a_bad_scale(backend, multiplier, shift, word, constant):
    x, zero = np.int32([1, 1]), Constant(np.int32([0]))
    scales = [constant_if(constant, scale) for scale in (np.int32([1, multiplier]), np.int8([30, shift]))]
    program = wrap_tosa("rescale", [x, *scales, zero, zero], [x], **rescale_attributes(per_channel=True))
    backend.run(*program).expect_unpredictable(word)
