"""Products in loops: taken for all trips at once, or with their weights packed ahead of the loop."""

import numpy as np
import pytest
from support.mlir import Constant, constant_if, dense, without_inlining, wrap_body

KERNELS = "--unroll-limit=0"
# What a trip multiplies by the weights, as %row, and the same in NumPy.
SLICE = "%row = tensor.extract_slice %x[%i, 0] [1, 9] [1, 1] : !x to tensor<1x9xf32>"
ROWS = {
    "slice": (SLICE, lambda x, i, h: x[i, :9]),
    "strided column": (
        """%column = tensor.extract_slice %x[1, %i] [9, 1] [2, 1] : !x to tensor<9xf32>
           %row = exg.reshape %column : tensor<9xf32> -> tensor<1x9xf32>""",
        lambda x, i, h: x[1:19:2, i],
    ),
    "looked up": (
        """%at = arith.constant dense<[3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7]> : tensor<14xindex>
           %j = tensor.extract %at[%i] : tensor<14xindex>
           %row = tensor.extract_slice %x[%j, %i] [1, 9] [1, 1] : !x to tensor<1x9xf32>""",
        lambda x, i, h: x[[3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7][i], i : i + 9],
    ),
    "computed": (
        """%row = tensor.generate {
           ^bb0(%r: index, %c: index):
             %d = arith.subi %i, %c : index
             %n = arith.index_cast %d : index to i32
             %f = arith.sitofp %n : i32 to f32
             tensor.yield %f : f32
           } : tensor<1x9xf32>""",
        lambda x, i, h: i - np.arange(9),
    ),
    "slice of a sum": (
        """%pair = tensor.extract_slice %x[%i, 0] [2, 12] [1, 1] : !x to tensor<2x12xf32>
           %sum = exg.reduce sum %pair axes [0] keep_dims : tensor<2x12xf32> -> tensor<1x12xf32>
           %row = tensor.extract_slice %sum[0, 2] [1, 9] [1, 1] : tensor<1x12xf32> to tensor<1x9xf32>""",
        lambda x, i, h: x[i : i + 2, 2:11].sum(0),
    ),
    "scaled through rank zero": (
        """%one = tensor.extract_slice %x[%i, %i] [1, 1] [1, 1] : !x to tensor<1x1xf32>
           %scalar = tensor.collapse_shape %one [] : tensor<1x1xf32> into tensor<f32>
           %top = tensor.extract_slice %x[0, 0] [1, 9] [1, 1] : !x to tensor<1x9xf32>
           %row = exg.elementwise mul %top, %scalar : tensor<1x9xf32>, tensor<f32> -> tensor<1x9xf32>""",
        lambda x, i, h: x[0, :9] * x[i, i],
    ),
    "carried": (
        """%own = tensor.extract_slice %h[0, %i] [1, 9] [1, 1] : !s to tensor<1x9xf32>
           %seven = arith.constant dense<7.0> : tensor<1x9xf32>
           %row = arith.remf %own, %seven : tensor<1x9xf32>""",
        lambda x, i, h: np.fmod(h[0, i : i + 9], 7),
    ),
}


