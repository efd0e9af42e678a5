"""arith and math ops applied directly to tensors."""

import numpy as np
import pytest
from support.draw import special_pairs
from support.elements import encode
from support.mlir import DTYPES, constant_if
from support.reference import erf, widen
from support.runner import ERROR

RTOL = {"f32": 2e-6, "f64": 1e-14}


def check_all(exg, references, operands, suffix=": !a", **tolerance):
    """Checks the ops together, as the results of one program in the table's order."""
    names = ", ".join(f"%{name}" for name in operands)
    body = "\n".join(f"%r{k} = {op} {names} {suffix}" for k, op in enumerate(references))
    with np.errstate(all="ignore"):
        results = {f"r{k}": reference(*operands.values()) for k, reference in enumerate(references.values())}
    exg.check_body(body, operands, results, **tolerance)


def unsigned(function):
    def on_signed(*arrays):
        result = function(*(x.view(f"u{x.itemsize}") for x in arrays))
        return result if result.dtype == bool else result.view(arrays[0].dtype)

    return on_signed


def bit_count(count):
    """Applies `count` to each element's bits, written as a string."""
    return lambda x: np.vectorize(lambda v: count(np.binary_repr(v, 8 * x.itemsize)), otypes=[x.dtype])(x)


INTEGERS = ["i8", "i16", "i32", "i64"]


@pytest.mark.parametrize("element", INTEGERS)
def test_wrapping_integer_arithmetic(exg, draw, element):
    references = {
        "arith.addi": np.add,
        "arith.subi": np.subtract,
        "arith.muli": np.multiply,
        "arith.andi": np.bitwise_and,
        "arith.ori": np.bitwise_or,
        "arith.xori": np.bitwise_xor,
        "arith.maxsi": np.maximum,
        "arith.minsi": np.minimum,
        "arith.maxui": unsigned(np.maximum),
        "arith.minui": unsigned(np.minimum),
        "arith.cmpi sle,": np.less_equal,
        "arith.cmpi ugt,": unsigned(np.greater),
        "arith.cmpi ne,": np.not_equal,
    }
    check_all(exg, references, {"a": draw.any((7, 17), element), "b": draw.any((7, 17), element)})


@pytest.mark.parametrize("element", INTEGERS)
def test_integer_division(exg, draw, element):
    """Seventeen columns leave unused lanes in a vector, which must not be divided by."""
    a, b = draw.any((7, 17), element), draw.whole((7, 17), element, 100)
    b[np.abs(b) < 2] = 3
    references = {
        "arith.divsi": lambda a, b: (a - np.fmod(a, b)) // b,
        "arith.remsi": np.fmod,
        "arith.floordivsi": np.floor_divide,
        "arith.ceildivsi": lambda a, b: a // b + (a % b != 0),
        "arith.divui": unsigned(np.floor_divide),
        "arith.remui": unsigned(np.remainder),
    }
    check_all(exg, references, {"a": a, "b": b})


@pytest.mark.parametrize("element", INTEGERS)
def test_bits(exg, draw, element):
    a = draw.any((7, 17), element)
    shifts = {"arith.shli": np.left_shift, "arith.shrsi": np.right_shift, "arith.shrui": unsigned(np.right_shift)}
    check_all(exg, shifts, {"a": a, "b": draw.between(0, 8 * a.itemsize - 1, a.shape, element)})
    counts = {
        "math.ctpop": bit_count(lambda bits: bits.count("1")),
        "math.ctlz": bit_count(lambda bits: len(bits) - len(bits.lstrip("0"))),
        "math.cttz": bit_count(lambda bits: len(bits) - len(bits.rstrip("0"))),
        "math.absi": np.abs,
    }
    check_all(exg, counts, {"a": a})


@pytest.mark.parametrize("special", [False, True], ids=["ordinary", "special"])
@pytest.mark.parametrize("element", ["f16", "f32", "f64"])
def test_exact_float_arithmetic(exg, draw, element, special):
    a, b = special_pairs(element) if special else (draw.any((333,), element), draw.any((333,), element))
    references = {
        "arith.addf": np.add,
        "arith.subf": np.subtract,
        "arith.mulf": np.multiply,
        "arith.divf": np.divide,
        "arith.remf": np.fmod,
        "arith.maximumf": np.maximum,
        "arith.minimumf": np.minimum,
        "arith.maxnumf": np.fmax,
        "arith.minnumf": np.fmin,
        "math.copysign": np.copysign,
        "arith.cmpf olt,": np.less,
        "arith.cmpf uge,": lambda a, b: ~(a < b),
        "arith.cmpf une,": np.not_equal,
        "arith.cmpf uno,": lambda a, b: np.isnan(a) | np.isnan(b),
    }
    check_all(exg, references, {"a": a, "b": b})


