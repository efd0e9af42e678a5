"""exg-run --profile counts the runs and the work of each kernel."""

import numpy as np
import pytest
from support.runner import Runner

# The trips are an input, so only a run can tell them.
POWER = """!X = tensor<3x5xf32>
!W = tensor<5x5xf32>
exg.graph @main(%x: !X, %w: !W, %trips: tensor<i32>) -> !X {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = tensor.extract %trips[] : tensor<i32>
  %n = arith.index_cast %count : i32 to index
  %r = exg.for %i = %c0 to %n step %c1 carry (%a = %x) : !X {
    %p = exg.matmul %a, %w : !X, !W -> !X
    exg.yield %p : !X
  }
  exg.return %r : !X
}"""
PRODUCT = "3x5 over 5"


def run_power(runner, draw, trips, *flags):
    x, w = draw.whole((3, 5)), draw.whole((5, 5), limit=1)
    expected = x @ np.linalg.matrix_power(w, trips)
    return runner.check(POWER, [x, w, np.int32(trips)], [expected], "--scratch-budget=0", "--unroll-limit=0", *flags)


@pytest.mark.parametrize("repeat", [1, 3])
def test_figures_are_for_one_call(cpu, draw, repeat):
    kernels = run_power(cpu, draw, 6, f"--repeat={repeat}").report["kernels"]
    (product,) = (kernel for kernel in kernels if kernel["description"] == PRODUCT)
    assert set(product) == {"location", "description", "runs", "seconds", "flops", "bytes"}
    assert product["location"].endswith("model.mlir:9:10")
    assert (product["runs"], product["flops"], product["bytes"]) == (6, 6 * 2 * 3 * 5 * 5, 6 * 4 * (15 + 25 + 15))


def test_table_has_a_line_for_each_kernel_of_the_report(cpu, draw):
    outcome = run_power(cpu, draw, 6, "--repeat=2")
    header, *rows = (line.split(maxsplit=5) for line in outcome.stdout[outcome.stdout.index(" ms ") :].splitlines())
    assert header == ["ms", "share", "runs", "GFLOP/s", "GB/s", "kernel"]
    assert [(int(row[2]), row[5]) for row in rows] == [
        (kernel["runs"], f"{kernel['description']} at {kernel['location']}") for kernel in outcome.report["kernels"]
    ]


def test_only_what_ran_is_listed(cpu, draw):
    """Without a trip, the input is copied to the result."""
    kernels = run_power(cpu, draw, 0).report["kernels"]
    assert {(kernel["description"].split()[-1], kernel["flops"], kernel["bytes"]) for kernel in kernels} == {
        ("copy", 0, 2 * 4 * 15)
    }


def test_no_profile_without_the_flag(exg, draw):
    outcome = run_power(exg, draw, 2)
    assert "kernels" not in outcome.report
    assert "GFLOP/s" not in outcome.stdout


@pytest.mark.parametrize("target", ["interp", "cuda"])
def test_other_targets_are_refused(tmp_path, target):
    outcome = Runner(tmp_path, target).run(POWER, [], "--profile")
    outcome.expect_error("--profile needs --target=cpu or --target=gpu-sim")
