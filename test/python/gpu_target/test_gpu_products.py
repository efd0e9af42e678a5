"""Matrix products and convolutions in tiles of shared memory, on the simulated GPU. All sums are exact."""

from functools import partial

import numpy as np
import pytest
from exg_ops.test_exg_contraction import conv, window_text
from support.batch import Batch
from support.elements import decode, encode, summands
from support.gpu import shared_shapes, to_nvvm, to_ptx
from support.mlir import Constant, affine_maps, single, wrap_body
from support.reference import widen
from support.runner import Runner

MATMUL = "%r = exg.matmul %a, %b : !a, !b -> !r"


@pytest.fixture
def tiled(tmp_path):
    """A small product would otherwise get a lone block, which has no tiles."""
    return Runner(tmp_path, "gpu-sim", "--separate-launches", "--poison")


def matmul(draw, element, batch, rows, depth, columns):
    """The operands and the results of MATMUL."""
    a, b = summands(draw, (batch, rows, depth), element), summands(draw, (batch, depth, columns), element)
    return {"a": a, "b": b}, {"r": encode(decode(a) @ decode(b), element)}


# The cheapest batch, rows, depth and columns that reach each tiling with partial tiles and at least three steps.
TILINGS = [
    ("f32", (19, 509, 20, 40)),
    ("f32", (19, 100, 37, 250)),
    ("f32", (19, 61, 37, 250)),
    ("f32", (9, 509, 70, 19)),
    ("f32", (9, 19, 72, 504)),
    ("f32", (3, 19, 70, 1021)),
    ("f32", (3, 19, 261, 1021)),
    ("f32", (19, 19, 131, 37)),
    ("f32", (9, 100, 131, 37)),
    ("f32", (1, 19, 261, 19)),
    ("f16", (3, 100, 72, 1016)),
    ("f16", (19, 19, 72, 1016)),
    ("f16", (1, 19, 136, 40)),
    ("bf16", (3, 100, 70, 1021)),
    ("f16", (1, 19, 131, 19)),
]


@pytest.mark.parametrize(("element", "sizes"), [*TILINGS, ("f64", (55, 100, 37, 37))])
def test_tiling(tiled, draw, element, sizes):
    tiled.check_body(MATMUL, *matmul(draw, element, *sizes))


def test_each_case_has_its_own_tiling(draw):
    """If the cost model changes, choose new sizes."""
    seen = {}
    for element, sizes in TILINGS:
        program, _ = wrap_body(MATMUL, *matmul(draw, element, *sizes))
        tiles = tuple(shared_shapes(program)[:2])
        assert len(tiles) == 2
        assert seen.setdefault(tiles, sizes) == sizes


@pytest.mark.parametrize("element", ["i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"])
def test_element_types(tiled, draw, element):
    """The second product's extents allow vectors, and the third has the least that are tiled."""
    batch = Batch()
    for left, right in [((2, 1, 17, 135), (3, 135, 35)), ((40, 136), (136, 24)), ((16, 8), (8, 16))]:
        batch.add("matmul {}, {}", [summands(draw, left, element), summands(draw, right, element)], np.matmul)
    batch.add("matmul {}, {}", [summands(draw, (18, 70), element), Constant(summands(draw, (70, 50), element))], np.dot)
    batch.check(tiled)


@pytest.mark.parametrize("sizes", [(37, 141, 21), (40, 136, 24)])
@pytest.mark.parametrize("element", ["f32", "f16"])
def test_transposed(tiled, draw, element, sizes):
    extents = dict(zip("ikj", sizes, strict=True))
    body, operands, results = "", {}, {}
    for n, spec in enumerate(["ki,kj->ij", "ik,jk->ij", "ki,jk->ij", "ik,kj->ji"]):
        left, right, result = spec.replace("->", ",").split(",")
        a, b = (draw.whole([extents[dim] for dim in dims], element) for dims in (left, right))
        start = draw.whole([extents[dim] for dim in result])
        maps = affine_maps("i, j, k: " + " | ".join(map(", ".join, (left, right, result))))
        body += f"%r{n} = linalg.contract {maps} ins(%a{n}, %b{n} : !a{n}, !b{n}) outs(%s{n} : !s{n}) -> !r{n}\n"
        operands |= {f"a{n}": a, f"b{n}": b, f"s{n}": start}
        results[f"r{n}"] = np.float32(start + np.einsum(spec, widen(a), widen(b)))
    tiled.check_body(body, operands, results)


def test_zero_points(tiled, draw):
    """Beyond the depth a factor must be zero after its zero point is taken off."""
    a, b = draw.any((2, 19, 37), "i8"), draw.any((2, 37, 36), "i8")
    expected = np.int32((widen(a) - 7) @ (widen(b) + 128))
    tiled.check_tosa("matmul", [a, b, single(7, "i8"), single(-128, "i8")], [expected])


