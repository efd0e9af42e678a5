"""Named linalg ops other than products and convolutions."""

import numpy as np
import pytest
from support.mlir import Constant, affine_maps
from support.reference import erf, softmax, widen, windows

EMPTY = "%empty = tensor.empty() : !r\n"


@pytest.mark.parametrize(
    ("op", "reference"),
    [
        ("abs", np.abs),
        ("ceil", np.ceil),
        ("copy", np.copy),
        ("erf", erf),
        ("exp", np.exp),
        ("floor", np.floor),
        ("log", np.log),
        ("negf", np.negative),
        ("reciprocal", np.reciprocal),
        ("rsqrt", lambda x: x**-0.5),
        ("sqrt", np.sqrt),
        ("square", np.square),
        ("tanh", np.tanh),
        ("elementwise kind=#linalg.elementwise_kind<exp>", np.exp),
    ],
)
def test_unary(exg, draw, op, reference):
    x = draw.between(1.5 if op in {"log", "sqrt", "rsqrt"} else -4, 4, (7, 17))
    body = f"{EMPTY}%r = linalg.{op} ins(%x : !x) outs(%empty : !r) -> !r"
    exg.check_body(body, {"x": x}, {"r": reference(widen(x)).astype(np.float32)}, rtol=2e-6)


@pytest.mark.parametrize(
    ("op", "reference", "element"),
    [
        ("add", np.add, "f64"),
        ("add", np.add, "i8"),
        ("add", np.logical_or, "i1"),
        ("sub", np.subtract, "i64"),
        ("mul", np.multiply, "i16"),
        ("div", np.divide, "f32"),
        ("max", np.maximum, "i64"),
        ("min", np.minimum, "f16"),
    ],
)
def test_binary_into_an_operand(exg, draw, op, reference, element):
    a, b = draw.any((7, 17), element), draw.any((7, 17), element)
    body = f"%r = linalg.{op} ins(%a, %b : !a, !b) outs(%b : !b) -> !r"
    exg.check_body(body, {"a": a, "b": b}, {"r": reference(a, b)}, "--repeat=2")


def test_elementwise_with_maps(exg, draw):
    a, b = draw.any((17, 7)), draw.any((7,))
    body = f"""{EMPTY}
      %r = linalg.elementwise kind=#linalg.elementwise_kind<sub> {affine_maps("i, j: j, i | i | i, j")}
          ins(%a, %b : !a, !b) outs(%empty : !r) -> !r"""
    exg.check_body(body, {"a": a, "b": b}, {"r": a.T - b[:, None]})


@pytest.mark.parametrize("shape", [(), (333,), (7, 17)])
def test_fill(exg, draw, shape):
    x = draw.any(())
    body = f"""{EMPTY}
      %value = tensor.extract %x[] : !x
      %r = linalg.fill ins(%value : f32) outs(%empty : !r) -> !r"""
    exg.check_body(body, {"x": x}, {"r": np.full(shape, x)})


def test_map(exg, draw):
    a, b = draw.any((7, 17)), draw.whole((7, 17), "i32")
    body = f"""{EMPTY}
      %r = linalg.map ins(%a, %b : !a, !b) outs(%empty : !r) (%u: f32, %v: i32, %unused: f32) {{
        %float = arith.sitofp %v : i32 to f32
        %difference = arith.subf %u, %float : f32
        linalg.yield %difference : f32
      }}"""
    exg.check_body(body, {"a": a, "b": b}, {"r": a - b.astype(np.float32)})


@pytest.mark.parametrize(
    ("shape", "order"), [((333, 100), (1, 0)), ((3, 7, 17), (1, 2, 0)), ((2, 1, 7, 3), (3, 1, 0, 2))]
)
@pytest.mark.parametrize("element", ["f32", "i64"])
def test_transpose(exg, draw, shape, order, element):
    x = draw.any(shape, element)
    body = f"{EMPTY}%r = linalg.transpose ins(%x : !x) outs(%empty : !r) permutation = {list(order)}"
    exg.check_body(body, {"x": x}, {"r": x.transpose(order)})


@pytest.mark.parametrize("added", [(0,), (1,), (2,), (0, 2), (0, 1, 2)])
def test_broadcast(exg, draw, added):
    shape = (3, 7, 17)
    x = draw.any([n for axis, n in enumerate(shape) if axis not in added])
    body = f"{EMPTY}%r = linalg.broadcast ins(%x : !x) outs(%empty : !r) dimensions = {list(added)}"
    exg.check_body(body, {"x": x}, {"r": np.broadcast_to(np.expand_dims(x, added), shape)})