def run_loop(cpu, draw, row, trips, *flags, last=None, constant=False):
    """Runs h = row @ w - 2 * h, which tells the trips apart, and returns the rows and the runs of each product."""
    x, w, start = draw.whole((20, 23)), draw.whole((9, 23)), draw.whole((1, 23))
    text, reference = ROWS[row]
    h = start
    for i in trips[: None if last is None else trips.index(last) + 1]:
        h = (reference(x, i, h) @ w - 2 * h).astype(np.float32)
    body = f"""
      %first = arith.constant {trips.start} : index
      %end = arith.constant {trips.stop} : index
      %step = arith.constant {trips.step} : index
      %last = arith.constant {last or 0} : index
      %r = exg.for %i = %first to %end step %step carry (%h = %s) : !s {{
        {text}
        %product = exg.matmul %row, %w : tensor<1x9xf32>, !w -> !s
        %twice = arith.addf %h, %h : !s
        %next = arith.subf %product, %twice : !s
        %more = arith.cmpi ne, %i, %last : index
        {"exg.yield" if last is None else "exg.condition(%more)"} %next : !s
      }}"""
    outcome = cpu.check_body(body, {"x": x, "w": constant_if(constant, w), "s": start}, {"r": h}, KERNELS, *flags)
    return [(np.prod(parallel) // 23, runs) for parallel, reduced, runs in outcome.reductions if reduced == (9,)]


@pytest.mark.parametrize("trips", [range(13), range(2, 12, 3)], ids=str)
@pytest.mark.parametrize("row", [row for row in ROWS if row != "carried"])
def test_one_product_for_all_trips(cpu, draw, row, trips):
    assert run_loop(cpu, draw, row, trips, constant=trips.step == 1) == [(len(trips), 1)]


def test_counter_that_starts_below_zero(cpu, draw):
    assert run_loop(cpu, draw, "computed", range(-7, 4, 2)) == [(6, 1)]


@pytest.mark.parametrize(
    ("row", "trips", "last", "flags", "runs"),
    [
        ("slice", 3, None, [], 3),
        ("slice", 13, 5, [], 6),
        ("slice", 13, None, ["--scratch-budget=0"], 13),
        ("carried", 13, None, [], 13),
    ],
    ids=["few trips", "early exit", "no budget", "carried"],
)
def test_a_product_in_each_trip(cpu, draw, row, trips, last, flags, runs):
    assert run_loop(cpu, draw, row, range(trips), *flags, last=last) == [(1, runs)]


def test_row_out_of_range_is_still_reported(cpu, draw):
    body = f"""
      %c0 = arith.constant 0 : index
      %c5 = arith.constant 5 : index
      %c25 = arith.constant 25 : index
      %r = exg.for %i = %c0 to %c25 step %c5 carry (%h = %s) : !s {{
        {SLICE}
        %next = linalg.matmul ins(%row, %w : tensor<1x9xf32>, !w) outs(%s : !s) -> !s
        %sum = arith.addf %next, %h : !s
        exg.yield %sum : !s
      }}"""
    operands = {"x": draw.whole((20, 9)), "w": draw.whole((9, 23)), "s": draw.whole((1, 23))}
    cpu.run(*wrap_body(body, operands, {"r": operands["s"]})).expect_unpredictable("an index is outside [0, 19]")


def test_layers_of_products_in_nested_loops(cpu, draw):
    """The second layer reads the first. Both leave the inner loop, and then the outer one."""
    x, w, v, start = draw.whole((4, 5, 2, 9)), draw.whole((9, 17)), draw.whole((17, 6)), draw.whole((2, 6))
    bias = draw.whole((4, 17))
    body = """
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %c5 = arith.constant 5 : index
      %r = exg.for %i = %c0 to %c4 step %c1 carry (%outer = %s) : !s {
        %bias = tensor.extract_slice %b[%i, 0] [1, 17] [1, 1] : !b to tensor<17xf32>
        %inner = exg.for %j = %c0 to %c5 step %c1 carry (%h = %outer) : !s {
          %rows = tensor.extract_slice %x[%i, %j, 0, 0] [1, 1, 2, 9] [1, 1, 1, 1] : !x to tensor<2x9xf32>
          %p = exg.matmul %rows, %w : tensor<2x9xf32>, !w -> tensor<2x17xf32>
          %y = exg.elementwise max %p, %bias : tensor<2x17xf32>, tensor<17xf32> -> tensor<2x17xf32>
          %q = exg.matmul %y, %v : tensor<2x17xf32>, !v -> !s
          %next = arith.subf %q, %h : !s
          exg.yield %next : !s
        }
        exg.yield %inner : !s
      }"""
    h = start
    for i, j in np.ndindex(4, 5):
        h = np.maximum(x[i, j] @ w, bias[i]) @ v - h
    outcome = cpu.check_body(body, {"x": x, "w": w, "v": Constant(v), "b": bias, "s": start}, {"r": h}, KERNELS)
    assert outcome.reductions == [((4, 5, 2, 6), (17,), 1), ((4, 5, 2, 17), (9,), 1)]


@pytest.mark.parametrize(("trips", "is_packed"), [(31, False), (32, True)])
def test_weights_are_packed_for_enough_trips(cpu, draw, trips, is_packed):
    w, start = np.roll(np.diag(draw.rng.choice(np.float32([-1, 1]), 131)), 1, axis=0), draw.whole((1, 131))
    body = f"""
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %end = arith.constant {trips} : index
      %r = exg.for %i = %c0 to %end step %c1 carry (%h = %s) : !s {{
        %next = exg.matmul %h, %w : !s, !w -> !s
        exg.yield %next : !s
      }}"""
    outcome = cpu.check_body(body, {"w": w, "s": start}, {"r": start @ np.linalg.matrix_power(w, trips)})
    assert (outcome.report["arena_bytes"] >= w.nbytes) == is_packed


def test_constant_weights_of_a_callee_among_unused_arguments(cpu, draw):
    x, w, v = draw.whole((7, 19)), draw.whole((19, 19)), draw.whole((19, 19))
    program = f"""
      !X = tensor<7x19xf32>
      !W = tensor<19x19xf32>
      func.func private @layer(%before: !W, %w: !W, %between: !X, %x: !X, %v: !W, %after: !W) -> !X {{
        %t = exg.transpose %v [1, 0] : !W -> !W
        %p = exg.matmul %x, %w : !X, !W -> !X
        %q = exg.matmul %p, %t : !X, !W -> !X
        return %q : !X
      }}
      func.func private @never_called(%w: !W, %x: !X) -> !X {{
        %p = exg.matmul %x, %w : !X, !W -> !X
        return %p : !X
      }}
      func.func @main(%x: !X, %unused: !W) -> (!X, !X) {{
        %w = arith.constant {dense(w)}
        %v = arith.constant {dense(v)}
        %a = call @layer(%w, %w, %x, %x, %v, %unused) : (!W, !W, !X, !X, !W, !W) -> !X
        %b = call @layer(%v, %v, %a, %x, %v, %w) : (!W, !W, !X, !X, !W, !W) -> !X
        return %a, %b : !X, !X
      }}"""
    outcome = cpu.check(without_inlining(program), [x, w], [x @ w @ v.T, x @ v @ v.T])
    assert [kernel["description"] for kernel in outcome.report["kernels"]] == ["7x19 over 19"] * 2
