"""Reductions, and kernels that share a launch because they work on the same rows, on the simulated GPU."""

from functools import partial

import numpy as np
import pytest
from support import reference
from support.batch import Batch
from support.elements import ALL, FLOATS, encode, sample, summands
from support.gpu import count_launches
from support.mlir import wrap_body
from upstream_ops.test_linalg_generic import generic

# A result is shared by part of a warp, a warp, and a block, whose threads lie along the reduction or across results.
REDUCTIONS = [
    ((70, 5), [1]),
    ((300, 33), [1]),
    ((3, 1001), [1]),
    ((5, 16384), [1]),
    ((1001, 3), [0]),
    ((130, 77), [0]),
    ((72, 2048), [0]),
    ((7, 90, 6), [0, 2]),
    ((3, 90, 20), [1]),
    ((67, 71), [0, 1]),
]


@pytest.mark.parametrize("element", ALL)
def test_reduce(gpu, draw, element):
    batch = Batch()
    for shape, axes in REDUCTIONS:
        if element == "i1":
            # About half of the results are true.
            rare = draw.rng.random(shape) < 0.7 / np.prod(np.take(shape, axes))
            cases = [("any", np.any, rare), ("all", np.all, ~rare)]
        else:
            cases = [("sum", np.sum, summands(draw, shape, element)), ("max", np.max, sample(draw, shape, element))]
        for kind, function, x in cases:
            batch.add(f"reduce {kind} {{}} axes {axes}", [x], partial(function, axis=tuple(axes)))
    batch.check(gpu, "--poison")


def test_nan_survives_shuffles(gpu, draw):
    batch, x = Batch(), draw.with_nans((90, 300), share=0.003)
    for axis in (0, 1):
        batch.add(f"reduce min {{}} axes [{axis}]", [x], partial(np.min, axis=axis))
    batch.check(gpu)


@pytest.mark.parametrize(("shape", "axis", "element"), [((37, 1001), 1, "f32"), ((301, 300), 0, "i8")])
def test_argmax_takes_the_first(gpu, draw, shape, axis, element):
    x = draw.whole(shape, element, limit=50)
    gpu.check_tosa("argmax", [x], [np.int32(x.argmax(axis))], axis=axis)


