"""The builder's operators, conversions and reductions give NumPy's types and values."""

import math

import ml_dtypes
import numpy as np
import pytest
from exg import ops
from traced import assert_same, build, check, floats, run

INTEGERS = [np.int8, np.int32, np.int64, np.uint8, np.uint32, np.uint64]
FLOATS = [np.float16, np.float32, np.float64]


def samples(dtype):
    if dtype in FLOATS:
        return np.array([-7.5, -2, -0.1, 0, 1, 3, np.inf, np.nan], dtype)
    limits = np.iinfo(dtype)
    return np.array([limits.min + 1, limits.max, limits.max // 2 + 1, 7, 2, *([-7, -1] if limits.min else [])], dtype)


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_operators(dtype):
    def function(xp, x, y):
        arithmetic = [x + y, x - y, x * y, x / y, x // y, x % y, xp.fmod(x, y), -x, +x, abs(x), x**2, x**3, x**0]
        order = [x < y, x <= y, x > y, x >= y, x == y, x != y, xp.maximum(x, y), xp.minimum(x, y), xp.clip(x, 2, 7)]
        return arithmetic + order + ([] if dtype in FLOATS else [x & y, x | y, x ^ y, ~x])

    check(function, samples(dtype)[:, None], samples(dtype))


@pytest.mark.parametrize("signed", [np.int8, np.int64])
def test_signed_integers_compare_exactly_with_uint64(signed):
    def function(xp, s, u):
        pairs = [(s, u), (u, s), (s, np.uint64(2**63)), (np.int64(2**53), u)]
        return [result for x, y in pairs for result in (x < y, x <= y, x > y, x >= y, x == y, x != y)]

    s = np.array([-(2**63), -1, 0, 2**53, 2**53 + 1, 2**63 - 1]).astype(signed)
    check(function, s[:, None], np.array([0, 2**53, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1], np.uint64))


def test_bool_operators():
    def function(xp, x, y):
        return [x + y, x * y, x & y, x | y, x ^ y, ~x, x < y, x == y, xp.maximum(x, y), xp.minimum(x, y), x.T @ x]

    check(function, np.array([[False], [True]]), np.array([False, True]))


def test_promotion():
    def function(xp, f, i, u, b):
        weak = [f + 1, 2.5 * f, 2**f, 1 / f, i + 1, 7 - i, i * 0.5, 9 // i, u + 200, b + 1, b * 1.5, f + True]
        strong = [f + i, i + u, f + u, b + i, f * np.float64(2), np.int16(2) * i, np.ones(3, np.float16) - f]
        return [*weak, *strong, xp.where(b, f, 0), xp.where(i, 1, 2.0), xp.exp(i), xp.sqrt(u), np.arange(3) < i]

    check(function, floats(3), np.int8([1, -2, 3]), np.uint8([0, 100, 255]), np.array([True, False, True]))


def test_bfloat16_stays_with_python_scalars():
    x = floats(5, dtype=ml_dtypes.bfloat16)
    assert_same(run(lambda x: x * 2.5 + 1, x), [(x.astype(float) * 2.5 + 1).astype(x.dtype)])


@pytest.mark.parametrize("dtype", FLOATS)
def test_small_powers_are_multiplications(dtype):
    x, exponents = abs(floats(9, dtype=dtype)) + 0.5, [-7, -1, -0.5, 0, 0.5, 3, 4.0, np.int8(6)]
    check(lambda xp, x: [x**exponent for exponent in exponents], x)
    assert "elementwise pow" not in str(build(lambda x: [x**exponent for exponent in exponents], x))


def test_functions():
    x = floats(2, 5) * 3
    names = ["exp", "log", "sqrt", "tanh", "sin", "cos", "floor", "ceil", "round", "abs"]
    check(lambda xp, x: [getattr(xp, name)(x) for name in names], x)
    expected = [np.maximum(x, 0), 1 / (1 + np.exp(-x)), abs(x) ** -0.5, np.vectorize(math.erf, "f")(x)]
    assert_same(run(lambda x: [ops.relu(x), ops.sigmoid(x), ops.rsqrt(abs(x)), ops.erf(x)], x), expected)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_conversions_of_integers(dtype):
    check(lambda xp, x: [x.astype(target) for target in [bool, *INTEGERS, *FLOATS]], samples(dtype))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint32, np.uint64, np.int16])
def test_floats_saturate(dtype):
    limits, x = np.iinfo(dtype), [-1e30, -1.5, 0.9, 200.7, 2.0**31, 2.0**63, 1.5 * 2**63, 1e30]
    expected = np.array([min(max(int(value), limits.min), limits.max) for value in x] + [0], dtype)
    assert_same(run(lambda x: x.astype(dtype), np.array([*x, np.nan])), [expected])


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint8, np.float32])
def test_reductions(dtype):
    def function(xp, x):
        results = [x.argmax(), x.argmin(keepdims=True), x.argmax(1), xp.argmin(x, -1, keepdims=True)]
        for name in ("sum", "prod", "max", "min", "mean", "all", "any"):
            results += [getattr(x, name)(), getattr(xp, name)(x, (0, -1), keepdims=True), getattr(x, name)(())]
        return results

    check(function, (floats(2, 3, 2) * 3).astype(np.int8).astype(dtype))


