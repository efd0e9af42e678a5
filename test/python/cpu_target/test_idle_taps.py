"""The taps of a filter that only ever see padding are left out."""

import math

import numpy as np
import pytest
from support.twins import check

CHANNELS = 16


def count_taps(report):
    (kernel,) = (kernel["description"] for kernel in report["kernels"] if " over " in kernel["description"])
    return math.prod(map(int, kernel.partition(" over ")[2].split("x")))


@pytest.mark.parametrize("channels_first", [False, True], ids=["last", "first"])
@pytest.mark.parametrize(
    ("pixels", "window", "options", "taps"),
    [
        ((1, 1), (3, 3), {"padding": 1}, 1),
        ((2, 3), (7, 7), {"padding": 3}, 3 * 5),
        ((4, 5), (3, 3), {"padding": 4, "dilations": 4}, 1 * 3),
        ((2, 3), (5, 5), {"padding": 2, "strides": 2}, 2 * 5),
        ((2, 2), (5, 4), {"padding": [(4, 0), (0, 3)]}, 2 * 2),
        ((1, 3, 4), (3, 3, 3), {"padding": 1}, 1 * 3 * 3),
        ((3,), (4,), {"padding": [(6, 1)], "dilations": 2}, 2),
        ((1,), (2,), {"padding": 1, "dilations": 2}, 2),
    ],
    ids=[
        "one pixel",
        "large window",
        "dilated",
        "strided",
        "uneven",
        "depth 1",
        "causal",
        "too little padding to drop one",
    ],
)
def test_images_smaller_than_the_window(draw, pixels, window, options, taps, channels_first):
    arrays = draw.whole((2, *pixels, CHANNELS)), draw.whole((19, *window, CHANNELS))
    x, filters = (np.moveaxis(array, -1, 1 if channels_first else -1) for array in arrays)
    report = check(lambda xp, x: [xp.conv(x, filters, channels_first=channels_first, **options)], x)
    assert count_taps(report) == taps * CHANNELS


@pytest.mark.parametrize("groups", [2, CHANNELS])
def test_groups(draw, groups):
    filters = draw.whole((CHANNELS, 5, 5, CHANNELS // groups))
    x = draw.whole((3, 2, 2, CHANNELS))
    check(lambda xp, x: [xp.conv(x, filters, padding=2, groups=groups)], x)


@pytest.mark.parametrize("weight", [np.inf, np.nan])
def test_an_idle_tap_that_is_not_finite_gives_nan(draw, weight):
    filters = draw.whole((19, 3, 3, CHANNELS))
    filters[7, 0, 2, 5] = weight
    report = check(lambda xp, x: [xp.conv(x, filters, padding=1)], draw.whole((2, 1, 1, CHANNELS)))
    assert count_taps(report) == 9 * CHANNELS


def test_padding_other_than_zero_counts(draw):
    filters = draw.whole((19, 3, 3, CHANNELS))
    widths = [(0, 0), (1, 1), (1, 1), (0, 0)]
    check(lambda xp, x: [xp.conv(xp.pad(x, widths, constant_values=2), filters)], draw.whole((2, 1, 1, CHANNELS)))


def test_a_filter_and_a_padding_with_other_readers(draw):
    shared, own = draw.whole((2, 19, 3, 3, CHANNELS))

    def function(xp, small, large):
        filters, padded = xp.asarray(shared), xp.pad(small, [(0, 0), (1, 1), (1, 1), (0, 0)])
        return [xp.conv(padded, filters), xp.conv(large, filters, padding=1), xp.conv(padded, own), padded]

    check(function, draw.whole((2, 1, 2, CHANNELS)), draw.whole((2, 4, 4, CHANNELS)))
