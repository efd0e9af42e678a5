"""exg.reduce_windows and exg.scatter_windows."""

import numpy as np
import pytest
from fuzzer.box_ops import Windows
from support.cases import COMPLEX, Cases, as_element, binary_region, element_of, region, whole
from support.elements import ALL, FLOATS, decode

sizes_kinds = pytest.mark.parametrize("is_open", [False, True], ids=["fixed", "open"])

REDUCED = [
    ((9,), Windows((3,), (2,))),
    ((40,), Windows((4,), ())),
    ((11,), Windows((3,), (1,), (4,))),
    ((7, 8), Windows((2, 3), (3, 1), (2, 2))),
    ((2, 6, 6, 19), Windows((1, 3, 3, 1), (1, 2, 2, 1))),
    ((3, 4), Windows((3, 4), ())),
    ((5,), Windows((1,), (9,))),
    ((), Windows((), ())),
    ((2, 3), Windows((1, 4), (1, 2))),
    ((0, 3), Windows((1, 2), ())),
]
SCATTERED = [
    ((8,), Windows((2,), (2,))),
    ((21,), Windows((5,), ())),
    ((9,), Windows((2,), (4,))),
    ((2, 6, 7, 5), Windows((1, 3, 3, 1), (1, 2, 2, 1), low=(0, 1, 1, 0), high=(0, 1, 0, 0))),
    ((3,), Windows((2,), (1,), low=(4,), high=(3,))),
    ((9, 4), Windows((3, 2), (2, 1), low=(-2, 1), high=(-1, -1))),
    ((), Windows((), ())),
    ((2, 3), Windows((1, 4), ())),
    ((3,), Windows((1,), (), low=(-5,))),
    ((0, 3), Windows((1, 2), ())),
    ((0,), Windows((2,), (), low=(2,), high=(1,))),
]


def add_reduction(cases, x, init, windows, op, combine):
    text = f"%y = exg.reduce_windows (%x) from (%i) {windows} : (!x), (!i) -> !y {binary_region(op, element_of(x))}"
    cases.add(
        text, {"x": x, "i": init}, {"y": as_element(windows.reduce(decode(x), decode(init), combine), element_of(x))}
    )


def add_scatter(cases, updates, init, x, windows, test="arith.cmpf oge,", keeps=np.greater_equal, op="arith.addf"):
    text = f"""%y = exg.scatter_windows %u into %i by %x {windows} : !u, !i, !x -> !y
        {binary_region(test, element_of(x))} combine {binary_region(op, element_of(init))}"""
    wanted = windows.scatter(decode(updates), decode(init), decode(x), keeps, np.add)
    cases.add(text, {"u": updates, "i": init, "x": x}, {"y": as_element(wanted, element_of(init))})


def test_a_maximum_and_its_gradient(backend):
    """The results are written out, and so also check the references of the other tests."""
    x, cases = np.float32([-1, 5, 5, -2, -3, -4]), Cases()
    add_reduction(cases, x, np.array(-np.inf, np.float32), Windows((2,), (1,), (2,)), "arith.maximumf", np.maximum)
    add_scatter(cases, np.float32([1, 2, 4, 8]), np.zeros((), np.float32), x, Windows((3,), (2,), low=(2,), high=(1,)))
    add_scatter(cases, np.float32([1, 2, 4, 8]), np.ones((), np.float32), x, Windows((3,), ()))
    results = [y.tolist() for y in cases.check(backend).results]
    assert results == [[5, 5, 5, -2], [1, 2, 4, 0, 8, 0], [1, 4, 5, 9, 1, 1]]


@sizes_kinds
def test_layouts_of_a_reduction(backend, draw, is_open):
    """An init that is not neutral counts once."""
    cases = Cases(is_open)
    for shape, windows in REDUCED:
        add_reduction(cases, draw.whole(shape), np.array(100, np.float32), windows, "arith.addf", np.add)
    cases.check(backend)


