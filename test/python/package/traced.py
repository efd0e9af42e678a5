"""Traces functions with the builder, runs them, and compares with NumPy."""

import exg
import numpy as np


def type_of(array):
    return exg.tensor(np.shape(array), np.asarray(array).dtype)


def build(function, *arrays):
    builder = exg.Builder()
    builder.graph(*map(type_of, arrays), name="main")(function)
    return builder.module()


def run(function, *arrays, target="cpu"):
    return exg.compile(build(function, *arrays), target, threads=1)(*arrays)


def assert_same(results, expected):
    """Compares lists of arrays: types and shapes exactly, and floats up to rounding."""
    assert len(results) == len(expected)
    for position, (result, want) in enumerate(zip(results, map(np.asarray, expected), strict=True)):
        assert type_of(result) == type_of(want), f"result {position}"
        if want.dtype.kind in "biu":
            np.testing.assert_array_equal(result, want, err_msg=f"result {position}")
        else:
            tolerance = {2: 2e-2, 4: 2e-5, 8: 1e-12}[want.itemsize]
            np.testing.assert_allclose(
                result.astype(float), want.astype(float), tolerance, tolerance, err_msg=f"result {position}"
            )


def check(function, *arrays, target="cpu"):
    """Calls `function(xp, *arrays)`, which returns a list, with `xp` as exg.ops and as NumPy."""
    with np.errstate(all="ignore"):
        expected = function(np, *arrays)
    assert_same(run(lambda *values: function(exg.ops, *values), *arrays, target=target), expected)


def floats(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)