@pytest.mark.parametrize("axes", [(0,), (2,), (0, 2), (0, 1, 2)])
@pytest.mark.parametrize(
    ("op", "reference", "element"),
    [
        ("addf", np.add, "f32"),
        ("addf", np.add, "f64"),
        ("maxnumf", np.fmax, "f32"),
        ("muli", np.multiply, "i64"),
        ("minsi", np.minimum, "i8"),
        ("xori", np.bitwise_xor, "i32"),
    ],
)
def test_reduce_onto_initial_values(exg, draw, op, reference, element, axes):
    # Odd integers, since a wrapping product of even ones soon is zero.
    x = draw.whole((3, 7, 17), element, 1000) if element[0] == "f" else draw.any((3, 7, 17), element) | 1
    reduced = reference.reduce(x, axes, x.dtype)
    start = draw.whole(reduced.shape, element, 100)
    body = f"%r = linalg.reduce {{ arith.{op} }} ins(%x : !x) outs(%start : !r) dimensions = {list(axes)}"
    with np.errstate(over="ignore"):
        exg.check_body(body, {"x": x, "start": start}, {"r": reference(reduced, start)})


@pytest.mark.parametrize(("shape", "axis"), [((1,), 0), ((7, 333), 1), ((100, 17), 0), ((3, 7, 17), 1)])
def test_softmax_of_large_values(exg, draw, shape, axis):
    x = draw.any(shape) * 3 + 1000
    body = f"{EMPTY}%r = linalg.softmax dimension({axis}) ins(%x : !x) outs(%empty : !r) -> !r"
    exg.check_body(body, {"x": x}, {"r": softmax(x, axis).astype(np.float32)}, rtol=1e-5)


@pytest.mark.parametrize(("stride", "dilation"), [((2, 2), (1, 1)), ((1, 3), (2, 1))])
@pytest.mark.parametrize(
    ("op", "reference", "element"),
    [
        ("nhwc_sum", np.add, "f32"),
        ("nhwc_max", np.maximum, "f32"),
        ("nhwc_min", np.minimum, "i32"),
        ("nchw_sum", np.add, "i32"),
        ("nchw_max", np.maximum, "f32"),
    ],
)
def test_pooling(exg, draw, op, reference, element, stride, dilation):
    x = draw.whole((2, 8, 19, 7), element, 100)
    pooled = reference.reduce(windows(x, (3, 2), stride, dilation), (-2, -1), x.dtype)
    if op.startswith("nchw"):
        x, pooled = np.moveaxis(x, 3, 1), np.moveaxis(pooled, 3, 1)
    start = draw.whole(pooled.shape, element, 100)
    body = f"""
      %kernel = tensor.empty() : tensor<3x2x{element}>
      %r = linalg.pooling_{op}
          {{strides = dense<{list(stride)}> : vector<2xi64>, dilations = dense<{list(dilation)}> : vector<2xi64>}}
          ins(%x, %kernel : !x, tensor<3x2x{element}>) outs(%start : !r) -> !r"""
    exg.check_body(body, {"x": x, "start": start}, {"r": reference(pooled, start)})


def tiles_of_4x8(x):
    x = np.pad(x, [(0, -x.shape[0] % 4), (0, -x.shape[1] % 8)], constant_values=-1)
    return x.reshape(x.shape[0] // 4, 4, -1, 8)


@pytest.mark.parametrize("shape", [(8, 24), (7, 17), (1, 1)])
@pytest.mark.parametrize(
    ("tiling", "order"),
    [
        ("inner_dims_pos = [0, 1] inner_tiles = [4, 8]", (0, 2, 1, 3)),
        ("outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [8, 4]", (2, 0, 3, 1)),
    ],
    ids=["plain", "permuted"],
)
def test_pack_and_unpack(exg, draw, shape, tiling, order):
    x = draw.any(shape)
    packed = tiles_of_4x8(x).transpose(order)
    pack = f"""{EMPTY}
      %fill = arith.constant -1.0 : f32
      %r = linalg.pack %x padding_value(%fill : f32) {tiling} into %empty : !x -> !r"""
    exg.check_body(pack, {"x": x}, {"r": packed})
    exg.check_body(pack, {"x": Constant(x)}, {"r": packed})
    exg.check_body(f"{EMPTY}%r = linalg.unpack %x {tiling} into %empty : !x -> !r", {"x": packed}, {"r": x})
