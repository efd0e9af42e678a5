"""The ops of the complex dialect, and the ops that only move or pass on complex tensors."""

import numpy as np
import pytest
from support.cases import COMPLEX, Cases, as_element, element_of, region, whole
from support.mlir import Constant, affine_maps

elements = pytest.mark.parametrize("element", COMPLEX)
RTOL = {"complex<f32>": 2e-5, "complex<f64>": 1e-12}

UNARY = {
    "abs": np.abs,
    "angle": np.angle,
    "conj": np.conj,
    "cos": np.cos,
    "exp": np.exp,
    "expm1": np.expm1,
    "im": np.imag,
    "log": np.log,
    "log1p": np.log1p,
    "neg": np.negative,
    "re": np.real,
    "rsqrt": lambda z: 1 / np.sqrt(z),
    "sign": lambda z: z / abs(z),
    "sin": np.sin,
    "sqrt": np.sqrt,
    "tan": np.tan,
    "tanh": np.tanh,
}
BINARY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "pow": np.power}


def normal(draw, shape, element):
    return as_element(draw.any(shape, "f64") + 1j * draw.any(shape, "f64"), element)


def add_map(cases, op, operands, wanted, tolerance=0.0):
    """Applies `op` to vectors."""
    names, element = "ab"[: len(operands)], element_of(operands[0])
    scalars = ", ".join(f"%{name}0" for name in names)
    arguments = {f"{name}0": element for name in names} | {"old": element_of(wanted)}
    body = region(arguments, f"%new = {op} {scalars} : {element}", f"linalg.yield %new : {element_of(wanted)}")
    text = f"""%empty = tensor.empty() : !y
        %y = linalg.generic {{{affine_maps("i: i" + " | i" * len(names))}, iterator_types = ["parallel"]}}
            ins({", ".join(f"%{name}" for name in names)} : {", ".join(f"!{name}" for name in names)})
            outs(%empty : !y) {body} -> !y"""
    cases.add(text, dict(zip(names, operands, strict=True)), {"y": wanted}, tolerance, tolerance)


@elements
def test_functions(backend, draw, element):
    cases, (a, b) = Cases(), normal(draw, (2, 19), element)
    for name, function in (UNARY | BINARY).items():
        operands = [a, b] if name in BINARY else [a]
        wanted = function(*(x.astype(complex) for x in operands)).astype(function(*operands).dtype)
        add_map(cases, f"complex.{name}", operands, wanted, RTOL[element])
    a, b = whole(draw, (2, 40), element, limit=1)
    add_map(cases, "complex.eq", [a, b], a == b)
    add_map(cases, "complex.neq", [a, b], a != b)
    cases.check(backend)


def test_large_and_small_numbers_do_not_overflow_on_the_way(backend):
    z, cases = np.complex64([3e30 + 4e30j, 3e-30 - 4e-30j, -4e30j]), Cases()
    add_map(cases, "complex.abs", [z], abs(z), 1e-6)
    add_map(cases, "complex.div", [z, z.conj()], (z.astype(complex) / z.conj()).astype(np.complex64), 1e-6)
    cases.check(backend)


def test_the_sign_of_zero_picks_the_side_of_a_cut(backend):
    z, cases = np.complex64([complex(-4, 0.0), complex(-4, -0.0)]), Cases()
    for name in ("log", "angle"):
        add_map(cases, f"complex.{name}", [z], UNARY[name](z), 1e-6)
    cases.check(backend)


