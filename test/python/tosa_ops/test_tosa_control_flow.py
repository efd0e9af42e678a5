"""TOSA's branches, loops and variables."""

import itertools

import numpy as np
import pytest
from programs.definitions import Program
from programs.to_tosa import to_tosa
from support.mlir import wrap_body
from support.numpy_graph import evaluate


def nest(kinds, capture):
    """Nests the branches and loops that `kinds` lists, outermost first.

    Every level sees the state `t`, a tensor `x` and the counts that steer the levels. `capture` says whether regions
    take them from outside or as block arguments.
    """

    def level(depth, t, x, *counts):
        g = t.graph
        if depth == len(kinds):
            return t.transpose(1, 0) - x

        def region(body):
            return (lambda: [body(t, x, *counts)]) if capture else (lambda *args: [body(*args)])

        if kinds[depth] == "if":
            then, other = region(lambda *args: level(depth + 1, *args) + depth), region(lambda t, x, *_: x - t * 2)
            return g.branch(counts[depth] > 0, then, other, [] if capture else [t, x, *counts])[0] + x

        def more(i, _, *passed):
            return (passed or (x, *counts))[1 + depth] > i

        def step(i, t, *passed):
            return [i + 1, level(depth + 1, t, *(passed or (x, *counts))) + 1, *passed]

        return g.loop(more, step, [g.const(np.array(0, np.int32)), t, *([] if capture else [x, *counts])])[1] - t * 2

    return lambda _, *inputs: [level(0, *inputs)]


@pytest.mark.parametrize("capture", [False, True], ids=["arguments", "captures"])
@pytest.mark.parametrize("kinds", list(itertools.product(["if", "while"], repeat=3)), ids="-".join)
def test_three_deep(exg, draw, kinds, capture):
    t, x = draw.whole((7, 7)), draw.whole((7, 7))
    for counts in [(2, 3, 2), (1, 2, 0), (3, 0, 1), (0, 1, 1)]:
        program = Program([t, x, *np.array(counts, np.int32)], nest(kinds, capture))
        exg.check(to_tosa(program), program.inputs, evaluate(program))


@pytest.mark.parametrize("shape", [(), (1,), (1, 1)])
@pytest.mark.parametrize("taken", [False, True])
def test_branch_that_only_reorders_its_arguments(exg, draw, shape, taken):
    a, b = draw.any((17,)), draw.any((17,))
    body = """
      %p, %q = tosa.cond_if %taken (%u = %a, %v = %b) : !taken (!a, !b) -> (!p, !q) {
      ^bb0(%u: !a, %v: !b):
        tosa.yield %v, %u : !p, !q
      } else {
      ^bb0(%u: !a, %v: !b):
        tosa.yield %u, %u : !p, !q
      }"""
    exg.check_body(body, {"taken": np.full(shape, taken), "a": a, "b": b}, {"p": b if taken else a, "q": a})


@pytest.mark.parametrize("start", [1, 3, 5000])
def test_loop_steered_by_its_data(exg, draw, start):
    x = expected = draw.between(start, 2 * start, (100,), "i32")
    while expected.sum() < 100000:
        expected = expected * 2
    body = """
      %limit = "tosa.const"() <{values = dense<100000> : tensor<1xi32>}> : () -> tensor<1xi32>
      %r = tosa.while_loop (%t = %x) : (!x) -> !x {
        %sum = tosa.reduce_sum %t {axis = 0 : i32} : (!x) -> tensor<1xi32>
        %more = tosa.greater %limit, %sum : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
        tosa.yield %more : tensor<1xi1>
      } do {
      ^bb0(%t: !x):
        %twice = tosa.add %t, %t : (!x, !x) -> !x
        tosa.yield %twice : !x
      }"""
    exg.check_body(body, {"x": x}, {"r": expected})


GUARDED_GATHER = """
  %r = tosa.cond_if %taken : !taken -> !r {
    %row = tosa.gather %x, %index : (!x, !index) -> !r
    tosa.yield %row : !r
  } else {
    tosa.yield %other : !r
  }"""


def guarded_gather(draw, taken):
    x, other = draw.any((1, 7, 3)), draw.any((1, 1, 3))
    operands = {"taken": np.array(taken), "x": x, "index": np.array([[7]], np.int32), "other": other}
    return GUARDED_GATHER, operands, {"r": other}


