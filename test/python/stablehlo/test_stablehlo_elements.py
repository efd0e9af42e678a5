"""The elementwise ops, on the numbers where their meaning differs from that of arith and math."""

import itertools

import exg
import jax.numpy as jnp
import numpy as np
import pytest
from against_xla import assert_same, check, draw, export, run_everywhere
from jax import lax

FLOATS = [-np.inf, -3e9, -129.5, -2.5, -1, -0.5, -0.0, 0, 0.5, 1, 1.5, 127.9, 256, 2**31, 1e19, 2e19, np.inf, np.nan]
COMPARISONS = [lax.eq, lax.ne, lax.lt, lax.le, lax.gt, lax.ge]


def pairs(numbers, dtype):
    with np.errstate(over="ignore"):
        return np.array(list(itertools.product(numbers, repeat=2))).astype(dtype).T.copy()


def edges(dtype):
    limits = np.iinfo(dtype)
    numbers = [limits.min, limits.max, 0, 1, 2, 7, limits.bits - 1, limits.bits, limits.max - 1]
    return np.array([*numbers, *([-1, -2, -7] if limits.min else [limits.max // 2 + 1])], dtype)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint64"])
def test_integers(dtype):
    shifts = [lax.shift_left, lax.shift_right_arithmetic, lax.shift_right_logical]
    binary = [lax.add, lax.sub, lax.mul, lax.div, lax.rem, lax.min, lax.max, lax.bitwise_xor, *shifts, *COMPARISONS]
    unary = [lax.neg, lax.bitwise_not, lax.clz, lax.population_count, lax.sign, jnp.abs]

    def function(a, b):
        by_constants = [op(a, np.array(number, dtype)) for op in (lax.div, lax.rem, *shifts) for number in (0, 3, 64)]
        return [op(a, b) for op in binary], [op(a) for op in unary], by_constants

    check(function, *pairs(edges(dtype), dtype))


def test_constant_integers_fold_as_they_compute():
    def function(a, b):
        ops = [lax.add, lax.mul, lax.max, lax.lt, lax.bitwise_and, lax.div, lax.rem]
        return [op(a, b) for op in ops], [op(a, np.int8(3)) for op in ops], ~a, jnp.abs(a), a.astype("uint32")

    arguments = pairs(edges("int8")[:11], "int8")
    exported = export(lambda: function(*map(jnp.asarray, arguments)))
    assert_same(exg.compile(exported, "interp")(), function, arguments)


@pytest.mark.parametrize("dtype", ["i8", "ui8"])
def test_integer_powers(dtype):
    type = f"tensor<1369x{dtype}>"
    text = f"""func.func @main(%a: {type}, %b: {type}) -> {type} {{
      %0 = stablehlo.power %a, %b : {type}
      return %0 : {type}
    }}"""
    a, b = pairs([*range(0, 256, 8), 1, 3, 127, 129, 255], np.int8 if dtype == "i8" else np.uint8)
    numbers = zip(a.tolist(), b.tolist(), strict=True)
    expected = np.array([pow(x, abs(y), 256) if y >= 0 or abs(x) == 1 else 0 for x, y in numbers]).astype(a.dtype)
    for (result,) in run_everywhere(text, a, b):
        np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "float64"])
def test_floats_that_are_exact(dtype):
    def function(a, b):
        rounded = [lax.round(a, method) for method in lax.RoundingMethod]
        others = [lax.sign(a), lax.floor(a), lax.ceil(a), lax.is_finite(a), lax.clamp(b, a, b + b), lax.rem(a, b)]
        return [op(a, b) for op in (lax.min, lax.max, *COMPARISONS)], rounded, others

    check(function, *pairs(FLOATS, dtype), exact=True)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_functions(dtype):
    def function(a, b):
        unary = [lax.exp, lax.expm1, lax.log, lax.log1p, lax.sqrt, lax.rsqrt, lax.sin, lax.cos, lax.tanh, lax.logistic]
        return [op(a) for op in (*unary, lax.abs, lax.sign, lax.sinh)], a * b, a / b, a**b, a == b, jnp.maximum(a, b)

    check(function, draw(dtype, 17), draw(dtype, 17, seed=1))


def test_special_functions():
    check(lambda x: [op(x) for op in (lax.erf, lax.erf_inv, lax.lgamma, lax.asin, lax.cbrt)], draw("float32", 9) / 3)


@pytest.mark.parametrize("source", ["bool", "int8", "uint32", "int64", "bfloat16", "float16", "float32", "float64"])
def test_conversions(source):
    targets = ["bool", "int8", "uint8", "int32", "uint32", "int64", "uint64", "float16", "float32", "complex128"]
    x = pairs(FLOATS, source)[1, : len(FLOATS)] if "float" in source else draw(source, 20)
    check(lambda x: [lax.convert_element_type(x, target) for target in targets], x, exact=True)


def test_bits():
    def function(x):
        bytes = lax.bitcast_convert_type(x, np.uint8)
        casts = [bytes, lax.bitcast_convert_type(bytes, np.int32), lax.bitcast_convert_type(x, np.uint32)]
        return casts, [lax.reduce_precision(x, *format) for format in [(5, 10), (8, 7), (3, 1), (8, 23)]]

    check(function, np.concatenate([draw("float32", 40) * 10, np.float32(FLOATS)]), exact=True)


@pytest.mark.parametrize("count", [1, 3, 300])
@pytest.mark.parametrize("dtype", ["bool", "uint64", "bfloat16", "float16", "complex64", "complex128"])
def test_constants(dtype, count):
    constant = draw(dtype, count)
    if dtype not in ("bool", "uint64"):
        constant[1:2] = -np.inf
    check(lambda flags: jnp.where(flags, constant, constant[::-1]), draw("bool", count, seed=1), exact=True)
