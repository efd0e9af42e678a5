"""exg-run's flags, files, report and diagnostics."""

import re

import numpy as np
import pytest
from support.mlir import DTYPES

X = np.arange(6, dtype=np.float32).reshape(2, 3)


def function(name="main", op="arith.subf %a, %b", element="f32"):
    t = f"tensor<2x3x{element}>"
    return f"func.func @{name}(%a: {t}, %b: {t}) -> {t} {{\n  %r = {op} : {t}\n  return %r : {t}\n}}\n"


SUBTRACT = function()
TWO_ENTRIES = function("plus", "arith.addf %a, %b") + function("times", "arith.mulf %a, %b")


def test_unsupported_op(exg):
    program = """
      !T = tensor<2x3xf32>
      func.func @main(%x: !T) -> !T {
        %r = tosa.custom %x {operator_name = "op", domain_name = "domain", implementation_attrs = ""} : (!T) -> !T
        return %r : !T
      }"""
    exg.run(program, [X]).expect_error("tosa.custom")


@pytest.mark.parametrize("callee", ["pong", "ping", "main"])
def test_recursion(exg, callee):
    calls = [("@main", "ping"), ("private @ping", "pong"), ("private @pong", callee)]
    template = "func.func {}(%x: !T) -> !T {{\n  %r = call @{}(%x) : (!T) -> !T\n  return %r : !T\n}}\n"
    exg.run("!T = tensor<2x3xf32>\n" + "".join(template.format(*call) for call in calls), [X]).expect_error("recursi")


def test_call_of_a_function_without_a_body(exg):
    program = """
      !T = tensor<2x3xf32>
      func.func private @elsewhere(!T) -> !T
      func.func @main(%x: !T) -> !T {
        %r = call @elsewhere(%x) : (!T) -> !T
        return %r : !T
      }"""
    exg.run(program, [X]).expect_error("elsewhere")


def test_syntax_error(exg):
    exg.run(function(op="arith.subf %a %b"), [X, X]).expect_error("model.mlir:2", "expected")


def test_missing_model(exg, tmp_path):
    exg.run(tmp_path / "absent.mlir", [X, X]).expect_error("absent.mlir")


def test_missing_input(exg, tmp_path):
    exg.run(SUBTRACT, [X, tmp_path / "absent.npy"]).expect_error("absent.npy")


@pytest.mark.parametrize("count", [0, 1, 3])
def test_wrong_number_of_inputs(exg, count):
    outcome = exg.run(SUBTRACT, [X] * count)
    outcome.expect_error("input")
    assert {"2", str(count)} <= set(re.findall(r"\b\d+\b", outcome.stderr)), str(outcome)


@pytest.mark.parametrize("shape", [(3, 2), (2, 4), (1, 2, 3), (2, 0)])
def test_wrong_input_shape(exg, shape):
    exg.run(SUBTRACT, [X, np.zeros(shape, np.float32)]).expect_error("2x3", "x".join(map(str, shape)))


@pytest.mark.parametrize("element", ["i32", "f64"])
def test_wrong_input_type(exg, element):
    exg.run(SUBTRACT, [X, X.astype(DTYPES[element])]).expect_error("f32", element)


def test_entry(exg):
    exg.check(TWO_ENTRIES, [X, X], [X + X], "--entry=plus")
    exg.check(TWO_ENTRIES, [X, X], [X * X], "--entry=times")


def test_default_entry_is_main_or_the_only_one(exg):
    exg.check(TWO_ENTRIES + SUBTRACT, [X, 3 * X], [-2 * X])
    exg.check(function("forward"), [X, 3 * X], [-2 * X])


def test_several_entries_and_no_main(exg):
    exg.run(TWO_ENTRIES, [X, X]).expect_error("--entry")


@pytest.mark.parametrize(
    ("flag", "word"),
    [
        ("--entry=backward", "backward"),
        ("--target=abacus", "abacus"),
        ("--target=cuda", "cuda"),
        ("--repeat=0", "repeat"),
        ("--threads=many", "threads"),
        ("--no-such-flag", "no-such-flag"),
    ],
)
def test_bad_flag(exg, flag, word):
    exg.run(SUBTRACT, [X, X], flag).expect_error(word)


def test_target_cpu(exg):
    exg.check(SUBTRACT, [X, 3 * X], [-2 * X], "--target=cpu")


