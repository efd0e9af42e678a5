"""The builder's quantized tensors and its products of narrow operands agree with NumPy."""

import exg
import numpy as np
import pytest
from exg import ops
from numpy.lib.stride_tricks import sliding_window_view
from traced import assert_same, build, floats, run

TARGETS = ["interp", "cpu", "gpu-sim"]
INTEGERS = [np.int8, np.uint8, np.int16, np.uint16]
f32 = np.float32


def integers(dtype, *shape):
    """The first two are the extremes."""
    limits = np.iinfo(dtype)
    drawn = np.random.default_rng(shape).integers(limits.min, limits.max, shape, dtype, endpoint=True)
    drawn.flat[:2] = limits.min, limits.max
    return drawn


def quantized(x, scale, zero_point, dtype):
    limits = np.iinfo(dtype)
    with np.errstate(over="ignore"):
        steps = np.rint(x.astype(np.promote_types(x.dtype, f32)) / scale) + np.asarray(zero_point, float)
    return np.nan_to_num(steps, nan=limits.min).clip(limits.min, limits.max).astype(dtype)


def nibbles(pairs):
    """Unpacks the last axis."""
    return np.stack([pairs << 4 >> 4, pairs >> 4], -1).reshape(*pairs.shape[:-1], 2 * pairs.shape[-1])


@pytest.mark.parametrize("target", TARGETS)
def test_quantize_rounds_to_even_and_saturates(target):
    halves = [0.5, 1.5, 2.5, 0.49999997, 126.5, 127.5, 255.5, 32767.5, 65535.5, 2.0**31, 3e38, np.inf]
    x = np.array([*halves, *np.negative(halves), np.nan, 0], f32) / 2
    points = [dtype(point) for dtype in INTEGERS for point in (np.iinfo(dtype).min, 3, np.iinfo(dtype).max)]
    results = run(lambda x: [ops.quantize(x, 0.5), *(ops.quantize(x, 0.5, z) for z in points)], x, target=target)
    assert_same(results, [quantized(x, 0.5, z, z.dtype) for z in [np.int8(0), *points]])


@pytest.mark.parametrize("target", TARGETS)
def test_dequantize_subtracts_exactly(target):
    arrays = [integers(dtype, 37) for dtype in [*INTEGERS, np.int32, np.uint32]]
    results = run(lambda *xs: [ops.dequantize(x, 0.5, x[i]) for x in xs for i in (0, 1)], *arrays, target=target)
    assert_same(results, [f32((x.astype(float) - x[i]) / 2) for x in arrays for i in (0, 1)])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_other_floats(target, dtype):
    x, q, scale = 300 * floats(40, dtype=dtype), integers(np.uint16, 40), dtype(0.007)
    results = run(lambda x, q: [ops.quantize(x, scale, dtype=np.uint16), ops.dequantize(q, scale)], x, q, target=target)
    assert_same(results, [quantized(x, scale, 0, np.uint16), (q * float(scale)).astype(dtype)])


