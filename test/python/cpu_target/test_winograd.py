"""3x3 convolutions by Winograd's algorithm. The sizes are ones that choose the same tiles for every vector width."""

import numpy as np
import pytest
from support.mlir import Constant, wrap_body
from support.network import Network
from support.reference import conv

DIRECT = 1
# By the side of a tile: the largest error, over the largest magnitude in the result.
ERROR_BOUNDS = {DIRECT: 5e-6, 2: 3e-6, 4: 1e-5}
PADDED = "%r = exg.conv %x, %w low [1, 1] high [1, 1] : (!x, !w) -> !r"


def tiles_of(outcome):
    """The side of the tiles of each convolution that ran, from the number of samples that it multiplies."""
    return sorted(
        {16: 2, 36: 4}[parallel[0]] if len(reduced) == 1 else DIRECT
        for parallel, reduced, _ in outcome.reductions
        if len(parallel) >= 3
    )


def check(runner, body, operands, exact, tile, *flags):
    flags += ("--winograd",) * (tile == 4)
    atol = ERROR_BOUNDS[tile] * np.abs(exact).max()
    outcome = runner.check_body(body, operands, {"r": exact.astype(np.float32)}, *flags, atol=atol)
    assert tiles_of(outcome) == [tile]
    return outcome


def padded_conv(x, weight):
    with np.errstate(invalid="ignore"):
        return conv(x, weight, (1, 1), pad=(1,) * 4)


@pytest.mark.parametrize(
    ("tile", "shape", "features", "pad", "threads"),
    [
        (4, (1, 23, 19, 67), 71, (1, 1, 1, 1), 1),
        (4, (3, 13, 18, 96), 81, (0, 0, 0, 0), 3),
        (4, (2, 9, 14, 100), 96, (3, 1, 0, 4), 2),
        (2, (9, 5, 6, 257), 250, (1, 1, 1, 1), 2),
        (2, (3, 4, 33, 161), 170, (0, 0, 0, 0), 1),
    ],
)
def test_odd_sizes(cpu, draw, tile, shape, features, pad, threads):
    x, weight, bias = draw.any(shape), draw.any((features, 3, 3, shape[-1])), draw.any((features,))
    body = f"%r = exg.conv %x, %w bias %b low {list(pad[::2])} high {list(pad[1::2])} : (!x, !w, !b) -> !r"
    exact = conv(x, weight, (1, 1), pad=pad) + bias
    check(cpu, body, {"x": x, "w": Constant(weight), "b": bias}, exact, tile, f"--threads={threads}")


def test_padding_other_than_zero_and_a_destination(cpu, draw):
    x, weight, start = draw.any((1, 14, 14, 64)), draw.any((3, 3, 64, 64)), draw.any((1, 16, 16, 64))
    body = """
      %p = exg.pad %x low [0, 2, 2, 0] high [0, 2, 2, 0] value (1.5 : f32) : !x -> tensor<1x18x18x64xf32>
      %r = linalg.conv_2d_nhwc_hwcf ins(%p, %w : tensor<1x18x18x64xf32>, !w) outs(%s : !s) -> !r"""
    padded = np.pad(x, [(0, 0), (2, 2), (2, 2), (0, 0)], constant_values=1.5)
    exact = conv(padded, np.moveaxis(weight, -1, 0), (1, 1)) + start
    check(cpu, body, {"x": x, "w": Constant(weight), "s": start}, exact, 4)


def test_residual_block_with_channels_first(cpu, draw):
    """The stem puts the channels last. The other two convolutions have one filter, and one reads the other."""
    net, weight = Network(), Constant(draw.any((64, 64, 3, 3)) / 24)
    x = net.conv(draw.any((1, 3, 18, 18)), draw.any((64, 3, 3, 3)))
    y = net.elementwise("add", net.conv(net.conv(x, weight, pad=1), weight, pad=1), x)
    assert tiles_of(net.check(cpu, [y], "--winograd", atol=2 * ERROR_BOUNDS[4] * np.abs(y).max())) == [DIRECT, 4, 4]