def test_results_are_printed_without_an_output_folder(exg):
    a = np.int32([[101, -202, 303], [404, 505, 606]])
    outcome = exg.run(function(op="arith.addi %a, %b", element="i32"), [a, a], output_dir=False)
    assert outcome.status == 0, str(outcome)
    assert re.search(".+".join(map(str, 2 * a.ravel())), outcome.stdout, re.DOTALL), outcome.stdout


# Each adds %x to itself %n times.
LOOPS = {
    "for": """
      %r = scf.for %i = %zero to %n step %one iter_args(%t = %x) -> !T : i32 {
        %next = arith.addf %t, %x : !T
        scf.yield %next : !T
      }""",
    "while": """
      %r, %trips = scf.while (%t = %x, %i = %zero) : (!T, i32) -> (!T, i32) {
        %more = arith.cmpi ne, %i, %n : i32
        scf.condition(%more) %t, %i : !T, i32
      } do {
      ^bb0(%t: !T, %i: i32):
        %next = arith.addf %t, %x : !T
        %i1 = arith.addi %i, %one : i32
        scf.yield %next, %i1 : !T, i32
      }""",
}


def loop_in_a_callee(kind, shape="2x3"):
    return f"""
      !T = tensor<{shape}xf32>
      func.func private @accumulate(%x: !T, %n: i32) -> !T attributes {{no_inline}} {{
        %zero = arith.constant 0 : i32
        %one = arith.constant 1 : i32
        {LOOPS[kind]}
        return %r : !T
      }}
      func.func @main(%x: !T, %n: i32) -> !T {{
        %half = call @accumulate(%x, %n) : (!T, i32) -> !T
        %r = call @accumulate(%half, %n) : (!T, i32) -> !T
        return %r : !T
      }}"""


@pytest.mark.parametrize("kind", LOOPS)
def test_loop_of_exactly_max_iterations(exg, kind):
    """The limit applies each time a loop is entered, not to the sum of its trips."""
    exg.check(loop_in_a_callee(kind), [X, np.int32(7)], [64 * X], "--max-iterations=7", "--repeat=2")


@pytest.mark.parametrize(("kind", "trips"), [("for", 8), ("while", 8), ("while", -1)])
def test_loop_past_max_iterations_is_unpredictable(exg, kind, trips):
    exg.run(loop_in_a_callee(kind), [X, np.int32(trips)], "--max-iterations=7").expect_unpredictable()


DYNAMIC_TOSA = """
  !T = tensor<?x?xf32>
  func.func private @step(%t: !T, %bias: tensor<1x?xf32>) -> !T {
    %r = tosa.add %t, %bias : (!T, tensor<1x?xf32>) -> !T
    return %r : !T
  }
  func.func @main(%x: !T, %bias: tensor<1x?xf32>) -> tensor<?x1xf32> {
    %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %three = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %loop:2 = tosa.while_loop (%i = %zero, %t = %x) : (tensor<i32>, !T) -> (tensor<i32>, !T) {
      %more = tosa.greater %three, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
      tosa.yield %more : tensor<i1>
    } do {
    ^bb0(%i: tensor<i32>, %t: !T):
      %next = func.call @step(%t, %bias) : (!T, tensor<1x?xf32>) -> !T
      %i1 = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %i1, %next : tensor<i32>, !T
    }
    %r = tosa.reduce_sum %loop#1 {axis = 1 : i32} : (!T) -> tensor<?x1xf32>
    return %r : tensor<?x1xf32>
  }"""

DYNAMIC_LINALG = """
  !T = tensor<?x?xf32>
  func.func private @product(%a: !T, %b: !T) -> !T {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %m = tensor.dim %a, %c0 : !T
    %n = tensor.dim %b, %c1 : !T
    %empty = tensor.empty(%m, %n) : !T
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : !T) -> !T
    %r = linalg.matmul ins(%a, %b : !T, !T) outs(%zeros : !T) -> !T
    return %r : !T
  }
  func.func @main(%x: !T, %square: !T, %last: !T) -> !T {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %hidden = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %x) -> !T {
      %next = func.call @product(%t, %square) : (!T, !T) -> !T
      scf.yield %next : !T
    }
    %r = call @product(%hidden, %last) : (!T, !T) -> !T
    return %r : !T
  }"""


def shape_flags(inputs):
    return [f"--shape={k}:{'x'.join(map(str, x.shape))}" for k, x in enumerate(inputs)]


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (7, 17)])
def test_shape_with_tosa(exg, draw, rows, columns):
    x, bias = inputs = [draw.whole((rows, columns)), draw.whole((1, columns))]
    exg.check(DYNAMIC_TOSA, inputs, [(x + 3 * bias).sum(1, keepdims=True)], *shape_flags(inputs))


