"""Winograd's algorithm on images of several bands, on volumes and at open sizes.

Tiles of 2x2 only add and halve, so they are exact on whole numbers.
"""

import re

import exg
import numpy as np
import pytest
from support.twins import Twins, check

UNEVEN = [(2, 0), (1, 3)]


def convolution(filters, padding):
    return lambda xp, x: [xp.conv(x, filters, padding=padding)]


def bands_of(report, tile=2):
    """How often the products of the samples ran. The direct convolution has none."""
    pattern = rf"{(tile + 2) ** 2}x.* over "
    return sum(kernel["runs"] for kernel in report["kernels"] if re.match(pattern, kernel["description"]))


@pytest.mark.parametrize(
    ("shape", "padding", "threads", "bands"),
    [
        ((1, 64, 32, 64), 1, 1, 16),
        ((1, 57, 15, 64), 1, 1, 5),
        ((1, 59, 17, 67), 0, 1, 5),
        ((3, 25, 13, 64), UNEVEN, 1, 7),
        ((1, 55, 9, 64), [(4, 5), (3, 4)], 1, 4),
        ((2, 61, 19, 64), 1, 3, 4),
    ],
    ids=["whole bands", "overhang", "no padding", "batch", "tiles of padding alone", "threads"],
)
def test_bands(draw, shape, padding, threads, bands):
    function = convolution(draw.whole((71, 3, 3, shape[-1])), padding)
    assert bands_of(check(function, draw.whole(shape), threads=threads)) == bands


@pytest.mark.parametrize("threads", [1, 2])
def test_bands_of_large_tiles(draw, threads):
    function = convolution(draw.whole((64, 3, 3, 64)), UNEVEN)
    assert bands_of(check(function, draw.whole((1, 90, 27, 64)), atol=0.02, threads=threads, winograd=True), 4) > 1


@pytest.mark.parametrize(
    ("shape", "taps", "padding", "threads"),
    [
        ((1, 3, 13, 11, 64), 1, [(0, 0), (1, 1), (1, 1)], 1),
        ((1, 3, 13, 11, 64), 1, 1, 1),
        ((2, 4, 9, 12, 64), 2, 0, 1),
        ((1, 4, 21, 10, 64), 3, 1, 2),
        ((2, 1, 14, 13, 64), 3, 1, 1),
        ((1, 3, 11, 9, 67), 5, [(3, 2), *UNEVEN], 1),
    ],
)
def test_volumes(draw, shape, taps, padding, threads):
    function = convolution(draw.whole((64, taps, 3, 3, shape[-1])), padding)
    assert bands_of(check(function, draw.whole(shape), threads=threads)) > 0


def test_volumes_with_channels_first(draw):
    stem, filters = draw.whole((64, 2, 1, 1, 1), limit=1), draw.whole((64, 64, 3, 3, 3), limit=1)

    def block(xp, x):
        y = xp.conv(x, stem, channels_first=True)
        return [xp.maximum(xp.conv(y, filters, padding=1, channels_first=True) + y, 0)]

    assert bands_of(check(block, draw.whole((1, 2, 4, 17, 12)))) > 1


@pytest.mark.parametrize(
    ("declared", "padding", "threads", "shapes"),
    [
        ((1, "h", 16), 1, 1, [(1, h, 16) for h in (41, 1, 2, 16, 17)]),
        ((1, 21, "w"), UNEVEN, 1, [(1, 21, w) for w in (19, 1, 0, 2)]),
        (("n", 45, 16), 1, 1, [(n, 45, 16) for n in (2, 0, 1)]),
        (("n", "h", "w"), 1, 2, [(2, 19, 13), (1, 1, 1), (0, 5, 5), (3, 2, 7)]),
        (("n", "h", "w"), 0, 1, [(2, 19, 13), (1, 3, 3), (1, 4, 9)]),
        (("n", "h", "w"), 2, 1, [(1, 9, 6), (1, 0, 3), (1, 3, 0), (2, 1, 1)]),
        ((1, "d", "h", "w"), 1, 1, [(1, 3, 9, 8), (1, 1, 1, 1), (1, 2, 1, 3)]),
    ],
    ids=["height", "width", "batch", "all", "no padding", "wide padding", "volume"],
)
def test_open_sizes(draw, declared, padding, threads, shapes):
    function = convolution(draw.whole((64, *[3] * (len(declared) - 1), 64)), padding)
    twins = Twins(function, exg.tensor((*declared, 64), np.float32), threads=threads)
    first, *others = (draw.whole((*shape, 64)) for shape in shapes)
    assert bands_of(twins.check(first)) > 1
    for x in others:
        twins.check(x)


@pytest.mark.parametrize("shape", [(1, 57, 15, 64), (1, 4, 21, 10, 64)])
def test_pixels_that_are_not_finite(draw, shape):
    """Padding is read as the last pixel times zero, which an infinity there would turn into NaN."""
    function, x = convolution(draw.whole((64, *[3] * (len(shape) - 2), 64)), 1), draw.whole(shape)
    twins = Twins(function, x)
    assert bands_of(twins.check(x)) > 1
    for place, value in [(-1, np.inf), (0, -np.inf), (x.size // 2, np.nan)]:
        spoiled = x.copy()
        spoiled.flat[place] = value
        twins.check(spoiled)
    twins.check(x)
