"""Under a memory limit, rows pass from layer to layer through rings, and results keep their bits."""

import re

import exg
import numpy as np
import pytest
from exg import ops
from support.twins import NUMPY, Twins


def network(draw, channels=16):
    first, second, third = (draw.whole((channels, 3, 3, depth)) for depth in (3, channels, 1))

    def run(xp, x):
        x = xp.clip(xp.conv(x, first, padding=1), 0, 3)
        x = x + xp.clip(xp.conv(x, second, padding=1), -2, 2)
        x = xp.conv(x, third, strides=2, padding=[(0, 1), (0, 1)], groups=channels)
        return [xp.max_pool(x, (3, 3), strides=1, padding=1).sum((1, 2))]

    return run


def least_limit(function, x, **options):
    with pytest.raises(exg.CompileError, match="the arena needs") as failure:
        Twins(function, x, memory_limit=0, **options)
    return int(re.search(r"needs (\d+) bytes", str(failure.value))[1])


@pytest.mark.parametrize("options", [{}, {"threads": 3}, {"target": "gpu-sim"}, {"optimize": "size"}], ids=str)
def test_no_tensor_is_whole(draw, options):
    function, x = network(draw), draw.whole((1, 61, 9, 3))
    limit = least_limit(function, x, **options)
    assert limit < 61 * 9 * 16 * 4 / 4
    report = Twins(function, x, memory_limit=limit, **options).check(x)
    assert report["arena_bytes"] <= limit


def test_rings_move_no_rows_and_floats_keep_their_bits(draw):
    function, x = network(draw), draw.rng.standard_normal((1, 61, 9, 3), np.float32)
    whole = Twins(function, x).program
    for share in (0.2, 0.45, 0.8):
        limit = int(share * whole.report["arena_bytes"])
        limited = Twins(function, x, memory_limit=limit).program
        assert limited.report["arena_bytes"] <= limit
        assert all("padded" in copy["reason"] for copy in limited.report["copies"])
        np.testing.assert_array_equal(limited(x)[0], whole(x)[0])


def test_a_long_signal_runs_in_bands_of_many_rows(draw):
    filters = draw.whole((4, 5, 4))
    x = draw.whole((1, 5003, 4))
    report = Twins(
        lambda xp, x: [xp.conv(xp.conv(x, filters, padding=2), filters, dilations=3)], x, memory_limit=20_000
    ).check(x)
    assert 1 < max(kernel["runs"] for kernel in report["kernels"]) < 100


@pytest.mark.parametrize("threads", [1, 2])
def test_a_donated_input_serves_as_scratch(draw, threads):
    weights = [draw.whole(shape) for shape in ((64, 8), (8, 48), (48, 40), (40, 2))]

    def layers(xp, x):
        for matrix in weights:
            x = xp.clip(x @ matrix, -9, 9)
        return x

    x, arenas = draw.whole((32, 64)), []
    for donate in (), 0:
        builder = exg.Builder()
        builder.graph(exg.tensor(x.shape, x.dtype), name="main", donate=donate)(lambda x: layers(ops, x))
        program = exg.compile(builder.module(), threads=threads, scratch_budget=0, poison=True)
        np.testing.assert_array_equal(program(x.copy())[0], layers(NUMPY, x))
        arenas.append(program.report["arena_bytes"])
    assert arenas == [32 * (48 + 40) * 4, 32 * 40 * 4]


def test_the_report_adds_up_the_ram(draw):
    x = draw.whole((1, 20, 9, 3))
    report = Twins(network(draw), x).check(x)
    assert (report["input_bytes"], report["output_bytes"]) == (x.nbytes, 64)
    assert report["stack_bytes"] > 0
    parts = "arena", "input", "output", "persistent", "stack"
    assert report["ram_bytes"] == sum(report[f"{part}_bytes"] for part in parts)


@pytest.mark.parametrize(("channels", "taps", "stride"), [(1, 4, 2), (3, 3, 1), (3, 7, 2), (2, 1, 3), (5, 2, 2)])
@pytest.mark.parametrize("padding", [0, [(1, 2), (2, 0)]], ids=["unpadded", "padded"])
def test_few_channels_of_bytes(draw, channels, taps, stride, padding):
    x, filters = (
        draw.rng.integers(-128, 128, shape, np.int8) for shape in ((2, 9, 17, channels), (11, 3, taps, channels))
    )
    options = {"strides": stride, "padding": padding}
    builder = exg.Builder()
    builder.graph(exg.tensor(x.shape, x.dtype), name="main")(lambda x: ops.conv(x, filters, dtype=np.int32, **options))
    (got,) = exg.compile(builder.module(), poison=True)(x)
    np.testing.assert_array_equal(got, NUMPY.conv(x.astype(np.int32), filters.astype(np.int32), **options))