@pytest.mark.parametrize("element", ["f16", "f32", "f64"])
def test_rounding_and_classification(exg, element):
    a = np.concatenate([np.arange(-5, 5, 0.25), [np.inf, -np.inf, np.nan]]).astype(DTYPES[element])
    references = {
        "arith.negf": np.negative,
        "math.absf": np.abs,
        "math.ceil": np.ceil,
        "math.floor": np.floor,
        "math.trunc": np.trunc,
        "math.roundeven": np.rint,
        "math.round": lambda x: np.trunc(x + np.copysign(0.5, x)),
        "math.sqrt": np.sqrt,
        "math.isnan": np.isnan,
        "math.isinf": np.isinf,
        "math.isfinite": np.isfinite,
    }
    check_all(exg, references, {"a": a})


# op: reference, range of the argument
FUNCTIONS = {
    "acos": (np.arccos, -1, 1),
    "acosh": (np.arccosh, 1.1, 100),
    "asin": (np.arcsin, -1, 1),
    "asinh": (np.arcsinh, -10, 10),
    "atan": (np.arctan, -10, 10),
    "atanh": (np.arctanh, -0.9, 0.9),
    "cbrt": (np.cbrt, -100, 100),
    "cos": (np.cos, -10, 10),
    "cosh": (np.cosh, -10, 10),
    "erf": (erf, -5, 5),
    "erfc": (lambda x: 1 - erf(x), -3, 3),
    "exp": (np.exp, -30, 30),
    "exp2": (np.exp2, -30, 30),
    "expm1": (np.expm1, -2, 2),
    "log": (np.log, 0.01, 100),
    "log10": (np.log10, 0.01, 100),
    "log1p": (np.log1p, -0.9, 2),
    "log2": (np.log2, 0.01, 100),
    "rsqrt": (lambda x: 1 / np.sqrt(x), 0.01, 100),
    "sin": (np.sin, -10, 10),
    "sinh": (np.sinh, -10, 10),
    "tan": (np.tan, -1.5, 1.5),
    "tanh": (np.tanh, -10, 10),
}


