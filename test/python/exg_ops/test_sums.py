"""Sums stay accurate however long they are, and however narrow their terms."""

import numpy as np
import pytest
from support.elements import encode
from support.mlir import Constant

MEAN = "%r = exg.reduce mean %x axes {} : !x -> !r"


@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((1080, 1920, 3), (0, 1, 2)),
        ((1080, 1920, 3), (0, 1)),
        ((3, 1080, 1921), (1, 2)),
        ((100_003, 40), (0,)),
        ((50, 2, 50, 3, 61, 5), (0, 2, 4)),
    ],
)
def test_mean_in_any_layout(exg, draw, shape, axes):
    x = draw.between(100, 256, shape)
    exact = x.mean(axes, np.float64).astype(np.float32)
    exg.check_body(MEAN.format(list(axes)), {"x": x}, {"r": exact}, rtol=2e-6)


def test_ones_count_beyond_the_digits_of_a_float(exg):
    body = """%one = arith.constant dense<1.0> : tensor<f32>
      %ones = exg.broadcast %one : tensor<f32> -> tensor<20000000x2xf32>
      %terms = exg.elementwise mul %ones, %x : tensor<20000000x2xf32>, !x -> tensor<20000000x2xf32>
      %r = exg.reduce mean %terms axes [0] : tensor<20000000x2xf32> -> !r"""
    exg.check_body(body, {"x": np.float32([1, 3])}, {"r": np.float32([1, 3])})


def test_the_same_term_many_times(backend):
    """Its rounding errors all point one way."""
    x = np.full((60_000, 2), 0.1, np.float32)
    backend.check_body(MEAN.format([0]), {"x": x}, {"r": x[0]}, rtol=2e-5)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 33), (17, 16)])
def test_deep_product(exg, rows, columns):
    """One chain would be off by 1e-3. The longest that is not split, of 4,096 terms, is off by 4e-5."""
    a, b = np.full((rows, 100_001), 0.1, np.float32), np.ones((100_001, columns), np.float32)
    exact = np.float32(np.float64(a) @ b)
    exg.check_body("%r = exg.matmul %a, %b : !a, !b -> !r", {"a": a, "b": b}, {"r": exact}, rtol=5e-5)


def test_a_sum_beside_a_maximum(backend, draw):
    x, start = draw.between(1, 2, (30_001,)), np.float32(5)
    body = """%sum, %most = linalg.reduce ins(%x, %x : !x, !x) outs(%s, %s : !s, !s) dimensions = [0]
      (%a: f32, %b: f32, %old_sum: f32, %old_most: f32) {
        %new_sum = arith.subf %old_sum, %a : f32
        %new_most = arith.minimumf %old_most, %b : f32
        linalg.yield %new_sum, %new_most : f32, f32
      }"""
    results = {"sum": np.float32(5 - x.sum(dtype=np.float64)), "most": x.min()}
    backend.check_body(body, {"x": x, "s": np.array(start)}, results, rtol=1e-6)


def test_sums_of_two_shapes_from_one_op(backend):
    x = np.full((30_000, 2), 0.1, np.float32)
    body = """%all, %columns = linalg.generic {iterator_types = ["reduction", "reduction"],
          indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (j)>]}
          ins(%x : !x) outs(%a, %c : !a, !c) {
      ^bb0(%term: f32, %first: f32, %second: f32):
        %new_first = arith.addf %first, %term : f32
        %new_second = arith.addf %second, %term : f32
        linalg.yield %new_first, %new_second : f32, f32
      } -> (!a, !c)"""
    operands = {"x": x, "a": np.zeros((), np.float32), "c": np.zeros(2, np.float32)}
    backend.check_body(body, operands, {"all": np.float32(6000), "columns": np.float32([3000, 3000])}, rtol=1e-6)


def test_linalg_product_of_halves(backend, draw):
    a, b = draw.between(0, 1, (2, 8192), "f16"), draw.between(0, 1, (8192, 3), "f16")
    body = "%r = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !r"
    operands = {"a": a, "b": b, "c": np.ones((2, 3), np.float16)}
    backend.check_body(body, operands, {"r": np.float16(np.float64(a) @ b + 1)}, rtol=2**-10)


def test_products_that_overflow_and_cancel(backend):
    operands = {"a": np.float16([300, 300, 2]), "b": np.float16([300, -300, 3]), "c": np.array(np.float16(0))}
    backend.check_body("%r = linalg.dot ins(%a, %b : !a, !b) outs(%c : !c) -> !r", operands, {"r": np.float16(6)})


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_tosa_sum_of_narrow_floats(backend, element):
    """One at a time, ones would stop counting at 2048 or 256."""
    backend.check_tosa("reduce_sum", [encode(np.ones((4096, 2)), element)], [encode([[4096, 4096]], element)], axis=0)


def test_tosa_average_whose_sum_overflows(backend):
    x = np.full((1, 8, 8, 1), 2000, np.float16)
    body = """%zero = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
      %r = tosa.avg_pool2d %x, %zero, %zero {acc_type = f16, kernel = array<i64: 8, 8>, stride = array<i64: 1, 1>,
                                             pad = array<i64: 0, 0, 0, 0>} : (!x, tensor<1xf16>, tensor<1xf16>) -> !r"""
    backend.check_body(body, {"x": x}, {"r": x[:, :1, :1]})


def test_widened_weights_are_not_stored(exg, draw):
    x, w = draw.whole((8, 512)), draw.whole((2, 256, 512), "f16")
    body = """%wide = exg.cast %w : !w -> tensor<2x256x512xf32>
      %matrix = exg.reshape %wide : tensor<2x256x512xf32> -> tensor<512x512xf32>
      %r = exg.matmul %x, %matrix : !x, tensor<512x512xf32> -> !r"""
    outcome = exg.check_body(body, {"x": x, "w": Constant(w)}, {"r": x @ np.float32(w).reshape(512, 512)})
    assert (outcome.report["arena_bytes"], outcome.report["constant_bytes"] < 1.2 * w.nbytes) == (0, True)
