"""Depthwise convolutions and pooling, whose tiles lie along a row of pixels."""

import exg
import numpy as np
import pytest
from support.twins import Twins, check

WINDOWS = {
    "3": (3, {"strides": 1, "padding": 1}),
    "3 by 2": (3, {"strides": 2, "padding": 1}),
    "3 dilated": (3, {"strides": 1, "padding": 2, "dilations": 2}),
    "4 by 3 uneven": (4, {"strides": 3, "padding": [(0, 3), (3, 1)]}),
    "5 by 2 unpadded": (5, {"strides": 2}),
    "5 by 4": (5, {"strides": 4, "padding": 2}),
    "7": (7, {"strides": 1, "padding": 3}),
}


def layers(draw, name, channels, channels_first=False):
    """The pixels are negative, so padding that is read as zero shows in a maximum."""
    window, options = WINDOWS[name]
    options = options | {"channels_first": channels_first}
    filters = draw.whole((channels, 1, window, window) if channels_first else (channels, window, window, 1))
    return lambda xp, x: [
        xp.conv(x, filters, groups=channels, **options),
        xp.max_pool(x - 5, window, **options),
        xp.average_pool(x, window, **options),
    ]


@pytest.mark.parametrize(
    ("name", "width", "channels"),
    list(zip(WINDOWS, [27, 40, 9, 53, 21, 35, 5], [37, 16, 7, 19, 67, 33, 24], strict=True)),
)
def test_channels_last(draw, name, width, channels):
    check(layers(draw, name, channels), draw.whole((2, 6, width, channels)), atol=1e-6)


@pytest.mark.parametrize(("name", "width"), list(zip(WINDOWS, [17, 64, 33, 71, 37, 131, 19], strict=True)))
def test_channels_first(draw, name, width):
    check(layers(draw, name, 3, channels_first=True), draw.whole((2, 3, 6, width)), atol=1e-6)


@pytest.mark.parametrize("element", ["i8", "f32", "f64"])
def test_strided_padding_at_each_end_of_a_vector(draw, element):
    """Rows that are narrower than a vector's reach, as wide, and wider."""

    def function(xp, *rows):
        return [xp.max_pool(x, 3, strides=2, padding=1, channels_first=True) for x in rows]

    check(function, *(draw.whole((1, 2, width), element, 50) - 60 for width in (7, 8, 15, 16, 31, 32, 33, 127, 130)))


@pytest.mark.parametrize("channels_first", [False, True], ids=["last", "first"])
def test_threads(draw, channels_first):
    x = draw.whole((1, 35, 61, 75) if channels_first else (1, 61, 75, 35))
    check(layers(draw, "3 by 2", 35, channels_first), x, atol=1e-6, threads=3)


@pytest.mark.parametrize("name", ["3", "3 by 2", "3 dilated", "7"])
def test_open_sizes(draw, name):
    twins = Twins(layers(draw, name, 19), exg.tensor(("n", "h", "w", 19), np.float32), threads=2)
    for shape in (2, 5, 37), (1, 1, 1), (0, 3, 3), (1, 9, 8), (1, 2, 7), (1, 40, 48):
        twins.check(draw.whole((*shape, 19)), atol=1e-6)
