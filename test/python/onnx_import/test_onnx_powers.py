"""Pow, whose small whole exponents are multiplications."""

import exg
import numpy as np
import pytest
from onnx_text import TARGETS, build, with_weights

FLOATS = {"float16": np.float16, "float": np.float32, "double": np.float64}
INTEGERS = {"int8": np.int8, "uint8": np.uint8, "int32": np.int32, "int64": np.int64, "uint64": np.uint64}


def bases(dtype):
    """They cover the whole range, so that some powers are subnormal and some overflow."""
    info = np.finfo(dtype)
    wide = np.exp2(np.linspace(info.minexp - info.nmant, info.maxexp - 1, 300))
    positive = np.concatenate([[0, 1, np.inf, np.nan], wide, np.linspace(0.5, 2, 100)]).astype(dtype)
    return np.concatenate([positive, -positive])


def exact_power(x, exponent):
    # With an array as its exponent, NumPy takes no square root in place of `pow`.
    with np.errstate(all="ignore"):
        return np.power(x.astype(np.longdouble), np.full(x.shape, exponent, np.longdouble)).astype(x.dtype)


def assert_near(actual, wanted, ulps):
    info, is_number = np.finfo(wanted.dtype), ~np.isnan(wanted)
    assert actual.dtype == wanted.dtype
    tolerances = {"rtol": ulps * float(info.eps), "atol": ulps * float(info.smallest_subnormal)}
    np.testing.assert_allclose(actual.astype(np.float64), wanted.astype(np.float64), **tolerances)
    np.testing.assert_array_equal(np.signbit(actual[is_number]), np.signbit(wanted[is_number]))


def raise_to_constants(type, size, exponents):
    outputs = ", ".join(f"y{i}" for i in range(len(exponents)))
    nodes = " ".join(f"y{i} = Pow(x, e{i})" for i in range(len(exponents)))
    constants = {f"e{i}": exponent for i, exponent in enumerate(exponents)}
    return with_weights(f"g ({type}[{size}] x) => ({outputs}) {{ {nodes} }}", **constants)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("type", FLOATS)
def test_constant_exponents_of_floats(type, target):
    x = bases(FLOATS[type])
    exponents = [*np.float32([-16, -3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 4, 7]), np.int64(16), np.int32(-5)]
    model = raise_to_constants(type, len(x), exponents)
    assert "pow" not in str(exg.onnx.import_model(model))
    for exponent, y in zip(exponents, exg.compile(model, target=target, threads=1)(x), strict=True):
        assert_near(y, exact_power(x, exponent), max(abs(exponent), 1) if type == "double" else 1)


def test_other_constant_exponents():
    x = bases(np.float32)
    exponents = [np.float32(1.5), np.float16(-2.5), np.float64(0.1), np.float32(np.inf), np.int64(-101)]
    exponents += [np.arange(len(x)) % 9 - 4, np.arange(len(x)) - 400]
    results = exg.compile(raise_to_constants("float", len(x), exponents), threads=1)(x)
    for exponent, y in zip(exponents, results, strict=True):
        assert_near(y, exact_power(x, exponent), 1)


def test_constant_exponents_of_integers():
    x = np.int64([-3, -1, 1, 2, 3])
    exponents = [np.int64(39), np.float32(5), np.int32(0), np.int64(-3), np.float32(2.5), np.int64([[1], [2]])]
    *whole, fractional, rows = exg.compile(raise_to_constants("int64", 5, exponents), threads=1)(x)
    np.testing.assert_array_equal(whole, [x**39, x**5, x**0, [0, -1, 1, 0, 0]])
    np.testing.assert_array_equal(fractional[2:], [1, 5, 15])
    np.testing.assert_array_equal(rows, [x, x * x])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("type", FLOATS)
def test_floats_to_the_integers_of_a_call(type, target):
    program, x = build(f"g ({type}[N] x, int64[M, 1] n) => (y) {{ y = Pow(x, n) }}", target=target), bases(FLOATS[type])
    for exponents in [-16, -1, 0, 5, 16], [-63, 63], [64, 3], [2**53 + 1, -(2**63)]:
        for exponent, y in zip(exponents, program(x, np.int64(exponents)[:, None])[0], strict=True):
            magnitude = exact_power(abs(x), exponent)
            assert_near(y, np.copysign(magnitude, x) if exponent % 2 else magnitude, 16 if type == "double" else 1)


@pytest.mark.parametrize("type", INTEGERS)
def test_integers_to_the_integers_of_a_call(type):
    program, info = build(f"g (int64[6] x, {type}[M, 1] n) => (y) {{ y = Pow(x, n) }}"), np.iinfo(INTEGERS[type])
    x = [-3, -1, 0, 1, 2, 7]

    def power(base, exponent):
        return pow(base, abs(exponent), 2**64) if exponent >= 0 or abs(base) == 1 else 0

    for exponents in [0, 1, 39, 63], [max(n, info.min) for n in (-63, -2, -1)], [64, 5], [info.min, info.max]:
        (y,) = program(np.int64(x), np.array(exponents, info.dtype)[:, None])
        assert y.view(np.uint64).tolist() == [[power(base, exponent) for base in x] for exponent in exponents]
