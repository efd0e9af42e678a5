"""The errors and special values of the math functions that a CPU computes without the C library."""

import ctypes.util

import exg
import numpy as np
import pytest
from support.mlir import DTYPES


def from_c_library(name):
    """The results are rounded to `float64`."""
    function = getattr(ctypes.CDLL(ctypes.util.find_library("m")), f"{name}l")
    function.argtypes, function.restype = [ctypes.c_longdouble], ctypes.c_longdouble
    return lambda x: np.array([function(float(number)) for number in x], x.dtype)


erf, erfc = from_c_library("erf"), from_c_library("erfc")
WIDER = {np.dtype(np.float32): np.float64, np.dtype(np.float64): np.longdouble}
# op: reference, the bounds in ulp for f32 and f64 , and a range to sample evenly
FUNCTIONS = {
    "exp": (np.exp, 1.5, 1.5, (-750, 750)),
    "exp2": (np.exp2, 0.6, 1, (-160, 160)),
    "expm1": (np.expm1, 2, 2.5, (-3, 3)),
    "log": (np.log, 1.5, 1.5, (0, 4)),
    "log2": (np.log2, 2, 2, (0, 4)),
    "log10": (np.log10, 0.6, 1, (0, 4)),
    "log1p": (np.log1p, 2, 2, (-1, 3)),
    "sin": (np.sin, 0.6, 3, (-10, 10)),
    "cos": (np.cos, 0.6, 3, (-10, 10)),
    "tan": (np.tan, 1.5, 4, (-10, 10)),
    "asin": (np.arcsin, 4, 4, (-1, 1)),
    "acos": (np.arccos, 4, 4, (-1, 1)),
    "atan": (np.arctan, 3, 3, (-4, 4)),
    "sinh": (np.sinh, 3, 3.5, (-50, 50)),
    "cosh": (np.cosh, 3, 3.5, (-50, 50)),
    "tanh": (np.tanh, 3, 3, (-10, 10)),
    "asinh": (np.arcsinh, 2.5, 2.5, (-4, 4)),
    "acosh": (np.arccosh, 3.5, 3.5, (1, 4)),
    "atanh": (np.arctanh, 2.5, 2.5, (-1, 1)),
    "erf": (erf, 6.5, 5, (-5, 5)),
    "erfc": (erfc, 0.6, 9, (-6, 28)),
    "cbrt": (np.cbrt, 0.6, 0.6, (-9, 9)),
    "atan2": (np.arctan2, 3.5, 3.5, (-4, 4)),
    "powf": (np.power, 0.6, 1, (-30, 30)),
}
BOUNDS = {
    (op, element): bound
    for op, (_, *bounds, _) in FUNCTIONS.items()
    for element, bound in zip(("f32", "f64"), bounds, strict=True)
}
BINARY = {"atan2", "powf"}


def compile_twice(op, element):
    """The program applies `op` to whole tensors, and in a loop to one scalar at a time."""
    names = "xy" if op in BINARY else "x"
    program = f"""
      !t = tensor<?x{element}>
      func.func @main({", ".join(f'%{name}: !t {{exg.dims = ["n"]}}' for name in names)}) -> (!t, !t) {{
        %vectors = math.{op} {", ".join(f"%{name}" for name in names)} : !t
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %n = tensor.dim %x, %zero : !t
        %scalars = scf.for %i = %zero to %n step %one iter_args(%done = %x) -> !t {{
          {" ".join(f"%{name}i = tensor.extract %{name}[%i] : !t" for name in names)}
          %result = math.{op} {", ".join(f"%{name}i" for name in names)} : {element}
          %next = tensor.insert %result into %done[%i] : !t
          scf.yield %next : !t
        }}
        return %vectors, %scalars : !t, !t
      }}"""
    return exg.compile(program, threads=1)


def evaluate(op, arguments):
    with np.errstate(all="ignore"):
        return FUNCTIONS[op][0](*(x.astype(WIDER[x.dtype]) for x in arguments))


def errors_in_ulp(got, exact):
    """An infinity counts as the number after the largest. A wrong sign or a wrong NaN is an infinite error."""
    limits = np.finfo(got.dtype)
    beyond = np.ldexp(exact.dtype.type(1), limits.maxexp)
    with np.errstate(all="ignore"):
        got, exact = (np.clip(x.astype(exact.dtype), -beyond, beyond) for x in (got, exact))
        _, exponent = np.frexp(np.clip(np.abs(exact), limits.smallest_normal, limits.max))
        errors = np.ldexp(np.abs(got - exact), limits.nmant + 1 - exponent)
    errors[np.isnan(errors) | (np.signbit(got) != np.signbit(exact))] = np.inf
    errors[np.isnan(got) & np.isnan(exact)] = 0
    return errors


