"""Structured control flow and assertions."""

import numpy as np
import pytest
from support.mlir import Constant, constant_if, wrap_body

CONSTANTS = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index"""
COUNT = f"""{CONSTANTS}
  %count_i32 = tensor.extract %count[] : !count
  %n = arith.index_cast %count_i32 : i32 to index"""


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
@pytest.mark.parametrize("bounds", [(0, 7, 1), (3, 17, 5), (-7, 6, 3), (5, 5, 1), (9, 2, 2), (0, 1, 100)], ids=str)
def test_for_with_i32_bounds(exg, draw, bounds, constant):
    x = expected = draw.any((17,), "i32")
    for i in range(*bounds):
        expected = expected * 2 + i
    body = """
      %low = tensor.extract %b0[] : !b0
      %high = tensor.extract %b1[] : !b1
      %step = tensor.extract %b2[] : !b2
      %r = scf.for %i = %low to %high step %step iter_args(%t = %x) -> !x : i32 {
        %twice = arith.addi %t, %t : !x
        %splat = tensor.splat %i : !x
        %next = arith.addi %twice, %splat : !x
        scf.yield %next : !x
      }"""
    limits = {f"b{k}": Constant(np.int32(n)) if constant else np.int32(n) for k, n in enumerate(bounds)}
    exg.check_body(body, {"x": x, **limits}, {"r": expected})


def test_for_with_unsigned_bounds(exg):
    body = """
      %zero = arith.constant 0 : i32
      %low = arith.constant 100 : i8
      %step = arith.constant 7 : i8
      %high = tensor.extract %limit[] : !limit
      %sum = scf.for unsigned %i = %low to %high step %step iter_args(%total = %zero) -> i32 : i8 {
        %wide = arith.extui %i : i8 to i32
        %next = arith.addi %total, %wide : i32
        scf.yield %next : i32
      }
      %r = tensor.from_elements %sum : !r"""
    exg.check_body(body, {"limit": np.uint8(200).view(np.int8)}, {"r": np.int32(sum(range(100, 200, 7)))})


@pytest.mark.parametrize(("low", "high"), [(2**63 - 2, 2**63 + 2), (2**64 - 4, 2**64 - 1), (2**63, 5), (1, 4)])
@pytest.mark.parametrize("t", ["i64", "index"])
def test_unsigned_bounds_of_64_bits(backend, t, low, high):
    program = f"""
      func.func @main(%low: {t}, %high: {t}) -> {t} {{
        %one = arith.constant 1 : {t}
        %sum = scf.for unsigned %i = %low to %high step %one iter_args(%total = %one) -> {t} : {t} {{
          %next = arith.addi %total, %i : {t}
          scf.yield %next : {t}
        }}
        return %sum : {t}
      }}"""
    low, high, total = np.uint64([low, high, (1 + sum(range(low, high))) % 2**64]).view(np.int64)
    backend.check(program, [low, high], [total])


@pytest.mark.parametrize("count", [0, 1, 2, 3, 7])
def test_carries_that_rotate(exg, draw, count):
    x, y, z = (draw.any((7, 17), "i32") for _ in range(3))
    body = f"""{COUNT}
      %a, %b, %c = scf.for %i = %c0 to %n step %c1 iter_args(%u = %x, %v = %y, %w = %z) -> (!x, !x, !x) {{
        %sum = linalg.add ins(%u, %v : !x, !x) outs(%u : !x) -> !x
        scf.yield %v, %w, %sum : !x, !x, !x
      }}"""
    a, b, c = x, y, z
    for _ in range(count):
        a, b, c = b, c, a + b
    exg.check_body(body, {"x": x, "y": y, "z": z, "count": np.int32(count)}, {"a": a, "b": b, "c": c}, "--repeat=2")


def test_triangular_nest_of_scalar_updates(exg, draw):
    x = draw.whole((17, 17))
    body = f"""{COUNT}
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %x) -> !x {{
        %done = scf.for %j = %c0 to %i step %c1 iter_args(%t = %outer) -> !x {{
          %u = tensor.extract %t[%i, %j] : !x
          %v = tensor.extract %t[%j, %i] : !x
          %half = tensor.insert %v into %t[%i, %j] : !x
          %both = tensor.insert %u into %half[%j, %i] : !x
          scf.yield %both : !x
        }}
        scf.yield %done : !x
      }}"""
    exg.check_body(body, {"x": x, "count": np.int32(17)}, {"r": x.T})


@pytest.mark.parametrize("threads", [1, 2])
def test_matmul_in_a_loop_whose_weights_change(exg, draw, threads):
    x, w = draw.any((100, 100), "i32"), draw.any((100, 100), "i32")
    body = f"""{COUNT}
      %a, %b = scf.for %i = %c0 to %n step %c1 iter_args(%u = %x, %v = %w) -> (!x, !x) {{
        %invariant = linalg.matmul ins(%x, %w : !x, !x) outs(%x : !x) -> !x
        %next = linalg.matmul ins(%u, %v : !x, !x) outs(%invariant : !x) -> !x
        scf.yield %v, %next : !x, !x
      }}"""
    a, b = x, w
    for _ in range(3):
        a, b = b, a @ b + x @ w + x
    exg.check_body(body, {"x": x, "w": w, "count": np.int32(3)}, {"a": a, "b": b}, f"--threads={threads}")


def test_division_by_zero_in_a_loop_without_trips_is_harmless(exg, draw):
    x = draw.any((17,), "i32")
    body = f"""{COUNT}
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %x) -> !x {{
        %divisors = tensor.splat %count_i32 : !x
        %quotients = arith.divsi %x, %divisors : !x
        %next = arith.addi %t, %quotients : !x
        scf.yield %next : !x
      }}"""
    exg.check_body(body, {"x": x, "count": np.int32(0)}, {"r": x})


@pytest.mark.parametrize("count", [0, 1, 5])
def test_while_whose_regions_differ_in_arity(exg, draw, count):
    x = draw.any((7, 17), "i32")
    body = f"""{COUNT}
      %trips, %square, %last, %rows = scf.while (%t = %x, %i = %c0) : (!x, index) -> (index, !x, !x, !rows) {{
        %product = arith.muli %t, %t : !x
        %row = tensor.extract_slice %t[%i, 0] [1, 17] [1, 1] : !x to !rows
        %more = arith.cmpi slt, %i, %n : index
        scf.condition(%more) %i, %product, %t, %row : index, !x, !x, !rows
      }} do {{
      ^bb0(%i: index, %product: !x, %t: !x, %row: !rows):
        %sum = linalg.add ins(%product, %t : !x, !x) outs(%t : !x) -> !x
        %next = tensor.insert_slice %row into %sum[6, 0] [1, 17] [1, 1] : !rows into !x
        %i1 = arith.addi %i, %c1 : index
        scf.yield %next, %i1 : !x, index
      }}"""
    t = x
    for i in range(count):
        t = np.vstack([(t * t + t)[:6], t[i]])
    exg.check_body(body, {"x": x, "count": np.int32(count)}, {"square": t * t, "last": t, "rows": t[count]})


@pytest.mark.parametrize("start", [0.25, 1000.0])
def test_while_that_works_before_it_tests(exg, draw, start):
    x = draw.between(start, 2 * start, (333,))
    body = f"""{CONSTANTS}
      %one = arith.constant 1.0 : f32
      %halves = arith.constant dense<0.5> : !x
      %r = scf.while (%t = %x) : (!x) -> !x {{
        %next = arith.mulf %t, %halves : !x
        %first = tensor.extract %next[%c0] : !x
        %more = arith.cmpf ogt, %first, %one : f32
        scf.condition(%more) %next : !x
      }} do {{
      ^bb0(%t: !x):
        scf.yield %t : !x
      }}"""
    expected = x / 2
    while expected[0] > 1:
        expected = expected / 2
    exg.check_body(body, {"x": x}, {"r": expected})


@pytest.mark.parametrize("count", [0, 1, 2])
def test_nested_if_with_scalar_and_tensor_results(exg, draw, count):
    x = draw.any((7, 17))
    body = f"""{COUNT}
      %none = arith.cmpi eq, %n, %c0 : index
      %t, %row = scf.if %none -> (!x, index) {{
        %constant = arith.constant dense<2.5> : !x
        scf.yield %constant, %c0 : !x, index
      }} else {{
        %one = arith.cmpi eq, %n, %c1 : index
        %inner = scf.if %one -> !x {{
          scf.yield %x : !x
        }} else {{
          %negated = arith.negf %x : !x
          scf.yield %negated : !x
        }}
        scf.yield %inner, %n : !x, index
      }}
      %r = tensor.extract_slice %t[%row, 0] [1, 17] [1, 1] : !x to !r"""
    t = [np.full_like(x, 2.5), x, -x][count]
    exg.check_body(body, {"x": x, "count": np.int32(count)}, {"t": t, "r": t[count]})


@pytest.mark.parametrize("count", [-1, 0, 1, 2, 17])
def test_index_switch(exg, draw, count):
    x = draw.any((7, 17))
    body = f"""{COUNT}
      %r = scf.index_switch %n -> !x
      case 17 {{
        %negated = arith.negf %x : !x
        scf.yield %negated : !x
      }}
      case 0 {{
        scf.yield %x : !x
      }}
      case 2 {{
        %square = arith.mulf %x, %x : !x
        scf.yield %square : !x
      }}
      default {{
        %magnitude = math.absf %x : !x
        scf.yield %magnitude : !x
      }}"""
    exg.check_body(body, {"x": x, "count": np.int32(count)}, {"r": {17: -x, 0: x, 2: x * x}.get(count, np.abs(x))})


def test_execute_region(exg, draw):
    x = draw.any((7, 17))
    body = """
      %p, %q = scf.execute_region -> (!x, !x) {
        %negated = arith.negf %x : !x
        scf.yield %negated, %x : !x, !x
      }"""
    exg.check_body(body, {"x": x}, {"p": -x, "q": x})


@pytest.mark.parametrize("threads", [1, 3])
def test_forall_over_tiles(exg, draw, threads):
    x, y = draw.any((21, 40)), draw.any((21, 40))
    body = """
      %sums, %copies = scf.forall (%i, %j) = (0, 8) to (21, 40) step (7, 16) shared_outs(%u = %y, %v = %y) -> (!y, !y) {
        %new = tensor.extract_slice %x[%i, %j] [7, 16] [1, 1] : !x to tensor<7x16xf32>
        %old = tensor.extract_slice %u[%i, %j] [7, 16] [1, 1] : !y to tensor<7x16xf32>
        %sum = arith.addf %new, %old : tensor<7x16xf32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %sum into %u[%i, %j] [7, 16] [1, 1] : tensor<7x16xf32> into !y
          tensor.parallel_insert_slice %new into %v[%i, %j] [7, 16] [1, 1] : tensor<7x16xf32> into !y
        }
      }"""
    results = {"sums": np.hstack([y[:, :8], (x + y)[:, 8:]]), "copies": np.hstack([y[:, :8], x[:, 8:]])}
    exg.check_body(body, {"x": x, "y": y}, results, f"--threads={threads}")


def test_forall_reads_the_old_value_of_its_destination(exg, draw):
    x = draw.any((7, 17))
    body = """
      %c6 = arith.constant 6 : index
      %t = arith.negf %x : !x
      %r = scf.forall (%i) in (7) shared_outs(%out = %t) -> !x {
        %mirror = arith.subi %c6, %i : index
        %row = tensor.extract_slice %t[%mirror, 0] [1, 17] [1, 1] : !x to tensor<17xf32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %row into %out[%i, 0] [1, 17] [1, 1] : tensor<17xf32> into !x
        }
      }"""
    exg.check_body(body, {"x": x}, {"r": -x[::-1]})


def sum_of_positives(count):
    x = np.float32([1, 2, 3, -4, 5])
    body = f"""{COUNT}
      %zero = arith.constant 0.0 : f32
      %sum = scf.for %i = %c0 to %n step %c1 iter_args(%total = %zero) -> f32 {{
        %u = tensor.extract %x[%i] : !x
        %positive = arith.cmpf ogt, %u, %zero : f32
        cf.assert %positive, "every term must be positive"
        %next = arith.addf %total, %u : f32
        scf.yield %next : f32
      }}
      %few = arith.cmpi sle, %n, %c0 : index
      scf.if %few {{
        %false = arith.constant false
        cf.assert %false, "there must be a term"
      }}
      %r = tensor.from_elements %sum : !r"""
    return body, {"x": x, "count": np.int32(count)}, {"r": x[:count].sum()}


def test_assertions_that_hold(exg):
    exg.check_body(*sum_of_positives(3))


@pytest.mark.parametrize(("count", "message"), [(5, "every term must be positive"), (0, "there must be a term")])
def test_failed_assertion_is_unpredictable(exg, count, message):
    exg.run(*wrap_body(*sum_of_positives(count))).expect_unpredictable(message)


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
def test_loop_over_an_empty_tensor(backend, constant):
    """The load can never be in bounds, which is no error until it runs."""
    body = f"""{COUNT}
      %zero = arith.constant 0.0 : f32
      %sum = scf.for %i = %c0 to %n step %c1 iter_args(%total = %zero) -> f32 {{
        %u = tensor.extract %x[%i] : !x
        %next = arith.addf %total, %u : f32
        scf.yield %next : f32
      }}
      %r = tensor.from_elements %sum : !r"""
    x, results = np.zeros(0, np.float32), {"r": np.float32(0)}
    backend.check_body(body, {"x": x, "count": constant_if(constant, np.int32(0))}, results)
    backend.run(*wrap_body(body, {"x": x, "count": np.int32(1)}, results)).expect_unpredictable()