@elements
def test_ops_that_move_elements(backend, draw, element):
    z, w, at, cases = *normal(draw, (2, 3, 4), element), np.int32([2, 0]), Cases()
    part = element[len("complex<") : -1]
    seven = f"%seven = complex.constant [7.0 : {part}, -1.0 : {part}] : {element}\n%one = arith.constant 1 : index\n"
    fill = region({"i": "index", "j": "index"}, f"tensor.yield %seven : {element}")
    scattered, inserted, changed = z.copy(), z.copy(), z.copy()
    scattered[at], inserted[:, ::2], changed[1, 1] = w[:2], w[:, :2], 7 - 1j
    for text, operand, wanted in [
        ("exg.transpose %z [1, 0] : !z -> !y", w, z.T),
        ("exg.reshape %z : !z -> !y", w, z.reshape(2, 6)),
        ("exg.broadcast %z : !z -> !y", w, np.stack([z, z])),
        ("exg.slice %z offsets [1, 1] sizes [2, 2] : !z -> !y", w, z[1:, 1:3]),
        ("exg.pad %z low [1, 0] high [0, 2] : !z -> !y", w, np.pad(z, [(1, 0), (0, 2)])),
        ("exg.concat %z, %w axis 1 : !z, !w -> !y", Constant(w), np.hstack([z, w])),
        ("exg.gather %z[%at] axis 1 : !z, !at -> !y", w, z[:, at]),
        ("exg.scatter %w into %z[%at] axis 0 : !w into !z, !at", w[:2], scattered),
        ("tensor.collapse_shape %z [[0, 1]] : !z into !y", w, z.ravel()),
        ("tensor.concat dim(0) %z, %w : (!z, !w) -> !y", w, np.vstack([z, w])),
        ("tensor.insert_slice %w into %z[0, 0] [3, 2] [1, 2] : !w into !z", w[:, :2], inserted),
        ("tensor.insert %seven into %z[%one, %one] : !z", w, changed),
        ("tensor.splat %seven : !y", w, np.full(5, 7 - 1j, z.dtype)),
        ("tensor.from_elements %seven, %seven : !y", w, np.full(2, 7 - 1j, z.dtype)),
        ("arith.constant dense<(7.0, -1.0)> : !y", w, np.full(5, 7 - 1j, z.dtype)),
        (f"tensor.generate {fill} : !y", w, np.full((2, 3), 7 - 1j, z.dtype)),
        (f"tensor.pad %z low[1, 1] high[1, 1] {fill} : !z to !y", w, np.pad(z, 1, constant_values=7 - 1j)),
    ]:
        cases.add(f"{seven}%y = {text}", {"z": z, "w": operand, "at": at}, {"y": wanted})
    cases.check(backend)


def test_named_ops_of_linalg(backend, draw):
    (a, b, c), cases = whole(draw, (3, 5, 5), "complex<f32>"), Cases()
    for text, wanted in [
        ("linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !y", c + a @ b),
        ("linalg.mul ins(%a, %b : !a, !b) outs(%c : !c) -> !y", a * b),
        ("linalg.transpose ins(%a : !a) outs(%c : !c) permutation = [1, 0]", a.T),
    ]:
        cases.add(f"%y = {text}", {"a": a, "b": b, "c": c}, {"y": wanted})
    text = "%y = linalg.reduce { complex.add } ins(%a : !a) outs(%start : !y) dimensions = [1]"
    cases.add(text, {"a": a, "start": b[0]}, {"y": b[0] + a.sum(1)})
    cases.check(backend)


ORBIT = """
!Z = complex<f64>
!Points = tensor<6x!Z>
exg.graph private @step(%z: !Z, %c: !Z) -> !Z attributes {no_inline} {
  %square = complex.mul %z, %z : !Z
  %next = complex.add %square, %c : !Z
  exg.return %next : !Z
}

exg.graph @main(%c: !Z, %orbit: !Points) -> (!Points, !Z) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %two = arith.constant 2.0 : f64
  %all, %last = exg.for %i = %c0 to %c6 step %c1 carry (%points = %orbit, %z = %c) : !Points, !Z {
    %size = complex.abs %z : !Z
    %is_near = arith.cmpf ole, %size, %two : f64
    %more, %next = exg.if %is_near -> !Points, !Z {
      %new = exg.call @step(%z, %c) : (!Z, !Z) -> !Z
      %longer = tensor.insert %new into %points[%i] : !Points
      exg.yield %longer, %new : !Points, !Z
    } else {
      exg.yield %points, %z : !Points, !Z
    }
    exg.yield %more, %next : !Points, !Z
  }
  exg.return %all, %last : !Points, !Z
}
"""


@pytest.mark.parametrize(
    ("c", "orbit"), [(1j, [-1 + 1j, -1j] * 3), (0.5 + 1j, [-0.25 + 2j, 9j, 9j, 9j, 9j, 9j])], ids=["stays", "escapes"]
)
def test_scalars_through_loops_branches_and_calls(backend, c, orbit):
    last = next(z for z in orbit[::-1] if z != 9j)
    backend.check(ORBIT, [np.complex128(c), np.full(6, 9j)], [np.array(orbit), np.complex128(last)])


def test_a_scan(backend, draw):
    rows, start, cases = whole(draw, (4, 3), "complex<f32>"), whole(draw, 3, "complex<f32>"), Cases()
    body = region(
        {"row": "!start", "so_far": "!start"},
        "%next = linalg.mul ins(%row, %so_far : !start, !start) outs(%row : !start) -> !start",
        "exg.yield %next, %next : !start, !start",
    )
    products = start * rows.cumprod(0)
    text = f"%last, %all = exg.scan (%rows : !rows) carry (%start : !start) -> !last, !all {body}"
    cases.add(text, {"rows": rows, "start": start}, {"last": products[-1], "all": products})
    cases.check(backend)
