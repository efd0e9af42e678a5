"""exg's ops with regions, its variables, and exg.after."""

import re

import numpy as np
import pytest
from support.elements import ALL, sample
from support.mlir import shaped


@pytest.mark.parametrize("reverse", [False, True], ids=["forward", "reverse"])
@pytest.mark.parametrize("steps", [0, 1, 5])
def test_scan(backend, draw, steps, reverse):
    """Two inputs, one with rows of rank 0; carries that trade places; a scalar carry; and an outer value."""
    body = f"""
      %one = arith.constant 1 : i32
      %a, %b, %count, %olds, %sums = exg.scan (%xs, %ks : !xs, !ks) carry (%start, %start, %one : !a, !a, i32)
          {"reverse" * reverse} -> !a, !a, i32, !olds, !sums {{
      ^bb0(%x: !a, %k: tensor<i32>, %p: !a, %q: !a, %n: i32):
        %scaled = exg.elementwise mul %p, %k : !a, tensor<i32> -> !a
        %mixed = exg.elementwise add %scaled, %x : !a, !a -> !a
        %next = exg.elementwise sub %mixed, %start : !a, !a -> !a
        %sum = exg.reduce sum %next axes [0] : !a -> tensor<i32>
        %twice = arith.addi %n, %n : i32
        exg.yield %q, %next, %twice, %p, %sum : !a, !a, i32, !a, tensor<i32>
      }}
      %power = tensor.from_elements %count : !power"""
    xs, ks, start = draw.any((steps, 17), "i32"), draw.any((steps,), "i32"), draw.any((17,), "i32")
    a, b, olds, sums = start, start, np.empty_like(xs), np.empty_like(ks)
    for t in range(steps)[:: -1 if reverse else 1]:
        olds[t], a, b = a, b, a * ks[t] + xs[t] - start
        sums[t] = b.sum().astype(np.int32)
    results = {"a": a, "b": b, "olds": olds, "sums": sums, "power": np.int32(2**steps)}
    backend.check_body(body, {"xs": xs, "ks": ks, "start": start}, results, "--repeat=2")


def test_scan_of_every_element_type(backend, draw):
    """Each scan delays its rows by one."""
    body, operands, results = "", {}, {}
    for e in ALL:
        xs, first = sample(draw, (3, 5), e), sample(draw, (5,), e)
        operands |= {f"xs_{e}": xs, f"first_{e}": first}
        results |= {f"last_{e}": xs[-1], f"ys_{e}": np.vstack([first, xs[:-1]])}
        row = shaped((5,), e)
        body += f"""
          %last_{e}, %ys_{e} = exg.scan (%xs_{e} : !xs_{e}) carry (%first_{e} : {row}) -> {row}, !xs_{e} {{
          ^bb0(%x: {row}, %previous: {row}):
            exg.yield %x, %previous : {row}, {row}
          }}"""
    backend.check_body(body, operands, results)


@pytest.mark.parametrize("columns", [0, 4])
def test_scan_without_carries_around_a_scan(backend, draw, columns):
    row = shaped((columns,), "f32")
    body = f"""
      %zero = arith.constant dense<0.0> : tensor<f32>
      %r = exg.scan (%x : !x) -> !r {{
      ^bb0(%row: {row}):
        %total, %sums = exg.scan (%row : {row}) carry (%zero : tensor<f32>) -> tensor<f32>, {row} {{
        ^bb0(%term: tensor<f32>, %sum: tensor<f32>):
          %next = arith.addf %sum, %term : tensor<f32>
          exg.yield %next, %next : tensor<f32>, tensor<f32>
        }}
        exg.yield %sums : {row}
      }}"""
    x = draw.whole((3, columns))
    backend.check_body(body, {"x": x}, {"r": x.cumsum(1)})


@pytest.mark.parametrize("shape", [(), (0, 3), (7, 17)])
def test_nested_sequences(backend, draw, shape):
    body = """
      %k = tensor.extract %factor[] : !factor
      %r, %same = exg.sequence "outer" (%x, %x, %k) : (!x, !x, i32) -> (!x, !x) {
      ^bb0(%a: !x, %b: !x, %n: i32):
        %square = exg.sequence "square" (%a) : (!x) -> !x {
        ^bb0(%c: !x):
          %product = exg.elementwise mul %c, %c : !x, !x -> !x
          exg.yield %product : !x
        }
        %splat = tensor.splat %n : !x
        %difference = arith.subi %square, %splat : !x
        exg.yield %difference, %b : !x, !x
      }"""
    x = draw.whole(shape, "i32")
    backend.check_body(body, {"x": x, "factor": np.int32(3)}, {"r": x * x - 3, "same": x})