@pytest.mark.parametrize("element", RTOL)
@pytest.mark.parametrize("op", FUNCTIONS)
def test_function(exg, draw, op, element):
    reference, low, high = FUNCTIONS[op]
    x, tolerance = draw.between(low, high, (333,), element), RTOL[element]
    expected = reference(widen(x)).astype(x.dtype)
    exg.check_body(f"%r = math.{op} %x : !x", {"x": x}, {"r": expected}, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("element", RTOL)
def test_functions_of_two_arguments(exg, draw, element):
    """Half the exponents are whole, so that negative bases have powers too."""
    a, b = draw.between(-4, 4, (333,), element), draw.between(-3, 3, (333,), element)
    b[::2] = np.rint(b[::2])
    check_all(exg, {"math.powf": np.power, "math.atan2": np.arctan2}, {"a": a, "b": b}, rtol=5 * RTOL[element])


def test_exponents_of_index(backend):
    program = """
      func.func @main(%x: f32, %k: index, %n: index) -> (f32, index) {
        %a = math.fpowi %x, %n : f32, index
        %b = math.ipowi %k, %n : index
        return %a, %b : f32, index
      }"""
    backend.check(program, [np.float32(-2), np.int64(-3), np.int64(21)], [np.float32(-(2**21)), np.int64(-(3**21))])


def test_integer_exponents(exg, draw):
    x, n = draw.between(-3, 3, (333,)), draw.whole((333,), "i32")
    exg.check_body("%r = math.fpowi %x, %n : !x, !n", {"x": x, "n": n}, {"r": (x**n).astype(np.float32)}, rtol=1e-5)


@pytest.mark.parametrize(
    ("op", "source", "low", "high", "reference"),
    [
        ("extsi", "i8", -128, 127, np.int64),
        ("extsi", "i1", 0, 1, lambda x: -np.int32(x)),
        ("extui", "i8", -128, 127, lambda x: np.int32(x.view(np.uint8))),
        ("extui", "i1", 0, 1, np.int8),
        ("trunci", "i64", -(2**62), 2**62, np.int16),
        ("trunci", "i32", -9, 9, lambda x: x % 2 == 1),
        ("sitofp", "i64", -(2**62), 2**62, np.float64),
        ("uitofp", "i32", -(2**31), 2**31 - 1, lambda x: np.float32(x.view(np.uint32))),
        ("uitofp", "i1", 0, 1, np.float32),
        ("fptosi", "f32", -100, 100, np.int32),
        ("fptosi", "f64", -1e18, 1e18, np.int64),
        ("fptoui", "f32", 0, 255, lambda x: np.uint8(x).view(np.int8)),
        ("extf", "f16", -9, 9, np.float64),
        ("truncf", "f64", -9, 9, np.float32),
        ("bitcast", "f32", -9, 9, lambda x: x.view(np.int32)),
    ],
)
def test_conversion(exg, draw, op, source, low, high, reference):
    x = draw.between(low, high, (7, 17), source)
    exg.check_body(f"%r = arith.{op} %x : !x to !r", {"x": x}, {"r": reference(x)})


def test_tensors_of_index(exg, draw):
    x = draw.any((7, 17), "i32")
    body = """
      %indices = arith.index_cast %x : !x to tensor<7x17xindex>
      %squares = arith.muli %indices, %indices : tensor<7x17xindex>
      %r = arith.index_cast %squares : tensor<7x17xindex> to !r"""
    exg.check_body(body, {"x": x}, {"r": widen(x) ** 2})


def test_op_with_two_results(exg, draw):
    a, b = draw.any((333,), "i32"), draw.any((333,), "i32")
    results = {"low": a * b, "high": np.int32(widen(a) * b >> 32)}
    exg.check_body("%low, %high = arith.mulsi_extended %a, %b : !a", {"a": a, "b": b}, results)


@pytest.mark.parametrize("flag", [False, True])
def test_select_by_a_mask_and_by_a_scalar(exg, draw, flag):
    mask, a, b = draw.any((7, 17), "i1"), draw.any((7, 17)), draw.any((7, 17))
    body = """
      %mixed = arith.select %mask, %a, %b : !mask, !a
      %condition = tensor.extract %flag[] : !flag
      %picked = arith.select %condition, %mixed, %b : !a
      %r = linalg.add ins(%picked, %a : !a, !a) outs(%picked : !a) -> !a"""
    mixed = np.where(mask, a, b)
    operands = {"mask": mask, "flag": np.array(flag), "a": a, "b": b}
    exg.check_body(body, operands, {"r": (mixed if flag else b) + a, "mixed": mixed}, "--repeat=2")


def test_bf16_from_f64(backend, draw):
    x = draw.any((17,), "f64")
    backend.check_body("%r = arith.truncf %x : !x to !r", {"x": x}, {"r": encode(x, "bf16")})


def test_fma_in_bf16(backend, draw):
    """LLVM rounds this with a call of its run-time library."""
    x = draw.whole((17,))
    backend.check_body("%r = math.fma %x, %x, %x : !x", {"x": encode(x, "bf16")}, {"r": encode(x * x + x, "bf16")})


def test_clampf(backend, draw):
    x, low, high = draw.any((17,)), draw.between(-1, 0, (17,)), draw.between(0, 1, (17,))
    body = "%r = math.clampf %x to [%low, %high] : !x"
    backend.check_body(body, {"x": x, "low": low, "high": high}, {"r": np.clip(x, low, high)})


@pytest.mark.parametrize("constant", [False, True])
@pytest.mark.parametrize(("element", "odd"), [("f32", 2**24 + 1), ("f16", 2049), ("bf16", 257)])
def test_odd_exponent_that_the_float_type_cannot_hold(backend, element, odd, constant):
    x, n = constant_if(constant, encode([-1, -2], element)), constant_if(constant, np.int32([odd, 3]))
    backend.check_body("%r = math.fpowi %x, %n : !x, !n", {"x": x, "n": n}, {"r": encode([-1, -8], element)})


def test_index_dialect_division_by_zero(backend):
    """The op may be refused or checked, but must not trap."""
    program = """
      func.func @main(%a: index, %b: index) -> index {
        %r = index.divs %a, %b
        return %r : index
      }"""
    outcome = backend.run(program, [np.int64(7), np.int64(0)])
    if outcome.status == ERROR:
        outcome.expect_error("index.divs")
    else:
        outcome.expect_unpredictable("model.mlir:3:")


def test_f64_is_rounded_to_f16_once(backend):
    """Just off the ties, where going by way of the nearest f32 would round the wrong way."""
    ties = np.array([1 + 2**-11, 1 + 3 * 2**-11, 2**-25, 3 * 2**-25, 65520])
    x = np.concatenate([ties, ties * (1 + 2**-40), -ties * (1 - 2**-40), [1e300, -1e-300, np.nan, np.inf, 0]])
    program = """func.func @main(%x: tensor<20xf64>) -> tensor<20xf16> {
      %y = arith.truncf %x : tensor<20xf64> to tensor<20xf16>
      return %y : tensor<20xf16>
    }"""
    with np.errstate(over="ignore"):
        backend.check(program, [x], [x.astype(np.float16)])


@pytest.mark.parametrize("element", ["bf16", "f16"])
def test_each_op_on_half_floats_rounds(backend, element):
    """One is lost beside this number, twice over."""
    large, one = (encode(np.full(37, value), element) for value in ({"bf16": 256.0, "f16": 2048.0}[element], 1.0))
    body = "%s = arith.addf %a, %b : !a\n%r = arith.addf %s, %b : !a"
    backend.check_body(body, {"a": large, "b": one}, {"r": large})


@pytest.mark.parametrize("columns", [3, 9, 21])
def test_vectors_of_bf16_of_odd_length(exg, draw, columns):
    x = encode(draw.whole((3, 7, columns)), "bf16")
    exg.check_body("%r = exg.transpose %x [2, 0, 1] : !x -> !r", {"x": x}, {"r": x.transpose(2, 0, 1)})


def test_exp_reaches_the_subnormals_and_the_limits(backend):
    x = np.float32([*np.linspace(-105, -86, 61), -176, -177, -1e30, -np.inf, 0, 88.72, 88.73, 1e30, np.inf, np.nan])
    with np.errstate(over="ignore"):
        exact = np.exp(np.float64(x)).astype(np.float32)
    backend.check_body("%r = math.exp %x : !x", {"x": x}, {"r": exact}, rtol=3e-7, atol=1.5e-45)
