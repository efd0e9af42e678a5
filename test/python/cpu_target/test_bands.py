"""Chains with windows run in overlapping bands of rows: the same results in less memory."""

import numpy as np
import pytest
from support.twins import Twins, check

NO_TILES = 2**40
THIN, WIDE = 8, 48


def check_bands(function, x, tile_bytes=8192, **options):
    banded, whole = (check(function, x, tile_bytes=size, **options) for size in (tile_bytes, NO_TILES))
    assert banded["arena_bytes"] < whole["arena_bytes"]


def mobile_block(draw, window=(3, 3), channels_first=False, residual=False, **options):
    """Expands, filters each channel, and projects. The bias shows padding that was computed as if it were pixels."""
    unit = (1,) * len(window)
    shapes = (WIDE, *unit, THIN), (WIDE, *window, 1), (THIN, *unit, WIDE)
    expand, depthwise, project = (np.moveaxis(draw.whole(shape), -1, 1 if channels_first else -1) for shape in shapes)

    def block(xp, x):
        y = xp.clip(xp.conv(x, expand, channels_first=channels_first) + 3, 0, 6)
        y = xp.clip(xp.conv(y, depthwise, groups=WIDE, channels_first=channels_first, **options), 0, 6)
        y = xp.conv(y, project, channels_first=channels_first)
        return [x + y if residual else y]

    return block


BLOCKS = {
    "residual": {"padding": 1, "residual": True},
    "unpadded": {},
    "stride 2": {"padding": 1, "strides": 2},
    "stride 3": {"window": (5, 5), "padding": 2, "strides": 3},
    "stride past the window": {"window": (2, 2), "strides": (3, 1)},
    "dilated": {"padding": 2, "dilations": 2, "residual": True},
    "uneven": {"window": (4, 3), "padding": [(0, 3), (2, 0)], "residual": True},
    "wide padding": {"padding": [(9, 7), (1, 1)]},
}


@pytest.mark.parametrize("name", BLOCKS)
def test_mobile_blocks(draw, name):
    check_bands(mobile_block(draw, **BLOCKS[name]), draw.whole((1, 131, 7, THIN)), 16384)


@pytest.mark.parametrize("name", ["residual", "stride 2"])
@pytest.mark.parametrize("options", [{"target": "gpu-sim"}, {"threads": 3}], ids=["gpu-sim", "threads"])
def test_other_ways_to_run(draw, name, options):
    check_bands(mobile_block(draw, **BLOCKS[name]), draw.whole((1, 131, 7, THIN)), 16384, **options)


@pytest.mark.parametrize("name", ["residual", "stride 2"])
def test_a_batch_with_channels_first(draw, name):
    check_bands(mobile_block(draw, channels_first=True, **BLOCKS[name]), draw.whole((2, THIN, 131, 5)), 16384)


def test_one_dimension(draw):
    check_bands(mobile_block(draw, (7,), padding=3, residual=True), draw.whole((1, 1001, THIN)))


def test_blocks_in_a_row(draw):
    first, second = (mobile_block(draw, **BLOCKS[name]) for name in ("stride 2", "residual"))
    check_bands(lambda xp, x: second(xp, *first(xp, x)), draw.whole((1, 261, 9, THIN)), 16384)


def test_a_memory_limit_chooses_bands(draw):
    block, x = mobile_block(draw, **BLOCKS["residual"]), draw.whole((1, 131, 7, THIN))
    limit = Twins(block, x).program.report["arena_bytes"] // 2
    assert check(block, x, memory_limit=limit)["arena_bytes"] <= limit


def test_pooling_pads_with_the_lowest_number(draw):
    filters = draw.whole((WIDE, 3, 3, 3))

    def stem(xp, x):
        return [xp.max_pool(xp.conv(x, filters, padding=1) - 500, 3, strides=2, padding=1)]

    check_bands(stem, draw.whole((1, 131, 7, 3)), 16384)


@pytest.mark.parametrize("is_padded", [False, True], ids=["shrinking", "padded"])
def test_stencil_of_slices(draw, is_padded):
    def steps(xp, x):
        for _ in range(3):
            x = xp.pad(x, 1, constant_values=7) if is_padded else x
            x = x[2:, 1:-1] - x[:-2, 1:-1] + x[1:-1, 2:] * 2 - x[1:-1, :-2]
        return [x]

    x = draw.whole((701, 21))
    if is_padded:
        check_bands(steps, x)
    else:
        check(steps, x, tile_bytes=8192)


def test_integers(draw):
    shapes = (WIDE, 1, 1, THIN), (WIDE, 3, 3, 1), (THIN, 1, 1, WIDE)
    filters = [draw.any(shape, "i8") for shape in shapes]

    def block(xp, x):
        """The zero point of the pixels is not that of the padding."""
        for w, options in zip(filters, [{}, {"groups": WIDE, "padding": 1}, {}], strict=True):
            sums = xp.conv(x.astype(np.int32) - 5, xp.asarray(w).astype(np.int32), **options)
            x = xp.clip(xp.round(sums.astype(np.float32) / 256), -128, 127).astype(np.int8)
        return [x]

    check_bands(block, draw.any((1, 261, 9, THIN), "i8"))
