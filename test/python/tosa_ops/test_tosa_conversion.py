"""TOSA's casts, rescales and table look-ups."""

import itertools

import numpy as np
import pytest
from support.mlir import DTYPES, Constant, constant_if, single, wrap_tosa
from support.reference import apply_scale, saturate, widen

INTEGERS, FLOATS = ["i8", "i16", "i32"], ["f16", "f32"]
ROUNDING = {False: "#tosa.rounding_mode<SINGLE_ROUND>", True: "#tosa.rounding_mode<DOUBLE_ROUND>"}


@pytest.mark.parametrize(
    ("source", "target"),
    [*itertools.permutations(["i1", *INTEGERS], 2), *itertools.product(INTEGERS, FLOATS), ("f16", "f32")],
)
def test_cast(exg, draw, source, target):
    x = draw.any((333,), source)
    if (source, target) == ("i32", "f16"):
        x >>= 16
    exg.check_tosa("cast", [x], [x.astype(DTYPES[target])])


def test_cast_to_f16_rounds_and_overflows(exg, draw):
    x = np.append(draw.any((100,)), np.float32([1 + 2**-11, 1 + 3 * 2**-11, 65519, 65520, -1e9, np.inf, np.nan]))
    with np.errstate(over="ignore"):
        exg.check_tosa("cast", [x], [x.astype(np.float16)])


@pytest.mark.parametrize("target", INTEGERS)
@pytest.mark.parametrize("source", FLOATS)
def test_cast_to_integer_rounds_to_even_and_saturates(exg, draw, source, target):
    large = [127.5, 128.5, 32768, 6e4, np.inf, *([2**23 + 1, 2**31 - 128, 2**31, 1e20] if source == "f32" else [])]
    magnitudes = np.concatenate([np.arange(0, 9, 0.25), draw.between(0, 300, (100,)), large])
    x = np.concatenate([magnitudes, -magnitudes]).astype(DTYPES[source])
    exg.check_tosa("cast", [x], [saturate(np.rint(widen(x)), DTYPES[target])])


def round_to_bf16(x):
    bits = x.view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)


def test_bf16_round_trip(exg, draw):
    x = np.append(draw.any((328,)), np.float32([1 + 2**-8, 1 + 3 * 2**-8, np.inf, -np.inf, np.nan]))
    body = """
      %narrow = tosa.cast %x : (!x) -> tensor<333xbf16>
      %r = tosa.cast %narrow : (tensor<333xbf16>) -> !r"""
    exg.check_body(body, {"x": x}, {"r": round_to_bf16(x)})


def test_bf16_arithmetic(exg, draw):
    a, b = draw.any((1, 7, 17)), draw.any((1, 17, 5))
    body = """
      %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xbf16>}> : () -> tensor<1xbf16>
      %p = tosa.cast %a : (!a) -> tensor<1x7x17xbf16>
      %q = tosa.cast %b : (!b) -> tensor<1x17x5xbf16>
      %twice = tosa.add %p, %p : (tensor<1x7x17xbf16>, tensor<1x7x17xbf16>) -> tensor<1x7x17xbf16>
      %r = tosa.matmul %twice, %q, %zero, %zero
          : (tensor<1x7x17xbf16>, tensor<1x17x5xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> !r"""
    exg.check_body(body, {"a": a, "b": b}, {"r": 2 * round_to_bf16(a) @ round_to_bf16(b)}, atol=1e-5)


