"""Group norms and shuffles between convolutions, across which the CPU keeps the channels last."""

import re

import exg
import numpy as np
import pytest
from onnx_text import TARGETS, normal, with_weights
from support.twins import NUMPY

# Sixteen floats fill the widest vector, so every host reorders these images.
CHANNELS = 48
FIRST, SCALE, BIAS = normal(CHANNELS, 3, 1, 1), normal(CHANNELS), normal(CHANNELS, 1).ravel()


def per_group(y, groups, function):
    return function(y.reshape(len(y), groups, y[:1].size // groups)).reshape(y.shape)


def group_norm(y, groups):
    normalized = per_group(
        y, groups, lambda g: (g - g.mean(2, keepdims=True)) / np.sqrt(g.var(2, keepdims=True) + 1e-5)
    )
    return normalized * SCALE[:, None, None] + BIAS[:, None, None]


def exported_norm(groups):
    """As PyTorch exports it."""
    text = """
      grouped = Reshape(y, groups)
      normalized = InstanceNormalization(grouped, ones, zeros)
      shape = Shape(y)
      image = Reshape(normalized, shape)
      scaled = Mul(image, scale)
      z = Add(scaled, bias)"""
    weights = {
        "groups": [0, groups, -1],
        "ones": np.ones(groups, np.float32),
        "zeros": np.zeros(groups, np.float32),
        "scale": SCALE[:, None, None],
        "bias": BIAS[:, None, None],
    }
    return text, weights, lambda y: group_norm(y, groups)


def norm_operator(groups):
    text = f"z = GroupNormalization<num_groups = {groups}>(y, scale, bias)"
    return text, {"scale": SCALE, "bias": BIAS}, lambda y: group_norm(y, groups)


def largest_of_group(groups):
    """All values are negative, so a maximum that starts from zero shows."""
    text = """
      low = Sub(y, offset)
      grouped = Reshape(low, groups)
      largest = ReduceMax(grouped, axes)
      below = Sub(grouped, largest)
      shape = Shape(y)
      z = Reshape(below, shape)"""
    weights = {"offset": np.float32(20), "groups": [0, groups, -1], "axes": [2]}
    return text, weights, lambda y: per_group(y, groups, lambda g: g - g.max(2, keepdims=True))


def channel_shuffle(groups):
    text = """
      shape = Shape(y)
      pixels = Shape<start = 2>(y)
      split = Concat<axis = 0>(groups, pixels)
      flat = Reshape(y, split)
      swapped = Transpose<perm = [0, 2, 1, 3, 4]>(flat)
      z = Reshape(swapped, shape)"""
    order = np.arange(CHANNELS).reshape(groups, -1).T.ravel()
    return text, {"groups": [0, groups, CHANNELS // groups]}, lambda y: y[:, order]


def spread(blocks):
    """[N, C, row in block, column in block, H, W] -> [N, C, rows, columns]"""
    n, channels, side, _, height, width = blocks.shape
    return blocks.transpose(0, 1, 4, 2, 5, 3).reshape(n, channels, height * side, width * side)


def pixel_shuffle(mode):
    def reference(y):
        n, _, *pixels = y.shape
        if mode == "CRD":
            return spread(y.reshape(n, CHANNELS // 4, 2, 2, *pixels))
        return spread(np.moveaxis(y.reshape(n, 2, 2, CHANNELS // 4, *pixels), 3, 1))

    return f'z = DepthToSpace<blocksize = 2, mode = "{mode}">(y)', {}, reference


def transposed_convolution(window, pad):
    filters = normal(CHANNELS, 16, window, window) / 7

    def reference(y):
        n, _, height, width = y.shape
        z = np.zeros((n, 16, 2 * height + window - 2, 2 * width + window - 2), np.float32)
        for i, j in np.ndindex(window, window):
            z[..., i::2, j::2][..., :height, :width] += np.einsum("nchw,cf->nfhw", y, filters[..., i, j])
        return z[..., pad : z.shape[2] - pad, pad : z.shape[3] - pad]

    return f"z = ConvTranspose<strides = [2, 2], pads = {[pad] * 4}>(y, filters)", {"filters": filters}, reference


STEPS = {
    "exported norm": exported_norm(4),
    "exported norm of one group": exported_norm(1),
    "norm operator": norm_operator(16),
    "norm of single channels": norm_operator(CHANNELS),
    "largest of group": largest_of_group(6),
    "channel shuffle": channel_shuffle(3),
    "pixel shuffle CRD": pixel_shuffle("CRD"),
    "pixel shuffle DCR": pixel_shuffle("DCR"),
    "transposed 2x2": transposed_convolution(2, 0),
    "transposed 4x4": transposed_convolution(4, 1),
}


def assert_last_reads_channels_last(kernels):
    assert any(re.fullmatch(r".*x32 over 2x2x\d+", kernel) for kernel in kernels), kernels


def check_between_convolutions(name, declared, shapes, target="cpu", threads=1):
    """Returns the kernels that ran."""
    text, weights, reference = STEPS[name]
    last = normal(32, reference(np.ones((1, CHANNELS, 2, 2), np.float32)).shape[1], 2, 2) / 14
    model = f"""g (float[{declared}] x) => (float[?, ?, ?, ?] out) {{
      y = Conv(x, first)
      {text}
      mixed = Conv<pads = [1, 1, 0, 0]>(z, last)
      out = Transpose<perm = [0, 2, 3, 1]>(mixed)
    }}"""
    model = with_weights(model, 21, first=FIRST, last=last, **weights)
    program = exg.compile(model, target, threads, poison=True, profile=target == "cpu")
    assert type(program) is exg.Program
    for shape in shapes:
        x = normal(*shape)
        z = reference(NUMPY.conv(x, FIRST, channels_first=True))
        expected = np.moveaxis(NUMPY.conv(z, last, padding=(1, 0), channels_first=True), 1, -1)
        np.testing.assert_allclose(program(x)[0], expected, atol=5e-5, strict=True)
    return [kernel["description"] for kernel in program.report.get("kernels") or []]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", STEPS)
def test_fixed_sizes(name, target):
    kernels = check_between_convolutions(name, "2, 3, 5, 7", [(2, 3, 5, 7)], target)
    if target == "cpu":
        assert "2x5x7x48 over 3" in kernels
        assert_last_reads_channels_last(kernels)


@pytest.mark.parametrize("name", STEPS)
def test_open_sizes(name):
    kernels = check_between_convolutions(name, "n, 3, h, w", [(1, 3, 2, 3), (3, 3, 21, 19)], threads=2)
    assert_last_reads_channels_last(kernels)