@pytest.mark.parametrize("flag", [False, True])
@pytest.mark.parametrize("shape", [(), (1, 1)])
def test_branch_with_a_tensor_condition_and_inputs(backend, draw, shape, flag):
    body = """
      %r, %s = exg.if %flag : !flag ins(%x, %y : !x, !x) -> !x, !x {
      ^bb0(%a: !x, %b: !x):
        %difference = arith.subi %a, %b : !x
        exg.yield %difference, %a : !x, !x
      } else {
      ^bb0(%a: !x, %b: !x):
        %product = arith.muli %b, %x : !x
        exg.yield %b, %product : !x, !x
      }"""
    x, y = draw.any((17,), "i32"), draw.any((17,), "i32")
    results = {"r": x - y, "s": x} if flag else {"r": y, "s": x * y}
    backend.check_body(body, {"flag": np.full(shape, flag), "x": x, "y": y}, results)


@pytest.mark.parametrize(("limit", "after_while", "after_for"), [(1, 1, 2), (20, 32, 32), (1000, 1024, 64)])
def test_loops_with_tensor_conditions(backend, limit, after_while, after_for):
    body = """
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c6 = arith.constant 6 : index
      %r = exg.while (%a = %x) : !x {
        %more = exg.elementwise lt %a, %limit : !x, !limit -> tensor<1xi1>
        exg.condition(%more : tensor<1xi1>) %a : !x
      } do (%a) {
        %twice = arith.addi %a, %a : !x
        exg.yield %twice : !x
      }
      %s = exg.for %i = %c0 to %c6 step %c1 carry (%a = %x) : !x {
        %twice = arith.addi %a, %a : !x
        %more = exg.elementwise lt %twice, %limit : !x, !limit -> tensor<1xi1>
        exg.condition(%more : tensor<1xi1>) %twice : !x
      }"""
    results = {"r": np.int32([after_while]), "s": np.int32([after_for])}
    backend.check_body(body, {"x": np.int32([1]), "limit": np.int32(limit)}, results)


ACCUMULATOR = """
  !T = tensor<17xi32>
  exg.variable @total = dense<1> : tensor<17xi32>
  exg.variable @steps = dense<0> : tensor<i32>
  exg.graph @init(%start: !T) {
    exg.write @total, %start : !T
    exg.return
  }
  exg.graph @step(%x: !T, %y: !T) -> !T {
    %old = exg.read @total : !T
    %scaled = arith.muli %old, %x : !T
    %new = arith.addi %scaled, %y : !T
    exg.write @total, %new : !T
    %one = arith.constant dense<1> : tensor<i32>
    %steps = exg.read @steps : tensor<i32>
    %more = arith.addi %steps, %one : tensor<i32>
    exg.write @steps, %more : tensor<i32>
    exg.return %old : !T
  }
  exg.graph @read() -> (!T, tensor<i32>) {
    %total = exg.read @total : !T
    %steps = exg.read @steps : tensor<i32>
    exg.return %total, %steps : !T, tensor<i32>
  }"""


@pytest.mark.parametrize(
    ("entries", "repeat"),
    [
        ("read", 1),
        ("init,read", 1),
        ("init,step,step,read", 1),
        ("init,step,read", 3),
        ("read,step", 3),
        ("step,init", 1),
    ],
)
def test_entry_points_share_variables(backend, draw, entries, repeat):
    arguments = {"init": 1, "step": 2, "read": 0}
    calls = [(name, [draw.any((17,), "i32") for _ in range(arguments[name])]) for name in entries.split(",")]
    total, steps = np.ones(17, np.int32), 0
    for name, inputs in calls * repeat:
        if name == "init":
            results, total = [], inputs[0]
        elif name == "step":
            results, total, steps = [total], total * inputs[0] + inputs[1], steps + 1
        else:
            results = [total, np.int32(steps)]
    inputs = [x for _, inputs in calls for x in inputs]
    backend.check(ACCUMULATOR, inputs, results, f"--entry={entries}", f"--repeat={repeat}")


