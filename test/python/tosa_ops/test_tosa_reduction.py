"""TOSA's reductions and argmax."""

import numpy as np
import pytest
from support.mlir import constant_if, wrap_tosa

IGNORE_NAN = "#tosa.nan_mode<IGNORE>"
AXES = [((1,), 0), ((333,), 0), ((7, 100), 1), ((100, 17), 0), ((17, 1), 1), ((3, 17, 7), 1), ((2, 7, 3, 333), 3)]


@pytest.mark.parametrize(("shape", "axis"), AXES)
def test_sum(exg, draw, shape, axis):
    x = draw.whole(shape, limit=100)
    exg.check_tosa("reduce_sum", [x], [x.sum(axis, keepdims=True)], axis=axis)


@pytest.mark.parametrize(("shape", "axis"), AXES)
def test_max_of_negative_values(exg, draw, shape, axis):
    """A vector's unused lanes, if filled with zeros, would win."""
    x = draw.between(-9, -1, shape)
    exg.check_tosa("reduce_max", [x], [x.max(axis, keepdims=True)], axis=axis)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("element", ["f32", "f16", "i8", "i16", "i32"])
def test_min_and_max(exg, draw, element, axis):
    x = draw.any((7, 17), element)
    exg.check_tosa("reduce_min", [x], [x.min(axis, keepdims=True)], axis=axis)
    exg.check_tosa("reduce_max", [x], [x.max(axis, keepdims=True)], axis=axis)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("element", ["f16", "i32"])
def test_sum_of_other_types(exg, draw, element, axis):
    x = draw.whole((17, 100), element)
    exg.check_tosa("reduce_sum", [x], [x.sum(axis, x.dtype, keepdims=True)], axis=axis)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(("element", "rtol"), [("f32", 1e-5), ("f16", 1e-2)])
def test_product(exg, draw, element, rtol, axis):
    x = draw.between(0.7, 1.4, (7, 17), element)
    exg.check_tosa("reduce_product", [x], [x.prod(axis, keepdims=True)], axis=axis, rtol=rtol)


@pytest.mark.parametrize("axis", [0, 1])
def test_all_and_any(exg, draw, axis):
    rare = draw.between(0, 1, (17, 100)) < 0.7 / (17, 100)[axis]
    exg.check_tosa("reduce_any", [rare], [rare.any(axis, keepdims=True)], axis=axis)
    exg.check_tosa("reduce_all", [~rare], [(~rare).all(axis, keepdims=True)], axis=axis)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(("shape", "axis"), [((1000003,), 0), ((1001, 1003), 0), ((1001, 1003), 1)])
def test_sum_large_enough_for_threads(exg, draw, shape, axis, threads):
    x = draw.whole(shape)
    exg.check_tosa("reduce_sum", [x], [x.sum(axis, keepdims=True)], f"--threads={threads}", axis=axis)


def rows_with_nans(draw):
    x = draw.with_nans((17, 19), 0.04)
    x[3], x[:, 5] = np.nan, -np.inf
    x[3, 5], x[4, 0], x[6, 18], x[7, 2] = np.nan, np.nan, np.nan, np.inf
    return x


@pytest.mark.parametrize(
    ("op", "propagating", "ignoring"), [("reduce_max", np.maximum, np.fmax), ("reduce_min", np.minimum, np.fmin)]
)
def test_nan(exg, draw, op, propagating, ignoring):
    x = rows_with_nans(draw)
    exg.check_tosa(op, [x], [propagating.reduce(x, 1, keepdims=True)], axis=1)
    exg.check_tosa(op, [x], [ignoring.reduce(x, 1, keepdims=True)], axis=1, nan_mode=IGNORE_NAN)


@pytest.mark.parametrize(("op", "value"), [("reduce_max", -np.inf), ("reduce_min", np.inf)])
def test_only_infinities(exg, op, value):
    x = np.full((2, 17), value, np.float32)
    exg.check_tosa(op, [x], [x[:, :1]], axis=1)


@pytest.mark.parametrize(("shape", "axis"), AXES)
def test_argmax_takes_the_first_of_equals(exg, draw, shape, axis):
    x = draw.whole(shape) - 5
    exg.check_tosa("argmax", [x], [x.argmax(axis).astype(np.int32)], axis=axis)


@pytest.mark.parametrize("element", ["f16", "i8", "i16"])
def test_argmax_of_other_types(exg, draw, element):
    x = draw.any((7, 100), element)
    x[2] = x.min()
    exg.check_tosa("argmax", [x], [x.argmax(1).astype(np.int32)], axis=1)


def test_argmax_propagating_nan(exg, draw):
    x = rows_with_nans(draw)
    exg.check_tosa("argmax", [x], [x.argmax(1).astype(np.int32)], axis=1)


def test_argmax_ignoring_nan(exg, draw):
    x = rows_with_nans(draw)
    expected = np.where(np.isnan(x), -np.inf, x).argmax(1).astype(np.int32)
    exg.check_tosa("argmax", [x], [expected], axis=1, nan_mode=IGNORE_NAN)


@pytest.mark.parametrize("constant", [False, True])
def test_argmax_of_the_lowest_finite_number(backend, constant):
    x = np.float32([-np.inf, np.finfo(np.float32).min])
    backend.check_tosa("argmax", [constant_if(constant, x)], [np.int32(1)], axis=0)


@pytest.mark.parametrize(("op", "result"), [("reduce_max", np.uint8([200])), ("argmax", np.int32(1))])
def test_unsigned_integers_are_refused(exg, op, result):
    exg.run(*wrap_tosa(op, [np.uint8([3, 200])], [result], axis=0)).expect_error(f"tosa.{op}", "unsigned")