def test_argmax_finds_the_first_nan():
    check(lambda xp, x: [x.argmax(1), x.argmin(1)], np.float32([[1, np.nan, 5, np.nan], [2, 7, 7, 2]]))


@pytest.mark.parametrize("target", ["cpu", "interp"])
def test_rank_0_and_empty_tensors(target):
    def function(xp, s, e):
        scalars = [s + 1, s.sum(), s.argmax(), s[None], s[...], xp.stack([s, s])]
        return [*scalars, e + s, e.sum(0), e.T, e.T @ e, e.reshape(3, 0), e[:, 1], xp.concatenate([e, xp.ones((1, 3))])]

    check(function, np.array(2.0), np.zeros((0, 3)), target=target)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, ml_dtypes.bfloat16, np.float64])
def test_constants(dtype):
    large = (abs(floats(20, 30)) * 2).astype(dtype)
    constants = [large, large.T, large[0, :5], large[0, 0], np.ones(1000, dtype), large[:0]]
    assert_same(run(lambda: constants), constants)


@pytest.mark.parametrize("bytes", [2, [2, 2], [0, 1, 2, 254], [0, 1, 2, 254] * 100])
def test_any_byte_of_a_constant_but_0_is_true(bytes):
    mask = np.array(bytes, np.uint8).view(bool)
    same, numbers = run(lambda: [mask, ops.asarray(mask).astype(np.int32)])
    assert same.view(np.uint8).tolist() == numbers.tolist() == np.minimum(bytes, 1).tolist()


def test_any_byte_of_a_padding_but_0_is_true():
    (padded,) = run(lambda x: ops.pad(x, 1, constant_values=np.array(2, np.uint8).view(bool)), np.array([False]))
    assert padded.view(np.uint8).tolist() == [1, 0, 1]


@pytest.mark.parametrize("target", ["cpu", "interp", "gpu-sim"])
def test_computed_positions(target):
    def function(xp, x, empty):
        mask = x > 0
        return [x.argmax(0), x.argmin(1), x[::-1, ::-3], mask[:, ::-1], empty[::-1], empty.argmax(0)]

    check(function, floats(3, 100), np.zeros((3, 0)), target=target)


@pytest.mark.parametrize("target", ["cpu", "interp", "gpu-sim"])
def test_ranges(target):
    def function(xp):
        short = [xp.arange(0), xp.arange(5), xp.arange(0.5, 90), xp.arange(100, 0)]
        return [*short, xp.arange(100), xp.arange(-7, 300, 3), xp.arange(50, -50, -1, np.float32)]

    check(function, target=target)


def test_constants_keep_their_bits():
    constants = [np.float32([0.0, -0.0]), np.float64([np.nan, -np.inf, 0.1]), np.array([1, 2], ">i4")]
    for result, constant in zip(run(lambda: constants), constants, strict=True):
        assert result.tobytes() == constant.astype(result.dtype).tobytes()