def layer_norm(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


LAYERS = {
    "softmax": ("softmax {{}} axis {}", "{0} -> {0}", partial(reference.softmax, axis=-1)),
    "layer_norm": ("layer_norm {{}} axis {} epsilon 1.0e-5", "({0}) -> {0}", layer_norm),
}
ROWS = [(3, 2048), (131, 1000), (4, 35, 77), (2050, 7), (120, 4100)]


@pytest.mark.parametrize("element", FLOATS)
@pytest.mark.parametrize("name", LAYERS)
def test_layer(gpu, draw, name, element):
    batch, (op, _, function) = Batch(), LAYERS[name]
    for shape in ROWS if element == "f32" else ROWS[1:3]:
        x = encode(draw.any(shape), element)
        batch.add(op.format(len(shape) - 1), [x], function, exact=False, atol=2e-6)
    batch.check(gpu, "--poison")


@pytest.mark.parametrize("shape", ROWS[1:4])
@pytest.mark.parametrize("name", LAYERS)
def test_layer_is_one_launch(name, shape):
    (op, signature, _), x = LAYERS[name], np.zeros(shape, np.float32)
    body = f"%r = exg.{op.format(len(shape) - 1).format('%x')} : {signature.format('!x')}"
    assert count_launches(wrap_body(body, {"x": x}, {"r": x})[0], "separate-launches") == 1


SIDE = 120
SUMS = f"""
  %e = tensor.empty() : !x
  %s = exg.reduce sum %x axes [1] : !x -> tensor<{SIDE}xi32>"""


def subtract(maps, source="%s", source_type=f"tensor<{SIDE}xi32>", result="%r"):
    return f"""
      {result} = {generic(f"i, j: i, j | {maps} | i, j", "pp")} ins(%x, {source} : !x, {source_type}) outs(%e : !x) {{
      ^bb0(%u: i32, %v: i32, %unused: i32):
        %d = arith.subi %u, %v : i32
        linalg.yield %d : i32
      }} -> !x"""


def centred(x):
    return x - x.sum(1, keepdims=True)


# name: what follows SUMS, and its reference. Each reads what the block of another row writes.
NEAR_MISSES = {
    "transposed": (subtract("j"), lambda x: x - x.sum(1)),
    "reversed": (subtract(f"{SIDE - 1} - i"), lambda x: x - x.sum(1)[::-1, None]),
    "rotated": (subtract(f"(i + 1) mod {SIDE}"), lambda x: x - np.roll(x.sum(1), -1)[:, None]),
    "halved": (subtract("i floordiv 2"), lambda x: x - x.sum(1)[np.arange(SIDE) // 2, None]),
    "broadcast": (subtract("7"), lambda x: x - x[7].sum()),
    "shifted": (
        f"\n%p = exg.pad %s low [0] high [1] value (0 : i32) : tensor<{SIDE}xi32> -> tensor<{SIDE + 1}xi32>"
        + subtract("i + 1", "%p", f"tensor<{SIDE + 1}xi32>"),
        lambda x: x - np.append(x.sum(1)[1:], 0)[:, None],
    ),
    "gathered": (
        f"""
        %last = arith.constant dense<{SIDE // 2}> : !x
        %keys = arith.andi %x, %last : !x
        %r = exg.gather %s[%keys] axis 0 : tensor<{SIDE}xi32>, !x -> !x""",
        lambda x: x.sum(1)[x & SIDE // 2],
    ),
    "columns": (
        subtract("i", result="%c")
        + f"\n%t = exg.reduce max %c axes [0] : !x -> tensor<{SIDE}xi32>"
        + subtract("i", "%t"),
        lambda x: x - centred(x).max(0)[:, None],
    ),
}


def test_own_row_is_one_launch(gpu, draw):
    x = draw.whole((SIDE, SIDE), "i32", limit=99)
    program, inputs = wrap_body(SUMS + subtract("i"), {"x": x}, {"r": x})
    gpu.check(program, inputs, [np.int32(centred(x))], "--poison")
    assert count_launches(program, "separate-launches") == 1


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_other_rows_need_another_launch(gpu, draw, name):
    (body, function), x = NEAR_MISSES[name], draw.whole((SIDE, SIDE), "i32", limit=99)
    program, inputs = wrap_body(SUMS + body, {"x": x}, {"r": x})
    gpu.check(program, inputs, [np.int32(function(x))], "--poison")
    assert count_launches(program, "separate-launches") > 1


@pytest.mark.parametrize("shape", [(SIDE, 4, 30), (60, 2, SIDE), (2, 60, SIDE), (240, 2, 30)])
def test_rows_overwritten_under_another_shape(gpu, draw, shape):
    """The update is in place, and must wait until every row that it touches has been summed."""
    x, y = draw.whole((SIDE, SIDE), "i32"), draw.whole(shape, "i32")
    body = f"""
      %p = arith.muli %x, %x : !x
      %square = exg.matmul %p, %x : !x, !x -> !x
      %s = exg.reduce sum %square axes [1] : !x -> !s
      %other = exg.reshape %square : !x -> !y
      %r = {generic("i, j, k: k, j, i | i, j, k", "ppp")} ins(%t : !t) outs(%other : !y) {{
      ^bb0(%u: i32, %v: i32):
        %d = arith.subi %v, %u : i32
        linalg.yield %d : i32
      }} -> !y"""
    square = (x * x) @ x
    results = {"s": np.int32(square.sum(1)), "r": square.reshape(shape) - y}
    gpu.check_body(body.replace("!y", "!r"), {"x": x, "t": y.T}, results, "--poison")
