"""exg.sort_by. A comparator of keys takes exg.sort, and any other a merge sort."""

import numpy as np
import pytest
from support.cases import COMPLEX, Cases, element_of, region, whole
from support.elements import ALL, decode
from support.runner import transform

sizes_kinds = pytest.mark.parametrize("is_open", [False, True], ids=["fixed", "open"])

# Both order by the first input. The items are (%a, %s) and (%b, %t), and the answer is %before.
BY_KEY = ["%before = arith.cmpi slt, %a, %b : i32"]
BY_TEST = [
    "%gap = arith.subi %a, %b : i32",
    "%zero = arith.constant 0 : i32",
    "%before = arith.cmpi slt, %gap, %zero : i32",
]
comparators = pytest.mark.parametrize("lines", [BY_KEY, BY_TEST], ids=["key", "general"])


def sort_text(keys, values, axis, lines):
    arguments = dict(zip("asbt", [element_of(keys), element_of(values)] * 2, strict=True))
    body = region(arguments, *lines, "exg.yield %before : i1")
    return f"%y, %z = exg.sort_by (%k, %v) axis {axis} : (!k, !v) -> (!y, !z) {body}"


def add_sort(cases, keys, axis, lines, ranks=None, values=None):
    """The order is that of `ranks`. By default the values are positions, which show whether it is stable."""
    values = np.indices(keys.shape)[axis] if values is None else values
    order = np.argsort(keys if ranks is None else ranks, axis, kind="stable")
    wanted = {name: np.take_along_axis(x, order, axis) for name, x in zip("yz", (keys, values), strict=True)}
    cases.add(sort_text(keys, values, axis, lines), {"k": keys, "v": values}, wanted)


@comparators
def test_only_a_comparator_of_keys_takes_the_plain_sort(draw, lines):
    cases = Cases()
    add_sort(cases, draw.whole(9, "i32"), 0, lines)
    assert ("exg.sort " in transform(cases.program(), "--exg-expand-sequences=keep=exg.sort")) == (lines is BY_KEY)


@comparators
def test_lengths_and_ties(backend, draw, lines):
    cases = Cases()
    for n in (1, 2, 3, 5, 8, 9, 17, 31, 100):
        add_sort(cases, draw.whole((2, n), "i32", n // 4 + 1), 1, lines)
    cases.check(backend)


@comparators
@sizes_kinds
def test_axes_and_empty_tensors(backend, draw, lines, is_open):
    cases = Cases(is_open)
    for shape, axis in [((5, 1, 6), 0), ((5, 1, 6), 1), ((2, 13, 3), 1), ((0, 3), 0), ((0, 3), 1)]:
        add_sort(cases, draw.whole(shape, "i32"), axis, lines)
    cases.check(backend)


@comparators
def test_elements_that_go_along(backend, draw, lines):
    cases = Cases()
    for element in [*ALL, *COMPLEX]:
        add_sort(cases, draw.whole(6, "i32"), 0, lines, values=whole(draw, 6, element))
    cases.check(backend)


def test_kinds_of_keys(backend, draw):
    cases = Cases()
    for element in ("i8", "i64"):
        keys = draw.any(11, element)
        unsigned = keys.astype(f"u{keys.itemsize}")
        for predicate, ranks in {"sgt": ~keys, "ult": unsigned, "ugt": ~unsigned}.items():
            add_sort(cases, keys, 0, [f"%before = arith.cmpi {predicate}, %a, %b : {element}"], ranks)
    keys = draw.any(11, "i1")
    add_sort(cases, keys, 0, ["%before = arith.cmpi ult, %a, %b : i1"])
    for element in ("f16", "bf16", "f64"):
        keys = whole(draw, 11, element)
        add_sort(cases, keys, 0, [f"%before = arith.cmpf ogt, %a, %b : {element}"], -decode(keys))
    keys = draw.whole(11)
    add_sort(cases, keys, 0, ["%before = arith.cmpf olt, %b, %a : f32"], -keys)
    sizes = ["%m = math.absf %a : f32", "%n = math.absf %b : f32", "%before = arith.cmpf olt, %m, %n : f32"]
    add_sort(cases, keys, 0, sizes, abs(keys))
    keys = whole(draw, 11, "complex<f32>")
    parts = ["%m = complex.im %a : complex<f32>", "%n = complex.im %b : complex<f32>", sizes[-1]]
    add_sort(cases, keys, 0, parts, keys.imag)
    cases.check(backend)


def test_a_comparator_that_treats_its_items_differently(backend, draw):
    """An item is before another if it is negative and the other is not."""
    keys, cases = draw.whole(13, "i32"), Cases()
    lines = [
        "%zero = arith.constant 0 : i32",
        "%below = arith.cmpi slt, %a, %zero : i32",
        "%above = arith.cmpi sge, %b, %zero : i32",
        "%before = arith.andi %below, %above : i1",
    ]
    add_sort(cases, keys, 0, lines, keys >= 0)
    cases.check(backend)


def test_two_keys(backend, draw):
    keys, values, cases = draw.whole((2, 45), "i32", 2), draw.whole((2, 45)), Cases()
    lines = [
        "%less = arith.cmpi slt, %a, %b : i32",
        "%same = arith.cmpi eq, %a, %b : i32",
        "%more = arith.cmpf ogt, %s, %t : f32",
        "%before = arith.select %same, %more, %less : i1",
    ]
    add_sort(cases, keys, 1, lines, 100 * keys - values, values)
    cases.check(backend)


@pytest.mark.parametrize(
    "answer", ["arith.constant true", "arith.cmpi ne, %a, %b : i32", "arith.cmpi sle, %a, %b : i32"]
)
def test_a_comparator_that_is_no_order_still_gives_items(backend, draw, answer):
    keys, positions, cases = draw.whole(23, "i32"), np.arange(23), Cases()
    text = sort_text(keys, positions, 0, [f"%before = {answer}"])
    cases.add(text, {"k": keys, "v": positions}, {"y": keys, "z": positions})
    got, places = cases.run(backend).expect_valid().results
    assert places.min() >= 0 and np.array_equal(got, keys[places])


@comparators
def test_long_rows(exg, draw, lines):
    cases = Cases()
    add_sort(cases, draw.whole((3, 2500), "i32", 300), 1, lines)
    cases.check(exg, "--threads=3", "--poison")
