"""exg.gather_slices and exg.scatter_slices."""

import numpy as np
import pytest
from fuzzer.box_ops import Boxes
from support.cases import COMPLEX, Cases, as_element, binary_region, element_of, region, whole
from support.elements import ALL, FLOATS, decode
from support.mlir import Constant

sizes_kinds = pytest.mark.parametrize("is_open", [False, True], ids=["fixed", "open"])

# The shape of the tensor, the boxes, the dimensions that list them, and their sizes.
LAYOUTS = [
    ((9,), Boxes((0,)), (5,), (3,)),
    ((9,), Boxes((0,)), (), (9,)),
    ((6, 7), Boxes((1, 0)), (2, 3), (2, 3)),
    ((5, 19), Boxes((0,)), (4,), (1, 19)),
    ((4, 5, 3), Boxes((1,)), (3,), (2, 2, 3)),
    ((3, 6, 2), Boxes((1,), (2, 0)), (2, 3, 4), (2,)),
    ((4, 3), Boxes(()), (2,), (2, 3)),
    ((), Boxes(()), (3,), ()),
    ((5, 3), Boxes((0,)), (0,), (2, 3)),
    ((5, 3), Boxes((0, 1)), (2,), (0, 2)),
    ((0, 3), Boxes((0,)), (2,), (0, 3)),
    ((0, 4), Boxes((1,), (0,)), (0,), (2,)),
]


def draw_starts(draw, shape, boxes, listed):
    """Some boxes reach outside, on either side."""
    return draw.between(-2, np.array([shape[axis] for axis in boxes.axes], int), (*listed, len(boxes.axes)), "i32")


def add_gather(cases, x, starts, boxes, sizes):
    text = "".join(f"%size{k} = arith.constant {size} : index\n" for k, size in enumerate(sizes))
    spelled = ", ".join(f"%size{k}" if cases.is_open else str(size) for k, size in enumerate(sizes))
    text += f"%y = exg.gather_slices %x[%starts] {boxes} sizes [{spelled}] : !x, !starts -> !y"
    wanted = boxes.gather(x, getattr(starts, "array", starts), sizes)
    cases.add(text, {"x": x, "starts": starts}, {"y": wanted})


def add_scatter(cases, updates, x, starts, boxes, partial, op="arith.subf", combine=np.subtract):
    text = f"""%y = exg.scatter_slices (%u) into (%x)[%starts] {boxes}{" partial" * partial}
        : (!u) into (!x), !starts -> !y {binary_region(op, element_of(x))}"""
    wanted = boxes.scatter(decode(updates), decode(x), getattr(starts, "array", starts), combine, partial)
    cases.add(text, {"u": updates, "x": x, "starts": starts}, {"y": as_element(wanted, element_of(x))})


def test_starts_are_clamped_dropped_or_cut(backend):
    """The results are written out, and so also check the references of the other tests."""
    x, starts, boxes = np.float32([10, 20, 30, 40]), np.int32([[-1], [1], [3]]), Boxes((0,))
    updates, cases = np.float32([[1, 2], [3, 4], [5, 6]]), Cases()
    add_gather(cases, x, starts, boxes, (2,))
    add_scatter(cases, updates, x, starts, boxes, partial=False)
    add_scatter(cases, updates, x, starts, boxes, partial=True)
    results = [y.tolist() for y in cases.check(backend).results]
    assert results == [[[10, 20], [20, 30], [30, 40]], [10, 17, 26, 40], [8, 17, 26, 35]]


@sizes_kinds
def test_layouts_of_a_gather(backend, draw, is_open):
    cases = Cases(is_open)
    for shape, boxes, listed, sizes in LAYOUTS:
        add_gather(cases, draw.any(shape), draw_starts(draw, shape, boxes, listed), boxes, sizes)
    cases.check(backend)


@sizes_kinds
@pytest.mark.parametrize("partial", [False, True], ids=["whole", "partial"])
def test_layouts_of_a_scatter(backend, draw, is_open, partial):
    cases = Cases(is_open)
    for shape, boxes, listed, sizes in LAYOUTS:
        starts = draw_starts(draw, shape, boxes, listed)
        add_scatter(cases, draw.whole(listed + sizes), draw.whole(shape), starts, boxes, partial)
    cases.check(backend)


