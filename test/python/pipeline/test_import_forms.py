"""Ordinary ways to write a program, which Import must see through."""

import numpy as np
import pytest
from support.runner import transform


@pytest.mark.parametrize(("rows", "flags"), [("?", ["--shape=0:3x4"]), ("3", [])])
def test_tosa_slice_to_the_end(backend, rows, flags):
    result = f"tensor<{rows.replace('3', '2')}x3xf32>"
    model = f"""func.func @main(%x: tensor<{rows}x4xf32>) -> {result} {{
      %start = tosa.const_shape {{values = dense<[1, 0]> : tensor<2xindex>}} : () -> !tosa.shape<2>
      %size = tosa.const_shape {{values = dense<[-1, 3]> : tensor<2xindex>}} : () -> !tosa.shape<2>
      %y = tosa.slice %x, %start, %size : (tensor<{rows}x4xf32>, !tosa.shape<2>, !tosa.shape<2>) -> {result}
      return %y : {result}
    }}"""
    x = np.arange(12, dtype=np.float32).reshape(3, 4)
    backend.check(model, [x], [x[1:, :3]], *flags)


def test_constant_sizes_passed_to_a_function(backend):
    model = """
    func.func private @count(%sizes: tensor<1xi64>, %extra: index) -> f32 {
      %c0 = arith.constant 0 : index
      %one = arith.constant 1.0 : f32
      %zero = arith.constant dense<0.0> : tensor<f32>
      %given = tensor.extract %sizes[%c0] : tensor<1xi64>
      %size = arith.index_cast %given : i64 to index
      %n = arith.addi %size, %extra : index
      %ones = tensor.splat %one[%n] : tensor<?xf32>
      %sum = linalg.reduce {arith.addf} ins(%ones : tensor<?xf32>) outs(%zero : tensor<f32>) dimensions = [0]
      %r = tensor.extract %sum[] : tensor<f32>
      return %r : f32
    }
    func.func @main() -> (f32, f32) {
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %sizes = arith.constant dense<3> : tensor<1xi64>
      %a = call @count(%sizes, %c1) : (tensor<1xi64>, index) -> f32
      %b = call @count(%sizes, %c4) : (tensor<1xi64>, index) -> f32
      return %a, %b : f32, f32
    }"""
    backend.check(model, [], [np.float32(4), np.float32(7)])


def test_after_upstream_has_removed_dead_values(backend):
    model = """exg.graph @main(%x: tensor<2xi32>) -> tensor<2xi32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %two = arith.constant dense<2> : tensor<2xi32>
      %r:2 = exg.for %i = %c0 to %c3 step %c1 carry (%a = %x, %b = %two) : tensor<2xi32>, tensor<2xi32> {
        %twice = arith.addi %a, %a : tensor<2xi32>
        %square = arith.muli %b, %b : tensor<2xi32>
        exg.yield %twice, %square : tensor<2xi32>, tensor<2xi32>
      }
      exg.return %r#0 : tensor<2xi32>
    }"""
    pruned = transform(model, "--remove-dead-values")
    assert "ub.poison" in pruned
    backend.check(pruned, [np.int32([1, 2])], [np.int32([8, 16])])


@pytest.mark.parametrize(
    ("kernel", "stride", "pad"),
    [((3, 3), (2, 2), (0, 0, 0, 0)), ((2, 5), (3, 2), (1, -1, -2, 2)), ((4, 1), (2, 3), (-1, -1, 0, 2))],
)
def test_tosa_transposed_convolution_keeps_to_its_windows(backend, draw, kernel, stride, pad):
    x, w, bias = draw.whole((2, 4, 3, 2)), draw.between(1, 4, (3, *kernel, 2), "i8").astype("f4"), draw.whole((3,))
    x[1, 1, 1, 0] = np.inf
    full = np.zeros((2, 3 * stride[0] + kernel[0], 2 * stride[1] + kernel[1], 3), np.float32)
    for row, column in np.ndindex(*kernel):
        full[:, row :: stride[0], column :: stride[1]][:, :4, :3] += (x[..., None, :] * w[:, row, column]).sum(-1)
    full = np.pad(full, [(0, 0), (2, 2), (2, 2), (0, 0)])
    y = full[:, 2 - pad[0] : full.shape[1] - 2 + pad[1], 2 - pad[2] : full.shape[2] - 2 + pad[3]] + bias
    body = f"""%zero = "tosa.const"() {{values = dense<0.0> : tensor<1xf32>}} : () -> tensor<1xf32>
      %r = tosa.transpose_conv2d %x, %w, %b, %zero, %zero
          {{acc_type = f32, out_pad = array<i64: {str(pad)[1:-1]}>, stride = array<i64: {str(stride)[1:-1]}>}}
          : (!x, !w, !b, tensor<1xf32>, tensor<1xf32>) -> !r"""
    backend.check_body(body, {"x": x, "w": w, "b": bias}, {"r": y})