def draw_arguments(op, dtype, rng, count):
    """`count` of each kind, mixed, so that the lanes of a vector take different paths."""
    digits = np.finfo(dtype).nmant

    def draw():
        signs = rng.choice([-1, 1], count)
        kinds = [
            np.frombuffer(rng.bytes(count * np.dtype(dtype).itemsize), dtype),
            rng.uniform(*FUNCTIONS[op][-1], count),
            signs * np.exp2(rng.uniform(-12, 12, count)),
            signs * (1 + rng.choice([-1, 1], count) * np.exp2(rng.uniform(-digits, 0, count))),
            signs * np.rint(np.exp2(rng.uniform(0, 26, count))) * (np.pi / 2),
        ]
        return rng.permutation(np.concatenate([kind.astype(dtype) for kind in kinds]))

    return [draw() for _ in range(1 + (op in BINARY))]


def list_edges(dtype):
    """The numbers around which a function overflows, underflows or changes its method."""
    limits = np.finfo(dtype)
    ends = np.float64([limits.smallest_subnormal, limits.smallest_normal, limits.max])
    powers = [*np.log2(ends), *np.log(ends), np.log(ends[0]) - np.log(2), np.log(ends[2]) + np.log(2)]
    others = [0.5, 1, 2, 3, 2**0.5, 2**0.5 - 1, 3.92, 9, 40, 176, 1418, 2**22, 2**24, 2**25, 2**54, ends[2] ** 0.5]
    edges = np.array([*ends, *powers, *others, 0, np.inf, np.nan], dtype)
    with np.errstate(over="ignore"):
        edges = np.concatenate([edges, np.nextafter(edges, dtype(0)), np.nextafter(edges, dtype(np.inf))])
    return np.concatenate([edges, -edges])


def assert_within(errors, bound, arguments):
    worst = errors.argmax()
    assert errors[worst] <= bound, f"at {[x[worst] for x in arguments]}"


@pytest.mark.parametrize(("op", "element"), BOUNDS)
def test_errors_and_special_values(draw, op, element):
    program, dtype = compile_twice(op, element), DTYPES[element]
    edges = [grid.ravel() for grid in np.meshgrid(*[list_edges(dtype)] * (1 + (op in BINARY)))]
    for arguments in draw_arguments(op, dtype, draw.rng, 5001), edges:
        exact = evaluate(op, arguments)
        for got in program(*arguments):
            assert_within(errors_in_ulp(got, exact), BOUNDS[op, element], arguments)

    # Where an argument is 0, 1 or infinite, so is the result often, and then exactly.
    is_plain = [np.isin(np.abs(x), [0, 1, np.inf]) for x in (exact, *edges)]
    is_special = is_plain[0] & np.any(is_plain[1:], 0)
    for got in program(*edges):
        np.testing.assert_array_equal(got[is_special], exact[is_special])


def check_exactly(op, expected, *arguments):
    element = f"f{8 * arguments[0].itemsize}"
    for got in compile_twice(op, element)(*arguments):
        np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("dtype", WIDER, ids=str)
def test_powers_of_two_are_exact(dtype):
    limits = np.finfo(dtype)
    exponents = np.arange(limits.minexp - limits.nmant, limits.maxexp)
    powers = np.ldexp(dtype.type(1), exponents)
    check_exactly("log2", exponents, powers)
    check_exactly("exp2", powers, exponents.astype(dtype))


@pytest.mark.parametrize("dtype", WIDER, ids=str)
def test_powers_of_ten_are_exact(dtype):
    check_exactly("log10", np.arange(11), (10 ** np.arange(11)).astype(dtype))


@pytest.mark.parametrize("dtype", WIDER, ids=str)
def test_whole_powers_and_roots_are_exact(dtype):
    bases, exponents = (grid.ravel() for grid in np.mgrid[-15:16, 0:7])
    roots = np.arange(4096)
    x, y = np.array([*bases, *roots**2], dtype), np.array([*exponents, *[0.5] * len(roots)], dtype)
    check_exactly("powf", [*bases**exponents, *roots], x, y)
    check_exactly("cbrt", -roots[:256], -(roots[:256] ** 3).astype(dtype))


@pytest.mark.parametrize(("op", "element"), [case for case in BOUNDS if case[0] in ("tanh", "erf", "sin", "cos")])
def test_results_never_pass_one(op, element):
    x = np.concatenate([np.linspace(-25, 25, 50_001), np.arange(1000) * np.pi / 2]).astype(DTYPES[element])
    assert np.abs(compile_twice(op, element)(x)).max() == 1