# Shifts are chosen so that most results lie inside the output type and a few saturate.
@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize(
    ("source", "target", "input_zp", "output_zp", "shift", "mode"),
    [
        ("i32", "i8", 0, -5, 39, "single"),
        ("i32", "i8", 0, 17, 39, "double"),
        ("i32", "i16", 0, 0, 32, "double"),
        ("i32", "i32", 0, 0, 33, "double"),
        ("i32", "i8", 0, 3, 23, "scale16"),
        ("i16", "i8", 0, -128, 38, "single"),
        ("i16", "i32", 0, 0, 20, "single"),
        ("i8", "i8", -7, 12, 31, "double"),
        ("i8", "i16", 100, 0, 8, "scale16"),
        ("i8", "i32", -128, 0, 12, "single"),
        ("ui8", "i8", 128, 0, 30, "single"),
        ("ui8", "i16", 3, 0, 25, "single"),
        ("i8", "ui8", -20, 100, 30, "single"),
    ],
)
def test_rescale(exg, draw, source, target, input_zp, output_zp, shift, mode, per_channel):
    x = draw.whole((7, 17), source, 60000) if source == "i32" else draw.any((7, 17), source)
    channels, bits = (17 if per_channel else 1,), 16 if mode == "scale16" else 32
    multiplier = draw.between(2 ** (bits - 2), 2 ** (bits - 1) - 1, channels, f"i{bits}")
    shifts = draw.between(shift, shift + per_channel, channels, "i8")
    scaled = apply_scale(widen(x) - input_zp, multiplier, shifts, mode == "double")
    exg.check_tosa(
        "rescale",
        [x, Constant(multiplier), Constant(shifts), single(input_zp, source), single(output_zp, target)],
        [saturate(scaled + output_zp, DTYPES[target])],
        scale32=bits == 32,
        rounding_mode=ROUNDING[mode == "double"],
        per_channel=per_channel,
        input_unsigned=source == "ui8",
        output_unsigned=target == "ui8",
    )


@pytest.mark.parametrize("mode", ["single", "double"])
@pytest.mark.parametrize("least_shift", [32, 33])
@pytest.mark.parametrize(("target", "output_zp"), [("i8", -128), ("i8", -127), ("i8", 127), ("i16", 0), ("i32", 0)])
def test_rescale_at_ties_and_extremes(exg, target, output_zp, least_shift, mode):
    scales = itertools.product([0, 2**30, 2**30 + 1, 2**31 - 1], [least_shift, 34, 39, 62])
    multiplier, shifts = zip(*scales, strict=True)
    multiplier, shifts = np.int32(multiplier), np.int8(shifts)
    near = [sign * 2**bit + step for sign in (-1, 1) for bit in range(31) for step in (-1, 0, 1)]
    x = np.int32([*range(-40, 40), *near, -(2**31), 2**31 - 1])[:, None].repeat(len(shifts), 1)
    exg.check_tosa(
        "rescale",
        [x, Constant(multiplier), Constant(shifts), single(0, "i32"), single(output_zp, target)],
        [saturate(apply_scale(x, multiplier, shifts, mode == "double") + output_zp, DTYPES[target])],
        scale32=True,
        rounding_mode=ROUNDING[mode == "double"],
        per_channel=True,
        input_unsigned=False,
        output_unsigned=False,
    )


def test_rescale_with_run_time_scales(exg, draw):
    x, zero = draw.whole((7, 17), "i32", 60000), single(0, "i32")
    multiplier, shifts = draw.between(2**30, 2**31 - 1, (17,), "i32"), draw.between(28, 36, (17,), "i8")
    exg.check_tosa(
        "rescale",
        [x, multiplier, shifts, zero, zero],
        [apply_scale(x, multiplier, shifts).astype(np.int32)],
        scale32=True,
        rounding_mode=ROUNDING[False],
        per_channel=True,
        input_unsigned=False,
        output_unsigned=False,
    )


@pytest.mark.parametrize("constant", [True, False])
def test_table_i8(exg, draw, constant):
    x, table = draw.any((7, 100), "i8"), draw.any((256,), "i8")
    exg.check_tosa("table", [x, constant_if(constant, table)], [table[widen(x) + 128]])


@pytest.mark.parametrize("constant", [True, False])
def test_table_i16_interpolates(exg, draw, constant):
    x, table = draw.any((333,), "i16"), draw.whole((513,), "i16", 16000)
    index, fraction = np.divmod(widen(x) + 32768, 128)
    expected = table[index] * (128 - fraction) + table[index + 1] * fraction
    exg.check_tosa("table", [x, constant_if(constant, table)], [expected.astype(np.int32)])


@pytest.mark.parametrize(("source", "result"), [("f32", "ui8"), ("ui8", "i32")])
def test_cast_that_would_take_unsigned_for_signed_is_refused(exg, source, result):
    x = np.array([200, 3], DTYPES[source])
    exg.run(*wrap_tosa("cast", [x], [x.astype(DTYPES[result])])).expect_error("tosa.cast", "unsigned")


def test_cast_from_unsigned_to_float(backend):
    backend.check_tosa("cast", [np.uint8([200, 3])], [np.float32([200, 3])])
