"""Quantized models give the results that their operators define, and keep their weights as narrow as the file has."""

import exg
import ml_dtypes
import numpy as np
import pytest
from onnx_text import normal
from quantized_cases import CASES, Case, dequantize, integers, scales

# One for each way in which integers reach a kernel.
COMPILED = [
    "dequantized_weights-int4_blocks",
    "dynamic_quantize_lstm-forward",
    "gather_bytes-zero_points",
    "matmul_integer-columns",
    "matmul_n_bits-float16",
    "matmul_n_bits-ragged",
    "max_pool-uint8",
    "qlinear-add",
    "qlinear_conv",
    "quantized_convolution_of_floats",
]
NARROW = [
    "cast_weights-bfloat16",
    "cast_weights-float16",
    "cast_weights-int4",
    "dequantized_weights-int4",
    "dequantized_weights-int8",
    "matmul_integer-plain",
    "matmul_n_bits-zero_points",
    "qgemm-transposed",
    "shared_table",
    "weights_through_a_function-int4",
    "weights_through_a_function-int8",
]


def run(case, target):
    program = exg.compile(case.model(), target, threads=1)
    assert type(program) is exg.Program, program
    case.check(program(*case.inputs.values())[0])
    return program


def imported(name):
    return str(exg.onnx.import_model(CASES[name]().model()))


def bytes_in_file(array):
    return array.size // 2 if array.dtype in (ml_dtypes.int4, ml_dtypes.uint4) else array.nbytes


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_numpy(name):
    run(CASES[name](), "interp")


@pytest.mark.parametrize("target", ["cpu", "gpu-sim"])
@pytest.mark.parametrize("name", COMPILED)
def test_compiles(name, target):
    run(CASES[name](), target)


@pytest.mark.parametrize("name", NARROW)
def test_weights_stay_narrow(name):
    case = CASES[name]()
    report, weights = run(case, "cpu").report, sum(map(bytes_in_file, case.weights.values()))
    assert report["constant_bytes"] < 1.1 * weights
    assert report["arena_bytes"] < weights


def test_weights_that_the_model_quantizes_are_stored_as_integers():
    case = CASES["weights_that_the_model_quantizes"]()
    assert run(case, "cpu").report["constant_bytes"] < 1.1 * case.weights["w"].size


@pytest.mark.parametrize("dtype", [np.uint8, ml_dtypes.int4])
@pytest.mark.parametrize(
    ("node", "x", "shape"),
    [
        ("ConvTranspose<strides = [2, 2], group = 2>(x, d)", normal(1, 8, 3, 3), (8, 6, 3, 3)),
        ('GRU<hidden_size = 16, direction = "bidirectional">(x, d, d)', normal(3, 1, 16), (2, 48, 16)),
    ],
)
def test_weights_are_rearranged_as_integers(node, x, shape, dtype):
    w, s, z = integers(dtype, *shape), scales(shape[1]) / 9, integers(dtype, shape[1])
    reals = np.moveaxis(dequantize(np.moveaxis(w, 1, -1), s, z), -1, 1)
    (expected,) = exg.compile(Case(f"y = {node}", {"x": x}, {"d": reals}, None).model(), "interp")(x)
    case = Case(f"d = DequantizeLinear(w, s, z)  y = {node}", {"x": x}, {"w": w, "s": s, "z": z}, expected)
    run(case, "interp")
    assert "exg.gather" not in str(exg.onnx.import_model(case.model()))


def test_small_filters_stay_integers_but_a_bias_does_not():
    text = imported("quantized_convolution_of_floats")
    assert "tensor<6x4x3x3xi8>" in text
    assert "xi32>" not in text


def test_nibbles_are_unsigned_pairs_along_the_depth():
    for name in ("int4", "int4_blocks", "uint4_channels"):
        assert "axis 0 unsigned : tensor<64x256xi8> -> tensor<128x256xi8>" in imported(f"dequantized_weights-{name}")


def test_equal_zero_points_are_one_and_zeros_none():
    assert "tensor<64x1x1x1xi" not in imported("qlinear_conv")
    assert "tensor<256xi" not in imported("qlinear_matmul")


def test_a_pool_between_equal_scales_stays_in_integers():
    assert "exg.quantize" not in imported("max_pool-int8")
    assert "xi8> -> tensor<?x3x6x6xi8>" in imported("max_pool-rescaled")
    assert "xf32> -> tensor<?x3x6x6xf32>" in imported("max_pool-negative_scale")


@pytest.mark.parametrize(
    ("name", "edit", "weights", "message"),
    [
        ("matmul_n_bits-plain", ("s, , , b", "s, , g, b"), {"g": np.zeros(128, np.int32)}, "'g_idx' is not supported"),
        ("matmul_n_bits-plain", ("bits = 4", "bits = 3"), {}, "bits must be 2, 4 or 8, but is 3"),
        ("matmul_n_bits-plain", ("size = 32", "size = 24"), {}, "a power of two of at least 16, but is 24"),
        ("matmul_n_bits-plain", ("K = 128", "K = 96"), {}, "K is 96, but the input 'A' has the shape"),
        ("matmul_n_bits-plain", ("K =", "weight_prepacked = 1, K ="), {}, "weight_prepacked = 1 is not supported"),
        ("matmul_n_bits-plain", (), {"s": np.ones(3, np.float32)}, r"'scales' must fill the shape \(256, 4\)"),
        ("gather_bytes-plain", (), {"w": np.ones((2, 16), ml_dtypes.float8_e5m2)}, "'data' cannot have the element"),
        ("qlinear-add", (), {"sa": np.ones(2, np.float32)}, "'A_scale' must have one element"),
        ("qlinear-add", (), {"zy": np.int8(0)}, "must have one element type, but have uint8 and int8"),
        ("qlinear-concat", (", zb)", ")"), {}, "each tensor must come with a scale and a zero point"),
        ("qgemm-quantized", (", zy)", ")"), {}, "'y_zero_point' is missing"),
        ("matmul_integer-plain", (), {"w": np.ones((128, 2), np.float32)}, "'B' must be int8 or uint8"),
        ("max_pool-int8", ("p, t, z", "p, t, n"), {"n": np.zeros((), ml_dtypes.int4)}, "int4 is not supported"),
    ],
)
def test_refusals_name_their_cause(name, edit, weights, message):
    case = CASES[name]()
    case.nodes, case.weights = case.nodes.replace(*edit) if edit else case.nodes, case.weights | weights
    with pytest.raises(exg.CompileError, match=f"'y': .*{message}"):
        exg.onnx.import_model(case.model())
