"""TOSA's elementwise arithmetic, logic and comparisons. Inputs stay inside the ranges that TOSA requires."""

import numpy as np
import pytest
from support.draw import special_pairs
from support.mlir import DTYPES, Constant, single, wrap_tosa
from support.reference import apply_scale, saturate, widen

INTEGERS = ["i8", "i16", "i32"]
NO_SHIFT = single(0, "i8")
IGNORE_NAN = "#tosa.nan_mode<IGNORE>"


def count_leading_zeros(x):
    return np.vectorize(lambda v: 32 - (int(v) & 0xFFFFFFFF).bit_length(), otypes=[np.int32])(x)


def each_type(table):
    return [pytest.param(op, table[op][0], element, id=f"{op}-{element}") for op in table for element in table[op][1]]


UNARY = {
    "abs": (np.abs, ["f32", "f16", "i32"]),
    "bitwise_not": (np.invert, INTEGERS),
    "ceil": (np.ceil, ["f32", "f16"]),
    "clz": (count_leading_zeros, ["i32"]),
    "floor": (np.floor, ["f32", "f16"]),
    "identity": (np.copy, ["f32", "i8", "i1"]),
    "logical_not": (np.logical_not, ["i1"]),
}
BINARY = {
    "add": (np.add, ["f32", "f16", "i32"]),
    "sub": (np.subtract, ["f32", "f16", "i32"]),
    "maximum": (np.maximum, ["f32", "f16", "i32"]),
    "minimum": (np.minimum, ["f32", "f16", "i32"]),
    "bitwise_and": (np.bitwise_and, INTEGERS),
    "bitwise_or": (np.bitwise_or, INTEGERS),
    "bitwise_xor": (np.bitwise_xor, INTEGERS),
    "logical_and": (np.logical_and, ["i1"]),
    "logical_or": (np.logical_or, ["i1"]),
    "logical_xor": (np.logical_xor, ["i1"]),
    "equal": (np.equal, ["f32", "f16", "i32"]),
    "greater": (np.greater, ["f32", "f16", "i32"]),
    "greater_equal": (np.greater_equal, ["f32", "f16", "i32"]),
}
BROADCASTS = [
    ((), ()),
    ((1,), (1,)),
    ((333,), (1,)),
    ((1, 100), (7, 100)),
    ((17, 1), (17, 333)),
    ((17, 1), (1, 7)),
    ((1, 1), (100, 17)),
    ((2, 1, 17), (1, 7, 1)),
    ((3, 1, 7, 1), (1, 2, 7, 17)),
    ((2, 1, 3, 1, 2, 7), (2, 3, 1, 2, 1, 7)),
]


@pytest.mark.parametrize(("op", "reference", "element"), each_type(UNARY))
def test_unary(exg, draw, op, reference, element):
    x = draw.any((7, 100), element)
    if element == "i32":
        x >>= draw.between(1, 31, x.shape, element)
    if op == "clz":
        x[0, :3] = [0, 1, 2**31 - 1]
    exg.check_tosa(op, [x], [reference(x)])


@pytest.mark.parametrize(("op", "reference", "element"), each_type(BINARY))
def test_binary(exg, draw, op, reference, element):
    a, b = draw.any((7, 100), element), draw.any((1, 100), element)
    if element == "i32" and op in {"add", "sub"}:
        a, b = a // 2, b // 4
    a[3, ::2] = b[0, ::2]
    exg.check_tosa(op, [a, b], [reference(a, b)])


@pytest.mark.parametrize("element", ["f32", "i32"])
@pytest.mark.parametrize(("left", "right"), BROADCASTS)
def test_broadcast(exg, draw, left, right, element):
    a, b = draw.whole(left, element, 1000), draw.whole(right, element, 1000)
    exg.check_tosa("sub", [a, b], [a - b])


@pytest.mark.parametrize("shape", [(), (1,), (7,), (17,), (333,), (333, 1), (100, 333)])
def test_boolean_results_of_any_length(exg, draw, shape):
    a, b = draw.any(shape), draw.any(shape)
    exg.check_tosa("greater", [a, b], [a > b])


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_large_enough_for_threads(exg, draw, threads):
    a, b = draw.any((1001, 1003)), draw.any((1001, 1))
    exg.check_tosa("add", [a, b], [a + b], f"--threads={threads}")


def test_constant_operands(exg, draw):
    a, b = draw.any((7, 17)), draw.any((1, 17))
    exg.check_tosa("sub", [Constant(a), b], [a - b])
    exg.check_tosa("sub", [Constant(a), Constant(b)], [a - b])


@pytest.mark.parametrize("op", [op for op in BINARY if "f32" in BINARY[op][1]])
def test_nan_and_infinities(exg, op):
    a, b = special_pairs()
    with np.errstate(invalid="ignore"):
        exg.check_tosa(op, [a, b], [BINARY[op][0](a, b)])


@pytest.mark.parametrize(("op", "reference"), [("maximum", np.fmax), ("minimum", np.fmin)])
def test_ignoring_nan(exg, op, reference):
    a, b = special_pairs()
    exg.check_tosa(op, [a, b], [reference(a, b)], nan_mode=IGNORE_NAN)