@pytest.mark.parametrize("target", TARGETS)
def test_channels_and_blocks_of_open_sizes(target):
    def function(x, scales, points):
        forms = [
            ((scales[:, 0], points[:, 0]), {"axis": 0}),
            ((scales, points), {"block": 4}),
            ((scales[0], 7), {"block": 4, "axis": 1}),
        ]
        qs = [ops.quantize(x, *parameters, dtype=np.uint8, **layout) for parameters, layout in forms]
        return qs + [ops.dequantize(q, *form[0], **form[1]) for q, form in zip(qs, forms, strict=True)]

    builder, blocks = exg.Builder(), ("n", "blocks")
    builder.graph(exg.tensor(("n", "m"), f32), exg.tensor(blocks, f32), exg.tensor(blocks, np.uint8))(function)
    program = exg.compile(builder.module(), target, threads=1)
    for n, m in (3, 8), (5, 37), (2, 1):
        x, scales, points = 9 * floats(n, m), abs(floats(n, -(-m // 4))), integers(np.uint8, n, -(-m // 4))
        s, z = (parameter.repeat(4, 1)[:, :m] for parameter in (scales, points))
        forms = [(s[:, :1], z[:, :1]), (s, z), (s[0], 7)]
        qs = [quantized(x, *form, np.uint8) for form in forms]
        reals = [(q.astype(f32) - z) * s for q, (s, z) in zip(qs, forms, strict=True)]
        assert_same(program(x, scales, points), qs + reals)
    with pytest.raises(ValueError, match="3"):
        program(floats(2, 9), floats(2, 2), integers(np.uint8, 2, 2))


@pytest.mark.parametrize("target", TARGETS)
def test_unpack_nibbles(target):
    def function(x):
        return [ops.unpack_nibbles(x), ops.unpack_nibbles(x.astype(np.int8), 0)]

    builder = exg.Builder()
    builder.graph(exg.tensor(("n", 16), np.uint8))(function)
    program = exg.compile(builder.module(), target, threads=1)
    for rows in (16, 1, 0):
        x = np.arange(16 * rows).astype(np.uint8).reshape(rows, 16)
        assert_same(program(x), [nibbles(x), nibbles(x.view(np.int8).T).T])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("left", "right"), [(np.uint8, np.int8), (np.int8, np.int8), (np.uint8, np.uint8)])
def test_products_of_bytes_are_exact(target, left, right):
    x, w = integers(left, 5, 67), integers(right, 67, 19)
    x[:2], w[:, :2] = x[0, :2, None], w[0, :2]
    image, filters, bias = np.resize(x, (1, 4, 5, 8)), np.resize(w.T, (3, 2, 2, 8)), np.int32([-9, 0, 1 << 20])

    def function(x, given, image):
        products = [ops.matmul(x, matrix, dtype=np.int32) for matrix in (w, given)]
        return [*products, ops.conv(image, filters, bias, dtype=np.int32)]

    windows = sliding_window_view(image.astype(np.int32), (2, 2), (1, 2))
    expected = [x.astype(np.int32) @ w] * 2 + [np.einsum("nyxcij,fijc->nyxf", windows, filters) + bias]
    assert_same(run(function, x, w, image, target=target), expected)


@pytest.mark.parametrize("target", TARGETS)
def test_a_product_of_halves_may_exceed_them(target):
    x = np.full((2, 8), 300, np.float16)
    assert_same(run(lambda x: [ops.matmul(x, x.T, dtype=f32)], x, target=target), [np.full((2, 2), 720000, f32)])


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.float16])
def test_an_array_stays_narrow_beside_a_wider_value(dtype):
    x, w = floats(2, 128), integers(np.uint8, 128, 128).astype(dtype)
    program = exg.compile(build(lambda x: x @ w, x), threads=1)
    np.testing.assert_allclose(program(x)[0], x @ w, atol=1e-2)
    assert program.report["constant_bytes"] < 1.1 * w.nbytes


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x, q: ops.quantize(x, 1, dtype=np.int32), TypeError, "8 or 16 bits, not int32"),
        (lambda x, q: ops.quantize(x, 1, q, dtype=np.int8), TypeError, "zero point must be int8, but is uint8"),
        (lambda x, q: ops.quantize(x, 1, 0.5), TypeError, "zero point must be int8, but is float64"),
        (lambda x, q: ops.quantize(x, 1, 200), OverflowError, "200"),
        (lambda x, q: ops.quantize(x, x, block=0), ValueError, "block must be at least 1"),
        (lambda x, q: ops.quantize(x, x, block=3), ValueError, r"\(2, 8\) does not broadcast to \(2, 3\)"),
        (lambda x, q: ops.dequantize(q, x[0], axis=0), ValueError, "does not broadcast"),
        (lambda x, q: ops.dequantize(x, 1), TypeError, "takes integers of up to 32 bits, not float32"),
        (lambda x, q: ops.dequantize(q, q), TypeError, "the scale must be a float"),
        (lambda x, q: ops.unpack_nibbles(x), TypeError, "int8 or uint8, not float32"),
        (lambda x, q: ops.unpack_nibbles(q, 2), ValueError, "axis 2"),
        (lambda x, q: ops.matmul(x, q.T, dtype=np.int32), TypeError, "product of float32 cannot have the type int32"),
    ],
)
def test_mistakes(function, error, message):
    with pytest.raises(error, match=message):
        build(function, floats(2, 8), integers(np.uint8, 2, 8))
