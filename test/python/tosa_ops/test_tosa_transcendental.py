"""The accuracy of TOSA's transcendental functions, which the compiler may approximate with polynomials."""

import numpy as np
import pytest
from support.draw import SPECIAL_FLOATS
from support.reference import erf, sigmoid, widen

RTOL = 2e-6  # about 16 units in the last place
TINY = float(np.finfo(np.float32).tiny)  # TOSA lets subnormal results flush to zero


def signed(limit):
    """Even steps across the range, and geometric ones toward zero, where relative errors show."""
    magnitudes = np.geomspace(1e-20, limit, 1001)
    return np.concatenate([np.linspace(-limit, limit, 4001), magnitudes, -magnitudes])


POSITIVE = np.concatenate([np.geomspace(1e-37, 1e37, 4001), np.linspace(0.5, 2, 1000)])

# name: reference, arguments, absolute tolerance
FUNCTIONS = {
    "exp": (np.exp, signed(87), TINY),
    "tanh": (np.tanh, signed(20), TINY),
    "erf": (erf, signed(10), TINY),
    "sigmoid": (sigmoid, signed(80), TINY),
    "log": (np.log, POSITIVE, 1e-7),
    "rsqrt": (lambda x: 1 / np.sqrt(x), POSITIVE, 0),
    "reciprocal": (np.reciprocal, np.concatenate([POSITIVE, -POSITIVE]), 0),
    "sin": (np.sin, signed(100), 2e-5),
    "cos": (np.cos, signed(100), 2e-5),
}


def expected(op, x):
    with np.errstate(all="ignore"):
        return np.asarray(FUNCTIONS[op][0](widen(x))).astype(x.dtype)


@pytest.mark.parametrize("op", FUNCTIONS)
def test_accuracy(exg, op):
    _, arguments, atol = FUNCTIONS[op]
    x = arguments.astype(np.float32)
    exg.check_tosa(op, [x], [expected(op, x)], rtol=RTOL, atol=atol)


@pytest.mark.parametrize("op", FUNCTIONS)
def test_nan_and_infinities(exg, op):
    x = np.array(SPECIAL_FLOATS * 3, np.float32)
    exg.check_tosa(op, [x], [expected(op, x)], rtol=RTOL, atol=FUNCTIONS[op][2])


@pytest.mark.parametrize("op", ["exp", "tanh", "erf", "sigmoid"])
def test_saturation(exg, op):
    magnitudes = np.array([88.5, 89, 104, 200, 1e4, 1e10, 3e38], np.float32)
    x = np.concatenate([magnitudes, -magnitudes])
    exg.check_tosa(op, [x], [expected(op, x)], rtol=RTOL, atol=TINY)


@pytest.mark.parametrize("op", FUNCTIONS)
def test_f16(exg, draw, op):
    x = draw.between(0.01 if op in {"log", "rsqrt", "reciprocal"} else -6, 6, (7, 17), "f16")
    exg.check_tosa(op, [x], [expected(op, x)], rtol=3e-3, atol=1e-4)


@pytest.mark.parametrize("shape", [(), (1,), (7,)])
def test_fewer_elements_than_a_vector(exg, draw, shape):
    x = draw.any(shape)
    exg.check_tosa("tanh", [x], [expected("tanh", x)], rtol=RTOL)


@pytest.mark.parametrize(("element", "rtol"), [("f32", 1e-5), ("f16", 2e-3)])
def test_pow(exg, draw, element, rtol):
    base, exponent = draw.between(0.1, 10, (7, 17), element), draw.between(-3, 3, (1, 17), element)
    exponent[0, :3] = [0, 1, 2]
    exg.check_tosa("pow", [base, exponent], [(widen(base) ** exponent).astype(base.dtype)], rtol=rtol)