def test_elements(backend, draw):
    cases, boxes = Cases(), Boxes((1,))
    for element in [*ALL, *COMPLEX]:
        x, updates = whole(draw, (2, 6), element), whole(draw, (4, 2, 3), element)
        starts = draw_starts(draw, x.shape, boxes, (4,))
        op = "complex.add" if element in COMPLEX else "arith.addf" if element in FLOATS else "arith.xori"
        add_gather(cases, x, starts, boxes, (2, 3))
        add_scatter(cases, updates, x, starts, boxes, True, op, np.bitwise_xor if op == "arith.xori" else np.add)
    cases.check(backend)


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32, np.int64])
def test_extreme_starts(backend, draw, dtype):
    """The axis is longer than the narrowest type can count."""
    limits, x, boxes, cases = np.iinfo(dtype), draw.whole(300), Boxes((0,)), Cases()
    starts = np.array([limits.min, limits.min + 1, -3, -2, -1, 126, limits.max - 2, limits.max], dtype)[:, None]
    for given in (starts, Constant(starts)):
        add_gather(cases, x, given, boxes, (3,))
        for partial in (False, True):
            add_scatter(cases, draw.whole((8, 3)), x, given, boxes, partial)
    cases.check(backend)


def test_boxes_take_turns_in_several_destinations(backend, draw):
    """The region keeps the first of the largest values, with its tag, and so depends on the order."""
    values, tags, starts = (
        draw.whole((30, 2), limit=2),
        np.arange(60).reshape(30, 2),
        draw.between(0, 3, (30, 1), "i64"),
    )
    best, owners = np.full(5, -9, np.float32), np.full(5, -1)
    wanted = {"y": best.copy(), "z": owners.copy()}
    for (box, k), value in np.ndenumerate(values):
        if value > wanted["y"][place := starts[box, 0] + k]:
            wanted["y"][place], wanted["z"][place] = value, tags[box, k]
    body = region(
        {"old": "f32", "owner": "i64", "new": "f32", "tag": "i64"},
        "%wins = arith.cmpf ogt, %new, %old : f32",
        "%a = arith.select %wins, %new, %old : f32",
        "%b = arith.select %wins, %tag, %owner : i64",
        "exg.yield %a, %b : f32, i64",
    )
    text = "%y, %z = exg.scatter_slices (%v, %t) into (%d, %e)[%starts] axes [0] : (!v, !t) into (!d, !e), !starts"
    cases = Cases()
    cases.add(f"{text} -> !y, !z {body}", {"v": values, "t": tags, "d": best, "e": owners, "starts": starts}, wanted)
    cases.check(backend)


def test_a_size_that_a_call_chooses(backend, draw):
    x, starts, cases = draw.any((7, 8)), np.int32([[-1], [2], [6]]), Cases(is_open=True)
    text = """%zero = arith.constant 0 : index
        %n = tensor.dim %like, %zero : !like
        %y = exg.gather_slices %x[%starts] axes [0] sizes [%n, %n] : !x, !starts -> !y"""
    for n in (0, 1, 4, 7):
        cases.add(text, {"x": x, "starts": starts, "like": draw.any(n)}, {"y": Boxes((0,)).gather(x, starts, (n, n))})
    cases.check(backend)


@pytest.mark.parametrize(
    ("shape", "listed", "complaint"), [((2, 2), 2, "a box does not fit"), ((2, 5), 3, "the batch dimensions differ")]
)
@pytest.mark.parametrize("scatters", [False, True], ids=["gather", "scatter"])
def test_open_sizes_that_disagree_are_refused(backend, draw, shape, listed, complaint, scatters):
    operands = {"x": draw.any(shape), "starts": np.zeros((listed, 1), np.int32), "u": draw.any((listed, 3))}
    gather = "exg.gather_slices %x[%starts] axes [1] batch_axes [0] sizes [%three] : !x, !starts -> !y"
    scatter = "exg.scatter_slices (%u) into (%x)[%starts] axes [1] batch_axes [0] : (!u) into (!x), !starts -> !y"
    cases, text = Cases(is_open=True), f"{scatter} {binary_region('arith.addf', 'f32')}" if scatters else gather
    cases.add(f"%three = arith.constant 3 : index\n%y = {text}", operands, {"y": operands["x"]})
    cases.run(backend).expect_error(complaint)


def test_many_boxes(exg, draw):
    cases, boxes, x = Cases(), Boxes((0,)), draw.whole((500, 40))
    starts = draw_starts(draw, x.shape, boxes, (3000,))
    add_gather(cases, x, starts, boxes, (2, 40))
    add_scatter(cases, draw.whole((3000, 2, 40)), x, starts, boxes, True)
    cases.check(exg, "--threads=3", "--poison")