@pytest.mark.parametrize(
    ("element", "result"), [("f32", "f32"), ("f16", "f16"), ("i8", "i32"), ("i16", "i32"), ("i32", "i32")]
)
def test_mul(exg, draw, element, result):
    a, b = draw.any((17, 7), element), draw.any((17, 1), element)
    exg.check_tosa("mul", [a, b, NO_SHIFT], [(widen(a) * widen(b)).astype(DTYPES[result])])


def test_mul_nan_and_infinities(exg):
    a, b = special_pairs()
    with np.errstate(invalid="ignore"):
        exg.check_tosa("mul", [a, b, NO_SHIFT], [a * b])


@pytest.mark.parametrize("shift", [1, 15, 31, 40])
def test_mul_with_shift(exg, draw, shift):
    a, b = (draw.whole((333,), "i32", 2 ** min(15 + shift // 2, 30)) for _ in range(2))
    exg.check_tosa("mul", [a, b, single(shift, "i8")], [apply_scale(a, b, shift).astype(np.int32)])


def test_intdiv_rounds_toward_zero(exg, draw):
    a, b = draw.any((7, 17), "i32"), draw.whole((1, 17), "i32", 100)
    b[np.abs(b) < 2] = 1
    exg.check_tosa("intdiv", [a, b], [np.trunc(a / b).astype(np.int32)])


@pytest.mark.parametrize(("size", "position"), [(1, 0), (333, 5), (333, 332)])
def test_intdiv_by_zero_is_unpredictable(exg, draw, size, position):
    a, b = draw.whole((size,), "i32"), draw.between(1, 9, (size,), "i32")
    b[position] = 0
    exg.run(*wrap_tosa("intdiv", [a, b], [a])).expect_unpredictable()


def test_intdiv_overflow_is_unpredictable(exg):
    a, b = np.array([6, -(2**31)], np.int32), np.array([3, -1], np.int32)
    exg.run(*wrap_tosa("intdiv", [a, b], [a])).expect_unpredictable()


@pytest.mark.parametrize("element", INTEGERS)
def test_shifts(exg, draw, element):
    x = draw.any((17, 7), element)
    n = draw.between(0, 8 * x.itemsize - 1, x.shape, element)
    logical = x.view(f"u{x.itemsize}") >> n.view(f"u{x.itemsize}")
    rounded = (widen(x) + ((1 << widen(n)) >> 1)) >> n
    exg.check_tosa("logical_left_shift", [x, n], [x << n])
    exg.check_tosa("logical_right_shift", [x, n], [logical.view(x.dtype)])
    exg.check_tosa("arithmetic_right_shift", [x, n], [x >> n], round=False)
    exg.check_tosa("arithmetic_right_shift", [x, n], [rounded.astype(x.dtype)], round=True)


@pytest.mark.parametrize("element", ["f32", "f16", "i16", "i32"])
def test_negate(exg, draw, element):
    x = draw.whole((333,), element, 2000)
    exg.check_tosa("negate", [x, single(0, element), single(0, element)], [-x])


@pytest.mark.parametrize(("input_zp", "output_zp"), [(0, 0), (-128, 127), (20, -7)])
def test_negate_with_zero_points(exg, input_zp, output_zp):
    x = np.arange(-128, 128).astype(np.int8)
    expected = saturate(input_zp - widen(x) + output_zp, np.int8)
    exg.check_tosa("negate", [x, single(input_zp, "i8"), single(output_zp, "i8")], [expected])


@pytest.mark.parametrize("element", ["f32", "f16", "i8", "i32", "i1"])
def test_select(exg, draw, element):
    mask, a, b = draw.any((7, 1, 17), "i1"), draw.any((7, 3, 17), element), draw.any((1, 3, 1), element)
    exg.check_tosa("select", [mask, a, b], [np.where(mask, a, b)])


@pytest.mark.parametrize(
    ("element", "low", "high"), [("f32", -0.5, 1.25), ("f16", 0.0, 0.75), ("i8", -100, 17), ("i16", -333, 20000)]
)
def test_clamp(exg, draw, element, low, high):
    x = draw.any((333,), element)
    exg.check_tosa("clamp", [x], [np.clip(x, low, high)], min_val=f"{low} : {element}", max_val=f"{high} : {element}")


def test_clamp_nan(exg):
    x, _ = special_pairs()
    bounds = {"min_val": "-0.5 : f32", "max_val": "2.0 : f32"}
    exg.check_tosa("clamp", [x], [np.clip(x, -0.5, 2)], **bounds)
    exg.check_tosa("clamp", [x], [np.fmin(np.fmax(x, -0.5), 2)], nan_mode=IGNORE_NAN, **bounds)


def test_mul_by_zero_keeps_nan_among_dynamic_shapes(backend):
    program = """
      !T = tensor<2xf32>
      func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
        %zero = "tosa.const"() {values = dense<0.0> : !T} : () -> !T
        %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
        %special = "tosa.const"() {values = dense<[0x7F800000, 0x7FC00000]> : !T} : () -> !T
        %sum = tosa.add %x, %special : (tensor<?xf32>, !T) -> !T
        %product = tosa.mul %sum, %zero, %shift : (!T, !T, tensor<1xi8>) -> !T
        %r = tosa.add %product, %x : (!T, tensor<?xf32>) -> tensor<?xf32>
        return %r : tensor<?xf32>
      }"""
    backend.check(program, [np.float32([1, 1])], [np.float32([np.nan, np.nan])], "--shape=0:2")