@pytest.mark.parametrize(("m", "k", "n"), [(7, 7, 7), (1, 17, 33)])
def test_shape_with_linalg(exg, draw, m, k, n):
    """With unequal sizes, the callee's two call sites differ in shape."""
    x, square, last = inputs = [draw.whole(shape) for shape in [(m, k), (k, k), (k, n)]]
    exg.check(DYNAMIC_LINALG, inputs, [x @ square @ square @ last], *shape_flags(inputs))


@pytest.mark.parametrize("kind", LOOPS)
def test_shape_of_one_argument_among_static_ones(exg, kind):
    exg.check(loop_in_a_callee(kind, "?x3"), [X, np.int32(2)], [9 * X], "--shape=0:2x3")


@pytest.mark.parametrize("flags", [[], ["--shape=0:2x3"]], ids=["none_given", "one_of_two_given"])
def test_dynamic_shape_left_open(exg, flags):
    fixed = exg.run(DYNAMIC_TOSA, [X, X[:1]], "--shape=0:2x3,1:1x3").expect_valid()
    exg.check(DYNAMIC_TOSA, [X, X[:1]], fixed.results, *flags)


@pytest.mark.parametrize("value", ["0:2x4", "0:2x3x1", "5:2x3", "2x3", "0:twoxthree", "0:-2x3"])
def test_bad_shape_flag(exg, value):
    exg.run(loop_in_a_callee("for", "?x3"), [X, np.int32(2)], f"--shape={value}").expect_error("shape")


def test_input_that_contradicts_the_shape_flag(exg):
    exg.run(loop_in_a_callee("for", "?x3"), [X, np.int32(2)], "--shape=0:5x3").expect_error("5x3", "2x3")


def needing_memory(draw):
    """A program with weights, a variable, a copy and large temporaries; its inputs; its results."""
    x, w = draw.whole((64, 64), limit=1), draw.whole((64, 64), limit=1)
    program = f"""
      !T = tensor<64x64xf32>
      ml_program.global private mutable @last(dense<0.0> : tensor<64x64xf32>) : !T
      func.func @main(%x: !T) -> (!T, !T) {{
        %w = arith.constant dense<"0x{w.tobytes().hex()}"> : !T
        %last = ml_program.global_load @last : !T
        %a = linalg.matmul ins(%x, %w : !T, !T) outs(%last : !T) -> !T
        %b = linalg.matmul ins(%a, %a : !T, !T) outs(%x : !T) -> !T
        %c = linalg.matmul ins(%b, %b : !T, !T) outs(%x : !T) -> !T
        ml_program.global_store @last = %x : !T
        return %c, %x : !T, !T
      }}"""
    a = x @ w
    b = a @ a + x
    return program, [x], [b @ b + x, x]


def test_report(exg, draw):
    program, inputs, expected = needing_memory(draw)
    report, tensor_bytes = exg.check(program, inputs, expected).report, inputs[0].nbytes
    assert 0 < report["peak_live_bytes"] <= report["arena_bytes"] <= report["unshared_bytes"]
    assert report["persistent_bytes"] >= tensor_bytes
    assert report["constant_bytes"] >= tensor_bytes
    assert report["compile_seconds"] > 0
    assert len(report["run_seconds"]) == 1
    assert any(copy["bytes"] == tensor_bytes for copy in report["copies"]), "an input that is returned is copied"
    for copy in report["copies"]:
        assert copy["loop_depth"] == 0
        assert copy["location"]
        assert copy["reason"]


def test_repeat_times_every_call(exg):
    seconds = exg.check(SUBTRACT, [X, 3 * X], [-2 * X], "--repeat=5").report["run_seconds"]
    assert len(seconds) == 5
    assert all(0 <= time < 10 for time in seconds)


def test_scratch_budget_of_zero_gives_the_smallest_arena(exg, draw):
    case = needing_memory(draw)
    assert exg.check(*case, "--scratch-budget=0").report["arena_bytes"] <= exg.check(*case).report["arena_bytes"]


def test_memory_limit_that_is_met(exg, draw):
    assert exg.check(*needing_memory(draw), "--memory-limit=1000000").report["arena_bytes"] <= 1000000


def test_memory_limit_too_small(exg, draw):
    program, inputs, _ = needing_memory(draw)
    exg.run(program, inputs, "--memory-limit=77").expect_error("77")
