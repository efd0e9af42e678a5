"""Where upstream's lowering departs from TOSA's reference model, and the comparison with that model itself."""

import os
import subprocess
import sys

import numpy as np
import pytest
from support.mlir import single
from support.reference import widen
from support.runner import REPOSITORY, TOOLS


def test_inexact_rounding_rounds_once(backend):
    zero = single(0, "i32")
    backend.check_tosa(
        "rescale",
        [np.int32([-7, -6, -2, 1, 2, 5, 6]), single(1 << 30, "i32"), single(32, "i8"), zero, zero],
        [np.int32([-2, -1, 0, 0, 1, 1, 2])],
        scale32=True,
        rounding_mode="#tosa.rounding_mode<INEXACT_ROUND>",
        per_channel=False,
        input_unsigned=False,
        output_unsigned=False,
    )


def test_strided_transpose_conv2d_of_i16_by_i8(backend, draw):
    x, weight = draw.any((1, 3, 1, 4), "i16"), draw.any((2, 3, 1, 4), "i8")
    expected = np.zeros((1, 7, 1, 2), np.int64)
    for tap in range(3):
        expected[:, tap : tap + 5 : 2] += widen(x) @ (widen(weight[:, tap, 0]) - 9).T
    body = """
      %bias = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
      %x_zp = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
      %w_zp = "tosa.const"() <{values = dense<9> : tensor<1xi8>}> : () -> tensor<1xi8>
      %sums = tosa.transpose_conv2d %x, %w, %bias, %x_zp, %w_zp
          {acc_type = i48, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>}
          : (!x, !w, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x7x1x2xi48>
      %r = arith.extsi %sums : tensor<1x7x1x2xi48> to !r"""
    backend.check_body(body, {"x": x, "w": weight}, {"r": expected})


def test_bilinear_resize_of_one_i16_pixel(backend):
    x = np.int16([-32768, 5, 32767]).reshape(1, 1, 1, 3)
    body = """
      %scale = tosa.const_shape {values = dense<[3, 1, 4, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
      %offset = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
      %border = tosa.const_shape {values = dense<[2, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
      %wide = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR}
          : (!x, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x1x3xi48>
      %r = arith.extsi %wide : tensor<1x3x1x3xi48> to !r"""
    backend.check_body(body, {"x": x}, {"r": np.broadcast_to(12 * widen(x), (1, 3, 1, 3))})


def test_rfft2d_is_exactly_real_at_half_turns(backend, draw):
    x = draw.any((3, 2, 2))
    body = "%real, %imaginary = tosa.rfft2d %x : (!x) -> (!x, !x)"
    backend.check_body(body, {"x": x}, {"imaginary": np.zeros_like(x)})


def row(*values):
    return np.float32(values).reshape(1, 1, -1, 1)


def test_max_pool2d_that_ignores_nan_gives_nan_if_there_is_nothing_else(backend):
    x, expected = row(np.nan, np.nan, 1, -np.inf), row(np.nan, np.nan, 1, 1, -np.inf)
    window = {"kernel": (1, 2), "stride": (1, 1), "pad": (0, 0, 1, 1)}
    backend.check_tosa("max_pool2d", [x], [expected], nan_mode="#tosa.nan_mode<IGNORE>", **window)


def test_transpose_conv2d_with_a_local_bound_confines_nan(backend):
    zero = single(0, "f32")
    operands = [row(1, np.nan, 2, 3), row(1, 10, 100), zero, zero, zero]
    expected = row(1, 10, np.nan, np.nan, np.nan, 20, 203, 30, 300)
    window = {"out_pad": (0, 0, 0, 0), "stride": (1, 2)}
    backend.check_tosa("transpose_conv2d", operands, [expected], acc_type="f32", local_bound=True, **window)


def test_bilinear_resize_does_not_overflow_at_the_edge(backend):
    large = 1.75 * 2.0**127
    operands = [row(large, large), (1, 1, 4, 1), (0, -1), (0, 1)]
    backend.check_tosa("resize", operands, [row(*[large] * 7)], mode="#tosa.resize_mode<BILINEAR>")


@pytest.mark.skipif("EXG_TOSA_VENV" not in os.environ, reason="EXG_TOSA_VENV names no environment with tosa-tools")
def test_agrees_with_the_reference_model(tmp_path):
    script = REPOSITORY / "tools/conformance/tosa.py"
    command = [sys.executable, script, os.environ["EXG_TOSA_VENV"], f"--cases={tmp_path}"]
    # Arm's programs are not to run under the sanitizers, and exg-run links their runtime itself.
    environment = os.environ | {"LD_PRELOAD": "", "EXG_BIN": str(TOOLS)}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
