"""tools/conformance/stablehlo.py, on tests of its own in upstream's forms."""

import os
import subprocess
import sys
from pathlib import Path

import exg
import numpy as np
import pytest
from stablehlo_suite.checks import Check
from support.runner import REPOSITORY

INTERPRET = """
func.func @sum() {{
  %x = stablehlo.constant dense<[1, 2]> : tensor<2x{type}>
  %y = stablehlo.add %x, %x : tensor<2x{type}>
  check.expect_eq_const %y, dense<[2, {sum}]> : tensor<2x{type}>
  func.return
}}
"""
TESTDATA = """
module {
  func.func public @main() -> tensor<f32> {
    %0 = call @inputs() : () -> tensor<f32>
    %1 = stablehlo.constant dense<1.4142137> : tensor<f32>
    %2 = stablehlo.sqrt %0 : tensor<f32>
    stablehlo.custom_call @check.expect_close(%2, %1) {has_side_effect = true} : (tensor<f32>, tensor<f32>) -> ()
    return %2 : tensor<f32>
  }
  func.func private @inputs() -> tensor<f32> {
    %c = stablehlo.constant dense<2.0> : tensor<f32>
    return %c : tensor<f32>
  }
}
"""


def test_the_command_counts_each_verdict(tmp_path):
    parts = [INTERPRET.format(type=type, sum=sum) for type, sum in [("i8", 4), ("i8", 5), ("i4", 4)]]
    for name, text in {"tests/interpret/add.mlir": "// -----".join(parts), "testdata/sqrt.mlir": TESTDATA}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    command = [sys.executable, REPOSITORY / "tools/conformance/stablehlo.py", tmp_path, "--target=interp"]
    environment = {**os.environ, "PYTHONPATH": str(Path(exg.__file__).parents[1])}
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 1, run.stderr
    assert "add.mlir:1: wrong: check 0: 1 of 2 differ; at [1], 4 is not 5" in run.stdout
    assert "| `tests/interpret` | 3 | 1 | 1 | 0 | 0 | 1 | 0 | 0 |" in run.stdout
    assert "| `testdata` | 1 | 1 | 0 |" in run.stdout


@pytest.mark.parametrize(
    ("check", "actual", "expected", "agrees"),
    [
        (Check(), 0.0, -0.0, True),
        (Check(), 1, 1 + 2**-23, False),
        (Check(ulps=2), 2**-149, -(2**-149), True),
        (Check(ulps=2), 1, 1 + 3 * 2**-23, False),
        (Check(ulps=2), np.inf, np.finfo("float32").max, False),
        (Check(tolerance=0.1), np.nan, np.nan, True),
        (Check(tolerance=0.1), np.nan, 0, False),
        (Check(tolerance=0.1), 1, 1.2, False),
    ],
)
def test_tolerances(check, actual, expected, agrees):
    assert (check.find_fault(np.array(actual, "float32"), np.array(expected, "float32")) is None) == agrees