@pytest.mark.parametrize("element", ["f32", "f16"])
def test_tails_add_nothing_to_an_infinity(tiled, element):
    """A tail repeats the last element, and an infinity times zero would be NaN."""
    a, b = np.ones((17, 9)), np.ones((9, 17))
    a[3, -1] = b[-1, 5] = np.inf
    tiled.check_body(MATMUL, {"a": encode(a, element), "b": encode(b, element)}, {"r": encode(a @ b, element)})


@pytest.mark.parametrize(("element", "columns"), [("f32", 35), ("f32", 36), ("f16", 40)])
def test_fused_neighbours(tiled, draw, element, columns):
    shapes = {"a": (33, 20), "b": (20, columns), "bias": (columns,), "scale": (33, 1), "skip": (33, columns)}
    x = {name: draw.whole(shape, element, limit=2) for name, shape in shapes.items()}
    body = """
      %negated = exg.elementwise neg %a : !a -> !a
      %product = exg.matmul %negated, %b : !a, !b -> !skip
      %biased = exg.elementwise add %product, %bias : !skip, !bias -> !skip
      %scaled = exg.elementwise mul %biased, %scale : !skip, !scale -> !skip
      %r = exg.elementwise add %scaled, %skip : !skip, !skip -> !r
      %above = exg.elementwise gt %r, %skip : !r, !skip -> !above"""
    r = (-x["a"] @ x["b"] + x["bias"]) * x["scale"] + x["skip"]
    tiled.check_body(body, x, {"r": r, "above": r > x["skip"]})


@pytest.mark.parametrize("element", ["f32", "f16"])
def test_unaligned_operands_and_result(tiled, draw, element):
    a, b, into = (draw.whole(shape, element) for shape in [(35, 43), (42, 35), (33, 39)])
    body = f"""
      %p = tensor.extract_slice %a[1, 2] [32, 40] [1, 1] : !a to tensor<32x40x{element}>
      %q = tensor.extract_slice %b[1, 0] [40, 32] [1, 1] : !b to tensor<40x32x{element}>
      %m = exg.matmul %p, %q : tensor<32x40x{element}>, tensor<40x32x{element}> -> tensor<32x32x{element}>
      %r = tensor.insert_slice %m into %into[1, 3] [32, 32] [1, 1] : tensor<32x32x{element}> into !r"""
    r = into.copy()
    r[1:, 3:35] = a[1:33, 2:42] @ b[1:41, :32]
    tiled.check_body(body, {"a": a, "b": b, "into": into}, {"r": r})


CONVS = [
    ((2, 9, 11, 8), (24, 3, 3, 8), {"strides": [2, 1], "low": [1, 0], "high": [1, 2]}),
    ((1, 5, 9, 12), (17, 5, 3, 2), {"channels_first": True, "low": [1, 1], "high": [1, 0]}),
    ((1, 7, 8, 6), (36, 2, 3, 3), {"groups": 2, "dilations": [2, 1], "low": [0, 1]}),
    ((1, 19, 17, 3), (16, 7, 7, 3), {"strides": [2, 2], "low": [3, 3], "high": [3, 3]}),
    ((2, 16, 9, 16), (20, 16, 1, 1), {"channels_first": True, "strides": [1, 2]}),
    ((1, 8, 40), (32, 4, 5), {"channels_first": True, "groups": 2, "low": [2], "high": [2]}),
    ((1, 9, 9, 16), (16, 3, 3, 1), {"groups": 16, "low": [1, 1], "high": [1, 1]}),
]


@pytest.mark.parametrize(("element", "constant"), [("f32", False), ("f32", True), ("bf16", False), ("i8", True)])
def test_conv(tiled, draw, element, constant):
    batch = Batch()
    for shape, filters, options in CONVS:
        x, w, bias = (summands(draw, s, element) for s in (shape, filters, filters[:1]))
        op = f"conv {{}}, {{}} bias {{}} {window_text(options)}"
        batch.add(op, [x, Constant(w) if constant else w, bias], partial(conv, **options))
    batch.check(tiled)


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_half_floats_use_tensor_cores(draw, element):
    program, _ = wrap_body(MATMUL, *matmul(draw, element, 1, 100, 100, 100))
    assert f"mma.sync.aligned.m16n8k16.row.col.f32.{element}.{element}.f32" in to_ptx(program)


def test_single_floats_do_not(draw):
    """They would be rounded to TF32."""
    program, _ = wrap_body(MATMUL, *matmul(draw, "f32", 1, 100, 100, 100))
    assert "mma" not in to_nvvm(program)
