"""Values for which ONNX's reference evaluator is no oracle, since it has none or a wrong one."""

from fractions import Fraction

import exg
import numpy as np
import pytest
from one_node import build, node, run

SHRINKING = [(1, 10), (1, 7), (1, 6), (1, 5), (3, 10), (1, 3), (2, 5), (3, 5), (2, 3), (7, 10), (4, 5), (9, 10)]
GROWING = [(11, 10), (6, 5), (4, 3), (8, 5), (5, 3), (17, 10), (12, 5), (3, 1)]
HALF = Fraction(1, 2)


def floats(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def nearest(size, scale, transformation="asymmetric", rounding="floor"):
    """Returns the pixels that Resize picks."""
    attributes = {"coordinate_transformation_mode": transformation, "nearest_mode": rounding}
    return run(node("Resize", np.arange(size, dtype=np.int32), None, np.float32([scale]), **attributes)).tolist()


@pytest.mark.parametrize("factor", [Fraction(*pair) for pair in SHRINKING + GROWING], ids=str)
def test_nearest_resize_takes_a_scale_as_its_fraction(factor):
    count = int(420 * factor)
    assert nearest(420, factor) == [i // factor for i in range(count)]


@pytest.mark.parametrize("factor", [Fraction(1, 10), Fraction(1, 6), Fraction(3, 5), Fraction(7, 6)], ids=str)
def test_nearest_resize_breaks_ties_by_its_mode(factor):
    centers = [(i + HALF) / factor - HALF for i in range(int(60 * factor))]
    assert nearest(60, factor, "half_pixel", "round_prefer_ceil") == [(x + HALF) // 1 for x in centers]
    assert nearest(60, factor, "half_pixel", "round_prefer_floor") == [-((HALF - x) // 1) for x in centers]


def test_nearest_resize_follows_the_rounding_that_pytorch_and_onnx_runtime_share():
    """45 / 0.36 is 125, but just less in float32."""
    assert nearest(200, 0.36)[44:47] == [122, 124, 127]


@pytest.mark.parametrize(("size", "scale", "expected"), [(10, 0.7, 7), (300, 0.21, 63), (100, 0.29, 29)])
def test_resize_loses_no_pixel_to_rounding(size, scale, expected):
    assert len(nearest(size, scale)) == expected


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_resize_to_the_same_shape_changes_nothing(mode):
    x = floats(5, 4)
    np.testing.assert_array_equal(run(node("Resize", x, None, np.float32([1.19, 1.2]), mode=mode)), x)


@pytest.mark.parametrize("marker", [np.inf, np.nan])
@pytest.mark.parametrize(
    ("scale", "attributes", "reached"),
    [
        (1 / 3, {"mode": "linear"}, []),
        (3, {"mode": "linear"}, [23, 24, 25, 26, 27]),
        (2, {"mode": "cubic", "coordinate_transformation_mode": "asymmetric"}, [13, 15, 16, 17, 19]),
        (1 / 3, {"mode": "linear", "antialias": 1}, [2, 3]),
        (0.4, {"mode": "linear", "antialias": 1}, [2, 3]),
    ],
)
def test_resize_keeps_to_its_window(scale, attributes, reached, marker):
    x = np.zeros(30, np.float32)
    x[8] = marker
    y = run(node("Resize", x, None, np.float32([scale]), **attributes))
    assert np.flatnonzero(y).tolist() == reached
    assert np.isnan(y).any() == (np.isnan(marker) and bool(reached))


def test_grid_sample_keeps_to_its_window():
    x = np.float32([[[[1, np.inf], [np.nan, 4]]]])
    corners = np.float32([[[[-1, -1], [1, -1]], [[-1, 1], [1, 1]]]])
    np.testing.assert_array_equal(run(node("GridSample", x, corners, align_corners=1)), x)


@pytest.mark.parametrize("constant_weights", [False, True])
@pytest.mark.parametrize(
    ("kernel", "strides", "dilations"),
    [
        ((3, 3), (2, 2), (1, 1)),
        ((2, 5), (5, 3), (1, 1)),
        ((3, 4), (2, 3), (2, 2)),
        ((4, 2), (4, 1), (6, 3)),
    ],
)
def test_conv_transpose_keeps_to_its_window(kernel, strides, dilations, constant_weights):
    x, weights = floats(2, 4, 4, 5), floats(4, 3, *kernel)
    x[0, 0, 1, 1], x[1, 3, 3, 2] = np.inf, np.nan
    sizes = (np.array(x.shape[2:]) - 1) * strides + (np.array(kernel) - 1) * dilations + 1
    expected = np.zeros((2, 6, *sizes), np.float32)
    for channel, output, row, column in np.ndindex(weights.shape):
        plane = expected[:, channel // 2 * 3 + output]
        places = plane[:, row * dilations[0] :: strides[0], column * dilations[1] :: strides[1]]
        places[:, :4, :5] += x[:, channel] * weights[channel, output, row, column]
    transpose = node("ConvTranspose", x, weights, strides=strides, dilations=dilations, group=2)
    np.testing.assert_allclose(run(transpose, constant_weights=constant_weights), expected, atol=1e-5, strict=True)


@pytest.mark.parametrize(
    ("kernel", "pad", "expected"),
    [(4, 0, [10 / 4, 18 / 4]), (3, 0, [6 / 3, 12 / 3, 11 / 2]), (3, 1, [3 / 3, 9 / 3, 15 / 3, 6 / 2])],
)
def test_average_counts_the_padding_but_not_what_lies_beyond(kernel, pad, expected):
    attributes = {"kernel_shape": [kernel], "strides": [2], "pads": [pad, pad], "ceil_mode": 1, "count_include_pad": 1}
    np.testing.assert_allclose(run(node("AveragePool", np.float32([[[1, 2, 3, 4, 5, 6]]]), **attributes)), [[expected]])


def test_refuses_an_average_that_runtimes_disagree_on():
    attributes = {"kernel_shape": [3], "strides": [2], "dilations": [2], "ceil_mode": 1, "count_include_pad": 1}
    with pytest.raises(exg.CompileError, match="count_include_pad is ambiguous"):
        run(node("AveragePool", floats(1, 1, 6), **attributes))


def test_stft_of_a_signal_without_an_axis_for_the_parts():
    x, window = floats(2, 300), np.hanning(40).astype(np.float32)
    spectra = np.fft.rfft(np.lib.stride_tricks.sliding_window_view(x, 40, 1)[:, ::5] * window)
    y = run(node("STFT", x, np.array(5), window))
    np.testing.assert_allclose(y, np.stack([spectra.real, spectra.imag], -1), atol=1e-4, strict=True)
    with pytest.raises(exg.CompileError, match=r"must be \[batch, samples\] or"):
        run(node("STFT", x[0], np.array(5), window))


@pytest.mark.parametrize(
    ("x", "limit", "bias", "expected"),
    [
        (np.uint8([0, 1, 3, 200]), 1.5, 1.0, [0, 0, 2, 199]),
        (np.uint8([0, 200]), 300.0, 1.0, [0, 0]),
        (np.uint64([1, 2**64 - 1]), 1.0, 2.0, [0, 2**64 - 3]),
        (np.int8([-128, -2, -1, 1, 2, 127]), 1.5, 2.5, [-125, 0, 0, 0, 0, 124]),
        (np.int64([-(2**62) - 1, 2**62 + 1]), 0.5, 0.5, [-(2**62), 2**62]),
        (np.float32([-3, -1.5, 1, 2]), 1.5, 0.5, [-2.5, 0, 0, 1.5]),
    ],
)
def test_shrink(x, limit, bias, expected):
    y = run(node("Shrink", x, lambd=limit, bias=bias))
    np.testing.assert_array_equal(y, np.array(expected, x.dtype), strict=True)


@pytest.mark.parametrize("op_type", ["CumSum", "ReduceSum"])
def test_a_sum_of_bool_is_refused(op_type):
    with pytest.raises(exg.CompileError, match="takes numbers, not bool"):
        run(node(op_type, np.ones(3, bool), np.array([0])))


@pytest.mark.parametrize("repeats", [1, 100])
def test_any_byte_of_a_constant_but_0_is_true(repeats):
    mask = np.uint8([0, 1, 2, 254] * repeats)
    model, feeds = build(*node("Xor", np.ones(len(mask), bool), mask != 0), constant_weights=True)
    model.graph.initializer[0].raw_data = mask.tobytes()
    assert exg.compile(model, threads=1)(*feeds.values())[0].view(np.uint8).tolist() == [1, 0, 0, 0] * repeats