def test_bad_index_in_the_arm_not_taken_is_harmless(exg, draw):
    exg.check_body(*guarded_gather(draw, False))


def test_bad_index_in_the_arm_taken_is_unpredictable(exg, draw):
    exg.run(*wrap_body(*guarded_gather(draw, True))).expect_unpredictable()


def test_bad_index_in_an_endless_loop_is_unpredictable(exg):
    """The loop looks for a negative row and runs off the end; only the failed index can stop it."""

    def build(g, xs):
        return g.loop(lambda i: xs.row(i).reshape() > 0, lambda i: [i + 1], [g.const(np.array(0, np.int32))])

    program = Program([np.ones((1, 7, 1), np.float32)], build)
    exg.run(to_tosa(program), program.inputs).expect_unpredictable()


@pytest.mark.parametrize("calls", [1, 2, 5])
def test_variables_persist(exg, draw, calls):
    program = """
      !T = tensor<7x17xf32>
      tosa.variable @total = dense<0.5> : tensor<7x17xf32>
      tosa.variable @counts = dense<[1, 2, 3]> : tensor<3xi32>
      func.func @main(%x: !T) -> (!T, !T, tensor<3xi32>) {
        %before = tosa.variable_read @total : !T
        %sum = tosa.add %before, %x : (!T, !T) -> !T
        tosa.variable_write @total, %sum : !T
        %after = tosa.variable_read @total : !T
        %counts = tosa.variable_read @counts : tensor<3xi32>
        %twice = tosa.add %counts, %counts : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
        tosa.variable_write @counts, %twice : tensor<3xi32>
        return %before, %after, %counts : !T, !T, tensor<3xi32>
      }"""
    x = draw.whole((7, 17))
    expected = [0.5 + (calls - 1) * x, 0.5 + calls * x, np.int32([1, 2, 3]) << (calls - 1)]
    outcome = exg.check(program, [x], expected, f"--repeat={calls}")
    assert outcome.report["persistent_bytes"] >= x.nbytes + 12, str(outcome)


def test_variable_without_an_initial_value(exg, draw):
    program = """
      !T = tensor<17xf32>
      tosa.variable @kept : tensor<17xf32>
      func.func @main(%x: !T) -> !T {
        tosa.variable_write @kept, %x : !T
        %kept = tosa.variable_read @kept : !T
        return %kept : !T
      }"""
    x = draw.any((17,))
    exg.check(program, [x], [x])


@pytest.mark.parametrize("trips", [0, 1, 4])
def test_variable_written_by_a_callee_in_a_branch_in_a_loop(exg, draw, trips):
    program = """
      !T = tensor<17xi32>
      !S = tensor<i32>
      tosa.variable @total = dense<1> : tensor<17xi32>
      func.func private @add_to_total(%x: !T) {
        %total = tosa.variable_read @total : !T
        %sum = tosa.add %total, %x : (!T, !T) -> !T
        tosa.variable_write @total, %sum : !T
        return
      }
      func.func @main(%x: !T, %n: !S) -> !T {
        %zero = "tosa.const"() <{values = dense<0> : !S}> : () -> !S
        %one = "tosa.const"() <{values = dense<1> : !S}> : () -> !S
        %r:2 = tosa.while_loop (%i = %zero, %t = %x) : (!S, !T) -> (!S, !T) {
          %more = tosa.greater %n, %i : (!S, !S) -> tensor<i1>
          tosa.yield %more : tensor<i1>
        } do {
        ^bb0(%i: !S, %t: !T):
          %old = tosa.variable_read @total : !T
          %bit = tosa.bitwise_and %i, %one : (!S, !S) -> !S
          %even = tosa.equal %bit, %zero : (!S, !S) -> tensor<i1>
          %u = tosa.cond_if %even : tensor<i1> -> !T {
            func.call @add_to_total(%t) : (!T) -> ()
            tosa.yield %t : !T
          } else {
            tosa.yield %x : !T
          }
          %next = tosa.add %u, %old : (!T, !T) -> !T
          %i1 = tosa.add %i, %one : (!S, !S) -> !S
          tosa.yield %i1, %next : !S, !T
        }
        return %r#1 : !T
      }"""
    x, total = draw.whole((17,), "i32"), np.ones(17, np.int32)
    for _ in range(3):
        t = x
        for i in range(trips):
            t, total = (x + total, total) if i % 2 else (t + total, total + t)
    exg.check(program, [x, np.int32(trips)], [t], "--repeat=3")