@sizes_kinds
def test_layouts_of_a_scatter(backend, draw, is_open):
    """The input has ties, and is negative so that a padding of zeros would win."""
    cases = Cases(is_open)
    for shape, windows in SCATTERED:
        x = np.asarray(draw.whole(shape, limit=2) - 3)
        add_scatter(cases, draw.whole(windows.counts(shape)), np.array(100, np.float32), x, windows)
    cases.check(backend)


def test_elements(backend, draw):
    cases, windows = Cases(), Windows((1, 3), (1, 2))
    for element in [*ALL, *COMPLEX]:
        op = "complex.add" if element in COMPLEX else "arith.addf" if element in FLOATS else "arith.addi"
        x, init, keys = whole(draw, (2, 9), element), whole(draw, (), element), draw.any((2, 9), "i8")
        if element == "i1":
            add_reduction(cases, x, init, windows, "arith.andi", np.logical_and)
        else:
            add_reduction(cases, x, init, windows, op, np.add)
            add_scatter(cases, whole(draw, (2, 4), element), init, keys, windows, "arith.cmpi slt,", np.less, op)
    cases.check(backend)


def test_nan(backend, draw):
    cases, x, windows, zero = Cases(), draw.with_nans((3, 20), 0.3), Windows((2, 3), ()), np.zeros((), np.float32)
    add_reduction(cases, x, zero, windows, "arith.maximumf", np.maximum)
    add_reduction(cases, x, zero, windows, "arith.minnumf", np.fmin)
    add_scatter(cases, draw.whole((2, 18)), zero, x, windows)
    cases.check(backend)


@sizes_kinds
def test_several_results(backend, draw, is_open):
    """The largest element of each window, and the first place that has it."""
    x, cases = draw.whole((3, 14), limit=2), Cases(is_open)
    body = region(
        {"best": "f32", "at": "i64", "new": "f32", "place": "i64"},
        "%above = arith.cmpf ogt, %new, %best : f32",
        "%ties = arith.cmpf oeq, %new, %best : f32",
        "%earlier = arith.cmpi slt, %place, %at : i64",
        "%wins = arith.select %ties, %earlier, %above : i1",
        "%a = arith.select %wins, %new, %best : f32",
        "%b = arith.select %wins, %place, %at : i64",
        "exg.yield %a, %b : f32, i64",
    )
    text = "%y, %z = exg.reduce_windows (%x, %n) from (%i, %j) window [1, 4] : (!x, !n), (!i, !j) -> !y, !z"
    operands = {"x": x, "n": np.indices(x.shape)[1], "i": np.array(-np.inf, np.float32), "j": np.array(-1)}
    views = np.lib.stride_tricks.sliding_window_view(x, 4, 1)
    cases.add(f"{text} {body}", operands, {"y": views.max(2), "z": views.argmax(2) + np.arange(11)})
    cases.check(backend)


def test_updates_for_another_number_of_windows_are_refused(backend, draw):
    cases, x = Cases(is_open=True), draw.any(8)
    text = f"""%y = exg.scatter_windows %u into %i by %x window [2] strides [2] : !u, !i, !x -> !y
        {binary_region("arith.cmpf oge,", "f32")} combine {binary_region("arith.addf", "f32")}"""
    cases.add(text, {"u": draw.any(3), "i": draw.any(()), "x": x}, {"y": x})
    cases.run(backend).expect_error("the shapes of the operands differ", "= 3 must be", "= 4")


def test_large_images(exg, draw):
    cases, x, zero = Cases(), draw.whole((2, 41, 37, 24), limit=50), np.zeros((), np.float32)
    add_reduction(cases, x, zero, Windows((1, 3, 3, 1), (1, 2, 2, 1)), "arith.maximumf", np.maximum)
    add_reduction(cases, x, zero, Windows((1, 41, 30, 1), ()), "arith.addf", np.add)
    add_scatter(cases, draw.whole((2, 20, 18, 24)), zero, x, Windows((1, 3, 3, 1), (1, 2, 2, 1)))
    cases.check(exg, "--threads=3", "--poison")
