"""The builder's sorts, running sums, Fourier transforms and resizing."""

import itertools

import numpy as np
import pytest
from exg import ops
from traced import assert_same, check, floats, run

TARGETS = ["cpu", "interp"]


def with_ties(dtype):
    """The large half of an unsigned type would be negative in the signed one that holds it."""
    if np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        values = [limits.min, 0, 1, limits.max // 2, limits.max // 2 + 1, limits.max]
    else:
        values = [False, True] if dtype is bool else [np.nan, -np.inf, -0.0, 0, 1.5, np.inf]
    return np.random.default_rng(0).choice(np.array(values, dtype), (3, 10))


def descending_order(x, axis):
    """Ties keep their order, so this is not the reverse of the ascending one."""
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int16, np.uint32, np.uint64, np.float16])
def test_sorting(dtype, target):
    def function(x):
        sorts = [ops.sort(x), ops.argsort(x, 0, descending=True)]
        return [*sorts, *ops.top_k(x, 4), *ops.top_k(x, 2, -2, largest=False), *ops.top_k(x, 0)]

    x = with_ties(dtype)
    largest, smallest = descending_order(x, 1)[:, :4], np.argsort(x, 0, kind="stable")[:2]
    expected = [np.sort(x), descending_order(x, 0), np.take_along_axis(x, largest, 1), largest]
    expected += [np.sort(x, 0)[:2], smallest, x[:, :0], largest[:, :0]]
    assert_same(run(function, x, target=target), expected)


@pytest.mark.parametrize("target", TARGETS)
def test_running_sums_and_products(target):
    def function(xp, *arrays):
        return [y for x in arrays for y in (xp.cumsum(x), xp.cumsum(x, -1), xp.cumprod(x, 0))]

    arrays = [with_ties(dtype) for dtype in (bool, np.uint8, np.int8, np.uint64)]
    check(function, *arrays, floats(2, 5), floats(0, 2), target=target)
    check(lambda xp, x: [xp.cumsum(x), xp.cumprod(x)], np.float32(3), target=target)


def parts(x, dtype):
    return [x.real.astype(dtype), x.imag.astype(dtype)]


@pytest.mark.parametrize("target", TARGETS)
def test_fourier_transforms(target):
    def function(x, y, row):
        return [*ops.fft(x), *ops.fft(x, y, 0), *ops.ifft(x, row), *ops.ifft(*ops.fft(x, y))]

    x, y, row = floats(3, 10), floats(10, 3).T, floats(10, dtype=np.float64)
    expected = parts(np.fft.fft(x), np.float32) + parts(np.fft.fft(x + 1j * y, axis=0), np.float32)
    expected += [*parts(np.fft.ifft(x + 1j * row), np.float64), x, y]
    assert_same(run(function, x, y, row, target=target), expected)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32])
def test_integers_are_transformed_in_float64(dtype):
    x = np.array([200, 0, 1, 130, 7]).astype(dtype)
    results = run(lambda x: [*ops.fft(x), *ops.ifft(x, x)], x, target="interp")
    assert_same(results, parts(np.fft.fft(x), np.float64) + parts(np.fft.ifft(x + 1j * x), np.float64))


def test_the_inverse_of_half_floats_does_not_overflow():
    x = np.full(8, 60000, np.float16)
    assert_same(run(ops.ifft, x), parts(np.fft.ifft(x.astype(float)), np.float16))


def keys(d, a):
    d = abs(d)
    return np.select([d <= 1, d < 2], [(a + 2) * d**3 - (a + 3) * d**2 + 1, a * (d**3 - 5 * d**2 + 8 * d - 4)])


def interpolation_matrix(old, new, method, align_corners, antialias):
    """What PyTorch's `interpolate` does to one axis, as [new, old]."""
    matrix = np.zeros((new, old))
    scale = (old - 1) / max(new - 1, 1) * (new > 1) if align_corners else old / new
    for j, row in enumerate(matrix):
        source = scale * j if align_corners else scale * (j + 0.5) - 0.5
        if method == "nearest":
            row[(2 * j + 1) * old // (2 * new)] = 1
        elif antialias:
            distances = (np.arange(old) - source) / max(scale, 1)
            row += np.maximum(1 - abs(distances), 0) if method == "linear" else keys(distances, -0.5)
            row /= row.sum()
        elif method == "linear":
            row += [np.interp(source, np.arange(old), unit) for unit in np.eye(old)]
        else:
            places = int(np.floor(source)) + np.arange(-1, 3)
            np.add.at(row, places.clip(0, old - 1), keys(places - source, -0.75))
    return matrix


def interpolate(x, shape, method, align_corners=False, antialias=False):
    for axis, new in enumerate(shape, x.ndim - len(shape)):
        matrix = interpolation_matrix(x.shape[axis], new, method, align_corners, antialias)
        x = np.moveaxis(np.tensordot(matrix, x, (1, axis)), 0, axis)
    return x


SHAPES = [(12, 14), (4, 3), (9, 1), (5,), (3, 6, 10)]
MODES = [("nearest", {})]
MODES += itertools.product(["linear", "cubic"], [{}, {"align_corners": True}, {"antialias": True}])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("method", "options"), MODES, ids=["-".join([method, *options]) for method, options in MODES])
def test_resize(method, options, target):
    x = floats(2, 6, 7)
    results = run(lambda x: [ops.resize(x, shape, method, **options) for shape in SHAPES], x, target=target)
    assert_same(results, [interpolate(x, shape, method, **options).astype(np.float32) for shape in SHAPES])


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.uint32, np.float16])
def test_only_nearest_keeps_integers(dtype):
    def function(x):
        return [ops.sin(x), ops.resize(x, (3, 6), "nearest"), ops.resize(x, (3, 6)), ops.resize(x, 0, "nearest")]

    x = np.array([[200, 0, 1], [255, 7, 0]]).astype(dtype)
    sine, *results = run(function, x)
    nearest, linear = (interpolate(x, (3, 6), method) for method in ("nearest", "linear"))
    assert_same(results, [nearest.astype(dtype), linear.astype(sine.dtype), x[:, :0]])
