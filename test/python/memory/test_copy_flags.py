"""Donated inputs, and exg-run's flags about copies."""

import numpy as np
import pytest

X = np.arange(16, dtype=np.int32).reshape(4, 4)
ROW = np.int32([10, 20, 30, 40])


def column_sums(attributes=""):
    """Adds 1 to x[0, 0], puts `row` into the last two rows, and sums the columns."""
    return f"""
      !T = tensor<4x4xi32>
      func.func @main(%x: !T {attributes}, %row: tensor<4xi32>, %end: index) -> tensor<4xi32> {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %one = arith.constant 1 : i32
        %old = tensor.extract %x[%c0, %c0] : !T
        %new = arith.addi %old, %one : i32
        %start = tensor.insert %new into %x[%c0, %c0] : !T
        %r = scf.for %i = %c2 to %end step %c1 iter_args(%t = %start) -> !T {{
          %next = tensor.insert_slice %row into %t[%i, 0] [1, 4] [1, 1] : tensor<4xi32> into !T
          scf.yield %next : !T
        }}
        %sums = exg.reduce sum %r axes [0] : !T -> tensor<4xi32>
        return %sums : tensor<4xi32>
      }}"""


INPUTS = [X, ROW, np.int64(4)]
SUMS = [X[0] + X[1] + 2 * ROW + np.int32([1, 0, 0, 0])]


def copied_bytes(outcome):
    return sorted(copy["bytes"] for copy in outcome.report["copies"])


@pytest.mark.parametrize("flags", [[], ["--poison"]], ids=["plain", "poison"])
@pytest.mark.parametrize(("attributes", "copies"), [("", [16, 64]), ("{exg.donated}", [16])], ids=["kept", "donated"])
def test_each_call_gets_the_same_input(exg, attributes, copies, flags):
    assert copied_bytes(exg.check(column_sums(attributes), INPUTS, SUMS, "--repeat=3", *flags)) == copies


def test_interpreter_accepts_donation_and_poison(interp):
    interp.check(column_sums("{exg.donated}"), INPUTS, SUMS, "--repeat=3", "--poison")


def test_poison_shows_an_output_that_is_never_written(exg):
    program = """
      func.func @main() -> tensor<64xi32> {
        %r = tensor.empty() : tensor<64xi32>
        return %r : tensor<64xi32>
      }"""
    (result,) = exg.run(program, [], "--poison").expect_valid().results
    assert len(set(result)) > 1


def test_always_copy(exg):
    outcome = exg.check(column_sums(), INPUTS, SUMS, "--always-copy", "--poison")
    assert copied_bytes(outcome).count(64) > 1


def test_explain_copies(exg):
    assert not exg.check(column_sums(), INPUTS, SUMS).stderr
    outcome = exg.check(column_sums(), INPUTS, SUMS, "--explain-copies")
    assert outcome.stderr.count("remark:") == 2
    assert "model.mlir:10:18: remark: copies 64 bytes: a tensor is updated" in outcome.stderr
    assert "remark: copies 16 bytes at loop depth 1" in outcome.stderr


@pytest.mark.parametrize(("option", "least"), [("max-copy-bytes", 64), ("max-loop-copy-bytes", 16)])
def test_limit(exg, option, least):
    exg.check(column_sums(), INPUTS, SUMS, f"--{option}={least}")
    outcome = exg.run(column_sums(), INPUTS, f"--{option}={least - 1}")
    outcome.expect_error(f"copies {least} bytes", f"{option} is {least - 1}")