@pytest.mark.parametrize("values", [[np.inf, -np.inf], [np.nan, 0], [-2e38, 0]], ids=["infinite", "nan", "huge"])
def test_image_that_is_not_safely_finite_is_convolved_directly(cpu, interp, draw, values):
    x, weight = draw.whole((1, 23, 19, 64)), draw.whole((64, 3, 3, 64))
    x[0, -1, -1, -1], x[0, -2, -3, 5] = values
    with np.errstate(over="ignore"):
        expected = padded_conv(x, weight).astype(np.float32)
    assert 0 < np.count_nonzero(~np.isfinite(expected)) <= 12 * 64
    outcome = cpu.check_body(PADDED, {"x": x, "w": Constant(weight)}, {"r": expected}, "--winograd")
    assert tiles_of(outcome) == [DIRECT]
    assert any(parallel == () for parallel, _, _ in outcome.reductions), "the image was tested"
    # The corner holds all that is not finite.
    corner = {"x": x[:, -5:, -5:], "w": weight[:8]}
    (got,) = interp.run(*wrap_body(PADDED, corner, {"r": expected[:, -5:, -5:, :8]})).expect_valid().results
    np.testing.assert_array_equal(outcome.results[0][:, -4:, -4:, :8], got[:, 1:, 1:])


@pytest.mark.parametrize("channels", [64, 256])
def test_by_default_a_result_depends_only_on_its_window(cpu, draw, channels):
    """Markers at every place in a tile, among zeros."""
    x, weight = np.zeros((1, 28, 28, channels), np.float32), draw.any((channels, 3, 3, channels))
    x[0, 2::5, 2::5] = -9999
    exact = padded_conv(x, weight)
    outcome = cpu.check_body(PADDED, {"x": x, "w": Constant(weight)}, {"r": np.float32(exact)}, atol=2)
    assert 4 not in tiles_of(outcome)
    assert not outcome.results[0][exact == 0].any()


def test_large_image_that_cannot_overflow(cpu, draw):
    x, weight = draw.any((1, 16, 16, 64)) * np.float32(1e30), draw.any((64, 3, 3, 64))
    check(cpu, PADDED, {"x": x, "w": Constant(weight)}, padded_conv(x, weight), 4)


@pytest.mark.parametrize(
    ("tap", "stride", "flags"),
    [(np.inf, 1, []), (np.nan, 1, []), (1, 2, []), (1, 1, ["--scratch-budget=0"])],
    ids=["infinite filter", "nan filter", "stride", "no budget"],
)
def test_left_alone(cpu, draw, tap, stride, flags):
    x, weight = draw.whole((1, 33, 33, 64)), draw.whole((64, 3, 3, 64))
    weight[-1, 1, 1, -1] = tap
    with np.errstate(invalid="ignore"):
        expected = conv(x, weight, (stride, stride)).astype(np.float32)
    body = f"%r = exg.conv %x, %w strides [{stride}, {stride}] : (!x, !w) -> !r"
    outcome = cpu.check_body(body, {"x": x, "w": Constant(weight)}, {"r": expected}, *flags)
    assert outcome.reductions == [(expected.shape, (3, 3, 64), 1)]


@pytest.mark.parametrize(("channels", "features"), [(64, 512), (256, 128), (512, 128)])
@pytest.mark.parametrize("tile", ERROR_BOUNDS)
def test_error(cpu, draw, tile, channels, features):
    """`pytest -s` prints the errors."""
    x = draw.any((3, 12, 12, channels) if tile == 4 else (12, 6, 6, channels))
    weight = draw.any((features, 3, 3, channels))
    exact, flags = padded_conv(x, weight), ["--scratch-budget=0"] * (tile == DIRECT)
    (got,) = check(cpu, PADDED, {"x": x, "w": Constant(weight)}, exact, tile, *flags).results
    print(f"tile {tile}, {channels} channels: {np.abs(got - exact).max() / np.abs(exact).max():.1e}")
