"""exg.cholesky and exg.triangular_solve."""

import itertools

import numpy as np
import pytest
from support.batch import RTOL
from support.cases import COMPLEX, Cases, as_element, element_of
from support.elements import FLOATS, decode
from support.mlir import Constant

sizes_kinds = pytest.mark.parametrize("is_open", [False, True], ids=["fixed", "open"])
TOLERANCES = RTOL | {"complex<f32>": RTOL["f32"], "complex<f64>": RTOL["f64"]}
CHOLESKY = "%l = exg.cholesky %a : !a -> !l"


def numbers(draw, shape, element):
    return draw.any(shape, "f64") + (1j * draw.any(shape, "f64") if element in COMPLEX else 0)


def definite(draw, shape, element):
    """Well conditioned, and so are its triangles."""
    n = shape[-1]
    x = numbers(draw, shape, element) / np.sqrt(4 * max(n, 1))
    return as_element(x @ x.conj().swapaxes(-1, -2) + np.eye(n), element)


def widened(x):
    return x.astype(complex) if x.dtype.kind == "c" else decode(x)


def spoiled(a, is_read):
    """What must not be read is NaN."""
    return as_element(np.where(is_read, widened(a), np.nan), element_of(a))


def add_cholesky(cases, a, wrap=np.asarray):
    element, lower = element_of(a), np.tri(a.shape[-1], dtype=bool)
    wanted = as_element(np.linalg.cholesky(widened(a)), element)
    cases.add(CHOLESKY, {"a": wrap(spoiled(a, lower))}, {"l": wanted}, TOLERANCES[element], TOLERANCES[element])


def add_solve(cases, draw, shape, element, upper=False, unit=False):
    *batch, n, _ = shape
    a, b = definite(draw, (*batch, n, n), element), as_element(numbers(draw, shape, element), element)
    a = as_element(widened(a) * (1 + 0.5j if element in COMPLEX else -1), element)
    is_read = np.tri(n, k=-unit, dtype=bool).T if upper else np.tri(n, k=-unit, dtype=bool)
    wanted = as_element(np.linalg.solve(widened(a) * is_read + unit * np.eye(n), widened(b)), element)
    text = f"%x = exg.triangular_solve %a, %b{' upper' * upper}{' unit_diagonal' * unit} : !a, !b -> !x"
    cases.add(text, {"a": spoiled(a, is_read), "b": b}, {"x": wanted}, TOLERANCES[element], TOLERANCES[element])


@pytest.mark.parametrize("element", [*FLOATS, *COMPLEX])
def test_elements(backend, draw, element):
    cases = Cases()
    add_cholesky(cases, definite(draw, (2, 5, 5), element))
    add_cholesky(cases, definite(draw, (3, 3), element), Constant)
    for upper, unit in itertools.product([False, True], repeat=2):
        add_solve(cases, draw, (2, 4, 3), element, upper, unit)
    cases.check(backend)


@sizes_kinds
def test_shapes_of_factors(backend, draw, is_open):
    cases = Cases(is_open)
    for shape in [
        (1, 1),
        (2, 2),
        (17, 17),
        (1, 3, 3),
        (2, 3, 4, 4),
        (37, 3, 3),
        (3, 1, 1),
        (0, 0),
        (0, 3, 3),
        (2, 0, 0),
    ]:
        add_cholesky(cases, definite(draw, shape, "f32"))
    add_cholesky(cases, definite(draw, (2, 3, 3), "complex<f32>"))
    cases.check(backend)


@sizes_kinds
def test_shapes_of_systems(backend, draw, is_open):
    cases = Cases(is_open)
    for k, shape in enumerate(
        [(1, 1), (6, 1), (17, 20), (2, 3, 4, 2), (37, 3, 1), (1, 1, 9), (0, 2), (3, 0), (0, 2, 2)]
    ):
        add_solve(cases, draw, shape, "f32", upper=k % 2 == 1)
    add_solve(cases, draw, (2, 3, 2), "complex<f32>", upper=True)
    cases.check(backend)


@pytest.mark.parametrize("element", ["f16", "f32", "complex<f64>"])
@pytest.mark.parametrize("count", [7, 20])
def test_a_matrix_that_is_not_definite_spoils_only_its_own_factor(backend, element, count):
    """The first, a middle or the last pivot is negative or zero. Twenty matrices run in lanes."""
    a = np.tile(4 * np.eye(3), (count, 1, 1))
    for k, (row, pivot) in enumerate(itertools.product(range(3), (-1, 0))):
        a[k + 1, row, row] = pivot
    wanted = np.tile(2 * np.eye(3), (count, 1, 1))
    wanted[1:7] = np.tril(np.full((3, 3), np.nan))
    cases = Cases()
    cases.add(CHOLESKY, {"a": as_element(a, element)}, {"l": as_element(wanted, element)})
    cases.check(backend)


def test_a_singular_triangle_spoils_only_the_rows_that_follow(backend):
    a, b = np.float32([[2, 0, 0], [1, 0, 0], [1, 1, 1]]), np.float32([[4], [3], [1]])
    cases = Cases()
    cases.add(
        "%x = exg.triangular_solve %a, %b : !a, !b -> !x",
        {"a": a, "b": b},
        {"x": np.float32([[2], [np.inf], [-np.inf]])},
    )
    cases.check(backend)


@pytest.mark.parametrize(
    ("op", "shapes"),
    [
        ("cholesky %a : !a", [(2, 3), (2, 3)]),
        ("triangular_solve %a, %b : !a, !b", [(2, 3), (2, 1)]),
        ("triangular_solve %a, %b : !a, !b", [(2, 2), (3, 1)]),
        ("triangular_solve %a, %b : !a, !b", [(3, 2, 2), (1, 2, 1)]),
    ],
)
def test_open_sizes_that_disagree_are_refused(backend, draw, op, shapes):
    cases, (a, b) = Cases(is_open=True), map(draw.any, shapes)
    cases.add(f"%x = exg.{op} -> !x", {"a": a, "b": b}, {"x": b})
    cases.run(backend).expect_error("the shapes of the operands differ")


def test_large_systems(exg, draw):
    cases = Cases()
    add_cholesky(cases, definite(draw, (150, 150), "f64"))
    add_cholesky(cases, definite(draw, (1000, 4, 4), "f32"))
    add_solve(cases, draw, (2, 90, 70), "f64", upper=True)
    cases.check(exg, "--threads=3", "--poison")