@pytest.mark.parametrize(("entries", "count"), [("init,step", 2), ("init,read", 2), ("init,missing", 1)])
def test_entry_points_that_do_not_fit(backend, entries, count):
    backend.run(ACCUMULATOR, [np.ones(17, np.int32)] * count, f"--entry={entries}").expect_error()


ORDERED = """
  !T = tensor<7x7xi32>
  exg.variable @v = dense<1> : tensor<7x7xi32>
  exg.graph private @store(%x: !T, %earlier: !exg.token) -> (!T, !exg.token) ATTRIBUTES {
    %late = exg.after %x, [%earlier : !exg.token] : !T
    %old = exg.read @v : !T
    %sum = arith.addi %old, %late : !T
    %done = exg.write @v, %sum : !T -> !exg.token
    exg.return %old, %done : !T, !exg.token
  }
  exg.graph @main(%x: !T, %y: !T, %n: index) -> (!T, !T, !T, !T) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %product = exg.matmul %x, %y : !T, !T -> !T
    %unread = exg.elementwise mul %x, %x : !T, !T -> !T
    %late = exg.after %y, [%product, %unread : !T, !T] tied : !T
    %difference = exg.elementwise sub %late, %product : !T, !T -> !T
    %first = exg.write @v, %difference : !T -> !exg.token
    %count = exg.after %n, [%first : !exg.token] : index
    %r, %last = exg.for %i = %c0 to %count step %c1 carry (%a = %x, %token = %first) : !T, !exg.token {
      %old, %done = exg.call @store(%a, %token) : (!T, !exg.token) -> (!T, !exg.token)
      %b = exg.after %a, [%done, %old, %product : !exg.token, !T, !T] : !T
      %next = arith.subi %old, %b : !T
      exg.yield %next, %done : !T, !exg.token
    }
    %stored = exg.read @v : !T
    %s = exg.after %stored, [%last : !exg.token] tied : !T
    %same = exg.after %x, [%r : !T] : !T
    %plain = exg.after %product, [] : !T
    exg.return %r, %s, %same, %plain : !T, !T, !T, !T
  }"""


@pytest.mark.parametrize("trips", [0, 3])
@pytest.mark.parametrize("attributes", ["", "attributes {no_inline}"], ids=["inlined", "called"])
def test_after_changes_no_value(backend, draw, attributes, trips):
    x, y = draw.any((7, 7), "i32"), draw.any((7, 7), "i32")
    a, v = x, y - x @ y
    for _ in range(trips):
        a, v = v - a, v + a
    backend.check(ORDERED.replace("ATTRIBUTES", attributes), [x, y, np.int64(trips)], [a, v, x, x @ y], "--repeat=2")


def test_trace_shows_an_intermediate_value(exg, interp):
    program = """
      !T = tensor<2xi32>
      exg.graph @main(%x: !T) -> tensor<i32> {
        %squares = exg.elementwise mul %x, %x : !T, !T -> !T
        %r = exg.reduce sum %squares axes [0] : !T -> tensor<i32>
        exg.return %r : tensor<i32>
      }"""
    inputs, expected = [np.int32([111, 1111])], [np.int32(12321 + 1234321)]
    assert re.search(r"\b12321\b.*\b1234321\b", interp.check(program, inputs, expected, "--trace").stderr)
    assert not interp.check(program, inputs, expected).stderr
    exg.run(program, inputs, "--trace").expect_error("--trace")


def test_scan_over_empty_rows(backend):
    body = """
      %zero = arith.constant dense<0> : !n
      %one = arith.constant dense<1> : !n
      %n, %ys = exg.scan (%xs : !xs) carry (%zero : !n) -> !n, !ys {
      ^bb0(%x: tensor<4x0xf32>, %count: !n):
        %next = arith.addi %count, %one : !n
        exg.yield %next, %x : !n, tensor<4x0xf32>
      }"""
    xs = np.zeros((5, 4, 0), np.float32)
    backend.check_body(body, {"xs": xs}, {"n": np.array(5, np.int32), "ys": xs})
